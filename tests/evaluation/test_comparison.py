import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from benchmarks.paper_tables import PAPER, measure
from damcbr.app.project import projects
from damcbr.app.studies import comparisons
from damcbr.cbr import INDEX_NAMES
from damcbr.dam.precedents.models import MODEL_NAMES
from damcbr.errors import InputError
from damcbr.evaluation import PROTOCOLS, protocols
from damcbr.evaluation.study import Method, Study
from damcbr.evaluation.table_problem import TableProblem


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(200, 3)) * [1, 50, 3]
    return pd.DataFrame(values, columns=["a", "b", "c"]).assign(y=(values[:, 0] + values[:, 2] > 0) * 1.0)


@pytest.mark.parametrize(("regression", "peer"), [(False, KNeighborsClassifier), (True, KNeighborsRegressor)])
def test_the_paper_model_on_a_table_is_scaled_five_nearest_neighbours(table, regression, peer):
    test = np.arange(0, 200, 4)
    train = table.drop(test)
    expected = make_pipeline(MinMaxScaler(), peer()).fit(train.iloc[:, :3], train.y).predict(table.iloc[test, :3])
    np.testing.assert_allclose(
        TableProblem("t", table, "y", regression).predict(Method("paper", "exact"), test).predicted, expected
    )


def test_no_protocol_lets_a_row_see_its_own_answer(table, tmp_path):
    table.assign(y=np.random.default_rng(1).choice(["p", "q"], 200), kind=["x", "y", "?", "z"] * 50).to_csv(
        tmp_path / "t.csv.gz", index=False
    )
    study = Study(MODEL_NAMES, (), PROTOCOLS, k=1, folds=3, peers=("boosting",))
    result = comparisons.compare_table(tmp_path / "t.csv.gz", "y", False, study)
    assert len(result.runs) == 4 * (2 * 5 + 1) + 3  # no peer leaves one out
    assert max(run.scores.figures["accuracy"] for run in result.runs) < 0.7


def test_folds_test_every_row_once():
    assert sorted(np.concatenate(protocols.tests_of("kfold", 23, Study()))) == list(range(23))
    assert len(protocols.tests_of("holdout", 100, Study(train_share=0.8))[0]) == 20


def test_on_a_dam_walk_forward_is_the_backtest_beside_yesterday(dam_file):
    dam = projects.open_dam(dam_file)
    result = comparisons.compare_dam(dam, Study(protocols=PROTOCOLS, folds=3))
    assert len(result.runs) == 4 * (len(MODEL_NAMES) * len(INDEX_NAMES) + 1)
    first, *_, baseline = result.beside(result.runs[0])
    days = dam.backtest().asfreq("D")
    scored = result.problem.dates[first.predictions.rows]
    assert first.predictions.predicted.tolist() == days.recommended[scored].tolist()
    assert baseline.predictions.predicted.tolist() == days.actual.shift()[scored].tolist()
    assert (baseline.index, baseline.scores.figures["rps_ratio"], first.retrieval.recall) == (None, 1, 1)
    assert {row["protocol"] for row in comparisons.Comparisons((result,)).as_json() if row["optimistic"]} == set(
        PROTOCOLS[1:]
    )


def test_progress_can_cancel(dam_file):
    def cancel(share):
        if share > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        comparisons.compare_dam(projects.open_dam(dam_file), Study(), cancel)


@pytest.mark.parametrize(
    ("target", "study", "message"),
    [
        ("z", Study(), "no column"),
        ("y", Study(indexes=("hash-rain",)), "needs a dam"),
        ("y", Study(models=("x",)), "not one of"),
    ],
)
def test_a_bad_study_is_refused(table, tmp_path, target, study, message):
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match=message):
        comparisons.compare_table(tmp_path / "t.csv", target, False, study)


@pytest.mark.parametrize("name", PAPER)
def test_the_papers_accuracy_is_matched(reference_data, name):
    ours = measure(reference_data / "uci", name, ("dhs-psr2", "dhs-psr3"))
    for index, printed in (("dhs-psr2", PAPER[name].psr2), ("dhs-psr3", PAPER[name].psr3)):
        figures = ours[index].scores.figures
        assert figures["mae"] <= printed + 0.07 if name == "abalone" else figures["accuracy"] * 100 >= printed - 1
