"""The release for some moments: the optimiser's where the balance is known, and else the vote within its guards."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.advice.floors import flow_floors, gate_floors
from damcbr.dam.advice.flow_rules import FLOW_RULES, flow_rules
from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.advice.river_below import harmless_release
from damcbr.dam.advice.settling import in_steps, of_rows, within_rules
from damcbr.dam.advice.survey import Survey
from damcbr.dam.advice.voting import Voted
from damcbr.dam.advice.without_balance import gates_needed, most_useful_gates
from damcbr.dam.arrays import otherwise
from damcbr.dam.control.goals import Goals, goals_at
from damcbr.dam.control.optimiser import Goal, optimise
from damcbr.dam.control.problem import Limits, Waits
from damcbr.dam.history.history import DAY
from damcbr.dam.history.state import Seen
from damcbr.dam.precedents.voter import Voter
from damcbr.dam.rules import Bound, allowed_range, dam_rules, overruled, rounded_up
from damcbr.dam.water import course_of
from damcbr.notices import Code, Notice

_ROUNDING = 1e-9  # as a share of a flow


class DecidedBy(StrEnum):
    """What decided the advice. Each overrules those before it."""

    VOTE = auto()
    WATER = auto()
    FLOOR = auto()
    RULE = auto()


class ControlProblem(NamedTuple):
    """What the optimiser was asked, in the order of its arguments."""

    limits: Limits
    goals: Goals
    inflow: np.ndarray
    edges: np.ndarray
    step: np.ndarray


@dataclass(frozen=True)
class Announcement:
    """A rise that the valley is to be warned of now, or has been. It may begin at its time."""

    time: datetime
    outflow: float  # m³/s, up to which it goes
    gates: int | None = None  # where they open whole
    is_given: bool = False


@dataclass(frozen=True, eq=False)
class Ruling:
    """One row a moment. NaN is no advice, or unknown."""

    works: OutletWorks
    gates: np.ndarray
    outflow: np.ndarray  # m³/s
    decided_by: np.ndarray  # of Step
    goal: np.ndarray  # of Goal, where the optimiser chose the release; else None
    needed: np.ndarray  # to hold the danger level, where the limits do not allow it: m³/s, or gates with no balance
    bounds: list[Bound]
    conflict: np.ndarray  # no release keeps all the bounds
    problem: ControlProblem | None = None  # of the last rows that the optimiser was asked about
    limit: np.ndarray = field(default_factory=lambda: np.empty(0))  # of Goal, where a rule in m³/s bound the vote
    lifts: dict[int, np.ndarray] = field(default_factory=dict)  # m, by row, where they go in the dam's steps
    # Of one moment, at a dam with a warning list:
    announcement: Announcement | None = None
    put_off: float = 0.0  # m³/s that would be released now, but for the valley's warning time
    cannot_wait: bool = False  # the danger level needs a rise before a warning has run

    def lifts_for(self, gates: float, outflow: float) -> np.ndarray | None:
        """The first moment's lifts in the dam's steps, if this is the release that is advised for it."""
        return self.lifts.get(0) if (gates, outflow) == (self.gates[0], self.outflow[0]) else None


def rule(survey: Survey, voted: Voted, voter: Voter, extremes: Extremes, waits: Waits, more: list[Bound]) -> Ruling:
    state, settings, physics = survey.state, voter.record.settings, survey.period.physics
    level = otherwise(state.reckoned_level, state.last_level)
    works = OutletWorks(physics, settings, state.now, level, extremes.most_open[survey.day])
    is_steered = settings.has_goal & np.isfinite(state.reckoned_level) & physics.balanced
    if voter.by_flow:
        ruling = _by_flow(survey, voted, works)
    else:
        floors = gate_floors(survey, voter, extremes, voted.held, is_steered)
        ruling = _by_gates(survey, voted, works, floors, voter)
    rules = [*flow_rules(survey, settings), *more]
    ruling = replace(ruling, bounds=[*ruling.bounds, *rules], limit=np.full(len(level), None))
    if len(rows := np.flatnonzero(~is_steered & _breaks(rules, ruling.outflow, works))):
        ruling = _limited(ruling, rows)
    if is_steered.any() and not voter.by_flow:
        ruling = replace(ruling, bounds=[*ruling.bounds, *flow_floors(survey, settings)])
    are_whole = physics.outlets.are_whole(state.now) & physics.outlets.can_plan_gates
    for in_whole_gates in (False, True):
        if len(rows := np.flatnonzero(is_steered & (are_whole == in_whole_gates))):
            ruling = _steered(ruling, survey, voted, rows, extremes, waits, in_whole_gates=in_whole_gates)
    ruling = lifted_in_steps(ruling)
    return replace(ruling, conflict=ruling.conflict | _breaks(rules, ruling.outflow, works))


def _breaks(rules: list[Bound], outflow: np.ndarray, works: OutletWorks) -> np.ndarray:
    """Where the outflow is outside these bounds. Where none is advised, a floor asks for one if it can be made."""
    least, most = allowed_range(rules, len(outflow))
    can_be_made = works.physics.has_outflow or works.physics.outlets.can_plan_gates
    outflow = otherwise(outflow, 0.0 if can_be_made else np.nan)
    return (outflow < least * (1 - _ROUNDING)) | (outflow > most * (1 + _ROUNDING))


def _limited(ruling: Ruling, rows: np.ndarray) -> Ruling:
    """The ruling with the vote's release on these rows brought within the rules in m³/s."""
    works, bounds = of_rows(ruling.works, ruling.bounds, rows)
    gates, outflow = within_rules(works, ruling.gates[rows], ruling.outflow[rows], bounds)
    limit = np.where(outflow < ruling.outflow[rows], *np.array([Goal.MOST, Goal.LEAST], object)[:, None])
    least, most = works.range_now(bounds)
    conflict = ruling.conflict[rows] | (least > most * (1 + _ROUNDING))
    return _with(ruling, rows, gates=gates, outflow=outflow, decided_by=DecidedBy.RULE, limit=limit, conflict=conflict)


