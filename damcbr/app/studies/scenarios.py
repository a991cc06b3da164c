"""Try storms and plans, and keep them as named scenarios. Nothing here changes readings, cases or the log."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any, TypeVar

import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.shift.advice import check_within_record, day_or_moment
from damcbr.app.studies.whatifs import Trials, WhatIf
from damcbr.dam.history.forecasts import is_by_time
from damcbr.dam.history.history import moment_at, start_of
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.by_time import plan_on_steps, storm_on_steps
from damcbr.dam.studies.checks import checked
from damcbr.dam.studies.kept import kept_scenarios
from damcbr.dam.studies.level_skill import backtest_levels, score_levels
from damcbr.dam.studies.plan_outlook import PlanOutlook
from damcbr.dam.studies.plans import Plan, ReleaseKind, check_gate_count, whole_gates
from damcbr.dam.studies.scenario import Scenario
from damcbr.dam.studies.start import Start
from damcbr.dam.studies.storm import Storm
from damcbr.errors import InputError, option
from damcbr.present.studies import scenarios as wording
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.text.language import _
from damcbr.store import documents
from damcbr.store.sources import now
from damcbr.telemetry.typed import as_number, as_numbers

_Result = TypeVar("_Result", bound=Trials)


def start_at(dam: DamState, when: date) -> Start:
    """The start of a what-if: at a time, or at the last reading of a day."""
    if isinstance(when, datetime):
        check_within_record(dam, when)
    return Start.at(_holding(dam, when).record, when)


def starting(storm: Scenario, when: date) -> Scenario:
    """The same storm from another day or time."""
    if isinstance(when, datetime):
        return replace(storm, day=when.date(), time=when)
    return replace(storm, day=when, time=None)


def with_plans(storm: Scenario, plans: Mapping[ReleaseKind, Any], keep_under: float | None) -> Scenario:
    """`plans` are lists, typed or not."""
    own: dict[str, Any] = {
        kind: as_numbers(values, f"The {kind}", commas_part=kind is ReleaseKind.GATES)
        for kind, values in plans.items()
        if values is not None
    }
    own["gates"] = whole_gates(own.get("gates", ()))
    limit = None if keep_under is None else as_number(keep_under, "The level to keep under")
    return replace(storm, keep_under=limit, **own)


def what_if(
    dam: DamState,
    when: Any,
    water: Mapping[str, Any],
    plans: Mapping[ReleaseKind, Any],
    keep_under: float | None,
    gate_fails_after: float | None,
    policy: str | None,
) -> WhatIf:
    """`water` holds the options `rain`, `inflow` and `forecast`."""
    when = dam.present.record.last_day if when is None else day_or_moment(dam, when)
    start, plans = start_at(dam, when), dict(plans)
    storm = starting(_storm_given(start, water), when)
    if gate_fails_after is not None:
        storm = replace(storm, gate_fails_after=as_number(gate_fails_after, "The hours until a gate fails"))
    for kind, given in plans.items():
        if is_by_time(given):
            plans[kind] = plan_on_steps(start, kind, given, checked(**{kind.value: given})[kind])
            storm = replace(storm, plan_step=start.step)
    scenario = with_plans(storm, plans, keep_under)
    asked = sum(plan is not None for plan in (*plans.values(), keep_under, policy))
    if asked > 1 or (asked and keep_under is None and policy is None and not scenario.own_plan):
        lists = ", ".join(map(option, ReleaseKind))
        others = f"{option('keep_under')} or {option('policy')}"
        raise InputError(f"Give one of {lists} a number for each day, or give {others}, or none of them.")
    if policy not in (None, "advice", "procedure"):
        raise InputError(f'A what-if has no policy "{policy}". Choose advice or procedure.')
    if policy != "procedure":
        return _side_by_side(WhatIf, dam, scenario, [_chosen_plan(dam, scenario)])
    if not (played := _storm(dam, scenario)).can_follow:
        raise played.physics.unknown_effect("a release")
    return _side_by_side(WhatIf, dam, scenario, [played.follow(_holding(dam, when).adviser(), plan=Plan.PROCEDURE)])


def quick_trials(dam: DamState, scenario: Scenario) -> Trials:
    """The plans that need no advice, which are quick enough for a slider."""
    storm = _storm(dam, scenario)
    outcomes = [storm.hold(), *_own(storm, scenario)]
    if scenario.keep_under is not None:
        outcomes.append(storm.least(scenario.keep_under))
    return _side_by_side(Trials, dam, scenario, outcomes, storm)


def with_advice(trials: Trials, scenario: Scenario, progress: Progress | None = None) -> Trials:
    """The quick trials of a scenario, with the advice's and the procedure's where those can be followed."""
    if (storm := trials.futures) is None or not storm.can_follow:
        return trials
    dam, adviser = trials.dam, _holding(trials.dam, scenario.when).adviser()
    plans = (Plan.FOLLOW, Plan.PROCEDURE) if dam.settings.has_procedure else (Plan.FOLLOW,)
    followed = (storm.follow(adviser, progress, plan) for plan in plans)
    return _side_by_side(Trials, dam, scenario, [*trials.outcomes.values(), *followed], storm)


def with_own_plan(trials: Trials, scenario: Scenario) -> Trials:
    """The trials of a scenario that differs from theirs only in its own plan. Only that is routed again."""
    assert trials.futures
    held, *others = (outcome for outcome in trials.outcomes.values() if outcome.plan is not Plan.OWN)
    return _side_by_side(Trials, trials.dam, scenario, [held, *_own(trials.futures, scenario), *others], trials.futures)


def compare_saved(dam: DamState, names: Sequence[str], progress: Progress | None = None) -> Trials:
    outcomes, storms = {}, {}
    for name in names:
        outcome = _chosen_plan(dam, dam.scenarios[name], progress)
        label = f"{name} ({_(PLAN_NAMES[outcome.plan]).lower()})"
        outcomes[label], storms[label] = outcome, dam.scenarios[name]
    return Trials(dam, outcomes, storms)


def save_scenario(dam: DamState, name: str, scenario: Scenario) -> None:
    if not name.strip():
        raise InputError("A scenario needs a name.")
    with dam.stored().changing() as db:
        if name.strip() in documents.scenarios(db):
            raise InputError(f'There is a scenario "{name.strip()}" already. Choose another name, or delete it first.')
        documents.save_scenario(db, name.strip(), now(), scenario)


def delete_scenario(dam: DamState, name: str) -> None:
    with dam.stored().changing() as db:
        documents.delete_scenario(db, name)


def level_backtest(dam: DamState, progress: Progress | None = None) -> pd.DataFrame:
    return backtest_levels(dam.record, progress).set_index("date").round(6)


def skill_text(dam: DamState, backtest: pd.DataFrame) -> str:
    return wording.skill_text(score_levels(dam.record.days, backtest.reset_index()))


def _holding(dam: DamState, when: date) -> DamState:
    """The dam without any rows that are dated after now, unless it is those that are asked about."""
    return dam.present if start_of(when).date() <= dam.present.record.last_day else dam


def _storm_given(start: Start, water: Mapping[str, Any]) -> Scenario:
    given, day = [name for name, amounts in water.items() if amounts is not None], start.until.date()
    options = ", ".join(map(option, water))
    if len(given) > 1:
        raise InputError(f"Give only one of {options}.")
    if not given:
        if not (kept := kept_scenarios(start)):
            raise InputError(f"The dam has kept no recent forecast for the days after {day}. Give one of {options}.")
        return kept[0]
    quantity, amounts, is_forecast = "inflow" if given == ["inflow"] else "rain", water[given[0]], given == ["forecast"]
    if is_by_time(amounts):
        members = storm_on_steps(start, quantity, amounts, certain=not is_forecast)
        return Scenario.of(day, quantity, members, start.step, is_forecast=is_forecast)
    return Scenario.of(day, quantity, as_numbers(amounts, f"The {quantity}"), is_forecast=is_forecast)


def _storm(dam: DamState, scenario: Scenario) -> Storm:
    start = start_at(dam, scenario.when)
    forecast = scenario.forecast(moment_at(start.hours))
    return Storm(start, scenario.hours, forecast, list(scenario.gaps()), scenario.gate_fails_after)


def _own(storm: Storm, scenario: Scenario) -> list[PlanOutlook]:
    """The outcome of the scenario's own plan, if it has one."""
    own = scenario.own_plan
    if own and own.kind is ReleaseKind.GATES:
        check_gate_count(storm.start.record, own.values)
    return [storm.own(own.on_steps(storm.edges, scenario.plan_step))] if own else []


def _chosen_plan(dam: DamState, scenario: Scenario, progress: Progress | None = None) -> PlanOutlook:
    """A scenario's most particular plan: its own, else the least release, else the advice, else holding."""
    storm = _storm(dam, scenario)
    if own := _own(storm, scenario):
        return own[0]
    if scenario.keep_under is not None:
        return storm.least(scenario.keep_under)
    return storm.follow(_holding(dam, scenario.when).adviser(), progress) if storm.can_follow else storm.hold()


def _side_by_side(
    kind: type[_Result], dam: DamState, scenario: Scenario, outcomes: Sequence[PlanOutlook], storm: Storm | None = None
) -> _Result:
    named = {PLAN_NAMES[outcome.plan]: outcome for outcome in outcomes}
    return kind(dam, named, dict.fromkeys(named, scenario), storm)
