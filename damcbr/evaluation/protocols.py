"""Which rows predict which. Under one protocol, every method is tested on the same rows."""

import numpy as np

from damcbr.dam.precedents.retrieve import fitted_on
from damcbr.errors import InputError, option
from damcbr.evaluation import BASELINE, HOLDOUT, LEAVE_ONE_OUT, WALK_FORWARD
from damcbr.evaluation.problem import Predictions, Problem
from damcbr.evaluation.progress import Tick, steps
from damcbr.evaluation.study import Method, Study


def predictions_of(problem: Problem, method: Method, protocol: str, study: Study, tick: Tick) -> Predictions:
    if method.model in study.peers:
        rounds = _peer_rounds(problem, protocol, study)
        parts = steps(rounds, tick, [len(train) for train, _ in rounds])
        return Predictions.joined([problem.ask_peer(method.model, *rows, study.seed) for rows, _ in parts])
    is_baseline = method.model == BASELINE
    if protocol == WALK_FORWARD:
        return problem.baseline_walking() if is_baseline else problem.walk_forward(method, tick)
    tests = steps([None] if protocol == LEAVE_ONE_OUT else tests_of(protocol, len(problem.actual), study), tick)
    return Predictions.joined(
        [problem.baseline(test) if is_baseline else problem.predict(method, test) for test, _ in tests]
    )


def tests_of(protocol: str, count: int, study: Study) -> list[np.ndarray]:
    """The test rows of each round of hold-out or k-fold."""
    order = np.random.default_rng(study.seed).permutation(count)
    if protocol == HOLDOUT:
        return [np.sort(order[min(max(1, round(count * study.train_share)), count - 1) :])]
    if count < study.folds:
        raise InputError(f"{study.folds} folds need as many rows, but there are {count}. Lower {option('folds')}.")
    return [np.sort(fold) for fold in np.array_split(order, study.folds)]


def _peer_rounds(problem: Problem, protocol: str, study: Study) -> list[tuple[np.ndarray, np.ndarray]]:
    """The training rows and the test rows. Walking forward, a peer is refitted on the models' schedule."""
    everything = np.arange(len(problem.actual))
    if protocol != WALK_FORWARD:
        return [(np.delete(everything, test), test) for test in tests_of(protocol, len(everything), study)]
    rows = problem.walked_rows
    schedule = fitted_on(rows)
    return [(everything[:point], rows[schedule == point]) for point in np.unique(schedule)]
