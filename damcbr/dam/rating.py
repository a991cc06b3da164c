"""On one day: the flow that a number of gates or an opening passes, and back. NaN is what the record cannot tell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damcbr.dam.operations.amounts import Amounts
from damcbr.dam.projection import Physics, Water
from damcbr.dam.projection.releases import Release
from damcbr.quantities import MAX_GATES


@dataclass(frozen=True, eq=False)
class Rating:
    physics: Physics
    held: Release  # of one row
    level: float

    @classmethod
    def of(cls, water: Water, row: int, level: float, *, decided: bool, held: Release | None = None) -> "Rating":
        period = water.period(row)
        return cls(period.physics, held or period.release(np.array([row]), decided), level)

    @cached_property
    def by_count(self) -> np.ndarray:
        """The whole outflow with 0, 1, 2, … gates open."""
        return self.held.through(self.physics, np.array([self.level]), np.arange(MAX_GATES + 1.0)[:, None])[0][:, 0]

    def outflow(self, release: Amounts) -> float:
        """The one that was given, or else what the opening or the gates pass."""
        if release.outflow is not None:
            return release.outflow
        if release.opening is not None and (by_opening := self.physics.opening_spillway):
            spill = by_opening.flow(self.level, release.opening / self._opening_scale)
            return float(np.minimum(spill + self.held.other_outflow[0], self.physics.capacity))
        return np.nan if release.gates is None else float(self.by_count[min(release.gates, MAX_GATES)])

    def opening(self, outflow: np.ndarray | float) -> np.ndarray:
        """Summed over the gates."""
        if (by_opening := self.physics.opening_spillway) is None:
            return np.full(np.shape(outflow), np.nan)
        return by_opening.setting(self.level, outflow - self.held.other_outflow[0]) * self._opening_scale

    def gates(self, outflow: float) -> float:
        """Not rounded: so many, raised as far as the water takes them to be, would pass this flow."""
        counts = np.flatnonzero(np.diff(self.by_count, prepend=-1) > 0)
        return float(np.interp(outflow, self.by_count[counts], counts)) if len(counts) > 1 else np.nan

    def release(self, state: Amounts) -> Release | None:
        """What is held if these gates pass what their outflow or opening says; None if that cannot be worked out."""
        outflow, spillway = self.outflow(state), self.physics.spillway
        if not state.gates or spillway is None or not (one_gate := float(spillway.flow(self.level, 1))) > 0:
            return None
        other = min(self.held.other_outflow[0], outflow)
        values = state.gates, state.opening, outflow, other, (outflow - other) / one_gate - state.gates
        return Release(*np.array(values, float)[:, None]) if outflow > other else None

    @cached_property
    def _opening_scale(self) -> float:
        """The curve is made to agree with what is open, or more gates could seem to need less opening than those."""
        _, spill = self.held.through(self.physics, np.array([self.level]), self.held.gates)
        by_curve = self.physics.opening_spillway.setting(self.level, spill)[0] if self.physics.opening_spillway else 0
        return float(self.held.opening[0] / by_curve) if 0 < by_curve < np.inf and self.held.opening[0] > 0 else 1.0
