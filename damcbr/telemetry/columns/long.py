"""Long files, which have a row for each variable. Each variable becomes a column of its own, at its own times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.quantities import LEVEL, RAIN
from damcbr.telemetry.cells import looks_like_date, looks_like_value
from damcbr.telemetry.columns.companions import is_flag
from damcbr.telemetry.columns.labels import READINGS, has_numbers, role_of
from damcbr.telemetry.columns.roles import dam_column
from damcbr.telemetry.columns.values import distinct_texts, sample_of
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.limits import MAX_COLUMNS
from damcbr.telemetry.options import ReadOptions
from damcbr.telemetry.units import BRACKETED
from damcbr.telemetry.words import fold, mentions, without

_SAMPLE = 40


@dataclass(frozen=True)
class LongColumns:
    value: ColumnHeading
    names: list[ColumnHeading]  # together they name a row's variable
    station: ColumnHeading | None


@dataclass(frozen=True, eq=False)
class Variables:
    codes: np.ndarray  # each row's variable
    headings: dict[ColumnHeading, int]
    has_stations: bool  # their names are in those of the variables, and are not those of dams


def long_columns(headings: Sequence[ColumnHeading], options: ReadOptions) -> LongColumns | None:
    """None for a file with a column for each variable."""
    station = next(iter(dam_column(headings)), None)
    readings = [heading for heading in headings if role_of(heading) and has_numbers(heading)]
    others = [each for each in headings if each is not station and each not in readings and not is_flag(each)]
    in_words = [each for each in others if each.sample and not any(map(looks_like_value, each.sample[:_SAMPLE]))]
    in_words = [each for each in in_words if not mentions(each.name, "remark")]
    by_cells = [each for each in in_words if any(_role_of_name(cell, options) for cell in set(each.sample))]
    named = {fold(header) for _, header in options.columns}
    by_header = [each for each in others if mentions(each.name, "variable") and each.sample]
    names = [each for each in by_header if each in by_cells] or by_cells
    names = (names or [each for each in by_header if each in in_words] or by_header)[:1]
    values = [each for each in others if each not in names and _is_value(each)]
    if readings and not (by_cells and values):
        is_of_stations = station and mentions(station.name, "station") and not options.dam and not options.station
        is_rain_alone = len(readings) == 1 and role_of(readings[0]) == RAIN.role
        are_named = any(role != RAIN.role for role, _ in options.columns if role in (*READINGS, "dam"))
        return LongColumns(readings[0], [], station) if is_of_stations and is_rain_alone and not are_named else None
    if by_cells and not values:  # unless the user says what the column holds: the words may be mere remarks
        values = [each for each in others if has_numbers(each) and not _is_label(each)]
        values = (
            [] if any(fold(each.name) in named and not _is_label(each) for each in others if each.sample) else values
        )
    if not names or len(values) != 1 or (not by_cells and fold(values[0].name) in named):
        return None
    return LongColumns(values[0], names + [each for each in in_words if mentions(each.name, "statistic")], station)


def variables_in(long: LongColumns, table: dict[int, pd.Series], options: ReadOptions) -> Variables:
    count = len(table[long.value.position])
    codes, names = np.zeros(count, np.int16), [""] if long.names else [long.value.name]
    for heading in long.names:
        codes, names = _joined(codes, names, table[heading.position])
    has_stations = False
    if long.station and not options.dam:
        # With levels at only one of them, the others are the stations of its catchment.
        with_level = np.array([_role_of_name(name, options) == LEVEL.role for name in names])[codes]
        stations = table[long.station.position]
        has_rain = any(_role_of_name(name, options) == RAIN.role for name in names)
        has_stations = has_rain and stations.nunique() > 1 and stations[with_level].nunique() <= 1
        if has_stations:
            is_rain = np.array([_role_of_name(name, options) == RAIN.role for name in names])[codes]
            codes, names = _joined(codes, names, stations.where(is_rain))
    by_variable, counts = np.argsort(codes, kind="stable"), np.bincount(codes, minlength=len(names))
    starts, headings = np.cumsum(counts) - counts, {}
    for code in sorted(np.flatnonzero(counts).tolist(), key=lambda code: by_variable[starts[code]]):
        rows = by_variable[starts[code] : starts[code] + min(counts[code], 10 * _SAMPLE)]
        units = () if long.value.unit_at is None else sample_of(table[long.value.unit_at].array.take(rows), 1)
        below = "".join(units) if long.value.unit_at is not None else _unit_of_values(long)
        sample = sample_of(table[long.value.position].array.take(rows), _SAMPLE)
        name, cell = (
            names[code] or "no name",
            "".join(units) if long.value.unit_at is not None else long.value.unit_cell,
        )
        headings[replace(long.value, name=name, group="", below=below, unit_cell=cell, sample=sample)] = code
    return Variables(codes, headings, has_stations)


def naming_variables(long: LongColumns, variables: Variables, options: ReadOptions) -> ReadOptions:
    """The column of values stands for its variable, if it has only one. A variable stands for all its stations."""
    names, pairs = [heading.name for heading in variables.headings], []
    for role, header in options.columns:
        meant = [name for name in names if variables.has_stations and fold(name).startswith(f"{fold(header)} ")]
        if len(names) == 1 and fold(header) == fold(long.value.name):
            meant = names
        pairs += [(role, name) for name in meant] if header and header not in names and meant else [(role, header)]
    return replace(options, columns=tuple(pairs))


def _joined(codes: np.ndarray, names: list[str], cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's name so far, with one more cell. Spellings that fold alike are one name."""
    own, texts = distinct_texts(cells)
    texts, size = ["", *texts], len(texts) + 1
    pairs, distinct = (
        pd.factorize(codes.astype(np.int64) * size + own + 1) if len(names) > 1 else (own + 1, range(size))
    )
    joined = [f"{names[pair // size]} {texts[pair % size]}".strip() for pair in distinct[: 2 * MAX_COLUMNS]]
    if len(joined) > MAX_COLUMNS + 1:
        raise InputError(f"The file has more than the limit of {MAX_COLUMNS:,} variables. Export fewer.")
    firsts = {fold(name): place for place, name in reversed([*enumerate(joined)])}
    return np.array([firsts[fold(name)] for name in joined], np.int16)[pairs], joined


def _role_of_name(name: str, options: ReadOptions | None = None) -> str | None:
    named = (role for role, header in (options.columns if options else ()) if header and fold(header) == fold(name))
    return next(named, None) or role_of(ColumnHeading(0, name, "", "", ()))


def _unit_of_values(long: LongColumns) -> str:
    """As in "Value (ft)"."""
    if long.value.below or not long.names:
        return long.value.below
    bracketed = BRACKETED.search(long.value.name)
    return bracketed[0] if bracketed else without(long.value.name, "value")


def _is_value(heading: ColumnHeading) -> bool:
    rest = without(BRACKETED.sub(" ", heading.name), "value", "units", "summary", "variable")
    return mentions(heading.name, "value") and not rest and not any(map(looks_like_date, heading.sample[:1]))


def _is_label(heading: ColumnHeading) -> bool:
    is_named = mentions(heading.name, "date", "time", "year", "month", "day", "minute", "name", "variable", "dam")
    return is_named or looks_like_date(heading.sample[0])
