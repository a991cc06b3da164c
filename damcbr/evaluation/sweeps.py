"""One method's scores and retrieval as one thing is varied."""

from dataclasses import replace
from typing import Any

from damcbr.cbr import index_class
from damcbr.evaluation import HOLDOUT, Sweep
from damcbr.evaluation.problem import Problem
from damcbr.evaluation.progress import Tick, steps
from damcbr.evaluation.protocols import predictions_of, tests_of
from damcbr.evaluation.scoring import score
from damcbr.evaluation.study import Method, Study, Value
from damcbr.evaluation.timing import Retrieval, time_retrieval

Curve = dict[Value, dict[str, float]]  # for each value, the figures

WHATEVER_THE_PROTOCOL = (Sweep.PARTITION, Sweep.SIZE)


def moves(sweep: Sweep, problem: Problem, method: Method) -> bool:
    """Whether the sweep is run for this method: where it can change nothing, it is not."""
    if method.index is None:
        return sweep is Sweep.PARTITION
    match sweep:
        case Sweep.RAIN_LAGS:
            return problem.uses_rain_lags(method.model)
        case Sweep.INTERVALS:
            return index_class(method.index).cuts_intervals
        case Sweep.BUCKET_LIMITS:
            return index_class(method.index).needs_keys
    return True


def curve_of(sweep: Sweep, problem: Problem, method: Method, protocol: str, study: Study, tick: Tick) -> Curve:
    values = steps(study.sweeps[sweep], tick)
    return {value: _point(sweep, value, problem, method, protocol, study, part) for value, part in values}


def _point(
    sweep: Sweep, value: Any, problem: Problem, method: Method, protocol: str, study: Study, tick: Tick
) -> dict[str, float]:
    if sweep is Sweep.SIZE:
        return _figures(time_retrieval(problem.workload(method), share=value))
    if sweep is Sweep.PARTITION:
        protocol, study = HOLDOUT, replace(study, train_share=value)
    else:
        method = replace(method, **{sweep.name.lower(): value})
    figures = score(problem, predictions_of(problem, method, protocol, study, tick), study.seed, resamples=0).figures
    if method.index is None:
        return figures
    work = problem.workload(method)
    (test,) = tests_of(HOLDOUT, len(work.rows), study) if sweep is Sweep.PARTITION else [None]
    return figures | _figures(time_retrieval(work, test))


def _figures(timed: Retrieval | None) -> dict[str, float]:
    names = ("cases", "microseconds", "microseconds_spread", "examined", "recall")
    return {name: float(getattr(timed, name, "nan")) for name in names}
