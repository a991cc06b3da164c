"""A rule curve that comes with the readings."""

import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.project.settings import still_to_set
from damcbr.present.shift.room import room_line

GOALS = {"pool_area": 10, "danger_level": 115, "lowest_level": 100}


def still_pool(step, curve=108.0):
    """It stands at 110 m and passes 20 m³/s, but has often passed 100."""
    times = pd.date_range(end="2024-06-01", periods=400, freq=step)
    flow = np.where(np.arange(400) < 160, 100.0, 20.0)
    return pd.DataFrame({"time": times, "water_level": 110.0, "inflow": flow, "outflow": flow, "rule_curve": curve})


@pytest.mark.parametrize("step", ["h", "D"])
def test_the_pool_returns_at_a_harmless_flow_as_it_does_to_an_entered_curve(step):
    recorded = open_dam(still_pool(step), **GOALS).advise()
    entered = open_dam(still_pool(step).drop(columns="rule_curve"), **GOALS, rule_curve="01-01:108").advise()
    assert recorded.outflow == entered.outflow == pytest.approx(100)
    assert recorded.goal == "rule_curve" and recorded.rule_curve == 108
    assert recorded.schedule.level.iloc[-1] == pytest.approx(108, abs=0.1)
    assert room_line(recorded.facts, recorded.dam.units).endswith("2.00 m above the rule curve.")


def test_the_setting_takes_its_place():
    advice = open_dam(still_pool("D"), **GOALS, rule_curve="01-01:110").advise()
    assert advice.rule_curve == 110 and advice.outflow == pytest.approx(20)


def test_with_no_goal_entered_the_vote_decides_and_the_height_is_still_said():
    advice = open_dam(still_pool("D"), pool_area=10).advise()
    assert advice.outflow == pytest.approx(20)
    assert "2.00 m above the rule curve. This advice does not lead" in room_line(advice.facts, advice.dam.units)


@pytest.mark.parametrize(
    ("last", "curve"), [([110, 110, 101], 110), ([110, 101, 101], 101), ([110, 110, 109.8], 109.8)]
)
def test_a_target_that_leaps_waits_for_the_next(last, curve):
    rows = still_pool("D", np.append(np.full(397, 110.0), last))
    assert open_dam(rows, **GOALS).advise().rule_curve == curve


@pytest.mark.parametrize(("blank_days", "curve"), [(7, 108), (8, None)])
def test_a_target_stands_for_a_week_and_is_then_asked_for(blank_days, curve):
    dam = open_dam(still_pool("D", np.where(np.arange(400) < 400 - blank_days, 108, np.nan)), **GOALS)
    assert dam.advise().rule_curve == curve
    assert ("rule_curve" in still_to_set(dam)) == (curve is None)


def test_a_target_that_is_read_later_in_the_day_is_not_known_before():
    rows = still_pool("h", np.where(np.arange(400) < 395, np.nan, 108))
    dam = open_dam(rows, **GOALS)
    assert [dam.advise(rows.time[row]).rule_curve for row in (394, 395)] == [None, 108]


def test_magat_is_led_back_to_its_published_curve(reference_data):
    dam = open_dam(reference_data / "dams" / "magat.csv", danger_level=193)
    advice = dam.advise("2026-05-03")
    assert advice.level - advice.rule_curve == pytest.approx(4.68)
    assert 0 < advice.outflow < np.nanquantile(dam.record.history.spill, 0.99)
    assert advice.outlook.level.iloc[-1] == pytest.approx(advice.rule_curve, abs=0.2)
