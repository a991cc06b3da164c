"""Draws charts to pixels and to files, from any thread."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from threading import RLock
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.dates import date2num
from matplotlib.figure import Figure, FigureBase
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.transforms import Affine2D

from damcbr.present.plots.theme import LIGHT, Theme

FORMATS = ("png", "svg", "pdf")
_DOTS_AN_INCH = 96
# For names in scripts that matplotlib's own font lacks: whichever of these the computer has.
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans Thai",
    "Noto Sans Devanagari",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Leelawadee UI",
    "Nirmala UI",
    "Arial Unicode MS",
)
_MATPLOTLIB = RLock()  # its settings and font caches are shared by all threads

Point = tuple[float, float]  # shares of the width from the left, and of the height from the top


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[FigureBase, Theme], None]
    caption: str = ""  # saved with it: whose data it shows, and how to repeat it
    is_stack: bool = False  # of plots, one above the other; on screen, a layout that takes half as long will do
    readout: Mapping[datetime, str] = field(default_factory=dict)  # what it shows at each time, in words

    def captioned(self, wanted: bool) -> "Chart":
        return self if wanted else replace(self, caption="")

    def is_like(self, other: "Chart | None") -> bool:
        """Whether one function draws both, from equal tables and plain values that it is given by name."""
        if not (other and isinstance(self.draw, partial) and isinstance(other.draw, partial)):
            return False
        given = other.draw.keywords
        is_alike = self.draw.func is other.draw.func and self == replace(other, draw=self.draw)
        return is_alike and all(
            value.equals(given[name]) if isinstance(value, pd.DataFrame) else value == given[name]
            for name, value in self.draw.keywords.items()
        )


@contextmanager
def styled(theme: Theme) -> Iterator[None]:
    with _MATPLOTLIB, mpl.rc_context(_settings(theme)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(constrained_|Tight )layout not applied|Glyph .* missing")
        yield


class NotebookFigure(Figure):
    """Shows itself in a notebook, where pyplot has not been loaded."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        with styled(LIGHT):
            self.savefig(picture, format="png", dpi=_DOTS_AN_INCH)
        return picture.getvalue()


def figure_of(chart: Chart) -> Figure:
    """The chart as a figure, with its title and caption."""
    with styled(LIGHT):
        figure = NotebookFigure((10, 6), layout="constrained")
        chart.draw(figure.add_subfigure(figure.add_gridspec()[0]), LIGHT)
        figure.suptitle(chart.title, fontweight="bold")
        caption = textwrap.fill(chart.caption, 170, break_on_hyphens=False)  # it may hold a command
        figure.supxlabel(caption, fontsize=7, color=LIGHT.muted, x=0.01, ha="left")
    return figure


def save_chart(chart: Chart, path: Path, file_format: str, creator: str) -> None:
    with styled(LIGHT):
        figure_of(chart).savefig(path, format=file_format, dpi=200, metadata={"Creator": creator})


def svg_of(chart: Chart, width: float, height: float) -> str:
    """The chart as SVG of this size in points, without its title and caption."""
    picture = io.StringIO()
    with styled(LIGHT):
        figure = Figure((width / 72, height / 72), layout="constrained")
        chart.draw(figure, LIGHT)
        figure.savefig(picture, format="svg")
    return picture.getvalue()


class Frame:
    """Where one plot of a drawing is. It is a copy, which any thread may use."""

    def __init__(self, axes: Axes) -> None:
        width, height = axes.figure.bbox.size
        to_shares = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self._transform = Affine2D((axes.transData + to_shares).get_matrix().copy())
        self.corners = np.sort(to_shares.transform(axes.bbox.get_points()), axis=0)
        self.span = axes.get_xlim()

    def holds(self, point: Point) -> bool:
        return bool((self.corners[0] <= point).all() and (point <= self.corners[1]).all())

    def point_of(self, values: np.ndarray) -> np.ndarray:
        """The point of each row of x and y."""
        return self._transform.transform(values)

    def value_at(self, point: Point) -> np.ndarray:
        return self._transform.inverted().transform(point)


