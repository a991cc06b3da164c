"""A past flood's water, as a storm to try at another time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import otherwise, runs
from damcbr.dam.history.history import DAY, hours_of, moment_at
from damcbr.dam.inflow.integral import Integral
from damcbr.dam.studies.floods import Flood, find_floods
from damcbr.dam.studies.scenario import FromFlood, Scenario
from damcbr.dam.studies.start import Start

_LONGEST_BRIDGE = 3  # steps
_DAILY_SPAN, _TIMED_SPAN = (-6, 8), (-2, 3)  # days from the start of the peak's day


@dataclass(frozen=True, eq=False)
class _Water:
    quantity: str
    read: Integral  # in m³/s, or in mm a step
    estimated: Integral  # the same, also where it was not read


def past_storms(start: Start) -> Iterator[Scenario]:
    """The past floods' inflows, newest first. The rain would bring only a part of one, so it is the second choice."""
    balance, history = start.record.water.in_hindsight, start.record.history
    rain = Integral(history.hours, (history.rain * start.step / history.span)[1:])
    waters = [_Water("rain", rain, rain)]
    if start.physics.balanced:
        # The levels on both sides of a gap tell how much water came in it, though not when.
        read, estimated = (Integral(history.hours, each[1:]) for each in (balance.inflow, balance.inflow_in_hindsight))
        waters.insert(0, _Water("inflow", read, estimated))
    for flood in find_floods(start.record):
        if storm := next(filter(None, (_storm(start, flood, water) for water in waters)), None):
            yield storm


def _storm(start: Start, flood: Flood, water: _Water) -> Scenario | None:
    """The days around the peak, up to any long gap: a gap is not dry weather."""
    peak, hours = hours_of(flood.peak), start.record.history.hours
    first, last = peak + DAY * np.array(_TIMED_SPAN if start.is_timed else _DAILY_SPAN)
    bounds = np.arange(first, last + start.step / 2, start.step)
    bounds = bounds[(bounds >= hours[0]) & (bounds <= hours[-1])]
    read = water.read.means(bounds)
    if not np.isfinite(read).any():
        return None
    amounts = _bridged(read, water.estimated.means(bounds))
    at_peak = np.where(bounds[1:] // DAY == peak // DAY, otherwise(read, -np.inf), -np.inf).argmax()
    taken = next((slice(*run) for run in runs(np.isfinite(amounts)) if run[0] <= at_peak < run[1]), slice(0))
    amounts, ends = amounts[taken].round(1), bounds[1:][taken]
    if amounts.max(initial=0) <= 0:
        return None
    estimated = tuple(dict.fromkeys(moment_at(end).date() for end in ends[np.isnan(read[taken])]))
    source = FromFlood(
        flood.peak, moment_at(ends[0]).date(), estimated, len(ends) < len(read), hour=float(ends[0] % DAY)
    )
    return Scenario.of(start.until.date(), water.quantity, amounts, start.step, source=source)


def _bridged(values: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    """The values with each short gap filled: by the estimate, or else by a straight line."""
    steps, is_read = np.arange(len(values)), np.isfinite(values)
    estimate = otherwise(estimate, np.interp(steps, steps[is_read], values[is_read], left=np.nan, right=np.nan))
    bridged = values.copy()
    for first, stop in runs(~is_read):
        if stop - first <= _LONGEST_BRIDGE:
            bridged[first:stop] = estimate[first:stop]
    return bridged
