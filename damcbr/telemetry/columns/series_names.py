"""Which series a column is: a station or a gate has the same name in every file, whatever its unit or letter case."""

import re
from collections import Counter
from collections.abc import Sequence

from damcbr.quantities import MAX_GATES, RAIN, Across, Quantity
from damcbr.telemetry.columns.labels import hours_covered, label_of, unit_of, without_period
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.observations import Form, SeriesKey
from damcbr.telemetry.units import BRACKETED, DAILY_UNITS, RATE_UNITS, unit_in
from damcbr.telemetry.words import fold, mentions, without, without_key

_NUMBERED = re.compile(r"\b(\d+|[a-z])$")


def series_keys(quantity: Quantity, headings: Sequence[ColumnHeading]) -> list[SeriesKey]:
    if quantity.across is Across.ONE:
        return [SeriesKey(quantity.name)] * len(headings)
    keys = [_key(quantity, heading, is_alone=len(headings) == 1) for heading in headings]
    repeats, seen = Counter(keys), Counter[SeriesKey]()
    for place, key in enumerate(keys):
        seen[key] += 1
        if repeats[key] > 1:
            keys[place] = key._replace(name=f"{key.name}_{seen[key]}")
    return keys


def at_station(key: SeriesKey, station: str) -> SeriesKey:
    """For a file that names its station outside the header."""
    return key._replace(name=_joined(key.name, without(station, "rainfall") or fold(station)))


def gate_number(name: str) -> int | None:
    """The number, from 1, of the one gate that a header or a series names. Gate A is 1. None for any other name."""
    about = "gates", "gate_opening", "gate_travel", "gate_kind", "spill", "open"
    mark = without(name, *about)
    if re.fullmatch("[a-z]", mark):
        return ord(mark) - ord("a") + 1
    return int(mark) if re.fullmatch(r"\d{1,3}", mark) and 0 < int(mark) <= MAX_GATES else None


def gate_of(heading: ColumnHeading) -> int | None:
    """The number of the one gate that a column is about, or None."""
    return gate_number(_without_unit(heading))


def gate_key(quantity: Quantity, number: int) -> SeriesKey:
    """The series of one gate, as a header such as "Gate 2" names it."""
    return SeriesKey(quantity.name, _joined(quantity.name, str(number)))


def _key(quantity: Quantity, heading: ColumnHeading, *, is_alone: bool) -> SeriesKey:
    words = _without_unit(heading)
    if quantity is not RAIN:
        is_whole_dam = is_alone and not _NUMBERED.search(words) and not gate_of(heading)
        place = without(words, "gates", "gate_opening", "spill", "open")
        return SeriesKey(quantity.name, "" if is_whole_dam else _joined(quantity.name, place or words))
    form = Form.PLAIN
    if unit_of(heading) in (*RATE_UNITS, *DAILY_UNITS):
        words = without(without_key(fold(heading.name), "units", unit_of(heading)), "rate")
    if hours := hours_covered(heading):
        form = Form.DAY_SO_FAR if hours == 24 else form
        words = without_period(words)
    elif mentions(label_of(heading), "cumulative"):
        form = Form.CUMULATIVE
    return SeriesKey(RAIN.name, _joined(RAIN.name, without(words, "rainfall", "daily", "summary", "cumulative")), form)


def _without_unit(heading: ColumnHeading) -> str:
    name = BRACKETED.sub(lambda part: "" if unit_in(part[0]) else part[0], heading.name)
    words = fold(name).split()
    if unit_of(heading) and unit_in(name):
        while words and (words[-1] in ("in", "0", "01", "1") or unit_in(words[-1])):
            words.pop()
    return " ".join(words)


def _joined(start: str, words: str) -> str:
    return "_".join([start, *words.split()])
