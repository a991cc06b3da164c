"""Time a project that holds years of ensemble forecasts: python -m benchmarks.forecasts [--issues N]."""

import argparse
import tempfile
from collections.abc import Callable
from datetime import time
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from damcbr.app.dam import Dam
from damcbr.app.intake.forecasts import forecast_in_force
from damcbr.app.intake.readings import type_reading
from damcbr.app.project.projects import open_sample, reopened
from damcbr.series.forecasts import daily_forecasts
from damcbr.store import sources
from damcbr.telemetry.forecasts.packing import packed
from damcbr.telemetry.observations import DAY, HOUR, day_number

MEMBERS, STEPS, STEP = 30, 40, 6 * HOUR


def add_issues(dam: Dam, count: int) -> None:
    """Store an issue for every six hours, up to the dam's last day."""
    issues = day_number(dam.record.last_day) * DAY - STEP * np.arange(count)
    levels = [issues, [str(member) for member in range(MEMBERS)], np.arange(STEPS)]
    table = pd.MultiIndex.from_product(levels, names=["issued", "member", "step"]).to_frame(index=False)
    start, rain = table.issued + STEP * table.step, np.random.default_rng(0).gamma(0.3, 8, len(table)).round(1)
    given = packed(table.assign(start=start, end=start + STEP, by_day=False, quantity="rain", value=rain))
    with dam.stored().changing() as db:
        sources.add(db, "ensemble", given, digest=sources.digest_of(given))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--issues", type=int, default=2920, help="by default, those of two years")
    with tempfile.TemporaryDirectory() as folder:
        add_issues(dam := open_sample(Path(folder)), parser.parse_args().issues)
        dam = reopened(dam)
        forecasts = dam.record.readings.forecasts
        print(f"{len(forecasts):,} values, in a file of {dam.path.stat().st_size / 1e6:.0f} MB")
        tasks: dict[str, Callable[[], object]] = {
            "Open the project": lambda: reopened(dam),
            "Find the forecast in force": lambda: forecast_in_force(dam),
            "Work out the daily means": lambda: daily_forecasts(forecasts),
            "Type a reading": lambda: type_reading(dam, dam.record.last_day, time(9), {"inflow": 50}, "benchmark"),
        }
        for name, task in tasks.items():
            started = perf_counter()
            task()
            print(f"{name}: {perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
