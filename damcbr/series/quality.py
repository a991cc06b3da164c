"""Quality checks on the days. The verdict on a day never depends on a later day."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import GATES, LEVEL, MEASURED, RAIN, SAME
from damcbr.series.daily import LEVEL_BEFORE_SLIP, NO_FORECASTS, PEAK_BEFORE_SLIP, PEAKS, STEADY_CHANGE, Days
from damcbr.series.gauges import dead_zeros, frozen_levels, odd_gates
from damcbr.series.jumps import WILDEST_RISE, judge_levels
from damcbr.series.slips import slip_notice
from damcbr.telemetry.findings import Finding, by_day

_EXTREME_RAIN = 600.0
_CHECKED = {quantity.name: quantity for quantity in MEASURED} | PEAKS

Vouched = Mapping[tuple[date, str], float]  # for a day and a column, the value that an operator has seen and kept


@dataclass(frozen=True, eq=False)
class Readings:
    """The days after the checks, on a unique, ascending DatetimeIndex named "date"."""

    days: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    overruled: frozenset[tuple[date, str]] = frozenset()
    forecasts: pd.DataFrame = field(default_factory=lambda: NO_FORECASTS)  # see `forecast_table`
    unchecked: Days | None = None

    def with_gate_count(self, gate_count: int | None) -> "Readings":
        """As many gates as the dam is known to have are never doubted."""
        findings = tuple(
            found
            for found in self.findings
            if found.reason.code is not Code.MORE_GATES_THAN_EVER or float(found.value) > (gate_count or 0)
        )
        return self if len(findings) == len(self.findings) else replace(self, findings=findings)


def checked(days: Days, vouched: Vouched | None = None, refused: tuple[Finding, ...] = ()) -> Readings:
    """With all that was found on the way: what the reader `refused`, and what was left out in summing up."""
    readings = check(days.table, vouched)
    findings = by_day([*refused, *days.findings, *readings.findings])
    return Readings(readings.days, findings, readings.overruled, days.forecasts, days)


def check(days: pd.DataFrame, vouched: Vouched | None = None) -> Readings:
    """Blank what is impossible and flag what is doubtful. A check is overruled only for the value that was seen."""
    values = dict(zip(days.columns, days.to_numpy(float).T, strict=True))
    dates = days.index.to_numpy().astype("M8[D]")
    is_vouched, overruled = {name: np.zeros(len(days), bool) for name in _CHECKED}, set()
    for (day, name), value in (vouched or {}).items():
        row = int(np.searchsorted(dates, np.datetime64(day)))
        if row < len(days) and dates[row] == np.datetime64(day) and abs(values[name][row] - value) <= SAME:
            is_vouched[name][row] = True
            overruled.add((day, name))
    changed: dict[str, np.ndarray] = {}
    findings: list[Finding] = []

    def blank(row: int, name: str) -> None:
        if name not in changed:
            values[name] = changed[name] = values[name].copy()
        values[name][row] = np.nan

    def report(row: int, name: str, reason: Notice, *, is_kept: bool = False) -> None:
        if not is_vouched[name][row]:
            findings.append(Finding(dates[row].item(), name, f"{values[name][row]:.10g}", reason, is_kept))
            if not is_kept:
                blank(row, name)

    def report_level(row: int, reason: Notice, *, is_kept: bool) -> None:
        report(row, LEVEL.name, reason, is_kept=is_kept)
        if np.isnan(values[LEVEL.name][row]) and not is_vouched[LEVEL.peak][row]:
            blank(row, LEVEL.peak)

    for row in np.flatnonzero(~np.isnan(values[LEVEL_BEFORE_SLIP]) & ~is_vouched[LEVEL.name]).tolist():
        believed = values[LEVEL_BEFORE_SLIP][row]
        report_level(row, slip_notice(values[LEVEL.name][row], believed), is_kept=False)
        values[LEVEL.name][row] = believed
        if not is_vouched[LEVEL.peak][row]:
            values[LEVEL.peak][row] = values[PEAK_BEFORE_SLIP][row]
    for name, quantity in _CHECKED.items():
        for reason, rows in () if np.isnan(values[name]).all() else quantity.impossible(values[name]).items():
            for row in np.flatnonzero(rows).tolist():
                report(row, name, reason)
    for row in np.flatnonzero(values[RAIN.name] > _EXTREME_RAIN).tolist():
        report(row, RAIN.name, Notice(Code.EXTREME_RAIN), is_kept=True)
    for row in dead_zeros(values[LEVEL.name]).tolist():
        report_level(row, Notice(Code.DEAD_GAUGE), is_kept=False)
    numbers = dates.view(np.int64)
    jumps = judge_levels(numbers, values[LEVEL.name], values[RAIN.name], is_vouched[LEVEL.name], values[STEADY_CHANGE])
    for row, reason, is_kept in jumps:
        report_level(row, reason, is_kept=is_kept)
    for row, reason in frozen_levels(numbers, values[LEVEL.name], values[LEVEL.peak], values[RAIN.name]):
        report_level(row, reason, is_kept=True)
    most_gates = np.fmax(values[GATES.name], values[GATES.peak])
    for row, reason in odd_gates(most_gates, is_vouched[GATES.name] | is_vouched[GATES.peak]):
        report(row, GATES.name if values[GATES.name][row] == most_gates[row] else GATES.peak, reason, is_kept=True)
    for row in np.flatnonzero(values[LEVEL.peak] - values[LEVEL.name] > WILDEST_RISE).tolist():
        report(row, LEVEL.peak, Notice(Code.WILD_PEAK))
    return Readings(days.assign(**changed) if changed else days, by_day(findings), frozenset(overruled))
