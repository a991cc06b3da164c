"""Simulated records for the water's tests, each lacking something else."""

from functools import cache

import pandas as pd

from damcbr.dam.projection import Hydraulics, fit_projection
from damcbr.dam.simulation import GATE_DISCHARGE, POOL_AREA, simulate
from tests.rivers import SLOPING

ENTERED = Hydraulics(GATE_DISCHARGE, POOL_AREA)
FLOWS = ["inflow", "outflow", "spill"]
METRE = POOL_AREA / 0.0864  # days of 1 m³/s


def as_days(telemetry):
    table = telemetry.set_index("date").asfreq("D")
    days = table.reindex(columns=["gates", "gate_opening", *FLOWS]).astype(float)
    return days.assign(level=table["water_level"], rain=table.filter(like="rain").mean(axis=1))


@cache
def with_means(days=1100):
    return as_days(simulate(days, seed=1, flows=True))


def with_spot_values():
    """The spill is read just after the gates are set."""
    days = with_means()
    spill = GATE_DISCHARGE * days["gates"]
    return days.assign(spill=spill, outflow=days["outflow"] - days["spill"] + spill)


def gates_only():
    return with_means()[["level", "rain", "gates"]]


def sloping_pool():
    return SLOPING.set_index("date").rename(columns={"water_level": "level", "storage_hm3": "storage"})


RECORDS = {
    "means": (with_means, None),
    "spot values": (with_spot_values, None),
    "entered": (gates_only, ENTERED),
    "no rain": (lambda: with_means().drop(columns="rain"), None),
    "no inflow": (lambda: with_means().drop(columns="inflow"), Hydraulics(pool_area=POOL_AREA)),
    "spill only": (lambda: with_spot_values().drop(columns=["inflow", "outflow"]), Hydraulics(pool_area=POOL_AREA)),
    "small pool": (gates_only, Hydraulics(spillway_table=((28.5, 0), (29, 20), (30, 90)), pool_area=0.3)),
    "one day": (lambda: gates_only().tail(1), ENTERED),
    "a month": (lambda: with_means().tail(30), ENTERED),
    "gates only": (gates_only, None),
    "levels only": (lambda: with_means()[["level"]], None),
    "still": (lambda: gates_only().assign(level=-3.0), None),
    "late start": (lambda: gates_only().assign(level=with_means()["level"].tail(200)), None),
    "first day": (lambda: gates_only().tail(1), None),
}
WITH_GATES_EFFECT = list(RECORDS)[:9]


@cache
def projection(record, rows=None):
    days, hydraulics = RECORDS[record]
    return fit_projection(days()[:rows], hydraulics)


def record_of(days, hydraulics=None):
    return fit_projection(days, hydraulics).start.record


def real(folder, name):
    return as_days(pd.read_csv(folder / f"{name}.csv", parse_dates=["date"]))
