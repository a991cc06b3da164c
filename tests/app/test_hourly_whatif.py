"""What-if at a dam that is read by the hour."""

import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.studies import scenarios, storms
from damcbr.dam.studies.scenario import Scenario
from tests.hours import HOUR, RISING, SETTINGS, dam_of, readings, real, until
from tests.results import all_trials, numbers, said

AREA = SETTINGS["pool_area"]
HOLD = "Hold today's release"


@pytest.fixture(scope="module")
def dam():
    return dam_of(readings())


def by_time(values, hours=1):
    return pd.Series(values, pd.date_range(RISING + hours * HOUR, periods=len(values), freq=hours * HOUR), dtype=float)


def codes(result):
    return {notice["code"] for notice in result.notices}


def test_a_plan_that_drains_the_pool_is_told_the_level_at_which_the_outlets_fall_short_of_it(dam):
    tried = dam.whatif(RISING, inflow=[1000, 100, 100], outflow=[1500, 1200, 1200])
    level, most = numbers(said(tried, "release-beyond-outlets"))
    short = tried.steps.query("outflow < 1199").iloc[0]
    assert tried.steps.outflow.max() == pytest.approx(1500) and most < 1200
    assert level == pytest.approx(short.level, abs=0.3) and most == pytest.approx(short.outflow, rel=0.1)
    lowest = tried.steps.iloc[-1]
    weir = SETTINGS["gate_coefficient"] * 5 * SETTINGS["gate_width"] * (lowest.level - SETTINGS["crest_level"]) ** 1.5
    assert lowest.outflow == pytest.approx(weir + 110, rel=0.1)  # the turbines take the rest
    assert "release-beyond-outlets" not in codes(dam.whatif(RISING, inflow=[1000, 100], outflow=[1200, 100]))


def test_holding_is_the_held_outlook_of_the_advice(dam):
    start = RISING.to_pydatetime()
    storm = Scenario(start.date(), (15.0, 5.0, 0.0), is_forecast=True, time=start)
    held = scenarios.quick_trials(dam, storm).outcomes[HOLD].by_day().outlook
    advised = dam.advise(RISING, forecast=[15, 5, 0]).facts.outlook[:3]
    assert held.level == pytest.approx([day.held_level for day in advised], abs=1e-6)
    assert held.high == pytest.approx([day.held_level_high for day in advised], abs=1e-6)


@pytest.mark.parametrize("hours", [0.25, 1, 3])
def test_water_is_conserved_whatever_the_step_of_the_storm_and_the_plan(dam, hours):
    count = int(30 / hours)
    inflow, outflow = (by_time(np.resize(values, count), hours) for values in ([900, 1500, 300], [500, 700]))
    found = dam.whatif(RISING, inflow=inflow, outflow=outflow)
    steps, start = found.steps, until().water_level.iloc[-1]
    assert steps.time.tolist() == [RISING + hour * HOUR for hour in range(1, 31)]
    assert (steps.level.iloc[-1] - start) * AREA == pytest.approx((inflow - outflow).sum() * hours * 0.0036, rel=1e-6)
    assert found.days.level.tolist() == steps.level.iloc[[23, 29]].tolist()
    assert found.days.outflow.tolist() == pytest.approx([steps.outflow[:24].mean(), steps.outflow[24:].mean()])


def test_a_list_by_day_is_the_same_as_its_hours(dam):
    daily = dam.whatif(RISING, rain=[24, 12], outflow=[800, 900])
    hourly = dam.whatif(RISING, rain=by_time([1] * 24 + [0.5] * 24), outflow=by_time([800, 900], 24))
    pd.testing.assert_frame_equal(daily.steps, hourly.steps)
    assert daily.days.rain.tolist() == pytest.approx([24, 12])


def test_the_release_is_held_until_a_plan_begins_and_its_last_value_goes_on(dam):
    outflow = dam.whatif(RISING, inflow=by_time([900] * 8), outflow=by_time([0, 0, 0, 900, 950])[3:]).steps.outflow
    assert outflow.tolist() == pytest.approx([until().outflow.iloc[-1]] * 3 + [900] + [950] * 4)


