"""The steps from a file to an Export."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.quantities import FORECASTS, LEVEL, RAIN
from damcbr.telemetry.columns.labels import READINGS
from damcbr.telemetry.columns.measures import Measure, plain_measure, read_measures
from damcbr.telemetry.columns.series_names import at_station
from damcbr.telemetry.dates.resets import clock_reset
from damcbr.telemetry.dates.rows import DatedRows, dated_rows, rows_of_dam
from damcbr.telemetry.dates.zone_names import name_in
from damcbr.telemetry.export import Column, Export
from damcbr.telemetry.fews import joined, names_of, tables_of, variables_of
from damcbr.telemetry.files.across import unfolded_rows
from damcbr.telemetry.files.grid import CellKind, grid_of
from damcbr.telemetry.files.layout import ColumnHeading, Layout, find_layout
from damcbr.telemetry.files.pi_xml import is_pi_xml, series_in
from damcbr.telemetry.files.source import content_of, doubting_code_page, naming, text_in
from damcbr.telemetry.files.text import Text
from damcbr.telemetry.files.yearbook import unfolded
from damcbr.telemetry.findings import Finding, by_day
from damcbr.telemetry.forecasts.across import with_leads_down
from damcbr.telemetry.forecasts.labels import FORECAST_LABELS, names_a_time
from damcbr.telemetry.forecasts.leads import by_lead
from damcbr.telemetry.forecasts.marks import marked_rows, refuse_titled_forecast, without_forecasts
from damcbr.telemetry.forecasts.reading import Issues, forecast_rows, listed_forecasts, read_forecasts
from damcbr.telemetry.forecasts.titled import with_titled_issue
from damcbr.telemetry.limits import MAX_FINDINGS
from damcbr.telemetry.loading import Loaded, RawTable, headings_of, load, value_kinds
from damcbr.telemetry.observations import SeriesKey
from damcbr.telemetry.observing import observe
from damcbr.telemetry.options import DETECT_ALL, ROLES, ReadOptions
from damcbr.telemetry.own_files import is_listing, listed_measures
from damcbr.telemetry.words import mentions


def headers_of(path: Path, options: ReadOptions = DETECT_ALL) -> tuple[str, ...]:
    """The names by which `options.columns` can refer to the file's columns, or to its variables."""
    with naming(path):
        if is_pi_xml(content := content_of(path)):
            return names_of(variables_of(series_in(content)))
        layout = _layout_of(text_in(content, options.sheet, options.encoding), options)
        return tuple(heading.name for heading in headings_of(layout, options))


def roles_of(path: Path, options: ReadOptions = DETECT_ALL) -> tuple[Column, ...]:
    """What the columns of a table hold. Their dates and values are not read, so they raise no question."""
    with naming(path):
        layout = _layout_of(text_in(content_of(path), options.sheet, options.encoding), options)
        roles = load(grid_of(layout), layout, options, need_level=False).roles.columns
    return tuple(Column(role, heading.name) for role, headings in roles.items() for heading in headings)


def read_file(path: Path, options: ReadOptions = DETECT_ALL, *, need_level: bool = True) -> Export:
    """Raises Question where the file can be read in several ways, and InputError where in none."""
    with naming(path):
        if is_pi_xml(content := content_of(path)):
            return _read_pi_xml(content, options, need_level)
        text = text_in(content, options.sheet, options.encoding)
    del content  # the text is a copy, and may be large
    with naming(path), doubting_code_page(text):
        layout = _layout_of(text, options)
        grid = grid_of(layout)
        export = read_cells(grid, layout, options, need_level=need_level)
    notices = (*grid.notices, *export.notices)
    if text.code_page and any(not header.isascii() for header in _named_in(notices)):
        notices += (Notice(Code.CODE_PAGE_GUESSED, encoding=text.code_page),)
    return replace(export, notices=notices)


def read_cells(
    table: RawTable, layout: Layout, options: ReadOptions, *, need_level: bool, timed: bool = False
) -> Export:
    is_own = is_listing(layout.headings) and not options.columns
    export = _read_listing(table, layout, options) if is_own else _read(table, layout, options, need_level, timed)
    if need_level and SeriesKey(LEVEL.name) not in export.observations and not export.findings:
        name = next((column.header for column in export.columns if column.role == LEVEL.role), LEVEL.role)
        raise InputError(_('The water level column "{name}" is empty. Choose another one.').format(name=name))
    if len(export.findings) < MAX_FINDINGS:
        return export
    return replace(export, notices=(*export.notices, Notice(Code.FINDINGS_CUT_SHORT, count=MAX_FINDINGS)))


