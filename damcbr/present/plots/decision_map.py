"""The advice for each level and rain, over the days on record."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import FigureBase
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from damcbr.dam.advice.variation import DecisionMap
from damcbr.dam.settings import DamSettings
from damcbr.present.plots.hydrograph import draw_stages
from damcbr.present.plots.theme import Theme
from damcbr.present.text.formats import Units, gates_text, name_text
from damcbr.present.text.language import _
from damcbr.quantities import QUANTITIES

_MOST_DOTS = 4000


def draw_decision_map(figure: FigureBase, theme: Theme, *, found: DecisionMap, settings: DamSettings) -> None:
    axes, units = figure.subplots(), Units.of(settings)
    shown_water = units.shown_rain if found.water == "rain" else np.asarray
    x, y = shown_water(found.waters), units.shown_level(found.levels)
    release = _in_bands(found.release) if found.by_flow else found.release
    advised = np.unique(release[~np.isnan(release)])
    colours = LinearSegmentedColormap.from_list("gates", [theme.surface, theme.accent])(
        np.linspace(0.1, 0.65, len(advised))
    )
    if len(advised):
        places = np.ma.masked_where(np.isnan(release), np.searchsorted(advised, release))
        axes.pcolormesh(x, y, places, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(advised) - 0.5)
    hatching: dict = {"hatch": "///", "facecolor": "none", "edgecolor": theme.muted, "linewidth": 0}
    axes.pcolor(x, y, np.ma.masked_where(~found.unprecedented, found.unprecedented), **hatching)
    dots: tuple[tuple[pd.DataFrame, dict], ...] = (
        (
            found.past[found.past.gates == 0],
            {"marker": ".", "ms": 2.5, "color": theme.muted, "label": _("Past day, shut")},
        ),
        (
            found.past[found.past.gates > 0],
            {
                "marker": "^",
                "ms": 4,
                "color": theme.ink,
                "mec": theme.surface,
                "mew": 0.3,
                "label": _("Past day, open"),
            },
        ),
    )
    if found.by_flow:
        dots = ((found.past, dots[0][1] | {"label": _("Past day")}),)
    for cases, style in dots:
        some = cases.iloc[:: len(cases) // _MOST_DOTS + 1]
        axes.plot(shown_water(some[found.water]), units.shown_level(some.level), ls="none", **style)
    today = shown_water(found.today[0]), units.shown_level(found.today[1])
    axes.plot(*today, "*", ms=16, color=theme.series[1], mec=theme.ink, label=_("This day"), clip_on=False)
    draw_stages(axes, theme, settings)
    water = units.title(QUANTITIES[found.water], _("Rain that day") if found.water == "rain" else _("Inflow that day"))
    axes.set(xlabel=water, xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
    title = _("Scenario: each level and {water}, with the same rise ({rise})")
    axes.set_title(
        title.format(water=name_text(found.water), rise=units.rise(found.rise)), loc="left", color=theme.muted
    )
    axes.grid(False)
    names = [_("from {flow}").format(flow=units.flow(each)) if found.by_flow else gates_text(each) for each in advised]
    keys = [Patch(fc=colour, ec=theme.muted, lw=0.5, label=name) for name, colour in zip(names, colours, strict=True)]
    keys += [Patch(label=_("No precedent"), **hatching), *axes.get_legend_handles_labels()[0]]  # type: ignore[list-item]
    figure.legend(handles=keys, loc="outside right upper")


def _in_bands(outflow: np.ndarray) -> np.ndarray:
    """Each outflow as the foot of its band, of about six round ones."""
    if np.isnan(outflow).all():
        return outflow
    feet = np.asarray(MaxNLocator(6).tick_values(0, max(np.nanmax(outflow), 1)))
    return np.where(np.isnan(outflow), np.nan, feet[np.searchsorted(feet, outflow, side="right") - 1])
