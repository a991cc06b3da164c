"""The precedents behind the futures of one moment: earlier hours of the dam's own record, and what followed them."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from damcbr.dam.history.balance import Balance
from damcbr.dam.history.history import DAY, moment_at

_SAME_FLOOD = 48.0  # hours


@dataclass(frozen=True)
class SimilarHour:
    """Levels are in m and flows in m³/s. Numbers that are unknown are NaN."""

    time: datetime
    futures: int  # how many of the futures follow this hour, or another within two days of it
    level: float
    inflow: float
    outflow: float
    peak_inflow: float  # these three in the next 24 hours
    peak_outflow: float
    peak_level: float


def similar_hours(past: Balance, precedents: np.ndarray, inflow: float) -> tuple[SimilarHour, ...]:
    """One hour of each flood that the futures follow, those with the most futures first. None is simulated.

    `precedents` has each future's hour, or NaN. Of one flood's hours, that with the nearest inflow stands for all.
    """
    history = past.history
    rows = history.row_at(precedents[np.isfinite(precedents)])
    rows = rows[history.is_timed[rows]]
    rows = rows[np.argsort(np.abs(past.inflow[rows] - inflow), kind="stable")]
    found = []
    while len(rows):
        is_same_flood = np.abs(history.hours[rows] - history.hours[rows[0]]) <= _SAME_FLOOD
        found.append(_hour_at(past, int(rows[0]), int(is_same_flood.sum())))
        rows = rows[~is_same_flood]
    return tuple(sorted(found, key=lambda hour: -hour.futures))


def _hour_at(past: Balance, row: int, futures: int) -> SimilarHour:
    hours = past.history.hours[row]
    rows = slice(row, past.history.row_at(hours + DAY) + 1)
    values = np.array([past.level[rows], past.inflow[rows], past.releases.outflows[rows]])
    level, inflow, outflow = values[:, 0].tolist()
    peak_level, peak_inflow, peak_outflow = np.fmax.reduce(values[:, 1:], axis=1, initial=np.nan).tolist()
    return SimilarHour(moment_at(hours), futures, level, inflow, outflow, peak_inflow, peak_outflow, peak_level)
