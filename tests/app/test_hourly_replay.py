"""Replays of a flood that is read by the hour, and the loop that follows the advice."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.dam.studies.replay import PastFlood
from damcbr.notices import Code

AREA, DANGER = 3.6, 52.0  # 1,000 m³/s raises this pool by 1 m in an hour
START, END = "2024-03-21 00:00", "2024-03-23 12:00"


def table(minutes=60):
    """Three calm weeks and a flood, of which the operators let a third go."""
    times = pd.date_range("2024-03-01", "2024-03-24", freq=f"{minutes}min")
    hours = ((times - pd.Timestamp("2024-03-22")) / pd.Timedelta(hours=1)).to_numpy()
    inflow = 20 + 2 * np.sin(hours / 9) + 300 * np.exp(-((hours / 6) ** 2))
    outflow = 20 + (inflow - 20) / 3
    level = 50 + np.cumsum(inflow - outflow) * minutes / 60 / 1000
    return pd.DataFrame({"time": times, "water_level": level.round(2), "inflow": inflow, "outflow": outflow})


def opened(rows):
    return open_dam(rows, pool_area=AREA, danger_level=DANGER, flow_timing="mean")


@cache
def dam(minutes=60):
    return opened(table(minutes))


@cache
def brimming():
    """A pool with almost no room, which is read every six hours."""
    danger = table(360).set_index("time").water_level["2024-03-21 00:00"] + 0.05
    return dam(360).with_settings(danger_level=danger, lowest_level=danger - 0.1)


@cache
def followed():
    return dam().replay("2024-03-21 16:00", "2024-03-22 08:00", policy="advice").steps


def assert_water_is_conserved(steps):
    hours = steps.time.diff() / pd.Timedelta(hours=1)
    np.testing.assert_allclose(steps.level.diff()[1:], ((steps.inflow - steps.outflow) * hours)[1:] / 1000, atol=1e-5)


@pytest.mark.parametrize("minutes", [10, 60, 180])
@pytest.mark.parametrize("plan", [{"outflow": [70, 40, 10]}, {"policy": "hindsight"}])
def test_water_is_conserved_at_any_step(minutes, plan):
    steps = dam(minutes).replay(START, END, **plan).steps
    assert len(steps) == 60 * 60 / minutes + 1 and not steps.level.equals(steps.observed_level)
    assert_water_is_conserved(steps)


def test_water_is_conserved_under_the_advice():
    assert followed().outflow.max() > 40
    assert_water_is_conserved(followed())


@pytest.mark.parametrize("step", [0, 5, 11])
def test_a_step_is_the_advice_of_a_dam_opened_on_the_readings_until_then(step):
    steps, rows = followed(), table().set_index("time")
    lived = steps[1 : step + 1].set_index("time")
    rows.loc[lived.index, ["water_level", "outflow"]] = np.c_[lived.level.round(2), lived.outflow]
    advice = opened(rows[: steps.time[step]].reset_index()).advise()
    assert steps.level[step + 1] < (advice.standing_order or {"level": np.inf})["level"]
    assert steps.outflow[step + 1] == pytest.approx(advice.outflow)


def test_the_standing_order_is_followed_between_two_readings():
    rows = table(360)
    flood = PastFlood(opened(rows).adviser(), pd.Timestamp("2024-03-21 18:00"), pd.Timestamp("2024-03-22 06:00"))
    alone, ordered = (flood.follow(keeps_standing_order=keeps) for keeps in (False, True))
    step = int((alone.outflow != ordered.outflow).argmax())
    assert ordered.outflow[step] > alone.outflow[step] and ordered.level[step] < alone.level[step]


def test_a_level_that_gets_to_the_danger_level_between_readings_is_stopped_there_and_the_replay_says_so():
    start, end = pd.Timestamp("2024-03-21 00:00"), pd.Timestamp("2024-03-22 12:00")
    flood, danger = PastFlood(brimming().adviser(), start, end), brimming().settings.danger_level
    alone, ordered = (flood.follow(keeps_standing_order=keeps) for keeps in (False, True))
    assert alone.level.max() > danger + 0.1 and ordered.level.max() == pytest.approx(danger)
    assert [Code.CAUGHT_AT_DANGER in {each.code for each in run.notices} for run in (alone, ordered)] == [False, True]


def test_the_figures_count_the_days_on_which_only_opening_at_the_danger_level_held_it():
    review = brimming().review("2024-03-21 00:00", "2024-03-22 12:00")
    at_danger = review.courses[0].level > brimming().settings.danger_level - 1e-6
    days = pd.DatetimeIndex(review.story.times[:-1])[at_danger].normalize().nunique()
    assert review.figures.days_caught.to_dict() == {"done": 0, "advice": days, "hindsight": 0} and days
    assert review.figures.days_above_danger["advice"] == 0
    assert review.notices[0]["code"] == Code.CAUGHT_AT_DANGER and f"on {days} of" in review.warnings[0]
    assert f"on {days} day" in str(review)


def test_a_storm_that_only_opening_at_the_danger_level_holds_says_so_beside_its_peak():
    tried = brimming().whatif("2024-03-21 00:00", inflow=[400], policy="advice")
    calm = brimming().whatif("2024-03-21 00:00", inflow=[5], policy="advice")
    assert tried.steps.level.max() == pytest.approx(brimming().settings.danger_level)
    assert tried.notices[0]["code"] == Code.CAUGHT_AT_DANGER
    assert ["had to open" in str(each) for each in (tried, calm)] == [True, False]


def test_a_plan_by_time_holds_in_its_intervals_and_the_real_release_elsewhere():
    plan = pd.Series([100.0, 200.0], pd.to_datetime(["2024-03-21 12:30", "2024-03-21 14:30"]))
    steps = dam().replay(START, END, outflow=plan).steps.set_index("time")
    assert steps.outflow["2024-03-21 12:00":"2024-03-21 14:00"].tolist() == pytest.approx([100, 150, 200])
    for real in (steps[1:][:"2024-03-21 10:00"], steps["2024-03-21 16:00":]):
        assert real.outflow.tolist() == real.observed_outflow.tolist()


def test_a_list_has_a_value_for_each_date_after_the_first_and_days_sum_up_the_steps():
    found = dam().replay("2024-03-21", "2024-03-23", outflow=[90, 30])
    days, steps = found.days, found.steps.set_index("time")
    assert days.outflow.tolist() == pytest.approx([days.observed_outflow.iloc[0], 90, 30])
    assert days.level.tolist() == steps.level.resample("D").last().tolist()
    plain = json.loads(json.dumps(found.as_json(), allow_nan=False))
    assert plain["steps"][1]["time"] == "2024-03-21T01:00:00" and len(plain["steps"]) == 72


def test_the_gauge_below_is_as_read_until_the_release_departs_and_then_follows_it():
    gauged = opened(table().assign(downstream_level=lambda rows: 2 + rows.outflow / 50))
    steps = gauged.replay("2024-03-21", "2024-03-22", outflow=[90]).steps
    assert steps.downstream[:25].equals(steps.observed_downstream[:25])
    assert steps.downstream.iloc[-1] > steps.observed_downstream.iloc[-1] + 0.5
    unmoved = opened(table().assign(downstream_level=2.0)).replay("2024-03-21", "2024-03-22", outflow=[90]).steps
    assert (unmoved.downstream[:25] == 2).all() and unmoved.downstream[25:].isna().all()


@pytest.mark.parametrize(
    ("times", "values", "cause"),
    [
        (["2024-03-10 06:00"], [5], "not after the reading"),
        (["2024-03-29 06:00"], [5], "starts after"),
        (["2024-03-21 06:00", "2024-03-21 05:00"], [5, 5], "must rise"),
        (["2024-03-21 06:00"], [-5], "0 or more"),
    ],
)
def test_a_bad_plan_by_time_is_refused(times, values, cause):
    with pytest.raises(InputError, match=cause):
        dam().replay(START, END, outflow=pd.Series(values, pd.to_datetime(times)))


def test_a_replay_opens_the_gates_that_its_flow_takes_though_none_was_open_before():
    rows = table()
    spill = (rows.outflow - 25).clip(lower=0)
    rows = rows.assign(spill=spill, gates=np.ceil(spill / 15))
    steps = opened(rows).replay("2024-03-21 12:00", "2024-03-22 08:00", policy="advice").steps
    at_peak = steps.loc[steps.outflow.idxmax()]
    assert at_peak.outflow > rows.outflow.max() and at_peak.gates == rows.gates.max() == 7
