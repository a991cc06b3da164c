"""One method's scores and retrieval as one thing is varied."""

from dataclasses import dataclass, replace
from typing import Any

from damcbr.cbr import index_class
from damcbr.evaluation import HOLDOUT, Sweep
from damcbr.evaluation.problem import Predictions, Problem
from damcbr.evaluation.progress import Tick, steps
from damcbr.evaluation.protocols import predictions_of, tests_of
from damcbr.evaluation.scoring import Scores, score
from damcbr.evaluation.study import LIMITS, Method, Study, Value
from damcbr.evaluation.timing import Retrieval, time_retrieval

WHATEVER_THE_PROTOCOL = (Sweep.PARTITION, Sweep.SIZE)
SPLITS = 5  # at each training share
_TIMES = ("microseconds", "microseconds_low", "microseconds_high", "microseconds_spread")


@dataclass(frozen=True, eq=False)
class Point:
    """What one value of a sweep gives."""

    scores: Scores | None
    retrieval: Retrieval | None

    @property
    def figures(self) -> dict[str, float]:
        """The scores, the ends of their intervals as `_low` and `_high` if they were resampled, and the costs."""
        figures: dict[str, float] = {}
        if self.scores:
            figures |= self.scores.figures
            for name, (low, high) in self.scores.intervals.items():
                if len(self.scores.samples[name]) > 1:
                    figures |= {f"{name}_low": low, f"{name}_high": high}
        if self.retrieval:
            figures |= {name: float(getattr(self.retrieval, name)) for name in ("cases", *_TIMES, "examined", "recall")}
        return figures


Curve = dict[Value, Point]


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


def variants_of(method: Method, sweeps: list[Sweep], study: Study) -> list[Method]:
    """The method, and each other that these sweeps score under its protocol."""
    scored = [sweep for sweep in sweeps if sweep not in (Sweep.SIZE, Sweep.PARTITION)]
    return [method, *(_variant(method, sweep, value) for sweep in scored for value in study.sweeps[sweep])]


def _variant(method: Method, sweep: Sweep, value: Any) -> Method:
    return replace(method, **{sweep.name.lower(): value})


def curve_of(sweep: Sweep, problem: Problem, method: Method, protocol: str, study: Study, tick: Tick) -> Curve:
    values = steps(study.sweeps[sweep], tick)
    return {value: _point(sweep, value, problem, method, protocol, study, part) for value, part in values}


def _point(
    sweep: Sweep, value: Any, problem: Problem, method: Method, protocol: str, study: Study, tick: Tick
) -> Point:
    if sweep is Sweep.SIZE:
        return Point(None, time_retrieval(problem.workload(method), share=value))
    if sweep is Sweep.PARTITION:
        return _partition(problem, method, replace(study, train_share=value), tick)
    method = _variant(method, sweep, value)
    scores = score(problem, predictions_of(problem, method, protocol, study, tick), study.seed, resamples=0)
    return Point(scores, time_retrieval(problem.workload(method)))


def _partition(problem: Problem, method: Method, study: Study, tick: Tick) -> Point:
    """Hold-out under several seeds in a row, with the test rows of all scored together."""
    splits = steps(
        [replace(study, seed=(study.seed + number) % int(LIMITS["seed"][1])) for number in range(SPLITS)], tick
    )
    made = Predictions.joined([predictions_of(problem, method, HOLDOUT, split, part) for split, part in splits])
    scores = score(problem, made, study.seed)
    if method.index is None:
        return Point(scores, None)
    work = problem.workload(method)
    (test,) = tests_of(HOLDOUT, len(work.rows), study)
    return Point(scores, time_retrieval(work, test))
