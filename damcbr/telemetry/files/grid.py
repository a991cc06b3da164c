"""The rows under the header, proven to line up with it, and their cells as pandas parses them."""

import csv
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.notices import Notice
from damcbr.telemetry.files.layout import Layout
from damcbr.telemetry.files.ragged import allowed_widths, evened
from damcbr.telemetry.files.text import PIECE, Text, too_many_rows
from damcbr.telemetry.limits import MAX_NAMES, MAX_ROWS
from damcbr.telemetry.options import DecimalMark

_CELLS_A_PIECE = 400_000


class Holds(Enum):
    """What a column is read as."""

    NUMBERS = auto()  # or VALUES, if any cell is no number
    VALUES = auto()  # text that often repeats
    NAMES = auto()  # the same, of which there cannot be many
    ISO_DATES = auto()  # or TEXT, if any cell is no such date
    TEXT = auto()


_CODED = (Holds.VALUES, Holds.NAMES)


@dataclass(frozen=True, eq=False)
class Grid:
    """One row on each line of `body`, all of one width."""

    body: Text
    width: int
    lines: np.ndarray  # each row's line number in the file
    notices: tuple[Notice, ...] = ()

    def columns(self, wanted: Mapping[int, Holds], mark: DecimalMark = "point") -> dict[int, pd.Series]:
        """By position. Blanks are NaN."""
        pieces: dict[int, list[pd.Series]] = {position: [] for position in wanted}
        texts: dict[int, dict[str, int]] = {position: {} for position in wanted if wanted[position] in _CODED}
        for piece in self._pieces(wanted, mark):
            for position, of_column in pieces.items():
                cells = piece[str(position)]
                of_column.append(_coded(cells, texts[position]) if position in texts else cells)
                if wanted[position] is Holds.NAMES and len(texts[position]) > MAX_NAMES:
                    raise InputError(f"Column {position + 1} holds more than the limit of {MAX_NAMES:,} names.")
        misread = {at: instead for at in wanted if (instead := self._instead(at, wanted[at], pieces[at]))}
        columns = {at: _joined(pieces[at], texts.get(at)) for at in wanted if at not in misread}
        if any(len(column) != len(self.lines) for column in columns.values()):
            raise InputError("A quotation mark opens a cell and is not closed on its line. Remove it.")
        return columns | (self.columns(misread) if misread else {})

    def written(self, row: int, position: int) -> str:
        """A cell as the file has it."""
        line = self.body.content[self._ends[row - 1] + 1 if row else self.body.start : self._ends[row]].decode()
        rows = csv.reader([line[: csv.field_size_limit()]], delimiter=self.body.separator, skipinitialspace=True)
        cells = next(rows)
        return cells[position].strip()[:80] if position < len(cells) else ""

    @cached_property
    def _ends(self) -> np.ndarray:
        ends = [np.flatnonzero(letters == ord("\n")) + at for at, letters in _whole_lines(self.body)]
        return np.concatenate(ends)

    def _pieces(self, wanted: Mapping[int, Holds], mark: DecimalMark) -> Iterator[pd.DataFrame]:
        try:
            yield from pd.read_csv(
                self.body.reader(),
                sep=self.body.separator,
                header=None,
                names=[str(position) for position in range(self.width)],
                usecols=[str(position) for position in wanted],
                dtype={str(position): object for position, holds in wanted.items() if holds in (*_CODED, Holds.TEXT)},
                parse_dates=[str(position) for position, holds in wanted.items() if holds is Holds.ISO_DATES],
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
            raise InputError(f"The rows cannot be split into cells ({error}). Export the file again.") from None

    def _instead(self, position: int, holds: Holds, pieces: Collection[pd.Series]) -> Holds | None:
        """What to read a column as, if it is not what it seemed."""
        if holds is Holds.NUMBERS:
            return None if all(piece.dtype.kind in "iuf" for piece in pieces) else Holds.VALUES
        if holds is not Holds.ISO_DATES:
            return None
        if any(piece.dtype.kind != "M" for piece in pieces):
            return Holds.TEXT
        # pandas takes the words "today" and "now" for the present moment.
        now = pd.Timestamp.now().to_datetime64()
        for piece in pieces:
            is_now = (piece.to_numpy() > now - np.timedelta64(1, "h")) & (piece.to_numpy() <= now)
            if any(not self.written(row, position)[:1].isdigit() for row in piece.index[is_now][:MAX_NAMES]):
                return Holds.TEXT
        return None


def grid_of(layout: Layout) -> Grid:
    body = layout.body
    if not any(heading.sample for heading in layout.headings) and not body.content[body.start :].strip():
        raise InputError("The file has a header but no rows under it. Export the readings again.")
    is_usual = layout.width in allowed_widths(layout) and layout.width > layout.headings[-1].position
    count, is_regular = _count_rows(body, layout.width)
    first_name = next((name for _, row in layout.head[:1] for name in row if name), "")
    if is_usual and is_regular and not (first_name and body.holds(first_name.encode())):
        return Grid(body, layout.width, np.array(body.lines) if body.lines else np.arange(count) + body.first_line)
    content, width, lines, notices = evened(layout)
    return Grid(replace(body, content=content, start=0), width, np.asarray(lines), notices)


def _coded(cells: pd.Series, texts: dict[str, int]) -> pd.Series:
    """Each cell's place among the column's texts so far. pandas' own categories would turn "1.230" into a number."""
    codes, own = pd.factorize(cells.to_numpy())
    places = [texts.setdefault(text, len(texts)) for text in own.tolist()]
    return pd.Series(np.array([*places, -1], np.int32)[codes], copy=False)


def _joined(pieces: list[pd.Series], texts: dict[str, int] | None) -> pd.Series:
    if len(pieces) == 1 and texts is None:
        return pieces[0]
    joined = np.concatenate([piece.to_numpy() for piece in pieces])
    if texts is not None:
        return pd.Series(pd.Categorical.from_codes(joined, pd.Index(list(texts), object), validate=False), copy=False)
    return pd.Series(joined, dtype=joined.dtype, copy=False)


def _whole_lines(body: Text) -> Iterator[tuple[int, np.ndarray]]:
    """Pieces that stay in the cache, each with its place. Empty lines at the end are left out."""
    content, start = body.content, body.start
    tail = content[-PIECE:]
    stop = len(content) - len(tail) + len(tail.rstrip(b"\n"))
    while start < stop:
        end = content.find(b"\n", start + PIECE, stop) + 1
        letters = np.frombuffer(content, np.uint8)[start : end or stop]
        yield start, letters if end else np.append(letters, np.uint8(ord("\n")))
        start = end or stop


def _count_rows(body: Text, width: int) -> tuple[int, bool]:
    """Also whether every line has the same number of separators, and closes its quotes."""
    count, is_regular, has_quotes = 0, width > 1, body.holds(b'"')
    for _, letters in _whole_lines(body):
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
