"""From rows in the order of time to one row a day."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.columns.measures import Measure
from damcbr.telemetry.columns.roles import hours_covered
from damcbr.telemetry.columns.values import FIELD_OF_ROLE, without_dropouts, without_impossible
from damcbr.telemetry.dates.rows import Rows
from damcbr.telemetry.export import GIVEN_TWICE, agreed
from damcbr.telemetry.files.grid import Grid
from damcbr.telemetry.limits import MAX_FINDINGS
from damcbr.telemetry.rain import amounts, is_running_total
from damcbr.telemetry.readings import FIELDS, Finding

_MICROSECONDS_A_DAY = 86_400 * 10**6
_TELLING = 10_000  # readings that show what kind of gauge it is
_FULL_COVER = 0.95  # lets through the 23 hours of a day on which the clocks go forward


@dataclass(frozen=True, eq=False)
class Daily:
    days: pd.DataFrame
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


def daily_table(measures: list[Measure], rows: Rows, grid: Grid) -> Daily:
    moments = _run_starts(rows.day * 10**6 + rows.seconds)
    has_repeats = len(moments) < len(rows.day)
    day, seconds = (rows.day[moments], rows.seconds[moments]) if has_repeats else (rows.day, rows.seconds)
    findings: list[Finding] = []
    notes: list[str] = []
    series: dict[str, list[tuple[Measure, np.ndarray]]] = {role: [] for role in FIELD_OF_ROLE}
    several_stations = sum(measure.role == "rainfall" for measure in measures) > 1
    for measure in measures:
        is_total = measure.role == "rainfall" and is_running_total(
            measure.values.numbers[moments[:_TELLING]], measure.heading
        )
        if not is_total:
            measure = replace(measure, values=without_impossible(measure.values, measure.role))
        if measure.role == "water_level" and len(starts := _run_starts(rows.day)) * 2 < len(moments):
            measure = replace(measure, values=without_dropouts(measure.values, starts))
        numbers, conflicts = agreed(measure.values.numbers, moments)
        if measure.role == "water_level" and len(conflicts) > max(3, len(moments) / 2):
            raise InputError(
                f"Most days have several different levels, first {_date(day[conflicts[0]])}. If the file holds several "
                "dams, or several times of day, choose the column that names the dam, or add the time to the date."
            )
        where = f" ({measure.heading.name})" if measure.role == "rainfall" and several_stations else ""
        findings += _findings(measure, conflicts, moments, rows, grid, where, MAX_FINDINGS - len(findings))
        if is_total:
            numbers = amounts(numbers, day)
            notes.append(f'"{measure.heading.name}" is a running total, so its rises were read as the rain.')
        series[measure.role].append((measure, numbers))
    if len(findings) >= MAX_FINDINGS:
        notes.append(f"Only the first {MAX_FINDINGS:,} values that were set aside are listed.")
    days = _reduce(series, day, seconds)
    if len(part_days := days.index[days["part_day"].to_numpy() > 0]):
        first = ", ".join(str(each.date()) for each in part_days[:5])
        notes.append(f"The readings cover only part of the day on {first}{' and others' * (len(part_days) > 5)}.")
    return Daily(days, tuple(sorted(findings, key=lambda finding: finding.day)), tuple(notes))


def _run_starts(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(int(day))


def _findings(
    measure: Measure, conflicts: np.ndarray, moments: np.ndarray, rows: Rows, grid: Grid, where: str, room: int
) -> list[Finding]:
    def finding(quoted: np.ndarray, reason: str) -> Finding:
        cells = dict.fromkeys(grid.written(place, measure.heading.position) for place in rows.places[quoted[:10]])
        field = FIELD_OF_ROLE[measure.role]
        return Finding(_date(rows.day[quoted[0]]), field, " / ".join(filter(None, cells)), reason + where, "set aside")

    found: list[Finding] = []
    for reason, refused in measure.values.refused.items():
        # An hourly sensor that is down for a day makes one finding, not 24.
        for of_day in (
            np.split(refused, _run_starts(rows.day[refused])[1:])[: room - len(found)] if len(refused) else ()
        ):
            found.append(finding(of_day, reason + (f", {len(of_day)} times" if len(of_day) > 1 else "")))
    if not len(conflicts):
        return found
    ends = np.append(moments[1:], len(rows.day))
    return found + [finding(np.arange(moments[at], ends[at]), GIVEN_TWICE) for at in conflicts[: room - len(found)]]


def _reduce(series: dict[str, list[tuple[Measure, np.ndarray]]], day: np.ndarray, seconds: np.ndarray) -> pd.DataFrame:
    starts = _run_starts(day)
    is_daily = len(starts) == len(day)
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(starts), np.nan))
    counts = np.diff(starts, append=len(day))
    is_part = np.zeros(len(starts), bool) if is_daily else counts < _FULL_COVER * _rows_a_day(counts, day, seconds)
    for role, of_role in series.items():
        if not of_role:
            continue
        field = FIELD_OF_ROLE[role]
        if role == "rainfall":
            columns[field], lacks_hours = _rain(of_role, starts, is_daily)
            is_part |= lacks_hours
            continue
        # A gate column that is blank throughout is not in use; one blank cell in another leaves the sum unknown.
        in_use = [numbers for _, numbers in of_role if not np.isnan(numbers).all()] or [of_role[0][1]]
        numbers = sum(in_use[1:], in_use[0])
        if is_daily:
            columns[field] = numbers
        elif role == "inflow":
            total, reports = _sum_and_count(numbers, starts)
            columns[field] = total / np.maximum(reports, 1)
        else:
            columns[field] = _last(numbers, starts)
            if f"peak_{field}" in FIELDS:
                columns[f"peak_{field}"] = np.where(counts > 1, np.fmax.reduceat(numbers, starts), np.nan)
    # Bulletins write 0 for a dam that has no rule curve.
    if "rule_curve" in columns and not np.nan_to_num(columns["rule_curve"]).any():
        del columns["rule_curve"]
    columns["part_day"] = is_part.astype(float)
    if seconds.any():
        columns["first_hour"], columns["last_hour"] = seconds[starts] / 3600, seconds[starts + counts - 1] / 3600
    columns["stations"][~np.isnan(columns["rain"])] = len(series["rainfall"])
    return pd.DataFrame(
        {field: columns[field] for field in FIELDS},
        pd.DatetimeIndex((day[starts] * _MICROSECONDS_A_DAY).view("M8[us]"), name="date"),
        copy=False,
    )


def _rows_a_day(counts: np.ndarray, day: np.ndarray, seconds: np.ndarray) -> float:
    """What the whole days of the file show; a short file has only the spacing of its rows to go by."""
    if len(counts) > 2:
        return float(np.median(counts[1:-1]))
    return 86_400 // float(np.median(np.diff(seconds)[np.diff(day) == 0]))


def _last(numbers: np.ndarray, starts: np.ndarray) -> np.ndarray:
    if not np.isnan(at_end := numbers[np.append(starts[1:], len(numbers)) - 1]).any():
        return at_end
    last = np.maximum.reduceat(np.where(np.isnan(numbers), -1, np.arange(len(numbers))), starts)
    return np.where(last < 0, np.nan, numbers[last])


def _sum_and_count(numbers: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = ~np.isnan(numbers)
    if known.all():
        return np.add.reduceat(numbers, starts), np.diff(starts, append=len(numbers))
    count = np.add.reduceat(known, starts, dtype=np.int64)
    return np.where(count > 0, np.add.reduceat(np.where(known, numbers, 0), starts), np.nan), count


def _rain(
    stations: list[tuple[Measure, np.ndarray]], starts: np.ndarray, is_daily: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the stations that reported, and the days on which none of them reported throughout."""
    if is_daily and len(stations) == 1:
        return stations[0][1], np.zeros(len(starts), bool)
    totals, is_whole = [], []
    for station, numbers in stations:
        if is_daily or hours_covered(station.heading) == 24:
            totals.append(numbers if is_daily else _last(numbers, starts))
            is_whole.append(~np.isnan(totals[-1]))
        else:
            total, count = _sum_and_count(numbers, starts)
            totals.append(total)
            is_whole.append(count >= _FULL_COVER * (np.median(count[count > 0]) if count.any() else 1))
    any_whole = np.logical_or.reduce(is_whole)
    mean, reports = np.zeros((2, len(starts)))
    for total, whole in zip(totals, is_whole, strict=True):
        counted = whole | (~any_whole & ~np.isnan(total))
        np.add(mean, total, out=mean, where=counted)
        reports += counted
    mean /= np.where(reports > 0, reports, np.nan)
    # Rounding drops the dust of float sums, so that the same day from another export compares equal.
    return mean.round(9), (reports > 0) & ~any_whole
