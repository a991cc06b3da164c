"""What left the pool between the readings, and what was leaving it at each."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.projection.evidence import Source
from damcbr.dam.projection.hydraulics import FlowTiming
from damcbr.dam.projection.physics import FEWEST_FLOWS, Physics, recorded_spill, settings_beside_flows
from damcbr.dam.projection.series import Rows, Series, between_readings, earlier, known, latest, otherwise, recent

_OTHER_OUTFLOW_SPAN = 3  # days; turbines follow the demand from hour to hour


@dataclass(frozen=True, eq=False)
class Release(Rows):
    """For each row. Flows are in m³/s; a value that the dam does not record is NaN."""

    gates: np.ndarray
    opening: np.ndarray
    outflow: np.ndarray  # in all
    other_outflow: np.ndarray  # turbines and irrigation; 0 where they are part of the net inflow
    surplus: np.ndarray  # how many gates' worth more the open gates pass than a learned spillway gives them

    def usual_gates(self, gates: np.ndarray) -> np.ndarray:
        """For plans as (…, row, lead). The open gates pass what they were seen to pass, and others the usual flow."""
        share = np.minimum(gates / np.maximum(otherwise(self.gates, 0.0), 1)[:, None], 1)
        return gates + share * self.surplus[:, None]

    def through(self, physics: Physics, level: np.ndarray, gates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The whole outflow and the spill with these gates open, as (…, row); NaN where the record cannot tell."""
        spill = np.where((gates == 0) & physics.has_outflow, 0.0, np.nan)
        if physics.spillway is not None:
            spill = physics.spillway.flow(level, self.usual_gates(gates[..., None])[..., 0])
        outflow = np.minimum(spill + self.other_outflow, physics.capacity)
        return outflow, np.minimum(spill, outflow)


@dataclass(frozen=True, eq=False)
class Releases:
    since_last: Release  # the means since the row before
    at_reading: Release  # in force at the reading, before that day's decision
    decided: Release  # the latest that the row holds

    @classmethod
    def of(cls, series: Series, physics: Physics) -> "Releases":
        timing = physics.timing
        gates, opening = settings_beside_flows(series, timing)
        # Beside means, the level at which the gates were set: what is held must not depend on today's level.
        level = series.level if timing.flows == FlowTiming.SPOT else earlier(series.level)
        seen = recorded_spill(series, timing)
        spill = otherwise(seen, _rated_spill(physics, latest(level), gates, opening))
        # A dam that has never recorded its gates or spill is taken to go on as usual.
        unrecorded = np.isnan(latest(otherwise(spill, otherwise(gates, opening))))
        if physics.has_outflow:
            other = np.maximum(series.outflow - np.where(unrecorded, 0.0, spill), 0)
            at_first = known(other)[:FEWEST_FLOWS].sum() / FEWEST_FLOWS
            going_on = recent(other, _OTHER_OUTFLOW_SPAN)
            other = otherwise(other, otherwise(latest(other), at_first))
            outflow = otherwise(series.outflow, spill + other)
        else:
            outflow, other = np.where(unrecorded, 0.0, spill), np.zeros(len(spill))
            going_on = other

        def mean(flow: np.ndarray) -> np.ndarray:
            return between_readings(flow, timing.delay)

        mean_gates = between_readings(series.gates, timing.gate_delay)
        mean_opening = between_readings(series.gate_opening, timing.gate_delay)
        since_last = Release(mean_gates, mean_opening, mean(outflow), mean(other), np.zeros(len(series)))

        # In tenths of a gate, because each distinct setting is routed by itself.
        surplus = _surplus(physics, level, gates, seen).round(1)
        last_gates, last_opening = latest(series.gates), latest(series.gate_opening)
        flows = latest(outflow), going_on, surplus
        if timing.flows == FlowTiming.SPOT:
            decided = Release(last_gates, last_opening, *flows)
            outflow, going_on, surplus = (earlier(values) for values in flows)
            flows = outflow, otherwise(going_on, 0.0), otherwise(surplus, 0.0)
        else:
            decided = Release(last_gates, last_opening, *flows[:2], np.where(last_gates == gates, surplus, 0.0))
        return cls(since_last, Release(earlier(last_gates), earlier(last_opening), *flows), decided)


def _rated_spill(physics: Physics, level: np.ndarray, gates: np.ndarray, opening: np.ndarray) -> np.ndarray:
    spill = np.where(gates == 0, 0.0, np.nan)
    for spillway, setting in ((physics.opening_spillway, opening), (physics.spillway, gates)):
        if spillway:
            spill = otherwise(spill, spillway.flow(level, setting))
    return spill


def _surplus(physics: Physics, level: np.ndarray, gates: np.ndarray, spill: np.ndarray) -> np.ndarray:
    """A gate may be open a little or a lot, so the count alone gives its flow only roughly."""
    if physics.spillway is None or physics.spillway.source != Source.SPILL:
        return np.zeros(len(level))
    one_gate = physics.spillway.flow(level, 1)
    return otherwise(spill / np.where((one_gate > 0) & (gates > 0) & (spill > 0), one_gate, np.nan) - gates, 0.0)
