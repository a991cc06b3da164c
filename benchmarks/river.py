"""The river above and below: what a dam above adds to the futures, and what a gauge below adds to the advice.

python -m benchmarks.river DATA [above|below|side]...

DATA is the folder of reference data. Each error is the mean absolute one six hours ahead, from earlier rows only.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import line, table, verdict
from damcbr import open_dam
from damcbr.dam.advice.outlook import futures_of
from damcbr.dam.history.forecasts import hours_in
from damcbr.dam.history.state import Seen, estimate
from damcbr.dam.hourly_simulation import HOURLY_SAMPLE_SETTINGS, SAMPLE_HOURS, SAMPLE_SEED, TRAVEL_HOURS, simulate_hours
from damcbr.dam.inflow.catchment import Catchment
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.leads import lead_edges
from damcbr.dam.inflow.model import InflowModel

LEAD = 6  # hours
EDGES = lead_edges(1)
SIDE_FLOODS = 3
SAMPLE_SETTINGS = "gate_count", "danger_level", "lowest_level", "rule_curve", "pool_area", "flow_timing"
SAMPLE_SETTINGS += "crest_level", "gate_width", "gate_height", "gate_coefficient"
GAUGES = {"paldang": ("csv.gz", 36.0, 2012, 29), "dakdrinh": ("csv", 8.0, 2025, 1)}  # pool area, first year, stride


def above(data):
    rows = pd.read_csv(data / "rivers/zhexi.csv.gz", parse_dates=["time"], index_col="time").asfreq("h")
    flows = (rows[name].to_numpy(float) for name in ("inflow", "rainfall", "upstream_outflow"))
    whole, half = Catchment(hours_in(rows.index), *flows), len(rows) // 2
    asked = np.arange(half, len(rows) - LEAD, 7)
    asked = asked[np.isfinite(whole.inflow[asked] + whole.inflow[asked + LEAD])]
    came, errors = whole.inflow[asked + LEAD], []
    for record in (whole, replace(whole, upstream=np.full(len(rows), np.nan))):
        futures = InflowModel(record[:half], Forecasts()).members(record, asked, EDGES, Forecasts(), whole.hours[asked])
        errors.append(np.abs(np.median(futures.inflow[..., LEAD - 1], axis=1) - came).mean())
    table("Zhexi's inflow, m³/s", "Moments", "With the release above", "Without", "It stays", "Better with it")
    stays = np.abs(whole.inflow[asked] - came).mean()
    line(len(asked), *(f"{error:.0f}" for error in (*errors, stays)), verdict(errors[0] < errors[1]))


def gauge_errors(water, rows):
    """For each row, the error of the outlook under the real release and the dam's own futures, and of "it stays"."""
    for period, places in water.periods(rows):
        if (river := period.fit.river) is None:
            continue
        own, record = rows[places] - period.first, period.river_record
        futures = futures_of(period, estimate(period.balance, own, Seen.READING), EDGES, Forecasts(), record.hours[own])
        gauge = water.history.downstream_level if river.reach.is_level else water.history.downstream_flow
        for row, inflow in zip(rows[places], np.median(futures.inflow, axis=1), strict=True):
            released = water.history.outflow[row + 1 : row + 1 + LEAD]
            ahead = river.outlook(record, row - period.first, EDGES[:LEAD], released, inflow[:LEAD])
            yield ahead[-1] - gauge[row + LEAD], gauge[row] - gauge[row + LEAD]


def below(data):
    table("The gauge below", "Gauge", "Moments", "Travel time, h", "Error", "It stays", "No worse")
    for name, (ending, area, year, stride) in GAUGES.items():
        readings = pd.read_csv(data / f"hourly/{name}.{ending}", parse_dates=["time"])
        gauges = pd.read_csv(data / f"gauges/below_{name}.{ending}", parse_dates=["time"])
        readings = readings[readings.time.dt.year.between(year, year + 1)]
        for column in gauges.columns[1:]:
            water = open_dam(readings.merge(gauges[["time", column]], how="left"), pool_area=area).record.water
            hours = water.history.hours
            rows = np.flatnonzero(np.isclose(hours[LEAD:] - hours[:-LEAD], LEAD))[24::stride]
            errors = np.abs(list(gauge_errors(water, rows)))
            errors = errors[np.isfinite(errors).all(axis=1)]
            own, stays = errors.mean(axis=0)
            river = water.period().fit.river
            travel = f"{river.reach.travel:g}" if river.follows_dam else "not shown"
            line(f"{name}, {column}", len(errors), travel, f"{own:.3g}", f"{stays:.3g}", verdict(own <= stays))


def side(data):
    """The simulated dam's largest floods at the gauge, with the advice followed. It needs no reference data."""
    readings = simulate_hours(SAMPLE_HOURS, SAMPLE_SEED).set_index("time")
    settings = {name: getattr(HOURLY_SAMPLE_SETTINGS, name) for name in SAMPLE_SETTINGS}
    free = open_dam(readings.reset_index(), **settings)
    header = "Limit, m³/s", "Peak without the gauge", "With it", "Highest level without, m", "With it", "Lower"
    table("A simulated side stream", "Flood", *header)
    joining = (readings.downstream_flow - readings.outflow.shift(TRAVEL_HOURS))[1000:-48].copy()
    for _ in range(SIDE_FLOODS):
        peak = joining.idxmax()
        span, limit = (peak - pd.Timedelta(hours=18), peak + pd.Timedelta(hours=30)), round(1.5 * joining[peak], -1)
        joining[peak - pd.Timedelta(days=5) : peak + pd.Timedelta(days=5)] = 0
        without, heeded = (
            dam.replay(*span, policy="advice").steps for dam in (free, free.with_settings(downstream_limit=limit))
        )
        peaks, levels = ([steps[name].max() for steps in (without, heeded)] for name in ("downstream", "level"))
        cells = [f"{flow:.0f}" for flow in (limit, *peaks)] + [f"{level:.2f}" for level in levels]
        line(f"{peak:%Y-%m-%d}", *cells, verdict(peaks[1] < peaks[0]))


if __name__ == "__main__":
    for part in sys.argv[2:] or ("above", "below", "side"):
        {"above": above, "below": below, "side": side}[part](Path(sys.argv[1]))
