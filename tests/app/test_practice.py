"""A past flood, played forward by hand."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.studies.practice import Practice
from damcbr.dam.studies.floods import Flood
from damcbr.dam.studies.plans import Plan, ReleaseKind
from damcbr.present.studies.practice import last_step_line
from tests.app.test_hourly_replay import brimming, dam, opened, table
from tests.hours import dam_of, readings
from tests.rivers import RIVER

GATES, OUTFLOW = ReleaseKind.GATES, ReleaseKind.OUTFLOW


def flood(first, last):
    return Flood(first, last, last, np.nan, np.nan, np.nan)


FLOOD = flood(date(2024, 3, 21), date(2024, 3, 22))


def test_a_move_holds_for_its_hours_and_is_set_beside_the_others_over_the_same_hours():
    played = Practice.of(dam(180), FLOOD).after(0, (OUTFLOW, 10)).after(6, (OUTFLOW, 45))
    assert played.run.each("outflow").tolist() == [10, 45, 45]
    assert played.advice.time == pd.Timestamp("2024-03-21 09:00") and played.advice.outflow_now == 45
    result = played.result()
    real = table(180).set_index("time")["2024-03-21 00:00":"2024-03-21 09:00"]
    kept = 3 * (real.outflow[1:] - [10, 45, 45]).sum() / 1000
    assert result.by_plan[Plan.OWN].last_level == pytest.approx(real.water_level.iloc[-1] + kept)
    assert played.advice.level == pytest.approx(result.by_plan[Plan.OWN].last_level, abs=0.006)
    header, peaks, *_ = result.table().rows()
    assert header[1:] == ["Yours", "Done", "Advice", "Hindsight"] and peaks[1] == "45"
    assert result.scenario.startswith("PRACTICE") and result.chart().title.startswith("Practice")


def test_practice_says_when_more_than_the_advised_release_went_out_to_hold_the_danger_level():
    played = Practice.of(brimming(), FLOOD)
    while not played.run.is_over:
        played = played.after(48)
    units, caught = played.dam.units, next(step for step in played.run.steps if step.is_caught)
    line = last_step_line(caught, True, units)
    assert caught.outflow > caught.wanted and all(units.flow(flow) in line for flow in (caught.outflow, caught.wanted))
    result = played.result()
    *_, (_, yours, done, advised, _) = result.table().rows()
    assert yours == advised and str(result.by_plan[Plan.FOLLOW].days_caught) in advised and done == "–"


def test_following_the_advice_gives_the_advices_course_and_stops_for_a_new_alarm():
    played = Practice.of(dam(180), FLOOD)
    assert not played.advice.alarm
    played = played.after(48)
    assert played.advice.alarm and not played.run.each("alarm").any() and not played.run.is_over
    while not played.run.is_over:
        played = played.after(48)
    advised, _, own = played.result().courses
    assert own.outflow.tolist() == advised.outflow.tolist() and own.outflow.max() > 40


def test_a_long_move_stops_at_the_first_reading_above_the_danger_level():
    played = Practice.of(dam(180), FLOOD)
    danger = played.dam.settings.danger_level
    while played.run.level <= danger:
        played = played.after(48, (OUTFLOW, 0))
    assert played.run.steps[-2].level <= danger and not played.run.is_over


def test_nothing_that_comes_later_shows_in_the_advice_or_its_chart():
    def shown(rows):
        advice = Practice.of(opened(rows), FLOOD).after(6, (OUTFLOW, 30)).advice
        assert advice.dam.record.history.hours[-1] % 24 == 6
        return advice.as_json(), advice.chart().readout

    rows, now = table(180), pd.Timestamp("2024-03-21 06:00")
    rows["inflow_forecast"] = np.nan
    other = rows.assign(
        inflow=rows.inflow.where(rows.time <= now, 20), outflow=rows.outflow.where(rows.time <= now, 20)
    )
    other.loc[other.time > now, "water_level"] = rows.water_level[rows.time == now].item()
    other.loc[other.time > now + pd.Timedelta(days=1), "inflow_forecast"] = 900
    assert shown(rows) == shown(other)


def test_a_move_passes_no_more_than_the_outlets_can_and_may_be_given_in_gates():
    played = Practice.of(dam_of(readings()), flood(date(2023, 11, 6), date(2023, 11, 7)))
    (flooded,), (shut,), (opened_up,) = (
        played.after(0, move).run.steps for move in ((OUTFLOW, 9e4), (GATES, 0), (GATES, 3))
    )
    assert (shut.gates, opened_up.gates) == (0, 3)
    assert shut.outflow < opened_up.outflow <= flooded.outflow < flooded.wanted


@pytest.mark.parametrize("move", [(OUTFLOW, -1), (GATES, 1.5), (GATES, 9)])
def test_a_bad_move_is_refused(move):
    river = open_dam(RIVER[-400:], gate_count=8)
    played = Practice.of(river, flood(river.record.day_at(-12), river.record.last_day))
    with pytest.raises(InputError):
        played.after(0, move)
    with pytest.raises(InputError, match="Make a move first"):
        played.result()


def test_a_rule_curve_that_comes_with_the_readings_stays_known():
    river = open_dam(RIVER[-400:].assign(rule_curve=np.linspace(29, 29.4, 400).round(2)))
    played = Practice.of(river, flood(river.record.day_at(-12), river.record.last_day)).after(48, (GATES, 1))
    lived = played.advice.dam.record.days.rule_curve
    assert lived.equals(river.record.days.rule_curve[: len(lived)]) and len(lived) > 389
