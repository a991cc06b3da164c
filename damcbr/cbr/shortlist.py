"""The k best cases so far, in order of cost and then of id.

A shortlist is an array (chunks, 2, LANES) of costs and ids. Inserting moves a chunk at a time, and does not branch on
where the case belongs, which the processor could not predict.
"""

import numpy as np

from damcbr.cbr.compiling import inlined
from damcbr.cbr.lanes import LANES, load, shifted, spread, store, where

COST, ID = 0, 1


@inlined
def chunks_for(k: int) -> int:
    return (k + LANES - 1) // LANES


@inlined
def clear(best: np.ndarray) -> None:
    for chunk in range(len(best)):
        store(best, chunk, COST, spread(np.inf))
        store(best, chunk, ID, spread(-1.0))


@inlined
def kth(best: np.ndarray, k: int, row: int) -> float:
    """The COST or ID of the case to beat."""
    place = np.uint64(k - 1)
    return best[place // np.uint64(LANES), row, place % np.uint64(LANES)]


@inlined
def insert(best: np.ndarray, cost: float, case: float) -> None:
    earlier_costs = earlier_ids = spread(0.0)
    earlier_stays = 1
    for chunk in range(len(best)):
        costs, ids = load(best, chunk, COST), load(best, chunk, ID)
        stays = (costs < cost) | ((costs == cost) & (ids < case))
        follows_one_that_stays = stays << 1 | earlier_stays
        moved_costs = where(follows_one_that_stays, spread(cost), shifted(earlier_costs, costs))
        moved_ids = where(follows_one_that_stays, spread(case), shifted(earlier_ids, ids))
        store(best, chunk, COST, where(stays, costs, moved_costs))
        store(best, chunk, ID, where(stays, ids, moved_ids))
        earlier_costs, earlier_ids, earlier_stays = costs, ids, stays >> (LANES - 1)


@inlined
def write_out(best: np.ndarray, rooted: bool, distances: np.ndarray, ids: np.ndarray) -> None:
    for place in range(len(ids)):
        cost = kth(best, place + 1, COST)
        distances[place] = np.sqrt(cost) if rooted else cost
        ids[place] = np.int64(kth(best, place + 1, ID))
