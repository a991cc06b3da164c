"""Every flood on record: its peak level, peak outflow and water kept under each plan."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import FigureBase

from damcbr.dam.record import Record
from damcbr.dam.scenarios.plans import Plan
from damcbr.dam.scenarios.track_record import PLANS, FloodRow
from damcbr.present.formats import Units, month_text
from damcbr.present.inquiry import names_of_flows
from damcbr.present.messages import PLAN_NAMES
from damcbr.present.plots.flood import plan_style
from damcbr.present.plots.hydrograph import draw_stages
from damcbr.present.plots.theme import Theme
from damcbr.present.track_record import values_of

_MOST_LABELS = 10
_APART = 0.16  # of the space between two floods


def draw_track_record(figure: FigureBase, theme: Theme, *, rows: Sequence[FloodRow], record: Record) -> None:
    """The floods stand side by side, oldest first."""
    rows, units = rows[::-1], Units.of(record.settings)
    level, outflow, kept = figure.subplots(3, sharex=True)
    places, peaks = np.arange(len(rows)), [row.flood.peak for row in rows]
    for side, plan in enumerate(PLANS, -1):
        style = plan_style(theme, plan) | {"ls": "", "ms": 10 if plan is Plan.HAPPENED else 5}
        for axes, values in (
            (level, units.shown_level(values_of(rows, plan, "peak_level"))),
            (outflow, values_of(rows, plan, "peak_outflow")),
            (kept, values_of(rows, plan, "water_kept")),
        ):
            if np.isfinite(values).any():
                axes.plot(places + side * _APART, values, label=PLAN_NAMES[plan], **style)
    if level.lines:
        figure.legend(*level.get_legend_handles_labels(), loc="outside upper center", ncols=3, borderaxespad=0)
    draw_stages(level, theme, record.settings)
    level.set_ylabel(f"Peak level\n({units.level_unit})")
    outflow.set_ylabel(f"Peak {names_of_flows(record.water.physics())[1].lower()}\n(m³/s)")
    kept.set_ylabel("Water kept\n(hm³)")
    outflow.set_ylim(bottom=0)
    kept.axhline(0, color=theme.muted, lw=0.6)
    every = len(rows) // _MOST_LABELS + 1
    kept.set_xticks(places[::every], [f"{month_text(peak.month)} {peak.year}" for peak in peaks[::every]], fontsize=8)
    figure.align_ylabels()
