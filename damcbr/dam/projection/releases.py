"""What left the pool between the readings, and what was leaving it at each."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import Rows, change, earlier, known, latest, otherwise
from damcbr.dam.projection.evidence import Source
from damcbr.dam.projection.hydraulics import FlowTiming
from damcbr.dam.projection.physics import FEWEST_FLOWS, Physics, recorded_spill, settings_beside_flows
from damcbr.dam.projection.series import Series, between_readings, recent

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
        """For plans as (…, row, lead). The open gates pass what they were seen to pass.

        A further gate passes the usual flow, or half of what an open one does if that is more.
        """
        held = np.maximum(otherwise(self.gates, 0.0), 1)[:, None]
        each, further = 1 + self.surplus[:, None] / held, np.maximum(gates - held, 0)
        return (gates - further) * each + further * np.maximum(each / 2, 1)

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
        level = latest(level)
        spill = otherwise(recorded_spill(series, timing), _spill_by_opening(physics, level, gates, opening))
        surplus = _surplus(physics, level, gates, spill)
        if physics.spillway:
            spill = otherwise(spill, physics.spillway.flow(level, gates + surplus))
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

        last_gates = latest(series.gates)
        last_opening = _while_gates_stay(series.gate_opening, series.gates)
        flows = latest(outflow), going_on, surplus
        if timing.flows == FlowTiming.SPOT:
            decided = Release(last_gates, last_opening, *flows)
            outflow, going_on, surplus = (earlier(values) for values in flows)
            flows = outflow, otherwise(going_on, 0.0), otherwise(surplus, 0.0)
        else:
            as_set = _spill_by_opening(physics, latest(series.level), series.gates, series.gate_opening)
            is_unmoved = (last_gates == latest(gates)) & ~(np.abs(last_opening - earlier(last_opening)) > 0)
            surplus = np.where(is_unmoved, surplus, _surplus(physics, latest(series.level), series.gates, as_set))
            decided = Release(last_gates, last_opening, *flows[:2], surplus)
        return cls(since_last, Release(earlier(last_gates), earlier(last_opening), *flows), decided)


def _spill_by_opening(physics: Physics, level: np.ndarray, gates: np.ndarray, opening: np.ndarray) -> np.ndarray:
    return np.where(
        gates == 0, 0.0, physics.opening_spillway.flow(level, opening) if physics.opening_spillway else np.nan
    )


def _surplus(physics: Physics, level: np.ndarray, gates: np.ndarray, spill: np.ndarray) -> np.ndarray:
    """A gate may be open a little or a lot, so the count alone gives its flow only roughly."""
    if physics.spillway is None or physics.spillway.source != Source.SPILL:
        return np.zeros(len(level))
    one_gate = physics.spillway.flow(level, 1)
    surplus = spill / np.where((one_gate > 0) & (gates > 0) & (spill > 0), one_gate, np.nan) - gates
    # In tenths of a gate, because each distinct setting is routed by itself.
    return otherwise(_while_gates_stay(surplus, gates), 0.0).round(1)


def _while_gates_stay(values: np.ndarray, gates: np.ndarray) -> np.ndarray:
    """The latest known value, until another number of gates is open."""
    moves = np.cumsum(np.abs(change(latest(gates))) > 0)
    return np.where(latest(np.where(np.isnan(values), np.nan, moves)) == moves, latest(values), np.nan)
