"""Finds the floods in a dam's record."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from damcbr.dam.arrays import known, otherwise, runs
from damcbr.dam.history.history import DAY
from damcbr.dam.record import Record, water_column
from damcbr.errors import InputError

Reach = tuple[int, int]  # a flood's days before its peak, and after it
_TWO_WEEKS, _ONE_WEEK = (5, 8), (2, 4)
_FLOODS_A_YEAR = 3
_MOST_FLOODS = 200
_UNUSUAL = 1.5  # times the median inflow


@dataclass(frozen=True)
class Flood:
    start: date
    peak: date  # of the inflow, where that is known
    end: date
    highest_level: float
    most_gates: float
    rain: float  # mm in all


def find_floods(record: Record) -> list[Flood]:
    """The weeks around the largest inflows and the extremes, and then those that rank highest; newest first."""
    days, reach = days_in_hindsight(record), _reach(record)
    wanted = min(_MOST_FLOODS, max(3, _FLOODS_A_YEAR * len(days) // 365))
    inflow, severity = days.inflow.to_numpy(), _severity(days)
    taken = np.zeros(len(days), bool)
    for row in _largest(inflow, wanted):
        taken[_around(row, reach)] = True
    for values in (days.level, days.gates, days.outflow.fillna(days.spill)):
        if values.max() > values.min():
            taken[_around(int(values.argmax()), reach)] = True
    taken, floods = _with_their_peaks(taken, inflow, reach), []
    for first, stop in runs(taken):
        sign = inflow if np.isfinite(inflow[first:stop]).any() else severity
        floods.append(_flood(days, first + int(otherwise(sign[first:stop], -np.inf).argmax()), slice(first, stop)))
    for row in np.argsort(-severity, kind="stable")[: len(known(severity))]:
        if len(floods) >= wanted:
            break
        if not taken[span := _around(peak := _peak_near(row, inflow, reach), reach)].any():
            taken[span] = True
            floods.append(_flood(days, peak, span))
    return sorted(floods, key=lambda flood: flood.peak, reverse=True)


def flood_around(record: Record, day: date | None) -> Flood:
    """The flood that holds this day, or else the days around it. With no day, the newest flood."""
    floods = [flood for flood in find_floods(record) if day is None or flood.start <= day <= flood.end]
    if floods:
        return floods[0]
    if day is None:
        raise InputError("The record shows no rising level and no open gate, so it has no flood. Give a date.")
    return _flood(days_in_hindsight(record), row := record.position(day), _around(row, _reach(record)))


def days_in_hindsight(record: Record) -> pd.DataFrame:
    """The record's days without their slips, and with the balance's inflow where none is recorded."""
    balance, days = record.water.in_hindsight, record.days
    hours, span = balance.history.hours, balance.history.span
    day = (hours // DAY - hours[0] // DAY).astype(int)
    rows = pd.DataFrame({"level": balance.level_in_hindsight, "volume": balance.inflow_in_hindsight * span})
    rows = rows.assign(span=np.where(rows.volume.isna(), np.nan, span)).groupby(day)
    by_day = rows.agg({"level": "max", "volume": "sum", "span": "sum"}).reindex(range(len(days))).set_index(days.index)
    return days.assign(level=by_day.level, inflow=days.inflow.fillna(by_day.volume / by_day.span))


def _severity(days: pd.DataFrame) -> np.ndarray:
    """How high water, rise, level and gates rank together; NaN where the level does not rise and no gate is open."""
    water, rise = days[water_column(days)].rolling(3, min_periods=1).sum(), days.level.diff(3)
    signs = pd.DataFrame({"water": water, "rise": rise, "level": days.level, "gates": days.gates})
    return signs.rank(pct=True, method="min").fillna(0).sum(axis=1).where((rise > 0) | (days.gates > 0)).to_numpy()


def _largest(inflow: np.ndarray, count: int) -> np.ndarray:
    """Their rows. An inflow that is no more than usual is no flood."""
    if not len(known(inflow)):
        return np.empty(0, int)
    rows = np.argsort(-inflow, kind="stable")[:count]
    return rows[inflow[rows] > _UNUSUAL * max(np.nanmedian(inflow), 0)]


def _with_their_peaks(taken: np.ndarray, inflow: np.ndarray, reach: Reach) -> np.ndarray:
    """Each run of days, widened until it holds the rise and the fall of its greatest inflow."""
    wider = taken.copy()
    for first, stop in runs(taken):
        if np.isfinite(inflow[first:stop]).any():
            wider[_around(first + int(np.nanargmax(inflow[first:stop])), reach)] = True
    return taken if (wider == taken).all() else _with_their_peaks(wider, inflow, reach)


def _peak_near(row: int, inflow: np.ndarray, reach: Reach) -> int:
    """Climbs to a day whose inflow is the greatest of the days around it."""
    while np.isfinite(nearby := inflow[span := _around(row, reach)]).any() and inflow[row] != np.nanmax(nearby):
        row = span.start + int(np.nanargmax(nearby))
    return row


def _reach(record: Record) -> Reach:
    """Readings by the hour show a flood in a week, and two would hide its hours."""
    return _ONE_WEEK if np.median(record.history.span) < DAY / 2 else _TWO_WEEKS


def _around(row: int, reach: Reach) -> slice:
    return slice(max(0, row - reach[0]), row + reach[1] + 1)


def _flood(days: pd.DataFrame, peak: int, rows: slice) -> Flood:
    span = days.iloc[rows]
    dates = span.index[0].date(), days.index[peak].date(), span.index[-1].date()
    return Flood(*dates, span.level.max(), span.gates.max(), span.rain.sum(min_count=1))
