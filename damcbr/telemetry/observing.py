"""From a table's dated rows to observations."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import FORECASTS, LEVEL, RULE_CURVE, Summary
from damcbr.telemetry.columns.measures import Measure
from damcbr.telemetry.dates.rows import Rows
from damcbr.telemetry.findings import Finding, given_twice, set_aside
from damcbr.telemetry.limits import MAX_FINDINGS, MAX_LEAD
from damcbr.telemetry.observations import (
    DAY,
    LISTED,
    Observations,
    SeriesKey,
    TimeSeries,
    agreed,
    date_of,
    run_starts,
    times_of,
)

Written = Callable[[int, int], str]  # the cell at a row's place and a column's position, as the file has it
_MOST_QUOTED = 10


def observe(measures: list[Measure], rows: Rows, written: Written) -> tuple[Observations, list[Finding]]:
    observations: Observations = {}
    findings: list[Finding] = []
    times: dict[bool, tuple[np.ndarray, np.ndarray]] = {}
    has_value = np.zeros(len(rows.day), bool)
    for measure in measures:
        if measure.quantity is RULE_CURVE and not np.nan_to_num(measure.values.numbers).any():
            continue  # bulletins write 0 for a dam that has none
        if (is_state := measure.quantity.summary is Summary.LAST) not in times:
            of_rows = times_of(rows.day, rows.seconds, rows.is_timed, measure.quantity)
            times[is_state] = of_rows, run_starts(of_rows)
        of_rows, starts = times[is_state]
        numbers, conflicts = agreed(measure.values.numbers, starts)
        if measure.quantity is LEVEL and len(conflicts) > max(3, len(starts) / 2):
            raise InputError(
                f"Most days have several different levels, first {date_of(rows.day[starts[conflicts[0]]])}. If the "
                "file holds several dams, or several times of day, choose the column that names the dam, or add the "
                "time to the date."
            )
        findings += _refused(measure, of_rows, rows, written, MAX_FINDINGS - len(findings))
        for run in conflicts[: MAX_FINDINGS - len(findings)]:
            time = of_rows[starts[run]]
            places = rows.places[starts[run] : np.searchsorted(of_rows, time, side="right")][:_MOST_QUOTED]
            findings.append(given_twice(measure.key, time, (written(at, measure.heading.position) for at in places)))
        has_repeats = len(starts) < len(of_rows)
        has_value[starts if has_repeats else slice(None)] |= ~np.isnan(numbers)
        if len(series := TimeSeries(of_rows[starts] if has_repeats else of_rows, numbers).known()):
            observations[measure.key] = series
    day_starts = run_starts(rows.day)
    if len(blank := rows.day[day_starts[~np.logical_or.reduceat(has_value, day_starts)]]):
        observations[LISTED] = TimeSeries(blank * DAY, np.ones(len(blank)))
    return observations, findings


def observe_forecasts(measures: list[Measure], rows: Rows, issued: Rows) -> tuple[Observations, list[Notice]]:
    """`issued` has the same rows in another order. Forecast hours are summed up by the day, and stations averaged."""
    when = pd.Series(times_of(issued.day, issued.seconds, issued.is_timed, LEVEL), issued.places)
    table = pd.DataFrame({"place": rows.places, "day": rows.day, "seconds": rows.seconds})
    table["issued"] = when.reindex(rows.places).to_numpy()
    table["lead"] = table.day - table.issued // DAY
    usable = table.lead.between(0, MAX_LEAD)
    observations, unusable = {}, int((~usable).sum())
    for quantity, forecast in FORECASTS.items():
        columns = [measure.values for measure in measures if measure.quantity is quantity]
        values = pd.DataFrame({at: column.numbers for at, column in enumerate(columns)}, table.index).mean(axis=1)
        unusable += sum(len(refused) for column in columns for refused in column.refused.values())
        given = table.assign(value=values)[usable].dropna().drop_duplicates(["issued", "day", "seconds"], keep="last")
        days = given.groupby(["lead", "issued"]).value.agg("sum" if quantity.summary is Summary.TOTAL else "mean")
        for lead, of_lead in days.groupby("lead"):
            times = of_lead.index.get_level_values("issued").to_numpy(np.int64)
            observations[SeriesKey(forecast.name, str(int(lead)))] = TimeSeries(times, of_lead.to_numpy(float))
    if not observations:
        raise InputError(f"The file holds no forecast of rain or inflow for the {MAX_LEAD} days after its issue.")
    return observations, [Notice(Code.FORECASTS_SKIPPED, count=unusable, days=MAX_LEAD)] if unusable else []


def _refused(measure: Measure, times: np.ndarray, rows: Rows, written: Written, room: int) -> list[Finding]:
    found: list[Finding] = []
    for reason, refused in measure.values.refused.items():

        def quote(at: int, places: np.ndarray = rows.places[refused]) -> str:
            return written(places[at], measure.heading.position)

        found += set_aside(measure.key, times[refused], reason, quote, room - len(found))
    return found
