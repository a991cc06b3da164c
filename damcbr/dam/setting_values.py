"""Settings as they are typed or passed in, and whether their levels suit the dam's record."""

import difflib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.control.procedure_table import as_dicts, as_procedure
from damcbr.dam.operations.contacts import as_contacts, contacts_text
from damcbr.dam.settings import HOLDS, TABLE_COLUMNS, DamSettings, Holds
from damcbr.errors import InputError, setting
from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL
from damcbr.telemetry.curves import Rows, parse_curve, read_curve
from damcbr.telemetry.typed import as_number, list_items

_DEFAULTS = DamSettings()
_NEAR_METRES = 10.0
_TALLEST_GATE = 25.0  # m; the crest lies a gate's height under a full pool
_EXAMPLES = {
    Holds.COUNT: "a whole number",
    Holds.COUNTS: "whole numbers, such as 0,2,4",
    Holds.ORDER: "the numbers of the gates, such as 3,2,4,1",
    Holds.PROCEDURE: "a table whose first row names its columns, or a file",
    Holds.NUMBERS: "numbers, such as 11,32,62",
    Holds.GATES_BY_LEVEL: "pairs of LEVEL:GATES, such as 29.3:2,29.5:4",
    Holds.LEVEL_BY_DAY: "pairs of MONTH-DAY:LEVEL, such as 03-15:28.9,09-01:29.2",
    Holds.CHANCE: "a chance, such as 10% or 0.1",
    Holds.TEXT: "text",
    Holds.CONTACTS: 'WHOM|HOW TO REACH THEM|HOW LONG BEFORE, such as "Police|radio 4|30 min; Ferry|555 0100|2 h"',
    Holds.TABLE: "rows of numbers, such as 180:420,190:750, or a file",
}
_OTHER_UNITS = {"ft": "feet (ft)", "cm": "centimetres (cm)", "mm": "millimetres (mm)"}


def changed(settings: DamSettings, changes: Mapping[str, Any]) -> DamSettings:
    """Values are text or Python's own, in m, m³/s and km². None, "" or "none" gives the default."""
    values = {}
    for given_name, value in changes.items():
        if (name := re.sub(r"[-\s]", "_", given_name.strip().lower())) not in HOLDS:
            guess = "".join(f" Is {near} meant?" for near in difflib.get_close_matches(name, HOLDS, 1))
            raise InputError(f'There is no setting "{given_name}".{guess} The settings are: {", ".join(HOLDS)}.')
        try:
            values[name] = _value(name, value)
        except (TypeError, ValueError) as error:
            if HOLDS[name] in (Holds.TABLE, Holds.PROCEDURE) and isinstance(error, InputError):
                raise InputError(f"The setting {setting(name)} cannot be read. {error}") from None
            wanted = _EXAMPLES.get(HOLDS[name], "a number")
            raise InputError(f'The setting {setting(name)} cannot be "{value}". Give {wanted}.') from None
    return replace(settings, **values) if values else settings


def typed_form(settings: DamSettings, name: str) -> str:
    """The text that gives this value again."""
    value = getattr(settings, name)
    if HOLDS[name] is Holds.LEVEL_BY_DAY:
        return ",".join(f"{month:02}-{day:02}:{level:.10g}" for month, day, level in value)
    if HOLDS[name] is Holds.CONTACTS:
        return contacts_text(value)
    if HOLDS[name] is Holds.PROCEDURE:
        return json.dumps(as_dicts(value), ensure_ascii=False) if value else ""
    if HOLDS[name] is Holds.TEXT or value is None:
        return value or ""
    rows = (
        np.array(value, float).reshape(len(value), -1)
        if value and isinstance(value, tuple)
        else np.reshape(value, (-1, 1))
    )
    return ",".join(":".join(f"{number:.10g}" for number in row) for row in rows)


