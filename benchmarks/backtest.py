"""`damcbr backtest` against a random forest that walks the same record: python -m benchmarks.backtest DAM.csv"""

import sys
import tempfile
import time
from pathlib import Path

import sklearn.ensemble  # noqa: F401  (loaded before the clock starts)

from benchmarks.commands import DAMCBR, run
from benchmarks.measuring import duration, line, side_by_side, table, verdict
from benchmarks.rivals import between_fits, small_forest, ten_inputs
from damcbr.app.project.projects import open_dam
from damcbr.evaluation.dam_problem import DamProblem


def forest_seconds(path):
    """The rival on ten inputs, refitted every 90 days after the first year."""
    record = open_dam(path).record
    problem = DamProblem(path.stem, record)
    inputs = ten_inputs(record).loc[problem.dates].to_numpy()
    start = time.perf_counter()
    for test in between_fits(problem.walked_rows):
        small_forest(problem, inputs, test)
    return time.perf_counter() - start


if __name__ == "__main__":
    path = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        (ours,) = side_by_side(lambda: run(DAMCBR, "backtest", path, "--output", Path(folder, "out.csv")))
    forest = forest_seconds(path)
    table(path.name, "The whole command", "The forest's fits and predictions alone", "Ratio", "10×")
    line(duration(ours), duration(forest), f"{forest / ours:.1f}×", verdict(forest / ours >= 10))
