"""From observations, days and moves to rows on one time axis."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, time

import numpy as np
import pandas as pd

from damcbr.dam.arrays import otherwise, unknown, widened
from damcbr.dam.history.history import COLUMNS, DAY, NO_ROWS, SECOND, History, day_of, hours_of
from damcbr.dam.operations.moves import Move
from damcbr.quantities import GATE_OPENING, GATES, INFLOW, LEVEL, OUTFLOW, QUANTITIES, RAIN, SAME, SPILL
from damcbr.series.calendar import REACH
from damcbr.series.daily import day_numbers, usable_series
from damcbr.series.lifts import lifts_of
from damcbr.series.quality import Readings, Vouched
from damcbr.telemetry import observations as given
from damcbr.telemetry.observations import (
    NOTHING,
    Form,
    Observations,
    SeriesKey,
    TimeSeries,
    day_number,
    merged_times,
    run_starts,
)

# A reading of one of these makes a moment. Rain does not, and nor does a row that holds only its date.
_MOMENTS = {each.name for each in (LEVEL, INFLOW, OUTFLOW, SPILL, GATES, GATE_OPENING)}


def history_of(readings: Readings, observations: Observations, totals: frozenset[SeriesKey] | None = None) -> History:
    """Days with timed readings come from the `observations`, and all others from the checked days."""
    usable = usable_series(observations, totals)
    timed = _timed_rows(usable, observations)
    timed = replace(timed, is_vouched=_vouched(timed, readings))
    days = daily_history(readings.days)
    days = replace(days, is_vouched=_vouched(days, readings), lifts=_lifts_at(usable, _day_ends(days)))
    days = days[~np.isin(day_of(days.hours), day_of(timed.hours))]
    whole = days if not len(timed) else timed
    if len(days) and len(timed):
        whole = History.joined(days, timed)
        whole = whole[np.argsort(whole.hours, kind="stable")]
    set_aside = [hours_of(found.day) for found in readings.findings if found.field == LEVEL.name]
    return _without_blank_end(whole, set_aside)


def history_anew_from(
    first: int,
    history: History,
    readings: Callable[[], Readings],
    observations: Observations,
    totals: frozenset[SeriesKey],
    vouched: Vouched,
) -> History | None:
    """The `history` before the day `first`, and from then on the rows of the observations; None if they do not join.

    The days are summed up only if one of those has no timed readings.
    """
    kept = int(history.hours.searchsorted(first * DAY))
    if not kept:
        return None
    joint = history.hours[kept - 1]
    start = int(joint // DAY)
    observations = _lately(observations, start - REACH)
    rows = _timed_rows(*(_lately(each, start) for each in (usable_series(observations, totals), observations)))
    rows = rows[rows.hours.searchsorted(joint) :]
    last = max((int(series.times[-1]) // given.DAY for series in observations.values() if len(series)), default=start)
    is_vouched = any(day_number(day) >= first for day, _ in vouched)
    if is_vouched or not rows.is_timed.all() or len(run_starts(day_of(rows.hours))) <= last - start:
        days = readings().days
        rows = history_of(replace(readings(), days=days[day_numbers(days) >= start - REACH]), observations, totals)
        rows = rows[rows.hours.searchsorted(joint) :]
    else:
        rows = _without_blank_end(rows)
    if len(rows) < 2 or rows.hours[0] != joint or rows.lifts.shape[1] != history.lifts.shape[1]:
        return None
    same = rows[1:].rows_shared_with(history[kept:])
    earlier = history if kept + same == len(history) else history[: kept + same]
    return earlier.followed_by(rows[1 + same :]) if 1 + same < len(rows) else earlier


def daily_history(days: pd.DataFrame) -> History:
    """A row for each calendar day of a table by date, whose columns have the quantities' names."""
    numbers = day_numbers(days)
    every = np.arange(numbers[0], numbers[-1] + 1) if len(days) else numbers
    series = {name: TimeSeries(numbers, days[name].to_numpy(float)).known() for name in COLUMNS if name in days}
    columns = {name: each.at(every) for name, each in series.items() if len(each)}
    return History.of(every * DAY, **columns)


