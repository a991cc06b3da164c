"""Single readings that cannot stand, as only the merged series shows."""

import numpy as np

from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL, QUANTITIES, Summary
from damcbr.telemetry.findings import Finding, set_aside
from damcbr.telemetry.observations import SeriesKey, TimeSeries, run_starts

_FAR_IN_A_DAY, _FAR_FROM_ZERO = 20.0, 3.0  # metres from the day's median; a dead sensor reads 0


def without_faults(key: SeriesKey, series: TimeSeries) -> tuple[TimeSeries, list[Finding]]:
    quantity = QUANTITIES[key.quantity]
    faults = {}
    if quantity.summary is Summary.TOTAL and key.name:  # the reader lets these through, in case of a running total
        faults = quantity.impossible(series.values)
    elif quantity is LEVEL:
        faults = {Notice(Code.DROPOUT): _dropouts(series)}
    findings = []
    for reason, is_faulty in faults.items():
        if len(faulty := series[is_faulty]):
            findings += set_aside(key, faulty.times, reason, lambda at, of=faulty: f"{of.values[at]:.10g}")  # type: ignore[misc]
    return series[~np.logical_or.reduce(list(faults.values()))] if findings else series, findings


def _dropouts(levels: TimeSeries) -> np.ndarray:
    """Of levels read several times a day, one that the sensor lost must not stand for the day."""
    values, starts, is_lost = levels.values, run_starts(levels.days), np.zeros(len(levels), bool)
    stops = np.append(starts[1:], len(levels))
    spread = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
    is_suspect = (spread > _FAR_FROM_ZERO) & (stops - starts > 2)
    for start, stop in zip(starts[is_suspect], stops[is_suspect], strict=True):
        of_day = values[start:stop]
        is_lost[start:stop] = np.abs(of_day - np.median(of_day)) > np.where(of_day == 0, _FAR_FROM_ZERO, _FAR_IN_A_DAY)
    return is_lost
