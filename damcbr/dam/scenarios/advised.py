"""The one place where what-if and replay ask for the advice."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.inputs import Now
from damcbr.dam.projection import Forecast
from damcbr.dam.record import Record


@dataclass(frozen=True)
class Advised:
    """An amount is NaN where the advice does not give it."""

    gates: float
    outflow: float  # m³/s
    status: str


def advised_release(morning: Record, forecast: Forecast | None = None, gates_read: float = np.nan) -> Advised:
    """For now, at the end of this record. With no forecast, the record's own count. The vote itself reads none.

    `gates_read` were open at the last reading, where that is known. The last row has those open now, if any.
    """
    adviser, last = Adviser(morning), morning.days.iloc[-1]
    now = Now(last.outflow) if adviser.by_flow else Now(gates_read, last.gates)
    revision = adviser.judge(np.array([len(morning.days) - 1]), now=now).revision
    return Advised(float(revision.gates[0]), float(revision.outflow[0]), str(revision.status[0]))
