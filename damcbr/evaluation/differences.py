"""Paired differences. Both methods are scored on the same resamples of the same days, so what they share cancels."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.scoring import interval_of

# The figures that are compared, and whether more (1) or less (-1) is better.
BETTER = {
    "sensitivity": 1,
    "specificity": 1,
    "event_accuracy": 1,
    "exact_share": 1,
    "mae": -1,
    "rps_ratio": -1,
}


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "unclear"  # the interval holds zero
    SAME = "same"  # in every resample
    UNDEFINED = "undefined"


@dataclass(frozen=True)
class Difference:
    """A run's figure less the reference's, with its 95% interval."""

    run: MethodRun
    reference: MethodRun
    figure: str
    value: float
    low: float
    high: float
    verdict: Verdict
    parts: tuple["Difference", ...] = ()  # of a mean: the same on each dam

    def count(self, verdict: Verdict) -> int:
        return sum(part.verdict is verdict for part in self.parts)


def differences(result: Comparison) -> list[Difference]:
    """Each run from the method that the study names. A bare index means "under the same model", and the reverse."""
    named, found = result.study.named(result.study.against), []
    for run in result.runs:
        references = [other for other in result.beside(run) if other.method in named]
        if len(references) > 1:
            references = [other for other in references if other.model == run.model or other.index == run.index]
        if references and run not in references:
            places = result.runs.index(run), result.runs.index(references[0])
            found += [_difference(result, *places, figure) for figure in _compared_figures(result)]
    return found


def _compared_figures(result: Comparison) -> list[str]:
    """On a table, an event's accuracy is the exact accuracy again."""
    known = result.runs[0].scores.samples
    return [name for name in BETTER if name in known and (result.is_daily or name != "event_accuracy")]


def _difference(result: Comparison, place: int, reference_place: int, figure: str) -> Difference:
    run, reference = result.runs[place], result.runs[reference_place]
    samples = (run.scores.samples[figure] - reference.scores.samples[figure]).round(12)
    low, high = interval_of(samples)
    worst, best = sorted([BETTER[figure] * low, BETTER[figure] * high])
    if np.isnan(samples[0]):
        verdict = Verdict.UNDEFINED
    elif not np.nan_to_num(samples).any():
        verdict = Verdict.SAME
    else:
        verdict = Verdict.BETTER if worst > 0 else Verdict.WORSE if best < 0 else Verdict.UNCLEAR
    parts = tuple(_difference(part, place, reference_place, figure) for part in result.parts)
    return Difference(run, reference, figure, float(samples[0]), low, high, verdict, parts)
