"""How a file names a unit: by a word of resources/cell_words.toml, with any multiple before it and any period after."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from damcbr.errors import InputError
from damcbr.quantities import FLOW_UNITS, LEVEL_UNITS, RAIN, VOLUME_UNITS, Quantity
from damcbr.telemetry.unit_sizes import converted
from damcbr.telemetry.words import around, cut_end, cut_start, fold, is_word, keys_mentioned, mentions, without

RATE_UNITS = {"mm/h": 1.0, "in/h": 25.4, "cm/h": 10.0, "mm/min": 60.0, "mm/s": 3600.0}  # in mm an hour
DAILY_UNITS = {"mm/day": 1.0, "in/day": 25.4}  # amounts on daily rows, and rates on others
_DEPTHS = {*LEVEL_UNITS, *RATE_UNITS, *DAILY_UNITS}
_VOLUMES = {*VOLUME_UNITS, "ft³", "l", "US gal", "imperial gal"}
_INCHES = re.compile(r"[(\[]in\.?[)\]]|\b(?:in|units?:?) in\b\.?\s*(?:$|[,;)])", re.IGNORECASE | re.MULTILINE)
BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]")
_SYMBOLS = {'"': "in", "″": "in", "'": "ft", "′": "ft", "V": "a sensor signal", "mA": "a sensor signal"}
_MULTIPLE = re.compile(r"^(10+|0\.0*1) ")
_POWER = re.compile(
    r"""(?<![\d.,])(?:
        (?:10\s?(?:\^|\*\*)|(?<![a-z])1[eE])\s?(?P<exponent>[-+]?\d)
        | 10(?P<raised>⁻?[¹²³⁴⁵⁶⁷⁸⁹])
        | 10\s?(?P<flattened>[3468])(?=\s?[mм]3)
        | 0[.,_](?P<decimals>0{0,3}1)
        | (?:1[/_]|(?=10+ths?\b))(?P<fraction>10{1,4})(?:ths?)?
        | (?<!/)(?:1|(?<!\d[ '’]))(?P<thousands>(?:[ ,.'’]?000){1,3})(?:'?s\b)?
        | ^\s*[x×]?\s*1(?P<tens>00?)(?!\d*\s?(?:min|h)|[\^*⁻¹²³⁴⁵⁶⁷⁸⁹])
    )(?![\d.,/]\d|\d)""",
    re.VERBOSE,
)
_CARET = re.compile(r"(?<=[^\W\d])(?:\^|\*\*)(?=\d)")
_BETWEEN_SCRIPTS = re.compile(r"(?<=[\u0e00-\u0e7f\u2e80-\ud7ff])(?=[a-zA-Z])")
_CUBED = re.compile(r"[a-z]\^?[3³](?!\d)")
_NO_METRES = re.compile(r"(?<![\d.])(?:5|10|15|30|60)m\b|(?<=[a-z][ _])m3(?=$| \()")  # "Rain 15m"; "rain_m3", a member
_SCALE = re.compile(r"(?:\bx|[×*]) ?10+\b|\b(?:in )?(?:tenths|hundredths|thousandths)\b", re.IGNORECASE)
_A_SECOND = re.compile(r"/\s*s(?:ec)?\b|\bs\^?[-⁻]")
# As in "Outflow, xyz", "Outflow in xyz", "Outflow XYZ" and "outflow_xyz_day".
_TAIL = re.compile(
    r"(?:(?:[,:]|\sin)\s+|(?<=[a-z])\s+(?=[A-Z]{3,4}\s*$|[a-z]{1,3} (?:s|h|d|day)\s*$))(\S+(?: \w{1,3})?)\s*$"
)
# A short last word that no tongue could say, as in "outflow_sfd".
_ABBREVIATION = re.compile(r"(?<=\s)[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{2,3}\s*$")
# The wrong code page makes a letter of the ³.
_GARBLED = re.compile(r"\b(?:ft[^\x00-\x7f³]|m[\u0370-\u1dff\u2e80-\uffff]).*")
_UNIT_LIKE = re.compile(r"\S*[^\W\d]\S?/[^\W\d]\S*|\S+ per \S+|\S*(?:cfs|gpm|cumec|cusec|[mt][3³])\S*", re.IGNORECASE)
_FIGURE = re.compile(r"^\s*\d[\d.,/]*\s*[^\W\d]+\W*$|(?:[×*/]|\bx)\s*\d+\s*$")  # "0.2 mm", "m x 100"
_CLOCK = re.compile(r"\b\d{1,2}:\d\d\b|\b\d{1,4}\s?(?:h|hrs?|hours?|mins?|minutes?|[ap]m)\b", re.IGNORECASE)
# Words that a header may hold in brackets, and that say nothing of its unit.
_NO_UNIT = (
    *("qualifier", "daily", "summary", "value", "unit", "name", "dam", "gates", "forecast", "cumulative", "clock"),
    *("water_level", "level", "rainfall", "inflow", "outflow", "spill", "storage", "flows", "month_names"),
)


@lru_cache(maxsize=4096)
def unit_in(text: str) -> str:
    """The unit that a header, a unit cell or the tail of a value names, or "". Brackets are believed first."""
    text = _NO_METRES.sub(" ", text) if mentions(text, "rainfall") else text
    bracketed = (_read(part, is_alone=True)[0] for part in reversed(BRACKETED.findall(text)))
    return next(filter(None, bracketed), "") or _read(text, is_alone=False)[0]


def is_unit(cell: str) -> bool:
    """Whether the cell holds a unit and nothing else."""
    unit, rest = _read(cell, is_alone=True)
    return bool(unit) and not rest


def units_in(text: str) -> list[str]:
    """All the units that some lines name. The metres in "m3/s" or the feet in "acre-feet" are not among them."""
    found = ["in"] if _INCHES.search(text) else []
    for line in dict.fromkeys(re.split(r"[\n;]|, ", text)):
        words = _words(line)
        while names := keys_mentioned(words, "units"):
            unit, words = _composed(words, names[0], is_alone=False)
            found.append(unit)
    return list(dict.fromkeys(found))


def unknown_unit(text: str, quantity: Quantity) -> str:
    """The part of a header that stands where a unit would, and is not one of the listed spellings; or ""."""
    unit, is_depth = unit_in(text), quantity.unit in LEVEL_UNITS
    parts = BRACKETED.findall(text)
    outside = BRACKETED.sub(" ", text).replace("_", " ")
    if quantity is RAIN and unit not in ("", "mm/s") and _A_SECOND.search(text):
        return text.strip()
    if is_depth:  # the other words in its brackets name a datum or a place
        figures = [part for part in parts if _FIGURE.search(part) and _read(part, is_alone=True)[0] and _rest(part)]
        unnamed = [] if unit else [part for part in parts if _rest(part) and not _is_name(part, quantity)]
        scales = _SCALE.findall(outside) if base_of(unit) == unit else []
        return next(iter(figures or unnamed or scales), "").strip()
    in_whole, others = _read(text, is_alone=False)
    if (in_whole not in ("", unit) or _has_multiple(others)) and unit and base_of(unit) == unit:  # "(1000) (m3)"
        return text.strip()
    if not unit and (mark := _GARBLED.search(outside) or _ABBREVIATION.search(outside)) and _rest(mark[0]):
        return mark[0].strip()
    if unit and size_of(unit, quantity) and parts:  # the other brackets may name a place
        parts = [part for part in parts if _read(part, is_alone=True)[0]]
    elif not unit and (tail := _TAIL.search(outside)) and (not tail[1].istitle() or _is_multiple(tail[1])):
        parts.append(tail[1])
    if not size_of(unit, quantity) or "/" in outside:
        parts += _UNIT_LIKE.findall(outside)
    return next((part.strip() for part in parts if _rest(part)), "")


def base_of(unit: str) -> str:
    """The unit without its multiple."""
    return _MULTIPLE.sub("", unit)


def known_units(quantity: Quantity) -> Mapping[str, float]:
    """The commonest units, each with its size in the one that is stored."""
    return {**quantity.units, **RATE_UNITS, **DAILY_UNITS} if quantity is RAIN else quantity.units


def size_of(unit: str, quantity: Quantity) -> float | None:
    """The unit's size in the one that is stored, or None if it is no unit of this quantity."""
    if size := known_units(quantity).get(unit):
        return size
    is_of_another = base_of(unit) in {*_DEPTHS, *FLOW_UNITS, *VOLUME_UNITS} and base_of(unit) not in quantity.units
    if not unit or quantity.is_count or is_of_another or unit.startswith("a "):
        return None
    return converted(unit, quantity.unit)


def chosen_unit(name: str | None, quantity: Quantity, subject: str) -> str:
    """The unit that the user gave in an option, in any spelling, or ""."""
    if not name:
        return ""
    unit = unknown_unit(f"({name})", quantity) or unit_in(f"({name})") or name
    if not size_of(unit, quantity):
        raise InputError(f'"{name}" is not a unit for {subject}. Give one such as: {", ".join(known_units(quantity))}.')
    return unit


@lru_cache(maxsize=4096)
def _read(text: str, *, is_alone: bool) -> tuple[str, str]:
    """The unit, and the other words. A unit `is_alone` in its brackets, where no name of a place is mistaken for it."""
    if symbol := _SYMBOLS.get(text.strip()):
        return symbol, ""
    said = _words(text).split() or [""]
    last = said[-1]
    kept = [
        word
        for word, after in pairwise(said)
        if is_alone or not is_word(word, "also_places") or is_word(after, "periods") or after == "per"
    ]
    words = " ".join([*kept, last])
    if names := keys_mentioned(words, "units"):
        return _composed(words, names[0], is_alone=is_alone)
    # Anywhere but at the end, "in" is the preposition.
    return _composed(f"{words}ch", "in", is_alone=is_alone) if last == "in" else ("", words)


def _words(text: str) -> str:
    """Folded, with each power of ten in words, which folding cannot garble."""

    def in_words(power: re.Match[str]) -> str:
        digits = power[power.lastgroup or 0]
        match power.lastgroup:
            case "decimals":
                exponent = -len(digits)
            case "fraction":
                exponent = -digits.count("0")
            case "thousands" | "tens":
                exponent = digits.count("0")
            case _:
                exponent = int(digits.translate(str.maketrans("⁻¹²³⁴⁵⁶⁷⁸⁹", "-123456789")))
        return (" tens " if exponent > 0 else " tenths ") * abs(exponent)

    return fold(_BETWEEN_SCRIPTS.sub(" ", _POWER.sub(in_words, _CARET.sub("", text[:200]))))


def _composed(words: str, name: str, *, is_alone: bool) -> tuple[str, str]:
    """The unit of this name with its multiple and its period, and the words that are left."""
    before, after = around(words, "units", name)
    exponent = 0
    while cut := cut_end(before, "multiples"):
        if name in _DEPTHS and int(cut[0]) > 0 and not is_alone:  # "Rain 1000 mm" is at station 1000
            break
        exponent, before = exponent + int(cut[0]), cut[1]
    if base_of(name) in _VOLUMES and (cut := cut_start(after.removeprefix("per "), "periods")):
        name, after = f"{name}/{cut[0]}", cut[1]
    while name not in _DEPTHS and (cut := cut_start(after.removeprefix("in "), "multiples")) and int(cut[0]) >= 0:
        exponent, after = exponent + int(cut[0]), cut[1]
    if multiple := _MULTIPLE.match(name):
        exponent, name = exponent + multiple[1].count("0"), base_of(name)
    if (exponent, name) == (6, "m³"):
        exponent, name = 0, "hm³"
    unit = f"{10.0**exponent:.{max(-exponent, 0)}f} {name}" if exponent else name
    return unit, f"{before} {after}".strip()


def _rest(part: str) -> str:
    """What a part in brackets says besides a unit, a time, a number of its own, and words that headers often hold."""
    unit, rest = _read(_CLOCK.sub(" ", part), is_alone=True)
    rest = without(" ".join(word for word in rest.split() if word != "in" or not unit), *_NO_UNIT)
    return "" if not unit and rest.isdigit() and not _CUBED.search(part) else rest


def _has_multiple(words: str) -> bool:
    return any(key != "0" for key in keys_mentioned(words, "multiples"))


def _is_multiple(text: str) -> bool:
    words = _words(text)
    return _has_multiple(words) and all(is_word(word, "multiples") for word in words.split())


def _is_name(part: str, quantity: Quantity) -> bool:
    """Rain stations have names of every kind, and dams those with a capital."""
    if "/" in part or _is_multiple(part) or is_word(part, "counts"):
        return False
    return not part.islower() or mentions(part, "station") if quantity is RAIN else part.strip()[:2].istitle()
