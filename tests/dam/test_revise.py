import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.precedents.watch import LEAST_SHARE
from damcbr.notices import Code
from tests.dam.advising import (
    NAN,
    USUAL_RISE,
    after_a_move,
    codes,
    every_model,
    habitual,
    last,
    passes_record,
    told,
)
from tests.records import record_of, with_days

QUIET = [(10, 0, NAN)]
NEW_RECORD = [(10.5, 20, 2), (10.9, 30, 4), (10.95, 5, NAN)]


def edited(record, column, rows, values):
    days = record.days.copy()
    days.loc[days.index[rows], column] = values
    return with_days(record, days)


@every_model
@pytest.mark.parametrize(
    ("then", "settings", "cause"),
    [
        (QUIET, {"danger_level": 10}, Code.ABOVE_DANGER),
        (USUAL_RISE, {"danger_level": 10.7}, Code.RISE_TO_DANGER),
        (NEW_RECORD, {}, Code.RECORD_HIGH),
        ([(10.5, 20, 2), (10.8, 20, NAN)], {}, Code.RISE_TO_RECORD),
        ([(10, 0, 0), (10.6, 0, NAN)], {"danger_level": 20}, Code.RECORD_RISE),
        ([(10.1, 31, NAN)], {}, Code.RECORD_RAIN),
        ([(10, 0, 0), (NAN, NAN, NAN), (10.7, 0, NAN)], {"danger_level": 11}, Code.RISE_TO_DANGER),
    ],
)
def test_the_alarm_names_its_cause_and_puts_the_dams_procedure_first(model, then, settings, cause):
    advice = last(habitual(then, **settings), model)
    assert (advice.alarm, advice.own_procedure, codes(advice)[:2]) == (True, True, [Code.ALARM, cause])


@pytest.mark.parametrize(
    ("then", "settings"),
    [
        ([(10.5, 20, 2), (10.9, 30, 4), (10.9, 0, 4), (10.9, 0, NAN)], {}),
        (NEW_RECORD, {"alert_level": 12}),
        ([(10.5, 20, 2), (10.8, 20, NAN)], {"danger_level": 14}),
        ([(10, 0, 0), (9.9, 0, NAN)], {}),
    ],
    ids=["a full pool", "filling", "far from the danger level", "a record low"],
)
def test_no_cause_for_alarm(then, settings):
    advice = last(habitual(then, **settings))
    assert not advice.alarm and not advice.own_procedure and advice.status != "no-precedent"


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("peak_level", 11, Code.RECORD_HIGH),
        ("inflow", 60, Code.RECORD_INFLOW),
    ],
)
def test_inflow_and_the_days_peak_count(column, value, cause):
    record = edited(habitual(QUIET), "inflow", slice(None), 50)
    advice = last(edited(record, column, [-1], value))
    assert (advice.status, advice.alarm) == ("no-precedent", True) and cause in codes(advice)


def test_an_earlier_peak_is_on_record():
    assert Code.RECORD_HIGH not in codes(last(edited(habitual(NEW_RECORD), "peak_level", [4], 11.2)))


@pytest.mark.parametrize("rows", [[100, 101, 102], [100, 150, 200], [100, 102, 104], list(range(100, 108))])
@pytest.mark.parametrize("slip", [13, 19, 109])
def test_mistyped_levels_long_ago_hide_no_new_record(rows, slip):
    advice = last(edited(habitual(NEW_RECORD), "level", rows, slip + np.arange(len(rows)) / 10))
    assert advice.status == "no-precedent" and passes_record(advice, 10.9)


@pytest.mark.parametrize("rows", [slice(200), slice(100, 200)], ids=["changed", "changed and changed back"])
def test_the_levels_under_another_datum_set_no_record(rows):
    record = habitual(NEW_RECORD)
    advice = last(edited(record, "level", rows, record.days.level.to_numpy()[rows] + 100))
    assert passes_record(advice, 10.9)


def test_a_flood_that_rose_and_fell_by_degrees_stays_on_record():
    record = edited(habitual(NEW_RECORD), "level", list(range(99, 105)), [11.9, 14.1, 13.9, 13.2, 12.5, 11.3])
    assert Code.RECORD_HIGH not in codes(last(record))


def lively(run, at=400):
    """A pool whose level moves by 0.9 m a day, up to 10.9 m. Then a real record."""
    record = edited(habitual(NEW_RECORD), "level", slice(420), 10 + np.arange(420) % 2 * 0.9)
    return edited(record, "level", slice(at, at + len(run)), run)


def test_a_flat_run_just_above_the_record_of_a_lively_pool_hides_no_new_record():
    assert passes_record(last(lively([12.4, 12.45, 12.4])), 10.9)


@pytest.mark.parametrize(
    ("run", "at"),
    [([12.4, 12.45, 12.4, 11.4], 400), ([12.4, 12.45], 400), ([12.4, 12.45, 12.4], 100)],
    ids=["falls by degrees", "two days", "in the first year"],
)
def test_what_a_flood_could_do_to_a_lively_pool_stays_on_record(run, at):
    assert Code.RECORD_HIGH not in codes(last(lively(run, at)))


def test_a_mistyped_low_is_no_change_of_datum():
    record = edited(habitual([(10.5, 20, 2), (10.9, 30, 4), (10.9, 0, NAN)]), "level", [-8, -7, -6], 1)
    assert Code.RECORD_HIGH not in codes(last(record)) and last(record).alarm_level == 10.9


