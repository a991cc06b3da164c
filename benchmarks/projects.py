"""Large projects and DataFrames: python -m benchmarks.projects [--released FOLDER] [--dam DAM.csv]

FOLDER is a checkout of the first release, whose own reading and advice is the yardstick for a DataFrame.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import damcbr
from benchmarks.commands import BARE_NUMBA, COMMAND_WITH_PEAK, DAMCBR, megabytes, run
from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from damcbr.app.intake import imports
from damcbr.dam.simulation import RAIN_COLUMNS, hourly, simulate
from damcbr.store.backups import folder_of

TIMED_IN_A_PROCESS = """
import statistics, sys, time
from pathlib import Path
import pandas as pd
path = Path(sys.argv[1])
{start}
times = []
for _ in range(16):
    start = time.perf_counter()
    {work}
    times.append(time.perf_counter() - start)
print(statistics.median(times[1:]))
"""
RELEASED = {"start": "from damcbr.app import advising, opening", "work": "advising.advise(opening.open_dam(path))"}
OURS = {
    "start": "import damcbr; frame = pd.read_csv(path, parse_dates=['date'])",
    "work": "damcbr.open_dam(frame).advise()",
}


def ten_minute_rows(years, seed):
    """A level and five rain stations. The last day is kept apart, to be added."""
    hours = hourly(simulate(int(years * 365.25) + 1, seed, "2001-01-01"), seed)
    rows = hours.loc[hours.index.repeat(6), ["date", "water_level", *RAIN_COLUMNS[:5], "gates"]].reset_index(drop=True)
    rows["date"] += pd.to_timedelta(rows.index % 6 * 10, unit="min")
    rows[RAIN_COLUMNS[:5]] = (rows[RAIN_COLUMNS[:5]] / 6).round(2)
    rows["water_level"] += np.random.default_rng(seed).normal(0, 0.002, len(rows)).round(3)
    return rows.iloc[:-144].round({"water_level": 3}), rows.iloc[-144:].round({"water_level": 3})


def import_seconds(project, file):
    start = time.perf_counter()
    imports.carry_out(imports.preview(project, [file]), "benchmark")
    return time.perf_counter() - start


def copied(project):
    """A copy with its backups, in place of the last such copy."""
    copy = project.with_name("copy.damcbr")
    shutil.rmtree(folder_of(copy), ignore_errors=True)
    shutil.copytree(folder_of(project), folder_of(copy))
    return Path(shutil.copy(project, copy))


def grown(folder, name, rows, last_day):
    """Seconds to import the rows, to open the project, and to add the last day to it."""
    whole, day, project = (folder / f"{name}{end}" for end in (".csv", "-day.csv", ".damcbr"))
    rows.to_csv(whole, index=False)
    last_day.to_csv(day, index=False)
    importing = import_seconds(project, whole)
    adding = statistics.median(import_seconds(copied(project), day) for _ in range(7))
    return importing, side_by_side(lambda: damcbr.open_dam(project))[0], adding


def growth(folder, seed):
    table("Ten-minute rows from five stations", "Project", "Work", "1 year", "10 years", "Ratio", "At most")
    for name, spoil in (("clean", False), ("a value set aside every other hour", True)):
        measured = []
        for years in (1, 10):
            rows, last_day = ten_minute_rows(years, seed)
            if spoil:
                for place, station in enumerate(RAIN_COLUMNS[:5]):
                    rows.loc[rows.index % 60 == place * 12, station] = -9999
            measured.append(grown(folder, f"{years}-{spoil}", rows, last_day))
        for work, most, small, large in zip(("import", "open", "add a day"), (12, 12, 1.25), *measured, strict=True):
            ratio = large / small
            line(name, work, duration(small), duration(large), f"{ratio:.1f}×", f"{most}× {verdict(ratio <= most)}")
    project = folder / "10-False.damcbr"
    ours, bare = side_by_side(lambda: run(DAMCBR, "advise", project), lambda: run(sys.executable, "-c", BARE_NUMBA))
    peak = megabytes(run(sys.executable, "-c", COMMAND_WITH_PEAK, "advise", project))
    count = len(damcbr.open_dam(project).observations())
    table(f"`advise PROJECT` on {count:,} observations", "damcbr", "Bare imports", "Ratio", "Peak", "1.5×, 500 MB")
    line(
        duration(ours),
        duration(bare),
        f"{ours / bare:.2f}×",
        f"{peak:.0f} MB",
        verdict(ours <= 1.5 * bare and peak < 500),
    )


def against_the_release(released, files):
    table("`open_dam(frame).advise()`", "Dam", "damcbr", "The first release, from the file", "Ratio", "1.5×")
    for file in files:
        rounds = [
            [
                float(run(sys.executable, "-c", TIMED_IN_A_PROCESS.format(**code), file.absolute(), cwd=folder).stdout)
                for code, folder in ((OURS, None), (RELEASED, released))
            ]
            for _ in range(3)
        ]
        ours, theirs = np.median(rounds, axis=0)
        line(file.stem, duration(ours), duration(theirs), f"{ours / theirs:.2f}×", verdict(ours <= 1.5 * theirs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--released", type=Path)
    parser.add_argument("--dam", type=Path, action="append", default=[])
    options = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch), options.seed)
        if options.released:
            simulate(3653, options.seed).to_csv(simulated := Path(scratch, "simulated.csv"), index=False)
            against_the_release(options.released, [simulated, *options.dam])
