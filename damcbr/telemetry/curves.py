"""A small table of numbers, such as storage against level: pasted, or in a CSV file or a workbook."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from damcbr.errors import InputError
from damcbr.quantities import Quantity
from damcbr.telemetry.cells import split_number, to_float
from damcbr.telemetry.columns.values import decimal_mark
from damcbr.telemetry.files.source import naming, text_of
from damcbr.telemetry.options import Question
from damcbr.telemetry.units import unit_in

Rows = tuple[tuple[float, ...], ...]
Layouts = Sequence[Sequence[Quantity]]  # the columns that a table may have; one layout for each width
MOST_ROWS = 1000


def read_curve(path: Path, layouts: Layouts, units: Mapping[Quantity, str] | None = None) -> Rows:
    with naming(path):
        return parse_curve(text_of(path).content.decode(), layouts, units)


def parse_curve(text: str, layouts: Layouts, units: Mapping[Quantity, str] | None = None) -> Rows:
    """In the stored units. A column is in the unit that its header names, else in that of `units`."""
    lines = _cells(text)
    first = next((place for place, cells in enumerate(lines) if _is_number(cells[0])), None)
    if first is None:
        raise InputError("No row starts with a number. Give the level in the first column.")
    body = lines[first:]
    if len(body) > MOST_ROWS:
        raise InputError(f"The table has {len(body):,} rows. Give at most {MOST_ROWS:,}, at wider steps of level.")
    columns = next((layout for layout in layouts if len(layout) == len(body[0])), layouts[0])
    for number, cells in enumerate(body, 1):
        if len(cells) != len(columns) or not all(map(_is_number, cells)):
            names = ", ".join(quantity.name.replace("_", " ") for quantity in columns)
            raise InputError(f'Row {number}, "{" ".join(cells)[:60]}", needs {len(columns)} numbers: {names}.')
    headers = [cells for cells in lines[:first] if len(cells) == len(columns)]
    sizes = [
        _size(quantity, [cells[place] for cells in headers], (units or {}).get(quantity, quantity.unit))
        for place, quantity in enumerate(columns)
    ]
    try:
        mark = decimal_mark([cell for cells in body for cell in cells], (), point_is_usual=True)
    except Question:
        raise InputError("A comma in the table may mark decimals or thousands. Write it as 1234 or 1.234.") from None
    rows = tuple(
        tuple(size * to_float(split_number(cell)[0], mark) for cell, size in zip(cells, sizes, strict=True))
        for cells in body
    )
    for number, row in enumerate(rows, 1):
        if any(map(math.isnan, row)):
            raise InputError(f'Row {number}, "{" ".join(body[number - 1])[:60]}", has a value that is not a number.')
    return rows


def _cells(text: str) -> list[list[str]]:
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("sep=")]
    last = lines[-1] if lines else ""
    delimiter = next((sign for sign in "\t;," if sign in last), " ")
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
    except csv.Error as error:
        raise InputError(f"This is not a table of numbers ({error}). Export it again.") from None
    return [cells for row in rows if (cells := list(filter(None, row)))]


def _is_number(cell: str) -> bool:
    number, rest = split_number(cell)
    return bool(number) and not rest


def _size(quantity: Quantity, headers: list[str], usual: str) -> float:
    if quantity.is_count:
        return 1.0
    unit = next(filter(None, map(unit_in, reversed(headers))), usual)
    if unit not in quantity.units:
        raise InputError(
            f'The column "{" ".join(headers)[:60]}" is in {unit}, but should hold the '
            f"{quantity.name.replace('_', ' ')} in one of: {', '.join(quantity.units)}. Check the order of the columns."
        )
    return quantity.units[unit]
