"""What the record cannot vouch for in a what-if, and what else must be said of its plan."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from damcbr.dam.advice import reach
from damcbr.dam.arrays import known
from damcbr.dam.history.history import moment_at
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.studies.plan_outlook import PlanOutlook
from damcbr.dam.studies.plans import Plan, ReleaseKind, first_broken_rule
from damcbr.dam.studies.start import Start
from damcbr.notices import Code, Notice

_REACHED = 0.01  # m


def doubts_of(
    start: Start, outcome: PlanOutlook, forecasts: Forecasts, precedents: np.ndarray | None
) -> Iterator[Notice]:
    """`precedents` are those of the futures, which a dam with no balance lacks."""
    physics, past, outlook = start.physics, start.past, outcome.outlook
    is_releasing = (outlook.outflow > 0) | (outcome.schedule.values > 0)
    if (is_releasing & (outlook.level <= physics.bottom.values["level"] + _REACHED)).any():
        yield physics.bottom
    yield from physics.notices
    if precedents is None and len(np.unique(known(past.gates))) > 1:
        yield Notice(Code.HELD_ON_MILD_DAYS)
    is_given = forecasts.certain and "inflow" in forecasts
    if precedents is not None and not is_given:
        yield from reach.simulated_futures(precedents)
    if "inflow" in forecasts and physics.balanced and not physics.has_outflow:
        yield Notice(Code.OTHER_OUTFLOW_UNKNOWN)
    if np.isfinite(outcome.rain).any():
        yield from reach.storm_beyond(past, outcome.by_day().rain)
    if outcome.plan is not Plan.HOLD and physics.balanced:
        if (gates := np.fmax.reduce(outcome.gates)) > (most := np.fmax.reduce(past.gates)):
            yield Notice(Code.GATES_BEYOND_RECORD, gates=float(gates), most=float(most))
        step = int(outlook.outflow.argmax())
        higher = float(outcome.levels[step : step + 2].max())
        yield from reach.release_beyond(past, higher, float(outlook.outflow[step]), physics.outlets.capacity)
    if outlook.level.max() > (highest := float(known(past.level).max())):
        yield Notice(Code.OUTLOOK_ABOVE_RECORD, highest=highest)
    if outlook.level.min() < (lowest := float(known(past.level).min())):
        yield Notice(Code.OUTLOOK_BELOW_RECORD, lowest=lowest)


def about_plan(start: Start, outcome: PlanOutlook) -> Iterator[Notice]:
    physics, schedule, open_now = start.physics, outcome.schedule, start.state.now.gates[0]
    if np.isfinite(doubted := start.state.doubted_level[0]):
        yield Notice(Code.LEVEL_IN_DOUBT, level=float(doubted), last=start.level)
    lowest, level = start.record.settings.lowest_level, float(outcome.levels.min())
    if outcome.plan in (Plan.OWN, Plan.LEAST) and lowest is not None and level < min(lowest, start.level) - _REACHED:
        yield Notice(Code.PLAN_UNDER_LOWEST, level=level, lowest=lowest)
    if outcome.plan is Plan.HOLD and np.isnan(open_now) and not physics.has_outflow:
        yield Notice(Code.GATES_UNKNOWN)
    if schedule.kind is ReleaseKind.OUTFLOW and outcome.plan is Plan.OWN and np.isinf(physics.outlets.capacity):
        works = start.works(np.maximum(outcome.levels[:-1], outcome.levels[1:]))
        if (is_cut := schedule.values > (most := works.widest(works.in_service))).any():
            first = int(is_cut.argmax())
            yield Notice(Code.RELEASE_BEYOND_OUTLETS, level=float(works.level[first]), most=float(most[first]))
    if schedule.kind is not ReleaseKind.GATES or outcome.plan not in (Plan.HOLD, Plan.OWN):
        return
    is_changed = (schedule.values > 0) & (schedule.values != open_now)
    if physics.gates_effect_known and not physics.outlets.are_whole(start.state.now)[0] and is_changed.any():
        level = np.maximum(outcome.levels[:-1], outcome.levels[1:])[is_changed].max().reshape(1, 1)
        gates, unlimited = schedule.values[is_changed].max().reshape(1, 1), replace(physics.outlets, capacity=np.inf)
        spill = unlimited.through(start.state.now, level, gates) - start.state.now.other
        yield Notice(Code.GATE_FLOW_TAKEN, flow=(spill / gates).item(), level=level.item())
    broken = first_broken_rule(start.record.settings, schedule.values, outcome.levels[:-1], open_now, start.steps_a_day)
    if broken is not None:
        yield Notice(Code.PLAN_BREAKS_RULE, plan=outcome.plan, day=moment_at(start.hours + broken * start.step).date())
