"""The case base: earlier moments, the response that they show, and how each of them missed it."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from damcbr.cbr import make_index
from damcbr.dam.arrays import Rows, otherwise
from damcbr.dam.inflow.integral import carried_on
from damcbr.dam.inflow.moments import Climate, Flows, Moments
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.response import Response
from damcbr.dam.inflow.simulated import simulated_catchment
from damcbr.dam.inflow.tune import P
from damcbr.dam.inflow.windows import DELAYS, Windows

_FOLLOWED_HOURS = 48  # a moment is a case once most of this time after it is known


@dataclass(frozen=True, eq=False)
class Precedents(Rows):
    """What followed earlier moments, in a form that can be scaled to another."""

    hours: np.ndarray  # NaN for a simulated one
    flow: np.ndarray  # m³/s at the moment; infinite for a simulated one, which has any size
    wetness: np.ndarray  # the recent rain
    rain: np.ndarray  # (case, lead), in units of the usual rain
    upstream: np.ndarray  # (case, lead): the change of the release above, in m³/s
    errors: np.ndarray  # (case, lead), as shares of the expected inflow
    severity: np.ndarray  # what came, over what was sure to come


class CaseBase:
    """The cases of a record, with a rain gauge or without. The record must have at least one."""

    def __init__(
        self, flows: Flows, rows: np.ndarray, moments: Moments, windows: Windows, gauged: bool, prior: Response | None
    ) -> None:
        self.simulated = prior is None
        predictors, sequels = Predictors(as_seen(moments, gauged), windows), flows.sequels(rows, windows)
        usual_rain = moments.usual_rain[:, None]
        rain = np.maximum(otherwise(sequels.rain, usual_rain), 0) if gauged else np.zeros(sequels.rain.shape)
        upstream = otherwise(carried_on(sequels.upstream) - moments.upstream[:, -1:], 0.0)
        # A daily row says little of the next hours.
        steps = np.maximum(flows.steps[rows], flows.steps[rows + 1])[:, None]
        resolved = np.minimum(windows.edges / steps, 1)
        emphasis = resolved**4 * np.minimum(np.maximum(steps, P["spacing"]) / 24, 1)
        prior = prior or Response.naught(predictors)
        self.response = prior.refitted(predictors, rain, upstream, sequels.inflow, emphasis)

        floor = predictors.floor[:, None]
        expected = self.response.inflow(predictors, rain[:, None], upstream[:, None])[:, 0]
        errors = otherwise(carried_on((sequels.inflow - expected) / (np.maximum(expected, 0) + floor)), 0.0)
        errors = P["zcap"] * np.tanh(errors * resolved / P["zcap"])
        still = np.zeros((len(rows), 1, len(windows.edges)))
        sure = np.maximum(self.response.inflow(predictors, still, still)[:, 0], 0) + floor
        soon = windows.edges <= _FOLLOWED_HOURS
        came = (np.maximum(expected, 0) + floor) * (1 + errors)
        self.precedents = Precedents(
            hours=np.full(len(rows), np.nan) if self.simulated else flows.hours[rows],
            flow=np.full(len(rows), np.inf) if self.simulated else predictors.flow + predictors.floor,
            wetness=predictors.recent_rain(6),
            rain=rain / usual_rain,
            upstream=upstream,
            errors=errors,
            severity=(came / sure)[:, soon] @ windows.widths[soon] / _FOLLOWED_HOURS,
        )
        self._index = make_index().fit(self._attributes(predictors))

    def nearest(self, predictors: Predictors, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The distances and the numbers of the nearest cases, as (row, case), padded with infinity and -1."""
        return self._index.query(self._attributes(predictors), count)

    def _attributes(self, predictors: Predictors) -> np.ndarray:
        return predictors.shape() if self.simulated else np.column_stack([predictors.shape(), predictors.size()])


def as_seen(moments: Moments, gauged: bool) -> Moments:
    """The moments, without their rain unless it is gauged."""
    return moments if gauged else replace(moments, rain=np.zeros(moments.rain.shape))


def learn(flows: Flows, climate: Climate, windows: Windows, gauged: bool, prior: Response | None) -> CaseBase | None:
    """The case base of a record, or None if it has no case."""
    rows = _case_rows(flows, climate, windows, gauged)
    return CaseBase(flows, rows, flows.moments(rows, windows, climate), windows, gauged, prior) if len(rows) else None


@lru_cache(maxsize=16)
def simulated_cases(windows: Windows, gauged: bool) -> CaseBase:
    flows = Flows(simulated_catchment())
    cases = learn(flows, flows.climate(), windows, gauged, None)
    assert cases is not None
    return cases


def passing_on(response: Response, hours: float) -> Response:
    """The response, with every change of the release above arriving whole after about so many hours."""
    shares = np.array([np.interp(hours, DELAYS, only) for only in np.eye(len(DELAYS))])
    return replace(response, upstream=np.broadcast_to(shares[:, None], response.upstream.shape))


def _case_rows(flows: Flows, climate: Climate, windows: Windows, gauged: bool) -> np.ndarray:
    """Rows some hours apart, whose inflow and sequel are known. A long record keeps more of its floods than its calm."""
    if not climate.hours:
        return np.empty(0, int)
    spans = np.floor((flows.hours - flows.hours[0]) / max(P["spacing"], windows.step) + 1e-6)
    rows = np.flatnonzero(np.diff(spans, prepend=0))
    bounds = flows.hours[rows, None] + [-windows.step, 0, _FOLLOWED_HOURS]
    (volume, known), (rain, rain_known) = flows.inflow.sums(bounds), flows.rain.sums(bounds)
    if gauged:
        known = np.minimum(known, rain_known)
    usable = (known[:, 0] > 0) & (known[:, 1] > 0.9 * _FOLLOWED_HOURS)
    rows, inflow, rain = rows[usable], volume[usable, 0] / windows.step, rain[usable, 0] / windows.step
    most = P["cases"] * (1 if windows.step < 12 else 2)
    if len(rows) <= most:
        return rows
    interest = 1 + np.abs(inflow) / (climate.inflow or 1) + np.sqrt(np.abs(rain) / climate.rain)
    chances = np.minimum(interest * most / interest.sum(), 1)
    return rows[np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0]
