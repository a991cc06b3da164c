"""The cost of retrieval alone. By default a tenth of the cases, evenly spread, are looked up in the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from damcbr.cbr import make_index
from damcbr.evaluation.problem import Workload

if TYPE_CHECKING:
    from damcbr.cbr.index import Index, Search

RUNS = 3  # each is itself a median, so more would add waiting and little else
RUN_SECONDS = 0.02  # a shorter run would be decided by one interruption
_FOLDS = 10  # of the D-HS paper
_MOST_TARGETS = 1000


@dataclass(frozen=True)
class Retrieval:
    cases: int
    targets: int
    build_seconds: float
    query_seconds: float  # for all the targets: the median of the runs
    query_low: float  # the lower quartile of the runs
    query_high: float  # the upper quartile
    examined: float  # cases measured for each target
    recall: float  # the share of the true k nearest that it found
    reduction: float | None

    @property
    def query_spread(self) -> float:
        return (self.query_high - self.query_low) / 2

    @property
    def microseconds(self) -> float:
        return self._each(self.query_seconds)

    @property
    def microseconds_low(self) -> float:
        return self._each(self.query_low)

    @property
    def microseconds_high(self) -> float:
        return self._each(self.query_high)

    @property
    def microseconds_spread(self) -> float:
        return self._each(self.query_spread)

    @property
    def fold_seconds(self) -> float:
        """The D-HS paper's cost: a build, and a query for each row of the fold that these cases leave out."""
        return self.build_seconds + self.query_seconds / self.targets * self.cases / (_FOLDS - 1)

    def _each(self, seconds: float) -> float:
        """The microseconds for one target."""
        return seconds / self.targets * 1e6


def time_retrieval(work: Workload, test: np.ndarray | None = None, share: float = 1.0) -> Retrieval | None:
    """The cost of looking up the test rows in this share of the others; None if there are too few rows."""
    count = len(work.rows)
    if count < 2 or not work.rows.size:
        return None
    # As many at any training share, or the fixed cost of a call would pass for that of more cases.
    most_targets = min(count // _FOLDS, _MOST_TARGETS)
    test = _spread(np.arange(count), most_targets) if test is None else test
    held = np.delete(np.arange(count), test)
    asked, held = _spread(test, min(len(test), most_targets)), _spread(held, round(len(held) * share))
    rows, targets = work.rows[held], work.rows[asked]
    keys, target_keys = (None, None) if work.keys is None else (work.keys[held], work.keys[asked])

    def attempt() -> "tuple[Index, Search, float, float]":
        """It builds the index anew, so that nothing learned carries over."""
        index, start = work.new_index(), perf_counter()
        index.fit(rows, work.nominal, keys=keys)
        built = perf_counter()
        search = index.search(targets, work.k, keys=target_keys)
        return index, search, built - start, perf_counter() - built

    index, search, *_ = attempt()  # the warm-up
    builds, queries = np.transpose([_run(lambda: attempt()[2:]) for _ in range(RUNS)])
    query, low, high = np.quantile(queries, [0.5, 0.25, 0.75]).tolist()
    truth, _ = make_index("exact", metric=work.metric).fit(rows, work.nominal).query(targets, min(work.k, len(rows)))
    # By distance, so that a case which ties with a true neighbour counts as one.
    recall = float((search.distances <= truth[:, -1:]).sum() / truth.size)
    build, examined = float(np.median(builds)), search.examined / len(asked)
    return Retrieval(len(held), len(asked), build, query, low, high, examined, recall, index.reduction)


def _run(attempt: Callable[[], tuple[float, float]]) -> np.ndarray:
    """The median seconds of a build and of a query, over as many attempts as fill a run."""
    end, seconds = perf_counter() + RUN_SECONDS, [attempt(), attempt()]  # an interruption of one must not decide it
    while perf_counter() < end:
        seconds.append(attempt())
    return np.quantile(seconds, 0.5, axis=0, method="lower")


def _spread(rows: np.ndarray, count: int) -> np.ndarray:
    """So many of them, evenly spread, and at least one."""
    return rows[np.linspace(0, len(rows) - 1, max(1, count)).astype(int)]
