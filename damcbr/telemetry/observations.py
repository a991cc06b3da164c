"""Observations as they were given: for each series of a quantity, its times and values."""

from dataclasses import dataclass
from datetime import date, time, timedelta
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from damcbr.quantities import LEVEL, SAME

DAY = 86_400_000  # times are milliseconds since 1970, by the dam's own clock
HOUR = 3_600_000
_EPOCH = date(1970, 1, 1)


class Form(IntEnum):
    """What the values of a series stand for. Projects store these numbers."""

    PLAIN = 0
    CUMULATIVE = 1  # so its header says; the values decide whether it is a running total
    DAY_SO_FAR = 2  # each reading is the total since the day began
    # These say something of a day, and are no readings.
    LISTED = 3  # the day has a row, though it may have no value
    PEAK = 4  # its highest value, where the readings themselves were not kept
    PART = 5  # up to this time, the readings covered only part of it
    # A reading again.
    RATE = 6  # mm an hour, since the reading before


class SeriesKey(NamedTuple):
    """`name` is a station or a gate, or "" for the dam as a whole.

    The names and times of a forecast's series are explained in `forecasts.packing`.
    """

    quantity: str
    name: str = ""
    form: Form = Form.PLAIN

    @property
    def is_reading(self) -> bool:
        return self.form not in (Form.LISTED, Form.PEAK, Form.PART)


LISTED = SeriesKey(LEVEL.name, form=Form.LISTED)


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """Times rise strictly. NaN takes back the value that an earlier source gave for that time."""

    times: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            if rows.all():  # most masks are, and a long series is dear to copy
                return self
            rows = np.flatnonzero(rows)
        return type(self)(self.times[rows], self.values[rows])

    @property
    def days(self) -> np.ndarray:
        return self.times // DAY

    def known(self) -> Self:
        return self[~np.isnan(self.values)]

    def cleared(self) -> Self:
        return type(self)(self.times, np.full(len(self), np.nan))

    def at(self, times: np.ndarray) -> np.ndarray:
        """The values at these times, and NaN where there is none."""
        if not len(self):
            return np.full(len(times), np.nan)
        places = np.searchsorted(self.times, times).clip(max=len(self) - 1)
        return np.where(self.times[places] == times, self.values[places], np.nan)


Observations = dict[SeriesKey, TimeSeries]
NOTHING = TimeSeries(np.empty(0, np.int64), np.empty(0))


def times_of(day: np.ndarray, seconds: np.ndarray, is_timed: bool | np.ndarray) -> np.ndarray:
    """A value with no time of day stands at the day's start, and 24:00 a millisecond before its end.

    A reading timed 00:00 stands a millisecond later, so that it is not taken for the whole day's.
    """
    clock = seconds * 1000 if seconds.dtype.kind == "i" else (seconds * 1000).round().astype(np.int64)
    times = day * DAY
    times += clock.clip(is_timed, DAY - 1)
    return times


def time_of(day: date, clock: time | None) -> int:
    seconds = 0 if clock is None else clock.hour * 3600 + clock.minute * 60 + clock.second
    return int(times_of(np.array(day_number(day)), np.array(seconds), clock is not None))


def clock_times(times: np.ndarray) -> np.ndarray:
    """As a clock shows them, to the second."""
    return ((times + 500) // 1000).astype("M8[s]")


def moment_of(time: int | np.integer) -> date:
    """The day alone, for a value that has no time of day."""
    return clock_times(np.array(time)).item() if time % DAY else date_of(time // DAY)


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def date_of(day: int | np.integer) -> date:
    return _EPOCH + timedelta(int(day))


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])


def merged_times(*times: np.ndarray) -> np.ndarray:
    """Each time of some rising runs, once. It is many times as fast as `np.union1d`, which hashes them."""
    joined = np.sort(np.concatenate(times), kind="stable")
    return joined[run_starts(joined)]


def places_in_runs(rows: np.ndarray) -> np.ndarray:
    """For each of some rising row numbers, how many come directly before it."""
    places = np.arange(len(rows))
    starts = run_starts(rows - places)
    return places - np.repeat(starts, np.diff(starts, append=len(rows)))


def agreed(values: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One value for each run of rows, and the runs that are blank because their values differ. Blanks never do."""
    if len(starts) == len(values):
        return values, starts[:0]
    lowest, highest = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    differ = highest - lowest > SAME
    return np.where(differ, np.nan, highest), np.flatnonzero(differ)
