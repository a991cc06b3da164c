"""The advice that holds the danger level, through the library and the command."""

import gc
import json
import weakref
from functools import cache

import numpy as np
import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.survey import Question
from damcbr.dam.history.forecasts import Forecast
from damcbr.dam.simulation import GATE_DISCHARGE, POOL_AREA, simulate, simulate_forecasts
from damcbr.notices import Code
from tests.dam.advising import codes, last, said
from tests.records import with_days

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
STORM = [150, 180, 90, 0, 0]
METRE = POOL_AREA / 0.0864  # days of 1 m³/s


@cache
def calm_record():
    """Ends on a quiet day, with the gates shut and the pool near 29 m."""
    days = simulate(1500, seed=1, flows=True).set_index("date")
    is_calm = (days.gates.rolling(10).max() == 0) & days.water_level.between(28.8, 29.1)
    return days[: days.index[is_calm & (days.water_level.diff().abs() < 0.02)][-1]]


def gated(**settings):
    return open_dam(calm_record(), **{"danger_level": 29.6} | settings)


def by_flow(**settings):
    days = calm_record().drop(columns=["gates", "gate_opening", "spill"])
    return open_dam(days, **{"danger_level": 29.6} | settings)


def bare(**settings):
    """Nothing shows what a gate does."""
    days = calm_record().drop(columns=["gate_opening", "inflow", "outflow", "spill"])
    return open_dam(days, **{"danger_level": 29.6} | settings)


def test_a_forecast_storm_opens_gates_before_the_level_rises():
    dry, wet = (gated(gate_count=20).advise(forecast=rain) for rain in ([0] * 5, STORM))
    assert (dry.gates, dry.alarm, dry.decided_by, dry.chance_of_danger) == (0, False, "vote", 0)
    assert wet.gates > 0 and wet.alarm and wet.decided_by == "water" and wet.chance_of_danger > 0.3
    assert (wet.voted, wet.shares) == (dry.voted, dry.shares)
    assert wet.spill == pytest.approx(GATE_DISCHARGE * wet.gates, rel=0.02)
    assert wet.gate_opening == pytest.approx(0.5 * wet.gates, rel=0.02)
    assert wet.outflow == pytest.approx(wet.spill + wet.outflow_now, rel=0.02)
    assert (wet.outlook.level < wet.outlook.held_level).all()
    assert wet.outlook.rain.tolist() == STORM


def test_a_days_inflow_forecast_is_not_discounted_for_a_river_that_is_still_low():
    assert by_flow().advise(inflow_forecast=[500]).schedule.inflow[0] > 400


def test_each_choice_has_its_share_and_its_chance():
    advice = gated(gate_count=20).advise(forecast=STORM)
    choices = advice.choices.set_index("gates")
    assert choices.share.sum() == pytest.approx(1)
    assert choices.chance_of_danger.is_monotonic_decreasing and choices.outflow.is_monotonic_increasing
    assert choices.chance_of_danger[0] == advice.chance_of_danger > choices.chance_of_danger[advice.gates]


def test_the_release_is_the_least_that_holds_a_known_flood():
    """With no doubt about the inflow, the answer can be worked out by hand."""
    room = (29.6 - calm_record().water_level.iloc[-1]) * METRE
    flood = Forecast(inflow=[20, 150, 100, 10, 5], certain=True)
    assert last(by_flow().record, forecast=flood).outflow == pytest.approx((270 - room) / 3, rel=0.05)
    other = calm_record().outflow.iloc[-1]
    assert last(gated().record, forecast=flood).gates == pytest.approx(
        ((270 - room) / 3 - other) / GATE_DISCHARGE, abs=1
    )


def test_with_no_danger_level_the_alarm_stands_but_no_water_is_released():
    advice = gated(danger_level=None).advise(forecast=[250, 250, 250])
    assert (advice.gates, advice.alarm) == (0, True)
    assert advice.alarm_level == calm_record().water_level.max()
    assert {Code.RECORD_LIKELY, Code.NO_DANGER_LEVEL} <= set(codes(advice))


