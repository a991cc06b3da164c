"""Level, rain and gates against time, with the dam's stages and rule curve."""

import re
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import FigureBase
from matplotlib.text import Annotation
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from damcbr.dam.settings import DamSettings, Stage
from damcbr.present.plots.theme import Theme
from damcbr.present.text.formats import Units, month_text, name_text, stage_text
from damcbr.present.text.language import N_, _, own_digits
from damcbr.quantities import INFLOW, LEVEL, QUANTITIES, RULE_CURVE, Quantity

_FEW_DAYS = 120  # up to here, each day is a dot and a bar
_STAGE_DASHES = {Stage.ALERT: ":", Stage.WARNING: "--", Stage.DANGER: "-"}
_SHORT_NAMES = {"gate_opening": N_("Opening"), "rain_forecast": N_("Forecast"), "inflow_forecast": N_("Forecast")}


class _StageLabel(Annotation):
    """A stage's name beside its line, or just above the name below it where the two are too close."""

    def __init__(self, name: str, level: float, colour: str, below: Any) -> None:
        super().__init__(
            name, (1, level), (3, 0), ("axes fraction", "data"), "offset points", color=colour, va="center", size=8
        )
        self.set_clip_on(False)
        self._below, self.height = below, 0.0

    def draw(self, renderer: Any) -> None:
        own = self.axes.transData.transform(self.xy)[1] / renderer.points_to_pixels(1)  # type: ignore[union-attr]
        self.height = max(own, self._below.height + 9) if self._below else own
        self.set_position((3, self.height - own))
        super().draw(renderer)


def draw_record(
    figure: FigureBase,
    theme: Theme,
    *,
    days: pd.DataFrame,
    forecasts: pd.DataFrame,
    settings: DamSettings,
    by_day: bool = True,
) -> None:
    """Draw every quantity, with a plot for each unit. Unless it is `by_day`, each row is a reading."""
    units, few = Units.of(settings), len(days) <= _FEW_DAYS
    panels: dict[Any, dict[Quantity, pd.Series]] = {}
    for quantity in QUANTITIES.values():
        values = forecasts.get(quantity.role) if quantity.forecast_of else days.get(quantity.name)
        if quantity not in (LEVEL, RULE_CURVE) and values is not None and values.notna().any():
            values = values.asfreq("D") if by_day else values.dropna()
            panels.setdefault(quantity.unit, {})[quantity] = values / units.size(quantity)
    ratios = [2.4 + len(panels) / 5] + [1] * len(panels)
    level, *others = figure.subplots(len(ratios), sharex=True, height_ratios=ratios, squeeze=False)[:, 0]
    _draw_level(level, theme, days, settings)
    for axes, lines in zip(others, panels.values(), strict=True):
        for (quantity, values), colour in zip(lines.items(), cycle([theme.muted, *theme.series]), strict=False):
            style = {"ls": ":" if quantity.forecast_of else "-", "lw": 1.3 if few else 0.7, "color": colour}
            axes.plot(values.index.to_numpy(), values, drawstyle="steps-mid", label=name_text(quantity.name), **style)
        first = next(iter(lines))
        name = _("Flow") if first.units is INFLOW.units and len(lines) > 1 else _(_SHORT_NAMES.get(first.name, ""))
        axes.set_ylabel(units.title(first, name).replace(" (", "\n("), fontsize=8)
        if len(lines) > 1:
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7.5, labelspacing=0.1, handlelength=1)
        if first.is_count:
            count_axis(axes, lines[first].max())
    date_axis(level, days.index[0], days.index.union(forecasts.index)[-1])
    figure.align_ylabels()


def _draw_level(axes: Axes, theme: Theme, days: pd.DataFrame, settings: DamSettings) -> None:
    units, dates, few = Units.of(settings), days.index.to_numpy(), len(days) <= _FEW_DAYS
    axes.plot(dates, units.shown_level(days.level), ".-" if few else "-", color=theme.accent, lw=1.6 if few else 0.9)
    if few and (days.peak_level > days.level).any():
        axes.plot(dates, units.shown_level(days.peak_level), "_", color=theme.muted, label=_("Day's peak"))
    draw_stages(axes, theme, settings, days.rule_curve)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)


def draw_record_level(axes: Axes, theme: Theme, level: float, name: str) -> None:
    axes.axhline(level, color=theme.muted, ls=":", lw=1)
    axes.add_artist(_StageLabel(name, level, theme.muted, None))


