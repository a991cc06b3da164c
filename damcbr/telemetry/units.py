"""Units: how a file names them, and their factors to metres, millimetres and m³/s."""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

from damcbr.errors import InputError
from damcbr.telemetry.words import fold, is_word, keys_mentioned

LEVEL_UNITS: Mapping[str, float] = MappingProxyType({"m": 1.0, "ft": 0.3048, "cm": 0.01, "mm": 0.001, "in": 0.0254})
RAIN_UNITS: Mapping[str, float] = MappingProxyType({"mm": 1.0, "in": 25.4, "cm": 10.0, "0.1 mm": 0.1})
INFLOW_UNITS: Mapping[str, float] = MappingProxyType(
    {"m³/s": 1.0, "ft³/s": 0.3048**3, "l/s": 0.001, "ML/day": 1e3 / 86_400, "hm³/day": 1e6 / 86_400}
)
UNITS_OF_ROLE = {"water_level": LEVEL_UNITS, "rule_curve": LEVEL_UNITS, "rainfall": RAIN_UNITS, "inflow": INFLOW_UNITS}

_BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]")
_SYMBOLS = {'"': "in", "″": "in", "'": "ft", "′": "ft", "V": "a sensor signal", "mA": "a sensor signal"}


@lru_cache(maxsize=4096)
def unit_in(text: str) -> str:
    """The unit that a header, a unit cell or the tail of a value names, or "". Brackets are believed first."""
    for part in (*reversed(_BRACKETED.findall(text)), text):
        if symbol := _SYMBOLS.get(part.strip()):
            return symbol
        *earlier, last = fold(part).split() or [""]
        words = [word for word in earlier if part != text or not is_word(word, "also_places")]
        if names := keys_mentioned(" ".join([*words, last]), "units"):
            return names[0]
        # Anywhere but at the end, "in" is the preposition.
        if last == "in":
            return "in"
    return ""


def chosen_unit(name: str | None, known: Mapping[str, float], flag: str) -> str:
    """The unit that the user gave in an option, in any spelling, or ""."""
    if not name:
        return ""
    if (unit := unit_in(name)) not in known:
        raise InputError(f'"{name}" is not a unit for {flag}. Give one of: {", ".join(known)}.')
    return unit
