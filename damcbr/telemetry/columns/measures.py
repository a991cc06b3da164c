"""The columns of readings, each in its unit and checked to hold what its role means."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.cells import marks_shown_by, split_number
from damcbr.telemetry.columns.roles import is_gate_travel, is_one_column_a_gate, not_a_unit, unit_of
from damcbr.telemetry.columns.values import (
    FIELD_OF_ROLE,
    UNREADABLE,
    Values,
    decimal_mark,
    distinct_texts,
    is_numeric,
    read_values,
)
from damcbr.telemetry.files.layout import Heading, Layout
from damcbr.telemetry.limits import HIGHEST_LEVEL, MAX_GATES
from damcbr.telemetry.options import DecimalMark, Question, ReadOptions
from damcbr.telemetry.units import LEVEL_UNITS, RAIN_UNITS, UNITS_OF_ROLE, chosen_unit, unit_in
from damcbr.telemetry.words import keys_mentioned, mentions

_SAMPLE = 40


@dataclass(frozen=True, eq=False)
class Measure:
    role: str
    heading: Heading
    unit: str
    values: Values


def marks_in_sample(columns: dict[str, list[Heading]]) -> set[DecimalMark]:
    return marks_shown_by({cell for role in FIELD_OF_ROLE for each in columns[role] for cell in each.sample[:_SAMPLE]})


def read_measures(
    table: pd.DataFrame, columns: dict[str, list[Heading]], layout: Layout, options: ReadOptions
) -> tuple[list[Measure], list[str]]:
    """The measures, and notes on any column that had to be left out."""
    units = _units(columns, layout.title, options)
    used = [(role, heading) for role in FIELD_OF_ROLE for heading in columns[role]]
    texts = {each: distinct_texts(table[each.position])[1] for _, each in used if not is_numeric(table[each.position])}
    shown = marks_in_sample(columns).union(*(marks_shown_by(cells[:500]) for cells in texts.values())) if texts else ()
    per_gate = is_one_column_a_gate(columns["gates"])
    measures, notes = [], []
    for role, heading in used:
        unit = units.get(heading, "")
        if role == "inflow" and not unit:
            notes.append(f'"{heading.name}" was not read: add (m3/s) or (cfs) to its header.')
            continue
        mark = options.decimal or decimal_mark(texts.get(heading, []), shown, point_is_usual=layout.separator != ";")
        factor = UNITS_OF_ROLE[role][unit] if unit else 1.0
        values = read_values(table[heading.position], role, factor, mark, is_one_gate=per_gate and role == "gates")
        measures.append(Measure(role, heading, unit, values))
        if role == "water_level":
            _check_level(measures[-1], table[heading.position])
    gates = _as_counts([measure for measure in measures if measure.role == "gates"], per_gate, options, notes)
    return [measure for measure in measures if measure.role != "gates"] + gates, notes


def _stated_unit(heading: Heading, role: str) -> str:
    in_cells = (unit_in(rest) for number, rest in map(split_number, heading.sample[:10]) if number and rest)
    unit = unit_of(heading) or next((unit for unit in in_cells if unit in UNITS_OF_ROLE[role]), "")
    if (role, unit) == ("inflow", "in"):  # "Flow in"
        return ""
    if unit and unit not in UNITS_OF_ROLE[role]:
        raise not_a_unit(heading, role)
    return unit


def _units(columns: dict[str, list[Heading]], title: str, options: ReadOptions) -> dict[Heading, str]:
    """An unnamed unit is metric, unless something else in the file is not."""
    level_unit = chosen_unit(options.level_unit, LEVEL_UNITS, "the level")
    given = {"water_level": level_unit, "rainfall": chosen_unit(options.rain_unit, RAIN_UNITS, "rain")}
    units = {each: given.get(role) or _stated_unit(each, role) for role in UNITS_OF_ROLE for each in columns[role]}
    in_title = keys_mentioned(title, "units") if title.strip() else []
    signs = {*in_title, *(unit_of(heading) for heading in units), *(set(units.values()) - set(given.values()))}
    is_imperial = not signs.isdisjoint({"ft", "in", "ft³/s"})
    for heading in columns["water_level"]:
        if not units[heading] and (is_imperial or "cm" in in_title):
            prompt = f'The column "{heading.name}" names no unit, and the file does not keep to metres. Which is it in?'
            raise Question("level_unit", ("m", "ft", "cm"), prompt)
        level_unit = units[heading] = units[heading] or "m"
    for heading in columns["rainfall"]:
        if not units[heading] and is_imperial:
            prompt = f'The column "{heading.name}" names no unit, and the file is not all metric. Which is it in?'
            raise Question("rain_unit", ("mm", "in"), prompt)
        units[heading] = units[heading] or "mm"
    for heading in columns["rule_curve"]:
        units[heading] = units[heading] or level_unit or "m"
    for heading in columns["inflow"]:
        units[heading] = units[heading] or ("" if is_imperial or level_unit == "ft" else "m³/s")
    return units


def _check_level(level: Measure, cells: pd.Series) -> None:
    """A fault in most cells is a fault of the column, and one message serves better than a finding for each day."""
    numbers, unreadable = level.values.numbers, level.values.refused[UNREADABLE]
    count = np.count_nonzero(~np.isnan(numbers))
    if len(unreadable) > count:
        raise InputError(
            f'The level column "{level.heading.name}" holds text such as "{str(cells.iloc[unreadable[0]])[:60]}", '
            "not numbers. Choose another column, or export plain numbers."
        )
    if count > 1 and 2 * np.count_nonzero(numbers > HIGHEST_LEVEL) > count:
        prompt = (
            f'The levels in "{level.heading.name}" come to {np.nanmedian(numbers):,.0f} m, higher than any pool. '
            "If the column and the decimal mark are right, which unit is it in?"
        )
        raise Question("level_unit", tuple(unit for unit in ("ft", "cm", "mm") if unit != level.unit), prompt)


def _as_counts(gates: list[Measure], per_gate: bool, options: ReadOptions, notes: list[str]) -> list[Measure]:
    """How far gates are open is never taken for how many are, but a gate with a column of its own is open or shut."""
    opening = next((gate for gate in gates if _is_opening(gate)), None)
    is_named = any(role == "gates" for role, _ in options.columns)
    # Small whole numbers are counts for several spillways if the user or the headers say so.
    said_to_count = is_named or all(mentions(gate.heading.name, "gate_plural") for gate in gates)
    are_counts = not opening and said_to_count and all(np.nanmax(each.values.numbers, initial=0) < 25 for each in gates)
    if per_gate and not are_counts:
        return [replace(gate, values=replace(gate.values, numbers=np.sign(gate.values.numbers))) for gate in gates]
    if not opening:
        return gates
    cause = (
        f'"{opening.heading.name}" is not a count of open gates, which is a whole number up to {MAX_GATES}; '
        "it may be their opening or flow."
    )
    if is_named:
        raise InputError(f"The column {cause} Choose another column, or none.")
    notes.append(f"No gates were read: {cause}")
    return []


def _is_opening(gate: Measure) -> bool:
    if is_gate_travel(gate.heading):
        return True
    opened = gate.values.numbers[gate.values.numbers > 0]
    misfits = int(((opened > np.floor(opened)) | (opened > MAX_GATES)).sum())
    return misfits >= 2 and misfits > 0.2 * len(opened)
