"""The unit of each column: by the user's word, its header, its cells, a column of units, or the title."""

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import (
    DOWNSTREAM_FLOW,
    DOWNSTREAM_LEVEL,
    GATE_OPENING,
    LEVEL,
    RAIN,
    RULE_CURVE,
    STORAGE,
    UPSTREAM_OUTFLOW,
    Quantity,
)
from damcbr.telemetry.cells import split_number
from damcbr.telemetry.columns.labels import unit_of
from damcbr.telemetry.columns.roles import not_a_unit
from damcbr.telemetry.columns.values import distinct_texts
from damcbr.telemetry.files.layout import Heading
from damcbr.telemetry.options import Question, ReadOptions
from damcbr.telemetry.titles import stated_units
from damcbr.telemetry.units import RATE_UNITS, chosen_unit, known_units, unit_in, units_in

_IMPERIAL = {"ft", "in", "in/h", "in/day", "ft³/s", "acre-ft", "1000 acre-ft"}
# Their units say nothing of those that the pool is measured in.
_ELSEWHERE = (GATE_OPENING, UPSTREAM_OUTFLOW, DOWNSTREAM_LEVEL, DOWNSTREAM_FLOW)

Used = tuple[Quantity, Heading]


def units_of(used: list[Used], title: str, options: ReadOptions) -> dict[Used, str]:
    """An unnamed unit is metric, unless something else in the file is not. It is "" where it cannot be known."""
    level_unit = chosen_unit(options.level_unit, LEVEL.units, "the level")
    given = {LEVEL: level_unit, RAIN: chosen_unit(options.rain_unit, known_units(RAIN), "rain")}
    in_title, stated = units_in(title), stated_units(title)
    units = {}
    for quantity, heading in (each for each in used if each[0].units):
        by_title = next(iter(stated[quantity])) if len(stated[quantity]) == 1 else ""
        unit = given.get(quantity) or _own_unit(quantity, heading) or by_title
        units[quantity, heading] = f"{unit}/h" if unit_of(heading) in RATE_UNITS and f"{unit}/h" in RATE_UNITS else unit
    telling = {each: unit for each, unit in units.items() if each[0] not in _ELSEWHERE}
    signs = {*in_title, *(unit_of(heading) for _, heading in telling), *(set(telling.values()) - set(given.values()))}
    is_imperial = not signs.isdisjoint(_IMPERIAL)
    unclaimed = set(in_title).difference(*stated.values())
    for (quantity, heading), unit in units.items():
        if unit:
            pass
        elif quantity is LEVEL and (is_imperial or "cm" in unclaimed or stated[LEVEL]):
            prompt = f'The column "{heading.name}" names no unit, and the file does not keep to metres. Which is it in?'
            raise Question("level_unit", ("m", "ft", "cm"), prompt)
        elif quantity is RAIN and (is_imperial or unclaimed & {"cm", "0.1 mm"} or stated[RAIN]):
            prompt = f'The column "{heading.name}" names no unit, and the file does not keep to mm. Which is it in?'
            raise Question("rain_unit", ("mm", "in", *sorted(set(in_title) & {"cm", "0.1 mm"})), prompt)
        elif quantity in (RULE_CURVE, DOWNSTREAM_LEVEL):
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


def row_factors(quantity: Quantity, unit: str, cells: pd.Series) -> tuple[np.ndarray | float, dict[Notice, np.ndarray]]:
    """By a column of units: what converts each row, and the rows whose unit does not fit. `unit` is for blanks."""
    codes, texts = distinct_texts(cells)
    known = RATE_UNITS if unit in RATE_UNITS else {**quantity.units, unit: known_units(quantity)[unit]}
    factors = [known.get(unit_in(text) or unit, np.nan) for text in [*texts, ""]]
    if len(set(factors)) == 1:
        return factors[0], {}
    misfits = [code for code, factor in enumerate(factors) if np.isnan(factor)]
    refused = {Notice(Code.OTHER_UNIT, unit=texts[code]): np.flatnonzero(codes == code) for code in misfits}
    return np.array(factors)[codes], refused


def _own_unit(quantity: Quantity, heading: Heading) -> str:
    in_cells = (unit_in(rest) for number, rest in map(split_number, heading.sample[:10]) if number and rest)
    unit = unit_of(heading) or next((unit for unit in in_cells if unit in quantity.units), "")
    if (quantity.role, unit) == ("inflow", "in"):  # "Flow in"
        return ""
    if unit and unit not in known_units(quantity):
        raise not_a_unit(heading, quantity.role)
    return unit
