"""Every flood on record: its peak level, peak outflow and water kept under each plan."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D

from damcbr.dam.record import Record
from damcbr.dam.studies.inquiry import FloodFigures
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.track_record import PLANS, FloodRow
from damcbr.present.plots.hydrograph import draw_stages
from damcbr.present.plots.scenario import plan_style
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.inquiry import names_of_peaks
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.studies.track_record import of_whole_flood, values_of
from damcbr.present.text.formats import Units, month_text
from damcbr.present.text.language import _

_MOST_LABELS = 10
_APART = 0.16  # of the space between two floods


def draw_track_record(figure: FigureBase, theme: Theme, *, rows: Sequence[FloodRow], record: Record) -> None:
    """The floods stand side by side, oldest first."""
    rows, units = rows[::-1], Units.of(record.settings)
    level, outflow, kept = figure.subplots(3, sharex=True)
    places, peaks = np.arange(len(rows)), [row.flood.peak for row in rows]

    def draw(lines: Sequence[Mapping[Plan, FloodFigures]], plan: Plan, **style: Any) -> None:
        for axes, values in (
            (level, units.shown_level(values_of(lines, plan, "peak_level"))),
            (outflow, values_of(lines, plan, "peak_outflow")),
            (kept, values_of(lines, plan, "water_kept")),
        ):
            if np.isfinite(values).any():
                axes.plot(places + (PLANS.index(plan) - 1) * _APART, values, **style)

    for plan in PLANS:
        style = plan_style(theme, plan) | {"ls": "", "ms": 10 if plan is Plan.HAPPENED else 5}
        draw([of_whole_flood(row) for row in rows], plan, label=_(PLAN_NAMES[plan]), **style)
        draw([row.figures if row.part else {} for row in rows], plan, mfc="none", **style)
    shown = [plan for plan in PLANS if any(plan in row.figures for row in rows)]
    handles = [Line2D([], [], label=_(PLAN_NAMES[plan]), ls="", **plan_style(theme, plan)) for plan in shown]
    if any(row.part for row in rows):
        handles.append(
            Line2D(
                [],
                [],
                label=_("Part of a flood (dates in the table)"),
                ls="",
                marker="o",
                mfc="none",
                color=theme.muted,
            )
        )
    if handles:
        figure.legend(handles=handles, loc="outside upper center", ncols=4, borderaxespad=0)
    draw_stages(level, theme, record.settings)
    level.set_ylabel(f"{_('Peak level')}\n({units.level_unit})")
    outflow.set_ylabel(f"{names_of_peaks(record.water.in_hindsight.physics)[1]}\n(m³/s)")
    kept.set_ylabel(_("Water kept\n(hm³)"))
    outflow.set_ylim(bottom=0)
    kept.axhline(0, color=theme.muted, lw=0.6)
    every = len(rows) // _MOST_LABELS + 1
    kept.set_xticks(places[::every], [f"{month_text(peak.month)} {peak.year}" for peak in peaks[::every]], fontsize=8)
    figure.align_ylabels()
