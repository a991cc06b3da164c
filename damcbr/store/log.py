"""The log, which only grows. Moves, overruled checks and days left out are whatever its latest entries say."""

import json
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from sqlite3 import Connection
from typing import Any, Self

from damcbr.series.quality import Vouched
from damcbr.store.sources import legible, now
from damcbr.version import __version__


class EntryKind(StrEnum):
    DECISION = "decision"  # a move, or a correction of one
    WITHDRAWN = "move withdrawn"
    WARNING = "warning given"
    HAND_OVER = "hand-over"
    ALARM_RAISED = "alarm raised"
    ALARM_WORSE = "alarm got worse"
    ALARM_EASED = "alarm eased"
    ALARM_SEEN = "alarm seen"
    ALARM_ENDED = "alarm ended"
    SETTINGS = "settings changed"
    TYPED = "reading typed"
    OVERRULED = "check overruled"
    RESTORED = "check restored"
    LEFT_OUT = "day left out"
    TAKEN_BACK = "day taken back"
    UNDONE = "import undone"
    CLASH_SETTLED = "typed value and file differed"
    FROM_BACKUP = "backup restored"
    UPGRADED = "project upgraded"

    @classmethod
    def _missing_(cls, value: object) -> Self:
        """A kind from a later release is shown by its own name, and has no effect."""
        unknown = str.__new__(cls, value)
        unknown._name_, unknown._value_ = "UNKNOWN", str(value)
        return unknown


@dataclass(frozen=True)
class Entry:
    kind: EntryKind
    operator: str
    summary: str  # as it was shown
    day: date | None = None
    subject: str | None = None  # the field of the readings that it is about, or who takes over
    gates: int | None = None
    advised: int | None = None
    reason: str = ""
    time: str = field(default_factory=now)
    version: str = __version__
    details: str = ""  # JSON, of a move or a warning
    id: int = 0


_COLUMNS = "kind, operator, summary, day, field, gates, advised, reason, time, version, details"


def append(db: Connection, entry: Entry, shown: dict[str, Any] | None = None) -> None:
    """`shown` is what the operator had in front of them."""
    day = entry.day and entry.day.isoformat()
    row = entry.kind.value, entry.operator, entry.summary, day, entry.subject, entry.gates, entry.advised, entry.reason
    rest = entry.time, entry.version, entry.details, json.dumps(shown or {}, ensure_ascii=False)
    cells = [legible(cell) if isinstance(cell, str) else cell for cell in (*row, *rest)]
    db.execute(f"INSERT INTO log ({_COLUMNS}, shown) VALUES (?{', ?' * 11})", cells)


def entries(db: Connection, since: date | None = None) -> tuple[Entry, ...]:
    """All, or those about this day and later ones."""
    query = f"SELECT {_COLUMNS}, id FROM log WHERE :since IS NULL OR day >= :since ORDER BY id"
    rows = db.execute(query, {"since": since and since.isoformat()})
    return tuple(
        Entry(EntryKind(kind), operator, summary, day and date.fromisoformat(day), *rest)
        for kind, operator, summary, day, *rest in rows
    )


def ends_with(db: Connection, known: tuple[Entry, ...]) -> bool:
    """Whether the log is still these entries. It reads only the last."""
    last = db.execute("SELECT id, time FROM log ORDER BY id DESC LIMIT 1").fetchall()
    return last == [(entry.id, entry.time) for entry in known[-1:]]


def shown_with(db: Connection, entry_id: int) -> dict[str, Any]:
    return json.loads(db.execute("SELECT shown FROM log WHERE id = ?", (entry_id,)).fetchone()[0])


def left_out(log: tuple[Entry, ...]) -> frozenset[date]:
    latest = {
        entry.day: entry.kind for entry in log if entry.day and entry.kind in (EntryKind.LEFT_OUT, EntryKind.TAKEN_BACK)
    }
    return frozenset(day for day, kind in latest.items() if kind is EntryKind.LEFT_OUT)


def vouch(db: Connection, entry: Entry, value: float) -> None:
    """Overrule the checks on the entry's day and subject, for this value only."""
    append(db, entry, {"value": value})


def vouched(db: Connection) -> Vouched:
    query = "SELECT day, field, kind, shown, max(id) FROM log WHERE kind IN (?, ?) GROUP BY day, field"
    return {
        (date.fromisoformat(day), name): json.loads(shown)["value"]
        for day, name, kind, shown, _ in db.execute(query, (EntryKind.OVERRULED.value, EntryKind.RESTORED.value))
        if kind == EntryKind.OVERRULED
    }
