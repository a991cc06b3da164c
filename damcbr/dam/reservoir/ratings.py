"""Ratings: what the gates pass against the level and a setting, which is a number of gates or their summed lifts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.arrays import where_known
from damcbr.dam.reservoir.evidence import NO_EVIDENCE, Evidence, Origin

LIP = 0.001  # m over the crest, in which a constant discharge sets in


class Law(Enum):
    """How a gate's flow grows with the head above the crest. The value is the head's power."""

    CONSTANT = 0.0
    ORIFICE = 0.5  # a deep outlet
    WEIR = 1.5  # a crest gate


@dataclass(frozen=True, eq=False, kw_only=True)
class Rating(ABC):
    """What the gates pass. The flow never falls as the level or the setting rises."""

    source: Origin
    evidence: Evidence = NO_EVIDENCE

    @property
    @abstractmethod
    def crest(self) -> float | None:
        """The level up to which nothing flows, in m."""

    @abstractmethod
    def flow(self, level: ArrayLike, setting: ArrayLike, gates: ArrayLike = 1) -> np.ndarray:
        """The spill in m³/s. A summed lift is shared evenly among so many `gates`."""

    @property
    def bends(self) -> np.ndarray:
        """The levels at which its curves have a corner."""
        return np.array([] if self.crest is None else [self.crest, self.crest + LIP])


@dataclass(frozen=True, eq=False)
class GateFormula(Rating):
    """Alike gates under one law. The setting is their summed lifts or, if each has a given `lift`, their number."""

    law: Law
    size: float  # the coefficient times the width, in SI units
    sill: float | None  # m; only a constant flow can do without
    lift: float | None = None  # m; infinite for a weir that runs free

    @property
    def crest(self) -> float | None:
        return self.sill

    def flow(self, level: ArrayLike, setting: ArrayLike, gates: ArrayLike = 1) -> np.ndarray:
        level, setting = np.asarray(level, float), np.asarray(setting, float)
        if self.lift is not None:
            return setting * self._one_gate(level, np.array(self.lift))
        gates = np.maximum(gates, 1)
        return gates * self._one_gate(level, setting / gates)

    def _one_gate(self, level: np.ndarray, lift: np.ndarray) -> np.ndarray:
        if self.sill is None:
            return where_known(self.size * lift, level)
        head = np.maximum(level - self.sill, 0)
        if self.law is Law.WEIR:
            return self.size * (head**1.5 - np.maximum(head - lift, 0) ** 1.5)
        return self.size * lift * (np.sqrt(head) if self.law is Law.ORIFICE else np.minimum(head / LIP, 1))


@dataclass(frozen=True, eq=False)
class RatingTable(Rating):
    """Flows in m³/s as (setting, level), of which the first setting is shut.

    Beyond its levels a flow stays as it is. Beyond the last setting it grows in proportion.
    """

    levels: np.ndarray
    settings: np.ndarray
    flows: np.ndarray

    @property
    def crest(self) -> float | None:
        dry = self.levels[self.flows[-1] == 0]
        return float(dry[-1]) if len(dry) else None

    @property
    def bends(self) -> np.ndarray:
        return self.levels

    def flow(self, level: ArrayLike, setting: ArrayLike, gates: ArrayLike = 1) -> np.ndarray:
        level, setting = np.asarray(level, float), np.asarray(setting, float)
        flow = np.zeros(np.broadcast_shapes(level.shape, setting.shape))
        for flows, unit in zip(self.flows[1:], np.eye(len(self.settings))[1:], strict=True):
            flow += np.interp(setting, self.settings, unit) * np.interp(level, self.levels, flows)
        return flow * np.maximum(setting / self.settings[-1], 1)


def from_table(table: np.ndarray, crest: float | None) -> RatingTable:
    """The rating through rows of level, setting and flow."""
    settings = np.unique(table[table[:, 1] > 0, 1])
    curves = [_continued(np.unique(table[table[:, 1] == setting][:, ::2], axis=0), crest) for setting in settings]
    levels = np.unique(np.concatenate([*(curve[0] for curve in curves), [] if crest is None else [crest, crest + LIP]]))
    flows = np.array([0 * levels, *(np.interp(levels, *curve) for curve in curves)])
    if crest is not None:
        flows[:, levels <= crest] = 0
    return RatingTable(levels, np.append(0.0, settings), np.maximum.accumulate(flows), source=Origin.TABLE)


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
