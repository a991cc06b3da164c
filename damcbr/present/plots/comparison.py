"""The figures of a comparison. Each takes the result and the run in focus, and draws the baseline beside it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator, PercentFormatter

from damcbr.evaluation.comparison import Comparison, Run
from damcbr.evaluation.scoring import RATES
from damcbr.present.plots.drawing import clickable
from damcbr.present.plots.heat import draw_counts
from damcbr.present.plots.hydrograph import count_axis, date_axis
from damcbr.present.plots.scenario import MARKERS
from damcbr.present.plots.theme import Theme


def draw_rates(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    runs, names = result.beside(run), _headline_figures(result)
    for axes, name in zip(figure.subplots(1, len(names), sharey=True, squeeze=False)[0], names, strict=True):
        for place, other in enumerate(runs):
            value, style = other.scores.figures[name], _model_style(theme, result, other)
            axes.plot(other.scores.intervals[name], [place, place], color=style["color"], lw=1.2)
            axes.plot(value, place, **style)
            if np.isnan(value):
                axes.text(0.5, place, "undefined", transform=axes.get_yaxis_transform(), ha="center", va="center")
        axes.axvline(runs[-1].scores.figures[name], color=theme.muted, ls="--", lw=0.8)
        _label(axes, "x", result, name, ", with 95% interval")
        axes.set_yticks(range(len(runs)), [other.name for other in runs], fontsize=8)
        axes.set_ylim(len(runs) - 0.4, -0.6)


def draw_by_class(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    seen = np.unique(result.problem.actual[run.predictions.rows])
    for axes, name in zip(figure.subplots(1, len(RATES)), RATES, strict=True):
        for shift, other in zip((-0.12, 0.12), _with_baseline(result, run), strict=False):
            value, low, high = other.scores.by_class[name][:, seen]
            style = _model_style(theme, result, other)
            axes.vlines(np.arange(len(seen)) + shift, low, high, color=style["color"], lw=1.2)
            axes.plot(np.arange(len(seen)) + shift, value, ls="none", label=other.name, **style)
        step = len(seen) // 27 + 1
        axes.set_xticks(
            range(0, len(seen), step), _class_names(result, seen)[::step], fontsize=9 if len(seen) < 12 else 6
        )
        axes.set_xlabel(f"{_class_word(result)}, against the rest")
        _label(axes, "y", result, name)
    _legend(figure, axes)


def draw_against_split(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    optimistic = ", optimistic" if result.problem.dates is not None else ""
    _draw_curves(figure, theme, result, run, "by_train_share", f"Training share (hold-out{optimistic})")


def draw_against_k(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    _draw_curves(figure, theme, result, run, "by_k", "k, the number of precedents")


def draw_roc(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    axes = _unit_square(figure, theme, "False alarm rate (1 − specificity)", "Sensitivity")
    for other in _with_other_models(result, run):
        area = other.scores.figures["auc"]
        label = f"{other.name}: area {'undefined' if np.isnan(area) else f'{area:.3f}'}"
        curve = other.scores.roc or ((), ())
        axes.plot(*curve, label=label, markevery=len(curve[0]) // 6 + 1, **_model_style(theme, result, other))
    axes.legend(loc="lower right")


def draw_reliability(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    subject = "any gate open" if result.problem.dates is not None else "the class"
    axes = _unit_square(figure, theme, f"Share of the vote for {subject}", "How often it happened")
    for other in _with_other_models(result, run):
        share, happened, counts = other.scores.reliability or ((), (), ())
        style = _model_style(theme, result, other)
        axes.plot(share, happened, ls="-" if other.index else "none", label=other.name, **style)
        for x, y, count in zip(share, happened, counts, strict=True) if other is run else ():
            axes.annotate(f"n={count:,}", (x, y), xytext=(4, -10), textcoords="offset points", fontsize=7)
    axes.legend(loc="upper left")


def draw_confusion(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    runs = _with_baseline(result, run)
    for axes, other in zip(figure.subplots(1, len(runs), squeeze=False)[0], runs, strict=True):
        counts = np.asarray(other.scores.confusion)
        seen = np.flatnonzero(counts.sum(axis=0) + counts.sum(axis=1))
        draw_counts(axes, theme, counts[np.ix_(seen, seen)], _class_names(result, seen), _class_names(result, seen))
        axes.set(xlabel=f"{_class_word(result)}, predicted", ylabel=f"{_class_word(result)}, actual", title=other.name)


def draw_against_size(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    model = run.model if run.index else result.study.models[0]
    measures = {
        "microseconds": "Time a query (µs), + 1 s.d.",
        "examined": "Cases examined a query",
        "recall": "Recall of the nearest",
    }
    for axes, (name, label) in zip(figure.subplots(1, 3), measures.items(), strict=True):
        for other in (other for other in result.beside(run) if other.model == model):
            sizes, values = [r.cases for r in other.by_size], [getattr(r, name) for r in other.by_size]
            style = _index_style(theme, result, other)
            axes.plot(sizes, values, label=other.index, lw=1.2, **style)
            if name == "microseconds":  # upwards only: on a logarithmic axis, the bar below could have no end
                tops = [r.microseconds * (1 + r.query_spread / r.query_seconds) for r in other.by_size]
                axes.vlines(sizes, values, tops, color=style["color"], lw=0.8)
        axes.set(xlabel=f"Cases ({model} model)", ylabel=label)
        _logarithmic(axes, "x")
        if name == "recall":
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        else:
            _logarithmic(axes, "y")
    _legend(figure, axes)


def draw_against_speed(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
    name, (*runs, baseline) = _headline_figures(result)[-1], result.beside(run)
    plots = figure.subplots(1, len(result.study.models), sharey=True, sharex=True, squeeze=False)[0]
    for axes, model in zip(plots, result.study.models, strict=True):
        for other in runs:
            if other.model == model and other.retrieval:
                style = _index_style(theme, result, other) | {"ms": 7}
                axes.plot(
                    other.retrieval.microseconds, other.scores.figures[name], ls="none", label=other.index, **style
                )
        axes.axhline(baseline.scores.figures[name], color=theme.muted, ls="--", lw=0.8, label=baseline.name)
        axes.set(xlabel="Time a query (µs)", title=model)
        _logarithmic(axes, "x")
    _label(plots[0], "y", result, name)
    _legend(figure, plots[0])


def draw_timeline(figure: FigureBase, theme: Theme, result: Comparison, run: Run) -> None:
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
    axes.set(ylabel="Gates open", title=f"{run.name}: elsewhere, the advice was what was done")
    count_axis(axes, max(actual.max(), made.predicted.max()))
    date_axis(axes, dates[0], dates[-1])
    _legend(figure, axes)


def _draw_curves(figure: FigureBase, theme: Theme, result: Comparison, run: Run, curve_name: str, label: str) -> None:
    names = _headline_figures(result)
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for other in _with_other_models(result, run):
            curve = getattr(other, curve_name)
            values = [figures[name] for figures in curve.values()]
            axes.plot(list(curve), values, label=other.name, **_model_style(theme, result, other))
        axes.set_xlabel(label, fontsize=8)
        _label(axes, "y", result, name)
    _legend(figure, axes)


def _headline_figures(result: Comparison) -> tuple[str, ...]:
    return ("mae",) if result.problem.labels is None else RATES


def _with_baseline(result: Comparison, run: Run) -> list[Run]:
    return list(dict.fromkeys([run, result.beside(run)[-1]]))


def _with_other_models(result: Comparison, run: Run) -> list[Run]:
    """Every model on the run's index, and the baseline."""
    return [other for other in result.beside(run) if other.index in (run.index or result.study.indexes[0], None)]


