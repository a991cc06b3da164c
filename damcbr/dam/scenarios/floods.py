"""Finds the floods in a dam's record."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from damcbr.dam.record import Record, water_column
from damcbr.errors import InputError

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
            floods.append(_with_peak(record, peak))
    return sorted(floods, key=lambda flood: flood.peak, reverse=True)


def flood_around(record: Record, day: date | None) -> Flood:
    """The flood that holds this day, or else the two weeks around it. With no day, the newest flood."""
    floods = [flood for flood in find_floods(record) if day is None or flood.start <= day <= flood.end]
    if floods:
        return floods[0]
    if day is None:
        raise InputError("The record shows no rising level and no open gate, so it has no flood. Give a date.")
    return _with_peak(record, record.position(day))


def _with_peak(record: Record, peak: int) -> Flood:
    span = record.days.iloc[max(0, peak - _DAYS_BEFORE) : peak + _DAYS_AFTER + 1]
    dates = span.index[0].date(), record.day_at(peak), span.index[-1].date()
    return Flood(*dates, span.level.max(), span.gates.max(), span.rain.sum(min_count=1))
