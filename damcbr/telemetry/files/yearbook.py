"""A yearbook's grid, with days down and months across or the reverse, written out as a row for each day."""

import calendar
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import pairwise

from damcbr.errors import InputError
from damcbr.quantities import BY_ROLE
from damcbr.telemetry.cells import looks_like_value, split_number, to_float
from damcbr.telemetry.dates.eras import with_common_years
from damcbr.telemetry.dates.stamps import BUDDHIST_ERA
from damcbr.telemetry.files.text import Cells, Text, split
from damcbr.telemetry.limits import MAX_YEARBOOK_CELLS
from damcbr.telemetry.options import Ambiguity
from damcbr.telemetry.titles import subject_of
from damcbr.telemetry.words import fold, is_word, keys_mentioned, mentions, without

_YEAR = re.compile(r"(?<![\d.,])(?:1[89]|2[05])\d\d(?![\d]|[.,]\d|\s?(?:m|ft|mm)\b)")
_YEARS = re.compile(r"(?<!\d)((?:19|20)\d\d)\s?[-/–]\s?(?:\d\d)?(\d\d)(?![-/\d])")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_NUMBERED = re.compile(r"(?:(?:d|day|dia|tag|jour|thang|t|m|value) ?)?(\d\d?)(?: ?[日月월일]| 0)?")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_FEWEST_DAYS_ACROSS = 28
_ROWS_OF_A_TABLE = 8  # no title has so many lines of numbers


@dataclass
class _Block:
    """One header with its rows. Most yearbooks have one for each year."""

    header: list[str]
    across: dict[int, int]  # the month or day of each column that has one
    are_days_across: bool
    title: list[str] = field(default_factory=list)
    rows: list[tuple[int, int, list[str]]] = field(default_factory=list)  # line, day or month, and cells

    @property
    def label_at(self) -> int:
        """The column that names each row's day or month."""
        before = range(min(self.across))
        named = (at for at in before if is_word(self.header[at], "month" if self.are_days_across else "day"))
        return next(named, before[-1])

    def label_of(self, row: list[str]) -> int:
        cell = row[self.label_at] if self.label_at < len(row) else ""
        return month_in(cell) if self.are_days_across else _day(cell)


def unfolded(text: Text, year: str | None) -> Text:
    """The text itself, unless it is a grid."""
    if not _is_yearbook(text):
        return text
    check_size(text)
    rows, ends = split([line.decode() for line in text.reader()], text.separator)
    blocks, footer = _blocks(rows, [end + text.first_line - 1 for end in ends])
    first, content, lines = blocks[0], io.StringIO(), []
    others = [name for name in _labels(first) if not is_word(name, "year")]
    writer = csv.writer(content, delimiter=text.separator, lineterminator="\n")
    has_subject = any(subject_of("\n".join(block.title)) for block in blocks)
    writer.writerow(["date", *others, "variable", "value"] if has_subject else ["date", *others, "value"])
    subject, years = "value", _Years(year)
    for block in blocks:
        subject, labels = subject_of("\n".join(block.title)) or subject, _labels(block)
        for line, row, day, cell in _cells(block, years, text.is_spaced):
            own = [row[labels[name]] if name in labels else "" for name in others]
            writer.writerow([day, *own, subject, cell] if has_subject else [day, *own, cell])
            lines.append(line)
    title = "\n".join([*dict.fromkeys(line for block in blocks for line in block.title), *footer])
    return Text(content.getvalue().encode(), text.separator, title=title or " ", lines=lines)


def check_size(text: Text) -> None:
    if sum(text.count(sign.encode(), MAX_YEARBOOK_CELLS) for sign in ("\n", text.separator)) > MAX_YEARBOOK_CELLS:
        raise InputError(f"The grid has more than the limit of {MAX_YEARBOOK_CELLS:,} cells. Split it by years.")


def is_reading(cell: str) -> bool:
    """Whether the cell of a day that its month lacks holds more than a filler."""
    return 0 < to_float(split_number(cell)[0] or "0", "point") < 999


def _is_yearbook(text: Text) -> bool:
    block, rows_of_values = None, 0
    for row in text.head_rows[0]:
        if block and block.label_of(row):
            return not any(map(_DATE.search, row))
        rows_of_values += sum(map(looks_like_value, row[:_FEWEST_DAYS_ACROSS])) > 1
        if rows_of_values > _ROWS_OF_A_TABLE:
            return False
        block = _block_of(row) or block
    return False


