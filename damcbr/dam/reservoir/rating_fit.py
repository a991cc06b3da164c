"""The gates' ratings: from a table, from their size, or from the record."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.arrays import Rows
from damcbr.dam.reservoir.evidence import Evidence, Origin
from damcbr.dam.reservoir.hydraulics import MOST_COEFFICIENT, Hydraulics
from damcbr.dam.reservoir.ratings import LIP, GateFormula, Law, Rating, RatingTable, from_table

WEIR_COEFFICIENT = 2.0  # in SI units; Bureau of Reclamation, Design of Small Dams
_FEWEST_POINTS, _FEWEST_FOR_A_LAW, _MOST_POINTS = 3, 10, 2000
_CREST_DEPTHS = np.array([0.05, 0.1, 0.2, 0.4, 0.8, 1.6])  # under the lowest spill, as shares of the range of levels
_CLEARLY_BETTER = 0.95


@dataclass(frozen=True, eq=False)
class Spills(Rows):
    """The level, the gates, their summed lifts and the spill that went together. NaN is unknown."""

    level: np.ndarray
    gates: np.ndarray
    opening: np.ndarray
    spill: np.ndarray

    def through(self, setting: np.ndarray) -> "Spills":
        """Some thousands of the rows on which water passed a known setting."""
        rows = np.flatnonzero(np.isfinite(self.level) & (setting > 0) & (self.spill > 0))
        return self[rows[:: len(rows) // _MOST_POINTS + 1]]


def fit_ratings(spills: Spills, entered: Hydraulics, span: float) -> tuple[Rating | None, Rating | None]:
    """The ratings by the number of gates and by their summed lifts. `span` is the range of levels on record, in m."""
    counted, lifted = spills.through(spills.gates), spills.through(spills.opening)
    lifted = replace(lifted, gates=np.where(lifted.gates > 0, lifted.gates, 1))
    by_opening = _entered_by_opening(entered, lifted)
    by_gates = _entered_by_gates(entered, by_opening)
    by_opening = by_opening or _learned(lifted, entered.crest_level, span, by_lift=True)
    by_opening = by_opening or _in_proportion(by_gates, entered.gate_height)
    by_gates = by_gates or _learned(counted, entered.crest_level, span, by_lift=False)
    return _with_evidence(by_gates, counted, counted.gates), _with_evidence(by_opening, lifted, lifted.opening)


def _entered_by_opening(entered: Hydraulics, lifted: Spills) -> Rating | None:
    if entered.opening_table:
        return from_table(np.array(entered.opening_table), entered.crest_level)
    if entered.gate_width is None:
        return None
    gate = GateFormula(Law.WEIR, entered.gate_width, entered.crest_level, source=Origin.SIZE)
    unit_flows = gate.flow(lifted.level, lifted.opening, lifted.gates)
    shown = lifted.spill[unit_flows > 0] / unit_flows[unit_flows > 0]
    learned = min(float(np.median(shown)), MOST_COEFFICIENT) if len(shown) >= _FEWEST_POINTS else WEIR_COEFFICIENT
    return replace(gate, size=entered.gate_width * (entered.gate_coefficient or learned))


def _entered_by_gates(entered: Hydraulics, by_opening: Rating | None) -> Rating | None:
    """The rating of gates that are fully open."""
    if entered.spillway_table:
        return from_table(np.array(entered.spillway_table), entered.crest_level)
    if entered.gate_discharge:
        return GateFormula(Law.CONSTANT, entered.gate_discharge, entered.crest_level, 1.0, source=Origin.VALUE)
    if isinstance(by_opening, GateFormula):
        return replace(by_opening, lift=entered.gate_height or np.inf)
    if isinstance(by_opening, RatingTable) and entered.gate_height:
        return replace(by_opening, settings=by_opening.settings / entered.gate_height)
    return None


def _in_proportion(by_gates: Rating | None, height: float | None) -> Rating | None:
    """With nothing better to go by, a gate that is half raised passes half of its flow."""
    if height and isinstance(by_gates, RatingTable):
        return replace(by_gates, settings=by_gates.settings * height)
    if height and isinstance(by_gates, GateFormula):
        return replace(by_gates, size=by_gates.size / height, lift=None)
    return None


def _learned(points: Spills, crest: float | None, span: float, *, by_lift: bool) -> Rating | None:
    """The law that fits best. A constant flow stands unless the record clearly shows a growth with the head."""
    points = points if crest is None else points[points.level > crest]
    if len(points.level) < _FEWEST_POINTS:
        return None
    setting = points.opening if by_lift else points.gates

    def fitted(law: Law, sill: float | None) -> tuple[float, GateFormula]:
        lift = None if by_lift else np.inf if law is Law.WEIR else 1.0
        gate = GateFormula(law, 1.0, sill, lift, source=Origin.SPILL)
        logs = np.log(points.spill / gate.flow(points.level, setting, points.gates))
        size = np.median(logs)
        return float(np.abs(logs - size).mean()), replace(gate, size=float(np.exp(size)))

    constant_miss, constant = fitted(Law.CONSTANT, crest)
    if len(points.level) < (_FEWEST_FOR_A_LAW if crest is None else _FEWEST_POINTS):
        return constant
    sills = (points.level.min() - max(span, LIP) * _CREST_DEPTHS).tolist() if crest is None else [crest]
    miss, best = min((fitted(law, sill) for law in (Law.ORIFICE, Law.WEIR) for sill in sills), key=lambda fit: fit[0])
    return best if miss < _CLEARLY_BETTER * constant_miss else constant


def _with_evidence(rating: Rating | None, points: Spills, setting: np.ndarray) -> Rating | None:
    if rating is None:
        return None
    fitted = rating.flow(points.level, setting, points.gates)
    return replace(rating, evidence=Evidence(points.level, points.spill, fitted, setting, points.gates))
