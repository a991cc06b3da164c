"""`dhs`: the nearest among the cases that share most intervals with the target."""

from collections.abc import Callable
from functools import partial

import numpy as np

from damcbr.cbr.discretised import DiscretisedIndex, final_set
from damcbr.cbr.index import Search
from damcbr.cbr.kernels.compiling import in_slices, kernel
from damcbr.cbr.kernels.memory import lane_array
from damcbr.cbr.matrix import initial_set, tally_shape, with_cases

_SMALLEST_INITIAL_SET = 10


class MatrixIndex(DiscretisedIndex):
    def _start(self, rows: np.ndarray) -> None:
        super()._start(rows)
        self._matrix = lane_array(0, 0, np.int64)

    def _entries(self, patterns: np.ndarray) -> list[Callable[[], None]]:
        return [partial(self._enter, patterns)]

    def _enter(self, patterns: np.ndarray) -> None:
        self._matrix = with_cases(self._matrix, self._intervals.cells, self._size, patterns, len(self._kinds))

    def _scratch(self, k: int) -> tuple[np.ndarray, ...]:
        chunks, rows, _ = tally_shape(self._size, len(self._kinds))
        return lane_array(chunks, rows, np.int64), *super()._scratch(k)

    def _nanoseconds_a_target(self) -> float:
        return 200 + 10 * len(self._kinds) + self._size * len(self._kinds) / 1000

    @staticmethod
    def _initial_size(k: int) -> int:
        return max(_SMALLEST_INITIAL_SET, 2 * k)

    def _answer(self, search: Search) -> int:
        patterns = self._intervals.patterns(search.targets)

        def find(part: slice) -> int:
            base = (
                self._matrix,
                self._rows,
                self._kinds,
                self._rooted,
                self._initial_size(search.k),
                *self._scratch(search.k),
            )
            asked = search.targets[part], patterns[part], search.limits[part], search.skipped[part]
            return _find(*base, *asked, search.distances[part], search.ids[part])

        return in_slices(len(patterns), self._nanoseconds_a_target(), find)


@kernel
def _find(
    matrix: np.ndarray,
    rows: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    wanted: int,
    tally: np.ndarray,
    found: np.ndarray,
    best: np.ndarray,
    targets: np.ndarray,
    patterns: np.ndarray,
    limits: np.ndarray,
    skipped: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
) -> int:
    examined, matches = 0, len(kinds) // 2
    for t in range(len(targets)):
        count, matches = initial_set(matrix, patterns[t], limits[t], skipped[t], wanted, matches, tally, found)
        final_set(rows, kinds, rooted, found, count, targets[t], best, distances[t], ids[t])
        examined += count
    return examined
