"""Timed levels that do not follow from the readings just before them. No verdict depends on a later reading.

This check sees only the levels, so it can run on an import and on a typed reading, before any physics is known. The
advice judges each level again by the water balance, in `dam.history.tracking`.
"""

import numpy as np

from damcbr.notices import Code, Notice
from damcbr.series.calendar import REACH, Calendar
from damcbr.telemetry.observations import DAY, HOUR, TimeSeries, run_starts

_LEEWAY, _LEEWAY_AN_HOUR = 0.3, 0.15  # metres beyond its course that a pool may be
_FOR_A_FLOOD = 3  # times that leeway for a rise, as a flood must not be lost
_QUICKENING = 3  # times its last pace at which a pool may go on
_HOLDS = 3  # readings in a row that make a new level true
_FEWEST_STEPS = 3  # of a steady change


def last_good_before(levels: TimeSeries, *, allow_floods: bool = True) -> np.ndarray:
    """For each level that is a slip, the place of the last believable one; -1 for the others."""
    rise_factor = _FOR_A_FLOOD if allow_floods else 1
    moved, last_good = np.flatnonzero(~(np.abs(np.diff(levels.values)) <= _LEEWAY)) + 1, np.full(len(levels), -1)
    fits = _follows(levels, (moved - 2).clip(0), moved - 1, moved, rise_factor)
    at = 0
    # Between suspects each level follows from the last, so only the readings from a suspect on are walked.
    for suspect in moved[~fits].tolist():
        if suspect < at:
            continue
        earlier, good = max(suspect - 2, 0), suspect - 1
        for at in range(suspect, len(levels)):
            if at > suspect and earlier == at - 2:
                break
            if _follows(levels, earlier, good, at, rise_factor):
                earlier, good = good, at
            elif _has_held(levels.values[good : at + 1]):
                earlier, good = at - 1, at
            else:
                last_good[at] = good
        else:
            break
    return last_good


def slip_notice(level: float, last_good: float) -> Notice:
    code = Code.ABOVE_LAST if level > last_good else Code.BELOW_LAST
    return Notice(code, jump=float(abs(level - last_good)), last=float(last_good))


def course_by_day(levels: TimeSeries, calendar: Calendar) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In m, for each day: its last believable level and peak if it ends in a slip, and any steady change."""
    instead, peak, steady = calendar.unknown(), calendar.unknown(), calendar.unknown()
    starts = run_starts(levels.days)
    if len(starts) == len(levels):
        return instead, peak, steady
    last_good, lasts = last_good_before(levels), np.append(starts[1:], len(levels)) - 1
    for day in np.flatnonzero(last_good[lasts] >= starts).tolist():
        believed = levels[starts[day] : last_good[lasts[day]] + 1]
        row = believed.days[0] - calendar.first
        instead[row], peak[row] = believed.values[-1], believed.values.max()
    believed = levels[last_good < 0]
    steps = np.diff(believed.values, prepend=believed.values[0])
    starts = run_starts(days := believed.days)
    steps[starts[1:][np.diff(days[starts]) >= REACH]] = 0
    change, largest = np.add.reduceat(steps, starts), np.maximum.reduceat(np.abs(steps), starts)
    is_steady = (np.diff(starts, append=len(believed)) >= _FEWEST_STEPS) & (2 * largest < np.abs(change))
    steady[days[starts[is_steady]] - calendar.first] = change[is_steady]
    return instead, peak, steady


def _follows(
    levels: TimeSeries, earlier: np.ndarray | int, last: np.ndarray | int, at: np.ndarray | int, rise_factor: float
) -> np.ndarray:
    """Whether the level `at` lies on the course of the two before it. After a day, or with no time, any does."""
    times, values = levels.times, levels.values
    gap, step = times[at] - times[last], values[at] - values[last]
    pace = (values[last] - values[earlier]) / np.maximum(times[last] - times[earlier], 1)
    onward, leeway = _QUICKENING * pace * gap, _LEEWAY + _LEEWAY_AN_HOUR * gap / HOUR
    is_near = (step >= np.minimum(onward, 0) - leeway) & (step <= np.maximum(onward, 0) + rise_factor * leeway)
    is_lone_start = last == earlier  # a first reading has no more claim to be right than the second
    return is_near | is_lone_start | (gap >= DAY) | (times[at] % DAY == 0) | (times[last] % DAY == 0)


def _has_held(since_good: np.ndarray) -> bool:
    """Whether the readings since the last good one are enough to believe, or go on climbing as a flood does."""
    steps, refused = np.diff(since_good), len(since_good) - 1
    return refused >= _HOLDS or (refused > 1 and bool((steps > _LEEWAY).all()))
