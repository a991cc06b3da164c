"""A forecast as an operator types or pastes it: a list of values, or a table with times."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd

from damcbr.errors import N_, InputError, _
from damcbr.quantities import FORECASTS, RAIN, Quantity
from damcbr.telemetry.cells import looks_like_date, looks_like_value
from damcbr.telemetry.export import Export
from damcbr.telemetry.forecasts.packing import MINUTE, is_within_reach, packed
from damcbr.telemetry.forecasts.reading import usable
from damcbr.telemetry.frames import read_frame
from damcbr.telemetry.limits import MAX_LEAD, MAX_TIMED_LEAD
from damcbr.telemetry.observations import DAY, Observations
from damcbr.telemetry.options import Ambiguity, ReadOptions
from damcbr.telemetry.units import unit_in
from damcbr.telemetry.words import mentions

_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d)?")
_TWO_CELLS = re.compile(r"\d[ \t;]+[-\d]")
_WHAT_A_TABLE_IS = N_(
    "A table has a date or a time in its first column, such as 2025-11-10 06:00, and a column a member."
)


def first_end(issued: datetime, step: timedelta) -> datetime:
    """The end of the step in which a forecast is issued, counting steps from midnight."""
    return issued + step - (issued - datetime.combine(issued.date(), time.min)) % step


def listed(
    quantity: Quantity, issued: datetime, values: Sequence[float], step: timedelta | None, first: datetime | None
) -> Observations:
    """A single run: a value for each date after the issue, or for each `step`, of which one ends at `first`."""
    length = step // timedelta(minutes=1) * MINUTE if step else DAY
    if length <= 0:
        raise InputError(_("A forecast's step is a minute or more. Give a longer one."))
    issue = _milliseconds(issued)
    end = _milliseconds(first or first_end(issued, step)) if step else (issue // DAY + 2) * DAY
    ends = end + length * np.arange(len(values))
    times = {"issued": issue, "start": ends - length, "end": ends, "by_day": not step}
    table = pd.DataFrame(times | {"member": "", "quantity": quantity.name, "value": np.array(values, float)})
    if (~is_within_reach(table) & (table.end > issue)).any():
        raise InputError(
            _("A forecast looks at most {days} days ahead. Give fewer values.").format(
                days=MAX_TIMED_LEAD if step else MAX_LEAD
            )
        )
    return packed(table[usable(table)])


def is_table(text: str) -> bool:
    """Whether typed text is meant as a table, and not as a list of numbers."""
    lines = text.strip().splitlines()
    is_dated = any(re.search(r"\d[-/]\w+[-/]\d|\d\.\d+\.\d|\d:\d\d", line) for line in lines)
    return is_dated or sum(bool(_TWO_CELLS.search(line)) for line in lines) > 1


def pasted(quantity: Quantity, issued: datetime, text: str, unit: str) -> Export:
    """The runs in a table, which is read as a file is. Its values are in `unit`, unless its header names another."""
    header, rows = _cells_of(text)
    names = [name or str(place) for place, name in enumerate(header)]
    if any(mentions(name, *(each.role for each in FORECASTS), "issued", "member", "lead") for name in names):
        table = pd.DataFrame(rows, columns=_with_quantity(names, quantity))
    else:
        table = _by_member(names, rows, quantity)
    if not any(mentions(name, "issued") for name in names):
        table.insert(0, "issued", f"{issued:%Y-%m-%d %H:%M}")
    options = ReadOptions(columns=(("issued", next(name for name in table if mentions(name, "issued"))),))
    if quantity is RAIN and not any(unit_in(name) for name in table if mentions(name, RAIN.role)):
        options = replace(options, rain_unit=unit)
    try:
        return read_frame(table.replace("", None), options, need_level=False, name="The table")
    except Ambiguity as question:
        raise InputError(
            _("{prompt} Write dates like 2025-11-10 and numbers like 1234.5.").format(prompt=question.prompt)
        ) from None


def _cells_of(text: str) -> tuple[list[str], list[list[str]]]:
    """The header, which is blank if there is none, and the rows, each with its date and time in one cell."""
    lines = [line for line in text.splitlines() if line.strip()]
    separator = next((each for each in "\t;," if each in lines[0] and each in lines[-1]), " ")
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    except csv.Error:
        raise InputError(_(_WHAT_A_TABLE_IS)) from None
    header = [] if any(map(looks_like_date, rows[0])) or looks_like_value(rows[0][0]) else rows.pop(0)
    if rows and len(rows[0]) > 1 and _CLOCK.fullmatch(rows[0][1]):
        header = header[1:] if len(header) == len(rows[0]) else header
        rows = [[" ".join(row[:2]), *row[2:]] for row in rows]
    widths = {len(row) for row in (*rows, header or rows[0])}
    if len(widths) > 1:
        raise InputError(_("The table's rows are not all of one length. Copy it again, with every column."))
    if not rows or widths == {1} or not (header or looks_like_date(rows[0][0])):
        raise InputError(_(_WHAT_A_TABLE_IS))
    return header or [""] * len(rows[0]), rows


def _with_quantity(names: list[str], quantity: Quantity) -> list[str]:
    """Where no header names rain or inflow, the columns of values hold the quantity that they were pasted as."""
    if any(mentions(name, *(each.role for each in FORECASTS)) for name in names):
        return names
    labels = ("issued", "lead", "date", "time", "member")
    is_value = [not mentions(name, *labels) or (mentions(name, "member") and re.search(r"\d", name)) for name in names]
    return [f"{quantity.role} {name}" if is_one else name for name, is_one in zip(names, is_value, strict=True)]


def _by_member(names: list[str], rows: list[list[str]], quantity: Quantity) -> pd.DataFrame:
    """The table with a row for each time and member. What all headers say alike, such as a unit, is kept."""
    members = names[1:] if len(names) > 2 else [""]
    if len(set(members)) < len(members):
        raise InputError(_("Two columns of the table have the same header. Give each member a name of its own."))
    cells = [(row[0], member, cell) for row in rows for member, cell in zip(members, row[1:], strict=True)]
    unit = unit_in(names[1])
    title = " ".join(["cumulative" if mentions(names[1], "cumulative") else "", quantity.role, unit and f"({unit})"])
    return pd.DataFrame(cells, columns=["time", "member", title.strip()])


def _milliseconds(moment: datetime) -> int:
    return int(np.datetime64(moment, "m").astype(np.int64)) * MINUTE
