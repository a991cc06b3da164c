"""The log-odds of a move against none, from three small logistic regressions."""

from collections.abc import Iterable

import numpy as np

from damcbr.dam.advice.models.adaptive.features import Columns

Coefficients = dict[str, dict[str, float]]  # by move, then by feature

# Where every dam starts. benchmarks/adaptive_prior.py makes this table, and scores each dam without its own part in it.
PRIOR: Coefficients = {
    "open": {
        "constant": -4.91,
        "fullness": 1.05,
        "above_spilling_level": 0.0,
        "above_opening_level": 0.13,
        "filling": 0.53,
        "last_filling": 0.18,
        "water": 0.55,
        "recent_water": 1.02,
    },
    "more": {
        "constant": -2.29,
        "above_spilling_level": 0.12,
        "above_opening_level": 0.01,
        "rise": 0.44,
        "recent_rise": 0.77,
        "water": 0.57,
        "gates": -0.49,
        "all_gates": -3.07,
        "last_move": 0.36,
        "time_unmoved": -0.39,
    },
    "fewer": {
        "constant": -1.57,
        "above_spilling_level": 0.0,
        "above_opening_level": -0.11,
        "rise": -0.19,
        "last_rise": -0.21,
        "water": -0.1,
        "recent_water": -0.21,
        "gates": 2.07,
        "one_step": 0.68,
        "all_gates": -1.04,
        "time_open": -0.34,
    },
}
_DIRECTIONS = {"open": 1, "more": 1, "fewer": -1}
_FEATURES_ABOUT_THE_GATES = {"constant", "gates", "one_step", "all_gates", "last_move", "time_open", "time_unmoved"}
_PRIOR_PRECISION = 6.0  # a dam's own record outweighs the prior after a few dozen moves
_MOST_ITERATIONS = 50
_CLOSE_ENOUGH = 1e-3


def learn(features: Columns, held: np.ndarray, gates: np.ndarray, prior: Coefficients) -> Coefficients:
    """The prior, moved as far as these cases justify."""
    learned = {}
    for move, start in prior.items():
        rows, moved = examples(move, start, features, held, gates)
        fitted = logistic_fit(rows, moved, np.array([*start.values()]), _PRIOR_PRECISION, allowed_signs(move, start))
        learned[move] = dict(zip(start, fitted.tolist(), strict=True))
    return learned


def log_odds(features: Columns, held: np.ndarray, coefficients: Coefficients) -> tuple[np.ndarray, np.ndarray]:
    """For more gates and for fewer: -inf for fewer than none, and NaN where the gates held are unknown."""
    odds = {
        move: sum(value * features[feature] for feature, value in terms.items()) for move, terms in coefficients.items()
    }
    states = [held == 0, held > 0]
    return np.select(states, [odds["open"], odds["more"]], np.nan), np.select(states, [-np.inf, odds["fewer"]], np.nan)


def examples(
    move: str, names: Iterable[str], features: Columns, held: np.ndarray, gates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The named features of the days on which this move was made or the gates were left instead, and which it was."""
    step = (gates - held) * _DIRECTIONS[move]
    relevant = (held == 0 if move == "open" else held > 0) & (step >= 0)
    return np.column_stack([features[name][relevant] for name in names]), step[relevant] > 0


def allowed_signs(move: str, names: Iterable[str]) -> np.ndarray:
    """More water never argues for fewer gates, even where a record suggests so because open gates lower the level."""
    return np.array([0 if name in _FEATURES_ABOUT_THE_GATES else _DIRECTIONS[move] for name in names])


def logistic_fit(
    rows: np.ndarray,
    outcomes: np.ndarray,
    start: np.ndarray,
    precision: np.ndarray | float,
    signs: np.ndarray,
    weights: np.ndarray | float = 1.0,
) -> np.ndarray:
    """The likeliest coefficients under a normal prior around `start`, each of its sign if that is not 0.

    Newton's method, in which a coefficient that presses against zero sits the step out.
    """
    fitted, penalty = start.copy(), np.eye(len(start)) * precision
    for _ in range(_MOST_ITERATIONS):
        chances = 0.5 + 0.5 * np.tanh(rows @ fitted / 2)  # the logistic function, free of overflow
        slope = rows.T @ (weights * (outcomes - chances)) - penalty @ (fitted - start)
        curvature = (rows.T * (weights * chances * (1 - chances))) @ rows + penalty
        free = (signs == 0) | (signs * fitted > 0) | (signs * slope > 0)
        step = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        longest = np.abs(step).max(initial=0)
        fitted[free] += step / max(1, longest)  # a full step from far off overshoots
        fitted[signs * fitted < 0] = 0
        if longest < _CLOSE_ENOUGH:
            break
    return fitted
