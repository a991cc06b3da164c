"""Read the log."""

from typing import Any

import msgspec
import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.shift.decisions import as_shown, shown_with
from damcbr.dam.operations.moves import Move
from damcbr.dam.settings import DamSettings
from damcbr.present.project import log as wording
from damcbr.present.project.retelling import retold
from damcbr.present.text.language import is_english
from damcbr.present.text.tables import Table
from damcbr.store.log import Entry, EntryKind
from damcbr.store.moves import details_in

LOG_COLUMNS = ["time", "kind", "date", "gates", "advised", "operator", "reason", "summary", "version"]
_MOVE_COLUMNS = ["move_time", "opening", "outflow", "standing", "warning", "openings", "ordered_by"]


def log_table(dam: DamState) -> pd.DataFrame:
    """One row for each entry, oldest first. A move's `standing` and `warning` are as they now are."""
    in_force = {move.entry: move for move in dam.moves}
    rows = [(*_cells(entry), *_move_cells(entry, in_force.get(entry.id))) for entry in dam.log]
    kinds = {"gates": "Int64", "advised": "Int64", "opening": float, "outflow": float}
    return pd.DataFrame(rows, columns=LOG_COLUMNS + _MOVE_COLUMNS).astype(kinds)


def log_view(dam: DamState) -> Table:
    """The log as the window shows it, in the chosen language."""
    in_force = {move.entry: move for move in dam.moves}
    summaries = [_retold(dam, entry, in_force.get(entry.id)) for entry in dam.log]
    return wording.log_view(log_table(dam), summaries)


def entry_text(dam: DamState, entry: Entry) -> str:
    """An entry with all that was kept with it."""
    shown = shown_with(dam, entry.id)
    settings = msgspec.convert(shown["settings"], DamSettings) if "settings" in shown else None
    move = next((move for move in dam.moves if move.entry == entry.id), None)
    advice = as_shown(shown["advice"]) if "advice" in shown else None
    return wording.entry_text(entry, _retold(dam, entry, move), settings, advice, move)


def _retold(dam: DamState, entry: Entry, move: Move | None) -> str:
    if is_english():
        return entry.summary
    change, shown = None, shown_with(dam, entry.id) if entry.kind is EntryKind.SETTINGS else {}
    if "old" in shown:
        change = msgspec.convert(shown["old"], DamSettings), msgspec.convert(shown["settings"], DamSettings)
    return retold(entry, move, change, dam.units)


def _cells(entry: Entry) -> tuple[Any, ...]:
    facts = entry.time, entry.kind.value, entry.day, entry.gates, entry.advised
    return *facts, entry.operator, entry.reason, entry.summary, entry.version


def _move_cells(entry: Entry, move: Move | None) -> tuple[Any, ...]:
    if entry.kind is not EntryKind.DECISION:
        return (None,) * len(_MOVE_COLUMNS)
    details = details_in(entry)
    standing = "in force" if move else "replaced"
    clock = details.clock and f"{details.clock:%H:%M}"
    lifts = details.openings and ", ".join(f"{lift:.10g}" for lift in details.openings)
    return (
        clock,
        details.opening,
        details.outflow,
        standing,
        move and wording.warning_standing(move),
        lifts,
        details.ordered_by or None,
    )
