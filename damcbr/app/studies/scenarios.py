"""Try storms and plans, and keep them as named scenarios. Nothing here changes readings, cases or the log."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.studies.plan_results import PlanResult
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.level_skill import backtest_levels, score_levels
from damcbr.dam.studies.kept import kept_scenarios
from damcbr.dam.studies.plans import ReleaseKind, whole_gates
from damcbr.dam.studies.scenario import Outcome, Scenario
from damcbr.dam.studies.storm import Storm
from damcbr.errors import InputError, option
from damcbr.notices import Notice
from damcbr.present.studies import scenarios as wording
from damcbr.present.text.language import in_english
from damcbr.present.text.messages import PLAN_NAMES, SCENARIO_LABEL
from damcbr.present.text.tables import Table, by_date, plain
from damcbr.quantities import INFLOW, RAIN, Quantity
from damcbr.store import documents
from damcbr.store.sources import now
from damcbr.telemetry.typed import as_date, as_number, as_numbers

if TYPE_CHECKING:
    from damcbr.app.dam import Dam
    from damcbr.present.plots.drawing import Chart


@dataclass(frozen=True, eq=False, repr=False)
class Review(PlanResult):
    """Outcomes side by side, by name."""

    title: str
    outcomes: dict[str, Outcome]

    scenario = SCENARIO_LABEL

    @in_english()
    def plan_table(self) -> Table:
        return wording.plan_table(self.outcomes, self.dam.settings, self._labels())

    @in_english()
    def storm_table(self) -> Table:
        return wording.storm_table(self.outcomes, self.dam.units)

    @in_english()
    def day_table(self) -> Table:
        return wording.day_table(self.outcomes, self.dam.settings, self._labels())

    @in_english()
    def as_json(self) -> dict[str, Any]:
        return {name: plain(wording.outcome_days(each, self.dam.settings)) for name, each in self.outcomes.items()}

    def chart(self) -> "Chart":
        from damcbr.app.output.charts import storm_chart  # loads matplotlib

        return storm_chart(self)

    def _outline(self) -> tuple[list[str], list[Table]]:
        return [SCENARIO_LABEL, wording.heading(self.dam.name, self.title)], [self.day_table(), self.plan_table()]

    def _notices_by_plan(self) -> dict[str, tuple[Notice, ...]]:
        return {name: outcome.notices for name, outcome in self.outcomes.items()}


class WhatIf(Review):
    """One plan. Has an attribute for each key of its JSON."""

    @property
    def plan(self) -> str:
        return next(iter(self.outcomes))

    @property
    def days(self) -> pd.DataFrame:
        return by_date(wording.outcome_days(self._outcome, self.dam.settings)).astype({"gates": "Int64"})

    @property
    def stages(self) -> pd.DataFrame:
        """For each stage that is set, the chance of passing it, and by when that is likely and possible."""
        return pd.DataFrame(wording.outcome_stages(self._outcome, self.dam.settings))

    @property
    def shortfall(self) -> float | None:
        """The metres by which the level to keep under is missed: 0 if it is held, and None if none was given."""
        return self._outcome.shortfall

    @property
    def _outcome(self) -> Outcome:
        return self.outcomes[self.plan]

    @in_english()
    def as_json(self) -> dict[str, Any]:
        return {
            "scenario": self.scenario,
            "plan": self.plan,
            "days": super().as_json()[self.plan],
            "stages": plain(wording.outcome_stages(self._outcome, self.dam.settings)),
            "shortfall": plain(self.shortfall),
            "warnings": self.warnings,
            "notices": self.notices,
        }


def storm_of(day: date, quantity: Quantity, amounts: Any, is_forecast: bool = False, scale: float = 1) -> Scenario:
    """From a list of rain or inflow, typed or not, that is multiplied by `scale`."""
    values = tuple(value * scale for value in as_numbers(amounts, f"The {quantity.name}"))
    rain, inflow = (values, ()) if quantity is RAIN else ((), values)
    return Scenario(day, rain, inflow=inflow, is_forecast=is_forecast)


def with_plans(storm: Scenario, plans: Mapping[ReleaseKind, Any], keep_under: float | None) -> Scenario:
    own: dict[str, Any] = {
        kind: as_numbers(values, f"The {kind}", commas_part=kind is ReleaseKind.GATES)
        for kind, values in plans.items()
        if values is not None
    }
    own["gates"] = whole_gates(own.get("gates", ()))
    limit = None if keep_under is None else as_number(keep_under, "The level to keep under")
    return replace(storm, keep_under=limit, **own)


def what_if(
    dam: "Dam", day: Any, water: Mapping[str, Any], plans: Mapping[ReleaseKind, Any], keep_under: float | None
) -> WhatIf:
    """`water` holds the options `rain`, `inflow` and `forecast`."""
    day = dam.record.last_day if day is None else as_date(day)
    scenario = with_plans(_storm_given(dam, day, water), plans, keep_under)
    asked = sum(plan is not None for plan in (*plans.values(), keep_under))
    if asked > 1 or (asked and keep_under is None and not scenario.own_plan):
        lists = ", ".join(map(option, ReleaseKind))
        raise InputError(f"Give one of {lists} a number for each day, or give {option('keep_under')}, or none of them.")
    if asked or scenario.inflow:
        refuse_unbalanced(dam, dam.record.position(day))
    outcome = _chosen_plan(dam, scenario)
    return WhatIf(dam, wording.storm_title(scenario, dam.units), {PLAN_NAMES[outcome.plan]: outcome})


def first_review(dam: "Dam", scenario: Scenario) -> Review:
    """The plans that need no search, which are quick enough for a slider."""
    storm = Storm(dam.record, scenario)
    outcomes = [storm.hold(), *([storm.own(own)] if (own := scenario.own_plan) else [])]
    return Review(dam, wording.storm_title(scenario, dam.units), {PLAN_NAMES[each.plan]: each for each in outcomes})


def review(dam: "Dam", scenario: Scenario, progress: Progress | None = None) -> Review:
    """Every plan that the scenario and the dam's physics allow."""
    first, storm = first_review(dam, scenario), Storm(dam.record, scenario)
    more = [] if scenario.keep_under is None else [storm.least(scenario.keep_under, progress)]
    more += [_followed(dam, storm, progress)] if storm.can_follow else []
    return replace(first, outcomes=first.outcomes | {PLAN_NAMES[each.plan]: each for each in more})


