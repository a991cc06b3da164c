import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from damcbr import open_dam
from damcbr.cbr import INDEX_NAMES
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.precedents.cases import relative_change, windows_of
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.precedents.models.adaptive.gate_moves import GateMoves
from damcbr.dam.precedents.models.adaptive.logistic import logistic_fit
from damcbr.dam.precedents.models.adaptive.priors import GATE_PRIOR, OUTFLOW_PRIOR
from damcbr.dam.precedents.reuse import weighted_median
from damcbr.dam.precedents.voter import Voter
from damcbr.dam.record import Record
from damcbr.dam.simulation import RAIN_COLUMNS, simulate
from damcbr.notices import Code
from damcbr.series.daily import COLUMNS
from damcbr.series.quality import Readings
from tests.records import record_of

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


def every_vote(days):
    return voted(Voter(Record(Readings(days))), np.arange(len(days)))


def voted(voter, at, targets=None, k=None):
    targets = voter.windows.iloc[at] if targets is None else targets
    return voter.ballot(np.broadcast_to(at, len(targets)), columns_of(targets), k).vote


def with_inflow(days):
    return days.assign(inflow=5 * days.rain.ewm(halflife=1).mean())


def by_flow(days):
    return with_inflow(days).assign(gates=np.nan, outflow=2 + 20 * days.gates)


def blanked(days, column, rows):
    days = days.copy()
    days.loc[days.index[rows], column] = np.nan
    return days


def test_history_reads_only_earlier_days(days, open_day):
    windows = windows_of(Record(Readings(days)))
    edited = windows.iloc[: open_day + 1].copy()
    edited.loc[edited.index[-1], ["level", "rise", "rain", "inflow", "held", "release"]] = 99.0
    whole = GateMoves.history(columns_of(windows))
    for name, values in GateMoves.history(columns_of(edited)).items():
        np.testing.assert_array_equal(values, whole[name][: open_day + 1], name)


def test_a_day_alone_and_without_its_gates_gets_the_advice_of_the_backtest(days, open_day):
    past = blanked(days.iloc[: open_day + 1], "gates", [-1])
    alone, whole = voted(Voter(Record(Readings(past))), [open_day]), every_vote(days)
    assert alone.neighbours.cases[0].tolist() == whole.neighbours.cases[open_day].tolist()
    assert alone.shares[0] == pytest.approx(whole.shares[open_day])
    assert alone.release[0] == whole.release[open_day]


def test_it_makes_far_less_error_than_repeating_yesterday(days):
    done = days.gates.to_numpy()
    assert np.abs(every_vote(days).release - done)[365:].sum() < 0.75 * np.abs(np.diff(done))[364:].sum()


def test_the_datum_and_the_size_of_the_pool_and_of_a_gate_do_not_matter(days):
    usual, other = every_vote(days), every_vote(days.assign(level=days.level * 4 - 200, gates=days.gates * 3))
    assert other.for_more[365:] == pytest.approx(usual.for_more[365:], abs=1e-6, nan_ok=True)
    assert other.release[365:].tolist() == (3 * usual.release[365:]).tolist()


def variations(windows, position, changes):
    """Copies of one day's window, each with other readings."""
    day, changes = windows.iloc[position], pd.DataFrame(changes, dtype=float)
    copies = windows.iloc[[position] * len(changes)].assign(**{name: changes[name].to_numpy() for name in changes})
    if "gates_before" in changes:
        copies = copies.assign(held=copies.gates_before, held_age=0.0)
    return copies.assign(
        change=relative_change(copies.level.to_numpy(), copies.rise.to_numpy()),
        peak_level=copies.peak_level + copies.level - day.level,
        peak_inflow=copies.peak_inflow + copies.inflow - day.inflow,
    )


@pytest.mark.parametrize("gates_before", [0, 2])
@pytest.mark.parametrize(("reading", "low", "high"), [("rain", 0, 300), ("level", 27, 31), ("rise", -1, 1)])
def test_more_water_never_argues_for_fewer_gates(days, open_day, gates_before, reading, low, high):
    # Even where the record says so: here the gates were opened when the pool was low and the weather dry.
    voter = Voter(Record(Readings(days.assign(gates=np.where(days.gates > 0, 0.0, 2.0 + 2 * (days.rain < 1))))))
    targets = variations(voter.windows, open_day, {reading: np.linspace(low, high, 30), "gates_before": gates_before})
    at_most = voted(voter, open_day, targets).shares.cumsum(axis=1)
    assert (np.diff(at_most, axis=0) <= 1e-9).all()


