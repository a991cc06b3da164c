"""Quality checks on a daily table. The verdict on a day never depends on a later day."""

from datetime import date

import numpy as np
import pandas as pd

from damcbr.series.jumps import WILDEST_RISE, judge_levels
from damcbr.telemetry.possible import impossible
from damcbr.telemetry.readings import FIELDS, Finding, Readings, Verdict

_EXTREME_RAIN = 600.0
_CHECKED = FIELDS[: FIELDS.index("part_day")]


def check(days: pd.DataFrame, overruled: frozenset[tuple[date, str]] = frozenset()) -> Readings:
    """Blank what is impossible and flag what is doubtful, except for the (day, field) pairs in `overruled`."""
    values = {field: days[field].to_numpy(float) for field in _CHECKED}
    changed: dict[str, np.ndarray] = {}
    dates = days.index.to_numpy().astype("M8[D]")
    vouched = {
        field: np.isin(dates, np.array([day for day, each in overruled if each == field], "M8[D]"))
        for field in _CHECKED
    }
    findings: list[Finding] = []

    def blank(row: int, field: str) -> None:
        if field not in changed:
            values[field] = changed[field] = values[field].copy()
        values[field][row] = np.nan

    def report(row: int, field: str, reason: str, verdict: Verdict) -> None:
        if not vouched[field][row]:
            findings.append(Finding(dates[row].item(), field, f"{values[field][row]:.10g}", reason, verdict))
            if verdict == "set aside":
                blank(row, field)

    for field in _CHECKED:
        for reason, rows in impossible(field, values[field]).items():
            for row in np.flatnonzero(rows):
                report(int(row), field, reason, "set aside")
    for row in np.flatnonzero(values["rain"] > _EXTREME_RAIN):
        report(int(row), "rain", "few places have ever had so much in a day", "doubtful")
    for at, reason, verdict in judge_levels(dates.astype(np.int64), values["level"], values["rain"], vouched["level"]):
        report(at, "level", reason, verdict)
        if verdict == "set aside" and not vouched["peak_level"][at]:
            blank(at, "peak_level")
    for row in np.flatnonzero(values["peak_level"] - values["level"] > WILDEST_RISE):
        report(int(row), "peak_level", "far above the level at the end of the day", "set aside")
    return Readings(days[list(FIELDS)].assign(**changed), tuple(sorted(findings, key=lambda finding: finding.day)))
