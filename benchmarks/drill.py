"""Does the advice hold the level? python -m benchmarks.drill FLOWS.csv... [--draws N]

FLOWS are daily files with water_level, rainfall, inflow, outflow and storage_hm3. Each dam's largest floods are lived
again on the advice alone, under a danger level that is lowered until the pool can take only a part of the flood.
The forecasts are simulated. The published storage moves the level, and is hidden from damcbr.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import damcbr
from benchmarks.measuring import line, table
from benchmarks.outlook import WARM_UP, published_pool
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR

LEAD_IN, DAYS, FLOODS_A_DAM, DAYS_APART = 5, 11, 4, 20
FORECAST_ERRORS = np.linspace(0.5, 0.9, 5)  # of the logarithm of the rain, by lead
FORGIVEN = 0.02  # of the room
READINGS = ["water_level", "rainfall", "inflow", "outflow"]


class Reservoir:
    """Volumes are in days of 1 m³/s."""

    def __init__(self, path):
        record = pd.read_csv(path, parse_dates=["date"], index_col="date").asfreq("D")
        self.days, level = record[READINGS], record.water_level
        self._levels = np.linspace(level.min() - 100, level.max() + 100, 20_001)
        self._volumes = published_pool(level, record.storage_hm3)(self._levels) / (24 * HM3_AN_HOUR)
        self.lowest, self.highest = self.volume(level.min()), self.volume(level.max())

    def volume(self, level):
        return np.interp(level, self._levels, self._volumes)

    def level(self, volume):
        return np.interp(volume, self._volumes, self._levels)

    def spells(self):
        """The first rows of the spells that have every reading."""
        complete = self.days.notna().all(axis=1).rolling(DAYS + 1).min().shift(-DAYS) == 1
        return [Spell(self, row) for row in np.flatnonzero(complete) if row >= WARM_UP]


@dataclass
class Spell:
    reservoir: Reservoir
    first: int

    def __post_init__(self):
        self.days = self.reservoir.days[self.first : self.first + DAYS + 1]
        self.inflow = self.days.inflow.to_numpy()[1:]

    @property
    def start(self):
        return self.reservoir.volume(self.days.water_level.iloc[0])

    @property
    def surplus(self):
        """The most that would be stored with the first day's release."""
        return np.cumsum(self.inflow - max(self.days[["inflow", "outflow"]].iloc[0].min(), 0)).max()

    def on_advice(self, room, random=None):
        """Each day's outflow. With `random`, there is a forecast."""
        reservoir, volume, outflows = self.reservoir, self.start, []
        known, danger = reservoir.days.copy(), float(reservoir.level(volume + room))
        for today, inflow in enumerate(self.inflow, self.first):
            forecast = None
            if random:
                rain = known.rainfall[today + 1 : today + 1 + len(FORECAST_ERRORS)].fillna(0).to_numpy()
                forecast = rain * random.lognormal(-(FORECAST_ERRORS**2) / 2, FORECAST_ERRORS)[: len(rain)]
            advice = damcbr.open_dam(known[: today + 1], danger_level=danger).advise(forecast=forecast)
            outflows.append(min(advice.outflow, max(volume + inflow - reservoir.lowest, 0)))
            volume += inflow - outflows[-1]
            known.loc[known.index[today + 1], ["water_level", "outflow"]] = reservoir.level(volume), outflows[-1]
        return np.array(outflows)

    def on_plain_rule(self, room):
        """Fill the pool, and then pass yesterday's inflow."""
        stored, outflows = 0.0, []
        for yesterday, inflow in zip(self.days.inflow, self.inflow, strict=False):
            outflows.append(max(yesterday if stored + yesterday > room else self.days.outflow.iloc[0], 0))
            stored += inflow - outflows[-1]
        return np.array(outflows)

    def with_hindsight(self, room):
        """The least steady outflow that would have held the level, and never less than at the start."""
        steady = ((np.cumsum(self.inflow) - room) / np.arange(1, DAYS + 1)).max()
        return np.full(DAYS, max(steady, self.days[["inflow", "outflow"]].iloc[0].min(), 0))


def largest(spells):
    floods = []
    for spell in sorted(spells, key=lambda spell: -spell.inflow[LEAD_IN - 2 : LEAD_IN + 1].sum()):
        if len(floods) < FLOODS_A_DAM and all(abs(spell.first - other.first) >= DAYS_APART for other in floods):
            floods.append(spell)
    return floods


def scores(reservoir, random):
    policies = {
        "The advice, with a forecast": lambda spell, room: spell.on_advice(room, random),
        "The advice, with none": Spell.on_advice,
        "Fill, then pass yesterday's inflow": Spell.on_plain_rule,
        "Hindsight": Spell.with_hindsight,
    }
    spells = reservoir.spells()
    for flood in largest(spells):
        room = min(random.uniform(0.25, 0.85) * flood.surplus, reservoir.highest - flood.start)
        if room < flood.surplus / 10:
            continue
        calm = next(spells[at] for at in random.permutation(len(spells)) if spells[at].surplus < room / 2)
        for name, policy in policies.items():
            outflow = policy(flood, room)
            stored, peak = np.cumsum(flood.inflow - outflow) / room, outflow.max() / flood.inflow.max()
            wasted = (policy(calm, room) - calm.days.outflow.max()).clip(min=0).sum() / room
            yield name, stored.max() <= 1 + FORGIVEN, peak, peak > 1, stored[-1], wasted


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("flows", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=3, help="of each flood's room and forecasts")
    options = parser.parse_args()
    reservoirs, draws = [Reservoir(path) for path in options.flows], map(np.random.default_rng, range(options.draws))
    rows = [row for random in draws for reservoir in reservoirs for row in scores(reservoir, random)]
    by_policy = pd.DataFrame(rows).groupby(0, sort=False)
    table(f"{by_policy.size().iloc[0]} trials", "Policy", "Held", "Peak", "Worse", "Kept", "Wasted")
    for name, means in by_policy.mean().iterrows():
        line(name, *(f"{mean:.2f}" for mean in means))