def moves_as_rows(moves: Sequence[Move]) -> History:
    """Each move as a row, a moment after any reading of the same minute."""
    if not moves:
        return NO_ROWS
    hours = np.array([hours_of(min(move.latest_moment, datetime.combine(move.day, time(23, 59)))) for move in moves])
    lifts = [np.array([move.openings or ()], float) for move in moves]
    gates = max((each.shape[1] for each in lifts), default=0)
    return History.of(
        np.maximum.accumulate(hours) + SECOND / 4,
        is_timed=np.array([move.time is not None for move in moves], bool),
        gates=np.array([move.gates for move in moves], float),
        gate_opening=np.array([move.opening for move in moves], float),
        outflow=np.array([move.outflow for move in moves], float),
        lifts=np.vstack([np.empty((0, gates)), *(widened(each, gates) for each in lifts)]),
    )


def _lately(observations: Observations, day: int) -> Observations:
    """Those from this day on, and each series' last one before it, as a gate stays where it was last read."""
    return {
        key: series[max(series.times.searchsorted(day * given.DAY) - 1, 0) :] for key, series in observations.items()
    }


def _without_blank_end(history: History, set_aside: Sequence[float] = ()) -> History:
    """Dates that were filled in ahead must not move "now". A day whose level was `set_aside` is not blank."""
    has_reading = np.any([np.isfinite(getattr(history, name)) for name in (*_MOMENTS, RAIN.name, "lost_level")], axis=0)
    has_reading |= np.isin(history.hours, set_aside)
    return history[: len(history) - int(has_reading[::-1].argmax())] if len(history) else history


