"""Every method's scores side by side, under the protocol of the run in focus."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.differences import Verdict, differences
from damcbr.present.plots.comparing import Style, legend, logarithmic, numbered_style, run_style, score_axis, with_model
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.comparison_words import (
    FIGURES,
    SHARE,
    VERDICTS,
    figure_title,
    headline_figures,
    summary_figures,
)

_MOST_PLOTS = 4
_TIME_TITLE = f"{FIGURES['microseconds'][0]}, with quartiles"


def draw_rates(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    runs = result.beside(run)
    for axes, name in _listing(figure, result, runs, headline_figures(result)):
        for place, other in enumerate(runs):
            value, style = other.scores.figures[name], run_style(theme, other)
            axes.hlines(place, *other.scores.intervals[name], color=style["color"], lw=1.2)
            _mark(axes, value, place, label=other.name, **style)
        axes.axvline(runs[-1].scores.figures[name], color=theme.muted, ls="--", lw=0.8)
    figure.supxlabel("With 95% intervals", fontsize=8)


def draw_by_dam(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    runs = result.beside(run)
    places = [result.runs.index(other) for other in runs]
    for axes, name in _listing(figure, result, runs, summary_figures(result)[-_MOST_PLOTS:]):
        styles: list[Style] = [numbered_style(theme, number) | {"mfc": "none"} for number in range(len(result.parts))]
        styles.append({"color": theme.ink, "marker": "|", "ms": 11, "mew": 2})
        for part, style in zip([*result.parts, result], styles, strict=True):
            values = [part.runs[place].scores.figures[name] for place in places]
            axes.plot(values, range(len(runs)), ls="none", **style)
    # Given by name, as matplotlib would drop a label that starts with an underscore.
    legend(figure, dict(zip([part.name for part in (*result.parts, result)], axes.lines, strict=True)))


def draw_differences(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    found = [each for each in differences(result) if each.run.protocol == run.protocol]
    runs = list(dict.fromkeys(each.run for each in found))
    looks = {
        Verdict.BETTER: {"color": theme.series[0], "marker": "o"},
        Verdict.WORSE: {"color": theme.series[5], "marker": "X"},
        Verdict.SAME: {"color": theme.muted, "marker": "."},
    }
    for axes, name in _listing(figure, result, runs, summary_figures(result)[-_MOST_PLOTS:]):
        for each in (each for each in found if each.figure == name):
            style = looks.get(each.verdict, {"color": theme.muted, "marker": "o", "mfc": theme.surface})
            axes.hlines(runs.index(each.run), each.low, each.high, color=style["color"], lw=1.2)
            _mark(axes, each.value, runs.index(each.run), ms=5, ls="none", label=VERDICTS[each.verdict], **style)
        axes.axvline(0, color=theme.ink, lw=0.8)
        score_axis(axes, "x", name, signed=True)
        axes.set_xlabel("% points" if FIGURES[name][1] == SHARE else "Lower is better", fontsize=8)
    references = list(dict.fromkeys(each.reference.name for each in found))
    reference = references[0] if len(references) == 1 else result.study.against
    figure.suptitle(f'Differences from "{reference}", with 95% intervals', fontsize=9)
    if found:
        legend(figure)


def draw_against_speed(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    name, models = headline_figures(result)[-1], result.study.models
    plots = figure.subplots(1, len(models), sharey=True, sharex=True, squeeze=False)[0]
    for axes, model in zip(plots, models, strict=True):
        for other in with_model(result, run, model):
            value, style = other.scores.figures[name], run_style(theme, other)
            if other.index is None:
                axes.axhline(value, label=other.name, **style | {"marker": ""})
            elif other.retrieval:
                timed = other.retrieval
                axes.hlines(value, timed.microseconds_low, timed.microseconds_high, color=style["color"], lw=1)
                axes.plot(timed.microseconds, value, label=other.index, **style | {"ms": 7, "ls": "none"})
        axes.set(xlabel=_TIME_TITLE, title=model)
        logarithmic(axes, "x")
    plots[0].set_ylabel(figure_title(result, name))
    score_axis(plots[0], "y", name)
    legend(figure)


def draw_costs(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun) -> None:
    timed = {other: other.retrieval for other in result.beside(run) if other.retrieval}
    times, speedups, examined = (
        axes for axes, _ in _listing(figure, result, [*timed], ["microseconds", "speedup", "examined"])
    )
    for place, (other, retrieval) in enumerate(timed.items()):
        style = run_style(theme, other)
        times.hlines(place, retrieval.microseconds_low, retrieval.microseconds_high, color=style["color"], lw=1.2)
        for axes, value in (
            (times, retrieval.microseconds),
            (speedups, other.speedup or np.nan),
            (examined, retrieval.examined),
        ):
            axes.plot(value, place, label=other.name, **style)
    speedups.axvline(1, color=theme.muted, ls="--", lw=0.8)
    times.set_xlabel("The median of the runs, with quartiles")
    speedups.set_xlabel("Build and query together")
    examined.set_xlabel("For each query")
    for axes in (times, speedups, examined) if timed else ():
        logarithmic(axes, "x")


def _listing(
    figure: FigureBase, result: Comparison, runs: list[MethodRun], names: list[str]
) -> Iterator[tuple[Axes, str]]:
    """A plot for each figure, with a row for each run."""
    for axes, name in zip(figure.subplots(1, len(names), sharey=True, squeeze=False)[0], names, strict=True):
        axes.set_title(figure_title(result, name))
        axes.set_yticks(range(len(runs)), [run.name for run in runs], fontsize=8)
        axes.set_ylim(max(len(runs), 1) - 0.4, -0.6)
        score_axis(axes, "x", name)
        yield axes, name


def _mark(axes: Axes, value: float, place: int, **style: Any) -> None:
    if np.isnan(value):
        axes.text(0.5, place, "undefined", transform=axes.get_yaxis_transform(), ha="center", va="center", fontsize=8)
    else:
        axes.plot(value, place, **style)
