"""Where the table is in a text: its separator, its header and the rows around that header."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from damcbr.errors import InputError
from damcbr.telemetry.cells import looks_like_date, looks_like_value
from damcbr.telemetry.limits import HEAD_LINES, MAX_COLUMNS
from damcbr.telemetry.units import unit_in
from damcbr.telemetry.words import mentions

_SEPARATORS = "\t;|,"
_SPACE_RUNS = (re.compile(r" {2,}"), re.compile(r" +"))
_SEPARATOR_LINE = re.compile(r'"?sep=([\t;|,])"?[\t;,]*\n', re.IGNORECASE)
_HEADER_WORDS = (
    ("date", "time", "day"),
    ("water_level", "level"),
    ("rainfall",),
    ("gates",),
    ("inflow",),
    ("outflow",),
    ("year",),
)
_MOST_HEADER_ROWS = 4
_LONGEST_HEAD = 4_000_000

Rows = list[list[str]]


@dataclass(frozen=True)
class Heading:
    """One column. `name` is unique; `group` is the text above it, and `below` the unit or other text under it."""

    position: int
    name: str
    group: str
    below: str
    sample: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    separator: str
    headings: tuple[Heading, ...]
    title: str  # the text above the table, and below it
    head_widths: tuple[tuple[int, int], ...]  # line number and width of the header and each row under it
    width: int  # of most rows
    body: str
    first_line: int


def find_layout(text: str, *, of_readings: bool = True) -> Layout:
    declared = _SEPARATOR_LINE.match(text)
    if declared:
        text = text[declared.end() :]
    separator, text = (declared[1], text) if declared else _separated(text)
    rows, ends = _split(_head(text), separator)
    if max(map(len, rows), default=0) > MAX_COLUMNS:
        raise InputError(f"The file has more than the limit of {MAX_COLUMNS:,} columns. Export fewer.")
    header = _header_row(rows, of_readings)
    start = _first_data_row(rows, header)
    data = [row for row in rows[start:] if any(row)]
    names = rows[header] if header is not None else []
    width = _usual_width(data) or len(names)
    if max(width, len(names)) < 2:
        raise InputError(
            "The file is not a table: no columns were found. Export it with commas, semicolons or tabs between them."
        )
    above = rows[header - 1] if header else []
    below = [row for row in rows[header + 1 : start] if any(row)] if header is not None else []
    head = range(header, start) if header is not None else ()
    lines_before = ends[start - 1] if start else 0
    # A sheet's rows are numbered without the line that declares its separator.
    offset = 1 if declared and separator != "\t" else 0
    return Layout(
        separator,
        _headings(names, above, below, data, width),
        " ".join([*(cell for row in rows[: header or 0] for cell in row), *_footer(text, separator)]),
        tuple((ends[row] + offset, len(rows[row])) for row in head if any(rows[row])),
        width,
        text[sum(map(len, _head(text)[:lines_before])) :],
        lines_before + offset + 1,
    )


def _head(text: str) -> list[str]:
    end = 0
    for _ in range(HEAD_LINES):
        end = text.find("\n", end) + 1 or len(text)
    if end > _LONGEST_HEAD:
        raise InputError("The file is not a table: its lines are far too long. Export the readings as CSV.")
    return [line + "\n" for line in text[:end].removesuffix("\n").split("\n")]


def _footer(text: str, separator: str) -> list[str]:
    """The closing lines that hold no value. One without a row above it is the header."""
    lines = text[-1000:].rstrip().split("\n")[::-1]
    notes = list(
        takewhile(lambda line: not any(looks_like_value(cell.strip(' "')) for cell in line.split(separator)), lines)
    )
    return notes if len(notes) < len(lines) else []


def _split(lines: list[str], separator: str) -> tuple[Rows, list[int]]:
    """The rows, and the number of the line on which each ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        numbered = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    except csv.Error:
        raise InputError(f"Line {reader.line_num} is too long for a table. Check that this is a CSV file.") from None
    return [row for row, _ in numbered], [end for _, end in numbered]


def _separated(text: str) -> tuple[str, str]:
    """The separator that cuts the most whole values, and the text, with tabs put in if spaces divide its columns."""
    lines = [line for line in _head(text) if line.strip()][-20:]

    def score(lines: list[str], separator: str) -> int:
        rows = [row for line in lines if separator in line for row in _split([line], separator)[0] if len(row) > 1]
        width = _usual_width(rows)
        return sum(len(row) == width for row in rows) + sum(looks_like_value(cell) for row in rows for cell in row[:30])

    scores = {separator: score(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if not any(" " in line for line in lines):
        return best, text
    # Spaces also occur inside dates and names, so they must do far better; runs of them are the safer sign.
    wide, any_run = (score([run.sub("\t", line.strip()) for line in lines], "\t") for run in _SPACE_RUNS)
    if max(wide, any_run) <= 2 * scores[best]:
        return best, text
    run = _SPACE_RUNS[0 if wide >= 0.7 * any_run else 1]
    return "\t", "\n".join(run.sub("\t", line.strip()) for line in text.split("\n"))


def _usual_width(rows: Rows) -> int:
    """Rows of values outvote notes and footers."""
    with_values = [row for row in rows if len(row) > 1 and any(map(looks_like_value, row))]
    widths = Counter(map(len, with_values or rows))
    return widths.most_common(1)[0][0] if widths else 0


def _header_row(rows: Rows, of_readings: bool) -> int | None:
    """The first row of text that names the most kinds of reading, or else the first that is about as full as any."""
    fullest = max((sum(map(bool, row)) for row in rows), default=0)
    best, best_score, rows_of_values = None, (0, False), 0
    for number, row in enumerate(rows):
        cells = [cell for cell in row if cell]
        if len(cells) < 2:
            continue
        is_full = len(cells) > 0.6 * fullest
        is_dated = any(map(looks_like_date, cells))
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


def _first_data_row(rows: Rows, header: int | None) -> int:
    if header is None:
        return next((number for number, row in enumerate(rows) if sum(map(looks_like_value, row)) > 1), 0)
    filled = [number for number in range(header + 1, len(rows)) if any(rows[number])][:20]
    has_values = [any(cell in ("?", "NA") or looks_like_value(cell) for cell in rows[number]) for number in filled]
    # In a table of words, a row without numbers is data like any other.
    if any(has_values[:_MOST_HEADER_ROWS]):
        first = has_values.index(True)
        if 2 * sum(has_values[first:]) >= len(has_values) - first:
            return filled[first]
    return header + 1


def _headings(names: list[str], above: list[str], below: Rows, data: Rows, width: int) -> tuple[Heading, ...]:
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
    repeats = Counter(labels)
    taken: set[str] = set()
    headings = []
    for at, label in enumerate(labels):
        sample = tuple(row[at] for row in data if at < len(row) and row[at])
        if not own[at] and not under[at] and not sample:
            continue
        if label and repeats[label] > 1:
            label = " ".join(filter(None, (groups[at], label, "" if unit_in(under[at]) else under[at])))
        name = label.removeprefix("#").strip() or f"column {at + 1}"
        while name in taken:
            name = f"{name} (column {at + 1})"
        taken.add(name)
        headings.append(Heading(at, name, groups[at], under[at], sample))
    return tuple(headings)
