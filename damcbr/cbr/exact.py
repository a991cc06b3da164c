"""`exact`: the answer of `sequential`, from a tree that measures sixteen boxes or cases at a time."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.blocks import offer_block, with_room
from damcbr.cbr.distance import box_costs, is_measurable
from damcbr.cbr.index import Index, Search
from damcbr.cbr.kernels.compiling import in_slices, inlined, kernel, share_out, threads_for
from damcbr.cbr.kernels.lanes import LANES, chunks_for, lowest_bit, smallest, spread, where
from damcbr.cbr.kernels.memory import lane_array, load, stack_array, store
from damcbr.cbr.sequential import scan_all
from damcbr.cbr.shortlist import COST, ID, NO_BOUND, ROWS, clear, columns_for, new_shortlists, to_beat, write_out
from damcbr.cbr.tree_building import ROW_MASK, bound, cut_into_runs, fill_leaves

_MOST_LEVELS = 8
_MOST_K_ON_THE_STACK = 256
_STACK_COLUMNS = columns_for(_MOST_K_ON_THE_STACK)
_CACHE_BYTES = 1_000_000
_TRIAL_TARGETS = 8
_FEWEST_CASES_TO_SCAN = 1000
_FEWEST_ATTRIBUTES_TO_SCAN = 12
_FLOAT, _INTEGER = np.dtype(np.float64), np.dtype(np.int64)


class ExactIndex(Index):
    def query(
        self, targets: ArrayLike, k: int = 5, before: ArrayLike | None = None, *, keys: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        # One target takes less time to answer than to check in Python, so the kernel checks it. Whatever the kernel
        # turns down takes the long way, which says why.
        if (
            before is None
            and type(targets) is np.ndarray
            and targets.shape == self._one_target
            and targets.dtype == _FLOAT
            and targets.flags.carray
            and type(k) is int
            and 0 < k <= self._size
            and k <= _MOST_K_ON_THE_STACK
        ):
            distances, ids = np.empty((1, k)), np.empty((1, k), _INTEGER)
            if _find_one(
                self._nodes, self._first_leaf, self._blocks, self._typed_kinds, self._rooted, targets, distances, ids
            ):
                return distances, ids
        return super().query(targets, k, before)

    _one_target = (1, 0)

    def _start(self, rows: np.ndarray) -> None:
        self._blocks = lane_array(0, rows.shape[1] + 1)
        self._one_target = (1, rows.shape[1])

    def _append(self, rows: np.ndarray, keys: ArrayLike | None) -> None:
        size = self._size + len(rows)
        start = _start_of_filled_subtree(self._size, size)
        ids = np.arange(start, size, dtype=float).reshape(-1, 1)
        if start < self._size:
            kept = self._blocks[start // LANES : chunks_for(self._size)].transpose(0, 2, 1)
            kept = kept.reshape(-1, kept.shape[2])[: self._size - start]
            rows, ids[: len(kept)] = np.concatenate([kept[:, :-1], rows]), kept[:, -1:]
        first_stale_block = start // LANES
        if chunks_for(size) > len(self._blocks):
            self._grow(chunks_for(size))
            first_stale_block = 0
        self._arrange(start, rows, ids)
        bound(self._nodes, self._first_leaf, self._blocks, first_stale_block, chunks_for(size) - 1)

    def _grow(self, blocks: int) -> None:
        self._blocks = with_room(self._blocks, blocks)
        self._first_leaf, leaves = 1, LANES
        while leaves < len(self._blocks):
            self._first_leaf, leaves = self._first_leaf + leaves, leaves * LANES
        self._nodes = lane_array((self._first_leaf + len(self._blocks)) // LANES + 1, 2 * self._blocks.shape[1])

    def _arrange(self, first_place: int, rows: np.ndarray, ids: np.ndarray) -> None:
        order = np.arange(len(rows), dtype=np.int64)
        nanoseconds = len(rows) * 20
        # One run if one thread will do; else several for each, so that they finish together.
        length = max(LANES, 1 << (len(rows) // (4 * threads_for(nanoseconds) - 3)).bit_length())
        cut_into_runs(rows, self._kinds, order, length)

        def finish(start: int) -> None:
            run = order[start : start + length]
            cut_into_runs(rows, self._kinds, run, LANES)
            fill_leaves(self._blocks, first_place + start, rows, ids, run)

        share_out([partial(finish, start) for start in range(0, len(rows), length)], nanoseconds)

    def _answer(self, search: Search) -> int:
        def find(part: slice) -> int:
            targets = search.targets[part]
            order = np.arange(len(targets), dtype=np.int64)
            if self._blocks.nbytes > _CACHE_BYTES:  # neighbours in turn find the same leaves still in the cache
                cut_into_runs(targets, self._kinds, order, 4 * LANES)
            tree = self._nodes, self._first_leaf, self._blocks, self._typed_kinds, self._rooted
            return _find(
                *tree,
                new_shortlists(search.k, 1)[0],
                order,
                targets,
                search.limits[part],
                search.distances[part],
                search.ids[part],
            )

        # In many attributes the tree may rule out little. Then a scan is faster, as targets share the cached cases.
        if self._could_scan(search) and find(slice(_TRIAL_TARGETS)) > _TRIAL_TARGETS * self._size / 2:
            return scan_all(self._blocks, self._size, self._typed_kinds, self._rooted, search)
        return in_slices(len(search.targets), 30 + 8 * len(self._kinds) ** 2 + 20 * search.k, find)

    def _could_scan(self, search: Search) -> bool:
        is_large = len(search.targets) >= 16 * _TRIAL_TARGETS and self._size >= _FEWEST_CASES_TO_SCAN
        return is_large and len(self._kinds) >= _FEWEST_ATTRIBUTES_TO_SCAN and search.limits.min() == self._size


def _start_of_filled_subtree(old_size: int, size: int) -> int:
    """New cases go to the end, and only the largest subtree that they fill up is put in order again."""
    span = LANES
    while old_size // (span * LANES) != size // (span * LANES):
        span *= LANES
    return old_size // span * span


@inlined
def _costs_below_limit(nodes: np.ndarray, node: int, target: np.ndarray, kinds: np.ndarray, limit: float) -> Any:
    early_enough = load(nodes, node, 2 * len(kinds)) < limit
    return where(early_enough, box_costs(nodes, node, target, kinds), spread(np.inf))


@inlined
def _descend(
    nodes: np.ndarray,
    first_leaf: int,
    blocks: np.ndarray,
    kinds: np.ndarray,
    target: np.ndarray,
    limit: float,
    best: np.ndarray,
    k: int,
) -> tuple[int, int]:
    """Visit the nearest box first, until none can beat the bound. Count the cases listed and the leaves measured."""
    waiting = stack_array(_MOST_LEVELS, LANES)  # on each level, the costs of the boxes not yet visited
    count = clear(best)
    node = depth = leaves = 0
    store(waiting, depth, 0, _costs_below_limit(nodes, node, target, kinds, limit))
    while depth >= 0:
        costs, bound, id_to_beat = load(waiting, depth, 0), to_beat(best, COST), to_beat(best, ID)
        chosen, first_child = costs <= bound, node * LANES + 1
        if id_to_beat < np.inf:  # a box that at best ties is of no use if its ids are too high
            chosen &= (costs < bound) | (load(nodes, node, 2 * len(kinds)) <= id_to_beat)
        # Once there is a bound, ordering the leaves costs more than it saves: take all that are in reach.
        if not chosen or (first_child >= first_leaf and bound < NO_BOUND):
            node, depth = (node - 1) // LANES, depth - 1
        else:
            chosen = 1 << lowest_bit(chosen & (costs == smallest(costs)))
            store(waiting, depth, 0, where(chosen, spread(np.inf), costs))
        while chosen:
            child = first_child + lowest_bit(chosen)
            chosen &= chosen - 1
            if child >= first_leaf:
                leaf, likely = child - first_leaf, leaves < LANES + k
                count = offer_block(blocks, leaf, target, kinds, limit, best, count, k, likely)
                leaves += 1
            else:
                node, depth = child, depth + 1
                store(waiting, depth, 0, _costs_below_limit(nodes, node, target, kinds, limit))
    return count, leaves


@kernel
def _find(
    nodes: np.ndarray,
    first_leaf: int,
    blocks: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    best: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    limits: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
) -> int:
    k, examined = ids.shape[1], 0
    for place in range(len(order)):
        t = order[place] & ROW_MASK
        count, leaves = _descend(nodes, first_leaf, blocks, kinds, targets[t], float(limits[t]), best, k)
        examined += min(leaves * LANES, limits[t])
        write_out(best, count, rooted, distances[t], ids[t])
    return examined


@kernel
def _find_one(
    nodes: np.ndarray,
    first_leaf: int,
    blocks: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    targets: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
) -> bool:
    if not is_measurable(targets[0]):
        return False
    best = stack_array(ROWS, _STACK_COLUMNS)
    count, _ = _descend(nodes, first_leaf, blocks, kinds, targets[0], np.inf, best, ids.shape[1])
    write_out(best, count, rooted, distances[0], ids[0])
    return True
