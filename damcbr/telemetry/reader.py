"""The steps from a file to an Export."""

from dataclasses import replace
from pathlib import Path

from damcbr.errors import InputError
from damcbr.telemetry.columns.measures import marks_in_sample, read_measures
from damcbr.telemetry.columns.roles import assign_roles
from damcbr.telemetry.daily import daily_table
from damcbr.telemetry.dates.columns import plain_iso_column
from damcbr.telemetry.dates.rows import dated_rows, rows_of_dam
from damcbr.telemetry.export import Column, Export
from damcbr.telemetry.files.grid import grid_of
from damcbr.telemetry.files.layout import find_layout
from damcbr.telemetry.files.source import naming, text_of
from damcbr.telemetry.options import ROLES, ReadOptions

_DETECT_ALL = ReadOptions()


def headers_of(path: Path, options: ReadOptions = _DETECT_ALL) -> tuple[str, ...]:
    """The names by which `options.columns` can refer to the file's columns."""
    with naming(path):
        return tuple(heading.name for heading in find_layout(text_of(path, options.sheet)).headings)


def read_file(path: Path, options: ReadOptions = _DETECT_ALL, *, need_level: bool = True) -> Export:
    """Raises Question where the file can be read in several ways, and InputError where in none."""
    with naming(path):
        return _read(path, options, need_level)


def _read(path: Path, options: ReadOptions, need_level: bool) -> Export:
    layout = find_layout(text_of(path, options.sheet))
    grid, layout = grid_of(layout), replace(layout, body="")  # the grid has it now; frees a copy of the file
    roles = assign_roles(layout.headings, options, need_level=need_level)
    columns = roles.columns
    used = {heading.position for headings in columns.values() for heading in headings}
    marks = {options.decimal} if options.decimal else marks_in_sample(columns)
    # pandas parses the numbers, unless it could take a thousands mark for the decimal one.
    is_sure = len(marks) == 1 or (not marks and layout.separator != ";")
    is_sure &= marks != {"comma"} or layout.separator != ","
    as_text = {heading.position for heading in columns["date"] + columns["dam"]} if is_sure else used
    table = grid.columns(used, as_text, "comma" if marks == {"comma"} else "point", plain_iso_column(columns["date"]))

    dam = options.dam
    for heading in columns["dam"]:
        # A totals row may say "Total" where the names are, so only rows with something for a date are asked.
        names = table[heading.position].where(table[[each.position for each in columns["date"]]].notna().any(axis=1))
        dam, is_own = rows_of_dam(names, heading, options.dam or None)
        table = table[is_own]
    rows = dated_rows(table, columns["date"], grid.lines, options.date_order)
    if len(rows.places) < len(table) or (rows.places != table.index).any():
        table = table.loc[rows.places]
    measures, left_out = read_measures(table, columns, layout, options)
    daily = daily_table(measures, rows, grid)
    if need_level and daily.days["level"].isna().all() and not daily.findings:
        raise InputError(f'The water level column "{columns["water_level"][0].name}" is empty. Choose another one.')

    read = [Column(role, heading.name) for role in ("date", "dam") for heading in columns[role]]
    read += [Column(measure.role, measure.heading.name, measure.unit) for measure in measures]
    return Export(
        daily.days,
        daily.findings,
        tuple(sorted(read, key=lambda column: ROLES.index(column.role))),
        tuple(heading.name for heading in layout.headings),
        dam,
        (*roles.notes, *left_out, *grid.notes, *rows.notes, *daily.notes),
        rows.order,
    )
