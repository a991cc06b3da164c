"""How far a forecast is believed, and the errors that its members are given."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.inflow.futures import MEMBERS
from damcbr.dam.inflow.integral import carried_on, filled
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.inflow.tune import P

_NORMAL = np.array([NormalDist().inv_cdf((member + 0.5) / MEMBERS) for member in range(MEMBERS)])
# Each stride shares no factor with MEMBERS, so it deals the same draws out in an unrelated order.
_EARLY, _LATE, _TIMING = (_NORMAL[(np.arange(MEMBERS) * stride + 7) % MEMBERS, None] for stride in (19, 11, 29))


class Trust(NamedTuple):
    """For each lead. A member is `forecast` times the forecast, with an error, plus `precedent` times its precedent."""

    forecast: np.ndarray
    precedent: np.ndarray
    spread: np.ndarray  # of the logarithm of the amount


def general_trust(quantity: str, edges: np.ndarray) -> Trust:
    days = edges / 24
    if quantity == "rain":
        believed, spread = np.exp(-edges / P["rtrust"]), P["rs0"] + (P["rs1"] - P["rs0"]) * np.sqrt(days / 5)
    else:
        believed, spread = np.exp(-edges / P["itrust"]), P["fs0"] + P["fs1"] * np.sqrt(days)
    return Trust(believed, 1 - believed, spread)


def rain_members(forecast: np.ndarray, precedents: np.ndarray, edges: np.ndarray, trust: Trust) -> np.ndarray:
    """The rain in mm an hour: the forecast's where there is one, and else the precedents'."""
    believed = trust.forecast * _with_errors(forecast, edges, trust.spread, True) + trust.precedent * precedents
    return otherwise(believed, precedents)


def inflow_members(
    forecast: np.ndarray, own: np.ndarray, edges: np.ndarray, trust: Trust, floor: np.ndarray
) -> np.ndarray:
    """The inflow in m³/s: the forecast's, starting from the members that were made without it."""
    middles = edges - np.diff(with_now(edges)) / 2
    wrong = trust.forecast * _with_errors(np.maximum(forecast, 0), edges, trust.spread, False) + trust.precedent * own
    present = np.median(own[..., :1], axis=1, keepdims=True)
    missed = otherwise((np.maximum(present, 0) + floor) / (np.maximum(forecast[..., :1], 0) + floor), 1.0)
    wrong = wrong * np.clip(missed, 1 / 3, 3) ** np.exp(-middles / P["tau"])
    return own + (1 - np.exp(-middles / P["take"])) * (wrong - own)


def joined(forecast: np.ndarray, own: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The forecast inflow, which recedes to the members' own where it ends."""
    covered = np.where(np.isnan(forecast), np.nan, edges)
    beyond = carried_on(forecast - own) * np.exp((carried_on(covered) - edges) / P["recede"])
    receding = np.maximum(own + otherwise(beyond, 0.0), np.minimum(own, otherwise(carried_on(forecast), own)) / 2)
    return otherwise(forecast, receding)


def _with_errors(forecast: np.ndarray, edges: np.ndarray, spread: np.ndarray, mean_kept: bool) -> np.ndarray:
    """Each member's rates, early or late and too high or too low. An ensemble already has half of such errors."""
    differ = (np.fmax.reduce(forecast, axis=1) > np.fmin.reduce(forecast, axis=1)).any(axis=1)
    share = np.where(differ, 0.5, 1.0)[:, None, None]
    turn = np.minimum(edges / 72, 1) * np.pi / 2
    spread = share * spread
    amounts = np.exp(spread * (np.cos(turn) * _EARLY + np.sin(turn) * _LATE) - mean_kept * P["pr"] * spread**2 / 2)
    bounds = with_now(edges)
    shifted = np.clip(bounds + share * _TIMING * P["shift"] * np.sqrt(bounds / 24), 0, None)
    return np.where(np.isnan(forecast), np.nan, _over(filled(forecast), bounds, shifted) * amounts)


def _over(rates: np.ndarray, bounds: np.ndarray, other: np.ndarray) -> np.ndarray:
    """What the rates bring between each member's other bounds, as rates between the first."""
    widths = np.diff(bounds)
    totals = np.cumsum(rates * widths, axis=-1)
    places = np.clip(np.searchsorted(bounds, other) - 1, 0, len(widths) - 1)
    reached = np.take_along_axis(totals, places, -1) - np.take_along_axis(rates, places, -1) * (
        bounds[places + 1] - other
    )
    return np.maximum(np.diff(reached), 0) / widths
