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
from damcbr.dam.operations.downstream import HOLDS_FOR, ROUGH, Contact, WarningGiven, filled, nearest_to_flow, not_told
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.river import Rise, flowing_since, has_kept_to
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.present.project import log as wording
from damcbr.present.shift.downstream import Telling, message_text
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

    That is the rise that the advice plans, once everyone on the list has had their time, if it can wait. An increase
    that was recorded or read with no warning comes first, unless the planned rise goes beyond it and is due to be told.
    """
    cannot_wait = any(each.code is Code.WARNING_CANNOT_WAIT for each in advice.facts.notices)
    advised, starts, is_due = _planned(advice, now if cannot_wait else earliest_start(dam, now))

    def comes_first(made: StatedRelease) -> bool:
        own, its = (_with_flow(dam, each, now) for each in (advised, made))
        return not (is_due and own.is_more_than(nearest_to_flow(its, own)))

    if (move := _unannounced(dam, now)) and comes_first(move):
        return move.amounts, move.began.replace(second=0, microsecond=0)
    if (rise := unwarned_at(dam, now)) and comes_first(flowing := releases_until(dam, now)[-1][1]):
        return flowing, rise.began
    return advised, _in_river(dam, advised, now)[0] or starts


def _planned(advice: DayAdvice, earliest: datetime) -> tuple[StatedRelease, datetime, bool]:
    """The release that the advice wants told, its start, and whether the next reading would be too late to tell it."""
    facts = advice.facts
    if (coming := facts.announcement) and not coming.is_given:
        flow = StatedRelease(outflow=rounded_flow(coming.outflow))
        return StatedRelease(gates=coming.gates) if coming.gates else flow, earliest, True
    deadline = next((each.values["when"] for each in facts.notices if each.code is Code.WARN_BY), None)
    if deadline and (move := facts.next_move):
        # With the same room to spare as an announcement, or the next reading would ask for another warning.
        flow = StatedRelease(outflow=rounded_flow(ROUGH * move.outflow))
        return flow, max(move.time, earliest), deadline <= (facts.read_again or deadline)
    return advice.amounts, earliest, True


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
    since, is_more_now = _in_river(dam, release, given)
    starts = min(starts, since or starts)
    has_begun, states = starts < given or since is not None, releases_until(dam, given)
    is_steady = not has_begun or has_kept_to(_with_flow(dam, release, given), states, starts)
    # The valley hears what flows now wherever the rest of the message would make it expect another flow.
    says_now = is_more_now or (bool(since) and not is_steady) or (not has_begun and unwarned_at(dam, given))
    telling = Telling(
        gates=release.gates,
        outflow=expected_outflow(dam, starts.date(), release),
        starts=starts,
        has_begun=has_begun,
        is_steady=is_steady,
        outflow_now=expected_outflow(dam, given.date(), states[-1][1]) if says_now else None,
        travel_hours=_travel_hours(dam, starts),
    )
    listed = {contact.name.casefold(): contact for contact in contacts_of(dam)}
    names = [name.strip() for name in told if name.strip()]
    return WarningGiven(
        given=given,
        starts=starts,
        told=tuple(dict.fromkeys(listed.get(name.casefold(), Contact(name)) for name in names)),
        listed=tuple(contact.name for contact in listed.values()),
        message=message_text(dam.name, telling, dam.settings),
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


def unwarned_at(dam: DamState, now: datetime) -> Rise | None:
    """The latest rise that the readings show, if no warning covers it and the release is still above where it began."""
    for rise in unwarned_rises(dam, now - HOLDS_FOR, now)[-1:]:
        if not rise.warnings and releases_until(dam, now)[-1][1].is_more_than(rise.before):
            return rise
    return None


def _in_river(dam: DamState, release: StatedRelease, moment: datetime) -> tuple[datetime | None, bool]:
    """Since when this very release has been flowing, and whether a larger one is flowing in its place."""
    states = releases_until(dam, moment)
    if not states or not (release.gates or release.opening or release.outflow):
        return None, False
    told, now = _with_flow(dam, release, moment), states[-1][1]
    if now.is_more_than(nearest_to_flow(told, now)):
        return None, True
    return flowing_since(told, states), False


def _with_flow(dam: DamState, release: StatedRelease, moment: datetime) -> StatedRelease:
    return filled(release, StatedRelease(outflow=expected_outflow(dam, moment.date(), release)))


def _unannounced(dam: DamState, now: datetime) -> Move | None:
    move = dam.open_now.move
    if move is None or not move.is_increase or (is_live(dam) and now - move.latest_moment > HOLDS_FOR):
        return None
    told = {contact.name for warning in move.warnings for contact in warning.told}
    return move if not told or any(contact.name not in told for contact in contacts_of(dam)) else None
