"""The pool as it was entered, or as the record shows it."""

from dataclasses import replace

import numpy as np

from damcbr.dam.arrays import change, earlier, otherwise
from damcbr.dam.history.history import History
from damcbr.dam.history.timing import Timing, between_readings
from damcbr.dam.regression import fit_robust
from damcbr.dam.reservoir.evidence import Evidence, Origin
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR, FlowTiming, Hydraulics
from damcbr.dam.reservoir.pool import Pool

_HM3_A_DAY = 24 * HM3_AN_HOUR
_BANDS = 8  # of level; the area grows evenly within each
_POINTS = 4 * _BANDS + 1
# The balance is summed over so many hours, so that the gauge's rounding matters less.
_SPAN_OF_DAYS, _SPAN_OF_HOURS = 72, 12
_LONGEST_MEAN = 30  # hours; after a longer gap, a row's flows do not stand for all of it
_FEWEST_POINTS, _MOST_POINTS = 10, 5000
_LARGEST_MISS = 0.6  # of the volumes, for a curve to count as learned
_STORMY_DAY = 30.0  # mm
_FEWEST_STEPS = 8
_LOOSEST_STEPS, _LOOSEST_KEPT = 1 / 3, 1 / 2  # the area's standard error as a share of it, to learn it and to keep it
_LEAST_SPOT_STEPS, _LEAST_MEAN_STEPS = 0.3, 0.7  # the share of the steps' squares that the level must explain
_OUTLIER = 6  # times a large response of the level


def fit_pool(past: History, hydraulics: Hydraulics, timing: Timing, spill: np.ndarray) -> Pool | None:
    """The pool, from a record whose slips are blank; None if neither the settings nor the record can tell it."""
    learned = _from_storage(past) or _from_balance(past, timing) or _from_spill_steps(past, spill, timing)
    if hydraulics.storage_table:
        levels, storages = np.array(sorted(hydraulics.storage_table)).T
        entered = Pool.through(levels, storages, Origin.TABLE)
    elif hydraulics.pool_area:
        entered = Pool.of_area(hydraulics.pool_area, Origin.VALUE)
    else:
        return learned
    if learned is None:
        return entered
    levels = learned.evidence.level
    areas = learned.area(levels) if learned.evidence_is_storage else learned.evidence.observed
    return replace(entered, evidence=Evidence(levels, areas, entered.area(levels)))


def _from_storage(past: History) -> Pool | None:
    rows = _thinned(np.isfinite(past.level + past.storage))
    level, storage = past.level[rows], past.storage[rows]
    if not (pool := _fit_curve(level, None, storage, Origin.STORAGE)):
        return None
    return replace(pool, evidence=Evidence(level, storage, pool.storage(level)), evidence_is_storage=True)


def _from_balance(past: History, timing: Timing) -> Pool | None:
    net_inflow = timing.mean_inflow(past.inflow) - between_readings(past.outflow, timing.delay)
    volumes = np.where(past.span <= _LONGEST_MEAN, HM3_AN_HOUR * net_inflow * past.span, np.nan)
    stored, unknown = np.nancumsum(volumes), np.cumsum(np.isnan(volumes))
    starts = past.hours - np.where(past.is_timed, _SPAN_OF_HOURS, _SPAN_OF_DAYS)
    first = np.searchsorted(past.hours, starts, side="right") - 1
    rows = _thinned((first >= 0) & (unknown == unknown[first]) & np.isfinite(past.level + past.level[first]))
    after, before, gained = past.level[rows], past.level[first[rows]], stored[rows] - stored[first[rows]]
    if len(rows) < _FEWEST_POINTS or not (spread := _spread(gained)):
        return None
    # A flow is off by a share of itself, so a flood that passes a held level says little of the area there.
    passed = np.nancumsum(HM3_AN_HOUR * past.span * (np.abs(past.inflow) + past.outflow) / 2)
    doubt = 1 + (passed[rows] - passed[first[rows]]) / spread
    # Spans that overlap share their errors, so together they count as one.
    overlap = np.arange(1, len(rows) + 1) - np.searchsorted(rows, first[rows], side="right")
    if not (pool := _fit_curve(after, before, gained, Origin.BALANCE, 1 / (doubt * overlap))):
        return None
    rise = after - before
    clear = np.abs(rise) > np.abs(rise).mean()  # a small rise gives no area worth drawing
    middle = (after + before)[clear] / 2
    return replace(pool, evidence=Evidence(middle, gained[clear] / rise[clear], pool.area(middle)))


