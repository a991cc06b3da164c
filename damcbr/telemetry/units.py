"""How a file names a unit."""

import re
from collections.abc import Mapping
from functools import lru_cache

from damcbr.errors import InputError
from damcbr.quantities import RAIN, Quantity
from damcbr.telemetry.words import fold, is_word, keys_mentioned, without_key

RATE_UNITS = {"mm/h": 1.0, "in/h": 25.4, "cm/h": 10.0, "mm/min": 60.0}  # in mm an hour
DAILY_UNITS = {"mm/day": 1.0, "in/day": 25.4}  # amounts on daily rows, and rates on others
_INCHES = re.compile(r"[(\[]in\.?[)\]]|\b(?:in|units?:?) in\b\.?\s*(?:$|[,;)])", re.IGNORECASE | re.MULTILINE)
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


def units_in(text: str) -> list[str]:
    """All the units that some lines name. The metres in "m3/s" or the feet in "acre-feet" are not among them."""
    found = ["in"] if _INCHES.search(text) else []
    for line in dict.fromkeys(re.split(r"[\n;]|, ", text)):
        while names := keys_mentioned(line, "units"):
            found.append(names[0])
            line = without_key(line, "units", names[0])
    return list(dict.fromkeys(found))


def known_units(quantity: Quantity) -> Mapping[str, float]:
    return {**quantity.units, **RATE_UNITS, **DAILY_UNITS} if quantity is RAIN else quantity.units


def chosen_unit(name: str | None, known: Mapping[str, float], flag: str) -> str:
    """The unit that the user gave in an option, in any spelling, or ""."""
    if not name:
        return ""
    if (unit := unit_in(name)) not in known:
        raise InputError(f'"{name}" is not a unit for {flag}. Give one of: {", ".join(known)}.')
    return unit
