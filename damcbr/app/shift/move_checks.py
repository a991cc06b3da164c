"""A move as it would be recorded: what it changes, which rules it breaks, and whether it can be believed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd

from damcbr.app import clock as wall_clock
from damcbr.app.dam_state import DamState
from damcbr.app.shift.release_flows import comparable_to, expected_outflow
from damcbr.app.shift.river import as_the_readings_show
from damcbr.dam.advice.flow_rules import flow_rules
from damcbr.dam.advice.survey import Question
from damcbr.dam.history.history import hours_of, start_of
from damcbr.dam.history.state import Seen
from damcbr.dam.operations.lifts import check_lifts
from damcbr.dam.operations.moves import Move, failed_gates_lifted, flow_rules_broken, in_order, rules_broken
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.operations.warned import with_warnings
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.text.language import _
from damcbr.present.text.sentences import impossible_text
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, MAX_GATES, OUTFLOW
from damcbr.series.quality import check

USUAL_READING_TIME = time(8)
IN_USE = timedelta(days=30)  # a project with no reading for longer is being looked back on
_LONG_AFTER = timedelta(days=7)
_CLOCKS_DIFFER = timedelta(minutes=10)
_MINUTE = timedelta(minutes=1)
_FAR_MORE = 3  # times the most that is known


@dataclass(frozen=True)
class Draft:
    move: Move
    doubts: tuple[Notice, ...]  # it looks like a slip, and is recorded only if the operator insists
    questions: tuple[Notice, ...]  # it breaks a rule, or lies ahead
    remarks: tuple[Notice, ...]
    outflow: float | None  # as given or expected


def moment_of_move(dam: DamState) -> date:
    """The time to offer for a move: that of the latest reading or move, or at a live dam now, if that is later."""
    latest = dam.latest_level
    known = [latest.moment if latest else None, *(move.moment for move in dam.moves[-1:])]
    if is_live(dam):
        moment = wall_clock.now()
    elif latest and latest.time and latest.day == dam.present.record.last_day:
        moment = datetime.combine(latest.day, latest.time)
    elif dam.simulated:
        moment = datetime.combine(dam.record.last_day, USUAL_READING_TIME)
    else:
        return dam.record.last_day
    same_day = [each for each in known if isinstance(each, datetime) and each.date() == moment.date()]
    moment = max([moment, *same_day]).replace(second=0, microsecond=0)
    return moment + _MINUTE if move_at(dam, moment.date(), moment.time()) else moment


def is_live(dam: DamState) -> bool:
    return not dam.simulated and wall_clock.now().date() - dam.record.last_day <= IN_USE


def move_at(dam: DamState, day: date, clock: time | None) -> Move | None:
    return next((move for move in reversed(dam.moves) if (move.day, move.time) == (day, clock)), None)


def takes_lifts(dam: DamState) -> bool:
    """Whether anything shows that its gates are raised part of the way, so that a form should ask how far."""
    is_recorded = dam.record.readings.days.gate_opening.notna().any() or any(move.openings for move in dam.moves)
    return bool(dam.settings.gate_width or dam.settings.gate_height or is_recorded)


def check_gates(dam: DamState, gates: float) -> None:
    most = dam.settings.gate_count or MAX_GATES
    if gates != int(gates) or not 0 <= gates <= most:
        raise InputError(
            _("The number of gates must be a whole number from 0 to {most}, not {gates:g}.").format(
                most=most, gates=gates
            )
        )


def check_amounts(dam: DamState, release: StatedRelease) -> None:
    if release.openings is not None:
        check_lifts(dam.settings, release.openings)
    if release.gates is not None:
        check_gates(dam, release.gates)
    for quantity, value in ((GATE_OPENING, release.opening), (OUTFLOW, release.outflow)):
        for reason, is_ruled_out in quantity.impossible(np.array(value or 0)).items():
            if is_ruled_out:
                raise InputError(impossible_text(quantity, f"{value:g} {quantity.unit}", reason, dam.units))


def check_day(dam: DamState, day: date) -> None:
    first, last = dam.record.first_day, max(wall_clock.now().date() + timedelta(1), dam.record.last_day)
    if not first <= day <= last:
        raise InputError(
            _("Nothing can be recorded for {day}. Choose a day from {first} to {last}.").format(
                day=day, first=first, last=last
            )
        )


def draft_of(
    dam: DamState, day: date, clock: time | None, release: StatedRelease, corrected: Move | None = None
) -> Draft:
    """The move as it would be recorded. Raises InputError for one that cannot have been made."""
    if release.is_blank:
        raise InputError(_("Give the gates, their lifts, the opening or the outflow that was set."))
    check_amounts(dam, release)
    check_day(dam, day)
    record = dam.record
    first_entry = corrected.first_entry if corrected else max((entry.id for entry in dam.log), default=0) + 1
    move = Move(day=day, time=clock, by_flow=dam.by_flow, first_entry=first_entry, **vars(release.amounts))
    if clock is None and day == wall_clock.now().date():
        read = dam.timed.last(LEVEL, day)
        made_by = max(wall_clock.now().time().replace(microsecond=0), read[0] if read else time.min)
        move = replace(move, made_by=corrected.made_by if corrected and corrected.moment == day else made_by)
    ordered = in_order([move, *(other for other in dam.moves if other.first_entry != first_entry)])
    earlier = ordered[: ordered.index(move)]

    read_day, until = min(day, record.last_day), (clock if day <= record.last_day else None) or time.max
    line, outflow = dam.timeline(earlier, read_day, until), expected_outflow(dam, day, release)
    gates_then = (math.nan if each.gates is None else each.gates for each in (line.at_reading, line.now))
    broken = rules_broken(dam.settings, release.gates, outflow, _level_at(dam, read_day, until), *gates_then)
    by_flow = _flow_rules_broken(dam, datetime.combine(read_day, until), outflow)
    failed = failed_gates_lifted(dam.settings, release.openings or ())
    before = comparable_to(dam, day, line.now.amounts, release)
    move = replace(move, before=before, rules_broken=(*broken, *by_flow, *failed))
    move = with_warnings([*earlier, as_the_readings_show(dam, move, earlier)], dam.warnings_given)[-1]
    is_ahead = (
        is_live(dam) and datetime.combine(day, clock or time.min) > start_of(moment_of_move(dam)) + _CLOCKS_DIFFER
    )
    questions = (*move.rules_broken, Notice(Code.MOVE_AHEAD)) if is_ahead else move.rules_broken
    remarks = (*move.warning_faults, *_read_earlier(move), *_uncounted(dam, move))
    return Draft(move, tuple(_doubts(dam, move)), questions, remarks, outflow)


def _flow_rules_broken(dam: DamState, moment: datetime, outflow: float | None) -> Iterator[Notice]:
    """The rules that an outflow breaks, by the bounds that the advice had at the last reading up to this moment."""
    if outflow is None or not dam.settings.has_flow_rules:
        return
    adviser = dam.adviser()
    history = adviser.record.history
    row = max(int(history.row_at(hours_of(moment))), 0)
    is_after_decision = history.is_timed[row] or moment.date() == dam.record.last_day
    (survey,) = adviser.surveys(np.array([row]), Question(Seen.READING if is_after_decision else Seen.MORNING))
    yield from flow_rules_broken(flow_rules(survey, dam.settings), outflow)


def _level_at(dam: DamState, day: date, until: time) -> float:
    levels = dam.record.days.level.loc[: pd.Timestamp(day)]
    if not math.isnan(levels.iloc[-1]) and (read := dam.timed.last(LEVEL, day, until)):
        return read[1]
    return float(levels.ffill().iloc[-1])


def _read_earlier(move: Move) -> Iterator[Notice]:
    if minutes := (move.latest_moment - move.began) // _MINUTE:
        yield Notice(Code.READ_BEFORE_MOVE, minutes=minutes)


def _uncounted(dam: DamState, move: Move) -> Iterator[Notice]:
    """The advice counts in gates, or at a dam with none in m³/s."""
    if move.by_flow and move.outflow is None:
        yield Notice(Code.MOVE_LACKS_OUTFLOW)
    elif not move.by_flow and move.gates is None and dam.open_now.gates is not None:
        yield Notice(Code.MOVE_LACKS_GATES)


def _doubts(dam: DamState, move: Move) -> Iterator[Notice]:
    days, last_day = dam.record.days, dam.record.last_day
    if move.day - last_day > _LONG_AFTER and (dam.simulated or wall_clock.now().date() - move.day > timedelta(1)):
        yield Notice(Code.MOVE_LONG_AFTER, day=move.day, last=last_day)
    if move.gates is not None:
        yield from _doubts_of_gates(dam, move.day, move.gates)
    if move.gates is not None and move.opening is not None and bool(move.gates) != bool(move.opening):
        yield Notice(Code.OPENING_CONTRADICTS, gates=move.gates, opening=move.opening)
    widest = np.fmax.reduce([days.gate_opening.max(), *(other.opening or 0 for other in dam.moves)])
    more_gates = max((move.gates or 0) / np.fmax(days.gates.max(), 1), 1)
    if move.opening and move.opening > _FAR_MORE * widest * more_gates > 0:
        yield Notice(Code.ODD_OPENING, opening=move.opening, most=float(widest))
    if move.outflow:
        yield from _doubts_of_outflow(dam, move, move.outflow)


def _doubts_of_gates(dam: DamState, day: date, gates: int) -> Iterator[Notice]:
    """What the readings' own check doubts in so many gates. What was recorded before has been confirmed."""
    if gates <= max((move.gates or 0 for move in dam.moves), default=0):
        return
    days = dam.record.days.loc[: pd.Timestamp(day)].copy()
    vouched = {
        (kept, name): days[name].get(pd.Timestamp(kept), math.nan) for kept, name in dam.record.readings.overruled
    }
    vouched |= {(move.day, GATES.name): move.gates for move in dam.moves if move.gates is not None}
    days.loc[pd.Timestamp(day), [GATES.name, GATES.peak]] = gates
    for found in check(days, vouched).with_gate_count(dam.settings.gate_count).findings:
        if found.day == day and found.field == GATES.name:
            yield Notice(Code.ODD_MOVE, gates=gates, reason=found.reason)


def _doubts_of_outflow(dam: DamState, move: Move, outflow: float) -> Iterator[Notice]:
    """A record flood needs a record release, so the inflow counts too, and what the gates can pass."""
    if capacity := dam.settings.outlet_capacity:
        if outflow > capacity:
            yield Notice(Code.ODD_OUTFLOW, outflow=outflow, most=capacity)
        return
    seen = dam.record.days[["outflow", "spill", "inflow", "peak_inflow"]].max().tolist()
    through_gates = expected_outflow(dam, move.day, StatedRelease(gates=move.gates or dam.settings.gate_count))
    most = np.fmax.reduce([*seen, through_gates or 0, *(other.outflow or 0 for other in dam.moves)])
    if outflow > _FAR_MORE * most > 0:
        yield Notice(Code.ODD_OUTFLOW, outflow=outflow, most=float(most))
