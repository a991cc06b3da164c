"""The alarm's events in the log."""

from collections.abc import Iterable

from damcbr.dam.operations.alarms import AlarmEvent, AlarmTurn
from damcbr.store.documents import from_json, to_json
from damcbr.store.log import Entry, EntryKind

_KINDS = {EntryKind(turn) for turn in AlarmTurn}


def alarms_in(log: Iterable[Entry]) -> tuple[AlarmEvent, ...]:
    return tuple(from_json(entry.details, AlarmEvent) for entry in log if entry.kind in _KINDS)


def entry_of(event: AlarmEvent, summary: str) -> Entry:
    return Entry(EntryKind(event.turn), event.operator, summary, event.day, details=to_json(event))
