"""The record as arrays, and sums over them in which no row depends on a later one."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from damcbr.dam.arrays import Rows, earlier, latest, otherwise


@dataclass(frozen=True, eq=False)
class Series(Rows):
    """A value for every calendar day, NaN where it is unknown."""

    season: np.ndarray  # the day of the year, as an angle
    level: np.ndarray
    rain: np.ndarray
    gates: np.ndarray
    gate_opening: np.ndarray
    inflow: np.ndarray
    outflow: np.ndarray
    spill: np.ndarray
    storage: np.ndarray

    @classmethod
    def of(cls, days: pd.DataFrame) -> "Series":
        season = pd.DatetimeIndex(days.index).day_of_year.to_numpy() * 2 * np.pi / 365.25
        names = [field.name for field in fields(cls)[1:]]
        return cls(season, *(days[name].to_numpy(float) if name in days else season * np.nan for name in names))

    def __len__(self) -> int:
        return len(self.season)

    def equals(self, other: "Series") -> bool:
        return all(np.array_equal(own, getattr(other, name), equal_nan=True) for name, own in vars(self).items())


def following(values: np.ndarray, leads: int) -> np.ndarray:
    """For each row, the values of the next rows: (row, lead)."""
    return sliding_window_view(np.concatenate([values, np.full(leads + 1, np.nan)]), leads)[1 : len(values) + 1]


def fading_mean(values: np.ndarray, span: int) -> np.ndarray:
    """The mean of the known values, with weights that fade over `span` days."""
    from damcbr.dam.projection.fading import fade  # loads numba

    means = np.array(values, float)
    fade(means, 1 - 2 / (span + 1))
    return means


def recent(values: np.ndarray, span: int) -> np.ndarray:
    """The fading mean, or 0 until there is one."""
    return otherwise(fading_mean(values, span), 0.0)


def between_readings(spot: np.ndarray, delay: float) -> np.ndarray:
    """The mean since the row before, in which that row's value has the share `delay`."""
    if delay in (0, 1):
        return earlier(spot) if delay else spot
    return delay * earlier(spot) + (1 - delay) * spot


def zero_where_not_kept(values: np.ndarray) -> np.ndarray:
    """A gap stays unknown. But a dam that has not recorded a quantity for a year, or ever, does without it."""
    rows = np.arange(len(values), dtype=float)
    return np.where(rows - latest(rows + 0 * values) <= 365, values, 0.0)


def from_today(values: np.ndarray, leads: int) -> np.ndarray:
    """Each row's own value, and then those that follow: (row, day)."""
    return following(np.append(np.nan, values), leads + 1)[:-1]
