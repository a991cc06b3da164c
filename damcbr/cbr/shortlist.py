"""The k best cases so far, in order of cost and then of id.

A shortlist is an array (chunks, 2, LANES) of costs and ids. Inserting moves a chunk at a time, and does not branch on
where the case belongs, which the processor could not predict.
"""

from typing import Any

import numpy as np

from damcbr.cbr.kernels.compiling import inlined
from damcbr.cbr.kernels.lanes import LANES, lane, lane_array, load, lowest_bit, shifted, spread, store, where

COST, ID = 0, 1
_ALL_LANES = (1 << LANES) - 1


@inlined
def chunks_for(count: int) -> int:
    """How many rows of lanes hold so many cases, in a shortlist or in blocks."""
    return (count + LANES - 1) // LANES


def new_shortlists(k: int, count: int = 1) -> np.ndarray:
    """Room for so many shortlists, one after another."""
    return lane_array(count * chunks_for(k), 2)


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
def _stay(costs: Any, ids: Any, cost: float, case: float) -> int:
    """The lanes that come before the new case."""
    return (costs < cost) | ((costs == cost) & (ids < case))


@inlined
def _insert(best: np.ndarray, cost: float, case: float) -> None:
    earlier_costs = earlier_ids = spread(-np.inf)
    for chunk in range(len(best)):
        costs, ids = load(best, chunk, COST), load(best, chunk, ID)
        moved_costs, moved_ids = shifted(earlier_costs, costs), shifted(earlier_ids, ids)
        moved_ids = where(_stay(moved_costs, moved_ids, cost, case), spread(case), moved_ids)
        store(best, chunk, COST, max(min(costs, cost), moved_costs))
        store(best, chunk, ID, where(_stay(costs, ids, cost, case), ids, moved_ids))
        earlier_costs, earlier_ids = costs, ids


@inlined
def _begin_with(best: np.ndarray, costs: Any, ids: Any) -> None:
    """Fill an empty shortlist from sixteen cases at once: each one's place is the number that come before it."""
    places = spread(0)
    for which in range(LANES):
        places = where(_stay(costs, ids, lane(costs, which), lane(ids, which)), places, places + 1)
    for which in range(LANES):
        place = np.uint64(lane(places, which) - 1)
        best[0, COST, place], best[0, ID, place] = lane(costs, which), lane(ids, which)


@inlined
def offer(best: np.ndarray, k: int, costs: Any, ids: Any, allowed: int) -> None:
    """Put the allowed lanes on the shortlist, where they earn a place."""
    if best[0, COST, 0] == np.inf and allowed == _ALL_LANES:
        _begin_with(best, costs, ids)
        return
    hopeful = allowed & (costs <= kth(best, k, COST))
    while hopeful:
        which = lowest_bit(hopeful)
        _insert(best, lane(costs, which), lane(ids, which))
        hopeful &= hopeful - 1


@inlined
def write_out(best: np.ndarray, rooted: bool, distances: np.ndarray, ids: np.ndarray) -> None:
    for place in range(len(ids)):
        cost = kth(best, place + 1, COST)
        distances[place] = np.sqrt(cost) if rooted else cost
        ids[place] = np.int64(kth(best, place + 1, ID))
