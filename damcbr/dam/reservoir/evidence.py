"""Where a part of the dam's physics came from, and how well the record bears it out."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

_FEWEST_TO_CONTRADICT = 10
_CONTRADICTING_RATIO = 1.5


class Origin(StrEnum):
    TABLE = "table"  # entered
    VALUE = "value"  # an entered area or discharge
    SIZE = "size"  # the entered size of a gate
    STORAGE = "storage"  # the record's storage column
    BALANCE = "balance"  # level changes against inflow less outflow
    SPILL_STEPS = "spill-steps"  # level changes where the spill steps outside storms
    SPILL = "spill"  # the record's spill

    @property
    def is_entered(self) -> bool:
        return self in (Origin.TABLE, Origin.VALUE, Origin.SIZE)


@dataclass(frozen=True, eq=False)
class Evidence:
    """The record's points, to draw a curve over: `observed` against `level`, beside what the curve gives for them."""

    level: np.ndarray
    observed: np.ndarray
    fitted: np.ndarray
    setting: np.ndarray | None = None  # for a spillway, each point's gates or opening
    gates: np.ndarray | None = None  # and the gates that share that opening

    def __len__(self) -> int:
        return len(self.level)

    @property
    def error(self) -> float | None:
        """The median miss, as a share of the curve's value."""
        return float(np.median(np.abs(self._ratios - 1))) if len(self._ratios) else None

    @cached_property
    def ratio(self) -> float | None:
        """The median of observed over fitted."""
        return float(np.median(self._ratios)) if len(self._ratios) else None

    @property
    def contradicts(self) -> bool:
        if len(self._ratios) < _FEWEST_TO_CONTRADICT:
            return False
        return not 1 / _CONTRADICTING_RATIO < np.median(self._ratios) < _CONTRADICTING_RATIO

    @property
    def _ratios(self) -> np.ndarray:
        return self.observed[self.fitted > 0] / self.fitted[self.fitted > 0]


NO_EVIDENCE = Evidence(np.empty(0), np.empty(0), np.empty(0))
