"""Days as plain arrays, because pandas would cost more than the arithmetic. NaN is unknown."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

Columns = dict[str, np.ndarray]


def columns_of(table: pd.DataFrame) -> Columns:
    return dict(zip(table.columns, table.to_numpy(float).T, strict=True))


def table_of(columns: Columns, index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(np.array([*columns.values()]).T, index, [*columns], copy=False)


def rows_of(columns: Columns, rows: np.ndarray | slice) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def alike_rows(patterns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each distinct row of a table that has few: where it stands, and the row."""
    waiting = np.arange(len(patterns))
    while len(waiting):
        same = (patterns[waiting] == patterns[waiting[0]]).all(axis=1)
        yield waiting[same], patterns[waiting[0]]
        waiting = waiting[~same]


def days_since(happened: np.ndarray) -> np.ndarray:
    """0 on a day when it happened. Until the first, the days count from the eve of the record."""
    return np.arange(len(happened), dtype=float) - _latest(happened)


def mean_so_far(values: np.ndarray) -> np.ndarray:
    counts = np.cumsum(~np.isnan(values))
    return np.nancumsum(values) / np.where(counts > 0, counts, np.nan)


def _latest(happened: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(np.where(happened, np.arange(len(happened)), -1))