def test_an_opening_passes_what_the_gates_discharge(dam):
    steps, gates = (
        dam.whatif(RISING, inflow=by_time([1200] * 2), opening=by_time([10, 10])).steps,
        SETTINGS["gate_count"],
    )
    other = until().outflow.iloc[-1] - until().spill.iloc[-1]
    assert steps.outflow[1] - other == pytest.approx(dam.discharge(steps.level.mean(), [10 / gates] * gates), rel=0.01)


def test_following_starts_with_the_advice_and_knows_nothing_later(dam):
    inflow, then = by_time([1900, 2000, 2100]), dam_of(until())
    followed = dam.whatif(RISING, inflow=inflow).steps
    assert followed.outflow[0] == pytest.approx(then.advise().outflow)
    pd.testing.assert_frame_equal(followed, then.whatif(inflow=inflow).steps)


def test_the_least_release_just_keeps_the_level_and_a_lower_peak_does_not(dam):
    inflow, limit = by_time([2000] * 6 + [2600] * 6 + [900] * 12), SETTINGS["danger_level"]
    least = dam.whatif(RISING, inflow=inflow, keep_under=limit)
    assert limit - 0.01 < least.steps.level.max() <= limit and least.shortfall == 0
    lower = dam.whatif(RISING, inflow=inflow, outflow=[0.98 * least.steps.outflow.max()])
    assert lower.steps.level.max() > limit


def test_a_plan_that_draws_the_pool_under_its_lowest_level_says_so(dam):
    dam, inflow = dam.with_settings(lowest_level=146), by_time([900] * 72)
    drained = dam.whatif(RISING, inflow=inflow, outflow=[2000])
    assert numbers(said(drained, "plan-under-lowest")) == pytest.approx([drained.steps.level.min(), 146], abs=0.006)
    assert not said(dam.whatif(RISING, inflow=inflow, outflow=[900]), "plan-under-lowest")


def test_a_gate_that_fails_takes_its_share_from_every_plan(dam):
    start, gates = RISING.to_pydatetime(), SETTINGS["gate_count"]
    storm = Scenario(start.date(), inflow=(5000.0,) * 4, step=1, time=start, gates=(gates,), keep_under=150)
    sound, failing = (all_trials(dam, replace(storm, gate_fails_after=hours)).outcomes for hours in (None, 2))
    for name in (HOLD, "Your own plan", "Follow the advice"):
        assert failing[name].outlook.outflow[:2] == pytest.approx(sound[name].outlook.outflow[:2])
    assert failing[HOLD].outlook.outflow[2] < 0.9 * sound[HOLD].outlook.outflow[2]
    assert len(failing) == 4 and all(outcome.gates[2:].max() < gates for outcome in failing.values())


def test_no_level_is_shown_above_the_top_of_the_dam(dam):
    for gates in (0, dam.advise(RISING).gates_now):
        found = dam.whatif(RISING, inflow=[30_000] * 3, gates=[gates] * 3)
        assert found.steps.level_high.max() == SETTINGS["danger_level"] + 5 and "overtops" in codes(found)


def test_the_members_of_a_forecast_are_kept(dam):
    members = pd.DataFrame({"dry": by_time([0] * 12), "wet": by_time([12] * 12)})
    spread, mean = (dam.whatif(RISING, forecast=rain, outflow=[900]).steps for rain in (members, members.mean(axis=1)))
    assert spread.rain.tolist() == mean.rain.tolist() == [6] * 12
    assert spread.level_low.iloc[-1] < mean.level_low.iloc[-1]


def test_the_example_storm_does_not_end_a_flood_that_is_on():
    rows = until(RISING + 6 * HOUR).drop(columns="rainfall")
    dam = dam_of(rows)
    assert storms.offer(dam, rows.time.iloc[-1]).example.inflow[0] >= dam.advise().inflow_now - 1


