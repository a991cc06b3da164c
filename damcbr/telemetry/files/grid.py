"""The rows under the header, proven to line up with it, and their cells as pandas parses them."""

import csv
import io
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.telemetry.cells import looks_like_value
from damcbr.telemetry.files.layout import Layout
from damcbr.telemetry.limits import MAX_ROWS
from damcbr.telemetry.options import DecimalMark

_PIECE, _ROWS_A_PIECE = 250_000, 4000


@dataclass(frozen=True, eq=False)
class Grid:
    """One row on each line of `content`, all of one width."""

    content: bytes
    separator: str
    width: int
    ends: np.ndarray  # where each row ends in `content`
    lines: np.ndarray  # each row's line number in the file
    notices: tuple[Notice, ...] = ()

    def columns(
        self, positions: Collection[int], as_text: Collection[int], mark: DecimalMark, as_dates: Collection[int] = ()
    ) -> pd.DataFrame:
        """Numbers or datetimes where a whole column is such, and otherwise text. Blanks are NaN."""
        used = sorted(positions)
        try:
            # A column that turns to text late in the file is read as text like any other.
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                table = pd.read_csv(
                    io.BytesIO(self.content),
                    sep=self.separator,
                    header=None,
                    names=[str(position) for position in range(self.width)],
                    usecols=[str(position) for position in used],
                    dtype={str(position): object for position in as_text if position not in as_dates},
                    parse_dates=[str(position) for position in as_dates],
                    decimal="," if mark == "comma" and self.separator != "," else ".",
                    keep_default_na=False,
                    na_values=[""],
                    skipinitialspace=b'"' in self.content,  # slow, and only a quoted cell needs it
                    skip_blank_lines=False,
                    low_memory=mark == "point",  # faster, but numbers and text then mix, the numbers with a point
                ).set_axis(used, axis="columns")
        except (ValueError, OverflowError) as error:
            raise InputError(f"The rows cannot be split into cells ({error}). Export the file again.") from None
        if len(table) != len(self.lines):
            raise InputError("A quotation mark opens a cell and is not closed on its line. Remove it.")
        return table

    def written(self, row: int, position: int) -> str:
        """A cell as the file has it."""
        line = self.content[self.ends[row - 1] + 1 if row else 0 : self.ends[row]].decode()
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=self.separator, skipinitialspace=True))
        return cells[position].strip()[:80] if position < len(cells) else ""


def grid_of(layout: Layout) -> Grid:
    if not layout.body or layout.body.isspace():
        raise InputError("The file has a header but no rows under it. Export the readings again.")
    content = layout.body.encode(errors="replace")
    if not content.endswith(b"\n") or content.endswith(b"\n\n"):
        content = content.rstrip(b"\n") + b"\n"
    if len(content) > MAX_ROWS and content.count(b"\n") > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows. Split it by years.")
    ends = _places(content, "\n")
    widths = _allowed_widths(layout)
    if layout.width in widths and layout.width > layout.headings[-1].position and _is_regular(content, ends, layout):
        return Grid(content, layout.separator, layout.width, ends, np.arange(len(ends)) + layout.first_line)
    return _row_by_row(layout, widths)


def _places(content: bytes, character: str, start: int = 0, stop: int | None = None) -> np.ndarray:
    """A piece at a time, which stays in the cache."""
    letters = np.frombuffer(content, np.uint8)[:stop]
    pieces = range(start, len(letters), _PIECE)
    return np.concatenate([np.flatnonzero(letters[at : at + _PIECE] == ord(character)) + at for at in pieces])


def _is_regular(content: bytes, ends: np.ndarray, layout: Layout) -> bool:
    """Whether every line has the same number of separators, and closes its quotes."""
    each, start = layout.width - 1, 0
    for first in range(0, len(ends), _ROWS_A_PIECE):
        some = ends[first : first + _ROWS_A_PIECE]
        separators, start = _places(content, layout.separator, start, some[-1] + 1), some[-1] + 1
        if each < 1 or len(separators) != each * len(some):
            return False
        if (separators[each - 1 :: each] > some).any() or (separators[each::each] < some[:-1]).any():
            return False
    return b'"' not in content or not (np.searchsorted(_places(content, '"'), ends) % 2).any()


def _allowed_widths(layout: Layout) -> range:
    """A row of another width has lost or gained a cell, nobody knows where. Only closing remarks may be left off."""
    if not layout.headings:
        return range(0)
    needed = least = layout.headings[-1].position + 1
    if layout.head_widths and needed > layout.head_widths[0][1]:
        return range(layout.head_widths[0][1], layout.head_widths[0][1] + 1)
    for heading in reversed(layout.headings):
        if not heading.sample or any(character.isdigit() for cell in heading.sample for character in cell[:1]):
            break
        least = heading.position
    most = max(needed, layout.width)
    return range(max(least, 2) if least < needed else most, most + 1)


def _row_by_row(layout: Layout, widths: range) -> Grid:
    reader = csv.reader(io.StringIO(layout.body), delimiter=layout.separator, skipinitialspace=True)
    output = io.StringIO()
    writer = csv.writer(output, delimiter=layout.separator, lineterminator="\n")
    width = widths.stop - 1
    lines: list[int] = []
    remarks: list[int] = []
    changes = list(layout.head_widths)
    misfits: list[tuple[int, int]] = []
    next_line = layout.first_line
    try:
        for row in reader:
            line, next_line = next_line, layout.first_line + reader.line_num
            if next_line > line + 1 or (row and "\n" in row[-1]):
                if any("\n" in cell and cell.count(layout.separator) >= max(width - 1, 2) for cell in row):
                    raise csv.Error
                row = [" ".join(cell.split()) for cell in row]
            if len(row) in widths:
                writer.writerow(row + [""] * (width - len(row)))
                lines.append(line)
            elif sum(looks_like_value(cell.strip()) for cell in row) < 2:
                remarks += [line] if any(map(str.strip, row)) else []
                continue
            else:
                misfits.append((line, len(row)))
            if not changes or changes[-1][1] != len(row):
                changes.append((line, len(row)))
    except csv.Error:
        raise InputError(f"A quotation mark near line {line} opens a cell and is not closed. Remove it.") from None
    notices = [Notice(Code.NOT_A_ROW, lines=tuple(remarks))] if remarks else []
    if misfits:
        line, cells = misfits[0]
        is_cut_off = lines and line == next_line - 1 and cells < width and not layout.body.endswith("\n")
        if not is_cut_off:
            raise InputError(_width_message(misfits[0], changes, layout))
        notices.append(Notice(Code.CUT_OFF, line=line))
    if not lines:
        raise InputError("The file is not a table: no row fits under a header. Export the readings as CSV or Excel.")
    content = output.getvalue().encode(errors="replace")
    return Grid(content, layout.separator, width, _places(content, "\n"), np.array(lines), tuple(notices))


def _width_message(misfit: tuple[int, int], changes: list[tuple[int, int]], layout: Layout) -> str:
    runs = [next(run) for _, run in groupby(changes, key=lambda change: change[1])]
    first = max(0, runs.index(misfit) - 2) if misfit in runs else 0
    story = ", ".join(f"line {line} has {cells}" for line, cells in runs[first : first + 4])
    commas = (
        " If the numbers have decimal commas, separate the cells with semicolons." if layout.separator == "," else ""
    )
    return (
        f"The number of cells in a row changes ({story}), so values would land in the wrong column. "
        f"Give every row one cell for each header.{commas}"
    )
