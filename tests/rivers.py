"""Simulated dams as a user's tables."""

import pandas as pd

from damcbr.dam.simulation import simulate
from tests.water import sloping_pool

RIVER = simulate(1100, seed=1, flows=True).astype({"date": "datetime64[us]"})
GATES_ONLY = RIVER.drop(columns=["gate_opening", "inflow", "outflow", "spill"])
SLOPING = sloping_pool().rename(columns={"level": "water_level", "storage": "storage_hm3"}).reset_index()

# Late in the record, with gates open and the water still to rise.
_days = RIVER.set_index("date").asfreq("D")[800:]
_is_whole = _days[["water_level", "gates", "outflow"]].notna().all(axis=1).rolling(12).min().shift(-9) == 1
_rise = (_days.water_level.shift(-3) - _days.water_level)[_is_whole & (_days.gates == 2)]
DAY = f"{pd.Timestamp(_rise.idxmax()):%Y-%m-%d}"
