"""The readings that a dam would have had under another release, in the form in which it keeps its own."""

import numpy as np

from damcbr.dam.history.history import DAY, History
from damcbr.dam.history.physics import Physics
from damcbr.dam.record import Record
from damcbr.dam.reservoir.hydraulics import FlowTiming
from damcbr.dam.reservoir.outlets import Release
from damcbr.quantities import (
    DOWNSTREAM_FLOW,
    DOWNSTREAM_LEVEL,
    GATE_OPENING,
    GATES,
    INFLOW,
    LEVEL,
    OUTFLOW,
    RAIN,
    RULE_CURVE,
    SPILL,
    UPSTREAM_OUTFLOW,
)
from damcbr.telemetry.columns.series_names import gate_key
from damcbr.telemetry.observations import Form, Observations, SeriesKey, TimeSeries, times_of

_GAUGE_DIGITS = 2  # a level is read to the centimetre


def lived_reading(record: Record, physics: Physics, row: History, level: float, release: Release) -> Observations:
    """The observations of the step from the record's last row to this one. It gains no kind of release.

    A row with no time holds the gates that were set after its reading, and with spot flows what they passed.
    """
    history = record.history
    now = _time_of(row)
    set_at = now if history.is_timed[-1] else _time_of(history[-1:])
    passed_at = set_at if physics.timing.flows == FlowTiming.SPOT else now
    values = {SeriesKey(LEVEL.name): (now, round(level, _GAUGE_DIGITS))}
    for quantity in (INFLOW, UPSTREAM_OUTFLOW):
        values[SeriesKey(quantity.name)] = now, getattr(row, quantity.name)[0]
    for quantity in (DOWNSTREAM_LEVEL, DOWNSTREAM_FLOW, RULE_CURVE):
        if np.isfinite(value := getattr(row, quantity.name)[0]):
            values[SeriesKey(quantity.name)] = now, value
    for key in _rain_gauges(record, is_timed=row.is_timed[0]):
        values[key] = now, row.rain[0]
    amounts = {
        OUTFLOW.name: (passed_at, release.outflow[0]),
        SPILL.name: (passed_at, release.spill[0] if physics.has_outflow else release.outflow[0]),
        GATES.name: (set_at, release.gates[0]),
        GATE_OPENING.name: (set_at, release.opening[0]),
    }
    if not physics.has_outflow:
        del amounts[OUTFLOW.name]
    values |= {SeriesKey(name): each for name, each in amounts.items() if np.isfinite(getattr(history, name)).any()}
    for gate, lift in enumerate(release.lifts[0, : history.lifts.shape[1]], 1):
        values[gate_key(GATE_OPENING, gate)] = set_at, lift
    return {key: TimeSeries(time, np.array([value], float)) for key, (time, value) in values.items()}


def _time_of(row: History) -> np.ndarray:
    return times_of((row.hours // DAY).astype(np.int64), (row.hours % DAY * 3600).round(), row.is_timed)


def _rain_gauges(record: Record, *, is_timed: bool) -> list[SeriesKey]:
    """Each gets the catchment's mean. Within a day, a series with no name would stand for the day's total so far."""
    if not is_timed:
        return [SeriesKey(RAIN.name)]
    gauges = [key for key in record.observations if key.quantity == RAIN.name and key.name and key.form is Form.PLAIN]
    return gauges or [SeriesKey(RAIN.name, "catchment")]
