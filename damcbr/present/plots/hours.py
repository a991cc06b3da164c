"""The hours behind and the hours ahead: the level with the advice and without, the flows, the rain and the river."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from damcbr.dam.settings import DamSettings
from damcbr.present.plots.hydrograph import count_axis, time_axis
from damcbr.present.plots.outlook import BESIDE, Marks, draw_courses, draw_limits
from damcbr.present.plots.theme import Theme
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _
from damcbr.quantities import DOWNSTREAM_FLOW, DOWNSTREAM_LEVEL


def draw_hours(
    figure: FigureBase,
    theme: Theme,
    *,
    past: pd.DataFrame,
    ahead: pd.DataFrame,
    half: pd.Timedelta,
    marks: Marks,
    settings: DamSettings,
) -> None:
    """`past` ends with the advice's reading, and `ahead` is its schedule. Each reaches for `half` of the chart."""
    units, now, ahead = Units.of(settings), past.index[-1], ahead.astype(float)
    has_flows = past[["inflow", "outflow"]].notna().any(axis=None)
    panels = {
        _draw_flows: (2.0, has_flows),
        _draw_gates: (1.0, past.outflow.isna().all() and past.gates.notna().any()),
        _draw_rain: (0.9, past.rain.notna().any() or ahead.rain.notna().any()),
        _draw_river: (0.9, past[["downstream_level", "downstream_flow"]].notna().any(axis=None)),
    }
    drawn = {draw: height for draw, (height, is_known) in panels.items() if is_known}
    heights = [3.0, *drawn.values()]
    level, *others = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    read = units.shown_level(past.level.dropna())
    level.plot(read.index.to_numpy(), read, color=theme.ink, lw=1.5)
    curve = pd.concat([past.rule_curve, pd.Series(settings.curve_on(ahead.index), ahead.index)])
    draw_limits(level, theme, curve, ahead, marks, settings)
    draw_courses(level, theme, now, ahead, marks, units)
    for draw, axes in zip(drawn, others, strict=True):
        draw(axes, theme, past, ahead, units)
    for axes in (level, *others):
        axes.axvline(now, color=theme.muted, lw=0.8)
    time_axis(level, now - half, now + half)
    figure.align_ylabels()


def _draw_flows(axes: Axes, theme: Theme, past: pd.DataFrame, ahead: pd.DataFrame, units: Units) -> None:
    inflow, outflow, colour = past.inflow.dropna(), past.outflow.dropna(), theme.series[2]
    axes.plot(inflow.index.to_numpy(), inflow, color=colour, lw=1.4, label=_("Inflow"))
    axes.plot(outflow.index.to_numpy(), outflow, drawstyle="steps-post", color=theme.accent, lw=1.4, label=_("Outflow"))
    if ahead.inflow.notna().any():
        edges = past.index[-1:].append(ahead.index).to_numpy()
        axes.stairs(ahead.inflow, edges, baseline=None, ls="--", color=colour, lw=1.2)
        axes.stairs(ahead.outflow, edges, baseline=None, ls="--", color=theme.accent, lw=1.4)
        axes.stairs(ahead.inflow_high, edges, baseline=ahead.inflow_low, fill=True, color=colour, alpha=0.18, lw=0)
    axes.set(ylabel=_("Flow\n(m³/s)"), ylim=(0, None))
    axes.legend(**BESIDE)


def _draw_gates(axes: Axes, theme: Theme, past: pd.DataFrame, ahead: pd.DataFrame, units: Units) -> None:
    gates = past.gates.dropna()
    axes.plot(gates.index.to_numpy(), gates, drawstyle="steps-post", color=theme.accent, lw=1.4)
    axes.set_ylabel(_("Gates\nopen"))
    count_axis(axes, gates.max())


def _draw_rain(axes: Axes, theme: Theme, past: pd.DataFrame, ahead: pd.DataFrame, units: Units) -> None:
    """Draw the rain as a rate, because the intervals differ in length."""
    start = past.index[:1] - pd.Timedelta(hours=past.span.iloc[0])
    fallen = units.shown_rain(past.rain / past.span)
    axes.stairs(fallen.fillna(0), start.append(past.index).to_numpy(), fill=True, color=theme.muted, alpha=0.75)
    if ahead.rain.notna().any():
        edges = past.index[-1:].append(ahead.index).to_numpy()
        told = units.shown_rain(ahead.rain / (np.diff(edges) / np.timedelta64(1, "h")))
        axes.stairs(told.fillna(0), edges, fill=True, color=theme.accent, alpha=0.4, label=_("Forecast"))
        axes.legend(**BESIDE)
    axes.set_ylim(0, max(axes.get_ylim()[1], units.shown_rain(1.0)))
    axes.set_ylabel(_("Rain\n({unit}/h)").format(unit=units.rain_unit), fontsize=8)


def _draw_river(axes: Axes, theme: Theme, past: pd.DataFrame, ahead: pd.DataFrame, units: Units) -> None:
    gauge = DOWNSTREAM_LEVEL if past.downstream_level.notna().any() else DOWNSTREAM_FLOW
    read = past[gauge.name].dropna() / units.size(gauge)
    axes.plot(read.index.to_numpy(), read, color=theme.ink, lw=1.2)
    if "downstream" in ahead:
        axes.plot(ahead.index.to_numpy(), ahead.downstream / units.size(gauge), ls="--", color=theme.accent, lw=1.2)
    axes.set_ylabel(_("River\n({unit})").format(unit=units.unit(gauge)), fontsize=8)
