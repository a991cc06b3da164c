"""Retain: a recorded decision is a case at once."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import GATES
from damcbr.series.quality import Readings
from damcbr.telemetry.findings import Finding, by_day


def with_decisions(readings: Readings, decisions: Mapping[date, int]) -> Readings:
    """A recorded decision is what was done, whatever a file says. Where a file differs, that is shown."""
    if not decisions:
        return readings
    decided = pd.Series(decisions.values(), pd.DatetimeIndex(decisions).as_unit("us"), float)
    days = readings.days.reindex(readings.days.index.union(decided.index).rename("date"))
    filed = days.gates.reindex(decided.index)
    overridden = [
        Finding(day.date(), GATES.name, f"{gates:.0f}", Notice(Code.DECISION_STANDS, gates=int(decided[day])))
        for day, gates in filed[filed.notna() & (filed != decided)].items()
    ]
    days.loc[decided.index, GATES.name] = decided
    return replace(readings, days=days, findings=by_day([*overridden, *readings.findings]))
