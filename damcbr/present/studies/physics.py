"""The dam's physics in words: what each part is, where it came from, and how far it is to be trusted."""

import numpy as np

from damcbr.dam.history.physics import Physics
from damcbr.dam.reservoir.evidence import Evidence, Source
from damcbr.dam.reservoir.hydraulics import FlowTiming
from damcbr.dam.reservoir.outlets import Outlets
from damcbr.dam.reservoir.pool import Pool
from damcbr.dam.reservoir.ratings import Rating
from damcbr.present.text.formats import Units

_SOURCES = {
    Source.TABLE: "This is from the table that was entered.",
    Source.VALUE: "This is from the value that was entered.",
    Source.SIZE: "This is worked out from the gate's size that was entered.",
    Source.STORAGE: "This is learned from the record's storage.",
    Source.BALANCE: "This is learned from how the level moved with inflow less outflow.",
    Source.SPILL_STEPS: "This is roughly learned from how the level moved when the spill changed in dry weather.",
    Source.SPILL: "This is learned from the record's spill.",
}
_UNKNOWN = "Not known: it has not been entered, and the record cannot show it."
_NO_GATES = "The record has no gates, so the release is advised in m³/s."
_FEWEST_TO_CHECK = 10  # readings
_CLOSE, _FAIR = 0.1, 0.3  # the usual miss, as a share


def parts_of(physics: Physics, level: float, units: Units) -> list[str]:
    """The pool, the spillway by gates and by opening, and the other outflow. Sizes are given at this level."""
    at, outlets = f"At {units.level(level)}", physics.outlets
    return [
        _pool_text(physics.pool, level, at, units),
        _rating_text(outlets, outlets.by_gates, level, f"{at} one gate", units),
        _rating_text(outlets, outlets.by_opening, level, f"{at} one gate that is raised {units.opening(1)}", units),
        _outflow_text(physics, units),
    ]


def _pool_text(pool: Pool | None, level: float, at: str, units: Units) -> str:
    if pool is None:
        return _UNKNOWN
    size = f"{at} the pool covers {pool.area(level):.3g} km²."
    return f"{size} {_SOURCES[pool.source]} {_trust_text(pool.evidence, pool.source, units)}"


def _rating_text(outlets: Outlets, rating: Rating | None, level: float, subject: str, units: Units) -> str:
    if rating is None:
        return _UNKNOWN if outlets.has_gates else _NO_GATES
    crest = "" if rating.crest is None else f", and nothing below {units.level(rating.crest)}"
    size = f"{subject} passes {units.flow(float(rating.flow(level, 1)))}{crest}."
    trust = _trust_text(rating.evidence, rating.source, units)
    if rating is outlets.by_gates and rating.source.is_entered and not outlets.whole_gates and outlets.usual_share < 1:
        trust = f"On record the gates are raised only in part, and usually pass {outlets.usual_share:.0%} of it."
    return f"{size} {_SOURCES[rating.source]} {trust}"


def _trust_text(evidence: Evidence, source: Source, units: Units) -> str:
    if evidence.error is None:
        return "The record has nothing to check it against."
    if len(evidence) < _FEWEST_TO_CHECK:
        return "There are too few readings to check it, so take it as a guess."
    verdict = "It is a rough guess"
    if evidence.error < _FAIR:
        verdict = "It fits well" if evidence.error < _CLOSE else "It fits fairly"
    seen = f"{len(evidence):,} readings up to {units.level(evidence.level.max())}"
    cure = "" if evidence.error < _FAIR else " Check it." if source.is_entered else " Enter it if you know it."
    return f"{verdict}: {seen} typically differ from it by {max(evidence.error, 0.01):.0%}.{cure}"


def _outflow_text(physics: Physics, units: Units) -> str:
    other = "No outflow is on record, so turbines and irrigation are part of the net inflow."
    if physics.has_outflow:
        other = "Turbines and other outlets pass the recorded outflow less the spill, and are taken to go on so."
    capacity = "No capacity is entered for all outlets together."
    if np.isfinite(physics.outlets.capacity):
        capacity = f"All outlets pass {units.flow(physics.outlets.capacity)} at most."
    timing = physics.timing
    flows = "means since the reading before" if timing.flows == FlowTiming.MEAN else "values at the reading"
    why = "as entered" if timing.entered else "as the record shows" if timing.judged else "for want of evidence"
    return f"{other} {capacity} Flows count as {flows}, {why}."
