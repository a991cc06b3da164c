"""The futures of a dam whose balance is unknown: how the level may move if the release is held."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import Rows, otherwise
from damcbr.dam.inflow.futures import MEMBERS, SCORES
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.regression import fit_robust

_PRIOR = np.array([0.6, 0.6, 0.002, 0.005, 0.0, 0.0])  # a rise eases, and rain runs off as at a middling dam
_PRIOR_SPREAD = 0.1  # m; it counts as one day's miss
_ON_THE_POOL = 0.001  # m for each mm
_FEWEST_DAYS, _ROUNDS = 20, 8
_SOAKED = 100.0  # mm of the day's and the day before's rain
_LEAST_SPREAD, _SPREAD_OF_A_RISE = 0.01, 0.5  # m, and a share of what is expected
_FORECAST_SPREAD = 0.6  # of the logarithm of the rain


@dataclass(frozen=True, eq=False)
class Rises(Rows):
    """Some days, each with the one that followed. Rises are in m, and rain is in mm."""

    rise: np.ndarray
    rain: np.ndarray
    next_rain: np.ndarray
    next_rise: np.ndarray
    gates: np.ndarray  # open at first
    next_gates: np.ndarray  # and at the end of the day that followed
    filled: np.ndarray  # the pool then stood about as high as it is ever let rise

    @property
    def terms(self) -> np.ndarray:
        return _terms(self.rise, otherwise(self.rain, 0.0), otherwise(self.next_rain, 0.0))


@dataclass(frozen=True, eq=False)
class _Response:
    weights: np.ndarray  # of the terms
    spread: float  # m


class RiseModel:
    """One response for shut gates, and one for open ones.

    Operators let water go just when the pool would rise most. So a day on which they did, or on which the pool was
    full, shows only the least that it would have risen.
    """

    def __init__(self, days: Rises) -> None:
        days = days[np.isfinite(days.rise + days.next_rise)]
        self._rains = np.sort(otherwise(days.next_rain, 0.0)) if len(days.rise) else np.zeros(1)
        is_spilling = (days.gates > 0) | (days.next_gates > 0)
        self._shut = _fitted(days, is_spilling | days.filled) or _guessed(days)
        spilling = days[(days.gates > 0) & (days.next_gates >= days.gates)]
        self._open = _fitted(spilling, spilling.next_gates > spilling.gates) or self._shut

    def rain(self, told: np.ndarray, *, certain: bool) -> np.ndarray:
        """Each day's mm as (row, member, day): the forecast's with its errors, and else as the record has them."""
        order = np.array([np.random.default_rng(day).permutation(MEMBERS) for day in range(told.shape[-1])]).T
        usual = self._rains[((order + 0.5) / MEMBERS * len(self._rains)).astype(int)]
        factors = 1.0 if certain else np.exp(_FORECAST_SPREAD * SCORES[:, None] - _FORECAST_SPREAD**2 / 2)
        return otherwise(told * factors, usual)

    def rises(
        self, rise: np.ndarray, rain: np.ndarray, rain_to_come: np.ndarray, gates: np.ndarray, edges: np.ndarray
    ) -> np.ndarray:
        """The m gained by each edge as (row, member, lead), after a day with this rise and this rain.

        `gates` are those that are open on each day, as (row, day), or on all days.
        """
        rise, rain = (otherwise(each, 0.0)[:, None] + np.zeros(MEMBERS) for each in (rise, rain))
        gained, are_open = [np.zeros(rise.shape)], np.broadcast_to(gates > 0, rain_to_come[:, 0].shape)
        for day, next_rain in enumerate(np.moveaxis(rain_to_come, -1, 0)):
            terms, is_open = _terms(rise, rain, next_rain), are_open[:, day, None]
            rise = np.where(is_open, *(np.tensordot(each.weights, terms, 1) for each in (self._open, self._shut)))
            rain, spread = next_rain, np.where(is_open, self._open.spread, self._shut.spread)
            by_size = np.maximum(rise, 0) * np.expm1(_SPREAD_OF_A_RISE * SCORES)
            gained.append(gained[-1] + rise + by_size + spread * SCORES / np.sqrt(day + 1))
        days = with_now(24.0 * np.arange(1, len(gained)))
        shares = np.array([np.interp(edges, days, unit) for unit in np.eye(len(days))])
        return np.stack(gained, axis=-1) @ shares


def _guessed(days: Rises) -> _Response:
    """The response of a record that is too short to show its own. It is as unsure as it has been wrong there."""
    misses = np.abs(days.next_rise - _PRIOR @ days.terms)
    return _Response(_PRIOR, max(float(np.append(misses, _PRIOR_SPREAD).mean()), _LEAST_SPREAD))


def _fitted(days: Rises, is_least: np.ndarray) -> _Response | None:
    """The middle response. A day that shows only the least rise counts where that is more than was expected."""
    if (~is_least).sum() < _FEWEST_DAYS:
        return None
    terms, rise = days.terms, days.next_rise
    size, expected = np.abs(rise).mean() + _LEAST_SPREAD, np.zeros(len(rise))
    penalty, is_signed = (terms**2).mean(axis=1) / size + 1e-6, np.arange(len(terms)) < len(terms) - 1
    for _ in range(_ROUNDS):
        counts = ~is_least | (rise > expected)
        weights = fit_robust(terms, rise, np.abs(rise - expected) + size, penalty, is_signed, counts * 1.0)
        expected = weights @ terms
    weights[2] = max(weights[2], _ON_THE_POOL)
    return _Response(weights, max(float(np.abs(rise - expected)[~is_least].mean()), _LEAST_SPREAD))


def _terms(rise: np.ndarray, rain: np.ndarray, next_rain: np.ndarray) -> np.ndarray:
    """None falls as the rise or a rain grows."""
    soaking = next_rain * np.minimum((rain + next_rain) / _SOAKED, 1)
    return np.array([np.maximum(rise, 0), np.minimum(rise, 0), next_rain, soaking, rain, np.ones(rise.shape)])
