from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damcbr.dam.projection import Hydraulics, LevelSkill, backtest_levels, fit_projection, score_levels
from damcbr.dam.projection.regression import solve_signed
from damcbr.dam.simulation import GATE_DISCHARGE, POOL_AREA, simulate
from damcbr.errors import InputError
from damcbr.series.daily import COLUMNS

HYDRAULICS = Hydraulics(GATE_DISCHARGE, POOL_AREA)
DAMS_WITH_RAIN = ("magat", "ambuklao", "kallarkutty", "folsom", "bilancino")


def as_days(telemetry):
    table = telemetry.set_index("date").asfreq("D")
    level = table["water_level_ft"] * 0.3048 if "water_level_ft" in table else table["water_level"]
    rain = table["rainfall_in"] * 25.4 if "rainfall_in" in table else table.filter(like="rain").mean(axis=1)
    return pd.DataFrame({"level": level, "rain": rain, "gates": table["gates"]}).reindex(columns=COLUMNS).astype(float)


@cache
def simulated(days=1500):
    return as_days(simulate(days, seed=1))


def small_pool():
    """The level ignores the gates, which open when it rains."""
    days = simulated()
    noise = np.random.default_rng(0).normal(0, 0.5, len(days))
    return days.assign(level=450 + noise + 0.02 * days["rain"].fillna(0), gates=2.0 * (days["rain"] > 15))


RECORDS = {
    "whole": simulated,
    "one day": lambda: simulated().tail(1),
    "a month": lambda: simulated().tail(30),
    "no rain": lambda: simulated().assign(rain=np.nan),
    "no gates": lambda: simulated().assign(gates=np.nan),
    "never opened": lambda: simulated().assign(gates=0.0),
    "still": lambda: simulated().assign(level=-3.0),
    "late start": lambda: simulated().assign(level=simulated()["level"].tail(200)),
    "small pool": small_pool,
}


@cache
def fitted(record, hydraulics=None):
    return fit_projection(RECORDS[record](), hydraulics)


def edges(outlook):
    return np.array([outlook.low, outlook.level, outlook.high])


projections = st.builds(fitted, st.sampled_from(list(RECORDS)), st.sampled_from([None, HYDRAULICS]))
rains = st.lists(st.just(0.0) | st.floats(0, 400), min_size=14, max_size=14).map(np.array)
gate_plans = st.lists(st.just(0) | st.integers(0, 8), min_size=14, max_size=14).map(np.array)


@given(projections, rains, gate_plans, st.integers(0, 13), st.floats(0, 300))
def test_more_rain_never_lowers_the_level_or_the_band(projection, rain, gates, day, more):
    wetter = rain + more * (np.arange(14) == day)
    assert (edges(projection.project(wetter, gates)) >= edges(projection.project(rain, gates))).all()


@given(projections, rains, gate_plans, st.integers(0, 13), st.integers(1, 6))
def test_more_gates_never_raise_the_level_or_the_band(projection, rain, gates, day, more):
    wider = gates + more * (np.arange(14) == day)
    assert (edges(projection.project(rain, wider)) <= edges(projection.project(rain, gates))).all()


@given(projections, rains, gate_plans, st.integers(1, 14))
def test_a_shorter_plan_gives_the_start_of_the_outlook(projection, rain, gates, length):
    whole = edges(projection.project(rain, gates))
    np.testing.assert_array_equal(edges(projection.project(rain[:length], gates[:length])), whole[:, :length])


@pytest.mark.parametrize("hydraulics", [None, HYDRAULICS])
@pytest.mark.parametrize("record", RECORDS)
def test_every_record_gets_a_level_inside_a_band(record, hydraulics):
    outlook = edges(fitted(record, hydraulics).project([0, 80, 120] + [5] * 11, [0, 2, 6] + [2] * 11))
    assert np.isfinite(outlook).all()
    assert (np.diff(outlook, axis=0) > 0).all()


def test_the_band_widens_with_the_storm_the_lead_and_a_short_record():
    def width(record, rain):
        outlook = fitted(record).project([rain] * 2 + [0] * 12, [0] * 14)
        return outlook.high - outlook.low

    assert width("whole", 0)[2] < width("whole", 50)[2] < width("whole", 300)[2] / 4
    assert width("whole", 0)[0] < width("whole", 0)[6] < width("whole", 0)[13]
    assert width("one day", 0)[2] > width("a month", 0)[2] > 2 * width("whole", 0)[2]


