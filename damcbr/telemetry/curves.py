"""A small table of numbers, such as storage against level: pasted, or in a CSV file or a workbook."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from damcbr.errors import InputError
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, SPILL, STORAGE, Quantity
from damcbr.telemetry.cells import split_number, to_float
from damcbr.telemetry.columns.values import decimal_mark
from damcbr.telemetry.files.source import naming, text_of
from damcbr.telemetry.options import Ambiguity
from damcbr.telemetry.titles import stated_units
from damcbr.telemetry.units import BRACKETED, is_unit, size_of, unit_in, unknown_unit
from damcbr.telemetry.words import mentions, without

Rows = tuple[tuple[float, ...], ...]
Layouts = Sequence[Sequence[Quantity]]  # the columns that a table may have; one layout for each width
MOST_ROWS = 1000


def read_curve(path: Path, layouts: Layouts, units: Mapping[Quantity, str] | None = None) -> Rows:
    with naming(path):
        return parse_curve(text_of(path).content.decode(), layouts, units)


def parse_curve(text: str, layouts: Layouts, units: Mapping[Quantity, str] | None = None) -> Rows:
    """In the stored units. A column is in the unit that the table states, else in that of `units`.

    Columns are found by their headers, among any others. Where the headers do not tell, they are taken in order.
    """
    lines = _cells(text)
    first = next((place for place, cells in enumerate(lines) if _is_row(cells)), None)
    if first is None:
        raise InputError("No row starts with a number. Give the level in the first column.")
    if len(lines) - first > MOST_ROWS:
        count = len(lines) - first
        raise InputError(f"The table has {count:,} rows. Give at most {MOST_ROWS:,}, at wider steps of level.")
    end = max(place for place, cells in enumerate(lines) if any(map(_is_number, cells))) + 1
    body, filled = lines[first:end], [place for place, cell in enumerate(lines[first]) if cell]
    if first and len({len(cells) for cells in lines[first - 1 : end]}) == 1:  # then a blank keeps its column
        filled = [place for place in range(len(body[0])) if any(cells[place] for cells in body)]
        body = [[cells[place] for place in filled] for cells in body]
    else:
        body = [list(filter(None, cells)) for cells in body]
    headers, title = _headers(lines[:first] + [[" ".join(cells)] for cells in lines[end:]], filled, len(lines[first]))
    places = _by_headers(headers, layouts)
    in_order = next((layout for layout in layouts if len(layout) == len(body[0])), layouts[0])
    columns = list(places or in_order)
    width = len(headers) if places else len(columns)
    places = places or {quantity: place for place, quantity in enumerate(columns)}
    for number, cells in enumerate(body, 1):
        if len(cells) != width or not all(_is_number(cells[place]) for place in places.values()):
            names = ", ".join(quantity.name.replace("_", " ") for quantity in columns)
            names = names if width == len(columns) else ", ".join(headers)[:120]
            raise InputError(f'Row {number}, "{" ".join(cells)[:60]}", needs {width} numbers: {names}.')
    body = [[cells[place] for place in places.values()] for cells in body]
    usual = {quantity: (units or {}).get(quantity, quantity.unit) for quantity in places}
    if LEVEL in places and unit_in(headers[places[LEVEL]]) == "ft" != usual[LEVEL]:
        usual = dict.fromkeys(places, "")  # a table in feet is not otherwise metric
    sizes = [_size(quantity, headers[place], title, usual[quantity]) for quantity, place in places.items()]
    try:
        mark = decimal_mark([cell for cells in body for cell in cells], (), point_is_usual=True)
    except Ambiguity:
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
    last = next((line for line in reversed(lines) if line.lstrip(' \t;,"-')[:1].isdigit()), "")
    delimiter = next((sign for sign in "\t;," if sign in last), " ")
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
    except csv.Error as error:
        raise InputError(f"This is not a table of numbers ({error}). Export it again.") from None
    return [row for row in rows if any(row)]


def _is_number(cell: str) -> bool:
    number, rest = split_number(cell)
    return bool(number) and not rest


def _is_row(cells: list[str]) -> bool:
    return _is_number(next(filter(None, cells)))


def _headers(above: list[list[str]], filled: list[int], width: int) -> tuple[list[str], str]:
    """All that stands above each of the `filled` columns, and the other lines."""
    parts, title = [list[str]() for _ in filled], []
    for line in above:
        cells = list(filter(None, line))
        if len(cells) != len(filled) and len(line) == width and any(line[filled[0] + 1 :]):
            cells = [line[place] for place in filled]
        if len(cells) != len(filled):
            title.append(" ".join(cells))
            continue
        for part, cell in zip(parts, cells, strict=True):
            # The cell of a second row is the unit, even one that is not understood.
            is_unit_cell = part and any(map(is_unit, cells)) and not BRACKETED.search(cell)
            part.append(f"({cell})" if cell and is_unit_cell else cell)
    return [" ".join(part).strip() for part in parts], "\n".join(title)


def _by_headers(headers: list[str], layouts: Layouts) -> dict[Quantity, int]:
    """The place of each quantity of the first layout that the headers name. It is empty if they name none whole."""
    held = [_held_in(header) for header in headers]
    for layout in layouts:
        unnamed = [quantity for quantity in layout if quantity.name not in held]
        named = list(held)
        if len(unnamed) == held.count("") == 1:
            named[held.index("")] = unnamed[0].name
        if all(named.count(quantity.name) == 1 for quantity in layout):
            return {quantity: named.index(quantity.name) for quantity in layout}
    return {}


def _held_in(header: str) -> str:
    """The name of the quantity that a header speaks of, "area", "increment", or ""."""
    unit = unit_in(header)
    if mentions(header, "increment"):
        return "increment"
    if size_of(unit, SPILL) or mentions(header, "flows", "spill", "outflow"):
        return SPILL.name
    if size_of(unit, STORAGE):
        return STORAGE.name
    is_level = mentions(header, "water_level", "level")
    if mentions(header, "area") and not (is_level and _is_height(header)):
        return "area"
    if is_level:
        return STORAGE.name if mentions(header, "volume") and not unit else LEVEL.name
    if mentions(header, "gate_opening") or (mentions(header, "gates") and (unit or mentions(header, "gate_travel"))):
        return GATE_OPENING.name
    if mentions(header, "gates"):
        return GATES.name
    return STORAGE.name if mentions(header, "storage", "volume") else ""


def _is_height(header: str) -> bool:
    """As "Water surface elevation" is, and "Water surface area" is not."""
    return bool(size_of(unit_in(header), LEVEL)) or not mentions(without(header, "water_level"), "area")


def _size(quantity: Quantity, header: str, title: str, usual: str) -> float:
    if quantity.is_count:
        return 1.0
    in_title = " or ".join(sorted(stated_units(title)[quantity]))
    unit = unknown_unit(header, quantity) or unit_in(header) or in_title or usual
    if not unit:
        raise InputError(f'The levels are in feet, but "{header[:60]}" names no unit. Write its unit in the header.')
    if _held_in(header) in ("area", "increment") or not (size := size_of(unit, quantity)):
        name = quantity.name.replace("_", " ")
        raise InputError(
            f'The column "{header[:60]}" should hold the {name} in a unit such as {", ".join(quantity.units)}, but '
            f'is in "{unit[:60]}". Check the order of the columns and the unit; if it looks garbled, save as UTF-8.'
        )
    return size
