from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damcbr.series.daily import COLUMNS
from damcbr.series.quality import check

CALM = [29 + 0.03 * (day % 5) for day in range(30)]


def table(level, rain=0.0, **others):
    index = pd.date_range("2019-01-01", periods=len(level), name="date")
    return pd.DataFrame({"level": level, "rain": rain, **others}, index, dtype=float).reindex(columns=list(COLUMNS))


def verdicts(days, overruled=None):
    return {
        (each.day - date(2019, 1, 1)).days: "doubtful" if each.is_kept else "set aside"
        for each in check(days, overruled).findings
    }


@pytest.mark.parametrize("typo", [290.4, 2.9, 0, 92.04, 39.04, -29])
def test_a_typo_is_set_aside_and_the_next_day_is_not_flagged(typo):
    days = table([*CALM, typo, *CALM])
    assert verdicts(days) == {30: "set aside"}
    assert np.flatnonzero(check(days).days["level"].isna()).tolist() == [30]
    assert days["level"].iloc[30] == typo


def test_a_small_jump_is_only_doubtful():
    days = table([*CALM, 31, *CALM])
    assert verdicts(days) == {30: "doubtful"}
    assert check(days).days["level"].iloc[30] == 31


def test_a_slipped_decimal_point_is_set_aside_in_the_rain_too():
    assert verdicts(table([*CALM, 290.4, *CALM], rain=30)) == {30: "set aside"}


def test_a_datum_shift_is_accepted_once_it_holds():
    assert verdicts(table(CALM + [level + 100 for level in CALM])) == {30: "set aside", 31: "set aside", 32: "doubtful"}


def test_a_wrong_first_value_costs_one_day():
    assert verdicts(table([290.4, *CALM])) == {1: "set aside", 2: "doubtful"}


def test_a_dead_sensor_never_becomes_the_level():
    assert verdicts(table(CALM + [0] * 9 + CALM)) == dict.fromkeys(range(30, 39), "set aside")


def test_a_record_flood_is_not_even_doubtful():
    assert verdicts(table([*CALM, 29.7, 31.2, 33.5, 33, 31.5, 30], rain=[0] * 30 + [140, 260, 210, 20, 0, 0])) == {}


@given(st.lists(st.tuples(st.floats(0, 45), st.floats(10, 500)), min_size=1, max_size=8))
def test_a_climb_through_wet_days_is_never_set_aside(climb):
    rises, rain = zip(*climb, strict=True)
    days = table([*CALM, *(CALM[-1] + np.cumsum(rises))], rain=[0] * 30 + list(rain))
    assert check(days).days["level"].notna().all()


def test_a_rise_is_kept_where_the_rain_is_unknown():
    assert verdicts(table([*CALM, 37], rain=np.nan)) == {30: "doubtful"}


def test_the_pool_may_move_during_a_gap():
    assert verdicts(table(CALM + [np.nan] * 100 + [22, 22.1])) == {}


@pytest.mark.parametrize("level", [[], [5], [np.nan] * 3, [5] * 50, [0.2, 0, -0.3, -0.5]])
def test_short_constant_and_negative_records_pass(level):
    days = table(level)
    assert verdicts(days) == {}
    pd.testing.assert_frame_equal(check(days).days, days)


def test_impossible_values_of_each_field():
    readings = check(table([29, 9000, 29], rain=[-2, 2500, 900], gates=[1.5, -1, 400], peak_level=[290, 29, 29.5]))
    assert readings.days[["level", "rain", "gates", "peak_level"]].count().tolist() == [2, 1, 0, 2]
    assert [each.value for each in readings.findings if each.is_kept] == ["900"]


def test_an_overruled_value_is_kept_and_trusted():
    days = table(CALM + [level + 100 for level in CALM], rain=[2500] + [0] * 59)
    readings = check(days, {(date(2019, 1, 31), "level"): 129, (date(2019, 1, 1), "rain"): 2500})
    assert readings.findings == ()
    pd.testing.assert_frame_equal(readings.days, days)


LEVELS = st.floats(28, 30) | st.floats(20, 45) | st.sampled_from([np.nan, 0, 129, 290, 1e9, np.inf])
RAIN = st.sampled_from([np.nan, 0, 0, 0, 4, 80, -1, 3000, np.inf])


@given(st.lists(st.tuples(LEVELS, RAIN, st.booleans()), min_size=25, max_size=60), st.integers(0, 6))
def test_no_verdict_depends_on_a_later_day_or_on_the_gates(record, gates):
    level, rain, has_row = zip(*record, strict=True)
    days = table(level, rain, gates=gates)[np.array(has_row) | (np.arange(len(record)) % 4 > 0)]
    whole = check(days)
    for count in range(1, len(days)):
        early = check(days[:count].assign(gates=np.nan))
        assert np.array_equal(early.days[["level", "rain"]], whole.days[["level", "rain"]][:count], equal_nan=True)
        assert early.findings == tuple(each for each in whole.findings if each.day <= days.index[count - 1].date())


@pytest.mark.parametrize("rain", [0, np.nan])
@pytest.mark.parametrize("dead", [0, 14.0, 45.0, 999.0])
def test_a_fixed_value_far_off_is_never_believed(dead, rain):
    levels = check(table(CALM + [dead] * 200 + CALM, rain)).days["level"]
    assert levels[31:230].isna().all() and levels[230:].notna().all()


def test_leading_zeros_cost_no_good_day():
    assert verdicts(table([0] * 50 + CALM)) == dict.fromkeys(range(50), "set aside")


def test_a_level_that_stands_still_through_a_storm_is_doubtful():
    levels = CALM + [29.2] * 6
    assert verdicts(table(levels, rain=[0] * 31 + [60] * 5)) == dict.fromkeys((33, 34, 35), "doubtful")
    assert verdicts(table(levels, rain=5)) == {}
    assert verdicts(table(levels[:32], rain=[0] * 30 + [70, 0], peak_level=levels[:32])) == {31: "doubtful"}


def test_a_pool_does_not_fall_back_faster_than_it_rose():
    flood, rain = [*CALM, 31, 33, 35], [0] * 30 + [120, 120, 120, 0, 0]
    assert verdicts(table([*flood, 29.2, 34.8], rain)) == {33: "doubtful"}
    assert verdicts(table([*flood, 33.2, 31.5], rain)) == {}


def test_far_more_gates_than_ever_are_doubtful_until_they_are_confirmed():
    days = table(CALM, gates=[0, 6, 2, 44, 4, 44, 12] + [0] * 23)
    assert verdicts(days) == {3: "doubtful", 5: "doubtful"}
    assert verdicts(days, {(date(2019, 1, 4), "gates"): 44}) == {}
    assert check(days).with_gate_count(44).findings == ()
