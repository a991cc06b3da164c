"""Numbers and dates in words, in the dam's display units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import groupby
from typing import Any

from damcbr.dam.settings import DamSettings, Stage
from damcbr.present.text.language import N_, _, current, is_english, ngettext, own_digits
from damcbr.quantities import DOWNSTREAM_LEVEL, GATE_OPENING, INFLOW, LEVEL, RAIN, RULE_CURVE, Quantity

UNKNOWN = N_("unknown")
# Not strftime's, which follow the computer's language once Qt has started.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_COUNTED_AT_A_GLANCE = 6  # equal lifts in a row
_DECIMALS = {"mm": 1, "m³/s": 1, "": 0}
_STAGES = {Stage.ALERT: N_("Alert"), Stage.WARNING: N_("Warning"), Stage.DANGER: N_("Danger")}
_SPECIAL_NAMES = {"gates_before": N_("gates yesterday"), "rain_lag_1": N_("rain the day before"), "change": N_("rise")}
# Any other name may be a user's own, such as a station's, and is never translated.
_OWN_NAMES = {
    N_("level"),
    N_("water level"),
    N_("rain"),
    N_("rainfall"),
    N_("gates"),
    N_("inflow"),
    N_("outflow"),
    N_("spill"),
    N_("gate opening"),
    N_("storage"),
    N_("rule curve"),
    N_("upstream outflow"),
    N_("downstream level"),
    N_("downstream flow"),
    N_("rain forecast"),
    N_("rainfall forecast"),
    N_("inflow forecast"),
    N_("upstream forecast"),
    N_("peak level"),
    N_("peak gates"),
    N_("peak inflow"),
    N_("rise"),
    N_("date"),
    N_("issued"),
    N_("lead"),
    N_("member"),
    N_("dam"),
    N_("alert level"),
    N_("warning level"),
    N_("danger level"),
    N_("lowest level"),
    N_("crest level"),
    N_("at least"),
    N_("at most"),
    N_("procedure"),
    N_("largest rise"),
    N_("largest fall"),
    N_("largest drawdown"),
    N_("opening step"),
    N_("storage table"),
    N_("spillway table"),
    N_("opening table"),
    N_("pool area"),
    N_("gate discharge"),
    N_("gate width"),
    N_("gate height"),
    N_("gate coefficient"),
    N_("outlet capacity"),
    N_("flow timing"),
    N_("time zone"),
    N_("gate count"),
    N_("settings in use"),
    N_("safe flow"),
    N_("downstream limit"),
    N_("travel hours"),
    N_("upstream hours"),
    N_("dam above"),
    N_("accepted risk"),
    N_("largest step"),
    N_("out of service"),
    N_("failed gates"),
    N_("gate order"),
    N_("warning list"),
}


@dataclass(frozen=True)
class Units:
    level_unit: str = "m"
    rain_unit: str = "mm"

    @classmethod
    def of(cls, settings: DamSettings) -> "Units":
        return cls(settings.level_unit, settings.rain_unit)

    def unit(self, quantity: Quantity) -> str:
        """The unit that the quantity is shown and typed in."""
        lengths = (LEVEL, RULE_CURVE, GATE_OPENING, DOWNSTREAM_LEVEL)
        chosen = dict.fromkeys(lengths, self.level_unit) | {RAIN: self.rain_unit}
        return chosen.get(quantity.forecast_of or quantity, quantity.unit)

    def size(self, quantity: Quantity) -> float:
        """The size of the unit that is shown, in the one that is stored."""
        return quantity.units.get(self.unit(quantity), 1.0)

    def decimals(self, quantity: Quantity) -> int:
        return _DECIMALS.get(self.unit(quantity), 2)

    def title(self, quantity: Quantity, name: str = "") -> str:
        """The title of a column, a field or an axis, such as "Level (m)"."""
        name = name or name_text(quantity.name).capitalize()
        return f"{name} ({self.unit(quantity)})" if quantity.unit else name

    def column(self, quantity: Quantity, values: Any) -> tuple[Any, str]:
        """The values as they are shown, with their format."""
        return values / self.size(quantity), f"{{:z.{self.decimals(quantity)}f}}"

    def amount(self, quantity: Quantity, value: float) -> str:
        if math.isnan(value):
            return _(UNKNOWN)
        digits = f"{value / self.size(quantity):z,.{self.decimals(quantity)}f}"
        if quantity.units is LEVEL.units:
            digits = digits.replace(",", "")
        elif "." in digits:
            digits = digits.rstrip("0").removesuffix(".")
        return f"{own_digits(digits)} {self.unit(quantity)}".strip()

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
        return f"{own_digits(f'{metres / self.size(GATE_OPENING):.1f}')} {self.unit(GATE_OPENING)}"

    def lifts(self, metres: Sequence[float]) -> str:
        """Each gate's lift, such as "2 / 2 / 0 / 1.5 m" or "12 × 3 m". Commas would not do where they mark decimals."""
        shown = []
        for lift, alike in groupby(own_digits(f"{round(lift / self.size(GATE_OPENING), 2):g}") for lift in metres):
            count = len(list(alike))
            shown += [f"{count} × {lift}"] if count > _COUNTED_AT_A_GLANCE else [lift] * count
        return f"{' / '.join(shown)} {self.unit(GATE_OPENING)}"

    def rise(self, metres: float) -> str:
        if math.isnan(metres):
            return _("change unknown")
        if round(self.shown_level(metres), 2) == 0:
            return _("steady")
        return f"{'▲' if metres > 0 else '▼'} {self.level(abs(metres))}"


