"""What an adaptive case holds, what it votes for, and how much its vote weighs."""

import numpy as np
import pandas as pd

from damcbr.dam.advice.models.adaptive.features import Columns, Scales, columns_of, features_of, gates_held
from damcbr.dam.advice.models.adaptive.history import history_of
from damcbr.dam.advice.models.adaptive.log_odds import PRIOR, Coefficients, learn, log_odds
from damcbr.dam.advice.models.base import Fit, Model

# How much each attribute counts in the distance.
_ATTRIBUTES = {
    "gates yesterday": 4.0,
    "odds of opening": 1.0,
    "odds of closing": 1.0,
    "level": 0.7,
    "rise": 0.8,
    "rain": 0.5,
    "inflow": 0.5,
    "rule curve": 0.4,
}
_MOST_CASES_TO_LEARN_FROM = 7300  # the latest twenty years
_LEAST_LOG_ODDS = -7.0  # odds of one in a thousand; all days below are alike
_NEAR = 0.3  # within this distance, being nearer adds little weight
_TILT_PER_FURTHER_STEP = 0.3
_MOST_FURTHER_STEPS = 3
_MOST_TILT = 3.0  # a factor of 20 either way
_HAIR = 1e-9


class AdaptiveModel(Model):
    prior = PRIOR

    def with_history(self, windows: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([windows, history_of(windows)], axis=1)

    def fit(self, cases: pd.DataFrame) -> Fit:
        return _LogOddsFit(columns_of(cases, slice(-_MOST_CASES_TO_LEARN_FROM, None)), self.prior)

    def choose(self, targets: pd.DataFrame, votes: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The median, which has the least expected error in gates. An even split goes the nearest precedent's way."""
        at_most = shares.cumsum(axis=1)
        return votes[:, 0].clip((at_most > 0.5 - _HAIR).argmax(axis=1), (at_most > 0.5 + _HAIR).argmax(axis=1))


class _LogOddsFit(Fit):
    attributes = tuple(_ATTRIBUTES)
    derived = ("odds of opening", "odds of closing")
    k = 40

    def __init__(self, cases: Columns, prior: Coefficients) -> None:
        self._scales = Scales.of(cases)
        self._coefficients = learn(features_of(cases, self._scales), gates_held(cases), cases["gates"], prior)

    def vectors(self, windows: pd.DataFrame) -> np.ndarray:
        days, scales = columns_of(windows), self._scales
        attributes = [
            np.log1p(days["gates_before"] / scales.gate_step),
            *np.maximum(self._log_odds(days), _LEAST_LOG_ODDS),
            scales.fullness(days["level"]),
            scales.in_steps(days["rise"]),
            scales.wetness("rain", days["rain"]),
            scales.wetness("inflow", days["inflow"]),
            scales.in_steps(days["level"] - days["rule_curve"], 5),
        ]
        return np.column_stack(attributes) * [*_ATTRIBUTES.values()]

    def ballots(
        self, targets: pd.DataFrame, cases: pd.DataFrame, ids: np.ndarray, distances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        used, which = np.unique(ids, return_inverse=True)
        today, then = columns_of(targets), columns_of(cases, used)
        moves = (then["gates"] - gates_held(then))[which]
        votes = gates_held(today)[:, None] + moves
        # With no gates to start from, a change means nothing, and the precedent votes for its own setting.
        votes = np.where(np.isnan(votes), then["gates"][which], np.maximum(votes, 0))
        tilt = _tilt(moves / self._scales.gate_step, self._log_odds(today)[:, :, None], self._log_odds(then)[:, which])
        weights = np.where(ids < 0, 0, tilt / (distances + _NEAR) ** 2)
        totals = weights.sum(axis=1, keepdims=True)
        return votes, weights / np.where(totals > 0, totals, 1)

    def _log_odds(self, days: Columns) -> np.ndarray:
        return np.array(log_odds(features_of(days, self._scales), gates_held(days), self._coefficients))


def _tilt(moves: np.ndarray, today: np.ndarray, then: np.ndarray) -> np.ndarray:
    """How much likelier each precedent's move is under today's log-odds (more, fewer) than under its own.

    Floods are rare, so the days nearest to one are mostly calmer days. Untilted, they would vote to do too little.
    """
    emphasis = 1 + _TILT_PER_FURTHER_STEP * (np.abs(moves) - 1).clip(0, _MOST_FURTHER_STEPS)

    def log_chance(more: np.ndarray, fewer: np.ndarray) -> np.ndarray:
        odds = np.where(moves > 0, more, np.where(moves < 0, fewer, 0))
        return emphasis * odds - np.log1p(np.exp(more) + np.exp(fewer))

    return np.exp(np.nan_to_num(log_chance(*today) - log_chance(*then)).clip(-_MOST_TILT, _MOST_TILT))
