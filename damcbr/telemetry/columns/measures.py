"""The columns of readings, each in its unit and checked to hold what its role means."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, MAX_GATES, MEASURED, RAIN, RULE_CURVE, STORAGE, Quantity
from damcbr.telemetry.cells import marks_shown_by, split_number
from damcbr.telemetry.columns.roles import OPTIONAL, is_gate_travel, is_one_column_a_gate, not_a_unit, unit_of
from damcbr.telemetry.columns.series_names import series_keys
from damcbr.telemetry.columns.values import (
    UNREADABLE,
    Values,
    decimal_mark,
    distinct_texts,
    is_numeric,
    read_values,
    without_impossible,
)
from damcbr.telemetry.files.layout import Heading, Layout
from damcbr.telemetry.observations import SeriesKey
from damcbr.telemetry.options import DecimalMark, Question, ReadOptions
from damcbr.telemetry.units import chosen_unit, unit_in
from damcbr.telemetry.words import keys_mentioned, mentions

_SAMPLE = 40
_IMPERIAL = {"ft", "in", "ft³/s"}

Used = tuple[Quantity, Heading]


@dataclass(frozen=True, eq=False)
class Measure:
    quantity: Quantity
    key: SeriesKey
    heading: Heading
    unit: str
    values: Values


def marks_in_sample(columns: dict[str, list[Heading]]) -> set[DecimalMark]:
    return marks_shown_by({cell for _, heading in _used(columns) for cell in heading.sample[:_SAMPLE]})


def read_measures(
    table: pd.DataFrame, columns: dict[str, list[Heading]], layout: Layout, options: ReadOptions
) -> tuple[list[Measure], list[Notice]]:
    """The measures, and notices of any column that had to be left out."""
    used, units = _used(columns), _units(columns, layout.title, options)
    keys = [key for quantity in MEASURED for key in series_keys(quantity, columns[quantity.role])]
    texts = {each: distinct_texts(table[each.position])[1] for _, each in used if not is_numeric(table[each.position])}
    shown = marks_in_sample(columns).union(*(marks_shown_by(cells[:500]) for cells in texts.values())) if texts else ()
    per_gate, named = is_one_column_a_gate(columns[GATES.role]), {role for role, _ in options.columns}
    measures, notices = [], []
    for (quantity, heading), key in zip(used, keys, strict=True):
        unit = units.get((quantity, heading), "")
        if quantity.units and not unit:
            notices.append(Notice(Code.NO_UNIT, header=heading.name, unit=quantity.unit))
            continue
        try:
            point_is_usual = layout.separator != ";"
            mark = options.decimal or decimal_mark(texts.get(heading, []), shown, point_is_usual=point_is_usual)
        except Question:
            if quantity.role not in OPTIONAL or quantity.role in named:
                raise
            notices.append(Notice(Code.UNCLEAR_NUMBERS, header=heading.name))
            continue
        is_one_gate = per_gate and heading in columns[GATES.role]
        factor = quantity.units.get(unit, 1.0)
        values = read_values(table[heading.position], quantity.role, factor, mark, is_one_gate=is_one_gate)
        measures.append(Measure(quantity, key, heading, unit, values))
        if quantity is LEVEL:
            _check_level(measures[-1], table[heading.position])
    others = [measure for measure in measures if measure.quantity is not GATES]
    gates = _as_counts([each for each in measures if each.quantity is GATES], others, GATES.role in named, notices)
    return [replace(each, values=without_impossible(each.values, each.quantity)) for each in others + gates], notices


def _used(columns: dict[str, list[Heading]]) -> list[Used]:
    return [(quantity, heading) for quantity in MEASURED for heading in columns[quantity.role]]


def _stated_unit(quantity: Quantity, heading: Heading) -> str:
    in_cells = (unit_in(rest) for number, rest in map(split_number, heading.sample[:10]) if number and rest)
    unit = unit_of(heading) or next((unit for unit in in_cells if unit in quantity.units), "")
    if (quantity.role, unit) == ("inflow", "in"):  # "Flow in"
        return ""
    if unit and unit not in quantity.units:
        raise not_a_unit(heading, quantity.role)
    return unit


def _units(columns: dict[str, list[Heading]], title: str, options: ReadOptions) -> dict[Used, str]:
    """An unnamed unit is metric, unless something else in the file is not. It is "" where it cannot be known."""
    level_unit = chosen_unit(options.level_unit, LEVEL.units, "the level")
    given = {LEVEL: level_unit, RAIN: chosen_unit(options.rain_unit, RAIN.units, "rain")}
    units = {used: given.get(used[0]) or _stated_unit(*used) for used in _used(columns) if used[0].units}
    in_title = keys_mentioned(title, "units") if title.strip() else []
    telling = {used: unit for used, unit in units.items() if used[0] is not GATE_OPENING}
    signs = {*in_title, *(unit_of(heading) for _, heading in telling), *(set(telling.values()) - set(given.values()))}
    is_imperial = not signs.isdisjoint(_IMPERIAL)
    for (quantity, heading), unit in units.items():
        if unit:
            pass
        elif quantity is LEVEL and (is_imperial or "cm" in in_title):
            prompt = f'The column "{heading.name}" names no unit, and the file does not keep to metres. Which is it in?'
            raise Question("level_unit", ("m", "ft", "cm"), prompt)
        elif quantity is RAIN and is_imperial:
            prompt = f'The column "{heading.name}" names no unit, and the file is not all metric. Which is it in?'
            raise Question("rain_unit", ("mm", "in"), prompt)
        elif quantity is RULE_CURVE:
            unit = level_unit or quantity.unit
        elif (
            quantity is STORAGE and heading.name != STORAGE.role and (STORAGE.role, heading.name) not in options.columns
        ):
            pass  # there is no usual unit of storage
        elif quantity is RAIN or not (is_imperial or level_unit == "ft"):
            unit = quantity.unit
        units[quantity, heading] = unit
        level_unit = unit if quantity is LEVEL else level_unit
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
    if count > 1 and 2 * np.count_nonzero(numbers > LEVEL.limits[1]) > count:
        prompt = (
            f'The levels in "{level.heading.name}" come to {np.nanmedian(numbers):,.0f} m, higher than any pool. '
            "If the column and the decimal mark are right, which unit is it in?"
        )
        raise Question("level_unit", tuple(unit for unit in ("ft", "cm", "mm") if unit != level.unit), prompt)


def _as_counts(gates: list[Measure], others: list[Measure], is_named: bool, notices: list[Notice]) -> list[Measure]:
    """How far gates are open is never taken for how many are, but a gate with a column of its own is open or shut."""
    opening = next((gate for gate in gates if _is_opening(gate)), None)
    # Small whole numbers are counts for several spillways if the user or the headers say so.
    said_to_count = is_named or all(mentions(gate.heading.name, "gate_plural") for gate in gates)
    are_counts = not opening and said_to_count and all(np.nanmax(each.values.numbers, initial=0) < 25 for each in gates)
    if is_one_column_a_gate([gate.heading for gate in gates]) and not are_counts:
        return [replace(gate, values=replace(gate.values, numbers=np.sign(gate.values.numbers))) for gate in gates]
    if not opening:
        return gates
    if is_named:
        raise InputError(
            f'The column "{opening.heading.name}" is not a count of open gates, which is a whole number up to '
            f"{MAX_GATES}; it may be their opening or flow. Choose another column, or none."
        )
    notices.append(Notice(Code.NOT_A_GATE_COUNT, header=opening.heading.name))
    if opening.heading.name == GATE_OPENING.role and not any(each.quantity is GATE_OPENING for each in others):
        return [replace(opening, quantity=GATE_OPENING, key=SeriesKey(GATE_OPENING.name), unit=GATE_OPENING.unit)]
    return []


def _is_opening(gate: Measure) -> bool:
    if is_gate_travel(gate.heading):
        return True
    opened = gate.values.numbers[gate.values.numbers > 0]
    misfits = int(((opened > np.floor(opened)) | (opened > MAX_GATES)).sum())
    return misfits >= 2 and misfits > 0.2 * len(opened)
