"""Follows the storage and the inflow from reading to reading, and judges each level by the balance.

A Kalman filter weighs the gauge, a reported inflow and the inflow so far, whatever the spacing of the readings. Volumes
are in hours of 1 m³/s. Where the balance is unknown they are metres, and the inflow is the rise in an hour.
"""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import Rows, earlier, latest
from damcbr.dam.kernels import inlined, kernel

_GAUGE_NOISE, _WORST_GAUGE_NOISE = 0.02, 0.05  # m
_NOISE_IN_MISSES = 1.5  # between those, the gauge's noise is taken to be so many of its usual misses
_FLOW_ERROR = 0.1  # of a reported inflow or outflow
_WORST_ERROR = 0.25  # of either
_POOL_ERROR = 0.05  # of a change of storage
_STEADY, _LIVELY = 0.02, 0.2  # the inflow's volatility, which is its change in an hour as a share of it
_SETTLING = 6.0  # hours, over which an inflow shows that it is steady
_CALM = 0.001  # m an hour; an inflow that is slight for the pool
_SURPRISE = 3.0  # standard deviations, beyond which the inflow has jumped or a reported one is wrong
# A level may be this many m beyond what the flows can explain: in an hour, and growing to 1 m in a day.
_TOLERANCE, _TOLERANCE_GROWTH = 0.1, 0.72
_USUAL_MISSES = 8  # the tolerance at a lively pool, in its usual misses
_MEMORY = 50  # readings
_RISE_FOR_EACH_MM = 0.05  # m, of the last day's rain
_SHORT_STEP = 3.0  # hours
_FASTEST_RECESSION = 3.0  # hours in which an inflow can fall to about a third
_WAY_BACK = 0.25  # of a spike; a level that is this near to the one before it has come back
LONGEST_RECKONING = 96.0  # hours without a level, after which the filter starts afresh

# What the filter carries from one row to the next.
_STORED, _INFLOW, _STORED_VARIANCE, _COVARIANCE, _INFLOW_VARIANCE = range(5)
_LOWEST, _HIGHEST, _AGE, _MISS, _DOUBT, _DOUBTED, _DOUBTED_AGE, _SIDE = range(5, 13)
_MEAN_INFLOW, _VOLATILITY, _RIPPLE, _WAS_HIGH, _WIDTH = range(13, 18)


@dataclass(frozen=True, eq=False)
class Steps(Rows):
    """What each reading brings. NaN is unknown."""

    span: np.ndarray  # hours since the row before
    stored: np.ndarray  # by the level
    metre: np.ndarray  # the volume in a metre of the pool
    outflow: np.ndarray  # the mean since the row before
    leeway: np.ndarray  # by which that may be out, as the release changed at an unknown time
    reported: np.ndarray  # the inflow
    rain: np.ndarray  # mm in the last day
    is_vouched: np.ndarray


@dataclass(frozen=True, eq=False)
class Track(Rows):
    """The estimate at each row, from that row and the earlier ones."""

    stored: np.ndarray  # reckoned on, where a level is missing or in doubt
    inflow: np.ndarray
    ripple: np.ndarray  # the m of the level that are taken for the gauge's noise
    is_doubtful: np.ndarray  # the level is set aside, until the next one bears it out


def track(steps: Steps, is_trial: np.ndarray | None = None) -> Track:
    """A row that `is_trial` is judged like any other, but the next goes on as if it had never come."""
    count = len(steps.span)
    found = Track(np.empty(count), np.empty(count), np.empty(count), np.empty(count, bool))
    is_trial = np.zeros(count, bool) if is_trial is None else is_trial
    _track(np.array([*vars(steps).values()], float), is_trial, np.zeros((2, _WIDTH)), *vars(found).values())
    return found


def slips(level: np.ndarray, is_doubtful: np.ndarray) -> np.ndarray:
    """With hindsight, the doubtful levels that the next reading did not bear out."""
    before = earlier(latest(np.where(is_doubtful, np.nan, level)))
    after = earlier(latest(level[::-1]))[::-1]
    return is_doubtful & ~(np.abs(after - level) < np.abs(after - before))


def spikes(level: np.ndarray, is_doubtful: np.ndarray) -> np.ndarray:
    """With hindsight, the lone levels that were believed, but from which the flows cannot explain the way back."""
    rows, is_spike = np.flatnonzero(np.isfinite(level)), np.zeros(len(level), bool)
    before, own, after = rows[:-2], rows[1:-1], rows[2:]
    is_back = np.abs(level[after] - level[before]) < _WAY_BACK * np.abs(level[own] - level[before])
    is_spike[own] = is_doubtful[after] & ~is_doubtful[own] & is_back
    return is_spike


@inlined
def _restart(now: np.ndarray, stored: float, inflow: float, metre: float) -> None:
    now[_STORED], now[_INFLOW], now[_COVARIANCE] = stored, inflow, 0.0
    now[_MEAN_INFLOW], now[_VOLATILITY] = inflow, _LIVELY
    now[_STORED_VARIANCE] = (_GAUGE_NOISE * metre) ** 2
    now[_INFLOW_VARIANCE] = inflow**2 + (_GAUGE_NOISE * metre) ** 2


