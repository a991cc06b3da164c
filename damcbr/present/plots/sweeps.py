"""A sweep with all the indexes together: a row of plots for each model, and in it a plot for each figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.transforms import ScaledTranslation

from damcbr.evaluation import Sweep
from damcbr.evaluation.comparison import Comparison, Run
from damcbr.evaluation.study import PAPERS_LIMITS
from damcbr.present.comparison_words import FIGURES, headline_figures, value_name
from damcbr.present.plots.comparing import Style, legend, logarithmic, run_style, score_axis, with_model
from damcbr.present.plots.theme import Theme

_VARIED = {
    Sweep.PARTITION: "Training share",
    Sweep.K: "k, the precedents",
    Sweep.RAIN_LAGS: "Days of earlier rain",
    Sweep.INTERVALS: "D-HS intervals",
    Sweep.BUCKET_LIMITS: "Bucket limits",
    Sweep.SIZE: "Cases",
}
_TIME = "microseconds"
_INCHES_APART = 0.017  # indexes often give the same figures, and would hide each other


def draw_sweep(figure: FigureBase, theme: Theme, result: Comparison, run: Run, *, sweep: Sweep) -> None:
    models = list(dict.fromkeys(other.model for other in result.runs if other.index and sweep in other.sweeps))
    names = [_TIME, "examined", "recall"] if sweep is Sweep.SIZE else [*headline_figures(result), _TIME]
    grid = figure.subplots(len(models), len(names), sharex=True, squeeze=False)
    for row, model in zip(grid, models, strict=True):
        runs = with_model(result, run, model)
        moved = [other for other in runs if sweep in other.sweeps]
        for axes, name in zip(row, names, strict=True):
            _draw_curves(axes, theme, sweep, name, moved)
            if sweep not in (Sweep.PARTITION, Sweep.SIZE):
                _draw_unmoved(axes, theme, name, [other for other in runs if other not in moved])
            _scale(axes, name)
        row[0].set_ylabel(f"{model} model")
    for top, bottom, name in zip(grid[0], grid[-1], names, strict=True):
        top.set_title(FIGURES[name][0] + ", + 1 s.d." * (name == _TIME))
        _label_values(bottom, sweep, result.study.sweeps[sweep])
    if sweep is Sweep.PARTITION:
        optimistic = ", which is optimistic on a dam" * result.is_daily
        figure.suptitle(f"Hold-out at random{optimistic}", fontsize=9)
    legend(figure)


def _draw_curves(axes: Axes, theme: Theme, sweep: Sweep, name: str, runs: list[Run]) -> None:
    for number, run in enumerate(runs):
        curve, style = run.sweeps[sweep], run_style(theme, run)
        if name not in (points := list(curve.values()))[0]:  # a peer or the baseline retrieves nothing
            continue
        places = np.array([point["cases"] for point in points] if sweep is Sweep.SIZE else _places(sweep, list(curve)))
        values = np.array([point[name] for point in points])
        joined = len(curve) - (PAPERS_LIMITS in curve)  # the paper's limits are no multiple of the dam's
        drawn: list[Any] = axes.plot(places[:joined], values[:joined], label=run.index or run.name, **style)
        if joined < len(curve):
            drawn += axes.plot(places[joined:], values[joined:], **style)
        if name == _TIME:  # upwards only: on a logarithmic axis, the bar below could have no end
            tops = values + [point["microseconds_spread"] for point in points]
            drawn.append(axes.vlines(places, values, tops, color=style["color"], lw=0.6))
        shift = ScaledTranslation(_INCHES_APART * (number - (len(runs) - 1) / 2), 0, axes.figure.dpi_scale_trans)
        for artist in drawn:
            artist.set_transform(axes.transData + shift)


def _draw_unmoved(axes: Axes, theme: Theme, name: str, runs: list[Run]) -> None:
    """Level lines: the peers, the baseline, and the first index that the sweep does not touch."""
    indexed = [run for run in runs if run.index]
    for run in (run for run in runs if run not in indexed[1:]):
        value = run.scores.figures.get(name, run.retrieval.microseconds if run.retrieval else np.nan)
        if not np.isnan(value):
            style: Style = run_style(theme, run) | {"marker": "", "zorder": 1.5}
            axes.axhline(value, label=run.index or run.name, **style)


def _places(sweep: Sweep, values: list[Any]) -> list[float]:
    return list(range(len(values))) if sweep is Sweep.BUCKET_LIMITS else values


def _scale(axes: Axes, name: str) -> None:
    axes.tick_params(which="both", labelsize=8)
    if name in (_TIME, "examined") and axes.dataLim.y1 > 0:
        logarithmic(axes, "y")
    else:
        score_axis(axes, "y", name)


def _label_values(axes: Axes, sweep: Sweep, values: tuple[Any, ...]) -> None:
    axes.set_xlabel(_VARIED[sweep], fontsize=8)
    axes.set_xmargin(0.08)
    if sweep in (Sweep.K, Sweep.INTERVALS, Sweep.SIZE) and axes.dataLim.x1 > 0:
        logarithmic(axes, "x")
    if sweep is not Sweep.SIZE:
        names = [value_name(sweep, value) for value in values]
        axes.set_xticks(_places(sweep, list(values)), names, rotation=45 if sweep is Sweep.BUCKET_LIMITS else 0)
        axes.set_xticks([], minor=True)