def test_a_small_storm_at_a_full_pool_is_met_with_a_flow_that_the_river_knows():
    level = calm_record().water_level.iloc[-1]
    advice = by_flow(danger_level=level + 0.01, accepted_risk=0.01).advise(forecast=[40, 0, 0, 0, 0])
    assert advice.outflow_now < advice.outflow <= calm_record().outflow.quantile(0.995)


def test_above_the_danger_level_the_release_brings_it_down():
    advice = by_flow(danger_level=calm_record().water_level.iloc[-1] - 0.5).advise(forecast=[0] * 5)
    assert advice.alarm and advice.outlook.level.iloc[-1] < advice.level - 0.4


@pytest.mark.parametrize("dam", [gated, by_flow])
def test_the_safe_flow_holds_while_it_will_do_and_then_gives_way(dam):
    far, near = {"inflow_forecast": [5, 5, 5, 300, 5]}, {"inflow_forecast": [300, 100, 5, 5, 5]}
    safe = 0.6 * dam().advise(**near).outflow
    early, late = (dam(safe_flow=safe).advise(**flood) for flood in (far, near))
    assert early.outflow <= safe and Code.OVER_SAFE_FLOW not in codes(early)
    assert late.outflow > safe and Code.OVER_SAFE_FLOW in codes(late)


def test_less_accepted_risk_releases_more():
    flood = {"inflow_forecast": [90, 90, 10, 5, 5]}
    careful, usual, bold = (by_flow(accepted_risk=risk).advise(**flood).outflow for risk in ("2%", 0.1, 0.4))
    assert careful > usual > bold
    with pytest.raises(InputError, match="from 1% to 50%, written as 10%"):
        gated(accepted_risk=10)


def test_the_rules_and_the_outlets_overrule_the_water_in_view():
    flood = {"inflow_forecast": [200, 200, 100]}
    stepped, narrow = gated(largest_step=2).advise(**flood), by_flow(outlet_capacity=50).advise(**flood)
    assert (stepped.gates, stepped.decided_by, narrow.outflow, narrow.decided_by) == (2, "rule", 50, "rule")
    assert Code.RISK_REMAINS in codes(stepped) and Code.SHORT_OF_NEED in codes(narrow)
    assert gated(settings_in_use=[0, 2, 4, 6], gate_count=6).advise(forecast=STORM).gates in (2, 4, 6)


def test_where_the_gates_effect_is_unknown_the_advice_is_one_step_and_says_so():
    advice = bare().advise(forecast=[200, 200, 100])
    assert (advice.gates, advice.alarm, advice.outflow) == (2, True, None)
    assert {Code.ONE_STEP_FOR_WATER, Code.GATES_EFFECT_UNKNOWN} <= set(codes(advice))
    assert advice.choices.set_index("gates").chance_of_danger.dropna().index.tolist() == [0]
    assert bare(gate_discharge=GATE_DISCHARGE, pool_area=POOL_AREA).advise(forecast=[300, 300, 100]).gates > 2


@pytest.mark.parametrize(("days_open", "curve", "gates"), [(10, 29.3, 1), (5, 29.3, 2), (10, 28, 2)])
def test_with_no_balance_a_release_ends_once_it_takes_water_from_before_the_flood(days_open, curve, gates):
    calm = calm_record().filter(["water_level", "rainfall", "gates"])[-200:]
    levels = calm.water_level[-20:].min() + 0.25 - 0.05 * np.arange(days_open)
    dates = pd.date_range(calm.index[-1], periods=days_open + 1, name="date")[1:]
    days = pd.concat([calm, pd.DataFrame({"water_level": levels, "rainfall": 0.0, "gates": 2}, dates)])
    advice = open_dam(days, danger_level=33, rule_curve=f"01-01:{curve}").advise()
    assert (advice.voted, advice.gates) == (2, gates)
    assert advice.reason.startswith("To keep the water") == (gates < 2)


