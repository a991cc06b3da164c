"""The days behind and the days ahead: the level with the advice and without, the rain, the flows and the gates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from damcbr.dam.advice.advice import Advice
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code
from damcbr.present.plots.hydrograph import count_axis, date_axis, draw_amounts, draw_record_level, draw_stages
from damcbr.present.plots.theme import Theme
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _, pgettext

BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "fontsize": 8, "handlelength": 1.2, "labelspacing": 0.2}


@dataclass(frozen=True)
class Marks:
    """All that a chart shows of the advice, besides what lies ahead."""

    level: float
    gates: int | None
    has_goal: bool
    alarm: bool
    alarm_level: float | None
    is_over: bool  # the alarm level
    ceiling: float  # the level at which the courses are cut off
    doubted: float | None  # the level that is set aside

    @classmethod
    def of(cls, advice: Advice) -> Self:
        cut_at = (n.values["level"] for n in advice.notices if n.code in (Code.OVERTOPS, Code.OVERFLOW_LIKELY))
        return cls(
            level=advice.level,
            gates=advice.gates,
            has_goal=bool(advice.goal),
            alarm=advice.alarm,
            alarm_level=advice.alarm_level,
            is_over=(advice.room or 0) < 0,
            ceiling=next(cut_at, np.inf),
            doubted=advice.doubted_level,
        )


def draw_outlook(
    figure: FigureBase, theme: Theme, *, days: pd.DataFrame, ahead: pd.DataFrame, marks: Marks, settings: DamSettings
) -> None:
    """`days` end with the advice's own, and `ahead` is its outlook."""
    units, ahead = Units.of(settings), ahead.astype(float)
    days = days.assign(outflow=days.outflow.fillna(days.spill))
    panels = {
        _draw_rain: days.rain.notna().any() or ahead.rain.notna().any(),
        _draw_flows: days[["inflow", "outflow"]].notna().any(axis=None) or ahead.inflow.notna().any(),
        _draw_gates: days.gates.notna().any() or marks.gates is not None,
    }
    drawn = [draw for draw, is_known in panels.items() if is_known]
    level, *others = figure.subplots(
        1 + len(drawn), sharex=True, height_ratios=[3.4] + [1] * len(drawn), squeeze=False
    )[:, 0]
    _draw_level(level, theme, days, ahead, marks, settings)
    for draw, axes in zip(drawn, others, strict=True):
        draw(axes, theme, days, ahead, marks, units)
    for axes in (level, *others):
        axes.axvline(days.index[-1], color=theme.muted, lw=0.8)
    date_axis(level, days.index[0], days.index.union(ahead.index)[-1])
    figure.align_ylabels()


def _draw_level(
    axes: Axes, theme: Theme, days: pd.DataFrame, ahead: pd.DataFrame, marks: Marks, settings: DamSettings
) -> None:
    units = Units.of(settings)
    past = units.shown_level(days.level)
    axes.plot(days.index.to_numpy(), past, ".-", color=theme.ink, lw=1.5)
    if (days.peak_level > days.level).any():
        axes.plot(days.index.to_numpy(), units.shown_level(days.peak_level), "_", color=theme.muted)
    draw_limits(axes, theme, days.rule_curve, ahead, marks, settings)
    draw_courses(axes, theme, days.index[-1], ahead, marks, units)


def draw_limits(
    axes: Axes, theme: Theme, curve: pd.Series, ahead: pd.DataFrame, marks: Marks, settings: DamSettings
) -> None:
    """The stages and the rule curve, and the record where it stands in for the danger level and is near."""
    units = Units.of(settings)
    draw_stages(axes, theme, settings, curve)
    is_near = marks.alarm or (ahead.held_level_high > (marks.alarm_level or np.inf)).any()
    if marks.alarm_level is not None and is_near and marks.alarm_level not in dict(settings.stages).values():
        name = _("Old record") if marks.is_over else pgettext("the highest level", "Record")
        draw_record_level(axes, theme, units.shown_level(marks.alarm_level), name)


