"""Sums over a column of values in which no row depends on a later one. NaN is unknown."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_NAN = np.array(np.nan)


@dataclass(frozen=True, eq=False)
class Rows:
    """A base for dataclasses of arrays that share their first axis."""

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*[getattr(self, name)[rows] for name in self.__dataclass_fields__])

    def one(self, row: int) -> Any:
        """One row, with a number in place of each array."""
        return self[row]  # type: ignore[index]


def unknown(count: int) -> np.ndarray:
    """A column of unknown values, which takes no memory and cannot be written to."""
    return np.broadcast_to(_NAN, count)


def is_unknown(values: np.ndarray) -> bool:
    """Whether this is such a column, or a slice of one."""
    return values.base is _NAN


def known(values: np.ndarray) -> np.ndarray:
    """The values without the unknown ones."""
    return values[np.isfinite(values)]


def otherwise(values: np.ndarray, fallback: np.ndarray | float) -> np.ndarray:
    """The values, with the fallback in place of each unknown one."""
    return np.where(np.isnan(values), fallback, values)


def where_known(values: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
    """The values, made unknown wherever the other one is."""
    return np.where(np.isnan(other), np.nan, values)


def earlier(values: np.ndarray, rows: int = 1) -> np.ndarray:
    """For each row, the value of so many rows before."""
    shifted = np.empty(len(values))
    shifted[:rows], shifted[rows:] = np.nan, values[: max(len(values) - rows, 0)]
    return shifted


def change(values: np.ndarray, rows: int = 1) -> np.ndarray:
    return values - earlier(values, rows)


def latest(values: np.ndarray) -> np.ndarray:
    """The last known value at each row."""
    is_gap = np.isnan(values)
    if np.count_nonzero(is_gap) in (0, len(values)):
        return values.copy()
    return values[np.maximum.accumulate(np.where(is_gap, 0, np.arange(len(values))))]


def widened(table: np.ndarray, columns: int) -> np.ndarray:
    """The table with so many columns, of which the further ones are unknown."""
    return np.hstack([table, np.full((len(table), columns - table.shape[1]), np.nan)])


def runs(holds: np.ndarray) -> list[list[int]]:
    """The first row of each unbroken run, and the row after its last."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2).tolist()