def draw_stages(axes: Axes, theme: Theme, settings: DamSettings, curve: pd.Series | None = None) -> None:
    """Draw the stages on any plot with the level on its y axis."""
    units = Units.of(settings)
    axes.set_ylabel(units.title(LEVEL))
    below = None
    for name, level in settings.stages:
        colour = theme.alarm if name is Stage.DANGER else theme.caution
        axes.axhline(units.shown_level(level), color=colour, ls=_STAGE_DASHES[name], lw=1)
        below = axes.add_artist(_StageLabel(stage_text(name), units.shown_level(level), colour, below))
    if curve is not None and curve.notna().any():
        axes.plot(
            curve.index.to_numpy(), units.shown_level(curve), "-.", color=theme.muted, lw=1, label=_("Rule curve")
        )


class _DateTicks(AutoDateLocator):
    """One drawing asks for the same ticks, and their labels, some twenty times. Both keep their last answer."""

    _last: tuple[Any, Any] = (None, None)

    def __call__(self) -> Any:
        if (view := self.viewlim_to_dt()) != self._last[0]:
            ticks = np.array(super().__call__())
            gaps = np.diff(ticks, append=np.inf)
            self._last = view, ticks[gaps > gaps[:-1].max(initial=0) / 2]  # the 31st would run into the 1st
        return self._last[1]


class _DateLabels(ConciseDateFormatter):
    """Writes <%m> as the month's name. %b would follow the computer's language."""

    _last: tuple[Any, list[str]] = (None, [])

    def format_ticks(self, values: Any) -> list[str]:
        if (ticks := tuple(values)) != self._last[0]:
            labels = super().format_ticks(values)
            self._last = ticks, [re.sub(r"<(\d\d)>", lambda month: month_text(int(month[1])), each) for each in labels]
        return self._last[1]


class _OwnDigits(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return own_digits(super().__call__(x, pos))


def date_axis(axes: Axes, first: pd.Timestamp, last: pd.Timestamp) -> None:
    """Whole days only, however short the span."""
    margin = pd.Timedelta(days=max(0.7, (5 - (last - first).days) / 2))
    locator = _DateTicks(minticks=3, maxticks=9, interval_multiples=(last - first).days > _FEW_DAYS)
    _set_ticks(axes, locator, first - margin, last + margin)


def time_axis(axes: Axes, first: pd.Timestamp, last: pd.Timestamp, most_ticks: int = 16) -> None:
    """Hours, with the date at each midnight. Over more than a week there is room only for the dates."""
    _set_ticks(axes, _DateTicks(minticks=most_ticks // 2, maxticks=most_ticks), first, last)


def _set_ticks(axes: Axes, locator: AutoDateLocator, first: pd.Timestamp, last: pd.Timestamp) -> None:
    """The plots that share the axis get the language's own numbers."""
    for plot in axes.get_shared_x_axes().get_siblings(axes):
        if type(plot.yaxis.get_major_formatter()) is ScalarFormatter:
            plot.yaxis.set_major_formatter(_OwnDigits())
    day = _("%d <%m>")
    axes.xaxis.set(
        major_locator=locator,
        major_formatter=_DateLabels(
            locator,
            show_offset=False,
            formats=["%Y", "<%m>", day, "%H:%M", "%H:%M", "%S"],
            zero_formats=["", "%Y", day, day, "%H:%M", "%H:%M"],
        ),
    )
    axes.set_xlim(first, last)


def count_axis(axes: Axes, most: float) -> None:
    top = np.fmax(most, 1)
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 4, 5, 10]))
    axes.set_ylim(-0.08 * top, top * 1.2)


def draw_amounts(axes: Axes, theme: Theme, amounts: pd.Series, label: str) -> None:
    dates, values = amounts.index.to_numpy(), amounts.to_numpy()
    if len(values) <= _FEW_DAYS:
        edges = np.append(dates, dates[-1] + np.timedelta64(1, "D")) - np.timedelta64(12, "h")
        axes.stairs(values, edges, fill=True, color=theme.muted, alpha=0.75)
        for unknown in dates[np.isnan(values)] if not np.isnan(values).all() else ():  # unknown is not zero
            axes.annotate("?", (unknown, 0), ha="center", va="bottom", color=theme.muted, fontsize=8)
    else:
        axes.plot(dates, values, drawstyle="steps-mid", color=theme.muted, lw=0.7)
    if np.isnan(values).all():
        axes.text(0.5, 0.5, _("not recorded"), transform=axes.transAxes, ha="center", va="center", color=theme.muted)
    axes.set(ylabel=label, ylim=(0, np.fmax(amounts.max() * 1.1, 1)))
