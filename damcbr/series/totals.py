"""Rain gauges that report a running total."""

from collections.abc import Mapping

import numpy as np

from damcbr.quantities import MAX_RAIN, QUANTITIES, Summary
from damcbr.series.calendar import REACH
from damcbr.telemetry.observations import DAY, Form, Observations, SeriesKey, TimeSeries

Steps = Mapping[SeriesKey, np.ndarray]  # how often each gauge rose, fell and stood still


def steps_of(observations: Observations) -> Steps:
    """Counts add up over parts of a series, so a project keeps them without reading all its observations again."""
    return {
        key: _steps(series)
        for key, series in observations.items()
        if QUANTITIES[key.quantity].summary is Summary.TOTAL and key.name and key.form in (Form.PLAIN, Form.CUMULATIVE)
    }


def running_totals(steps: Steps) -> frozenset[SeriesKey]:
    return frozenset(key for key, counts in steps.items() if _is_running_total(key.form, *counts.tolist()))


def amounts(totals: TimeSeries) -> TimeSeries:
    """The rain since the reading before. It is unknown after a gap of days, because nobody knows when it fell."""
    before, now, gap = totals.values[:-1], totals.values[1:], np.diff(totals.days)
    # A gauge that is emptied starts again from nothing; a slight fall is evaporation or noise.
    since = np.where(now >= before, now - before, np.where(now < 0.9 * before, now, 0))
    is_placed = (gap <= 1) | ((now == before) & (gap < REACH))
    return TimeSeries(totals.times[1:], since)[is_placed & (since <= MAX_RAIN)]


def _steps(series: TimeSeries) -> np.ndarray:
    wet = np.flatnonzero(series.values[:-1] > 0)
    wet = wet[series.times[wet + 1] - series.times[wet] < (REACH - 1) * DAY]
    changes = series.values[wet + 1] - series.values[wet]
    return np.array([(changes > 0).sum(), (changes < 0).sum(), (changes == 0).sum()])


def _is_running_total(form: Form, rises: int, falls: int, stands: int) -> bool:
    """Rain falls off about as often as it picks up. A total only climbs or stands, until it is reset."""
    steps = rises + falls + stands
    # In several languages "accumulated" also describes a single day's rain, so the values have the last word.
    if form is Form.CUMULATIVE:
        return falls < 2 or falls <= 0.25 * steps
    return rises >= max(4, 3 * falls) and stands >= max(3, 0.1 * steps) and falls <= 0.1 * steps
