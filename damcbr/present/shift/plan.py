"""The one reason for the advice, and what is to follow it: the next move, the next look and the standing order."""

import math

from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.ruling import DecidedBy
from damcbr.dam.control.optimiser import Goal
from damcbr.dam.history.history import hours_of
from damcbr.notices import Code, Notice
from damcbr.present.shift.answer import is_for_reference, keeps_outflow
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import Units, gates_text, minutes_text
from damcbr.present.text.language import _
from damcbr.present.text.sentences import text_of

SAID_BY_THE_REASON = (Code.RAISED_BY_WATER, Code.FLOOD_RELEASE_ENDS)
_DECIDING = (Code.SET_BY_RULE, Code.ONE_STEP_FOR_WATER, Code.HELD_FOR_RIVER)
_LIKELY = 0.5
_SAME_SETTING = 0.05  # as a share of the flow


def reason_line(advice: Advice, units: Units) -> str | None:
    """What decided the release, in one sentence."""
    if advice.decided_by is None:
        return None
    if notice := deciding_notice(advice):
        if (rule := notice.values.get("rule")) and rule.code is Code.RULE_WARNING:
            line = _("More is needed, but it must wait until the valley has had {lead} of warning.")
            if any(each.code is Code.WARNING_CANNOT_WAIT for each in advice.notices):
                line = _("The danger level needs this much now. Any more must wait for {lead} of warning.")
            return line.format(lead=minutes_text(rule.values["lead"]))
        return text_of(notice, units)
    codes, level = {notice.code for notice in advice.notices}, units.level(advice.alarm_level or math.nan)
    if advice.decided_by in (DecidedBy.FLOOR, DecidedBy.RULE):
        if advice.goal is Goal.MOST or (advice.goal is None and Code.SHORT_OF_NEED in codes):
            return _("It is the most that the outlets and the dam's rules allow.")
        return _("It is the least that safety and the dam's rules allow.")
    if Code.LIMITS_LOSE_LEVEL in codes:
        return _("To limit the rise above {level}, with the least peak.").format(level=level)
    is_kept = keeps_outflow(advice) and advice.gates == advice.gates_now
    if advice.may_be_higher and is_kept:
        return _("No gate is opened for a level that is in doubt. Check it first.")
    if advice.goal is not None and is_kept:
        is_rise_next = advice.next_move and advice.next_move.outflow > (advice.outflow or 0)
        if is_rise_next or (advice.chance_of_danger or 0) >= _LIKELY:
            return _("It is too early to release more, but more will likely be needed.")
        return _("No move is worth making yet.")
    if advice.goal is Goal.AFTER_FLOOD or Code.FLOOD_RELEASE_ENDS in codes:
        return text_of(Notice(Code.FLOOD_RELEASE_ENDS))
    if advice.decided_by is DecidedBy.VOTE:
        # The chances decide, and the listed days may differ.
        if Code.DAYS_DISAGREE in codes:
            return _("It follows what the operators usually do.")
        return _("It is what the similar days point to.")
    if advice.goal is Goal.RULE_CURVE or not advice.water_weighed:
        return _("To return to the rule curve, with no new peak.")
    if (advice.room or 0) < 0:
        return _("To bring the pool back under {level} with the least peak.").format(level=level)
    return _("To hold {level} with the least peak.").format(level=level)


def deciding_notice(advice: Advice) -> Notice | None:
    """The notice that is itself the reason, such as one that names a rule."""
    return next((notice for notice in advice.notices if notice.code in _DECIDING), None)


def plan_lines(advice: Advice, units: Units) -> list[str]:
    """The likely next move, when to look again, and what to do if the pool does not wait."""
    lines = []
    if (move := advice.next_move) and not is_for_reference(advice):
        when = when_text(move.time if advice.time else move.time.date(), advice.date)
        line = _("Likely next: {release}, from about {when}.")
        lines.append(line.format(release=_release_text(advice, move.outflow, units), when=when))
    if advice.read_again and advice.time:
        lines.append(_("Look again by {when}.").format(when=when_text(advice.read_again, advice.date)))
    elif advice.read_again:  # a reading with no time stands at its day's start
        minutes = round(60 * (hours_of(advice.read_again) - hours_of(advice.date)))
        span = minutes_text(minutes - minutes % 60 or minutes)
        lines.append(_("Look again within {span} of the reading.").format(span=span))
    if order := advice.standing_order:
        line = _("If the level reaches {level} before then, warn downstream and go to {release}.")
        if (advice.doubted_level or -math.inf) >= order.level:
            line = _("If the level is really at {level} or above, warn downstream and go to at least {release}.")
        lines.append(line.format(level=units.level(order.level), release=_release_text(advice, order.outflow, units)))
    if advice.danger_level is not None:
        line = _("At {level} or above, open until the level stops rising.")
        lines.append(line.format(level=units.level(advice.danger_level)))
    return lines


def _release_text(advice: Advice, outflow: float, units: Units) -> str:
    """The flow in words, or the gates where they open whole and a setting passes about so much."""
    for choice in advice.choices if advice.whole_gates else ():
        if choice.gates is not None and math.isclose(choice.outflow or 0, outflow, rel_tol=_SAME_SETTING):
            return gates_text(choice.gates) if choice.gates else _("all gates shut")
    return units.flow(outflow)
