"""Forecasts as users give them, and as the dam has kept them, on the record's own time axis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.history.history import DAY, MOMENT, moment_at
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.errors import InputError
from damcbr.quantities import INFLOW, RAIN, UPSTREAM_OUTFLOW, Quantity

MAX_DAYS = 14
OLD_FORECAST_DAYS = 2  # from its issue to the reading


@dataclass(frozen=True, eq=False)
class Forecast:
    """Water to come, each as a list by day, a Series by time, or a DataFrame by time with a column a member.

    A value belongs to the interval that ends at its time. NaN, and any time after the last, is unknown.
    """

    rain: Any = None  # mm
    inflow: Any = None  # m³/s; where both are given, this one counts
    certain: bool = False  # a scenario, or what really came: neither corrected nor widened
    upstream: Any = None  # m³/s, the release that a dam above plans

    def __post_init__(self) -> None:
        for quantity, given in self._given.items():
            values = _values(quantity, given)
            least = quantity.limits[0] if self.certain else 0
            if (wrong := ((values < least) | (values > quantity.limits[1])).any(axis=1)).any():
                place = int(wrong.argmax())
                when = f"at {given.index[place]}" if is_by_time(given) else f"on day {place + 1}"
                amount = max(values[place], key=lambda value: max(least - value, value - quantity.limits[1]))
                raise InputError(
                    f"The {quantity.name} {when} of the forecast is {amount:g}. "
                    f"Give 0 to {quantity.limits[1]:,g} {quantity.unit}."
                )

    def after(self, now: float) -> Forecasts:
        """The forecast for a question that is asked so many hours after 1970."""
        tables = [_table(quantity, given, now) for quantity, given in self._given.items()]
        return Forecasts(pd.concat(tables) if tables else None, certain=self.certain)

    @property
    def _given(self) -> dict[Quantity, Any]:
        amounts = {RAIN: self.rain, INFLOW: self.inflow, UPSTREAM_OUTFLOW: self.upstream}
        return {quantity: given for quantity, given in amounts.items() if given is not None}


def is_by_time(given: Any) -> bool:
    """Whether these are values by time, and not a list by day."""
    return isinstance(given, pd.Series | pd.DataFrame) and not pd.api.types.is_numeric_dtype(given.index)


def intervals_of(given: Any, now: float, what: str) -> tuple[np.ndarray, np.ndarray]:
    """The start and the end of each value's interval, in hours since 1970. A list has a day for each value."""
    if not is_by_time(given):
        ends = now + DAY * np.arange(1, len(np.atleast_1d(given)) + 1)
        return ends - DAY, ends
    try:
        ends = hours_in(pd.DatetimeIndex(given.index).tz_localize(None))
    except (TypeError, ValueError):
        raise InputError(f"The index of {what} must hold times, such as 2025-07-22 16:00.") from None
    if not len(ends) or not (np.diff(ends) > 0).all() or np.isnan(ends).any():
        raise InputError(f"The times of {what} must rise, with none twice and none missing.")
    if ends[-1] <= now + MOMENT:
        raise InputError(
            f"{what.capitalize()} ends at {moment_at(ends[-1]):%Y-%m-%d %H:%M}, which is not after the reading of "
            f"{moment_at(now):%Y-%m-%d %H:%M}. Give one for the time to come."
        )
    first = ends[1] - ends[0] if len(ends) > 1 else min(ends[0] - now, DAY)
    return np.append(ends[0] - first, ends[:-1]), ends


def kept_forecasts(table: pd.DataFrame, planned_above: Callable[[], pd.DataFrame] | None, is_timed: bool) -> Forecasts:
    """The dam's forecasts. At a dam that is read once a day, a date's amount is the one in that date's row.

    The schedule of a dam above counts unless a plan that it has announced still runs.
    """
    planned = planned_above() if planned_above else None
    if table.empty:
        return Forecasts(planned)
    earlier = 0 if is_timed else DAY * table.by_day.to_numpy()
    times = {"start": hours_in(table.start) - earlier, "end": hours_in(table.end) - earlier}
    names = table.quantity.astype("category").cat.rename_categories({UPSTREAM_OUTFLOW.name: "upstream"})
    table = table.assign(issued=hours_in(table.issued), quantity=names, **times)
    if planned is not None and not (table.end[names == "upstream"] > planned.issued.max()).any():
        table = pd.concat([table, planned])
    return Forecasts(table)


def hours_in(times: pd.Series | pd.Index) -> np.ndarray:
    """The hours since 1970 of some times."""
    return (times.to_numpy("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "h")


def _values(quantity: Quantity, given: Any) -> np.ndarray:
    """The amounts as (interval, member)."""
    try:
        values = np.atleast_1d(np.asarray(given, float))
        return values.reshape(len(values), -1) if values.size else np.empty((0, 1))
    except (TypeError, ValueError):
        raise InputError(f"The {quantity.name} forecast holds something that is not a number.") from None


def _table(quantity: Quantity, given: Any, now: float) -> pd.DataFrame:
    values, (starts, ends) = _values(quantity, given), intervals_of(given, now, f"the {quantity.name} forecast")
    members, name = values.shape[1], "upstream" if quantity is UPSTREAM_OUTFLOW else quantity.name
    columns = {"start": starts.repeat(members), "end": ends.repeat(members), "value": values.ravel()}
    return pd.DataFrame(columns).assign(issued=-np.inf, quantity=name, member=np.tile(np.arange(members), len(values)))
