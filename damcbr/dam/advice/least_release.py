"""The least release that keeps an ensemble under a level, in m³/s or in gates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from damcbr.dam.projection import Ensemble
from damcbr.dam.projection.ensemble import quantile

OUTLOOK_DAYS = 5


class Outlets(Protocol):
    """Each result is a release for each of the ensemble's rows. None falls as the level or an inflow rises."""

    def holding(self, risks: np.ndarray, most: np.ndarray) -> np.ndarray:
        """The least steady release, up to `most`, whose chance of passing the level is within each day's risk."""

    def within(self, flow: np.ndarray | float) -> np.ndarray:
        """The largest release that is no more than this flow."""

    def passing(self, flow: np.ndarray) -> np.ndarray:
        """The least release that is no less than this flow."""


@dataclass(frozen=True, eq=False)
class FreeOutflow:
    """Any flow can be set."""

    ensemble: Ensemble
    level: float

    def holding(self, risks: np.ndarray, most: np.ndarray | float) -> np.ndarray:
        excess = self.ensemble.inflow.cumsum(axis=-1) - self.ensemble.room(self.level)[:, None, None]
        by_day = quantile(excess, 1 - risks) / np.arange(1, len(risks) + 1)
        return np.minimum(by_day.max(axis=-1).clip(min=0), most)

    def within(self, flow: np.ndarray | float) -> np.ndarray:
        return np.broadcast_to(flow, len(self.ensemble.level))

    def passing(self, flow: np.ndarray) -> np.ndarray:
        return flow


@dataclass(frozen=True, eq=False)
class Gates:
    """One of the `counts`, which rise from 0, can be set."""

    ensemble: Ensemble
    level: float
    counts: np.ndarray

    def holding(self, risks: np.ndarray, most: np.ndarray) -> np.ndarray:
        least, unsettled = most.astype(float), np.arange(len(most))
        for count in self.counts:
            if not len(unsettled := unsettled[count < most[unsettled]]):
                break
            holds = (self.ensemble[unsettled].route(gates=count).chance_of_passing(self.level) <= risks).all(axis=-1)
            least[unsettled[holds]] = count
            unsettled = unsettled[~holds]
        return least

    def within(self, flow: np.ndarray | float) -> np.ndarray:
        return self.counts[((self._flows <= flow).sum(axis=0) - 1).clip(min=0)]

    def passing(self, flow: np.ndarray) -> np.ndarray:
        return self.counts[(self._flows >= np.minimum(flow, self._flows[-1])).argmax(axis=0)]

    @cached_property
    def _flows(self) -> np.ndarray:
        """As (count, row). At the level to be held, or a higher pool today would allow fewer gates."""
        full = replace(self.ensemble, level=np.full(len(self.ensemble.level), self.level))
        return full.outflow_through(self.counts[:, None])
