"""The rows under the header, proven to line up with it, and their cells as pandas parses them."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.telemetry.cells import looks_like_value
from damcbr.telemetry.files.layout import Layout
from damcbr.telemetry.files.ragged import allowed_widths, evened
from damcbr.telemetry.files.text import PIECE, Text, too_many_rows
from damcbr.telemetry.limits import MAX_NAMES, MAX_ROWS
from damcbr.telemetry.options import DecimalMark

_CELLS_A_PIECE = 400_000
_FOOTER_LINES = 30


class CellKind(Enum):
    """What a column is read as."""

    NUMBERS = auto()  # or VALUES, if any cell is no number
    VALUES = auto()  # text that often repeats
    NAMES = auto()  # the same, of which there cannot be many
    ISO_DATES = auto()  # or TEXT, if any cell is no such date
    TEXT = auto()


_CODED = (CellKind.VALUES, CellKind.NAMES)
_DTYPES = {CellKind.NUMBERS: "f8", CellKind.ISO_DATES: "M8[us]", CellKind.TEXT: "O"} | dict.fromkeys(_CODED, "i4")


@dataclass(frozen=True, eq=False)
class CellGrid:
    """One row on each line of `body`, all of one width."""

    body: Text
    width: int
    lines: np.ndarray  # each row's line number in the file
    notices: tuple[Notice, ...] = ()

    def columns(self, wanted: Mapping[int, CellKind], mark: DecimalMark = "point") -> dict[int, pd.Series]:
        """By position. Blanks are NaN."""
        arrays = {at: np.empty(len(self.lines), _DTYPES[holds]) for at, holds in wanted.items()}
        texts: dict[int, dict[str, int]] = {at: {} for at in wanted if wanted[at] in _CODED}
        misread, count = {}, 0
        for piece in self._pieces(wanted, mark):
            rows, count = slice(count, count + len(piece)), count + len(piece)
            for at in list(arrays):
                cells = piece[str(at)]
                if instead := self._instead(at, wanted[at], cells):
                    misread[at] = instead
                    del arrays[at]
                else:
                    arrays[at][rows] = _coded(cells, texts[at]) if at in texts else cells.to_numpy()
                if wanted[at] is CellKind.NAMES and len(texts[at]) > MAX_NAMES:
                    raise InputError(
                        _("Column {at} holds more than the limit of {max_names:,} names. Export fewer.").format(
                            at=at + 1, max_names=MAX_NAMES
                        )
                    )
        if count != len(self.lines):
            raise InputError(_("A quotation mark opens a cell and is not closed on its line. Remove it."))
        columns = {at: _column(cells, texts.get(at)) for at, cells in arrays.items()}
        return columns | (self.columns(misread) if misread else {})

    def written(self, row: int, position: int) -> str:
        """A cell as the file has it."""
        line = self.body.content[self._ends[row - 1] + 1 if row else self.body.start : self._ends[row]].decode()
        rows = csv.reader([line[: csv.field_size_limit()]], delimiter=self.body.separator, skipinitialspace=True)
        cells = next(rows)
        return cells[position].strip()[:80] if position < len(cells) else ""

    @cached_property
    def _ends(self) -> np.ndarray:
        ends = [
            np.flatnonzero(letters == ord("\n")) + at for at, letters in _whole_lines(self.body, len(self.body.content))
        ]
        return np.concatenate(ends)

    def _pieces(self, wanted: Mapping[int, CellKind], mark: DecimalMark) -> Iterator[pd.DataFrame]:
        try:
            yield from pd.read_csv(
                self.body.reader(),
                sep=self.body.separator,
                header=None,
                names=[str(position) for position in range(self.width)],
                usecols=[str(position) for position in wanted],
                dtype={
                    str(position): object for position, holds in wanted.items() if holds in (*_CODED, CellKind.TEXT)
                },
                parse_dates=[str(position) for position, holds in wanted.items() if holds is CellKind.ISO_DATES],
                date_format="ISO8601",  # or each piece would guess its own
                decimal="," if mark == "comma" and self.body.separator != "," else ".",
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=self.body.holds(b'"'),  # slow, and only a quoted cell needs it
                skip_blank_lines=False,
                low_memory=False,
                nrows=len(self.lines),
                chunksize=_CELLS_A_PIECE // self.width,
            )
        except (ValueError, OverflowError) as error:
            raise InputError(
                _("The rows cannot be split into cells ({error}). Export the file again.").format(error=error)
            ) from None

    def _instead(self, position: int, holds: CellKind, piece: pd.Series) -> CellKind | None:
        """What to read a column as, if this piece of it is not what it seemed."""
        if holds is CellKind.NUMBERS:
            return None if piece.dtype.kind in "iuf" else CellKind.VALUES
        if holds is not CellKind.ISO_DATES:
            return None
        if piece.dtype.kind != "M" or isinstance(piece.dtype, pd.DatetimeTZDtype):
            return CellKind.TEXT
        cells = (self.written(row, position) for row in _doubtful_dates(piece))
        return None if all(cell[:4].isdigit() and len(cell) >= len("2019-04-20") for cell in cells) else CellKind.TEXT


def _doubtful_dates(piece: pd.Series) -> list[int]:
    """pandas takes "today" for the present moment, and the "2019" of a totals row for the first of January."""
    moments, now = piece.to_numpy(), np.datetime64(datetime.now())
    ticks = moments.view(np.int64)
    back = np.flatnonzero(ticks[1:] < ticks[:-1]) + 1
    firsts = back[moments[back] == moments[back].astype("M8[M]")]
    ahead = np.flatnonzero(ticks > (now - np.timedelta64(1, "h")).astype(moments.dtype).view(np.int64))
    return (piece.index[0] + np.append(firsts, ahead[moments[ahead] <= now])).tolist()


def grid_of(layout: Layout) -> CellGrid:
    body = layout.body
    if not any(heading.sample for heading in layout.headings) and not body.content[body.start :].strip():
        raise InputError(_("The file has a header but no rows under it. Export the readings again."))
    is_usual = layout.width in allowed_widths(layout) and layout.width > layout.headings[-1].position
    stop, footer = _before_footer(body, layout.width)
    count, is_regular = _count_rows(body, stop, layout.width)
    first_name = next((name for _, row in layout.head[:1] for name in row if name), "")
    if is_usual and is_regular and count and not (first_name and body.holds(first_name.encode())):
        remarks = tuple(body.first_line + count + at for at, line in enumerate(footer) if line.strip())
        notices: tuple[Notice, ...] = (Notice(Code.NOT_A_ROW, lines=remarks),) if remarks else ()
        return CellGrid(
            body, layout.width, np.array(body.lines) if body.lines else np.arange(count) + body.first_line, notices
        )
    content, width, lines, notices = evened(layout)
    return CellGrid(replace(body, content=content, start=0), width, np.asarray(lines), notices)


def _coded(cells: pd.Series, texts: dict[str, int]) -> np.ndarray:
    """Each cell's place among the column's texts so far. pandas' own categories would turn "1.230" into a number."""
    codes, own = pd.factorize(cells.to_numpy())
    places = [texts.setdefault(text, len(texts)) for text in own.tolist()]
    return np.array([*places, -1], np.int32)[codes]


