"""Small dams for tests."""

import numpy as np
import pandas as pd

from damcbr.dam.record import Record
from damcbr.dam.settings import DamSettings
from damcbr.dam.simulation import simulate
from damcbr.telemetry import FIELDS, Readings


def record_of(findings=(), settings=None, **columns):
    """From the same number of values for each of some FIELDS, starting on 1 January 2020."""
    days = pd.DataFrame(columns, dtype=float).reindex(columns=list(FIELDS))
    days.index = pd.date_range("2020-01-01", periods=len(days), name="date")
    return Record(Readings(days, tuple(findings)), settings or DamSettings())


def simulated(days=900, seed=4, settings=None, then=()):
    """A simulated dam, then some more days as (level, rain, gates)."""
    table = simulate(days, seed)
    table = table.set_index(pd.to_datetime(table.date)).asfreq("D")
    values = np.vstack([np.c_[table.water_level, table.filter(like="rain").mean(axis=1), table.gates], *then])
    return record_of(settings=settings, level=values[:, 0], rain=values[:, 1], gates=values[:, 2])
