"""A DataFrame, read by the same rules as a file."""

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.quantities import LEVEL
from damcbr.telemetry.columns.roles import assign_roles
from damcbr.telemetry.columns.values import is_numeric
from damcbr.telemetry.export import Export
from damcbr.telemetry.files.layout import Heading, Layout
from damcbr.telemetry.files.source import naming
from damcbr.telemetry.limits import MAX_COLUMNS, MAX_ROWS
from damcbr.telemetry.observations import SeriesKey
from damcbr.telemetry.options import DETECT_ALL, ReadOptions
from damcbr.telemetry.reader import read_cells

_SAMPLE = 12


def read_frame(frame: pd.DataFrame, options: ReadOptions = DETECT_ALL, *, need_level: bool = True) -> Export:
    """The dates are in a column or in the index. The frame is neither changed nor kept."""
    with naming("The DataFrame"):
        if frame.empty:
            raise InputError("It has no rows, or no columns. Give it a date and a water level for each day.")
        if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
            raise InputError(f"It is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Give fewer.")
        if frame.columns.has_duplicates:
            raise InputError(f'Two columns are called "{frame.columns[frame.columns.duplicated()][0]}". Rename one.')
        named = {str(name): column for name, column in frame.items()}
        if not is_numeric(frame.index) and "date" not in named and frame.index.nlevels == 1:
            named = {"date": frame.index.to_series(), **named}
        cells = [_plain_cells(column) for column in named.values()]
        headings = tuple(Heading(at, name, "", "", _sample(cells[at])) for at, name in enumerate(named))
        roles = assign_roles(headings, options, need_level=need_level)
        labels = [heading for role in ("date", "issued", "dam") for heading in roles.columns[role]]
        for heading in labels:
            if cells[heading.position].dtype.kind != "M" or len(roles.columns["date"]) > 1:
                cells[heading.position] = _as_text(cells[heading.position])
        table = pd.DataFrame(dict(enumerate(cells)), copy=False)
        layout = Layout(",", headings, "", (), len(headings), "", 1)
        rows = np.arange(1, len(table) + 1)
        export = read_cells(table, layout, roles, options, rows, lambda row, at: str(cells[at][row]))
        if need_level and SeriesKey(LEVEL.name) not in export.observations:
            raise InputError("Its water level column holds no level. Give one for each day.")
        return export


def _plain_cells(column: pd.Series) -> np.ndarray:
    """A copy as floats, as times by their own clock, or as text."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    if is_numeric(column):
        return column.to_numpy(float, copy=True, na_value=np.nan)
    return column.to_numpy(copy=True) if column.dtype.kind == "M" else _as_text(column.to_numpy(object))


def _as_text(cells: np.ndarray) -> np.ndarray:
    texts = cells.astype(str).astype(object)
    texts[pd.isna(cells)] = None
    return texts


def _sample(cells: np.ndarray) -> tuple[str, ...]:
    known = cells[~pd.isna(cells)][:_SAMPLE]
    if known.dtype.kind == "M":
        return tuple(text.replace("T", " ").removesuffix(" 00:00:00") for text in known.astype("M8[s]").astype(str))
    return tuple(f"{cell:.10g}" if isinstance(cell, float) else cell for cell in known.tolist())
