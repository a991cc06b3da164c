"""Simulated dams as a user's tables."""

import numpy as np
import pandas as pd

from damcbr.dam.simulation import simulate

RIVER = simulate(1100, seed=1, flows=True).astype({"date": "datetime64[us]"})
GATES_ONLY = RIVER.drop(columns=["gate_opening", "inflow", "outflow", "spill"])


def _sloping_pool():
    """The area grows from 4 km² at 100 m by 0.5 km² a metre, and an outflow follows the season."""
    days = RIVER.set_index("date").asfreq("D")
    storage, storages, outflows = 60.0, [], []
    for day, coming in enumerate(days.inflow):
        outflows.append(storage / 15 * (1.3 + np.sin(day / 40)))
        storage += 0.0864 * (coming - outflows[-1])
        storages.append(storage)
    level = 100 + (np.sqrt(16 + np.array(storages)) - 4) / 0.5
    water = pd.DataFrame({"rain": days.filter(like="rain").mean(axis=1), "inflow": days.inflow.astype(float)})
    return water.assign(water_level=level.round(2), outflow=outflows, storage_hm3=storages).reset_index()


SLOPING = _sloping_pool()

# Late in the record, with gates open and the water still to rise.
_days = RIVER.set_index("date").asfreq("D")[800:]
_is_whole = _days[["water_level", "gates", "outflow"]].notna().all(axis=1).rolling(12).min().shift(-9) == 1
_rise = (_days.water_level.shift(-3) - _days.water_level)[_is_whole & (_days.gates == 2)]
DAY = f"{pd.Timestamp(_rise.idxmax()):%Y-%m-%d}"
