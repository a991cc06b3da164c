"""All that is learned at one refit, and the ensembles of the rows on which it is in force."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from damcbr.cbr import make_index
from damcbr.dam.arrays import otherwise
from damcbr.dam.projection.ensemble import Ensemble
from damcbr.dam.projection.forecasts import (
    AS_GIVEN,
    MAX_DAYS,
    MEMBERS,
    NORMAL_SCORES,
    Forecast,
    KeptForecasts,
    Trust,
    default_trust,
    persistence,
)
from damcbr.dam.projection.hydraulics import FlowTiming, Hydraulics
from damcbr.dam.projection.inflow import InflowModel
from damcbr.dam.projection.physics import Physics, fit_physics
from damcbr.dam.projection.present import Present
from damcbr.dam.projection.releases import Release, Releases
from damcbr.dam.projection.series import Series, following
from damcbr.dam.projection.state import SOIL_SPAN, Balance, State

if TYPE_CHECKING:
    from damcbr.cbr.index import Index

_WINDOW = 4400  # days with a level, about twelve years
_FLOOD_RECESSION = 0.6  # of the day before
_CHANCE_SHARE = 0.25  # of the error that the precedents have in common; the rest corrects the regression
_NORMAL_ERROR = 1.25  # the standard deviation of a normal error whose mean size is 1


class Period:
    """Learns from the rows before `start`, and serves those from there up to `stop`.

    With `by_gates`, spot values are not balanced through a learned pool: the level is regressed on the gates instead.
    """

    def __init__(
        self,
        series: Series,
        hydraulics: Hydraulics,
        kept: dict[str, KeptForecasts],
        start: int,
        stop: int,
        by_gates: bool = False,
        like: "Period | None" = None,
    ) -> None:
        measured = np.flatnonzero(np.isfinite(series.level[:start]))
        self.first = int(measured[-_WINDOW]) if len(measured) > _WINDOW else 0
        self._series, self._count, self._kept = series[self.first : stop], start - self.first, kept
        past = self._series[: self._count]
        self._like = like if like and past.equals(like._series[: like._count]) else None
        self.physics: Physics = self._like.physics if self._like else fit_physics(past, hydraulics)
        if by_gates and self.physics.timing.flows == FlowTiming.SPOT and not hydraulics.has_pool:
            self.physics = replace(self.physics, balanced=False)
        self._trust: dict[tuple[str, int], Trust] = {}

    @cached_property
    def balance(self) -> Balance:
        """Its rows count from `first`."""
        return Balance(self._series, self.physics, self._releases)

    def trust(self, quantity: str, lead: int) -> Trust:
        """In forecasts of "rain" or "inflow", or in today's rain as a forecast ("today"). Leads count from 0."""
        if (quantity, lead) not in self._trust:
            past, usual = self._series[: self._count], self._usual_rain[: self._count]
            came = following(past.rain, lead + 1)[:, lead]
            if quantity == "today":
                trust = persistence(lead).updated(past.rain, usual, came)
            else:
                if quantity == "inflow":
                    came, usual = following(past.inflow, lead + 1)[:, lead], 0 * usual
                forecast = self._kept[quantity].known(self.first + np.arange(self._count), lead + 1)[0][:, lead]
                trust = default_trust(quantity, lead).updated(forecast, usual, came)
            self._trust[quantity, lead] = trust
        return self._trust[quantity, lead]

    def release(self, rows: np.ndarray, decided: bool) -> Release:
        return (self._releases.decided if decided else self._releases.at_reading)[rows - self.first]

    def ensemble(
        self,
        places: np.ndarray,
        rows: np.ndarray,
        state: State,
        forecast: Forecast,
        leads: int,
        decided: bool,
        releases: np.ndarray | None = None,
    ) -> Ensemble:
        """`releases` are the gates and the outflow from today's on, as (2, day, row), where they are not held."""
        release, state = self.release(rows, decided), self._with_rain(state)
        if releases is None:
            releases = np.array([release.gates, release.outflow])[:, None].repeat(leads + 1, axis=1)
        traces = self._traces(leads)
        _, once, again = np.unique(rows, return_index=True, return_inverse=True)
        precedents = self._precedents(state.likeness[once])[again]

        rain = self._rain(state, forecast, precedents, leads)
        errors = np.where(precedents < 0, _NORMAL_ERROR * NORMAL_SCORES[-1], traces[:, precedents])
        errors -= _CHANCE_SHARE * np.sort(errors)[..., MEMBERS // 2, None]
        gain = self._model.members(state, rain, errors, releases)
        if self.physics.balanced:
            self._heed_inflow(forecast, gain)

        inflow_now = self.balance.inflows(state)[0] if self.physics.balanced else np.full(len(rows), np.nan)
        return Ensemble(
            places,
            self.physics,
            state.level,
            inflow_now,
            np.full(len(rows), np.nan),
            release,
            np.where(precedents < 0, -1, precedents + self.first),
            np.moveaxis(np.broadcast_to(rain, gain.shape), 0, -1),
            np.moveaxis(gain, 0, -1),
        )

    def ensemble_now(
        self, places: np.ndarray, rows: np.ndarray, state: State, forecast: Forecast, leads: int, present: Present
    ) -> Ensemble:
        if present.share_of_day < 1:
            state = state.begun(self.balance.state[np.maximum(rows - self.first - 1, 0)], present.share_of_day)
        inflow = np.full(len(rows), present.inflow if self.physics.balanced else np.nan)
        if np.isfinite(inflow).any():
            state = self.balance.with_at_least(state, inflow)
        ensemble = self.ensemble(places, rows, state, forecast, leads, decided=True)
        release = present.release[np.zeros(len(rows), int)] if present.release else ensemble.release
        return replace(ensemble, present_inflow=inflow, release=release)

    @cached_property
    def _releases(self) -> Releases:
        return Releases.of(self._series, self.physics)

    @cached_property
    def _model(self) -> InflowModel:
        return self._like._model if self._like else InflowModel(self.balance, self._count)

    @cached_property
    def _cases(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self._model.leads(1)[0].errors))

    @cached_property
    def _index(self) -> "Index":
        return make_index().fit(self.balance.state.likeness[self._cases])

    @cached_property
    def _usual_rain(self) -> np.ndarray:
        state = self.balance.state
        return (state.usual_rain + state.soil * 2 / (SOIL_SPAN + 1)) / 2

    @cached_property
    def _rain_of_a_surge(self) -> float:
        """The mm of rain that have gone with each unit of it."""
        past = self.balance.state[: self._count]
        surge = self.balance.surge(past)
        is_large = np.isfinite(past.rain) & (surge > past.usual_inflow)
        return float(np.median(past.rain[is_large] / surge[is_large])) if is_large.any() else 0.0

    def _with_rain(self, state: State) -> State:
        """In a storm the level is often read before the rain is. A surge shows that the day is no usual one."""
        if not np.isnan(state.rain).any():
            return state
        wettest = np.fmax.reduce(self._series.rain[: self._count], initial=0)
        implied = np.minimum(self._rain_of_a_surge * self.balance.surge(state), wettest)
        return replace(state, rain=otherwise(state.rain, np.maximum(implied, state.usual_rain)))

    def _precedents(self, likeness: np.ndarray) -> np.ndarray:
        if not len(self._cases):
            return np.full((len(likeness), MEMBERS), -1)
        _, found = self._index.query(likeness, MEMBERS)
        return np.where(found < 0, -1, self._cases[found])

    def _traces(self, leads: int) -> np.ndarray:
        """Each earlier row's errors, as (lead, row). Over a gap, its last error goes on."""
        traces = np.zeros((leads, self._count + 1))  # the last column stands for no precedent
        for number, lead in enumerate(self._model.leads(leads)):
            traces[number, :-1] = otherwise(lead.errors, traces[number - 1, :-1])
        return traces

    def _heed_inflow(self, forecast: Forecast, gain: np.ndarray) -> None:
        """Let a forecast of inflow replace the members. Where it ends, its flood recedes and does not vanish."""
        foretold = np.zeros(gain.shape[1], dtype=bool)
        for lead, amount in enumerate(forecast.amounts("inflow", gain.shape[1], len(gain)).T):
            gain[lead, foretold] = np.maximum(gain[lead, foretold], _FLOOD_RECESSION * gain[lead - 1, foretold])
            if (given := np.isfinite(amount)).any():
                trust = AS_GIVEN if forecast.certain else self.trust("inflow", lead)
                gain[lead, given] = trust.members(amount[given], np.zeros(1), lead)
                foretold |= given

    def _rain(self, state: State, forecast: Forecast, precedents: np.ndarray, leads: int) -> np.ndarray:
        """As (lead, row, member); with one member, if all have the same."""
        amounts = forecast.amounts("rain", len(precedents), leads).T
        if forecast.certain and np.isfinite(amounts).all():
            return amounts[..., None]
        past = slice(self._count)
        after = following(otherwise(self.balance.state.rain[past], self._usual_rain[past]), MAX_DAYS)
        today = otherwise(state.rain, state.usual_rain)
        rain = np.empty((leads, *precedents.shape))
        for lead, amount in enumerate(amounts):
            followed = otherwise(np.append(after[:, lead], np.nan)[precedents], state.usual_rain[:, None])
            given = np.isfinite(amount)
            if not given.all():
                rain[lead] = self.trust("today", lead).members(today, followed, lead)
            if given.any():
                trust = AS_GIVEN if forecast.certain else self.trust("rain", lead)
                rain[lead, given] = trust.members(amount[given], followed[given], lead)
        return rain
