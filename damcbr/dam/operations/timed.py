"""What the readings within a day add to the days: when each was last read, and how fast the level is rising."""

import math
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd

from damcbr.quantities import GATE_OPENING, GATES, INFLOW, LEVEL, OUTFLOW, SPILL, Quantity
from damcbr.series.dropouts import without_faults
from damcbr.telemetry.observations import DAY, NOTHING, Observations, SeriesKey, TimeSeries, day_number

TIMED = (LEVEL, INFLOW, GATES, GATE_OPENING, SPILL, OUTFLOW)
DAYS_BACK = 2  # before the latest level; all that its rise needs
_HOUR = DAY // 24
_PRESENT = 3 * _HOUR
# Over less than an hour, only a change that is well beyond waves and misreading tells the rise.
_LONG_ENOUGH, _SHORTEST, CLEAR_CHANGE = _HOUR, _HOUR // 4, 0.05


@dataclass(frozen=True)
class LatestLevel:
    level: float
    day: date
    time: time | None
    rise: float  # m a day, at present; NaN if unknown
    hours: float  # over which that was measured
    day_rise: float  # m in the last 24 hours

    @property
    def moment(self) -> date:
        """The day alone, for a level with no time."""
        return self.day if self.time is None else datetime.combine(self.day, self.time)


@dataclass(frozen=True, eq=False)
class TimedReadings:
    """Of a project, only the latest days and those with a timed move are at hand."""

    observations: Observations = field(default_factory=dict)

    def last(self, quantity: Quantity, day: date, until: time = time.max) -> tuple[time, float] | None:
        """The day's last reading that has a time of day, summed over the gates. None if there is none."""
        start = day_number(day) * DAY
        found = self._last_between(quantity, start + 1, start + _milliseconds(until))
        return found and (_clock(found[0]), found[1])

    def highest(self, quantity: Quantity, day: date) -> float:
        """At most, summed over its series; NaN if the day has no reading with a time of day."""
        start = day_number(day) * DAY
        found = [self._between(key, start + 1, start + DAY - 1) for key in self._keys(quantity)]
        return sum(float(series.values.max()) for series in found if len(series)) if any(map(len, found)) else math.nan

    def untimed(self, quantity: Quantity, day: date) -> float:
        """What was given for the day with no time of day; NaN if nothing was."""
        found = self._last_between(quantity, start := day_number(day) * DAY, start)
        return found[1] if found else math.nan

    def latest_level(self, levels: pd.Series) -> LatestLevel | None:
        """`levels` are those of every calendar day, after the checks."""
        if (stamp := levels.last_valid_index()) is None:
            return None
        believed, day = levels.loc[:stamp].iloc[-1 - DAYS_BACK :], stamp.date()
        level, day_rise = float(believed.iloc[-1]), float(believed.diff().iloc[-1])
        readings = self._levels_on([each.date() for each in believed.dropna().index])
        has_time = (readings.times % DAY > 0) | _keeps_the_beat(readings.times)
        if not len(readings) or not has_time[-1] or readings.values[-1] != level:
            return LatestLevel(level, day, None, day_rise, 24, day_rise)
        now, timed = readings.times[-1], readings[has_time]
        if timed.days[0] < now // DAY and not math.isnan(day_rise):
            day_rise = level - float(np.interp(now - DAY, timed.times, timed.values))
        rise, hours = _present_rise(timed) or (day_rise, 24)
        # The day's other level has no time, so it was read at midnight or later: the rise is at least this.
        today = readings[readings.days == now // DAY]
        least = _present_rise(today) if len(today) == 2 and not has_time[-2] else None
        if least and least[0] > np.nan_to_num(rise).clip(0):
            rise, hours = least
        return LatestLevel(level, day, _clock(now), rise, hours, day_rise)

    def _last_between(self, quantity: Quantity, first: int, last: int) -> tuple[int, float] | None:
        found = {key.name: self._between(key, first, last) for key in self._keys(quantity)}
        parts = [found[""]] if len(found.get("", NOTHING)) else [series for series in found.values() if len(series)]
        if not parts:
            return None
        return max(series.times[-1] for series in parts), float(sum(series.values[-1] for series in parts))

    def _levels_on(self, days: list[date]) -> TimeSeries:
        numbers = [day_number(day) for day in days]
        for key in self._keys(LEVEL):
            readings = self._between(key, numbers[0] * DAY, (numbers[-1] + 1) * DAY - 1)
            if numbers[-1] in readings.days:
                readings, _ = without_faults(key, readings)
                return readings[np.isin(readings.days, numbers)]
        return NOTHING

    def _keys(self, quantity: Quantity) -> list[SeriesKey]:
        return sorted(key for key in self.observations if key.quantity == quantity.name and key.is_reading)

    def _between(self, key: SeriesKey, first: int, last: int) -> TimeSeries:
        series = self.observations[key]
        return series[slice(*np.searchsorted(series.times, [first, last + 1]))].known()


def _keeps_the_beat(times: np.ndarray) -> np.ndarray:
    """Midnight stands for no time of day, but not where it is the next beat of a logger."""
    gaps, keeps = np.diff(times), np.zeros(len(times), bool)
    keeps[3:] = (gaps[2:] == gaps[1:-1]) & (gaps[2:] == gaps[:-2]) & (gaps[2:] <= _PRESENT)
    return keeps


def _present_rise(levels: TimeSeries) -> tuple[float, float] | None:
    """The slope through the last three hours' readings, or else since the reading before those; and the hours."""
    ages = levels.times[-1] - levels.times
    first = int(np.argmax(ages <= _PRESENT))
    is_clear = ages[first] >= _SHORTEST and abs(levels.values[-1] - levels.values[first]) >= CLEAR_CHANGE
    if ages[first] < _LONG_ENOUGH and not is_clear:
        first -= 1
    if first < 0:
        return None
    slope = np.polyfit(-ages[first:] / DAY, levels.values[first:] - levels.values[-1], 1)[0]
    return round(float(slope), 9), float(ages[first] / _HOUR)


def _clock(moment: int) -> time:
    return (datetime.min + timedelta(milliseconds=int(moment % DAY))).time().replace(microsecond=0)


def _milliseconds(clock: time) -> int:
    return (datetime.combine(date.min, clock) - datetime.min) // timedelta(milliseconds=1)
