"""Days on which a gauge is dead or stuck, and counts of gates that look like a slip of the hand."""

import numpy as np

from damcbr.notices import Code, Notice
from damcbr.series.dropouts import FAR_FROM_DEAD
from damcbr.telemetry.observations import places_in_runs

_STILL_DAYS, _STORM_DAYS, _STORM_RAIN = 3, 3, 60.0
_BECOMES_USUAL = 3  # days with so many gates, after which they are believed


def dead_zeros(level: np.ndarray) -> np.ndarray:
    """The rows that read 0, unless the last other level shows that the pool can stand there."""
    zeros = np.flatnonzero(level == 0)
    if not len(zeros):
        return zeros
    others = np.flatnonzero(np.isfinite(level) & (level != 0))
    last = np.append(np.inf, level[others])[np.searchsorted(others, zeros)]
    return zeros[np.abs(last) > FAR_FROM_DEAD]


def frozen_levels(day: np.ndarray, level: np.ndarray, peak: np.ndarray, rain: np.ndarray) -> list[tuple[int, Notice]]:
    """The rows whose level has stood still from before a storm until after it.

    Two daily readings can be equal by chance. All of a day's several readings cannot, so there one day is enough.
    """
    rows = np.flatnonzero((level[1:] == level[:-1]) & (np.diff(day) == 1) & ~(peak[1:] > level[1:])) + 1
    days_still, is_logged = places_in_runs(rows) + 1, peak[rows] == level[rows]
    # The day's own rain may not have reached the pool yet.
    lags = range(1, _STORM_DAYS + 1)
    storm = np.nansum([np.where(lag <= days_still, rain[(rows - lag).clip(0)], 0) for lag in lags], axis=0)
    return [
        (int(rows[at]), Notice(Code.FROZEN_LEVEL, days=int(days_still[at]) + 1, rain=float(storm[at])))
        for at in np.flatnonzero((storm >= _STORM_RAIN) & (is_logged | (days_still >= _STILL_DAYS)))
    ]


def far_more_gates(gates: np.ndarray, most_so_far: np.ndarray) -> np.ndarray:
    return (most_so_far > 0) & (gates > 2 * most_so_far + 4)


def odd_gates(gates: np.ndarray, vouched: np.ndarray) -> list[tuple[int, Notice]]:
    """The rows with far more gates than on any earlier day that was believed."""
    highest = np.fmax.accumulate(gates)
    suspects = np.flatnonzero(far_more_gates(gates[1:], highest[:-1])) + 1
    if not len(suspects):
        return []
    odd, most, doubted = [], highest[suspects[0] - 1], 0
    for row in np.flatnonzero(gates > most).tolist():
        if far_more_gates(gates[row], most) and not vouched[row]:
            odd.append((row, Notice(Code.MORE_GATES_THAN_EVER, most=float(most))))
            doubted += 1
            if doubted < _BECOMES_USUAL:
                continue
        if gates[row] > most:
            most, doubted = gates[row], 0
    return odd
