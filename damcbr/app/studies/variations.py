"""Change a day's readings, and see what the advice does."""

import math
from collections.abc import Mapping
from datetime import date, datetime

from damcbr.app.dam import Dam
from damcbr.app.shift.advice import as_at, is_read_by_the_hour
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.history.history import moment_at
from damcbr.present.shift.advice import turn_line

_PRECISIONS = {"level": 0.01, "rain": 1.0, "inflow": 1.0}


def moment_to_vary(dam: Dam, shown: date | None) -> date | None:
    """What Today shows, with None for now. At a dam that is not read by the hour, now is the last day's morning."""
    record = dam.present.record
    return (
        shown if shown or is_read_by_the_hour(record.history, moment_at(record.history.hours[-1])) else record.last_day
    )


def varied_day(dam: Dam, when: date | None, changes: Mapping[str, float]) -> VariedDay:
    if isinstance(when, datetime):
        return VariedDay(as_at(dam, when).adviser(), None, changes)
    return VariedDay((dam if when else dam.present).adviser(), when, changes)


def turning_text(dam: Dam, varied: VariedDay) -> str:
    """The smallest change of level, and of rain or inflow, that would alter the advice."""
    return "\n".join(
        turn_line(name, varied.turn(name, _PRECISIONS[name]), dam.units, is_known=not math.isnan(varied.values[name]))
        for name in ("level", varied.water)
    )
