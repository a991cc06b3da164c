"""From one column of a forecast to an amount or a mean for each interval. A value's interval ends at its time."""

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.quantities import RAIN
from damcbr.telemetry.columns.labels import hours_covered, label_of
from damcbr.telemetry.columns.measures import Measure
from damcbr.telemetry.forecasts.resets import NOISE, PERIODS, cycles_that_fit, settled
from damcbr.telemetry.observations import DAY, HOUR, Form
from damcbr.telemetry.options import Ambiguity
from damcbr.telemetry.units import DAILY_UNITS
from damcbr.telemetry.words import fold, mentions

RUN = ["issued", "member"]  # the columns that tell the runs of a model apart
_FEWEST_RISES = 3
_STEPS_OF_A_TOTAL = 5  # few storms build for so long, and to the very end of a forecast


def in_intervals(rows: pd.DataFrame, measure: Measure, *, is_named: bool) -> tuple[pd.DataFrame, list[Notice]]:
    """From `issued`, `member`, `time`, `is_timed` and `value`, the same with `start`, `end` and `by_day`."""
    rows = rows.sort_values([*RUN, "time"], ignore_index=True)
    runs = rows.groupby(RUN, sort=False).ngroup()
    by_day = ~rows.is_timed.groupby(runs).transform("any")
    rows = rows.assign(by_day=by_day, end=rows.time + by_day * DAY)
    if measure.quantity is not RAIN:
        return rows.assign(start=_starts(rows, runs, None)), []
    rises = rows.value.dropna().groupby(runs).diff()
    has_falls = bool((rises < -NOISE).any())
    name = measure.heading.name
    if measure.key.form is Form.CUMULATIVE and not has_falls:
        return _differenced(rows, runs), [Notice(Code.RUNNING_TOTAL, series=name)]
    if measure.key.form is Form.RATE or measure.unit in DAILY_UNITS:
        start, period = _starts(rows, runs, None), HOUR if measure.key.form is Form.RATE else DAY
        return rows.assign(start=start, value=(rows.value * (rows.end - start) / period).round(6)), []
    rows = rows.assign(start=_starts(rows, runs, hours_covered(measure.heading)))
    if (amounts := _between_resets(rows.dropna(subset="value"), runs, measure, is_named)) is not None:
        return rows.assign(value=amounts), [Notice(Code.RUNNING_TOTAL, series=name)]
    _refuse_moving_totals(rows, measure)
    may_be_total = not has_falls and (rises > 0).sum() >= _FEWEST_RISES
    wet_steps = (rows.value > 0).groupby(runs).sum().max() - 1
    stands_still = bool(((rises == 0) & (rows.value > 0)).any())
    if may_be_total and not is_named and (wet_steps >= _STEPS_OF_A_TOTAL or stands_still or mentions(name, "summary")):
        prompt = _(
            '"{name}" never falls, so it may be a running total since the issue. If it is, add "cumulative" to its '
            "header. If each value is new rain, name the column."
        ).format(name=name)
        raise Ambiguity(RAIN.role, (name,), prompt)
    return rows, [Notice(Code.MAY_BE_TOTAL, series=name)] if may_be_total else []


def _starts(rows: pd.DataFrame, runs: pd.Series, stated_hours: float | None) -> pd.Series:
    """Each interval starts at the time before. A run's first is as long as its second, or else starts at the issue."""
    lengths = rows.end.groupby(runs).diff()
    since_issue = rows.end - rows.issued
    first = round(stated_hours * HOUR) if stated_hours else lengths.groupby(runs).shift(-1).fillna(since_issue)
    return rows.end - lengths.fillna(first).mask(rows.by_day, DAY).astype(np.int64)


def _differenced(rows: pd.DataFrame, runs: pd.Series) -> pd.DataFrame:
    """A total counts from the issue. After a blank, its rise is spread over the steps since the last value."""
    rows = rows.dropna(subset="value")
    totals = rows.value.groupby(runs).cummax()
    start = rows.end.groupby(runs).shift().fillna(rows.issued).mask(rows.by_day, rows.end - DAY)
    return rows.assign(start=start.astype(np.int64), value=totals.groupby(runs).diff().fillna(totals).round(6))


def _between_resets(rows: pd.DataFrame, runs: pd.Series, measure: Measure, is_named: bool) -> pd.Series | None:
    """The rain of each step, if the column is a total that starts again and again; None if it is no such total."""
    name, hours, runs = measure.heading.name, hours_covered(measure.heading), runs[rows.index]
    is_total = mentions(label_of(measure.heading), "cumulative")
    is_fall = rows.value.groupby(runs).diff() < -NOISE
    if is_total and hours:
        # With no fall to show it, the total may as well be a moving one.
        is_reset = is_fall.any() or not rows.value.any() or "reset" in fold(name)
        is_finer = (rows.end - rows.start < round(hours * HOUR)).any()
        return next((each.amounts for each in cycles_that_fit(rows, runs, (hours,)) if is_reset and is_finer), None)
    if not is_fall.any() or (is_fall & is_fall.shift(fill_value=False)).any():  # no total falls twice running
        return None
    cycles = cycles_that_fit(rows, runs, (*PERIODS, 1 / HOUR))  # under the last, each value is new rain
    if is_total and (cycle := settled(cycles)) and cycle.climbs:
        return cycle.amounts
    if not is_named and (cycles[0].climbs >= _FEWEST_RISES or (is_total and cycles[-1].unseen)):
        prompt = _(
            '"{name}" may be a running total that starts again from nothing. If it is, say how often in its header, '
            'as in "cumulative rain, reset every 6 h". If each value is new rain, name the column.'
        ).format(name=name)
        raise Ambiguity(RAIN.role, (name,), prompt)
    return None


def _refuse_moving_totals(rows: pd.DataFrame, measure: Measure) -> None:
    hours = hours_covered(measure.heading)
    if hours and (rows.end - rows.start < round(hours * HOUR)).any():
        raise InputError(
            f'The column "{measure.heading.name}" holds the rain of {hours:g} hours, but its rows are closer together, '
            "so the same rain would count several times. Give the rain of each step."
        )
