"""The pool: storage against level."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from damcbr.dam.arrays import change, earlier, known, latest, otherwise
from damcbr.dam.projection.evidence import NO_EVIDENCE, Evidence, Source
from damcbr.dam.projection.hydraulics import HM3_A_DAY, FlowTiming, Hydraulics
from damcbr.dam.projection.regression import fit_robust
from damcbr.dam.projection.series import Series, between_readings
from damcbr.dam.projection.timing import Timing

_FAR = 1e5  # m; the curve runs straight on for this far beyond its ends
_BANDS = 8  # of level; the area grows evenly within each
_POINTS = 4 * _BANDS + 1
_SPAN = 3  # days over which the balance is summed, so that the gauge's rounding matters less
_FEWEST_POINTS = 10
_LARGEST_MISS = 0.6  # of the volumes, for a curve to count as learned
_STORMY_DAY = 30.0  # mm
_FEWEST_STEPS = 8
_LOOSEST_STEPS = 1 / 3  # the standard error of the area, as a share of it
_LEAST_SPOT_STEPS, _LEAST_MEAN_STEPS = 0.3, 0.7  # the share of the steps' squares that the level must explain
_MISTYPED = 6  # times a large step of the level


@dataclass(frozen=True, eq=False)
class Pool:
    """Levels in m, storage in hm³ and areas in km². Beyond its ends, the pool keeps the area that it has there."""

    levels: np.ndarray
    storages: np.ndarray
    source: Source
    evidence: Evidence = NO_EVIDENCE
    evidence_is_storage: bool = False  # else the evidence is areas

    @classmethod
    def through(cls, levels: np.ndarray, storages: np.ndarray, source: Source) -> "Pool":
        areas = np.diff(storages) / np.diff(levels)
        return cls(
            np.concatenate([[levels[0] - _FAR], levels, [levels[-1] + _FAR]]),
            np.concatenate([[storages[0] - _FAR * areas[0]], storages, [storages[-1] + _FAR * areas[-1]]]),
            source,
        )

    @classmethod
    def of_area(cls, area: float, source: Source) -> "Pool":
        return cls.through(np.array([0.0, 1.0]), np.array([0.0, area]), source)

    @property
    def absolute(self) -> bool:
        """Whether a storage is the water in the pool. If not, only differences of storage mean something."""
        return self.source in (Source.TABLE, Source.STORAGE)

    def storage(self, level: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(level, float), self.levels, self.storages)

    def level(self, storage: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(storage, float), self.storages, self.levels)

    def room(self, level: ArrayLike, limit: ArrayLike) -> np.ndarray:
        """The storage left between two levels, in days of 1 m³/s."""
        return (self.storage(limit) - self.storage(level)) / HM3_A_DAY

    def area(self, level: ArrayLike) -> np.ndarray:
        areas = np.diff(self.storages) / np.diff(self.levels)
        return areas[np.searchsorted(self.levels[1:-1], np.asarray(level, float))]


def fit_pool(past: Series, hydraulics: Hydraulics, timing: Timing, spill: np.ndarray) -> Pool | None:
    net_inflow = timing.mean_inflow(past.inflow) - between_readings(past.outflow, timing.delay)
    level = _believed(past.level)
    learned = (
        _from_storage(level, past.storage) or _from_balance(level, net_inflow) or _from_spill_steps(past, spill, timing)
    )
    if hydraulics.storage_table:
        levels, storages = np.array(sorted(hydraulics.storage_table)).T
        entered = Pool.through(levels, storages, Source.TABLE)
    elif hydraulics.pool_area:
        entered = Pool.of_area(hydraulics.pool_area, Source.VALUE)
    else:
        return learned
    if learned is None:
        return entered
    levels = learned.evidence.level
    areas = learned.area(levels) if learned.evidence_is_storage else learned.evidence.observed
    return replace(entered, evidence=Evidence(levels, areas, entered.area(levels)))


def _believed(level: np.ndarray) -> np.ndarray:
    """Without the levels that lie far from those of the days around them. One of those could bend the whole curve."""
    steps = known(np.abs(change(level)))
    if len(steps) < _FEWEST_POINTS:
        return level
    around = np.sort(sliding_window_view(np.pad(latest(level), 2, mode="edge"), 5))[:, 2]
    return np.where(np.abs(level - around) > _MISTYPED * np.quantile(steps, 0.95), np.nan, level)


def _from_storage(level: np.ndarray, storage: np.ndarray) -> Pool | None:
    both = np.isfinite(level + storage)
    level, storage = level[both], storage[both]
    if not (pool := _fit_curve(level, None, storage, Source.STORAGE)):
        return None
    return replace(pool, evidence=Evidence(level, storage, pool.storage(level)), evidence_is_storage=True)


def _from_balance(level: np.ndarray, net_inflow: np.ndarray) -> Pool | None:
    gained = HM3_A_DAY * np.sum([earlier(net_inflow, days) for days in range(_SPAN)], axis=0)
    whole = np.isfinite(gained + change(level, _SPAN))
    after, before, gained = level[whole], earlier(level, _SPAN)[whole], gained[whole]
    if not (pool := _fit_curve(after, before, gained, Source.BALANCE)):
        return None
    rise = after - before
    clear = np.abs(rise) > np.abs(rise).mean()  # a small rise gives no area worth drawing
    middle = (after + before)[clear] / 2
    return replace(pool, evidence=Evidence(middle, gained[clear] / rise[clear], pool.area(middle)))


def _fit_curve(level: np.ndarray, before: np.ndarray | None, volume: np.ndarray, source: Source) -> Pool | None:
    """Fit an area that never shrinks as the level rises, to storages or to gains since the level was `before`."""
    if len(level) < _FEWEST_POINTS:
        return None
    spare = len(level) // 400 + 1  # mistyped levels must not stretch the bands
    lowest, highest = np.sort(level)[[spare, -1 - spare]]
    spread = np.abs(volume - volume.mean()).mean()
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
    weights = fit_robust(terms, volume, expected, stiffness, np.arange(len(terms)) <= _BANDS)
    if np.abs(volume - weights @ terms).mean() > _LARGEST_MISS * spread or not weights[:-1].any():
        return None
    weights[0] = max(weights[0], weights[:-1].sum() / 50)
    levels = np.linspace(lowest, highest, _POINTS)
    storages = weights[:-1] @ shapes(levels) / size + (weights[-1] if before is None else 0)
    return Pool.through(levels, storages, source)


def _from_spill_steps(past: Series, spill: np.ndarray, timing: Timing) -> Pool | None:
    """Outside storms the inflow changes little, so a step in the spill shows as a step in the daily rise.

    The day of the step is passed over, because its hour is unknown. The spill is regressed on the level, not the level
    on the spill: a spot value gives the day's mean only roughly, and operators often just follow the inflow.
    """
    flowing, spot = spill[spill > 0], timing.flows == FlowTiming.SPOT
    if len(flowing) < _FEWEST_STEPS:
        return None
    step = HM3_A_DAY * change(between_readings(spill, 0.5 if spot else 0), 2)
    response = -change(change(past.level), 2)
    unsteady = np.abs(change(spill)) + np.abs(earlier(change(spill), 2)) if spot else 0
    wettest = otherwise(np.fmax(past.rain, earlier(past.rain)), 0.0)
    large = np.abs(step) > HM3_A_DAY * np.maximum(unsteady, np.median(flowing) / 4)
    clear = large & (wettest < _STORMY_DAY) & np.isfinite(response)
    if clear.sum() < _FEWEST_STEPS:
        return None
    clear &= np.abs(response) < _MISTYPED * np.quantile(np.abs(response[clear]), 0.75)
    level, step, response = past.level[clear], step[clear], response[clear]
    if step @ response <= 0:
        return None
    explained = (step @ response) ** 2 / (step @ step) / (response @ response)
    standard_error = np.sqrt(max(1 - explained, 0) / explained / len(step))
    if standard_error > _LOOSEST_STEPS or explained < (_LEAST_SPOT_STEPS if spot else _LEAST_MEAN_STEPS):
        return None
    area, drawn = float(step @ response / (response @ response)), np.abs(response) > np.abs(response).mean() / 2
    evidence = Evidence(level[drawn], step[drawn] / response[drawn], np.full(drawn.sum(), area))
    return replace(Pool.of_area(area, Source.SPILL_STEPS), evidence=evidence)
