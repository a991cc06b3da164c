"""The indexes against the fastest libraries: python -m benchmarks.retrieval DATA_FOLDER [PART ...]

The folder holds dams/, hourly/ and uci/. The parts are dams, hourly, hashing, uci and small, which run by default, and
large and memory.
"""

import argparse
import tracemalloc
from functools import cache, partial
from pathlib import Path

import napf
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import OneHotEncoder

import damcbr
from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from benchmarks.paper_tables import PAPER
from damcbr.cbr import INDEX_NAMES, make_index
from damcbr.cbr.kernels.compiling import CORES
from damcbr.dam.inflow.retrieval import RING
from damcbr.evaluation.dam_problem import DamProblem
from damcbr.evaluation.hourly_problem import HourlyProblem
from damcbr.evaluation.study import Method
from damcbr.evaluation.table_problem import TableProblem
from damcbr.telemetry.tables import read_table

PEERS = "nanoflann", "pykdtree", "SciPy"
HASHES = "hash-rain", "hash-dwl", "hash-combined"
COLUMNS = "Work", "`exact`", "Fastest peer", "Ratio", "Target"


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


def cases_like(rows, count, seed):
    """Real days drawn at random, each moved by a twentieth of every attribute's spread."""
    rng = np.random.default_rng(seed)
    return rng.choice(rows, count) + rng.normal(0, rows.std(axis=0) / 20, (count, rows.shape[1]))


@cache
def real_dams(folder):
    files = sorted((folder / "dams").glob("*.csv"))
    return {file.stem.replace("_", " ").title(): DamProblem(file.stem, damcbr.open_dam(file).record) for file in files}


def report(work, ours, peers, target, calls=1):
    """Print a row of COLUMNS, and return its ratio."""
    mine, *others = np.array(side_by_side(ours, *peers, turns=3)) / calls
    ratio, peer = min(others) / mine, f"{duration(min(others))} ({PEERS[np.argmin(others)]})"
    line(work, duration(mine), peer, f"{ratio:.1f}×", f"{target}× {verdict(ratio >= target)}")
    return ratio


def each(work, inputs):
    for one in inputs:
        work(one)


def race_queries(work, rows, batches, k, target):
    threads = CORES if len(batches[0]) > 1 else 1  # more would only slow the peers on a single target
    queries = (
        partial(make_index("exact").fit(rows).query, k=k),
        partial(napf.KDT(rows).knn_search, kneighbors=k, nthread=threads),
        partial(KDTree(rows).query, k=k),
        partial(cKDTree(rows).query, k=k, workers=threads),
    )
    ours, *peers = (partial(each, query, batches) for query in queries)
    return report(work, ours, peers, target, len(batches))


def race_builds(work, bases):
    quickest_scipy = partial(cKDTree, balanced_tree=False, compact_nodes=False)
    builds = make_index("exact").fit, partial(napf.KDT, nthread=CORES), KDTree, quickest_scipy
    ours, *peers = (partial(each, build, bases) for build in builds)
    report(work, ours, peers, 1, len(bases))


def dams(folder):
    table("`exact`, k=40: every day of a dam in its own cases, and 2,000 targets in cases like them", *COLUMNS)
    vectors = {name: dam.workload(Method("adaptive", "exact")).rows for name, dam in real_dams(folder).items()}
    works = [(name, np.ascontiguousarray(rows), np.ascontiguousarray(rows)) for name, rows in vectors.items()]
    widest = max(vectors, key=lambda name: vectors[name].shape[::-1])
    for count in (1000, 10_000, 36_500):
        works.append((f"Like {widest}", cases_like(vectors[widest], count, 0), cases_like(vectors[widest], 2000, 1)))
    targets, rows = np.split(dam_like(7000, 6), [2000])
    works.append(("Dam-like", rows, targets))
    ratios = [
        race_queries(f"{name}, {len(rows):,} × {rows.shape[1]}", rows, [asked], 40, 2) for name, rows, asked in works
    ]
    line("Mean", "", "", f"{np.mean(ratios):.1f}×", f"3× {verdict(np.mean(ratios) >= 3)}")


