"""Which columns give the lift of one gate each."""

from collections.abc import Sequence

from damcbr.quantities import GATE_OPENING
from damcbr.telemetry.columns.labels import label_of, unit_of
from damcbr.telemetry.columns.series_names import gate_of
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.units import size_of, unit_in
from damcbr.telemetry.words import mentions


def lift_columns(about_gates: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    """The columns of numbered gates that are in a unit of length, or else are called a lift or an opening."""
    numbered = [gate for gate in about_gates if gate_of(gate)]
    in_lengths = [gate for gate in numbered if size_of(unit_of(gate), GATE_OPENING)]
    unitless = [
        gate for gate in numbered if not unit_of(gate) and mentions(label_of(gate), "gate_travel", "gate_opening")
    ]
    lifts = in_lengths or (unitless if any(map(_says_how_far, unitless)) else [])
    return lifts if len(set(map(gate_of, lifts))) == len(lifts) else []


def percent_columns(about_gates: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    """The columns that give a gate's lift as a share of its travel."""
    return [gate for gate in about_gates if unit_of(gate) == unit_in("%")]


def _says_how_far(gate: ColumnHeading) -> bool:
    """A position of 0 or 1 may only say whether the gate is open."""
    return mentions(gate.name, "lift") or not {cell.removesuffix(".0") for cell in gate.sample} <= {"0", "1"}
