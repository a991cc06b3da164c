"""The least release that keeps an ensemble under a level, in m³/s or in gates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from damcbr.dam.projection import Ensemble
from damcbr.dam.projection.ensemble import FIRST_HOURS, quantile
from damcbr.dam.rules import rounded_up
from damcbr.dam.settings import DamSettings
from damcbr.quantities import MAX_GATES

OUTLOOK_DAYS = 5


class Outlets(Protocol):
    """Each result is a release for each of the ensemble's rows. None falls as the level or an inflow rises."""

    def holding(self, risks: np.ndarray, most: np.ndarray) -> np.ndarray:
        """The least steady release, up to `most`, whose chance of passing the level is within each day's risk."""

    def in_time(self, risks: np.ndarray, most: np.ndarray) -> np.ndarray:
        """The same for today alone, if from tomorrow the outlets were opened as fast and as far as they can be."""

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
        room = self.ensemble.room(self.level)[:, None]
        least = (self._excess(risks) / np.arange(1, len(risks) + 1)).max(axis=-1)
        if (volumes := self.ensemble.first_hours) is not None:
            least = np.maximum(least, ((quantile(volumes, 1 - risks[0]) - room.clip(min=0)) / FIRST_HOURS).max(axis=-1))
        return np.minimum(least.clip(min=0), most)

    def in_time(self, risks: np.ndarray, most: np.ndarray) -> np.ndarray:
        """Outlets with no known limit are taken to be able to catch up."""
        if np.isinf(capacity := self.ensemble.physics.capacity):
            return np.zeros(len(most))
        return (self._excess(risks) - capacity * np.arange(len(risks))).max(axis=-1).clip(0, most)

    def within(self, flow: np.ndarray | float) -> np.ndarray:
        return np.broadcast_to(flow, len(self.ensemble.level))

    def passing(self, flow: np.ndarray) -> np.ndarray:
        return flow

    def _excess(self, risks: np.ndarray) -> np.ndarray:
        """The water that must have left by the end of each day."""
        return quantile(self.ensemble.inflow.cumsum(axis=-1), 1 - risks) - self.ensemble.room(self.level)[:, None]


@dataclass(frozen=True, eq=False)
class Gates:
    """The counts that the dam uses can be set, and any beyond them can be needed."""

    ensemble: Ensemble
    level: float
    settings: DamSettings

    @cached_property
    def counts(self) -> np.ndarray:
        return np.unique(rounded_up(np.arange(MAX_GATES + 1), self.settings))

    def holding(self, risks: np.ndarray, most: np.ndarray) -> np.ndarray:
        return self._fewest(risks, most, step=0)

    def in_time(self, risks: np.ndarray, most: np.ndarray) -> np.ndarray:
        return self._fewest(risks, most, self.settings.largest_step or MAX_GATES)

    def within(self, flow: np.ndarray | float) -> np.ndarray:
        return self.counts[((self._flows <= flow).sum(axis=0) - 1).clip(min=0)]

    def passing(self, flow: np.ndarray) -> np.ndarray:
        return self.counts[(self._flows >= np.minimum(flow, self._flows[-1])).argmax(axis=0)]

    def _fewest(self, risks: np.ndarray, most: np.ndarray, step: int) -> np.ndarray:
        """The fewest gates today that hold the level, with `step` more on each later day while there are any."""
        least, unsettled = most.astype(float), np.arange(len(most))
        for count in self.counts:
            if not len(unsettled := unsettled[count < most[unsettled]]):
                break
            plan = np.minimum(count + step * np.arange(len(risks)), max(count, self.settings.gates_in_service))
            holds = (self.ensemble[unsettled].route(gates=plan).chance_of_passing(self.level) <= risks).all(axis=-1)
            least[unsettled[holds]] = count
            unsettled = unsettled[~holds]
        return least

    @cached_property
    def _flows(self) -> np.ndarray:
        """As (count, row). At the level to be held, or a higher pool today would allow fewer gates."""
        full = replace(self.ensemble, level=np.full(len(self.ensemble.level), self.level))
        return full.outflow_through(self.counts[:, None])