def test_without_a_rain_record_a_storm_still_lifts_the_band():
    dry, wet = (fitted("no rain").project([rain], [0]) for rain in (0, 100))
    assert wet.high[0] > dry.high[0] + 1


def test_entered_hydraulics_give_the_effect_of_a_gate():
    assert Hydraulics(gate_discharge=100, pool_area=8.64).drop_per_gate == pytest.approx(1)
    shut, opened = (fitted("never opened", HYDRAULICS).project([10] * 5, [gates] * 5).level for gates in (0, 4))
    np.testing.assert_allclose(np.diff(shut - opened), 4 * HYDRAULICS.drop_per_gate)


@pytest.mark.parametrize(("rows_later", "gate_days"), [(0, [0, 2, 2]), (1, [2, 2, 2])])
def test_the_record_shows_whether_gates_act_on_their_own_row_or_the_next(rows_later, gate_days):
    projection = fit_projection(simulated().assign(gates=simulated()["gates"].shift(rows_later)), HYDRAULICS)
    drop = projection.project([0] * 3, [0, 0, 0]).level - projection.project([0] * 3, [2, 0, 0]).level
    np.testing.assert_allclose(drop / HYDRAULICS.drop_per_gate, gate_days, atol=1e-9)


def test_unknown_gates_on_the_last_day_are_the_last_known():
    days = simulated().loc[: simulated()["gates"].idxmax() + pd.Timedelta(days=1)].copy()
    outlooks = []
    for last_gates in (np.nan, days["gates"].iloc[-2]):
        days.loc[days.index[-1], "gates"] = last_gates
        outlooks.append(edges(fit_projection(days).project([20, 0], [2, 2])))
    np.testing.assert_array_equal(*outlooks)


@pytest.mark.parametrize("record", ["one day", "no gates", "never opened", "small pool"])
def test_it_says_when_the_record_cannot_show_what_gates_do(record):
    for hydraulics in (None, HYDRAULICS):
        projection = fitted(record, hydraulics)
        assert projection.gates_effect_known == bool(hydraulics)
        assert ("cannot show what the gates do" in " ".join(projection.warnings([0], [0]))) != bool(hydraulics)


def test_an_ordinary_plan_on_a_good_record_has_no_warning():
    assert fitted("whole").gates_effect_known
    assert fitted("whole").warnings([10, 20], [0, 2]) == ()


@pytest.mark.parametrize(
    ("record", "rain", "gates", "words"),
    [
        ("whole", [900], [0], "900 mm in a day"),
        ("whole", [60] * 14, [6] * 14, "storm is beyond the record"),
        ("whole", [0], [8], "8 open, against 6"),
        ("whole", [300] * 5, [0] * 5, "above the highest on record"),
        ("whole", [0] * 14, [6] * 14, "below the lowest on record"),
        ("no rain", [0], [0], "has no rain"),
        ("no gates", [0], [2], "has no gates"),
        ("a month", [0], [0], "record is short"),
    ],
)
def test_warnings_name_what_is_beyond_the_record(record, rain, gates, words):
    assert words in " ".join(fitted(record, HYDRAULICS).warnings(rain, gates))


@pytest.mark.parametrize(
    ("rain", "gates", "words"),
    [
        ([1, -2], [0, 0], "rain on day 2"),
        ([1], [np.nan], "gate setting on day 1"),
        ([1, 2], [0], "2 days of rain but 1 of gates"),
        ([], [], "1 to 14"),
        ([0] * 15, [0] * 15, "1 to 14"),
    ],
)
def test_a_bad_plan_is_refused(rain, gates, words):
    with pytest.raises(InputError, match=words):
        fitted("whole").project(rain, gates)


def test_bad_hydraulics_no_days_and_an_unknown_last_level_are_refused():
    with pytest.raises(InputError, match="pool area"):
        Hydraulics(10, 0)
    with pytest.raises(InputError, match="no readings"):
        fit_projection(simulated().head(0))
    with pytest.raises(InputError, match="1997-01-05 is unknown"):
        fit_projection(simulated().head(5).assign(level=[29, 29, 29, 29, np.nan]))


