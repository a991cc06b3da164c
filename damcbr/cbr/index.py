"""The contract that every index keeps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.distance import LARGEST_VALUE, METRICS, NOMINAL, SQUARED, is_measurable, typed_kinds
from damcbr.cbr.kernels.compiling import kernel


@dataclass(eq=False)
class Search:
    """A batch of targets and, once an index has filled it in, the answers and how they were found."""

    targets: np.ndarray
    limits: np.ndarray  # for each target, only ids below this
    skipped: np.ndarray  # for each target, an id that it must not get, or -1
    keys: ArrayLike | None
    distances: np.ndarray
    ids: np.ndarray
    reused: np.ndarray  # answered from a known pattern
    widened: np.ndarray  # answered from more than its own bucket
    examined: int = 0  # cases measured, over all targets

    @property
    def k(self) -> int:
        return self.ids.shape[1]


class Index(ABC):
    """Finds the k nearest cases: nearest first, ties by the lower id, short answers padded with inf and -1.

    A case's id is its position among all rows given to `fit` and `add`. Several threads may query at once, but
    not while one adds.
    """

    needs_keys: ClassVar[bool] = False
    cuts_intervals: ClassVar[bool] = False
    reuses_patterns: ClassVar[bool] = False
    # Whether `_answer` heeds `skipped`. If not, a target that meets its hidden case is asked again for one more.
    _skips: ClassVar[bool] = False

    def __init__(self, metric: str = "euclidean", nominal: ArrayLike | None = None) -> None:
        if metric not in METRICS:
            raise ValueError(f"unknown metric {metric!r}: choose from {', '.join(METRICS)}")
        self._kind = METRICS[metric]
        self._rooted = self._kind == SQUARED
        self._nominal = nominal
        self._kinds = np.empty(0, np.int8)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def reduction(self) -> float | None:
        """How many fewer patterns there are than cases, as a share; None for an index without patterns."""
        return None

    def fit(self, rows: ArrayLike, nominal: ArrayLike | None = None, *, keys: ArrayLike | None = None) -> Self:
        """Index these cases, forgetting any others. `nominal` is a mask of the columns that hold codes."""
        cases = _checked(rows, "rows", None)
        if not cases.size:
            raise ValueError(f"rows must hold at least one case and one attribute, but their shape is {cases.shape}")
        kinds = np.full(cases.shape[1], self._kind, np.int8)
        if (nominal := self._nominal if nominal is None else nominal) is not None:
            mask = np.asarray(nominal)
            if mask.shape != kinds.shape or (mask != mask.astype(bool)).any():
                raise ValueError(f"nominal must be a mask with one True or False for each of the {len(kinds)} columns")
            kinds[mask.astype(bool)] = NOMINAL
        self._kinds, self._size = kinds, 0
        self._typed_kinds = typed_kinds(kinds)
        self._start(cases)
        return self._take(cases, keys)

    def add(self, rows: ArrayLike, *, keys: ArrayLike | None = None) -> Self:
        """Take more cases, without a rebuild."""
        cases = _checked(rows, "rows", self._width())
        return self._take(cases, keys) if len(cases) else self

    def query(
        self, targets: ArrayLike, k: int = 5, before: ArrayLike | None = None, *, keys: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Distances and ids, each (targets, k). With `before`, a target gets only ids below its limit."""
        search = self.search(targets, k, before, keys=keys)
        return search.distances, search.ids

    def search(
        self,
        targets: ArrayLike,
        k: int = 5,
        before: ArrayLike | None = None,
        *,
        keys: ArrayLike | None = None,
        without: ArrayLike | None = None,
    ) -> Search:
        """As `query`, with how the answers were found. `without` hides one id from each target: leave-one-out."""
        points = _checked(targets, "targets", self._width())
        if not isinstance(k, Integral) or k < 1:
            raise ValueError(f"k must be a whole number of at least 1, not {k!r}")
        search = self._answered(points, int(k), self._limits(before, len(points)), _hidden(without, len(points)), keys)
        if without is not None and not self._skips:
            self._replace_hidden(search)
        return search

    def _answered(
        self, points: np.ndarray, k: int, limits: np.ndarray, skipped: np.ndarray, keys: ArrayLike | None
    ) -> Search:
        count, places = len(points), min(k, self._size)
        answers = np.empty((count, places)), np.empty((count, places), np.int64)
        search = Search(points, limits, skipped, keys, *answers, np.zeros(count, bool), np.zeros(count, bool))
        search.examined = self._answer(search)
        if places < k:
            padding = ((0, 0), (0, k - places))
            search.distances = np.pad(search.distances, padding, constant_values=np.inf)
            search.ids = np.pad(search.ids, padding, constant_values=-1)
        return search

    def _replace_hidden(self, search: Search) -> None:
        """Only where the hidden case was found: asked for one more, any other target might widen its bucket."""
        met = (search.skipped >= 0) & (search.ids == search.skipped[:, None]).any(axis=1)
        if not met.any():
            return
        keys = None if search.keys is None else np.asarray(search.keys)[met]
        again = self._answered(search.targets[met], search.k + 1, search.limits[met], search.skipped[met], keys)
        kept = np.argsort(again.ids == again.skipped[:, None], axis=1, kind="stable")[:, :-1]
        search.distances[met] = np.take_along_axis(again.distances, kept, axis=1)
        search.ids[met], search.widened[met] = np.take_along_axis(again.ids, kept, axis=1), again.widened
        search.examined += again.examined

    @abstractmethod
    def _start(self, rows: np.ndarray) -> None:
        """Become empty, ready to take these first rows."""

    @abstractmethod
    def _append(self, rows: np.ndarray, keys: ArrayLike | None) -> None:
        """Store a copy of checked rows, whose ids start at len(self)."""

    @abstractmethod
    def _answer(self, search: Search) -> int:
        """Fill in the search, and return the number of cases measured."""

    def _take(self, rows: np.ndarray, keys: ArrayLike | None) -> Self:
        self._append(rows, keys)
        self._size += len(rows)
        return self

    def _width(self) -> int:
        if not self._size:
            raise ValueError("the index holds no cases: call fit first")
        return len(self._kinds)

    def _limits(self, before: ArrayLike | None, count: int) -> np.ndarray:
        if before is None:
            return np.full(count, self._size, np.int64)
        limits = np.asarray(before)
        if limits.shape not in ((), (count,)) or limits.dtype.kind not in "iuf" or np.isnan(limits).any():
            raise ValueError(f"before must be one id limit, or one for each of the {count} targets")
        return np.broadcast_to(np.ceil(np.clip(limits.astype(float), 0, self._size)), count).astype(np.int64)


