"""The outlook's speed, in CPU time on one thread.

    python -m benchmarks.outlook_speed [FLOWS.csv...]

The backtest is set beside gradient boosting on each file, or on twelve simulated years.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.measuring import duration, line, machine, table, verdict
from benchmarks.outlook import LEAD, coming, read_flows
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.projection import Forecast, fit_projection
from damcbr.dam.simulation import simulate
from damcbr.dam.studies.level_skill import backtest_levels

SLIDER_STEP = 0.05  # seconds
TIMES_AS_FAST = 5


def cpu_time(work, turns=5):
    """The least of some turns, after one to warm up."""
    times = []
    for _ in range(turns + 1):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times[1:])


def simulated(years):
    record = simulate(round(365.25 * years), seed=0, flows=True).set_index("date")
    return record.assign(level=record["water_level"], rain=record.filter(like="rain").mean(axis=1))


def record_of(days):
    return fit_projection(days).start.record


def backtest(days):
    return backtest_levels(record_of(days))


def boosting(days):
    """One model of three days' inflow, refitted on the outlook's schedule. It gives no band and no other lead."""
    inflow, rain = days["inflow"], days["rain"]
    season = days.index.day_of_year.to_numpy() * 2 * np.pi / 365.25
    past = [values.ewm(span=span).mean() for values in (inflow, rain) for span in (1, 3, 7, 30)]
    to_come = [rain.shift(-lead) for lead in range(1, LEAD + 1)]
    features, target = np.column_stack([*past, *to_come, np.sin(season), np.cos(season)]), coming(inflow).to_numpy()
    refits = record_of(days).water.starts
    for start, stop in zip(refits, [*refits[1:], len(days)], strict=True):
        known = np.flatnonzero(pd.notna(target[: max(start - LEAD, 0)]))
        if len(known) > 20:
            HistGradientBoostingRegressor().fit(features[known], target[known]).predict(features[start:stop])


def every_day(days):
    return [survey.chance for survey in Adviser(record_of(days)).surveys(np.arange(len(days)))]


def slider_step(projection):
    outlook = projection.project([80, 120] + [5] * 12, [4] * 14)
    return outlook.low, outlook.level, outlook.high, outlook.chance_of_passing(29.6)


def main(paths):
    print(machine())
    table("The outlook on simulated days", "Years", "Fit and one day", "Every day", "A slider's step", "Under 50 ms")
    for years in (12, 30, 100):
        days = simulated(years)
        projection = fit_projection(days)
        one_day = cpu_time(lambda days=days: fit_projection(days).project(forecast=Forecast([70, 20, 0])))
        step = cpu_time(lambda projection=projection: slider_step(projection))
        whole = cpu_time(lambda days=days: every_day(days), turns=1)
        line(years, duration(one_day), duration(whole), duration(step), verdict(step < SLIDER_STEP))

    table("The backtest", "Dam", "damcbr", "Gradient boosting", "Times as fast", f"At least {TIMES_AS_FAST}")
    for name, days in ({path.stem: read_flows(path)[0] for path in paths} or {"simulated": simulated(12)}).items():
        ours, theirs = (cpu_time(lambda work=work, days=days: work(days), 1) for work in (backtest, boosting))
        line(name, duration(ours), duration(theirs), f"{theirs / ours:.1f}", verdict(theirs > TIMES_AS_FAST * ours))


if __name__ == "__main__":
    with threadpool_limits(1):
        main([Path(name) for name in sys.argv[1:]])
