"""Replays by the hour: python -m benchmarks.replays HOURLY.csv DANGER_LEVEL EARLIER_CHECKOUT

The file is a long real record with the columns `time` and `inflow`, and the week around its largest inflow is replayed.
The earlier version has no replay by the hour, so it is opened and asked at each reading. The ten years are simulated.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.measuring import duration, line, table, verdict
from damcbr import open_dam
from damcbr.dam.hourly_simulation import DANGER_LEVEL, simulate_hours

SEED = 1000
BEFORE, AFTER = pd.Timedelta(days=3), pd.Timedelta(days=4)
# Each runs in its own checkout, with the file read and the kernels loaded before its clock starts.
TIMED = """
import sys, time, pandas as pd
from damcbr import open_dam
rows, danger = pd.read_csv(sys.argv[1], parse_dates=["time"]), float(sys.argv[2])
first, last = map(pd.Timestamp, sys.argv[3:])
open_dam(rows[rows.time <= first], danger_level=danger).advise()
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""
REPLAYED = "open_dam(rows, danger_level=danger).replay(first, last, policy='advice')"
ASKED = """
for now in rows.time[rows.time.between(first, last)]:
    open_dam(rows[rows.time <= now], danger_level=danger).advise()
"""


def seconds(checkout, work, *arguments):
    command = [sys.executable, "-c", TIMED.format(work=work), *map(str, arguments)]
    return float(subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.PIPE).stdout)


def a_week(path, danger_level, earlier):
    rows = pd.read_csv(path, parse_dates=["time"])
    peak = rows.time[rows.inflow.idxmax()]
    arguments = path.resolve(), danger_level, peak - BEFORE, peak + AFTER
    ours, theirs = seconds(Path(__file__).parents[1], REPLAYED, *arguments), seconds(earlier, ASKED, *arguments)
    times = duration(ours), f"{duration(theirs)}, or {theirs / ours:.1f} times as long"
    line("A week's flood under the advice", *times, f"20× {verdict(theirs >= 20 * ours)}")


def every_flood(folder):
    simulate_hours(87_660, SEED, "2010-01-01").to_csv(file := folder / "dam.csv", index=False)
    moments = [time.perf_counter()]
    floods = open_dam(file, danger_level=DANGER_LEVEL).floods(lambda share: moments.append(time.perf_counter())).floods
    whole, silence = time.perf_counter() - moments[0], pd.Series(moments).diff().max()
    work = f"`floods` on ten years: {len(floods)} floods, with progress at least every {silence:.0f} s"
    line(work, duration(whole), "", f"60 s {verdict(whole < 60)}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    table("Replays by the hour", "Work", "damcbr", "The earlier version", "Target")
    a_week(Path(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3]))
    with tempfile.TemporaryDirectory() as scratch:
        every_flood(Path(scratch))
