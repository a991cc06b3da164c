"""The futures of a dam whose balance is unknown: how the level may move if the release is held."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from damcbr.dam.arrays import Rows, otherwise
from damcbr.dam.inflow.futures import MEMBERS
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.regression import fit_robust

_PRIOR = np.array([0.6, 0.6, 0.001, 0.0, 0.0, 0.0])  # a rise eases, and the rain falls on the pool itself
_FEWEST_DAYS, _ROUNDS = 20, 8
_SOAKED = 100.0  # mm of the day's and the day before's rain
_LEAST_SPREAD, _SPREAD_OF_A_RISE = 0.01, 0.5  # m, and a share of what is expected
_FORECAST_SPREAD = 0.6  # of the logarithm of the rain
_SCORES = np.array([NormalDist().inv_cdf((member + 0.5) / MEMBERS) for member in range(MEMBERS)])


@dataclass(frozen=True, eq=False)
class Rises(Rows):
    """Some days, each with the one that followed. Rises are in m, and rain is in mm."""

    rise: np.ndarray
    rain: np.ndarray
    next_rain: np.ndarray
    next_rise: np.ndarray
    opened: np.ndarray  # the gates that were opened meanwhile, less those that were shut


class RiseModel:
    """A day on which more gates were opened shows the least that the pool would have risen with them held."""

    def __init__(self, days: Rises) -> None:
        days = days[np.isfinite(days.rise + days.next_rise) & ~(days.opened < 0)]
        terms = _terms(days.rise, otherwise(days.rain, 0.0), otherwise(days.next_rain, 0.0))
        self._weights, self._spread, rise = _PRIOR, _LEAST_SPREAD, days.next_rise
        self._rains = np.sort(otherwise(days.next_rain, 0.0)) if len(rise) else np.zeros(1)
        if len(rise) < _FEWEST_DAYS:
            return
        size = np.abs(rise).mean() + _LEAST_SPREAD
        penalty, is_signed = (terms**2).mean(axis=1) / size + 1e-6, np.arange(len(terms)) < len(terms) - 1
        for _ in range(_ROUNDS):
            self._weights = fit_robust(terms, rise, np.abs(rise) + size, penalty, is_signed)
            expected = self._weights @ terms
            self._spread = max(float(np.abs(rise - expected).mean()), _LEAST_SPREAD)
            rise = np.where(days.opened > 0, np.maximum(days.next_rise, expected) + self._error(expected), rise)
        self._weights[2] = max(self._weights[2], _PRIOR[2])

    def rain(self, told: np.ndarray, *, certain: bool) -> np.ndarray:
        """Each day's mm as (row, member, day): the forecast's with its errors, and else as the record has them."""
        order = np.array([np.random.default_rng(day).permutation(MEMBERS) for day in range(told.shape[-1])]).T
        usual = self._rains[((order + 0.5) / MEMBERS * len(self._rains)).astype(int)]
        factors = 1.0 if certain else np.exp(_FORECAST_SPREAD * _SCORES[:, None] - _FORECAST_SPREAD**2 / 2)
        return otherwise(told * factors, usual)

    def rises(self, rise: np.ndarray, rain: np.ndarray, rain_to_come: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """The m gained by each edge as (row, member, lead), after a day with this rise and this rain."""
        rise, rain = (otherwise(each, 0.0)[:, None] + np.zeros(MEMBERS) for each in (rise, rain))
        gained = [np.zeros(rise.shape)]
        for day, next_rain in enumerate(np.moveaxis(rain_to_come, -1, 0)):
            rise, rain = np.tensordot(self._weights, _terms(rise, rain, next_rain), 1), next_rain
            by_size = np.maximum(rise, 0) * np.expm1(_SPREAD_OF_A_RISE * _SCORES)
            gained.append(gained[-1] + rise + by_size + self._spread * _SCORES / np.sqrt(day + 1))
        days = with_now(24.0 * np.arange(1, len(gained)))
        shares = np.array([np.interp(edges, days, unit) for unit in np.eye(len(days))])
        return np.stack(gained, axis=-1) @ shares

    def _error(self, expected: np.ndarray) -> np.ndarray:
        return _SPREAD_OF_A_RISE * (self._spread + _SPREAD_OF_A_RISE * np.maximum(expected, 0)) / 2


def _terms(rise: np.ndarray, rain: np.ndarray, next_rain: np.ndarray) -> np.ndarray:
    """None falls as the rise or a rain grows."""
    soaking = next_rain * np.minimum((rain + next_rain) / _SOAKED, 1)
    return np.array([np.maximum(rise, 0), np.minimum(rise, 0), next_rain, soaking, rain, np.ones(rise.shape)])
