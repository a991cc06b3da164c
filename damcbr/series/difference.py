"""How a file's days stand to a project's: new, the same, changed, added to or outdated."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import MEASURED, QUANTITIES, SAME, Summary
from damcbr.series.changes import Change, Clash
from damcbr.series.daily import day_numbers
from damcbr.series.merging import news_in
from damcbr.telemetry.observations import (
    DAY,
    NOTHING,
    Observations,
    SeriesKey,
    TimeSeries,
    date_of,
    moment_of,
    run_starts,
)

MOST_LISTED = 50


@dataclass(frozen=True)
class DaysCompared:
    """The counts are of days, bar the last two."""

    new: int
    same: int
    changed: int
    added_to: int  # known days that get a value which they lacked
    outdated: int  # they differ, but the project has since been given other values
    forecasts: int  # values that are new or changed
    replaced: int  # values
    replacements: tuple[Notice, ...]  # the first of those
    notices: tuple[Notice, ...]


def days_in(observations: Observations) -> np.ndarray:
    """The days with a measured value, in order."""
    days = (series.days for key, series in observations.items() if not QUANTITIES[key.quantity].forecast_of)
    return np.unique(np.concatenate([np.empty(0, np.int64), *(each[run_starts(each)] for each in days)]))


def difference(
    incoming: Observations, change: Change, held: Observations, before: pd.DataFrame, after: pd.DataFrame
) -> DaysCompared:
    """`held` is what is in force around the file's days. `before` is all the project's days, and `after` the file's."""
    days, old = day_numbers(after), before.reindex(after.index)
    is_new = ~after.index.isin(before.index)
    replaced = {key: _replaced(each, held[key]) for key, each in change.given.items() if key.is_reading and key in held}
    is_changed = np.isin(days, days_in(replaced)) & ~is_new
    has_moved = ~np.isclose(old, after, rtol=0, atol=SAME, equal_nan=True).all(axis=1)
    is_added_to = has_moved & ~is_changed & ~is_new
    differing = {key: _replaced(each, held[key]) for key, each in news_in(incoming, held).items() if key in held}
    is_outdated = np.isin(days, days_in(differing)) & ~has_moved & ~is_changed & ~is_new
    counts = [int(mask.sum()) for mask in (is_new, is_changed, is_added_to, is_outdated)]
    notices = [Notice(Code.OUTDATED_DAYS)] if is_outdated.any() else []
    return DaysCompared(
        new=counts[0],
        same=len(days) - sum(counts),
        changed=counts[1],
        added_to=counts[2],
        outdated=counts[3],
        forecasts=sum(len(series) for key, series in change.given.items() if QUANTITIES[key.quantity].forecast_of),
        replaced=sum(map(len, replaced.values())),
        replacements=_first_replacements(replaced, held, after),
        notices=(*notices, *_outranked(change.given, after), *_other_station(incoming, replaced, held)),
    )


def clash_notice(clash: Clash) -> Notice:
    return Notice(Code.TYPED_DIFFERS, **naming(clash.key, clash.time), typed=clash.typed, filed=clash.filed)


def naming(key: SeriesKey, time: int) -> dict:
    """The values by which a notice names one reading."""
    name = key.quantity if QUANTITIES[key.quantity].forecast_of else key.name or key.quantity
    return {"when": moment_of(time), "reading": name, "quantity": key.quantity}


def _replaced(new: TimeSeries, old: TimeSeries) -> TimeSeries:
    before = old.at(new.times)
    return new[~np.isnan(before) & ~(np.abs(before - new.values) <= SAME)]


def _first_replacements(replaced: Observations, held: Observations, after: pd.DataFrame) -> tuple[Notice, ...]:
    """A value that is taken back gives way to what the day's single readings come to."""
    firsts = [(time, key) for key, series in replaced.items() for time in series.times[:MOST_LISTED].tolist()]
    notices = []
    for time, key in sorted(firsts)[:MOST_LISTED]:
        old, new = (float(values[key].at(np.array([time]))[0]) for values in (held, replaced))
        if np.isnan(new) and key.quantity in after:
            new = after[key.quantity].get(pd.Timestamp(date_of(time // DAY)), new)
        notices.append(Notice(Code.VALUE_CHANGES, **naming(key, time), old=old, new=new))
    return tuple(notices)


def _outranked(given: Observations, after: pd.DataFrame) -> list[Notice]:
    """A level with no time of day does not replace one that was read later that day."""
    notices = []
    for quantity in MEASURED:
        if quantity.summary is Summary.LAST and (series := given.get(SeriesKey(quantity.name))) is not None:
            lone = series[run_starts(series.days)] if len(series) == len(run_starts(series.days)) else NOTHING
            lone = lone[lone.times % DAY == 0]
            of_days = TimeSeries(day_numbers(after), after[quantity.name].to_numpy()).at(lone.days)
            if len(days := lone.days[np.abs(of_days - lone.values) > SAME]):
                notices.append(
                    Notice(Code.TIMED_READINGS_STAND, quantity=quantity.name, days=tuple(map(date_of, days)))
                )
    return notices


def _other_station(incoming: Observations, replaced: Observations, held: Observations) -> list[Notice]:
    """A file of one gauge that differs from the project's on most days may be another gauge under the same header."""
    gauges = [key for key in incoming if key.is_reading]
    if len(gauges) != 1 or QUANTITIES[gauges[0].quantity].summary is not Summary.TOTAL:
        return []
    new, old = incoming[gauges[0]].values, held.get(gauges[0], NOTHING).at(incoming[gauges[0]].times)
    wet = int((new + old > 0).sum())
    return [Notice(Code.OTHER_STATION)] if wet > 2 and len(replaced.get(gauges[0], NOTHING)) > wet / 2 else []
