"""Cases stored sixteen to a block, one attribute after another, so that one instruction measures many cases.

Blocks are an array (blocks, attributes + 1, LANES). The last row holds the ids, and infinity in unused lanes.
"""

import numpy as np

from damcbr.cbr.compiling import inlined
from damcbr.cbr.distance import block_costs
from damcbr.cbr.lanes import LANES, lane, lane_array, load, lowest_bit, spread, store
from damcbr.cbr.shortlist import COST, begin_with, insert, kth

ALL_LANES = (1 << LANES) - 1


def blocks_for(cases: int) -> int:
    return -(-cases // LANES)


def with_room(blocks: np.ndarray, needed: int) -> np.ndarray:
    """The same blocks in an array of at least this length. It grows by a share, so that adding stays linear."""
    if needed <= len(blocks):
        return blocks
    larger = lane_array(needed + needed // 4 + 1, blocks.shape[1], blocks.dtype.type)
    larger[: len(blocks)] = blocks
    return larger


@inlined
def put(blocks: np.ndarray, place: int, row: np.ndarray, case: float) -> None:
    """Store a case. A block's first case fills its unused lanes too, so they never widen the block's bounds."""
    block, which, width = place // LANES, place % LANES, len(row)
    if which == 0:
        for column in range(width):
            store(blocks, block, column, spread(row[column]))
        store(blocks, block, width, spread(np.inf))
    for column in range(width):
        blocks[np.uint64(block), column, np.uint64(which)] = row[column]
    blocks[block, width, which] = case


@inlined
def offer_block(
    blocks: np.ndarray, block: int, target: np.ndarray, kinds: np.ndarray, limit: float, best: np.ndarray, k: int
) -> None:
    """Put a block's cases below the id limit on the shortlist, where they earn a place."""
    costs = block_costs(blocks, block, target, kinds)
    if costs <= kth(best, k, COST):
        hopeful = (costs <= kth(best, k, COST)) & (load(blocks, block, len(kinds)) < limit)
        if hopeful == ALL_LANES and best[0, COST, 0] == np.inf:
            begin_with(best, costs, load(blocks, block, len(kinds)))
            return
        while hopeful:
            which = lowest_bit(hopeful)
            insert(best, lane(costs, which), blocks[np.uint64(block), len(kinds), np.uint64(which)])
            hopeful &= hopeful - 1
