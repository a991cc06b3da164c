"""The figure of plans under a storm."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from damcbr.dam.arrays import otherwise
from damcbr.dam.history.history import DAY, History, hours_of
from damcbr.dam.record import Record
from damcbr.dam.studies.plan_outlook import PlanOutlook
from damcbr.dam.studies.plans import Plan
from damcbr.present.plots.hydrograph import count_axis, date_axis, draw_stages, time_axis
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.labels import SCENARIO_LABEL
from damcbr.present.studies.scenarios import flow_names, plan_name
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _
from damcbr.quantities import RAIN

_DAYS_OF_HISTORY, _TIMED_DAYS_OF_HISTORY = 5, 1
_MOST_MARKERS = 14
_HEIGHTS = {"level": 3.4, "flow": 2.2, "gates": 0.9, "rain": 0.8}
_LONG_NAME = 24  # letters, as of a saved scenario
_MARKERS = "os^Dv<>P"
_STYLES = {Plan.FOLLOW: 0, Plan.HINDSIGHT: 1, Plan.LEAST: 1, Plan.OWN: 2, Plan.HOLD: 3, Plan.PROCEDURE: 4}


def plan_style(theme: Theme, plan: Plan) -> dict[str, Any]:
    """A plan keeps its colour and marker, whichever others are shown."""
    return {"color": theme.ink, "marker": ".", "ms": 7} if plan is Plan.HAPPENED else _style(theme, _STYLES[plan])


def draw_storm(
    figure: FigureBase,
    theme: Theme,
    *,
    record: Record,
    outcomes: dict[str, PlanOutlook],
    gate_fails_after: float | None = None,
) -> None:
    """Scenarios that start at different times are drawn against the days since their start."""
    units, each = Units.of(record.settings), list(outcomes.values())
    first, share_start = each[0], len({outcome.start for outcome in each}) == 1
    share_storm = len({(outcome.rain.tobytes(), outcome.outlook.inflow.tobytes()) for outcome in each}) == 1
    plots = _plots(
        figure,
        flow=any(np.isfinite(outcome.outlook.outflow).any() for outcome in each),
        gates=any(np.isfinite(outcome.gates).any() for outcome in each),
        rain=any(np.isfinite(outcome.rain).any() for outcome in each),
    )
    level, are_distinct = plots["level"], len({outcome.plan for outcome in each}) == len(each)
    for number, (name, outcome) in enumerate(outcomes.items()):
        outlook, hours = outcome.outlook, np.append(0, outcome.outlook.edges)
        style = plan_style(theme, outcome.plan) if are_distinct else _style(theme, number)
        x = _times(hours_of(first.start) + hours) if share_start else hours / DAY
        low, high = (units.shown_level(np.append(outcome.first_level, edge)) for edge in (outlook.low, outlook.high))
        level.fill_between(x, low, high, color=style["color"], alpha=0.13, lw=0)
        style |= {"ls": "-" if outcome.trusted else ":", "markevery": (len(x) - 2) // _MOST_MARKERS + 1}
        level.plot(x, units.shown_level(outcome.levels), label=plan_name(name), **style)
        draw_release(plots, x, outlook.outflow, outcome.gates, color=style["color"], lw=_width(number, len(each)))
        if "rain" in plots and not share_storm:
            draw_days(plots["rain"], x, units.shown_rain(outcome.rain), color=style["color"])
    if share_storm:
        _draw_water(plots, theme, x, first, units)
    curve = None
    if share_start:
        history, now = record.history, hours_of(first.start)
        since = now - DAY * (_TIMED_DAYS_OF_HISTORY if first.is_timed else _DAYS_OF_HISTORY)
        past = history[np.searchsorted(history.hours, since) : history.row_at(now + 1e-3) + 1]
        _draw_history(plots, theme, past, units)
        span = _times(np.array([past.hours[0], now + max(outcome.outlook.edges[-1] for outcome in each)]))
        days = pd.date_range(*pd.DatetimeIndex(span).normalize())
        curve = pd.Series(record.settings.curve_on(days), days).fillna(record.days.rule_curve)
        (time_axis if first.is_timed else date_axis)(level, *pd.DatetimeIndex(span))
    else:
        list(plots.values())[-1].set_xlabel(_("Days after the start"))
    draw_stages(level, theme, record.settings, curve)
    for limit in {outcome.keep_under for outcome in each} - {None}:
        level.axhline(units.shown_level(limit), color=theme.ink, lw=0.8, dashes=(8, 3), label=_("Keep under"))
    _keep_lines_readable(level, units.shown_level(np.fmax(record.days.level.max() - record.days.level.min(), 1)))
    if gate_fails_after is not None:
        failure = _times(np.array([hours_of(first.start) + gate_fails_after]))[0]
        for axes in plots.values():
            axes.axvline(
                failure, color=theme.alarm, lw=0.9, dashes=(2, 2), label=_("A gate fails") if axes is level else None
            )
    is_trusted = all(outcome.trusted for outcome in each)
    key = _("Shaded: 80% band") if is_trusted else _("Shaded: 80% band; dotted: see the warnings")
    level.set_title(f"{_(SCENARIO_LABEL)}. {key}", loc="left", color=theme.muted, fontsize=8.5)
    handles = level.get_legend_handles_labels()
    columns = 5 if max(map(len, outcomes)) < _LONG_NAME else 2
    figure.legend(*handles, loc="outside upper center", ncols=columns, columnspacing=1.2, borderaxespad=0)
    label_plots(figure, plots, units, each[0].has_outflow)


def _plots(figure: FigureBase, **wanted: bool) -> dict[str, Axes]:
    names = ["level", *(name for name, is_wanted in wanted.items() if is_wanted)]
    plots = figure.subplots(len(names), sharex=True, height_ratios=[_HEIGHTS[name] for name in names], squeeze=False)
    for name, axes in zip(names, plots[:, 0], strict=True):
        axes.set_label(name)
    return dict(zip(names, plots[:, 0], strict=True))


def _style(theme: Theme, number: int) -> dict[str, Any]:
    return {"color": theme.series[number % len(theme.series)], "marker": _MARKERS[number % len(_MARKERS)], "ms": 4}


def _width(number: int, count: int) -> float:
    """Later lines are thinner, so that an earlier one shows where they agree."""
    return 1.1 + 1.5 * (count - 1 - number) / max(count - 1, 3)


def draw_days(axes: Axes, readings: np.ndarray, values: np.ndarray, fill: bool = False, **style: Any) -> None:
    """Draw each value across the time between two readings."""
    if np.isfinite(values).any():
        axes.stairs(values, readings, fill=fill, baseline=0 if fill else None, **style)


def draw_release(
    plots: dict[str, Axes], readings: np.ndarray, outflow: np.ndarray, gates: np.ndarray, **style: Any
) -> None:
    for name, values in (("flow", outflow), ("gates", gates)):
        if name in plots:
            draw_days(plots[name], readings, values, **style)


def _times(hours: np.ndarray) -> np.ndarray:
    return (hours * 3600).round().astype("M8[s]")


def _draw_water(plots: dict[str, Axes], theme: Theme, x: np.ndarray, outcome: PlanOutlook, units: Units) -> None:
    if rain := plots.get("rain"):
        draw_days(rain, x, units.shown_rain(outcome.rain), fill=True, color=theme.muted, alpha=0.75)
    if flow := plots.get("flow"):
        outlook, name = outcome.outlook, flow_names(outcome.has_outflow)[0]
        flow.stairs(outlook.inflow_high, x, baseline=outlook.inflow_low, fill=True, color=theme.muted, alpha=0.2)
        draw_days(flow, x, outlook.inflow, color=theme.muted, ls="--", label=_(name))


def _draw_history(plots: dict[str, Axes], theme: Theme, past: History, units: Units) -> None:
    x, line = _times(past.hours), "-" if past.is_timed.any() else ".-"
    plots["level"].plot(x, units.shown_level(past.level), line, color=theme.muted, label=_("Recorded"))
    if rain := plots.get("rain"):
        draw_days(rain, x, units.shown_rain(past.rain[1:]), fill=True, color=theme.line)
    if flow := plots.get("flow"):
        flow.plot(x, past.inflow, ls="--", lw=1, color=theme.muted)
    for name, values in (("flow", otherwise(past.outflow, past.spill)), ("gates", past.gates)):
        if name in plots:
            plots[name].plot(x, values, line, lw=1, color=theme.muted)


def label_plots(figure: FigureBase, plots: dict[str, Axes], units: Units, has_outflow: bool) -> None:
    if flow := plots.get("flow"):
        flow.set_ylabel(f"{_(flow_names(has_outflow)[1])}\n(m³/s)")
        flow.set_ylim(bottom=min(flow.dataLim.ymin, 0))
        if flow.get_legend_handles_labels()[0]:
            flow.legend(loc="upper right", fontsize=8, borderaxespad=0.1)
    if gates := plots.get("gates"):
        gates.set_ylabel(_("Gates"))
        count_axis(gates, gates.dataLim.ymax)
    if rain := plots.get("rain"):
        rain.set(ylabel=units.title(RAIN).replace(" (", "\n("), ylim=(0, None))
    figure.align_ylabels(list(plots.values()))


def _keep_lines_readable(axes: Axes, reach: float) -> None:
    """A band that has lost all meaning runs off the plot, instead of flattening the lines."""
    drawn, (bottom, top) = np.concatenate([line.get_ydata() for line in axes.lines]), axes.get_ylim()
    axes.set_ylim(max(bottom, np.nanmin(drawn) - reach / 2), min(top, np.nanmax(drawn) + reach))
