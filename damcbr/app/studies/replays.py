"""Replay past days under one other release. Nothing here changes readings, cases or the log."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.shift.advice import day_or_moment
from damcbr.app.studies.own_plans import own_course
from damcbr.app.studies.reviews import FloodReview, level_to_keep_under, policy_named
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.plans import Plan, ReleaseKind
from damcbr.dam.studies.replay import PastFlood
from damcbr.errors import InputError, option
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.studies.replays import course_days, course_steps, day_table
from damcbr.present.text.language import in_english
from damcbr.present.text.tables import Table, by_date, plain


class FloodReplay(FloodReview):
    """A review with a single plan, whose days come first. Has an attribute for each key of its JSON."""

    @property
    def plan(self) -> str:
        return PLAN_NAMES[self.courses[-1].plan]

    @property
    def days(self) -> pd.DataFrame:
        """Flows and gates are those since the day before, so the first day has none."""
        return by_date(self._days())

    @property
    def steps(self) -> pd.DataFrame:
        """The columns of `days` for each reading by its `time`. Flows and gates are those since the reading before."""
        return pd.DataFrame(course_steps(self._replayable(), self.courses[-1]))

    @in_english()
    def as_json(self) -> dict[str, Any]:
        parts = {"scenario": self.scenario, "plan": self.plan, "days": self._days(), "figures": self._figure_rows()}
        parts["steps"] = course_steps(self._replayable(), self.courses[-1])
        return plain(parts) | {"warnings": self.warnings, "notices": self.notices}

    def _days(self) -> list[dict[str, Any]]:
        return course_days(self._replayable(), self.courses[-1])

    def _outline(self) -> tuple[list[str], list[Table]]:
        return self._heading(), [day_table(self._replayable(), self.courses[-1], self.dam.units), self.figures_table()]


def replay(
    dam: DamState,
    start: Any,
    end: Any,
    plans: Mapping[ReleaseKind, Any],
    policy: str | None,
    keep_under: float | None,
    progress: Progress | None = None,
) -> FloodReplay:
    if sum(plan is not None for plan in (*plans.values(), policy)) != 1:
        raise InputError(f"Give one of {', '.join(map(option, ReleaseKind))} and {option('policy')}.")
    plan = Plan.OWN if policy is None else policy_named(policy)
    limit = level_to_keep_under(keep_under, [plan])
    flood = PastFlood(dam.adviser(), day_or_moment(dam, start), day_or_moment(dam, end))
    if plan is Plan.OWN:
        course = own_course(flood, plans)
    elif plan is Plan.PROCEDURE:
        course = flood.by_procedure(progress)
    else:
        course = flood.follow(progress) if plan is Plan.FOLLOW else flood.hindsight(limit)
    return FloodReplay(dam, flood, flood, (course,))
