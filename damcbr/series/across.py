"""The dam's value of a quantity, day by day, from its stations or gates."""

from dataclasses import replace

import numpy as np
import pandas as pd

from damcbr.quantities import Across, Quantity, Summary
from damcbr.series.calendar import REACH, Calendar, Daily
from damcbr.telemetry.observations import DAY, Form, Observations, SeriesKey, TimeSeries, merged_times

_LATE_EVENING = 22 * 3_600_000


def dam_values(quantity: Quantity, of_quantity: Observations, calendar: Calendar) -> Daily:
    """What is given for the dam as a whole stands before what its stations or gates come to."""
    parts = {key: of_quantity[key] for key in sorted(of_quantity) if key.name}
    daily = Daily(calendar.unknown(), np.zeros(len(calendar), bool))
    if parts:
        daily = (_mean if quantity.across is Across.MEAN else _sum)(quantity, parts, calendar)
    if (whole := of_quantity.get(SeriesKey(quantity.name))) is not None:
        if quantity.summary is Summary.TOTAL:
            own = _total_so_far(quantity, whole, parts, calendar)
        else:
            own = calendar.summed_up(whole, quantity.summary, with_peak=quantity.has_peak)
        daily = _either(own, daily, calendar) if parts else own
    return _with_marks(quantity, daily, of_quantity, calendar)


def series_values(quantity: Quantity, key: SeriesKey, series: TimeSeries, calendar: Calendar) -> Daily:
    if key.form is Form.DAY_SO_FAR:
        return Daily(calendar.by_day(series), np.zeros(len(calendar), bool))
    return calendar.summed_up(series, quantity.summary)


def _mean(quantity: Quantity, stations: Observations, calendar: Calendar) -> Daily:
    """Of the stations that reported throughout the day or, if none did, of those that reported at all."""
    dailies = [series_values(quantity, key, series, calendar) for key, series in stations.items()]
    any_whole = np.logical_or.reduce([~np.isnan(daily.value) & ~daily.is_part for daily in dailies])
    total, reports = np.zeros((2, len(calendar)))
    for daily in dailies:
        counted = ~np.isnan(daily.value) & ~(daily.is_part & any_whole)
        np.add(total, daily.value, out=total, where=counted)
        reports += counted
    # Rounding drops the dust of float sums, so that the same day from another export compares equal.
    return Daily((total / np.where(reports > 0, reports, np.nan)).round(9), (reports > 0) & ~any_whole)


def _sum(quantity: Quantity, gates: Observations, calendar: Calendar) -> Daily:
    """A gate that has lately reported beside the others, and now does not, leaves the sum unknown."""
    dailies = [calendar.summed_up(series, quantity.summary) for series in gates.values()]
    values = np.array([daily.value for daily in dailies])
    reports = ~np.isnan(values)
    lately = pd.DataFrame(reports.T).shift(fill_value=False).rolling(REACH - 1, min_periods=1).max().to_numpy(bool).T
    lacks_one = (lately & ~reports).any(axis=0) & (lately & reports).any(axis=0)
    total = np.where(reports.any(axis=0) & ~lacks_one, np.nansum(values, axis=0), np.nan)
    peak = None
    if quantity.has_peak and any(daily.peak is not None for daily in dailies):
        peak = calendar.summed_up(_sum_at_each_time(gates), Summary.LAST, with_peak=True).peak
    return Daily(total, np.logical_or.reduce([daily.is_part for daily in dailies]), peak)


def _sum_at_each_time(gates: Observations) -> TimeSeries:
    """A gate stays as it was last reported that day."""
    times = merged_times(*(series.times for series in gates.values()))
    total = np.zeros(len(times))
    for series in gates.values():
        latest = np.searchsorted(series.times, times, side="right") - 1
        total += np.where((latest >= 0) & (series.days[latest] == times // DAY), series.values[latest], 0)
    return TimeSeries(times, total)


def _total_so_far(quantity: Quantity, whole: TimeSeries, stations: Observations, calendar: Calendar) -> Daily:
    """The dam's total up to its time of day, and then what loggers have measured since."""
    value, until = calendar.by_day(whole), calendar.by_day(whole, whole.times % DAY)
    since, latest = {}, calendar.unknown()
    for key, series in stations.items() if (until > 0).any() else ():
        days = series.days - calendar.first
        is_logged = np.bincount(days, minlength=len(calendar))[days] > 1
        if key.form is not Form.DAY_SO_FAR:
            since[key] = later = series[is_logged & (until[days] > 0) & (series.times % DAY > until[days])]
            latest = np.fmax(latest, calendar.by_day(later, later.times % DAY))
    if since:
        value = (value + np.nan_to_num(_mean(quantity, since, calendar).value)).round(9)
    return Daily(value, latest < _LATE_EVENING)


def _either(first: Daily, second: Daily, calendar: Calendar) -> Daily:
    has_first = ~np.isnan(first.value)
    peaks = (calendar.unknown() if daily.peak is None else daily.peak for daily in (first, second))
    return Daily(
        np.where(has_first, first.value, second.value),
        np.where(has_first, first.is_part, second.is_part),
        np.where(has_first, *peaks),
    )


def _with_marks(quantity: Quantity, daily: Daily, of_quantity: Observations, calendar: Calendar) -> Daily:
    """What is known of days whose single readings were not kept."""
    if (peaks := of_quantity.get(SeriesKey(quantity.name, form=Form.PEAK))) is not None:
        daily = replace(daily, peak=np.fmax(calendar.by_day(peaks), np.nan if daily.peak is None else daily.peak))
    if (parts := of_quantity.get(SeriesKey(quantity.name, form=Form.PART))) is not None:
        until = calendar.by_day(parts, parts.times)
        readings = [calendar.by_day(series, series.times) for key, series in of_quantity.items() if key.is_reading]
        latest = np.fmax.reduce([calendar.unknown(), *readings])
        is_part = np.where(latest > until + 1, latest % DAY < _LATE_EVENING, ~np.isnan(daily.value))
        daily = replace(daily, is_part=np.where(np.isnan(until), daily.is_part, is_part))
    return daily
