"""Moves and downstream warnings, which are whatever the log's latest entries say."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from itertools import pairwise

from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.moves import Move, in_order
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.operations.warned import with_warnings
from damcbr.notices import Notice
from damcbr.store.documents import from_json, to_json
from damcbr.store.log import Entry, EntryKind


@dataclass(frozen=True)
class MoveDetails:
    """What a move's entry holds beside its day and gates. A decision of format 1 has none of it."""

    clock: time | None = None
    opening: float | None = None
    outflow: float | None = None
    made_by: time | None = None
    before: StatedRelease | None = None
    by_flow: bool = False
    rules_broken: tuple[Notice, ...] = ()
    corrects: int | None = None  # the first entry of the move that it corrects or withdraws
    openings: tuple[float, ...] | None = None
    first_read: datetime | None = None
    ordered_by: str = ""


def details_of(move: Move, corrected: Move | None = None) -> str:
    corrects = corrected.first_entry if corrected else None
    facts = move.time, move.opening, move.outflow, move.made_by, move.before, move.by_flow, move.rules_broken
    return to_json(MoveDetails(*facts, corrects, move.openings, move.first_read, move.ordered_by))


def details_in(entry: Entry) -> MoveDetails:
    if entry.details:
        return from_json(entry.details, MoveDetails)
    recorded = _recorded(entry)
    return MoveDetails(made_by=recorded.time() if recorded.date() == entry.day else None)


def moves_in(log: Iterable[Entry]) -> tuple[Move, ...]:
    """Those in force, in the order in which they were made, each with its warnings."""
    log = tuple(log)
    moves: dict[int, Move] = {}  # by first entry
    first_at: dict[tuple[date, time | None], int] = {}
    for entry in log:
        if entry.day is None or entry.kind not in (EntryKind.DECISION, EntryKind.WITHDRAWN):
            continue
        details = details_in(entry)
        first = details.corrects or first_at.get((entry.day, details.clock), entry.id)
        if old := moves.pop(first, None):
            del first_at[old.day, old.time]
        if entry.kind is EntryKind.DECISION:
            moves[first], first_at[entry.day, details.clock] = _move(entry, entry.day, details, first), first
    return with_warnings(_chained(in_order(moves.values())), warnings_in(log))


def move_of(entry: Entry) -> Move:
    """The move that an entry records or withdraws, whatever became of it later."""
    assert entry.day
    return _move(entry, entry.day, details_in(entry), entry.id)


def warnings_in(log: Iterable[Entry]) -> tuple[WarningGiven, ...]:
    warnings = (from_json(entry.details, WarningGiven) for entry in log if entry.kind is EntryKind.WARNING)
    return tuple(sorted(warnings, key=lambda warning: warning.given))


def _move(entry: Entry, day: date, details: MoveDetails, first: int) -> Move:
    return Move(
        day=day,
        time=details.clock,
        gates=entry.gates,
        opening=details.opening,
        outflow=details.outflow,
        openings=details.openings,
        operator=entry.operator,
        reason=entry.reason,
        ordered_by=details.ordered_by,
        first_read=details.first_read,
        recorded=_recorded(entry),
        made_by=details.made_by,
        before=details.before,
        by_flow=details.by_flow,
        rules_broken=details.rules_broken,
        entry=entry.id,
        first_entry=first,
    )


def _chained(moves: list[Move]) -> list[Move]:
    """Where the day's move before was entered or corrected later, that is what a move changed."""
    return moves[:1] + [
        replace(move, before=earlier.amounts) if earlier.day == move.day and earlier.entry > move.entry else move
        for earlier, move in pairwise(moves)
    ]


def _recorded(entry: Entry) -> datetime:
    return datetime.fromisoformat(entry.time).replace(tzinfo=None)
