"""The 80% band: a margin that follows the level's recent unrest, plus shares of what rain and gates are held to do."""

from typing import NamedTuple

import numpy as np

from damcbr.dam.projection.regression import solve_signed

_COVERAGE = 0.79  # the allowances that the model adds for rare storms and short records make up the rest
_REACH = 1.6  # the half-width of an 80% band, in mean absolute errors
_LEAST_SHARE = 0.1
_FEW_ROWS = 12


class Band(NamedTuple):
    """The shares are at most 1, so that the edges move with rain and gates in the same direction as the level."""

    unrest_weights: np.ndarray
    lift_share: float
    drain_share: float
    storm_surplus: (
        float  # m for each mm of heavy rain, on the high edge only: storms overshoot more than they fall short
    )
    ignorance: float  # 1 with no rows to learn from, fading to 0


def fit_band(
    errors: np.ndarray, unrest: np.ndarray, lift: np.ndarray, drain: np.ndarray, heavy: np.ndarray, weights: np.ndarray
) -> Band:
    """From errors in metres, with `unrest` as (row, measure). `lift` and `drain` are the effects of rain and gates."""
    ignorance = (_FEW_ROWS / (_FEW_ROWS + len(errors))) ** 2
    if len(errors) < _FEW_ROWS:
        return Band(np.ones(unrest.shape[1]), 1.0, 0.5, 0.0, ignorance)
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
    drain_share = min(max(_REACH * shares[-1], _LEAST_SHARE), 1.0)
    margin = unrest @ shares[:-2]
    uncovered = size - lift_share * lift - drain_share * drain
    storm_surplus = 0.0
    if (stormy := heavy > 0).any():
        overshoot = (errors - size + uncovered - _REACH * margin)[stormy] / heavy[stormy]
        storm_surplus = max(_quantile(overshoot, (1 + _COVERAGE) / 2, heavy[stormy]), 0.0)
    stretch = _quantile((uncovered - (errors > 0) * storm_surplus * heavy) / margin, _COVERAGE, weights)
    return Band(shares[:-2] * max(stretch, 0.5), lift_share, drain_share, storm_surplus, ignorance)


def _quantile(values: np.ndarray, share: float, weights: np.ndarray) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))
