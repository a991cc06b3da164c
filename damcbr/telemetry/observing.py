"""From a table's dated rows to observations."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from damcbr.errors import InputError, _
from damcbr.quantities import LEVEL, RULE_CURVE
from damcbr.telemetry.columns.measures import Measure
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.dates.slips import with_repeated_hours
from damcbr.telemetry.findings import Finding, given_twice, set_aside
from damcbr.telemetry.limits import MAX_FINDINGS
from damcbr.telemetry.observations import (
    DAY,
    LISTED,
    Observations,
    TimeSeries,
    agreed,
    date_of,
    run_starts,
    times_of,
)

Written = Callable[[int, int], str]  # the cell at a row's place and a column's position, as the file has it
_MOST_QUOTED = 10


def observe(measures: list[Measure], written: Written) -> tuple[Observations, list[Finding]]:
    observations: Observations = {}
    findings: list[Finding] = []
    times: dict[DatedRows, tuple[np.ndarray, np.ndarray | None]] = {}
    for measure in measures:
        rows, numbers = measure.rows, measure.values.numbers
        if measure.quantity is RULE_CURVE and not np.nan_to_num(numbers).any():
            continue  # bulletins write 0 for a dam that has none
        if rows not in times:
            times[rows] = _times(rows)
        of_rows, starts = times[rows]
        findings += _refused(measure, of_rows, written, MAX_FINDINGS - len(findings))
        if starts is not None:
            numbers, conflicts = agreed(numbers, starts)
            _check_conflicts(measure, starts, conflicts)
            for run in conflicts[: max(MAX_FINDINGS - len(findings), 0)]:
                time = of_rows[starts[run]]
                places = rows.places[starts[run] : np.searchsorted(of_rows, time, side="right")][:_MOST_QUOTED]
                cells = (written(at, measure.heading.position) for at in places)
                findings.append(given_twice(measure.key, time, cells))
        if len(series := TimeSeries(of_rows if starts is None else of_rows[starts], numbers).known()):
            observations[measure.key] = series
    if len(blank := _blank_days({measure.rows for measure in measures}, observations)):
        observations[LISTED] = TimeSeries(blank * DAY, np.ones(len(blank)))
    return observations, findings


def _times(rows: DatedRows) -> tuple[np.ndarray, np.ndarray | None]:
    """Each row's time and, if some are given twice, where each run of equal ones begins."""
    times = times_of(rows.day, rows.seconds, rows.with_a_time())
    if (times[1:] != times[:-1]).all():
        return times, None
    times = with_repeated_hours(times) if np.any(rows.is_timed) else times
    return times, run_starts(times)


def _check_conflicts(measure: Measure, starts: np.ndarray, conflicts: np.ndarray) -> None:
    if measure.quantity is LEVEL and len(conflicts) > max(3, len(starts) / 2):
        raise InputError(
            _(
                "Most days have several different levels, first {day}. If the file holds several dams, or several "
                "times of day, choose the column that names the dam, or add the time to the date."
            ).format(day=date_of(measure.rows.day[starts[conflicts[0]]]))
        )


def _blank_days(of_measures: set[DatedRows], observations: Observations) -> np.ndarray:
    """The days that have a row, but no value."""
    longest = max(map(len, observations.values()), default=0)
    if len(of_measures) == 1 and longest == len(next(iter(of_measures)).day):
        return np.empty(0, np.int64)
    spans = [(rows.day[0], rows.day[-1]) for rows in of_measures if len(rows.day)]
    first, last = min((span[0] for span in spans), default=0), max((span[1] for span in spans), default=-1)
    is_blank = np.zeros(last - first + 1, bool)
    for rows in of_measures:
        is_blank[rows.day - first] = True
    for series in observations.values():
        if is_blank.any():
            is_blank[series.days - first] = False
    return np.flatnonzero(is_blank) + first


def _refused(measure: Measure, times: np.ndarray, written: Written, room: int) -> list[Finding]:
    found: list[Finding] = []
    for reason, rows in (measure.values.refused | measure.values.doubted).items():

        def quote(at: int, places: np.ndarray = measure.rows.places[rows]) -> str:
            return written(places[at], measure.heading.position)

        findings = set_aside(measure.key, times[rows], reason, quote, max(room - len(found), 0))
        found += [replace(each, is_kept=True) for each in findings] if reason in measure.values.doubted else findings
    return found
