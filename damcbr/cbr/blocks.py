"""Cases stored sixteen to a block, one attribute after another, so that one instruction measures many cases.

Blocks are an array (blocks, attributes + 1, LANES). The last row holds the ids, and infinity in unused lanes.
"""

import numpy as np

from damcbr.cbr.distance import block_costs
from damcbr.cbr.kernels.compiling import inlined
from damcbr.cbr.kernels.lanes import LANES, spread
from damcbr.cbr.kernels.memory import lane_array, load, store
from damcbr.cbr.shortlist import COST, offer, to_beat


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
    blocks: np.ndarray,
    block: int,
    target: np.ndarray,
    kinds: np.ndarray,
    limit: float,
    best: np.ndarray,
    count: int,
    k: int,
    likely: bool,
) -> int:
    """Offer a block's cases below the id limit to the shortlist, and return its new count.

    Where some are `likely` to be taken, asking first would only give the processor a branch to miss.
    """
    costs = block_costs(blocks, block, target, kinds, to_beat(best, COST))
    if likely or costs <= to_beat(best, COST):
        ids = load(blocks, block, len(kinds))
        return offer(best, count, k, costs, ids, ids < limit)
    return count
