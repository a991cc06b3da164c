"""The answer in an operator's words: what to set, the change that it is, and the room and time left."""

import math
from datetime import date

from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.alarm import ALARM_DAYS
from damcbr.dam.advice.ruling import Step
from damcbr.notices import Code, Notice, Severity
from damcbr.present.shift.advice_tables import chance_text
from damcbr.present.text.formats import Units, day_text, gates_text
from damcbr.present.text.language import N_, _, ngettext, own_digits

OWN_PROCEDURE = N_("Follow the dam's own procedure")
_LONGEST_COUNTED = 14 * 24  # hours; no rise lasts longer
_CLEARLY_FASTER = 0.1  # m a day
_STEPS = {
    Step.VOTE: N_("The similar days decided."),
    Step.WATER: N_("The water decided."),
    Step.FLOOR: N_("A safety floor decided."),
    Step.RULE: N_("The dam's rules decided."),
}
_ALL_THAT_CAN_PASS = (Code.RULE_GATE_COUNT, Code.RULE_OUT_OF_SERVICE, Code.RULE_OUTLETS)
_IN_THE_ROOM_LINE = (Code.ALARM, Code.ABOVE_DANGER, Code.RISE_TO_DANGER, Code.RISE_TO_RECORD)


def headline(advice: Advice, units: Units) -> str:
    return _(OWN_PROCEDURE) if is_for_reference(advice) else _action(advice, units)


def subline(advice: Advice, units: Units) -> str:
    if advice.gates is None and advice.outflow is None:
        return _("The record gives no number of gates")
    change = (
        _change_of_outflow(advice, units) if advice.gates is None or _only_wider(advice) else _change_of_gates(advice)
    )
    if is_for_reference(advice):
        return _("For reference: {action}. {change}").format(action=_action(advice, units), change=change)
    return change


def release_line(advice: Advice, units: Units) -> str | None:
    """The opening and the flow that the advised gates mean."""
    if not advice.gates or is_for_reference(advice) or not (advice.gate_opening or advice.outflow):
        return None
    return _release(advice.gates, advice.gate_opening, advice.outflow, units)


def now_line(advice: Advice, units: Units) -> str | None:
    """What is open, if the advice is to change it."""
    if advice.gates_now is None or (advice.gates_now == advice.gates and not advice.wider):
        return None
    release = _release(advice.gates_now, advice.gate_opening_now, advice.outflow_now, units)
    return (_("Now: {release}") if advice.for_now else _("Before: {release}")).format(release=release)


def step_line(advice: Advice) -> str | None:
    return _(_STEPS[advice.decided_by]) if advice.decided_by else None


def room_line(advice: Advice, units: Units) -> str | None:
    """How far the level is from the danger level or the record, and when it gets there."""
    if advice.room is None:
        return None
    is_record = any(notice.code is Code.NO_DANGER_LEVEL for notice in advice.notices)
    if is_record and round(advice.room, 3) == 0:
        return _("The level is at the highest on record.")
    if is_record:
        where = _("{room} below the highest level on record.") if advice.room > 0 else _("{room} above the record.")
    else:
        where = _("{room} below the danger level.") if advice.room > 0 else _("{room} above the danger level.")
    return " ".join(filter(None, [where.format(room=units.level(abs(advice.room))), _time_left(advice)]))


def pace_line(advice: Advice) -> str | None:
    """Why the outlook stays lower than the time left suggests. That time is the present rise, simply drawn on."""
    hours, room = advice.hours_left, advice.room or 0
    if not advice.outlook or room <= 0 or not hours or hours > _LONGEST_COUNTED or _likely_day(advice):
        return None
    days, pace = min(math.ceil(hours / 24), len(advice.outlook)), room * 24 / hours
    if not advice.outlook[days - 1].held_level < advice.level + min(room, pace * days):
        return None
    if pace > advice.rise + _CLEARLY_FASTER and math.isnan(advice.outlook[0].inflow):  # with no water balance
        return _("The outlook goes by the last 24 hours and misses this faster rise, so it may be too low.")
    if any(notice.code is Code.NO_FORECAST for notice in advice.notices):
        return _("That is if the rise keeps its pace. The outlook expects it to ease, but has no forecast.")
    if advice.chance_of_danger is None or days > ALARM_DAYS:
        return _("That is if the rise keeps its pace. The outlook expects it to ease.")
    return _(
        "That is if the rise keeps its pace. The outlook expects it to ease: if nothing changes, the chance of "
        "passing that level within three days is {chance}."
    ).format(chance=own_digits(chance_text(advice.chance_of_danger)))


