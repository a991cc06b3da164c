"""`dhs-psr3`: a known pattern's cases, or else those of the nearest patterns. It has no matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np

from damcbr.cbr.discretised import DiscretisedIndex, final_set
from damcbr.cbr.distance import NOMINAL
from damcbr.cbr.exact import ExactIndex
from damcbr.cbr.index import Search
from damcbr.cbr.kernels.compiling import in_slices, kernel
from damcbr.cbr.pattern_table import FIRST, NONE, PatternTable, has_cases, list_cases


class PatternIndex(DiscretisedIndex):
    reuses_patterns = True

    @property
    def reduction(self) -> float:
        return 1 - self._table.count / self._size

    def _start(self, rows: np.ndarray) -> None:
        super()._start(rows)
        self._table = PatternTable(self._intervals.width)
        self._distinct = ExactIndex(nominal=self._kinds == NOMINAL)

    def _entries(self, patterns: np.ndarray) -> list[Callable[[], None]]:
        return [partial(self._enter, patterns)]

    def _enter(self, patterns: np.ndarray) -> None:
        known = self._table.count
        self._table.add_cases(self._size, patterns)
        new = self._table.patterns[known : self._table.count, : len(self._kinds)]
        (self._distinct.add if known else self._distinct.fit)(new)

    def _answer(self, search: Search) -> int:
        table, patterns = self._table, self._intervals.patterns(search.targets)
        numbers = table.numbers(patterns, learn=False)
        _recognise(table.ends, table.following, numbers, search.limits, search.skipped, search.reused)
        # Patterns are numbered in the order of their first cases, so an id limit is a limit on patterns too.
        pattern_limits = np.searchsorted(table.ends[: table.count, FIRST], search.limits)
        missed = ~search.reused
        enough = search.k + int((search.skipped != NONE).any())  # a skipped case can leave its pattern empty
        nearest = self._distinct.search(patterns[missed, : len(self._kinds)], enough, pattern_limits[missed])
        sources = np.full((len(patterns), enough), NONE, np.int64)
        sources[:, 0], sources[missed] = numbers, nearest.ids

        def gather(part: slice) -> int:
            base = table.ends, table.following, self._rows, self._kinds, self._rooted
            asked = search.targets[part], sources[part], search.limits[part], search.skipped[part]
            return _gather(
                *base,
                *self._scratch(search.k),
                *asked,
                search.distances[part],
                search.ids[part],
            )

        return nearest.examined + in_slices(len(patterns), 200 + 10 * self._size / table.count, gather)


@kernel
def _recognise(
    ends: np.ndarray,
    following: np.ndarray,
    numbers: np.ndarray,
    limits: np.ndarray,
    skipped: np.ndarray,
    known: np.ndarray,
) -> None:
    for t in range(len(numbers)):
        known[t] = has_cases(ends, following, numbers[t], limits[t], skipped[t])


@kernel
def _gather(
    ends: np.ndarray,
    following: np.ndarray,
    rows: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    found: np.ndarray,
    best: np.ndarray,
    targets: np.ndarray,
    sources: np.ndarray,
    limits: np.ndarray,
    skipped: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
) -> int:
    k, examined = ids.shape[1], 0
    for t in range(len(targets)):
        count = 0
        for place in range(sources.shape[1]):
            if count < k:
                count = list_cases(ends, following, sources[t, place], limits[t], skipped[t], found, count)
        final_set(rows, kinds, rooted, found, count, targets[t], best, distances[t], ids[t])
        examined += count
    return examined
