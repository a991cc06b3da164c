"""What spreadsheets and clocks do to a column of dates. Days are in the order of the file's rows."""

import numpy as np

from damcbr.telemetry.observations import DAY, HOUR, date_of, run_starts

_A_WEEK, _A_MONTH, _A_YEAR, _NEARLY_A_YEAR = 7, 27, 365.25, 350
_MOST_FAR_STEPS = 2_000
_SATURDAY, _SUNDAY = 5, 6
_CLOCKS_GO_BACK = (((2, 15), (4, 7)), ((9, 24), (11, 7)))  # south of the equator, and north of it


def swapped_back(day: np.ndarray) -> np.ndarray | None:
    """A spreadsheet that is set to the other order swaps day and month wherever it can: up to the 12th.

    None, unless that is what breaks the run of these days.
    """
    changes = np.flatnonzero(day[1:] != day[:-1])
    breaks = np.count_nonzero(np.abs(day[changes + 1] - day[changes]) > _A_MONTH)
    if breaks < max(2, 0.05 * len(changes)):
        return None
    months = day.astype("M8[D]").astype("M8[M]")
    of_month, of_year = day - months.astype("M8[D]").view(np.int64), months.view(np.int64) % 12
    can_swap = of_month < 12
    swapped = np.where(can_swap, (months - of_year + of_month).astype("M8[D]").view(np.int64) + of_year, day)
    steps = np.abs(np.diff(swapped))
    runs_on = np.count_nonzero(steps > _A_WEEK) <= min(0.1 * len(changes), breaks / 4)
    is_shorter = steps.sum() < np.abs(np.diff(day)).sum() / 2  # and not just monthly readings, moved into January
    return swapped if runs_on and is_shorter and not can_swap.all() else None


def strays(day: np.ndarray) -> np.ndarray:
    """The rows with a wrong year: mistyped, or counted up by a cell that was dragged down the column."""
    steps = np.diff(day)
    if not len(steps) or max(steps.max(), -steps.min()) < _NEARLY_A_YEAR:
        return steps[:0]
    far = np.flatnonzero(np.abs(steps) >= _NEARLY_A_YEAR)[:_MOST_FAR_STEPS].tolist()
    is_stray = np.zeros(len(day), bool)
    for place, before in enumerate(far):
        if is_stray[before]:
            continue
        for last in far[place + 1 : place + 100]:
            if abs(day[last + 1] - day[before]) < _NEARLY_A_YEAR:
                is_stray[before + 1 : last + 1] = _would_fit(day[before + 1 : last + 1], day[before], day[last + 1])
                break
    # Yearly readings, on the same date, may come before a daily record, but do not follow it.
    years_on = np.flatnonzero((steps > _A_YEAR - 2) & (steps < _A_YEAR + 2))
    if len(twice := years_on[:-1][np.diff(years_on) == 1]):
        twice = twice[np.logical_or.accumulate(np.abs(steps) == 1)[twice] | (steps[twice] + steps[twice + 1] > 731)]
        is_stray[twice + 1] = is_stray[twice + 2] = True
    for before in {far[0], far[-1]}:
        is_stray[_misdated_end(day, before)] = True
    return np.flatnonzero(is_stray)


def _misdated_end(day: np.ndarray, before: int) -> slice:
    """The few days at one end of a longer daily record that, in another year, would carry it on over this step."""
    head, tail = (np.unique(part[run_starts(part)]) for part in (day[: before + 1], day[before + 1 :]))
    few, many = sorted((head, tail), key=len)
    if np.ptp(few) >= _A_WEEK or len(many) <= 2 * len(few) or np.median(np.diff(many)) > 1:
        return slice(0)
    inside = day[before] if few is tail else day[before + 1]
    outside = date_of(day[before + 1] if few is tail else day[before])
    following = date_of(inside + 1 if inside > np.median(many) else inside - 1)
    if (outside.month, outside.day) != (following.month, following.day):
        return slice(0)
    return slice(before + 1, None) if few is tail else slice(before + 1)


def _would_fit(between: np.ndarray, before: int, after: int) -> bool:
    """Whether their neighbours leave just the room for these rows, in another year."""
    room = abs(after - before)
    if len(between) == 1 and room <= 2:
        return True
    into_room = (between - min(before, after) + 2) % _A_YEAR - 2
    return bool((into_room <= room + 2).all()) and room <= 2 * len(between) + _A_WEEK


def without_drift(day: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Times that were filled down a column fall short by milliseconds, and by more with each row."""
    if seconds.dtype.kind != "f" or not (fractions := (seconds % 1).round(3)).any():
        return day, seconds
    steps = np.abs(np.diff(day * 86_400 + seconds))
    step = float(np.median(steps[steps > 1])) if (steps > 1).any() else 86_400
    if round(step) >= 86_400 or (fractions == 0.999).all():  # the last moment of a day, or of an hour
        return day, seconds
    grain = next(grain for grain in (300, 60, 1) if round(step) % grain == 0)
    even = (seconds / grain).round() * grain
    has_drifted = abs(step - round(step)) < 0.05 and (fractions > 0).mean() > 0.5 and np.abs(even - seconds).min() < 1
    even = even if has_drifted else np.where(fractions > 0.9, np.ceil(seconds), seconds)
    is_next_day = (even >= 86_400) & (seconds < 86_400)
    return day + is_next_day, np.where(is_next_day, 0, even)


def with_repeated_hours(times: np.ndarray) -> np.ndarray:
    """On a night when clocks go back, an hour is read twice. Each second reading stands a millisecond later."""
    repeats = np.flatnonzero(times[1:] == times[:-1]) + 1
    if not len(repeats):
        return times
    times = times.copy()
    for of_day in np.split(repeats, np.flatnonzero(np.diff(times[repeats] // DAY)) + 1):
        first, last = int(times[of_day[0]]), int(times[of_day[-1]])
        if last - first >= HOUR or not _may_go_back(first) or (np.diff(of_day) != 2).any():
            continue
        around = np.abs(times[max(of_day[0] - 2, 0) : of_day[-1] + 2] - first)
        step = around[around > 0].min(initial=DAY)
        if abs(step * len(of_day) - HOUR) < 1000:
            times[of_day] += 1
    return times


def _may_go_back(time: int) -> bool:
    day, hour = date_of(time // DAY), time % DAY // HOUR
    is_night = (day.weekday(), hour) == (_SATURDAY, 23) or (day.weekday() == _SUNDAY and hour < 4)
    return is_night and any(first <= (day.month, day.day) <= last for first, last in _CLOCKS_GO_BACK)


def with_closing_midnights(day: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The seconds, with 24:00 for a 00:00 that is the next step after 22:00 and 23:00 of its own date."""
    if day[0] > day[-1]:  # the newest first
        return with_closing_midnights(day[::-1], seconds[::-1])[::-1]
    at = np.flatnonzero(seconds[2:] == 0) + 2
    at = at[(day[at] == day[at - 2]) & (2 * seconds[at - 1] - seconds[at - 2] == 86_400)]
    at = at[(at == len(day) - 1) | (day[(at + 1) % len(day)] != day[at])]  # or the day is given over again
    if len(at):
        seconds = seconds.copy()
        seconds[at] = 86_400
    return seconds
