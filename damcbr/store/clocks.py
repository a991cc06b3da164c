"""The offsets from UTC of the times that each import brought, so that two clocks never mix unnoticed."""

from collections.abc import Iterable
from sqlite3 import Connection

from damcbr.telemetry.dates.zones import ClockSpan


def add(db: Connection, source: int, spans: Iterable[ClockSpan]) -> None:
    db.executemany("INSERT INTO clocks VALUES (?, ?, ?, ?)", ((source, *span) for span in spans))


def in_force(db: Connection) -> list[ClockSpan]:
    """The latest import's first."""
    query = (
        "SELECT ahead, first, last FROM clocks JOIN sources ON source = id WHERE NOT undone ORDER BY id DESC, last DESC"
    )
    return [ClockSpan(*row) for row in db.execute(query)]
