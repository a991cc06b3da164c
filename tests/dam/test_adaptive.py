import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.cases import variations, windows_of
from damcbr.dam.advice.models.adaptive import AdaptiveModel
from damcbr.dam.advice.models.adaptive.history import history_of
from damcbr.dam.advice.models.adaptive.log_odds import PRIOR, logistic_fit
from damcbr.dam.record import Record
from damcbr.dam.settings import DamSettings
from damcbr.dam.simulation import RAIN_COLUMNS, simulate
from damcbr.series.daily import COLUMNS
from damcbr.series.quality import Readings, check
from tests.records import read_days

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def days():
    table = simulate(1100, seed=1).set_index("date")
    table = table.assign(level=table.water_level, rain=table[RAIN_COLUMNS].mean(axis=1))
    return table.reindex(columns=COLUMNS).astype(float)


@pytest.fixture(scope="module")
def open_day(days):
    """A late day in the middle of a spill."""
    return int(np.flatnonzero(days.gates.rolling(6).min() > 0)[-1])


def judged(days):
    return Adviser(Record(Readings(days))).judge(np.arange(len(days)))


def blanked(days, column, rows):
    days = days.copy()
    days.loc[days.index[rows], column] = np.nan
    return days


def attributes_of(adviser, windows):
    fit = adviser.model.fit(adviser.cases)
    return pd.DataFrame(fit.vectors(windows), columns=fit.attributes)


def test_history_reads_only_earlier_days(days, open_day):
    windows = windows_of(Record(Readings(days)))
    edited = windows.iloc[: open_day + 1].copy()
    edited.iloc[-1] = 99.0
    pd.testing.assert_frame_equal(history_of(edited), history_of(windows).iloc[: open_day + 1])


def test_a_day_alone_and_without_its_gates_gets_the_advice_of_the_backtest(days, open_day):
    past = blanked(days.iloc[: open_day + 1], "gates", [-1])
    alone, whole = Adviser(Record(Readings(past))).judge(np.array([open_day])), judged(days)
    assert alone.neighbours.cases[0].tolist() == whole.neighbours.cases[open_day].tolist()
    assert alone.neighbours.weights[0] == pytest.approx(whole.neighbours.weights[open_day])
    assert alone.voted[0] == whole.voted[open_day]


def test_it_makes_far_less_error_than_repeating_yesterday(days):
    done = days.gates.to_numpy()
    assert np.abs(judged(days).voted - done)[365:].sum() < 0.75 * np.abs(np.diff(done))[364:].sum()


def test_the_datum_and_the_size_of_the_pool_and_of_a_gate_do_not_matter(days):
    usual, other = judged(days), judged(days.assign(level=days.level * 4 - 200, gates=days.gates * 3))
    assert other.share_for_more[365:] == pytest.approx(usual.share_for_more[365:], abs=1e-6, nan_ok=True)
    assert other.voted[365:].tolist() == (3 * usual.voted[365:]).tolist()


@pytest.mark.parametrize("gates_before", [0, 2])
@pytest.mark.parametrize(("reading", "low", "high"), [("rain", 0, 300), ("level", 27, 31), ("rise", -1, 1)])
def test_more_water_never_argues_for_fewer_gates(days, open_day, gates_before, reading, low, high):
    # Even where the record says so: here the gates were opened when the pool was low and the weather dry.
    adviser = Adviser(Record(Readings(days.assign(gates=np.where(days.gates > 0, 0.0, 2.0 + 2 * (days.rain < 1))))))
    changes = {reading: np.linspace(low, high, 30), "gates_before": gates_before}
    steps = attributes_of(adviser, variations(adviser.windows, open_day, changes)).diff().iloc[1:]
    assert (steps["odds of opening"] >= 0).all()
    assert (steps["odds of closing"] <= 0).all()


def test_a_precedent_votes_with_its_change_and_counts_more_if_today_calls_for_it(days, open_day):
    adviser = Adviser(Record(Readings(days)))
    cases, fit = adviser.cases, adviser.model.fit(adviser.cases)
    ids = [np.flatnonzero((cases.gates_before == 2) & (cases.gates == gates))[-1] for gates in (0, 2, 4)]
    storm_and_calm = {"gates_before": 4, "level": [29.7, 28.8], "rise": [0.3, -0.2], "rain": [120, 0]}
    targets = variations(adviser.windows, open_day, storm_and_calm)
    votes, (storm, calm) = fit.ballots(targets, cases, np.array([[*ids, -1]] * 2), np.array([[1, 1, 1, np.inf]] * 2))
    assert votes[:, :3].tolist() == [[2, 4, 6]] * 2
    assert storm[2] > storm[0]
    assert calm[0] > calm[2]
    assert storm[3] == calm[3] == 0


