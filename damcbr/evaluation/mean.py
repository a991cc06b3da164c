"""The mean over dams. Each dam counts once, however long its record, wherever the figure is defined for it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.metrics import mean_of_defined
from damcbr.evaluation.problem import Predictions
from damcbr.evaluation.scoring import Scores
from damcbr.evaluation.sweeps import Point
from damcbr.evaluation.timing import Retrieval


def mean_of(parts: Sequence[Comparison], name: str) -> Comparison:
    """The parts are of one study."""
    runs = tuple(map(_mean_run, zip(*(part.runs for part in parts), strict=True)))
    sources = tuple(part.sources[0] for part in parts) if all(part.sources for part in parts) else ()
    return Comparison(name, parts[0].problem, parts[0].study, runs, sources, parts=tuple(parts))


def _mean_run(runs: Sequence[MethodRun]) -> MethodRun:
    first = runs[0]
    sweeps = {
        sweep: {value: _mean_point([run.sweeps[sweep][value] for run in runs]) for value in curve}
        for sweep, curve in first.sweeps.items()
    }
    return replace(
        first,
        predictions=Predictions.none(),
        scores=_mean_scores([run.scores for run in runs]),
        retrieval=_mean_retrieval([run.retrieval for run in runs if run.retrieval]),
        reuse_share=_mean_if_any([run.reuse_share for run in runs]),
        speedup=_mean_if_any([run.speedup for run in runs]),
        sweeps=sweeps,
    )


def _mean_point(points: Sequence[Point]) -> Point:
    scores = [point.scores for point in points if point.scores]
    retrieval = _mean_retrieval([point.retrieval for point in points if point.retrieval])
    return Point(_mean_scores(scores) if scores else None, retrieval)


def _mean_if_any(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _mean_scores(each: Sequence[Scores]) -> Scores:
    figures, samples = _means([scores.figures for scores in each]), {}
    for name in (name for name in each[0].samples if name in figures):
        drawn = np.array([scores.samples[name] for scores in each])
        # A dam whose resample lacks the figure keeps its own. Dropping it would pass off its absence as chance.
        samples[name] = mean_of_defined(np.where(np.isnan(drawn), drawn[:, :1], drawn), axis=0)
    return Scores(figures, samples)


def _mean_retrieval(each: Sequence[Retrieval]) -> Retrieval | None:
    if not each:
        return None
    means = _means([asdict(timed) for timed in each])
    targets = round(means["targets"])
    return Retrieval(
        round(means["cases"]),
        targets,
        means["build_seconds"],
        targets * float(np.mean([timed.query_seconds / timed.targets for timed in each])),
        targets * float(np.mean([timed.query_low / timed.targets for timed in each])),
        targets * float(np.mean([timed.query_high / timed.targets for timed in each])),
        means["examined"],
        means["recall"],
        None if each[0].reduction is None else means["reduction"],
    )


def _means(each: Sequence[Mapping[str, float]]) -> dict[str, float]:
    shared = [name for name in each[0] if all(name in figures for figures in each)]
    return {name: float(mean_of_defined(np.array([figures[name] for figures in each], float))) for name in shared}
