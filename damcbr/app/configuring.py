"""Change the dam's settings."""

from dataclasses import fields

from damcbr.app.opening import Dam
from damcbr.app.wording import setting_text
from damcbr.dam.settings import DamSettings
from damcbr.dam.units import Units
from damcbr.store import documents, log
from damcbr.store.log import Entry, EntryKind

_NEAR_METRES = 10.0


def doubt_about(dam: Dam, new: DamSettings) -> str | None:
    """A new stage or rule at a level so far from the record that it would never apply, or always."""
    levels, units = dam.record.readings.days.level, Units.of(new)
    low, high = levels.min(), levels.max()
    for level in sorted(_levels_in(new) - _levels_in(dam.settings)):
        if max(low - level, level - high) > max(_NEAR_METRES, high - low):
            return f"{units.level(level)} is far from the levels on record, {units.level(low)} to {units.level(high)}."
    return None


def change_settings(dam: Dam, new: DamSettings, operator: str) -> None:
    """Only what differs from the dam as opened is changed, so another copy's changes to the rest are kept."""
    changed = [field.name for field in fields(new) if getattr(new, field.name) != getattr(dam.settings, field.name)]
    if not changed:
        return
    with dam.stored().changing() as db:
        old = documents.settings(db)
        merged = DamSettings.from_json(old.as_json() | {name: getattr(new, name) for name in changed})
        lines = (
            f"{name.replace('_', ' ')}: {setting_text(old, name)} → {setting_text(merged, name)}" for name in changed
        )
        documents.save_settings(db, merged)
        entry = Entry(EntryKind.SETTINGS, operator, "; ".join(lines))
        log.append(db, entry, {"old": old.as_json(), "settings": merged.as_json()})


def _levels_in(settings: DamSettings) -> set[float]:
    of_rules = {level for level, _ in settings.at_least + settings.at_most}
    return of_rules | {level for _, level in settings.stages} | {level for _, _, level in settings.rule_curve}
