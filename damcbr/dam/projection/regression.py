"""Robust ridge regression in which chosen coefficients cannot be negative."""

from itertools import pairwise

import numpy as np

_ROUNDS = 3
_SMALL_ERROR = 0.1  # of the mean target; smaller errors are squared, larger ones count in proportion
_BLOCKS = 6
_MOST_PIVOTS = 8


def fit_robust(
    terms: np.ndarray, target: np.ndarray, weights: np.ndarray, penalty: np.ndarray, signed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Huber's loss by reweighted least squares. `terms` is (term, row), and `target` is about 1 in size.

    Returns the coefficients, and each row's error under a fit that left out its stretch of the record. Neighbouring
    days are near copies, so errors on the fitted rows would make the band too narrow.
    """
    in_use = np.ones(len(terms), dtype=bool)
    errors = np.maximum(np.abs(target), 1)
    edges = np.linspace(0, len(target), _BLOCKS + 1).astype(int)
    blocks = [slice(start, stop) for start, stop in pairwise(edges)]
    for _ in range(_ROUNDS):
        root = np.sqrt(weights / np.maximum(np.abs(errors), _SMALL_ERROR))
        weighted, weighted_target = terms * root, target * root
        grams = np.array([weighted[:, block] @ weighted[:, block].T for block in blocks])
        moments = np.array([weighted[:, block] @ weighted_target[block] for block in blocks])
        gram, moment = grams.sum(axis=0) + np.diag(penalty), moments.sum(axis=0)
        coefficients = solve_signed(gram, moment, signed, in_use)
        in_use = ~signed | (coefficients > 0)
        errors = target - coefficients @ terms

    without_block = np.zeros_like(moments)
    other_grams, other_moments = (gram - grams)[:, in_use][:, :, in_use], (moment - moments)[:, in_use, None]
    without_block[:, in_use] = np.linalg.solve(other_grams, other_moments)[..., 0]
    held_out = np.concatenate([fit @ terms[:, block] for fit, block in zip(without_block, blocks, strict=True)])
    return coefficients, target - held_out


def solve_signed(gram: np.ndarray, moment: np.ndarray, signed: np.ndarray, in_use: np.ndarray) -> np.ndarray:
    """Solve the normal equations by block pivoting, starting from the terms `in_use`. No `signed` one is negative."""
    for _ in range(_MOST_PIVOTS):
        coefficients = np.zeros(len(moment))
        coefficients[in_use] = np.linalg.solve(gram[in_use][:, in_use], moment[in_use])
        wanted = ~signed | np.where(in_use, coefficients > 0, moment > gram @ coefficients)
        if (wanted == in_use).all():
            return coefficients
        in_use = wanted
    # Pivoting can cycle. Only dropping terms cannot.
    while (negative := signed & (coefficients < 0)).any():
        in_use = (coefficients != 0) & ~negative
        coefficients = np.zeros(len(moment))
        coefficients[in_use] = np.linalg.solve(gram[in_use][:, in_use], moment[in_use])
    return coefficients
