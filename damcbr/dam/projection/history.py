"""The record, laid out for learning."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from damcbr.dam.projection.hydraulics import Hydraulics
from damcbr.dam.projection.state import daily_state


class History:
    """Each day's state, and the `leads` days that followed it."""

    def __init__(self, days: pd.DataFrame, hydraulics: Hydraulics | None, leads: int) -> None:
        self.drop_per_gate = hydraulics.drop_per_gate if hydraulics else 0.0
        self.state = daily_state(days, hydraulics)
        self.measured = np.flatnonzero(days["level"].notna())
        self.level_after = _following(days["level"], leads)
        self.rain_after = _following(_zero_where_not_kept(days["rain"]), leads)
        self.gates_after = _following(_zero_where_not_kept(days["gates"]), leads)


def _following(values: pd.Series, leads: int) -> np.ndarray:
    return sliding_window_view(np.append(values.to_numpy()[1:], np.full(leads, np.nan)), leads)


def _zero_where_not_kept(values: pd.Series) -> pd.Series:
    """A gap stays unknown. But a dam that has not recorded a quantity for a year, or ever, is projected without it."""
    return values.mask(values.ffill(limit=365).isna(), 0.0)