def test_a_flood_lived_on_the_advice_is_held_and_its_water_is_kept():
    days = calm_record().drop(columns=["gates", "gate_opening", "spill"])
    flood, start = [5, 20, 90, 140, 70, 30, 15, 8, 5, 4, 3, 3], days.water_level.iloc[-1]
    for lead, inflow in enumerate(flood):
        advice = open_dam(days, danger_level=start + 1).advise(inflow_forecast=[*flood, 3, 3, 3, 3][lead : lead + 5])
        level = days.water_level.iloc[-1] + (inflow - advice.outflow) / METRE
        row = {"water_level": level, "inflow": inflow, "outflow": advice.outflow}
        days = pd.concat([days, pd.DataFrame(row, [days.index[-1] + pd.Timedelta(days=1)])])
    lived = days[-len(flood) :]
    assert start + 0.4 < lived.water_level.iloc[-1] and lived.water_level.max() < start + 1
    assert lived.outflow.max() < 0.7 * max(flood) and lived.outflow.iloc[-1] < 10


@pytest.fixture(scope="module", params=["gated", "by_flow", "bare", "dams/magat", "dams/tuyen_quang", "flows/ponmudi"])
def near_danger(request):
    """A dam whose danger level is often near."""
    if "/" in request.param:
        dam = open_dam(request.getfixturevalue("reference_data") / f"{request.param}.csv")
    else:
        dam = {"gated": gated, "by_flow": by_flow, "bare": bare}[request.param]()
    days = dam.record.days
    return dam.with_settings(danger_level=days.level.quantile(0.95), safe_flow=np.fmax(days.inflow.quantile(0.9), 20))


def high_days(dam, count):
    level = dam.record.days.level[-700:]
    return level[level > level.quantile(0.6)].sample(count, random_state=0).index


def test_the_advice_never_falls_as_the_forecast_rises(near_danger):
    adviser, sizes = near_danger.adviser(), np.linspace(0, 1, 6) ** 2
    for day in high_days(near_danger, 3):
        row = near_danger.record.last_rows(np.array([near_danger.record.position(day.date())]))
        storms = [Forecast(size * np.array([300, 0, 200])) for size in sizes]
        floods = [Forecast(inflow=size**2 * np.array([2000, 5000])) for size in sizes]
        for forecasts in (storms, floods):
            verdicts = [adviser.verdicts(row, Question(forecast=forecast)) for forecast in forecasts]
            release = np.concatenate([np.where(np.isnan(each.outflow), each.gates, each.outflow) for each in verdicts])
            assert (release[1:] >= 0.95 * release[:-1]).all(), (day, release)
            assert (np.diff([int(each.alarm[0]) for each in verdicts]) >= 0).all()


def test_with_the_water_a_day_alone_equals_the_backtest(near_danger):
    backtest, record = near_danger.backtest(), near_danger.record
    assert not ((backtest.status == "ok") & (backtest.alarm | backtest.watch)).any()
    for day in high_days(near_danger, 4):
        advice = near_danger.with_record(with_days(record, record.readings.days[:day])).advise(day)
        whole = backtest.loc[day]
        assert (advice.status, advice.alarm) == (whole.status, whole.alarm)
        assert (advice.gates or 0) == np.nan_to_num(backtest.recommended.astype(float)[day])
        assert np.array(advice.outflow, float) == pytest.approx(whole.outflow, nan_ok=True)


