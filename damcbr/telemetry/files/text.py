"""A table's text, and the separator between its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from damcbr.errors import InputError, _
from damcbr.telemetry.cells import looks_like_value
from damcbr.telemetry.limits import HEAD_LINES, MAX_ROWS

_SEPARATORS = "\t;|,"
_SPACE_RUNS = (re.compile(r" {2,}"), re.compile(r" +"))
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t;|,])"?[\t;,]*\n', re.IGNORECASE)
_LONGEST_HEAD = 4_000_000
PIECE = 250_000  # bytes or letters that are handled in one call, so that the window's thread gets its turn

Cells = list[list[str]]


@dataclass(frozen=True, eq=False)
class Text:
    content: bytes  # UTF-8, with "\n" for each line end
    separator: str = ""
    start: int = 0  # in `content`
    first_line: int = 1
    is_spaced: bool = False  # spaces divided the columns, so an empty cell has left no trace
    merged: Mapping[int, Sequence[int]] = field(default_factory=dict)  # by column, the lines that repeat a merged cell
    # A table that was made from another has the title of that one, and for each row the line that it came from.
    title: str = ""
    lines: Sequence[int] = ()
    code_page: str = ""  # if one had to be guessed

    def reader(self) -> io.BytesIO:
        reader = io.BytesIO(self.content)
        reader.seek(self.start)
        return reader

    @cached_property
    def head(self) -> list[str]:
        end = self.start
        for _unused in range(HEAD_LINES):
            end = self.content.find(b"\n", end, self.start + _LONGEST_HEAD + 1) + 1 or len(self.content)
        if end - self.start > _LONGEST_HEAD:
            raise InputError(_("The file is not a table: its lines are far too long. Export the readings as CSV."))
        return io.StringIO(self.content[self.start : end].decode()).readlines()

    @cached_property
    def head_rows(self) -> tuple[Cells, list[int]]:
        return split(self.head, self.separator)

    def after(self, lines: Sequence[str]) -> "Text":
        size = len("".join(lines).encode())
        return replace(self, start=self.start + size, first_line=self.first_line + len(lines))

    def count(self, sign: bytes, most: int) -> int:
        """Stops counting once it is past the most."""
        count = 0
        for at in range(self.start, len(self.content), PIECE):
            if (count := count + self.content.count(sign, at, at + PIECE)) > most:
                break
        return count

    def holds(self, word: bytes) -> bool:
        pieces = range(self.start, len(self.content), PIECE)
        # One letter is found far faster than a word, and most tables have no letters at all.
        signs = (word[:1], word)
        return any(all(self.content.find(sign, at, at + PIECE + len(word)) >= 0 for sign in signs) for at in pieces)


def too_many_rows(limit: int) -> InputError:
    return InputError(_("The file has more than the limit of {limit:,} rows. Split it by years.").format(limit=limit))


def separated(text: Text) -> Text:
    """With the separator that cuts the most whole values, and with tabs put in if spaces divide its columns."""
    if text.separator:
        return text
    if declared := _SEPARATOR_LINE.match(text.content):
        return replace(text.after([declared[0].decode()]), separator=declared[1].decode())
    lines = [line for line in text.head if line.strip()][-20:]
    scores = {separator: _score(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if not any(" " in line for line in lines):
        return replace(text, separator=best)
    # Spaces also occur inside dates and names, so they must do far better; runs of them are the safer sign.
    wide, any_run = (_score([run.sub("\t", line.strip()) for line in lines], "\t") for run in _SPACE_RUNS)
    if max(wide, any_run) <= 2 * scores[best]:
        return replace(text, separator=best)
    if text.count(b"\n", MAX_ROWS + HEAD_LINES) > MAX_ROWS + HEAD_LINES:
        raise too_many_rows(MAX_ROWS)
    run, tabbed = _SPACE_RUNS[0 if wide >= 0.7 * any_run else 1], io.BytesIO()
    tabbed.writelines(run.sub("\t", line.decode().strip()).encode() + b"\n" for line in text.reader())
    return Text(tabbed.getvalue(), "\t", is_spaced=True)


def split(lines: Sequence[str], separator: str) -> tuple[Cells, list[int]]:
    """The rows, and the number of the line on which each ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        numbered = [(list(map(str.strip, row)), reader.line_num) for row in reader]
    except csv.Error:
        raise InputError(
            _("Line {line_num} is too long for a table. Check that this is a CSV file.").format(
                line_num=reader.line_num
            )
        ) from None
    return [row for row, _ in numbered], [end for _, end in numbered]


def usual_width(rows: Cells) -> int:
    """Rows of values outvote notes and footers."""
    if len(widths := Counter(map(len, rows))) > 1:
        widths = Counter(len(row) for row in rows if len(row) > 1 and any(map(looks_like_value, row))) or widths
    return widths.most_common(1)[0][0] if widths else 0


def _score(lines: list[str], separator: str) -> int:
    rows = [row for line in lines if separator in line for row in split([line], separator)[0] if len(row) > 1]
    width = usual_width(rows)
    return sum(len(row) == width for row in rows) + sum(looks_like_value(cell) for row in rows for cell in row[:30])