def _layout_of(text: Text, options: ReadOptions) -> Layout:
    return with_titled_issue(find_layout(unfolded_rows(with_leads_down(unfolded(text, options.year)))))


def _read(table: RawTable, layout: Layout, options: ReadOptions, need_level: bool, timed: bool) -> Export:
    loaded = load(table, layout, options, need_level=need_level)
    columns, options = loaded.roles.columns, loaded.options
    dam, of_dam = _of_dam(loaded)
    rows, issues = _rows_and_issues(loaded, of_dam, table.lines, timed, layout.title)
    rows, issues, marked = _sorted_out(loaded, rows, issues, table.lines, layout)
    if not issues:
        columns = columns | {role: [] for role in FORECAST_LABELS}
    elif need_level:
        raise InputError(_("The file holds a forecast, and no readings. Import it into a project."))
    measures, notices = read_measures(loaded.cells(rows, table.lines, layout), columns, layout, options)
    for heading, key in loaded.details.items():
        cells = rows.of(loaded.columns[heading.position])
        measures.append(plain_measure(key, heading, cells, rows, options.decimal or loaded.mark))
    if all(measure.quantity is RAIN for measure in measures):
        station = options.station
        if dam and any(mentions(heading.name, "station") for heading in columns["dam"]):
            station, dam = station or dam, None
        measures = [replace(each, key=at_station(each.key, station)) for each in measures] if station else measures
    findings: list[Finding] = []
    if issues:
        measures = [measure for measure in measures if measure.quantity in FORECASTS]
        observations, skipped = read_forecasts(measures, issues, is_rain_named=RAIN.role in dict(options.columns))
        notices += skipped
    else:
        observations, findings = observe(measures, table.written)
        notices += [] if loaded.variables else clock_reset(rows, table.lines)
    notices += _not_read(loaded, columns, measures, [*loaded.roles.notices, *notices])
    return Export(
        observations,
        by_day(findings),
        _columns_read(columns, measures),
        tuple(heading.name for heading in loaded.headings),
        dam,
        tuple(dict.fromkeys((*loaded.roles.notices, *notices, *marked, *rows.notices))),
        rows.order,
        rows.clocks,
    )


def _read_pi_xml(content: bytes, options: ReadOptions, need_level: bool) -> Export:
    variables, exports = variables_of(series_in(content)), []
    for text, of_table in tables_of(variables, options, need_level=need_level):
        layout = find_layout(text)
        exports.append(read_cells(grid_of(layout), layout, of_table, need_level=False, timed=True))
    export = joined(exports, variables)
    if need_level and SeriesKey(LEVEL.name) not in export.observations:
        raise InputError(_("The series of the water level has no value. Choose another one."))
    return export


def _read_listing(table: RawTable, layout: Layout, options: ReadOptions) -> Export:
    named = {heading.name: heading for heading in layout.headings}
    wanted, mark = value_kinds([named["value"]], layout, options)
    wanted |= {named[name].position: CellKind.NAMES for name in ("quantity", "series", "form") if name in named}
    wanted |= {named[name].position: CellKind.TEXT for name in ("time", "issued") if name in named}
    columns = table.columns(wanted, mark)
    measures = listed_measures(layout.headings, columns, table.lines, replace(options, decimal=mark))
    observations, findings = observe([each for each in measures if not each.quantity.forecast_of], table.written)
    forecasts = [replace(each, quantity=each.quantity.forecast_of) for each in measures if each.quantity.forecast_of]
    if forecasts and "issued" in named:
        issued = dated_rows(columns, [named["issued"]], table.lines, options.date_order, are_repeated=True)
        observations |= listed_forecasts(forecasts, Issues(issued))
    notices = measures[0].rows.notices
    return Export(observations, by_day(findings), (Column("date", "time"),), tuple(named), notices=notices)


def _of_dam(loaded: Loaded) -> tuple[str | None, dict[int, pd.Series]]:
    """The dam's name, and the columns with only its rows."""
    roles, columns = loaded.roles.columns, loaded.columns
    for heading in roles["dam"]:
        # A totals row may say "Total" where the names are, so only rows with something for a date are asked.
        is_dated = np.any([columns[each.position].notna() for each in roles["date"]], axis=0)
        dam, is_own = rows_of_dam(columns[heading.position].where(is_dated), heading, loaded.options.dam or None)
        return dam, columns if is_own.all() else {position: cells[is_own] for position, cells in columns.items()}
    return loaded.options.dam, columns


