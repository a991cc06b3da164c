"""What was last read within a day, as it was given."""

import math
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

import numpy as np

from damcbr.quantities import Quantity
from damcbr.telemetry.observations import DAY, NOTHING, Observations, SeriesKey, TimeSeries, day_number


@dataclass(frozen=True)
class LatestLevel:
    level: float
    day: date
    time: time | None

    @property
    def moment(self) -> date:
        """The day alone, for a level with no time."""
        return self.day if self.time is None else datetime.combine(self.day, self.time)


@dataclass(frozen=True, eq=False)
class TimedReadings:
    observations: Observations = field(default_factory=dict)

    def last(self, quantity: Quantity, day: date, until: time = time.max) -> tuple[time, float] | None:
        """The day's last reading that has a time of day, summed over the gates. None if there is none."""
        start = day_number(day) * DAY
        found = self._last_between(quantity, start + 1, start + _milliseconds(until))
        return found and (_clock(found[0]), found[1])

    def highest(self, quantity: Quantity, day: date) -> float:
        """A day's highest value, summed over its series; NaN if the day has no reading with a time of day."""
        start = day_number(day) * DAY
        found = [self._between(key, start + 1, start + DAY - 1) for key in self._keys(quantity)]
        return sum(float(series.values.max()) for series in found if len(series)) if any(map(len, found)) else math.nan

    def untimed(self, quantity: Quantity, day: date) -> float:
        """What was given for the day with no time of day; NaN if nothing was."""
        found = self._last_between(quantity, start := day_number(day) * DAY, start)
        return found[1] if found else math.nan

    def _last_between(self, quantity: Quantity, first: int, last: int) -> tuple[int, float] | None:
        found = {key.name: self._between(key, first, last) for key in self._keys(quantity)}
        parts = [found[""]] if len(found.get("", NOTHING)) else [series for series in found.values() if len(series)]
        if not parts:
            return None
        return max(series.times[-1] for series in parts), float(sum(series.values[-1] for series in parts))

    def _keys(self, quantity: Quantity) -> list[SeriesKey]:
        return sorted(key for key in self.observations if key.quantity == quantity.name and key.is_reading)

    def _between(self, key: SeriesKey, first: int, last: int) -> TimeSeries:
        series = self.observations[key]
        return series[slice(*np.searchsorted(series.times, [first, last + 1]))].known()


def _clock(moment: int) -> time:
    return (datetime.min + timedelta(milliseconds=int(moment % DAY))).time().replace(microsecond=0)


def _milliseconds(clock: time) -> int:
    return (datetime.combine(date.min, clock) - datetime.min) // timedelta(milliseconds=1)
