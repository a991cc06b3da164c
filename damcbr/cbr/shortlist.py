"""The cases that may still be among the k best, by cost and then by id.

Keeping them in order would cost more than finding them. So a case that beats the bound is just appended. When the list
is full, the bound is tightened and the list thinned, and only what is left at the end is sorted.

A shortlist is an array with a row of costs and a row of ids, whose last column is the bound. Its user keeps the count.
"""

from typing import Any

import numpy as np

from damcbr.cbr.kernels.compiling import inlined
from damcbr.cbr.kernels.lanes import LANES, coarse, count_lanes, first_lanes, lane, smallest, spread, where
from damcbr.cbr.kernels.memory import append, lane_array, load, sample, store

COST, ID = 0, 1
_SORTED_COST, _SORTED_ID = 2, 3
ROWS = 4
NO_BOUND = 1e300  # above every cost, but below infinity, which marks what is left out


@inlined
def _full(k: int) -> int:
    return k + k // 2 + 6


@inlined
def columns_for(k: int) -> int:
    """A list that is not quite full has room for one more block, and for the bound."""
    return (_full(k) // LANES + 2) * LANES + LANES // 2


def new_shortlists(k: int, count: int) -> np.ndarray:
    return lane_array(count, ROWS * columns_for(k) // LANES).reshape(count, ROWS, -1)


@inlined
def clear(best: np.ndarray) -> int:
    best[COST, -1], best[ID, -1] = NO_BOUND, np.inf
    return 0


@inlined
def to_beat(best: np.ndarray, row: int) -> float:
    """The COST or ID of the bound."""
    return best[row, -1]


@inlined
def _tighten(best: np.ndarray, cost: float) -> None:
    best[ID, -1] = np.inf if cost < best[COST, -1] else best[ID, -1]
    best[COST, -1] = min(cost, best[COST, -1])


@inlined
def _append(best: np.ndarray, count: int, costs: Any, ids: Any, chosen: int) -> int:
    append(best, COST, count, costs, chosen)
    return append(best, ID, count, ids, chosen)


@inlined
def _ranks(best: np.ndarray, count: int, costs: Any) -> Any:
    """For each lane, how many listed costs are clearly lower. Counting has no branch for the processor to miss."""
    keys, ranks = coarse(costs), spread(np.int32(0))
    for i in range(count):
        ranks = where(keys > coarse(best[COST, i]), ranks + np.int32(1), ranks)
    return ranks


@inlined
def _thin(best: np.ndarray, count: int, k: int) -> int:
    """Try sixteen of the costs as the bound, and take the lowest that k cases meet."""
    trials = sample(best, COST, count)
    _tighten(best, smallest(where(_ranks(best, count, trials) >= np.int32(k - 1), trials, spread(np.inf))))
    kept, bound = 0, to_beat(best, COST)
    for first in range(0, count, LANES):
        costs = load(best, COST, first)
        kept = _append(best, kept, costs, load(best, ID, first), (costs <= bound) & first_lanes(count - first))
    return kept


@inlined
def _exact_place(best: np.ndarray, count: int, cost: float, case: float) -> Any:
    """How many listed cases come before this one."""
    place = 0
    for first in range(0, count, LANES):
        costs, ids = load(best, COST, first), load(best, ID, first)
        place += count_lanes(((costs < cost) | (costs == cost) & (ids < case)) & first_lanes(count - first))
    return np.uint64(place)


@inlined
def _sort(best: np.ndarray, count: int) -> None:
    """A case's place is its rank. If that is taken, it gets its exact place, and so does a case that it finds there."""
    for first in range(0, count, LANES):
        store(best, _SORTED_ID, first, spread(-1.0))
    for first in range(0, count, LANES):
        places = _ranks(best, count, load(best, COST, first))
        for which in range(min(LANES, count - first)):
            place, source = np.uint64(lane(places, which)), np.uint64(first + which)
            cost, case = best[COST, source], best[ID, source]
            while case >= 0:
                if best[_SORTED_ID, place] >= 0:
                    place = _exact_place(best, count, cost, case)
                cost, best[_SORTED_COST, place] = best[_SORTED_COST, place], cost
                case, best[_SORTED_ID, place] = best[_SORTED_ID, place], case


@inlined
def _make_room(best: np.ndarray, count: int, k: int) -> int:
    count = _thin(best, count, k)
    if 2 * count <= k + _full(k):
        return count
    _sort(best, count)  # so many tie that their ids must decide
    for first in range(0, k, LANES):
        store(best, COST, first, load(best, _SORTED_COST, first))
        store(best, ID, first, load(best, _SORTED_ID, first))
    best[COST, -1], best[ID, -1] = best[COST, k - 1], best[ID, k - 1]
    return k


@inlined
def offer(best: np.ndarray, count: int, k: int, costs: Any, ids: Any, allowed: int) -> int:
    """List the allowed lanes that beat the bound, and return the new count."""
    costs = where(allowed, costs, spread(np.inf))
    if k == 1:  # the best case is its own bound
        nearest = smallest(costs)
        count = 0 if nearest < to_beat(best, COST) else count
        _tighten(best, nearest)
    chosen = costs <= to_beat(best, COST)
    if to_beat(best, ID) < np.inf:
        chosen &= (costs < to_beat(best, COST)) | (ids <= to_beat(best, ID))
    count = _append(best, count, costs, ids, chosen)
    return count if count < _full(k) else _make_room(best, count, k)


@inlined
def write_out(best: np.ndarray, count: int, rooted: bool, distances: np.ndarray, ids: np.ndarray) -> None:
    k = len(ids)
    if count > k + LANES:
        count = _thin(best, count, k)
    if count > 1:
        _sort(best, count)
        best = best[_SORTED_COST:]
    for place in range(min(count, k)):
        cost = best[COST, place]
        distances[place], ids[place] = np.sqrt(cost) if rooted else cost, np.int64(best[ID, place])
    for place in range(count, k):
        distances[place], ids[place] = np.inf, -1
