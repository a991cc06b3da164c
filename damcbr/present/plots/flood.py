"""One figure for a whole flood: the water, the gates, the advice and the log, under any other releases."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import DateFormatter, HourLocator
from matplotlib.figure import FigureBase

from damcbr.dam.arrays import runs
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.moves import Move
from damcbr.dam.reservoir.hydraulics import FlowTiming
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.present.plots.drawing import clickable
from damcbr.present.plots.hydrograph import date_axis, draw_stages, time_axis
from damcbr.present.plots.scenario import draw_days, draw_release, label_plots, plan_style
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.inquiry import names_of_flows
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.text.formats import Units
from damcbr.present.text.language import N_, _

_HEIGHTS = {"rain": 0.7, "level": 2.7, "flow": 1.9, "gates": 1.1}
_ROW_HEIGHT = 0.31
_STEPS = {0.0: "steps-pre", 0.5: "steps-mid", 1.0: "steps-post"}  # by how long a row's gates hold after its reading
_MOST_MORNINGS_WRITTEN = 22
_MOST_DATES = 9
_DAYS_WITH_SMALL_HOURS = range(_MOST_DATES // 2, _MOST_DATES)


def draw_flood(
    figure: FigureBase,
    theme: Theme,
    *,
    story: FloodStory,
    replayed: PastFlood | None,
    courses: Sequence[PlanCourse],
    log: tuple[Sequence[Move], Sequence[WarningGiven]] | None = None,
    marked: date | None = None,
) -> None:
    """With a `log`, its moves and warnings stand under the plots, beside the advice at the real level."""
    read, units = story.rows, Units.of(story.record.settings)
    has = {
        "rain": np.isfinite(read.rain).any(),
        "level": True,
        "flow": np.isfinite([story.inflow, story.happened.outflow]).any(),
        "gates": np.isfinite(read.gates).any() or any(np.isfinite(course.gates).any() for course in courses),
    }
    heights = {name: height for name, height in _HEIGHTS.items() if has[name]}
    if log:
        heights["log"] = _ROW_HEIGHT * len(_log_rows(*log))
    stack = figure.subplots(len(heights), sharex=True, height_ratios=[*heights.values()], squeeze=False)[:, 0]
    plots = dict(zip(heights, stack, strict=True))
    _draw_what_happened(plots, theme, story, units)
    if replayed:
        x = _times(replayed)
        for course in courses:
            style, level = _line_style(theme, course.plan, story), np.append(replayed.start_level, course.level)
            plots["level"].plot(x, units.shown_level(level), label=_(PLAN_NAMES[course.plan]), lw=1.3, **style)
            draw_release(
                plots, x, course.outflow, course.gates, color=style["color"], lw=1.3, zorder=3, gid=course.plan.name
            )
    draw_stages(plots["level"], theme, story.record.settings, story.days.rule_curve)
    if log:
        _draw_log(plots.pop("log"), theme, story, *log)
    if marked and story.start <= marked <= story.end:
        for axes in stack:
            axes.axvline(np.datetime64(marked), color=theme.accent, lw=5, alpha=0.18)
    handles = plots["level"].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=5, columnspacing=1.2, handlelength=1.6, borderaxespad=0)
    (_hour_axis if story.is_timed else date_axis)(
        stack[-1], pd.Timestamp(story.times[0]), pd.Timestamp(story.times[-1])
    )
    label_plots(figure, plots, units, story.physics.has_outflow)
    if flow := plots.get("flow"):
        flow.set_ylabel(_("Flow\n(m³/s)"))
        _key_beside(flow, flow.get_legend_handles_labels()[0])


def _times(story: FloodStory) -> np.ndarray:
    return np.array(story.times, "datetime64[s]")


def _line_style(theme: Theme, plan: Plan, story: FloodStory) -> dict[str, Any]:
    """Readings by the hour stand too close for a marker each."""
    return plan_style(theme, plan) | {"markevery": len(story.rows) // len(story.dates) if story.is_timed else 1}


def _hour_axis(axes: Axes, first: pd.Timestamp, last: pd.Timestamp) -> None:
    """Hours are written small, in a row above the dates, which alone would have room."""
    time_axis(axes, first, last, _MOST_DATES)
    if (last - first).days in _DAYS_WITH_SMALL_HOURS:
        axes.xaxis.set(minor_locator=HourLocator(range(0, 24, 6)), minor_formatter=DateFormatter("%H"))
        axes.tick_params("x", which="minor", labelsize=6, pad=1)
        axes.tick_params("x", which="major", pad=7)


def _draw_what_happened(plots: dict[str, Axes], theme: Theme, story: FloodStory, units: Units) -> None:
    read, physics, x = story.rows, story.physics, _times(story)
    style, name = _line_style(theme, Plan.HAPPENED, story), _(PLAN_NAMES[Plan.HAPPENED])
    (line,) = plots["level"].plot(x, units.shown_level(story.levels), label=name, lw=2.4, **style)
    clickable(line, [story.day(row) for row in range(len(read))])
    if not story.is_timed:
        peaks = story.record.days.peak_level.reindex(pd.DatetimeIndex(x).normalize()).to_numpy()
        if (peaks > story.levels).any():
            plots["level"].plot(x, units.shown_level(peaks), "_", color=theme.muted, label=_("Day's peak"))
    if rain := plots.get("rain"):
        amounts, first_span = units.shown_rain(read.rain), story.record.history.span[story.first]
        edges = np.append(x[0] - np.timedelta64(int(3600 * first_span), "s"), x)
        draw_days(rain, edges, amounts, fill=True, color=theme.muted, alpha=0.75, label="Rain")
        for first, stop in runs(np.isnan(amounts)):  # unknown is not dry
            if edges[stop] - edges[first] >= np.timedelta64(1, "D"):
                middle = edges[first] + (edges[stop] - edges[first]) / 2
                rain.annotate("?", (middle, 0), ha="center", va="bottom", color=theme.muted, fontsize=8)
    if flow := plots.get("flow"):
        inflow, outflow = map(_, names_of_flows(physics))
        draw_days(flow, x, story.read_inflow, fill=True, color=theme.muted, alpha=0.25, label=inflow)
        draw_days(flow, x, story.happened.outflow, color=theme.ink, lw=2.4, label=outflow)
        released = read.outflow if physics.has_outflow else read.spill
        if physics.timing.flows == FlowTiming.SPOT and np.isfinite(released).any() and not story.is_timed:
            flow.plot(x, released, "o", ms=3.5, mfc=theme.surface, color=theme.ink, label=_("As read"))
    if gates := plots.get("gates"):
        delay = physics.timing.delay if read.is_timed.all() else physics.timing.gate_delay
        gates.plot(x, read.gates, drawstyle=_STEPS[delay], lw=2.4, label=name, **style)


def _log_rows(moves: Sequence[Move], warnings: Sequence[WarningGiven]) -> list[str]:
    rows = ((N_("Advice"), True), (N_("Alarm"), True), (N_("Moves"), moves), (N_("Warnings"), warnings))
    return [row for row, is_shown in rows if is_shown]


def _draw_log(
    axes: Axes, theme: Theme, story: FloodStory, moves: Sequence[Move], warnings: Sequence[WarningGiven]
) -> None:
    """A row each for the advice at the real level, its alarm, and what was recorded."""
    advice, mornings, rows = story.advice, _times(story), _log_rows(moves, warnings)

    def mark(row: str, label: str, moments: Any, marker: str, colour: str, *, hollow: bool = False) -> None:
        if len(moments):
            x, face = np.array(moments, "datetime64[s]"), theme.surface if hollow else colour
            axes.plot(x, np.full(len(x), rows.index(row)), marker, color=colour, mfc=face, ms=6.5, label=label)

    in_gates = np.isfinite(advice.gates).any() and not (story.is_timed and np.isfinite(advice.outflow).any())
    advised, most = advice.gates if in_gates else advice.outflow, _MOST_MORNINGS_WRITTEN // (1 if in_gates else 2)
    written = np.unique(story.elapsed // (story.elapsed[-1] / most), return_index=True)[1]
    places = mornings[written]
    if story.is_timed:  # evenly, whatever rows are missing; an axis of hours has no margins
        places = mornings[0] + (mornings[-1] - mornings[0]) * np.arange(1, most) // most
        written = np.searchsorted(mornings, places, side="right") - 1
    for morning, release in zip(places, advised[written], strict=True):
        text = "–" if np.isnan(release) else f"{release:.0f}" if release >= 20 else f"{round(release, 1):g}"
        axes.annotate(text, (morning, 0), ha="center", va="center_baseline", fontsize=8)
    mark("Alarm", "Alarm", mornings[advice.alarm], "^", theme.alarm)
    mark("Alarm", _("Watch"), mornings[advice.watch & ~advice.alarm], "o", theme.caution, hollow=True)
    faulty = [move for move in moves if move.faults]
    mark("Moves", "Move", [move.moment for move in moves if move not in faulty], "s", theme.ink)
    mark("Moves", _("Fault"), [move.moment for move in faulty], "X", theme.alarm)
    mark("Warnings", "Warning", [warning.given for warning in warnings], "D", theme.accent)
    unit = _("gates") if in_gates else "m³/s"
    axes.set_yticks(range(len(rows)), [f"{_(rows[0])} ({unit})", *map(_, rows[1:])], fontsize=8)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(False)
    _key_beside(axes, [line for line in axes.lines if line.get_label() in (_("Watch"), _("Fault"))])


def _key_beside(axes: Axes, handles: list[Any]) -> None:
    if handles:
        spacing = {"handlelength": 1, "handletextpad": 0.4, "borderaxespad": 0.3, "borderpad": 0, "labelspacing": 0.2}
        axes.legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7.5, **spacing)
