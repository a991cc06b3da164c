"""The outlook from one day, under a storm or a forecast and a plan."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from damcbr.dam.projection import reach
from damcbr.dam.projection.ensemble import Ensemble, Outlook
from damcbr.dam.projection.forecasts import MAX_DAYS, Forecast
from damcbr.dam.projection.physics import Physics
from damcbr.dam.projection.water import Water
from damcbr.dam.reservoir.hydraulics import Hydraulics
from damcbr.dam.studies.checks import checked
from damcbr.errors import InputError
from damcbr.notices import Code, Notice

_USUAL_DAYS = 5


@dataclass(frozen=True, eq=False)
class Projection:
    """From one row's reading, and the gates that the row leaves open. Day i of a plan ends i + 1 days later."""

    water: Water
    row: int

    def __post_init__(self) -> None:
        if np.isnan(self.water.series.level[self.row]):
            day = self.water.dates[self.row]
            raise InputError(
                f"The level on {day:%Y-%m-%d} is unknown, so it cannot be projected. Choose a day with a level."
            )

    @property
    def physics(self) -> Physics:
        return self.water.physics(self.row)

    @property
    def gates_effect_known(self) -> bool:
        return self.physics.gates_effect_known

    def ensemble(self, days: int, forecast: Forecast | None = None) -> Ensemble:
        if not 1 <= days <= MAX_DAYS:
            raise InputError(f"The plan has {days} days. Give 1 to {MAX_DAYS}.")
        if forecast and forecast.certain and forecast.inflow is not None and not self.physics.balanced:
            raise self.physics.unknown_effect("an inflow")
        (ensemble,) = self.water.ensembles([self.row], days, forecast, decided=True)
        return ensemble

    def project(
        self,
        rain: ArrayLike | None = None,
        gates: ArrayLike | None = None,
        *,
        inflow: ArrayLike | None = None,
        opening: ArrayLike | None = None,
        outflow: ArrayLike | None = None,
        forecast: Forecast | None = None,
        days: int | None = None,
    ) -> Outlook:
        """`rain` (mm) or `inflow` (m³/s) is a storm that is taken as given; without one, the forecast counts.

        With no plan the release is held. With a plan as (plans, days), the outlook has a row for each plan.
        """
        plan = checked(rain=rain, inflow=inflow, gates=gates, opening=opening, outflow=outflow)
        length = next((values.shape[-1] for values in plan.values()), _USUAL_DAYS if days is None else days)
        if storm := {kind: plan.pop(kind) for kind in ("rain", "inflow") if kind in plan}:
            if any(values.ndim > 1 for values in storm.values()):
                raise InputError("The storm is a table. Give one number for each day.")
            forecast = Forecast(storm.get("rain"), storm.get("inflow"), certain=True)
        routed = self.ensemble(length, forecast).route(**{kind: values[..., None, :] for kind, values in plan.items()})
        return Outlook(*(members[..., 0, :, :] for members in (routed.levels, routed.inflows, routed.outflows)))

    def notices(self, rain: ArrayLike | None = None, gates: ArrayLike | None = None, **more: Any) -> tuple[Notice, ...]:
        """What the record cannot vouch for in the outlook that `project` gives for the same arguments."""
        outlook, physics = self.project(rain, gates, **more), self.physics
        past, level = self.water.series[: self.row % len(self.water.series) + 1], outlook.level
        period = self.water.period(self.row)
        plans = [np.asarray(plan) for plan in (gates, more.get("opening"), more.get("outflow")) if plan is not None]
        found = [
            *physics.bottom.notices(past.level[-1], level, sum(plans, outlook.outflow) > 0),
            *physics.notices,
            *reach.gates_held(past, physics),
            *reach.short_record(period.balance.came[: len(past) - period.first]),
        ]
        if more.get("inflow") is not None and not physics.has_outflow:
            found.append(Notice(Code.OTHER_OUTFLOW_UNKNOWN))
        if rain is None and more.get("inflow") is None:
            forecast = more.get("forecast") or self.water.kept_forecast([self.row], level.shape[-1])
            rain = forecast.amounts("rain", 1, level.shape[-1])[0]
            found += forecast.notices(self.water.dates[self.row])
        if rain is not None:
            rain = np.atleast_1d(np.asarray(rain, float))
            top = outlook.inflow_high.reshape(-1, len(rain))[0]  # the same under every plan
            found += [*reach.storm_beyond(past, rain), *reach.storm_understated(self.water, len(past) - 1, rain, top)]
        if gates is not None:
            found += reach.gates_beyond(past, np.asarray(gates, float))
        if plans:
            higher = np.maximum(level, np.insert(level, 0, past.level[-1], axis=-1)[..., :-1])
            found += reach.release_beyond(past, higher.ravel(), outlook.outflow.ravel(), physics.capacity)
        return (*found, *reach.levels_beyond(past, level))

    def warnings(self, rain: ArrayLike | None = None, gates: ArrayLike | None = None, **more: Any) -> tuple[str, ...]:
        """The notices in words."""
        from damcbr.present.text.sentences import texts_of

        return tuple(texts_of(self.notices(rain, gates, **more)))


def fit_projection(
    days: pd.DataFrame, hydraulics: Hydraulics | None = None, forecasts: pd.DataFrame | None = None
) -> Projection:
    """For the days after the last row of `days`, which has a row for every day."""
    return Projection(Water(days, hydraulics, forecasts), len(days) - 1)
