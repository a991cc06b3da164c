"""Single readings that cannot stand, as only the merged series shows."""

import numpy as np

from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL, QUANTITIES, Summary
from damcbr.series.calendar import REACH
from damcbr.telemetry.findings import Finding, set_aside
from damcbr.telemetry.observations import DAY, SeriesKey, TimeSeries, run_starts

# Metres from a day's good levels: for any reading, for a fixed value above them, and for zero or a fixed value below.
_FAR_IN_A_DAY, FAR_FIXED_RISE, FAR_FROM_DEAD = 20.0, 10.0, 3.0
_FIXED = 3  # readings of just the same value
_HALF_REACH = (REACH // 2 - 1) * DAY


def without_faults(key: SeriesKey, series: TimeSeries) -> tuple[TimeSeries, list[Finding]]:
    quantity = QUANTITIES[key.quantity]
    faults = {}
    if quantity.summary is Summary.TOTAL and key.name:  # the reader lets these through, in case of a running total
        faults = quantity.impossible(series.values)
    elif quantity is LEVEL:
        is_lost = _dropouts(series)
        faults = {Notice(Code.DROPOUT): is_lost, Notice(Code.DEAD_GAUGE): _dead_at_first(series) & ~is_lost}
    findings = []
    for reason, is_faulty in faults.items():
        if is_faulty.any():
            faulty = series[is_faulty]
            findings += set_aside(key, faulty.times, reason, lambda at, of=faulty: f"{of.values[at]:.10g}")  # type: ignore[misc]
    return series[~np.logical_or.reduce(list(faults.values()))] if findings else series, findings


def _dropouts(levels: TimeSeries) -> np.ndarray:
    """Of levels read several times a day, those that the sensor lost must not stand for the day, however many."""
    values, starts, is_lost = levels.values, run_starts(levels.days), np.zeros(len(levels), bool)
    if len(starts) == len(levels):
        return is_lost
    days, stops = levels.times[starts] // DAY, np.append(starts[1:], len(levels))
    spread = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
    for at in np.flatnonzero(spread > FAR_FROM_DEAD).tolist():
        earlier = np.arange(np.searchsorted(days, days[at] - REACH + 1), at)
        earlier = earlier[(spread[earlier] <= FAR_FROM_DEAD) & (values[stops[earlier] - 1] != 0)]
        of_day = values[starts[at] : stops[at]]
        good = _good_level(of_day, values[stops[earlier] - 1], spread[earlier] > 0)
        is_lost[starts[at] : stops[at]] = _far_from(good, of_day)
    return is_lost


def _good_level(of_day: np.ndarray, earlier: np.ndarray, has_moved: np.ndarray) -> float:
    """The day's reading that is most to be believed: a gauge that lives moves. NaN if nothing tells."""
    readings = of_day[of_day != 0]
    distinct = np.unique(readings)
    has_moved[1:] |= (earlier[1:] != earlier[:-1]) & (np.abs(np.diff(earlier)) <= FAR_FROM_DEAD)
    if has_moved.any():
        expected = earlier[has_moved][-1]
    elif len(distinct) >= _FIXED:
        expected = np.median(distinct)
    elif len(earlier):
        expected = earlier[0]
    elif len(distinct) == 2 and 2 * (readings == distinct[0]).sum() == len(readings):
        return np.nan if np.ptp(distinct) > FAR_FROM_DEAD else distinct[0]
    else:
        expected = np.median(readings)
    return readings[np.abs(readings - expected).argmin()]


def _far_from(good: float, of_day: np.ndarray) -> np.ndarray:
    distinct, which, counts = np.unique(of_day, return_inverse=True, return_counts=True)
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    is_apart = np.minimum(gaps[:-1], gaps[1:]) > FAR_FROM_DEAD  # a pool that gets there passes the levels between
    limit = np.where(is_apart & (counts >= _FIXED), FAR_FIXED_RISE, _FAR_IN_A_DAY)
    limit[(distinct == 0) | (is_apart & (counts >= _FIXED) & (distinct < good))] = FAR_FROM_DEAD
    return (np.abs(distinct - good) > limit)[which]


def _dead_at_first(levels: TimeSeries) -> np.ndarray:
    """A record, or its part after a long gap, may begin with a fixed value that is far from the levels that follow."""
    times, values, is_dead = levels.times, levels.values, np.zeros(len(levels), bool)
    for start in [0, *(np.flatnonzero(np.diff(times) > _HALF_REACH) + 1).tolist()]:
        opening = values[start : np.searchsorted(times, times[start] + _HALF_REACH)]
        count = int((opening != opening[0]).argmax())
        following = opening[count : count + 100]
        is_far = count >= _FIXED and (np.abs(following - opening[0]) > FAR_FIXED_RISE).all()
        if is_far and len(np.unique(following)) >= _FIXED and np.ptp(following) < _FAR_IN_A_DAY:
            is_dead[start : start + count] = True
    return is_dead
