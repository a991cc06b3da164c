"""The figures of What-if: plans under a storm, and the decision map."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import FigureBase
from matplotlib.patches import Patch

from damcbr.dam.advice.variation import DecisionMap
from damcbr.dam.record import Record
from damcbr.dam.scenarios.scenario import Outcome
from damcbr.dam.settings import DamSettings
from damcbr.present.formats import Units, gates_text
from damcbr.present.messages import SCENARIO_LABEL
from damcbr.present.plots.hydrograph import count_axis, date_axis, draw_stages
from damcbr.present.plots.theme import Theme

_DAYS_OF_HISTORY = 5
_MOST_DOTS = 4000
MARKERS = "os^Dv<>P"


def draw_storm(figure: FigureBase, theme: Theme, *, record: Record, outcomes: dict[str, Outcome]) -> None:
    """Scenarios that start on different days are drawn against the days since their start."""
    units, starts = Units.of(record.settings), {outcome.scenario.day for outcome in outcomes.values()}
    level, rain, gates = figure.subplots(3, sharex=True, height_ratios=[3.4, 1, 1])
    longest, start = max(len(outcome.gates) for outcome in outcomes.values()), pd.Timestamp(min(starts))
    storms = list(dict.fromkeys(outcome.scenario.rain for outcome in outcomes.values()))
    dated = len(starts) == 1
    steps = pd.date_range(start, periods=longest + 1).to_numpy() if dated else np.arange(longest + 1)
    for number, (name, outcome) in enumerate(outcomes.items()):
        x, now = steps[: len(outcome.gates) + 1], record.days.level[pd.Timestamp(outcome.scenario.day)]
        low, middle, high = (units.shown_level(np.append(now, v)) for v in (outcome.low, outcome.level, outcome.high))
        style = {"color": theme.series[number % len(theme.series)], "marker": MARKERS[number % len(MARKERS)], "ms": 4}
        level.fill_between(x, low, high, color=style["color"], alpha=0.13, lw=0)
        level.plot(x, middle, ls="-" if outcome.trusted else ":", label=name, **style)
        gates.plot(x[1:], outcome.gates, drawstyle="steps-mid", lw=1.2, **style)
        if len(storms) > 1:
            rain.plot(x[1:], units.shown_rain(np.array(outcome.scenario.rain)), drawstyle="steps-mid", **style)
    if len(storms) == 1:
        rain.bar(steps[1:], units.shown_rain(np.array(storms[0])), 0.7, color=theme.muted, alpha=0.75)
    curve = None
    if dated:
        past = record.days.loc[start - pd.Timedelta(days=_DAYS_OF_HISTORY) : start]
        level.plot(past.index.to_numpy(), units.shown_level(past.level), ".-", color=theme.muted, label="Recorded")
        rain.bar(past.index.to_numpy(), units.shown_rain(past.rain), 0.7, color=theme.line)
        gates.plot(past.index.to_numpy(), past.gates, ".", drawstyle="steps-mid", ls="-", color=theme.muted)
        span = pd.date_range(past.index[0], steps[-1])
        curve = pd.Series(record.settings.curve_on(span), span).fillna(past.rule_curve)
        date_axis(gates, span[0], span[-1])
    else:
        gates.set_xlabel("Days after the start")
    draw_stages(level, theme, record.settings, curve)
    for limit in {outcome.scenario.keep_under for outcome in outcomes.values()} - {None}:
        level.axhline(units.shown_level(limit), color=theme.ink, lw=0.8, dashes=(8, 3), label="Keep under")
    _keep_lines_readable(level, units.shown_level(np.fmax(record.days.level.max() - record.days.level.min(), 1)))
    doubt = "" if all(outcome.trusted for outcome in outcomes.values()) else "; dotted: see the warnings"
    level.set_title(f"{SCENARIO_LABEL}. Shaded: 80% band{doubt}", loc="left", color=theme.muted, fontsize=8.5)
    level.legend(loc="best", frameon=True, framealpha=0.8, edgecolor="none", ncols=2)
    rain.set(ylabel=f"Rain\n({units.rain_unit})", ylim=(0, None))
    gates.set_ylabel("Gates\nopen")
    count_axis(gates, gates.dataLim.ymax if np.isfinite(gates.dataLim.ymax) else 1)
    figure.align_ylabels()


def _keep_lines_readable(axes: Axes, reach: float) -> None:
    """A band that has lost all meaning runs off the plot, instead of flattening the lines."""
    drawn, (bottom, top) = np.concatenate([line.get_ydata() for line in axes.lines]), axes.get_ylim()
    axes.set_ylim(max(bottom, np.nanmin(drawn) - reach / 2), min(top, np.nanmax(drawn) + reach))


def draw_decision_map(figure: FigureBase, theme: Theme, *, found: DecisionMap, settings: DamSettings) -> None:
    axes, units = figure.subplots(), Units.of(settings)
    shown_water = units.shown_rain if found.water == "rain" else np.asarray
    x, y = shown_water(found.waters), units.shown_level(found.levels)
    advised = np.unique(found.gates[~np.isnan(found.gates)])
    colours = LinearSegmentedColormap.from_list("gates", [theme.surface, theme.accent])(
        np.linspace(0.1, 0.65, len(advised))
    )
    if len(advised):
        places = np.ma.masked_where(np.isnan(found.gates), np.searchsorted(advised, found.gates))
        axes.pcolormesh(x, y, places, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(advised) - 0.5)
    hatching: dict = {"hatch": "///", "facecolor": "none", "edgecolor": theme.muted, "linewidth": 0}
    axes.pcolor(x, y, np.ma.masked_where(~found.unprecedented, found.unprecedented), **hatching)
    dots: tuple[tuple[pd.DataFrame, dict], ...] = (
        (
            found.past[found.past.gates == 0],
            {"marker": ".", "ms": 2.5, "color": theme.muted, "label": "Past day, shut"},
        ),
        (
            found.past[found.past.gates > 0],
            {"marker": "^", "ms": 4, "color": theme.ink, "mec": theme.surface, "mew": 0.3, "label": "Past day, open"},
        ),
    )
    for cases, style in dots:
        some = cases.iloc[:: len(cases) // _MOST_DOTS + 1]
        axes.plot(shown_water(some[found.water]), units.shown_level(some.level), ls="none", **style)
    today = shown_water(found.today[0]), units.shown_level(found.today[1])
    axes.plot(*today, "*", ms=16, color=theme.series[1], mec=theme.ink, label="This day", clip_on=False)
    draw_stages(axes, theme, settings)
    water = f"Rain that day ({units.rain_unit})" if found.water == "rain" else "Inflow that day (m³/s)"
    axes.set(xlabel=water, xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
    axes.set_title(
        f"Scenario: each level and {found.water}, with the same rise ({units.rise(found.rise)})",
        loc="left",
        color=theme.muted,
    )
    axes.grid(False)
    keys = [
        Patch(fc=colour, ec=theme.muted, lw=0.5, label=gates_text(n))
        for n, colour in zip(advised, colours, strict=True)
    ]
    keys += [Patch(label="No precedent", **hatching), *axes.get_legend_handles_labels()[0]]  # type: ignore[list-item]
    figure.legend(handles=keys, loc="outside right upper")
