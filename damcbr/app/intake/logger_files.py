"""A copy of a logger's file that holds only what the logger has finished writing."""

import re
from pathlib import Path

from damcbr.telemetry.files.pi_xml import is_pi_xml
from damcbr.telemetry.files.source import content_of, decoded, encoding_of, naming
from damcbr.telemetry.files.workbook import WORKBOOK_SIGNATURES

_NUMBER = re.compile(r'"?-?[\d.,]+"?')


def copy_whole_lines(file: Path, copy: Path, *, has_rested: bool) -> bool:
    """Whether that is all of the file. A last line with no line end may stop in the middle of a number.

    Some loggers never end their last line. So once the file `has_rested`, a last line that looks whole counts too.
    """
    with naming(copy):
        copy.write_bytes(content := content_of(file))
        if content.startswith(WORKBOOK_SIGNATURES) or is_pi_xml(content):  # one that is cut short does not open at all
            return True
        ended, _, last = decoded(content, encoding := encoding_of(content)).rpartition(b"\n")
    above = ended.rstrip(b"\n").rpartition(b"\n")[2]
    if not last.strip() or (has_rested and _looks_whole(last.decode(), above.decode())):
        return True
    # The copy keeps the file's own bytes, as the project may remember their encoding.
    text = content.decode(encoding)
    whole_lines = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
    copy.write_bytes(content[: len(whole_lines.encode(encoding))])
    return False


def _looks_whole(line: str, above: str) -> bool:
    """Whether a line has as many cells as the one above and, unless that is the header, no shorter a last one."""
    separator = next((sign for sign in "\t;," if sign in above), None)
    cells, cells_above = line.split(separator), above.split(separator)
    is_header = not any(_NUMBER.fullmatch(cell.strip()) for cell in cells_above)
    return len(cells) == len(cells_above) and (is_header or len(cells[-1]) >= len(cells_above[-1]))