def _model_style(theme: Theme, result: Comparison, run: Run) -> dict:
    if run.index is None:
        return {"color": theme.muted, "marker": "x", "ms": 5}
    return _style(theme, result.study.models.index(run.model))


def _index_style(theme: Theme, result: Comparison, run: Run) -> dict:
    return _style(theme, result.study.indexes.index(run.index))


def _style(theme: Theme, number: int) -> dict:
    return {"color": theme.series[number % len(theme.series)], "marker": MARKERS[number % len(MARKERS)], "ms": 4.5}


def _class_word(result: Comparison) -> str:
    return "Gates" if result.problem.dates is not None else "Class"


def _class_names(result: Comparison, places: np.ndarray) -> list[str]:
    return [(result.problem.labels or ())[place][:16] for place in places]


def _label(axes: Axes, side: str, result: Comparison, name: str, more: str = "") -> None:
    axis = axes.xaxis if side == "x" else axes.yaxis
    axis.set_label_text(("Mean error, in the target's unit" if name == "mae" else name.capitalize()) + more)
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if name != "mae":
        axis.set_major_formatter(lambda share, _: f"{share * 100:g}%" if -1e-9 < share < 1 + 1e-9 else "")


def _logarithmic(axes: Axes, side: str) -> None:
    """With plain numbers: matplotlib's own labels are mathtext, which is switched off."""
    axis = axes.xaxis if side == "x" else axes.yaxis
    axes.set(**{f"{side}scale": "log"})
    axis.set_major_formatter("{x:,.10g}")
    axis.set_minor_formatter(lambda value, _: f"{value:,.10g}" if _is_short(axis.get_view_interval(), value) else "")


def _is_short(view: tuple[float, float], value: float) -> bool:
    span = view[1] / view[0]
    return span < 4 or (span < 40 and f"{value:e}"[0] in "25")


def _unit_square(figure: FigureBase, theme: Theme, x_label: str, y_label: str) -> Axes:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=theme.muted, lw=0.8, ls=":")
    axes.set(xlabel=x_label, ylabel=y_label, xlim=(-0.02, 1.06), ylim=(-0.06, 1.03))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return axes


def _legend(figure: FigureBase, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
