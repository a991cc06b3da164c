"""The sliding window: for each day, what was known when its gates were set, and what was then done."""

import numpy as np
import pandas as pd

from damcbr.cbr import BucketLimits
from damcbr.dam.arrays import earlier, latest
from damcbr.dam.precedents.columns import Columns, days_since, mean_so_far, table_of
from damcbr.dam.record import Record

# The dam's own bucket edges, as quantiles of its wet windows and of its rising days.
_RAIN_QUANTILES = (0.5, 0.8, 0.95)
_CHANGE_QUANTILES = (0.5, 0.85)
_SAME_OUTFLOW = 0.25  # as a share
_SMALL_SHARE_OF_MEAN, _LEAST_SMALL_OUTFLOW = 0.1, 0.001


def windows_of(record: Record, flows_are_means: bool = True) -> pd.DataFrame:
    """One row for each calendar day. A value that would span a missing day is NaN.

    `level`, `inflow`, their peaks, `rise` (m), `change` (ΔWL), `rain` and `rule_curve` are the day's own; `rain_1`,
    `rain_2`, … and `gates_before` come from earlier days. A release is in gates, or in m³/s at a dam with none.
    `release` is the solution, and NaN where the day is no precedent. `held` is the release last known before it,
    which is `held_age` days older than it should be. Releases within `margin` of each other count as the same.
    """
    days = {name: values.to_numpy(float) for name, values in record.days.items()}
    level = days["level"]
    rise = level - earlier(level)
    left_out = record.marks(record.left_out)
    left_out[1:] |= left_out[:-1].copy()  # undoing a gate test is no decision either
    by_flow = record.by_flow
    release = np.maximum(days["outflow"], 0) if by_flow else days["gates"]
    before = earlier(release)
    if by_flow and flows_are_means:  # a mean is of the day that has ended, so the decision shows in the next row
        before, release = release, np.append(release[1:], np.nan)
    held = latest(before)
    lags = range(1, max(2, record.settings.rain_lags) + 1)
    columns = {
        "level": level,
        "peak_level": days["peak_level"],
        "rise": rise,
        "change": relative_change(level, rise),
        "rain": days["rain"],
        **{f"rain_{lag}": earlier(days["rain"], lag) for lag in lags},
        "inflow": days["inflow"],
        "peak_inflow": days["peak_inflow"],
        "rule_curve": days["rule_curve"],
        "gates_before": earlier(days["gates"]),
        "gates": np.where(left_out, np.nan, days["gates"]),
        "held": held,
        "held_age": days_since(~np.isnan(before)),
        "margin": _SAME_OUTFLOW * (held + small_outflow(before)) if by_flow else np.zeros(len(held)),
        "release": np.where(left_out, np.nan, release),
    }
    return table_of(columns, record.days.index)


def small_outflow(outflow: np.ndarray) -> np.ndarray:
    """For each day, a flow that is slight for this dam. Added to flows, it keeps their ratios finite near zero."""
    return np.fmax(_SMALL_SHARE_OF_MEAN * mean_so_far(outflow), _LEAST_SMALL_OUTFLOW)


def relative_change(level: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """ΔWL: the rise as a share of yesterday's level, or in metres where a level is zero or below."""
    yesterday = level - rise
    return rise / np.where((level > 0) & (yesterday > 0), yesterday, 1)


def hash_keys(windows: Columns | pd.DataFrame) -> np.ndarray:
    """One row (mean rain of the two days before, ΔWL) for each window."""
    return np.column_stack([(windows["rain_1"] + windows["rain_2"]) / 2, windows["change"]])


def own_limits(keys: np.ndarray) -> BucketLimits:
    """Bucket edges that suit these cases; the paper's for a key that was never above zero."""
    rain, change = (column[column > 0] for column in keys.T)
    paper = BucketLimits()
    return BucketLimits(
        tuple(np.quantile(rain, _RAIN_QUANTILES).tolist()) if len(rain) else paper.rain,
        tuple(np.quantile(change, _CHANGE_QUANTILES).tolist()) if len(change) else paper.change,
    )
