"""Where the table is in a text: its header, and the rows around that header."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile, zip_longest

from damcbr.errors import InputError, _
from damcbr.telemetry.cells import looks_like_date, looks_like_value
from damcbr.telemetry.files.text import Cells, Text, usual_width
from damcbr.telemetry.limits import MAX_COLUMNS
from damcbr.telemetry.units import is_unit, unit_in
from damcbr.telemetry.words import is_word, mentions

_HEADER_WORDS = (
    ("date", "time", "day"),
    ("water_level", "level"),
    ("rainfall",),
    ("gates",),
    ("inflow",),
    ("outflow",),
    ("year",),
    ("variable",),
    ("value",),
)
_MOST_HEADER_ROWS = 4
_MOST_BLOCK_ROWS = 20  # where each has a label in its first cell, such as "Units"


@dataclass(frozen=True, eq=False)
class ColumnHeading:
    """One column. `name` is unique; `group` is the text above it, and `below` the unit or other text under it."""

    position: int
    name: str
    group: str
    below: str
    sample: tuple[str, ...]
    unit_at: int | None = None  # the position of a column that gives each row's unit
    unit_cell: str = ""  # its cell in a row or a column of units, whether that is understood or not


@dataclass(frozen=True)
class Layout:
    headings: tuple[ColumnHeading, ...]
    title: str  # the lines above the table, and below it
    head: tuple[tuple[int, list[str]], ...]  # the header and each row under it, with their line numbers
    width: int  # of most rows
    body: Text


def find_layout(text: Text, *, of_readings: bool = True) -> Layout:
    rows, ends = text.head_rows
    if max(map(len, rows), default=0) > MAX_COLUMNS:
        raise InputError(
            _("The file has more than the limit of {max_columns:,} columns. Export fewer.").format(
                max_columns=MAX_COLUMNS
            )
        )
    header = _header_row(rows, of_readings)
    start = _first_data_row(rows, header, of_readings)
    names = rows[header] if header is not None else []
    data = [row for row in rows[start:] if any(row)]
    if of_readings and names in data:  # where months were pasted together
        data = [row for row in data if row not in rows[:start] and any(map(looks_like_value, row))]
    width = usual_width(data) or len(names)
    if max(width, len(names)) < 2:
        raise InputError(
            _("The file is not a table: no columns were found. Export it with commas, semicolons or tabs between them.")
        )
    above = rows[header - 1] if header else []
    below = [row for row in rows[header + 1 : start] if any(row)] if header is not None else []
    head = range(header, start) if header is not None else ()
    title = [", ".join(filter(None, row)) for row in rows[: start if header is None else header]]
    return Layout(
        _headings(names, above, below, _units_row(rows[:start], below, len(names)), data, width),
        text.title or "\n".join([*title, *_footer(text)]),
        tuple((ends[row] + text.first_line - 1, rows[row]) for row in head if any(rows[row])),
        width,
        text.after(text.head[: ends[start - 1] if start else 0]),
    )


def _footer(text: Text) -> list[str]:
    """The closing lines that hold no value. One without a row above it is the header."""

    def is_note(line: str) -> bool:
        return not any(looks_like_value(cell.strip(' "')) for cell in line.split(text.separator))

    lines = text.content[-1000:].decode(errors="ignore").rstrip().split("\n")[::-1]
    notes = list(takewhile(is_note, lines))
    return notes if len(notes) < len(lines) else []


def _header_row(rows: Cells, of_readings: bool) -> int | None:
    """The first row of text that names the most kinds of reading, or else the first that is about as full as any."""
    fullest = max((sum(map(bool, row)) for row in rows), default=0)
    best, best_score, rows_of_values = None, (0, False), 0
    for number, row in enumerate(rows):
        cells = [cell for cell in row if cell]
        if len(cells) < 2:
            continue
        is_full = len(cells) > 0.6 * fullest
        is_dated = any(looks_like_date(cell) and not mentions(cell, "rainfall", "level") for cell in cells)
        is_values = is_dated or 2 * sum(map(looks_like_value, cells)) >= len(cells)
        rows_of_values = rows_of_values + 1 if is_values and is_full else 0
        if rows_of_values > 10:
            break
        if not of_readings:
            if is_full and (not is_values or number == 0):
                return number
            continue
        if is_dated:
            continue
        kinds = sum(any(mentions(cell, *words) for cell in cells) for words in _HEADER_WORDS)
        if is_values and (kinds < 2 or looks_like_value(cells[0])):
            continue
        if (score := (kinds if kinds > 1 or is_full else 0, is_full)) > best_score:
            best, best_score = number, score
    return best


def _first_data_row(rows: Cells, header: int | None, of_readings: bool) -> int:
    if header is None:
        return next((number for number, row in enumerate(rows) if sum(map(looks_like_value, row)) > 1), 0)
    filled = [number for number in range(header + 1, len(rows)) if any(rows[number])][:_MOST_BLOCK_ROWS]
    block = list(takewhile(lambda number: not any(map(looks_like_date, rows[number][:1])), filled))
    if of_readings and (units := [number for number in block if _is_units_row(rows[number])]):
        after = (number for number in filled if number > units[0] and any(map(looks_like_value, rows[number])))
        return next(after, units[0] + 1)
    has_values = [any(cell in ("?", "NA") or looks_like_value(cell) for cell in rows[number]) for number in filled]
    # In a table of words, a row without numbers is data like any other.
    if any(has_values[:_MOST_HEADER_ROWS]):
        first = has_values.index(True)
        if of_readings or 2 * sum(has_values[first:]) >= len(has_values) - first:
            return filled[first]
    return header + 1


def _is_labelled_units(row: list[str]) -> bool:
    return any(row[1:]) and is_word(row[0], "unit")


def _is_units_row(row: list[str]) -> bool:
    return _is_labelled_units(row) or (any(map(is_unit, row)) and not any(map(looks_like_value, row)))


def _units_row(block: Cells, below: Cells, width: int) -> list[str]:
    """The row of the header block that is labelled as the units, or else the first under the header with a unit."""
    labelled = [row for row in block if _is_labelled_units(row) and len(row) == width]
    return labelled[-1] if labelled else next(filter(_is_units_row, below), [])


def _headings(
    names: list[str], above: list[str], below: Cells, units: list[str], data: Cells, width: int
) -> tuple[ColumnHeading, ...]:
    width = max(width, len(names))

    def padded(row: list[str]) -> list[str]:
        return [" ".join(cell.split()) for cell in row[:width]] + [""] * (width - len(row))

    def spread(row: list[str]) -> list[str]:
        """A merged cell is exported into its first column only."""
        cells = padded(row)
        for at in range(1, width):
            cells[at] = cells[at] or cells[at - 1]
        return cells

    groups = spread(above) if any(above[1:]) and len(above) == len(names) else [""] * width
    under = [" ".join(filter(None, cells)) for cells in zip(*map(padded, below or [[]]), strict=True)]
    own, merged = padded(names), spread(names)
    labels = [own[at] or (f"{merged[at]} {under[at]}".strip() if under[at] else groups[at]) for at in range(width)]
    repeats, columns = Counter(labels), list(zip_longest(*data))
    unit_cells = padded(["", *units[1:]] if _is_labelled_units(units) else units)
    # The other labelled rows say such things as the type of the series, in words that are not a header's.
    said = unit_cells if _is_labelled_units(units) else under
    taken: set[str] = set()
    headings = []
    for at, label in enumerate(labels):
        sample = tuple(filter(None, columns[at])) if at < len(columns) else ()
        if not own[at] and not under[at] and not sample:
            continue
        if label and repeats[label] > 1:
            label = " ".join(filter(None, (groups[at], label, "" if unit_in(under[at]) else under[at])))
        name = label.removeprefix("#").strip() or f"column {at + 1}"
        while name in taken:
            name = f"{name} (column {at + 1})"
        taken.add(name)
        headings.append(ColumnHeading(at, name, groups[at], said[at], sample, unit_cell=unit_cells[at]))
    return tuple(headings)
