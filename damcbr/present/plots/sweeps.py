"""A sweep with all the indexes together: a row of plots for each model, and in it a plot for each figure."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.transforms import ScaledTranslation

from damcbr.evaluation import Sweep
from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.study import PAPERS_LIMITS
from damcbr.evaluation.sweeps import SPLITS
from damcbr.present.plots.comparing import Style, legend, logarithmic, run_style, score_axis, with_model
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.comparison_words import figure_title, headline_figures, value_name

_VARIED = {
    Sweep.PARTITION: "Training share",
    Sweep.K: "k, the precedents",
    Sweep.RAIN_LAGS: "Days of earlier rain",
    Sweep.INTERVALS: "D-HS intervals",
    Sweep.BUCKET_LIMITS: "Bucket limits",
    Sweep.SIZE: "Cases",
}
_TIME = "microseconds"
_INCHES_APART = 0.022  # indexes often give the same figures, and would hide each other


class _Line(NamedTuple):
    run: MethodRun
    label: str
    style: Style


def draw_sweep(figure: FigureBase, theme: Theme, result: Comparison, run: MethodRun, *, sweep: Sweep) -> None:
    swept = {other.model for other in result.runs if sweep in other.sweeps}
    models = [model for model in result.study.models if model in swept]
    names = [_TIME, "examined", "recall"] if sweep is Sweep.SIZE else [*headline_figures(result), _TIME]
    grid = figure.subplots(len(models), len(names), sharex=True, squeeze=False)
    for row, model in zip(grid, models, strict=True):
        lines = _lines(theme, result, run, sweep, model)
        for axes, name in zip(row, names, strict=True):
            shown = [line for line in lines if line.run.model == model or name in line.run.scores.figures]
            for number, line in enumerate(shown):
                if sweep in line.run.sweeps:
                    _draw_curve(axes, sweep, name, line, _INCHES_APART * (number - (len(shown) - 1) / 2))
                else:
                    _draw_level(axes, name, line)
            _scale(axes, name)
        row[0].set_ylabel(f"{model} model")
    for top, bottom, name in zip(grid[0], grid[-1], names, strict=True):
        top.set_title(figure_title(result, name) + (", quartiles" if name == _TIME else ""))
        _label_values(bottom, sweep, result.study.sweeps[sweep])
    if sweep is Sweep.PARTITION:
        optimistic = ", which is optimistic on a dam" * result.is_of_dams
        figure.suptitle(f"{SPLITS} hold-outs at random{optimistic}. Scores have 95% intervals", fontsize=9)
    legend(figure)


def _lines(theme: Theme, result: Comparison, run: MethodRun, sweep: Sweep, model: str) -> list[_Line]:
    """The model on each index that the sweep moves, and on the first that it does not; then the yardsticks."""
    runs = with_model(result, run, model)
    unmoved = [other for other in runs if other.index and sweep not in other.sweeps]
    return [
        _Line(other, other.index or other.name, run_style(theme, other)) for other in runs if other not in unmoved[1:]
    ]


def _draw_curve(axes: Axes, sweep: Sweep, name: str, line: _Line, inches: float) -> None:
    curve = line.run.sweeps[sweep]
    points = [point.figures for point in curve.values()]
    places = np.array(
        [point.get("cases", np.nan) for point in points] if sweep is Sweep.SIZE else _places(sweep, list(curve))
    )
    values = np.array([point.get(name, np.nan) for point in points])
    joined = len(curve) - (PAPERS_LIMITS in curve)  # the paper's limits are no multiple of the dam's
    drawn: list[Any] = axes.plot(places[:joined], values[:joined], label=line.label, **line.style)
    if joined < len(curve):
        drawn += axes.plot(places[joined:], values[joined:], **line.style)
    if all(f"{name}_low" in point for point in points):
        lows, highs = ([point[f"{name}_{end}"] for point in points] for end in ("low", "high"))
        drawn.append(axes.vlines(places, lows, highs, color=line.style["color"], lw=0.6))
    for artist in drawn:
        artist.set_transform(axes.transData + ScaledTranslation(inches, 0, axes.figure.dpi_scale_trans))


def _draw_level(axes: Axes, name: str, line: _Line) -> None:
    value = line.run.scores.figures.get(name, getattr(line.run.retrieval, name, np.nan))
    if not np.isnan(value):
        style: Style = line.style | {"marker": "", "zorder": 1.5}
        axes.axhline(value, label=line.label, **style)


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
