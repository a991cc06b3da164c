"""Metrics against scikit-learn's."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from damcbr.evaluation.metrics import gate_ratios
from damcbr.evaluation.problem import Predictions
from damcbr.evaluation.scoring import score


def scored(actual, shares, events, daily=False):
    count, classes = shares.shape
    problem = SimpleNamespace(actual=actual, labels=range(classes), events=events, yesterday=None, dates=daily or None)
    problem.block_rows = 30 if daily else 1
    return score(problem, Predictions(np.arange(count), shares.argmax(axis=1), shares, np.zeros(count, bool)), seed=0)


def noisy(seed, count=400):
    rng = np.random.default_rng(seed)
    actual = rng.integers(4, size=count)
    return actual, rng.multinomial(7, (np.eye(4)[actual] + 0.8) / 4.2) / 7


@pytest.mark.parametrize("seed", range(5))
def test_event_scores(seed):
    actual, shares = noisy(seed)
    found = scored(actual, shares, np.arange(4) > 0)
    happened, called, chance = actual > 0, shares.argmax(axis=1) > 0, shares[:, 1:].sum(axis=1).round(9)
    expected = {
        "sensitivity": metrics.recall_score(happened, called),
        "pod": metrics.recall_score(happened, called),
        "specificity": metrics.recall_score(~happened, ~called),
        "accuracy": metrics.accuracy_score(happened, called),
        "event_accuracy": metrics.accuracy_score(happened, called),
        "far": 1 - metrics.precision_score(happened, called),
        "csi": metrics.jaccard_score(happened, called),
        "heidke": metrics.cohen_kappa_score(happened, called),
        "auc": metrics.roc_auc_score(happened, chance),
        "exact_share": metrics.accuracy_score(actual, shares.argmax(axis=1)),
    }
    assert found.figures == pytest.approx(expected)
    np.testing.assert_equal(found.confusion, metrics.confusion_matrix(actual, shares.argmax(axis=1)))
    np.testing.assert_allclose(found.roc, metrics.roc_curve(happened, chance, drop_intermediate=False)[:2])
    np.testing.assert_allclose(found.reliability[1::-1], calibration_curve(happened, chance, n_bins=10))


def test_class_scores():
    actual, shares = noisy(9)
    found, predicted = scored(actual, shares, None), shares.argmax(axis=1)
    (tn, fp), _ = metrics.multilabel_confusion_matrix(actual, predicted).transpose(1, 2, 0)
    np.testing.assert_allclose(found.by_class["sensitivity"][0], metrics.recall_score(actual, predicted, average=None))
    np.testing.assert_allclose(found.by_class["specificity"][0], tn / (tn + fp))
    assert found.figures["sensitivity"] == pytest.approx(metrics.recall_score(actual, predicted, average="macro"))
    assert found.figures["auc"] == pytest.approx(
        metrics.roc_auc_score(actual, shares, multi_class="ovr", average="micro")
    )


def test_an_empty_denominator_is_undefined():
    found = scored(np.zeros(50, int), np.tile([1.0, 0], (50, 1)), np.array([False, True]))
    assert np.isnan([found.figures[name] for name in ("sensitivity", "far", "csi", "heidke", "auc")]).all()
    assert found.figures["specificity"] == 1


def test_blocks_of_days_give_wider_intervals_when_errors_come_in_runs():
    actual, shares = (np.repeat(values, 30, axis=0) for values in noisy(1, 30))
    by_row, by_block = (scored(actual, shares, None, daily).intervals["accuracy"] for daily in (False, True))
    assert np.ptp(by_block) > 3 * np.ptp(by_row)
    assert by_row[0] < (actual == shares.argmax(axis=1)).mean() < by_row[1]


def test_gate_scores_by_hand():
    shares = np.array([[1, 0, 0], [0.2, 0.8, 0], [0, 1, 0], [0, 0.5, 0.5]])
    ratios = gate_ratios(np.array([0, 1, 2, 1]), np.array([0, 1, 1, 2]), shares, np.array([0, 0, 1, 2]))
    found = {name: top.sum() / bottom.sum() for name, (top, bottom) in ratios.items()}
    assert [found[name] for name in ("rps_ratio", "mae_ratio", "rises", "moves")] == pytest.approx(
        [1.29 / 3, 2 / 3, 0.5, 1 / 3]
    )
