"""The storms that What-if offers on a day: kept forecasts, past floods, and an example to start from."""

from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from damcbr.app.dam import Dam
from damcbr.app.studies.scenarios import start_at
from damcbr.dam.history.history import DAY, moment_at
from damcbr.dam.record import water_column
from damcbr.dam.studies.kept import kept_scenarios
from damcbr.dam.studies.past_storms import past_storms
from damcbr.dam.studies.plans import ReleaseKind, usable_kinds
from damcbr.dam.studies.scenario import Scenario
from damcbr.present.studies.scenarios import flood_name, kept_name
from damcbr.present.text.sentences import text_of

_STEPS = (DAY, 12, 6, 3, 1)  # hours
_PLAN_STEP = 6  # hours
_EXAMPLE_MM = (40, 80, 30, 10, 0)
_EXAMPLE_SHARES = np.array([0.6, 1, 0.7, 0.5, 0.4])  # of an inflow that is passed on one day in a hundred
_RECEDING_SHARES = np.array([1, 0.7, 0.5, 0.4, 0.3])  # of the present inflow, so the example ends no flood that is on


@dataclass(frozen=True)
class StormOffer:
    storms: dict[str, Scenario]  # by name
    example: Scenario
    kinds: list[ReleaseKind]  # that a plan can be given in
    why_no_plans: str
    steps: list[float]  # the hours that a typed value may cover
    start: datetime
    is_timed: bool
    release_now: dict[ReleaseKind, float]  # in the kinds in which it is known
    kind: ReleaseKind  # that a new plan is given in

    @property
    def plan_step(self) -> float:
        """The hours that each value of a new plan covers."""
        return _PLAN_STEP if _PLAN_STEP in self.steps else DAY


def offer(dam: Dam, when: date) -> StormOffer:
    start, days = start_at(dam, when), dam.record.days
    physics, day = start.physics, start.until.date()
    storms = {kept_name(kept): kept for kept in kept_scenarios(start)}
    storms |= {flood_name(storm, dam.units): storm for storm in past_storms(start)}
    example = Scenario.of(day, "rain", _EXAMPLE_MM)
    if physics.balanced and water_column(days) == "inflow":
        inflow = np.fmax(_EXAMPLE_SHARES * days.inflow.quantile(0.99), _RECEDING_SHARES * start.state.inflow[0])
        example = Scenario.of(day, "inflow", inflow.round())
    steps = sorted({start.step, *(hours for hours in _STEPS if hours % start.step == 0)}, reverse=True)
    now = {kind: float(getattr(start.state.now, kind)[0]) for kind in ReleaseKind}
    return StormOffer(
        storms=storms,
        example=example,
        kinds=usable_kinds(physics),
        why_no_plans=text_of(physics.request),
        steps=steps,
        start=moment_at(start.hours),
        is_timed=start.is_timed,
        release_now={kind: amount for kind, amount in now.items() if np.isfinite(amount)},
        kind=ReleaseKind.OUTFLOW if start.is_timed else ReleaseKind.GATES,
    )
