"""Scores. One with an empty denominator is NaN, and is shown as "undefined"."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.precedents.watch import FALSE_ALARMS

_RELIABILITY_BINS = 10


def ratio(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    return np.asarray(top) / np.where(np.asarray(bottom) == 0, np.nan, bottom)


def mean_of_defined(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    return ratio(np.nansum(values, axis), (~np.isnan(values)).sum(axis))


@dataclass(frozen=True, eq=False)
class Counts:
    """Hits, misses, false alarms and correct rejections: numbers, or arrays of them."""

    tp: np.ndarray
    fn: np.ndarray
    fp: np.ndarray
    tn: np.ndarray

    @property
    def sensitivity(self) -> np.ndarray:
        """Also the probability of detection, POD."""
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> np.ndarray:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def accuracy(self) -> np.ndarray:
        return ratio(self.tp + self.tn, self.tp + self.fn + self.fp + self.tn)

    @property
    def false_alarm_ratio(self) -> np.ndarray:
        return ratio(self.fp, self.tp + self.fp)

    @property
    def critical_success_index(self) -> np.ndarray:
        return ratio(self.tp, self.tp + self.fn + self.fp)

    @property
    def heidke(self) -> np.ndarray:
        tp, fn, fp, tn = self.tp, self.fn, self.fp, self.tn
        return ratio(2 * (tp * tn - fp * fn), (tp + fn) * (fn + tn) + (tp + fp) * (fp + tn))


def confusion(actual: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Rows are what happened, columns what was predicted."""
    return np.bincount(actual * classes + predicted, minlength=classes**2).reshape(classes, classes)


def roc(happened: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False alarm rate and hit rate, as the threshold falls through every score."""
    _, rank = np.unique(-scores.round(9), return_inverse=True)
    hits, false_alarms = (np.append(0, np.bincount(rank, weights).cumsum()) for weights in (happened, ~happened))
    return ratio(false_alarms, false_alarms[-1]), ratio(hits, hits[-1])


def area_under(curve: tuple[np.ndarray, np.ndarray]) -> float:
    return float(np.trapezoid(curve[1], curve[0]))


def reliability(happened: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each tenth of the shares that occurs: the mean share, how often the thing happened, and the count."""
    tenth = np.searchsorted(np.linspace(0, 1, _RELIABILITY_BINS + 1)[1:-1], shares)
    counts = np.bincount(tenth)
    used = counts > 0
    return (
        np.bincount(tenth, shares)[used] / counts[used],
        np.bincount(tenth, happened)[used] / counts[used],
        counts[used],
    )


def gate_ratios(
    actual: np.ndarray, predicted: np.ndarray, shares: np.ndarray, yesterday: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Skill against "same as yesterday", and on the days of a change: what each day adds above and below the line."""
    changed, rose, plain_error = actual != yesterday, actual > yesterday, np.abs(actual - yesterday)
    at_most, error = shares.cumsum(axis=1), np.abs(predicted - actual)
    ranked_error = ((at_most - (np.arange(shares.shape[1]) >= actual[:, None])) ** 2).sum(axis=1)
    more = (1 - at_most[np.arange(len(actual)), yesterday]).round(9)
    threshold = np.inf if rose.all() else np.quantile(more[~rose], 1 - FALSE_ALARMS, method="higher")
    same_way = np.sign(predicted - yesterday) == np.sign(actual - yesterday)
    return {
        "rps_ratio": (ranked_error, plain_error),
        "mae_ratio": (error, plain_error),
        "rises": (rose & (more > threshold), rose),
        "moves": (changed & same_way, changed),
        "changed_right": (changed & (error == 0), changed),
        "changed_mae": (changed * error, changed),
        "needless_moves": (~changed & (predicted != yesterday), ~changed),
    }