def lifted_in_steps(ruling: Ruling) -> Ruling:
    """The ruling with each gate's lift in the dam's steps, if it has any, and with the outflow that those pass."""
    outlets = ruling.works.physics.outlets
    if not (ruling.works.settings.opening_step and outlets.has_gates):
        return ruling
    gates, outflow, lifts = ruling.gates.copy(), ruling.outflow.copy(), {}
    for row in np.flatnonzero(~outlets.are_whole(ruling.works.release)).tolist():
        works, bounds = of_rows(ruling.works, ruling.bounds, np.array([row]))
        if settled := in_steps(works, gates[row], outflow[row], bounds):
            lifts[row], outflow[row] = settled
            gates[row] = (lifts[row] > 0).sum()
    return replace(ruling, gates=gates, outflow=outflow, lifts=lifts)


def _by_flow(survey: Survey, voted: Voted, works: OutletWorks) -> Ruling:
    capacity, count = works.physics.outlets.capacity, len(voted.held)
    floors = flow_floors(survey, works.settings)
    least = allowed_range(floors, count)[0]
    safe = np.where(least > 0, np.fmax(voted.release, least), voted.release)
    outlets = Bound(False, np.full(count, capacity), Notice(Code.RULE_OUTLETS), in_gates=False)
    decided_by = np.select(
        [safe > capacity, _differ(safe, voted.release)], [DecidedBy.RULE, DecidedBy.FLOOR], DecidedBy.VOTE
    )
    unknown, no_goal, no_conflict = np.full(count, np.nan), np.full(count, None), np.zeros(count, bool)
    return Ruling(
        works, unknown, np.minimum(safe, capacity), decided_by, no_goal, unknown, [*floors, outlets], no_conflict
    )


def _by_gates(survey: Survey, voted: Voted, works: OutletWorks, floors: list[Bound], voter: Voter) -> Ruling:
    state, settings, count = survey.state, works.settings, len(voted.held)
    rules = dam_rules(settings, state.level, state.last_level, *_gates_lately(survey, voted))
    needed = np.minimum(gates_needed(survey, voter, voted.held), np.maximum(works.nameable, 1))
    wanted = np.fmax(np.minimum(voted.release, most_useful_gates(survey, voter, voted.held)), needed)
    floors = [replace(each, release=np.minimum(each.release, works.nameable)) for each in floors]
    least = allowed_range(floors, count)[0]
    safe = np.fmax(wanted, np.where(least > 0, rounded_up(least, settings), np.nan))
    gates, conflict = overruled(wanted, floors + rules, settings)
    changes = [_differ(gates, safe), _differ(safe, wanted), _differ(wanted, voted.release)]
    decided_by = np.select(changes, [DecidedBy.RULE, DecidedBy.FLOOR, DecidedBy.WATER], DecidedBy.VOTE)
    outflow = works.through(gates)
    if works.physics.has_outflow:  # where a gate's flow is unknown, this is the least that the gates must pass
        outflow = otherwise(outflow, np.fmax(state.now.outflow, allowed_range(flow_floors(survey, settings), count)[0]))
    elif not works.physics.outlets.can_plan_gates:
        outflow = np.where(outflow > 0, outflow, np.nan)
    short = np.where(gates < needed, needed, np.nan)
    return Ruling(works, gates, outflow, decided_by, np.full(count, None), short, floors + rules, conflict)


