"""One series summed up by the day."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from damcbr.quantities import Summary
from damcbr.telemetry.observations import DAY, TimeSeries

# No day's values depend on a reading more than this many days away. That is what lets a project work out anew only
# the days around an import.
REACH = 32
_FULL_COVER = 0.95  # lets through the 23 hours of a day on which the clocks go forward
_DAYS_THAT_SET_THE_PACE, _FEWEST_DAYS = 7, 3
_LOGGER_PACE = 8  # readings a day; a level that is read less often is read by hand, whenever it suits


@dataclass(frozen=True, eq=False)
class Daily:
    """For each day of a calendar. A day with no reading is NaN."""

    value: np.ndarray
    is_part: np.ndarray  # the readings cover only some of the day
    peak: np.ndarray | None = None  # of days with several readings


@dataclass(frozen=True)
class Calendar:
    first: int
    last: int

    def __len__(self) -> int:
        return self.last - self.first + 1

    @cached_property
    def edges(self) -> np.ndarray:
        return np.arange(self.first, self.last + 2) * DAY

    def unknown(self) -> np.ndarray:
        return np.full(len(self), np.nan)

    def by_day(self, series: TimeSeries, values: np.ndarray | None = None) -> np.ndarray:
        """The last value of each day, or the last of other `values` that stand for the same readings."""
        ends, last = np.searchsorted(series.times, self.edges), self.unknown()
        has_readings = ends[1:] > ends[:-1]
        last[has_readings] = (series.values if values is None else values)[ends[1:][has_readings] - 1]
        return last

    def summed_up(self, series: TimeSeries, summary: Summary, *, with_peak: bool = False) -> Daily:
        value, is_part = self.unknown(), np.zeros(len(self), bool)
        if len(series) <= len(self) and ((days := series.days - self.first)[1:] > days[:-1]).all():
            value[days] = series.values
            return Daily(value, is_part)
        if summary is Summary.MEAN:
            series = _midnights_in_the_day_before(series)
        bounds = np.searchsorted(series.times, self.edges)
        counts = np.diff(bounds)
        days = np.flatnonzero(counts)
        starts, counts = bounds[days], counts[days]
        lasts = starts + counts - 1
        is_untimed = series.times[starts] == self.edges[days]
        if summary is Summary.LAST:
            value[days] = series.values[lasts]
            is_untimed &= counts == 1
        else:  # a value with no time of day is the whole day's, unless it is just one of a few flows that were read
            is_untimed &= (summary is Summary.TOTAL) | (counts == 1) | (counts >= _LOGGER_PACE)
            sums = np.add.reduceat(series.values, starts) if summary is Summary.TOTAL else _means(series, starts)
            value[days] = np.where(is_untimed, series.values[starts], sums)
        # A logger's very first flow, at 00:00, covers none of its day.
        firsts = starts + ((summary is Summary.MEAN) & (series.times[starts] % DAY == 1) & (counts > 1))
        covering = lasts - firsts + 1
        usual = self._usual_counts(days, covering, series.times[lasts] - series.times[firsts], summary)
        is_part[days] = (covering < _FULL_COVER * usual) & ~is_untimed
        peak = self.unknown()
        if with_peak:
            peak[days] = np.where(counts > 1, np.maximum.reduceat(series.values, starts), np.nan)
        return Daily(value, is_part, peak)

    def _usual_counts(self, days: np.ndarray, counts: np.ndarray, spans: np.ndarray, summary: Summary) -> np.ndarray:
        """What the days before show. The first days of a logger have only the spacing of their readings to go by."""
        of_days = self.unknown()
        of_days[days] = counts
        usual, known = (each[days] for each in _pace_before(of_days.tobytes()))
        by_spacing = np.where(counts > 1, np.floor(DAY * (counts - 1) / np.maximum(spans, 1) + 0.01), usual)
        is_new = (known < _FEWEST_DAYS) | (counts > 2 * usual)
        if summary is Summary.LAST:
            usual = np.where(is_new & (counts >= _LOGGER_PACE / 2), by_spacing, usual)
            return np.where(usual < _LOGGER_PACE, 0, usual)
        if summary is Summary.MEAN:  # a logger's flows may come more often in a flood
            is_new &= usual < _LOGGER_PACE
        return np.where(is_new, by_spacing, usual)


@lru_cache(8)  # a logger's series share their counts
def _pace_before(counts: bytes) -> tuple[np.ndarray, np.ndarray]:
    """For each day, the middle count of readings on the days before it, and how many of those had any."""
    earlier = pd.Series(np.frombuffer(counts)).shift().rolling(_DAYS_THAT_SET_THE_PACE, min_periods=1)
    return np.nan_to_num(earlier.median().to_numpy(), nan=1), earlier.count().to_numpy()


def _midnights_in_the_day_before(flows: TimeSeries) -> TimeSeries:
    """A flow timed 00:00 ends the interval since the day before's last timed reading, so it is that day's."""
    times = flows.times.copy()
    times[1:][(times[1:] % DAY == 1) & (np.diff(times) < DAY)] -= 2
    return TimeSeries(times, flows.values)


def _means(flows: TimeSeries, starts: np.ndarray) -> np.ndarray:
    """The mean of each day. A flow counts for the time since the reading before it."""
    times, clock = flows.times, flows.times % DAY
    gaps = np.concatenate([[DAY], np.diff(times), [DAY]])
    weights, firsts = gaps[:-1].clip(1), np.flatnonzero((gaps[:-1] >= DAY) | np.roll(clock == 0, 1))
    weights[firsts] = np.minimum(gaps[firsts + 1], clock[firsts]).clip(1)
    # Beside a value with no time of day, nothing says how long each flow lasted.
    weights[np.repeat(clock[starts] == 0, np.diff(starts, append=len(times)))] = 1
    return (np.add.reduceat(flows.values * weights, starts) / np.add.reduceat(weights, starts)).round(9)
