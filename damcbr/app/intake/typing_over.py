"""Which values in force a typed value would replace."""

import math
from collections.abc import Iterator
from datetime import date
from sqlite3 import Connection

import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import QUANTITIES, Summary
from damcbr.series.difference import naming
from damcbr.store import days
from damcbr.store.history import Given
from damcbr.telemetry.observations import DAY, SeriesKey

Typed = dict[tuple[SeriesKey, int], float]  # by series and time; NaN takes a value back


def replaced(db: Connection, day: date, typed: Typed, held: list[Given], *, whole_day: bool) -> Iterator[Notice]:
    """`held` is what is in force on that day. A new reading at a new time replaces nothing."""
    at_times = {(given.key, given.time): given.value for given in held}
    of_day = days.current(db).table.reindex([pd.Timestamp(day)]).iloc[0]
    for (key, time), new in typed.items():
        old = at_times.get((key, time), math.nan)
        if whole_day and key.name:  # a gate's value for the day is its last
            old = next((at_times[at] for at in sorted(at_times, reverse=True) if at[0] == key), math.nan)
        elif whole_day or (math.isnan(old) and _stands_in_for_the_day(key, held)):
            old = of_day[key.quantity]
        if not math.isnan(old) and not math.isclose(old, new, abs_tol=1e-6):
            yield Notice(Code.TYPED_OVER, **naming(key, time), old=old, new=new)


def _stands_in_for_the_day(key: SeriesKey, held: list[Given]) -> bool:
    """Whether the dam's value at a new time would put its stations, or the whole day's total, out of use."""
    if key.name:
        return False
    of_quantity = [given for given in held if given.key.quantity == key.quantity and given.key.is_reading]
    own = [given.time for given in of_quantity if given.key == key]
    if own:
        return QUANTITIES[key.quantity].summary is Summary.TOTAL and all(time % DAY == 0 for time in own)
    return bool(of_quantity)
