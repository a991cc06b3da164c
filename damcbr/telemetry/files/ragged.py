"""Rows that do not all line up with the header: remarks, rows that end early, and a header that comes again."""

import csv
import io
import math
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.telemetry.cells import looks_like_date, looks_like_value, split_number, to_float
from damcbr.telemetry.files.layout import Layout
from damcbr.telemetry.limits import HEAD_LINES
from damcbr.telemetry.units import units_in

_ROWS_STUDIED = 3_000  # of the full ones, and of the short ones


def allowed_widths(layout: Layout) -> range:
    """The widths at which a row surely lines up: only closing remarks are left off."""
    if not layout.headings:
        return range(0)
    needed = least = layout.headings[-1].position + 1
    if layout.head and needed > (named := len(layout.head[0][1])):
        return range(named, named + 1)
    for heading in reversed(layout.headings):
        if not heading.sample or any(character.isdigit() for cell in heading.sample for character in cell[:1]):
            break
        least = heading.position
    most = max(needed, layout.width)
    return range(max(least, 2) if least < needed else most, most + 1)


def evened(layout: Layout) -> tuple[bytes, int, Sequence[int], tuple[Notice, ...]]:
    """The rows at one width, that width, each row's line number, and what was done."""
    body, widths, content = layout.body, allowed_widths(layout), io.BytesIO()
    width, text = widths.stop - 1, io.TextIOWrapper(content, "utf-8", newline="")
    writer = csv.writer(text, delimiter=body.separator, lineterminator="\n")
    lines, remarks, misfits, short = array("q"), [], [], _ShortRows(width)
    changes = [(line, len(row)) for line, row in layout.head]
    cut_off = 0 if body.content.endswith(b"\n") else body.first_line + body.count(b"\n", len(body.content))
    pasted = _PastedParts(layout)
    for line, row in _rows(layout, width):
        if pasted.is_head(line, row):
            continue
        if (len(row) not in widths or pasted.has_begun) and pasted.is_remark(line, row, len(row) in widths):
            remarks += [line] if any(map(str.strip, row)) else []
            continue
        if len(row) in widths or short.may_end_early(row, layout, is_cut_off=line == cut_off):
            short.note(line, row, is_short=len(row) not in widths)
            writer.writerow(pasted.in_order(row + [""] * (width - len(row))))
            lines.append(line)
        else:
            misfits.append((line, len(row)))
        if not changes or changes[-1][1] != len(row):
            changes.append((line, len(row)))
    notices = [Notice(Code.NOT_A_ROW, lines=tuple(remarks))] if remarks else []
    if lines and misfits and misfits[0][0] == cut_off and misfits[0][1] < width:
        notices.append(Notice(Code.CUT_OFF, line=misfits.pop()[0]))
    if misfits := misfits[:1] or short.shifted(lines[-1] if lines else 0):
        raise InputError(_width_message(misfits[0], changes, body.separator))
    if not lines:
        raise InputError(
            _(
                "The file is not a table: no row fits under a header in its first {head_lines} lines. Export the "
                "readings as CSV or Excel."
            ).format(head_lines=HEAD_LINES)
        )
    notices += [Notice(Code.SHORT_ROWS, lines=tuple(short.lines))] if short.lines else []
    text.flush()
    return content.getvalue(), width, body.lines or lines, tuple(notices)


def _rows(layout: Layout, width: int) -> Iterator[tuple[int, list[str]]]:
    body = layout.body
    reader = csv.reader(map(bytes.decode, body.reader()), delimiter=body.separator, skipinitialspace=True)
    next_line = body.first_line
    try:
        for row in reader:
            line, next_line = next_line, body.first_line + reader.line_num
            if next_line > line + 1 or (row and "\n" in row[-1]):
                if any("\n" in cell and cell.count(body.separator) >= max(width - 1, 2) for cell in row):
                    next_line = line
                    raise csv.Error
                row = [" ".join(cell.split()) for cell in row]
            yield line, row
    except csv.Error:
        raise InputError(
            _("A quotation mark near line {next_line} opens a cell and is not closed. Remove it.").format(
                next_line=next_line
            )
        ) from None


