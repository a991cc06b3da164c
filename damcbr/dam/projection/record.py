"""How far the record reaches, and where a plan goes beyond it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

_SHORT_RECORD = 365  # days with a level


@dataclass(frozen=True, eq=False)
class Reach:
    measured_days: int
    lowest_level: float
    highest_level: float
    wettest: np.ndarray | None  # the most rain in 1, 2, … days running
    most_gates: float | None
    usual_opening: float
    gate_moves: int

    @classmethod
    def of(cls, days: pd.DataFrame, longest_storm: int) -> "Reach":
        level, rain, gates = days["level"], days["rain"], days["gates"].dropna()
        openings = gates[gates > 0]
        return cls(
            measured_days=int(level.count()),
            lowest_level=level.min(),
            highest_level=level.max(),
            wettest=_wettest(rain.fillna(0).to_numpy(), longest_storm) if rain.tail(_SHORT_RECORD).count() else None,
            most_gates=gates.max() if len(gates) else None,
            usual_opening=openings.median() if len(openings) else 0.0,
            gate_moves=int(np.count_nonzero(np.diff(gates))),
        )

    def shortcomings(self, rain: np.ndarray, gates: np.ndarray, level: np.ndarray) -> Iterator[str]:
        if self.measured_days < _SHORT_RECORD:
            yield (
                f"The record is short: it has a level for {self.measured_days} of the {_SHORT_RECORD} days needed to "
                "show every season. The projection is rough."
            )
        if self.wettest is None:
            yield "The record has no rain, so it cannot show what a storm does. The level may rise far more than shown."
        elif (beyond := (storm := _wettest(rain, len(self.wettest))) > self.wettest + 1e-6).any():
            length = beyond.argmax()
            yield (
                f"The storm is beyond the record: {storm[length]:.0f} mm in "
                f"{f'{length + 1} days' if length else 'a day'}, against {self.wettest[length]:.0f} mm at most so far. "
                "The level may rise more than shown."
            )
        if self.most_gates is not None and gates.max() > self.most_gates:
            yield f"The plan's gates are beyond the record: {gates.max():g} open, against {self.most_gates:g} at most."
        if level.max() > self.highest_level:
            yield f"The projected level goes above the highest on record, {self.highest_level:.2f} m."
        if level.min() < self.lowest_level:
            yield f"The projected level goes below the lowest on record, {self.lowest_level:.2f} m."


def _wettest(rain: np.ndarray, longest: int) -> np.ndarray:
    fallen = np.concatenate([np.zeros(longest), rain.cumsum()])
    return np.array([(fallen[length:] - fallen[:-length]).max() for length in range(1, longest + 1)])
