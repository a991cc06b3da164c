"""From the numbers in a date column to days: day-first or month-first is decided once, for the whole column."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np

from damcbr.errors import InputError, _
from damcbr.telemetry.dates.formats import DateKind, DateParts, date_parts
from damcbr.telemetry.dates.slips import swapped_back
from damcbr.telemetry.options import Ambiguity, DateOrder

NO_DAY = -(10**9)
_FIRST_YEAR, _LAST_YEAR = 1700, 2299
BUDDHIST_ERA = 543
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SERIAL_OF_1970 = 25_569
_MONTH_STARTS = np.arange(f"{_FIRST_YEAR}-01", f"{_LAST_YEAR + 1}-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)


@dataclass(frozen=True, eq=False)
class Stamps:
    """For each cell: the day as written, counted from 1970 or NO_DAY, the time as written, and its zone."""

    day: np.ndarray
    seconds: np.ndarray
    zone: np.ndarray | None  # seconds ahead of UTC, and NaN where a cell states none; None if no cell does
    has_digits: np.ndarray
    order: DateOrder | None
    zone_name: np.ndarray | None = None  # such as EST, or ""; None if no cell has one


@lru_cache(maxsize=64)
def share_of_dates(cells: tuple[str, ...]) -> float:
    """How many of these cells are a date in one order or the other."""
    if not cells:
        return 0.0
    parts = date_parts([cell.replace("\n", " ") for cell in cells])
    return float((np.maximum(_days(parts, "day-first"), _days(parts, "month-first")) != NO_DAY).mean())


def stamps_of(moments: np.ndarray) -> Stamps:
    """For a column that pandas has parsed."""
    is_written = ~np.isnat(moments)
    ticks, a_second = moments.view(np.int64), _TICKS_A_SECOND[np.datetime_data(moments.dtype)[0]]
    day = ticks // (86_400 * a_second)
    of_day = ticks - day * (86_400 * a_second)
    seconds = of_day // a_second
    if (seconds * a_second != of_day).any():
        seconds = (of_day / a_second).round(3)
    if day.min() < _MONTH_STARTS[0] or day.max() >= _MONTH_STARTS[-1]:
        day[(day < _MONTH_STARTS[0]) | (day >= _MONTH_STARTS[-1])] = NO_DAY
    return Stamps(day, seconds, None, is_written, None)


def read_stamps(cells: Sequence[str], order: DateOrder | None, *, is_thai: bool = False, era: int = 0) -> Stamps:
    parts = date_parts(cells, era)
    seconds, has_zone = parts.seconds, parts.has_zone
    if (is_ten := parts.kind == DateKind.TEN_DIGITS).any():
        clock = np.where(_is_unix(parts.first), parts.first % 86_400, parts.first % 100 * 3600)
        seconds = np.where(is_ten, clock, seconds)
        has_zone = has_zone | (is_ten & _is_unix(parts.first))
    zone = np.where(has_zone, parts.zone, np.nan) if has_zone.any() else None
    names = parts.zone_name if parts.zone_name.any() else None
    day_first = _days(parts, "day-first", is_thai)
    either = (parts.kind == DateKind.EITHER_ORDER) | _is_compact_year_last(parts)
    if not either.any():
        return Stamps(day_first, seconds, zone, parts.has_digits, None, names)
    days = {"day-first": day_first, "month-first": _days(parts, "month-first", is_thai)}
    year_first = _day_numbers(_full_year(parts.first, is_thai), parts.second, parts.third)
    if (parts.third[either] < 100).all() and _daily_share(year_first) > max(0.5, *map(_daily_share, days.values())):
        return Stamps(np.where(parts.seconds < 0, NO_DAY, year_first), seconds, zone, parts.has_digits, None, names)
    order = order or _decide(days["day-first"], days["month-first"], cells)
    return Stamps(days[order or "day-first"], seconds, zone, parts.has_digits, order, names)


def _decide(day_first: np.ndarray, month_first: np.ndarray, cells: Sequence[str]) -> DateOrder | None:
    differ = np.flatnonzero(day_first != month_first)
    if not len(differ):
        return None
    only_day = np.flatnonzero((day_first != NO_DAY) & (month_first == NO_DAY))
    only_month = np.flatnonzero((day_first == NO_DAY) & (month_first != NO_DAY))
    if min(len(only_day), len(only_month)) > max(1, 0.01 * len(differ)):
        raise _mixed(cells[only_day[0]], cells[only_month[0]])
    if bool(len(only_day)) != bool(len(only_month)):
        proven = day_first if len(only_day) else month_first
        if swapped_back(proven[proven != NO_DAY]) is not None:
            return "day-first" if len(only_day) else "month-first"
    rows = (day_first != NO_DAY) | (month_first != NO_DAY)
    by_day, by_month = _daily_share(day_first[rows]), _daily_share(month_first[rows])
    if max(by_day, by_month) >= 0.5 and abs(by_day - by_month) >= 0.1:
        is_day_first = by_day > by_month
    elif len(only_day) != len(only_month):
        is_day_first = len(only_day) > len(only_month)
    else:
        cell = cells[differ[0]].strip()
        prompt = _('The date "{cell}" can be read with the day first or with the month first. Which is it?').format(
            cell=cell
        )
        raise Ambiguity("date_order", ("day-first", "month-first"), prompt)
    chosen, other, proof = (day_first, month_first, only_day) if is_day_first else (month_first, day_first, only_month)
    if len(proof) and len(swapped := _swapped_rows(chosen, other)):
        raise _mixed(cells[proof[0]], cells[swapped[0]])
    return "day-first" if is_day_first else "month-first"


def _swapped_rows(chosen: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A spreadsheet set to the other order swaps the days up to the 12th, which then run on only in that order."""
    rows = np.flatnonzero(chosen != NO_DAY)
    steps, other_steps = np.diff(chosen[rows]), np.diff(other[rows])
    swapped = rows[1:][(np.abs(other_steps) == 1) & (np.abs(steps) > 1)]
    is_mixed = len(swapped) >= 3 and (np.abs(steps) == 1).sum() >= 3 and steps.min() < 0 < steps.max()
    return swapped if is_mixed else swapped[:0]


