"""What-if through the library."""

from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damcbr import InputError, open_dam
from damcbr.app.intake import imports
from damcbr.app.studies import storms
from damcbr.dam.studies.scenario import Scenario
from tests.results import all_trials
from tests.rivers import DAY, GATES_ONLY, RIVER, SLOPING

STAGES = {"alert_level": 29.1, "danger_level": 29.6}
LEVELS = ["level", "level_low", "level_high"]
HAIR = 1e-9


@cache
def dam(kind="gates"):
    if kind == "gates":
        return open_dam(RIVER, gate_count=6, **STAGES)
    return open_dam(SLOPING if kind == "flows" else GATES_ONLY)


def codes(result):
    return {notice["code"] for notice in result.notices}


def lists(most, kind=st.floats):
    return st.lists(kind(0, most), min_size=4, max_size=4).map(np.array)


@settings(max_examples=20)
@given(lists(150), lists(60), lists(3, st.integers), lists(3, st.integers), st.sampled_from(["rain", "forecast"]))
def test_more_rain_never_lowers_a_level_and_more_gates_never_raise_one(rain, more_rain, gates, more_gates, water):
    def levels(amounts, plan):
        return dam().whatif(DAY, gates=plan, **{water: amounts}).days[LEVELS].to_numpy()

    base = levels(rain, gates)
    assert (levels(rain + more_rain, gates) >= base - HAIR).all()
    assert (levels(rain, gates + more_gates) <= base + HAIR).all()
    assert (levels(rain, 0 * gates) >= base - HAIR).all()


@settings(max_examples=20)
@given(lists(150), lists(30), lists(30))
def test_the_pool_keeps_what_comes_in_less_what_goes_out(inflow, outflow, more):
    by_area = dam().with_settings(pool_area=10)
    days = by_area.whatif(DAY, inflow=inflow, outflow=outflow).days
    gained = (days.level - by_area.readings.water_level[DAY]) * 10 / 0.0864
    assert gained.to_numpy() == pytest.approx((inflow - outflow).cumsum(), abs=1e-4)
    assert (by_area.whatif(DAY, inflow=inflow, outflow=outflow + more).days.level <= days.level + HAIR).all()


def test_nothing_flows_below_the_crest():
    days = dam().with_settings(crest_level=29.0, gate_discharge=500).whatif(DAY, inflow=[2] * 3, gates=[6] * 3).days
    assert days.level.to_numpy() == pytest.approx(29.0, abs=0.02)


@pytest.mark.parametrize("plan", [{"gates": [1, 5, 3]}, {"opening": [1, 2, 2]}, {"keep_under": 29.8}])
def test_a_datum_changes_nothing(plan):
    raised = open_dam(RIVER.assign(water_level=RIVER.water_level + 500), gate_count=6)
    here = dam().whatif(DAY, rain=[60, 40, 0], **plan).days
    plan = {name: value + 500 if name == "keep_under" else value for name, value in plan.items()}
    assert (raised.whatif(DAY, rain=[60, 40, 0], **plan).days.level - 500).tolist() == pytest.approx(
        here.level.tolist()
    )


def test_a_storm_knows_nothing_after_its_first_day():
    cut = open_dam(RIVER[RIVER.date <= DAY], gate_count=6, **STAGES)
    assert cut.whatif(forecast=[40, 50, 10]).as_json() == dam().whatif(DAY, forecast=[40, 50, 10]).as_json()


@pytest.mark.parametrize("kind", ["gates", "flows"])
def test_following_the_advice_starts_with_the_advice_for_now(kind):
    table = RIVER if kind == "gates" else SLOPING
    name, rain = "gates" if kind == "gates" else "outflow", [0, 150, 90, 0]
    now = open_dam(table[table.date <= DAY], danger_level=dam(kind).readings.water_level[DAY] + 0.5)
    now = now.with_settings(gate_count=6) if kind == "gates" else now
    unannounced, foreseen = (now.whatif(**{water: rain}).days[name].iloc[0] for water in ("rain", "forecast"))
    assert unannounced == pytest.approx(getattr(now.advise(), name))
    assert unannounced <= foreseen == pytest.approx(getattr(now.advise(forecast=rain), name))
    assert unannounced < foreseen or kind == "gates"  # whole gates can hide the difference


def test_following_the_advice_opens_more_in_a_storm_and_says_where_it_has_no_precedent():
    outcomes = all_trials(dam(), Scenario(date.fromisoformat(DAY), (80, 300, 40, 0))).outcomes
    follow, hold = outcomes["Follow the advice"], outcomes["Hold today's release"]
    assert hold.schedule.values.tolist() == [dam().readings.gates[DAY]] * 4
    assert follow.schedule.values.max() == 6 and follow.outlook.level.max() < hold.outlook.level.max()
    assert "unguided-days" in {notice.code for notice in follow.notices} and not follow.trusted


def test_the_chance_of_each_stage_grows_and_dates_it():
    found = dam().whatif(DAY, forecast=[50, 80, 40, 0], gates=[2] * 4)
    days, stages = found.days, found.stages.set_index("stage")
    assert days.chance_of_danger.is_monotonic_increasing and days.chance_of_warning.isna().all()
    assert (days.chance_of_alert >= days.chance_of_danger).all()
    assert stages.chance["danger"] == days.chance_of_danger.iloc[-1] > 0.5
    assert stages.likely["danger"] == (days.chance_of_danger >= 0.5).idxmax().date()


