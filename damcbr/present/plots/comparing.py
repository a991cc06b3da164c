"""What the figures of a comparison share: each method's look, the axes of a score, and the legend."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from damcbr.cbr import INDEX_NAMES
from damcbr.evaluation import BASELINE, PEERS
from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.present.plots.theme import Theme
from damcbr.present.studies.comparison_words import FIGURES, SHARE

Style = dict[str, Any]

_MARKERS = "os^Dv<>P"
_WITHOUT_AN_INDEX = dict(zip((BASELINE, *PEERS), (("x", "--"), ("+", "-."), ("1", ":")), strict=True))


def numbered_style(theme: Theme, number: int) -> Style:
    """Once the colours are used up, they come round with other markers."""
    turn, colour = divmod(number, len(theme.series))
    return {"color": theme.series[colour], "marker": _MARKERS[(number + turn) % len(_MARKERS)], "ms": 4}


def run_style(theme: Theme, run: MethodRun) -> Style:
    """An index looks the same in every figure. The peers and the baseline are grey."""
    if run.index is not None:
        return numbered_style(theme, INDEX_NAMES.index(run.index)) | {"lw": 1.1, "ls": "-"}
    marker, dashes = _WITHOUT_AN_INDEX[run.method.model]
    return {"color": theme.muted, "marker": marker, "ms": 5, "lw": 1, "ls": dashes}


def with_model(result: Comparison, run: MethodRun, model: str) -> list[MethodRun]:
    """Under the run's protocol: the model on every index, then the peers and the baseline."""
    return [other for other in result.beside(run) if other.model == model or other.index is None]


def score_axis(axes: Axes, side: str, name: str, *, signed: bool = False) -> None:
    axis = axes.xaxis if side == "x" else axes.yaxis
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    if FIGURES[name][1] == SHARE and signed:
        axis.set_major_formatter(lambda share, _: f"{round(share * 100, 6) + 0:g}")
    elif FIGURES[name][1] == SHARE:
        axis.set_major_formatter(lambda share, _: f"{abs(share) * 100:g}%" if -1e-9 < share < 1 + 1e-9 else "")


def logarithmic(axes: Axes, side: str) -> None:
    """Give an axis a log scale with plain numbers: matplotlib's own labels are mathtext, which is off."""
    axis = axes.xaxis if side == "x" else axes.yaxis
    axes.set(**{f"{side}scale": "log"})
    axis.set_major_formatter("{x:,.10g}")
    axis.set_minor_formatter(lambda value, _: f"{value:,.10g}" if _is_short(axis.get_view_interval(), value) else "")


def legend(figure: FigureBase, keys: dict[str, Any] | None = None) -> None:
    """Draw one legend for all the plots."""
    if keys is None:
        labelled = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.findobj(Axes))
        keys = {label: key for pairs in labelled for key, label in pairs}
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=6, columnspacing=1.4)


def _is_short(view: tuple[float, float], value: float) -> bool:
    span, digit = view[1] / view[0], f"{value:e}"[0]
    return span < 2.5 or (span < 6 and digit in "2357") or (span < 40 and digit in "25")
