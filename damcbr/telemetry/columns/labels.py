"""What a header says of its column."""

import re
from collections.abc import Sequence

from damcbr.quantities import (
    BY_ROLE,
    DOWNSTREAM_FLOW,
    DOWNSTREAM_LEVEL,
    GATE_OPENING,
    GATES,
    LEVEL,
    MEASURED,
    RAIN,
    UPSTREAM_OUTFLOW,
    Quantity,
)
from damcbr.telemetry.cells import split_number
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.units import BRACKETED, RATE_UNITS, base_of, size_of, unit_in, unknown_unit
from damcbr.telemetry.words import fold, is_word, mentions, without

READINGS = tuple(quantity.role for quantity in MEASURED)
EXPECTED = (LEVEL.role, RAIN.role, GATES.role)
# These are read where one column plainly holds them, and never raise a question.
OPTIONAL = tuple(role for role in READINGS if role not in EXPECTED)
_MINUTES_IN = {"min": 1, "h": 60, "day": 1440}
_PERIOD = re.compile(
    r"(?<![\d:])(\d{1,3}) ?(?:(?P<min>(?:mins?|minutes?|minutos|minit|menit|phut|мин)\b|分钟|分鐘|分間?|분)"
    r"|(?P<h>(?:h|hrs?|hours?|horas?|heures?|std|jam|gio|ч)\b|小时|小時|時間|시간)"
    r"|(?P<day>(?:d|days?|dias|jours|hari)\b|日間|天|일간))"
)
_HOURS_OF_CLOCK = re.compile(r"\b\d{2} ?\d{2} (?:hours|hrs)\b")
_LAG = re.compile(r"\bt ?- ?\d|_t-\d")


def label_of(heading: ColumnHeading) -> str:
    """All that the header says of a column. The row above counts only where the name alone says too little."""
    own = f"{heading.name} {heading.below}"
    speaks = mentions(own, "water_level", "level", "rainfall", "gates", *OPTIONAL, "other_quantity")
    return own if speaks or not heading.group else f"{heading.group} {own}"


def unit_of(heading: ColumnHeading) -> str:
    is_only_unit = heading.group == "in" or not without(heading.group, "units")
    in_group = unit_in(heading.group) if is_only_unit or label_of(heading).startswith(heading.group) else ""
    return unit_in(f"({heading.unit_cell})") or unit_in(heading.below) or unit_in(heading.name) or in_group


def unknown_unit_of(heading: ColumnHeading, quantity: Quantity) -> str:
    """What the header states in the place of a unit, if that is none of the listed spellings."""
    below = f"({heading.unit_cell.strip('()[]')})" if heading.unit_cell else heading.below
    group = heading.group if label_of(heading).startswith(heading.group) else ""
    return unknown_unit(f"{group} {heading.name} {below}", quantity)


def without_period(header: str) -> str:
    """The folded header, less any period such as "15 min"."""
    return _PERIOD.sub(" ", fold(header))


def hours_covered(heading: ColumnHeading) -> float | None:
    """The period that a rain header states, as in "Rain 24 h"."""
    if period := _PERIOD.search(fold(label_of(heading))):
        return int(period[1]) * _MINUTES_IN[period.lastgroup or "h"] / 60
    return 24 if mentions(heading.name, "daily") else None


def is_one_column_a_gate(headings: Sequence[ColumnHeading]) -> bool:
    """Gate 1, Gate 2, …: headers that differ only in a number or a letter."""
    stems = {re.sub(r"\d+|\b[a-z]\b", "", fold(heading.name)).replace(" ", "") for heading in headings}
    return len(headings) > 1 and len(stems) == 1


def is_gate_travel(heading: ColumnHeading) -> bool:
    has_rare_unit = mentions(heading.name, "gate_opening") and unknown_unit_of(heading, GATE_OPENING)
    return bool(unit_of(heading) or has_rare_unit) or mentions(label_of(heading), "gate_travel")


def role_of(heading: ColumnHeading, *, is_forecast: bool = False) -> str | None:
    label = without(label_of(heading), "forecast") if is_forecast else label_of(heading)
    if mentions(label, "derived", "forecast") or _LAG.search(label.lower()):
        return None
    role = RAIN.role if is_forecast and mentions(label, "model_rain") else _role_in_words(label, heading)
    if role != GATES.role and mentions(heading.name, "flag"):  # a gate's status is whether it is open
        return None
    if not role or (quantity := BY_ROLE[role]).is_count or not (unit := unit_of(heading)):
        return role
    # "Flow in" ends in a preposition. A unit that is only partly understood is asked about later.
    fits = (role, unit) == ("inflow", "in") or size_of(base_of(unit), quantity) or unknown_unit_of(heading, quantity)
    return role if fits else None


def _role_in_words(label: str, heading: ColumnHeading) -> str | None:
    if mentions(label, "rule_curve"):
        return "rule_curve"
    if mentions(label, "rainfall"):
        words = without(without_period(_HOURS_OF_CLOCK.sub("", fold(label))), "units")
        is_other = mentions(words, "other_rain") and not mentions(label, "cumulative")
        is_other |= any(is_word(part, "time") or part == "h" for part in BRACKETED.findall(label))
        is_other |= mentions(label, "rate") and unit_of(heading) not in RATE_UNITS
        return None if is_other or (hours_covered(heading) or 0) > 24 else "rainfall"
    if mentions(label, "inflow"):
        return "inflow"
    if role := _role_along_the_river(label):
        return role
    if not mentions(re.sub(r"(?i)(/|per )min", "", label), "water_level", "level", "other_amount"):
        # A spillway's outflow is the spill, so the narrower roles, which come later, are tried first.
        for role in reversed(OPTIONAL):
            if role != GATE_OPENING.role and mentions(label, role):
                return role
    if mentions(label, "other_quantity"):
        return None
    if mentions(label, "water_level", "level"):
        is_other = mentions(f"{heading.group} {label}" if " " not in heading.group else label, "other_level")
        is_at_gate = mentions(label, "gates") and not mentions(label, "water_level")
        return None if is_other or is_at_gate else "water_level"
    is_stock = mentions(label, "other_gates") or fold(label) in ("total gates", "gates total")
    return "gates" if mentions(label, "gates") and not is_stock else None


def _role_along_the_river(label: str) -> str | None:
    """The release of a dam above, or the level or flow of a gauge below."""
    if mentions(label, "upstream") and mentions(label, "outflow", "released") and not mentions(label, "other_amount"):
        return UPSTREAM_OUTFLOW.role
    if not mentions(label, "downstream"):
        return None
    rest = without(label, "downstream", "river", "station", "units", "value")
    if mentions(rest, "flows") and not without(rest, "flows"):
        return DOWNSTREAM_FLOW.role
    is_level = mentions(label, "water_level", "level", "tailwater")
    return DOWNSTREAM_LEVEL.role if is_level and not without(rest, "water_level", "level") else None


def has_numbers(heading: ColumnHeading) -> bool:
    return any(split_number(cell)[0] for cell in heading.sample[:20])
