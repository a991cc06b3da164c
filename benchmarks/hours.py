"""Speed and memory on records that are read by the hour: python -m benchmarks.hours HOURLY.csv DANGER_LEVEL

The file is a long real record with a column `time`. The ten years of 10-minute rows are simulated. It needs Linux.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import BARE_NUMBA, COMMAND_WITH_PEAK, DAMCBR, run
from benchmarks.measuring import duration, line, side_by_side, table, verdict
from damcbr import open_dam
from damcbr.dam.hourly_simulation import DANGER_LEVEL, simulate_hours

NEW_ROWS, SEASON = 48, 4400  # rows
SEED = 1000


def seconds_a_reading(rows, danger_level):
    """The median time of `with_readings` and `advise`, over the last rows."""
    dam, taken = open_dam(rows[:-NEW_ROWS], danger_level=danger_level), []
    for at in range(len(rows) - NEW_ROWS, len(rows)):
        start = time.perf_counter()
        dam = dam.with_readings(rows[at : at + 1])
        dam.advise()
        taken.append(time.perf_counter() - start)
    return float(np.median(taken))


def report(work, ours, theirs, most):
    line(work, duration(ours), duration(theirs), f"{ours / theirs:.2f}×", f"{most}× {verdict(ours <= most * theirs)}")


def new_reading(path, danger_level):
    rows = pd.read_csv(path, parse_dates=["time"])
    whole, season = (seconds_a_reading(each, danger_level) for each in (rows, rows[-SEASON:]))
    (reading,) = side_by_side(lambda: pd.read_csv(path))
    report("A new reading and its advice, beside `read_csv` of the file", whole, reading, 0.5)
    report("The same, beside one season of it", whole, season, 1.5)


def ten_years(folder):
    file, project = folder / "dam.csv", folder / "dam.damcbr"
    simulate_hours(87_660, SEED, "2010-01-01", minutes=10).to_csv(file, index=False)
    run(DAMCBR, "import", project, file)
    run(DAMCBR, "settings", project, f"danger_level={DANGER_LEVEL}")
    ours, bare = side_by_side(
        lambda: run(DAMCBR, "advise", project), lambda: run(sys.executable, "-c", BARE_NUMBA), turns=3
    )
    report("Warm `advise` on ten years of 10-minute rows, beside the bare imports", ours, bare, 2)
    for name, source in (("project", project), ("file", file)):
        done = run(sys.executable, "-c", COMMAND_WITH_PEAK, "advise", source)
        megabytes = int(done.stderr.split()[-1]) / 1024
        line(f"Its peak memory, from the {name}", f"{megabytes:.0f} MB", "", "", f"500 MB {verdict(megabytes < 500)}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    table("By the hour", "Work", "damcbr", "Beside it", "Ratio", "At most")
    new_reading(Path(sys.argv[1]), float(sys.argv[2]))
    with tempfile.TemporaryDirectory() as scratch:
        ten_years(Path(scratch))
