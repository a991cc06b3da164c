"""The estimators against scikit-learn's rules and its own neighbours."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

from damcbr.cbr.estimators import CaseClassifier, CaseRegressor
from damcbr.cbr.registry import general_indexes

ROWS, CLASSES = make_classification(600, 6, n_informative=4, n_classes=4, random_state=0)
NAMES = np.array(["wet", "dry", "full", "low"])[CLASSES]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("index", general_indexes())
@pytest.mark.parametrize("estimator", [CaseClassifier, CaseRegressor])
def test_scikit_learns_checks_pass(estimator, index):
    assert sum(check["status"] == "passed" for check in check_estimator(estimator(index))) > 40


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("k", [1, 4, 5, 30])
def test_exact_gives_scikit_learns_answers_tied_votes_included(k, metric):
    train, test = ROWS[:400], ROWS[400:]
    ours = CaseClassifier(k=k, metric=metric).fit(train, NAMES[:400])
    theirs = KNeighborsClassifier(k, metric=metric).fit(train, NAMES[:400])
    np.testing.assert_equal(ours.predict(test), theirs.predict(test))
    np.testing.assert_allclose(ours.predict_proba(test), theirs.predict_proba(test))
    np.testing.assert_allclose(ours.kneighbors(test), theirs.kneighbors(test))
    for answers in (CLASSES[:400], train[:, :2] ** 2):
        np.testing.assert_allclose(
            CaseRegressor(k=k, metric=metric).fit(train, answers).predict(test),
            KNeighborsRegressor(k, metric=metric).fit(train, answers).predict(test),
        )


@pytest.mark.parametrize(
    ("ours", "theirs"), [(CaseClassifier, KNeighborsClassifier), (CaseRegressor, KNeighborsRegressor)]
)
def test_a_grid_search_over_a_pipeline(ours, theirs):
    def scores(estimator, **grid):
        steps = make_pipeline(MinMaxScaler(), estimator)
        grid = {f"{steps.steps[-1][0]}__{name}": values for name, values in grid.items()}
        return GridSearchCV(steps, grid, cv=3, error_score="raise").fit(ROWS, CLASSES).cv_results_["mean_test_score"]

    exact, dhs = scores(ours(), index=["exact", "dhs"], k=[1, 7]).reshape(2, 2)
    np.testing.assert_allclose(exact, scores(theirs(), n_neighbors=[1, 7]))
    assert (dhs != exact).all()


def test_a_short_answer_is_the_mean_of_what_was_found():
    fitted = CaseRegressor("dhs-psr2", k=3).fit([[0.0], [0.5], [0.9], [1.0]], [10, 20, 30, 50])
    assert fitted.predict([[0.01], [0.95]]).tolist() == [10, 40]


def test_a_pickle_holds_the_fit_as_it_was():
    rows = ROWS.copy()
    fitted = CaseClassifier("dhs", intervals=4).fit(rows, NAMES)
    rows[:] = 0
    loaded = pickle.loads(pickle.dumps(fitted.set_params(intervals=20)))
    np.testing.assert_equal(loaded.kneighbors(ROWS), fitted.kneighbors(ROWS))


@pytest.mark.parametrize(("options", "cause"), [({"index": "hash-rain"}, "dhs-psr3"), ({"k": 0}, "at least 1")])
def test_bad_parameters_are_refused_by_fit(options, cause):
    with pytest.raises(ValueError, match=cause):
        CaseClassifier(**options).fit(ROWS, NAMES)