def test_recording_the_advised_move_does_not_raise_the_advice(damcbr, tmp_path):
    calm_record().to_csv(tmp_path / "river.csv")
    damcbr("import", "dam.damcbr", "river.csv")
    damcbr("settings", "dam.damcbr", "danger_level=29.6")
    ask = ("advise", "dam.damcbr", "--forecast", "150,180,90", "--json")
    first = json.loads(damcbr(*ask).stdout)
    damcbr("record", "dam.damcbr", "--date", first["date"], "--gates", first["gates"])
    again = json.loads(damcbr(*ask).stdout)
    assert again["gates"] == again["gates_now"] == first["gates"] > first["gates_now"]
    assert again["outflow"] == first["outflow"] and again["chance_of_danger"] < first["chance_of_danger"]
    assert {"date", "level", "level_low", "level_high"} <= set(first["outlook"][0])


def test_kept_forecasts_count_from_their_day_of_issue(damcbr, tmp_path):
    record, last = calm_record().reset_index(), calm_record().index[-1]
    forecasts = simulate_forecasts(record, 0)
    forecasts.loc[forecasts.issued == last, "rainfall"] = STORM
    record.to_csv(tmp_path / "river.csv", index=False)
    forecasts.to_csv(tmp_path / "forecasts.csv", index=False)
    damcbr("import", "dam.damcbr", "river.csv", "forecasts.csv")
    dam = open_dam(tmp_path / "dam.damcbr", danger_level=29.6)
    before, on_the_day, now = dam.advise(last - pd.Timedelta(days=1)), dam.advise(last), dam.advise()
    assert before.gates == 0 < on_the_day.gates == now.gates
    assert now.outlook.rain.tolist() == STORM
    assert dam.advise(forecast=[0] * 5).gates == 0


@pytest.mark.parametrize(
    ("forecast", "message"),
    [([10, -1], "day 2 of the forecast is -1"), ([0] * 15, "15 days"), ("wet", "not a number"), ([9e9], "Give 0 to")],
)
def test_a_forecast_that_cannot_be_true_is_refused(forecast, message):
    with pytest.raises(InputError, match=message):
        gated().advise(forecast=forecast)


def test_gates_are_not_closed_ahead_of_a_storm_that_the_vote_cannot_see():
    def first_rain_with_a_gate(gates_before):
        dam, changes = gated(), {"gates_before": gates_before}
        day = dam.record.last_day
        return next(rain for rain in range(0, 400, 10) if dam.advise(day, forecast=[rain] * 3, changes=changes).gates)

    assert 0 < first_rain_with_a_gate(2) <= first_rain_with_a_gate(0)


def test_a_stray_count_of_gates_leaves_a_dam_advised_in_flows():
    days = calm_record().drop(columns=["gate_opening", "spill"])
    advice = open_dam(days.assign(gates=days.gates.iloc[-3:])).advise()
    assert advice.gates is None and advice.outflow > 0


def test_the_vote_keeps_no_gates_open_far_below_where_they_ever_were():
    def advised(**settings):
        return gated(**settings).advise(calm_record().index[-1], changes={"level": 27.5, "gates_before": 6})

    weighed, unweighed = advised(), advised(danger_level=None)
    assert weighed.voted == unweighed.gates > weighed.gates == 0
    assert Code.FLOOD_RELEASE_ENDS in codes(weighed)


def test_gates_stay_open_at_a_full_pool_before_more_rain():
    level, day = calm_record().water_level.iloc[-1], calm_record().index[-1]
    dam = gated(danger_level=level + 0.05, accepted_risk=0.01)
    advice = dam.advise(day, forecast=[40, 0, 0], changes={"gates_before": 6, "rise": -0.01})
    chances = advice.choices.set_index("gates").chance_of_danger
    assert advice.voted <= advice.gates and chances[advice.gates] < chances[0]


def test_the_risk_that_the_advice_leaves_is_given():
    flood = {"inflow_forecast": [200, 200, 100]}
    stuck, free = gated(outlet_capacity=30).advise(**flood), gated().advise(inflow_forecast=[30, 100, 150, 30, 5])
    assert stuck.gates > 0 and Code.RISK_REMAINS in codes(stuck)
    assert free.gates > 0 and Code.RISK_REMAINS not in codes(free)


