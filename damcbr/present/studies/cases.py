"""The cases as a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from damcbr.cbr import CHANGE_BUCKETS, RAIN_BUCKETS, BucketLimits
from damcbr.dam.precedents.cases import hash_keys
from damcbr.dam.precedents.coverage import buckets_of
from damcbr.dam.record import Record
from damcbr.present.text.formats import UNKNOWN, Units
from damcbr.present.text.language import in_english
from damcbr.present.text.tables import Table
from damcbr.quantities import GATES, LEVEL, OUTFLOW, RAIN


@in_english()
def case_table(days: pd.DataFrame, limits: BucketLimits, record: Record, name: str, search: str) -> Table:
    units, (rain, change) = Units.of(record.settings), buckets_of(hash_keys(days), limits)
    lags = range(1, record.settings.rain_lags + 1)
    release, word = (OUTFLOW, "Outflow") if record.by_flow else (GATES, "Gates")
    table = Table.of(
        {
            "Date": days.index,
            units.title(LEVEL): units.column(LEVEL, days.level),
            "ΔWL": (days.change, "{:+z.4f}"),
            **{units.title(RAIN, f"R{lag}"): units.column(RAIN, days[f"rain_{lag}"]) for lag in lags},
            units.title(release, f"{word} before"): units.column(release, days.before),
            units.title(release, word): units.column(release, days.done),
            "Rain bucket": np.array([*RAIN_BUCKETS, UNKNOWN])[rain],
            "ΔWL bucket": np.array([*CHANGE_BUCKETS, UNKNOWN])[change],
            "Used": np.where(days.left_out, "left out", "yes"),
        },
        labels={"Dam": name},
    )
    values = table.values
    for word in search.lower().split():
        searched = values["Date"].astype(str) + " " + values["Rain bucket"] + " " + values["ΔWL bucket"]
        values = values[searched.str.lower().str.contains(word, regex=False)]
    return replace(table, values=values)
