"""One dam's yardsticks, which turn readings into numbers that mean about the same at any dam."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from damcbr.dam.precedents.columns import Columns

_HIGH_WATER_QUANTILE = 0.98  # not the highest level, which may be a typing error
# A still pool or a dry start would make the first ripple or shower look boundless.
_LEAST_STEP = 0.005  # m a day
_LEAST_SPREAD = {"rain": 1.0, "inflow": 0.1}  # of the square root
_SLIGHT_SHARE = 0.3


@dataclass(frozen=True)
class Scales:
    """No method falls as today's reading rises."""

    step: float  # the mean daily change of level, m
    high_water: float
    water: dict[str, tuple[float, float]]  # mean and spread of the square root of rain and inflow, where recorded

    @classmethod
    def of(cls, cases: Columns) -> Self:
        steps = np.abs(_known(cases["rise"]))
        roots = {name: _root(_known(cases[name])) for name in _LEAST_SPREAD}
        return cls(
            max(steps.mean() if len(steps) else 0, _LEAST_STEP),
            quantile(cases["level"], _HIGH_WATER_QUANTILE),
            {name: (root.mean(), max(root.std(), _LEAST_SPREAD[name])) for name, root in roots.items() if len(root)},
        )

    def in_steps(self, metres: np.ndarray, steps: float = 1) -> np.ndarray:
        """Linear up to so many steps and logarithmic beyond, so that one flood does not decide a fit."""
        return np.arcsinh(metres / (steps * self.step))

    def fullness(self, level: np.ndarray) -> np.ndarray:
        """Finest near high water, where the decisions fall."""
        return 2 - np.log1p(np.maximum(self.high_water - level, 0) / self.step)

    def wetness(self, name: str, amounts: np.ndarray) -> np.ndarray:
        mean, spread = self.water.get(name, (np.nan, np.nan))
        return (_root(amounts) - mean) / spread

    def surge(self, inflow: np.ndarray, lately: np.ndarray) -> np.ndarray:
        """The log of the inflow's growth, damped where both flows are slight for this dam."""
        mean, spread = self.water.get("inflow", (np.nan, np.nan))
        slight = _SLIGHT_SHARE * (mean**2 + spread**2)  # of the mean inflow
        return 2 * np.log((np.maximum(inflow, 0) + slight) / (np.maximum(lately, 0) + slight))


def quantile(values: np.ndarray, share: float) -> float:
    """One of the values. This takes a tenth of the time of numpy's own."""
    rank = int(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def _known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def _root(amounts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(amounts, 0))  # inflow worked out from a water balance can be negative