@every_model
def test_a_danger_level_within_a_days_rise_asks_for_one_step_more(model):
    then = [(10.2, 0, 2), (10.25, 0, NAN)]
    advice = last(habitual(then, danger_level=10.29), model)
    assert advice.gates == 4 > advice.voted and advice.decided_by != "vote"
    assert last(habitual(then, danger_level=10.29, gate_count=2), model).gates == 2


@pytest.mark.parametrize(
    ("settings", "open_now", "gates"),
    [({}, 0, 2), ({}, 2, 2), ({}, 6, 6), ({"largest_step": 1}, 1, 1), ({"largest_step": 1}, 4, 4)],
)
def test_a_move_since_the_reading_is_only_a_floor(settings, open_now, gates):
    advice = after_a_move(habitual(USUAL_RISE, **settings), open_now)
    assert (advice.gates, advice.gates_now, advice.voted) == (gates, open_now, 2)
    assert Code.RULES_CONFLICT not in codes(advice)


def test_the_vote_counts_from_the_gates_at_the_reading_even_if_they_are_new():
    assert last(habitual([(10.5, 20, 2), (10.9, 30, NAN)]), gates_before=5).voted == 5


@pytest.mark.parametrize(("danger", "alarm"), [(11.2, True), (None, True), (20, False)])
@pytest.mark.parametrize("days", [1, 6])
def test_a_gauge_that_fails_in_a_rise_closes_no_gate_and_ends_no_alarm(danger, alarm, days):
    advice = last(habitual([(10.5, 20, 2), (10.9, 30, 6), *[(NAN, 0, NAN)] * days], danger_level=danger))
    assert advice.voted < advice.gates == 6 and told(advice, Code.SET_BY_RULE)["rule"].code is Code.RULE_LAST_RISING
    last_seen = told(advice, Code.LAST_RISING)
    assert advice.alarm == bool(last_seen) == alarm
    assert not alarm or (last_seen["level"], last_seen["rise"]) == pytest.approx((10.9, 0.4))


@pytest.mark.parametrize(("danger", "alarm"), [(20, True), (30, False)])
def test_a_doubted_leap_towards_the_danger_level_raises_the_alarm_and_opens_no_gate(danger, alarm):
    advice = last(habitual([(10, 0, 0), (10.1, 5, 0), (16, 0, NAN)], danger_level=danger, alert_level=18))
    assert Code.LEVEL_IN_DOUBT in codes(advice) and (advice.alarm, advice.gates) == (alarm, 0)


def test_a_gauge_that_fails_in_a_fall_leaves_the_vote_alone():
    advice = last(habitual([(10.9, 30, 4), (10.5, 0, 2), (10.3, 0, 2), (NAN, 0, NAN)], danger_level=12))
    assert (advice.alarm, advice.decided_by) == (False, "vote")


def test_no_outflow_is_voted_beyond_both_the_record_and_the_inflow():
    """The operators went from 2 to 100 m³/s in each flood. That is no reason to go from 90 to 900."""
    level, inflow, outflow = np.tile([[5, 5, 5, 6, 5], [2, 2, 2, 100, 2], [2, 2, 2, 2, 100]], 60)
    record = record_of(level=[*level, 6.5], inflow=[*inflow, 150], outflow=[*outflow, 90])
    advice = last(record)
    assert advice.precedents.vote.max() <= 150 and 90 <= advice.outflow <= 150


def test_a_missing_danger_level_is_noted_and_spoils_nothing():
    without, with_one = last(habitual(QUIET)), last(habitual(QUIET, danger_level=12))
    assert (without.status, without.warnings) == ("ok", [])
    assert Code.NO_DANGER_LEVEL in codes(without) and Code.NO_DANGER_LEVEL not in codes(with_one)


def test_what_an_operator_never_supplies_is_not_missing():
    record = habitual(QUIET)
    assert Code.MISSING in codes(last(edited(record, "rain", [-1], NAN)))
    assert Code.MISSING not in codes(last(edited(record, "rain", slice(-30, None), NAN)))


def test_the_watch_is_never_raised_at_a_share_near_zero():
    levels = 10 + np.random.default_rng(0).normal(0, 0.1, 900).cumsum()
    verdicts = Adviser(record_of(level=levels, gates=np.arange(900) == 50)).verdicts(np.arange(900))
    for_more = np.nansum(verdicts.shares[:, 1:], axis=1)
    assert (for_more > 0).sum() > 100
    assert not verdicts.watch[for_more <= LEAST_SHARE].any()


def test_real_floods_raise_the_alarm(reference_data):
    tuyen_quang, magat = (reference_data / "dams" / name for name in ("tuyen_quang.csv", "magat.csv"))
    advice = open_dam(tuyen_quang).advise("2024-09-08")
    assert (advice.status, advice.alarm) == ("no-precedent", True)
    assert open_dam(magat).advise("2025-11-10").alarm
    assert open_dam(magat, danger_level=193).advise("2025-11-10").gates > 2
    table = pd.read_csv(tuyen_quang, parse_dates=["date"])
    dates = table.date.iloc[-1] + pd.to_timedelta([1, 2, 3], "D")
    more = pd.DataFrame({"date": dates, "water_level": [119.6, 119.85, 120.15], "inflow": 1800, "gates": 4})
    advice = open_dam(pd.concat([table, more])).advise()
    assert advice.alarm and advice.gates >= 4
