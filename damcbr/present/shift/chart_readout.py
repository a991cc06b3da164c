"""What the hourly chart shows at each of its times, in words."""

import math
from datetime import datetime
from typing import Any

import pandas as pd

from damcbr.dam.advice.advice import Advice
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _


def readout_of(past: pd.DataFrame, ahead: pd.DataFrame, advice: Advice, units: Units) -> dict[datetime, str]:
    """A line for each reading and for each step of the schedule, by its time."""
    lines = {}
    for rows, line in ((past, "{when}: {values}"), (ahead, _("{when}, expected: {values}"))):
        for row in rows.itertuples():
            moment = pd.Timestamp(str(row.Index)).to_pydatetime()
            lines[moment] = line.format(when=when_text(moment, advice.date), values=_values(row, units))
    return lines


def _values(row: Any, units: Units) -> str:
    held = getattr(row, "held_level", row.level)
    parts = [
        (row.level, units.level(row.level)),
        (held if held != row.level else math.nan, _("{level} if nothing changes").format(level=units.level(held))),
        (row.inflow, _("inflow {flow}").format(flow=units.flow(row.inflow))),
        (row.outflow, _("outflow {flow}").format(flow=units.flow(row.outflow))),
        (row.rain, _("rain {rain}").format(rain=units.rain(row.rain))),
    ]
    return "; ".join(text for value, text in parts if not math.isnan(value))
