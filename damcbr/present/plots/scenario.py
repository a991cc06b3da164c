"""The figure of plans under a storm."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from damcbr.dam.record import Record
from damcbr.dam.studies.plans import ReleaseKind
from damcbr.dam.studies.scenario import Outcome
from damcbr.present.plots.hydrograph import count_axis, date_axis, draw_stages
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.scenarios import flow_names
from damcbr.present.text.formats import Units
from damcbr.present.text.messages import SCENARIO_LABEL

_DAYS_OF_HISTORY = 5
_HEIGHTS = {"level": 3.4, "flow": 1.6, "gates": 0.9, "rain": 0.8}
_LONG_NAME = 24  # letters, as of a saved scenario
MARKERS = "os^Dv<>P"


def draw_storm(figure: FigureBase, theme: Theme, *, record: Record, outcomes: dict[str, Outcome]) -> None:
    """Scenarios that start on different days are drawn against the days since their start."""
    units, each = Units.of(record.settings), list(outcomes.values())
    starts, storms = {outcome.scenario.day for outcome in each}, {outcome.scenario.amounts for outcome in each}
    plots = _plots(
        figure,
        flow=any(np.isfinite(outcome.outlook.outflow).any() for outcome in each),
        gates=any(np.isfinite(outcome.schedule.in_terms_of(ReleaseKind.GATES)).any() for outcome in each),
        rain=any(outcome.scenario.rain for outcome in each),
    )
    level, longest, start = plots["level"], max(map(len, storms)), pd.Timestamp(min(starts))
    steps = pd.date_range(start, periods=longest + 1).to_numpy() if len(starts) == 1 else np.arange(longest + 1)
    for number, (name, outcome) in enumerate(outcomes.items()):
        outlook, style = outcome.outlook, _style(theme, number)
        x, now = steps[: len(outlook.level) + 1], record.days.level[pd.Timestamp(outcome.scenario.day)]
        low, middle, high = (units.shown_level(np.append(now, v)) for v in (outlook.low, outlook.level, outlook.high))
        level.fill_between(x, low, high, color=style["color"], alpha=0.13, lw=0)
        level.plot(x, middle, ls="-" if outcome.trusted else ":", label=name, **style)
        gates = outcome.schedule.in_terms_of(ReleaseKind.GATES)
        draw_release(plots, x, outlook.outflow, gates, color=style["color"], lw=_width(number, len(each)))
        if len(storms) > 1 and outcome.scenario.rain:
            draw_days(plots["rain"], x, units.shown_rain(np.array(outcome.scenario.rain)), color=style["color"])
    if len(storms) == 1 and (rain := each[0].scenario.rain):
        draw_days(plots["rain"], steps, units.shown_rain(np.array(rain)), fill=True, color=theme.muted, alpha=0.75)
    if len(storms) == len(starts) == 1 and (flow := plots.get("flow")):
        outlook, name = each[0].outlook, flow_names(each[0].has_outflow)[0]
        flow.stairs(outlook.inflow_high, steps, baseline=outlook.inflow_low, fill=True, color=theme.muted, alpha=0.2)
        draw_days(flow, steps, outlook.inflow, color=theme.muted, ls="--", label=name)
    curve = None
    if len(starts) == 1:
        past = record.days.loc[start - pd.Timedelta(days=_DAYS_OF_HISTORY) : start]
        _draw_history(plots, theme, past, units)
        span = pd.date_range(past.index[0], steps[-1])
        curve = pd.Series(record.settings.curve_on(span), span).fillna(past.rule_curve)
        date_axis(level, span[0], span[-1])
    else:
        list(plots.values())[-1].set_xlabel("Days after the start")
    draw_stages(level, theme, record.settings, curve)
    for limit in {outcome.scenario.keep_under for outcome in each} - {None}:
        level.axhline(units.shown_level(limit), color=theme.ink, lw=0.8, dashes=(8, 3), label="Keep under")
    _keep_lines_readable(level, units.shown_level(np.fmax(record.days.level.max() - record.days.level.min(), 1)))
    doubt = "" if all(outcome.trusted for outcome in each) else "; dotted: see the warnings"
    level.set_title(f"{SCENARIO_LABEL}. Shaded: 80% band{doubt}", loc="left", color=theme.muted, fontsize=8.5)
    handles = level.get_legend_handles_labels()
    columns = 5 if max(map(len, outcomes)) < _LONG_NAME else 2
    figure.legend(*handles, loc="outside upper center", ncols=columns, columnspacing=1.2, borderaxespad=0)
    label_plots(figure, plots, units, each[0].has_outflow)


def _plots(figure: FigureBase, **wanted: bool) -> dict[str, Axes]:
    names = ["level", *(name for name, is_wanted in wanted.items() if is_wanted)]
    plots = figure.subplots(len(names), sharex=True, height_ratios=[_HEIGHTS[name] for name in names], squeeze=False)
    return dict(zip(names, plots[:, 0], strict=True))


def _style(theme: Theme, number: int) -> dict[str, Any]:
    return {"color": theme.series[number % len(theme.series)], "marker": MARKERS[number % len(MARKERS)], "ms": 4}


def _width(number: int, count: int) -> float:
    """Later lines are thinner, so that an earlier one shows where they agree."""
    return 1.1 + 1.5 * (count - 1 - number) / max(count - 1, 3)


def draw_days(axes: Axes, readings: np.ndarray, values: np.ndarray, fill: bool = False, **style: Any) -> None:
    """Each value spans the time between two readings."""
    if np.isfinite(values).any():
        axes.stairs(values, readings, fill=fill, baseline=0 if fill else None, **style)


def draw_release(
    plots: dict[str, Axes], readings: np.ndarray, outflow: np.ndarray, gates: np.ndarray, **style: Any
) -> None:
    for name, values in (("flow", outflow), ("gates", gates)):
        if name in plots:
            draw_days(plots[name], readings, values, **style)


def _draw_history(plots: dict[str, Axes], theme: Theme, past: pd.DataFrame, units: Units) -> None:
    x = past.index.to_numpy()
    plots["level"].plot(x, units.shown_level(past.level), ".-", color=theme.muted, label="Recorded")
    if rain := plots.get("rain"):
        draw_days(rain, x, units.shown_rain(past.rain.to_numpy()[1:]), fill=True, color=theme.line)
    if flow := plots.get("flow"):
        flow.plot(x, past.inflow, ls="--", lw=1, color=theme.muted)
    for name, values in (("flow", past.outflow.fillna(past.spill)), ("gates", past.gates)):
        if name in plots:
            plots[name].plot(x, values, ".-", lw=1, color=theme.muted)


def label_plots(figure: FigureBase, plots: dict[str, Axes], units: Units, has_outflow: bool) -> None:
    if flow := plots.get("flow"):
        flow.set_ylabel(f"{flow_names(has_outflow)[1]}\n(m³/s)")
        if flow.get_legend_handles_labels()[0]:
            flow.legend(loc="upper left", fontsize=8, borderaxespad=0.1)
    if gates := plots.get("gates"):
        gates.set_ylabel("Gates")
        count_axis(gates, gates.dataLim.ymax)
    if rain := plots.get("rain"):
        rain.set(ylabel=f"Rain\n({units.rain_unit})", ylim=(0, None))
    figure.align_ylabels(list(plots.values()))


def _keep_lines_readable(axes: Axes, reach: float) -> None:
    """A band that has lost all meaning runs off the plot, instead of flattening the lines."""
    drawn, (bottom, top) = np.concatenate([line.get_ydata() for line in axes.lines]), axes.get_ylim()
    axes.set_ylim(max(bottom, np.nanmin(drawn) - reach / 2), min(top, np.nanmax(drawn) + reach))
