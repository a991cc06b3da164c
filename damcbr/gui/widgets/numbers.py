"""Numbers typed into fields. A mistake is an InputError that names the field."""

from collections.abc import Iterable

from PySide6.QtWidgets import QLineEdit

from damcbr.errors import InputError
from damcbr.telemetry.typed import parse_number, parse_numbers


def number(text: str, name: str) -> float | None:
    try:
        return parse_number(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def whole(text: str, name: str) -> int | None:
    value = number(text, name)
    if value is not None and not value.is_integer():
        raise InputError(f"{name}: {text} is not a whole number.")
    return None if value is None else int(value)


def number_in(edit: QLineEdit) -> float | None:
    return number(edit.text(), edit.accessibleName())


def whole_in(edit: QLineEdit) -> int | None:
    return whole(edit.text(), edit.accessibleName())


def numbers_in(edit: QLineEdit) -> tuple[float, ...]:
    return tuple(parse_numbers(edit.text(), edit.accessibleName()))


def number_text(value: float | None) -> str:
    return "" if value is None or value != value else f"{round(value, 4):.10g}"


def numbers_text(values: Iterable[float], digits: int = 5) -> str:
    return ", ".join(f"{value:.{digits}g}" for value in values)
