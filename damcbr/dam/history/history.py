"""The record on its own time axis."""

from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Self

import numpy as np

from damcbr.dam.arrays import Rows, is_unknown, unknown, widened
from damcbr.series.growing import appended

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
    rule_curve: np.ndarray
    upstream_outflow: np.ndarray
    downstream_level: np.ndarray
    downstream_flow: np.ndarray
    lifts: np.ndarray  # (row, gate); it has no columns at a dam that records none

    @classmethod
    def of(cls, hours: np.ndarray, **columns: np.ndarray) -> Self:
        """The history with these columns, in which the others are unknown."""
        unset = np.zeros(len(hours), bool)
        blank = dict.fromkeys(["lost_level", *COLUMNS], unknown(len(hours)))
        blank |= {"is_timed": unset, "is_vouched": unset, "lifts": np.empty((len(hours), 0))}
        return cls(hours, **blank | columns)

    @classmethod
    def joined(cls, *parts: "History") -> Self:
        """The rows of all the parts, one part after the other."""
        gates = max(part.lifts.shape[1] for part in parts)
        lifts = np.concatenate([widened(part.lifts, gates) for part in parts])
        blank, flat = unknown(len(lifts)), {name: [getattr(part, name) for part in parts] for name in _FLAT}
        columns = {name: blank if all(map(is_unknown, each)) else np.concatenate(each) for name, each in flat.items()}
        return cls(lifts=lifts, **columns)

    def followed_by(self, later: "History") -> Self:
        """The history with some later rows of the same gates. Its own rows are seldom copied."""
        blank = unknown(len(self) + len(later))
        pairs = ((getattr(self, name), getattr(later, name)) for name in self.__dataclass_fields__)
        return type(self)(*(blank if is_unknown(own) and is_unknown(its) else appended(own, its) for own, its in pairs))

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        if isinstance(rows, np.ndarray) and rows.ndim == 1:
            blank = unknown(len(self.hours[rows]))
            columns = (getattr(self, name) for name in self.__dataclass_fields__)
            return type(self)(*(blank if is_unknown(column) else column[rows] for column in columns))
        return super().__getitem__(rows)

    def __len__(self) -> int:
        return len(self.hours)

    @cached_property
    def span(self) -> np.ndarray:
        """The hours since the row before. A level with no time is taken to be read at its neighbour's hour."""
        span = self.hours - np.concatenate([self.hours[:1] - DAY, self.hours[:-1]])
        rows = np.flatnonzero(~(self.is_timed[1:] & self.is_timed[:-1])) + 1
        days = day_of(self.hours[rows]) - day_of(self.hours[rows - 1])
        span[rows[days > 0]] = DAY * days[days > 0]
        return span

    def days_with(self, column: str) -> float:
        """The days for which a column is known. No row counts for more than one."""
        is_known = np.isfinite(getattr(self, column))
        return float(np.minimum(self.span[is_known], DAY).sum() / DAY) if is_known.any() else 0.0

    def row_at(self, hours: np.ndarray | float) -> np.ndarray:
        """The last row at or before each of these moments, or -1."""
        return self.hours.searchsorted(hours, side="right") - 1

    def rows_shared_with(self, other: "History") -> int:
        """How many of the first rows are the same in both."""
        count = min(len(self), len(other))
        for name in (*_FLAT, "lifts"):
            own, its = getattr(self, name)[:count], getattr(other, name)[:count]
            if own.shape != its.shape:
                return 0
            if not (is_unknown(own) and is_unknown(its)) and own.tobytes() != its.tobytes():
                bits = f"u{own.itemsize}"  # so that NaN equals NaN
                count = int(np.atleast_2d((own.view(bits) != its.view(bits)).T).any(axis=0).argmax())
        return count


_FLAT = [each.name for each in fields(History) if each.name != "lifts"]
COLUMNS = _FLAT[4:]  # those of the quantities, which have the same names
NO_ROWS = History.of(np.empty(0))


def day_of(hours: np.ndarray) -> np.ndarray:
    """The number of each moment's day. It is many times as fast as `hours // DAY`."""
    return np.floor(hours / DAY)


def start_of(moment: date) -> datetime:
    """The moment itself, or the first of a bare day."""
    return moment if isinstance(moment, datetime) else datetime(moment.year, moment.month, moment.day)


def hours_of(moment: date) -> float:
    """The hours since 1970 of a moment, or of a day's start."""
    start = start_of(moment)
    return (start - _EPOCH) / timedelta(hours=1)


def moment_at(hours: float) -> datetime:
    """The moment so many hours after 1970, to the second."""
    return _EPOCH + timedelta(seconds=round(hours * 3600))
