"""Quality checks on the days. The verdict on a day never depends on a later day."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL, MEASURED, RAIN, SAME
from damcbr.series.daily import PEAKS, Days
from damcbr.series.jumps import WILDEST_RISE, judge_levels
from damcbr.telemetry.findings import Finding, by_day

_EXTREME_RAIN = 600.0
_CHECKED = {quantity.name: quantity for quantity in MEASURED} | PEAKS
_NO_FORECASTS = Days(pd.DataFrame()).forecasts

Vouched = Mapping[tuple[date, str], float]  # for a day and a column, the value that an operator has seen and kept


@dataclass(frozen=True, eq=False)
class Readings:
    """The days after the checks, on a unique, ascending DatetimeIndex named "date"."""

    days: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    overruled: frozenset[tuple[date, str]] = frozenset()
    forecasts: pd.DataFrame = field(default_factory=lambda: _NO_FORECASTS)


def checked(days: Days, vouched: Vouched | None = None, refused: tuple[Finding, ...] = ()) -> Readings:
    """With all that was found on the way: what the reader `refused`, and what was left out in summing up."""
    readings = check(days.table, vouched)
    findings = by_day([*refused, *days.findings, *readings.findings])
    return Readings(
        readings.days, findings, readings.overruled, days.forecasts if len(days.forecast_rows) else _NO_FORECASTS
    )


def check(days: pd.DataFrame, vouched: Vouched | None = None) -> Readings:
    """Blank what is impossible and flag what is doubtful. A check is overruled only for the value that was seen."""
    values = {name: days[name].to_numpy(float) for name in _CHECKED}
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

    for name, quantity in _CHECKED.items():
        for reason, rows in quantity.impossible(values[name]).items():
            for row in np.flatnonzero(rows).tolist():
                report(row, name, reason)
    for row in np.flatnonzero(values[RAIN.name] > _EXTREME_RAIN).tolist():
        report(row, RAIN.name, Notice(Code.EXTREME_RAIN), is_kept=True)
    judged = judge_levels(dates.astype(np.int64), values[LEVEL.name], values[RAIN.name], is_vouched[LEVEL.name])
    for row, reason, is_kept in judged:
        report(row, LEVEL.name, reason, is_kept=is_kept)
        if not is_kept and not is_vouched[LEVEL.peak][row]:
            blank(row, LEVEL.peak)
    for row in np.flatnonzero(values[LEVEL.peak] - values[LEVEL.name] > WILDEST_RISE).tolist():
        report(row, LEVEL.peak, Notice(Code.WILD_PEAK))
    return Readings(days.assign(**changed) if changed else days, by_day(findings), frozenset(overruled))