class _PastedParts:
    """Where exports were pasted together, each has its own head, and may have its columns in another order."""

    def __init__(self, layout: Layout) -> None:
        self._names = layout.head[0][1] if layout.head else []
        self._first_name = next(filter(None, self._names), None)
        self._rows_under = [list(filter(None, row)) for _, row in layout.head[1:]]
        self._units = set(units_in("\n".join([layout.title, *(" ".join(row) for _, row in layout.head)])))
        self._order: list[int | None] | None = None
        self.has_begun = False

    def is_head(self, line: int, row: list[str]) -> bool:
        if self._first_name not in row and self._first_name not in [cell.strip() for cell in row[:1]]:
            return self.has_begun and self._is_row_under(row)
        cells = [cell.strip() for cell in row]
        if cells != self._names and any(map(looks_like_value, cells)):
            return False
        if strange := [cell for cell in cells if cell and cell not in self._names]:
            raise self._differs(line, strange[0])
        is_same = list(filter(None, cells)) == list(filter(None, self._names))
        self._order = None if is_same else [cells.index(name) if name in cells else None for name in self._names]
        self.has_begun = True
        return True

    def is_remark(self, line: int, row: list[str], fits: bool) -> bool:
        if fits and looks_like_value(row[0]):
            return False
        values = sum(looks_like_value(cell.strip()) for cell in row)
        if self.has_begun and not values and (strange := set(units_in(" ".join(row))) - self._units):
            raise self._differs(line, min(strange))
        is_dated = bool(row) and looks_like_date(row[0]) and len(row) > 1  # its one value may be a word
        return values < (1 if fits or is_dated else 2)

    def in_order(self, row: list[str]) -> list[str]:
        if self._order is None:
            return row
        return ["" if at is None or at >= len(row) else row[at] for at in self._order][: len(row)]

    def _is_row_under(self, row: list[str]) -> bool:
        return bool(self._rows_under) and [cell.strip() for cell in row if cell.strip()] in self._rows_under

    def _differs(self, line: int, word: str) -> InputError:
        return InputError(
            _(
                'The header comes again, but line {line} says "{word}", which the first one does not. Save each part '
                "as a file of its own, and import them together."
            ).format(line=line, word=word[:60])
        )


@dataclass
class _ShortRows:
    """Rows that may have left out their last cells, if they were empty, or may have lost a cell before those."""

    width: int
    lines: list[int] = field(default_factory=list)
    short: list[list[str]] = field(default_factory=list)
    full: list[list[str]] = field(default_factory=list)

    def may_end_early(self, row: list[str], layout: Layout, *, is_cut_off: bool) -> bool:
        """A program that writes one empty cell at the end writes them all."""
        if is_cut_off and all(len(other) != len(row) for other in self.short):
            return False
        has_header = bool(layout.head) and not layout.body.is_spaced
        return has_header and len(row) < self.width and bool(row[-1].strip())

    def note(self, line: int, row: list[str], *, is_short: bool) -> None:
        if is_short:
            self.lines.append(line)
            self.short += [row] if len(self.short) < _ROWS_STUDIED else []
        elif len(self.full) < _ROWS_STUDIED or line % 100 == 0:
            self.full.append(row)

    def shifted(self, last_line: int) -> list[tuple[int, int]]:
        """The first row with a cell that belongs further right. A lone short row must show that it has none."""
        if not self.short:
            return []
        columns = [_Column({row[at] for row in self.full if at < len(row)}) for at in range(self.width)]
        is_lone = len(self.lines) == 1 and self.lines[0] != last_line
        for line, row in zip(self.lines, self.short, strict=False):
            for at, cell in enumerate(row):
                is_doubted = (is_lone and at == len(row) - 1) or columns[at].rules_out(cell)
                further = columns[at + 1 : at + 1 + self.width - len(row)]
                if is_doubted and any(column.may_hold(cell) for column in further):
                    return [(line, len(row))]
        return []


class _Column:
    """What the full rows show of a column."""

    def __init__(self, cells: set[str]) -> None:
        given = [_number(cell) for cell in cells if cell.strip()]
        numbers = [number for number in given if number > -99]  # and no missing code
        self._has_text, self._is_seen = any(map(math.isnan, given)), bool(given)
        self._has_fractions = any(number % 1 for number in numbers)
        low, high = min(numbers, default=math.inf), max(numbers, default=-math.inf)
        margin = max(3 * (high - low), 0.2 * abs(high), 2) if numbers else 0
        self._low, self._high = low - margin, high + margin

    def may_hold(self, cell: str) -> bool:
        if math.isnan(number := _number(cell)):
            return self._has_text and bool(cell.strip())
        return self._low <= number <= self._high and (self._has_fractions or not number % 1)

    def rules_out(self, cell: str) -> bool:
        number = _number(cell)
        return self._is_seen and not (self._has_text if math.isnan(number) else self._low <= number <= self._high)


def _number(cell: str) -> float:
    number, rest = split_number(cell)
    return math.nan if rest or not number else to_float(number, "point")


def _width_message(misfit: tuple[int, int], changes: list[tuple[int, int]], separator: str) -> str:
    runs = [next(run) for _, run in groupby(changes, key=lambda change: change[1])]
    runs = sorted({*runs, misfit})
    first = max(0, runs.index(misfit) - 2)
    story = ", ".join(
        _("line {line} has {cells}").format(line=line, cells=cells) for line, cells in runs[first : first + 4]
    )
    message = _(
        "The number of cells in a row changes ({story}), so values would land in the wrong column. "
        "Give every row one cell for each header."
    ).format(story=story)
    commas = _("If the numbers have decimal commas, separate the cells with semicolons.")
    return f"{message} {commas}" if separator == "," else message