@inlined
def _bear_out(now: np.ndarray, stored: float, outflow: float, metre: float) -> None:
    """Go on from a level that bears out a doubtful one. Only what came since is inflow, as the gauge may have moved."""
    span = now[_DOUBTED_AGE]
    _restart(now, stored, (stored - now[_DOUBTED]) / span + np.fmax(outflow, 0.0), metre)
    if not np.isnan(outflow):  # then the two levels show the inflow, and a report must not take its place
        now[_INFLOW_VARIANCE] = (_FLOW_ERROR * outflow) ** 2 + 2 * now[_STORED_VARIANCE] / span**2


@inlined
def _agrees(reported: float, inflow: float) -> bool:
    """Whether a reported inflow bears out the inflow so far, so that a level must contradict both."""
    return abs(reported - inflow) < _WORST_ERROR * inflow


@inlined
def _rules_out_a_surge(reported: float, inflow: float, span: float) -> bool:
    """Whether a reported inflow is alive, and follows so soon that no flood can have passed unseen."""
    return span <= _SHORT_STEP and reported > np.exp(-_SHORT_STEP / _FASTEST_RECESSION) * inflow > 0


@inlined
def _learn_volatility(now: np.ndarray, span: float, reported: float, size: float) -> None:
    """It rises as soon as the inflow leaves its mean, and dies away slowly. A steady inflow averages out the noise."""
    drift = np.fmax(abs(now[_INFLOW] - now[_MEAN_INFLOW]), abs(reported - now[_MEAN_INFLOW])) / size
    kept = np.exp(-span / _SETTLING)
    volatility = min(max(drift, kept * now[_VOLATILITY], _STEADY), _LIVELY)
    now[_VOLATILITY] = volatility if span <= _SHORT_STEP else _LIVELY
    now[_MEAN_INFLOW] += (1 - kept) * (now[_INFLOW] - now[_MEAN_INFLOW])


@inlined
def _predict(now: np.ndarray, span: float, outflow: float, leeway: float, reported: float, metre: float) -> None:
    inflow, doubt = now[_INFLOW], _FLOW_ERROR * outflow + leeway
    if np.isnan(outflow):  # then the level says nothing of the inflow, and may do anything
        outflow, doubt = inflow, 1000 * metre
        now[_LOWEST], now[_HIGHEST] = -np.inf, np.inf
    size = np.fmax(abs(inflow), abs(reported)) + _CALM * metre
    _learn_volatility(now, span, reported, size)
    now[_INFLOW_VARIANCE] += (now[_VOLATILITY] * size) ** 2 * span
    now[_STORED] += (inflow - outflow) * span
    now[_STORED_VARIANCE] += 2 * span * now[_COVARIANCE] + span**2 * (now[_INFLOW_VARIANCE] + doubt**2)
    now[_COVARIANCE] += span * now[_INFLOW_VARIANCE]

    error = _FLOW_ERROR * np.sqrt(span)  # the longer the step, the less a reading says of its mean
    least = min(inflow * np.exp(-span / _FASTEST_RECESSION), 2 * inflow)
    most = np.fmax(max(inflow * (1 + 2 * np.sqrt(span)), 0.0), 1.5 * reported)
    if _agrees(reported, inflow):
        least = (1 - min(error, _WORST_ERROR)) * min(inflow, reported)
    if _rules_out_a_surge(reported, inflow, span):
        most = (1 + _WORST_ERROR) * max(inflow, reported)
    now[_LOWEST] += (least - (1 + min(error, _WORST_ERROR)) * outflow - leeway) * span
    now[_HIGHEST] += (most - (1 - min(error, 0.5)) * outflow + leeway) * span
    now[_AGE] += span
    now[_DOUBTED_AGE] += span


@inlined
def _heed_level(now: np.ndarray, stored: float, gained: float, span: float, metre: float, is_borne_out: bool) -> None:
    """A surprise is a jump of the inflow. Where that `is_borne_out`, only a rise after a high level is."""
    gauge = min(max(_NOISE_IN_MISSES * now[_MISS], _GAUGE_NOISE), _WORST_GAUGE_NOISE)
    miss, noise = stored - now[_STORED], (gauge * metre) ** 2 + (_POOL_ERROR * gained) ** 2
    jump = max(miss**2 - _SURPRISE**2 * (now[_STORED_VARIANCE] + noise), 0.0)
    of_inflow = jump if not is_borne_out or (miss > 0 and now[_WAS_HIGH]) else 0.0
    now[_WAS_HIGH] = miss > np.sqrt(now[_STORED_VARIANCE] + noise)
    variance, covariance = now[_STORED_VARIANCE] + jump, now[_COVARIANCE] + of_inflow / span
    now[_STORED] += variance / (variance + noise) * miss
    now[_INFLOW] += covariance / (variance + noise) * miss
    now[_INFLOW_VARIANCE] += of_inflow / span**2 - covariance**2 / (variance + noise)
    now[_STORED_VARIANCE] = variance * noise / (variance + noise)
    now[_COVARIANCE] = covariance * noise / (variance + noise)
    if span <= _SHORT_STEP:
        most = min(2 * now[_MISS], _WORST_GAUGE_NOISE)
        now[_RIPPLE] = min(max((stored - now[_STORED]) / metre, -most), most)


