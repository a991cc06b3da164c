"""The spillway: flow against the level and a setting, which is a number of gates or their summed opening."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.arrays import known
from damcbr.dam.projection.evidence import NO_EVIDENCE, Evidence, Source
from damcbr.dam.projection.hydraulics import Table

_FEWEST_POINTS = 3
_FEWEST_FOR_HEAD = 10
_CREST_DEPTHS = np.array([0.05, 0.1, 0.2, 0.4, 0.8])  # under the lowest spill, as shares of the range of levels
_CLEARLY_BETTER = 0.95
_WIDELY = 2  # times
_LIP = 0.001  # m over the crest, in which a constant discharge sets in


@dataclass(frozen=True, eq=False)
class Spillway:
    """Flows in m³/s as (setting, level). They never fall along either axis, and the first setting is shut.

    Beyond its levels a flow stays as it is. Beyond the last setting it grows in proportion.
    """

    levels: np.ndarray
    settings: np.ndarray
    flows: np.ndarray
    source: Source
    evidence: Evidence = NO_EVIDENCE

    @property
    def crest(self) -> float | None:
        """The level up to which nothing flows."""
        dry = self.levels[self.flows[-1] == 0]
        return float(dry[-1]) if len(dry) else None

    @property
    def flows_of_a_gate(self) -> tuple[float, float] | None:
        """The range that holds nine in ten on record. None unless they differ much, and not for the level's sake."""
        points = self.evidence
        if points.setting is None or (flowing := points.fitted > 0).sum() < _FEWEST_FOR_HEAD:
            return None
        low, high = np.quantile(points.observed[flowing] / points.fitted[flowing], [0.1, 0.9])
        least, most = np.quantile(points.observed / points.setting, [0.05, 0.95])
        return (float(least), float(most)) if high >= _WIDELY * low else None

    def flow(self, level: ArrayLike, setting: ArrayLike) -> np.ndarray:
        level, setting = np.asarray(level, float), np.asarray(setting, float)
        flow = np.zeros(np.broadcast_shapes(level.shape, setting.shape))
        for flows, unit in zip(self.flows[1:], np.eye(len(self.settings))[1:], strict=True):
            flow += np.interp(setting, self.settings, unit) * np.interp(level, self.levels, flows)
        return flow * np.maximum(setting / self.settings[-1], 1)

    def setting(self, level: float, flow: ArrayLike) -> np.ndarray:
        """The setting that passes this flow, not rounded; infinite where nothing flows at this level."""
        flow, flows = np.asarray(flow, float), self.flow(level, self.settings)
        if not flows[-1]:
            return np.where(flow > 0, np.inf, 0.0)
        return np.interp(flow, flows, self.settings) * np.maximum(flow / flows[-1], 1)


def fit_spillway(
    level: np.ndarray,
    setting: np.ndarray,
    spill: np.ndarray,
    table: Table,
    discharge: float | None,
    crest: float | None,
) -> Spillway | None:
    """From what was entered, else from the level, setting and spill that went together on each day."""
    opened = np.isfinite(level) & (setting > 0) & (spill > 0)
    points = level[opened], setting[opened], spill[opened]
    if table:
        spillway = _from_table(np.array(table), crest)
    elif discharge:
        spillway = _constant(discharge, crest, Source.VALUE)
    elif learned := _from_spill(*points, known(level), crest):
        spillway = learned
    else:
        return None
    return replace(spillway, evidence=Evidence(points[0], points[2], spillway.flow(*points[:2]), points[1]))


def _proportional(levels: np.ndarray, flows: np.ndarray, source: Source) -> Spillway:
    return Spillway(levels, np.array([0.0, 1.0]), np.array([0 * flows, flows]), source)


def _constant(discharge: float, crest: float | None, source: Source) -> Spillway:
    if crest is None:
        return _proportional(np.zeros(1), np.array([discharge]), source)
    return _proportional(np.array([crest, crest + _LIP]), np.array([0.0, discharge]), source)


def _from_table(table: np.ndarray, crest: float | None) -> Spillway:
    settings = np.unique(table[table[:, 1] > 0, 1])
    curves = [_continued(np.unique(table[table[:, 1] == setting][:, ::2], axis=0), crest) for setting in settings]
    levels = np.unique(
        np.concatenate([*(curve[0] for curve in curves), [] if crest is None else [crest, crest + _LIP]])
    )
    flows = np.array([0 * levels, *(np.interp(levels, *curve) for curve in curves)])
    if crest is not None:
        flows[:, levels <= crest] = 0
    return Spillway(levels, np.append(0.0, settings), np.maximum.accumulate(flows), Source.TABLE)


def _continued(rows: np.ndarray, crest: float | None) -> np.ndarray:
    """One setting's levels and flows, continued straight: down to no flow, and up by as much again as they span."""
    if crest is not None and crest < rows[0, 0]:
        rows = np.vstack([[crest, 0], rows])
    if len(rows) == 1:
        return rows.T
    first_slope, last_slope = (np.diff(rows[:, 1]) / np.diff(rows[:, 0]))[[0, -1]]
    if first_slope and rows[0, 1]:
        rows = np.vstack([[rows[0, 0] - rows[0, 1] / first_slope, 0], rows])
    return np.vstack([rows, rows[-1] + np.ptp(rows[:, 0]) * np.array([1, last_slope])]).T


def _from_spill(
    level: np.ndarray, setting: np.ndarray, spill: np.ndarray, all_levels: np.ndarray, crest: float | None
) -> Spillway | None:
    """The flow under a gate goes with the root of the head. Where the record shows no such growth, it is constant."""
    if crest is not None:
        level, setting, spill = (values[level > crest] for values in (level, setting, spill))
    if len(level) < _FEWEST_POINTS:
        return None
    lowest, highest = np.quantile(all_levels, [0.01, 0.99])
    span = max(highest - lowest, _LIP)
    crests = level.min() - span * _CREST_DEPTHS if crest is None else np.array([crest])
    heads = np.vstack([np.ones(len(level)), np.sqrt(level - crests[:, None])])
    logs = np.log(spill / setting / heads)
    sizes = np.median(logs, axis=1)
    misses = np.abs(logs - sizes[:, None]).mean(axis=1)
    best = misses[1:].argmin()
    if len(level) < _FEWEST_FOR_HEAD or misses[best + 1] >= _CLEARLY_BETTER * misses[0]:
        return _constant(float(np.exp(sizes[0])), crest, Source.SPILL)
    root_heads = np.linspace(0, np.sqrt(level.max() + span - crests[best]), 25)
    return _proportional(crests[best] + root_heads**2, np.exp(sizes[best + 1]) * root_heads, Source.SPILL)
