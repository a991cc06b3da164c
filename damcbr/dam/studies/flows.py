"""What really came in and went out between the readings."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import Rows, change, otherwise
from damcbr.dam.projection import HM3_A_DAY, Water
from damcbr.dam.projection.releases import Releases
from damcbr.dam.projection.series import between_readings


@dataclass(frozen=True, eq=False)
class Flows(Rows):
    """For each row, the means since the row before. NaN is unknown."""

    inflow: np.ndarray  # by the balance where there is one, and else the record's
    outflow: np.ndarray
    gates: np.ndarray
    opening: np.ndarray

    @classmethod
    def of(cls, water: Water, level: np.ndarray) -> "Flows":
        """For as many rows as `level` has, with the physics that the whole record shows."""
        physics, series = water.physics(), water.series[: len(level)]
        released = Releases.of(series, physics).since_last
        inflow = physics.timing.mean_inflow(series.inflow)
        if physics.balanced:
            outflow = released.outflow
            by_balance = change(physics.balanced_pool().storage(level)) / HM3_A_DAY + outflow
            inflow = otherwise(by_balance, inflow) if physics.has_outflow else by_balance
        else:
            outflow = between_readings(series.outflow if physics.has_outflow else series.spill, physics.timing.delay)
        return cls(inflow, outflow, released.gates, released.opening)


def runs(holds: np.ndarray) -> list[list[int]]:
    """The first row of each unbroken run, and the row after its last."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2).tolist()
