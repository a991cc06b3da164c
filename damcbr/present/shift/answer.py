"""The answer in an operator's words: what to set, and the change that it is."""

import math

from damcbr.dam.advice.advice import Advice
from damcbr.notices import Code, Notice
from damcbr.present.text.formats import Units, gates_text, rounded_flow
from damcbr.present.text.language import N_, _

OWN_PROCEDURE = N_("Follow the dam's own procedure")
_ALL_THAT_CAN_PASS = (Code.RULE_GATE_COUNT, Code.RULE_OUT_OF_SERVICE, Code.RULE_OUTLETS)


def headline(advice: Advice, units: Units) -> str:
    if is_for_reference(advice):
        return _(OWN_PROCEDURE)
    action = _action(advice, units)
    return _("{action}, and warn downstream").format(action=action) if must_warn_now(advice) else action


def subline(advice: Advice, units: Units) -> str:
    if advice.gates is None and advice.outflow is None:
        return _("The record gives no number of gates")
    change = _how_to_release(advice, units) if is_in_flow(advice) else _change_of_gates(advice)
    if is_for_reference(advice):
        return _("For reference: {action}. {change}").format(action=_action(advice, units), change=change)
    return change


def release_line(advice: Advice, units: Units) -> str | None:
    """The opening and the flow that an advice in gates means."""
    if is_in_flow(advice) or not advice.gates or is_for_reference(advice):
        return None
    outflow = advice.outflow if advice.gates == advice.gates_now or not keeps_outflow(advice) else None
    return _release(advice.gates, advice.gate_opening, outflow, units) if advice.gate_opening or outflow else None


def now_line(advice: Advice, units: Units) -> str | None:
    """What is open, if the advice is to change it and no lifts show that."""
    if advice.gates_now is None or not _moves_gates(advice) or (advice.openings_now and lift_rows(advice)):
        return None
    if is_in_flow(advice) and advice.gates == advice.gates_now and not advice.gate_opening_now:
        return None
    outflow = None if is_in_flow(advice) else advice.outflow_now
    release = _release(advice.gates_now, advice.gate_opening_now, outflow, units)
    return (_("Now: {release}") if advice.for_now else _("Before: {release}")).format(release=release)


def lift_rows(advice: Advice) -> dict[str, tuple[float, ...]]:
    """Each gate's lift in m, as it is and as it is to be set, by the row's title. Empty if all stay shut."""
    if advice.whole_gates or not any((*(advice.openings_now or ()), *(advice.openings or ()))):
        return {}
    rows = {_("Now") if advice.for_now else _("Before"): advice.openings_now}
    rows[_("For reference") if is_for_reference(advice) else _("Set to")] = advice.openings
    return {title: lifts for title, lifts in rows.items() if lifts}


def lift_lines(advice: Advice, units: Units) -> list[str]:
    line = _("Each gate's lift. {title}: {lifts}")
    return [line.format(title=title, lifts=units.lifts(lifts)) for title, lifts in lift_rows(advice).items()]


def is_in_flow(advice: Advice) -> bool:
    """Whether it is told in m³/s. It is told in gates if they open whole, or if no flow shows what they are to do."""
    if advice.outflow is None or advice.gates is None:
        return advice.outflow is not None
    is_unknown = keeps_outflow(advice) and advice.gates_now not in (None, advice.gates)
    return not (advice.whole_gates or is_unknown or advice.outflow == advice.gates == 0)


def has_no_count(advice: Advice) -> bool:
    """Whether the water calls for a spill from shut gates, and nothing tells how many gates it takes."""
    is_first_spill = bool(advice.gates) and advice.gates_now == 0 and advice.goal is not None
    return is_first_spill and not advice.gate_flow_known and is_in_flow(advice)


def keeps_outflow(advice: Advice) -> bool:
    """Whether the advised outflow reads the same as the one that is set."""
    if advice.outflow is None or advice.outflow_now is None:
        return False
    return rounded_flow(advice.outflow) == rounded_flow(advice.outflow_now)


def is_for_reference(advice: Advice) -> bool:
    """Where the dam's own procedure comes first, a number leads only if it is an increase or the water bears it out."""
    in_conflict = any(map(_is_conflict, advice.notices))
    return advice.own_procedure and (in_conflict or not (is_increase(advice) or advice.water_weighed))


