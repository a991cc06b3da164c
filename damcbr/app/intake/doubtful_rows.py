"""The rows of a watched folder's file that must wait for an answer, while the others are imported."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from sqlite3 import Connection

import numpy as np
import pandas as pd

from damcbr.app import clock
from damcbr.app.intake.import_effects import ImportEffect, effect_of
from damcbr.app.intake.imports import Preview
from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL, QUANTITIES, RAIN
from damcbr.series.merging import nonempty
from damcbr.series.totals import running_totals, steps_of
from damcbr.store import days, observations, sources
from damcbr.telemetry.export import Export
from damcbr.telemetry.observations import (
    DAY,
    HOUR,
    NOTHING,
    Observations,
    SeriesKey,
    TimeSeries,
    clock_times,
    day_number,
)

_ABOUT_RAIN = (Code.UNNAMED_STATION, Code.OTHER_RAIN_UNIT)
_WRITTEN_AS_A_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_FAR_BACK = 366  # days before all of a project's, where a logger's clock lands when it is reset
_STEADY_MM, _STEADY_SHARE = 10.0, 0.1  # so much rain in each row is never so even
_STEADY_IN_A_LONE_ROW = 30.0  # mm, beside the row of the file before
_MOST_IN_AN_HOUR = 100.0  # mm, and growing with the root of the hours

Waits = dict[SeriesKey, np.ndarray]  # for each series, a mask of the rows that wait
Doubted = Iterator[tuple[Notice, Waits]]


def undoubted(db: Connection, planned: Preview, file: Path, last_line: int) -> tuple[ImportEffect, list[Notice]]:
    """What the rows that nothing doubts would do, and why any others wait."""
    export, effect = planned.export, planned.effect
    reasons = [notice for notice in export.notices if _skips_the_last_line(notice, last_line)]
    if effect.revision != sources.revision(db):
        effect = effect_of(db, export, file, unattended=True)
    doubted = [*_misdated(export, effect, days.current(db).table.index), *_odd_rain(db, export, effect)]
    if doubted:
        rest = {
            key: series[~np.logical_or.reduce([np.zeros(len(series), bool), *(w[key] for _, w in doubted if key in w)])]
            for key, series in export.observations.items()
        }
        effect = effect_of(db, replace(export, observations=nonempty(rest)), file, unattended=True)
    return effect, [*effect.doubts, *effect.clashes, *(notice for notice, _ in doubted), *reasons]


def _skips_the_last_line(notice: Notice, last_line: int) -> bool:
    if notice.code not in (Code.STRAY_DATE, Code.NOT_A_DATE):
        return False
    return max(notice.values["lines"]) >= last_line and bool(_WRITTEN_AS_A_DATE.search(notice.values["cell"]))


def _misdated(export: Export, effect: ImportEffect, recorded: pd.DatetimeIndex) -> Doubted:
    measured = {key: each for key, each in export.observations.items() if not QUANTITIES[key.quantity].forecast_of}
    for notice in (*export.notices, *effect.doubts):
        if notice.code is Code.FUTURE_DATE:
            yield notice, {key: each.days >= day_number(notice.values["day"]) for key, each in measured.items()}
        elif notice.code is Code.CLOCK_WENT_BACK:
            first, last = notice.values["first"], notice.values["last"]
            is_recent = abs(clock.now() - last) < timedelta(days=1)  # then the earlier rows may be the misdated ones
            yield notice, {} if is_recent else _between(measured, first, last)
    if len(recorded) and len(effect.days) and (recorded[0] - effect.days[0]).days > _FAR_BACK:
        before = day_number(recorded[0].date()) - _FAR_BACK
        notice = Notice(Code.LONG_BEFORE, day=effect.days[0].date())
        yield notice, {key: each.times < before * DAY for key, each in measured.items()}


def _between(observations: Observations, first: date, last: date) -> Waits:
    times = {key: clock_times(series.times) for key, series in observations.items()}
    return {key: (each >= np.datetime64(first)) & (each <= np.datetime64(last)) for key, each in times.items()}


def _odd_rain(db: Connection, export: Export, effect: ImportEffect) -> Doubted:
    """Gauges that may be another's, in another unit, or a running total that would be summed."""
    gauges = {key: np.ones(len(each), bool) for key, each in export.observations.items() if key.quantity == RAIN.name}
    for notice in effect.doubts:
        if notice.code in _ABOUT_RAIN:
            yield notice, gauges
    climbing = {notice.values["series"] for notice in effect.notices if notice.code is Code.MAY_BE_TOTAL}
    as_totals = {notice.values["series"] for notice in effect.notices if notice.code is Code.RUNNING_TOTAL}
    steps = steps_of(export.observations)
    climbing |= {key.name for key in running_totals(steps)} - as_totals
    climbing |= {key.name for key in steps if _begins_as_a_total(db, export, key)} - as_totals
    for key in gauges:
        if key.name in climbing and key in effect.change.given:
            yield Notice(Code.RAIN_MAY_BE_TOTAL, series=key.name), {key: gauges[key]}


def _begins_as_a_total(db: Connection, export: Export, key: SeriesKey) -> bool:
    """Whether a gauge's values, up to any reset, are too even or too large to be the rain of each row."""
    gauge = export.observations[key]
    if gauge.values[0] < _STEADY_MM:
        return False
    falls = np.flatnonzero(np.diff(gauge.values) < 0)
    if len(falls) and (not falls[0] or gauge.values[0] < _MOST_IN_AN_HOUR):  # a shower ends, too
        return False
    if len(gauge) > 1:
        return _is_steady(gauge[: falls[0] + 1] if len(falls) else gauge)
    held = observations.in_force(db, observations.around(observations.blocks_of({key: gauge})), {LEVEL.name, RAIN.name})
    (time,), (rain,) = gauge.times, gauge.values
    before = held.get(key, NOTHING)
    before = before[before.times < time][-1:]
    if (
        len(before)
        and rain >= _STEADY_IN_A_LONE_ROW
        and _is_steady(TimeSeries(np.append(before.times, time), np.append(before.values, rain)))
    ):
        return True
    read = _ends(held.get(SeriesKey(LEVEL.name), NOTHING).times)
    hours = (_ends(gauge.times) - read[read < _ends(gauge.times)]).min(initial=DAY) / HOUR
    return bool(rain > _MOST_IN_AN_HOUR * max(hours, 1) ** 0.5)


def _is_steady(gauge: TimeSeries) -> bool:
    first, last = gauge.values[[0, -1]]
    return bool(np.diff(gauge.times).max() < DAY and first <= last <= (1 + _STEADY_SHARE) * first)


def _ends(times: np.ndarray) -> np.ndarray:
    """A value with no time of day is that of the whole day."""
    return times + DAY * (times % DAY == 0)
