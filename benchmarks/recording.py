"""Recording a move in a small project and in a large one: python -m benchmarks.recording

The advice is worked out first, as it is on the operator's screen. The backups are made to look a day old. A move that
is recorded after later readings have come is timed apart: its advice is worked out anew, as at its own time.
"""

import argparse
import statistics
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import damcbr
from benchmarks.measuring import duration, line, machine, table, verdict
from benchmarks.projects import import_seconds, ten_minute_rows
from damcbr.app.shift import decisions
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.store import backups

NOON = 12 * 60  # minutes; the readings end just before it
MOST = 1.1  # times the small project's, which leaves room for the disk's noise


def project_of(folder, years, seed):
    file, project = folder / f"{years}.csv", folder / f"{years}.damcbr"
    ten_minute_rows(years, seed)[0][:-72].to_csv(file, index=False)
    import_seconds(project, file)
    for backup in backups.listed(project):
        made, earlier = (f"{at:%Y-%m-%dT%H%M%SZ}" for at in (backup.made, backup.made - timedelta(days=1)))
        backup.path.rename(backup.path.with_name(backup.path.name.replace(made, earlier)))
    return project


def move_seconds(project, minute):
    dam = damcbr.open_dam(project)
    advice, clock = dam.advise(), (datetime.min + timedelta(minutes=minute)).time()
    start = time.perf_counter()
    decisions.record_move(
        dam, advice.date, clock, StatedRelease(gates=2), "benchmark", advice=advice, despite_doubts=True
    )
    return time.perf_counter() - start


def main(folder, all_years, moves, seed):
    projects = [project_of(folder, years, seed) for years in all_years]
    compare("Recording a move", all_years, projects, range(NOON, NOON + moves))
    compare("Recording a move that later readings have followed", all_years, projects, range(1, 4))


def compare(title, all_years, projects, minutes):
    turns = [[move_seconds(project, minute) for project in projects] for minute in minutes]
    times = list(zip(*turns, strict=True))
    table(title, "Years", "Project", "Median", "Slowest", "Ratio of medians", f"{MOST}×")
    for years, project, taken in zip(all_years, projects, times, strict=True):
        median = statistics.median(taken)
        ratio, size = median / statistics.median(times[0]), f"{project.stat().st_size / 1e6:.1f} MB"
        line(years, size, duration(median), duration(max(taken)), f"{ratio:.2f}×", verdict(ratio <= MOST))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--years", type=float, nargs="+", default=[1, 10, 25], help="the first is the yardstick")
    parser.add_argument("--moves", type=int, default=15)
    options = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), options.years, options.moves, options.seed)