def is_increase(advice: Advice) -> bool:
    if advice.gates is None or advice.gates_now is None:
        return (advice.outflow or 0) > (advice.outflow_now or 0)
    return advice.gates > _open_now(advice) or advice.wider


def must_warn_now(advice: Advice) -> bool:
    """Whether a rise that is to come waits for a warning that has not been given."""
    return bool(advice.announcement and not advice.announcement.is_given)


def _is_conflict(notice: Notice) -> bool:
    """Whether the rules are at odds. To release all that the dam can is no conflict, even if more is needed."""
    if notice.code is Code.SHORT_OF_NEED:
        return notice.values["rule"].code not in _ALL_THAT_CAN_PASS
    return notice.code is Code.RULES_CONFLICT


def _release(gates: int, opening: float | None, outflow: float | None, units: Units) -> str:
    parts = [
        gates_text(gates) if gates else _("all gates shut"),
        opening and _("{opening} of opening").format(opening=units.opening(opening)),
        outflow and _("about {flow}").format(flow=units.flow(outflow)),
    ]
    return ", ".join(part for part in parts if part)


def _action(advice: Advice, units: Units) -> str:
    if advice.outflow is None or not is_in_flow(advice):
        return _("No advice") if advice.gates is None else _gate_action(advice, advice.gates)
    flow, before = units.flow(advice.outflow), advice.outflow_now
    if before is None:
        return _("Release {flow}").format(flow=flow)
    if keeps_outflow(advice):
        return _("Keep releasing {flow}").format(flow=flow)
    action = (
        _("Release {flow}, up from {before}") if advice.outflow > before else _("Release {flow}, down from {before}")
    )
    return action.format(flow=flow, before=units.flow(before).partition(" ")[0])


def _gate_action(advice: Advice, gates: int) -> str:
    open_now = _open_now(advice)
    if gates == 0:
        return _("Keep all gates shut") if open_now == 0 else _("Close all gates")
    if gates != open_now:
        action = _("Reduce to {gates}") if gates < open_now else _("Open {gates}")
    elif not _moves_gates(advice):
        action = _("Keep {gates} open")
    elif (advice.outflow or 0) < (advice.outflow_now or 0):
        action = _("Lower {gates} part of the way")
    else:
        action = _("Open {gates} wider")
    return action.format(gates=gates_text(gates))


def _how_to_release(advice: Advice, units: Units) -> str:
    if advice.gates is None:
        if advice.outflow_now is None:
            return _("The outflow so far is unknown")
        return _no_change(advice) if keeps_outflow(advice) else _("In all, through every outlet")
    if advice.gates and math.isnan(_open_now(advice)) and keeps_outflow(advice):  # the count is only an estimate
        return _no_change(advice)
    if has_no_count(advice):
        return _("Open as many gates as that takes: their flow is not known yet")
    action = _gate_action(advice, advice.gates)
    if advice.gates and advice.gate_opening:
        return _("{action}, with {opening} of opening in all").format(
            action=action, opening=units.opening(advice.gate_opening)
        )
    return action


def _change_of_gates(advice: Advice) -> str:
    if math.isnan(step := (advice.gates or 0) - _open_now(advice)):
        return _("The gates that are open are unknown")
    if not step:
        return _("The same gates, raised further") if advice.wider else _no_change(advice)
    if advice.for_now:
        more, fewer = _("{count} more than now"), _("{count} fewer than now")
    else:
        more, fewer = _("{count} more than before"), _("{count} fewer than before")
    return (more if step > 0 else fewer).format(count=int(abs(step)))


def _no_change(advice: Advice) -> str:
    return _("The same as now") if advice.for_now else _("The same as before")


def _moves_gates(advice: Advice) -> bool:
    is_relifted = bool(advice.gates) and is_in_flow(advice) and advice.outflow_now is not None
    return advice.gates != advice.gates_now or advice.wider or (is_relifted and not keeps_outflow(advice))


def _open_now(advice: Advice) -> float:
    return math.nan if advice.gates_now is None else advice.gates_now
