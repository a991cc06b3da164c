"""The columns of a table that have a use, each with its role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.quantities import RAIN
from damcbr.telemetry.cells import looks_like_value
from damcbr.telemetry.columns.companions import flag_columns, with_units
from damcbr.telemetry.columns.labels import READINGS
from damcbr.telemetry.columns.long import LongColumns, Variables, long_columns, naming_variables, variables_in
from damcbr.telemetry.columns.measures import Cells, marks_in_sample
from damcbr.telemetry.columns.roles import Roles, assign_roles, named_columns
from damcbr.telemetry.dates.columns import date_columns, plain_iso_column
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.files.grid import CellKind, grid_of
from damcbr.telemetry.files.layout import ColumnHeading, Layout
from damcbr.telemetry.forecasts.labels import FORECAST_LABELS, forecast_labels
from damcbr.telemetry.forecasts.marks import is_question
from damcbr.telemetry.observations import SeriesKey
from damcbr.telemetry.options import DecimalMark, ReadOptions
from damcbr.telemetry.own_files import details_of_days, is_listing

_LABELS = ("date", *FORECAST_LABELS, "dam")


class RawTable(Protocol):
    """A file's grid, or a DataFrame."""

    @property
    def lines(self) -> np.ndarray: ...

    def columns(self, wanted: Mapping[int, CellKind], mark: DecimalMark) -> dict[int, pd.Series]: ...

    def written(self, row: int, position: int) -> str: ...


@dataclass(frozen=True, eq=False)
class Loaded:
    headings: Sequence[ColumnHeading]  # that a user may give a role
    roles: Roles
    options: ReadOptions
    columns: dict[int, pd.Series]
    mark: DecimalMark
    flags: dict[int, ColumnHeading]
    details: dict[ColumnHeading, SeriesKey] = field(default_factory=dict)
    variables: Variables | None = None

    def cells(self, rows: DatedRows, lines: np.ndarray, layout: Layout) -> dict[ColumnHeading, Cells]:
        """Of each column or variable that holds readings."""
        found, codes = {}, self.variables.codes[rows.places] if self.variables else np.empty(0)
        for heading in _readings(self.roles):
            own = rows.where(codes == self.variables.headings[heading]) if self.variables else rows
            flag, merged = self.flags.get(heading.position), layout.body.merged.get(heading.position)
            found[heading] = Cells(
                own,
                own.of(self.columns[heading.position]),
                None
                if heading.unit_at is None or self._is_overruled(heading)
                else own.of(self.columns[heading.unit_at]),
                own.of(self.columns[flag.position]).rename(flag.name) if flag else None,
                np.isin(lines[own.places], merged) if merged else None,
            )
        return found

    def _is_overruled(self, heading: ColumnHeading) -> bool:
        given = {"water_level": self.options.level_unit, RAIN.role: self.options.rain_unit}
        return any(unit and heading in self.roles.columns[role] for role, unit in given.items())


def headings_of(layout: Layout, options: ReadOptions) -> Sequence[ColumnHeading]:
    """Only a long file is read for them."""
    headings = with_units(layout.headings)
    if is_listing(layout.headings) or not (long := long_columns(headings, options)):
        return layout.headings
    wanted, mark = value_kinds([long.value], layout, options)
    columns = grid_of(layout).columns(wanted | _name_kinds(long), mark)
    return _offered(headings, long, variables_in(long, columns, options))


def load(table: RawTable, layout: Layout, options: ReadOptions, *, need_level: bool) -> Loaded:
    headings = with_units(layout.headings)
    if long := long_columns(headings, options):
        return _load_long(table, layout, headings, long, options, need_level)
    details = {} if options.columns else details_of_days(headings)
    declined = ((RAIN.role, ""),) if SeriesKey(RAIN.name) in details.values() else ()
    others = [heading for heading in headings if heading not in details]
    roles = assign_roles(others, options.with_columns(declined), need_level=need_level)
    flags = flag_columns(headings, _readings(roles))
    wanted, mark = value_kinds([*_readings(roles), *details], layout, options)
    wanted |= {flag.position: CellKind.NAMES for flag in flags.values()} | _label_kinds(roles.columns)
    remarks = _remarks(headings, roles.columns)
    columns = table.columns(dict.fromkeys(remarks, CellKind.VALUES) | wanted, mark)
    return Loaded(layout.headings, roles, options, columns, mark, flags, details)


