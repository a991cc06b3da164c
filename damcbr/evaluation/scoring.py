"""All the scores of one set of predictions, with bootstrap intervals."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from damcbr.evaluation.metrics import (
    Counts,
    area_under,
    confusion,
    gate_ratios,
    mean_of_defined,
    ratio,
    reliability,
    roc,
)
from damcbr.evaluation.problem import Predictions, Problem

RATES = ("sensitivity", "specificity", "accuracy")
RESAMPLES = 500
DAYS_A_BLOCK = 30  # neighbouring days are not independent, so whole blocks are resampled
_MOST_BLOCKS = 1000
_ENDS = (0.025, 0.975)
# By their names among the figures, the properties of an event's counts.
_OF_AN_EVENT = {name: name for name in RATES} | {
    "event_accuracy": "accuracy",
    "far": "false_alarm_ratio",
    "csi": "critical_success_index",
    "pod": "sensitivity",
    "heidke": "heidke",
}


@dataclass(frozen=True, eq=False)
class Scores:
    """`accuracy` is `event_accuracy` where there is an event, and else `exact_share`."""

    figures: dict[str, float]
    samples: dict[str, np.ndarray]  # the figure, and then its value in each resample
    by_class: dict[str, np.ndarray] = field(default_factory=dict)  # for each of RATES: value, low, high by class
    confusion: np.ndarray | None = None
    roc: tuple[np.ndarray, np.ndarray] | None = None
    reliability: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: interval_of(values) for name, values in self.samples.items()}


def score(problem: Problem, made: Predictions, seed: int, resamples: int = RESAMPLES) -> Scores:
    actual, count = problem.actual[made.rows], len(made.rows)
    distinct, places = np.unique(made.rows, return_inverse=True)  # a row that was tested twice is in one block
    length = max(problem.block_rows, -(-len(distinct) // _MOST_BLOCKS))
    blocks = places // min(length, max(1, len(distinct) // 5))
    taken = _times_taken(int(blocks[-1]) + 1, resamples, seed)

    def summed(values: np.ndarray, classes: np.ndarray | int = 0, width: int = 1) -> np.ndarray:
        return taken @ np.bincount(blocks * width + classes, values, taken.shape[1] * width).reshape(-1, width)

    everything = summed(np.ones(count))
    error = {"mae": (summed(np.abs(made.predicted - actual)) / everything)[:, 0]}
    if problem.labels is None or made.shares is None:
        return Scores(_figures(error), error)

    def counts(happened: np.ndarray, predicted: np.ndarray, width: int) -> Counts:
        hits = summed(happened == predicted, happened, width)
        real, called = summed(np.ones(count), happened, width), summed(np.ones(count), predicted, width)
        return Counts(hits, real - hits, called - hits, everything - real - called + hits)

    each = counts(actual, made.predicted, len(problem.labels))
    samples = {"exact_share": each.tp.sum(axis=1) / everything[:, 0]}
    if problem.events is None:  # no class is "the event": the mean over the classes, and each class as a yes or no
        samples |= {name: mean_of_defined(getattr(each, name), axis=1) for name in RATES[:2]}
        samples["accuracy"] = samples["exact_share"]
        happened, shares = (actual[:, None] == np.arange(len(problem.labels))).ravel(), made.shares.ravel()
    else:
        happened, shares = problem.events[actual], made.shares[:, problem.events].sum(axis=1)
        event = counts(happened * 1, problem.events[made.predicted] * 1, 2)
        samples |= {key: getattr(event, name)[:, 1] for key, name in _OF_AN_EVENT.items()}
    curve = roc(happened, shares)
    unsampled = {"auc": area_under(curve)}
    if problem.yesterday is not None:
        yesterday = problem.yesterday[made.rows]
        ratios = gate_ratios(actual, made.predicted, made.shares, yesterday)
        samples |= error | {name: ratio(summed(top), summed(bottom))[:, 0] for name, (top, bottom) in ratios.items()}
        unsampled["changed_days"] = float((actual != yesterday).sum())
    by_class = {name: np.vstack([(rates := getattr(each, name))[0], _ends(rates)]) for name in RATES}
    matrix = confusion(actual, made.predicted, len(problem.labels))
    return Scores(
        _figures(samples) | unsampled, samples, by_class, matrix, curve, reliability(happened, shares.round(9))
    )


def interval_of(samples: np.ndarray) -> tuple[float, float]:
    """The ends of the 95% interval of the values that are defined."""
    low, high = _ends(samples[:, None])[:, 0].tolist()
    return low, high


@lru_cache(maxsize=4)
def _times_taken(blocks: int, resamples: int, seed: int) -> np.ndarray:
    """Row 0 takes each block once; the others are resamples. Every run gets the same ones, so they can be paired."""
    drawn = np.random.default_rng(seed).multinomial(blocks, np.full(blocks, 1 / blocks), resamples)
    return np.vstack([np.ones(blocks), drawn])


def _figures(samples: dict[str, np.ndarray]) -> dict[str, float]:
    return {name: float(values[0]) for name, values in samples.items()}


def _ends(samples: np.ndarray) -> np.ndarray:
    defined = (~np.isnan(samples)).sum(axis=0)
    places = np.rint(np.outer(_ENDS, (defined - 1).clip(min=0))).astype(int)
    return np.take_along_axis(np.sort(samples, axis=0), places, axis=0)
