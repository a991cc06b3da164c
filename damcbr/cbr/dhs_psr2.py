"""`dhs-psr2`: a known pattern's cases, or else the matrix, whose answer is then learned for that pattern."""

from collections.abc import Callable
from functools import partial
from threading import Lock

import numpy as np

from damcbr.cbr.dhs import MatrixIndex
from damcbr.cbr.discretised import final_set
from damcbr.cbr.growing import grown
from damcbr.cbr.index import Search
from damcbr.cbr.kernels.compiling import CORES, in_slices, kernel
from damcbr.cbr.matrix import initial_set
from damcbr.cbr.pattern_table import NONE, PatternTable, has_cases, list_cases

# A learned initial set is reused only under the id limit and size that it was found with. So it never shows a
# target later cases, never hides added ones, and no answer depends on what was asked before.
_LIMIT, _WANTED, _START, _STOP = 0, 1, 2, 3
# Past these bounds nothing more is learned, which changes no answer either.
_MOST_LEARNED_IDS = 8_000_000
_MOST_LEARNED_PATTERNS = 1_000_000
_ROUND = 256  # each thread takes one stretch of every so many targets, so that they seldom write to the same cache line
_LEARNING = Lock()


class LearningIndex(MatrixIndex):
    reuses_patterns = True

    @property
    def reduction(self) -> float:
        return 1 - self._table.with_cases / self._size

    def _start(self, rows: np.ndarray) -> None:
        super()._start(rows)
        self._table = PatternTable(self._intervals.width)
        self._lessons = np.empty((0, 4), np.int32)
        self._learned = np.empty(0, np.int32)
        self._learned_count = 0

    def _entries(self, patterns: np.ndarray) -> list[Callable[[], None]]:
        return [partial(self._table.add_cases, self._size, patterns), *super()._entries(patterns)]

    def _answer(self, search: Search) -> int:
        patterns = self._intervals.patterns(search.targets)
        wanted = self._initial_size(search.k)
        with _LEARNING:
            table = self._table
            numbers = table.numbers(patterns, learn=table.count - table.with_cases < _MOST_LEARNED_PATTERNS)
            start, room = self._learned_count, self._make_room(len(patterns) * 16 * wanted)
            shelves = []  # for each thread, the part of that room which is still free

            def find(turn: slice) -> int:
                shelf = np.array([start + room * turn.start // _ROUND, start + room * turn.stop // _ROUND])
                shelves.append(shelf)
                base = self._matrix, self._rows, self._kinds, self._rooted, wanted, *self._scratch(search.k)
                memory = table.ends, table.following, self._lessons, self._learned, shelf, (turn.start, turn.stop)
                asked = search.targets, patterns, numbers, search.limits, search.skipped
                return _find(*base, *memory, *asked, search.distances, search.ids, search.reused)

            examined = in_slices(_ROUND, len(patterns) * self._nanoseconds_a_target() / _ROUND, find)
            self._learned_count = max(int(shelf[0]) for shelf in shelves)
        return examined

    def _make_room(self, ids: int) -> int:
        """Make room for a batch to learn about so many ids, and return how many will fit."""
        if (known := len(self._lessons)) < self._table.count:
            self._lessons = grown(self._lessons, self._table.count)
            self._lessons[known:] = NONE
        stop = min(self._learned_count + ids + self._size * CORES, _MOST_LEARNED_IDS)
        self._learned = grown(self._learned, stop)
        return stop - self._learned_count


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
    ends: np.ndarray,
    following: np.ndarray,
    lessons: np.ndarray,
    learned: np.ndarray,
    shelf: np.ndarray,
    turn: tuple[int, int],
    targets: np.ndarray,
    patterns: np.ndarray,
    numbers: np.ndarray,
    limits: np.ndarray,
    skipped: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
    reused: np.ndarray,
) -> int:
    examined, free, matches = 0, shelf[0], len(kinds) // 2
    for t in range(len(targets)):
        number, limit = numbers[t], limits[t]
        known = has_cases(ends, following, number, limit, skipped[t])
        learnable = not known and number != NONE and skipped[t] == NONE
        # One thread sees all the targets of a missed pattern, so no two threads learn the same one.
        if not turn[0] <= (number if learnable else t) % _ROUND < turn[1]:
            continue
        if known:
            count = list_cases(ends, following, number, limit, skipped[t], found, 0)
            reused[t] = True
        elif learnable and lessons[number, _LIMIT] == limit and lessons[number, _WANTED] == wanted:
            count = lessons[number, _STOP] - lessons[number, _START]
            for i in range(count):
                found[i] = learned[lessons[number, _START] + i]
            reused[t] = True
        else:
            count, matches = initial_set(matrix, patterns[t], limit, skipped[t], wanted, matches, tally, found)
            if learnable and free + count <= shelf[1]:
                for i in range(count):
                    learned[np.uint64(free + i)] = found[i]
                lessons[number, _LIMIT], lessons[number, _WANTED] = limit, wanted
                lessons[number, _START], lessons[number, _STOP] = free, free + count
                free += count
        final_set(rows, kinds, rooted, found, count, targets[t], best, distances[t], ids[t])
        examined += count
    shelf[0] = free
    return examined
