"""The advice on a morning of a what-if or a replay."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.projection import Forecast
from damcbr.dam.record import Record


@dataclass(frozen=True)
class Advised:
    """An amount is NaN where the advice does not give it."""

    gates: float
    outflow: float  # m³/s
    status: str
    alarm: bool


def advised_release(morning: Record, forecast: Forecast | None = None) -> Advised:
    """For the record's last morning, before its decision. With no forecast, the record's own count."""
    revision = Adviser(morning).judge(np.array([len(morning.days) - 1]), forecast=forecast).revision
    amounts = float(revision.gates[0]), float(revision.outflow[0])
    return Advised(*amounts, str(revision.status[0]), bool(revision.alarm.raised[0]))