@pytest.mark.parametrize("hydraulics", [None, HYDRAULICS])
def test_the_backtest_is_the_projection_made_on_each_date_from_nothing_later(hydraulics):
    days = simulated(8000)
    backtest = backtest_levels(days, hydraulics).set_index("date")
    for row in (0, 1, 13, 14, 15, 200, 1400, 4000, 7990):
        following = days.iloc[row + 1 : row + 4]
        outlook = fit_projection(days.iloc[: row + 1], hydraulics).project(following["rain"], following["gates"])
        made = backtest.loc[days.index[row]]
        assert list(made["lead"]) == [1, 2, 3]
        np.testing.assert_allclose(made[["level_low", "level", "level_high"]].T, edges(outlook), rtol=0, atol=1e-6)


def test_the_backtest_stops_at_gaps_and_reports_progress():
    days = simulated().head(40).ffill()
    days.loc[days.index[10], "level"] = days.loc[days.index[20], "rain"] = days.loc[days.index[30], "gates"] = np.nan
    shares = []
    leads = backtest_levels(days, progress=shares.append).groupby("date").size().reindex(days.index, fill_value=0)
    assert list(leads.iloc[[9, 10, 17, 18, 19, 20, 27, 29, 37, 39]]) == [3, 0, 2, 1, 0, 3, 2, 0, 2, 0]
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("record", ["no rain", "no gates"])
def test_a_dam_that_records_no_rain_or_no_gates_is_still_backtested(record):
    days = RECORDS[record]()
    assert score_levels(days, backtest_levels(days)).days > 1000


def test_the_score_is_three_days_ahead_after_the_first_year():
    days = simulated().head(372).assign(level=np.arange(372.0))
    error = np.array([50, 1, -1, 4, 0, 50])  # the first is made too early, and the last has no outcome
    level = np.arange(364, 370) + 3 + error
    made = pd.DataFrame({"date": days.index[364:370], "lead": 3, "level": level})
    made = made.assign(level_low=level - 2, level_high=level + 2)
    assert score_levels(days, pd.concat([made, made.assign(lead=1)])) == LevelSkill(0.5, 0.75, 4)


def test_a_score_with_nothing_to_measure_is_undefined():
    for days in (simulated().head(0), simulated().head(100)):
        assert score_levels(days, backtest_levels(days)) == LevelSkill(None, None, 0)
    still = RECORDS["still"]()
    assert score_levels(still, backtest_levels(still)).error_ratio is None


def test_one_mistyped_level_does_not_spoil_the_following_years():
    clean = simulated()
    mistyped = clean.copy()
    mistyped.loc[clean.index[300], "level"] += 10
    clean_skill, skill = (score_levels(clean, backtest_levels(days)) for days in (clean, mistyped))
    assert skill.error_ratio < 1.2 * clean_skill.error_ratio
    assert 0.72 <= skill.coverage <= 0.88


@given(st.integers(0, 10_000))
def test_the_signed_solver_meets_the_conditions_for_an_optimum(seed):
    random = np.random.default_rng(seed)
    terms, signed = random.normal(size=(12, 40)), np.arange(12) >= 4
    gram, moment = terms @ terms.T + np.eye(12), terms @ random.normal(size=40)
    coefficients = solve_signed(gram, moment, signed, np.ones(12, dtype=bool))
    pull = moment - gram @ coefficients
    assert (coefficients[signed] >= 0).all()
    assert (pull < 1e-9).all()
    np.testing.assert_allclose(pull[coefficients != 0], 0, atol=1e-9)


def test_error_and_band_on_real_dams(reference_data):
    ratios = []
    for dam in DAMS_WITH_RAIN:
        days = as_days(pd.read_csv(reference_data / "dams" / f"{dam}.csv", parse_dates=["date"]))
        backtest = backtest_levels(days)
        ratios.append(score_levels(days, backtest).error_ratio)
        for lead, made in backtest[backtest["date"] >= days.index[365]].groupby("lead"):
            made = made.join(days["level"].shift(-lead).rename("outcome"), on="date").dropna()
            assert 0.72 <= made["outcome"].between(made["level_low"], made["level_high"]).mean() <= 0.88, (dam, lead)
    assert np.mean(ratios) <= 0.70