def _hidden(without: ArrayLike | None, count: int) -> np.ndarray:
    if without is None:
        return np.full(count, -1, np.int64)
    ids = np.asarray(without)
    if ids.shape not in ((), (1,), (count,)) or (ids.size and ids.dtype.kind not in "iu"):
        raise ValueError(f"without must be one id, or one for each of the {count} targets; -1 hides nothing")
    return np.full(count, ids, np.int64).clip(min=-1)


def _checked(values: ArrayLike, name: str, width: int | None) -> np.ndarray:
    try:
        array = np.ascontiguousarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a 2-D array of numbers: {error}") from None
    if array.ndim != 2:
        raise ValueError(f"{name} must be 2-D, one row a case, but their shape is {array.shape}")
    if width is not None and array.shape[1] != width:
        raise ValueError(f"{name} have {array.shape[1]} columns, but the index has {width}")
    if not array.flags.writeable:  # numba would compile every kernel again for a read-only array
        array = array.copy()
    if not _all_measurable(array.ravel()):
        row, column = np.argwhere(~(np.abs(array) <= LARGEST_VALUE))[0]
        raise ValueError(
            f"{name}[{row}, {column}] is {array[row, column]}: NaN, infinity and values beyond "
            f"±{LARGEST_VALUE:g} cannot be measured"
        )
    return array


@kernel
def _all_measurable(values: np.ndarray) -> bool:
    return is_measurable(values)
