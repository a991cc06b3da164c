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
from damcbr.telemetry.observations import (
    DAY,
    LISTED,
    NOTHING,
    Form,
    SeriesKey,
    TimeSeries,
    clock_times,
    run_starts,
    times_of,
)
from damcbr.telemetry.own_files import FORM_NAMES, time_texts

FIRST_COLUMNS = [LEVEL.role, RAIN.role, GATES.role]
_COLUMNS = ("time", "quantity", "series", "value", "source", "issued", "form")
_LABELS = ["quantity", "series", "source", "form"]


class WithSources(NamedTuple):
    series: TimeSeries
    places: np.ndarray  # of each value's source among the names
    names: list[str]


class _Part(NamedTuple):
    times: np.ndarray
    values: np.ndarray
    issued: np.ndarray
    labels: list[tuple[str, ...]]  # _LABELS, for each source
    places: np.ndarray  # of each value among the labels


Sourced = dict[SeriesKey, WithSources]


def sourced_in_export(export: Export, name: str) -> Sourced:
    return {key: WithSources(each, np.zeros(len(each), np.int8), [name]) for key, each in export.observations.items()}


def sourced_in_project(project: Project, revision: tuple[int, int]) -> Sourced:
    with project.reading() as db:
        if sources.revision(db) != revision:
            raise InputError(f"{project.path}: its readings have changed since it was opened. Open it again.")
        named, found, times = sources.sources(db), {}, NOTHING.times
        for key, of_series in observations.each_series(db):
            series, places = observations.standing(of_series)
            if (is_known := ~np.isnan(series.values)).any():
                series, places = series.known(), places[is_known].astype(np.min_scalar_type(len(of_series)))
                times = times if np.array_equal(times, series.times) else series.times  # a logger's series share theirs
                names = [named[each.source].name for each in of_series]
                found[key] = WithSources(TimeSeries(times, series.values), places, names)
    return found


def observations_frame(sourced: Sourced, *, exact: bool = False) -> pd.DataFrame:
    """A forecast stands at the time that it is for. `exact` writes times as text, and adds the marks on days."""
    keys = [key for key in sorted(sourced) if key.is_reading or exact]
    parts = [_part_of(key, *sourced[key]) for key in keys] or [_part_of(LISTED, NOTHING, NOTHING.times, [])]
    labels = pd.DataFrame([label for part in parts for label in part.labels], columns=_LABELS, dtype="str")
    times = np.concatenate([part.times for part in parts])
    order = np.argsort(times, kind="stable").astype(np.int32)
    # Text is spelled out last, from a small number for each row, as the whole table may take much of the memory.
    firsts = np.cumsum([0, *(len(part.labels) for part in parts)], dtype=np.int32)
    rows = np.concatenate([part.places + first for part, first in zip(parts, firsts, strict=False)], dtype=np.int32)
    times, rows, values = times[order], rows[order], np.concatenate([part.values for part in parts])[order]
    issued = np.concatenate([part.issued for part in parts])[order]
    moments = _as_text(times) if exact else clock_times(times)
    del order, times, sourced, parts
    labels = labels.astype("category") if exact else labels
    texts = {name: labels[name].array[rows] for name in _LABELS}
    return pd.DataFrame(
        dict.fromkeys(_COLUMNS) | texts | {"time": moments, "value": values, "issued": issued}, copy=False
    )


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


def _as_text(times: np.ndarray) -> np.ndarray:
    starts = run_starts(times)
    return np.array(time_texts(times[starts]), object).repeat(np.diff(starts, append=len(times)))


def _part_of(key: SeriesKey, series: TimeSeries, places: np.ndarray, names: list[str]) -> _Part:
    quantity, times, name = QUANTITIES[key.quantity], series.times, key.name
    issued = np.broadcast_to(np.datetime64("NaT", "s"), len(series))
    if quantity.forecast_of:
        intervals = intervals_of(key, times)
        days, seconds = np.divmod(intervals.end // 1000, DAY // 1000)
        times = intervals.start if intervals.by_day else times_of(days, seconds, is_timed=True)
        issued, name = clock_times(intervals.issued), "" if name.isdigit() else name
    is_blank = np.isinf(series.values) | (key.form is Form.LISTED)
    values = np.where(is_blank, np.nan, series.values) if is_blank.any() else series.values
    return _Part(times, values, issued, [(quantity.role, name, each, FORM_NAMES[key.form]) for each in names], places)
