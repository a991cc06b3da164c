"""A DataFrame, read by the same rules as a file."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.columns.values import is_numeric, sample_of
from damcbr.telemetry.dates.zones import zone_named
from damcbr.telemetry.export import Export
from damcbr.telemetry.files.grid import CellKind
from damcbr.telemetry.files.layout import ColumnHeading, Layout
from damcbr.telemetry.files.source import naming
from damcbr.telemetry.files.text import Text
from damcbr.telemetry.limits import MAX_COLUMNS, MAX_ROWS
from damcbr.telemetry.options import DETECT_ALL, DecimalMark, ReadOptions
from damcbr.telemetry.reader import read_cells

_SAMPLE = 12


@dataclass(frozen=True, eq=False)
class _Frame:
    cells: list[np.ndarray]
    lines: np.ndarray

    def columns(self, wanted: Mapping[int, CellKind], mark: DecimalMark) -> dict[int, pd.Series]:
        columns = {}
        for position, holds in wanted.items():
            cells = self.cells[position]
            is_label = holds in (CellKind.NAMES, CellKind.TEXT) or (
                holds is CellKind.ISO_DATES and cells.dtype.kind != "M"
            )
            cells = _as_text(cells) if is_label else cells
            columns[position] = pd.Series(cells, dtype=cells.dtype, copy=False)
        return columns

    def written(self, row: int, position: int) -> str:
        return str(self.cells[position][row])


def read_frame(
    frame: pd.DataFrame,
    options: ReadOptions = DETECT_ALL,
    *,
    need_level: bool = True,
    timed: bool = False,
    name: str = "The DataFrame",
) -> Export:
    """The dates are in a column or in the index. The frame is neither changed nor kept.

    Stamps that are all midnight are dates, unless the dam's readings are known to be `timed`.
    """
    with naming(name):
        if frame.empty:
            raise InputError("It has no rows, or no columns. Give it a date and a water level for each day.")
        if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
            raise InputError(f"It is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Give fewer.")
        if frame.columns.has_duplicates:
            raise InputError(f'Two columns are called "{frame.columns[frame.columns.duplicated()][0]}". Rename one.')
        named = {str(name): column for name, column in frame.items()}
        if not is_numeric(frame.index) and "date" not in named and frame.index.nlevels == 1:
            named = {"date": frame.index.to_series(), **named}
        cells = [_plain_cells(column, options.time_zone) for column in named.values()]
        headings = tuple(
            ColumnHeading(at, name, "", "", sample_of(cells[at], _SAMPLE)) for at, name in enumerate(named)
        )
        layout = Layout(headings, "", (), len(headings), Text(b"", ","))
        return read_cells(
            _Frame(cells, np.arange(1, len(frame) + 1)), layout, options, need_level=need_level, timed=timed
        )


def _plain_cells(column: pd.Series, time_zone: str | None) -> np.ndarray:
    """A copy as floats, as times by the dam's clock or else their own, or as text."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        are_dates = len(column) > 1 and column.equals(column.dt.normalize())
        if time_zone and not are_dates:
            column = column.dt.tz_convert(zone_named(time_zone))
        column = column.dt.tz_localize(None)
    if is_numeric(column):
        return column.to_numpy(float, copy=True, na_value=np.nan)
    return column.to_numpy(copy=True) if column.dtype.kind == "M" else _as_text(column.to_numpy(object))


def _as_text(cells: np.ndarray) -> np.ndarray:
    texts = cells.astype(str).astype(object)
    if cells.dtype.kind == "M":  # midnight is no time of day here
        is_date = cells == cells.astype("M8[D]")
        texts[is_date] = cells[is_date].astype("M8[D]").astype(str)
    texts[pd.isna(cells)] = None
    return texts
