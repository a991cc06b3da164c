"""What the operator has said about the dam. Everything is optional."""

from dataclasses import asdict, dataclass, fields
from datetime import date
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from damcbr.cbr import BucketLimits
from damcbr.errors import InputError
from damcbr.telemetry.limits import MAX_GATES

MOST_RAIN_LAGS = 30
SHOWN_LEVEL_UNITS = ("m", "ft")
SHOWN_RAIN_UNITS = ("mm", "in")
_LEAP_YEAR = 2000


@dataclass(frozen=True)
class DamSettings:
    """Levels are metres, whatever the display units."""

    name: str = ""
    level_unit: str = "m"
    rain_unit: str = "mm"
    gate_count: int | None = None
    settings_in_use: tuple[int, ...] = ()
    alert_level: float | None = None
    warning_level: float | None = None
    danger_level: float | None = None
    rule_curve: tuple[tuple[int, int, float], ...] = ()  # month, day, level
    gate_discharge: float | None = None  # m³/s
    pool_area: float | None = None  # km²
    at_least: tuple[tuple[float, int], ...] = ()  # from this level, at least so many gates
    at_most: tuple[tuple[float, int], ...] = ()  # up to this level, at most so many gates
    largest_step: int | None = None
    out_of_service: int = 0
    rain_lags: int = 2
    intervals: int = 10
    rain_limits: tuple[float, ...] = ()  # hash bucket edges; empty for those of the dam's own record
    change_limits: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        levels = [level for _, level in self.stages]
        counts = [*self.settings_in_use, *(gates for _, gates in self.at_least + self.at_most), self.out_of_service]
        most = self.gate_count or MAX_GATES
        faults = {
            "The display units must be m or ft, and mm or in.": self.level_unit not in SHOWN_LEVEL_UNITS
            or self.rain_unit not in SHOWN_RAIN_UNITS,
            "The alert, warning and danger levels must rise in that order.": any(a >= b for a, b in pairwise(levels)),
            f"The number of gates must be from 1 to {MAX_GATES}.": self.gate_count is not None
            and not 1 <= self.gate_count <= MAX_GATES,
            f"Settings and rules must name from 0 to {most} gates.": not all(0 <= gates <= most for gates in counts),
            "Give the number of gates too, or gates out of service mean nothing.": self.out_of_service > 0
            and self.gate_count is None,
            "The largest step in a day must be at least 1 gate.": self.largest_step is not None
            and self.largest_step < 1,
            "A gate's discharge and the pool's area must be above zero.": any(
                value is not None and not value > 0 for value in (self.gate_discharge, self.pool_area)
            ),
            f"The days of earlier rain must be from 1 to {MOST_RAIN_LAGS}.": not 1 <= self.rain_lags <= MOST_RAIN_LAGS,
            "The number of intervals must be from 2 to 100.": not 2 <= self.intervals <= 100,
            "The rule curve gives a day twice.": len({point[:2] for point in self.rule_curve}) < len(self.rule_curve),
        }
        for message, found in faults.items():
            if found:
                raise InputError(message)
        try:
            self.bucket_limits(BucketLimits())
            self.curve_on(pd.DatetimeIndex([]))
        except ValueError as error:
            raise InputError(f"These settings cannot be used: {error}.") from None

    @property
    def stages(self) -> list[tuple[str, float]]:
        """The stages that are set, lowest first."""
        named = [("Alert", self.alert_level), ("Warning", self.warning_level), ("Danger", self.danger_level)]
        return [(name, level) for name, level in named if level is not None]

    def stage_at(self, level: float) -> str | None:
        return next((name for name, start in reversed(self.stages) if level >= start), None)

    @property
    def gates_in_service(self) -> int:
        return (self.gate_count or MAX_GATES) - self.out_of_service

    def bucket_limits(self, own: BucketLimits) -> BucketLimits:
        return BucketLimits(self.rain_limits or own.rain, self.change_limits or own.change)

    def curve_on(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """The rule curve, straight between its points and round the turn of the year; NaN if there is none."""
        if not self.rule_curve:
            return np.full(len(dates), np.nan)
        points = [date(_LEAP_YEAR, month, day).timetuple().tm_yday for month, day, _ in self.rule_curve]
        days = dates.day_of_year + (~dates.is_leap_year & (dates.month > 2))
        return np.interp(days, points, [level for *_, level in self.rule_curve], period=366)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**{field.name: _frozen(stored[field.name]) for field in fields(cls) if field.name in stored})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
