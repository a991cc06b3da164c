"""The valley's warning time as a hard limit: no rise is planned until a warning of it has had the longest lead."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from damcbr.dam.advice.ruling import Announcement, ControlProblem, Ruling
from damcbr.dam.advice.survey import Survey
from damcbr.dam.control.optimiser import Goal, optimise
from damcbr.dam.control.problem import Ahead, Waits
from damcbr.dam.control.room import needs_of, room_under
from damcbr.dam.control.schedule import CLEAR_MOVE, planned_outflows
from damcbr.dam.history.history import DAY, moment_at
from damcbr.dam.operations.downstream import ROUGH, Warned
from damcbr.dam.rules import Bound
from damcbr.notices import Code, Notice

_LOOKS_AHEAD = 3.0  # hours after its lead; one warning covers the rises in these, so that it is not repeated hourly
_SAME_TIME = 0.1  # hours


def after_warning(survey: Survey, lead: float, margin: float, rule: Callable[[Waits, list[Bound]], Ruling]) -> Ruling:
    """One moment's ruling if a rise of more than `margin`, in m³/s, needs `lead` hours of warning.

    A lead of under half the time to the next reading holds nothing back, as the rise belongs to this step.
    """
    state, valley = survey.state.one(0), survey.question.valley
    if valley is None or not state.is_timed or lead < state.step / 2 or np.isnan(state.now.outflow):
        return rule((), [])
    warned = _in_force(survey)

    def allowed(hours: float) -> float:
        return max([state.now.outflow, *(each.outflow for each in warned if each.ready <= valley.now + hours)])

    def waits() -> Waits:
        ends = sorted({lead, *(each.ready - valley.now for each in warned if 0 < each.ready - valley.now < lead)})
        return tuple((state.hours + end, allowed(end - 1e-6)) for end in ends)

    ruling = rule(waits(), [])
    problem, cannot_wait = ruling.problem, False
    if problem is None:  # with no balance, nothing shows whether the danger level can wait
        return ruling
    if _cannot_wait(problem, lead + DAY):
        ruling = rule((), [])
        urgent = _for_danger_level(ruling)
        cannot_wait = bool(urgent > allowed(0) + margin)
        if ruling.outflow[0] <= max(urgent, allowed(0)) + margin:
            return replace(ruling, cannot_wait=cannot_wait)
        warned.append(Warned(urgent, valley.now))  # so much goes out as if it had been warned of
        problem = rule(waits(), []).problem or problem

    wanted, gates = float(ruling.outflow[0]), ruling.gates[0]
    if wanted > allowed(0) + margin:
        ceiling = Bound(False, np.array([allowed(0)]), Notice(Code.RULE_WARNING, lead=round(60 * lead)), in_gates=False)
        ruling = replace(rule(waits(), [ceiling]), problem=problem, put_off=wanted, cannot_wait=cannot_wait)
    planned = np.median(planned_outflows(*problem, float(ruling.outflow[0]), wanted), axis=0)
    starts = np.append(0, problem.edges[:-1])
    soon = planned[starts < lead + state.step].max()  # a warning at the next reading would be too late for it
    needed = soon if soon * (1 - CLEAR_MOVE) > wanted + margin else wanted
    if needed > allowed(lead + _SAME_TIME) + margin:
        outflow = max(needed, planned[starts < lead + _LOOKS_AHEAD].max())
        return replace(ruling, announcement=_announcement(ruling, valley.now + lead, outflow, gates))
    given = [each for each in warned if each.outflow + margin >= wanted]
    if needed <= state.now.outflow + margin or not given:
        return ruling
    first = min(given, key=lambda each: each.ready)
    return replace(ruling, announcement=Announcement(moment_at(first.ready), first.outflow, is_given=True))


def warning_that_covers(survey: Survey, outflow: float, hours: float) -> Warned | None:
    """The first warning in force under which so many m³/s may be released at this moment, in hours since 1970."""
    covering = (each for each in _in_force(survey) if each.ready <= hours <= each.ends)
    return min(
        (each for each in covering if outflow <= each.outflow < np.inf), key=lambda each: each.ready, default=None
    )


def next_to_run(survey: Survey, outflow: float) -> Warned | None:
    """Of the warnings that still run, the first that will allow more than so many m³/s."""
    now = survey.question.valley.now if survey.question.valley else np.inf
    running = (each for each in _in_force(survey) if each.ready > now and each.outflow > outflow)
    return min(running, key=lambda each: each.ready, default=None)


def _in_force(survey: Survey) -> list[Warned]:
    if (valley := survey.question.valley) is None:
        return []
    return [each for each in valley.warned if each.ends > valley.now and not _is_spent(each, survey)]


def _announcement(ruling: Ruling, hours: float, outflow: float, fewest: float) -> Announcement:
    """With some room to spare. Gates that open whole are announced by their number."""
    works, gates = ruling.works, None
    if ruling.problem and ruling.problem.limits.choices is not None:
        gates = int(max(fewest, works.gates_for(np.array([outflow]), [])[0]))
        outflow = works.through(np.array([gates]))[0]
    return Announcement(moment_at(hours), float(ROUGH * outflow), gates)


def _for_danger_level(ruling: Ruling) -> float:
    """The ruling's outflow without what only the rule curve asks for, in m³/s."""
    if ruling.problem is None or ruling.goal[0] is not Goal.RULE_CURVE:
        return float(ruling.outflow[0])
    goals = replace(ruling.problem.goals, curve=np.array([np.nan]))
    return float(min(optimise(*ruling.problem._replace(goals=goals)).outflow[0], ruling.outflow[0]))


def _cannot_wait(problem: ControlProblem, hours: float) -> bool:
    """Whether the danger level is likely lost within so many hours, or the wait adds more risk than the dam accepts."""
    goals, limits = problem.goals, problem.limits

    def risk(ahead: Ahead) -> float:
        room = room_under(replace(limits, ahead=ahead), goals.level, goals.danger, goals.usual, problem.edges)
        return float(np.isinf(needs_of(room, problem.inflow, np.array([[hours]]))[0]).mean())

    return risk(limits.ahead) > min(0.5, risk(replace(limits.ahead, waits=())) + float(goals.accepted_risk[0]))


def _is_spent(warned: Warned, survey: Survey) -> bool:
    """Whether its release was reached, and has been lowered again."""
    releases, state = survey.period.balance.releases, survey.state
    if warned.ready >= state.hours[0]:
        return False
    highest = releases.range_of("outflow", np.searchsorted(releases.hours, [warned.ready]), state.hours)[1]
    return bool(highest[0] >= warned.outflow / ROUGH > state.now.outflow[0])
