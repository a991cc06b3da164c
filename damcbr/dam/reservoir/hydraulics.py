"""What the operator has entered of the dam's physics."""

import math
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from damcbr.errors import InputError, setting
from damcbr.quantities import MAX_LIFT

Table = tuple[tuple[float, ...], ...]

HM3_AN_HOUR = 0.0036  # of 1 m³/s
MOST_COEFFICIENT = 3.0  # a weir that lost nothing would have 2.95
# What no gate exceeds, and how to give it instead.
_GATE_LIMITS = {
    "gate_width": (200, "Give one gate's width in metres"),
    "gate_height": (MAX_LIFT, "Give one gate's largest lift in metres"),
    "gate_coefficient": (MOST_COEFFICIENT, "It is about 2 for metres and m³/s: multiply one for feet by 0.552"),
}


class FlowTiming(StrEnum):
    MEAN = "mean"  # the mean since the row before
    SPOT = "spot"  # read beside the gates


@dataclass(frozen=True)
class Hydraulics:
    """What is left out is learned from the record. Levels are in m and flows in m³/s."""

    gate_discharge: float | None = None  # through one open gate
    pool_area: float | None = None  # km²
    storage_table: Table = ()  # rows of level and storage in hm³
    spillway_table: Table = ()  # rows of level, gates open and flow; or of level and one gate's flow
    opening_table: Table = ()  # rows of level, opening in m summed over the gates, and flow
    crest_level: float | None = None
    outlet_capacity: float | None = None  # of all outlets together
    flow_timing: FlowTiming | None = None
    travel_hours: float | None = None  # to the gauge below
    upstream_hours: float | None = None  # from a dam above
    lowest_level: float | None = None  # to which the pool may be drawn for a coming flood
    gate_width: float | None = None  # b, of one gate
    gate_height: float | None = None  # the largest lift
    gate_coefficient: float | None = None  # C in C·b·(H^1.5 - (H - a)^1.5), for a lift a under a head H
    opening_step: float | None = None  # of a lift; it shows that the gates can be raised part of the way

    def __post_init__(self) -> None:
        sizes = {"gate discharge": self.gate_discharge, "pool area": self.pool_area}
        for name, value in (sizes | {"outlet capacity": self.outlet_capacity}).items():
            if value is not None and not (math.isfinite(value) and value > 0):
                raise InputError(f"The {name} is {value:g}. Enter a number above 0.")
        for name, level in {"crest level": self.crest_level, "lowest level": self.lowest_level}.items():
            if level is not None and not math.isfinite(level):
                raise InputError(f"The {name} is {level:g}. Enter a number.")
        self._check_gates()
        if self.flow_timing not in (None, *FlowTiming):
            raise InputError(f'The flow timing is "{self.flow_timing}". Choose mean or spot.')

        by_gates = tuple((row[0], 1, row[1]) if len(row) == 2 else row for row in self.spillway_table)
        checked = {
            "storage_table": _storage_table(self.storage_table),
            "spillway_table": _flow_table(by_gates, "spillway table", "number of gates"),
            "opening_table": _flow_table(self.opening_table, "opening table", "opening"),
            "flow_timing": self.flow_timing and FlowTiming(self.flow_timing),
        }
        for name, tidy in checked.items():
            object.__setattr__(self, name, tidy)

    def _check_gates(self) -> None:
        for name, (most, cure) in _GATE_LIMITS.items():
            if (value := getattr(self, name)) is not None and not 0 < value <= most:
                raise InputError(f"The setting {setting(name)} must be above zero and at most {most:g}. {cure}.")
        for name in ("gate_width", "gate_coefficient"):
            if getattr(self, name) is not None and self.crest_level is None:
                raise InputError(
                    f"The setting {setting(name)} means nothing without {setting('crest_level')}. Give that too."
                )


def _numbers(table: Table, name: str, columns: tuple[str, ...]) -> Table:
    rows = []
    for number, row in enumerate(table, 1):
        try:
            values = tuple(map(float, row))
        except (TypeError, ValueError):
            values = ()
        if len(values) != len(columns) or not all(map(math.isfinite, values)):
            raise InputError(f"Row {number} of the {name} needs {len(columns)} numbers: {', '.join(columns)}.")
        for column, value in zip(columns[1:], values[1:], strict=True):
            if value < 0:
                raise InputError(f"In row {number} of the {name}, the {column} is {value:g}. Enter 0 or more.")
        rows.append(values)
    return tuple(rows)


def _storage_table(table: Table) -> Table:
    rows = _numbers(table, "storage table", ("level", "storage"))
    if len(rows) == 1:
        raise InputError("The storage table has one row. Enter at least two, or the pool's area instead.")
    for (earlier, (level, storage)), (later, (other_level, other_storage)) in combinations(enumerate(rows, 1), 2):
        if (other_level - level) * (other_storage - storage) <= 0:
            raise InputError(
                f"In row {later} of the storage table, the storage does not rise with the level: {other_storage:g} hm³ "
                f"at {other_level:g} m, against {storage:g} hm³ at {level:g} m in row {earlier}. Correct one of them."
            )
    return rows


def _flow_table(table: Table, name: str, column: str) -> Table:
    rows = _numbers(table, name, ("level", column, "flow"))
    for number, (_, size, flow) in enumerate(rows, 1):
        if flow and not size:
            raise InputError(f"In row {number} of the {name}, {flow:g} m³/s flows with the gates shut. Enter 0.")
    if rows and not any(flow for _, _, flow in rows):
        raise InputError(f"Nothing flows in any row of the {name}. Enter a row with a flow above 0.")
    for first, second in combinations(range(len(rows)), 2):
        for lower, higher in ((rows[first], rows[second]), (rows[second], rows[first])):
            if lower[0] <= higher[0] and lower[1] <= higher[1] and lower[2] > higher[2]:
                raise InputError(
                    f"In row {second + 1} of the {name}, the flow does not rise with the level and the {column}: "
                    f"{rows[second][2]:g} m³/s, against {rows[first][2]:g} m³/s in row {first + 1}. "
                    "Correct one of them."
                )
    return rows
