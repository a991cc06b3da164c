"""What the three D-HS indexes share (Patterson et al.): intervals, the stored rows, and the final set."""

from abc import abstractmethod
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.compiling import inlined
from damcbr.cbr.distance import row_cost
from damcbr.cbr.growing import grown
from damcbr.cbr.index import Index
from damcbr.cbr.intervals import Intervals
from damcbr.cbr.shortlist import COST, clear, insert, kth, write_out


class DiscretisedIndex(Index):
    """The intervals span the rows given to `fit`, or `ranges=(lows, highs)`. `add` and `before` never move them."""

    cuts_intervals = True
    _skips = True

    def __init__(
        self,
        metric: str = "euclidean",
        nominal: ArrayLike | None = None,
        intervals: int = 10,
        ranges: ArrayLike | None = None,
    ) -> None:
        super().__init__(metric, nominal)
        if not isinstance(intervals, Integral) or intervals < 1:
            raise ValueError(f"intervals must be a whole number of at least 1, not {intervals!r}")
        self._interval_count: int = int(intervals)
        self._ranges: ArrayLike | None = ranges

    def _start(self, rows: np.ndarray) -> None:
        self._intervals = Intervals(rows, self._kinds, self._interval_count, self._ranges)
        self._rows = np.empty((0, rows.shape[1]))

    def _append(self, rows: np.ndarray, keys: ArrayLike | None) -> None:
        patterns = self._intervals.patterns(rows, learn=True)
        self._rows = grown(self._rows, self._size + len(rows))
        self._rows[self._size : self._size + len(rows)] = rows
        self._enter(patterns)

    @abstractmethod
    def _enter(self, patterns: np.ndarray) -> None:
        """Take the patterns of new cases, whose ids start at len(self)."""


@inlined
def final_set(
    rows: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    cases: np.ndarray,
    target: np.ndarray,
    best: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
) -> None:
    """The nearest of the listed cases."""
    clear(best)
    for i in range(len(cases)):
        cost = row_cost(rows, np.uint64(cases[i]), target, kinds)
        if cost <= kth(best, len(ids), COST):
            insert(best, cost, float(cases[i]))
    write_out(best, rooted, distances, ids)