def test_gates_unrecorded_for_a_day_are_assumed_held(days, open_day):
    advice = judged(blanked(days, "gates", [open_day - 1]))
    cases = Adviser(Record(Readings(blanked(days, "gates", [open_day - 1])))).cases.iloc[
        advice.neighbours.cases[open_day]
    ]
    unmoved = (cases.gates == cases.gates_before).to_numpy()
    assert set(advice.neighbours.votes[open_day, unmoved]) == {days.gates.iloc[open_day - 2]}
    assert advice.neighbours.incomplete[open_day]


def test_after_a_longer_silence_precedents_vote_for_their_own_setting(days, open_day):
    adviser = Adviser(Record(Readings(blanked(days, "gates", slice(open_day - 5, open_day)))))
    neighbours = adviser.judge(np.array([open_day])).neighbours
    assert neighbours.votes[0].tolist() == adviser.cases.gates.iloc[neighbours.cases[0]].tolist()


@pytest.mark.parametrize("column", ["level", "rain"])
def test_a_reading_missing_today_is_left_out_and_reported(days, open_day, column):
    advice = judged(blanked(days, column, [open_day]))
    assert advice.neighbours.incomplete[open_day]
    assert advice.shares[open_day].sum() == pytest.approx(1)


def test_inflow_and_a_rule_curve_count_where_they_are_recorded(days, open_day):
    adviser = Adviser(Record(Readings(days.assign(rain=np.nan, inflow=5 * days.rain, rule_curve=29.0))))
    low, high = attributes_of(adviser, variations(adviser.windows, open_day, {"inflow": [0, 500]})).iloc
    assert low[low.isna()].index.tolist() == ["rain"]
    assert high["odds of opening"] > low["odds of opening"]


AWKWARD_RECORDS = {
    "no rain column": lambda days: days.assign(rain=np.nan),
    "never rained": lambda days: days.assign(rain=0.0),
    "inflow that starts late and dips below zero": lambda days: days.assign(inflow=(days.rain - 3).iloc[600:]),
    "constant level": lambda days: days.assign(level=29.0),
    "levels around zero": lambda days: days.assign(level=days.level - 29),
    "never opened": lambda days: days.assign(gates=0.0),
    "never shut": lambda days: days.assign(gates=days.gates + 1),
    "long gap": lambda days: days.drop(days.index[300:700]),
    "weekly readings": lambda days: days.iloc[::7],
    "three days": lambda days: days.iloc[:3],
    "three weeks": lambda days: days.iloc[280:301],
}


@pytest.mark.parametrize("name", AWKWARD_RECORDS)
def test_every_day_after_the_first_gets_a_whole_vote(days, name):
    adviser = Adviser(Record(Readings(AWKWARD_RECORDS[name](days))))
    advice = adviser.judge(adviser.case_rows[1:])
    assert (advice.neighbours.weights >= 0).all()
    assert advice.shares.sum(axis=1) == pytest.approx(1)
    assert set(advice.voted) <= set(adviser.cases.gates)


@pytest.mark.parametrize(
    ("shares", "nearest", "chosen"),
    [([0.4, 0.3, 0.3], 0, 1), ([0.5, 0, 0.5], 2, 2), ([0.5, 0, 0.5], 0, 0), ([0.5, 0.2, 0.3], 2, 1)],
)
def test_the_median_is_chosen_and_an_even_split_goes_the_nearest_way(shares, nearest, chosen):
    assert AdaptiveModel(DamSettings()).choose(pd.DataFrame(), np.array([[nearest]]), np.array([shares])) == [chosen]


@pytest.mark.parametrize(("signs", "kept"), [([0, 0, 0], [0, 1, 2]), ([1, 1, 1], [0, 2]), ([0, -1, -1], [0, 1])])
def test_the_logistic_fit_equals_scikit_learns_on_the_features_that_keep_their_sign(signs, kept):
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 3))
    outcomes = rows @ [2, -1, 0.5] + random.logistic(size=300) > 0
    expected = np.zeros(3)
    expected[kept] = LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-9).fit(rows[:, kept], outcomes).coef_[0]
    assert logistic_fit(rows, outcomes, np.zeros(3), 4.0, np.array(signs)) == pytest.approx(expected, abs=1e-4)


@pytest.fixture(scope="module")
def real_dams(reference_data):
    return [Record(check(read_days(path).days)) for path in sorted((reference_data / "dams").glob("*.csv"))]


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "adaptive_prior.py"))


def test_the_prior_is_the_one_that_the_real_dams_give(real_dams, benchmark):
    for move, coefficients in benchmark["pooled_prior"](real_dams).items():
        assert PRIOR[move] == pytest.approx(coefficients, abs=0.1)


def test_real_dams_are_advised_well_under_a_prior_made_without_them(real_dams, benchmark):
    priors = [benchmark["pooled_prior"]([other for other in real_dams if other is not dam]) for dam in real_dams]
    figures = pd.DataFrame(map(benchmark["scores"], real_dams, priors))
    assert figures.rps.max() < 1
    assert figures.rps.mean() <= 0.74
    assert figures.mae.mean() <= 0.93
    assert figures.rises.mean() >= 0.59
    assert figures.moves.mean() >= 0.25