def worries(advice: Advice) -> list[Notice]:
    """The warnings, the gravest first, without those that the room line says."""
    said = _IN_THE_ROOM_LINE if advice.room is not None else (Code.ALARM,)
    return [notice for notice in advice.notices if notice.severity > Severity.NOTE and notice.code not in said]


def is_for_reference(advice: Advice) -> bool:
    """Where the dam's own procedure comes first, a number leads only if it is an increase or the water bears it out."""
    if advice.gates is None:
        is_increase = (advice.outflow or 0) > (advice.outflow_now or 0)
    else:
        is_increase = advice.gates > _open_now(advice) or advice.wider
    in_conflict = any(map(_is_conflict, advice.notices))
    return advice.own_procedure and (in_conflict or not (is_increase or advice.water_weighed))


def _is_conflict(notice: Notice) -> bool:
    """To release all that the dam can is no conflict, even if the water needs more."""
    if notice.code is Code.SHORT_OF_NEED:
        return notice.values["rule"].code not in _ALL_THAT_CAN_PASS
    return notice.code is Code.RULES_CONFLICT


def _time_left(advice: Advice) -> str | None:
    room, hours = advice.room or 0, advice.hours_left
    if room <= 0:
        rise = advice.rise if advice.present_rise is None else advice.present_rise
        return None if math.isnan(rise) else _("It is rising.") if rise > 0 else _("It is not rising.")
    if passed := _likely_day(advice):
        return _("If nothing changes, it is likely reached by {day}.").format(day=day_text(passed))
    if hours is None or hours > _LONGEST_COUNTED:
        return None
    if hours < 1:
        return _("At this rise it is reached within the hour.")
    if (count := round(hours)) < 48:
        return ngettext(
            "At this rise it is reached in about {count} hour.",
            "At this rise it is reached in about {count} hours.",
            count,
        ).format(count=count)
    return _("At this rise it is reached in about {count} days.").format(count=round(hours / 24))


def _likely_day(advice: Advice) -> date | None:
    """The day by which the outlook passes the alarm's level, if that is sooner than the present rise would."""
    passed = next((day.date for day in advice.outlook if day.held_level > (advice.alarm_level or 0)), None)
    if passed and advice.hours_left is not None and advice.hours_left <= 24 * (passed - advice.date).days:
        return None
    return passed


def _release(gates: int, opening: float | None, outflow: float | None, units: Units) -> str:
    parts = [
        gates_text(gates) if gates else _("all gates shut"),
        opening and _("{opening} of opening").format(opening=units.opening(opening)),
        outflow and _("about {flow}").format(flow=units.flow(outflow)),
    ]
    return ", ".join(part for part in parts if part)


def _action(advice: Advice, units: Units) -> str:
    if advice.gates is None:
        if advice.outflow is None:
            return _("No advice")
        flow, before = units.flow(advice.outflow), advice.outflow_now
        is_same = before is not None and flow == units.flow(before)
        return (_("Keep releasing {flow}") if is_same else _("Release {flow}")).format(flow=flow)
    open_now = _open_now(advice)
    if advice.gates == 0:
        return _("Close all gates") if open_now > 0 else _("Keep all gates shut")
    if _only_wider(advice):
        return _("Open {gates} wider").format(gates=gates_text(advice.gates))
    if advice.gates == open_now:
        return _("Keep {gates} open").format(gates=gates_text(advice.gates))
    return (_("Reduce to {gates}") if advice.gates < open_now else _("Open {gates}")).format(
        gates=gates_text(advice.gates)
    )


def _change_of_gates(advice: Advice) -> str:
    if math.isnan(step := (advice.gates or 0) - _open_now(advice)):
        return _("The gates that are open are unknown")
    if advice.for_now:
        same, more, fewer = _("The same as now"), _("{count} more than now"), _("{count} fewer than now")
    else:
        same, more, fewer = _("The same as before"), _("{count} more than before"), _("{count} fewer than before")
    return (more if step > 0 else fewer).format(count=int(abs(step))) if step else same


def _change_of_outflow(advice: Advice, units: Units) -> str:
    if advice.outflow is None or advice.outflow_now is None:
        return _("The outflow so far is unknown")
    if (before := units.flow(advice.outflow_now)) == units.flow(advice.outflow):
        return _("The same as now") if advice.for_now else _("The same as before")
    return (_("Up from {flow}") if advice.outflow > advice.outflow_now else _("Down from {flow}")).format(flow=before)


def _only_wider(advice: Advice) -> bool:
    return advice.wider and advice.gates == advice.gates_now


def _open_now(advice: Advice) -> float:
    return advice.gates_before if advice.gates_now is None else advice.gates_now
