"""Learners from scikit-learn that use no cases: a random forest and gradient boosting."""

from importlib.util import find_spec
from typing import Any

import numpy as np

_TREES = 200
# A dam moves its gates on few days, and for reasons that no reading shows. Full-grown trees would learn the noise.
_FOR_FEW_EVENTS: dict[str, dict[str, Any]] = {
    "forest": {"min_samples_leaf": 3},
    "boosting": {"max_iter": 60, "learning_rate": 0.05, "max_depth": 4},
}


def peers_installed() -> bool:
    return find_spec("sklearn") is not None


def class_shares(
    peer: str, rows: np.ndarray, classes: np.ndarray, targets: np.ndarray, seed: int, *, few_events: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The classes that it learned, and (targets, classes): the share of each. Any value may be NaN."""
    known, used = np.unique(classes), _varying(rows)
    if len(known) == 1 or not used.any():
        return known, np.tile((classes[:, None] == known).mean(axis=0), (len(targets), 1))
    learner = _learner(peer, seed, regression=False).set_params(**_FOR_FEW_EVENTS[peer] if few_events else {})
    # A forest's threads add up in any order, which must not break a tie.
    return known, learner.fit(rows[:, used], classes).predict_proba(targets[:, used]).round(12)


def numbers(peer: str, rows: np.ndarray, answers: np.ndarray, targets: np.ndarray, seed: int) -> np.ndarray:
    if not (used := _varying(rows)).any():
        return np.full(len(targets), answers.mean())
    return _learner(peer, seed, regression=True).fit(rows[:, used], answers).predict(targets[:, used])


def _varying(rows: np.ndarray) -> np.ndarray:
    return np.fmin.reduce(rows) < np.fmax.reduce(rows)


def _learner(peer: str, seed: int, *, regression: bool) -> Any:
    from sklearn import ensemble  # an extra, and slow to load

    if peer == "forest":
        forest = ensemble.RandomForestRegressor if regression else ensemble.RandomForestClassifier
        return forest(_TREES, random_state=seed % 2**32, n_jobs=-1)
    boosting = ensemble.HistGradientBoostingRegressor if regression else ensemble.HistGradientBoostingClassifier
    return boosting(l2_regularization=1, early_stopping=False, random_state=seed % 2**32)
