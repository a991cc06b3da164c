"""Which columns of rain are stations. Stations are averaged, so another view of the same rain must not count as one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damcbr.errors import _
from damcbr.telemetry.columns.labels import (
    has_numbers,
    hours_covered,
    is_one_column_a_gate,
    label_of,
    unit_of,
    without_period,
)
from damcbr.telemetry.columns.storms import derived, unlike
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.observations import DAY, HOUR, TimeSeries, merged_times, run_starts, times_of
from damcbr.telemetry.options import Ambiguity
from damcbr.telemetry.units import RATE_UNITS
from damcbr.telemetry.words import mentions, without

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_BOUND = re.compile(r"[pq](?:0?5|10|25|75|90|95)|(?:5|10|25|75|90|95) %|low|high")
_OFTEN = 10
_MOST_COMPARED = 12  # columns. More of them are a network of stations, and each pair takes time.
_MOST_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Gauge:
    heading: ColumnHeading
    rows: DatedRows
    rain: np.ndarray  # mm on each row

    @cached_property
    def series(self) -> TimeSeries:
        """The first known values."""
        at = np.flatnonzero(~np.isnan(self.rain))[:_MOST_ROWS]
        times = times_of(self.rows.day[at].astype(np.int64), self.rows.seconds[at], is_timed=False)
        return TimeSeries(times, self.rain[at])[run_starts(times)]

    @cached_property
    def step(self) -> float:
        """The usual hours from row to row, and at most 24."""
        gaps = np.diff(self.series.times)
        return min(round(np.median(gaps), -3) / HOUR, 24) if len(gaps) else 24


def by_headers(gauges: list[ColumnHeading]) -> list[ColumnHeading]:
    """The columns that may be stations, for all that their headers say."""
    if _may_be_hours(gauges):
        return gauges
    gauges = [gauge for gauge in gauges if has_numbers(gauge) or not gauge.sample] or gauges
    gauges = [gauge for gauge in gauges if not _is_bound(gauge, gauges)]
    gauges = [gauge for gauge in gauges if not _only_says_whether(gauge, gauges)] or gauges
    gauges = [gauge for gauge in gauges if not _is_of_other_years(gauge, gauges)]
    gauges = [gauge for gauge in gauges if unit_of(gauge) not in RATE_UNITS] or gauges
    gauges = [gauge for gauge in gauges if not mentions(label_of(gauge), "cumulative")] or gauges
    return [gauge for gauge in gauges if not mentions(gauge.name, "summary")] or gauges


def by_values(gauges: Sequence[Gauge], *, are_forecast: bool) -> list[ColumnHeading]:
    """The stations: those of the rows' own period, less any that is worked out from another. It asks if in doubt."""
    gauges = [gauge for gauge in gauges if not _misses_rain(gauge)]
    if len(gauges) < 2:
        return [gauge.heading for gauge in gauges]
    _refuse_hours_across(gauges)
    gauges = _of_one_period(gauges)
    compared = [gauge for gauge in gauges if len(gauge.series)]
    if are_forecast or not 1 < len(compared) <= _MOST_COMPARED:  # an ensemble's members need not agree
        return [gauge.heading for gauge in gauges]
    times = merged_times(*(gauge.series.times for gauge in compared))
    table = np.array([gauge.series.at(times) for gauge in compared])
    is_derived = derived(table, times, compared[0].step)
    kept = np.flatnonzero(~is_derived | is_derived.all())
    for place in kept[unlike(table[kept], times // DAY)][:1]:
        prompt = _(
            '"{names}" and the other rain in this file do not look like stations in the same '
            "storms. Which column holds the rain that fell? If you name several, each is a station."
        ).format(names=compared[place].heading.name)
        raise Ambiguity("rainfall", tuple(gauge.heading.name for gauge in gauges), prompt)
    return [gauge.heading for gauge in gauges if gauge not in compared or compared.index(gauge) in kept]


def moving_hours(gauge: Gauge) -> float | None:
    """The hours that a moving total covers, such as "Rain 3 h" on hourly rows. None for any other column."""
    hours = hours_covered(gauge.heading) or (1 if mentions(gauge.heading.name, "hourly") else None)
    if not hours or hours >= 24 or hours <= gauge.step:
        return None
    # A moving total holds each shower for several rows. One that is given now and then, among zeros, does not.
    is_wet = np.concatenate([[True], gauge.series.values > 0, [True]])
    return None if (is_wet[1:-1] & ~is_wet[:-2] & ~is_wet[2:]).any() else hours


def _may_be_hours(headings: list[ColumnHeading]) -> bool:
    return len(headings) == 24 and is_one_column_a_gate(headings)


def _refuse_hours_across(gauges: list[Gauge]) -> None:
    """Rain01 to Rain24 on daily rows may be stations, to be averaged, or the day's hours, to be added."""
    headings = [gauge.heading for gauge in gauges]
    if _may_be_hours(headings) and gauges[0].step == 24:
        prompt = _(
            'The 24 numbered columns of rain may be the hours of the day. If they are, head them "Rain 01:00" and so '
            "on. If they are stations, name each."
        )
        raise Ambiguity("rainfall", tuple(heading.name for heading in headings), prompt)


def _misses_rain(gauge: Gauge) -> bool:
    """Whether it covers some minutes only, as "Rain 10 min" does on hourly rows."""
    hours = hours_covered(gauge.heading)
    if not hours or hours >= 1:
        return False
    gaps = np.diff(gauge.series.times) / HOUR
    return len(gaps) > 2 and bool(gaps.min() > 1.5 * hours)


def _of_one_period(gauges: list[Gauge]) -> list[Gauge]:
    """Those that state no period or the step of their rows; failing these, the day's; failing that, the shortest."""
    periods = {gauge: hours_covered(gauge.heading) for gauge in gauges}
    unstated = [gauge for gauge, hours in periods.items() if not hours]
    places = {_place_of(gauge.heading) for gauge in unstated}
    fitting = [each for each, hours in periods.items() if hours and hours == each.step]
    fitting = [each for each in fitting if _place_of(each.heading) not in places and "" not in places]
    if unstated or fitting:
        shortest = min((periods[each] or 0 for each in fitting), default=0)
        return [each for each in gauges if each in unstated or (each in fitting and periods[each] == shortest)]
    period = 24 if 24 in periods.values() else min(hours or 0 for hours in periods.values())
    return [gauge for gauge, hours in periods.items() if hours == period]


def _only_says_whether(gauge: ColumnHeading, gauges: list[ColumnHeading]) -> bool:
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


def _is_of_other_years(gauge: ColumnHeading, gauges: list[ColumnHeading]) -> bool:
    """Such as "Rain 2023" or "Rain 1991-2020", beside the same header with no year."""
    place = _place_of(gauge)
    bare = " ".join(_YEAR.sub("", place).split())
    return bare != place and any(_place_of(other) == bare for other in gauges)


def _is_bound(gauge: ColumnHeading, gauges: list[ColumnHeading]) -> bool:
    """Such as "Rain p90" or "Rain high", beside a median or a plain "Rain"."""
    places = {_place_of(each) for each in gauges}
    has_middle = not places.isdisjoint({"", "p50", "q50", "50", "50 %"}) and places.isdisjoint({"p49", "q49", "49"})
    return has_middle and bool(_BOUND.fullmatch(_place_of(gauge)))


def _place_of(gauge: ColumnHeading) -> str:
    return without(without_period(gauge.name), "rainfall", "units", "daily", "summary", "value")
