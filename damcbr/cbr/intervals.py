"""Turns rows into D-HS patterns: for each attribute, the cell of the matrix that the value falls in."""

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.distance import NOMINAL
from damcbr.cbr.kernels.compiling import in_slices, inlined, kernel
from damcbr.cbr.kernels.lanes import LANES

# Each nominal value is a bitset over all cases, so a column of names or serial numbers must be refused.
MOST_NOMINAL_VALUES = 2000
MOST_CELLS = 2**16
EMPTY_CELL = 0  # holds no case; a nominal value that no case has points here
CELLS_A_WORD = 4  # patterns are hashed and compared 64 bits at a time
_SLOT_BITS = 12
_COLUMN, _CELL, _VALUE = 0, 1, 2


class Intervals:
    """Equal intervals over each numeric attribute's range, and one for each nominal value as it turns up."""

    def __init__(self, rows: np.ndarray, kinds: np.ndarray, count: int, ranges: ArrayLike | None = None) -> None:
        width = len(kinds)
        if 1 + width * count + MOST_NOMINAL_VALUES > MOST_CELLS:
            raise ValueError(f"{width} attributes with {count} intervals each are more than D-HS can hold")
        self.count = count
        self.width = width + -width % CELLS_A_WORD
        self.ranges = (
            _ranges(rows[:1] if (kinds == NOMINAL).all() else rows)
            if ranges is None
            else np.array(ranges, dtype=float, order="C")
        )
        if self.ranges.shape != (2, width) or not np.isfinite(self.ranges).all():
            raise ValueError(f"ranges must be two rows, the lows and the highs, of {width} numbers each")
        span = self.ranges[1] - self.ranges[0]
        self._spans = np.where(span > 0, span, np.inf)  # a constant attribute has one interval
        self._nominal = np.flatnonzero(kinds == NOMINAL)
        self._first_cells = 1 + count * np.arange(width, dtype=np.int32)
        self._values = np.zeros((2**_SLOT_BITS if len(self._nominal) else 0, 3), np.int64)
        self.cells = 1 + width * count

    def patterns(self, rows: np.ndarray, *, learn: bool = False) -> np.ndarray:
        """With `learn`, a new nominal value gets a cell of its own. Empty cells pad each pattern to whole words."""
        patterns = np.full((len(rows), self.width), EMPTY_CELL, np.uint16)
        if len(self._nominal) < rows.shape[1]:
            edges = self.ranges[0], self._spans, self._first_cells, self.count
            in_slices(len(rows), rows.shape[1] * 0.5, lambda part: _cut(rows[part], *edges, patterns[part]) or 0)
        if len(self._nominal):
            last_cell = rows.shape[1] * self.count + MOST_NOMINAL_VALUES
            cells = _look_up(rows, self._nominal, self._values, self.cells, last_cell if learn else 0, patterns)
            if cells > last_cell + 1:
                self._values[self._values[:, _CELL] >= self.cells] = 0
                raise ValueError(f"D-HS takes at most {MOST_NOMINAL_VALUES} different nominal values in all")
            self.cells = cells
        return patterns


def interval_numbers(fitted: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Each value's interval, from 0, in an index that was fitted on these numeric cases."""
    width = rows.shape[1]
    intervals = Intervals(np.array(fitted, order="C"), np.zeros(width, np.int8), count)
    return intervals.patterns(np.array(rows, order="C"))[:, :width] - (1 + count * np.arange(width))


def _ranges(rows: np.ndarray) -> np.ndarray:
    ranges = np.empty((2, rows.shape[1]))
    _find_ranges(rows.ravel(), np.empty((2, LANES * rows.shape[1])), ranges)
    return ranges


@kernel
def _find_ranges(values: np.ndarray, stripe: np.ndarray, ranges: np.ndarray) -> None:
    """A stripe of several rows at a time: one row is too short for vector instructions."""
    lows, highs, width = stripe[0], stripe[1], ranges.shape[1]
    for i in range(len(lows)):
        lows[i], highs[i] = np.inf, -np.inf
    for first in range(0, len(values), len(lows)):
        part = values[first : first + len(lows)]
        for i in range(len(part)):
            lows[i], highs[i] = min(lows[i], part[i]), max(highs[i], part[i])
    for column in range(width):
        low, high = np.inf, -np.inf
        for i in range(column, len(lows), width):
            low, high = min(low, lows[i]), max(high, highs[i])
        ranges[0, column], ranges[1, column] = low, high


@kernel
def _cut(
    rows: np.ndarray, lows: np.ndarray, spans: np.ndarray, first_cells: np.ndarray, count: int, patterns: np.ndarray
) -> None:
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            interval = (rows[row, column] - lows[column]) / spans[column] * count
            patterns[row, column] = first_cells[column] + np.int32(min(max(interval, 0.0), count - 1.0))


@inlined
def _slot(values: np.ndarray, column: int, bits: int) -> np.uint64:
    """Open addressing: the slot that holds this value of this column, or the free one where it would go."""
    slot = np.uint64((bits ^ bits >> 32) + column) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _SLOT_BITS)
    while (values[slot, _VALUE] != bits or values[slot, _COLUMN] != column) and values[slot, _CELL] != EMPTY_CELL:
        slot = (slot + np.uint64(1)) % np.uint64(2**_SLOT_BITS)
    return slot


@kernel
def _look_up(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, cells: int, last_cell: int, patterns: np.ndarray
) -> int:
    for row in range(len(rows)):
        for i in range(len(columns)):
            column = columns[i]
            bits = np.float64(rows[row, np.uint64(column)] + 0.0).view(np.int64)  # adding 0 turns -0.0 into 0.0
            slot = _slot(values, column, bits)
            if values[slot, _CELL] == EMPTY_CELL and last_cell:
                if cells > last_cell:
                    return cells + 1
                values[slot, _COLUMN], values[slot, _CELL], values[slot, _VALUE] = column, cells, bits
                cells += 1
            patterns[row, np.uint64(column)] = values[slot, _CELL]
    return cells
