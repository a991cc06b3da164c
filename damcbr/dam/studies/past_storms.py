"""A past flood's water, as a storm to try on another day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import numpy as np

from damcbr.dam.record import Record
from damcbr.dam.studies.floods import Flood, find_floods, two_weeks_around
from damcbr.dam.studies.scenario import FromFlood, Scenario
from damcbr.quantities import INFLOW, RAIN, Quantity

_LONGEST_BRIDGE = 3  # days


@dataclass(frozen=True, eq=False)
class _Water:
    """For each row of the record."""

    quantity: Quantity
    read: np.ndarray
    bridged: np.ndarray  # with the short gaps filled


def past_storms(record: Record, day: date, *, as_inflow: bool) -> Iterator[Scenario]:
    """Newest first. The rain would bring only a part of a large flood, so it is the second choice."""
    rain = record.days.rain.to_numpy()
    waters = [*([_inflow(record)] if as_inflow else []), _Water(RAIN, rain, _bridged(rain, _joined(rain)))]
    for flood in find_floods(record):
        if storm := next(filter(None, (_storm(record, flood, water, day) for water in waters)), None):
            yield storm


def _storm(record: Record, flood: Flood, water: _Water, day: date) -> Scenario | None:
    """The two weeks around the peak, up to any long gap: a gap is not dry weather."""
    rows, peak = np.arange(len(water.read))[two_weeks_around(record, flood)], record.position(flood.peak)
    unbroken = (rows[first:stop] for first, stop in runs(np.isfinite(water.bridged[rows])))
    taken = next((run for run in unbroken if peak in run), rows[:0])
    amounts = tuple(water.bridged[taken].round(1).tolist())
    if max(amounts, default=0) <= 0:
        return None
    estimated = tuple(record.day_at(row) for row in taken if np.isnan(water.read[row]))
    source = FromFlood(flood.peak, record.day_at(taken[0]), estimated, is_cut=len(taken) < len(rows))
    rain, inflow = (amounts, ()) if water.quantity is RAIN else ((), amounts)
    return Scenario(day, rain, inflow=inflow, source=source)


def _inflow(record: Record) -> _Water:
    """The levels on both sides of a gap tell how much water came in it, though not on which of its days."""
    level = record.days.level.mask(slips(record)).to_numpy()
    flows, read = Flows.of(record.water, level), np.flatnonzero(np.isfinite(level))
    stored = record.water.physics().balanced_pool().storage(level) / HM3_A_DAY
    outflow, estimate = _joined(flows.outflow), _joined(flows.inflow)
    for before, after in pairwise(read):
        between = slice(before + 1, after + 1)
        if after - before <= _LONGEST_BRIDGE + 1 and (unknown := np.isnan(flows.inflow[between])).any():
            came = stored[after] - stored[before] + outflow[between].sum()
            estimate[between] = max(came - np.nansum(flows.inflow[between]), 0) / unknown.sum()
    return _Water(INFLOW, flows.inflow, _bridged(flows.inflow, estimate))


def _joined(values: np.ndarray) -> np.ndarray:
    """With a straight line across each gap."""
    if not len(known := np.flatnonzero(np.isfinite(values))):
        return values.copy()
    return np.interp(np.arange(len(values)), known, values[known], left=np.nan, right=np.nan)


def _bridged(values: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    bridged = values.copy()
    for first, stop in runs(np.isnan(values)):
        if stop - first <= _LONGEST_BRIDGE:
            bridged[first:stop] = estimate[first:stop]
    return bridged