def hourly(folder):
    table("`exact` on real hourly cases: 2,000 hours of the last fifth of a record, in the hours before it", *COLUMNS)
    for name in ("paldang", "huong_dien"):
        (file,) = (folder / "hourly").glob(f"{name}.csv*")
        work = HourlyProblem(name, damcbr.open_dam(file).record).workload(Method("adaptive", "exact"))
        rows, later = np.split(np.ascontiguousarray(work.rows), [len(work.rows) * 4 // 5])
        targets = later[np.linspace(0, len(later) - 1, 2000).astype(int)]
        for k in (work.k, RING):
            title = f"{name}, {len(rows):,} × {rows.shape[1]}, k={k}"
            race_queries(f"{title}, a batch", rows, [targets], k, 3)
            race_queries(f"{title}, one target a call", rows, list(targets[::4, None]), k, 3)


def hashing(folder):
    title = "The paper's cases, k=5, every day: times as fast as `sequential` (and the share of cases skipped)"
    table(title, "Dam", "`sequential`", *(f"`{name}`" for name in HASHES))
    for name, dam in real_dams(folder).items():
        works = [dam.workload(Method("paper", index)) for index in ("sequential", *HASHES)]
        searches = [partial(w.new_index().fit(w.rows, keys=w.keys).search, w.rows, w.k, keys=w.keys) for w in works]
        whole, *times = side_by_side(*searches, turns=3)
        skipped = [1 - search().examined / len(works[0].rows) ** 2 for search in searches[1:]]
        line(name, duration(whole), *(f"{whole / t:.1f}× ({s:.0%})" for t, s in zip(times, skipped, strict=True)))


def uci(folder):
    table("Fit and query of one fold of ten, k=5", "Set", "scikit-learn brute", "`dhs-psr2`", "`sequential`")
    ratios = []
    for name, paper in PAPER.items():
        problem = TableProblem(name, read_table(folder / "uci" / f"{name}.csv.gz"), paper.target, name == "abalone")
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

        peer, *mine = side_by_side(peer_fold, partial(fold, "dhs-psr2"), partial(fold, "sequential"))
        ratios.append([peer / time for time in mine])
        line(name.title(), duration(peer), *(f"{duration(time)}, {peer / time:.1f}×" for time in mine))
    psr2, sequential = np.array(ratios).T
    line("Mean", "", f"{psr2.mean():.1f}×: 35× {verdict(psr2.mean() >= 35)}", f"{sequential.mean():.1f}×")
    least = (f"{of.min():.1f}×: {goal}× {verdict(of.min() >= goal)}" for of, goal in ((psr2, 10), (sequential, 1)))
    line("Least", "", *least)


def small(folder):
    table("Small work", *COLUMNS)
    for make, kind in ((dam_like, "dam-like"), (uniform, "uniform")):
        targets, rows = np.split(make(2700, 2), [2000])
        race_queries(f"2,000 targets, k=1, in 700 × 2 {kind}", rows, [targets], 1, 1)
        # The processor learns the branches of so small a build by heart if it is repeated.
        race_builds(f"build 3,300 × 4 {kind}, the same rows each time", [make(3300)])
        race_builds(f"build 3,300 × 4 {kind}, other rows each time", [make(3300, seed=seed) for seed in range(20)])


def large(folder):
    table("Four attributes, k=5", *COLUMNS)
    for make, kind in ((dam_like, "dam-like"), (uniform, "uniform")):
        for size in (3300, 100_000, 1_000_000):
            targets, rows = np.split(make(20_000 + size), [20_000])
            race_queries(f"20,000 targets in {size:,} {kind}", rows, [targets], 5, 2)
            race_queries(f"one target a call in {size:,} {kind}", rows, list(targets[:2000, None]), 5, 1.5)
            if size > 3300:
                race_builds(f"build {size:,} {kind}", [rows])
    more, rows = np.split(dam_like(105_000), [5000])

    def add_all(index):
        for one in more[:, None]:
            index.add(one).query(one, k=5)

    fit, grown, rebuilt = side_by_side(
        lambda: make_index("exact").fit(rows),
        lambda: add_all(make_index("exact").fit(rows)),
        lambda: KDTree(rows).query(more[:1], k=5),
    )
    mine, peer = (grown - fit) / len(more), f"{duration(rebuilt)} (pykdtree, rebuilt)"
    ratio = rebuilt / mine
    line("add one to 100,000 and query", duration(mine), peer, f"{ratio:.0f}×", f"100× {verdict(ratio >= 100)}")


def memory(folder):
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
    parts = {part.__name__: part for part in (dams, hourly, hashing, uci, small, large, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["dams", "hourly", "hashing", "uci", "small"])
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}: choose from {', '.join(parts)}")
    print(machine())
    for name in options.parts:
        parts[name](options.folder)