def _column(cells: np.ndarray, texts: dict[str, int] | None) -> pd.Series:
    if texts is None:
        return pd.Series(cells, dtype=cells.dtype, copy=False)
    return pd.Series(pd.Categorical.from_codes(cells, pd.Index(list(texts), object), validate=False), copy=False)


def _before_footer(body: Text, width: int) -> tuple[int, list[str]]:
    """Where the rows end, and the lines of words after them, which would otherwise make the whole file irregular."""
    content, footer = body.content, list[str]()
    stop = len(content) - content.endswith(b"\n")
    while stop > body.start and len(footer) < _FOOTER_LINES:
        start = max(content.rfind(b"\n", body.start, stop) + 1, body.start)
        cells = (line := content[start:stop].decode()).split(body.separator)
        if len(cells) >= width or '"' in line or any(looks_like_value(cell.strip()) for cell in cells):
            break
        footer, stop = [line, *footer], start - 1
    return stop, footer


def _whole_lines(body: Text, stop: int) -> Iterator[tuple[int, np.ndarray]]:
    """Pieces that stay in the cache, each with its place."""
    content, start = body.content, body.start
    while start < stop:
        end = content.find(b"\n", start + PIECE, stop) + 1
        letters = np.frombuffer(content, np.uint8)[start : end or stop]
        yield start, letters if end else np.append(letters, np.uint8(ord("\n")))
        start = end or stop


def _count_rows(body: Text, stop: int, width: int) -> tuple[int, bool]:
    """Also whether every line has the same number of separators, and closes its quotes."""
    count, is_regular, has_quotes = 0, width > 1, body.holds(b'"')
    for _unused, letters in _whole_lines(body, stop):
        is_end = letters == ord("\n")
        count += (rows := int(np.count_nonzero(is_end)))
        if count > MAX_ROWS:
            raise too_many_rows(MAX_ROWS)
        if is_regular:
            signs = np.flatnonzero(is_end | (letters == ord(body.separator)))
            ends = signs[width - 1 :: width]
            is_regular = len(signs) == rows * width and bool(is_end[ends].all())
        if is_regular and has_quotes:
            is_regular = not (np.searchsorted(np.flatnonzero(letters == ord('"')), ends) % 2).any()
    return count, is_regular
