"""Columns that say something of another column: its unit, or a flag on each of its values."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import BY_ROLE
from damcbr.telemetry.cells import looks_like_date, looks_like_value, split_number
from damcbr.telemetry.columns.labels import has_numbers, role_of
from damcbr.telemetry.columns.values import Values, distinct_texts
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.units import is_unit, size_of, unit_in
from damcbr.telemetry.words import fold, is_word, mentions, without

_LEGEND = re.compile(r"([^\s,;:=(]{1,8})\s*(?:=|:|\s-\s)\s*([^,;:=\n]+?)(?=\s+\S+\s*[=:]|[,;\n]|$)")
_FRACTION = re.compile(r"\d[.,]\d*[1-9]")
_MOST_CODES = 12


def with_units(headings: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    """The other headings, each with the unit that a column of units gives it."""
    others = [heading for heading in headings if not _holds_units(heading)]
    for units in [heading for heading in headings if heading not in others]:
        first = next(filter(unit_in, units.sample), units.sample[0])
        valued = [each for each in others if _holds_values(each) and each.unit_at is None]
        fitting = [each for each in valued if _may_be_in(each, first)] or valued
        if owners := _named_by(units, valued, "unit") or _nearest(units, fitting):
            others = [
                replace(each, below=first, unit_cell=first, unit_at=units.position) if each in owners else each
                for each in others
            ]
    return others


def flag_columns(headings: Sequence[ColumnHeading], read: Sequence[ColumnHeading]) -> dict[int, ColumnHeading]:
    """By the position of each column that is read, the column that flags its values."""
    positions = {heading.position for heading in read}
    flags = [heading for heading in headings if heading.position not in positions and is_flag(heading)]
    valued = [heading for heading in headings if heading not in flags and _holds_values(heading)]
    found: dict[int, ColumnHeading] = {}
    for flag in flags:
        is_bare = len(re.sub(r"column|\d+", "", without(flag.name, "flag", "value", "name", "date")).strip()) < 2
        owners = _named_by(flag, valued, "flag") or (_nearest(flag, valued) if is_bare else [])
        is_among_values = bool(valued) and valued[0].position < flag.position < valued[-1].position
        if is_bare and len(flags) == 1 and not is_among_values:
            owners = valued  # it speaks of the whole row
        found = {owner.position: flag for owner in owners} | found
    return {position: flag for position, flag in found.items() if position in positions}


def is_flag(heading: ColumnHeading) -> bool:
    if any(map(looks_like_date, heading.sample[:1])):  # such as "valid time"
        return False
    codes = set(heading.sample)
    is_coded = len(codes) <= _MOST_CODES and not any(map(_FRACTION.search, codes))
    if mentions(heading.name, "flag"):
        return is_coded or not has_numbers(heading)
    verdicts = (len(code) > 1 and any(is_word(code, kind) for kind in ("good", "bad", "suspect")) for code in codes)
    return bool(codes) and is_coded and all(verdicts)


def without_flagged(values: Values, flags: pd.Series, header: str, title: str) -> tuple[Values, list[Notice]]:
    """What the file itself calls bad is set aside, and what it calls suspect is doubted."""
    codes, texts = distinct_texts(flags)
    legend = {code.strip("\"'"): meaning for code, meaning in _LEGEND.findall(title)}
    numbers, refused, doubted, unknown = values.numbers, dict(values.refused), {}, []
    for code, text in enumerate(text.removesuffix(".0") for text in texts):
        if (verdict := _verdict(legend.get(text, text), header)) == "good":
            continue
        rows = np.flatnonzero((codes == code) & ~np.isnan(numbers))
        if verdict == "bad":
            refused[Notice(Code.MARKED_BAD, flag=text)] = rows
            numbers = np.where(codes == code, np.nan, numbers)
        elif verdict == "suspect":
            doubted[Notice(Code.MARKED_SUSPECT, flag=text)] = rows
        elif len(rows):
            unknown.append(text)
    notices = [Notice(Code.UNKNOWN_FLAGS, flags=tuple(unknown), header=header)] if unknown else []
    return Values(numbers, refused, doubted), notices


def _verdict(flag: str, header: str) -> str | None:
    if is_word(flag, "yes") or is_word(flag, "no"):
        # Such a flag answers its header: "valid" or "error".
        if mentions(header, "bad") or mentions(header, "good"):
            return "bad" if mentions(header, "bad") == is_word(flag, "yes") else "good"
        return "good" if flag == "0" else None
    if not fold(flag) or (fold(flag).startswith("no ") and not mentions(flag, "good")):  # "no error"
        return "good"
    return next((kind for kind in ("bad", "suspect", "good") if mentions(flag, kind)), None)


def _holds_units(heading: ColumnHeading) -> bool:
    cells = set(heading.sample[:40])
    if not cells or looks_like_value(heading.sample[0]):
        return False
    if mentions(heading.name, "unit"):
        # A unit may also be a generator or an office, but such a column seldom says the same on every row.
        return any(map(unit_in, cells)) or (len(cells) == 1 and not any(map(str.isspace, heading.sample[0])))
    # M is also a flag, for a missing value.
    return all(is_unit(cell) and cell != "M" and not split_number(cell)[0] for cell in cells)


def _holds_values(heading: ColumnHeading) -> bool:
    if mentions(heading.name, "date", "time", "year", "month", "day", "dam", "variable", "flag"):
        return bool(role_of(heading)) and not mentions(heading.name, "flag")
    is_dated = any(map(looks_like_date, heading.sample[:1]))
    return bool(role_of(heading)) or mentions(heading.name, "value") or (has_numbers(heading) and not is_dated)


def _may_be_in(heading: ColumnHeading, unit: str) -> bool:
    role = role_of(heading)
    return not role or bool(size_of(unit_in(unit), BY_ROLE[role]))


def _named_by(companion: ColumnHeading, candidates: Sequence[ColumnHeading], kind: str) -> list[ColumnHeading]:
    """As "level_flag" names "Level (m)", or "WL quality" names "Water level"."""
    stem = without(companion.name, kind, "name", "units")
    if not stem:
        return []
    same = [each for each in candidates if without(each.name, "name", "units") == stem]
    within = [each for each in candidates if set(stem.split()) <= set(fold(each.name).split())]
    role = role_of(replace(companion, name=stem, below="", group=""))
    is_only_role = role and not without(stem, role, "level")
    return same or within or [each for each in candidates if is_only_role and role_of(each) == role]


def _nearest(companion: ColumnHeading, candidates: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    return [each for each in candidates if each.position < companion.position][-1:] or list(candidates[:1])
