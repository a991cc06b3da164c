"""The precedents behind the futures of one moment: earlier hours of the dam's own record, and what followed them."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from damcbr.dam.arrays import otherwise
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
    firsts, futures = list[tuple[int, float]](), Counter[int]()
    for row, hours in zip(rows.tolist(), history.hours[rows].tolist(), strict=True):
        first = next((first for first, its in firsts if abs(hours - its) <= _SAME_FLOOD), None)
        if first is None:
            firsts.append((first := row, hours))
        futures[first] += 1
    if not futures:
        return ()
    chosen, counts = zip(*futures.most_common(), strict=True)
    return _hours_at(past, np.array(chosen), counts)


def _hours_at(past: Balance, rows: np.ndarray, futures: tuple[int, ...]) -> tuple[SimilarHour, ...]:
    hours = past.history.hours[rows]
    lasts = past.history.row_at(hours + DAY)
    later = rows[:, None] + np.arange(max((lasts - rows).max(), 1) + 1)
    is_within, later = later <= lasts[:, None], np.minimum(later, lasts[:, None])
    level, outflow = past.level[later], past.releases.outflows[later]
    # As on the Readings page, so that the hour can be looked up. Only an inflow that was not read is estimated.
    inflow = np.where(past.is_doubtful[later], np.nan, otherwise(past.history.inflow[later], past.inflow[later]))
    peaks = np.fmax.reduce(np.where(is_within, [inflow, outflow, level], np.nan)[..., 1:], axis=2)
    columns = np.array([level[:, 0], inflow[:, 0], outflow[:, 0], *peaks]).tolist()
    return tuple(map(SimilarHour, map(moment_at, hours.tolist()), futures, *columns))
