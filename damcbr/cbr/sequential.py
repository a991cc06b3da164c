"""`sequential`: measure every case. They lie in one bucket; the hash indexes use the same scan on several."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.blocks import offer_block, put
from damcbr.cbr.index import Index, Search
from damcbr.cbr.kernels.compiling import in_slices, inlined, kernel
from damcbr.cbr.kernels.lanes import LANES, chunks_for, count_lanes, first_lanes
from damcbr.cbr.kernels.memory import lane_array, load
from damcbr.cbr.shortlist import clear, new_shortlists, write_out

# A group of targets meets one tile of cases at a time, which therefore stays in the fastest cache.
_TARGETS_A_GROUP = LANES
_BYTES_A_TILE = 24_000
_MEMBERS, _COUNTS = 0, 1
_BUCKET, _RING = 0, 1
_ONE_RING = np.zeros((1, 1, 2), np.int64)


class SequentialIndex(Index):
    """A bucket is a run of blocks, in the order of the ids, with room to grow."""

    # For a target's bucket, every bucket with its ring, nearest first. A ring is scanned while there are too few cases.
    _rings = _ONE_RING

    def _buckets(self, keys: ArrayLike | None, count: int) -> np.ndarray:
        return np.zeros(count, np.int64)

    def _start(self, rows: np.ndarray) -> None:
        self._blocks = lane_array(0, rows.shape[1] + 1)
        self._starts = np.zeros(len(self._rings) + 1, np.int64)
        self._sizes = np.zeros(len(self._rings), np.int64)

    def _append(self, rows: np.ndarray, keys: ArrayLike | None) -> None:
        buckets = self._buckets(keys, len(rows))
        needed = chunks_for(self._sizes + np.bincount(buckets, minlength=len(self._sizes)))
        if (self._starts[:-1] + needed > self._starts[1:]).any():
            self._make_room(needed)
        _put_in_buckets(self._blocks, self._starts, self._sizes, self._size, rows, buckets)

    def _make_room(self, needed: np.ndarray) -> None:
        """Every bucket gets a share of the whole to spare, so that adding stays linear."""
        starts = np.append(0, np.cumsum(needed + needed.sum() // (4 * len(needed)) + 1))
        blocks = lane_array(starts[-1], self._blocks.shape[1])
        for bucket in np.flatnonzero(self._sizes):
            used = chunks_for(self._sizes[bucket])
            blocks[starts[bucket] :][:used] = self._blocks[self._starts[bucket] :][:used]
        self._blocks, self._starts = blocks, starts

    def _answer(self, search: Search) -> int:
        base = self._blocks, self._starts, self._sizes, self._rings, self._typed_kinds, self._rooted
        return _scan_buckets(base, search, self._buckets(search.keys, len(search.targets)), self._size)


def scan_all(blocks: np.ndarray, size: int, kinds: np.ndarray, rooted: bool, search: Search) -> int:
    """Answer from blocks in any order, for targets that have no id limit."""
    base = blocks, np.zeros(1, np.int64), np.full(1, size, np.int64), _ONE_RING, kinds, rooted
    return _scan_buckets(base, search, np.zeros(len(search.targets), np.int64), size)


def _scan_buckets(base: tuple[Any, ...], search: Search, buckets: np.ndarray, size: int) -> int:
    def scan(part: slice) -> int:
        group = np.empty((2, _TARGETS_A_GROUP), np.int64), new_shortlists(search.k, _TARGETS_A_GROUP)
        asked = search.targets[part], search.limits[part], buckets[part]
        return _scan(*base, *group, *asked, search.distances[part], search.ids[part], search.widened[part])

    return in_slices(len(buckets), 100 + 15 * search.k + size * search.targets.shape[1] / 25, scan)


@kernel
def _put_in_buckets(
    blocks: np.ndarray, starts: np.ndarray, sizes: np.ndarray, first_id: int, rows: np.ndarray, buckets: np.ndarray
) -> None:
    for row in range(len(rows)):
        bucket = buckets[row]
        put(blocks, starts[bucket] * LANES + sizes[bucket], rows[row], float(first_id + row))
        sizes[bucket] += 1


@inlined
def _next_group(buckets: np.ndarray, home: int, first: int, members: np.ndarray) -> int:
    """List the next targets of this bucket, and return how many there are."""
    size = 0
    for t in range(first, len(buckets)):
        members[size] = t
        size += buckets[t] == home
        if size == len(members):
            break
    return size


@inlined
def _offer_tile(
    tile: np.ndarray, target: np.ndarray, kinds: np.ndarray, limit: float, best: np.ndarray, count: int, k: int
) -> tuple[int, int]:
    """Offer blocks whose first case is below the limit. Return the new count, and the number of cases measured."""
    stop = len(tile)
    while tile[stop - 1, -1, 0] >= limit:  # the ids rise, so only the end can be too late
        stop -= 1
    for block in range(stop):
        count = offer_block(tile, block, target, kinds, limit, best, count, k, False)
    return count, (stop - 1) * LANES + count_lanes(load(tile, stop - 1, len(kinds)) < limit)


@kernel
def _scan(
    blocks: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    rings: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    group: np.ndarray,
    shortlists: np.ndarray,
    targets: np.ndarray,
    limits: np.ndarray,
    buckets: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
    widened: np.ndarray,
) -> int:
    k, examined = ids.shape[1], 0
    length = max(1, _BYTES_A_TILE // blocks.strides[0])
    members, counts = group[_MEMBERS], group[_COUNTS]
    for home in range(len(rings)):
        size = _next_group(buckets, home, 0, members)
        while size:
            for i in range(size):
                counts[i] = clear(shortlists[i])
            short, last_ring = 0, -1  # a bit for each member that began this ring with fewer than k cases
            for place in range(len(sizes)):
                bucket, ring = rings[home, place, _BUCKET], rings[home, place, _RING]
                if ring > last_ring:
                    short, last_ring = (load(group, _COUNTS, 0) < k) & first_lanes(size), ring
                stop = starts[bucket] + chunks_for(sizes[bucket]) if short else 0
                for start in range(starts[bucket], stop, length):
                    tile = blocks[start : min(start + length, stop)]
                    for i in range(size):
                        t = members[i]
                        if short >> i & 1 and tile[0, -1, 0] < limits[t]:
                            counts[i], measured = _offer_tile(
                                tile, targets[t], kinds, float(limits[t]), shortlists[i], counts[i], k
                            )
                            examined += measured
                            widened[t] |= bucket != home
            for i in range(size):
                write_out(shortlists[i], counts[i], rooted, distances[members[i]], ids[members[i]])
            size = _next_group(buckets, home, members[size - 1] + 1, members)
    return examined
