"""A comparison as figures."""

from collections.abc import Sequence
from functools import partial

from matplotlib.figure import FigureBase

from damcbr.evaluation.comparison import Comparison, Run
from damcbr.present.comparison_tables import protocol_name
from damcbr.present.plots import comparison as plots
from damcbr.present.plots.drawing import Chart
from damcbr.present.plots.theme import Theme

TIMELINE = "Timeline of advice against what was done"


def charts_of(result: Comparison, run: Run) -> dict[str, Chart]:
    """The figures that suit this kind of problem, by title, with this run in focus."""
    classes, daily, curves = result.problem.labels is not None, result.problem.dates is not None, result.study.curves
    offered = {
        "Sensitivity, specificity and accuracy" if classes else "Mean error": (plots.draw_rates, True),
        "For each gate setting" if daily else "For each class": (plots.draw_by_class, classes),
        "Against the split ratio": (plots.draw_against_split, curves),
        "Against k": (plots.draw_against_k, curves),
        "ROC": (plots.draw_roc, classes),
        "Confusion matrix": (plots.draw_confusion, classes),
        "Reliability of the shares": (plots.draw_reliability, classes),
        "Retrieval against case-base size": (plots.draw_against_size, curves),
        "Accuracy against speed": (plots.draw_against_speed, True),
        TIMELINE: (plots.draw_timeline, daily),
    }
    caption = f"{result.problem.name}, {protocol_name(result, run)}. {result.command}"
    return {
        title: Chart(title, partial(draw, result=result, run=run), caption)
        for title, (draw, suits) in offered.items()
        if suits
    }


def overview_chart(results: Sequence[Comparison]) -> Chart:
    """The first figure of each comparison, one above the other."""

    def draw(figure: FigureBase, theme: Theme) -> None:
        for part, result in zip(figure.subfigures(len(results), squeeze=False)[:, 0], results, strict=True):
            plots.draw_rates(part, theme, result, result.runs[0])
            part.suptitle(result.problem.name)

    return Chart("Models and indexes compared", draw, " ".join(result.command for result in results))
