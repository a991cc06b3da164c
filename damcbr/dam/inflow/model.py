"""The inflow's futures, from a record and the forecasts."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.inflow.cases import as_seen, learn, passing_on, simulated_cases
from damcbr.dam.inflow.catchment import Catchment
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.futures import MEMBERS, Futures
from damcbr.dam.inflow.integral import filled, carried_on
from damcbr.dam.inflow.moments import Climate, Flows, Moments
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.response import Response
from damcbr.dam.inflow.retrieval import Library
from damcbr.dam.inflow.trust import Trust, general_trust, inflow_members, joined, rain_members
from damcbr.dam.inflow.tune import P
from damcbr.dam.inflow.windows import Windows, windows_for

_BATCH = 128  # rows; more would not stay in the cache
_UPSTREAM_HOURS = 6.0


class InflowModel:
    """Learns from `past` when it is first asked. `upstream_hours` is the travel time until the record shows one."""

    def __init__(self, past: Catchment, kept: Forecasts, upstream_hours: float | None = None) -> None:
        self._past, self._kept = past, kept
        self._upstream_hours = _UPSTREAM_HOURS if upstream_hours is None else upstream_hours
        # Threads may each learn the same thing, but none changes what another has stored.
        self._learned: dict[tuple[Windows, bool], tuple[Response, Library]] = {}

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
        rows = rows % len(recent.hours)
        typed = (np.nan if values is None else values for values in (inflow, rain))
        moments = Flows(recent[: rows.max() + 1]).moments(rows, windows, self._climate, *typed)
        for gauged in np.unique(moments.gauged).tolist():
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
        edges, predictors = windows.edges, Predictors(as_seen(moments, gauged), windows)
        response, library = self._learn(windows, gauged)
        precedents = library.precedents(predictors)

        wetter = (1 + predictors.recent_rain(6)[:, None]) / (1 + precedents.wetness)
        rain = precedents.rain * self._climate.rain * wetter[..., None] ** np.exp(-edges / P["rainfade"])
        if "rain" in told:
            rates = told["rain"] / windows.widths
            rain = otherwise(rates, rain) if certain else rain_members(rates, rain, edges, self._trust("rain", windows))
            if not gauged:
                response = replace(response, coming=self._learn(windows, True)[0].coming)

        upstream = np.maximum(precedents.upstream, -otherwise(moments.upstream[:, -1, None, None], 0.0))
        if "upstream" in told:
            now = otherwise(moments.upstream[:, -1, None, None], filled(told["upstream"])[..., :1])
            upstream = otherwise(carried_on(told["upstream"]) - now, upstream)

        expected, floor = response.inflow(predictors, rain, upstream), predictors.floor[:, None, None]
        smaller = np.minimum(precedents.flow / (predictors.flow + predictors.floor)[:, None], 1)[..., None]
        errors = precedents.errors * P["wide"] * np.where(precedents.errors > 0, smaller ** P["damp"], 1)
        inflow = np.maximum(expected + errors * (np.maximum(expected, 0) + floor), predictors.least[:, None, None])
        if "inflow" in told:
            forecast = told["inflow"]
            if not certain:
                forecast = inflow_members(forecast, inflow, edges, self._trust("inflow", windows), floor)
            inflow = joined(forecast, inflow, edges)
        return Futures(edges, inflow, rain * windows.widths, precedents.hours)

    def _learn(self, windows: Windows, gauged: bool) -> tuple[Response, Library]:
        if (windows, gauged) not in self._learned:
            simulated = simulated_cases(windows, gauged)
            prior = passing_on(simulated.response, self._upstream_hours)
            own = learn(self._flows, self._climate, windows, gauged, prior)
            self._learned[windows, gauged] = own.response if own else prior, Library(own, simulated)
        return self._learned[windows, gauged]

    def _trust(self, quantity: str, windows: Windows) -> Trust:
        return general_trust(quantity, windows.edges)

    @cached_property
    def _flows(self) -> Flows:
        return Flows(self._past)

    @cached_property
    def _climate(self) -> Climate:
        return self._flows.climate()
