"""What the lines above and below a table say of its values."""

import re
from collections import defaultdict

from damcbr.quantities import INFLOW, LEVEL, MEASURED, OUTFLOW, RAIN, SPILL, Quantity
from damcbr.telemetry.units import base_of, size_of, units_in, unknown_unit
from damcbr.telemetry.words import is_word, mentions

_CLAUSES = re.compile(
    r"[;|，、]|,(?!\d)|\.(?:\s*$|\s(?=[A-Z][a-z]{3}))|\s(?:and|y|e|et|und|dan|và|и|-|–)\s|(?<=[)\]])\s"
)
# A number with its unit, unless it is a year or a part of the unit.
_NO_AMOUNT = r"0[.,]0*1\b|1/10+\b|1(?:[,.]?000)+\b|10[\^³⁴⁶⁸]|(?:19|20)\d\d\b"
_AMOUNT = re.compile(rf"(?<![\w.,/^])(?!{_NO_AMOUNT})\d[\d.,]*[\s-]*[^\W\d]+")
_FIGURE = re.compile(r"[)\]]\s*[:=,]+\s*(?!(?:19|20)\d\d\b)\d")  # as in "Elevation (ft): 620"


def stated_units(title: str) -> dict[Quantity, set[str]]:
    """By such lines as "Levels in feet; rain (mm)" or "Units: cm". "Crest 620 ft" states none."""
    stated = defaultdict(set)
    subjects: list[Quantity] = []
    for line in dict.fromkeys(title.split("\n")):
        subjects = subjects if mentions(line, "unit") else []
        is_settled = False
        for clause in _CLAUSES.split(line):
            if named := _quantities_in(clause):
                subjects, is_settled = [*([] if is_settled else subjects), *named], False
            is_other = mentions(clause, "datum") or (LEVEL in named and mentions(clause, "other_level"))
            units = [] if is_other or _FIGURE.search(line) else units_in(_without_lookalikes(clause))
            units += ["in"] if RAIN in subjects and re.search(r"\bin\.?\s*$", clause) else []
            # The words in the place of a flow's unit are passed on, so that they are asked about.
            flows = [each for each in subjects if each.unit == OUTFLOW.unit and not is_other]
            if flows and (unknown := unknown_unit(clause, OUTFLOW)) and not _FIGURE.search(line):
                for quantity in flows:
                    stated[quantity].add(unknown)
                units = []
            for unit in units:
                for quantity in subjects or (_usual_in(unit) if mentions(line, "unit") else []):
                    if size_of(unit, quantity):
                        stated[quantity].add(unit)
            is_settled |= bool(units)
    return stated


def subject_of(title: str) -> str:
    """The words that name what a grid holds, with their unit if it is stated, or ""."""
    for line in reversed(title.split("\n")):
        for clause in _CLAUSES.split(line):
            if quantities := _quantities_in(clause):
                units = stated_units(title)[quantities[0]]
                is_plain = len(quantities) == 1 and not mentions(clause, "cumulative", "derived", "forecast")
                is_plain &= quantities[0] is not LEVEL or not mentions(clause, "other_level")
                name = quantities[0].role if is_plain else re.sub(r"\b\d{4}\b", "", clause).strip()
                return f"{name} ({units.pop()})" if len(units) == 1 else name
    return ""


def _without_lookalikes(clause: str) -> str:
    """Less the figures, and the names of places such as Kaki Bukit."""
    *earlier, last = _AMOUNT.sub(" ", re.sub(r"(?i)\b[ap]\.m\b", " ", clause)).split() or [""]
    return " ".join([*(word for word in earlier if not (word.isalpha() and is_word(word, "also_places"))), last])


def _quantities_in(clause: str) -> list[Quantity]:
    named = [quantity for quantity in MEASURED if mentions(clause, quantity.role)]
    if mentions(clause, "level", "height") and not named:
        return [LEVEL]
    return named or ([INFLOW, OUTFLOW, SPILL] if mentions(clause, "flows") else [])


def _usual_in(unit: str) -> list[Quantity]:
    """What a unit is for, where nothing says so. Centimetres may be for the level or for the rain."""
    if base_of(unit) in ("m", "ft"):
        return [LEVEL]
    return [quantity for quantity in MEASURED if LEVEL.unit not in quantity.units and unit != "cm"]