def _rows_and_issues(
    loaded: Loaded, cells: dict[int, pd.Series], lines: np.ndarray, timed: bool, title: str
) -> tuple[DatedRows, Issues | None]:
    """The rows at the times that they are for and, if they say when they were issued, their issues."""
    columns, options = loaded.roles.columns, loaded.options
    timed |= bool(columns["issued"]) and not columns[LEVEL.role] and names_a_time(columns["date"][0])
    are_repeated = bool(columns["issued"]) and not columns[LEVEL.role]
    zones = next(
        (
            cells.get(each.position)
            for each in loaded.headings
            if mentions(each.name, "time_zone") and name_in("".join(each.sample[:1]))
        ),
        None,
    )
    notes = _about_times(loaded, title)
    dated = partial(dated_rows, cells, lines=lines, time_zone=options.time_zone, notes=notes, zones=zones)
    rows = dated(columns["date"], order=options.date_order, are_repeated=are_repeated, timed=timed)
    if not columns["issued"]:
        return rows, None
    if columns["lead"] and columns["date"] == columns["issued"]:
        lead = columns["lead"][0]
        rows, issued = by_lead(rows, columns["date"][0], lead, loaded.columns[lead.position])
    else:
        issued = dated(columns["issued"], order=rows.order, are_repeated=True, timed=bool(rows.clocks))
    members = next((loaded.columns[heading.position] for heading in columns["member"]), None)
    used = {heading.name for headings in columns.values() for heading in headings}
    return rows, Issues(issued, members, tuple(each.name for each in loaded.headings if each.name not in used))


def _about_times(loaded: Loaded, title: str) -> str:
    """The title, the headers of the rain, and a column that gives every row the same time zone, each as a line."""
    zones = [each for each in loaded.headings if mentions(each.name, "time_zone") and len(set(each.sample)) == 1]
    rain = [each.name for each in loaded.roles.columns[RAIN.role]]
    return "\n".join([title, *rain, *(f"{each.name} {each.sample[0]}" for each in zones)])


def _sorted_out(
    loaded: Loaded, rows: DatedRows, issues: Issues | None, lines: np.ndarray, layout: Layout
) -> tuple[DatedRows, Issues | None, list[Notice]]:
    """A forecast's rows and issues; or the rows that are readings, with a notice of any that are not."""
    has_level, is_forecast = bool(loaded.roles.columns[LEVEL.role]), np.zeros(len(rows.places), bool)
    if issues:
        is_forecast = forecast_rows(rows, issues, has_level=has_level)
        if is_forecast.all() or any(role == "issued" and header for role, header in loaded.options.columns):
            return rows, issues, []
    if not has_level:
        refuse_titled_forecast(layout.title)
    names = [heading.position for heading in loaded.roles.columns["dam"]]
    cells = {position: column for position, column in loaded.columns.items() if position not in names}
    rows, notices = without_forecasts(
        rows, is_forecast | marked_rows(rows, cells, lines, layout, loaded.options.marked_rows), lines
    )
    return rows, None, notices


def _named_in(notices: Iterable[Notice]) -> set[str]:
    """The headers of the columns that these notices say were left out."""
    left_out = [notice.values for notice in notices]
    return {header for values in left_out for header in values.get("headers", [values.get("header", "")])}


def _not_read(
    loaded: Loaded, columns: dict[str, list[ColumnHeading]], measures: list[Measure], notices: list[Notice]
) -> list[Notice]:
    """A notice that names each column that had no use, unless one of `notices` does."""
    labels = [heading for role, headings in columns.items() if role not in READINGS for heading in headings]
    used = [*labels, *(measure.heading for measure in measures), *loaded.flags.values()]
    named, units = _named_in(notices) | {heading.name for heading in used}, {heading.unit_at for heading in used}
    # In a long file a variable has no column of its own, and its station is a part of its name.
    offered = loaded.variables.headings if loaded.variables and loaded.variables.has_stations else loaded.headings
    unread = tuple(each.name for each in offered if each.name not in named and each.position not in units)
    return [Notice(Code.NOT_READ, headers=unread)] if unread else []


def _columns_read(columns: dict[str, list[ColumnHeading]], measures: list[Measure]) -> tuple[Column, ...]:
    roles = {heading: role for role in ("date", *FORECAST_LABELS, "dam") for heading in columns[role]}
    read = [Column(role, heading.name) for heading, role in roles.items()]
    read += [
        Column(each.quantity.role, each.heading.name, each.unit, each.is_unit_assumed)
        for each in measures
        if each.key.is_reading
    ]
    return tuple(sorted(read, key=lambda column: ROLES.index(column.role)))
