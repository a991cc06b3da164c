"""What gates do to the level, where the operator has entered their discharge and the pool's area."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.errors import InputError

_DELAYS = np.array([0.5, 0.0, 1.0])  # the first wins a tie
_MEMORY = 3650  # days


@dataclass(frozen=True)
class Hydraulics:
    gate_discharge: float  # m³/s through one open gate
    pool_area: float  # km²

    def __post_init__(self) -> None:
        for name, value in (("gate discharge", self.gate_discharge), ("pool area", self.pool_area)):
            if not (math.isfinite(value) and value > 0):
                raise InputError(f"The {name} is {value:g}. Enter a number above 0.")

    @property
    def drop_per_gate(self) -> float:
        """Metres a day."""
        return self.gate_discharge * 86_400 / (self.pool_area * 1e6)


def gate_days(gates: np.ndarray, gates_before: np.ndarray, delay: np.ndarray) -> np.ndarray:
    """The gates that were open, on average, between one reading of the level and the next."""
    return (1 - delay) * gates + delay * gates_before


def gate_delay(rise: pd.Series, gates: pd.Series, drop_per_gate: float) -> np.ndarray:
    """For each day, the share of a row's gates that acts only on the next row's level, judged from the last ten years.

    It is 1 where gates are set after a morning reading, and 0 where a row sums up a whole day. The right share leaves
    no trace of the gates' moves in the inflow, so it is the one that makes the inflow smoothest.
    """
    open_gates = gate_days(gates.to_numpy()[:, None], gates.shift().to_numpy()[:, None], _DELAYS)
    inflow = rise.to_numpy()[:, None] + drop_per_gate * open_gates
    # The root keeps the jumps that storms make from outvoting the many calm days.
    roughness = np.nancumsum(np.sqrt(np.abs(np.diff(inflow, axis=0, prepend=np.nan))), axis=0)
    roughness[_MEMORY:] = roughness[_MEMORY:] - roughness[:-_MEMORY]
    return _DELAYS[(roughness - roughness[:, :1]).round(6).argmin(axis=1)]
