"""The flattest release that keeps the pool between two limits. Volumes are in days of 1 m³/s."""

import numpy as np


def least_peak(fewest: np.ndarray, most: np.ndarray, capacity: float = np.inf) -> np.ndarray:
    """The release on each day, if by the end of day i from `fewest[i]` to `most[i]` must have gone in all.

    No plan has a lower peak, and none with that peak has let less go by any day. Where `fewest` cannot be met
    within `most` and the capacity, the plan comes as near to it as can be.
    """
    days = np.arange(len(fewest) + 1)
    fewest, most = np.append(0, fewest), _lowest_to_come(np.append(0, most).clip(min=0))
    if np.isfinite(capacity):
        most = np.minimum.accumulate(most - capacity * days) + capacity * days
    fewest = np.maximum.accumulate(np.minimum(fewest, most))
    peak = _lowest_peak(fewest, most, days)
    gone = peak * days - _lowest_to_come(peak * days - fewest)
    return np.diff(gone).clip(0, peak)


def _lowest_peak(fewest: np.ndarray, most: np.ndarray, days: np.ndarray) -> float:
    """The steepest line from the most allowed on one day to the least needed on a later one, by Dinkelbach's method."""
    peak = 0.0
    while True:
        spare = most - peak * days
        last = (fewest - peak * days - np.minimum.accumulate(spare)).argmax()  # the day that this peak fails by most
        first = spare[: last + 1].argmin()
        needed = (fewest[last] - most[first]) / max(last - first, 1)
        if not needed > peak:
            return peak
        peak = float(needed)


def _lowest_to_come(values: np.ndarray) -> np.ndarray:
    return np.minimum.accumulate(values[::-1])[::-1]