def test_a_past_flood_is_offered_by_the_hour_with_its_peak(dam):
    floods = storms.offer(dam, dam.record.last_day).storms.values()
    assert {storm.step for storm in floods} == {1}
    assert max(max(storm.inflow) for storm in floods) == pytest.approx(readings().inflow.max(), rel=0.1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rain": by_time([1, 2]).shift(-5, HOUR)}, "not after the reading"),
        ({"rain": by_time([1, np.nan, 2])}, "05:00:00 is blank"),
        ({"rain": by_time([1, -2])}, "05:00:00"),
        ({"rain": by_time([1, 2])[::-1]}, "must rise"),
        ({"rain": by_time([1] * 400)}, "1 to 14"),
        ({"rain": [1], "outflow": by_time([1, -2])}, "0 or more"),
        ({"rain": [1], "gates": by_time([1, 2.5])}, "whole numbers"),
        ({"rain": [1], "opening": [400]}, "lifts add up to"),
        ({"rain": [1], "gate_fails_after": 30}, "under 24"),
        ({"rain": [1], "date": "2031-01-01 10:00"}, "no readings for"),
    ],
)
def test_a_bad_storm_or_plan_by_time_is_refused(dam, arguments, cause):
    with pytest.raises(InputError, match=cause):
        dam.whatif(**{"date": RISING} | arguments)


def test_the_command_keeps_the_time(damcbr, tmp_path):
    readings()[-200:].to_csv(file := tmp_path / "hours.csv", index=False)
    done = damcbr("whatif", file, "--date", f"{RISING:%Y-%m-%d %H:%M}", "--inflow", "900", "--outflow", "800", "--json")
    assert json.loads(done.stdout)["steps"][0]["time"] == (RISING + HOUR).isoformat()


def test_a_bay_that_was_learned_at_middle_heads_obeys_the_weir_law():
    head = 5 + np.sin(np.arange(400) / 20)
    rows = pd.DataFrame({"time": pd.date_range("2024-06-01", periods=400, freq="h"), "water_level": 100 + head})
    spill = 2.1 * 12 * head**1.5
    bay = open_dam(rows.assign(gates=1, gate_opening=10, spill=spill, outflow=spill), crest_level=100, pool_area=5)
    assert [bay.discharge(level, [10]) for level in (99, 101, 108)] == pytest.approx([0, 25, 570], rel=0.02)


def test_a_gate_of_known_size_discharges_by_its_lift():
    sized = dam_of(until()[-50:], gate_width=12, gate_coefficient=2.1, gate_height=8)
    level, shut = SETTINGS["crest_level"] + 4, [0] * (SETTINGS["gate_count"] - 2)
    assert sized.discharge(level, [8, 3, *shut]) == pytest.approx(2.1 * 12 * (8 + 8 - 1))
    assert sized.discharge(level, [0, 0, *shut]) == 0
    with pytest.raises(InputError, match="cannot show what a lift passes"):
        open_dam(until()[-50:][["time", "water_level"]].assign(gates=2)).discharge(level, [1])


def test_holding_at_ban_ve_keeps_the_flow_of_gates_that_are_slightly_open(reference_data):
    entered = {"danger_level": 200, "gate_count": 6, "gate_discharge": 1000, "pool_area": 43}
    dam, start = open_dam(reference_data / "hourly" / "ban_ve.csv", **entered), datetime(2025, 7, 29, 5, 45)
    held = scenarios.quick_trials(dam, Scenario(start.date(), inflow=(2500.0, 2000.0), time=start)).outcomes[HOLD]
    read = real(reference_data, "ban_ve").set_index("time").loc[start]
    gained = 24 * 0.0036 * (2500 + 2000 - 2 * read.outflow) / entered["pool_area"]
    assert held.outlook.outflow == pytest.approx(read.outflow)
    assert held.outlook.level[-1] == pytest.approx(read.water_level + gained, abs=0.05)
