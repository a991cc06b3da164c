"""A table with a day's hours, or a month's numbered days, across each row, written out as a row for each time."""

import calendar
import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from damcbr.errors import InputError
from damcbr.quantities import BY_ROLE
from damcbr.telemetry.cells import looks_like_date, looks_like_value
from damcbr.telemetry.dates.eras import with_common_years
from damcbr.telemetry.dates.stamps import share_of_dates
from damcbr.telemetry.files.text import Text, split
from damcbr.telemetry.files.yearbook import check_size, is_reading, month_in, year_in
from damcbr.telemetry.titles import subject_of
from damcbr.telemetry.words import is_word, mentions, plain

_CLOCK = re.compile(r"(\d\d?)(?:[:h](\d\d)(?::00)?|\s?[時时시点]|\s?gio|\s?uhr|(?=\s?[ap]m))\s?([ap]m)?")
_NAMED_CLOCK = re.compile(
    r"(?i)(\D*?(?:m3\D*?)?)[ _]?(\d\d?(?::\d\d)?(?: ?[ap]m\b)?)(\D*)"
)  # "Rain 07:00 (mm)" or "WL01"
_HOUR = re.compile(r"(?:\d\d?\s?[-–~]\s?)?(?:(?:he?|t|hr|hour|hora|jam)[ _]?)?(\d\d?)(?:\.?00)?\s?(?:h|hrs?|[時时시])?")
_NUMBERED_DAY = re.compile(r"(\D*?)[ _.]?(\d\d?)(\D*)")
_FEWEST_BARE_HOURS = 8
_FEWEST_DAYS, _MOST_DAYS = 28, 31
_ROWS_OF_A_TABLE = 8  # no title has so many lines of numbers
_SERIAL_ZERO = date(1899, 12, 30)
_READING_WORDS = (*BY_ROLE, "level", "flows")


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    across: dict[str, dict[int, str]]  # for the name of each kind of value: its columns, each with its clock or day
    are_hours: bool

    @property
    def labels(self) -> list[int]:
        """The columns before those across, but for totals and the like."""
        first = min(at for columns in self.across.values() for at in columns)
        others = "summary", "other_rain", *_READING_WORDS
        return [
            at for at, name in enumerate(self.cells[:first]) if is_word(name, "month") or not mentions(name, *others)
        ]

    @property
    def kept(self) -> list[int]:
        """The labels that are written out again. Those of a month are replaced by a date."""
        if self.are_hours:
            return self.labels
        return [at for at in self.labels if mentions(self.cells[at], "dam", "station", "variable", "unit")]

    def labels_of(self, row: list[str]) -> dict[str, str]:
        return {self.cells[at] or str(at): row[at] for at in self.labels if at < len(row)}

    def filled_down(self, row: list[str], above: list[str]) -> list[str]:
        """Where each variable has a row, the date is often written only beside the first."""
        at = next((at for at in self.labels if mentions(self.cells[at], "variable")), 0)
        is_of_the_same = len(row) > at and row[at] and not any(row[:at]) and len(above) > at
        return [*above[:at], *row[at:]] if is_of_the_same else row

    def times(self, row: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Each clock or date of a row, with its values. A row of totals or notes has none."""
        cells = row + [""] * (len(self.cells) - len(row))
        labels = self.labels_of(row)
        month = None if self.are_hours else _month_of(labels)
        if not (month or (self.are_hours and _has_date(labels))):
            return
        for columns in zip(*(each.items() for each in self.across.values()), strict=True):
            when, values = columns[0][1], [cells[at] for at, _ in columns]
            if not month:
                yield when, values
            elif int(when) <= calendar.monthrange(*month)[1] or any(map(is_reading, values)):
                yield f"{month[0]}-{month[1]:02}-{int(when):02}", values


def unfolded_rows(text: Text) -> Text:
    """The text itself, unless it has hours or numbered days across."""
    if (first := _first_header(text)) is None:
        return text
    check_size(text)
    rows, ends = split([line.decode() for line in text.reader()], text.separator)
    header, subject, lines, written = None, "", [], []
    notes, above = list[str](), list[str]()
    for end, row in zip(ends, rows, strict=True):
        line = end + text.first_line - 1
        row = header.filled_down(row, above) if header else row
        if header and (times := list(header.times(row))):
            if any(row[len(header.cells) :]) or (text.is_spaced and header.are_hours and len(row) < len(header.cells)):
                raise InputError(
                    f"Line {line} has other cells than the header, so values would land on the wrong time."
                )
            labels = [row[at] if at < len(row) else "" for at in header.kept]
            written += [(subject, [*labels, when], values) for when, values in times]
            lines += [line] * len(times)
        elif found := _header_of(row, above):
            if (found.kept, list(found.across)) == (first.kept, list(first.across)):
                header, subject = found, subject_of("\n".join(notes)) or subject
            elif header:
                raise InputError(f"The columns change on line {line}. Split the file there.")
        elif any(row) and sum(map(looks_like_value, row)) < 2:
            notes.append(", ".join(filter(None, row)))
        above = row
    names = [*(first.cells[at] or "date" for at in first.kept), "time" if first.are_hours else "date"]
    values = [name if mentions(name, *_READING_WORDS) else "value" for name in first.across]
    by_title = values == ["value"] and bool(subject) and not any(mentions(name, "variable") for name in names)
    content = io.StringIO()
    writer = csv.writer(content, delimiter=text.separator, lineterminator="\n")
    writer.writerow([*names, "variable", *values] if by_title else [*names, *values])
    writer.writerows([*labels, of, *cells] if by_title else [*labels, *cells] for of, labels, cells in written)
    return Text(content.getvalue().encode(), text.separator, title="\n".join(dict.fromkeys(notes)) or " ", lines=lines)


def _first_header(text: Text) -> _Header | None:
    rows = [row for row in text.head_rows[0] if any(row)]
    rows_of_values = 0
    for place, row in enumerate(rows):
        if header := _header_of(row, rows[place - 1] if place else []):
            below = rows[place + 1 : place + 13]
            if header.are_hours and below and not below[0][0]:  # a row of units
                header = _header_of(below[0], row) or header
            firsts = [next(header.times(each), None) for each in below]
            # Under 31 numbered stations, the rows are days and not months.
            dated = [first for each, first in zip(below, firsts, strict=True) if _has_date(header.labels_of(each))]
            return header if any(firsts) and all(dated) else None
        rows_of_values += any(map(looks_like_value, row[:3]))
        if rows_of_values > _ROWS_OF_A_TABLE:
            return None
    return None


def _header_of(row: list[str], above: list[str]) -> _Header | None:
    if len(row) < 3 or looks_like_value(row[0]):
        return None
    if not row[0] and len(above) == len(row):  # merged cells, each over the clocks of one kind of reading
        names = [next(filter(None, above[at::-1]), "") for at in range(len(above))]
        joined = [f"{name} {cell}".strip() for name, cell in zip(names, row, strict=True)]
        if named_hours := _named_hours(joined):
            return _Header(joined, named_hours, True)
    if hours := _hours_in(row):
        return _Header(row, {"": hours}, True)
    if named_hours := _named_hours(row):
        return _Header(row, named_hours, True)
    numbered: dict[str, dict[int, str]] = defaultdict(dict)
    for at, cell in enumerate(row[1:] if len(row) > _FEWEST_DAYS else (), 1):
        if (day := _NUMBERED_DAY.fullmatch(cell)) and not mentions(day[1] + " " + day[3], "derived", "flag", "symbol"):
            numbered[f"{day[1]} {day[3]}".strip()][at] = day[2]
    days = {name: columns for name, columns in numbered.items() if _are_days(list(columns.values()))}
    named = {name: columns for name, columns in days.items() if mentions(name, *_READING_WORDS)}
    if len(set(map(len, named.values()))) > 1:
        return None
    return _Header(row, named or dict(list(days.items())[:1]), False) if days else None


def _named_hours(row: list[str]) -> dict[str, dict[int, str]]:
    """For each kind of reading, the clock of each of its columns, if all kinds have the same clocks."""
    kinds: dict[str, dict[int, str]] = defaultdict(dict)
    for at, cell in enumerate(row):
        if not (found := _NAMED_CLOCK.fullmatch(cell)):
            continue
        kind = f"{found[1]} {found[3]}".removesuffix(" h").strip()
        # Rain gauges and gates are numbered too, but a pool has no 24 levels.
        is_hour = not found[2].isdigit() or (len(row) > 24 and mentions(kind, "water_level", "level", "inflow"))
        if is_hour and mentions(kind, *_READING_WORDS):
            kinds[kind][at] = found[2]
    rest = ["" if any(at in columns for columns in kinds.values()) else cell for at, cell in enumerate(row)]
    hours = {kind: _hours_in([own.get(at, cell) for at, cell in enumerate(rest)]) for kind, own in kinds.items()}
    return hours if all(hours.values()) and len({tuple(each.values()) for each in hours.values()}) == 1 else {}


def _are_days(numbers: list[str]) -> bool:
    return _FEWEST_DAYS <= len(numbers) <= _MOST_DAYS and list(map(int, numbers)) == list(range(1, len(numbers) + 1))


def _hours_in(row: list[str]) -> dict[int, str]:
    """The clock of each column that has one. Bare numbers count only if they go round the day in even steps."""
    cells = {at: plain(cell) for at, cell in enumerate(row) if at and len(cell) < 12}
    clocks = {at: _minutes(m) for at, cell in cells.items() if (m := _CLOCK.fullmatch(cell))}
    bare = {at: int(m[1]) * 60 for at, cell in cells.items() if (m := _HOUR.fullmatch(cell))}
    minutes = max(clocks, bare, key=len)
    if len(minutes) < 2:
        return {}
    if not minutes[max(minutes)]:
        minutes[max(minutes)] = 1440
    steps = {after - before for before, after in pairwise(minutes.values())}
    goes_round = len(minutes) >= _FEWEST_BARE_HOURS and steps == {1440 / len(minutes)}
    others = (cell for at, cell in enumerate(row) if at not in minutes and not mentions(cell, "summary", "other_rain"))
    if min(steps) <= 0 or max(minutes.values()) > 1440 or not (minutes is clocks or goes_round):
        return {}
    # Other readings would be lost, and values show that this row is no header.
    if any(mentions(cell, *_READING_WORDS) or looks_like_value(cell) for cell in others):
        return {}
    return {at: "{:02}:{:02}".format(*divmod(minute, 60)) for at, minute in minutes.items()}


def _minutes(clock: re.Match[str]) -> int:
    hour = int(clock[1]) % 12 + (12 if clock[3] == "pm" else 0) if clock[3] else int(clock[1])
    return hour * 60 + int(clock[2] or 0)


def _has_date(labels: dict[str, str]) -> bool:
    has_day = any(is_word(name, "day") and cell.isdigit() for name, cell in labels.items())
    return has_day or any(looks_like_date(cell) or share_of_dates((cell,)) for cell in labels.values())


def _month_of(labels: dict[str, str]) -> tuple[int, int] | None:
    """From a year and a month, in one cell or in two, or from the date of the month's first day."""
    if any(
        is_word(name, "day") or (is_word(name, "time") and not looks_like_date(cell)) for name, cell in labels.items()
    ):
        return None
    years = [year_in(cell.removesuffix(".0")) for name, cell in labels.items() if is_word(name, "year")]
    months = [month_in(cell) for name, cell in labels.items() if is_word(name, "month")]
    if years and months and years[0] and months[0]:
        return years[0], months[0]
    for name, cell in labels.items():
        if mentions(name, "date", "month", "time") or looks_like_date(cell):
            if re.fullmatch(r"\d{5}", cell):
                cell = str(_SERIAL_ZERO + timedelta(int(cell)))
            cell = re.sub(r"(?<=\d)\.(?=\d)", "-", cell)
            cell = re.sub(r"^(\d{4})(\d\d)(01)?$", r"\1-\2", re.sub(r"[ T]00:00(:00)?$", "", with_common_years(cell)))
            small = sorted(int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", cell))
            month = small[1] if len(small) == 2 and small[0] == 1 else month_in(cell)
            if year_in(cell) and 1 <= month <= 12:
                return year_in(cell), month
    return None
