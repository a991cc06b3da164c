"""`hash-rain`, `hash-dwl` and `hash-combined`: measure only the bucket that a key picks (Mohsin et al.)."""

from functools import cache
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.blocks import offer_block, put, with_room
from damcbr.cbr.buckets import BucketLimits, bucket_of
from damcbr.cbr.index import Index, Search
from damcbr.cbr.kernels.compiling import in_slices, kernel
from damcbr.cbr.kernels.lanes import LANES, lane_array, load
from damcbr.cbr.shortlist import COST, chunks_for, clear, kth, new_shortlists, write_out

_KEY_COLUMNS = ("rain", "change")
_MOST_RINGS = 18  # no two buckets are further apart, even through unknown keys
_FIRST, _LAST, _COUNT = 0, 1, 2


class HashIndex(Index):
    """Each bucket is a chain of blocks. One with fewer than k cases widens to its neighbours, ring by ring.

    `keys` has one row (mean rain, ΔWL) a case; an index with a single key also takes just that column. NaN is an
    unknown key: such a target searches every bucket of that key, and such a case is in the outermost ring.
    """

    needs_keys = True
    key_names: ClassVar[tuple[str, ...]]

    def __init__(
        self, metric: str = "euclidean", nominal: ArrayLike | None = None, limits: BucketLimits | None = None
    ) -> None:
        super().__init__(metric, nominal)
        self._edges = [getattr(limits or BucketLimits(), name) for name in self.key_names]
        self._shape = tuple(len(edges) + 2 for edges in self._edges)  # the extra place is for unknown keys

    def _buckets(self, keys: ArrayLike | None, count: int) -> np.ndarray:
        values = np.asarray([] if keys is None else keys, dtype=float)
        if values.shape == (count, len(_KEY_COLUMNS)):
            values = values[:, [_KEY_COLUMNS.index(name) for name in self.key_names]]
        elif keys is None or len(self.key_names) > 1 or values.shape not in ((count,), (count, 1)):
            raise ValueError(f"a hash index needs keys= with one row (mean rain, ΔWL) for each of the {count} rows")
        columns = values.reshape(count, len(self._edges)).T
        places = [bucket_of(column, edges) + 1 for column, edges in zip(columns, self._edges, strict=True)]
        return np.ravel_multi_index(tuple(places), self._shape).astype(np.int64)

    def _start(self, rows: np.ndarray) -> None:
        self._blocks = lane_array(0, rows.shape[1] + 1)
        self._chains = np.tile(np.array([-1, -1, 0], np.int64), (len(_rings(self._shape)), 1))
        self._next = np.empty(0, np.int64)
        self._used = 0

    def _append(self, rows: np.ndarray, keys: ArrayLike | None) -> None:
        buckets = self._buckets(keys, len(rows))
        self._blocks = with_room(self._blocks, self._used + chunks_for(len(rows)) + len(self._chains))
        if len(self._next) < len(self._blocks):
            self._next = np.resize(self._next, len(self._blocks))
        by_bucket = np.argsort(buckets.astype(np.int8), kind="stable")  # keeps a chain's blocks side by side
        self._used = _chain(self._blocks, self._chains, self._next, self._used, self._size, rows, buckets, by_bucket)

    def _answer(self, search: Search) -> int:
        buckets = self._buckets(search.keys, len(search.targets))

        def find(part: slice) -> int:
            table = self._blocks, self._chains, self._next, _rings(self._shape), self._kinds, self._rooted
            asked = search.targets[part], search.limits[part], buckets[part]
            return _find(
                *table, new_shortlists(search.k), *asked, search.distances[part], search.ids[part], search.widened[part]
            )

        return in_slices(len(buckets), self._size * len(self._kinds) / 40, find)


class RainHashIndex(HashIndex):
    key_names = ("rain",)


class ChangeHashIndex(HashIndex):
    key_names = ("change",)


class CombinedHashIndex(HashIndex):
    key_names = ("rain", "change")


@cache
def _rings(shape: tuple[int, ...]) -> np.ndarray:
    """For a target's bucket and a case's bucket, how many steps lie between them. Place 0 is "unknown"."""
    places = np.indices(shape).reshape(len(shape), -1)
    target, case = places[:, :, None], places[:, None, :]
    return np.where(target == 0, 0, np.where(case == 0, sum(shape), abs(target - case))).sum(axis=0, dtype=np.int64)


@kernel
def _chain(
    blocks: np.ndarray,
    chains: np.ndarray,
    following: np.ndarray,
    used: int,
    first_id: int,
    rows: np.ndarray,
    buckets: np.ndarray,
    order: np.ndarray,
) -> int:
    for row in order:
        chain = chains[buckets[row]]
        if chain[_COUNT] % LANES == 0:
            if chain[_COUNT]:
                following[chain[_LAST]] = used
            else:
                chain[_FIRST] = used
            chain[_LAST], following[used] = used, -1
            used += 1
        put(blocks, chain[_LAST] * LANES + chain[_COUNT] % LANES, rows[row], float(first_id + row))
        chain[_COUNT] += 1
    return used


@kernel
def _find(
    blocks: np.ndarray,
    chains: np.ndarray,
    following: np.ndarray,
    rings: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    best: np.ndarray,
    targets: np.ndarray,
    limits: np.ndarray,
    buckets: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
    widened: np.ndarray,
) -> int:
    k, examined = ids.shape[1], 0
    for t in range(len(targets)):
        target, limit, ring, measured = targets[t], float(limits[t]), 0, 0
        clear(best)
        while ring <= _MOST_RINGS and kth(best, k, COST) == np.inf:
            for bucket in range(len(chains)):
                block = chains[bucket, _FIRST] if rings[buckets[t], bucket] == ring else -1
                while block >= 0 and load(blocks, block, len(kinds)) < limit:  # ids rise along a chain
                    offer_block(blocks, block, target, kinds, limit, best, k)
                    measured += LANES
                    widened[t] |= bucket != buckets[t]
                    block = following[block]
            ring += 1
        examined += min(measured, limits[t])
        write_out(best, rooted, distances[t], ids[t])
    return examined
