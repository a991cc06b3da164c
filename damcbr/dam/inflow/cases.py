"""The case base: earlier moments, the response that they show, and how each of them missed it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from damcbr.cbr import make_index
from damcbr.dam.arrays import Rows, otherwise
from damcbr.dam.inflow.integral import INSTANT, carried_on
from damcbr.dam.inflow.leads import lead_edges
from damcbr.dam.inflow.moments import Flows, Sequels
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.response import Response
from damcbr.dam.inflow.simulated import simulated_catchment
from damcbr.dam.inflow.windows import Windows

STORM_STEPS = 6  # the rain of so many last steps says how a precedent's storm compares with the present one
RUNOFF_SPREAD = 0.5  # of the logarithm of a storm's runoff, until the record shows it
_PRIOR_DAYS = 30  # of usual inflow, which weigh as much as that
_LEAST_SHARE = 0.2  # of the expected inflow; any less is the gauge's noise
_FLOOD, _CREST_HOURS = 2, 120  # a flood followed a case if so many times its inflow came within this long
_SPACING = 3  # hours, at the least, between two cases
_FOLLOWED_HOURS = 48  # a moment is a case once nine tenths of this time after it are known
_MOST_OUTCOMES = 70_000  # cases times leads; this bounds the time of a fit


@dataclass(frozen=True, eq=False)
class Precedents(Rows):
    """What followed earlier moments, in a form that can be scaled to another."""

    hours: np.ndarray  # NaN for a simulated one
    crests: np.ndarray  # the hours of the flood that followed; with none, its own
    wetness: np.ndarray  # the rain before
    rain: np.ndarray  # (case, lead), in units of the usual rain
    upstream: np.ndarray  # (case, lead): the change of the release above, in m³/s
    errors: np.ndarray  # (case, lead), as shares of the expected inflow
    severity: np.ndarray  # what came, over what would have come with no more rain


class CaseBase:
    """The cases at some rows of a record, with their rain if it is `gauged`. Only simulated ones have no `prior`."""

    def __init__(self, flows: Flows, rows: np.ndarray, windows: Windows, gauged: bool, prior: Response | None) -> None:
        self._simulated = prior is None
        moments = flows.moments(rows, windows, flows.climate)
        predictors = Predictors(moments if gauged else moments.without_rain(), windows)
        sequels = _sequels(flows, rows, predictors, gauged)
        steps = np.maximum(flows.steps[rows], flows.steps[rows + 1])[:, None]
        resolved = np.minimum(windows.edges / steps, 1)  # a daily row says little of the next hours
        days = resolved**4 * np.clip(steps, max(_SPACING, windows.step), 24) / 24
        self.response = (prior or Response.nothing(predictors)).refitted(predictors, sequels, days)
        self.peak = predictors.flow.max()

        # Each case is run twice: as it went on, and with no more rain nor change above.
        rain, upstream = (np.stack([came, np.zeros(came.shape)], axis=1) for came in (sequels.rain, sequels.upstream))
        expected, sure = self.response.inflow(predictors, rain, upstream).transpose(1, 0, 2)
        size, sure = (np.maximum(inflow, 0) + predictors.floor[:, None] for inflow in (expected, sure))
        errors = resolved * otherwise(carried_on((sequels.inflow - expected) / size), 0.0)
        weights = np.where(windows.edges <= _FOLLOWED_HOURS, windows.widths / _FOLLOWED_HOURS, 0)
        self.runoff_spread = _runoff_spread(days * weights * np.maximum(size - sure, 0) / flows.climate.inflow, errors)
        came = otherwise(sequels.inflow, 0.0)[:, windows.edges <= _CREST_HOURS]
        is_flood = came.max(axis=1) > _FLOOD * (predictors.flow + predictors.floor)
        self.precedents = Precedents(
            hours=np.full(len(rows), np.nan) if self._simulated else flows.hours[rows],
            crests=flows.hours[rows] + np.where(is_flood, windows.edges[came.argmax(axis=1)], 0),
            wetness=predictors.wetness(STORM_STEPS),
            rain=sequels.rain / flows.climate.rain,
            upstream=sequels.upstream,
            errors=errors,
            severity=np.sum(weights * size * (1 + errors) / sure, axis=1),
        )
        self._index = make_index().fit(self._attributes(predictors))

    def nearest(self, predictors: Predictors, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The distances and the numbers of the nearest cases, as (row, case), padded with infinity and -1."""
        return self._index.query(self._attributes(predictors), count)

    def _attributes(self, predictors: Predictors) -> np.ndarray:
        """A simulated flood stands for one of any size."""
        return predictors.shape if self._simulated else np.column_stack([predictors.shape, predictors.size()])


def own_cases(flows: Flows, windows: Windows, gauged: bool, prior: Response) -> CaseBase | None:
    """The case base of a dam's record, or None if that holds no case."""
    rows = _case_rows(flows, windows, gauged)
    return CaseBase(flows, rows, windows, gauged, prior) if len(rows) else None


@lru_cache(maxsize=16)
def simulated_cases(windows: Windows, gauged: bool) -> CaseBase:
    flows = Flows(simulated_catchment())
    return CaseBase(flows, _case_rows(flows, windows, gauged), windows, gauged, None)


def _sequels(flows: Flows, rows: np.ndarray, predictors: Predictors, gauged: bool) -> Sequels:
    bounds = flows.hours[rows, None] + predictors.windows.after
    rain = np.maximum(otherwise(flows.rain.means(bounds), flows.climate.rain), 0)
    upstream = carried_on(flows.upstream.means(bounds)) - predictors.moments.upstream[:, -1:]
    return Sequels(flows.inflow.means(bounds), rain if gauged else np.zeros(rain.shape), otherwise(upstream, 0.0))


def _runoff_spread(runoff: np.ndarray, errors: np.ndarray) -> float:
    """The usual error of a storm's runoff, as a logarithm. `runoff` weighs each error, in days of usual inflow."""
    misses = np.log(np.maximum(1 + errors, _LEAST_SHARE))
    return np.sqrt((np.sum(runoff * misses**2) + _PRIOR_DAYS * RUNOFF_SPREAD**2) / (runoff.sum() + _PRIOR_DAYS))


def _case_rows(flows: Flows, windows: Windows, gauged: bool) -> np.ndarray:
    """Rows some hours apart, whose inflow and sequel are known. A long record keeps more floods than calm."""
    climate = flows.climate
    if not climate.inflow:
        return np.empty(0, int)
    # Counted from a whole hour, so that rows of any shorter step give the same cases.
    spans = np.floor((flows.hours - np.ceil(flows.hours[0] - INSTANT)) / max(_SPACING, windows.step) + 1e-6)
    rows = np.flatnonzero(np.diff(np.maximum(spans, 0), prepend=0))
    bounds = flows.hours[rows, None] + [-windows.step, 0, _FOLLOWED_HOURS]
    (volume, known), (rain, rain_known) = flows.inflow.sums(bounds), flows.rain.sums(bounds)
    if gauged:
        known = np.minimum(known, rain_known)
    usable = (known[:, 0] > 0) & (known[:, 1] > 0.9 * _FOLLOWED_HOURS)
    rows, inflow, rain = rows[usable], volume[usable, 0] / windows.step, rain[usable, 0] / windows.step
    most = _MOST_OUTCOMES // len(lead_edges(windows.step))
    if len(rows) <= most:
        return rows
    interest = 1 + np.abs(inflow) / climate.inflow + np.sqrt(np.abs(rain) / climate.rain)
    chances = np.minimum(interest * most / interest.sum(), 1)
    return rows[np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0]
