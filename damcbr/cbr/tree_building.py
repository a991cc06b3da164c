"""Arranges cases into the tree that `exact` searches.

Cases are ordered as by a k-d tree, and cut into blocks of sixteen: the leaves. Every node has sixteen children,
numbered as in a heap, and holds their bounding boxes in lanes. A node's rows are the low and the high side for each
attribute, and then for the ids, whose low side lets a search skip children that are too late for it.
"""

import numpy as np

from damcbr.cbr.blocks import put
from damcbr.cbr.distance import NOMINAL
from damcbr.cbr.kernels.compiling import inlined, kernel
from damcbr.cbr.kernels.lanes import LANES, largest, root, smallest, spread, total
from damcbr.cbr.kernels.memory import load, pick, store

_MOST_SAMPLES = 8
_ROW_BITS = 32
ROW_MASK = (1 << _ROW_BITS) - 1


@inlined
def left_size(count: int) -> int:
    """Where a run of cases is cut: at a power of two, so that every node covers one cell of the k-d tree."""
    size = LANES
    while 2 * size < count:
        size *= 2
    return size


@inlined
def _widest_column(rows: np.ndarray, kinds: np.ndarray, order: np.ndarray) -> tuple[int, float, float]:
    """The column in which pairs of these rows usually differ most, with one of its values and that difference.

    The mean is of the differences' roots. The range would favour rain, whose few storms hide that most days are alike.
    """
    widest, most, origin, extent = 0, -1.0, 0.0, 0.0
    half = len(order) // 2
    samples = min(1 + half // 64, _MOST_SAMPLES)
    for column in range(len(kinds)):
        roots = spread(0.0)
        for sample in range(samples):
            first = sample * half // (samples * LANES)
            gaps = pick(rows, order[first:], half, column) - pick(rows, order[first + half :], half, column)
            roots = roots + root(max(gaps, gaps * -1.0))
        usual = (total(roots) / (samples * LANES)) ** 2
        width = min(usual, 0.5) if kinds[column] == NOMINAL else usual
        if width > most:
            widest, most, origin, extent = column, width, rows[order[0] & ROW_MASK, column], usual
    return widest, origin, extent


@inlined
def _select(order: np.ndarray, rank: int) -> None:
    """Quickselect on distinct numbers: move the `rank` smallest to the front. The inner loop has no branch."""
    low, high = 0, len(order)
    state = len(order)
    while low < rank < high:
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF  # pivots at random places: no input is slow every time
        third = (high - low) // 3
        at = low + (state * third >> 31)
        a, b, c = order[at], order[at + third], order[high - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        if third == 0:
            pivot = max(a, c)
        boundary = np.uint64(low)
        for i in range(np.uint64(low), np.uint64(high)):
            value = order[i]
            order[i] = order[boundary]
            order[boundary] = value
            boundary += np.uint64(value < pivot)
        if np.int64(boundary) == low:  # the pivot was the smallest: set it aside
            for i in range(low, high):
                if order[i] == pivot:
                    order[i], order[low] = order[low], pivot
                    break
            low += 1
        elif np.int64(boundary) <= rank:
            low = int(np.int64(boundary))
        else:
            high = int(np.int64(boundary))


@inlined
def _cut(rows: np.ndarray, kinds: np.ndarray, order: np.ndarray) -> None:
    """Split a run along its widest column. Each entry packs a rounded value above its row, so equals split by row."""
    column, origin, extent = _widest_column(rows, kinds, order)
    scale = 2.0**20 / max(extent, 1e-200)
    for i in range(len(order)):
        row = order[i] & ROW_MASK
        rounded = min(max((rows[np.uint64(row), column] - origin) * scale, -(2.0**30)), 2.0**30)
        order[i] = np.int64(rounded) << _ROW_BITS | row
    _select(order, left_size(len(order)))


@kernel
def cut_into_runs(rows: np.ndarray, kinds: np.ndarray, order: np.ndarray, length: int) -> None:
    """Keep cutting `order` until it is in runs of this length, a power of two. Depth first, for the cache's sake."""
    whole = 2 * left_size(len(order))
    for start in range(0, len(order), length):
        span = start & -start if start else whole  # the longest run that starts here
        while span > length:
            if start + span // 2 < len(order):
                _cut(rows, kinds, order[start : start + span])
            span //= 2


@kernel
def fill_leaves(blocks: np.ndarray, first_place: int, rows: np.ndarray, ids: np.ndarray, order: np.ndarray) -> None:
    """Store the rows and their ids, which are a column, from the start of a block on."""
    whole, width = len(order) // LANES, rows.shape[1]
    for leaf in range(whole):
        block, members = first_place // LANES + leaf, order[leaf * LANES :]
        for column in range(width):
            store(blocks, block, column, pick(rows, members, LANES, column))
        store(blocks, block, width, pick(ids, members, LANES, 0))
    for i in range(whole * LANES, len(order)):
        row = np.uint64(order[i] & ROW_MASK)
        put(blocks, first_place + i, rows[row], ids[row, 0])


@inlined
def _enter(nodes: np.ndarray, child: int, source: np.ndarray, item: int, is_leaf: bool) -> None:
    """Write a child's box into its parent. A first child's box also stands in for later siblings, with no id."""
    parent, which = (child - 1) // LANES, (child - 1) % LANES
    id_row = nodes.shape[1] - 2
    for column in range(nodes.shape[1] // 2):
        low = smallest(load(source, item, column if is_leaf else 2 * column))
        high = largest(load(source, item, column if is_leaf else 2 * column + 1))
        if which == 0:
            store(nodes, parent, 2 * column, spread(np.inf if 2 * column == id_row else low))
            store(nodes, parent, 2 * column + 1, spread(high))
        nodes[parent, 2 * column, which] = low
        nodes[parent, 2 * column + 1, which] = high


@kernel
def bound(nodes: np.ndarray, first_leaf: int, blocks: np.ndarray, first_block: int, last_block: int) -> None:
    """Work out the boxes of these leaves, which are the last ones, and of all nodes above them."""
    first, last = first_leaf + first_block, first_leaf + last_block
    for child in range(first, last + 1):
        _enter(nodes, child, blocks, child - first_leaf, True)
    while first > LANES:
        first, last = (first - 1) // LANES, (last - 1) // LANES
        for child in range(first, last + 1):
            _enter(nodes, child, nodes, child, False)
