"""The level at which a release stops, because it has no more water to draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.projection.hydraulics import HM3_A_DAY
from damcbr.dam.projection.pool import Pool
from damcbr.notices import Code, Notice

_UNKNOWN_DEPTH = 10.0  # m; deep enough that a short record does not hinder a drawdown
_REACHED = 0.01  # m


class BottomKind(Enum):
    EMPTY = Code.POOL_EMPTY
    CREST = Code.SPILL_STOPS_AT_CREST
    ASSUMED = Code.BOTTOM_ASSUMED


@dataclass(frozen=True)
class Bottom:
    kind: BottomKind
    mark: float  # m: the bottom itself, or the lowest level on record if the bottom is assumed

    @classmethod
    def of(cls, pool: Pool | None, levels: np.ndarray, crest: float | None) -> "Bottom":
        """`crest` is given where every release is a spill."""
        lowest = float(np.fmin.reduce(levels, initial=np.inf))
        if crest is not None:
            return cls(BottomKind.CREST, crest)
        if pool and pool.absolute:  # a table may leave out the dead storage, into which the level has been
            return cls(BottomKind.EMPTY, min(float(pool.level(0)), lowest))
        return cls(BottomKind.ASSUMED, lowest)

    def level(self, start: ArrayLike) -> np.ndarray:
        """For plans that start at these levels."""
        if self.kind is BottomKind.ASSUMED:
            return np.minimum(self.mark, start) - _UNKNOWN_DEPTH
        return np.full(np.shape(start), self.mark)

    def notices(self, start: float, level: np.ndarray, is_releasing: np.ndarray) -> Iterator[Notice]:
        bottom = float(self.level(start))
        if (is_releasing & (level <= bottom + _REACHED)).any():
            yield Notice(self.kind.value, level=bottom)


def stopped_at(bottom: Bottom, pool: Pool, start: np.ndarray, inflow: np.ndarray, storages: np.ndarray) -> np.ndarray:
    """The `storages` of a plan as (…, day), had it released nothing from under the bottom. `start` is a level."""
    missing = pool.storage(bottom.level(start)) - storages
    if not (missing > 0).any():
        return storages
    released = HM3_A_DAY * inflow - np.diff(storages - pool.storage(start), axis=-1, prepend=0)
    stopped, kept = storages.copy(), np.zeros(storages.shape[:-1])
    for day in range(storages.shape[-1]):
        kept = np.fmax(kept, np.minimum(missing[..., day], kept + released[..., day]))
        stopped[..., day] += kept
    return stopped
