"""The sliding window: for each day, what was known when its gates were set, and what was then done."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from damcbr.cbr import BucketLimits
from damcbr.dam.record import Record

# The dam's own bucket edges, as quantiles of its wet windows and of its rising days.
_RAIN_QUANTILES = (0.5, 0.8, 0.95)
_CHANGE_QUANTILES = (0.5, 0.85)


def windows_of(record: Record) -> pd.DataFrame:
    """One row for each calendar day. A value that would span a missing day is NaN.

    `level`, `rise` (m), `change` (ΔWL), `rain`, `inflow` and `rule_curve` are the day's own; `rain_1`, `rain_2`, …
    and `gates_before` come from earlier days. `gates` is the solution, and NaN where the day is no precedent.
    """
    days = record.days
    rise = days.level.diff()
    left_out = record.marks(record.left_out)
    left_out[1:] |= left_out[:-1].copy()  # undoing a gate test is no decision either
    lags = range(1, max(2, record.settings.rain_lags) + 1)
    return pd.DataFrame(
        {
            "level": days.level,
            "rise": rise,
            "change": relative_change(days.level.to_numpy(), rise.to_numpy()),
            "rain": days.rain,
            **{f"rain_{lag}": days.rain.shift(lag) for lag in lags},
            "inflow": days.inflow,
            "rule_curve": days.rule_curve,
            "gates_before": days.gates.shift(),
            "gates": days.gates.mask(left_out),
        }
    )


def relative_change(level: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """ΔWL: the rise as a share of yesterday's level, or in metres where a level is zero or below."""
    yesterday = level - rise
    return rise / np.where((level > 0) & (yesterday > 0), yesterday, 1)


def variations(windows: pd.DataFrame, position: int, changes: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """Copies of one day's window with other values of `level`, `rise`, `rain`, `inflow` or `gates_before`."""
    values = np.broadcast_arrays(*(np.atleast_1d(np.asarray(value, float)) for value in changes.values()))
    copies = windows.iloc[np.full(len(values[0]), position)].assign(**dict(zip(changes, values, strict=True)))
    return copies.assign(change=relative_change(copies.level.to_numpy(), copies.rise.to_numpy()))


def hash_keys(windows: pd.DataFrame) -> np.ndarray:
    """One row (mean rain of the two days before, ΔWL) for each window."""
    return np.column_stack([(windows.rain_1.to_numpy() + windows.rain_2.to_numpy()) / 2, windows.change.to_numpy()])


def own_limits(keys: np.ndarray) -> BucketLimits:
    """Bucket edges that suit these cases; the paper's for a key that was never above zero."""
    rain, change = (column[column > 0] for column in keys.T)
    paper = BucketLimits()
    return BucketLimits(
        tuple(np.quantile(rain, _RAIN_QUANTILES).tolist()) if len(rain) else paper.rain,
        tuple(np.quantile(change, _CHANGE_QUANTILES).tolist()) if len(change) else paper.change,
    )
