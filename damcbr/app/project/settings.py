"""Change the dam's settings."""

from dataclasses import asdict, replace
from typing import Any

from damcbr.app.dam import Dam
from damcbr.dam.settings import HOLDS
from damcbr.notices import Notice
from damcbr.present.project.settings import changes_text
from damcbr.store import documents, log
from damcbr.store.log import Entry, EntryKind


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
        entry = Entry(EntryKind.SETTINGS, operator, changes_text(old, merged, values))
        log.append(db, entry, {"old": asdict(old), "settings": asdict(merged)})
