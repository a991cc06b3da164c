"""Whether columns of rain could be stations in the same storms, by their values alone.

A `table` has a row for each column of the file, with its mm at each time, or NaN.
"""

import numpy as np

from damcbr.telemetry.observations import DAY, run_starts

_ROUNDING = 0.11  # mm
_WET = 0.5  # mm
_MOST_WET_ROWS = 30
_A_STORM = 30  # mm
_FEWEST = 6  # values that can show a likeness
_MOST_TIMES_WETTER = 4  # than the other stations
_ROWS_SUMMED, _HOURS_SUMMED = range(2, 32), (1, 2, 3, 4, 6, 8, 12, 24, 48, 72)
_DAYS_LATE = np.array([[1], [365], [366]])


def derived(table: np.ndarray, times: np.ndarray, step: float) -> np.ndarray:
    """Which are another as a rate, a moving total or mean, a running total, or as it was a day or a year before."""
    so_far = np.pad(np.nancumsum(table, axis=1), ((0, 0), (1, 0)))
    windows = np.array([*{*_ROWS_SUMMED, *(round(hours / step) for hours in _HOURS_SUMMED)} - {0, 1}])[:, None]
    is_derived = np.zeros(len(table), bool)
    for at, rain in enumerate(table):
        wet, rises = _wet_rows(rain), np.diff(rain, prepend=np.nan)
        sources, starts, late = table[:, wet], wet + 1 - windows, times[wet] - _DAYS_LATE * DAY
        rates = [sources[:, None] * hours / step for hours in (1, 24) if hours > step]
        moving = np.where(starts >= 0, so_far[:, None, wet + 1] - so_far[:, starts.clip(0)], np.nan)
        before = np.searchsorted(times, late)
        earlier = np.where(times[before] == late, table[:, before], np.nan)
        is_view = _agree(rain[wet], np.concatenate([*rates, moving, moving / windows, earlier], axis=1)).any(axis=1)
        risen = _wet_rows(rises)
        is_total = _agree(rises[risen], table[:, risen]) & (rain[wet].sum() > np.nansum(sources, axis=1))
        is_derived[at] = ((is_view | is_total) & ~_agree(rain[wet], sources)).any()
    return is_derived


def unlike(table: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Which are too unlike the others to be a station among them. A running total is, if it stands still in a storm."""
    may_be_total = np.array([_may_be_total(rain) for rain in table])
    starts, is_known = run_starts(days), ~np.isnan(table) & ~may_be_total[:, None]
    totals = np.where(is_known, table, 0)
    if len(starts) < len(days):
        totals, is_known = np.add.reduceat(totals, starts, axis=1), np.logical_or.reduceat(is_known, starts, axis=1)
    of_all, reporting, sums = totals.sum(axis=0), is_known.sum(axis=0), np.nansum(table, axis=1)
    is_unlike = np.zeros(len(table), bool)
    for at, rain in enumerate(table):
        if may_be_total[at]:
            known = rain[~np.isnan(rain)]
            is_unlike[at] = len(known) >= _FEWEST and not np.ptp(known) and of_all.sum() >= _A_STORM
            continue
        both = is_known[at] & (reporting > 1)
        own = totals[at, both]
        other = (of_all[both] - own) / (reporting[both] - 1)
        drier = table[_MOST_TIMES_WETTER * sums < sums[at]]
        is_unlike[at] = _has_other_days(own, other) or any(_is_made_from(rain, each) for each in drier)
    return is_unlike


def _wet_rows(rain: np.ndarray) -> np.ndarray:
    """A few from all through the file, as its first rows cannot show a total that began before them."""
    wet = np.flatnonzero(rain > _WET)
    return wet[:: len(wet) // _MOST_WET_ROWS + 1]


def _agree(rain: np.ndarray, worked_out: np.ndarray) -> np.ndarray:
    """Along its last axis: whether `worked_out` has nine in ten of these values, and enough to rule out chance."""
    is_same = np.abs(worked_out - rain) <= _ROUNDING + 0.01 * rain
    agrees = is_same.sum(axis=-1) >= np.maximum(3, 0.9 * np.isfinite(worked_out).sum(axis=-1))
    agrees[agrees] = [len(set(rain[same])) >= 3 for same in is_same[agrees]]
    return agrees


def _is_made_from(rain: np.ndarray, drier: np.ndarray) -> bool:
    """Whether it is the drier one several times over, as a bucket's tips are, or holds it, as a moving total does."""
    wet = _wet_rows(rain)
    if (total := drier[wet].sum()) > 0 and _agree(rain[wet], drier[None, wet] * rain[wet].sum() / total).any():
        return True
    is_within = not (drier > rain + _ROUNDING).any() and (drier > _WET).sum() >= 3
    return bool(is_within and ((drier == 0) & (rain > _WET)).sum() >= _FEWEST)


def _may_be_total(rain: np.ndarray) -> bool:
    """A running total is seldom 0, seldom falls, and stands still when it is dry."""
    if 2 * np.count_nonzero(rain > 0) <= len(rain):
        return False
    steps = np.diff(rain[~np.isnan(rain)])
    return bool(len(steps) and (steps < 0).mean() < 0.1 and (steps == 0).any())


def _has_other_days(own: np.ndarray, other: np.ndarray) -> bool:
    """Whether a column's daily totals are normals, hours, far wetter than the others', or of other storms."""
    if len(own) < _FEWEST or other.sum() < _A_STORM or np.count_nonzero(own) < 3:
        return False
    is_normal = own.all() and np.median(np.abs(np.diff(own))) < np.median(own) / 4 and (other == 0).mean() > 0.2
    is_hours = own.max() <= 24 and not (own % 1).any() and (other % 1).any() and other.max() > 2 * 24
    has_storms = own.sum() >= _A_STORM and np.count_nonzero(other) >= 3 and own.std() > 0 and other.std() > 0
    is_far_wetter = own.sum() > _MOST_TIMES_WETTER * other.sum()
    return bool(is_normal or is_hours or (has_storms and (is_far_wetter or np.corrcoef(own, other)[0, 1] < 0.1)))
