"""The indexes against the fastest libraries: python -m benchmarks.retrieval [--uci DIR] [--only PART]"""

import argparse
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import OneHotEncoder

from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from benchmarks.paper_tables import PAPER
from damcbr.cbr import INDEX_NAMES, make_index
from damcbr.evaluation.study import Method
from damcbr.evaluation.table_problem import TableProblem
from damcbr.telemetry.tables import read_table

QUERIES = 20_000


def dam_like(count, width=4, seed=0):
    """A level in three clusters, rain that is mostly zero, and a heavy-tailed change; rounded as gauges round."""
    rng = np.random.default_rng(seed)
    level = (rng.choice([28.2, 28.9, 29.3], count, p=[0.25, 0.6, 0.15]) + rng.normal(0, 0.15, count)).round(3)
    wet = rng.random((count, 1)) * 0.8
    rain = (rng.gamma(0.8, 14, (count, width - 2)) * (rng.random((count, width - 2)) < wet)).round(1)
    change = (rain[:, :1].sum(axis=1) * 0.003 + rng.standard_t(4, count) * 0.02).round(3) / level
    rows = np.column_stack([level, rain, change])
    return (rows - rows.min(axis=0)) / np.ptp(rows, axis=0)


def uniform(count, width=4, seed=0):
    return np.random.default_rng(seed).random((count, width))


def race(rows, ask, scipy_workers):
    """Our time and the faster peer's, for `ask(query)`."""
    ours, scipy_tree, pykd_tree = make_index("exact").fit(rows), cKDTree(rows), KDTree(rows)
    queries = ours.query, partial(scipy_tree.query, workers=scipy_workers), pykd_tree.query
    mine, *peers = side_by_side(*(partial(ask, query) for query in queries))
    return mine, min(peers), ("cKDTree", "pykdtree")[np.argmin(peers)]


def report(work, mine, peer, name, reach):
    line(
        work,
        duration(mine),
        f"{duration(peer)} ({name})",
        f"{peer / mine:.1f}×",
        f"{reach}× {verdict(peer / mine >= reach)}",
    )


def _each(work, inputs):
    for one in inputs:
        work(one)


def exact():
    table("`exact`, four attributes, k=5", "Work", "damcbr", "Faster peer", "Ratio", "Target")
    for make, kind in ((dam_like, "dam-like"), (uniform, "uniform")):
        for size in (3300, 100_000, 1_000_000):
            targets, rows = np.split(make(QUERIES + size), [QUERIES])
            singles = list(targets[:2000, None])
            report(f"20,000 queries, {size:,} {kind}", *race(rows, lambda query, t=targets: query(t, k=5), -1), 2)
            mine, peer, name = race(rows, lambda query, s=singles: [query(one, k=5) for one in s], 1)
            report(f"one query a call, {size:,} {kind}", mine / 2000, peer / 2000, name, 1.5)
            # SciPy's quickest build, which is not its default.
            builds = make_index("exact").fit, partial(cKDTree, balanced_tree=False, compact_nodes=False), KDTree
            mine, *peers = side_by_side(*(partial(build, rows) for build in builds))
            report(f"build, {size:,} {kind}", mine, min(peers), ("cKDTree", "pykdtree")[np.argmin(peers)], 1)
            if size < 10_000:  # the processor learns the branches of so small a build by heart if it is repeated
                others = [make(size, seed=seed) for seed in range(20)]
                mine, *peers = side_by_side(*(partial(_each, build, others) for build in builds))
                peer, name = min(peers) / len(others), ("cKDTree", "pykdtree")[np.argmin(peers)]
                report(f"build, {size:,} {kind}, other rows each time", mine / len(others), peer, name, 1)
    more, rows = np.split(dam_like(105_000), [5000])

    def add_all(index):
        for one in more[:, None]:
            index.add(one).query(one, k=5)

    fit, grown, rebuilt = side_by_side(
        lambda: make_index("exact").fit(rows),
        lambda: add_all(make_index("exact").fit(rows)),
        lambda: KDTree(rows).query(more[:1], k=5),
    )
    report("add one to 100,000 and query (mean of 5,000)", (grown - fit) / len(more), rebuilt, "pykdtree rebuilt", 100)


