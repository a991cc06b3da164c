"""Puts a notice's values into its sentence."""

from collections.abc import Iterable
from datetime import date
from functools import reduce
from numbers import Real
from string import Formatter
from typing import Any

from damcbr.notices import Notice, Severity
from damcbr.present.shift.moves import amounts_text, when_text
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.text.formats import (
    Units,
    chance_text,
    day_text,
    gates_text,
    minutes_text,
    moment_text,
    name_text,
    share_text,
    some_of,
)
from damcbr.present.text.language import _, in_english, ngettext, own_digits
from damcbr.present.text.messages import MESSAGES
from damcbr.quantities import QUANTITIES, Quantity

_METRIC = Units()


def text_of(notice: Notice, units: Units = _METRIC) -> str:
    return _Writer(units, notice).format(_(MESSAGES[notice.code]), **notice.values)


def texts_of(notices: Iterable[Notice], units: Units = _METRIC) -> list[str]:
    return list(dict.fromkeys(text_of(notice, units) for notice in notices))


def impossible_text(quantity: Quantity, amount: str, reason: Notice, units: Units) -> str:
    """Why a typed value is refused."""
    line = _("The {reading} is {amount}, but {reason}.")
    return line.format(reading=name_text(quantity.name), amount=amount, reason=text_of(reason, units))


def warnings_of(notices: Iterable[Notice], units: Units = _METRIC) -> list[str]:
    """The sentences of all but the mere notes."""
    return texts_of((notice for notice in notices if notice.severity > Severity.NOTE), units)


@in_english()
def notices_json(notices: Iterable[Notice], units: Units = _METRIC) -> list[dict[str, str]]:
    return [
        {"code": notice.code.value, "severity": notice.severity.name.lower(), "text": text_of(notice, units)}
        for notice in notices
    ]


class _Writer(Formatter):
    def __init__(self, units: Units, notice: Notice) -> None:
        self._units, self._notice = units, notice

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Notice):
            return text_of(value, self._units)
        match format_spec:
            case "level" | "rain" | "flow" | "opening":
                return getattr(self._units, format_spec)(value)
            case "amount":  # of the quantity that the notice names
                return self._units.amount(QUANTITIES[self._notice.values["quantity"]], value)
            case "gates":
                return gates_text(value)
            case "amounts":
                return amounts_text(value, self._units)
            case "chance":
                return chance_text(value)
            case "share":
                return share_text(value)
            case "minutes":
                return minutes_text(value)
            case "people":
                return ", ".join(value)
            case "day":
                return day_text(value)
            case "moment":
                return moment_text(value)
            case "when":
                return when_text(value)
            case "plan":
                return _(PLAN_NAMES[value])
            case "days":
                return some_of([self.format_field(day, "") for day in value], 5)
            case "name":
                return name_text(value)
            case "names":
                return some_of([name_text(name) for name in value], 3)
            case "headers":
                return some_of([f'"{header[:60]}"' for header in value], 12)
            case "lines":
                numbers = some_of([str(line) for line in value], 3)
                return ngettext("line {numbers}", "lines {numbers}", len(value)).format(numbers=numbers)
            case "notices":
                rules = texts_of(value, self._units)
                return reduce(lambda one, other: _("{one}; but {other}").format(one=one, other=other), rules)
        if type(value) is date and not format_spec:
            return moment_text(value)
        text = format(value, format_spec)
        return own_digits(text) if isinstance(value, Real) else text