def far_levels(new: DamSettings, old: DamSettings, recorded: np.ndarray) -> list[Notice]:
    """New levels so far from the record that they would never apply, or always. One in another unit is refused."""
    if np.isnan(recorded).all():
        return []
    low, high = float(np.nanmin(recorded)), float(np.nanmax(recorded))

    def fits(name: str, level: float) -> bool:
        lowest = low - _TALLEST_GATE if name == "crest_level" else low
        return max(lowest - level, level - high) <= max(_NEAR_METRES, high - low)

    far = [(name, level) for name, level in new.levels if (name, level) not in old.levels and not fits(name, level)]
    for name, level in far:
        for unit, unit_name in _OTHER_UNITS.items():
            if level > high and low <= (metres := level * LEVEL.units[unit]) and fits(name, metres):
                raise InputError(
                    f"The setting {setting(name)} has {level:g} m, but the levels on record run from {low:.2f} to "
                    f"{high:.2f} m. It fits only in {unit_name}: if that is meant, give it in metres, as {metres:.2f}."
                )
        if not LEVEL.limits[0] <= level <= LEVEL.limits[1]:
            raise InputError(f"The setting {setting(name)} has {level:g} m, and no pool lies at that level.")
    return [Notice(Code.FAR_STAGE, setting=name, level=level, low=low, high=high) for name, level in far]


def _value(name: str, value: Any) -> Any:
    holds = HOLDS[name]
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none") and name != "name"):
        return getattr(_DEFAULTS, name)
    match holds:
        case Holds.TEXT if isinstance(value, str):
            return value.strip()
        case Holds.COUNT:
            return _count(value)
        case Holds.CHANCE if isinstance(value, str) and value.strip().endswith("%"):
            return _number(value.strip().removesuffix("%")) / 100
        case Holds.NUMBER | Holds.LEVEL | Holds.LENGTH | Holds.FLOW | Holds.AREA | Holds.CHANCE:
            return _number(value)
        case Holds.FLOW_AN_HOUR | Holds.LENGTH_A_DAY:
            return _number(value)
        case Holds.ORDER:
            return tuple(map(_count, _items(value)))
        case Holds.PROCEDURE:
            return as_procedure(value)
        case Holds.COUNTS:
            return tuple(sorted(set(map(_count, _items(value)))))
        case Holds.NUMBERS:
            return tuple(map(_number, _items(value)))
        case Holds.GATES_BY_LEVEL:
            return tuple(sorted((_number(level), _count(gates)) for level, gates in _rows(value, ":")))
        case Holds.LEVEL_BY_DAY:
            points = _rows(value, r":|(?<=\d)-")
            return tuple(sorted((_count(month), _count(day), _number(level)) for month, day, level in points))
        case Holds.CONTACTS:
            return as_contacts(value)
        case Holds.TABLE:
            return _table(name, value)
    raise TypeError


def _table(name: str, value: Any) -> Rows:
    """The table in a file, in pasted lines, in "180:420,190:750", or in Python's own rows."""
    layouts = TABLE_COLUMNS[name]
    if isinstance(value, pd.DataFrame):
        value = value.to_csv(sep="\t", index=False)
    elif isinstance(value, os.PathLike) or (isinstance(value, str) and not re.search(r"\n|^[-\d\s.,;:e+]*$", value)):
        return read_curve(Path(value), layouts)
    elif not isinstance(value, str) or "\n" not in value.strip():
        if not (rows := _rows(value, ":")):
            return ()
        value = "\n".join("\t".join(repr(_number(cell)) for cell in row) for row in rows)
    return parse_curve(value, layouts)


def _number(value: Any) -> float:
    return as_number(value, "It")  # `changed` names the setting


def _count(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise ValueError
    return int(number)


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return list_items(value, commas_part=True)
    return [value] if isinstance(value, Real) else list(value)


def _rows(value: Any, between_cells: str) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, str):
        return [
            re.split(between_cells, row)
            for row in re.split(r"\s*;\s*" if ";" in value else r"\s*,\s*|\s+", value.strip())
        ]
    return list(value)