class Drawing:
    """A chart on screen, which keeps its zoom."""

    def __init__(self, chart: Chart, theme: Theme) -> None:
        self._theme = theme
        with styled(theme):
            one_pass = TightLayoutEngine(pad=0.4, rect=None)  # type: ignore[arg-type]
            self._figure = Figure(layout=one_pass if chart.is_stack else "constrained")
            self._canvas = FigureCanvasAgg(self._figure)
            chart.draw(self._figure, theme)

    def pixels(self, width: int, height: int, scale: float) -> np.ndarray:
        """RGBA rows, for an area of this size on a screen of this scale."""
        with styled(self._theme):
            self._figure.set_dpi(_DOTS_AN_INCH * scale)
            self._figure.set_size_inches(width / _DOTS_AN_INCH, height / _DOTS_AN_INCH)
            self._canvas.draw()
            return np.array(self._canvas.buffer_rgba())

    def zoom_to(self, corner: Point, opposite: Point) -> None:
        with _MATPLOTLIB:
            if axes := self._axes_at(((corner[0] + opposite[0]) / 2, (corner[1] + opposite[1]) / 2)):
                self._show(axes, np.array([self._dots(corner), self._dots(opposite)]))

    def zoom_by(self, factor: float, around: Point | None = None) -> None:
        """Above 1 zooms in; around a point, or the middle of the first plot."""
        with _MATPLOTLIB:
            if axes := self._axes_at(around) if around else next(iter(self._figure.axes), None):
                box = axes.bbox.get_points()
                centre = self._dots(around) if around else box.mean(axis=0)
                self._show(axes, centre + (box - centre) / factor)

    def pan(self, right: float, up: float) -> None:
        """Move the view by shares of the first plot."""
        with _MATPLOTLIB:
            for axes in self._figure.axes[:1]:
                self._show(axes, axes.bbox.get_points() + np.multiply(axes.bbox.size, [right, up]))

    def mark_at(self, point: Point) -> Any:
        """The key of the marker nearest to the point, among the lines that `clickable` has keyed."""
        with _MATPLOTLIB:
            for line in ((axes := self._axes_at(point)) and axes.lines) or ():
                if len(keys := getattr(line, "keys", ())):
                    gaps = np.hypot(*(line.get_transform().transform(line.get_xydata()) - self._dots(point)).T)
                    if gaps.min() < self._figure.dpi / 8:
                        return keys[gaps.argmin()]
        return None

    def places_of(self, times: list[datetime]) -> np.ndarray:
        """Where each time is on the first plot, as a share of the width; NaN for one that is out of view."""
        with _MATPLOTLIB:
            axes = self._figure.axes[0]
            dots = axes.transData.transform(np.column_stack([date2num(times), np.zeros(len(times))]))[:, 0]
            is_in_view = (dots > axes.bbox.x0 - 1) & (dots < axes.bbox.x1 + 1)
            return np.where(is_in_view, dots / self._figure.bbox.width, np.nan)

    def frames(self) -> dict[str, Frame]:
        """The frames of the plots that have a label, by that label."""
        with _MATPLOTLIB:
            return {str(axes.get_label()): Frame(axes) for axes in self._figure.axes if axes.get_label()}

    def show_span(self, left: float, right: float) -> None:
        with _MATPLOTLIB:
            self._figure.axes[0].set_xlim(left, right)

    def _dots(self, point: Point) -> np.ndarray:
        return np.multiply(self._figure.bbox.size, [point[0], 1 - point[1]])

    def _axes_at(self, point: Point) -> Axes | None:
        return next((axes for axes in self._figure.axes if axes.bbox.contains(*self._dots(point))), None)

    @staticmethod
    def _show(axes: Axes, corners: np.ndarray) -> None:
        (left, bottom), (right, top) = axes.transData.inverted().transform(np.sort(corners, axis=0))
        widest = np.abs(axes.dataLim.size).clip(min=1) * 20
        if 1e-6 < abs(right - left) < widest[0] and abs(top - bottom) > 1e-6:
            axes.set(xlim=(left, right), ylim=(bottom, top))


def clickable(line: Any, keys: list[Any]) -> None:
    """A click on one of the line's markers gives its key."""
    line.keys = keys


@cache
def _settings(theme: Theme) -> Any:
    installed = set(font_manager.get_font_names())
    return {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "font.size": 9,
        "text.parse_math": False,  # users' text stays text
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "axes.prop_cycle": cycler(color=theme.series),
        "axes.formatter.useoffset": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 9.5,
        "grid.linewidth": 0.5,
        "legend.frameon": False,
        "legend.fontsize": 8.5,
        "date.converter": "concise",
        **dict.fromkeys(["figure.facecolor", "axes.facecolor", "savefig.facecolor"], theme.surface),
        **dict.fromkeys(["text.color", "axes.labelcolor"], theme.ink),
        **dict.fromkeys(["xtick.color", "ytick.color", "axes.edgecolor", "hatch.color"], theme.muted),
        "grid.color": theme.line,
    }