def test_a_forecast_that_does_not_count_is_never_taken_in_silence():
    unread = calm_record().assign(water_level=calm_record().water_level[:-1])
    assert Code.NO_OUTLOOK in codes(open_dam(unread, danger_level=29.6).advise(forecast=STORM))
    assert Code.INFLOW_FORECAST_IDLE in codes(bare().advise(inflow_forecast=[900]))
    assert Code.FORECAST_CUT_SHORT in codes(gated().advise(forecast=[0] * 5 + [400]))
    assert Code.FORECAST_CUT_SHORT not in codes(gated().advise(forecast=[*STORM, 0]))


def test_a_storm_that_the_outlook_cannot_weigh_is_not_ok():
    dam = open_dam(calm_record().filter(regex="^(?!rain)"), danger_level=31)
    day = dam.backtest().query("status == 'ok'").index[-1]
    assert [dam.advise(day, forecast=[rain] * 2).status for rain in (0, 300)] == ["ok", "caution"]


def test_an_increase_is_not_called_unlikely_beside_advice_to_open():
    dam = gated()
    backtest = dam.backtest()
    for_more = 1 - backtest.p_0
    day = backtest.index[(for_more > 0.05) & ~backtest.watch & ~backtest.alarm & (backtest.recommended == 0)][-1]
    assert Code.UNSETTLED in codes(dam.advise(day))
    assert Code.UNSETTLED not in codes(dam.advise(day, forecast=[200, 200]))


def test_a_dam_with_no_gates_is_not_asked_about_them():
    advice = open_dam(calm_record()[["water_level", "outflow"]], danger_level=28).advise()
    assert Code.POOL_UNKNOWN in codes(advice) and not said(advice, "gate")


def test_an_area_in_square_metres_is_refused():
    with pytest.raises(InputError, match="in km², and not in m²"):
        bare(pool_area=13_300_000)


def test_the_gates_of_a_flood_close_as_it_passes():
    days, gates = calm_record()[["water_level", "inflow", "outflow", "gates"]], []
    flood, start = [20, 90, 140, 70, 30, 10, 5, 3, 3], days.water_level.iloc[-1]
    settings = {"danger_level": start + 1, "gate_discharge": GATE_DISCHARGE, "gate_count": 14}
    for lead, inflow in enumerate(flood):
        day, ahead = days.index[-1], [*flood, 3, 3, 3, 3][lead : lead + 5]
        advice = open_dam(days, **settings).advise(day, inflow_forecast=ahead)
        gates.append(advice.gates)
        level = days.water_level.iloc[-1] + (inflow - advice.outflow) / METRE
        row = {"water_level": level, "inflow": inflow, "outflow": advice.outflow}
        days = pd.concat([days, pd.DataFrame(row, [day + pd.Timedelta(days=1)])])
        days.loc[day, "gates"] = advice.gates
    assert max(gates) > 4 and gates[-1] <= advice.voted <= 2
    assert start < days.water_level.iloc[-1] and days.water_level[-len(flood) :].max() < start + 1


@pytest.mark.parametrize(
    ("dam", "limit"), [(gated, {"largest_step": 1}), (gated, {"gate_count": 6}), (by_flow, {"outlet_capacity": 60})]
)
def test_outlets_that_could_not_catch_up_are_opened_before_the_flood_is_sure(dam, limit):
    flood = Forecast(inflow=[10, 30, 100, 20], certain=True)
    free, limited = (last(dam(**settings).record, forecast=flood) for settings in ({}, limit))
    assert limited.schedule.outflow.max() <= free.schedule.outflow.max() * 1.3
    assert limited.outflow >= free.outflow or limited.decided_by == "rule"


