"""Try storms and gate plans, and keep them as named scenarios. Nothing here changes readings, cases or the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.results import Result
from damcbr.dam.advice.adviser import Progress
from damcbr.dam.projection import backtest_levels, score_levels
from damcbr.dam.scenarios.scenario import Outcome, Scenario
from damcbr.dam.scenarios.storm import Storm, hydraulics_of
from damcbr.errors import InputError, option
from damcbr.notices import Code, Notice
from damcbr.present import scenarios as wording
from damcbr.present.messages import PLAN_NAMES, SCENARIO_LABEL
from damcbr.present.sentences import notices_json, text_of, warnings_of
from damcbr.present.tables import Table, plain
from damcbr.store import documents
from damcbr.store.sources import now
from damcbr.telemetry.typed import as_date, as_number, as_numbers

if TYPE_CHECKING:
    from damcbr.app.dam import Dam
    from damcbr.present.plots.drawing import Chart


@dataclass(frozen=True, eq=False, repr=False)
class Review(Result):
    """Outcomes side by side, by name."""

    dam: "Dam"
    title: str
    outcomes: dict[str, Outcome]
    unmet: tuple[Notice, ...] = ()  # of plans that could not be made

    @property
    def notices(self) -> list[dict[str, str]]:
        return notices_json(self._notices(), self.dam.units)

    @property
    def warnings(self) -> list[str]:
        return warnings_of(self._notices(), self.dam.units)

    def plan_table(self) -> Table:
        return wording.plan_table(self.outcomes, self.dam.settings, self._labels())

    def day_table(self) -> Table:
        return wording.day_table(self.outcomes, self.dam.units, self._labels())

    def as_json(self) -> dict[str, Any]:
        return {name: plain(wording.outcome_days(outcome)) for name, outcome in self.outcomes.items()}

    def as_text(self) -> str:
        lines, tables = self._outline()
        return "\n\n".join(["\n".join(lines), *(table.as_text() for table in tables)])

    def chart(self) -> "Chart":
        from damcbr.app.charts import storm_chart  # loads matplotlib

        return storm_chart(self)

    def _outline(self) -> tuple[list[str], list[Table]]:
        return [SCENARIO_LABEL, wording.heading(self.dam.name, self.title)], [self.day_table(), self.plan_table()]

    def _notices(self) -> list[Notice]:
        of_plans = (notice for outcome in self.outcomes.values() for notice in outcome.notices)
        return list(dict.fromkeys([*self.unmet, *of_plans, *self.dam.notices]))

    def _labels(self) -> dict[str, str]:
        return {"Dam": self.dam.name, "Label": SCENARIO_LABEL, "Warnings": " ".join(self.warnings)}


class WhatIf(Review):
    """One plan. Has an attribute for each key of its JSON."""

    scenario = SCENARIO_LABEL

    @property
    def plan(self) -> str:
        return next(iter(self.outcomes))

    @property
    def days(self) -> pd.DataFrame:
        days = pd.DataFrame(wording.outcome_days(self.outcomes[self.plan]))
        return days.set_index(pd.DatetimeIndex(days.pop("date")).as_unit("us")).astype({"gates": "Int64"})

    def as_json(self) -> dict[str, Any]:
        days = super().as_json()[self.plan]
        return {
            "scenario": self.scenario,
            "plan": self.plan,
            "days": days,
            "warnings": self.warnings,
            "notices": self.notices,
        }


def scenario_of(day: date, rain: Any, gates: Any, keep_under: float | None, millimetres: float = 1) -> Scenario:
    """From lists, typed or not. `millimetres` is the size of the unit that the rain is in."""
    counts = as_numbers(gates, "The gates", commas_part=True)
    if broken := [count for count in counts if not count.is_integer()]:
        raise InputError(f"{broken[0]:g} is not a gate setting. Give whole numbers of gates.")
    storm = tuple(value * millimetres for value in as_numbers(rain, "The rain"))
    return Scenario(
        day,
        storm,
        tuple(map(int, counts)),
        None if keep_under is None else as_number(keep_under, "The level to keep under"),
    )


def what_if(dam: "Dam", day: Any, rain: Any, gates: Any, keep_under: float | None) -> WhatIf:
    day = dam.record.last_day if day is None else as_date(day)
    scenario = scenario_of(day, rain, () if gates is None else gates, keep_under)
    if gates is not None and (keep_under is not None or not scenario.gates):
        raise InputError(
            f"Give {option('gates')} one number for each day of rain, or {option('keep_under')}, or neither."
        )
    outcome, unmet = _chosen_plan(dam, scenario)
    if unmet:
        raise InputError(text_of(unmet[0], dam.units))
    return WhatIf(dam, wording.storm_title(scenario, dam.units), {PLAN_NAMES[outcome.plan]: outcome})


def review(dam: "Dam", scenario: Scenario, progress: Progress | None = None) -> Review:
    """Every plan that the scenario allows."""
    storm = Storm(dam.record, scenario)
    own = [storm.own()] if scenario.gates else []
    least, unmet = _least(storm, progress)
    outcomes = {PLAN_NAMES[outcome.plan]: outcome for outcome in (storm.follow(progress), storm.hold(), *own, *least)}
    return Review(dam, wording.storm_title(scenario, dam.units), outcomes, unmet)


def compare_saved(dam: "Dam", names: Sequence[str], progress: Progress | None = None) -> Review:
    outcomes, all_unmet = {}, list[Notice]()
    for name in names:
        outcome, unmet = _chosen_plan(dam, dam.scenarios[name], progress)
        outcomes[f"{name} ({PLAN_NAMES[outcome.plan].lower()})"] = outcome
        all_unmet += unmet
    return Review(dam, wording.SAVED_TITLE, outcomes, tuple(all_unmet))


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


def can_find_least_opening(dam: "Dam") -> bool:
    return hydraulics_of(dam.settings) is not None


def level_backtest(dam: "Dam", progress: Progress | None = None) -> pd.DataFrame:
    return backtest_levels(dam.record.days, hydraulics_of(dam.settings), progress).set_index("date").round(6)


def skill_text(dam: "Dam", backtest: pd.DataFrame) -> str:
    return wording.skill_text(score_levels(dam.record.days, backtest.reset_index()))


def _chosen_plan(
    dam: "Dam", scenario: Scenario, progress: Progress | None = None
) -> tuple[Outcome, tuple[Notice, ...]]:
    """A scenario's most particular plan: its own, else the least opening, else the advice."""
    storm = Storm(dam.record, scenario)
    if scenario.gates:
        return storm.own(), ()
    least, unmet = _least(storm, progress)
    return least[0] if least else storm.follow(progress), unmet


def _least(storm: Storm, progress: Progress | None) -> tuple[list[Outcome], tuple[Notice, ...]]:
    """The least opening where one is asked for, or the notice that there is none."""
    if storm.scenario.keep_under is None:
        return [], ()
    least = storm.least(progress)
    return ([least], ()) if least else ([], (Notice(Code.NO_PLAN, level=storm.scenario.keep_under),))
