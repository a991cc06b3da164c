"""The sizes of the rarer units, from Pint. It takes half a second to load, so the commonest units do without it."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pint import UnitRegistry

# Pint evaluates what it is given, so it gets a multiple and up to four words, each with a power of one digit at most.
_WORD = r"[A-Za-z_]{1,30}(?:\^?-?[1-3]|⁻?[¹²³])?"
_EXPRESSION = re.compile(rf"(?P<multiple>10+ |0\.0*1 )?(?P<words>{_WORD}(?:(?: ?[/·] ?| ){_WORD}){{0,3}})")
_BARE_POWER = re.compile(r"(?<=[a-z])(?=-?\d)")
# To Pint "pm" is a picometre, "points" are a printer's, and "kft3" is a cube of 1,000 feet. In a header they are not.
_OF_WATER = re.compile(
    r"(milli|centi|deci|deca|hecto|kilo)?meter|(hecto|kilo|mega|giga|tera)?(liter|gallon|imperial_gallon|acre_foot)"
    r"|(cubic_)?(foot|yard)|inch|acre|acre_feet|hectare|TMC|second|minute|hour|day|week"
)
_PINT_NAMES = {"acre-ft": "acre_foot", "US gal": "gallon", "imperial gal": "imperial_gallon"}


@lru_cache(maxsize=256)
def converted(unit: str, stored: str) -> float | None:
    """One of `unit` in `stored`, or None if Pint does not know it as a unit of that kind."""
    from pint import PintError

    for ours, theirs in _PINT_NAMES.items():
        unit = unit.replace(ours, theirs)
    if not (parts := _EXPRESSION.fullmatch(unit)):
        return None
    try:
        one = _registry().Quantity(1.0, _BARE_POWER.sub("^", parts["words"]))
        size = one.m_as(stored)
    except (PintError, ValueError):
        return None
    if not all(_OF_WATER.fullmatch(name) for name, _ in one.unit_items()):
        return None
    return float(parts["multiple"] or 1) * size


@cache
def _registry() -> "UnitRegistry":
    from pint import UnitRegistry

    registry: UnitRegistry = UnitRegistry()
    registry.define("TMC = 1e9 * foot ** 3")
    return registry