@pytest.mark.parametrize("index", INDEX_NAMES)
@pytest.mark.parametrize("dam", [with_inflow, by_flow])
def test_on_no_index_does_the_vote_fall_as_the_water_rises(days, open_day, dam, index):
    voter, more = Voter(Record(Readings(dam(days))), index=index), np.linspace(0, 1, 40)
    for at in (open_day - 30, open_day - 4, open_day):
        level, rise = voter.windows.iloc[at][["level", "rise"]]
        for change in ({"level": level + more, "rise": rise + more}, {"rain": 200 * more}, {"inflow": 900 * more}):
            vote = voted(voter, at, variations(voter.windows, at, change))
            assert (np.diff(vote.release) >= 0).all()
            assert (np.diff(vote.for_more) >= 0).all()


def test_the_precedents_are_the_nearest_days_and_each_votes_with_its_own_move(days, open_day):
    voter = Voter(Record(Readings(days)))
    target = variations(voter.windows, open_day, {"gates_before": [2]})
    vote = voted(voter, open_day, target, k=40)
    earlier, fit = voter.cases[voter.cases.index < days.index[open_day]], voter.fits[max(voter.fits)]
    gaps = fit.vectors(columns_of(earlier)) - fit.vectors(columns_of(target))
    distances = np.linalg.norm(gaps[:, ~np.isnan(gaps).all(axis=0)], axis=1)
    nearest = distances.argsort(kind="stable")[:40]
    assert vote.neighbours.cases[0].tolist() == nearest.tolist()
    votes = (2 + (earlier.gates - earlier.held).to_numpy(int, na_value=0)[nearest]).clip(0, int(earlier.gates.max()))
    assert len(set(votes)) > 1
    assert vote.neighbours.votes[0].tolist() == votes.tolist()
    assert vote.counts[0].tolist() == np.bincount(votes, minlength=vote.shares.shape[1]).tolist()


def test_the_list_points_to_the_gates_that_most_of_it_votes_for(days):
    vote = voted(Voter(Record(Readings(days))), np.arange(365, 1100))
    commonest = [pd.Series(votes).mode().tolist() for votes in vote.neighbours.votes]
    assert vote.counted.tolist() == [modes[0] for modes in commonest]
    assert 0 < np.mean(vote.counted != vote.release) < 0.1


def test_the_list_points_to_its_median_outflow(days):
    voter, at = Voter(Record(Readings(by_flow(days)))), np.arange(365, 1099)
    vote = voted(voter, at)
    median = np.quantile(vote.neighbours.votes, 0.5, axis=1, method="higher")
    assert vote.counted.tolist() == median.tolist()
    assert 0 < np.mean(np.abs(median - vote.release) > voter.days["margin"][at]) < 0.2


@pytest.mark.parametrize("dam", [with_inflow, by_flow])
def test_the_index_and_k_bear_on_the_shares(days, dam):
    record, at = Record(Readings(dam(days))), np.arange(700, 1099)
    usual = voted(Voter(record), at).for_more
    assert voted(Voter(record, index="sequential"), at).for_more == pytest.approx(usual)
    assert np.abs(voted(Voter(record, index="hash-rain"), at).for_more - usual).max() > 0.03
    assert np.abs(voted(Voter(record), at, k=2).for_more - usual).max() > 0.03


def test_similar_days_since_the_last_fit_move_the_shares_their_way(days):
    def chance_of_opening(opened):
        calm = days.assign(gates=0.0, level=29 + days.level % 0.01, rain=0.0)
        calm.loc[calm.index[[100, *opened]], "gates"] = 1.0
        calm.loc[calm.index[[*range(1040, 1100)]], "level"] = 29.5
        voter = Voter(Record(Readings(calm)))
        vote = voted(voter, [1099])
        assert max(voter.fits) <= 1040  # so the fit has seen none of these openings
        return vote.for_more[0]

    assert chance_of_opening([*range(1050, 1080, 5), 1090]) > 2 * chance_of_opening([1090])


@pytest.mark.parametrize("silence", [1, 5])
def test_unrecorded_gates_are_assumed_held_and_that_is_said(days, open_day, silence):
    adviser = Adviser(Record(Readings(blanked(days, "gates", slice(open_day - silence, open_day)))))
    judgement = adviser.judge_one(open_day)
    neighbours = judgement.voted.ballot.vote.neighbours
    cases = adviser.voter.cases.iloc[neighbours.cases[0]]
    unmoved = (cases.gates == cases.held).to_numpy()
    assert set(neighbours.votes[0, unmoved]) == {days.gates.iloc[open_day - silence - 1]}
    assert judgement.concerns[Code.RELEASE_ASSUMED][0]


@pytest.mark.parametrize("column", ["level", "rain"])
def test_a_reading_missing_today_is_left_out_and_reported(days, open_day, column):
    judgement = Adviser(Record(Readings(blanked(days, column, [open_day])))).judge_one(open_day)
    assert judgement.concerns[Code.MISSING][0]
    assert judgement.voted.ballot.vote.shares[0].sum() == pytest.approx(1)


