"""How a forecast enters the members. Arrays are (row, member, lead); a forecast is NaN where it says nothing."""

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.inflow.integral import carried_on, filled
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.inflow.spread import median, normal_draws
from damcbr.dam.inflow.trust import Trust

_LATE_HOURS = 3  # the usual error of timing a day ahead; it grows with the root of the lead
_NEW_ERROR_HOURS = 72  # after which the error of amount owes nothing to the first hour's
_TAKEOVER_HOURS = 4  # in which an inflow forecast takes over from the present inflow
_MISS_HOURS = 12  # in which its present miss fades
_LARGEST_MISS = 3  # as a ratio; a larger one is of timing, and says little of the amount
_RECESSION_HOURS = 48  # after its end

_NEAR, _FAR, _TIMING = normal_draws(17), normal_draws(23), normal_draws(71)


def believed(forecast: np.ndarray, own: np.ndarray, edges: np.ndarray, trust: Trust) -> np.ndarray:
    """The forecast rates with errors of amount and timing, and with a share of the members' `own`."""
    is_ensemble = (np.fmax.reduce(forecast, axis=1) > np.fmin.reduce(forecast, axis=1)).any(axis=1)
    lacking = np.where(is_ensemble, 0.5, 1.0)[:, None, None]  # an ensemble brings errors of its own
    turn = np.minimum(edges / _NEW_ERROR_HOURS, 1) * np.pi / 2
    amounts = np.exp(lacking * trust.spread * (np.cos(turn) * _NEAR + np.sin(turn) * _FAR))
    bounds = with_now(edges)
    shifted = np.maximum(bounds + lacking * _TIMING * _LATE_HOURS * np.sqrt(bounds / 24), 0)
    rates = _brought(np.maximum(filled(forecast), 0), bounds, shifted) * amounts
    return np.where(np.isnan(forecast), np.nan, trust.forecast * rates + trust.precedent * own)


def believed_inflow(
    forecast: np.ndarray, own: np.ndarray, edges: np.ndarray, trust: Trust, floor: np.ndarray
) -> np.ndarray:
    """As `believed`, starting from the inflow that is coming in now. `floor` is a low flow for each row."""
    middles, floor = (edges + with_now(edges)[:-1]) / 2, floor[:, None, None]
    present = np.maximum(median(own[..., :1]), 0)
    said = trust.forecast[0] * np.maximum(forecast[..., :1], 0) + trust.precedent[0] * present
    miss = np.clip(otherwise((present + floor) / (said + floor), 1.0), 1 / _LARGEST_MISS, _LARGEST_MISS)
    # The present inflow says less of a miss, the longer the first interval over which the forecast is a mean.
    corrected = believed(forecast, own, edges, trust) * miss ** np.exp(-(middles + edges[0]) / _MISS_HOURS)
    return corrected + (own - corrected) * np.exp(-middles / _TAKEOVER_HOURS)


def continued(forecast: np.ndarray, own: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The forecast inflow, which recedes to the members' `own` where it ends."""
    ended = carried_on(np.where(np.isnan(forecast), np.nan, edges))
    after = own + (carried_on(forecast) - own) * np.exp((ended - edges) / _RECESSION_HOURS)
    return otherwise(forecast, otherwise(after, own))


def _brought(rates: np.ndarray, bounds: np.ndarray, shifted: np.ndarray) -> np.ndarray:
    """The water that the rates bring between each member's `shifted` bounds, as rates between the `bounds`."""
    widths = np.diff(bounds)
    places = np.clip(np.searchsorted(bounds, shifted) - 1, 0, len(widths) - 1)
    totals = np.take_along_axis(np.cumsum(rates * widths, axis=-1), places, -1)
    reached = totals - np.take_along_axis(rates, places, -1) * (bounds[places + 1] - shifted)
    return np.maximum(np.diff(reached), 0) / widths
