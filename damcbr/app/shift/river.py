"""Check the moves and the warnings against what the readings show in the river."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from damcbr.app.dam_state import DamState
from damcbr.dam.history.history import hours_of
from damcbr.dam.operations.downstream import HOLDS_FOR
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.river import ReadRelease, Rise, faulty, read_releases, rises_in
from damcbr.dam.operations.stated_release import StatedRelease

_LEAD_IN = timedelta(days=1)  # of readings, to know what a rise started from


def unwarned_rises(dam: DamState, first: datetime, last: datetime) -> list[Rise]:
    """The increases in this span that came early, went beyond their warning or had none. A file keeps no warnings."""
    if dam.project is None:
        return []
    return [rise for rise in faulty(_rises(dam, first, last), dam.moves) if rise.reached >= first]


def as_the_readings_show(dam: DamState, move: Move, earlier: Sequence[Move]) -> Move:
    """A move whose increase the readings had shown by its time began then, and changed the release before that."""
    if move.time is None or not (rises := _rises(dam, move.latest_moment - HOLDS_FOR, move.latest_moment)):
        return move
    rise = rises[-1]
    if move.is_increase or move.before is None or rise.began < move.latest_moment - HOLDS_FOR:
        return move
    is_recorded = any(
        other.began > rise.reached or (rise.may_come_of(other) and rise.is_about(other)) for other in earlier
    )
    is_that_rise = rise.is_about(move) or not move.differs_from(move.before)
    if is_recorded or not is_that_rise:
        return move
    shown = replace(move, before=rise.before.amounts, first_read=rise.began)
    return shown if shown.is_increase else move


def releases_until(dam: DamState, moment: datetime) -> list[tuple[datetime, StatedRelease]]:
    """What was read and what was set in the day up to this moment, in the order of time."""
    first = moment - _LEAD_IN
    read = [(each.moment, each.amounts) for each in _readings(dam, first, moment)]
    moved = [(move.began, move.amounts) for move in dam.moves if move.time and first <= move.latest_moment <= moment]
    return sorted([*read, *moved], key=lambda state: state[0])


def _rises(dam: DamState, first: datetime, last: datetime) -> list[Rise]:
    return rises_in(_readings(dam, first - _LEAD_IN, last), dam.warnings_given)


def _readings(dam: DamState, first: datetime, last: datetime) -> list[ReadRelease]:
    record = dam.present.record
    if (row := int(record.history.row_at(hours_of(last)))) < 0:
        return []
    usual_flow = record.water.period(row).fit.harmless if dam.by_flow else 0.0
    return read_releases(record.history, first, last, usual_flow)
