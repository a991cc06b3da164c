"""Logistic regression with a prior and with signs."""

import numpy as np

_MOST_ITERATIONS = 50
_CLOSE_ENOUGH = 1e-2  # the error left is about the square of the last step


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)  # free of overflow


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
        chances = logistic(rows @ fitted)
        slope = rows.T @ (weights * (outcomes - chances)) - penalty @ (fitted - start)
        curvature = (rows.T * (weights * chances * (1 - chances))) @ rows + penalty
        free = (signs == 0) | (signs * fitted > 0) | (signs * slope > 0)
        step = np.linalg.solve(curvature[free][:, free], slope[free])
        longest = np.abs(step).max(initial=0)
        fitted[free] += step / max(1, longest)  # a full step from far off overshoots
        fitted[signs * fitted < 0] = 0
        if longest < _CLOSE_ENOUGH:
            break
    return fitted
