"""What the three D-HS indexes share (Patterson et al.): intervals, the stored rows, and the final set."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.distance import listed_costs
from damcbr.cbr.growing import grown
from damcbr.cbr.index import Index
from damcbr.cbr.intervals import Intervals
from damcbr.cbr.kernels.compiling import inlined, share_out
from damcbr.cbr.kernels.lanes import LANES, first_lanes
from damcbr.cbr.kernels.memory import as_floats
from damcbr.cbr.shortlist import clear, new_shortlists, offer, write_out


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
        copy = partial(np.copyto, self._rows[self._size : self._size + len(rows)], rows)
        share_out([*self._entries(patterns), copy], rows.size)

    def _scratch(self, k: int) -> tuple[np.ndarray, ...]:
        """For one thread: room for a list of cases, and a shortlist."""
        return np.empty(self._size + LANES, np.int32), new_shortlists(k, 1)[0]

    @abstractmethod
    def _entries(self, patterns: np.ndarray) -> list[Callable[[], None]]:
        """Independent steps, the longest first, that take the patterns of new cases, whose ids start at len(self)."""


@inlined
def final_set(
    rows: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    found: np.ndarray,
    count: int,
    target: np.ndarray,
    best: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
) -> None:
    """The nearest of the first `count` cases that were found."""
    listed = clear(best)
    for place in range(count, count + LANES):
        found[np.uint64(place)] = 0  # the last lanes are measured too, and then ignored
    for first in range(0, count, LANES):
        costs = listed_costs(rows, found[first:], target, kinds)
        listed = offer(best, listed, len(ids), costs, as_floats(found[first:]), first_lanes(count - first))
    write_out(best, listed, rooted, distances, ids)
