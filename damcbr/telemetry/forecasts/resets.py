"""Forecast rain that is accumulated and starts again every few hours, as GFS gives it."""

from dataclasses import dataclass

import pandas as pd

from damcbr.telemetry.observations import HOUR

NOISE = 0.11  # mm by which a packed or rounded total may fall
PERIODS = (24, 12, 6, 3)  # hours
_TOO_MANY_FOR_CHANCE = 3


@dataclass(frozen=True, eq=False)
class Cycle:
    """One way to read the values as totals that are reset."""

    hours: float
    amounts: pd.Series
    climbs: int  # how often a wet total held or rose between its resets
    unseen: int  # how often it did so across one, so that the reset does not show


def cycles_that_fit(rows: pd.DataFrame, runs: pd.Series, periods: tuple[float, ...]) -> list[Cycle]:
    """Those under which a total falls only where it is reset, the longest first. No value may be blank."""
    rises = rows.value.groupby(runs).diff()
    is_fall, is_climb = rises < -NOISE, (rises >= -NOISE) & (rows.value - rises > 0)
    # Resets count from the issue, or keep to the clock: midnight, or the hour that a fall shows.
    origins = [rows.issued, 0, *rows.end.shift()[is_fall].iloc[:1]]
    cycles = []
    for hours in periods:
        for origin in origins:
            is_first = ((rows.end - origin - 1) // round(hours * HOUR)).groupby(runs).diff() != 0
            if not (is_fall & ~is_first).any():
                totals = rows.value.groupby(is_first.cumsum()).cummax()
                amounts = totals.diff().mask(is_first, totals).round(6)
                cycles.append(Cycle(hours, amounts, (is_climb & ~is_first).sum(), (is_climb & is_first).sum()))
                break
    return cycles


def settled(cycles: list[Cycle]) -> Cycle | None:
    """The longest, if each shorter one gives the same rain, or needs too many resets that do not show."""
    rivals = (each for each in cycles[1:] if not each.amounts.equals(cycles[0].amounts))
    is_clear = all(each.unseen - cycles[0].unseen >= _TOO_MANY_FOR_CHANCE for each in rivals)
    return cycles[0] if cycles and is_clear else None
