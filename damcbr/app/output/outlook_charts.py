"""The advice's chart: what came before its reading, and what lies ahead."""

from functools import partial

import numpy as np
import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.dam.advice.advice import Advice
from damcbr.dam.arrays import otherwise
from damcbr.dam.history.history import DAY, hours_of, moment_at
from damcbr.dam.history.rule_curve import curve_at
from damcbr.present.plots.drawing import Chart
from damcbr.present.plots.hours import draw_hours
from damcbr.present.plots.outlook import Marks, draw_outlook
from damcbr.present.shift.advice_tables import outlook_frame, schedule_frame
from damcbr.present.shift.chart_readout import readout_of
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import day_text
from damcbr.present.text.language import _

RECENT_DAYS = 11
USUAL_HOURS = 3 * DAY


def daily_chart(dam: DamState, advice: Advice) -> Chart:
    days = dam.record.days.loc[: pd.Timestamp(advice.date)].iloc[-RECENT_DAYS:]
    ahead = outlook_frame(advice).set_index("date")
    draw = partial(draw_outlook, days=days, ahead=ahead, marks=Marks.of(advice), settings=dam.settings)
    return Chart(_("The outlook from {day}").format(day=day_text(advice.date)), draw, dam.name, is_stack=True)


def hourly_chart(dam: DamState, advice: Advice, hours: float | None = None) -> Chart:
    """Half of the hours lie before the dam's last reading, and half after it."""
    assert advice.time is not None
    half = pd.Timedelta(hours=(hours or USUAL_HOURS) / 2)
    past, ahead = _rows_since(dam, hours_of(advice.time - half)), schedule_frame(advice).set_index("time")
    ahead = ahead.iloc[: int(np.searchsorted(ahead.index, advice.time + half)) + 1] if len(ahead) else ahead
    draw = partial(draw_hours, past=past, ahead=ahead, half=half, marks=Marks.of(advice), settings=dam.settings)
    title = _("The outlook from {day}").format(day=when_text(advice.time))
    return Chart(title, draw, dam.name, is_stack=True, readout=readout_of(past, ahead, advice, dam.units))


def _rows_since(dam: DamState, hours: float) -> pd.DataFrame:
    """The rows from these hours on, by time. A slip of the level is blank, and the rain is since the row before."""
    balance = dam.record.water.period().balance
    rows = np.flatnonzero(balance.history.hours >= hours)
    history = balance.history[rows]
    columns = {
        "span": balance.history.span[rows],
        "level": balance.level_in_hindsight[rows],
        "inflow": otherwise(history.inflow, balance.inflow[rows]),
        "outflow": balance.releases.after(rows).outflow,
        "rule_curve": curve_at(balance.history, rows, dam.settings),
    }
    columns |= {name: getattr(history, name) for name in ("rain", "gates", "downstream_level", "downstream_flow")}
    return pd.DataFrame(columns, pd.DatetimeIndex([moment_at(each) for each in history.hours]))
