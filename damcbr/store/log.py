"""The log, which only grows. Decisions, overruled checks and days left out are whatever its latest entries say."""

import json
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from sqlite3 import Connection
from typing import Any

import pandas as pd

from damcbr import __version__
from damcbr.store.project import now


class EntryKind(StrEnum):
    DECISION = "decision"
    SETTINGS = "settings changed"
    TYPED = "reading typed"
    OVERRULED = "check overruled"
    RESTORED = "check restored"
    LEFT_OUT = "day left out"
    TAKEN_BACK = "day taken back"
    UNDONE = "import undone"


@dataclass(frozen=True)
class Entry:
    kind: EntryKind
    operator: str
    summary: str
    day: date | None = None
    subject: str | None = None  # the field of the readings that it is about
    gates: int | None = None
    advised: int | None = None
    reason: str = ""
    time: str = field(default_factory=now)
    version: str = __version__
    id: int = 0


_COLUMNS = "kind, operator, summary, day, field, gates, advised, reason, time, version"


def append(db: Connection, entry: Entry, shown: dict[str, Any] | None = None) -> None:
    """`shown` is what the operator had in front of them."""
    day = entry.day and entry.day.isoformat()
    row = entry.kind.value, entry.operator, entry.summary, day, entry.subject, entry.gates, entry.advised, entry.reason
    details = json.dumps(shown or {}, ensure_ascii=False)
    db.execute(
        f"INSERT INTO log ({_COLUMNS}, shown) VALUES (?{', ?' * 10})", (*row, entry.time, entry.version, details)
    )


def entries(db: Connection) -> tuple[Entry, ...]:
    rows = db.execute(f"SELECT {_COLUMNS}, id FROM log ORDER BY id")
    return tuple(
        Entry(EntryKind(kind), operator, summary, day and date.fromisoformat(day), *rest)
        for kind, operator, summary, day, *rest in rows
    )


def shown_with(db: Connection, entry: Entry) -> dict[str, Any]:
    return json.loads(db.execute("SELECT shown FROM log WHERE id = ?", (entry.id,)).fetchone()[0])


def decisions(log: tuple[Entry, ...]) -> dict[date, Entry]:
    return {entry.day: entry for entry in log if entry.kind is EntryKind.DECISION and entry.day}


def left_out(log: tuple[Entry, ...]) -> frozenset[date]:
    latest = {
        entry.day: entry.kind for entry in log if entry.day and entry.kind in (EntryKind.LEFT_OUT, EntryKind.TAKEN_BACK)
    }
    return frozenset(day for day, kind in latest.items() if kind is EntryKind.LEFT_OUT)


def vouched_for(db: Connection, days: pd.DataFrame) -> frozenset[tuple[date, str]]:
    """The overruled checks whose value is still the one that the operator saw."""
    query = "SELECT day, field, kind, shown, max(id) FROM log WHERE kind IN (?, ?) GROUP BY day, field"
    return frozenset(
        (date.fromisoformat(day), name)
        for day, name, kind, shown, _ in db.execute(query, (EntryKind.OVERRULED.value, EntryKind.RESTORED.value))
        if kind == EntryKind.OVERRULED and days[name].get(pd.Timestamp(day)) == json.loads(shown)["value"]
    )
