"""How often the gates move under a constant inflow: python -m benchmarks.steadiness DATA

Each of the dams' floods gives two starts: its first hour, and the hour in which it has fallen to a quarter of its peak.
From there the inflow stays as it is for four days with no rain, and the advice is followed. The first six hours are
not counted, as the release is then still the operators'.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.hourly_drill import HOUR, dam_floods
from benchmarks.measuring import line, table

HOURS, SETTLING = 96, 6
MOVE = 0.02  # of the inflow; a smaller change is not counted
GAUGES = {"Exact": (0.0, True), "3 cm of noise": (0.03, True), "3 cm of noise, and no reported inflow": (0.03, False)}


def starts_in(flood):
    inflow = flood.hours.inflow.to_numpy()
    has_ebbed = (np.arange(len(inflow)) > inflow.argmax()) & (inflow < inflow.max() / 4)
    return 0, has_ebbed.argmax() if has_ebbed.any() else len(inflow) - 1


def releases(flood, start, noise, is_reported):
    """Each hour's release as a share of the inflow. `noise` is the standard error of the level, in m."""
    rows, random = pd.concat([flood.before, flood.hours[: start + 1]]), np.random.default_rng(start)
    dam, reading, inflow = flood.dam_of(rows), rows.tail(1), rows.inflow.tail(3).mean()
    level, outflow = reading.water_level.item(), [reading.outflow.item()]
    for _ in range(HOURS):
        level += (inflow - outflow[-1]) * flood.rise
        read = {"water_level": level + random.normal(0, noise), "outflow": outflow[-1], "rainfall": 0.0}
        read["inflow"] = inflow if is_reported else np.nan
        reading = pd.DataFrame(read, reading.index + HOUR).filter(rows.columns)
        dam = dam.with_readings(reading)
        outflow.append(dam.advise().outflow)
    return np.array(outflow[SETTLING:]) / inflow


if __name__ == "__main__":
    starts = [(flood, start) for flood in dam_floods(Path(sys.argv[1]) / "hourly") for start in starts_in(flood)]
    table(f"Four days from {len(starts)} starts", "Gauge", "Moves, median", "Mean", "Most", "Rises over the inflow")
    for name, gauge in GAUGES.items():
        changes = np.diff(Parallel(-1)(delayed(releases)(*start, *gauge) for start in starts))
        moves, rises = (np.abs(changes) > MOVE).sum(axis=1), changes.clip(min=0).sum(axis=1)
        line(name, f"{np.median(moves):g}", f"{moves.mean():.1f}", moves.max(), f"{rises.mean():.2f}")