@inlined
def _heed_inflow(now: np.ndarray, reported: float, span: float, metre: float) -> None:
    # Publishers work the inflow out from the level, so it has some of the gauge's noise.
    noise = (_FLOW_ERROR * max(abs(reported), abs(now[_INFLOW]))) ** 2 + (_GAUGE_NOISE / 4 * metre / span) ** 2
    miss, total = reported - now[_INFLOW], now[_INFLOW_VARIANCE] + noise
    total *= max(miss**2 / (_SURPRISE**2 * total), 1.0)
    variance, covariance = now[_INFLOW_VARIANCE], now[_COVARIANCE]
    now[_STORED] += covariance / total * miss
    now[_INFLOW] += variance / total * miss
    now[_STORED_VARIANCE] -= covariance**2 / total
    now[_COVARIANCE] -= covariance * variance / total
    now[_INFLOW_VARIANCE] -= variance**2 / total


@inlined
def _side_of(now: np.ndarray, stored: float, metre: float, rain: float, outflow: float) -> float:
    """1 if the level is higher than the flows can explain, -1 if it is lower, and else 0."""
    growth, lively = max(now[_AGE], 0.75) ** _TOLERANCE_GROWTH, _USUAL_MISSES * now[_MISS]
    tolerance = max(_TOLERANCE, lively) * growth
    by_rain = np.fmax(_RISE_FOR_EACH_MM * rain, 0.0) * min(now[_AGE] / 24, 1.0)
    if stored > now[_HIGHEST] + (tolerance + by_rain) * metre:
        return 1.0
    if outflow > 0:  # the misses of a long step are the inflow's, and no inflow explains a fall beyond the outflow
        tolerance = max(_TOLERANCE * growth, lively * min(growth, 1.0))
    return -1.0 if stored < now[_LOWEST] - tolerance * metre else 0.0


@inlined
def _step(now: np.ndarray, reading: np.ndarray) -> None:
    span, stored, metre, outflow = reading[0], reading[1], reading[2], reading[3]
    leeway, reported, rain, is_vouched = reading[4], reading[5], reading[6], reading[7]
    now[_DOUBT], now[_RIPPLE] = 0.0, 0.0
    if np.isnan(now[_STORED]) or now[_AGE] + span > LONGEST_RECKONING:
        _restart(now, stored, np.fmax(outflow, 0.0) if np.isnan(reported) else reported, metre)
    else:
        before, is_borne_out = now[_STORED], _agrees(reported, now[_INFLOW])
        rain = 0.0 if _rules_out_a_surge(reported, now[_INFLOW], span) else rain
        _predict(now, span, outflow, leeway, reported, metre)
        side = 0.0 if is_vouched else _side_of(now, stored, metre, rain, outflow)
        if side and side != now[_SIDE]:
            now[_DOUBT], now[_SIDE], now[_DOUBTED], now[_DOUBTED_AGE] = 1.0, side, stored, 0.0
            return
        heeds_report_first = is_borne_out and not side  # starting afresh would forget it
        if heeds_report_first:
            _heed_inflow(now, reported, span, metre)
        if side:
            _bear_out(now, stored, outflow, metre)
        elif not np.isnan(stored):
            miss = abs(stored - now[_STORED]) / metre / max(now[_AGE], 0.75) ** _TOLERANCE_GROWTH
            now[_MISS] += (min(miss, _TOLERANCE) - now[_MISS]) / _MEMORY
            _heed_level(now, stored, stored - before, now[_AGE], metre, is_borne_out)
        if not np.isnan(reported) and not heeds_report_first:
            _heed_inflow(now, reported, span, metre)
        if np.isnan(stored):
            return
    now[_LOWEST], now[_HIGHEST], now[_AGE], now[_SIDE] = stored, stored, 0.0, 0.0


@kernel
def _track(
    readings: np.ndarray, is_trial: np.ndarray, carried: np.ndarray, stored: np.ndarray, inflow: np.ndarray,
    ripple: np.ndarray, is_doubtful: np.ndarray,
) -> None:  # fmt: skip
    carried[0, _STORED] = np.nan
    for row in range(len(is_trial)):
        if is_trial[row]:
            for column in range(_WIDTH):
                carried[1, column] = carried[0, column]
        now = carried[1 if is_trial[row] else 0]
        _step(now, readings[:, row])
        stored[row], inflow[row], ripple[row] = now[_STORED], now[_INFLOW], now[_RIPPLE]
        is_doubtful[row] = now[_DOUBT] != 0
