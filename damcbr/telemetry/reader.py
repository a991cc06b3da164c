"""The steps from a file to an Export."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import FORECASTS, LEVEL, RAIN
from damcbr.telemetry.columns.measures import Measure, marks_in_sample, read_measures
from damcbr.telemetry.columns.roles import Roles, assign_roles
from damcbr.telemetry.columns.series_names import at_station
from damcbr.telemetry.dates.columns import plain_iso_column
from damcbr.telemetry.dates.rows import Rows, dated_rows, rows_of_dam
from damcbr.telemetry.export import Column, Export
from damcbr.telemetry.files.grid import grid_of
from damcbr.telemetry.files.layout import Layout, find_layout
from damcbr.telemetry.files.source import naming, text_of
from damcbr.telemetry.findings import Finding, by_day
from damcbr.telemetry.limits import MAX_FINDINGS
from damcbr.telemetry.observations import SeriesKey
from damcbr.telemetry.observing import Written, observe, observe_forecasts
from damcbr.telemetry.options import DETECT_ALL, ROLES, ReadOptions
from damcbr.telemetry.words import mentions


def headers_of(path: Path, options: ReadOptions = DETECT_ALL) -> tuple[str, ...]:
    """The names by which `options.columns` can refer to the file's columns."""
    with naming(path):
        return tuple(heading.name for heading in find_layout(text_of(path, options.sheet)).headings)


def read_file(path: Path, options: ReadOptions = DETECT_ALL, *, need_level: bool = True) -> Export:
    """Raises Question where the file can be read in several ways, and InputError where in none."""
    with naming(path):
        layout = find_layout(text_of(path, options.sheet))
        grid, layout = grid_of(layout), replace(layout, body="")  # the grid has it now; frees a copy of the file
        roles = assign_roles(layout.headings, options, need_level=need_level)
        columns = roles.columns
        used = {heading.position for headings in columns.values() for heading in headings}
        marks = {options.decimal} if options.decimal else marks_in_sample(columns)
        # pandas parses the numbers, unless it could take a thousands mark for the decimal one.
        is_sure = len(marks) == 1 or (not marks and layout.separator != ";")
        is_sure &= marks != {"comma"} or layout.separator != ","
        labels = columns["date"] + columns["issued"] + columns["dam"]
        as_text = {heading.position for heading in labels} if is_sure else used
        mark = "comma" if marks == {"comma"} else "point"
        table = grid.columns(used, as_text, mark, plain_iso_column(columns["date"]))  # type: ignore[arg-type]
        export = read_cells(table, layout, roles, options, grid.lines, grid.written)
        if need_level and SeriesKey(LEVEL.name) not in export.observations and not export.findings:
            raise InputError(f'The water level column "{columns[LEVEL.role][0].name}" is empty. Choose another one.')
        return replace(export, notices=(*grid.notices, *export.notices))


def read_cells(
    table: pd.DataFrame, layout: Layout, roles: Roles, options: ReadOptions, lines: np.ndarray, written: Written
) -> Export:
    """`table` has a column for each position that has a role, and `lines` numbers its rows."""
    columns, dam = roles.columns, options.dam
    for heading in columns["dam"]:
        # A totals row may say "Total" where the names are, so only rows with something for a date are asked.
        names = table[heading.position].where(table[[each.position for each in columns["date"]]].notna().any(axis=1))
        dam, is_own = rows_of_dam(names, heading, options.dam or None)
        table = table[is_own]
    rows = dated_rows(table, columns["date"], lines, options.date_order)
    issued = columns["issued"] and dated_rows(table, columns["issued"], lines, rows.order, are_repeated=True)
    if len(rows.places) < len(table) or (rows.places != table.index).any():
        table = table.loc[rows.places]
    measures, notices = read_measures(table, columns, layout, options)
    if all(measure.quantity is RAIN for measure in measures):
        station = options.station
        if dam and any(mentions(heading.name, "station") for heading in columns["dam"]):
            station, dam = station or dam, None
        measures = [replace(each, key=at_station(each.key, station)) for each in measures] if station else measures
    findings: list[Finding] = []
    if issued and (_looks_ahead(rows, issued) or any(role == "issued" for role, _ in options.columns)):
        measures = [measure for measure in measures if measure.quantity in FORECASTS]
        observations, skipped = observe_forecasts(measures, rows, issued)
        notices += skipped
    else:
        columns = columns | {"issued": []}
        observations, findings = observe(measures, rows, written)
    if len(findings) >= MAX_FINDINGS:
        notices.append(Notice(Code.FINDINGS_CUT_SHORT, count=MAX_FINDINGS))
    return Export(
        observations,
        by_day(findings),
        _columns_read(columns, measures),
        tuple(heading.name for heading in layout.headings),
        dam,
        (*roles.notices, *notices, *rows.notices),
        rows.order,
    )


def _looks_ahead(rows: Rows, issued: Rows) -> bool:
    """A bulletin is issued too, but about days that have come."""
    days_issued = pd.Series(issued.day, issued.places).reindex(rows.places)
    return bool((rows.day > days_issued.to_numpy()).any())


def _columns_read(columns: dict, measures: list[Measure]) -> tuple[Column, ...]:
    read = [Column(role, heading.name) for role in ("date", "issued", "dam") for heading in columns[role]]
    read += [Column(measure.quantity.role, measure.heading.name, measure.unit) for measure in measures]
    return tuple(sorted(read, key=lambda column: ROLES.index(column.role)))
