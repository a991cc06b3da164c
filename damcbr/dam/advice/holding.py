"""The water's part in the advice: the chance of passing the danger level, and the release that holds it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.advice.columns import Columns, or_else
from damcbr.dam.advice.inputs import WaterNeeds
from damcbr.dam.advice.least_release import FreeOutflow, Gates, Outlets
from damcbr.dam.projection import Ensemble, Forecast, Outlook, Water
from damcbr.dam.projection.ensemble import quantile
from damcbr.dam.rules import rounded_up
from damcbr.dam.settings import DamSettings
from damcbr.quantities import MAX_GATES

OUTLOOK_DAYS, ALARM_DAYS = 5, 3
# Multiples of the accepted risk. Tomorrow's advice can correct today's, so later days may carry more.
_LATER_RISK = np.linspace(1, 2.5, OUTLOOK_DAYS)
_STRETCHED_RISK, _LARGEST_RISK = 2, 0.9  # what is borne before a limit on the release gives way
_FLOOD_DAYS = 5  # before today, in which the flood's peak is sought
_SURE = 0.05  # the share of the members with a lower peak than the one counted on
_DANGER_CHANCE, _RECORD_CHANCE = 0.2, 0.5  # from which holding the release raises the alarm
# A flood release, at a dam with no gates:
_ORDINARY_DAYS = 14  # the least outflow in so many days is the one to go back to
_KEPT_INFLOW = 0.4  # this share of the inflow still passes
_AS_ADVISED, _AS_ADVISED_BY_FORECAST = (0.25, 1.5), (0.05, 5.0)  # a risk, and a multiple of the release for it


@dataclass(frozen=True, eq=False)
class Holding:
    """`windows` are the record's own. With `decided`, a row's own release was read with its level."""

    water: Water
    settings: DamSettings
    windows: Columns
    by_flow: bool
    forecast: Forecast | None = None  # else the kept ones
    decided: bool = False

    def ensembles(self, at: np.ndarray, days: Columns, leads: int = OUTLOOK_DAYS) -> Iterator[Ensemble]:
        """For these rows, with the readings of `days`. It is the rise that shows the inflow, and not the level."""
        level = or_else(self.windows["level"][at] + (days["rise"] - self.windows["rise"][at]), days["level"])
        for ensemble in self.water.ensembles(
            at, leads, self.forecast, level=level, rain=days["rain"], inflow=days["inflow"], decided=self.decided
        ):
            yield replace(ensemble, level=days["level"][ensemble.places])

    def forecast_on(self, at: int) -> Forecast:
        return self.forecast or self.water.kept_forecast([at], OUTLOOK_DAYS)

    def flows(self, at: np.ndarray, level: np.ndarray, release: np.ndarray) -> np.ndarray:
        """The outflow and the spill that each row's release means, as (2, row)."""
        flows = np.full((2, len(at)), np.nan)
        if self.by_flow:
            flows[0] = release
            return flows
        for period, places in self.water.periods(at):
            held = period.release(at[places], self.decided)
            flows[:, places] = held.through(period.physics, level[places], release[places])
        return flows

    def can_plan(self, ensemble: Ensemble) -> bool:
        return ensemble.physics.balanced if self.by_flow else ensemble.physics.gates_effect_known

    def outlook(self, ensemble: Ensemble, release: np.ndarray) -> Outlook:
        """Under a steady release as (…, row), where its effect is known; else as if nothing changed."""
        if not self.can_plan(ensemble):
            return ensemble.route()
        plan = np.nan_to_num(release)[..., None]
        return ensemble.route(outflow=plan) if self.by_flow else ensemble.route(gates=plan)

    def needs(self, at: np.ndarray, days: Columns, open_now: np.ndarray, alarm_level: np.ndarray) -> WaterNeeds:
        """A move recorded since the reading (`open_now`) changes the chance of danger, but not the need."""
        danger, held = self.settings.danger_level, days["held"]
        least, chance, enough = np.full((3, len(at)), np.nan)
        needless, unknown, over_safe_flow, at_safe_flow, at_flood = np.zeros((5, len(at)), bool)
        for whole in self.ensembles(at, days, ALARM_DAYS if danger is None else OUTLOOK_DAYS):
            ensemble = whole[np.flatnonzero(np.isfinite(whole.level + whole.gain[:, 0, 0]))]
            if not len(rows := ensemble.places):
                continue
            chances = self.outlook(ensemble, open_now[rows]).chance_of_passing(alarm_level[rows])
            chance[rows] = chances[:, ALARM_DAYS - 1]
            if danger is None:
                continue
            if (open_now[rows] != held[rows]).any():
                chances = self.outlook(ensemble, held[rows]).chance_of_passing(danger)
            if self.can_plan(ensemble):
                needless[rows] = chances[:, ALARM_DAYS - 1] == 0
                least[rows], at_flood[rows], at_safe_flow[rows], over_safe_flow[rows] = self._least(ensemble, at[rows])
            elif not self.by_flow:  # all that is known is whether the open gates will do
                unknown[rows] = (chances > self._risks()).any(axis=-1)
                least[rows] = np.where(unknown[rows], np.nan_to_num(held[rows]) + 1, np.nan)
        if self.by_flow and danger is not None:
            enough = self._after_a_flood_release(at, days, danger)
        return WaterNeeds(
            least,
            chance,
            needless,
            real_chance=_RECORD_CHANCE if danger is None else _DANGER_CHANCE,
            capacity=(self.settings.outlet_capacity or np.nan) if self.by_flow else np.nan,
            enough=enough,
            effect_unknown=unknown,
            stops_at_flood=at_flood,
            stops_at_safe_flow=at_safe_flow,
            over_safe_flow=over_safe_flow,
        )

    def _risks(self, times: float = 1) -> np.ndarray:
        return np.minimum(times * self.settings.accepted_risk * _LATER_RISK, _LARGEST_RISK)

    def _outlets(self, ensemble: Ensemble, danger: float) -> Outlets:
        if self.by_flow:
            return FreeOutflow(ensemble, danger)
        return Gates(ensemble, danger, np.unique(rounded_up(np.arange(MAX_GATES + 1), self.settings)))

    def _least(self, ensemble: Ensemble, at: np.ndarray) -> tuple[np.ndarray, ...]:
        """The release; where the flood's peak or the safe flow holds it back; and where it passes the safe flow."""
        danger = self.settings.danger_level or 0.0
        outlets, peak = self._outlets(ensemble, danger), self._flood_peak(ensemble, at, danger)
        # Gates seldom pass just the peak, so the step above it is taken only if the one below would not do.
        most = outlets.passing(peak)
        wanted, bare = (outlets.holding(risks, most + 1) for risks in (self._risks(), self._risks(_STRETCHED_RISK)))
        least = np.minimum(wanted, bare.clip(outlets.within(peak).clip(max=most), most))
        safe = outlets.within(self.settings.safe_flow or np.inf)
        at_safe_flow = (bare <= safe) & (safe < least)
        least = np.where(at_safe_flow, safe, least)
        return least, (least < wanted) & ~at_safe_flow, at_safe_flow, least > safe

    def _flood_peak(self, ensemble: Ensemble, at: np.ndarray, danger: float) -> np.ndarray:
        """What the flood has brought or is all but sure to bring. To release more would be worse than no dam."""
        coming = quantile(ensemble.inflow.max(axis=-1, keepdims=True), _SURE)[:, 0]
        excess = -ensemble.room(danger)
        # Above the danger level there must be enough to bring the level down again.
        lowering = np.where(excess > 0, quantile(ensemble.inflow, 0.5)[:, 0] + excess / OUTLOOK_DAYS, 0)
        so_far = np.fmax.reduce(self.water.inflow_before(at, _FLOOD_DAYS), axis=1)
        return np.fmax.reduce([so_far, ensemble.inflow_now, coming, lowering])

    def _after_a_flood_release(self, at: np.ndarray, days: Columns, danger: float) -> np.ndarray:
        """Where the outflow held is one that the danger level called for, the ordinary outflow; else NaN.

        A vote in m³/s counts from the outflow held, so it would go on with a flood release and empty the pool. The test
        rests on yesterday, so that more water today never lowers the advice.
        """
        # Yesterday's advice may have rested on a forecast that was not kept, and so have asked for far more.
        is_typed = self.forecast is not None and self.forecast.issued is None
        risk, times = _AS_ADVISED_BY_FORECAST if is_typed else _AS_ADVISED
        rows, again = np.unique(at, return_inverse=True)
        called_for = np.zeros(len(rows))
        for yesterday in self.water.ensembles(np.maximum(rows - 1, 0), OUTLOOK_DAYS):
            if yesterday.physics.balanced:
                called_for[yesterday.places] = FreeOutflow(yesterday, danger).holding(
                    np.full(OUTLOOK_DAYS, risk), np.array(np.inf)
                )
        lately = self.windows["held"][np.maximum(rows[:, None] - np.arange(_ORDINARY_DAYS), 0)]
        ordinary = np.fmax(np.fmin.reduce(lately, axis=1)[again], _KEPT_INFLOW * days["inflow"])
        return np.where((at > 0) & (days["held"] <= times * called_for[again]), ordinary, np.nan)