def test_inflow_counts_where_it_is_recorded(days, open_day):
    voter = Voter(Record(Readings(days.assign(rain=np.nan, inflow=5 * days.rain, rule_curve=29.0))))
    targets = variations(voter.windows, open_day, {"inflow": [0, 500], "gates_before": 0})
    low, high = voted(voter, open_day, targets).for_more
    assert high > low + 0.1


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
def test_every_day_after_the_first_move_is_known_gets_a_whole_vote(days, name):
    voter = Voter(Record(Readings(AWKWARD_RECORDS[name](days))))
    vote = voted(voter, voter.case_rows[2:])
    assert (vote.shares >= 0).all()
    assert vote.shares.sum(axis=1) == pytest.approx(1)
    assert set(vote.release) <= set(voter.cases.gates)


@pytest.mark.parametrize(("weights", "chosen"), [([0.3, 0.4, 0.3], 1), ([0.5, 0.5, 0], 2), ([0.2, 0.6, 0.2], 0)])
def test_the_median_is_chosen_and_an_even_split_goes_to_the_higher(weights, chosen):
    assert weighted_median(np.array([[2, 0, 1]]), np.array([weights])) == [chosen]


@pytest.mark.parametrize(("signs", "kept"), [([0, 0, 0], [0, 1, 2]), ([1, 1, 1], [0, 2]), ([0, -1, -1], [0, 1])])
def test_the_logistic_fit_equals_scikit_learns_on_the_features_that_keep_their_sign(signs, kept):
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 3))
    outcomes = rows @ [2, -1, 0.5] + random.logistic(size=300) > 0
    expected = np.zeros(3)
    expected[kept] = LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-9).fit(rows[:, kept], outcomes).coef_[0]
    assert logistic_fit(rows, outcomes, np.zeros(3), 4.0, np.array(signs)) == pytest.approx(expected, abs=1e-4)


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "adaptive_prior.py"))


def records_in(data, *folders):
    return [open_dam(path).record for folder in folders for path in sorted((data / folder).glob("*.csv"))]


@pytest.mark.parametrize(("folders", "prior"), [(["dams", "more_dams"], GATE_PRIOR), (["flows"], OUTFLOW_PRIOR)])
def test_the_prior_is_the_one_that_the_real_dams_give(reference_data, benchmark, folders, prior):
    for name, coefficients in benchmark["pooled_prior"](records_in(reference_data, *folders)).items():
        assert prior[name] == pytest.approx(coefficients, abs=0.1)


def test_real_dams_are_advised_well_under_a_prior_made_without_them(reference_data, benchmark):
    dams = records_in(reference_data, "dams", "more_dams")
    priors = [benchmark["pooled_prior"]([other for other in dams if other is not dam]) for dam in dams]
    figures = pd.DataFrame(map(benchmark["scores"], dams, priors))
    assert figures.rps.max() < 1
    assert figures.rps.mean() <= 0.69
    assert figures.mae.mean() <= 0.89
    assert figures.rises.mean() >= 0.66
    assert figures.moves.mean() >= 0.22
    assert figures.calm.mean() >= 0.78
    assert figures.surprises.mean() <= 0.25
    assert figures.alarms.mean() <= 0.04


def test_real_outflows_are_advised_better_than_by_keeping_them(reference_data, benchmark):
    errors = [benchmark["scores"](dam, OUTFLOW_PRIOR)["mae"] for dam in records_in(reference_data, "flows")]
    assert np.mean(errors) <= 0.95


def after_one_wide_opening(openings, gap=0):
    """The shares on a wet day with gates open, after 90 calm days and then these gates."""
    level = [*10 + 0.1 * np.sin(np.arange(90)), *[np.nan] * gap, *[10.9] * len(openings), *[10] * 30, 10.5, 11]
    gates = [*[0] * 90, *[np.nan] * gap, *openings, *[0] * 30, min(openings), np.nan]
    rain = [*np.tile([0, 2, 5], 50)[: len(gates) - 2], 30, 40]
    return voted(Voter(record_of(level=level, rain=rain, gates=gates)), np.array([len(gates) - 1])).shares[0]


@pytest.mark.parametrize(("openings", "counts"), [([6, 1], [0, 1, 2, 3, 4, 5, 6]), ([6, 2], [0, 2, 4, 6])])
def test_a_vote_between_two_settings_that_were_used_is_not_pushed_to_either(openings, counts):
    assert set(counts[1:]) <= set(np.flatnonzero(after_one_wide_opening(openings))) <= set(counts)


def test_an_opening_across_missing_days_teaches_no_large_move_in_one_day():
    assert after_one_wide_opening([6, 1], gap=5)[4:].sum() < after_one_wide_opening([6, 1])[4:].sum() / 1.5
