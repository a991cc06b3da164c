"""The water's part in the advice: the chance of passing the danger level, and the release that holds it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from damcbr.dam.advice.flood_release import most_gates_at, ordinary_gates, ordinary_outflow
from damcbr.dam.advice.inputs import Limit, Now, WaterNeeds
from damcbr.dam.advice.least_release import OUTLOOK_DAYS, FreeOutflow, Gates, Outlets
from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.columns import Columns, rows_of
from damcbr.dam.projection import Ensemble, Forecast, Outlook, Water
from damcbr.dam.projection.ensemble import quantile
from damcbr.dam.rating import Rating
from damcbr.dam.settings import DamSettings

ALARM_DAYS = 3
# Multiples of the accepted risk. Tomorrow's advice can correct today's, so later days may carry more.
_LATER_RISK = np.linspace(1, 2.5, OUTLOOK_DAYS)
_STRETCHED_RISK, _LARGEST_RISK = 2, 0.9  # what is borne before a limit on the release gives way
_CLOSING_RISK = np.where(np.arange(OUTLOOK_DAYS) < ALARM_DAYS, 0.5, 1)  # so that no gate is shut just before a storm
_EVEN_CHANCE = 0.5
_FLOOD_DAYS = 5  # before today, in which the flood's peak is sought
_SURE = 0.05  # the share of the members with a lower peak than the one counted on
_PEAK_AIMED_AT = 0.7  # of the flood's
_DANGER_CHANCE, _RECORD_CHANCE = 0.2, 0.5  # from which holding the release raises the alarm


@dataclass(frozen=True, eq=False)
class Holding:
    """`windows` are the record's own."""

    water: Water
    settings: DamSettings
    windows: Columns
    by_flow: bool
    forecast: Forecast | None = None  # else the kept ones
    now: Now = field(default_factory=Now)

    @property
    def decided(self) -> bool:
        """Whether a row's own release was read with its level."""
        return self.now.water is not None

    def ensembles(self, at: np.ndarray, days: Columns, leads: int = OUTLOOK_DAYS) -> Iterator[Ensemble]:
        """For these rows, with the readings of `days`. It is the rise that shows the inflow, and not the level."""
        more_rise = days["rise"] - otherwise(np.full(len(at), self.now.day_rise), self.windows["rise"][at])
        if np.nan_to_num(more_rise).any():
            for period, places in self.water.periods(at):
                if not period.physics.balanced:  # there a larger rise may foretell a fall, and lower the advice
                    more_rise[places] = 0
        level = otherwise(self.windows["level"][at] + more_rise, days["level"])
        present = self.now.present if self.decided else None
        for ensemble in self.water.ensembles(
            at, leads, self.forecast, level=level, rain=days["rain"], inflow=days["inflow"], present=present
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
            held = self.now.present.release or period.release(at[places], self.decided)
            flows[:, places] = held.through(period.physics, level[places], release[places])
        return flows

    def rating(self, at: int, level: float) -> Rating:
        return Rating.of(self.water, at, level, decided=self.decided, held=self.now.present.release)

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
        needless, limit = np.zeros(len(at), bool), np.full(len(at), Limit.NONE)
        # The alarm alone needs fewer days, but one day's advice goes on to the whole outlook, and one fit serves both.
        for whole in self.ensembles(at, days, ALARM_DAYS if danger is None and len(at) > 1 else OUTLOOK_DAYS):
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
                least[rows], limit[rows] = self._least(ensemble, at[rows], held[rows], danger)
                enough[rows] = self._after_a_flood(at[rows], rows_of(days, rows), danger)
            elif not self.by_flow:  # all that is known is whether the open gates will do
                too_few = rows[(chances > self._risks()).any(axis=-1)]
                step = np.where(self._is_drawing_down(at, days), 0, 1)
                least[too_few] = np.nan_to_num(held[too_few]) + step[too_few]
                limit[too_few] = Limit.EFFECT_UNKNOWN
        real_chance = _RECORD_CHANCE if danger is None else _DANGER_CHANCE
        capacity = (self.settings.outlet_capacity or np.nan) if self.by_flow else np.nan
        enough[days["level"] > days["rule_curve"]] = np.nan  # there, to lower the pool is the owner's wish
        return WaterNeeds(least, chance, needless, real_chance, capacity, enough, limit)

    @property
    def accepted_chance(self) -> float:
        """Of passing the danger level within the alarm's days."""
        return float(self._risks()[ALARM_DAYS - 1])

    def _is_drawing_down(self, at: np.ndarray, days: Columns) -> np.ndarray:
        """With no rain forecast. An outlook that cannot see what gates do would else ask for one more every day."""
        rain = (self.forecast or self.water.kept_forecast(at, OUTLOOK_DAYS)).amounts("rain", len(at), OUTLOOK_DAYS)
        return (days["held"] > 0) & (days["rise"] < 0) & ~(rain > 0).any(axis=1)

    def _after_a_flood(self, at: np.ndarray, days: Columns, danger: float) -> np.ndarray:
        """The most that the vote may go on with."""
        about = self.water, self.windows, at, days["held"], danger
        if self.by_flow:
            return ordinary_outflow(*about, by_forecast=self.forecast is not None and self.forecast.issued is None)
        ordinary = ordinary_gates(*about, self._risks(_CLOSING_RISK))
        return np.fmin(ordinary, most_gates_at(self.windows, at, days["level"]))

    def _risks(self, times: np.ndarray | float = 1) -> np.ndarray:
        return np.minimum(times * self.settings.accepted_risk * _LATER_RISK, _LARGEST_RISK)

    def _outlets(self, ensemble: Ensemble, danger: float) -> Outlets:
        return FreeOutflow(ensemble, danger) if self.by_flow else Gates(ensemble, danger, self.settings)

    def _least(
        self, ensemble: Ensemble, at: np.ndarray, held: np.ndarray, danger: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The release, and the limit that it meets."""
        outlets, (peak, likely_peak) = self._outlets(ensemble, danger), self._flood_peaks(ensemble, at, danger)
        aim, most = outlets.within(_PEAK_AIMED_AT * peak), outlets.passing(peak)
        utmost = outlets.passing(likely_peak)
        wanted, bare = outlets.holding(self._risks(), utmost + 1), outlets.holding(self._risks(_STRETCHED_RISK), most)
        least = np.minimum(wanted, bare.clip(aim).clip(max=most))
        # To wait until the flood is sure is safe only if the outlets could then catch up.
        least = np.maximum(least, outlets.in_time(np.full(OUTLOOK_DAYS, self.settings.accepted_risk), utmost))
        if not self.by_flow:  # the flood's peak limits an increase, and is no reason to close
            least = np.maximum(least, outlets.holding(self._risks(_CLOSING_RISK), np.nan_to_num(held)))
        limit, most = np.where(least < wanted, Limit.FLOOD_PEAK, Limit.NONE), np.maximum(most, least)
        if not self.settings.safe_flow:
            return least, limit
        safe, first = outlets.within(self.settings.safe_flow), self._risks(_STRETCHED_RISK)[0]
        will_do = outlets.holding(np.linspace(first, max(first, _EVEN_CHANCE), OUTLOOK_DAYS), most + 1) <= safe
        limit = np.select([least <= safe, will_do], [limit, Limit.SAFE_FLOW], Limit.SAFE_FLOW_PASSED)
        return np.where(limit == Limit.SAFE_FLOW, safe, least), limit

    def _flood_peaks(self, ensemble: Ensemble, at: np.ndarray, danger: float) -> list[np.ndarray]:
        """What the flood is all but sure to bring, and is likely to. To release more would be worse than no dam."""
        coming = ensemble.inflow.max(axis=-1, keepdims=True)
        excess = -ensemble.room(danger)
        # Above the danger level there must be enough to bring the level down again.
        lowering = np.where(excess > 0, quantile(ensemble.inflow, 0.5)[:, 0] + excess / OUTLOOK_DAYS, 0)
        so_far = np.fmax.reduce(self.water.inflow_before(at, _FLOOD_DAYS), axis=1)
        known = np.fmax.reduce([so_far, ensemble.inflow_now, lowering])
        return [np.fmax(known, quantile(coming, share)[:, 0]) for share in (_SURE, _EVEN_CHANCE)]
