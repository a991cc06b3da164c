"""Numbers in words, in the dam's display units."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Any

from damcbr.dam.settings import DamSettings
from damcbr.telemetry import LEVEL_UNITS, RAIN_UNITS

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Units:
    level_unit: str = "m"
    rain_unit: str = "mm"

    @classmethod
    def of(cls, settings: DamSettings) -> "Units":
        return cls(settings.level_unit, settings.rain_unit)

    def shown_level(self, metres: Any) -> Any:
        return metres / LEVEL_UNITS[self.level_unit]

    def shown_rain(self, millimetres: Any) -> Any:
        return millimetres / RAIN_UNITS[self.rain_unit]

    def metres(self, shown: float) -> float:
        return shown * LEVEL_UNITS[self.level_unit]

    def millimetres(self, shown: float) -> float:
        return shown * RAIN_UNITS[self.rain_unit]

    @property
    def rain_decimals(self) -> int:
        return 1 if self.rain_unit == "mm" else 2

    def level(self, metres: float) -> str:
        return UNKNOWN if math.isnan(metres) else f"{self.shown_level(metres):.2f} {self.level_unit}"

    def rise(self, metres: float) -> str:
        if math.isnan(metres):
            return "change unknown"
        if round(self.shown_level(metres), 2) == 0:
            return "steady"
        return f"{'▲' if metres > 0 else '▼'} {self.level(abs(metres))}"

    def rain(self, millimetres: float) -> str:
        if math.isnan(millimetres):
            return UNKNOWN
        return f"{round(self.shown_rain(millimetres), self.rain_decimals):g} {self.rain_unit}"


def gates_text(count: float) -> str:
    return f"{count:.0f} gate{'' if count == 1 else 's'}"


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
