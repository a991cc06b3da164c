"""The dam's procedure as a table: typed, pasted, in a file, or in Python's own rows."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.files.source import content_of, decoded, encoding_of, naming
from damcbr.telemetry.files.workbook import WORKBOOK_SIGNATURES, sheet_text
from damcbr.telemetry.typed import as_number

COLUMNS = ("from", "to", "level_from", "level_to", "inflow_from", "trend", "at_least", "at_most", "note")
RISING, FALLING = "rising", "falling"
MOST_ROWS = 1000
LEAP_YEAR = 2000
Amount = float | str | None  # m³/s, or a share of the inflow such as "80%"


class Article(NamedTuple):
    """One row of the procedure, in the order of `COLUMNS`. None is a blank cell."""

    first_day: str | None = None  # MM-DD
    last_day: str | None = None
    level_from: float | None = None  # m
    level_to: float | None = None  # m; the band ends just under it
    inflow_from: float | None = None  # m³/s
    trend: str | None = None
    at_least: Amount = None
    at_most: Amount = None
    note: str | None = None


def as_procedure(value: Any) -> tuple[Article, ...]:
    """The rows of a DataFrame, of dicts, of a file or of text. Raises InputError with a bad cell's row and column."""
    rows = _rows(value)
    if len(rows) > MOST_ROWS:
        raise InputError(f"The table has {len(rows):,} rows. Give at most {MOST_ROWS:,}.")
    articles = (_article(number, row) for number, row in enumerate(rows, 1))
    return tuple(article for article in articles if article != Article())


def as_dicts(procedure: Iterable[Article]) -> list[dict[str, Any]]:
    """Each row's filled cells, by their column."""
    return [{name: cell for name, cell in zip(COLUMNS, row, strict=True) if cell is not None} for row in procedure]


def flow_and_share(amount: Amount) -> tuple[float, float]:
    """The amount's m³/s and its share of the inflow. Whichever it does not give is NaN."""
    if isinstance(amount, str):
        return float("nan"), float(amount.removesuffix("%")) / 100
    return float("nan") if amount is None else amount, float("nan")


def _rows(value: Any) -> list[Any]:
    if isinstance(value, pd.DataFrame):
        _column_names(value.columns)
        return value.to_dict("records")
    if isinstance(value, str) and value.lstrip().startswith("["):
        return list(json.loads(value))
    if isinstance(value, str) and "\n" in value:
        return _rows_of_text(value)
    if isinstance(value, str | os.PathLike):
        with naming(path := Path(value)):
            content = content_of(path)
            is_workbook = content.startswith(WORKBOOK_SIGNATURES)
            content = sheet_text(content, None).content if is_workbook else decoded(content, encoding_of(content))
            return _rows_of_text(content.decode())
    return [value] if isinstance(value, Mapping) else list(value)


def _rows_of_text(text: str) -> list[dict[str, str]]:
    text = text.lstrip("\ufeff\r\n")
    delimiter = next((sign for sign in "\t;" if sign in text.partition("\n")[0]), ",")
    try:
        headers, *lines = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)) or [[]]
    except csv.Error as error:
        raise InputError(f"This is not a table ({error}). Export it again.") from None
    while headers and not headers[-1].strip():
        headers.pop()
    names = _column_names(headers)
    for number, cells in enumerate(lines, 1):
        if "".join(cells[len(names) :]).strip():
            raise InputError(f"Row {number} has more cells than there are columns. Put a note with a comma in quotes.")
    return [dict(zip(names, cells, strict=False)) for cells in lines]


def _column_names(headers: Iterable[Any]) -> list[str]:
    names: list[str] = []
    for header in headers:
        name = re.sub(r"[-\s]+", "_", str(header).strip().lower())
        if name not in COLUMNS:
            raise InputError(f'There is no column "{header}". Head the columns with any of: {", ".join(COLUMNS)}.')
        if name in names:
            raise InputError(f"The column {name} is there twice. Keep one.")
        names.append(name)
    return names


def _article(number: int, row: Any) -> Article:
    if isinstance(row, Mapping):
        cells = dict(zip(_column_names(row), row.values(), strict=True))
    elif isinstance(row, list | tuple) and len(row) == len(COLUMNS):
        cells = dict(zip(COLUMNS, row, strict=True))
    else:
        raise InputError(f"Row {number} does not name its columns. Use any of: {', '.join(COLUMNS)}.")
    article = Article(*(_cell(number, name, cells.get(name)) for name in COLUMNS))
    least, most = flow_and_share(article.at_least), flow_and_share(article.at_most)
    if least[0] > most[0] or least[1] > most[1]:
        raise InputError(f"Row {number}, column at_least, is above at_most, so the two contradict each other.")
    return article


def _cell(number: int, column: str, cell: Any) -> Any:
    if pd.isna(cell) is True or not str(cell).strip():
        return None
    read, wanted = _READERS[column]
    try:
        return read(cell)
    except (TypeError, ValueError):
        raise InputError(f'Row {number}, column {column}, cannot be "{str(cell)[:60]}". Give {wanted}.') from None


def _day(cell: Any) -> str:
    month, day = map(int, str(cell).split("-"))
    return f"{date(LEAP_YEAR, month, day):%m-%d}"


def _level(cell: Any) -> float:
    return as_number(cell, "It")


def _flow(cell: Any) -> float:
    if (flow := as_number(cell, "It")) < 0:
        raise ValueError
    return flow


def _amount(cell: Any) -> Amount:
    if isinstance(cell, str) and cell.strip().endswith("%"):
        return f"{_flow(cell.strip().removesuffix('%')):.10g}%"
    return _flow(cell)


def _trend(cell: Any) -> str:
    if (trend := str(cell).strip().lower()) not in (RISING, FALLING):
        raise ValueError
    return trend


def _note(cell: Any) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell).strip()


_READERS: dict[str, tuple[Callable[[Any], Any], str]] = {
    **dict.fromkeys(("from", "to"), (_day, "a day as MONTH-DAY, such as 06-15")),
    **dict.fromkeys(("level_from", "level_to"), (_level, "a level, such as 151.5")),
    "inflow_from": (_flow, "a flow in m³/s, such as 1200"),
    "trend": (_trend, f"{RISING} or {FALLING}"),
    **dict.fromkeys(("at_least", "at_most"), (_amount, "a flow in m³/s or a share of the inflow, such as 1200 or 80%")),
    "note": (_note, "text"),
}
