"""The advice for now, as readings and moves come in through a night of flood."""

from datetime import datetime, time, timedelta

import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.intake import readings
from damcbr.app.project import settings
from damcbr.app.shift.release_flows import expected_outflow
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.simulation import GATE_DISCHARGE
from damcbr.notices import Code
from tests.dam.advising import codes
from tests.dam.test_holding import METRE, calm_record
from tests.desk import Desk

LAST = calm_record().index[-1].date()
START = calm_record().water_level.iloc[-1]


def desk_of(folder, days, **rules):
    desk = Desk(folder)
    desk.bring(days.to_csv())
    settings.change_settings(desk.dam, rules, "night shift")
    return desk


@pytest.fixture
def by_flow(tmp_path):
    return desk_of(tmp_path, calm_record().drop(columns=["gates", "gate_opening", "spill"]), danger_level=START + 1)


@pytest.fixture
def gated(tmp_path):
    return desk_of(tmp_path, calm_record(), danger_level=START + 1, gate_count=6)


def moment(hour):
    """Hours count from the start of the day after the record."""
    at = datetime.combine(LAST, time()) + timedelta(days=1, hours=hour)
    return at.date(), at.time()


def read(desk, hour, above, **others):
    readings.type_reading(desk.dam, *moment(hour), {"level": START + above, **others}, "night", despite_doubts=True)
    return desk.dam.advise()


def move(desk, hour, **amounts):
    desk.dam.record_move(*moment(hour), reason="flood", operator="night", despite_doubts=True, **amounts)
    return desk.dam.advise()


def forecast(desk, rain):
    days = pd.date_range(LAST, periods=len(rain) + 1)[1:]
    desk.bring(pd.DataFrame({"issued": LAST, "date": days, "rainfall": rain}).to_csv(index=False))


@pytest.mark.parametrize("kind", ["by_flow", "gated"])
def test_a_steady_rise_is_not_forgotten_at_midnight(request, kind):
    desk = request.getfixturevalue(kind)
    _, _, before, after = (read(desk, hour, 0.03 * (hour - 8)) for hour in (8, 19, 23, 27))
    assert [before.inflow_now, after.inflow_now] == pytest.approx([0.72 * METRE] * 2, rel=0.1)
    assert before.alarm and after.alarm and after.outflow >= before.outflow and after.outflow > 10 * after.outflow_now
    assert after.chance_of_danger >= before.chance_of_danger > 2 * desk.dam.settings.accepted_risk
    assert after.rise == pytest.approx(0.03 * 19)


def test_the_present_inflow_is_the_rise_and_what_was_released_meanwhile(by_flow):
    read(by_flow, 8, 0)
    read(by_flow, 10, 0.08)
    held = by_flow.dam.advise().outflow_now
    move(by_flow, 11, outflow=100)
    assert read(by_flow, 12, 0.14).inflow_now == pytest.approx(0.06 * 12 * METRE + (held + 100) / 2, rel=0.2)


def test_a_ripple_on_the_gauge_is_no_flood(gated):
    read(gated, 8, 0)
    settings.change_settings(gated.dam, {"danger_level": START + 0.3}, "night shift")
    assert read(gated, 9, 0.04).gates == read(gated, 10, 0.2).gates == 0 < read(gated, 11, 0.28).gates


def test_a_level_that_would_pass_tonight_is_held_whatever_tomorrow_brings(by_flow):
    read(by_flow, 6, 0.61)
    read(by_flow, 8, 0.8)
    read(by_flow, 10, 0.99)
    advice, coming = by_flow.dam.advise(inflow_forecast=[5] * 5), by_flow.dam.advise().inflow_now
    assert coming > 250 and 0.5 * coming < advice.outflow < 1.2 * coming
    assert advice.chance_of_danger == 1
    assert move(by_flow, 10.2, outflow=coming / 2).chance_of_danger == 1


def test_the_advice_never_falls_as_the_nights_level_rises(gated):
    read(gated, 8, 0)
    advised = []
    for above in (0, 0.1, 0.2, 0.4, 0.99, 1.01, 1.2):
        read(gated, 11, 0.75 * above)  # so that the jump is borne out
        advised.append(read(gated, 12, above).outflow)
    assert advised == sorted(advised) and advised[0] < advised[-1]


def test_what_is_left_of_todays_forecast_counts(gated):
    forecast(gated, [120, 10, 0, 0, 0, 0])
    at_night = read(gated, 6, 0)
    assert at_night.outlook.rain[0] == pytest.approx(120 * 18 / 24 + 10 * 6 / 24)


