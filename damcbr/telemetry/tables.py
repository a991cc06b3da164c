"""Any table, for comparisons on other data."""

from pathlib import Path

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.cells import marks_shown_by, split_number, to_float
from damcbr.telemetry.columns.values import decimal_mark, distinct_texts, is_numeric
from damcbr.telemetry.files.grid import CellKind, grid_of
from damcbr.telemetry.files.layout import find_layout
from damcbr.telemetry.files.source import naming, text_of
from damcbr.telemetry.files.text import Text
from damcbr.telemetry.options import DecimalMark

_NUMBERS_FOR_A_STRAY = 10  # among so many different numbers, a word is a slip and not a category
_MISSING = ("", "?")
# Among words these may be a category, such as North America; among numbers they cannot.
_MISSING_NUMBER = {*_MISSING, "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "inf", "-inf"}


def read_table(
    path: Path, sheet: str | None = None, decimal: DecimalMark | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Columns of numbers as floats and the others as text, with NaN for what is missing."""
    with naming(path):
        return _table(text_of(path, sheet, encoding), decimal)


def _table(text: Text, decimal: DecimalMark | None) -> pd.DataFrame:
    layout = find_layout(text, of_readings=False)
    marks = marks_shown_by(cell for each in layout.headings for cell in each.sample[:20] if not split_number(cell)[1])
    marks = {decimal} if decimal else marks
    holds = CellKind.VALUES if "comma" in marks else CellKind.NUMBERS
    cells = grid_of(layout).columns({heading.position: holds for heading in layout.headings})
    table = pd.DataFrame(
        {heading.name: _column(cells[heading.position].rename(heading.name), marks) for heading in layout.headings}
    )
    return table.dropna(how="all").reset_index(drop=True)


def _column(cells: pd.Series, marks: set[DecimalMark]) -> pd.Series:
    if is_numeric(cells):
        return cells.astype(float).where(np.isfinite)
    codes, texts = distinct_texts(cells)
    given = [text for text in texts if text.lower() not in _MISSING_NUMBER]
    if all(not split_number(text)[1] for text in given):
        mark = decimal_mark(given, marks, point_is_usual=True)
        numbers = {text: to_float(split_number(text)[0], mark) for text in given}
        if not np.isnan(list(numbers.values())).any():
            return pd.Series(np.array([numbers.get(text, np.nan) for text in [*texts, ""]])[codes])
    strays = [text for text in given if split_number(text)[1]]
    if strays and len(strays) * _NUMBERS_FOR_A_STRAY < len(given):
        raise InputError(
            f'The column "{cells.name}" holds numbers, but also "{strays[0][:60]}". Correct that, or write ? for it.'
        )
    words = np.array([None if text in _MISSING else text for text in [*texts, ""]], object)
    return pd.Series(words[codes], dtype="str")
