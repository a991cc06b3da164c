"""Rain gauges that report a running total or a rate, and the amounts that these come to."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import MAX_RAIN, QUANTITIES, Summary
from damcbr.series.calendar import REACH
from damcbr.telemetry.findings import Finding, set_aside
from damcbr.telemetry.observations import (
    DAY,
    HOUR,
    Form,
    Observations,
    SeriesKey,
    TimeSeries,
    date_of,
    places_in_runs,
    run_starts,
)

_DIP_SHARE, _DIP_MM = 0.1, 0.5  # a fall of no more than either is noise or evaporation, and no reset
_DIP_MEMORY = "3D"  # what climbs back within this time is no rain
_LONGEST_DROPOUT = 10 * DAY
_SMALL_TOTAL, _FEW_READINGS = 20.0, 3  # a shower can bring so small a total back after a true reset
_HEAVY_RAIN = 100.0  # mm between two readings
_DRY_SPELL = 6 * HOUR
_CLOUDBURST, _CLOUDBURST_IN_AN_HOUR = 30.0, 25.0  # mm: in any time, and growing with the hours to the power 0.8
_CREEP = 0.05  # of itself; no cloudburst repeats so nearly
_FEWEST_RISES, _RISES_TO_A_RESET = 3, 4  # from which amounts look like a total

Steps = Mapping[SeriesKey, np.ndarray]  # how often each gauge rose, fell, stood still, crept and was dry


def steps_of(observations: Observations) -> Steps:
    """Counts add up over parts of a series, so a project keeps them without reading all its observations again."""
    return {
        key: _steps(series, key.form)
        for key, series in observations.items()
        if QUANTITIES[key.quantity].summary is Summary.TOTAL and key.name and key.form in (Form.PLAIN, Form.CUMULATIVE)
    }


def steps_after(counted: Steps, before: Observations, after: Observations) -> Steps:
    """The counts for a whole project, once the observations of some blocks, with their neighbours, have changed."""
    old, new, none = steps_of(before), steps_of(after), np.zeros(5, int)
    return {key: counted.get(key, none) + new.get(key, none) - old.get(key, none) for key in {*counted, *new}}


def running_totals(steps: Steps) -> frozenset[SeriesKey]:
    return frozenset(key for key, counts in steps.items() if _is_running_total(key.form, *counts.tolist()))


def doubts_about_totals(steps: Steps) -> list[Notice]:
    """For the gauges that climb as a total does, but are read as amounts: a storm that builds looks the same."""
    totals = running_totals(steps)
    return [
        Notice(Code.MAY_BE_TOTAL, series=key.name)
        for key, (rises, falls, *_) in sorted(steps.items())
        if key not in totals and rises >= max(_FEWEST_RISES, _RISES_TO_A_RESET * falls)
    ]


def amounts(key: SeriesKey, totals: TimeSeries) -> tuple[TimeSeries, list[Finding]]:
    """The rain since the reading before. It is unknown after a gap of days, because nobody knows when it fell."""
    mended, is_lost = _without_dropouts(totals)
    lost = totals[is_lost]
    findings = set_aside(key, lost.times, Notice(Code.TOTAL_DROPOUT), lambda at: f"{lost.values[at]:.10g}")
    before, now, gap = mended.values[:-1], mended.values[1:], np.diff(mended.days)
    is_reset = _falls_far(before, now)
    since = np.where(is_reset, now, now - before)
    if (since < 0).any():
        climb = pd.Series(np.append(0, since.cumsum()), mended.times.view("M8[ms]"))
        since = (climb.to_numpy()[1:] - climb.rolling(_DIP_MEMORY).max().to_numpy()[:-1]).clip(0).round(6)
    # A gauge that still holds much after a fall was only partly emptied, so what is in it is not new.
    is_known = (since <= np.where(is_reset, _HEAVY_RAIN, MAX_RAIN)) | (is_reset & (now < _DIP_SHARE * before))
    is_placed = (gap <= 1) | ((now == before) & (gap < REACH - 1 - _LONGEST_DROPOUT // DAY))
    return TimeSeries(mended.times[1:], since)[is_placed & is_known], findings


def amounts_at_rates(rates: TimeSeries) -> TimeSeries:
    """Each rate holds for one step of the logger, and not through a gap. A lone reading has no step."""
    gaps = np.diff(rates.times, prepend=rates.times[0], append=rates.times[-1]).round(-3) / HOUR
    gaps[(gaps == 0) | (gaps > 24)] = np.nan
    before, after = gaps[:-1], gaps[1:]
    hours = np.where(np.isnan(before), after, np.fmin(before, np.append(after[0], before[:-1])))
    return TimeSeries(rates.times, rates.values * hours).known()


def _falls_far(before: np.ndarray, now: np.ndarray) -> np.ndarray:
    return (now < (1 - _DIP_SHARE) * before) & ((now < before - _DIP_MM) | (now == 0))


def _without_dropouts(totals: TimeSeries) -> tuple[TimeSeries, np.ndarray]:
    """The totals, and which readings were lost. Through a dropout the total stands, unless rain may have fallen."""
    times, values = totals.times, totals.values.copy()
    is_lost = np.zeros(len(totals), bool)
    changes = np.append(run_starts(values), len(values))
    for fall in (np.flatnonzero(_falls_far(values[:-1], values[1:])) + 1).tolist():
        back = int(changes[np.searchsorted(changes, fall, side="right")])
        if back < len(values) and _is_dropout(totals, fall, back):
            start, stop = fall, back
        elif fall > 1 and times[fall] - times[fall - 2] <= _LONGEST_DROPOUT and _is_spike(*values[fall - 2 : fall + 1]):
            start, stop = fall - 1, fall
        else:
            continue
        held, is_lost[start:stop] = totals.values[start - 1], True
        is_unknown = (totals.values[stop] > held) & (times[start:stop] // DAY < times[stop] // DAY)
        values[start:stop] = np.where(is_unknown, np.nan, held)
    return TimeSeries(times, values).known(), is_lost


def _resumes(held: float, value: float) -> bool:
    return (1 - _DIP_SHARE) * held <= value <= 1.5 * held


def _is_spike(held: float, spike: float, value: float) -> bool:
    return held >= _SMALL_TOTAL and _resumes(held, value) and spike > value + _HEAVY_RAIN


def _is_dropout(totals: TimeSeries, fall: int, back: int) -> bool:
    """After a reset a total climbs from nothing. After a dropout it is back, in one step, about where it was."""
    held, value = totals.values[fall - 1], totals.values[back]
    last_good, first_lost, first_back = totals.times[[fall - 1, fall, back]].tolist()
    if first_back - last_good > _LONGEST_DROPOUT or not _resumes(held, value):
        return False
    is_new_day = first_lost // DAY > last_good // DAY
    if held < _SMALL_TOTAL:
        return back - fall <= _FEW_READINGS and (value == held or (value > held and not is_new_day))
    is_new_month = is_new_day and date_of(first_lost // DAY).day == 1
    return value == held or held >= _HEAVY_RAIN or not is_new_month


def _steps(series: TimeSeries, form: Form) -> np.ndarray:
    wet = np.flatnonzero(series.values[:-1] > 0)
    gaps = series.times[1:][wet] - series.times[wet]
    if not (is_near := gaps < (REACH - 1) * DAY).all():
        wet, gaps = wet[is_near], gaps[is_near]
    before = series.values[wet]
    changes = series.values[1:][wet] - before
    is_noise = (changes < 0) & (changes >= -0.01 * before)
    stands = (changes == 0) | is_noise
    heavy = np.flatnonzero(before >= _CLOUDBURST)
    heavy = heavy[before[heavy] >= _CLOUDBURST_IN_AN_HOUR * (gaps[heavy] / HOUR) ** 0.8]
    creeps = stands[heavy] | ((changes[heavy] > 0) & (changes[heavy] <= _CREEP * before[heavy]))
    if form is Form.PLAIN:
        # A storm can repeat an amount too. Only a total keeps one for hours, or repeats more than can well fall.
        still = np.flatnonzero(stands)
        first = wet[still] - places_in_runs(wet[still])
        is_long = (wet[still] > first) & (series.times[wet[still] + 1] - series.times[first] >= _DRY_SPELL)
        stands = is_long | (before[still] >= _HEAVY_RAIN)
    counted = changes > 0, (changes < 0) & ~is_noise, stands, creeps, series.values == 0
    return np.array([np.count_nonzero(each) for each in counted])


def _is_running_total(form: Form, rises: int, falls: int, stands: int, creeps: int, dry: int) -> bool:
    """Rain falls off about as often as it picks up. A total only climbs or stands, until it is reset."""
    steps = rises + falls + stands
    # In several languages "accumulated" also describes a single day's rain, so the values have the last word.
    if form is Form.CUMULATIVE:
        return falls < 2 or falls <= 0.25 * steps
    if not falls and not dry and 3 * creeps >= max(rises, 1):  # a total that is too short to show more
        return True
    return rises >= max(4, 3 * falls) and stands >= max(2, 0.05 * steps) and falls <= max(2, 0.15 * steps)