def shapes():
    table("`exact`, other shapes, 2,000 queries", "Cases", "Attributes", "k", "Dam-like", "Uniform")
    for size, width, k in (
        (700, 2, 1),
        (25_000, 2, 50),
        (12_000, 3, 20),
        (400_000, 5, 1),
        (50_000, 6, 50),
        (36_500, 8, 40),
        (20_000, 12, 10),
        (9000, 20, 3),
        (15_000, 30, 1),
        (15_000, 30, 50),
    ):
        ratios = []
        for make in (dam_like, uniform):
            targets, rows = np.split(make(2000 + size, width, seed=size), [2000])
            mine, peer, _ = race(rows, lambda query, t=targets, k=k: query(t, k=k), -1)
            ratios.append(f"{peer / mine:.1f}×")
        line(f"{size:,}", width, k, *ratios)


def uci(folder):
    table("Fit and query of one fold of ten, k=5", "Set", "scikit-learn brute", "`dhs-psr2`", "`sequential`")
    ratios = []
    for name, paper in PAPER.items():
        problem = TableProblem(name, read_table(folder / f"{name}.csv.gz"), paper.target, name == "abalone")
        rows, nominal = problem.workload(Method("paper")).rows, problem.nominal
        rows = np.random.default_rng(0).permutation(rows)
        one_hot = rows[:, ~nominal]
        if nominal.any():  # scaled so that a mismatch adds 1 to the squared distance
            one_hot = np.hstack([one_hot, OneHotEncoder(sparse_output=False).fit_transform(rows[:, nominal]) / 2**0.5])
        (test, train), (hot_test, hot_train) = (
            np.split(np.ascontiguousarray(r), [len(r) // 10]) for r in (rows, one_hot)
        )

        def fold(index, train=train, test=test, nominal=nominal):
            make_index(index).fit(train, nominal).query(test, 5)

        def peer_fold(train=hot_train, test=hot_test):
            NearestNeighbors(n_neighbors=5, algorithm="brute", n_jobs=-1).fit(train).kneighbors(test)

        peer, *mine = side_by_side(peer_fold, partial(fold, "dhs-psr2"), partial(fold, "sequential"), turns=9)
        ratios.append([peer / time for time in mine])
        line(name.title(), duration(peer), *(f"{duration(time)}, {peer / time:.1f}×" for time in mine))
    psr2, sequential = np.array(ratios).T
    line(
        "Target",
        "",
        f"mean {psr2.mean():.1f}×: 20× {verdict(psr2.mean() >= 20)}",
        f"least {sequential.min():.1f}×: 1× {verdict(sequential.min() >= 1)}",
    )


def memory():
    table("A million dam-like cases: peak memory of fit and 200 queries", "Index", "Peak", "Under 200 MB")
    rows = dam_like(1_000_000)
    keys = rows[:, 1::2] * [200, 0.01]
    for name in INDEX_NAMES:
        make_index(name).fit(rows[:9000], keys=keys[:9000]).query(rows[:200], keys=keys[:200])
        tracemalloc.start()
        make_index(name).fit(rows, keys=keys).query(rows[:200], keys=keys[:200])
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        line(f"`{name}`", f"{peak:.0f} MB", verdict(peak < 200))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uci", type=Path, help="the folder of the five UCI sets")
    parser.add_argument("--only", choices=["exact", "shapes", "uci", "memory"])
    options = parser.parse_args()
    print(machine())
    parts = {"exact": exact, "shapes": shapes, "memory": memory} | (
        {"uci": partial(uci, options.uci)} if options.uci else {}
    )
    for name, part in parts.items():
        if options.only in (None, name):
            part()
