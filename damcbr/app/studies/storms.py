"""The storms that What-if offers on a day: kept forecasts, past floods, and an example to start from."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from damcbr.app.dam import Dam
from damcbr.app.studies.scenarios import storm_of
from damcbr.dam.record import water_column
from damcbr.dam.studies.kept import kept_scenarios
from damcbr.dam.studies.past_storms import past_storms
from damcbr.dam.studies.plans import ReleaseKind, usable_kinds
from damcbr.dam.studies.scenario import Scenario
from damcbr.present.studies.scenarios import flood_name, kept_name
from damcbr.present.text.sentences import text_of
from damcbr.quantities import INFLOW, RAIN

_EXAMPLE_MM = (40, 80, 30, 10, 0)
_EXAMPLE_SHARES = np.array([0.6, 1, 0.7, 0.5, 0.4])  # of an inflow that is passed on one day in a hundred


@dataclass(frozen=True)
class Offer:
    storms: dict[str, Scenario]  # by name
    example: Scenario
    kinds: list[ReleaseKind]  # that a plan can be given in
    why_no_plans: str


def offer(dam: Dam, day: date) -> Offer:
    record = dam.record
    physics = record.water.physics(record.position(day))
    quantity = INFLOW if physics.balanced and water_column(record.days) == INFLOW.name else RAIN
    storms = {kept_name(kept): kept for kept in kept_scenarios(record, day)}
    storms |= {flood_name(storm, dam.units): storm for storm in past_storms(record, day, as_inflow=physics.balanced)}
    example = _EXAMPLE_MM if quantity is RAIN else np.round(_EXAMPLE_SHARES * record.days.inflow.quantile(0.99))
    why = text_of(physics.request)
    return Offer(storms, storm_of(day, quantity, example), usable_kinds(physics), why)


def taken_as(storm: Scenario, taken: Scenario, scale: float) -> Scenario:
    """A forecast that was taken from the kept ones keeps its age, and a past flood its name."""
    if taken.source and storm.quantity is taken.quantity:
        return replace(storm, source=replace(taken.source, scale=taken.source.scale * scale))
    return replace(storm, issued=taken.issued) if storm.is_forecast else storm
