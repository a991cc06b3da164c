"""Numbers, lists, dates and times as people type them, in a field, on the command line or as an argument."""

import math
import re
from datetime import date, datetime, time
from numbers import Real
from typing import Any

from damcbr.errors import InputError, _
from damcbr.telemetry.cells import reads_either_way, split_number, to_float

COMMA_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d?,\d{3}(?!\d|,\d)")  # 193,125 is a level: no river has such a flow
_COMMA_BETWEEN_DIGITS = re.compile(r"\d,\d")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::(\d\d))?)?")


def parse_number(text: str) -> float | None:
    """None if nothing was typed. A lone comma is a decimal one."""
    number, rest = split_number(text)
    if not number and not rest:
        return None
    value = to_float(number, "comma" if "," in number else "point")
    if rest or math.isnan(value):
        raise InputError(_('"{text}" is not a number. Write it like 29.42 or 29,42.').format(text=text.strip()))
    return value


def list_items(text: str, *, commas_part: bool = False) -> list[str]:
    """The items of "80, 120", "80,120,30", "12,5; 30" or a pasted column.

    "12,5" alone may be one number or two. It is two where `commas_part`: in counts, and on the command line.
    """
    has_other_separators = bool(re.search(r"[;\s]", text.strip()))
    if not (text := text.strip().rstrip(",;")):
        return []
    if not has_other_separators and (commas_part or text.count(",") != 1 or "." in text):
        return text.split(",")
    items = re.split(r"\s*;\s*|\s*,\s+|\s+,|\s+", text)
    unclear = [item for item in items if _COMMA_BETWEEN_DIGITS.search(item)]
    if has_other_separators and not re.search(r",\s|\.", text):
        unclear = [item for item in unclear if item.count(",") > 1 or (reads_either_way(item) and ";" not in text)]
    if unclear:
        raise InputError(
            _(
                'In "{unclear}" the comma may mark decimals or part two values. Write {one} for one value, or '
                "{several} for several."
            ).format(unclear=unclear[0], one=unclear[0].replace(",", ".", 1), several=unclear[0].replace(",", "; "))
        )
    return items


def parse_numbers(text: str, what: str, *, commas_part: bool = False) -> list[float]:
    numbers = []
    for place, item in enumerate(list_items(text, commas_part=commas_part), 1):
        try:
            number = parse_number(item)
        except InputError:
            number = None
        if number is None:
            raise InputError(
                _('{what}: value {place}, "{item}", is not a number. Write a list such as 80, 120, 30.').format(
                    what=what, place=place, item=item
                )
            )
        numbers.append(number)
    return numbers


def as_number(value: Any, what: str) -> float:
    """From typed text, or any type of number. Flows are printed as 1,772, so that is never taken for 1.772."""
    if isinstance(value, str) and COMMA_THOUSANDS.fullmatch(text := value.strip()):
        raise InputError(
            _('"{text}" can be read in two ways. Type {large} or {small}.').format(
                text=text, large=text.replace(",", ""), small=text.replace(",", ".")
            )
        )
    number = parse_number(value) if isinstance(value, str) else value
    if isinstance(number, bool) or not isinstance(number, Real) or not math.isfinite(number):
        raise InputError(_("{what} must be a number, not {value!r}.").format(what=what, value=value))
    return float(number)


def as_numbers(values: Any, what: str, *, commas_part: bool = False) -> tuple[float, ...]:
    """From a typed list, one number, or any sequence of numbers."""
    if isinstance(values, str):
        return tuple(parse_numbers(values, what, commas_part=commas_part))
    try:
        return tuple(float(value) for value in (values if hasattr(values, "__iter__") else [values]))
    except (TypeError, ValueError):
        raise InputError(
            _("{what}: give a list of numbers, not {values!r}.").format(what=what, values=values)
        ) from None


def as_date(value: Any) -> date:
    """From ISO text, or any of Python's, NumPy's or pandas' types."""
    if isinstance(value, date) and value == value:  # pandas' NaT is a datetime too
        return value.date() if isinstance(value, datetime) else value
    try:
        return from_iso(value).date()
    except ValueError:
        raise InputError(
            _('"{value}" is not a date. Write it as year-month-day, such as 2025-11-10.').format(value=value)
        ) from None


def as_day_or_moment(value: Any) -> date:
    """A datetime by its own clock where a time is given, and else a date. Midnight is how pandas writes a bare day."""
    day = as_date(value)
    if isinstance(value, str) and ":" not in value:
        return day
    moment = from_iso(value).replace(tzinfo=None)
    return moment if isinstance(value, str) or moment.time() != time.min else day


def as_moment(value: Any) -> datetime:
    """As `as_date`, with its time on this computer's clock."""
    try:
        moment = from_iso(value)
    except ValueError:
        raise InputError(
            _('"{value}" is not a day and time. Write it like 2025-11-10 07:00.').format(value=value)
        ) from None
    return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment


def from_iso(value: Any) -> datetime:
    """The hour may have one digit, as in 2025-11-10 7:00."""
    return datetime.fromisoformat(re.sub(r"(?<=[ T])(?=\d:)", "0", str(value).strip()))


def parse_time(text: str) -> time | None:
    """From 8, 0830, 8:30 or 8.30; None if nothing was typed."""
    if not text.strip():
        return None
    try:
        if clock := _CLOCK.fullmatch(text.strip()):
            hour, minute, second = (int(part or 0) for part in clock.groups())
            return time(hour, minute, second)
    except ValueError:
        pass
    raise InputError(_('"{text}" is not a time of day. Write it like 08:30 or 20:30.').format(text=text.strip()))


def as_time(value: Any) -> time | None:
    """To the minute, from typed text or from Python's and pandas' types."""
    clock = value.time() if isinstance(value, datetime) else value
    if clock is not None and not isinstance(clock, time):
        clock = parse_time(str(clock))
    return clock and time(clock.hour, clock.minute)
