"""How far the members lie from their middle."""

from statistics import NormalDist

import numpy as np

from damcbr.dam.inflow.futures import MEMBERS
from damcbr.dam.inflow.predictors import Predictors

_WIDER = 0.2  # errors to come are larger than those that were fitted, by this share
_WIDER_IN_FLOOD = 1.8  # and by this much more above the middle, since a large flood's precedents had less rain
_TOLD_HOURS = 6  # in which a told rain's own errors take the place of that
_FLOOD = 1.5  # times the usual inflow, at which half of that counts
_LARGE_FLOOD = 15  # times the usual inflow: what any catchment may bring, whatever its record has seen


def widened(inflow: np.ndarray, predictors: Predictors, peak: float, rain_told: np.ndarray) -> np.ndarray:
    """The members (row, member, lead) spread further about their median, but not far beyond the record's `peak`.

    Where the rain is told, as (row, 1, lead), the members have the errors of that rain once it runs off.
    """
    usual, floor = predictors.moments.usual_inflow[:, None, None], predictors.floor[:, None, None]
    middle = median(inflow)
    high = np.maximum(middle, predictors.flow[:, None, None])
    in_flood = high**2 / (high**2 + (_FLOOD * usual) ** 2)
    untold = np.where(rain_told, np.exp(-predictors.windows.edges / _TOLD_HOURS), 1)

    above = np.maximum(inflow - middle, 0) * (1 + _WIDER + _WIDER_IN_FLOOD * in_flood * untold)
    room = high / 2 + np.maximum(peak, _LARGE_FLOOD * usual)
    above /= np.sqrt(1 + (above / room) ** 2)
    size = np.maximum(middle, 0) + floor
    kept = np.clip(1 + (inflow - middle) / size, 0, 1) ** (1 + _WIDER + _WIDER * in_flood * ~rain_told)
    return np.maximum(middle + above - size * (1 - kept), predictors.least[:, None, None])


def median(members: np.ndarray) -> np.ndarray:
    """The median of (row, member, lead), as (row, 1, lead)."""
    return np.median(members, axis=1, keepdims=True)


def normal_draws(stride: int) -> np.ndarray:
    """Evenly likely normal errors as (member, 1). Each stride with no factor of MEMBERS gives another order."""
    places = (np.arange(MEMBERS) * stride + 7) % MEMBERS
    return np.array([[NormalDist().inv_cdf((place + 0.5) / MEMBERS)] for place in places])
