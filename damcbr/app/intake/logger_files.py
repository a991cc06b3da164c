"""A copy of a logger's file that holds only what the logger has finished writing."""

import io
import re
from pathlib import Path

from damcbr.telemetry.cells import looks_like_value
from damcbr.telemetry.files.pi_xml import is_pi_xml
from damcbr.telemetry.files.source import content_of, encoding_of, naming, text_in
from damcbr.telemetry.files.text import split, usual_width
from damcbr.telemetry.files.workbook import WORKBOOK_SIGNATURES

_NUMBER = re.compile(r'"?-?[\d.,]+"?')
_MOST_TORN = 0.1  # of the rows; more are a change of layout


def copy_whole_lines(file: Path, copy: Path, *, has_rested: bool) -> bool:
    """Whether that is all of the file. A last line with no line end may stop in the middle of a number.

    Some loggers never end their last line. So once the file `has_rested`, a last line that looks whole counts too.
    """
    with naming(copy):
        content = content_of(file)
        if _has_lines(content) and b"\0" not in content[:20]:  # zeros that are no part of UTF-16 mark a power cut
            content = content.replace(b"\0", b"")
        copy.write_bytes(content)
        if not _has_lines(content):  # one that is cut short does not open at all
            return True
        lines, encoding = _lines_in(content)
    *ended, last = [line for line in lines if line.strip("\0\x1a \t\r\n")] or ["\n"]
    if last.endswith(("\n", "\r")) or (has_rested and _looks_whole(last, "".join(ended[-1:]).rstrip("\r\n"))):
        return True
    copy.write_bytes("".join(lines[:-1]).encode(encoding))
    return False


def blank_torn_lines(copy: Path) -> bool:
    """Whether it had a few rows of another width than the rest, as a power cut leaves them. They are now empty."""
    if not _has_lines(content := copy.read_bytes()):
        return False
    (lines, encoding), separator = _lines_in(content), text_in(content, None, None).separator
    rows = [split([line], separator)[0][0] for line in lines]
    width = usual_width(rows)
    of_values = [at for at, row in enumerate(rows) if any(map(looks_like_value, row))]
    whole = [at for at in of_values if len(rows[at]) == width]
    torn = {at for at in of_values if len(rows[at]) != width and whole and at > whole[0]}
    if not torn or len(torn) > max(2, _MOST_TORN * len(whole)):
        return False
    copy.write_bytes("".join("\r\n" if at in torn else line for at, line in enumerate(lines)).encode(encoding))
    return True


def _has_lines(content: bytes) -> bool:
    return not content.startswith(WORKBOOK_SIGNATURES) and not is_pi_xml(content)


def _lines_in(content: bytes) -> tuple[list[str], str]:
    """The lines with their ends, and the encoding that gives their bytes back: the project may remember another."""
    encoding = encoding_of(content)
    return io.StringIO(content.decode(encoding), newline="").readlines(), encoding


def _looks_whole(line: str, above: str) -> bool:
    """Whether a line has as many cells as the one above and, unless that is the header, no shorter a last one."""
    separator = next((sign for sign in "\t;," if sign in above), None)
    cells, cells_above = line.split(separator), above.split(separator)
    is_header = not any(_NUMBER.fullmatch(cell.strip()) for cell in cells_above)
    return len(cells) == len(cells_above) and (is_header or len(cells[-1]) >= len(cells_above[-1]))