def compare_saved(dam: "Dam", names: Sequence[str], progress: Progress | None = None) -> Review:
    chosen = {name: _chosen_plan(dam, dam.scenarios[name], progress) for name in names}
    outcomes = {f"{name} ({PLAN_NAMES[outcome.plan].lower()})": outcome for name, outcome in chosen.items()}
    return Review(dam, wording.SAVED_TITLE, outcomes)


def save_scenario(dam: "Dam", name: str, scenario: Scenario) -> None:
    if not name.strip():
        raise InputError("A scenario needs a name.")
    with dam.stored().changing() as db:
        if name.strip() in documents.scenarios(db):
            raise InputError(f'There is a scenario "{name.strip()}" already. Choose another name, or delete it first.')
        documents.save_scenario(db, name.strip(), now(), scenario)


def delete_scenario(dam: "Dam", name: str) -> None:
    with dam.stored().changing() as db:
        documents.delete_scenario(db, name)


def level_backtest(dam: "Dam", progress: Progress | None = None) -> pd.DataFrame:
    return backtest_levels(dam.record, progress).set_index("date").round(6)


def skill_text(dam: "Dam", backtest: pd.DataFrame) -> str:
    return wording.skill_text(score_levels(dam.record.days, backtest.reset_index()))


def _storm_given(dam: "Dam", day: date, water: Mapping[str, Any]) -> Scenario:
    given = [name for name, amounts in water.items() if amounts is not None]
    options = ", ".join(map(option, water))
    if len(given) > 1:
        raise InputError(f"Give only one of {options}.")
    if given:
        return storm_of(day, INFLOW if given == ["inflow"] else RAIN, water[given[0]], given == ["forecast"])
    if not (kept := kept_scenarios(dam.record, day)):
        raise InputError(f"The dam has kept no recent forecast for the days after {day}. Give one of {options}.")
    return kept[0]


def _chosen_plan(dam: "Dam", scenario: Scenario, progress: Progress | None = None) -> Outcome:
    """A scenario's most particular plan: its own, else the least release, else the advice, else holding."""
    storm = Storm(dam.record, scenario)
    if own := scenario.own_plan:
        return storm.own(own)
    if scenario.keep_under is not None:
        return storm.least(scenario.keep_under, progress)
    return _followed(dam, storm, progress) if storm.can_follow else storm.hold()


def _followed(dam: "Dam", storm: Storm, progress: Progress | None) -> Outcome:
    scenario, past = storm.scenario, storm.past
    rain, inflow = (scenario.rain, scenario.inflow) if scenario.is_forecast else (None, None)
    advice = (dam if past is dam.record else replace(dam, record=past)).advise(forecast=rain, inflow_forecast=inflow)
    gates, outflow = (math.nan if amount is None else amount for amount in (advice.gates, advice.outflow))
    return storm.follow(Advised(gates, outflow, advice.status, advice.alarm), progress)