def _thinned(is_usable: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(is_usable)
    return rows[:: len(rows) // _MOST_POINTS + 1]


def _spread(volume: np.ndarray) -> float:
    return float(np.abs(volume - volume.mean()).mean())


def _fit_curve(
    level: np.ndarray, before: np.ndarray | None, volume: np.ndarray, source: Origin, trust: np.ndarray | float = 1.0
) -> Pool | None:
    """Fit an area that never shrinks as the level rises, to storages or to gains since the level was `before`."""
    if len(level) < _FEWEST_POINTS:
        return None
    spare = len(level) // 400 + 1  # mistyped levels must not stretch the bands
    lowest, highest = np.sort(level)[[spare, -1 - spare]]
    spread = _spread(volume)
    if highest <= lowest or not spread:
        return None

    def shapes(levels: np.ndarray) -> np.ndarray:
        """The storage that an area of 1 gives: everywhere, and then growing through each band in turn."""
        height = (levels - lowest) / (highest - lowest) * _BANDS
        above = height - np.arange(_BANDS)[:, None]
        within = np.clip(above, 0, 1)
        return np.vstack([height, within * (above - within / 2)])

    terms = shapes(level) if before is None else shapes(level) - shapes(before)
    size = np.abs(terms[0]).mean()
    if not size:
        return None
    # The constant is the storage at the lowest level, or what evaporates and seeps away.
    terms = np.vstack([terms / size, np.ones(len(level))])
    stiffness = np.array([1e-6, *[0.1 if before is None else 3.0] * _BANDS, 1e-6]) / spread
    expected = (spread + np.abs(volume - volume.mean())) / 10
    weights = fit_robust(terms, volume, expected, stiffness, np.arange(len(terms)) <= _BANDS, trust)
    if np.abs(volume - weights @ terms).mean() > _LARGEST_MISS * spread or not weights[:-1].any():
        return None
    weights[0] = max(weights[0], weights[:-1].sum() / 50)
    levels = np.linspace(lowest, highest, _POINTS)
    storages = weights[:-1] @ shapes(levels) / size + (weights[-1] if before is None else 0)
    return Pool.through(levels, storages, source)


def _from_spill_steps(past: History, spill: np.ndarray, timing: Timing) -> Pool | None:
    """Outside storms the inflow changes little, so a step in the spill shows as a step in the daily rise.

    The day of the step is passed over, because its hour is unknown. The spill is regressed on the level, not the level
    on the spill: a spot value gives the day's mean only roughly, and operators often just follow the inflow.
    """
    flowing, spot = spill[spill > 0], timing.flows == FlowTiming.SPOT
    if len(flowing) < _FEWEST_STEPS:
        return None
    step = _HM3_A_DAY * change(between_readings(spill, 0.5 if spot else 0), 2)
    response = -change(change(past.level), 2)
    unsteady = np.abs(change(spill)) + np.abs(earlier(change(spill), 2)) if spot else 0
    wettest = otherwise(np.fmax(past.rain, earlier(past.rain)), 0.0)
    large = np.abs(step) > _HM3_A_DAY * np.maximum(unsteady, np.median(flowing) / 4)
    clear = large & (wettest < _STORMY_DAY) & np.isfinite(response) & ~past.is_timed
    if clear.sum() < _FEWEST_STEPS:
        return None
    clear &= np.abs(response) < _OUTLIER * np.quantile(np.abs(response[clear]), 0.75)
    level, step, response = past.level[clear], step[clear], response[clear]
    if step @ response <= 0:
        return None
    if not _shows_the_pool(step, response, _LEAST_SPOT_STEPS if spot else _LEAST_MEAN_STEPS):
        return None
    area, drawn = float(step @ response / (response @ response)), np.abs(response) > np.abs(response).mean() / 2
    evidence = Evidence(level[drawn], step[drawn] / response[drawn], np.full(drawn.sum(), area))
    return replace(Pool.of_area(area, Origin.SPILL_STEPS), evidence=evidence)


def _shows_the_pool(step: np.ndarray, response: np.ndarray, least_explained: float) -> bool:
    """Whether the steps up to some time showed it clearly. It is not forgotten unless the later ones contradict it."""
    together, steps, responses = np.cumsum([step * response, step**2, response**2], axis=1)[:, _FEWEST_STEPS - 1 :]
    explained = np.maximum(together, 0) ** 2 / np.maximum(steps * responses, 1e-12) + 1e-12
    standard_error = np.sqrt((1 - explained).clip(min=0) / explained / (_FEWEST_STEPS + np.arange(len(steps))))
    was_clear = (standard_error <= _LOOSEST_STEPS) & (explained >= least_explained)
    return bool(was_clear.any() and standard_error[-1] <= _LOOSEST_KEPT)
