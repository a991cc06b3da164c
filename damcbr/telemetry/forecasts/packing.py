"""Forecasts as observations, so that they are merged, corrected and undone as readings are.

A series is one member's values for intervals of one length, and is named so: "360 min control", or "day 7" for whole
dates. A value's time is the minute of its issue, plus its lead as milliseconds: the minutes to the interval's end, or
the days to its date. So an issue fills few series, and lies within one day.

A single run by the day has a series for each lead instead, named by the days ahead, at the times of issue.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.quantities import FORECASTS, QUANTITIES
from damcbr.telemetry.limits import MAX_LEAD, MAX_TIMED_LEAD
from damcbr.telemetry.observations import DAY, Observations, SeriesKey, TimeSeries

MINUTE = 60_000
_NAME = re.compile(r"(?:(?P<minutes>[1-9]\d{0,4}) min|day)(?: (?P<member>.+))?", re.DOTALL)


class ValidTimes(NamedTuple):
    """What the values of one series are for. Times are in milliseconds."""

    issued: np.ndarray
    start: np.ndarray
    end: np.ndarray
    by_day: bool
    member: str


def is_within_reach(values: pd.DataFrame) -> pd.Series:
    """Which values, as `packed` takes them, end after their issue and not too long after it."""
    is_near = (values.start // DAY - values.issued // DAY <= MAX_LEAD).where(
        values.by_day, values.end - values.issued <= MAX_TIMED_LEAD * DAY
    )
    return is_near & (values.end > values.issued) & (values.end - values.start <= MAX_LEAD * DAY)


def packed(values: pd.DataFrame) -> Observations:
    """The series of a table with the columns of `Readings.forecasts`, whose times are whole minutes in milliseconds."""
    days_ahead = values.start // DAY - values.issued // DAY
    is_single_by_day = values.by_day & (values.member == "")
    lead = days_ahead.where(values.by_day, (values.end - values.issued) // MINUTE)
    table = values.assign(
        time=values.issued + lead.mask(is_single_by_day, 0),
        number=days_ahead.where(is_single_by_day, (values.end - values.start) // MINUTE),
    )
    observations = {}
    for (quantity, member, by_day, number), rows in table.groupby(["quantity", "member", "by_day", "number"]):
        name = f"{number} min {member}".strip()
        if by_day:
            name = f"day {member}" if member else str(number)
        rows = rows.drop_duplicates("time", keep="last").sort_values("time")
        key = SeriesKey(FORECASTS[QUANTITIES[quantity]].name, name)
        observations[key] = TimeSeries(rows.time.to_numpy(np.int64), rows.value.to_numpy(float))
    return observations


def intervals_of(key: SeriesKey, times: np.ndarray) -> ValidTimes:
    """The intervals that the times of a forecast's series stand for."""
    if key.name.isdigit():
        start = (times // DAY + int(key.name)) * DAY
        return ValidTimes(times, start, start + DAY, True, "")
    lead, (length, member) = times % MINUTE, length_and_member(key.name)
    issued = times - lead
    if length is None:
        start = (issued // DAY + lead) * DAY
        return ValidTimes(issued, start, start + DAY, True, member)
    end = issued + lead * MINUTE
    return ValidTimes(issued, end - length, end, False, member)


def length_and_member(name: str) -> tuple[int | None, str]:
    """The length of a series' intervals in milliseconds, which is None for whole dates, and its member."""
    if not name or name.isdigit():
        return None, ""
    if not (parts := _NAME.fullmatch(name)):
        raise InputError(f'"{name[:60]}" is no series of a forecast. Write it like "360 min", or leave it blank.')
    return int(parts["minutes"]) * MINUTE if parts["minutes"] else None, parts["member"] or ""
