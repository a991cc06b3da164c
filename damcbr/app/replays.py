"""Replay a past flood under another release. Nothing here changes readings, cases or the log."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.plan_results import PlanResult
from damcbr.dam.advice.adviser import Progress
from damcbr.dam.scenarios.floods import Flood, unbroken_span
from damcbr.dam.scenarios.plans import ReleaseKind, Schedule
from damcbr.dam.scenarios.replay import Course, PastFlood
from damcbr.errors import InputError, option
from damcbr.notices import Notice
from damcbr.present import replays as wording
from damcbr.present.language import in_english
from damcbr.present.messages import PLAN_NAMES, REPLAY_LABEL
from damcbr.present.tables import Table, by_date, plain
from damcbr.telemetry.typed import as_date, as_number, as_numbers

if TYPE_CHECKING:
    from damcbr.app.dam import Dam
    from damcbr.present.plots.drawing import Chart

POLICIES = ("advice", "hindsight")


@dataclass(frozen=True, eq=False, repr=False)
class FloodReplay(PlanResult):
    """Plans beside what happened. Has an attribute for each key of its JSON, which is that of the last plan."""

    flood: PastFlood
    courses: tuple[Course, ...]

    scenario = REPLAY_LABEL

    @property
    def plan(self) -> str:
        return PLAN_NAMES[self.courses[-1].plan]

    @property
    def days(self) -> pd.DataFrame:
        """Flows and gates are those since the day before, so the first day has none."""
        return by_date(wording.course_days(self.flood, self.courses[-1]))

    def with_own(self, kind: ReleaseKind, values: Any) -> "FloodReplay":
        own = self.flood.own(_schedule({kind: values}))
        return FloodReplay(self.dam, self.flood, (*self.courses, own))

    @in_english()
    def plan_table(self) -> Table:
        return wording.course_table(self.flood, self.courses, self.dam.units, self._labels())

    @in_english()
    def as_json(self) -> dict[str, Any]:
        days = plain(wording.course_days(self.flood, self.courses[-1]))
        words = {"warnings": self.warnings, "notices": self.notices}
        return {"scenario": self.scenario, "plan": self.plan, "days": days} | words

    def chart(self, marked: date | None = None) -> "Chart":
        from damcbr.app.charts import replay_chart  # loads matplotlib

        return replay_chart(self, marked)

    def _outline(self) -> tuple[list[str], list[Table]]:
        days = wording.day_table(self.flood, self.courses[-1], self.dam.units)
        return [REPLAY_LABEL, f"{self.dam.name}: {wording.replay_title(self.flood)}"], [days, self.plan_table()]

    def _notices_by_plan(self) -> dict[str, tuple[Notice, ...]]:
        return {PLAN_NAMES[course.plan]: course.notices for course in self.courses}


def replay(
    dam: "Dam", start: Any, end: Any, plans: Mapping[ReleaseKind, Any], policy: str | None, keep_under: float | None
) -> FloodReplay:
    if sum(plan is not None for plan in (*plans.values(), policy)) != 1:
        raise InputError(f"Give one of {', '.join(map(option, ReleaseKind))} and {option('policy')}.")
    if policy not in (None, *POLICIES):
        raise InputError(f'There is no policy "{policy}". Choose {" or ".join(POLICIES)}.')
    if keep_under is not None and policy != "hindsight":
        raise InputError(f"{option('keep_under')} goes only with {option('policy', 'hindsight')}.")
    flood = PastFlood(dam.record, as_date(start), as_date(end))
    if policy == "hindsight":
        course = flood.hindsight(None if keep_under is None else as_number(keep_under, "The level to keep under"))
    else:
        course = flood.follow() if policy else flood.own(_schedule(plans))
    return FloodReplay(dam, flood, (course,))


def with_policies(dam: "Dam", flood: Flood, progress: Progress | None = None) -> FloodReplay:
    """As much of a flood as has no gap, under the advice and with hindsight."""
    dam.record.water.physics().balanced_pool()
    past = PastFlood(dam.record, *unbroken_span(dam.record, flood))
    followed = [past.follow(progress)] if past.can_follow else []
    return FloodReplay(dam, past, (*followed, past.hindsight()))


def _schedule(plans: Mapping[ReleaseKind, Any]) -> Schedule:
    """From typed lists or Python's own, of which one is given."""
    schedule = Schedule.given(
        {
            kind: as_numbers(values, f"The {kind}", commas_part=kind is ReleaseKind.GATES)
            for kind, values in plans.items()
            if values is not None
        }
    )
    assert schedule is not None
    return schedule
