"""From observations to one row a day."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL, MEASURED, QUANTITIES
from damcbr.series.across import dam_values, series_values
from damcbr.series.calendar import REACH, Calendar
from damcbr.series.dropouts import without_faults
from damcbr.series.forecasts import forecast_table, forecasts_in
from damcbr.series.lifts import one_series_a_gate
from damcbr.series.slips import course_by_day
from damcbr.series.totals import amounts, amounts_at_rates, running_totals, steps_of
from damcbr.telemetry.findings import Finding, by_day
from damcbr.telemetry.observations import DAY, Form, Observations, SeriesKey, date_of

PEAKS = {quantity.peak: quantity for quantity in MEASURED if quantity.has_peak}
# What a day's timed levels tell the checks: see `course_by_day`.
LEVEL_BEFORE_SLIP, PEAK_BEFORE_SLIP, STEADY_CHANGE = COURSE = ("level_before_slip", "peak_before_slip", "steady_change")
COLUMNS = (*(quantity.name for quantity in MEASURED), *PEAKS, *COURSE, *(quantity.part for quantity in MEASURED))
_COLUMN_INDEX = pd.Index(COLUMNS)
_MICROSECONDS_A_DAY = DAY * 1000
_QUANTITY_NAMES = list(QUANTITIES)
NO_FORECASTS = forecast_table({})


def table_of(day_numbers: np.ndarray, values: np.ndarray) -> pd.DataFrame:
    """From a row of `values` for each day, in the order of COLUMNS."""
    dates = pd.DatetimeIndex((day_numbers.astype(np.int64) * _MICROSECONDS_A_DAY).view("M8[us]"), name="date")
    return pd.DataFrame(values, dates, _COLUMN_INDEX, copy=False)


def day_numbers(table: pd.DataFrame) -> np.ndarray:
    return table.index.to_numpy().astype("M8[D]").view(np.int64)


@dataclass(frozen=True, eq=False)
class Days:
    """COLUMNS, in m, mm, m³/s and hm³, by date. Days with no observation are left out."""

    table: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    forecast_series: Callable[[], Observations] = dict  # a project unpacks them only when asked

    @property
    def forecasts(self) -> pd.DataFrame:
        return forecast_table(series) if (series := self.forecast_series()) else NO_FORECASTS


def days_of(observations: Observations, totals: frozenset[SeriesKey] | None = None) -> Days:
    """`totals` are the series that are running totals; by default, those that these observations show to be."""
    calendar, usable, findings = _prepared(observations, totals)
    values = np.zeros((len(COLUMNS), len(calendar)))
    values[: -len(MEASURED)] = np.nan
    for quantity in MEASURED:
        if of_quantity := {key: series for key, series in usable.items() if key.quantity == quantity.name}:
            daily = dam_values(quantity, of_quantity, calendar)
            values[COLUMNS.index(quantity.name)] = daily.value
            values[COLUMNS.index(quantity.part), daily.is_part] = 1
            if quantity.has_peak and daily.peak is not None:
                values[COLUMNS.index(quantity.peak)] = daily.peak
    if (levels := usable.get(SeriesKey(LEVEL.name))) is not None:
        values[[COLUMNS.index(name) for name in COURSE]] = course_by_day(levels, calendar)
    is_observed = np.zeros(len(calendar), bool)
    for series in measured_in(observations).values():
        if not is_observed.all():
            is_observed[series.days - calendar.first] = True
    values = values if is_observed.all() else values[:, is_observed]
    table = table_of(calendar.first + np.flatnonzero(is_observed), values.T)
    return Days(table, by_day(findings), forecasts_in(observations).copy)


def days_anew_from(first: int, days: Days, observations: Observations, totals: frozenset[SeriesKey]) -> Days:
    """The `days` before the `first`, and from then on those of the observations."""
    later, start = days_of(since(observations, first - REACH), totals), date_of(first)
    table = pd.concat([days.table[day_numbers(days.table) < first], later.table[day_numbers(later.table) >= first]])
    findings = [each for each in days.findings if each.day < start]
    return Days(table, (*findings, *(each for each in later.findings if each.day >= start)))


def since(observations: Observations, day: int) -> Observations:
    return {key: series[np.searchsorted(series.times, day * DAY) :] for key, series in observations.items()}


def series_table(observations: Observations, totals: frozenset[SeriesKey] | None = None) -> pd.DataFrame:
    """The daily value of each station and gate, under its name."""
    calendar, usable, _ = _prepared({key: series for key, series in observations.items() if key.name}, totals)
    columns: dict[str, np.ndarray] = {}
    for key in sorted(usable, key=lambda key: (_QUANTITY_NAMES.index(key.quantity), key)):
        values = series_values(QUANTITIES[key.quantity], key, usable[key], calendar).value.round(9)
        columns[key.name] = np.where(np.isnan(values), columns.get(key.name, np.nan), values)
    return pd.DataFrame(columns, (calendar.edges[:-1] * 1000).view("M8[us]"))


def usable_series(observations: Observations, totals: frozenset[SeriesKey] | None = None) -> Observations:
    """The readings themselves: rain as amounts, and without the values that a gauge lost."""
    return {key: series for key, series in _prepared(observations, totals)[1].items() if key.is_reading}


def notices_of(days: pd.DataFrame, totals: frozenset[SeriesKey]) -> list[Notice]:
    """What whoever gave the readings should know of how they were summed up."""
    notices = [Notice(Code.RUNNING_TOTAL, series=key.name) for key in sorted(totals)]
    values = days.to_numpy()
    in_part: dict[tuple[date, ...], list[str]] = {}
    for quantity in MEASURED:
        if (is_part := values[:, COLUMNS.index(quantity.part)] > 0).any():
            in_part.setdefault(tuple(days.index[is_part].date), []).append(quantity.name)
    return notices + [Notice(Code.PART_DAYS, quantities=tuple(names), days=when) for when, names in in_part.items()]


def measured_in(observations: Observations) -> Observations:
    return {key: each for key, each in observations.items() if len(each) and not QUANTITIES[key.quantity].forecast_of}


def _prepared(
    observations: Observations, totals: frozenset[SeriesKey] | None
) -> tuple[Calendar, Observations, list[Finding]]:
    measured = one_series_a_gate(measured_in(observations))
    totals = running_totals(steps_of(measured)) if totals is None else totals
    first = min((int(series.times[0]) // DAY for series in measured.values()), default=0)
    last = max((int(series.times[-1]) // DAY for series in measured.values()), default=-1)
    usable, findings = {}, []
    for key, series in measured.items():
        if key in totals:
            series, found = amounts(key, series)
            findings += found
        elif key.is_reading:
            series, found = without_faults(key, series)
            series = amounts_at_rates(series) if key.form is Form.RATE and len(series) else series
            findings += found
        if len(series):
            usable[key] = series
    return Calendar(first, last), usable, findings
