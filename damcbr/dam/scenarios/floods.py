"""Finds the floods in a dam's record."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from damcbr.dam.projection.releases import Releases
from damcbr.dam.record import Record, water_column

_DAYS_BEFORE, _DAYS_AFTER = 5, 8
_FLOODS_A_YEAR = 3
_MOST_FLOODS = 200


@dataclass(frozen=True)
class Flood:
    start: date
    peak: date
    end: date
    highest_level: float
    most_gates: float
    rain: float  # mm in all


def find_floods(record: Record) -> list[Flood]:
    """The two weeks around the days on which water, rise, level and gates together rank highest; newest first."""
    days = record.days
    level = days.level.mask(record.doubtful("level"))
    water = days[water_column(days)]
    rise = level.diff(3)
    signs = pd.DataFrame(
        {"water": water.rolling(3, min_periods=1).sum(), "rise": rise, "level": level, "gates": days.gates}
    )
    severity = signs.rank(pct=True, method="min").fillna(0).sum(axis=1).where((rise > 0) | (days.gates > 0))
    # The record level and the widest opening are floods whatever else happened.
    for extreme in (level, days.gates):
        if extreme.max() > extreme.min():
            severity[extreme.idxmax()] += len(signs.columns)
    wanted = min(_MOST_FLOODS, max(3, _FLOODS_A_YEAR * len(days) // 365))
    taken, floods = np.zeros(len(days), bool), list[Flood]()
    for peak in np.argsort(-severity.to_numpy(), kind="stable")[: severity.count()]:
        if len(floods) == wanted:
            break
        if not taken[peak]:
            taken[max(0, peak - _DAYS_BEFORE - _DAYS_AFTER) : peak + _DAYS_BEFORE + _DAYS_AFTER + 1] = True
            span = days.iloc[max(0, peak - _DAYS_BEFORE) : peak + _DAYS_AFTER + 1]
            dates = span.index[0].date(), record.day_at(peak), span.index[-1].date()
            floods.append(Flood(*dates, span.level.max(), span.gates.max(), span.rain.sum(min_count=1)))
    return sorted(floods, key=lambda flood: flood.peak, reverse=True)


def unbroken_span(record: Record, flood: Flood) -> tuple[date, date]:
    """The flood's longest stretch with no gap in the level or the release, which a replay could not cross."""
    first, last, water = record.position(flood.start), record.position(flood.end), record.water
    has_level = record.days.level.iloc[first : last + 1].notna().to_numpy()
    series = replace(water.series, level=record.days.level.to_numpy())[: last + 1]
    released = Releases.of(series, water.physics()).since_last.outflow[first + 1 :]
    is_whole = has_level[:-1] & has_level[1:] & np.isfinite(released)
    edges = np.flatnonzero(np.diff(is_whole, prepend=False, append=False)).reshape(-1, 2)
    start, end = max(edges.tolist(), key=lambda run: run[1] - run[0], default=(0, last - first))
    return record.day_at(first + start), record.day_at(first + end)
