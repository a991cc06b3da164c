"""A copy of a logger's file that holds only what the logger has finished writing."""

import re
from pathlib import Path

from damcbr.telemetry.files.source import content_of, naming, text_of
from damcbr.telemetry.files.workbook import WORKBOOK_SIGNATURES

_SEPARATOR = re.compile("[,;\t]")


def copy_whole_lines(file: Path, copy: Path, *, has_rested: bool) -> bool:
    """Whether that is all of the file. A last line with no line end may stop in the middle of a number.

    Some loggers never end their last line. So once the file `has_rested`, a last line that looks whole counts too.
    """
    with naming(copy):
        copy.write_bytes(content := content_of(file))
        if content.startswith(WORKBOOK_SIGNATURES):  # one that is cut short does not open at all
            return True
        ended, line_end, last = text_of(copy).rpartition("\n")
    if not last.strip() or (has_rested and _looks_whole(last, ended.rstrip("\n").rpartition("\n")[2])):
        return True
    copy.write_text(ended + line_end, "utf-8")
    return False


def _looks_whole(line: str, above: str) -> bool:
    """It has as many cells as the line above, and the last is no shorter, unless that line is the header."""
    cells, cells_above = _SEPARATOR.split(line), _SEPARATOR.split(above)
    is_header = not any(re.fullmatch(r'"?-?[\d.]+"?', cell.strip()) for cell in cells_above) and len(cells_above) > 1
    return len(cells) == len(cells_above) and (is_header or len(cells[-1]) >= len(cells_above[-1]))
