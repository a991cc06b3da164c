"""A comparison as figures."""

from collections.abc import Callable, Iterator
from functools import partial

from damcbr.evaluation import LEAD_HOURS, Sweep
from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.present.plots import predictions, scores, sweeps
from damcbr.present.plots.drawing import Chart
from damcbr.present.studies.comparison_tables import DIFFERENCES
from damcbr.present.studies.comparison_words import SWEEPS, protocol_name, protocol_of

TIMELINE = "Timeline of advice against what was done"


def charts_of(result: Comparison, run: MethodRun) -> dict[str, Chart]:
    """The figures that suit this kind of problem, by title, with this run in focus."""
    return {chart.title: chart for _, chart in _charts(result, run)}


def charts_by_file(result: Comparison) -> dict[str, Chart]:
    """Every figure for the first run of each protocol, named after the protocol that is behind it."""
    named: dict[str, Chart] = {}
    for first in (run for run in result.runs if run.method == result.runs[0].method):
        for protocol, chart in _charts(result, first):
            named.setdefault(f"{protocol or ''} {chart.title}", chart)
    return named


def _charts(result: Comparison, run: MethodRun) -> Iterator[tuple[str | None, Chart]]:
    for title, draw, sweep in _drawings(result):
        protocol = protocol_of(run, sweep)
        subject = ", ".join(filter(None, [result.name, protocol_name(result, protocol)]))
        yield protocol, Chart(title, partial(draw, result=result, run=run), f"{subject}. {result.public_command}")


def _drawings(result: Comparison) -> Iterator[tuple[str, Callable[..., None], Sweep | None]]:
    classes, daily = result.problem.labels is not None, result.is_daily
    error = f"Mean error in the next {LEAD_HOURS} hours' inflow" if result.study.hourly else "Mean error"
    yield "Sensitivity, specificity and accuracy" if classes else error, scores.draw_rates, None
    if result.parts:
        yield "By dam" if result.is_of_dams else "By table", scores.draw_by_dam, None
    yield DIFFERENCES, scores.draw_differences, None
    for sweep in result.sweeps:
        yield SWEEPS[sweep][1], partial(sweeps.draw_sweep, sweep=sweep), sweep
    yield "Accuracy against speed", scores.draw_against_speed, None
    yield "The cost of each index", scores.draw_costs, None
    if classes and not result.parts:
        yield "For each gate setting" if daily else "For each class", predictions.draw_by_class, None
        yield "ROC", predictions.draw_roc, None
        yield "Confusion matrix", predictions.draw_confusion, None
        for model in result.study.models:
            yield f"Confusion by index, {model} model", partial(predictions.draw_confusions, model=model), None
        yield "Reliability of the shares", predictions.draw_reliability, None
    if daily and not result.parts:
        yield TIMELINE, predictions.draw_timeline, None
