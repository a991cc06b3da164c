"""Moves within a day, and what they mean for the record and the advice for now."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import readings
from damcbr.app.intake.doubts import Doubt
from damcbr.app.project import settings
from damcbr.app.shift import decisions, logbook, move_checks
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.notices import Code
from tests.desk import HEAD, SECOND, Desk

THIRD, FOURTH = date(2020, 3, 3), date(2020, 3, 4)


def move(desk, clock, gates=None, day=THIRD, **others):
    return desk.dam.record_move(day, clock, gates=gates, reason="flood", operator="day shift", **others)


def read(desk, clock, day=THIRD, **values):
    readings.type_reading(desk.dam, day, time.fromisoformat(clock), values, "day shift", despite_doubts=True)


def rule(desk, **changes):
    settings.change_settings(desk.dam, changes, "day shift")


def made(desk):
    return [(each.time and f"{each.time:%H:%M}", each.gates) for each in desk.dam.moves]


def codes(notices):
    return {notice.code for notice in notices}


def test_another_time_is_another_move_and_the_same_time_a_correction(desk):
    for clock, gates in ((None, 1), ("14:00", 4), ("09:00", 2), ("14:00", 3), (None, 2)):
        done = move(desk, clock, gates)
    assert made(desk) == [(None, 2), ("09:00", 2), ("14:00", 3)]
    assert done.summary.startswith("Corrects 1 gate. Set 2 gates.")
    table = logbook.log_table(desk.dam)
    assert table.kind.tolist() == ["decision"] * 5
    assert table.standing.tolist() == ["replaced", "replaced", "in force", "in force", "in force"]
    assert desk.on(THIRD)[2] == desk.dam.advise().gates_now == 3


def test_a_move_with_no_time_follows_those_recorded_before_it(desk):
    move(desk, "14:00", 4)
    move(desk, None, 1)
    assert desk.dam.open_now.gates == 1 and desk.dam.readings.peak_gates.iloc[-1] == 4


def test_a_correction_may_change_the_time_and_keeps_the_first_advice(desk):
    move(desk, "10:00", 6)
    move(desk, "12:00", 4)
    wrong = desk.dam.moves[0]
    with pytest.raises(InputError, match="already recorded"):
        decisions.record_move(desk.dam, THIRD, time(12), StatedRelease(gates=2), "day shift", corrects=wrong)
    decisions.record_move(desk.dam, THIRD, time(11), StatedRelease(gates=2), "day shift", corrects=wrong)
    assert made(desk) == [("11:00", 2), ("12:00", 4)] and desk.dam.moves[1].is_increase
    assert desk.dam.log[-1].advised == desk.dam.log[0].advised
    with pytest.raises(InputError, match="just been corrected"):
        decisions.withdraw_move(desk.dam, wrong, "other desk")
    decisions.withdraw_move(desk.dam, desk.dam.moves[1], "day shift")
    assert made(desk) == [("11:00", 2)] and desk.on(THIRD)[2] == 2


def test_a_move_is_a_floor_until_the_next_reading_and_then_what_was_open(desk):
    read(desk, "08:00", level=29.1)
    move(desk, "08:00", 2)
    advice = desk.dam.advise()
    assert (advice.gates_last_known, advice.gates_now) == (0, 2) and advice.gates >= 2
    read(desk, "08:10", gates=2)  # to read what was set is no reason for more
    assert desk.dam.advise().gates == advice.gates
    read(desk, "14:00", level=29.12)
    move(desk, "14:05", 4)
    advice = desk.dam.advise()
    assert (advice.gates_last_known, advice.gates_now) == (2, 4)
    assert desk.dam.record.readings.findings == ()


def test_gates_read_after_the_last_move_stand_and_are_pointed_out(desk):
    move(desk, "09:00", 2)
    assert not any("recorded decision" in text for text in desk.bring(HEAD + "2020-03-03 15:00,29.1,,1\n").details)
    assert desk.on(THIRD)[2] == desk.dam.advise().gates_now == 1 and desk.dam.open_now.move is None
    assert [found.reason.code for found in desk.dam.record.readings.findings] == [Code.READ_AFTER_MOVE]


def test_a_move_on_a_day_with_no_reading_waits_for_one(desk):
    before = desk.dam.advise()
    move(desk, "02:00", 2, FOURTH)
    advice = desk.dam.advise()
    assert (advice.date, advice.level, advice.gates_last_known, advice.gates_now) == (THIRD, before.level, 0, 2)
    assert Code.LEVEL_UNKNOWN not in codes(advice.facts.notices)
    read(desk, "08:00", FOURTH, level=29.1)
    assert desk.dam.advise().gates_last_known == desk.on(FOURTH)[2] == 2


@pytest.mark.parametrize(
    ("rules", "gates", "code", "words"),
    [
        ({"largest_step": 1}, 2, Code.BREAKS_STEP, "largest step"),
        ({"gate_count": 4, "out_of_service": 2}, 3, Code.BREAKS_SERVICE, "out of service"),
        ({"at_least": "29:2"}, 1, Code.BREAKS_FLOOR, "at least 2 gates from 29.00 m"),
        ({"at_most": "29.5:1"}, 2, Code.BREAKS_CEILING, "at most 1 gate up to 29.50 m"),
        ({"settings_in_use": "0,2"}, 1, Code.BREAKS_IN_USE, "not a setting in use"),
        ({"safe_flow": 50, "gate_discharge": 30, "pool_area": 10}, 2, Code.BREAKS_SAFE_FLOW, "safe flow"),
    ],
)
def test_a_move_that_breaks_a_rule_is_questioned_recorded_and_named(desk, rules, gates, code, words):
    rule(desk, **rules)
    with pytest.raises(Doubt, match=words):
        decisions.record_move(desk.dam, THIRD, None, StatedRelease(gates=gates), "day shift", despite_questions=False)
    assert code in codes(move(desk, "09:00", gates).notices) and words in desk.dam.log[-1].summary
    rule(desk, **dict.fromkeys(rules))
    assert codes(desk.dam.moves[0].rules_broken) == {code}


def test_the_largest_step_counts_from_the_latest_reading(desk):
    rule(desk, largest_step=1)
    move(desk, "09:00", 1)
    move(desk, "10:00", 2)
    read(desk, "11:00", level=29.1)
    move(desk, "12:00", 3)
    move(desk, "13:00", 1)
    assert [bool(each.rules_broken) for each in desk.dam.moves] == [False, True, False, True]


@pytest.mark.parametrize("slip", [{"outflow": 5000}, {"opening": 70}, {"gates": 0, "opening": 2}])
def test_an_implausible_amount_needs_confirming(desk, slip):
    desk.bring("date,level,gates,gate_opening (m),outflow (m3/s)\n2020-03-04,29.1,2,3,200\n")
    with pytest.raises(Doubt, match="looks wrong"):
        move(desk, "09:00", day=FOURTH, **slip)
    move(desk, "08:00", 4, FOURTH, opening=7, outflow=450)
    advice = desk.dam.advise()
    assert (advice.gates_now, advice.gate_opening_now, advice.outflow_now) == (4, 7, 450)
    move(desk, "09:00", day=FOURTH, despite_doubts=True, **slip)
    assert desk.dam.moves[-1].amounts == StatedRelease(**slip)


@pytest.mark.parametrize(
    ("day", "wrong", "words"),
    [
        (THIRD, {}, "Give the gates"),
        (THIRD, {"outflow": -1}, "negative"),
        (THIRD, {"outflow": float("nan")}, "must be a number"),
        (THIRD, {"gates": 1.5}, "whole number"),
        ("2019-01-01", {"gates": 1}, "Choose a day"),
        ("2999-01-01", {"gates": 1}, "Choose a day"),
    ],
)
def test_what_cannot_be_is_refused_whatever_is_confirmed(desk, day, wrong, words):
    with pytest.raises(InputError, match=words):
        move(desk, None, day=day, despite_doubts=True, **wrong)
    with pytest.raises(Doubt, match="long after the last reading"):
        move(desk, None, 1, "2021-03-03")
    assert desk.dam.log == ()


def test_a_past_days_move_is_judged_against_the_day_before(desk):
    move(desk, None, 2, SECOND)
    assert desk.dam.moves[0].before.gates == 0 and desk.dam.advise().gates_now == 0


def test_a_new_move_is_offered_for_now_but_never_at_a_time_that_is_taken(desk):
    assert move_checks.moment_of_move(desk.dam) == THIRD
    today = date.today()
    read(desk, "00:01", today, level=29.1)
    first = move_checks.moment_of_move(desk.dam)
    assert abs(first - datetime.now()) < timedelta(minutes=2)
    move(desk, first.time(), 1, first.date())
    assert move_checks.moment_of_move(desk.dam) > first
    assert Code.MOVE_AHEAD in codes(move(desk, "23:00", 2, today + timedelta(1)).notices)


@pytest.mark.parametrize(
    ("file", "day", "danger"), [("dams/magat.csv", "2025-11-10", 193), ("flows/idukki.csv", "2022-08-08", 727.2)]
)
def test_following_the_advice_never_raises_it(reference_data, tmp_path, file, day, danger):
    days, desk, day = pd.read_csv(reference_data / file), Desk(tmp_path), date.fromisoformat(day)
    desk.bring(days[days.date <= str(day)].to_csv(index=False))
    rule(desk, danger_level=danger)
    for clock, later in (("08:00", "08:30"), ("14:00", "14:30")):
        read(desk, clock, day, level=desk.dam.latest_level.level + 0.3)
        first = desk.dam.advise()
        assert first.outflow >= first.outflow_now > 0
        for minute in (clock, later):
            move(desk, minute, day=day, **vars(desk.dam.advise().amounts))
            again = desk.dam.advise()
            assert again.amounts == first.amounts and again.reminder is None
            assert (again.voted, again.voted_outflow) == (first.voted, first.voted_outflow)


def test_a_dam_with_no_gates_stays_advised_in_flow_and_learns_its_outflow(tmp_path):
    desk = Desk(tmp_path)
    desk.bring("date,level,outflow (m3/s)\n2020-03-01,29,10\n2020-03-02,29.1,12\n2020-03-03,29.2,12\n")
    move(desk, "09:00", outflow=30)
    assert Code.MOVE_LACKS_OUTFLOW in codes(move(desk, "10:00", 1).notices)
    advice = desk.dam.advise()
    assert (advice.gates, advice.outflow_now) == (None, 30) and advice.outflow >= 30
    move(desk, "20:00", outflow=25)
    read(desk, "08:00", FOURTH, level=29.2)
    assert desk.dam.record.days.outflow.tolist()[-2:] == [12, 25] and desk.dam.advise().outflow_now == 25
    desk.bring("date,level,outflow (m3/s)\n2020-03-04,,21\n")  # the mean of the day that has ended
    assert desk.dam.record.days.outflow.iloc[-1] == 21 and desk.dam.advise().outflow_now == 25


def levels(*rows):
    """Two calm weeks, and then these readings."""
    calm = [(f"2020-03-{day:02} 08:00", 28.0 + day % 2 / 100) for day in range(1, 15)]
    return pd.DataFrame([*calm, *rows], columns=["date", "water_level"]).assign(gates=0)


@pytest.mark.parametrize(
    ("rows", "rise", "day_rise"),
    [
        ([("2020-03-15 08:00", 28.1), ("2020-03-15 14:00", 28.4)], 1.2, 0.375),
        ([("2020-03-15 08:00", 28.1), ("2020-03-15 14:00", 28.4), ("2020-03-15 14:05", 28.41)], 1.27, 0.385),
        ([("2020-03-15 14:00", 28.1), ("2020-03-15 14:30", 28.2), ("2020-03-15 16:00", 28.5)], 4.8, 0.473),
        ([("2020-03-14 23:00", 28.6), ("2020-03-15 02:00", 28.7)], 0.8, 0.697),
        ([("2020-03-15 00:00", 28.1), ("2020-03-15 12:00", 28.6)], 1.0, 0.575),
    ],
)
def test_the_present_rise_follows_the_timed_readings(rows, rise, day_rise):
    dam = open_dam(levels(*rows), danger_level=31)
    latest, advice = dam.latest_level, dam.advise()
    assert latest.moment == datetime.fromisoformat(rows[-1][0])
    np.testing.assert_allclose([advice.present_rise, advice.rise], [rise, day_rise], atol=0.03)
    assert advice.hours_left == pytest.approx(24 * (31 - rows[-1][1]) / advice.present_rise)


def test_a_fast_rise_within_the_day_raises_the_alarm_and_a_lull_does_not_end_it(desk):
    rule(desk, danger_level=30.2)
    read(desk, "14:00", level=29.3)  # the morning's level has no time, so the rise is spread over the day
    assert 0.25 <= desk.dam.advise().present_rise <= 0.25 * 24 / 14 + 1e-6
    assert Code.RISE_TO_DANGER not in codes(desk.dam.advise().facts.notices)
    read(desk, "16:00", level=29.45)
    advice = desk.dam.advise()
    assert Code.RISE_TO_DANGER in codes(advice.facts.notices) and advice.gates > 0
    assert advice.hours_left == pytest.approx(10)
    read(desk, "19:00", level=29.7)
    read(desk, "23:00", level=29.7)
    advice = desk.dam.advise()
    assert advice.alarm and advice.hours_left is None and advice.gates > 0
