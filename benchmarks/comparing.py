"""One comparison of all dams against a run of an earlier version for each.

python -m benchmarks.comparing DAMS_DIR EARLIER_CHECKOUT
"""

import json
import os
import resource
import statistics
import sys
import time
from pathlib import Path

from benchmarks.commands import run
from benchmarks.measuring import duration, line, machine, table, verdict

HERE = Path(__file__).parents[1]
TURNS = 3


def compared(checkout, groups):
    """The whole commands, one for each group of files: seconds, CPU seconds, and rows of the result."""
    options = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}}
    start, start_cpu = time.perf_counter(), cpu_of_children()
    printed = [run(sys.executable, "-m", "damcbr", "compare", *files, "--json", **options).stdout for files in groups]
    return time.perf_counter() - start, cpu_of_children() - start_cpu, sum(len(json.loads(text)) for text in printed)


def cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(folder, earlier, turns=TURNS):
    files = sorted(folder.resolve().glob("*.csv"))
    sides = (HERE, [files]), (earlier.resolve(), [[file] for file in files])
    for checkout, _ in sides:
        compared(checkout, [[min(files, key=lambda file: file.stat().st_size)]])  # compiles the kernels
    taken = [[compared(*side) for side in sides] for _ in range(turns)]
    ours, theirs = ([statistics.median(each) for each in zip(*side, strict=True)] for side in zip(*taken, strict=True))
    assert ours[2] == theirs[2], "the two did not compare as many methods"
    title = f"The default comparison of {len(files)} dams, {ours[2]:.0f} rows, on {machine()}"
    table(title, "Time", "One run", f"{len(files)} earlier runs", "Ratio", "2×")
    for name, now, before in zip(("Wall clock", "CPU"), ours, theirs, strict=False):
        line(name, duration(now), duration(before), f"{before / now:.1f}×", verdict(before / now >= 2))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
