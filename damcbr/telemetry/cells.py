"""What one cell says: a number in any of its spellings, with or without a unit."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from damcbr.telemetry.options import DecimalMark

_DIGITS = r"[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(_DIGITS)
_NUMBER_AND_REST = re.compile(rf"({_DIGITS})\s*(.*)", re.DOTALL)
_DATE = re.compile(r"\d\s?[-/.年년]\s?\w{1,9}\s?[-/.月월]\s?\d|\d\W.{0,30}\b(?:19|20|25)\d\d\b|\d [^\W\d]{3,9} \d\d$")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    "point": re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?"),  # Indian groups have two digits
    "comma": re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?"),
}
_LONGEST_VALUE = 80


def looks_like_date(cell: str) -> bool:
    return len(cell) <= _LONGEST_VALUE and bool(_DATE.search(cell))


@lru_cache(maxsize=4096)
def looks_like_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or looks_like_date(cell)


def split_number(cell: str) -> tuple[str, str]:
    """The number that a cell starts with, as written, and the text after it. The number is "" if there is none."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("٫", ".")
    cell = cell.strip().removeprefix("'")  # a spreadsheet's mark for a number kept as text
    match = _NUMBER_AND_REST.fullmatch(cell) if len(cell) <= _LONGEST_VALUE else None
    return (match[1], match[2]) if match else ("", cell)


def reads_either_way(number: str) -> bool:
    """1,234 and 1.234 are a thousand times apart in the two conventions."""
    return bool(_EITHER_WAY.fullmatch(number))


def mark_shown_by(number: str) -> DecimalMark | None:
    """The decimal mark that this number proves, if it proves one."""
    last = max(number.rfind("."), number.rfind(","))
    if last < 0 or reads_either_way(number):
        return None
    is_decimal = number.count(number[last]) == 1
    return "point" if (number[last] == ".") == is_decimal else "comma"


def marks_shown_by(cells: Iterable[str]) -> set[DecimalMark]:
    return {mark for cell in cells if (mark := mark_shown_by(split_number(cell)[0]))}


def to_float(number: str, mark: DecimalMark) -> float:
    """NaN if it is no number. `mark` decides only what the number leaves open."""
    mark = mark_shown_by(number) or mark
    number = number.replace(" ", "").replace("'", "").replace("’", "")
    if _GROUPED[mark].fullmatch(number):
        number = number.replace("," if mark == "point" else ".", "")
    try:
        value = float(number.replace(",", ".") if mark == "comma" else number)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan
