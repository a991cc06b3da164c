"""The pool: storage against level."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.reservoir.evidence import NO_EVIDENCE, Evidence, Origin
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR

_FAR = 1e5  # m; the curve runs straight on for this far beyond its ends


@dataclass(frozen=True, eq=False)
class Pool:
    """Levels in m, storage in hm³ and areas in km². Beyond its ends, the pool keeps the area that it has there."""

    levels: np.ndarray
    storages: np.ndarray
    source: Origin
    evidence: Evidence = NO_EVIDENCE
    evidence_is_storage: bool = False  # else the evidence is areas

    @classmethod
    def through(cls, levels: np.ndarray, storages: np.ndarray, source: Origin) -> "Pool":
        areas = np.diff(storages) / np.diff(levels)
        return cls(
            np.concatenate([[levels[0] - _FAR], levels, [levels[-1] + _FAR]]),
            np.concatenate([[storages[0] - _FAR * areas[0]], storages, [storages[-1] + _FAR * areas[-1]]]),
            source,
        )

    @classmethod
    def of_area(cls, area: float, source: Origin) -> "Pool":
        return cls.through(np.array([0.0, 1.0]), np.array([0.0, area]), source)

    @property
    def absolute(self) -> bool:
        """Whether a storage is the water in the pool. If not, only differences of storage mean something."""
        return self.source in (Origin.TABLE, Origin.STORAGE)

    def storage(self, level: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(level, float), self.levels, self.storages)

    def level(self, storage: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(storage, float), self.storages, self.levels)

    def room(self, level: ArrayLike, limit: ArrayLike) -> np.ndarray:
        """The storage left between two levels, in hours of 1 m³/s."""
        return (self.storage(limit) - self.storage(level)) / HM3_AN_HOUR

    def area(self, level: ArrayLike) -> np.ndarray:
        areas = np.diff(self.storages) / np.diff(self.levels)
        return areas[np.searchsorted(self.levels[1:-1], np.asarray(level, float))]