def _block_of(row: list[str]) -> _Block | None:
    if len(row) < 2 or (looks_like_value(row[0]) and not _YEAR.fullmatch(row[0])):
        return None
    days = _run_of({at: _day(cell) for at, cell in enumerate(row) if at}, 31)
    # Fewer numbers than a month has days may be months or hours.
    is_part_of_month = len(days) > 12 and not any(mentions(cell, "day", "date") for cell in row[: min(days)])
    if (len(days) >= _FEWEST_DAYS_ACROSS or is_part_of_month) and not month_in(row[0]):
        return _Block(row, days, True)
    months = _run_of({at: month_in(cell) for at, cell in enumerate(row) if at}, 12)
    if not months or any(is_word(cell, "month") for cell in row):
        return None
    is_of_days = any(mentions(cell, "day", "date") for cell in row[: min(months)])
    if any(keys_mentioned(row[at], "month_names") for at in months):
        is_grid = len(months) >= 3 or is_of_days or (len(months) == 2 and not row[0])
    else:
        is_grid = is_of_days and len(months) >= (
            3 if any(row[at].isalpha() or not row[at].isascii() for at in months) else 12
        )
    return _Block(row, months, False) if is_grid else None


def _run_of(numbers: dict[int, int], most: int) -> dict[int, int]:
    """The columns that have a number, if those count up or down."""
    given = {at: number for at, number in numbers.items() if number}
    steps = {(after - before) % most for before, after in pairwise(given.values())}
    return given if steps in (set(), {1}, {most - 1}) or (most == 12 and 0 not in steps and len(given) > 2) else {}


def _day(cell: str) -> int:
    number = _NUMBERED.fullmatch(fold(cell)) if len(cell) < 12 and "-" not in cell else None
    return int(number[1]) if number and int(number[1]) <= 31 else 0


@lru_cache(maxsize=4096)
def month_in(cell: str) -> int:
    words = fold(_YEAR.sub("", with_common_years(cell)).removeprefix("年")) if len(cell) < 30 else ""
    if words in _ROMAN:
        return _ROMAN.index(words) + 1
    if number := _NUMBERED.fullmatch(words):
        return int(number[1]) if int(number[1]) <= 12 else 0
    named = () if mentions(words, *BY_ROLE) else keys_mentioned(words, "month_names")  # "Outflow" is no outubro
    return int(named[0]) if len(named) == 1 and not without(words, "month_names", "units").strip("0123456789") else 0


def _labels(block: _Block) -> dict[str, int]:
    return {block.header[at]: at for at in range(min(block.across)) if at != block.label_at and block.header[at]}


def _blocks(rows: Cells, lines: list[int]) -> tuple[list[_Block], list[str]]:
    """Also the notes under the last one. Rows of means and totals are passed over."""
    blocks: list[_Block] = []
    notes: list[str] = []
    for line, row in zip(lines, rows, strict=True):
        if blocks and (label := blocks[-1].label_of(row)):
            blocks[-1].rows.append((line, label, row))
            blocks[-1].title += notes if len(blocks[-1].rows) == 1 else []
            notes = []
        elif block := _block_of(row):
            if block.are_days_across and min(block.across.values()) > 1:
                raise InputError(f"The days on line {line} do not begin with 1. Give each day's column its number.")
            block.title, notes = [*notes, " ".join(row[: min(block.across)])], []
            blocks.append(block)
        elif any(row) and (sum(map(looks_like_value, row)) < 2 or not blocks):
            notes.append(", ".join(filter(None, row)))
    return [block for block in blocks if block.rows], notes


