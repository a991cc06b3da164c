"""The cases that may still be among the k best, by cost and then by id.

Keeping them in order would cost more than finding them. So a case that beats the bound is just appended. When the list
is full, the bound is tightened and the list thinned, and only what is left at the end is sorted.

A shortlist is an array with a row of costs and a row of ids, whose last column is the bound. Its user keeps the count.
"""

from typing import Any

import numpy as np

from damcbr.cbr.kernels.compiling import inlined
from damcbr.cbr.kernels.lanes import LANES, first_lanes, lane, smallest, spread, where
from damcbr.cbr.kernels.memory import append, lane_array, load, sample, store

COST, ID = 0, 1
_SORTED_COST, _SORTED_ID = 2, 3
ROWS = 4


@inlined
def _full(k: int) -> int:
    return 2 * k + 6


@inlined
def columns_for(k: int) -> int:
    """A list that is not quite full has room for one more block, and for the bound."""
    return (_full(k) // LANES + 2) * LANES + LANES // 2


def new_shortlists(k: int, count: int) -> np.ndarray:
    return lane_array(count, ROWS * columns_for(k) // LANES).reshape(count, ROWS, -1)


@inlined
def clear(best: np.ndarray) -> int:
    best[COST, -1] = best[ID, -1] = np.inf
    return 0


@inlined
def to_beat(best: np.ndarray, row: int) -> float:
    """The COST or ID of the bound."""
    return best[row, -1]


@inlined
def _after(costs: Any, ids: Any, cost: float, case: float) -> int:
    """The lanes that come after this case."""
    return (costs > cost) | ((costs == cost) & (ids > case))


@inlined
def _tighten(best: np.ndarray, cost: float) -> None:
    best[ID, -1] = np.inf if cost < best[COST, -1] else best[ID, -1]
    best[COST, -1] = min(cost, best[COST, -1])


@inlined
def _append(best: np.ndarray, count: int, costs: Any, ids: Any, chosen: int) -> int:
    append(best, COST, count, costs, chosen)
    return append(best, ID, count, ids, chosen)


@inlined
def _thin(best: np.ndarray, count: int, k: int) -> int:
    """Try sixteen of the costs as the bound, and take the lowest that k cases meet."""
    trials, met = sample(best, COST, count), spread(0.0)
    for i in range(count):
        met = where(trials >= best[COST, i], met + 1.0, met)
    _tighten(best, smallest(where(met >= float(k), trials, spread(np.inf))))
    kept, bound = 0, to_beat(best, COST)
    for first in range(0, count, LANES):
        costs = load(best, COST, first)
        kept = _append(best, kept, costs, load(best, ID, first), (costs <= bound) & first_lanes(count - first))
    return kept


@inlined
def _sort(best: np.ndarray, count: int) -> None:
    """A case's place is the number that come before it. Counting takes no branch that the processor could miss."""
    for first in range(0, count, LANES):
        costs, ids, places = load(best, COST, first), load(best, ID, first), spread(0.0)
        for i in range(count):
            places = where(_after(costs, ids, best[COST, i], best[ID, i]), places + 1.0, places)
        for which in range(min(LANES, count - first)):
            place, source = np.uint64(np.int64(lane(places, which))), np.uint64(first + which)
            best[_SORTED_COST, place], best[_SORTED_ID, place] = best[COST, source], best[ID, source]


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
    if k == 1:  # the best case is its own bound
        nearest = smallest(where(allowed, costs, spread(np.inf)))
        count = 0 if nearest < to_beat(best, COST) else count
        _tighten(best, nearest)
    count = _append(best, count, costs, ids, allowed & ~_after(costs, ids, to_beat(best, COST), to_beat(best, ID)))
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
