"""A log entry in the chosen language. Its summary is stored in English, so it is told again from its facts."""

from damcbr.dam.operations.downstream import WarningGiven, not_told
from damcbr.dam.operations.moves import Move
from damcbr.dam.settings import HOLDS, DamSettings
from damcbr.present.intake.readings import typing_summary
from damcbr.present.project.log import leaving_out_summary, restoring_summary
from damcbr.present.project.settings import changes_text
from damcbr.present.shift.alarms import alarm_line
from damcbr.present.shift.moves import amounts_text, move_line, warning_line, when_text
from damcbr.present.text.formats import Units, name_text
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.store.alarms import alarms_in
from damcbr.store.documents import from_json
from damcbr.store.log import Entry, EntryKind
from damcbr.store.moves import move_of
from damcbr.store.typed_values import TypedValues


def retold(entry: Entry, in_force: Move | None, change: tuple[DamSettings, DamSettings] | None, units: Units) -> str:
    """The stored summary stands where the entry keeps no facts. `change` is the settings before it and after."""
    for event in alarms_in([entry]):
        return alarm_line(event, entry.day, units)
    match entry.kind:
        case EntryKind.DECISION:
            move = in_force or move_of(entry)
            return " ".join([*texts_of(move.faults, units), move_line(move, units, entry.day)])
        case EntryKind.WITHDRAWN:
            move, line = move_of(entry), _("{when}: {release} is withdrawn, as it was never set.")
            return line.format(when=when_text(move.moment, entry.day), release=amounts_text(move, units))
        case EntryKind.WARNING:
            warning = from_json(entry.details, WarningGiven)
            faults = texts_of([*warning.faults, *not_told([warning])])
            return " ".join([warning_line(warning, units, entry.day), *faults])
        case EntryKind.HAND_OVER:
            return _("{outgoing} hands over to {incoming}.").format(outgoing=entry.operator, incoming=entry.subject)
        case EntryKind.TYPED if entry.details:
            return typing_summary(from_json(entry.details, TypedValues), units)
        case EntryKind.SETTINGS if change:
            old, new = change
            return changes_text(old, new, [name for name in HOLDS if getattr(old, name) != getattr(new, name)])
        case EntryKind.OVERRULED if entry.subject:
            return _("{reading} is kept, though a check doubted it").format(reading=name_text(entry.subject))
        case EntryKind.RESTORED if entry.subject:
            return restoring_summary(entry.subject)
        case EntryKind.LEFT_OUT | EntryKind.TAKEN_BACK:
            return leaving_out_summary(entry.kind is EntryKind.LEFT_OUT)
    return entry.summary
