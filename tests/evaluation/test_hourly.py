"""The indexes on a dam's hours."""

import numpy as np
import pytest

import damcbr
from damcbr.cbr import INDEX_NAMES
from damcbr.dam.hourly_simulation import simulate_hours
from damcbr.dam.simulation import simulate
from damcbr.evaluation.hourly_problem import HourlyProblem
from damcbr.evaluation.progress import ignore
from damcbr.evaluation.study import Method
from damcbr.evaluation.timing import time_retrieval

HOURS = simulate_hours(3000, seed=1)


@pytest.fixture(scope="module")
def dam():
    return damcbr.open_dam(HOURS)


def test_every_index_is_scored_and_timed_and_the_nearest_hours_beat_the_inflow_that_stays(dam):
    result = damcbr.compare(dam, hourly=True)
    rows = result.summary.set_index("index")
    assert rows.index[:-1].tolist() == list(INDEX_NAMES) and rows.model.iloc[-1] == "the inflow stays"
    assert rows.mae["exact"] == rows.mae["sequential"] < rows.mae.iloc[-1]
    assert rows.mae["dhs"] != rows.mae["exact"] and rows.examined["dhs"] < rows.examined["sequential"]
    assert "m³/s" in result.plot().axes[0].get_title() and "next 12 hours" in result.notes[0]


def test_the_answer_is_the_mean_inflow_of_the_next_twelve_hours(dam):
    problem = HourlyProblem("", dam.record)
    inflow = problem.baseline(None).predicted
    assert problem.actual[500:600] == pytest.approx([inflow[row + 1 : row + 13].mean() for row in range(500, 600)])


@pytest.mark.parametrize("model", ["adaptive", "paper"])
def test_no_hour_draws_on_a_case_whose_sequel_has_not_ended(dam, model):
    problem, method, now = HourlyProblem("", dam.record), Method(model, "exact"), 2000
    before = problem.walk_forward(method, ignore)
    problem.actual[now - 11 :] = problem._growth[now - 11 :] = 1e6
    after = problem.walk_forward(method, ignore)
    np.testing.assert_array_equal(after.predicted[after.rows <= now], before.predicted[before.rows <= now])
    assert (after.predicted[after.rows > now] != before.predicted[before.rows > now]).any()


def test_a_split_at_random_is_called_optimistic_and_the_sweeps_apply(dam):
    indexes, sweeps = ["hash-rain", "dhs"], ["bucket-limits=1,paper", "intervals=2,20"]
    result = damcbr.compare(dam, hourly=True, indexes=indexes, protocols="holdout", sweeps=sweeps)
    assert result.summary.optimistic.all() and result.sweeps.examined.nunique() == 4


def test_a_daily_record_and_a_table_are_refused():
    with pytest.raises(damcbr.InputError, match="Import hourly readings"):
        damcbr.compare(simulate(400, seed=1), hourly=True)
    with pytest.raises(damcbr.InputError, match="is for dams"):
        damcbr.compare(HOURS, hourly=True, target="inflow")


def test_every_training_share_is_timed_on_as_many_queries(dam):
    work = HourlyProblem("", dam.record).workload(Method("paper", "exact"))
    few, many = (time_retrieval(work, np.arange(0, len(work.rows), step)) for step in (10, 2))
    assert few.targets == many.targets and few.cases > many.cases


@pytest.mark.parametrize(("hours", "is_said"), [(650, True), (3000, False)])
def test_a_few_weeks_are_said_to_give_narrow_intervals(hours, is_said):
    result = damcbr.compare(HOURS.tail(hours), hourly=True, indexes=["exact"])
    assert any("hours are scored" in note for note in (*result.notes, *result.warnings)) == is_said
