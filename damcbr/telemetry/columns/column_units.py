"""The unit of each column: by the user's word, its header, its cells, a column of units, or the title."""

import re

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.quantities import (
    DOWNSTREAM_FLOW,
    DOWNSTREAM_LEVEL,
    FLOW_UNITS,
    GATE_OPENING,
    LEVEL,
    MEASURED,
    RAIN,
    RULE_CURVE,
    STORAGE,
    UPSTREAM_OUTFLOW,
    Quantity,
)
from damcbr.telemetry.cells import split_number
from damcbr.telemetry.columns.labels import unit_of, unknown_unit_of
from damcbr.telemetry.columns.roles import not_a_unit
from damcbr.telemetry.columns.values import distinct_texts
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.options import Ambiguity, ReadOptions
from damcbr.telemetry.titles import stated_units
from damcbr.telemetry.units import (
    DAILY_UNITS,
    RATE_UNITS,
    base_of,
    chosen_unit,
    known_units,
    size_of,
    unit_in,
    units_in,
    unknown_unit,
)
from damcbr.telemetry.words import fold, mentions

_IMPERIAL = re.compile(r"\b(?:ft|in|gal)(?![a-z])")
_OPTIONS = {LEVEL: "level_unit", RAIN: "rain_unit", STORAGE: "storage_unit"}
_OPTIONS |= {quantity: "flow_unit" for quantity in MEASURED if quantity.units is FLOW_UNITS}
_LEFT_OUT = "?"
# Their units say nothing of those that the pool is measured in.
_ELSEWHERE = (GATE_OPENING, UPSTREAM_OUTFLOW, DOWNSTREAM_LEVEL, DOWNSTREAM_FLOW)

Used = tuple[Quantity, ColumnHeading]


def units_of(used: list[Used], title: str, options: ReadOptions) -> tuple[dict[Used, str], set[Used]]:
    """Each column's unit, or "" where it cannot be known; and the columns for which it was assumed.

    An unnamed unit is metric, unless something else in the file is not. One that is not understood is asked about.
    """
    level_unit = chosen_unit(options.level_unit, LEVEL, "the level")
    given = {LEVEL: level_unit, RAIN: chosen_unit(options.rain_unit, RAIN, "rain")}
    in_title, stated = units_in(title), stated_units(title)
    units, answered = {}, dict[str, str]()
    for quantity, heading in (each for each in used if each[0].units):
        by_title = " or ".join(sorted(stated[quantity])) if len(stated[quantity]) == 1 or quantity not in given else ""
        unit = given.get(quantity) or _own_unit(quantity, heading) or by_title
        if not size_of(unit, quantity):
            unit = _settled(quantity, heading, unit, options, answered)
        units[quantity, heading] = unit
    unstated = {each for each, unit in units.items() if not unit}
    units = {each: unit for each, unit in units.items() if unit != _LEFT_OUT}
    telling = {each: unit for each, unit in units.items() if each[0] not in _ELSEWHERE}
    signs = {*in_title, *(unit_of(heading) for _, heading in telling), *(set(telling.values()) - set(given.values()))}
    is_imperial = any(map(_IMPERIAL.search, signs))
    unclaimed = set(in_title).difference(*stated.values())
    for (quantity, heading), unit in units.items():
        if unit:
            pass
        elif quantity is LEVEL and (is_imperial or "cm" in unclaimed or stated[LEVEL]):
            prompt = _(
                'The column "{name}" names no unit, and the file does not keep to metres. Which is it in?'
            ).format(name=heading.name)
            raise Ambiguity("level_unit", ("m", "ft", "cm"), prompt)
        elif quantity is RAIN and (is_imperial or unclaimed & {"cm", "0.1 mm"} or stated[RAIN]):
            prompt = _('The column "{name}" names no unit, and the file does not keep to mm. Which is it in?').format(
                name=heading.name
            )
            raise Ambiguity("rain_unit", ("mm", "in", *sorted(set(in_title) & {"cm", "0.1 mm"})), prompt)
        elif quantity in (RULE_CURVE, DOWNSTREAM_LEVEL):
            unit = level_unit or quantity.unit
        elif (
            quantity is STORAGE and heading.name != STORAGE.role and (STORAGE.role, heading.name) not in options.columns
        ):
            pass  # there is no usual unit of storage
        elif quantity is RAIN or not (is_imperial or level_unit == "ft"):
            unit = quantity.unit
        is_rate = quantity is RAIN and (unit_of(heading) in RATE_UNITS or mentions(heading.name, "rate"))
        units[quantity, heading] = f"{unit}/h" if is_rate and f"{unit}/h" in RATE_UNITS else unit
        level_unit = unit if quantity is LEVEL else level_unit
    return units, unstated


def row_factors(
    quantity: Quantity, heading: ColumnHeading, unit: str, cells: pd.Series
) -> tuple[np.ndarray | float, dict[Notice, np.ndarray]]:
    """By a column of units: what converts each row, and the rows whose unit does not fit. `unit` is for blanks."""

    def size(text: str) -> float:
        own = unknown_unit(f"({text})", quantity) or unit_in(f"({text})") or text
        own = unit if text == heading.unit_cell or not (fold(text) or unit_in(text)) else own
        is_same_form = all((own in rates) == (unit in rates) for rates in (RATE_UNITS, DAILY_UNITS))
        return (size_of(own, quantity) if is_same_form else None) or np.nan

    codes, texts = distinct_texts(cells)
    factors = [size(text) for text in [*texts, ""]]
    if len(set(factors)) == 1:
        return factors[0], {}
    misfits = [code for code, factor in enumerate(factors) if np.isnan(factor)]
    refused = {Notice(Code.OTHER_UNIT, unit=texts[code]): np.flatnonzero(codes == code) for code in misfits}
    return np.array(factors)[codes], refused


def _own_unit(quantity: Quantity, heading: ColumnHeading) -> str:
    """As the column states it, whether it is understood or not."""
    if unknown := unknown_unit_of(heading, quantity):
        return unknown
    in_cells = (unit_in(rest) for number, rest in map(split_number, heading.sample[:10]) if number and rest)
    unit = unit_of(heading) or next((unit for unit in in_cells if size_of(unit, quantity)), "")
    if (quantity.role, unit) == ("inflow", "in"):  # "Flow in"
        return ""
    if unit and not size_of(base_of(unit), quantity):
        raise not_a_unit(heading, quantity.role)
    return unit


def _settled(
    quantity: Quantity, heading: ColumnHeading, stated: str, options: ReadOptions, answered: dict[str, str]
) -> str:
    """The user's unit for a column that states none, or one that is not understood. `answered` gains the latter."""
    if not (name := _OPTIONS.get(quantity)):
        return _LEFT_OUT if stated else ""
    answer = chosen_unit(getattr(options, name), quantity, f"the {quantity.name}")
    if stated and not answer:
        prompt = _('The unit of "{name}" is given as "{stated}", which is not understood. Which unit is it?').format(
            name=heading.name, stated=stated[:60]
        )
        raise Ambiguity(name, tuple(known_units(quantity)), prompt)
    if stated and answered.setdefault(name, stated) != stated:
        raise InputError(
            _(
                'The units "{answered}" and "{stated}" are not understood, and one answer cannot stand for both. '
                "Write them another way in the headers, or give one of the columns no role."
            ).format(answered=answered[name][:60], stated=stated[:60])
        )
    return answer
