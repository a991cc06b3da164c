"""What each day inherits from the days before it. Nothing here reads a day's own row, so what-if may edit that row."""

import numpy as np
import pandas as pd

_DAYS_GATES_ARE_ASSUMED_HELD = 3
_RECENT_RISE_HALF_LIFE = 3  # days
_WETNESS_HALF_LIFE = 10  # days; about how long a catchment stays wet


def history_of(windows: pd.DataFrame) -> pd.DataFrame:
    """More columns for the windows of consecutive calendar days."""
    level, gates = windows.level, windows.gates
    day = pd.Series(np.arange(len(windows), dtype=float), windows.index)
    last_gates = gates.ffill()
    opened = (gates > 0) & (last_gates.shift() == 0)
    by_evening = {
        "last_level": level.ffill(),
        "opening_level": level.where(opened).ffill(),
        "last_rise": windows.rise,
        "recent_rise": windows.rise.ewm(halflife=_RECENT_RISE_HALF_LIFE).mean(),
        "recent_rain": windows.rain.ewm(halflife=_WETNESS_HALF_LIFE).mean(),
        "recent_inflow": windows.inflow.ewm(halflife=_WETNESS_HALF_LIFE).mean(),
        "assumed_gates": gates.ffill(limit=_DAYS_GATES_ARE_ASSUMED_HELD),
        "most_gates": last_gates.cummax(),
        # These stop a day sooner, so that they stay true when yesterday's gates are edited.
        "earlier_gates": last_gates.shift(),
        "days_since_shut": day + 1 - day.where(gates == 0).ffill().shift().fillna(-1),
        "days_since_move": day + 1 - day.where(last_gates.diff().abs() > 0).ffill().shift().fillna(-1),
    }
    return pd.DataFrame(by_evening).shift()
