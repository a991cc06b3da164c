"""Robust ridge regression in which chosen coefficients cannot be negative.

SciPy has a bounded solver, but every advice needs this one, and would wait a third of a second for SciPy's import.
"""

import numpy as np

_ROUNDS = 3
_SMALL_ERROR = 0.1  # of a row's expected error; smaller errors are squared, larger ones count in proportion
_MOST_PIVOTS = 8


def fit_robust(
    terms: np.ndarray,
    target: np.ndarray,
    expected: np.ndarray,
    penalty: np.ndarray,
    signed: np.ndarray,
    emphasis: np.ndarray | float = 1.0,
    prior: np.ndarray | float = 0.0,
) -> np.ndarray:
    """Huber's loss by reweighted least squares, starting from each row's `expected` error. `terms` is (term, row).

    A coefficient that is 1 away from its `prior` costs half its `penalty`, in the units of the target.
    """
    in_use, errors = np.ones(len(terms), dtype=bool), expected
    for _ in range(_ROUNDS):
        root = np.sqrt(emphasis / np.maximum(np.abs(errors), _SMALL_ERROR * expected))
        weighted = terms * root
        gram, moment = weighted @ weighted.T + np.diag(penalty), weighted @ (target * root) + penalty * prior
        coefficients = solve_signed(gram, moment, signed, in_use)
        in_use = ~signed | (coefficients > 0)
        errors = target - coefficients @ terms
    return coefficients


def solve_signed(gram: np.ndarray, moment: np.ndarray, signed: np.ndarray, in_use: np.ndarray) -> np.ndarray:
    """Solve the normal equations by block pivoting, starting from the terms `in_use`. No `signed` one is negative."""
    for _ in range(_MOST_PIVOTS):
        coefficients = _solve(gram, moment, in_use)
        wanted = ~signed | np.where(in_use, coefficients > 0, moment > gram @ coefficients)
        if (wanted == in_use).all():
            return coefficients
        in_use = wanted
    # Pivoting can cycle. Only dropping terms cannot.
    while (negative := signed & (coefficients < 0)).any():
        coefficients = _solve(gram, moment, (coefficients != 0) & ~negative)
    return coefficients


def _solve(gram: np.ndarray, moment: np.ndarray, in_use: np.ndarray) -> np.ndarray:
    coefficients = np.zeros(len(moment))
    (used,) = in_use.nonzero()
    coefficients[used] = np.linalg.solve(gram.take(used, 0).take(used, 1), moment[used])
    return coefficients
