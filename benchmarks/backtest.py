"""`damcbr backtest` against a random forest that walks the same record: python -m benchmarks.backtest DAM.csv"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.commands import DAMCBR, run
from benchmarks.measuring import duration, line, side_by_side, table, verdict
from damcbr.app.projects import open_dam
from damcbr.dam.advice.cases import windows_of


def forest_seconds(path):
    """200 trees on ten inputs predict the change of gates, refitted every 90 days after the first year."""
    days = windows_of(open_dam(path).record).dropna(axis=1, how="all")
    angle = days.index.day_of_year / 365.25 * 2 * np.pi
    days = days.assign(
        rise=days.rise.shift(), move=days.gates_before.diff(), sin=np.sin(angle), cos=np.cos(angle)
    ).dropna()
    inputs, changes = days.drop(columns="gates").to_numpy(), (days.gates - days.gates_before).to_numpy()
    forest, start = RandomForestClassifier(200, min_samples_leaf=3, random_state=0, n_jobs=-1), time.perf_counter()
    for known in range(365, len(days), 90):
        forest.fit(inputs[:known], changes[:known]).predict_proba(inputs[known : known + 90])
    return time.perf_counter() - start


if __name__ == "__main__":
    path = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        (ours,) = side_by_side(lambda: run(DAMCBR, "backtest", path, "--output", Path(folder, "out.csv")))
    forest = forest_seconds(path)
    table(path.name, "The whole command", "The forest's fits and predictions alone", "Ratio", "10×")
    line(duration(ours), duration(forest), f"{forest / ours:.1f}×", verdict(forest / ours >= 10))
