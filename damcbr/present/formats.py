"""Numbers and dates in words, in the dam's display units."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from damcbr.dam.settings import DamSettings
from damcbr.present.language import _
from damcbr.quantities import GATE_OPENING, INFLOW, LEVEL, RAIN, RULE_CURVE, Quantity

UNKNOWN = "unknown"
# Not strftime's, which follow the computer's language once Qt has started.
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DECIMALS = {"mm": 1, "m³/s": 1, "": 0}


@dataclass(frozen=True)
class Units:
    level_unit: str = "m"
    rain_unit: str = "mm"

    @classmethod
    def of(cls, settings: DamSettings) -> "Units":
        return cls(settings.level_unit, settings.rain_unit)

    def unit(self, quantity: Quantity) -> str:
        """The one that the quantity is shown and typed in."""
        chosen = {LEVEL: self.level_unit, RULE_CURVE: self.level_unit, RAIN: self.rain_unit}
        return chosen.get(quantity.forecast_of or quantity, quantity.unit)

    def size(self, quantity: Quantity) -> float:
        """Of that unit, in the one that is stored."""
        return quantity.units.get(self.unit(quantity), 1.0)

    def decimals(self, quantity: Quantity) -> int:
        return _DECIMALS.get(self.unit(quantity), 2)

    def title(self, quantity: Quantity, name: str = "") -> str:
        """For a column, a field or an axis: "Level (m)"."""
        name = name or name_text(quantity.name).capitalize()
        return f"{name} ({self.unit(quantity)})" if quantity.unit else name

    def column(self, quantity: Quantity, values: Any) -> tuple[Any, str]:
        """The values as they are shown, with their format."""
        return values / self.size(quantity), f"{{:.{self.decimals(quantity)}f}}"

    def amount(self, quantity: Quantity, value: float) -> str:
        if math.isnan(value):
            return UNKNOWN
        digits = f"{value / self.size(quantity):z,.{self.decimals(quantity)}f}"
        if quantity.units is LEVEL.units:
            digits = digits.replace(",", "")
        elif "." in digits:
            digits = digits.rstrip("0").removesuffix(".")
        return f"{digits} {self.unit(quantity)}".strip()

    def shown_level(self, metres: Any) -> Any:
        return metres / self.size(LEVEL)

    def shown_rain(self, millimetres: Any) -> Any:
        return millimetres / self.size(RAIN)

    def level(self, metres: float) -> str:
        return self.amount(LEVEL, metres)

    def rain(self, millimetres: float) -> str:
        return self.amount(RAIN, millimetres)

    def flow(self, flow: float) -> str:
        return self.amount(INFLOW, rounded_flow(flow))

    def opening(self, metres: float) -> str:
        return f"{metres:.1f} {GATE_OPENING.unit}"

    def rise(self, metres: float) -> str:
        if math.isnan(metres):
            return "change unknown"
        if round(self.shown_level(metres), 2) == 0:
            return "steady"
        return f"{'▲' if metres > 0 else '▼'} {self.level(abs(metres))}"


def rounded_flow(flow: float) -> float:
    """A decimal matters in a small flow only."""
    return round(flow, 0 if abs(flow) >= 20 else 1)


def name_text(name: str) -> str:
    """A quantity, an attribute of a case, a setting or a role."""
    special = {"gates_before": "gates yesterday", "rain_lag_1": "rain the day before", "change": "rise"}
    if name.startswith("rain_lag_") and name not in special:
        return f"rain {name.removeprefix('rain_lag_')} days before"
    return special.get(name, name.replace("_", " "))


def gates_text(count: float) -> str:
    return f"{count:.0f} gate{'' if count == 1 else 's'}"


def share_text(share: float) -> str:
    """Of the similar days, each counted by its weight."""
    if 0 < share < 0.05:
        return _("under 1 in 10")
    return _("{count} in 10").format(count=round(10 * share)) if share else _("none")


def day_of_year_text(month: int, day: int) -> str:
    return f"{day} {MONTHS[month - 1]}"


def day_text(day: date) -> str:
    return f"{day_of_year_text(day.month, day.day)} {day.year}"


def clock_text(clock: time) -> str:
    return f"{clock:%H:%M}"


def minutes_text(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if not hours:
        return _("{minutes} min").format(minutes=rest)
    return (_("{hours} h {minutes} min") if rest else _("{hours} h")).format(hours=hours, minutes=rest)


def moment_text(moment: date) -> str:
    """A day, with its time if it has one."""
    return f"{moment:%Y-%m-%d %H:%M}" if isinstance(moment, datetime) else moment.isoformat()


def some_of(texts: list[str], most: int) -> str:
    """ "a, b, c and 30 more"."""
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
