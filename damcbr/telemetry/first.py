"""A reader for plain daily CSV files."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.export import Column, Export
from damcbr.telemetry.options import ReadOptions
from damcbr.telemetry.readings import FIELDS, Readings

UNITS = {"m": 1.0, "ft": 0.3048, "mm": 1.0, "in": 25.4}
DETECT = ReadOptions()


def read_table(path: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(path, na_values=["?"])
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def headers_of(path: Path, options: ReadOptions = DETECT) -> tuple[str, ...]:
    return tuple(read_table(path).columns)


def read_file(path: Path, options: ReadOptions = DETECT, *, need_level: bool = True) -> Export:
    table = read_table(path)
    if "date" not in table or (need_level and table.filter(like="water_level").shape[1] == 0):
        raise InputError(f"{path}: no date or water level column")
    table = table.set_index(pd.DatetimeIndex(table["date"], name="date")).sort_index()
    days = table.reindex(columns=FIELDS).astype(float)
    days["level"] = table.filter(like="water_level").mean(axis=1) * (0.3048 if "water_level_ft" in table else 1)
    days["rain"] = table.filter(like="rain").mean(axis=1) * (25.4 if "rainfall_in" in table else 1)
    days["part_day"] = 0.0
    return Export(days, columns=(Column("date", "date"),), headers=tuple(table.columns))


def combine(exports: Iterable[Export]) -> Export:
    return Export(pd.concat([export.days for export in exports]).groupby("date").last())


def check(days: pd.DataFrame, overruled: frozenset[tuple[date, str]] = frozenset()) -> Readings:
    return Readings(days)


def parse_number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if text.strip() else None
    except ValueError:
        raise InputError(f'"{text}" is not a number') from None


def readings_csv(readings: Readings) -> str:
    table = readings.days[["level", "rain", "gates"]].round(4).astype({"gates": "Int64"})
    return table.to_csv(header=["water_level", "rainfall", "gates"], lineterminator="\n")
