"""Warn the valley: the message to pass on, and the record of who was told. damcbr itself sends nothing."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from damcbr.app import clock as wall_clock
from damcbr.app.dam_state import DamState
from damcbr.app.shift.advice import DayAdvice
from damcbr.app.shift.decisions import Recorded
from damcbr.app.shift.move_checks import USUAL_READING_TIME, check_amounts, check_day, is_live, moment_of_move
from damcbr.app.shift.release_flows import equivalent_of, expected_outflow
from damcbr.app.shift.river import releases_until, unwarned_rises
from damcbr.dam.history.history import hours_of
from damcbr.dam.operations.downstream import HOLDS_FOR, Contact, WarningGiven, filled, nearest_to_flow, not_told
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.river import Rise, flowing_since
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.present.project import log as wording
from damcbr.present.shift.downstream import message_text
from damcbr.present.text.formats import rounded_flow
from damcbr.present.text.language import _
from damcbr.store import log
from damcbr.store.documents import to_json
from damcbr.store.log import Entry, EntryKind


def contacts_of(dam: DamState) -> tuple[Contact, ...]:
    """Whom to warn. Those who need the longest come first."""
    return tuple(sorted((Contact(*row) for row in dam.settings.warning_list), key=lambda contact: -contact.lead))


def present_moment(dam: DamState) -> datetime:
    """The time now; on the sample, or a project that is looked back on, the moment at which a move would be offered."""
    if is_live(dam):
        return wall_clock.now().replace(second=0, microsecond=0)
    moment = moment_of_move(dam)
    return moment if isinstance(moment, datetime) else datetime.combine(moment, USUAL_READING_TIME)


def to_announce(dam: DamState, advice: DayAdvice, now: datetime) -> tuple[StatedRelease, datetime]:
    """What there is to warn of, and when it starts.

    That is the latest increase, recorded or read, if it lacks a warning and the advice asks for no more. Else it is
    the rise that the advice plans, as soon as everyone on the list has had their time.
    """
    advised = advice.amounts
    if (coming := advice.facts.announcement) and not coming.is_given:
        advised = (
            StatedRelease(gates=coming.gates) if coming.gates else StatedRelease(outflow=rounded_flow(coming.outflow))
        )
    if (move := _unannounced(dam, now)) and not advised.is_more_than(move):
        return move.amounts, move.began.replace(second=0, microsecond=0)
    if (rise := unwarned_now(dam)) and not advised.is_more_than(flowing := releases_until(dam, now)[-1][1]):
        return flowing, rise.began
    return advised, _in_river(dam, advised, now)[0] or earliest_start(dam, now)


def earliest_start(dam: DamState, now: datetime) -> datetime:
    """When a release can start, if everyone on the list is told of it now."""
    return now + timedelta(minutes=dam.settings.longest_lead)


def warning_of(
    dam: DamState, told: Iterable[str], release: StatedRelease, starts: datetime, given: datetime
) -> WarningGiven:
    """The warning as it would be recorded. A release that was already in the river starts when it really did.

    A name that is not on the dam's list is taken as it is.
    """
    check_amounts(dam, release)
    is_ahead = starts.date() > wall_clock.now().date()
    check_day(dam, starts.date() - timedelta(days=is_ahead))  # a warning may look a day further ahead than a move
    since, more_now = _in_river(dam, release, given)
    starts = min(starts, since or starts)
    outflow, has_begun = expected_outflow(dam, starts.date(), release), starts < given or since is not None
    travel_hours = _travel_hours(dam, starts)
    listed = {contact.name.casefold(): contact for contact in contacts_of(dam)}
    names = [name.strip() for name in told if name.strip()]
    return WarningGiven(
        given=given,
        starts=starts,
        told=tuple(dict.fromkeys(listed.get(name.casefold(), Contact(name)) for name in names)),
        listed=tuple(contact.name for contact in listed.values()),
        message=message_text(dam.name, release, outflow, starts, has_begun, dam.settings, travel_hours, more_now),
        equivalent=equivalent_of(dam, starts.date(), release),
        **vars(release.amounts),
    )


def record_warning(dam: DamState, warning: WarningGiven, operator: str) -> Recorded:
    if not warning.told:
        raise InputError(_("Say who was told. A warning that has reached nobody is not recorded."))
    if warning.is_blank:
        raise InputError(_("Give the gates or the outflow that the warning was about."))
    check_day(dam, warning.given.date())
    warning = replace(warning, operator=operator.strip())
    summary, day = wording.warning_summary(warning, dam.units), warning.given.date()
    entry = Entry(EntryKind.WARNING, warning.operator, summary, day, details=to_json(warning))
    with dam.stored().changing() as db:
        log.append(db, entry)
    return Recorded(summary, (*warning.faults, *not_told([warning])))


def _travel_hours(dam: DamState, moment: datetime) -> float | None:
    """The hours to the gauge below: as entered, or as the record showed it at this moment."""
    if dam.settings.travel_hours is not None or not len(history := dam.record.history):
        return dam.settings.travel_hours
    river = dam.record.water.period(max(int(history.row_at(hours_of(moment))), 0)).fit.river
    return river.learned_hours if river else None


def unwarned_now(dam: DamState) -> Rise | None:
    """The latest rise that the readings show, if no warning covers it and the release is still above where it began."""
    now = present_moment(dam)
    for rise in unwarned_rises(dam, now - HOLDS_FOR, now)[-1:]:
        if not rise.warnings and releases_until(dam, now)[-1][1].is_more_than(rise.before):
            return rise
    return None


def _in_river(dam: DamState, release: StatedRelease, moment: datetime) -> tuple[datetime | None, float | None]:
    """Since when this very release has been flowing, or else the larger outflow in m³/s that is."""
    states = releases_until(dam, moment)
    if not states or not (release.gates or release.opening or release.outflow):
        return None, None
    told = filled(release, StatedRelease(outflow=expected_outflow(dam, moment.date(), release)))
    now = states[-1][1]
    if now.is_more_than(nearest_to_flow(told, now)):
        return None, expected_outflow(dam, moment.date(), now)
    return flowing_since(told, states), None


def _unannounced(dam: DamState, now: datetime) -> Move | None:
    move = dam.open_now.move
    if move is None or not move.is_increase or (is_live(dam) and now - move.latest_moment > HOLDS_FOR):
        return None
    told = {contact.name for warning in move.warnings for contact in warning.told}
    return move if not told or any(contact.name not in told for contact in contacts_of(dam)) else None
