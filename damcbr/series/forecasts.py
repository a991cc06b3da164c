"""The table of a dam's forecasts, the ones in force, and their means by the day."""

import numpy as np
import pandas as pd

from damcbr.quantities import FORECASTS, RAIN
from damcbr.telemetry.forecasts.packing import intervals_of
from damcbr.telemetry.observations import DAY, Observations, run_starts

_NAMES = [quantity.name for quantity in FORECASTS]
_PLACES = {forecast.name: place for place, forecast in enumerate(FORECASTS.values())}


def forecasts_in(observations: Observations) -> Observations:
    """The series that are forecasts."""
    return {key: series for key, series in observations.items() if key.quantity in _PLACES}


def forecast_table(observations: Observations) -> pd.DataFrame:
    """A row for each value, in order of issue, quantity, member and time.

    `start` and `end` bound its interval, which is a calendar date where `by_day`. `member` is "" for a single run.
    `quantity` is "rain", with a `value` in mm, or "inflow", with the mean in m³/s. Both labels are categories.
    """
    series = forecasts_in(observations)
    parts = [intervals_of(key, each.times) for key, each in series.items()]
    members = sorted({part.member for part in parts} | {""}, key=lambda member: (len(member), member))
    places = {member: place for place, member in enumerate(members)}
    sizes = [len(each) for each in series.values()]
    member = np.repeat(np.array([places[part.member] for part in parts], np.int32), sizes)
    quantity = np.repeat(np.array([_PLACES[key.quantity] for key in series], np.int8), sizes)
    by_day = np.repeat(np.array([part.by_day for part in parts], bool), sizes)
    issued, start, end = (np.concatenate([np.empty(0, np.int64), *(part[at] for part in parts)]) for at in range(3))
    value = np.concatenate([np.empty(0), *(each.values for each in series.values())])
    run = (issued // 1000 * len(_NAMES) + quantity) * len(members) + member
    order = _in_order(run, start - issued, end - issued)
    columns = {
        "issued": (issued[order] * 1000).view("M8[us]"),
        "start": (start[order] * 1000).view("M8[us]"),
        "end": (end[order] * 1000).view("M8[us]"),
        "by_day": by_day[order],
        "member": pd.Categorical.from_codes(member[order], pd.Index(members, dtype="str")),
        "quantity": pd.Categorical.from_codes(quantity[order], pd.Index(_NAMES, dtype="str")),
        "value": value[order],
    }
    return pd.DataFrame(columns, copy=False)


def newest_forecasts(forecasts: pd.DataFrame, since: pd.Timestamp | None = None) -> pd.DataFrame:
    """The rows of each quantity's newest issue, unless that had ended by the time `since`."""
    newest = forecasts[forecasts.issued == forecasts.groupby("quantity").issued.transform("max")]
    return newest if since is None else newest[newest.groupby("quantity").end.transform("max") > since]


def member_means(forecasts: pd.DataFrame) -> pd.DataFrame:
    """A row for each issue, interval and quantity, with the mean `value` and the number of `members`."""
    groups = forecasts.groupby(["issued", "end", "start", "by_day", "quantity"], as_index=False)
    return groups.value.agg(value="mean", members="size")


def daily_forecasts(forecasts: pd.DataFrame) -> pd.DataFrame:
    """`issued`, `date`, `quantity` and `value`: each date's rain in mm, or mean inflow in m³/s, over the members.

    An interval that spans midnight is shared between its dates. A date that is partly covered has that part's value.
    """
    if forecasts.by_day.all() and (forecasts.member == "").all():
        days = forecasts.rename(columns={"start": "date"})[["issued", "date", "quantity", "value"]]
        return days.sort_values(["issued", "date", "quantity"], ignore_index=True).astype({"quantity": "str"})
    start, end = (forecasts[name].to_numpy("M8[ms]").view(np.int64) for name in ("start", "end"))
    spans = (end - 1) // DAY - start // DAY + 1
    rows = np.repeat(np.arange(len(forecasts)), spans)
    day = start[rows] // DAY + np.arange(len(rows)) - np.repeat(spans.cumsum() - spans, spans)
    length = np.minimum(end[rows], (day + 1) * DAY) - np.maximum(start[rows], day * DAY)
    is_rain = (forecasts.quantity == RAIN.name).to_numpy()
    rate = forecasts.value.to_numpy() / np.where(is_rain, end - start, 1)
    # The table's order puts the pieces of one member's day side by side.
    labels = (day, forecasts.issued.to_numpy()[rows], is_rain[rows], pd.factorize(forecasts.member)[0][rows])
    firsts = np.unique(np.concatenate([run_starts(label) for label in labels]))
    total, covered = np.add.reduceat(rate[rows] * length, firsts), np.add.reduceat(length, firsts)
    days = forecasts[["issued", "quantity"]].iloc[rows[firsts]]
    days = days.assign(
        date=day[firsts].astype("M8[D]").astype("M8[us]"), value=np.where(is_rain[rows[firsts]], total, total / covered)
    )
    return days.groupby(["issued", "date", "quantity"], as_index=False).value.mean().astype({"quantity": "str"})


def _in_order(run: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The rows by run and time. Where two files give a run at different steps, the shorter intervals stand."""
    order = np.lexsort((start, run))
    while True:
        runs, starts, ends = run[order], start[order], end[order]
        overlaps = np.flatnonzero((runs[1:] == runs[:-1]) & (starts[1:] < ends[:-1]))
        if not len(overlaps):
            return order
        lengths = ends - starts
        order = np.delete(order, overlaps + (lengths[overlaps + 1] >= lengths[overlaps]))
