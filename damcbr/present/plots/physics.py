"""Each curve of the dam's physics, over the record's points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from damcbr.dam.history.physics import Physics
from damcbr.dam.reservoir.evidence import Evidence, Origin
from damcbr.dam.reservoir.pool import Pool
from damcbr.dam.reservoir.ratings import Rating, RatingTable
from damcbr.dam.settings import DamSettings
from damcbr.present.plots.hydrograph import draw_stages
from damcbr.present.plots.theme import Theme
from damcbr.present.text.formats import Units, gates_text
from damcbr.present.text.language import _

_MOST_DOTS = 2000
_USUAL_CURVES, _MOST_CURVES = 4, 8
_STRAY = 0.02  # so great a share of the areas may lie off each side of the plot


def draw_physics(
    figure: FigureBase, theme: Theme, *, physics: Physics, levels: tuple[float, float], settings: DamSettings
) -> None:
    """`levels` are the lowest and highest on record. The curves go on a little above them."""
    units, (lowest, highest) = Units.of(settings), levels
    top = max([highest, *(level for _stage, level in settings.stages)])
    span = max(top - lowest, 1)
    heights = np.linspace(lowest - span / 30, top + span / 10, 200)
    pool, gates, opening = plots = figure.subplots(1, 3, sharey=True)
    for axes, title, part in (
        (pool, _("Pool"), physics.pool),
        (gates, _("Spillway, by gates"), physics.outlets.by_gates),
        (opening, _("Spillway, by opening"), physics.outlets.by_opening),
    ):
        axes.set_title(title, loc="left")
        if part is None:
            axes.text(0.5, 0.5, _("not known"), transform=axes.transAxes, ha="center", color=theme.muted)
            axes.set_xticks([])
        elif isinstance(part, Pool):
            _draw_pool(axes, theme, part, heights, settings)
        else:
            _draw_spillway(axes, theme, part, heights, units, by_gates=axes is gates)
    for axes in plots:
        axes.axhspan(units.shown_level(highest), units.shown_level(heights[-1]), color=theme.line, alpha=0.35, lw=0)
    draw_stages(opening, theme, settings)
    opening.set(ylabel="", ylim=units.shown_level(heights[[0, -1]]))
    pool.set_ylabel(_("Level ({unit}); shaded: above the record").format(unit=units.level_unit))


def _draw_pool(axes: Axes, theme: Theme, pool: Pool, heights: np.ndarray, settings: DamSettings) -> None:
    units, points = Units.of(settings), pool.evidence
    by_storage = pool.evidence_is_storage or (pool.source is Origin.TABLE and not len(points))
    curve = pool.storage(heights) if by_storage else pool.area(heights)
    _draw_points(axes, points, np.arange(len(points)), units, color=theme.muted, label=_("The record"))
    axes.plot(curve, units.shown_level(heights), color=theme.accent, label=_("In use"))
    axes.set_xlabel(_("Storage (hm³)") if by_storage else _("Area (km²)"))
    if not by_storage:
        drawn = np.append(np.quantile(points.observed, [_STRAY, 1 - _STRAY]) if len(points) else [], [0, *curve])
        axes.set_xlim(drawn.min(), drawn.max() * 1.15)
    axes.legend(loc="best")


def _draw_spillway(
    axes: Axes, theme: Theme, spillway: Rating, heights: np.ndarray, units: Units, by_gates: bool
) -> None:
    """A curve for each of some settings. A point has the colour of the one nearest to its own."""
    points = spillway.evidence
    used = np.arange(1.0, _USUAL_CURVES + 1)
    if points.setting is not None and len(points):
        used = points.setting
    elif isinstance(spillway, RatingTable):
        used = spillway.settings[1:]
    shown = np.unique(used)
    if len(shown) > _MOST_CURVES:
        step = 1 if by_gates else 0.5
        shown = np.unique(np.ceil(np.linspace(0, shown[-1], 6)[1:] / step) * step)
    nearest = np.abs(used[:, None] - shown).argmin(axis=1)[: len(points)]
    for number, setting in enumerate(shown):
        colour, label = theme.series[number], gates_text(setting) if by_gates else units.opening(setting)
        own = np.flatnonzero(nearest == number)
        gates = np.nan_to_num(np.median(points.gates[own]), nan=1) if points.gates is not None and len(own) else 1
        _draw_points(axes, points, own, units, color=colour)
        axes.plot(spillway.flow(heights, setting, gates), units.shown_level(heights), color=colour, lw=1.2, label=label)
    axes.set(xlabel=_("Spill (m³/s)"), xlim=(0, None))
    axes.legend(loc="best", fontsize=8, labelspacing=0.2, frameon=True, framealpha=0.8, edgecolor="none")


def _draw_points(axes: Axes, points: Evidence, chosen: np.ndarray, units: Units, **style: str) -> None:
    if len(some := chosen[:: len(chosen) // _MOST_DOTS + 1]):
        axes.plot(points.observed[some], units.shown_level(points.level[some]), ".", ms=4, alpha=0.55, **style)  # type: ignore[arg-type]
