"""How far the record reaches, and where a storm or a release goes beyond it."""

from collections.abc import Iterator

import numpy as np

from damcbr.dam.arrays import known, otherwise
from damcbr.dam.history.history import DAY, History, day_of
from damcbr.notices import Code, Notice

_A_YEAR = 365 * DAY
_NEAR = 0.05  # of the range of levels; a release seen this much higher up still counts
_ROUNDING, _CLEARLY_MORE = 1.001, 1.05
_MANY_SIMULATED = 0.5  # of the futures
_FREEBOARD = 5.0  # m; few dams stand higher above their danger level
_BEYOND_RECORD = 20.0  # m; with no danger level, the dam is taken to stand no higher above its record


def storm_beyond(past: History, rain: np.ndarray) -> Iterator[Notice]:
    """A notice if the rain to come, in mm a day, is beyond any run of days on record."""
    if not np.isfinite(past.rain[past.hours > past.hours[-1] - _A_YEAR]).any():
        if (rain > 0).any():
            yield Notice(Code.NO_RAIN_RECORD)
        return
    by_day = np.bincount((day_of(past.hours) - past.hours[0] // DAY).astype(int), otherwise(past.rain, 0.0))
    storm, wettest = (_wettest(values, len(rain)) for values in (otherwise(rain, 0.0), by_day))
    if (beyond := storm > wettest + 1e-6).any():
        days = int(beyond.argmax())
        yield Notice(Code.STORM_BEYOND_RECORD, rain=float(storm[days]), days=days + 1, most=float(wettest[days]))


def release_beyond(past: History, level: float, outflow: float, capacity: float) -> Iterator[Notice]:
    """A notice if this outflow, in m³/s, is at the capacity or beyond any on record near this level."""
    if np.isfinite(capacity):
        if outflow * _ROUNDING >= capacity:
            yield Notice(Code.RELEASE_AT_CAPACITY, capacity=capacity)
        return
    if (past.level[past.outflow >= outflow] <= level).any():
        return
    released = otherwise(past.outflow, past.spill)
    both = np.isfinite(past.level + released)
    if both.any():
        levels, released = past.level[both], released[both]
        reach = _NEAR * np.ptp(np.quantile(levels[:: len(levels) // 2000 + 1], [0.01, 0.99]))
        most = float(released[levels <= max(level + reach, levels.min())].max())
        if outflow > _CLEARLY_MORE * most + 0.1:
            yield Notice(Code.RELEASE_BEYOND_RECORD, release=outflow, level=level, most=most)


def simulated_futures(precedents: np.ndarray) -> Iterator[Notice]:
    """A notice if many futures are simulated. `precedents` has the time of each one's precedent, or else NaN."""
    if np.isnan(precedents).mean() >= _MANY_SIMULATED:
        yield Notice(Code.SIMULATED_FUTURES)


def top_of_dam(danger_level: float | None, levels: np.ndarray) -> float:
    """The level in m above which the dam is taken to overtop, by its danger level or else by these levels."""
    if danger_level is None:
        return float(max(known(levels), default=np.inf)) + _BEYOND_RECORD
    return float(known(levels).max(initial=danger_level)) + _FREEBOARD


def _wettest(rain: np.ndarray, longest: int) -> np.ndarray:
    """The most rain in 1, 2, … days running."""
    fallen = np.concatenate([np.zeros(longest), rain.cumsum()])
    return np.array([(fallen[length:] - fallen[:-length]).max() for length in range(1, longest + 1)])
