"""The numbers in a column of dates, whatever their format.

With its digits turned to 0, a date shows its format: "00/00/0000 0:00 pm". A column has few formats, so each is
studied once, and the digits of all rows are then picked out with numpy. That is faster than strptime, and also takes
24:00, offsets that change, month names in any language and a column of mixed formats.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum

import numpy as np
import pandas as pd

from damcbr.telemetry.dates.eras import MINGUO, era_of_date
from damcbr.telemetry.dates.zone_names import name_in
from damcbr.telemetry.words import keys_mentioned, mentions, plain


class DateKind(IntEnum):
    """What the numbers `first`, `second` and `third` stand for."""

    NO_DATE = 0
    YEAR_MONTH_DAY = 1
    EITHER_ORDER = 2  # day and month, or month and day, then the year
    COMPACT = 3  # eight digits in `first`
    SERIAL = 4  # days in `first`, as spreadsheets count them
    TEN_DIGITS = 5  # Unix seconds, or a compact date and its hour


Span = tuple[int, int]

_CLOCK = re.compile(r"(?<!0)(00?) ?[:h时時시] ?(00?)(?:[:分분] ?(00)(?:[.,](0{1,3})0*)?)?(?!0)")
_ZONE = re.compile(
    r"(?:(?<=[:h]00)|(?<=t0{6})|(?<=\.000)|(?<=\.0{6})|(?<=[ap]m)) ?(?:utc|gmt)? ?([-+])(00?):?(00)?\W*$"
)
_SERIAL = re.compile(r"\s*(0{5})(?:[.,](0{1,6})0*)?(?![-/.0])")
_NUMBER = re.compile("0+")
_UTC = re.compile(r"(?:0z|(?<![a-z])(?:utc|gmt))\W*$")
_NAMED = re.compile(r"[\dMm] ?\(?[A-Z]{3,4}\b")
_ZEROS = str.maketrans("123456789", "0" * 9)
_LONGEST_DATE = 64
_CELLS_A_PIECE = 50_000  # so that the window's thread gets its turn


@dataclass
class _Format:
    kind: DateKind = DateKind.NO_DATE
    spans: dict[str, Span] = field(default_factory=dict)
    named_month: int = 0
    half_day: int = 0  # 1 before noon, 2 after; 0 on a 24-hour clock
    zone_sign: int = 0  # 0 if it states no offset
    era: int = 0  # the year before the first of those that are counted
    has_digits: bool = False


@dataclass(frozen=True, eq=False)
class DateParts:
    """One entry for each cell."""

    kind: np.ndarray
    first: np.ndarray
    second: np.ndarray
    third: np.ndarray
    seconds: np.ndarray  # since midnight as written; negative where no clock shows that time
    zone: np.ndarray  # seconds ahead of UTC
    has_zone: np.ndarray
    zone_name: np.ndarray  # such as EST, or ""
    has_digits: np.ndarray


def date_parts(cells: Sequence[str], era: int = 0) -> DateParts:
    """`era` is that of the years which name none, if the header names one."""
    if len(cells) <= _CELLS_A_PIECE:
        return _date_parts(cells, era)
    pieces = [_date_parts(cells[at : at + _CELLS_A_PIECE], era) for at in range(0, len(cells), _CELLS_A_PIECE)]
    return DateParts(*(np.concatenate([getattr(piece, part.name) for piece in pieces]) for part in fields(DateParts)))


def _date_parts(cells: Sequence[str], era: int) -> DateParts:
    text = "\n".join(cells) + "\n"
    names: np.ndarray = np.array([""], object)
    if not text.isascii():
        if _NAMED.search(text):  # before the capitals are lost
            names = np.array([name_in(cell) for cell in cells], object)
        text = plain(text).replace("元年", "1年")
        text = text.translate({ord(sign): str(unicodedata.decimal(sign)) for sign in set(text) if sign.isdecimal()})
    shapes = text.translate(_ZEROS)
    letters = np.frombuffer(*((text.encode(), np.uint8) if text.isascii() else (text.encode("utf-32-le"), np.uint32)))
    first_shape = shapes[: shapes.index("\n") + 1]
    if len(shapes) == len(first_shape) * len(cells) and shapes == first_shape * len(cells):
        which, distinct = np.zeros(1, np.intp), [first_shape[:-1]]
        starts = np.arange(len(cells)) * len(first_shape)
    else:
        which, distinct = pd.factorize(np.array(shapes.split("\n")[:-1], object))
        starts = np.concatenate([[0], np.flatnonzero(letters == ord("\n"))[:-1] + 1])
    formats = [_study(shape.lower(), era) for shape in distinct]
    if any(named := [name_in(shape) if _NAMED.search(shape) else "" for shape in distinct]):
        names = np.array(named, object)[which]

    def each(values: Sequence[int]) -> np.ndarray:
        """From one value for each format to one for each cell, or one for all where numpy can broadcast it."""
        return np.array(values, np.int64)[which]

    def length(part: str) -> np.ndarray:
        return each([end - begin for begin, end in (date_format.spans.get(part, (0, 0)) for date_format in formats)])

    def number(part: str) -> np.ndarray:
        value = np.zeros(len(cells), np.int64)
        if not any(part in date_format.spans for date_format in formats):
            return value
        begins, lengths = (
            starts + each([date_format.spans.get(part, (0, 0))[0] for date_format in formats]),
            length(part),
        )
        for place in range(lengths.max()):
            longer = value * 10 + letters.take(begins + place, mode="clip") - ord("0")
            value = longer if place < lengths.min() else np.where(place < lengths, longer, value)
        return value

    hour, minute, half_day = number("hour"), number("minute"), each([date_format.half_day for date_format in formats])
    if half_day.any():
        hour = np.where((half_day > 0) & (hour <= 12), hour % 12 + 12 * (half_day - 1), hour)
    seconds = hour * 3600 + minute * 60 + number("seconds")
    first = number("first") + each([date_format.era for date_format in formats])
    if (places := length("fraction")).any():
        days, of_day = np.divmod(np.rint(number("fraction") / 10.0**places * 86_400).astype(np.int64), 86_400)
        first, seconds = first + days, seconds + of_day
    if (places := length("split_second")).any():
        seconds = seconds + number("split_second") / 10.0**places
    seconds[(minute > 59) | (seconds > 86_400)] = -1
    zone = each([date_format.zone_sign for date_format in formats])
    return DateParts(
        np.broadcast_to(each([date_format.kind for date_format in formats]), len(cells)),
        first,
        number("second") + each([date_format.named_month for date_format in formats]),
        number("third"),
        seconds,
        zone * (number("zone_hours") * 3600 + number("zone_minutes") * 60) if zone.any() else np.zeros_like(first),
        np.broadcast_to(zone != 0, len(cells)),
        np.broadcast_to(names, len(cells)),
        np.broadcast_to(each([date_format.has_digits for date_format in formats]) > 0, len(cells)),
    )


def _study(shape: str, era: int) -> _Format:
    date_format = _Format(has_digits="0" in shape)
    if not date_format.has_digits or len(shape) > _LONGEST_DATE:
        return date_format

    def take(match: re.Match[str], **groups: int) -> str:
        """Note where the groups are, and blank the match so that its numbers are not met again."""
        date_format.spans.update({part: match.span(group) for part, group in groups.items() if match[group]})
        return shape[: match.start()] + " " * len(match[0]) + shape[match.end() :]

    if zone := _ZONE.search(shape):
        date_format.zone_sign = 1 if zone[1] == "+" else -1
        shape = take(zone, zone_hours=2, zone_minutes=3)
    elif _UTC.search(shape):
        date_format.zone_sign = 1
    # A date column may carry a midnight of its own before the time from a second column: the last clock counts.
    for clock in _CLOCK.finditer(shape):
        shape = take(clock, hour=1, minute=2, seconds=3, split_second=4)
    words = shape.replace("0", " ")
    has_words = any(character.isalpha() for character in words)
    if has_words:
        # Before the date, "sa" and "am" are a weekday and a preposition.
        tail = words[shape.index("0") :] if "0" in shape else ""
        date_format.half_day = 2 if mentions(tail, "afternoon") else 1 if mentions(tail, "morning") else 0
    if serial := _SERIAL.match(shape):
        date_format.kind = DateKind.SERIAL
        shape = take(serial, first=1, fraction=2)
    numbers = [number.span() for number in _NUMBER.finditer(shape)]
    if not serial:
        numbers = _take_date(date_format, numbers, words if has_words else "", era_of_date(shape) or era)
    if not _take_bare_time(date_format, numbers):
        date_format.kind = DateKind.NO_DATE
    if "hour" not in date_format.spans:
        date_format.half_day = 0
    return date_format


def _take_date(date_format: _Format, numbers: list[Span], words: str, era: int) -> list[Span]:
    """Decide the kind from the leading numbers, and return those that are left."""
    sizes = [end - begin for begin, end in numbers]
    if era and sizes and sizes[0] in (6, 7):
        begin, end = numbers[0]
        return _take_date(date_format, [(begin, end - 4), (end - 4, end - 2), (end - 2, end), *numbers[1:]], words, era)
    if sizes and sizes[0] in (8, 10, 12, 13, 14):
        begin, end = numbers[0]
        is_ten = sizes[0] in (10, 13)
        date_format.kind = DateKind.TEN_DIGITS if is_ten else DateKind.COMPACT
        date_format.spans["first"] = (begin, begin + (10 if is_ten else 8))
        return ([(begin + 8, end)] if sizes[0] in (12, 14) else []) + numbers[1:]
    months = list(keys_mentioned(words, "month_names")) if words else []
    if len(months) > 1 and "3" in months:
        months.remove("3")  # "mar" is also Tuesday
    is_weekday = months == ["3"] and len(sizes) == 3 and sizes[2] == 4 and sizes[1] <= 2 and "hour" in date_format.spans
    if len(months) == 1 and len(sizes) >= 2 and not is_weekday:
        day, year = (1, 0) if sizes[0] == 4 else (0, 1)
        if sizes[day] <= 2 and sizes[year] in (2, 4):
            date_format.kind, date_format.named_month = DateKind.YEAR_MONTH_DAY, int(months[0])
            date_format.spans.update(first=numbers[year], third=numbers[day])
        return numbers[2:]
    if len(sizes) < 3 or sizes[1] > 2:
        return []
    if sizes[0] == 4 and sizes[2] <= 2:
        date_format.kind = DateKind.YEAR_MONTH_DAY
    elif (era or sizes[0] == 3) and sizes[0] <= 3 and sizes[2] <= 2:  # only Minguo years have three digits
        date_format.kind, date_format.era = DateKind.YEAR_MONTH_DAY, era or MINGUO
    elif sizes[0] <= 2 and sizes[2] in (2, 4) and not any(sign in words for sign in "年년"):
        # Vietnamese spells out which number is the month: "ngày 3 tháng 5 năm 2019".
        date_format.kind = DateKind.YEAR_MONTH_DAY if "thang" in words else DateKind.EITHER_ORDER
        numbers[:3] = numbers[2::-1] if "thang" in words else numbers[:3]
    date_format.spans.update(zip(("first", "second", "third"), numbers, strict=False))
    return numbers[3:]


def _take_bare_time(date_format: _Format, numbers: list[Span]) -> bool:
    """A time with no colon: 7, 0700, 070000 or 07.00. False if the numbers are none of these."""
    if not numbers:
        return True
    begin, end = numbers[0]
    if len(numbers) == 1 and end - begin in (3, 4):
        numbers = [(begin, end - 2), (end - 2, end)]
    elif len(numbers) == 1 and end - begin == 6:
        numbers = [(at, at + 2) for at in range(begin, end, 2)]
    if len(numbers) > 3 or any(end - begin > 2 for begin, end in numbers):
        return False
    for part in ("minute", "seconds"):
        date_format.spans.pop(part, None)
    date_format.spans.update(zip(("hour", "minute", "seconds"), numbers, strict=False))
    return True
