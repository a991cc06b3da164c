"""CaseClassifier with `exact` against KNeighborsClassifier, fit and predict: python -m benchmarks.estimators UCI_DIR"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale

from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from benchmarks.paper_tables import PAPER
from damcbr.cbr.estimators import CaseClassifier


def sets(folder):
    """Text gets a column for each value, as scikit-learn knows no nominal attributes."""
    rng = np.random.default_rng(0)
    for count, width in ((3_000, 4), (100_000, 4), (30_000, 8), (10_000, 32)):
        rows = rng.random((count, width))
        yield "Uniform", rows, (rows[:, :2].sum(axis=1) * 2).astype(int)
    for name, paper in PAPER.items():
        rows = pd.read_csv(folder / f"{name}.csv.gz")
        classes = pd.factorize(rows.pop(paper.target))[0]
        yield name.title(), minmax_scale(pd.get_dummies(rows).to_numpy(float)), classes


def measure(name, rows, classes, timer=side_by_side):
    train, test, answers, _ = train_test_split(rows, classes, test_size=0.2, random_state=0)
    works = [
        lambda learner=learner: learner.fit(train, answers).predict(test)
        for learner in (CaseClassifier(), KNeighborsClassifier(), KNeighborsClassifier(n_jobs=-1))
    ]
    ours, plain, on_all_cores = timer(*works)
    same = (works[0]() == works[1]()).mean()  # they may choose differently among cases that are equally near
    ratio = min(plain, on_all_cores) / ours
    times = map(duration, (ours, plain, on_all_cores))
    line(name, f"{len(rows):,} × {rows.shape[1]}", *times, f"{ratio:.1f}×", verdict(ratio >= 2), f"{same:.1%}")


if __name__ == "__main__":
    columns = "Set", "Size", "CaseClassifier", "scikit-learn", "with n_jobs=-1", "Over the faster", "2×", "Same answers"
    table(f"Fit on 80% and predict 20%, k = 5, on {machine()}", *columns)
    for each in sets(Path(sys.argv[1])):
        measure(*each)