def test_at_a_dam_with_no_gates_the_least_release_is_an_outflow():
    storm, limit = {"date": DAY, "rain": [60, 80, 20, 0]}, dam("flows").readings.water_level[DAY] + 0.3
    least = dam("flows").whatif(**storm, keep_under=limit)
    assert limit - 0.01 < least.days.level_high.max() <= limit and least.shortfall == 0
    assert dam("flows").whatif(**storm, outflow=0.97 * least.days.outflow).days.level_high.max() > limit
    capacity = round(least.days.outflow.max() / 2)
    best = dam("flows").with_settings(outlet_capacity=capacity).whatif(**storm, keep_under=limit)
    assert best.days.outflow.iloc[0] == pytest.approx(capacity) and "no-plan" in codes(best)
    assert f"fails by {best.days.level_high.max() - limit:.2f} m" in best.warnings[0]


def test_where_the_gates_effect_is_unknown_only_holding_is_worked_out():
    unknown = dam("gates only")
    held = unknown.whatif(DAY, rain=[40, 10])
    assert held.days.gates.tolist() == [unknown.readings.gates[DAY]] * 2 and "gates-effect-unknown" in codes(held)
    for plan in ({"gates": [5, 5]}, {"outflow": [9, 9]}, {"opening": [1, 1]}, {"keep_under": 30}):
        with pytest.raises(InputError, match=r"gate_discharge.*pool_area"):
            unknown.whatif(DAY, rain=[40, 10], **plan)
    entered = unknown.with_settings(gate_discharge=10, pool_area=13.3)
    shut, opened = (entered.whatif(DAY, rain=[40], gates=[gates]).days.level.iloc[0] for gates in (0, 5))
    assert shut - opened == pytest.approx(5 * 10 * 0.0864 / 13.3)


def test_unknown_gates_stay_unknown():
    found = open_dam(GATES_ONLY.drop(columns="gates")).whatif(rain=[5])
    assert found.as_json()["days"][0]["gates"] is None and "gates-unknown" in codes(found)


def test_a_doubtful_level_is_named_and_the_last_good_one_is_the_start():
    table = RIVER[RIVER.date <= DAY].copy()
    table.loc[table.index[-1], "water_level"] += 6
    found = open_dam(table).whatif(inflow=[0], outflow=[0])
    assert found.days.level.iloc[0] == pytest.approx(table.water_level.iloc[-2]) and "level-in-doubt" in codes(found)


def project_with(folder, *tables):
    for number, table in enumerate(tables):
        table.to_csv(file := folder / f"{number}.csv", index=False)
        imports.carry_out(imports.preview(folder / "dam.damcbr", [file]), "day shift")
    return open_dam(folder / "dam.damcbr")


def test_a_kept_forecast_is_offered_then_marked_then_dropped(tmp_path):
    dates = pd.date_range(DAY, periods=8)
    rain = [3, 2, 1, 4, 5, 6, 7]  # one that never fell might be a running total
    project = project_with(tmp_path, RIVER, pd.DataFrame({"issued": DAY, "date": dates[1:], "rainfall": rain}))
    fresh, old = (project.whatif(dates[age], outflow=[0] * (7 - age)) for age in (0, 3))
    assert fresh.days.equals(project.whatif(DAY, forecast=rain, outflow=[0] * 7).days)
    assert old.days.rain.tolist() == [4, 5, 6, 7] and codes(old) - codes(fresh) >= {"old-forecast"}
    names = [next(iter(storms.offer(project, dates[age].date()).storms)).split(" of ")[0] for age in (0, 3, 5)]
    assert names == ["Rain forecast", "Old rain forecast", "Flood"]
    for day in (dates[5], dates[0] - pd.Timedelta(days=1)):
        with pytest.raises(InputError, match="no recent forecast"):
            project.whatif(day)


def test_plans_start_from_a_move_recorded_since_the_reading(tmp_path):
    project = project_with(tmp_path, RIVER[RIVER.date <= DAY])
    project.record_move(DAY, gates=6)
    outcomes = all_trials(open_dam(project.path), Scenario(project.record.last_day, (30,))).outcomes
    assert outcomes["Hold today's release"].schedule.values.tolist() == [6]
    assert outcomes["Follow the advice"].schedule.values.tolist() == [open_dam(project.path).advise().gates]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rain": [-1]}, "negative"),
        ({"forecast": [np.nan]}, "impossible"),
        ({"rain": [1] * 15}, "1 to 14"),
        ({"rain": []}, "1 to 14"),
        ({"rain": [1], "inflow": [1]}, "only one"),
        ({"rain": [1, 2], "outflow": [2]}, "differ in length"),
        ({"rain": [1], "outflow": [-2]}, "0 or more"),
        ({"rain": [1], "outflow": [1e30]}, "impossible"),
        ({"rain": [1], "gates": [-1]}, "0 or more"),
        ({"rain": [1], "gates": [2.5]}, "whole numbers"),
        ({"rain": [1], "gates": [7]}, "the dam has 6"),
        ({"rain": [1], "gates": []}, "a number for each day"),
        ({"rain": [1], "gates": [1], "outflow": [1]}, "one of"),
        ({"rain": [1], "gates": [1], "keep_under": 30}, "one of"),
    ],
)
def test_a_bad_scenario_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        dam().whatif(DAY, **arguments)


def test_shut_gates_pass_the_real_peak_at_magat(reference_data):
    magat = open_dam(reference_data / "dams" / "magat.csv")
    real = magat.readings["2025-11-08":"2025-11-14"]
    shut, five = (magat.whatif("2025-11-07", rain=real.rainfall, gates=[gates] * 7).days.level for gates in (0, 5))
    assert five.max() < real.water_level.max() < shut.max()
