"""Readings, findings and a day's history as tables."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from damcbr.present.text.formats import Units, count_text, day_text, moment_text, name_text
from damcbr.present.text.language import N_, _
from damcbr.present.text.sentences import text_of
from damcbr.present.text.tables import Table, exported_in_english
from damcbr.quantities import BY_ROLE, FORECASTS, MEASURED, QUANTITIES, Quantity
from damcbr.series.daily import PEAKS
from damcbr.series.forecasts import member_means
from damcbr.series.quality import Readings
from damcbr.store.history import Given, Standing
from damcbr.store.typed_values import TypedValues
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.forecasts.packing import intervals_of
from damcbr.telemetry.observations import DAY, Form, SeriesKey, clock_times, date_of

_STANDINGS = {
    Standing.IN_FORCE: "",
    Standing.REPLACED: N_("replaced"),
    Standing.UNDONE: N_("undone"),
    Standing.DECLINED: N_("not used: a typed value stands"),
}


def dam_line(name: str, days: pd.DataFrame) -> str:
    if days.empty:
        return f"{name}: no readings"
    return f"{name}: {len(days):,} days, {days.index[0]:%Y-%m-%d} to {days.index[-1]:%Y-%m-%d}"


@exported_in_english
def readings_table(readings: Readings, units: Units, name: str) -> Table:
    """The days, newest first. A column that the dam does not record is left out."""
    days = readings.days.iloc[::-1]
    columns = {units.title(quantity): units.column(quantity, days[quantity.name]) for quantity in MEASURED}
    for peak, quantity in PEAKS.items():
        columns[units.title(quantity, name_text(peak).capitalize())] = units.column(quantity, days[peak])
    notes = pd.Series("", days.index)
    for quantity in MEASURED:
        notes[days[quantity.part] > 0] += (
            _("{reading}: part of the day.").format(reading=name_text(quantity.name)) + " "
        )
    flagged = {pd.Timestamp(found.day): f"{_flag(found)} " for found in readings.findings}
    notes += pd.Series(flagged, dtype=str).reindex(days.index, fill_value="")
    recorded = {title: column for title, column in columns.items() if column[0].notna().any()}
    return Table.of({_("Date"): days.index, **recorded, _("Notes"): notes}, labels={"Dam": name})


@exported_in_english
def timed_table(rows: pd.DataFrame, units: Units, name: str) -> Table:
    """The timed readings, newest first. A column that the dam does not record is left out."""
    rows, time = rows.iloc[::-1], _("Time")
    recorded = [each for each in MEASURED if each.name in rows and rows[each.name].notna().any()]
    columns = {units.title(each): units.column(each, rows[each.name]) for each in recorded}
    notes = np.where(rows.is_slip, _("The level does not fit the flows."), "")
    table = Table.of({time: _moments(rows.index.to_series()), **columns, _("Notes"): notes}, labels={"Dam": name})
    return replace(table, moments=[time])


@exported_in_english
def stations_table(everything: pd.DataFrame, units: Units, name: str) -> Table:
    """The single stations and gates among the columns of `Dam.readings`, newest first."""
    days, columns = everything.iloc[::-1], {}
    for series in days.columns.difference(list(BY_ROLE), sort=False):
        owners = [each for each in MEASURED if series == each.name or series.startswith(f"{each.name}_")]
        for quantity in owners[:1]:
            title = name_text(quantity.name) + series.removeprefix(quantity.name).replace("_", " ")
            columns[units.title(quantity, title.capitalize())] = units.column(quantity, days[series])
    return Table.of({_("Date"): days.index, **columns} if columns else {}, labels={"Dam": name})


def last_level_line(levels: pd.Series, day: date, units: Units) -> str:
    earlier = levels[levels.index < pd.Timestamp(day)].dropna()
    if earlier.empty:
        return _("There is no earlier level.")
    line = _("The level before this day was {level}, on {day}.")
    return line.format(level=units.level(earlier.iloc[-1]), day=day_text(earlier.index[-1]))


@exported_in_english
def forecasts_table(forecasts: pd.DataFrame, units: Units, name: str) -> Table:
    """The latest issue first, with the mean of its members for each date or interval."""
    labels = ["issued", "end", "start", "by_day"]
    means = member_means(forecasts)
    wide = means.pivot(index=labels, columns="quantity", values="value").sort_index(ascending=[False, True, True, True])
    rows = wide.index.to_frame(index=False)
    columns = {_("Issued"): _moments(rows.issued).str.removesuffix(" 00:00")}
    if rows.by_day.all():
        columns[_("For")], moments = rows.start, [_("Issued")]
    else:
        columns |= {_("From"): _moments(rows.start), _("Until"): _moments(rows.end)}
        moments = list(columns)
    for quantity in (each for each in FORECASTS if each.name in wide):
        columns[units.title(quantity)] = units.column(quantity, wide[quantity.name].reset_index(drop=True))
    if (means.members > 1).any():
        columns[_("Members")] = means.groupby(labels).members.max().reindex(wide.index).reset_index(drop=True), "{}"
    return replace(Table.of(columns, labels={"Dam": name}), moments=moments)


@exported_in_english
def checks_table(findings: Iterable[Finding], overruled: Iterable[tuple[date, str]], units: Units) -> Table:
    """The flagged values, then the checks that were overruled. Row labels are positions in that order."""
    rows = [
        (found.day, name_text(found.series or found.field), found.value, _verdict(found), text_of(found.cause, units))
        for found in findings
    ]
    rows += [(day, name_text(name), "", _("kept"), _("the check was overruled")) for day, name in sorted(overruled)]
    table = pd.DataFrame(rows, columns=[_("Date"), _("Reading"), _("Value"), _("Verdict"), _("Reason")])
    return Table(table.sort_values(_("Date"), ascending=False, kind="stable"))


@exported_in_english
def history_table(history: list[Given], units: Units) -> Table:
    """Row labels are positions in the history."""
    table = Table.of(
        {
            _("Time"): [_clock_text(given.time) for given in history],
            _("Reading"): [series_text(given.key, given.time) for given in history],
            _("Value"): [_value_text(QUANTITIES[given.key.quantity], given.value, units) for given in history],
            _("Source"): [given.source.name for given in history],
            _("Stored"): [given.source.time[:16].replace("T", " ") for given in history],
            _("Notes"): [_(_STANDINGS[given.standing]) for given in history],
        }
    )
    return replace(table, moments=[_("Stored")])


def series_text(key: SeriesKey, time: int) -> str:
    if QUANTITIES[key.quantity].forecast_of:
        return _forecast_text(key, time)
    name = name_text(key.name or key.quantity)
    return _("peak {reading}").format(reading=name) if key.form is Form.PEAK else name


def typing_summary(typed: TypedValues, units: Units) -> str:
    parts = [
        _("{forecast}: {count} values").format(forecast=name_text(name), count=count_text(count))
        for name, count in typed.counts.items()
    ]
    for key, time, *values in typed.changes:
        name = series_text(key, time)
        if clock := _clock_text(time):
            name = _("{reading} at {time}").format(reading=name, time=clock)
        old, new = (units.amount(QUANTITIES[key.quantity], np.nan if each is None else each) for each in values)
        parts.append(f"{name} {old} → {new}")
    return "; ".join(parts)


def _forecast_text(key: SeriesKey, time: int) -> str:
    interval, forecast = intervals_of(key, np.array(time)), name_text(key.quantity)
    if interval.by_day:
        text = _("{forecast} for {day}").format(forecast=forecast, day=moment_text(date_of(interval.start // DAY)))
    else:
        end = moment_text(clock_times(interval.end).item())
        text = _("{forecast} until {time}").format(forecast=forecast, time=end)
    return f"{text} ({interval.member})" if interval.member else text


def _moments(times: pd.Series) -> pd.Series:
    return pd.Series(np.datetime_as_string(times.to_numpy("M8[m]")), dtype=str).str.replace("T", " ")


def _flag(finding: Finding) -> str:
    flag = _("{reading} doubtful.") if finding.is_kept else _("{reading} set aside.")
    return flag.format(reading=name_text(finding.field))


def _verdict(finding: Finding) -> str:
    return _("doubtful") if finding.is_kept else _("set aside")


def _clock_text(time: int) -> str:
    minutes = int(clock_times(np.array(time % DAY)).astype(int)) // 60
    return f"{minutes // 60:02}:{minutes % 60:02}" if time % DAY else ""


def _value_text(quantity: Quantity, value: float, units: Units) -> str:
    return _("cleared") if np.isnan(value) else units.amount(quantity, value)
