"""The target level at a reading: the entered rule curve, or else the one that comes with the readings."""

import numpy as np

from damcbr.dam.history.history import DAY, History
from damcbr.dam.settings import DamSettings

_LASTS = 7 * DAY  # a recorded target stands for so long, as a typed reading seldom repeats it
_LEAP = 1.0  # m; a recorded target that is further from those before it waits for the next to bear it out


def curve_at(history: History, rows: np.ndarray, settings: DamSettings) -> np.ndarray:
    """The rule curve at each of these rows, in m, from that row and the earlier ones. It is NaN if there is none."""
    hours, read = history.hours[rows], np.flatnonzero(np.isfinite(history.rule_curve))
    if settings.rule_curve or not len(read):
        return settings.curve_at(hours)
    last = read.searchsorted(rows, side="right") - 1
    lately = read[np.maximum(last[:, None] - np.arange(3), 0)]
    target, middle = history.rule_curve[lately[:, 0]], np.median(history.rule_curve[lately], axis=1)
    is_current = (last >= 0) & (hours - history.hours[lately[:, 0]] <= _LASTS)
    return np.where(is_current, np.where(np.abs(target - middle) > _LEAP, middle, target), np.nan)