def draw_courses(axes: Axes, theme: Theme, now: pd.Timestamp, ahead: pd.DataFrame, marks: Marks, units: Units) -> None:
    """The level from now on if nothing changes and with the advice, each with its band."""
    if ahead.empty:
        return
    start = pd.DataFrame(marks.level, pd.DatetimeIndex([now]), ahead.columns)
    levels = units.shown_level(pd.concat([start, ahead]))
    courses = [("held_level", _("If nothing changes"), theme.muted, "--")]
    if (ahead.level != ahead.held_level).any():
        # With no goal to steer by, nothing says how the release would be corrected later.
        label = _("With the advice") if marks.has_goal else _("If the advised release is kept")
        courses.append(("level", label, theme.accent, "-"))
    ceiling = units.shown_level(marks.ceiling)
    dates, least = levels.index.to_numpy(), min(axes.get_ylim()[0], levels.level.min())
    for name, label, colour, dashes in courses:
        # Drawn along the ceiling, a level that goes on rising would seem to stand still.
        axes.plot(dates, levels[name].mask(levels[name].shift() >= ceiling), dashes, color=colour, lw=1.8, label=label)
    # A band that reaches far beyond the medians and the stages would flatten them, as would a pool left to drain.
    low, high = axes.get_ylim()
    low = max(low, least - (high - least) / 2)
    for name, _label, colour, _dashes in courses:
        axes.fill_between(dates, levels[f"{name}_low"], levels[f"{name}_high"], color=colour, alpha=0.2, lw=0)
    axes.fill_between([], [], [], color=theme.muted, alpha=0.2, lw=0, label=_("8 outcomes in 10"))
    bottom, top = axes.get_ylim()
    axes.set_ylim(max(bottom, low - (high - low) / 5), min(top, high + (high - low) / 2, ceiling))
    if marks.doubted is not None:  # a level that is far out stands at the chart's edge
        bottom, top = axes.get_ylim()
        shown = units.shown_level(marks.doubted)
        axes.set_ylim(max(min(bottom, shown), 2 * bottom - top), min(max(top, shown), 2 * top - bottom))
        at = np.clip(shown, *axes.get_ylim())
        axes.plot(dates[:1], [at], "X", color=theme.ink, mec=theme.surface, ms=9, clip_on=False, label=_("In doubt"))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0, borderpad=0.1, columnspacing=1.2)


def _draw_rain(axes: Axes, theme: Theme, days: pd.DataFrame, ahead: pd.DataFrame, marks: Marks, units: Units) -> None:
    draw_amounts(axes, theme, units.shown_rain(days.rain), _("Rain\n({unit})").format(unit=units.rain_unit))
    if ahead.rain.notna().any():
        rain = units.shown_rain(ahead.rain)
        axes.bar(ahead.index.to_numpy(), rain, 0.8, fc="none", ec=theme.accent, hatch="///", label=_("Forecast"))
        axes.set_ylim(0, max(axes.get_ylim()[1], 1.1 * rain.max()))
        axes.legend(**BESIDE)


def _draw_flows(axes: Axes, theme: Theme, days: pd.DataFrame, ahead: pd.DataFrame, marks: Marks, units: Units) -> None:
    for name, label, colour in (("inflow", _("Inflow"), theme.series[2]), ("outflow", _("Outflow"), theme.accent)):
        if days[name].notna().any() or ahead[name].notna().any():
            axes.plot(days.index.to_numpy(), days[name], ".-", ms=3, color=colour, lw=1.2, label=label)
            to_come = pd.concat([days[name].iloc[-1:], ahead[name]])
            axes.plot(to_come.index.to_numpy(), to_come, "--", color=colour, lw=1.2)
    axes.set(ylabel=_("Flow\n(m³/s)"), ylim=(min(axes.get_ylim()[0], 0), None))
    axes.legend(**BESIDE)


def _draw_gates(axes: Axes, theme: Theme, days: pd.DataFrame, ahead: pd.DataFrame, marks: Marks, units: Units) -> None:
    draw_amounts(axes, theme, days.gates, _("Gates\nopen"))
    count_axis(axes, np.fmax(days.gates.max(), marks.gates or 0))
    if marks.gates is not None:
        today = days.index[-1:].to_numpy()
        axes.plot(today, [marks.gates], "D", color=theme.accent, mec=theme.surface, zorder=3, label=_("Advice"))
        axes.legend(**BESIDE)
