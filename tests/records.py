"""Small dams for tests."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.dam.record import Record
from damcbr.dam.settings import DamSettings
from damcbr.dam.simulation import simulate
from damcbr.present.text.sentences import texts_of
from damcbr.series.daily import COLUMNS, days_of, notices_of
from damcbr.series.quality import Readings
from damcbr.series.totals import running_totals, steps_of
from damcbr.telemetry.export import Export
from damcbr.telemetry.options import DETECT_ALL
from damcbr.telemetry.reader import read_file


@dataclass
class Read:
    """An export, with the days that it comes to before the quality checks."""

    export: Export

    def __post_init__(self):
        made = days_of(self.export.observations)
        self.days, self.forecasts, self.findings = made.table, made.forecasts, (*self.export.findings, *made.findings)
        totals = running_totals(steps_of(self.export.observations))
        self.notes = tuple(texts_of([*self.export.notices, *notices_of(self.days, totals)]))

    def __getattr__(self, name):
        return getattr(self.export, name)


def read_days(path, options=DETECT_ALL, **keywords):
    return Read(read_file(path, options, **keywords))


def record_of(findings=(), settings=None, **columns):
    """From the same number of values for each of some COLUMNS, starting on 1 January 2020."""
    days = pd.DataFrame(columns, dtype=float).reindex(columns=list(COLUMNS))
    days.index = pd.date_range("2020-01-01", periods=len(days), name="date")
    return Record(Readings(days, tuple(findings)), settings or DamSettings())


def simulated(days=900, seed=4, settings=None, then=()):
    """A simulated dam, then some more days as (level, rain, gates)."""
    table = simulate(days, seed)
    table = table.set_index(pd.to_datetime(table.date)).asfreq("D")
    values = np.vstack([np.c_[table.water_level, table.filter(like="rain").mean(axis=1), table.gates], *then])
    return record_of(settings=settings, level=values[:, 0], rain=values[:, 1], gates=values[:, 2])


def with_days(record, days):
    """A record of these days alone, with no readings within them."""
    return Record(replace(record.readings, days=days), record.settings, record.left_out)
