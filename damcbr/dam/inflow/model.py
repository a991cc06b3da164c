"""The inflow's futures, from a record and the forecasts."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.inflow.blending import believed, believed_inflow, continued
from damcbr.dam.inflow.cases import STORM_STEPS, Precedents, own_cases, simulated_cases
from damcbr.dam.inflow.catchment import Catchment
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.futures import MEMBERS, Futures
from damcbr.dam.inflow.integral import carried_on, filled
from damcbr.dam.inflow.moments import Flows, Moments
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.response import Response
from damcbr.dam.inflow.retrieval import Library
from damcbr.dam.inflow.spread import normal_draws, widened
from damcbr.dam.inflow.trust import Trust, trust_in
from damcbr.dam.inflow.windows import Windows, windows_for

_BATCH = 32  # rows; more would not stay in the processor's cache
_RUNOFF_DRAWS = normal_draws(79)
_UPSTREAM_HOURS = 6.0
_STORM_HOURS = 24  # in which it fades that the present storm is stronger or weaker than a precedent's


class InflowModel:
    """Learns from `past` when it is first asked. `upstream_hours` is the travel time until the record shows one."""

    def __init__(self, past: Catchment, kept: Forecasts, upstream_hours: float | None = None) -> None:
        self._past, self._kept = past, kept
        self._upstream_hours = _UPSTREAM_HOURS if upstream_hours is None else upstream_hours
        # Two threads may learn the same thing, but neither changes what the other has stored.
        self._learned: dict[tuple[Windows, bool], tuple[Response, Library]] = {}
        self._trusts: dict[str, Trust] = {}

    def members(
        self,
        recent: Catchment,
        rows: np.ndarray,
        edges: np.ndarray,
        forecasts: Forecasts,
        asked: np.ndarray,
        *,
        inflow: np.ndarray | None = None,
        rain: np.ndarray | None = None,
    ) -> Futures:
        """The futures of these rows of `recent`, with the forecasts that were known at the times `asked`.

        Where they are finite, `inflow` replaces a row's own, and `rain` the mm of its last 24 hours.
        """
        windows, shape = windows_for(tuple(edges.tolist())), (len(rows), MEMBERS, len(edges))
        futures = Futures(edges, np.empty(shape), np.empty(shape), np.empty(shape[:2]))
        if not len(rows):
            return futures
        typed = (np.nan if values is None else values for values in (inflow, rain))
        moments = Flows(recent).moments(rows, windows, self._flows.climate, *typed)
        for gauged in set(moments.gauged.tolist()):
            places = np.flatnonzero(moments.gauged == gauged)
            for batch in np.split(places, range(_BATCH, len(places), _BATCH)):
                told = {
                    quantity: forecasts.expected(quantity, recent.hours[rows[batch]], asked[batch], edges, MEMBERS)
                    for quantity in ("rain", "upstream", "inflow")
                    if quantity in forecasts
                }
                part = self._futures(moments[batch], windows, gauged, told, forecasts.certain)
                futures.inflow[batch], futures.rain[batch] = part.inflow, part.rain
                futures.precedents[batch] = part.precedents
        return futures

    def _futures(
        self, moments: Moments, windows: Windows, gauged: bool, told: dict[str, np.ndarray], certain: bool
    ) -> Futures:
        """The futures of moments whose rain is all gauged, or all unknown. `told` has the forecast of each quantity."""
        edges, predictors = windows.edges, Predictors(moments if gauged else moments.without_rain(), windows)
        response, library = self._learn(windows, gauged)
        precedents = library.precedents(predictors)

        rain, shed, rain_told = _rain_of(precedents, predictors), np.array(1.0), np.array(False)
        if "rain" in told:
            forecast = told["rain"] / windows.widths
            if not certain:
                forecast = believed(forecast, rain, edges, self._trust("rain").at(edges))
            rain = otherwise(forecast, rain)
            # Calm precedents have small errors, which say nothing of how much a told storm sheds.
            shed = np.where(np.isnan(forecast), 1, np.exp(library.runoff_spread * _RUNOFF_DRAWS))
            if gauged:
                rain_told = np.isfinite(forecast[:, :1])
            else:  # what was learned without rain knows nothing of its runoff
                response = replace(response, coming=self._learn(windows, True)[0].coming)

        upstream = _upstream_changes(precedents, moments, told.get("upstream"))
        expected = response.inflow(predictors, rain * shed, upstream)
        errors = precedents.errors * (np.maximum(expected, 0) + predictors.floor[:, None, None])
        inflow = widened(expected + errors, predictors, library.peak, rain_told)
        if "inflow" in told:
            forecast = told["inflow"]
            if not certain:
                forecast = believed_inflow(forecast, inflow, edges, self._trust("inflow").at(edges), predictors.floor)
            inflow = continued(forecast, inflow, edges)
        return Futures(edges, inflow, rain * windows.widths, precedents.hours)

    def _learn(self, windows: Windows, gauged: bool) -> tuple[Response, Library]:
        if (windows, gauged) not in self._learned:
            simulated = simulated_cases(windows, gauged)
            prior = simulated.response.passing_on(self._upstream_hours)
            own = own_cases(self._flows, windows, gauged, prior)
            self._learned[windows, gauged] = own.response if own else prior, Library(own, simulated)
        return self._learned[windows, gauged]

    def _trust(self, quantity: str) -> Trust:
        if quantity not in self._trusts:
            self._trusts[quantity] = trust_in(quantity, self._kept, self._flows)
        return self._trusts[quantity]

    @cached_property
    def _flows(self) -> Flows:
        return Flows(self._past)


def _rain_of(precedents: Precedents, predictors: Predictors) -> np.ndarray:
    """The rain that followed the precedents, scaled to the present storm, in mm an hour."""
    wetter = (1 + predictors.wetness(STORM_STEPS)[:, None]) / (1 + precedents.wetness)
    scale = wetter[..., None] ** np.exp(-predictors.windows.edges / _STORM_HOURS)
    return precedents.rain * predictors.moments.usual_rain[:, None, None] * scale


def _upstream_changes(precedents: Precedents, moments: Moments, forecast: np.ndarray | None) -> np.ndarray:
    """How the release above changes from now, in m³/s: as it was announced and then held, or as in the precedents."""
    now = moments.upstream[:, -1, None, None]
    changes = np.where(np.isnan(now), 0, np.maximum(precedents.upstream, -now))
    if forecast is None:
        return changes
    return otherwise(carried_on(forecast) - otherwise(now, filled(forecast)[..., :1]), changes)
