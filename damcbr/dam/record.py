"""One dam as the advice sees it."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from damcbr.dam.projection import Water
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError
from damcbr.quantities import INFLOW, LEVEL, RAIN
from damcbr.series.forecasts import daily_forecasts
from damcbr.series.quality import Readings
from damcbr.telemetry.findings import Finding


@dataclass(frozen=True, eq=False)
class Record:
    readings: Readings
    settings: DamSettings = field(default_factory=DamSettings)
    left_out: frozenset[date] = frozenset()  # days that are no precedent, such as a gate test
    like: "Record | None" = None  # one with the same past, whose fits of the water may serve this one too

    @cached_property
    def days(self) -> pd.DataFrame:
        """The readings with a row for every calendar day, so that "the row before" is always yesterday."""
        days = self.readings.days
        if days.empty:
            raise InputError("There are no readings yet. Import a file or add a reading.")
        days = days.reindex(pd.date_range(days.index[0], days.index[-1], name="date", unit=days.index.unit))
        if self.settings.rule_curve:
            days["rule_curve"] = self.settings.curve_on(days.index)
        return days

    @cached_property
    def water(self) -> Water:
        """The water model, which all share so that it is fitted once. A doubtful level is no level to it."""
        days = self.days.assign(level=self.days.level.mask(self.doubtful(LEVEL.name)))
        return Water(
            days,
            self.settings.hydraulics(),
            daily_forecasts(self.readings.forecasts),
            like=self.like.water if self.like else None,
        )

    @property
    def first_day(self) -> date:
        return self.days.index[0].date()

    @property
    def last_day(self) -> date:
        return self.days.index[-1].date()

    def position(self, day: date) -> int:
        if not self.first_day <= day <= self.last_day:
            raise InputError(f"There are no readings for {day}. Choose a day from {self.first_day} to {self.last_day}.")
        return (day - self.first_day).days

    def day_at(self, position: int) -> date:
        return self.days.index[position].date()

    def marks(self, dates: "frozenset[date] | list[date]") -> np.ndarray:
        """For each row, whether its day is one of these."""
        return self.days.index.isin(pd.DatetimeIndex(sorted(dates)))

    def doubtful(self, name: str) -> np.ndarray:
        findings = self.readings.findings
        return self.marks([found.day for found in findings if found.field == name and found.is_kept])

    @property
    def part_days(self) -> pd.DataFrame:
        """For each quantity that the advice looks at, whether its readings cover only some of the day."""
        return pd.DataFrame({quantity.name: self.days[quantity.part] > 0 for quantity in (LEVEL, RAIN, INFLOW)})

    def findings_on(self, day: date) -> list[Finding]:
        return [finding for finding in self.readings.findings if finding.day == day]

    def with_days(self, days: pd.DataFrame) -> "Record":
        return replace(self, readings=replace(self.readings, days=days))


def water_column(days: pd.DataFrame) -> str:
    """The column that shows the water coming in: rain, or inflow where only that is recorded."""
    return "inflow" if days.rain.isna().all() and days.inflow.notna().any() else "rain"
