"""`sequential`: measure every case."""

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.blocks import offer_block, put, with_room
from damcbr.cbr.index import Index, Search
from damcbr.cbr.kernels.compiling import in_slices, kernel
from damcbr.cbr.kernels.lanes import lane_array
from damcbr.cbr.shortlist import chunks_for, clear, new_shortlists, write_out

# A group of targets meets one tile of cases at a time, which therefore stays in the fastest cache.
_TARGETS_A_GROUP = 32
_BYTES_A_TILE = 24_000


class SequentialIndex(Index):
    def _start(self, rows: np.ndarray) -> None:
        self._blocks = lane_array(0, rows.shape[1] + 1)

    def _append(self, rows: np.ndarray, keys: ArrayLike | None) -> None:
        self._blocks = with_room(self._blocks, chunks_for(self._size + len(rows)))
        _put_in_order(self._blocks, self._size, rows)

    def _answer(self, search: Search) -> int:
        def scan(part: slice) -> int:
            shortlists = new_shortlists(search.k, min(_TARGETS_A_GROUP, len(search.targets)))
            asked = search.targets[part], search.limits[part]
            return _scan(
                self._blocks, self._kinds, self._rooted, shortlists, *asked, search.distances[part], search.ids[part]
            )

        return in_slices(len(search.targets), self._size * len(self._kinds) / 20, scan)


@kernel
def _put_in_order(blocks: np.ndarray, first_id: int, rows: np.ndarray) -> None:
    for row in range(len(rows)):
        put(blocks, first_id + row, rows[row], float(first_id + row))


@kernel
def _scan(
    blocks: np.ndarray,
    kinds: np.ndarray,
    rooted: bool,
    shortlists: np.ndarray,
    targets: np.ndarray,
    limits: np.ndarray,
    distances: np.ndarray,
    ids: np.ndarray,
) -> int:
    k, examined = ids.shape[1], 0
    tile = max(1, _BYTES_A_TILE // blocks.strides[0])
    chunks = chunks_for(k)
    for first in range(0, len(targets), _TARGETS_A_GROUP):
        group = range(first, min(first + _TARGETS_A_GROUP, len(targets)))
        most = 0
        for t in group:
            clear(shortlists[(t - first) * chunks :][:chunks])
            most = max(most, chunks_for(limits[t]))
        for start in range(0, most, tile):
            for t in group:
                target, best = targets[t], shortlists[(t - first) * chunks :][:chunks]
                for block in range(start, min(start + tile, chunks_for(limits[t]))):
                    offer_block(blocks, block, target, kinds, float(limits[t]), best, k)
        for t in group:
            write_out(shortlists[(t - first) * chunks :][:chunks], rooted, distances[t], ids[t])
            examined += limits[t]
    return examined