def _gates_lately(survey: Survey, voted: Voted) -> tuple[np.ndarray, np.ndarray]:
    """The gates that a step up and a step down count from: the fewest and the most of the last 24 hours."""
    state, releases = survey.state, survey.period.balance.releases
    fewest, most = voted.held, otherwise(state.now.gates, voted.held)
    if survey.question.seen is Seen.MORNING:
        return fewest, fewest
    if state.is_timed[0]:
        first = (np.searchsorted(releases.hours, state.hours - DAY + 1e-3) - 1).clip(min=0)
        low, high = releases.range_of("gates", first, state.hours)
        fewest, most = np.fmin(fewest, low), np.fmax(most, high)
    return fewest, most


def _steered(
    ruling: Ruling,
    survey: Survey,
    voted: Voted,
    rows: np.ndarray,
    extremes: Extremes,
    waits: Waits,
    *,
    in_whole_gates: bool,
) -> Ruling:
    """The ruling with the optimiser's release on these rows."""
    assert survey.futures is not None
    state, settings, balance = survey.state[rows], ruling.works.settings, survey.period.balance
    works, bounds = of_rows(ruling.works, ruling.bounds, rows)
    has_gates = works.physics.outlets.has_gates
    lowest = np.fmin(extremes.lowest[survey.day[rows]], np.fmin.accumulate(balance.level)[state.row])
    lowest = lowest if settings.lowest_level is None else np.full(len(rows), settings.lowest_level)
    limits = works.limits(bounds, lowest, state.hours, waits, in_whole_gates=in_whole_gates)
    held = otherwise(state.at_reading.outflow, 0.0)
    by_vote = works.through(voted.release[rows]) if has_gates else voted.release[rows]
    for_river = harmless_release(survey, settings.downstream_limit)[rows]
    goals = goals_at(
        course_of(balance),
        state.basis,
        limits,
        level=state.reckoned_level,
        held=held,
        voted=np.where(otherwise(by_vote, held) > for_river, for_river, by_vote),
        curve=survey.curve[rows],
        harmless=survey.period.fit.harmless,
        danger=np.nan if settings.danger_level is None else settings.danger_level,
        safe_flow=np.fmin(settings.safe_flow or np.nan, for_river),
        accepted_risk=settings.accepted_risk,
    )
    problem = ControlProblem(limits, goals, survey.futures.inflow[rows], survey.futures.edges, state.step)
    decision = optimise(*problem)
    is_held_back = (decision.outflow <= for_river) & (np.fmax(goals.usual, decision.outflow) == for_river)
    decision.goal[is_held_back & (decision.goal != Goal.MOST)] = Goal.RIVER

    floor = allowed_range(
        [each for each in bounds if not each.in_gates and each.rule.code not in FLOW_RULES], len(rows)
    )[0]
    is_floor = (floor >= limits.least_now) | (ruling.decided_by[rows] == DecidedBy.FLOOR)
    is_least, is_most = decision.goal == Goal.LEAST, decision.goal == Goal.MOST
    is_vote = (decision.outflow == by_vote) | (decision.goal == Goal.VOTE)
    steps = [DecidedBy.VOTE, DecidedBy.FLOOR, DecidedBy.RULE]
    decided_by = np.select(
        [is_vote & ~is_least & ~is_most, is_least & is_floor, is_least | is_most], steps, DecidedBy.WATER
    )
    gates = ruling.gates[rows]
    if has_gates:
        gates = otherwise(gates, np.where(decision.outflow == state.now.outflow, state.now.gates, np.nan))
        is_unchanged = (decision.outflow == ruling.outflow[rows]) & ~(np.isnan(gates) & (is_least | is_most))
        gates = np.where(is_unchanged, gates, works.gates_for(decision.outflow, bounds))
    chosen = {
        "gates": gates,
        "outflow": decision.outflow,
        "decided_by": decided_by,
        "goal": decision.goal,
        "needed": decision.needed,
        "conflict": ruling.conflict[rows] | (has_gates & (limits.least_now > limits.most_now * (1 + _ROUNDING))),
    }
    return replace(_with(ruling, rows, **chosen), problem=problem)


def _with(ruling: Ruling, rows: np.ndarray, **chosen: np.ndarray | DecidedBy) -> Ruling:
    """The ruling with other values on these rows."""
    columns = {name: getattr(ruling, name).copy() for name in chosen}
    for name, values in chosen.items():
        columns[name][rows] = values
    return replace(ruling, **columns)


def _differ(after: np.ndarray, before: np.ndarray) -> np.ndarray:
    return ~np.isnan(after) & (after != before)
