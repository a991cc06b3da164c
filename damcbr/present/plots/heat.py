"""Grids of counts: the confusion matrix, the hash buckets and the D-HS matrix."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import FigureBase
from matplotlib.patches import Patch, Rectangle

from damcbr.cbr import CHANGE_BUCKETS, RAIN_BUCKETS
from damcbr.dam.precedents.coverage import Coverage
from damcbr.present.plots.theme import Theme
from damcbr.present.text.formats import name_text

_MOST_NUMBERED_COLUMNS = 26
_HATCH = "////"


def draw_counts(
    axes: Axes, theme: Theme, counts: np.ndarray, rows: Sequence[str], columns: Sequence[str], *, numbered: bool = True
) -> None:
    """Shaded by the logarithm, so that rare cells still show."""
    depth = np.log1p(counts) / max(np.log1p(counts.max()), 1)
    shades = LinearSegmentedColormap.from_list("counts", [theme.surface, theme.accent])
    axes.imshow(depth, cmap=shades, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    step = len(columns) // _MOST_NUMBERED_COLUMNS + 1 if len(columns) > _MOST_NUMBERED_COLUMNS else 1
    axes.set_xticks(range(0, len(columns), step), columns[::step])
    row_step = step if len(rows) > _MOST_NUMBERED_COLUMNS else 1
    axes.set_yticks(range(0, len(rows), row_step), rows[::row_step])
    axes.grid(False)
    for row, column in np.argwhere(counts) if numbered and step == 1 else ():
        ink = theme.surface if depth[row, column] > 0.8 else theme.ink
        size = 8 if len(columns) <= 12 else 6
        axes.text(
            column, row, f"{counts[row, column]:,}", ha="center", va="center", color=ink, fontsize=size, clip_on=True
        )


def draw_buckets(figure: FigureBase, theme: Theme, *, coverage: Coverage) -> None:
    axes, counts = figure.subplots(), coverage.buckets
    rows = [f"{name}\n{total:,}" for name, total in zip([*RAIN_BUCKETS, "unknown"], counts.sum(axis=1), strict=True)]
    columns = [
        f"{name}\n{total:,}" for name, total in zip([*CHANGE_BUCKETS, "unknown"], counts.sum(axis=0), strict=True)
    ]
    draw_counts(axes, theme, counts, rows, columns)
    rain, change = np.mod(coverage.own_bucket, counts.shape)
    _outline(axes, theme, rain, change)
    _hatch_gaps(axes, theme, counts[:-1, :-1])
    axes.set(xlabel="ΔWL bucket, and its cases", ylabel="Rain bucket, and its cases", title="Cases in each hash bucket")


def draw_matrix(figure: FigureBase, theme: Theme, *, coverage: Coverage) -> None:
    axes, counts = figure.subplots(), coverage.matrix
    draw_counts(
        axes,
        theme,
        counts,
        list(map(name_text, coverage.attributes)),
        [str(number + 1) for number in range(counts.shape[1])],
    )
    _hatch_gaps(axes, theme, counts)
    for row, interval in enumerate(coverage.own_intervals):
        if interval >= 0:
            _outline(axes, theme, row, interval)
    title = f"{coverage.same_pattern:,} earlier cases have this day's pattern"
    axes.set(xlabel="Interval of the attribute's range, low to high", title=title)
    keys = [
        Patch(fill=False, edgecolor=theme.series[1], lw=2, label="This day"),
        Patch(fill=False, hatch=_HATCH, edgecolor=theme.line, label="No experience"),
    ]
    figure.legend(handles=keys, loc="outside lower right", ncols=2)


def _outline(axes: Axes, theme: Theme, row: int, column: int) -> None:
    axes.add_patch(
        Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, fill=False, edgecolor=theme.series[1], lw=2.2, zorder=3)
    )


def _hatch_gaps(axes: Axes, theme: Theme, counts: np.ndarray) -> None:
    for row, column in np.argwhere(counts == 0):
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, hatch=_HATCH, edgecolor=theme.line, lw=0))
