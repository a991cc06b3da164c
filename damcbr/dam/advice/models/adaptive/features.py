"""A day's readings and history as numbers without units, which mean about the same at any dam. Row by row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

Columns = dict[str, np.ndarray]

_HIGH_WATER_QUANTILE = 0.98  # not the highest level, which may be a typing error
# A still pool or a dry start would make the first ripple or shower look boundless.
_LEAST_STEP = 0.005  # m a day
_LEAST_SPREAD = {"rain": 1.0, "inflow": 0.1}  # of the square root


def columns_of(windows: pd.DataFrame, rows: np.ndarray | slice = slice(None)) -> Columns:
    """Plain arrays, because pandas would cost more than the arithmetic."""
    return dict(zip(windows.columns, windows.iloc[rows].to_numpy(float).T, strict=True))


def gates_held(days: Columns) -> np.ndarray:
    """Yesterday's gates, or those of a few days before if they went unrecorded; else NaN."""
    return _or_else(days["gates_before"], days["assumed_gates"])


@dataclass(frozen=True)
class Scales:
    """One dam's yardsticks."""

    step: float  # the mean daily change of level, m
    high_water: float
    spilling_level: float  # the median level of the days with a gate open
    gate_step: float  # the gates in a small move: more than 1 where they are worked in pairs or banks
    water: dict[str, tuple[float, float]]  # mean and spread of the square root of rain and inflow, where recorded

    @classmethod
    def of(cls, cases: Columns) -> Self:
        steps, spilling = np.abs(_known(cases["rise"])), cases["level"][cases["gates"] > 0]
        high_water = float(np.quantile(cases["level"], _HIGH_WATER_QUANTILE))
        moves = np.abs(cases["gates"] - cases["gates_before"])
        moves = moves[moves > 0]
        roots = {name: _root(_known(cases[name])) for name in _LEAST_SPREAD}
        return cls(
            max(steps.mean() if len(steps) else 0, _LEAST_STEP),
            high_water,
            float(np.median(spilling)) if len(spilling) else high_water,
            float(np.quantile(moves, 0.25, method="lower")) if len(moves) else 1.0,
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


def features_of(days: Columns, scales: Scales) -> Columns:
    """What the log-odds are made of. An unknown feature is 0, which leaves it out of their sums.

    The offsets put an ordinary day near 0. Changing a feature calls for a new prior.
    """
    level, held = _or_else(days["level"], days["last_level"]), gates_held(days) / scales.gate_step
    rise, last_rise = scales.in_steps(days["rise"]), scales.in_steps(days["last_rise"])
    last_move = held - days["earlier_gates"] / scales.gate_step
    water, recent_water = np.zeros((2, len(level)))
    for name in scales.water:
        recent = days[f"recent_{name}"]
        water += np.nan_to_num(scales.wetness(name, _or_else(days[name], recent))) / len(scales.water)
        recent_water += np.nan_to_num(scales.wetness(name, recent)) / len(scales.water)
    features = {
        "constant": np.ones(len(level)),
        "fullness": scales.fullness(level),
        "above_spilling_level": scales.in_steps(level - scales.spilling_level, 3),
        "above_opening_level": scales.in_steps(level - days["opening_level"], 2),
        "rise": rise,
        "last_rise": last_rise,
        "filling": np.maximum(rise, 0),
        "last_filling": np.maximum(last_rise, 0),
        "recent_rise": scales.in_steps(days["recent_rise"]),
        "water": water,
        "recent_water": recent_water,
        "gates": np.log(np.maximum(held, 1)),
        "one_step": held <= 1,
        "all_gates": held >= np.maximum(days["most_gates"] / scales.gate_step, 2),
        "last_move": np.arcsinh(last_move),
        "time_open": np.log(days["days_since_shut"]) - 1.5,
        "time_unmoved": np.log(np.where(last_move == 0, days["days_since_move"], 1)) - 1,
    }
    return {name: _or_else(values, 0.0) for name, values in features.items()}


def _or_else(values: np.ndarray, fallback: np.ndarray | float) -> np.ndarray:
    return np.where(np.isnan(values), fallback, values)


def _known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def _root(amounts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(amounts, 0))  # inflow worked out from a water balance can be negative
