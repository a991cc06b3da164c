"""The dam's physics in words: where each part came from, and how well the record bears it out."""

import numpy as np

from damcbr.dam.history.physics import Physics
from damcbr.dam.reservoir.hydraulics import FlowTiming
from damcbr.dam.reservoir.ratings import Rating
from damcbr.dam.reservoir.evidence import Evidence, Source
from damcbr.dam.reservoir.pool import Pool
from damcbr.present.text.formats import Units

_SOURCES = {
    Source.TABLE: "From the table that was entered.",
    Source.VALUE: "From the value that was entered.",
    Source.STORAGE: "Learned from the record's storage.",
    Source.BALANCE: "Learned from how the level moved with inflow less outflow.",
    Source.SPILL_STEPS: "Roughly learned from how the level moved when the spill changed in dry weather.",
    Source.SPILL: "Learned from the record's spill.",
}
_UNKNOWN = "Not known: it has not been entered, and the record cannot show it."


def parts_of(physics: Physics, level: float, units: Units) -> list[str]:
    """The pool, the spillway by gates and by opening, and the other outflow. Sizes are given at this level."""
    at = f"At {units.level(level)}"
    return [
        _pool_text(physics.pool, level, at),
        _spillway_text(physics.outlets.by_gates, level, f"{at} one gate", units),
        _spillway_text(physics.outlets.by_opening, level, f"{at} an opening of 1 m", units),
        _outflow_text(physics, units),
    ]


def _pool_text(pool: Pool | None, level: float, at: str) -> str:
    if pool is None:
        return _UNKNOWN
    return f"{_SOURCES[pool.source]} {at} its area is {pool.area(level):.3g} km². {_fit_text(pool.evidence)}"


def _spillway_text(spillway: Rating | None, level: float, subject: str, units: Units) -> str:
    if spillway is None:
        return _UNKNOWN
    crest = "" if spillway.crest is None else f", and nothing below {units.level(spillway.crest)}"
    size = f"{subject} passes {units.flow(float(spillway.flow(level, 1)))}{crest}."
    return f"{_SOURCES[spillway.source]} {size} {_fit_text(spillway.evidence)}"


def _fit_text(evidence: Evidence) -> str:
    if evidence.error is None:
        return "The record has nothing to check it against."
    miss = f"{evidence.error:.0%}" if evidence.error >= 0.1 else f"{max(evidence.error, 0.001):.1%}"
    return f"Half of the record's {len(evidence):,} points lie within {miss} of the curve."


def _outflow_text(physics: Physics, units: Units) -> str:
    other = "No outflow is on record, so turbines and irrigation are part of the net inflow."
    if physics.has_outflow:
        other = "The recorded outflow less the spill, which is taken to go on."
    capacity = "No capacity is entered, so a release has no limit."
    if np.isfinite(physics.outlets.capacity):
        capacity = f"All outlets pass {units.flow(physics.outlets.capacity)} at most."
    timing = physics.timing
    flows = "means since the reading before" if timing.flows == FlowTiming.MEAN else "values at the reading"
    why = "as entered" if timing.entered else "as the record shows" if timing.judged else "for want of evidence"
    return f"{other} {capacity} Flows count as {flows}, {why}."
