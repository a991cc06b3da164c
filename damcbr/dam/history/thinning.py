"""A record of many readings an hour, with one row for each hour. Nothing that is learned from it needs more."""

from dataclasses import replace

import numpy as np

from damcbr.dam.arrays import is_unknown, unknown
from damcbr.dam.history.history import COLUMNS, MOMENT, History

_FLOWS = ("inflow", "outflow", "spill", "upstream_outflow")


def by_the_hour(history: History, *, flows_are_means: bool) -> History:
    """The last of each hour's readings, with all of its rain, and with its mean flows where flows are means."""
    hour = np.ceil(history.hours - MOMENT)
    ends_its_hour = np.diff(hour, append=np.inf) > 0
    ends_its_hour[:-1] |= ~(history.is_timed[:-1] & history.is_timed[1:])
    if ends_its_hour.all():
        return history
    last = np.flatnonzero(ends_its_hour)
    first = np.append(0, last[:-1] + 1)

    def total(values: np.ndarray) -> np.ndarray:
        is_known = np.isfinite(values)
        return np.where(np.logical_or.reduceat(is_known, first), np.add.reduceat(np.nan_to_num(values), first), np.nan)

    def last_known(values: np.ndarray) -> np.ndarray:
        if is_unknown(values):
            return unknown(len(last))
        if np.isfinite(at_ends := values[last]).all():
            return at_ends
        rows = np.maximum.reduceat(np.where(np.isfinite(values), np.arange(len(values)), -1), first)
        return np.where(rows >= 0, values[rows], np.nan)

    columns = {name: last_known(getattr(history, name)) for name in COLUMNS} | {"rain": total(history.rain)}
    for name in _FLOWS if flows_are_means else ():
        flow = getattr(history, name)
        columns[name] = total(flow * history.span) / total(np.where(np.isfinite(flow), history.span, np.nan))
    return replace(history[last], **columns)
