"""Numbers typed into fields. A mistake is an InputError that names the field.

Either mark may be typed for decimals. But the window also shows thousands, so what looks like those is never taken
for decimals: it is read as thousands where the language writes them so, and otherwise it is asked again.
"""

import re
from collections.abc import Iterable

from PySide6.QtWidgets import QLineEdit

from damcbr.errors import InputError
from damcbr.present.text.language import _, current, is_english, own_digits
from damcbr.telemetry.typed import COMMA_THOUSANDS, parse_number, parse_numbers

_POINT_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}(\.\d{3})+(?![\d.])")


def number(text: str, name: str) -> float | None:
    try:
        return parse_number(_without_point_thousands(_without_comma_thousands(text)))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def whole(text: str, name: str) -> int | None:
    value = number(text, name)
    if value is not None and not value.is_integer():
        raise InputError(_("{name}: {text} is not a whole number.").format(name=name, text=text))
    return None if value is None else int(value)


def number_in(edit: QLineEdit) -> float | None:
    return number(edit.text(), edit.accessibleName())


def whole_in(edit: QLineEdit) -> int | None:
    return whole(edit.text(), edit.accessibleName())


def list_text(edit: QLineEdit) -> str:
    """A typed list without its thousands marks, as the commands would read it."""
    return _plain_list(edit.text())


def numbers(text: str, name: str) -> tuple[float, ...]:
    return tuple(parse_numbers(_plain_list(text), name))


def numbers_in(edit: QLineEdit) -> tuple[float, ...]:
    return numbers(edit.text(), edit.accessibleName())


def lifts_in(edit: QLineEdit) -> tuple[float, ...]:
    """As `numbers_in`, but "1,5" is asked again: it may be one gate or two."""
    if re.fullmatch(r"\d+,\d+", text := edit.text().strip()):
        unclear = _('"{text}" can be read in two ways. Type {large} or {small}.')
        raise InputError(unclear.format(text=text, large=text.replace(",", "; "), small=text.replace(",", ".")))
    return numbers_in(edit)


def number_text(value: float | None) -> str:
    return "" if value is None or value != value else _unmistakable(own_digits(f"{round(value, 4):.10g}"))


def numbers_text(values: Iterable[float], digits: int = 5) -> str:
    """With decimal points in every language, as commas part the values."""
    return ", ".join(_unmistakable(f"{value:.{digits}g}") for value in values)


def _plain_list(text: str) -> str:
    if ";" in text:  # without one, such a comma may part two values, and the list is refused for that
        text = _without_comma_thousands(text)
    return _without_point_thousands(text)


def _unmistakable(digits: str) -> str:
    """A fourth decimal keeps three from looking like thousands."""
    looks_so = COMMA_THOUSANDS.search(digits) or _without_point_thousands(digits) != digits
    return f"{digits}0" if looks_so and "e" not in digits else digits


def _without_point_thousands(text: str) -> str:
    if current().thousands_mark != ".":
        return text
    return _POINT_THOUSANDS.sub(lambda found: found[0].replace(".", ""), text)


def _without_comma_thousands(text: str) -> str:
    """English is also the language of those who write decimal commas, and Vietnamese shows the log in English."""
    if current().thousands_mark == "," and not is_english():
        return COMMA_THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)
    if found := COMMA_THOUSANDS.search(text):
        small = number_text(float(found[0].replace(",", ".")))
        unclear = _('"{text}" can be read in two ways. Type {large} or {small}.')
        raise InputError(unclear.format(text=found[0], large=found[0].replace(",", ""), small=small))
    return text
