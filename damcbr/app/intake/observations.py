"""A dam's observations and days as DataFrames."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.quantities import FORECASTS, GATES, LEVEL, MEASURED, QUANTITIES, RAIN
from damcbr.series.daily import PEAKS, series_table
from damcbr.series.forecasts import daily_forecasts
from damcbr.series.quality import Readings
from damcbr.store import observations, sources
from damcbr.store.project import Project
from damcbr.telemetry.export import Export
from damcbr.telemetry.forecasts.packing import intervals_of
from damcbr.telemetry.observations import DAY, Form, SeriesKey, TimeSeries, clock_times, times_of
from damcbr.telemetry.own_files import FORM_NAMES, time_texts

FIRST_COLUMNS = [LEVEL.role, RAIN.role, GATES.role]


class WithSources(NamedTuple):
    series: TimeSeries
    places: np.ndarray  # of each value's source among the names
    names: list[str]


Sourced = dict[SeriesKey, WithSources]


def sourced_in_export(export: Export, name: str) -> Sourced:
    return {key: WithSources(each, np.zeros(len(each), np.int8), [name]) for key, each in export.observations.items()}


def sourced_in_project(project: Project, revision: tuple[int, int]) -> Sourced:
    with project.reading() as db:
        if sources.revision(db) != revision:
            raise InputError(f"{project.path}: its readings have changed since it was opened. Open it again.")
        named, layers = sources.sources(db), observations.layers(db)
    found = {}
    for key, of_series in layers.items():
        series, places = observations.standing(of_series)
        if (is_known := ~np.isnan(series.values)).any():
            found[key] = WithSources(
                series[is_known], places[is_known], [named[each.source].name for each in of_series]
            )
    return found


def observations_frame(sourced: Sourced, *, exact: bool = False) -> pd.DataFrame:
    """A forecast stands at the time that it is for. `exact` writes times as text, and adds the marks on days."""
    parts = [_frame_of(key, *sourced[key]) for key in sorted(sourced) if key.is_reading or exact]
    if not parts:
        parts = [_frame_of(SeriesKey(LEVEL.name), TimeSeries(np.empty(0, int), np.empty(0)), np.empty(0, int), [])]
    order = np.argsort(np.concatenate([part["time"] for part in parts]), kind="stable")
    # A column at a time, as the whole table may take much of the memory.
    columns = {
        name: pd.concat([part.pop(name) for part in parts], ignore_index=True).array.take(order)
        for name in list(parts[0])
    }
    times = np.asarray(columns["time"], np.int64)
    return pd.DataFrame(columns | {"time": time_texts(times) if exact else clock_times(times)}, copy=False)


def readings_frame(readings: Readings, sourced: Sourced) -> pd.DataFrame:
    """A row for each day, with a column for each quantity, station and gate that has any value."""
    named = {quantity.name: quantity.role for quantity in MEASURED}
    named |= {name: f"peak_{quantity.role}" for name, quantity in PEAKS.items()}
    table = readings.days[list(named)].rename(columns=named)
    stations = series_table({key: each.series for key, each in sourced.items()})
    if [name for name in stations if name.startswith(RAIN.name)] == [RAIN.name]:
        stations = stations.drop(columns=RAIN.name)  # a lone gauge only repeats the dam's rain
    parts = [table, stations, latest_forecasts(readings.forecasts)]
    table = pd.concat([part.reindex(table.index) for part in parts], axis=1)
    return table.loc[:, table.columns.isin(FIRST_COLUMNS) | table.notna().any()]


def latest_forecasts(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each date's latest forecast, with a column for the role of each quantity."""
    latest = daily_forecasts(forecasts).groupby(["date", "quantity"]).value.last().unstack()
    return latest.rename(columns={quantity.name: forecast.role for quantity, forecast in FORECASTS.items()})


def _frame_of(key: SeriesKey, series: TimeSeries, places: np.ndarray, names: list[str]) -> pd.DataFrame:
    quantity, times, name = QUANTITIES[key.quantity], series.times, key.name
    issued = np.full(len(series), np.datetime64("NaT", "s"))
    if quantity.forecast_of:
        intervals = intervals_of(key, times)
        days, seconds = np.divmod(intervals.end // 1000, DAY // 1000)
        times = intervals.start if intervals.by_day else times_of(days, seconds, is_timed=True)
        issued, name = clock_times(intervals.issued), "" if name.isdigit() else name
    columns = {"time": times, "quantity": quantity.role, "series": name}
    sources_of_values = pd.Series(names, dtype="str").array.take(places)
    values = np.where(np.isinf(series.values) | (key.form is Form.LISTED), np.nan, series.values)
    return pd.DataFrame(
        columns | {"value": values, "source": sources_of_values, "issued": issued, "form": FORM_NAMES[key.form]}
    )