def _mixed(one: str, other: str) -> InputError:
    return InputError(
        _(
            'The dates mix day-first and month-first, as in "{one}" and "{other}". Write them all one way, best '
            "as 2019-04-20."
        ).format(one=one.strip(), other=other.strip())
    )


def _daily_share(days: np.ndarray) -> float:
    """The share of steps from one date to the next that are one day. A date that does not exist counts against it."""
    days = days[np.diff(days, prepend=0) != 0] if len(days) > 10_000 else days
    known = np.unique(days[days != NO_DAY])
    return float((np.diff(known) == 1).sum() / max(len(known) - 1 + (days == NO_DAY).sum(), 1))


def _days(parts: DateParts, order: DateOrder, is_thai: bool = False) -> np.ndarray:
    days = np.full(len(parts.kind), NO_DAY)
    for kind in np.flatnonzero(np.bincount(parts.kind)):
        rows = slice(None) if (is_kind := parts.kind == kind).all() else is_kind
        first, second, third = parts.first[rows], parts.second[rows], parts.third[rows]
        if kind == DateKind.YEAR_MONTH_DAY:
            days[rows] = _day_numbers(_full_year(first, is_thai), second, third)
        elif kind == DateKind.EITHER_ORDER:
            days[rows] = _in_order(first, second, _full_year(third, is_thai), order)
        elif kind == DateKind.COMPACT:
            year_last = _in_order(first // 10**6, first // 10**4 % 100, _full_year(first % 10**4), order)
            days[rows] = np.where(_is_compact_year_last(parts)[rows], year_last, _compact(first))
        elif kind == DateKind.SERIAL:
            days[rows] = first - _SERIAL_OF_1970
        elif kind == DateKind.TEN_DIGITS:
            days[rows] = np.where(_is_unix(first), first // 86_400, _compact(first // 100))
    days[parts.seconds < 0] = NO_DAY
    return days


def _is_unix(ten_digits: np.ndarray) -> np.ndarray:
    return ten_digits < 1_900_000_000


def _compact(digits: np.ndarray) -> np.ndarray:
    return _day_numbers(_full_year(digits // 10**4), digits // 100 % 100, digits % 100)


def _is_compact_year_last(parts: DateParts) -> np.ndarray:
    """20042019 ends in its year, because no month is the 19th or 20th."""
    is_compact = parts.kind == DateKind.COMPACT
    return is_compact & np.isin(parts.first // 100 % 100, (19, 20)) if is_compact.any() else is_compact


def _in_order(first: np.ndarray, second: np.ndarray, year: np.ndarray, order: DateOrder) -> np.ndarray:
    return _day_numbers(year, second, first) if order == "day-first" else _day_numbers(year, first, second)


def _full_year(year: np.ndarray, is_thai: bool = False) -> np.ndarray:
    """Two digits mean the latest such year up to the next one; in a Thai file, later ones count from 2500."""
    if year.min() >= 100 and year.max() <= _LAST_YEAR:
        return year
    is_ahead = 2000 + year > date.today().year + 1
    year = np.where(year < 100, year + np.where(is_ahead, 2500 if is_thai else 1900, 2000), year)
    return np.where((year > 2400) & (year < 2700), year - BUDDHIST_ERA, year)


def _day_numbers(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    exists = (year >= _FIRST_YEAR) & (year <= _LAST_YEAR) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(exists, (year - _FIRST_YEAR) * 12 + month - 1, 0)
    days = _MONTH_STARTS[months] + day - 1
    return np.where(exists & (days < _MONTH_STARTS[months + 1]), days, NO_DAY)