def test_gates_that_are_raised_too_little_are_to_be_opened_wider(gated):
    read(gated, 8, 0.5)
    read(gated, 10, 0.7)
    flood = read(gated, 12, 0.9)
    assert flood.gates == 6 and flood.outflow > 5 * GATE_DISCHARGE
    narrow = move(gated, 12.5, gates=6, opening=0.6)
    assert narrow.outflow_now == pytest.approx(expected_outflow(gated.dam, narrow.date, StatedRelease(opening=0.6)))
    assert narrow.outflow == pytest.approx(flood.outflow, rel=0.02) and narrow.outflow > 3 * narrow.outflow_now
    assert narrow.wider
    assert Code.WARN_DOWNSTREAM in codes(narrow)
    assert narrow.choices.query("gates == 6").outflow.tolist() == [narrow.outflow_now, narrow.outflow]
    wide = move(gated, 13, **vars(narrow.amounts))
    assert not wide.wider and wide.outflow_now == pytest.approx(narrow.outflow, rel=0.02)


def test_a_recorded_opening_holds_through_later_readings(gated):
    read(gated, 8, 0)
    flows = [move(gated, 9, gates=2, opening=3).outflow_now]
    flows += [read(gated, hour, -0.01).outflow_now for hour in (20, 30, 55)]
    assert flows == pytest.approx([6 * GATE_DISCHARGE + calm_record().outflow.iloc[-1]] * 4, rel=0.1)


def test_gates_that_join_others_pass_as_much_as_those(gated):
    read(gated, 8, 0, gates=2, gate_opening=1)
    move(gated, 9, gates=4)
    assert read(gated, 12, 0).outflow_now == pytest.approx(4 * GATE_DISCHARGE, rel=0.1)


def test_gates_that_are_worked_whole_are_raised_no_further_than_is_usual(tmp_path):
    days = calm_record().copy()
    once = days.index[days.gates == 2][-1]
    days.loc[once, "gate_opening"] = 2  # twice the usual lift
    advice = desk_of(tmp_path, days, danger_level=START + 0.3, gate_count=6).dam.advise(inflow_forecast=[900] * 3)
    assert (advice.gates, advice.wider) == (6, False) and advice.gate_opening == pytest.approx(3, rel=0.02)
    assert advice.headline == "Open 6 gates" and Code.SHORT_OF_NEED in codes(advice)
    assert Code.SET_BY_RULE not in codes(advice)


def test_a_real_flood_is_the_same_just_before_midnight_and_just_after(reference_data):
    days = pd.read_csv(reference_data / "dams/tuyen_quang.csv").query("date <= '2024-09-08'")
    times = pd.to_datetime(["2024-09-08 20:50", "2024-09-08 23:50", "2024-09-09 00:10"])
    nights = (
        pd.DataFrame({"date": (times - earlier).strftime("%F %R"), "water_level": [117.7, 118.1, 118.145]})
        for earlier in pd.to_timedelta([20, 0], "min")
    )
    before, after = (open_dam(pd.concat([days, night]), danger_level=120).advise() for night in nights)
    assert abs(before.gates - after.gates) <= 1 and after.outflow == pytest.approx(before.outflow, rel=0.15)
    assert before.alarm and after.alarm
    assert after.chance_of_danger == pytest.approx(before.chance_of_danger, abs=0.06)


def test_a_loggers_reading_at_midnight_has_its_time(gated):
    for hour in (21, 22, 23, 24):
        read(gated, hour, 0.1 * (hour - 21))
    advice = gated.dam.advise()
    assert (advice.time.time(), advice.present_rise) == (time(0), pytest.approx(2.4, rel=1e-4))


@pytest.mark.parametrize("kind", ["by_flow", "gated"])
def test_in_a_flood_the_last_outflow_that_was_read_is_the_one_now(request, kind):
    desk, gates = request.getfixturevalue(kind), {"gates": 4} if kind == "gated" else {}
    for hour, outflow in ((10, 2), (20, 2), (25, 2), (28, 30)):
        read(desk, hour, 0, outflow=outflow)
    assert read(desk, 31, 0, outflow=90, **gates).outflow_now == pytest.approx(90)


def test_to_record_that_the_gates_are_kept_keeps_their_opening(gated):
    read(gated, 8, 0, gates=2, gate_opening=1, spill=25)
    advices = [move(gated, 9, gates=4, opening=5), move(gated, 10, gates=4), read(gated, 11, 0), read(gated, 26, 0)]
    assert [advice.gate_opening_now for advice in advices] == [5] * 4
    assert [advice.outflow_now for advice in advices] == pytest.approx([advices[0].outflow_now] * 4, rel=0.02)
