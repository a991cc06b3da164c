"""The cost of retrieval alone. By default a tenth of the cases, evenly spread, are looked up in the rest."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from damcbr.cbr import make_index
from damcbr.evaluation.problem import Workload

RUNS = 5
_MOST_TARGETS = 1000


@dataclass(frozen=True)
class Retrieval:
    cases: int
    targets: int
    build_seconds: float
    query_seconds: float  # for all the targets: the mean of five runs after a warm-up
    query_spread: float  # their standard deviation
    examined: float  # cases measured for each target
    recall: float  # the share of the true k nearest that it found
    reduction: float | None

    @property
    def microseconds(self) -> float:
        return self.query_seconds / self.targets * 1e6

    @property
    def microseconds_spread(self) -> float:
        return self.query_spread / self.targets * 1e6


def time_retrieval(work: Workload, test: np.ndarray | None = None, share: float = 1.0) -> Retrieval | None:
    """The test rows are looked up in this share of the others.

    Each run builds the index anew, so that nothing learned carries over.
    """
    count = len(work.rows)
    if count < 2 or not work.rows.size:
        return None
    test = _spread(np.arange(count), min(count // 10, _MOST_TARGETS)) if test is None else test
    held = np.delete(np.arange(count), test)
    asked, held = _spread(test, min(len(test), _MOST_TARGETS)), _spread(held, round(len(held) * share))
    rows, targets = work.rows[held], work.rows[asked]
    keys, target_keys = (None, None) if work.keys is None else (work.keys[held], work.keys[asked])
    seconds = []
    for _ in range(1 + RUNS):
        index, start = work.new_index(), perf_counter()
        index.fit(rows, work.nominal, keys=keys)
        built = perf_counter()
        search = index.search(targets, work.k, keys=target_keys)
        seconds.append((built - start, perf_counter() - built))
    build, query = np.array(seconds[1:]).T
    truth, _ = make_index("exact", metric=work.metric).fit(rows, work.nominal).query(targets, min(work.k, len(rows)))
    # By distance, so that a case which ties with a true neighbour counts as one.
    recall = float((search.distances <= truth[:, -1:]).sum() / truth.size)
    examined = search.examined / len(asked)
    return Retrieval(
        len(held), len(asked), build.mean(), query.mean(), query.std(ddof=1), examined, recall, index.reduction
    )


def _spread(rows: np.ndarray, count: int) -> np.ndarray:
    """So many of them, evenly spread, and at least one."""
    return rows[np.linspace(0, len(rows) - 1, max(1, count)).astype(int)]