def value_kinds(
    values: Sequence[ColumnHeading], layout: Layout, options: ReadOptions
) -> tuple[dict[int, CellKind], DecimalMark]:
    """pandas parses the numbers, unless it could take a thousands mark for the decimal one."""
    marks, separator = {options.decimal} if options.decimal else marks_in_sample(values), layout.body.separator
    is_sure = len(marks) == 1 or (not marks and separator != ";")
    is_sure &= marks != {"comma"} or separator != ","
    kinds = {heading.unit_at: CellKind.NAMES for heading in values if heading.unit_at is not None}
    for heading in values:
        is_plain = is_sure and all(map(looks_like_value, set(heading.sample[:20])))
        kinds[heading.position] = CellKind.NUMBERS if is_plain else CellKind.VALUES
    return kinds, "comma" if marks == {"comma"} else "point"


def _load_long(
    table: RawTable,
    layout: Layout,
    headings: list[ColumnHeading],
    long: LongColumns,
    options: ReadOptions,
    need_level: bool,
) -> Loaded:
    free = [heading for heading in headings if heading is not long.value and heading not in long.names]
    labels = named_columns(
        free, replace(options, columns=tuple(pair for pair in options.columns if pair[0] in _LABELS))
    )
    labels |= forecast_labels([each for each in free if not any(each in named for named in labels.values())], labels)
    taken = [heading for role in FORECAST_LABELS for heading in labels[role]]
    labels["date"] = labels.get("date") or date_columns([each for each in free if each not in taken])
    long = replace(long, station=next(iter(labels["dam"]), None)) if "dam" in labels else long
    labels["dam"] = [long.station] if long.station else []
    flags = flag_columns([*free, long.value], [long.value])
    wanted, mark = value_kinds([long.value], layout, options)
    wanted |= {flag.position: CellKind.NAMES for flag in flags.values()} | _name_kinds(long) | _label_kinds(labels)
    remarks = _remarks(free, labels)
    columns = table.columns(dict.fromkeys(remarks, CellKind.VALUES) | wanted, mark)
    variables = variables_in(long, columns, options)
    labels["dam"] = [] if variables.has_stations else labels["dam"]
    chosen = tuple((role, name) for role in _LABELS for name in [each.name for each in labels[role]] or [""])
    named = naming_variables(long, variables, options)
    usable = [*dict.fromkeys(heading for role in _LABELS for heading in labels[role]), *variables.headings]
    roles = assign_roles(usable, named.with_columns(chosen), need_level=need_level)
    if strange := [heading for heading in _readings(roles) if heading not in variables.headings]:
        raise InputError(f'"{strange[0].name}" is no variable of this file. Choose one of its variables.')
    return Loaded(_offered(headings, long, variables), roles, named, columns, mark, flags, variables=variables)


def _offered(headings: Sequence[ColumnHeading], long: LongColumns, variables: Variables) -> list[ColumnHeading]:
    names = {heading.name for heading in variables.headings}
    others = [each for each in headings if each is not long.value and each not in long.names and each.name not in names]
    return [*others, *variables.headings]


def _readings(roles: Roles) -> list[ColumnHeading]:
    return [heading for role in READINGS for heading in roles.columns[role]]


def _remarks(headings: Sequence[ColumnHeading], columns: dict[str, list[ColumnHeading]]) -> list[int]:
    """The positions of the columns with no role that hold words, start blank, or ask whether a row is a forecast."""
    free = [each for each in headings if not any(each in of_role for of_role in columns.values())]
    return [each.position for each in free if is_question(each) or not any(map(looks_like_value, each.sample[:20]))]


def _name_kinds(long: LongColumns) -> dict[int, CellKind]:
    return {heading.position: CellKind.NAMES for heading in (*long.names, long.station) if heading}


def _label_kinds(columns: dict[str, list[ColumnHeading]]) -> dict[int, CellKind]:
    kinds = {heading.position: CellKind.NAMES for role in ("dam", "lead", "member") for heading in columns[role]}
    kinds |= {heading.position: CellKind.TEXT for heading in columns["date"] + columns["issued"]}
    return kinds | dict.fromkeys(
        plain_iso_column(columns["date"]) + plain_iso_column(columns["issued"]), CellKind.ISO_DATES
    )
