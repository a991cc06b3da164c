"""Means of a stepped series over any intervals. This is what frees the futures from the record's step."""

import numpy as np

INSTANT = 1e-4  # hours; a shorter time is rounding


class Integral:
    """A series that holds `rates[i]` from `times[i]` to `times[i + 1]`. NaN is unknown."""

    def __init__(self, times: np.ndarray, rates: np.ndarray) -> None:
        known = np.isfinite(rates)
        hours = np.where(known, np.diff(times), 0)
        totals = np.zeros(len(times), complex)  # amounts and hours as one, so that each time is looked up once
        totals.real[1:], totals.imag[1:] = np.cumsum(np.where(known, rates, 0) * hours), np.cumsum(hours)
        self._times, self._totals = times, totals

    def sums(self, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rate times the hours, and the hours that are known, between the bounds on the last axis."""
        sums = np.diff(np.interp(bounds, self._times, self._totals))
        covered = sums.imag > INSTANT
        return np.where(covered, sums.real, 0), np.where(covered, sums.imag, 0)

    def means(self, bounds: np.ndarray) -> np.ndarray:
        """The mean of what is known between the bounds on the last axis, or NaN."""
        amounts, hours = self.sums(bounds)
        return amounts / np.where(hours > 0, hours, np.nan)


def carried_on(values: np.ndarray) -> np.ndarray:
    """The values, with each unknown one replaced by the last known one before it on the last axis."""
    unknown = np.isnan(values)
    if not unknown.any():
        return values
    places = np.maximum.accumulate(np.where(unknown, 0, np.arange(values.shape[-1])), axis=-1)
    return np.take_along_axis(values, places, axis=-1)


def filled(values: np.ndarray) -> np.ndarray:
    """As `carried_on`, and the first known value also stands for those before it."""
    return carried_on(carried_on(values)[..., ::-1])[..., ::-1]


def each_row(values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`values @ matrix`, one row at a time, so that a row is rounded the same in any batch."""
    return (np.ascontiguousarray(values)[:, None, :] @ matrix)[:, 0]
