"""One dam's or table's predictions, looked at closely, with the baseline beside them."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import PercentFormatter

from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.scoring import RATES
from damcbr.present.plots.comparing import Style, legend, run_style, score_axis, with_model
from damcbr.present.plots.drawing import clickable
from damcbr.present.plots.heat import draw_counts
from damcbr.present.plots.hydrograph import count_axis, date_axis
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.comparison_tables import rate_title

_MARKERS_A_CURVE = 4
_PLOTS_WIDER = 1.3  # columns for each row of a grid of plots
_MOST_NUMBERED = 10  # classes; a small plot has no room for the counts of more


def draw_by_class(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    seen = np.unique(result.problem.actual[run.predictions.rows])
    for axes, name in zip(figure.subplots(1, len(RATES)), RATES, strict=True):
        for shift, other in zip((-0.12, 0.12), _with_baseline(result, run), strict=False):
            value, low, high = other.scores.by_class[name][:, seen]
            style = run_style(theme, other) | {"ls": "none"}
            axes.vlines(np.arange(len(seen)) + shift, low, high, color=style["color"], lw=1.2)
            axes.plot(np.arange(len(seen)) + shift, value, label=other.name, **style)
        step = len(seen) // 27 + 1
        axes.set_xticks(
            range(0, len(seen), step), _class_names(result, seen)[::step], fontsize=9 if len(seen) < 12 else 6
        )
        axes.set_xlabel(f"{_class_word(result)}, against the rest")
        axes.set_ylabel(rate_title(name))
        score_axis(axes, "y", "exact_share")
    legend(figure)


def draw_roc(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    for axes, runs in _unit_squares(figure, theme, result, run, "False alarm rate (1 − specificity)", "Sensitivity"):
        for number, other in enumerate(runs):
            area, curve = other.scores.figures["auc"], other.scores.roc or ((), ())
            label = f"{other.index or other.name}: {'undefined' if np.isnan(area) else f'{area:.3f}'}"
            # Spaced along the curve and staggered, so that curves which coincide can all be seen.
            spacing = None if np.isnan(area) else (number / len(runs) / _MARKERS_A_CURVE, 1 / _MARKERS_A_CURVE)
            axes.plot(*curve, label=label, markevery=spacing, **run_style(theme, other))
        axes.legend(loc="lower right", title="Area under the curve", fontsize=8, labelspacing=0.25)


def draw_reliability(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    vote = f"Share of the vote for {'any gate open' if result.is_daily else 'the class'}"
    for axes, runs in _unit_squares(figure, theme, result, run, vote, "How often it happened"):
        for other in runs:
            share, happened, counts = other.scores.reliability or ((), (), ())
            style: Style = run_style(theme, other) | ({"ls": "none"} if other is runs[-1] else {})
            axes.plot(share, happened, label=other.index or other.name, **style)
            for x, y, count in zip(share, happened, counts, strict=True) if other is run else ():
                axes.annotate(f"n={count:,}", (x, y), xytext=(4, -10), textcoords="offset points", fontsize=7)
    legend(figure)


def draw_confusion(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    runs = _with_baseline(result, run)
    matrices, names = _confusions(result, runs)
    for axes, other, counts in zip(figure.subplots(1, len(runs), squeeze=False)[0], runs, matrices, strict=True):
        draw_counts(axes, theme, counts, names, names)
        axes.set(xlabel=f"{_class_word(result)}, predicted", ylabel=f"{_class_word(result)}, actual", title=other.name)


def draw_confusions(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun, *, model: str) -> None:
    runs = with_model(result, run, model)
    matrices, names = _confusions(result, runs)
    rows = round(np.sqrt(len(runs) / _PLOTS_WIDER))
    for place, (other, counts) in enumerate(zip(runs, matrices, strict=True), 1):
        axes = figure.add_subplot(rows, math.ceil(len(runs) / rows), place, title=other.index or other.name)
        draw_counts(axes, theme, counts, names, names, numbered=len(names) <= _MOST_NUMBERED)
        axes.tick_params(labelsize=8 if len(names) <= _MOST_NUMBERED else 5)
    figure.supxlabel(f"{_class_word(result)}, predicted", fontsize=9)
    figure.supylabel(f"{_class_word(result)}, actual", fontsize=9)


def draw_timeline(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    axes, made = figure.subplots(), run.predictions
    dates, actual = result.problem.dates[made.rows], result.problem.actual[made.rows]  # type: ignore[index]
    axes.plot(dates.to_numpy(), actual, drawstyle="steps-mid", color=theme.muted, lw=1, label="Done")
    for missed, marker, colour, label in (
        (made.predicted < actual, "v", theme.series[5], "Advised fewer"),
        (made.predicted > actual, "^", theme.series[0], "Advised more"),
    ):
        label = f"{label} ({missed.sum():,} days)"
        (line,) = axes.plot(dates[missed].to_numpy(), made.predicted[missed], marker, color=colour, ms=5, label=label)
        clickable(line, list(dates[missed].date))
    axes.set(ylabel="Gates open", title=f"{run.name}: its misses on the {len(dates):,} days that were scored")
    count_axis(axes, max(actual.max(), made.predicted.max()))
    date_axis(axes, dates[0], dates[-1])
    legend(figure)


def _confusions(result: Comparison, runs: list[MethodRun]) -> tuple[np.ndarray, list[str]]:
    """Each run's matrix, over the classes that any of them has, and the names of those."""
    matrices = np.array([run.scores.confusion for run in runs])
    seen = np.flatnonzero(matrices.sum(axis=(0, 1)) + matrices.sum(axis=(0, 2)))
    return matrices[:, seen][:, :, seen], _class_names(result, seen)


def _with_baseline(result: Comparison, run: MethodRun) -> list[MethodRun]:
    return list(dict.fromkeys([run, result.beside(run)[-1]]))


def _class_word(result: Comparison) -> str:
    return "Gates" if result.is_daily else "Class"


def _class_names(result: Comparison, places: np.ndarray) -> list[str]:
    return [(result.problem.labels or ())[place][:16] for place in places]


def _unit_squares(
    figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun, x_label: str, y_label: str
) -> Iterator[tuple[Axes, list[MethodRun]]]:
    """A plot for each model, and the runs to draw in it."""
    plots = figure.subplots(1, len(result.study.models), sharey=True, squeeze=False)[0]
    plots[0].set_ylabel(y_label)
    for axes, model in zip(plots, result.study.models, strict=True):
        axes.plot([0, 1], [0, 1], color=theme.muted, lw=0.5)
        axes.set(xlabel=x_label, title=model, xlim=(-0.02, 1.08), ylim=(-0.06, 1.03))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        yield axes, with_model(result, run, model)
