"""The 80% band: a margin that follows the level's recent unrest, plus shares of what rain and gates are held to do."""

from typing import NamedTuple

import numpy as np

from damcbr.dam.projection.regression import solve_signed

_COVERAGE = 0.8
_REACH = 1.6  # the half-width of an 80% band, in mean absolute errors
_LEAST_SHARE = 0.15
_FEW_ROWS = 12


class Band(NamedTuple):
    """The shares are at most 1, so that the edges move with rain and gates in the same direction as the level."""

    unrest_weights: np.ndarray
    lift_share: float
    drain_share: float
    ignorance: float  # 1 with no rows to learn from, fading to 0


def fit_band(errors: np.ndarray, unrest: np.ndarray, lift: np.ndarray, drain: np.ndarray, weights: np.ndarray) -> Band:
    """From errors in metres, with `unrest` as (row, measure). `lift` and `drain` are the effects of rain and gates."""
    ignorance = (_FEW_ROWS / (_FEW_ROWS + len(errors))) ** 2
    if len(errors) < _FEW_ROWS:
        return Band(np.ones(unrest.shape[1]), 1.0, 0.5, ignorance)
    size = np.abs(errors)
    causes = np.vstack([unrest.T, lift, drain])
    everything = np.ones(len(causes), dtype=bool)
    expected = causes.sum(axis=0)
    for _ in range(2):
        # Errors are weighed against their expected size, and capped, or one flood would set the band of calm days.
        relative = causes / expected
        ratio = size / expected
        ratio = np.minimum(ratio, 4 * ratio.mean())
        gram = (relative * weights) @ relative.T + 1e-2 * np.eye(len(causes))
        shares = solve_signed(gram, relative @ (weights * ratio), everything, everything)
        shares[0] += 0.02 * shares.sum() + 1e-3  # the usual step is never 0, so neither is the margin
        expected = shares @ causes
    lift_share = min(max(_REACH * shares[-2], _LEAST_SHARE), 1.0)
    drain_share = min(_REACH * shares[-1], 1.0)
    needed = (size - lift_share * lift - drain_share * drain) / (unrest @ shares[:-2])
    stretch = np.quantile(needed, _COVERAGE, weights=weights, method="inverted_cdf")
    return Band(shares[:-2] * max(stretch, 0.5), lift_share, drain_share, ignorance)
