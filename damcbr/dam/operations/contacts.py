"""The warning list as it is typed: "Police|radio 4|30 min; Ferry|555 0100|2 h". A backslash keeps a | or ; as text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from damcbr.telemetry.typed import as_number

Row = tuple[str, str, int]
_LEAD = re.compile(
    r"(?:([\d.,]+)\s*(?:h|hrs?|hours?|jam|giờ))?\s*(?:([\d.,]+)\s*(?:m|mins?|minutes?|minit|phút)?)?", re.IGNORECASE
)


def as_contacts(value: Any) -> tuple[Row, ...]:
    """The contacts in text, or in rows of whom, how and how long before. Raises ValueError or TypeError."""
    rows = _split(value) if isinstance(value, str) else value
    return tuple((name.strip(), reach.strip(), minutes_in(lead)) for name, reach, lead in map(_as_cells, rows))


def contacts_text(rows: Iterable[Row]) -> str:
    return "; ".join("|".join(re.sub(r"([\\|;])", r"\\\1", str(cell)) for cell in row) for row in rows)


def minutes_in(lead: Any) -> int:
    """The minutes in a number, or in text such as 90, 90 min, 1.5 h or 1 h 30."""
    if not isinstance(lead, str):
        return round(as_number(lead, "It"))
    if not lead.strip() or not (found := _LEAD.fullmatch(lead.strip())):
        raise ValueError
    hours, minutes = (as_number(part or 0, "It") for part in found.groups())
    return round(60 * hours + minutes)


def _as_cells(row: Sequence[Any]) -> Sequence[Any]:
    if isinstance(row, str) or not all(isinstance(cell, str) for cell in row[:2]):
        raise TypeError
    return row


def _split(text: str) -> list[list[str]]:
    rows = [[""]]
    for piece in re.findall(r"\\[\\|;]|.", text, re.DOTALL):
        if piece in ";\n":
            rows.append([""])
        elif piece == "|":
            rows[-1].append("")
        else:
            rows[-1][-1] += piece[-1]
    return [cells for cells in rows if "".join(cells).strip()]