@dataclass
class _Years:
    """The year in which each block begins."""

    given: str | None
    shift: int | None = None  # from a title's year to that of the first month

    def first_of(self, block: _Block, wraps: bool) -> int:
        lines = [_DATE.sub("", with_common_years(line)) for line in block.title]
        spans = [int(span[1]) for line in lines for span in _YEARS.finditer(line) if _is_one_season(span)]
        named = [years for line in lines if (years := [_common_era(int(year)) for year in _YEAR.findall(line)])]
        stated = sorted({year for years in named for year in years})
        if wraps and (spans or (len(stated) == 2 and stated[1] - stated[0] == 1)):
            stated, wraps = spans[-1:] or stated[:1], False
        if self.shift is not None and stated:
            return (stated[0] if len(stated) == 1 else named[-1][0]) + self.shift
        if self.shift is not None:
            raise InputError(f"The grid above line {block.rows[0][0]} names no year. Write one in a line above it.")
        if self.given is None and (wraps or len(stated) != 1):
            choices = [stated[0] - 1, *stated] if wraps and stated else stated or range(date.today().year, 1899, -1)
            raise Ambiguity("year", tuple(map(str, choices)), "In which year does the grid's first month fall?")
        year = stated[0] if self.given is None else int(self.given)
        self.shift = year - stated[0] if len(stated) == 1 else 0
        return year


def _is_one_season(span: re.Match[str]) -> bool:
    return (int(span[1]) + 1) % 100 == int(span[2])


def _common_era(year: int) -> int:
    return year - BUDDHIST_ERA if year > 2400 else year


def _cells(block: _Block, years: _Years, is_spaced: bool) -> Iterator[tuple[int, list[str], str, str]]:
    """Each value with its line, its row and its date."""
    months = [label for _, label, _ in block.rows] if block.are_days_across else list(block.across.values())
    turns = _years_on(months)
    year_at = next((at for name, at in _labels(block).items() if is_word(name, "year")), None)
    names = [block.header[at] for at in block.across]
    names = [row[block.label_at] for *_, row in block.rows] if block.are_days_across else names
    own_years = [year_in(name) for name in names]
    year = 0 if year_at is not None or all(own_years) else years.first_of(block, any(turns))
    if year_at is not None and not block.are_days_across and any(turns):
        raise InputError("The months run over New Year, so the year column fits only some. Give each month its year.")
    for place, (line, label, row) in enumerate(block.rows):
        if year_at is not None and (row[year_at] or not year):
            if not _YEAR.fullmatch(row[year_at]):
                raise InputError(f'"{row[year_at][:60]}" on line {line} is not a year. Write it with four digits.')
            year = _common_era(int(row[year_at]))
        dates = {}
        for column, (at, number) in enumerate(block.across.items()):
            nth, day = (place, number) if block.are_days_across else (column, label)
            of_month = own_years[nth] or year + (turns[nth] if year_at is None else 0)
            dates[at] = (of_month, months[nth], day)
        for at, cell in _placed(block, row, dates, line, is_spaced):
            yield line, row, "{}-{:02}-{:02}".format(*dates[at]), cell


def year_in(month: str) -> int:
    """Of "Jun 2021" or "Jun-21"."""
    if year := _YEAR.search(with_common_years(month)):
        return _common_era(int(year[0]))
    short = re.search(r"[^\W\d]{3}\W{1,2}(\d\d)$", month) if keys_mentioned(month, "month_names") else None
    return date.today().year + 1 - (date.today().year + 1 - int(short[1])) % 100 if short else 0


def _years_on(months: list[int]) -> list[int]:
    """For each month, the New Years since the first one. Months that count down have none."""
    steps = [after - before for before, after in pairwise(months)]
    turns = [0]
    for step in steps:
        turns.append(turns[-1] + (step == -11 or (step < -1 and -1 not in steps and 1 in steps and len(steps) < 12)))
    return turns


def _placed(
    block: _Block, row: list[str], dates: dict[int, tuple[int, int, int]], line: int, is_spaced: bool
) -> Iterator[tuple[int, str]]:
    """The cells by column. A day that its month does not have is passed on only if it holds a reading."""
    real = [at for at, (year, month, day) in dates.items() if day <= calendar.monthrange(year, month)[1]]
    cells = {at: row[at] for at in dates if at < len(row)}
    if any(row[len(block.header) :]):
        raise InputError(f"Line {line} has more cells than the header, so values would land on the wrong day.")
    lacking = len(block.header) - len(row)
    if (
        lacking
        and lacking == len(dates) - len(real)
        and (is_spaced or any(cells[at] for at in cells if at not in real))
    ):
        cells = dict(zip(real, row[min(dates) :], strict=False))
    elif lacking > 0 and is_spaced:
        raise InputError(f"Line {line} lacks a cell, and spaces do not show which. Write NA for a missing value.")
    for at, cell in cells.items():
        if cell and (at in real or is_reading(cell)):
            yield at, cell
