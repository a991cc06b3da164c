"""Change the dam's settings."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from damcbr.app.dam import Dam
from damcbr.dam.history.history import DAY
from damcbr.dam.history.rule_curve import curve_at
from damcbr.dam.settings import HOLDS
from damcbr.notices import Notice
from damcbr.present.project.settings import changes_text
from damcbr.present.text.language import in_english
from damcbr.store import documents, log
from damcbr.store.log import Entry, EntryKind

_YEAR = 365 * DAY


def still_to_set(dam: Dam) -> list[str]:
    """The few settings that matter most and are blank, in order. What the record can show is not asked for."""
    history, settings = dam.record.history, dam.settings
    has_outflow = np.isfinite([history.outflow, history.spill]).any()
    # A flood or two can show the area near the top wrongly by half, and the room that is left rests on it.
    shows_balance = has_outflow and np.isfinite(history.inflow).any() and np.ptp(history.hours) >= _YEAR
    shows_pool = np.isfinite(history.storage).any() or shows_balance
    has_gates = not dam.is_empty and not dam.by_flow
    matters = {
        "danger_level": True,
        "gate_count": has_gates,
        "pool_area": not (shows_pool or settings.storage_table),
        "gate_discharge": has_gates and not (has_outflow or settings.spillway_table or settings.gate_width),
        "gate_width": has_gates and has_outflow and not settings.opening_table,
        "lowest_level": True,
        "safe_flow": True,
        "rule_curve": dam.is_empty or np.isnan(curve_at(history, np.array([len(history) - 1]), settings)[0]),
        "warning_list": True,
        "procedure": not (settings.at_least or settings.at_most),
    }
    return [name for name, does_matter in matters.items() if does_matter and getattr(settings, name) in (None, ())]


def doubts_about(dam: Dam, changes: dict[str, Any]) -> tuple[Notice, ...]:
    """What is doubtful about these changes. Raises InputError for one that cannot be made."""
    return dam.with_settings(**changes).notices[len(dam.notices) :]


def change_settings(dam: Dam, changes: dict[str, Any], operator: str) -> None:
    """Save and log only what differs from the dam as opened, so that another window's changes are kept."""
    new = dam.with_settings(**changes).settings
    values = {name: getattr(new, name) for name in HOLDS if getattr(new, name) != getattr(dam.settings, name)}
    if not values:
        return
    with dam.stored().changing() as db:
        old = documents.settings(db)
        merged = replace(old, **values)
        documents.save_settings(db, merged)
        with in_english():
            entry = Entry(EntryKind.SETTINGS, operator, changes_text(old, merged, values))
        log.append(db, entry, {"old": asdict(old), "settings": asdict(merged)})