def _timed_rows(usable: Observations, as_given: Observations) -> History:
    times, lost = _moments(usable), _lost_levels(usable, as_given)
    times = merged_times(times, lost.times) if len(lost) else times
    if not len(times):
        return NO_ROWS
    is_timed = times % given.DAY > 0
    # A timed 00:00 is stored a millisecond late. It stays a hair late, after a value of that day with no time.
    hours = np.where(times % given.DAY == 1, times + 10, (times + 500) // 1000 * 1000) / given.HOUR
    hours = np.minimum(hours, (times // given.DAY + 1) * DAY - SECOND / 10)
    columns = {name: _values_at(usable, name, times) for name in COLUMNS if name != RAIN.name}
    lifts = _lifts_at(usable, times)
    if lifts.shape[1]:
        counted = np.where(np.isnan(lifts).any(axis=1), np.nan, (lifts > 0).sum(axis=1))
        columns[GATES.name] = otherwise(columns[GATES.name], counted)
    columns |= {
        RAIN.name: _rain_until(usable, times),
        "lost_level": lost.at(times) if len(lost) else unknown(len(times)),
    }
    return History.of(hours, is_timed=is_timed, lifts=lifts, **columns)


def _lost_levels(usable: Observations, as_given: Observations) -> TimeSeries:
    """The timed levels that were set aside as a gauge's dropouts."""
    kept, levels = (each.get(SeriesKey(LEVEL.name), NOTHING) for each in (usable, as_given))
    if len(kept) == len(levels):
        return NOTHING
    return levels[np.isnan(kept.at(levels.times)) & (levels.times % given.DAY > 0)]


def _moments(usable: Observations) -> np.ndarray:
    """The times of the rows. A day whose only level has no time is one row, whatever else was read in it."""
    levels = usable.get(SeriesKey(LEVEL.name), NOTHING)
    is_timed = levels.times % given.DAY > 0
    untimed_days = levels.days[~is_timed]
    has_timed_level = np.isin(untimed_days, levels.days[is_timed])
    times = levels.times[is_timed]
    for key, series in usable.items():
        if key.quantity in _MOMENTS and not np.array_equal(series.times, levels.times):
            others = series.times[(series.times % given.DAY > 0) & np.isnan(levels.at(series.times))]
            others = others[~np.isin(others // given.DAY, untimed_days[~has_timed_level])]
            times = merged_times(times, others) if len(others) else times
    return merged_times(times, untimed_days[has_timed_level] * given.DAY) if has_timed_level.any() else times


def _values_at(usable: Observations, name: str, times: np.ndarray) -> np.ndarray:
    """The last value since the row before: the dam's own, or else the sum over its gates."""
    parts = [series for key, series in usable.items() if key.quantity == name and key.name]
    if not parts and SeriesKey(name) not in usable:
        return unknown(len(times))
    values = _last_since(usable.get(SeriesKey(name), NOTHING), times)
    if parts:
        values = otherwise(values, _carried(parts, times).sum(axis=1))
    low, high = QUANTITIES[name].limits
    is_impossible = (values < low) | (values > high)
    return np.where(is_impossible, np.nan, values) if is_impossible.any() else values


def _lifts_at(usable: Observations, times: np.ndarray) -> np.ndarray:
    lifts = lifts_of(usable)
    return _carried([lifts.get(gate + 1, NOTHING) for gate in range(max(lifts, default=0))], times)


def _carried(gates: list[TimeSeries], times: np.ndarray) -> np.ndarray:
    """Each gate's value as (row, gate), on the rows at which any was read. The others stay as they last were."""
    values, is_read = np.full((len(times), len(gates)), np.nan), np.zeros(len(times), bool)
    for column, series in enumerate(gates):
        is_read |= np.isfinite(_last_since(series, times))
        if np.array_equal(series.times, times):
            values[:, column] = series.values
        else:
            values[:, column] = np.append(np.nan, series.values)[np.searchsorted(series.times, times, side="right")]
    values[~is_read] = np.nan
    return values


def _last_since(series: TimeSeries, times: np.ndarray) -> np.ndarray:
    """The last value up to each time that came after the time before, and on the same day."""
    if not len(series):
        return np.full(len(times), np.nan)
    if np.array_equal(series.times, times):
        return series.values
    last = np.searchsorted(series.times, times, side="right") - 1
    is_new = (np.diff(last, prepend=-1) > 0) & (series.days[last] == times // given.DAY)
    return np.where(is_new, series.values[last], np.nan)


def _rain_until(usable: Observations, times: np.ndarray) -> np.ndarray:
    """The mean of the stations that reported since the row before; on a day with none, the dam's own figure."""
    gauges = {key: series for key, series in usable.items() if key.quantity == RAIN.name}
    total, reports = np.zeros((2, len(times)))
    station_days = np.concatenate([np.empty(0, int), *(series.days for key, series in gauges.items() if key.name)])
    for key, series in gauges.items():
        series = series if key.name else series[~np.isin(series.days, station_days)]
        amounts = series.values
        if key.form is Form.DAY_SO_FAR or not key.name:
            amounts = np.where(np.diff(series.days, prepend=-1) > 0, amounts, np.diff(amounts, prepend=0).clip(min=0))
        rows = np.searchsorted(times, series.times)
        # What fell on an earlier day that has a row of its own belongs to that row.
        counts = (rows < len(times)) & (np.isin(series.days, times // given.DAY))
        total += np.bincount(rows[counts], amounts[counts], len(times))
        reports += np.bincount(rows[counts], minlength=len(times)) > 0
    return total / np.where(reports > 0, reports, np.nan)


def _day_ends(days: History) -> np.ndarray:
    return (days.hours // DAY + 1).astype(np.int64) * given.DAY - 1


def _vouched(rows: History, readings: Readings) -> np.ndarray:
    is_vouched = np.zeros(len(rows), bool)
    for day, name in readings.overruled:
        if name == LEVEL.name:
            level = readings.days.level.get(pd.Timestamp(day), np.nan)
            is_vouched |= (rows.hours // DAY == hours_of(day) // DAY) & (np.abs(rows.level - level) <= SAME)
    return is_vouched