@pytest.mark.parametrize("name", ["magat", "ambuklao", "ponmudi"])
def test_the_band_after_a_week_with_no_balance_holds_most_levels(reference_data, name):
    days = pd.read_csv(reference_data / "dams" / f"{name}.csv")[["date", "water_level", "rainfall", "gates"]]
    is_usable = (days.gates.rolling(8).max() == 0) & days.water_level.rolling(8).sum().notna()
    rows, held = days.index[is_usable], []
    for row in rows[:: len(rows) // 25]:
        tomorrow = open_dam(days[row - 7 : row]).advise().outlook.iloc[0]
        held.append(tomorrow.level_low <= days.water_level[row] <= tomorrow.level_high)
    assert np.mean(held) > 0.6


def test_gates_of_unknown_effect_are_not_added_to_while_they_lower_the_level():
    record = bare(danger_level=calm_record().water_level.iloc[-1] - 0.5).record
    days = record.days.copy()
    days.loc[days.index[-2], ["level", "gates"]] = days.level.iloc[-1] + 0.05, 4
    dry, wet = (last(with_days(record, days), forecast=Forecast(rain)) for rain in ([0], STORM))
    assert (dry.gates, wet.gates) == (4, 6)


def test_a_mornings_fits_are_freed_without_waiting_for_a_collection():
    """A replay of every flood advises on thousands of mornings."""
    gc.disable()
    try:
        adviser = Adviser(gated().record)
        adviser.judge_one(-1)
        fits = [weakref.ref(each) for each in (adviser.record.water, adviser.voter)]
        del adviser
        assert [fit() for fit in fits] == [None, None]
    finally:
        gc.enable()


@pytest.mark.parametrize("changed_row", [-2, -400])
def test_a_fit_is_borrowed_only_from_a_record_with_the_same_past(changed_row):
    record = gated().record
    days = record.days.copy()
    days.iloc[changed_row, days.columns.get_loc("inflow")] += 200
    alone = with_days(record, days)
    last(record)
    borrowing = with_days(record, days).following(record)
    assert bool(borrowing.water.fits) == (changed_row == -2)
    assert last(borrowing).schedule.equals(last(alone).schedule)


@pytest.mark.parametrize(
    ("settings", "step", "code"),
    [
        ({}, "water", Code.RAISED_BY_WATER),
        ({"danger_level": None}, "vote", Code.NO_DANGER_LEVEL),
        ({"at_least": ((28, 12),), "gate_count": 12}, "rule", Code.SET_BY_RULE),
        ({"largest_step": 1}, "rule", Code.SHORT_OF_NEED),
        ({"gate_count": 1}, "rule", Code.SHORT_OF_NEED),
        ({"at_least": ((28, 4),), "at_most": ((31, 1),)}, "rule", Code.RULES_CONFLICT),
    ],
)
def test_each_step_overrules_those_before_it(settings, step, code):
    advice = gated(**settings).advise(inflow_forecast=[60, 120, 100, 20])
    assert advice.decided_by == step and code in codes(advice)
    assert advice.voted == 0


def test_with_no_opening_on_record_the_water_gives_a_number():
    days = calm_record()[["water_level", "inflow"]][-50:].assign(gates=0)
    dam = open_dam(days, danger_level=29.6, gate_count=6, gate_discharge=GATE_DISCHARGE, pool_area=POOL_AREA)
    assert dam.advise(inflow_forecast=[100, 100]).gates > 0


def test_the_dams_rules_in_gates_leave_an_outflow_alone():
    flood = {"inflow_forecast": [60, 120, 100, 20]}
    assert by_flow(largest_step=1).advise(**flood).outflow == by_flow().advise(**flood).outflow > 20


@pytest.mark.parametrize("flows", [True, False], ids=["flows recorded", "net of the turbines"])
def test_a_typhoon_on_a_low_river_brings_a_flood(flows):
    dam = open_dam(simulate(731, seed=4, flows=flows, start="2019-01-01"), gate_discharge=10, pool_area=POOL_AREA)
    advice = dam.advise(forecast=[300, 200])
    assert advice.inflow_now < 2 and advice.schedule.inflow[:2].min() > 100
