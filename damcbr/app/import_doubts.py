"""Why a file may not belong in a project. Each doubt needs the operator's confirmation."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
import pandas as pd

from damcbr.dam.units import Units

_FAR_METRES = 3.0  # no pool's levels count as strange within this of its own range
_LONGEST_GAP_INTO_THE_FUTURE = 31  # days
_UNIT_FACTORS = (25.4, 1 / 25.4, 10, 0.1)


def name_doubts(filed: str | None, known: Collection[str]) -> list[str]:
    if not filed or not known or any(_same_name(filed, other) for other in known):
        return []
    return [f'The file is for the dam "{filed}", but the project is for "{next(iter(known))}".']


def level_doubts(incoming: pd.Series, held: pd.Series, units: Units) -> list[str]:
    """Levels far outside the project's range, or far from its own on the days that both have."""
    incoming, held = incoming.dropna(), held.dropna()
    if incoming.empty or held.empty:
        return []
    low, high, middle = held.min(), held.max(), incoming.median()
    slack = max(_FAR_METRES, (high - low) / 2)
    if not low - slack <= middle <= high + slack:
        own = f"{units.level(low)} to {units.level(high)}"
        return [f"The file's levels are near {units.level(middle)}, but the project's run from {own}."]
    gaps = (incoming - held).abs().dropna()
    if gaps.median() > (high - low) / 10 + 0.2:
        return [f"On the days that both have, the file's levels differ by {units.level(gaps.median())}."]
    return []


def rain_doubts(changed: pd.DataFrame, held: pd.DataFrame) -> list[str]:
    """Rain that would replace the mean of more stations, or that looks like the same rain in another unit."""
    held = held.reindex(changed.index)
    ratios = (changed.rain / held.rain)[
        (changed.rain > 0) & (held.rain > 0) & (changed.part_day != 1) & (held.part_day != 1)
    ]
    if (changed.rain.notna() & (changed.stations < held.stations)).any():
        return ["The file's rain is from fewer stations, and would replace the mean of all of them."]
    if len(ratios) and (np.isclose(ratios.to_numpy()[:, None], _UNIT_FACTORS, rtol=0.01).any(axis=1)).all():
        return [f"The file's rain is {ratios.median():.3g} times the project's on the same days. Check its unit."]
    return []


def date_doubts(incoming: pd.DatetimeIndex, merged: pd.DatetimeIndex) -> list[str]:
    """A mistyped year would become the last day, and hide today behind it."""
    tomorrow = pd.Timestamp(date.today() + timedelta(days=1))
    leaps = merged[1:][(merged[1:] - merged[:-1]).days > _LONGEST_GAP_INTO_THE_FUTURE]
    return [f"{day:%Y-%m-%d} is in the future." for day in leaps[(leaps > tomorrow) & leaps.isin(incoming)][:1]]


def _same_name(one: str, other: str) -> bool:
    shorter, longer = sorted((set(name.casefold().split()) for name in (one, other)), key=len)
    return shorter <= longer
