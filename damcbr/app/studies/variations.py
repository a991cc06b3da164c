"""Change a day's readings, and see what the advice does."""

import math
from collections.abc import Mapping
from datetime import date

from damcbr.app.dam import Dam
from damcbr.dam.advice.variation import VariedDay
from damcbr.present.shift.advice import turn_line

_PRECISIONS = {"level": 0.01, "rain": 1.0, "inflow": 1.0}


def varied_day(dam: Dam, day: date, changes: Mapping[str, float]) -> VariedDay:
    return VariedDay(dam.adviser(), day, changes)


def turning_text(dam: Dam, varied: VariedDay) -> str:
    """The smallest change of level, and of rain or inflow, that would alter the advice."""
    return "\n".join(
        turn_line(name, varied.turn(name, _PRECISIONS[name]), dam.units, is_known=not math.isnan(varied.values[name]))
        for name in ("level", varied.water)
    )
