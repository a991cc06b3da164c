"""`hash-rain`, `hash-dwl` and `hash-combined`: measure only the bucket that a key picks (Mohsin et al.)."""

from functools import cache
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.buckets import BucketLimits, bucket_starts
from damcbr.cbr.sequential import SequentialIndex

_KEY_COLUMNS = ("rain", "change")


class HashIndex(SequentialIndex):
    """A bucket with fewer than k cases widens to its neighbours, ring by ring.

    `keys` has one row (mean rain, ΔWL) a case; an index with a single key also takes just that column. NaN is an
    unknown key: such a target searches every bucket of that key, and such a case is in the outermost ring.
    """

    needs_keys = True
    key_names: ClassVar[tuple[str, ...]]

    def __init__(
        self, metric: str = "euclidean", nominal: ArrayLike | None = None, limits: BucketLimits | None = None
    ) -> None:
        super().__init__(metric, nominal)
        self._key_starts = [bucket_starts(getattr(limits or BucketLimits(), name)) for name in self.key_names]
        self._rings = _rings(tuple(len(starts) + 1 for starts in self._key_starts))

    def _buckets(self, keys: ArrayLike | None, count: int) -> np.ndarray:
        values = np.asarray([] if keys is None else keys, dtype=float)
        if values.shape == (count, len(_KEY_COLUMNS)):
            columns = [values[:, _KEY_COLUMNS.index(name)] for name in self.key_names]
        elif keys is not None and len(self.key_names) == 1 and values.shape in ((count,), (count, 1)):
            columns = [values.ravel()]
        else:
            raise ValueError(f"a hash index needs keys= with one row (mean rain, ΔWL) for each of the {count} rows")
        buckets = self._key_starts[0].searchsorted(columns[0], "right")
        for starts, column in zip(self._key_starts[1:], columns[1:], strict=True):
            buckets = buckets * (len(starts) + 1) + starts.searchsorted(column, "right")
        return buckets


class RainHashIndex(HashIndex):
    key_names = ("rain",)


class ChangeHashIndex(HashIndex):
    key_names = ("change",)


class CombinedHashIndex(HashIndex):
    key_names = ("rain", "change")


@cache
def _rings(shape: tuple[int, ...]) -> np.ndarray:
    """A bucket's ring is the number of steps to it. The last place of each key is "unknown"."""
    places, unknown = np.indices(shape).reshape(len(shape), -1), np.array(shape)[:, None, None] - 1
    target, case = places[:, :, None], places[:, None, :]
    steps = np.where(target == unknown, 0, np.where(case == unknown, sum(shape), abs(target - case))).sum(axis=0)
    return np.stack([steps.argsort(kind="stable"), np.sort(steps)], axis=2, dtype=np.int64)
