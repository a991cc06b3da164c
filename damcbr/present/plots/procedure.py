"""What the dam's procedure asks for at each level and inflow, so that a gap or a slip can be seen."""

from datetime import date

import numpy as np
from matplotlib.figure import FigureBase

from damcbr.dam.control.procedure import demands_of
from damcbr.dam.control.procedure_table import Article, flow_and_share
from damcbr.dam.history.history import hours_of
from damcbr.present.plots.theme import Theme
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _
from damcbr.quantities import INFLOW, LEVEL

_POINTS = 120
_BEYOND = 1.5  # times the largest flow that the table names


def draw_procedure(
    figure: FigureBase,
    theme: Theme,
    *,
    procedure: tuple[Article, ...],
    day: date,
    levels: list[float],
    units: Units,
) -> None:
    """The least and the most release on this day, at these levels and all that the table names. No limit is blank."""
    named = [level for row in procedure for level in (row.level_from, row.level_to) if level is not None]
    low, high = min([*levels, *named], default=0), max([*levels, *named], default=0)
    margin = max(high - low, 1) / 10
    flows = [flow_and_share(cell)[0] for row in procedure for cell in (row.inflow_from, row.at_least, row.at_most)]
    heights = np.linspace(low - margin, high + margin, _POINTS)
    inflows = np.linspace(0, _BEYOND * (np.fmax.reduce([0.0, *flows]) or 1000), _POINTS)
    asked = demands_of(procedure, hours_of(day), heights[:, None], inflows, np.array([True, False])[:, None, None])
    releases = np.ma.masked_where([asked.least_row < 0, asked.most_row < 0], [asked.least, asked.most])
    titles = (_("At least, rising"), _("At least, falling")), (_("At most, rising"), _("At most, falling"))
    plots = figure.subplots(2, 2, sharex=True, sharey=True)
    for place in np.ndindex(2, 2):
        mesh = plots[place].pcolormesh(
            inflows, units.shown_level(heights), releases[place], vmin=0, vmax=releases.filled(1).max(), rasterized=True
        )
        plots[place].set_title(titles[place[0]][place[1]], loc="left", color=theme.ink)
        plots[place].set(xlabel=units.title(INFLOW), ylabel=units.title(LEVEL))
        plots[place].label_outer()
    figure.colorbar(mesh, ax=plots, label=_("Release (m³/s); blank where no row holds"))