def rounded_flow(flow: float) -> float:
    """A decimal matters in a small flow only."""
    return round(flow, 0 if abs(flow) >= 20 else 1)


def name_text(name: str) -> str:
    """The name of a quantity, an attribute of a case, a setting or a role, in words."""
    if name in _SPECIAL_NAMES:
        return _(_SPECIAL_NAMES[name])
    if name.startswith("rain_lag_"):
        return _("rain {count} days before").format(count=name.removeprefix("rain_lag_"))
    text = name.replace("_", " ")
    return _(text) if text in _OWN_NAMES else text


def gates_text(count: float) -> str:
    return ngettext("{count} gate", "{count} gates", 1 if count == 1 else 2).format(count=f"{count:.0f}")


def count_text(count: int) -> str:
    return own_digits(f"{count:,}")


def stage_text(stage: Stage) -> str:
    return _(_STAGES[stage])


def chance_text(chance: float) -> str:
    return chance_between(chance, _("under 2%"), _("over 98%"))


def chance_between(chance: float, under: str, over: str) -> str:
    """The futures rest on too few precedents to show that anything is impossible, or certain."""
    return under if chance < 0.02 else over if chance > 0.98 else f"{chance:.0%}"


def share_text(share: float) -> str:
    """A chance, in tenths."""
    if 0 < share < 0.05:
        return _("under 1 in 10")
    return _("{count} in 10").format(count=round(10 * share)) if share else _("none")


def month_text(month: int) -> str:
    return _MONTHS[month - 1] if is_english() else _own_date(date(2000, month, 1), "MMM")


def day_of_year_text(month: int, day: int) -> str:
    return f"{day} {month_text(month)}"


def day_text(day: date) -> str:
    return f"{day_of_year_text(day.month, day.day)} {day.year}" if is_english() else _own_date(day, "medium")


def short_day_text(day: date) -> str:
    """The day in digits, for a table."""
    if is_english():
        return f"{day:%Y-%m-%d}"
    from babel.dates import format_skeleton

    return format_skeleton("yMd", datetime(day.year, day.month, day.day), locale=current().code)


def clock_text(clock: time) -> str:
    return f"{clock:%H:%M}"


def minutes_text(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if not hours:
        return _("{minutes} min").format(minutes=rest)
    return (_("{hours} h {minutes} min") if rest else _("{hours} h")).format(hours=hours, minutes=rest)


def moment_text(moment: date) -> str:
    """A day, with its time if it has one."""
    return short_day_text(moment) + (f" {moment:%H:%M}" if isinstance(moment, datetime) else "")


def some_of(texts: list[str], most: int) -> str:
    """The first few texts and a count of the rest, as in "a, b, c and 30 more"."""
    first = ", ".join(texts[:most])
    if len(texts) <= most:
        return first
    return _("{some} and {count} more").format(some=first, count=count_text(len(texts) - most))


def _own_date(day: date, pattern: str) -> str:
    from babel.dates import format_date

    return format_date(day, pattern, current().code)
