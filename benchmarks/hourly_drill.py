"""Real floods, lived again hour by hour on the advice: python -m benchmarks.hourly_drill DATA [--room SHARE]

DATA is the folder of reference data. The dams' floods are those of hourly/floods.csv. Each river's largest floods run
into a made-up pool. The forecasts are simulated, and the outlets set no limit. `--room` scales every pool's area.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import damcbr
from benchmarks.measuring import line, table
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR

HOUR = pd.Timedelta(hours=1)
READINGS = ["water_level", "rainfall", "inflow", "outflow", "upstream_outflow"]
FLOODS_A_RIVER, HOURS_BEFORE, HOURS_AFTER = 4, 72, 120
STORED = 0.3  # the share that a made-up pool holds of the largest flood's water beyond a fifth of its peak
FORECAST_HOURS, ISSUED_EVERY = 48, 6
FIGURES = ["Held", "Peak", "Worse", "Wobble", "Astray"]


@dataclass(frozen=True, eq=False)
class Flood:
    kind: str  # "Dams" have forecasts of the inflow, and "Rivers" of the rain
    record: str
    before: pd.DataFrame
    hours: pd.DataFrame  # as they really were; the first is the start
    water: np.ndarray  # m³/s that come in each later hour
    settings: dict
    curve: float

    @property
    def rise(self):
        """The m that 1 m³/s adds in an hour."""
        return HM3_AN_HOUR / self.settings["pool_area"]

    def with_room(self, share):
        return replace(self, settings=self.settings | {"pool_area": share * self.settings["pool_area"]})

    def dam_of(self, rows):
        return damcbr.open_dam(rows, rule_curve=f"01-01:{self.curve}", **self.settings)

    def forecast(self, hour):
        """The last issue before this hour: what came, too early or too late, and with an error that wanders."""
        issued, leads = hour - hour % ISSUED_EVERY, np.arange(1, FORECAST_HOURS + 1)
        random = np.random.default_rng([int(self.hours.index[0].timestamp()), issued])
        came = self.hours["inflow" if self.kind == "Dams" else "rainfall"].fillna(0).clip(lower=0)
        came = came.rolling(6, center=True, min_periods=1).mean()
        first_error = 0.15 if self.kind == "Dams" else 0.4
        errors = random.normal(0, first_error) + random.normal(0, 0.07, len(leads)).cumsum()
        late = random.normal(0, 0.8) * np.sqrt(leads)
        amounts = np.interp(issued + leads - late, np.arange(len(came)), came) * np.exp(errors)
        return pd.Series(amounts, self.hours.index[issued] + leads * HOUR)[hour - issued :]

    def figures(self, outflow):
        """The FIGURES of these releases, one for each hour."""
        start, largest = self.hours.iloc[0], self.hours.inflow.max()
        level = start.water_level + np.cumsum(self.water - outflow) * self.rise
        ends = start.water_level, self.hours.water_level.iloc[-1], self.curve
        room = self.settings["danger_level"] - min(ends)
        is_held = level.max() - self.settings["danger_level"] <= max(0.05, 0.02 * room)
        rises = np.diff(outflow, prepend=start.outflow).clip(min=0).sum()
        astray = max(level[-1] - max(ends), min(ends) - level[-1], 0) / room
        return is_held, outflow.max() / largest, outflow.max() > 1.05 * largest, rises / largest, min(astray, 1)


def floods_in(data):
    return [*dam_floods(data / "hourly"), *river_floods(data / "rivers")]


def read(path):
    return pd.read_csv(path, parse_dates=["time"], index_col="time").filter(READINGS).astype(float)


def dam_floods(folder):
    for flood in pd.read_csv(folder / "floods.csv", parse_dates=["start", "end"]).to_dict("records"):
        rows, times = read(*folder.glob(f"{flood['dam']}.csv*")), pd.date_range(flood["start"], flood["end"], freq="h")
        hours = rows.reindex(rows.index.union(times)).interpolate("time").loc[times].rename_axis("time")
        settings = {name: flood[name] for name in ("pool_area", "danger_level", "lowest_level")}
        stored = hours.water_level.diff() * flood["pool_area"] / HM3_AN_HOUR
        water = (stored + hours.outflow).to_numpy()[1:]
        yield Flood("Dams", flood["dam"], rows[rows.index < times[0]], hours, water, settings, flood["rule_curve"])


def river_floods(folder):
    for path in sorted(folder.glob("*.csv*")):
        rows = read(path).asfreq("h").assign(water_level=100.0, outflow=lambda rows: rows.inflow)
        excess = (rows.inflow - rows.inflow.max() / 5).clip(lower=0).rolling(HOURS_AFTER, min_periods=1).sum().max()
        settings = {"pool_area": STORED * excess * HM3_AN_HOUR / 10, "danger_level": 110, "lowest_level": 97}
        is_whole = rows.inflow.rolling(HOURS_BEFORE + HOURS_AFTER + 1).sum().shift(-HOURS_AFTER).notna()
        is_crest = rows.inflow == rows.inflow.rolling(4 * HOURS_AFTER, center=True, min_periods=1).max()
        crests = rows.inflow[is_whole & is_crest][rows.index[0] + pd.Timedelta(days=365) :].drop_duplicates()
        for crest in crests.nlargest(FLOODS_A_RIVER).index:
            hours = rows[crest - HOURS_BEFORE * HOUR : crest + HOURS_AFTER * HOUR]
            before, water = rows[rows.index < hours.index[0]], hours.inflow.to_numpy()[1:]
            yield Flood("Rivers", path.name.split(".")[0], before, hours, water, settings, 100.0)


def on_advice(flood, has_forecast):
    """Each hour's release. The pool is never drawn under its lowest level."""
    reading, level, outflow = flood.hours[:1], flood.hours.water_level.iloc[0], []
    dam, told = (
        flood.dam_of(pd.concat([flood.before, reading])),
        "inflow_forecast" if flood.kind == "Dams" else "forecast",
    )
    for hour, coming in enumerate(flood.water):
        advised = dam.advise(**{told: flood.forecast(hour) if has_forecast else None}).outflow
        outflow.append(min(advised, max(coming + (level - flood.settings["lowest_level"]) / flood.rise, 0)))
        level += (coming - outflow[-1]) * flood.rise
        reading = flood.hours[hour + 1 : hour + 2].assign(water_level=round(level, 2), outflow=outflow[-1])
        dam = dam.with_readings(reading)
    return np.array(outflow)


def print_means(title, floods, forecasts, figures):
    """A row for each kind of flood, with a forecast and with none."""
    table(title, "Floods", "Forecast", *FIGURES)
    groups = [np.array([flood.kind for flood in floods]), np.where(forecasts, "simulated", "none")]
    for names, means in pd.DataFrame(figures, dtype=float).groupby(groups).mean().iterrows():
        line(*names, *(f"{mean:.3f}" for mean in means))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--room", type=float, default=1.0)
    options = parser.parse_args()
    trials = [(flood.with_room(options.room), told) for flood in floods_in(options.data) for told in (True, False)]
    outflows = Parallel(-1)(delayed(on_advice)(*trial) for trial in trials)
    floods, forecasts = zip(*trials, strict=True)
    print_means("On the advice", floods, forecasts, list(map(Flood.figures, floods, outflows)))
