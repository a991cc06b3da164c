"""A simulated dam that is read every hour, in the last weeks before its largest flood and through it."""

from functools import cache

import pandas as pd

from damcbr import open_dam
from damcbr.dam import hourly_simulation as simulated

SETTINGS = {
    name: getattr(simulated.HOURLY_SAMPLE_SETTINGS, name)
    for name in (
        *("gate_count", "danger_level", "lowest_level", "pool_area", "flow_timing"),
        *("crest_level", "gate_width", "gate_height", "gate_coefficient"),
    )
}
RISING = pd.Timestamp("2023-11-07 03:00")  # 1,850 m³/s come in and 750 go out, under 3 m from the danger level
HOUR = pd.Timedelta(hours=1)


@cache
def readings(minutes=60):
    record = simulated.simulate_hours(simulated.SAMPLE_HOURS + 72, simulated.SAMPLE_SEED, minutes=minutes)
    return record[record.time > RISING - 1500 * HOUR].drop(columns="downstream_flow").reset_index(drop=True)


def until(moment=RISING, minutes=60):
    return readings(minutes).query("time <= @moment")


def dam_of(rows, **settings):
    return open_dam(rows, **SETTINGS | settings)


def real(folder, name):
    (path,) = (folder / "hourly").glob(f"{name}.csv*")
    return pd.read_csv(path, parse_dates=["time"])
