"""Which columns of rain are stations. Stations are averaged, so another view of the same rain must not count as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from damcbr.errors import _
from damcbr.telemetry.columns.labels import has_numbers, hours_covered, label_of, unit_of, without_period
from damcbr.telemetry.dates.rows import Rows
from damcbr.telemetry.files.layout import Heading
from damcbr.telemetry.options import Question
from damcbr.telemetry.units import RATE_UNITS
from damcbr.telemetry.words import mentions, without

_OFTEN = 10
_HOUR, _DAY = 3_600, 86_400
_MOST_COMPARED = 12  # columns. More of them are a network of stations, and each pair takes time.
_MOST_ROWS = 5_000
_ROUNDING = 0.11  # mm
_WET = 0.5  # mm
_MOST_WET_ROWS = 100
_A_STORM = 30  # mm


@dataclass(frozen=True, eq=False)
class Gauge:
    heading: Heading
    rows: Rows
    rain: np.ndarray  # mm on each row

    def series(self) -> pd.Series:
        """The first known values, by the second since 1970."""
        at = np.flatnonzero(~np.isnan(self.rain))[:_MOST_ROWS]
        rain = pd.Series(self.rain[at], self.rows.day[at].astype(np.int64) * _DAY + self.rows.seconds[at])
        return rain[~rain.index.duplicated()].sort_index()


def by_headers(gauges: list[Heading]) -> list[Heading]:
    """The columns that may be stations, for all that their headers say."""
    gauges = [gauge for gauge in gauges if has_numbers(gauge) or not gauge.sample] or gauges
    gauges = [gauge for gauge in gauges if not _only_says_whether(gauge, gauges)] or gauges
    gauges = [gauge for gauge in gauges if unit_of(gauge) not in RATE_UNITS] or gauges
    gauges = [gauge for gauge in gauges if not mentions(label_of(gauge), "cumulative")] or gauges
    return [gauge for gauge in gauges if not mentions(gauge.name, "summary")] or gauges


def by_values(gauges: Sequence[Gauge], *, are_forecast: bool) -> list[Heading]:
    """The stations: those of the rows' own period, less any that is worked out from another. It asks if in doubt."""
    gauges = [gauge for gauge in gauges if not _misses_rain(gauge)]
    if len(gauges) < 2:
        return [gauge.heading for gauge in gauges]
    rains = {gauge.heading: gauge.series() for gauge in gauges}
    rains = {heading: rains[heading] for heading in _of_one_period(rains)}
    if are_forecast or not 1 < len(rains) <= _MOST_COMPARED:  # an ensemble's members need not agree
        return list(rains)
    table = pd.DataFrame(dict(enumerate(rains.values()))).sort_index()
    names = tuple(heading.name for heading in rains)
    times, columns = table.index.to_numpy(), table.to_numpy().T
    step = _step_hours(table[0])
    derived = {at for at, source in permutations(table, 2) if _is_derived(columns[at], columns[source], times, step)}
    table = table.drop(columns=list(derived)) if len(derived) < len(names) else table
    days = table.groupby(table.index // _DAY).sum(min_count=1)[[at for at in table if not _may_be_total(table[at])]]
    totals, known = days.to_numpy(), days.notna().to_numpy()
    for at, place in enumerate(days.columns):
        others = known.sum(axis=1) - known[:, at]
        both = known[:, at] & (others > 0)
        if _is_unlike(totals[both, at], (np.nansum(totals[both], axis=1) - totals[both, at]) / others[both]):
            prompt = _(
                '"{names}" and the other rain in this file do not look like stations in the same storms. Which column'
                " holds the rain that fell? If you name several, each is a station."
            ).format(names=names[place])
            raise Question("rainfall", names, prompt)
    return [heading for place, heading in enumerate(rains) if place in table]


def moving_hours(gauge: Gauge) -> float | None:
    """The hours that a moving total covers, such as "Rain 3 h" on hourly rows. None for any other column."""
    hours = hours_covered(gauge.heading)
    if not hours or hours >= 24 or hours <= _step_hours(rain := gauge.series()):
        return None
    # A moving total holds each shower for several rows. One that is given now and then, among zeros, does not.
    is_wet = np.concatenate([[True], rain.to_numpy() > 0, [True]])
    return None if (is_wet[1:-1] & ~is_wet[:-2] & ~is_wet[2:]).any() else hours


def _misses_rain(gauge: Gauge) -> bool:
    """Whether it covers some minutes only, as "Rain 10 min" does on hourly rows."""
    hours = hours_covered(gauge.heading)
    if not hours or hours >= 1:
        return False
    gaps = np.diff(gauge.series().index) / _HOUR
    return len(gaps) > 2 and bool(gaps.min() > 1.5 * hours)


def _step_hours(rain: pd.Series) -> float:
    return min(float(np.median(np.diff(rain.index))) / _HOUR, 24) if len(rain) > 1 else 24


def _of_one_period(rains: dict[Heading, pd.Series]) -> list[Heading]:
    """Those that state no period or the step of their rows; failing these, the day's; failing that, the shortest."""
    periods = {heading: hours_covered(heading) for heading in rains}
    unstated = [heading for heading, hours in periods.items() if not hours]
    places = {_place_of(heading) for heading in unstated}
    fitting = [each for each, hours in periods.items() if hours == _step_hours(rains[each])]
    fitting = [each for each in fitting if _place_of(each) not in places and "" not in places]
    if unstated or fitting:
        shortest = min((periods[each] or 0 for each in fitting), default=0)
        return [each for each in rains if each in unstated or (each in fitting and periods[each] == shortest)]
    period = 24 if 24 in periods.values() else min(hours or 0 for hours in periods.values())
    return [heading for heading, hours in periods.items() if hours == period]


def _is_derived(rain: np.ndarray, source: np.ndarray, times: np.ndarray, step: float) -> bool:
    """Whether `rain` is `source` as a rate, as a moving or a running total, or as it was a day or a year before."""
    wet = np.flatnonzero(rain > _WET)[:_MOST_WET_ROWS]
    if _agree(rain[wet], source[wet]):
        return False
    rates = [source[wet] * hours / step for hours in (1, 24) if hours > step]
    windows = {2, 3, 5, 7, 10, 30, *(round(hours / step) for hours in (0.5, 1, 2, 3, 6, 12, 24, 48, 72))} - {0, 1}
    so_far = np.append(0, np.nancumsum(source))
    moving = [np.where(wet + 1 >= rows, so_far[wet + 1] - so_far[(wet + 1 - rows).clip(0)], np.nan) for rows in windows]
    earlier = [np.interp(times[wet] - days * _DAY, times, source, left=np.nan) for days in (1, 365, 366)]
    rises = np.diff(rain, prepend=np.nan)
    risen = np.flatnonzero(rises > _WET)[:_MOST_WET_ROWS]
    is_running_total = _agree(rises[risen], source[risen]) and bool((source[wet] == 0).any())
    return is_running_total or _agree(rain[wet], np.array([*rates, *moving, *earlier]))


def _agree(rain: np.ndarray, worked_out: np.ndarray) -> bool:
    """Whether any row of `worked_out` has nine in ten of these values, and enough of them to rule out chance."""
    worked_out = np.atleast_2d(worked_out)
    is_same = np.abs(worked_out - rain) <= _ROUNDING + 0.01 * rain
    is_alike = is_same.sum(axis=1) >= 0.9 * np.isfinite(worked_out).sum(axis=1)
    return any(len(np.unique(rain[same])) >= 3 for same in is_same[is_alike])


def _may_be_total(rain: pd.Series) -> bool:
    """A running total is seldom 0, seldom falls, and stands still when it is dry."""
    steps = np.diff(rain.dropna())
    return len(steps) > 0 and (steps < 0).mean() < 0.1 and (steps == 0).any() and (rain > 0).mean() > 0.5


def _is_unlike(own: np.ndarray, other: np.ndarray) -> bool:
    """Whether a column's daily totals are too unlike the others' for it to be a station among them."""
    if len(own) < 6 or other.sum() < _A_STORM or np.count_nonzero(own) < 3:
        return False
    is_normal = own.all() and np.median(np.abs(np.diff(own))) < np.median(own) / 4 and (other == 0).mean() > 0.2
    is_hours = own.max() <= 24 and not (own % 1).any() and (other % 1).any() and other.max() > 2 * 24
    has_storms = own.sum() >= _A_STORM and np.count_nonzero(other) >= 3 and own.std() > 0 and other.std() > 0
    return bool(is_normal or is_hours or (has_storms and np.corrcoef(own, other)[0, 1] < 0.1))


def _only_says_whether(gauge: Heading, gauges: list[Heading]) -> bool:
    """A column of 0 and 1, with no unit, beside one that says how much it rained."""
    cells = {cell.removesuffix(".0") for cell in set(gauge.sample)}
    if unit_of(gauge) or not cells or not cells <= {"0", "1"}:
        return False
    others = [other for other in gauges if other is not gauge]
    is_twin = any(_place_of(other) == _place_of(gauge) for other in others)
    if "1" not in cells:
        return is_twin
    is_often = sum(cell.startswith("1") for cell in gauge.sample) >= _OFTEN
    return is_twin or is_often or not _place_of(gauge) or all(map(unit_of, others))


def _place_of(gauge: Heading) -> str:
    return without(without_period(gauge.name), "rainfall", "units", "daily", "summary", "value")
