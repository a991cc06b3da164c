"""The record on its own time axis."""

from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Self

import numpy as np

from damcbr.dam.arrays import Rows, widened

DAY, MINUTE, SECOND = 24.0, 1 / 60, 1 / 3600  # in hours
MOMENT = 1e-3  # hours; times that differ by less are the same, whatever their rounding
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class History(Rows):
    """A row for each moment at which something was read, and one at the start of each day that has no such moment.

    Values are as they were given, in m, mm, m³/s and hm³. NaN is unknown.
    """

    hours: np.ndarray  # since 1970 by the dam's clock, strictly rising
    is_timed: np.ndarray  # if not, the row has only its date, and stands at that day's start
    is_vouched: np.ndarray  # an operator has confirmed its level
    lost_level: np.ndarray  # what a gauge gave that had dropped out, in place of the level
    level: np.ndarray
    rain: np.ndarray  # since the row before
    inflow: np.ndarray
    outflow: np.ndarray
    spill: np.ndarray
    gates: np.ndarray
    gate_opening: np.ndarray
    storage: np.ndarray
    upstream_outflow: np.ndarray
    downstream_level: np.ndarray
    downstream_flow: np.ndarray
    lifts: np.ndarray  # (row, gate); it has no columns at a dam that records none

    @classmethod
    def of(cls, hours: np.ndarray, **columns: np.ndarray) -> Self:
        """The history with these columns, in which the others are unknown."""
        unset = np.zeros(len(hours), bool)
        blank = dict.fromkeys(["lost_level", *COLUMNS], np.full(len(hours), np.nan))
        blank |= {"is_timed": unset, "is_vouched": unset, "lifts": np.empty((len(hours), 0))}
        return cls(hours, **blank | columns)

    @classmethod
    def joined(cls, *parts: "History") -> Self:
        """The rows of all the parts, one part after the other."""
        gates = max(part.lifts.shape[1] for part in parts)
        lifts = np.concatenate([widened(part.lifts, gates) for part in parts])
        return cls(lifts=lifts, **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _FLAT})

    def __len__(self) -> int:
        return len(self.hours)

    @cached_property
    def span(self) -> np.ndarray:
        """The hours since the row before. A level with no time is taken to be read at its neighbour's hour."""
        span = np.diff(self.hours, prepend=self.hours[:1] - DAY)
        rows = np.flatnonzero(~(self.is_timed[1:] & self.is_timed[:-1])) + 1
        days = self.hours[rows] // DAY - self.hours[rows - 1] // DAY
        span[rows[days > 0]] = DAY * days[days > 0]
        return span

    def row_at(self, hours: np.ndarray | float) -> np.ndarray:
        """The last row at or before each of these moments, or -1."""
        return np.searchsorted(self.hours, hours, side="right") - 1

    def rows_shared_with(self, other: "History") -> int:
        """How many of the first rows are the same in both."""
        count = min(len(self), len(other))
        for name in (*_FLAT, "lifts"):
            own, its = getattr(self, name)[:count], getattr(other, name)[:count]
            if own.shape != its.shape:
                return 0
            bits = f"u{own.itemsize}"  # so that NaN equals NaN
            differs = np.atleast_2d((own.view(bits) != its.view(bits)).T).any(axis=0)
            count = int(differs.argmax()) if differs.any() else count
        return count


_FLAT = [each.name for each in fields(History) if each.name != "lifts"]
COLUMNS = _FLAT[4:]  # those of the quantities, which have the same names


def hours_of(moment: date) -> float:
    """The hours since 1970 of a moment, or of a day's start."""
    start = moment if isinstance(moment, datetime) else datetime(moment.year, moment.month, moment.day)
    return (start - _EPOCH) / timedelta(hours=1)


def moment_at(hours: float) -> datetime:
    """The moment so many hours after 1970, to the second."""
    return _EPOCH + timedelta(seconds=round(hours * 3600))
