"""How a file names a unit."""

import re
from collections.abc import Mapping
from functools import lru_cache

from damcbr.errors import InputError
from damcbr.telemetry.words import fold, is_word, keys_mentioned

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
