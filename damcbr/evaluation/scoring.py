"""All the scores of one set of predictions, with bootstrap intervals."""

from dataclasses import dataclass, field

import numpy as np

from damcbr.evaluation.metrics import Counts, area_under, confusion, gate_scores, ratio, reliability, roc
from damcbr.evaluation.problem import Predictions, Problem

RATES = ("sensitivity", "specificity", "accuracy")
RESAMPLES = 500
DAYS_A_BLOCK = 30  # neighbouring days are not independent, so whole blocks are resampled
_MOST_BLOCKS = 1000
_ENDS = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Scores:
    figures: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%
    by_class: dict[str, np.ndarray] = field(default_factory=dict)  # for each of RATES: value, low, high by class
    confusion: np.ndarray | None = None
    roc: tuple[np.ndarray, np.ndarray] | None = None
    reliability: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None


def score(problem: Problem, made: Predictions, seed: int, resamples: int = RESAMPLES) -> Scores:
    actual, count = problem.actual[made.rows], len(made.rows)
    length = max(DAYS_A_BLOCK if problem.dates is not None else 1, -(-count // _MOST_BLOCKS))
    blocks = np.arange(count) // min(length, max(1, count // 5))
    # Row 0 takes each block once; the others are resamples. Every run gets the same ones.
    drawn = np.random.default_rng(seed).multinomial(
        blocks[-1] + 1, np.full(blocks[-1] + 1, 1 / (blocks[-1] + 1)), resamples
    )
    taken = np.vstack([np.ones(blocks[-1] + 1), drawn])

    def summed(values: np.ndarray, classes: np.ndarray | int = 0, width: int = 1) -> np.ndarray:
        return taken @ np.bincount(blocks * width + classes, values, taken.shape[1] * width).reshape(-1, width)

    everything = summed(np.ones(count))
    error = {"mae": (summed(np.abs(made.predicted - actual)) / everything)[:, 0]}
    if problem.labels is None or made.shares is None:
        return Scores(*_figures(error))

    def counts(happened: np.ndarray, predicted: np.ndarray, width: int) -> Counts:
        hits = summed(happened == predicted, happened, width)
        real, called = summed(np.ones(count), happened, width), summed(np.ones(count), predicted, width)
        return Counts(hits, real - hits, called - hits, everything - real - called + hits)

    each = counts(actual, made.predicted, len(problem.labels))
    overall = {"exact_share": each.tp.sum(axis=1) / everything[:, 0]}
    if problem.events is None:  # no class is "the event": the mean over the classes, and each class as a yes or no
        overall |= {name: _mean(getattr(each, name)) for name in RATES[:2]} | {"accuracy": overall["exact_share"]}
        happened, shares = (actual[:, None] == np.arange(len(problem.labels))).ravel(), made.shares.ravel()
    else:
        happened, shares = problem.events[actual], made.shares[:, problem.events].sum(axis=1)
        event = counts(happened * 1, problem.events[made.predicted] * 1, 2)
        names = {"far": "false_alarm_ratio", "csi": "critical_success_index", "pod": "sensitivity", "heidke": "heidke"}
        overall |= {
            key: getattr(event, name)[:, 1] for key, name in (dict(zip(RATES, RATES, strict=True)) | names).items()
        }
    curve = roc(happened, shares)
    figures, intervals = _figures(overall | (error if problem.yesterday is not None else {}))
    figures["auc"] = area_under(curve)
    if problem.yesterday is not None:
        figures |= gate_scores(actual, made.predicted, made.shares, problem.yesterday[made.rows])
    by_class = {name: np.vstack([(rates := getattr(each, name))[0], _ends(rates)]) for name in RATES}
    matrix = confusion(actual, made.predicted, len(problem.labels))
    return Scores(figures, intervals, by_class, matrix, curve, reliability(happened, shares.round(9)))


def _figures(samples: dict[str, np.ndarray]) -> tuple[dict[str, float], dict[str, tuple[float, float]]]:
    intervals = {name: tuple(_ends(values[:, None])[:, 0].tolist()) for name, values in samples.items()}
    return {name: float(values[0]) for name, values in samples.items()}, intervals


def _ends(samples: np.ndarray) -> np.ndarray:
    """For each column, the ends of the 95% interval of its defined values."""
    defined = (~np.isnan(samples)).sum(axis=0)
    places = np.rint(np.outer(_ENDS, (defined - 1).clip(min=0))).astype(int)
    return np.take_along_axis(np.sort(samples, axis=0), places, axis=0)


def _mean(rates: np.ndarray) -> np.ndarray:
    return ratio(np.nansum(rates, axis=1), (~np.isnan(rates)).sum(axis=1))
