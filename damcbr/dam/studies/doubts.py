"""A flood's levels are the ones most often doubted. A scenario takes them as read, bar a plain slip, and says so."""

from dataclasses import replace
from datetime import date
from functools import lru_cache

import numpy as np

from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.precedents.cases import windows_of
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.record import Record
from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL

UNUSUAL = 1.5  # times the median inflow
_HEAVY_RAIN = 0.98  # more than on this share of the days


@lru_cache(maxsize=3)  # the record keeps its fit of the water, which a slider's next step needs
def trusting(record: Record, first: date, last: date) -> tuple[Record, tuple[Notice, ...]]:
    """The record with no doubt about the levels of these days, and a notice for each doubt dropped."""
    findings = record.readings.findings
    dropped = [each for each in findings if each.is_kept and each.field == LEVEL.name and first <= each.day <= last]
    if not dropped:
        return record, ()
    readings = replace(record.readings, findings=tuple(each for each in findings if each not in dropped))
    return replace(record, readings=readings), tuple(Notice(Code.FLAGGED, finding=each.notice) for each in dropped)


@lru_cache(maxsize=1)  # each flood of a record asks
def slips(record: Record) -> np.ndarray:
    """For each row, whether its level is a lone one above all that are believed, with no other sign of a flood.

    A real flood of one day sets no record either, so that alone must not cost it its peak.
    """
    days, level = record.days, record.days.level.to_numpy()
    read = np.flatnonzero(np.isfinite(level))
    believed = np.isin(read, Extremes(record, columns_of(windows_of(record))).believed(len(days)))
    lone = read[1:-1][believed[:-2] & ~believed[1:-1] & believed[2:]]
    has_water = (days.gates > 0) | (days.spill > 0) | (days.inflow > UNUSUAL * days.inflow.quantile())
    has_water |= days.rain > days.rain.quantile(_HEAVY_RAIN)
    has_water |= has_water.shift(-1, fill_value=False)
    is_highest = level > level[read[believed]].max(initial=-np.inf)
    return np.isin(np.arange(len(days)), lone) & is_highest & ~has_water.to_numpy()
