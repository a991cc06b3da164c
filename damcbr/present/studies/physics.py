"""The dam's physics in words: what each part is, where it came from, and how far it is to be trusted."""

import numpy as np

from damcbr.dam.history.physics import Physics
from damcbr.dam.reservoir.evidence import Evidence, Origin
from damcbr.dam.reservoir.hydraulics import FlowTiming
from damcbr.dam.reservoir.outlets import Outlets
from damcbr.dam.reservoir.pool import Pool
from damcbr.dam.reservoir.ratings import Rating
from damcbr.present.text.formats import Units, count_text
from damcbr.present.text.language import N_, _, own_digits

_SOURCES = {
    Origin.TABLE: N_("This is from the table that was entered."),
    Origin.VALUE: N_("This is from the value that was entered."),
    Origin.SIZE: N_("This is worked out from the gate's size that was entered."),
    Origin.STORAGE: N_("This is learned from the record's storage."),
    Origin.BALANCE: N_("This is learned from how the level moved with inflow less outflow."),
    Origin.SPILL_STEPS: N_("This is roughly learned from how the level moved when the spill changed in dry weather."),
    Origin.SPILL: N_("This is learned from the record's spill."),
}
_UNKNOWN = N_("Not known: it has not been entered, and the record cannot show it.")
_NO_GATES = N_("The record has no gates, so the release is advised in m³/s.")
_FEWEST_TO_CHECK = 10  # readings
_CLOSE, _FAIR = 0.1, 0.3  # the usual miss, as a share


def parts_of(physics: Physics, level: float, units: Units) -> list[str]:
    """The pool, the spillway by gates and by opening, and the other outflow. Sizes are given at this level."""
    outlets = physics.outlets
    by_gates = _("At {level} one gate passes {flow}.")
    by_opening = _("At {level} one gate that is raised {lift} passes {flow}.")
    return [
        _pool_text(physics.pool, level, units),
        _rating_text(outlets, outlets.by_gates, level, by_gates, units),
        _rating_text(outlets, outlets.by_opening, level, by_opening, units),
        _outflow_text(physics, units),
    ]


def _pool_text(pool: Pool | None, level: float, units: Units) -> str:
    if pool is None:
        return _(_UNKNOWN)
    size = _("At {level} the pool covers {area} km².")
    size = size.format(level=units.level(level), area=own_digits(f"{pool.area(level):.3g}"))
    return f"{size} {_(_SOURCES[pool.source])} {_trust_text(pool.evidence, pool.source, units)}"


def _rating_text(outlets: Outlets, rating: Rating | None, level: float, line: str, units: Units) -> str:
    if rating is None:
        return _(_UNKNOWN if outlets.has_gates else _NO_GATES)
    size = line.format(level=units.level(level), lift=units.opening(1), flow=units.flow(float(rating.flow(level, 1))))
    if rating.crest is not None:
        size += " " + _("It passes nothing below {level}.").format(level=units.level(rating.crest))
    trust = _trust_text(rating.evidence, rating.source, units)
    if rating is outlets.by_gates and rating.source.is_entered and not outlets.whole_gates and outlets.usual_share < 1:
        trust = _("On record the gates are raised only in part, and usually pass {share:.0%} of it.")
        trust = trust.format(share=outlets.usual_share)
    return f"{size} {_(_SOURCES[rating.source])} {trust}"


def _trust_text(evidence: Evidence, source: Origin, units: Units) -> str:
    if evidence.error is None:
        return _("The record has nothing to check it against.")
    if len(evidence) < _FEWEST_TO_CHECK:
        return _("There are too few readings to check it, so take it as a guess.")
    if evidence.error < _FAIR:
        verdict, cure = _("It fits well") if evidence.error < _CLOSE else _("It fits fairly"), ""
    else:
        verdict, cure = _("It is a rough guess"), _("Check it.") if source.is_entered else _("Enter it if you know it.")
    miss = _("{count} readings up to {level} typically differ from it by {share:.0%}.").format(
        count=count_text(len(evidence)), level=units.level(evidence.level.max()), share=max(evidence.error, 0.01)
    )
    return f"{verdict}: {miss} {cure}".strip()


def _outflow_text(physics: Physics, units: Units) -> str:
    other = _("No outflow is on record, so turbines and irrigation are part of the net inflow.")
    if physics.has_outflow:
        other = _("Turbines and other outlets pass the recorded outflow less the spill, and are taken to go on so.")
    capacity = _("No capacity is entered for all outlets together.")
    if np.isfinite(physics.outlets.capacity):
        capacity = _("All outlets pass {flow} at most.").format(flow=units.flow(physics.outlets.capacity))
    timing, flows = physics.timing, _("Flows count as values at the reading, {why}.")
    if timing.flows == FlowTiming.MEAN:
        flows = _("Flows count as means since the reading before, {why}.")
    why = (
        _("as entered") if timing.entered else _("as the record shows") if timing.judged else _("for want of evidence")
    )
    return f"{other} {capacity} {flows.format(why=why)}"
