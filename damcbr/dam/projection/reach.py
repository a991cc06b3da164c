"""How far the record reaches, and where a plan goes beyond it."""

from collections.abc import Iterator

import numpy as np

from damcbr.dam.projection.series import Series, known, otherwise
from damcbr.notices import Code, Notice

_SHORT_RECORD = 365  # days
_NEAR = 0.05  # of the range of levels; a release seen this much higher up still counts
_ROUNDING, _CLEARLY_MORE = 1.001, 1.05


def short_record(inflow: np.ndarray) -> Iterator[Notice]:
    if (days := len(known(inflow))) < _SHORT_RECORD:
        yield Notice(Code.SHORT_WATER_RECORD, days=days, needed=_SHORT_RECORD)


def storm_beyond(past: Series, rain: np.ndarray) -> Iterator[Notice]:
    if not len(known(past.rain[-_SHORT_RECORD:])):
        if (rain > 0).any():
            yield Notice(Code.NO_RAIN_RECORD)
        return
    storm, wettest = (_wettest(otherwise(values, 0.0), len(rain)) for values in (rain, past.rain))
    if (beyond := storm > wettest + 1e-6).any():
        days = int(beyond.argmax())
        yield Notice(Code.STORM_BEYOND_RECORD, rain=float(storm[days]), days=days + 1, most=float(wettest[days]))


def levels_beyond(past: Series, level: np.ndarray) -> Iterator[Notice]:
    levels = known(past.level)
    if level.max() > levels.max():
        yield Notice(Code.OUTLOOK_ABOVE_RECORD, highest=float(levels.max()))
    if level.min() < levels.min():
        yield Notice(Code.OUTLOOK_BELOW_RECORD, lowest=float(levels.min()))


def gates_beyond(past: Series, gates: np.ndarray) -> Iterator[Notice]:
    seen = known(past.gates)
    if not len(seen):
        if gates.any() and not len(known(past.spill)):
            yield Notice(Code.NO_RELEASE_RECORD)
    elif gates.max() > seen.max():
        yield Notice(Code.GATES_BEYOND_RECORD, gates=float(gates.max()), most=float(seen.max()))


def largest_release(past: Series, level: np.ndarray) -> np.ndarray:
    """The largest outflow on record at each of these levels or below; NaN where the dam records none."""
    outflow = otherwise(past.outflow, past.spill)
    both = np.isfinite(past.level + outflow)
    if not both.any():
        return np.full(np.shape(level), np.nan)
    order = np.argsort(past.level[both])
    levels, largest = past.level[both][order], np.maximum.accumulate(outflow[both][order])
    reach = _NEAR * np.ptp(np.quantile(levels, [0.01, 0.99]))
    return largest[np.maximum(np.searchsorted(levels, level + reach, side="right") - 1, 0)]


def release_beyond(past: Series, level: np.ndarray, outflow: np.ndarray, capacity: float) -> Iterator[Notice]:
    """For each day's outflow, and the higher of its two levels."""
    if np.isfinite(capacity):
        if (outflow * _ROUNDING >= capacity).any():
            yield Notice(Code.RELEASE_AT_CAPACITY, capacity=capacity)
        return
    largest = largest_release(past, level)
    if (beyond := outflow > _CLEARLY_MORE * largest + 0.1).any():
        day = beyond.argmax()
        yield Notice(
            Code.RELEASE_BEYOND_RECORD, release=float(outflow[day]), level=float(level[day]), most=float(largest[day])
        )


def _wettest(rain: np.ndarray, longest: int) -> np.ndarray:
    """The most rain in 1, 2, … days running."""
    fallen = np.concatenate([np.zeros(longest), rain.cumsum()])
    return np.array([(fallen[length:] - fallen[:-length]).max() for length in range(1, longest + 1)])
