"""A storm or a plan that is given by time, laid on the record's own steps."""

from typing import Any

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.history.forecasts import MAX_DAYS, Forecast, intervals_of
from damcbr.dam.history.history import DAY
from damcbr.dam.inflow.integral import Integral, filled
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.studies.plans import ReleaseKind
from damcbr.dam.studies.start import Start
from damcbr.errors import InputError


def storm_on_steps(start: Start, quantity: str, given: Any, *, certain: bool) -> np.ndarray:
    """The mm or the m³/s as (member, step). Before its first value there is no rain, and the inflow is that value."""
    forecasts = Forecast(**{quantity: given}, certain=certain).after(start.hours)
    edges = start.edges(intervals_of(given, start.hours, f"the {quantity}")[1][-1] - start.hours)
    if (is_blank := np.isnan(np.asarray(given, float)).reshape(len(given), -1).any(axis=1)).any():
        raise InputError(f"The {quantity} at {given.index[is_blank.argmax()]} is blank. Give a number.")
    members = forecasts.expected(quantity, np.array([start.hours]), start.asked, edges)[0]
    return otherwise(members, 0.0) if quantity == "rain" else filled(members)


def plan_on_steps(start: Start, kind: ReleaseKind, given: Any, values: np.ndarray) -> np.ndarray:
    """The release of each step, from the checked `values` of a Series. Until its first, the release is held."""
    starts, ends = intervals_of(given, start.hours, "the plan")
    bounds = start.hours + with_now(start.edges(min(ends[-1] - start.hours, MAX_DAYS * DAY)))
    times = np.concatenate([[min(starts[0], start.hours) - DAY, starts[0]], ends])
    values = np.append(otherwise(getattr(start.state.now, kind), values[0]), values)
    if kind is ReleaseKind.OUTFLOW:
        return Integral(times, values).means(bounds).round(6)
    return values[np.searchsorted(times[1:-1], (bounds[:-1] + bounds[1:]) / 2)]
