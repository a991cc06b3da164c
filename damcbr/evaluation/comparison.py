"""Runs a study, and holds the one result behind every table and figure."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import product

from damcbr.cbr import index_class
from damcbr.evaluation import WALK_FORWARD
from damcbr.evaluation.problem import Predictions, Problem, Tick, tests_of
from damcbr.evaluation.scoring import Scores, score
from damcbr.evaluation.study import Study
from damcbr.evaluation.timing import Retrieval, time_retrieval
from damcbr.notices import Notice

TRAIN_SHARES = (0.5, 0.6, 0.7, 0.8, 0.9)
KS = (1, 3, 5, 10, 20, 40)
SIZE_SHARES = (1 / 64, 1 / 16, 1 / 4, 1.0)

Curve = dict[float, dict[str, float]]


@dataclass(frozen=True, eq=False)
class Run:
    model: str
    index: str | None  # None for the baseline
    protocol: str
    predictions: Predictions
    scores: Scores
    retrieval: Retrieval | None = None
    reuse_share: float | None = None
    by_train_share: Curve = field(default_factory=dict)  # hold-out, whatever the run's own protocol
    by_k: Curve = field(default_factory=dict)
    by_size: tuple[Retrieval, ...] = ()

    @property
    def name(self) -> str:
        return self.model if self.index is None else f"{self.model} · {self.index}"


@dataclass(frozen=True, eq=False)
class Comparison:
    problem: Problem
    study: Study
    runs: tuple[Run, ...]
    command: str  # repeats it
    notices: tuple[Notice, ...]

    def is_optimistic(self, run: Run) -> bool:
        """On daily data tomorrow is a near copy of today, so any split that mixes the days flatters."""
        return self.problem.dates is not None and run.protocol != WALK_FORWARD

    def beside(self, run: Run) -> list[Run]:
        """The runs under the same protocol, the baseline last."""
        return [other for other in self.runs if other.protocol == run.protocol]


def run_study(problem: Problem, study: Study, progress: Tick) -> tuple[Run, ...]:
    pairs = list(product(study.models, study.indexes))
    steps = len(pairs) * (len(study.protocols) + 1)
    runs: dict[str, list[Run]] = {protocol: [] for protocol in study.protocols}
    for number, (model, index) in enumerate(pairs):
        first = number * (len(study.protocols) + 1)
        ticks = [_within(progress, first + step, steps) for step in range(len(study.protocols) + 1)]
        shared = _whatever_the_protocol(problem, study, model, index, ticks[0])
        for protocol, tick in zip(study.protocols, ticks[1:], strict=True):
            runs[protocol].append(_run(problem, study, model, index, protocol, tick, shared))
    for protocol, found in runs.items():
        name, tick = problem.baseline_name, lambda _: progress(1)
        made = _predict(problem, study, name, None, protocol, tick)
        scores = score(problem, made, study.seed)
        curves = {
            "by_train_share": _by_train_share(problem, study, name, None, tick),
            "by_k": {k: scores.figures for k in KS if study.curves},
        }
        found.append(Run(name, None, protocol, made, scores, **curves))  # type: ignore[arg-type]
    return tuple(run for found in runs.values() for run in found)


def _within(progress: Tick, step: int, steps: int) -> Callable[[float], None]:
    return lambda share: progress((step + share) / steps)


def _predict(problem: Problem, study: Study, model: str, index: str | None, protocol: str, tick: Tick) -> Predictions:
    if protocol == WALK_FORWARD:
        return problem.baseline_walking() if index is None else problem.walk_forward(model, index, study.k, tick)
    tests, parts = list(tests_of(protocol, len(problem.actual), study)), []
    for done, test in enumerate(tests):
        tick(done / len(tests))
        parts.append(problem.baseline(test) if index is None else problem.predict(model, index, study.k, test))
    return Predictions.joined(parts)


def _curve(
    problem: Problem, studies: dict[float, Study], model: str, index: str | None, protocol: str, tick: Tick
) -> Curve:
    curve = {}
    for done, (value, study) in enumerate(studies.items()):
        made = _predict(problem, study, model, index, protocol, _within(tick, done, len(studies)))
        curve[value] = score(problem, made, study.seed, resamples=0).figures
    return curve


def _by_train_share(problem: Problem, study: Study, model: str, index: str | None, tick: Tick) -> Curve:
    splits = {share: replace(study, train_share=share) for share in TRAIN_SHARES if study.curves}
    return _curve(problem, splits, model, index, "holdout", tick)


def _whatever_the_protocol(problem: Problem, study: Study, model: str, index: str, tick: Tick) -> dict:
    tick(0)
    work = problem.workload(model, index, study.k)
    timed = [time_retrieval(work, share) for share in (SIZE_SHARES if study.curves else SIZE_SHARES[-1:])]
    by_train_share = _by_train_share(problem, study, model, index, tick)
    return {"retrieval": timed[-1], "by_size": tuple(filter(None, timed)), "by_train_share": by_train_share}


def _run(problem: Problem, study: Study, model: str, index: str, protocol: str, tick: Tick, shared: dict) -> Run:
    by_k = _curve(problem, {k: replace(study, k=k) for k in KS if study.curves}, model, index, protocol, tick)
    made = _predict(problem, study, model, index, protocol, (lambda _: tick(1)) if by_k else tick)
    reuse_share = float(made.reused.mean()) if index_class(index).reuses_patterns else None
    scores = score(problem, made, study.seed)
    return Run(model, index, protocol, made, scores, reuse_share=reuse_share, by_k=by_k, **shared)
