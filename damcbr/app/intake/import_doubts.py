"""Why a file may not belong in a project. Each doubt needs the operator's confirmation."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd

from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL, RAIN
from damcbr.telemetry.dates.zones import UNKNOWN_OFFSET, ClockSpan, offset_name
from damcbr.telemetry.limits import MAX_LEAD
from damcbr.telemetry.observations import NOTHING, Observations, SeriesKey

_FAR_METRES = 3.0  # no pool's levels count as strange within this of its own range
_YOUNG_PROJECT = 365  # levels; with fewer, the project has not seen the pool's range
_METRES_A_DAY, _MOST_METRES = 8.0, 50.0  # how far beyond a young project's range the pool may be
_LONGEST_GAP_INTO_THE_FUTURE = 31  # days
_UNIT_FACTORS = (25.4, 1 / 25.4, 10, 0.1)


def name_doubts(filed: str | None, known: Collection[str]) -> Iterator[Notice]:
    if filed and known and not any(_same_name(filed, other) for other in known):
        yield Notice(Code.OTHER_DAM, filed=filed, own=next(iter(known)))


def level_doubts(incoming: Observations, held: Observations, days: pd.DataFrame) -> Iterator[Notice]:
    """Levels far outside the project's range, or far from its own at the times that both have."""
    levels, recorded = incoming.get(SeriesKey(LEVEL.name), NOTHING), days.level.dropna()
    levels = levels[levels.values != 0]  # a dead sensor's, which the checks set aside
    if not len(levels) or recorded.empty:
        return
    low, high, middle = recorded.min(), recorded.max(), float(np.median(levels.values))
    slack = max(_FAR_METRES, (high - low) / 2)
    if len(recorded) < _YOUNG_PROJECT:
        days_apart = np.abs(recorded.index.to_numpy().astype("M8[D]").view(np.int64) - np.median(levels.days)).min()
        slack = max(slack, min(_METRES_A_DAY * max(days_apart, 1), _MOST_METRES))
    gaps = pd.Series(np.abs(held.get(SeriesKey(LEVEL.name), NOTHING).at(levels.times) - levels.values)).dropna()
    if not low - slack <= middle <= high + slack:
        yield Notice(Code.OTHER_LEVELS, middle=middle, low=low, high=np.fmax(high, days.peak_level.max()))
    elif gaps.median() > (high - low) / 10 + 0.2:
        yield Notice(Code.LEVELS_DIFFER, gap=gaps.median())


def rain_doubts(news: Observations, held: Observations) -> Iterator[Notice]:
    """Rain that may be the mean of the stations and not one of them, or the same rain in another unit."""
    gauges = {key: series for key, series in news.items() if key.quantity == RAIN.name and key.name}
    if [key.name for key in gauges] == [RAIN.name]:
        ((key, unnamed),) = gauges.items()
        stations = {
            other.name: held[other].days for other in sorted(held) if other.quantity == RAIN.name and other != key
        }
        beside = [name for name, days in stations.items() if name and np.isin(days, unnamed.days).any()]
        has_stood_beside = any(np.isin(stations[name], held.get(key, NOTHING).days).any() for name in beside)
        if len(beside) > 1 and not has_stood_beside:
            yield Notice(Code.UNNAMED_STATION, stations=tuple(beside))
    whole_dam = held.get(SeriesKey(RAIN.name), NOTHING)
    ratios = np.concatenate(
        [[], *(_ratios(each.values, held.get(key, whole_dam).at(each.times)) for key, each in gauges.items())]
    )
    if len(ratios) and np.isclose(ratios[:, None], _UNIT_FACTORS, rtol=0.01).any(axis=1).all():
        yield Notice(Code.OTHER_RAIN_UNIT, ratio=float(np.median(ratios)))


def date_doubts(incoming: pd.DatetimeIndex, merged: pd.DatetimeIndex) -> Iterator[Notice]:
    """A mistyped year would become the last day, and hide today behind it. So would a forecast under the readings."""
    tomorrow = pd.Timestamp(date.today() + timedelta(days=1))
    leaps = merged[1:][(merged[1:] - merged[:-1]).days > _LONGEST_GAP_INTO_THE_FUTURE]
    ahead = incoming[incoming > tomorrow]
    # Rows that all lie ahead, or run far ahead, rather show that this computer's clock is wrong.
    runs_on = 0 < len(ahead) < len(incoming) and (ahead[-1] - tomorrow).days <= MAX_LEAD
    for day in (ahead if runs_on else leaps[(leaps > tomorrow) & leaps.isin(incoming)])[:1]:
        yield Notice(Code.FUTURE_DATE, day=day.date())


def clock_doubts(incoming: Sequence[ClockSpan], held: Sequence[ClockSpan]) -> Iterator[Notice]:
    """Readings that the project may have already, at the times of another clock."""
    for old in (each for each in held if each.offset != UNKNOWN_OFFSET):
        if any(new.overlaps(old) and new.offset != old.offset for new in incoming):
            yield Notice(Code.OTHER_CLOCK, held=offset_name(old.offset))
            return


def _ratios(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    both_wet = (new > 0) & (old > 0)
    return new[both_wet] / old[both_wet]


def _same_name(one: str, other: str) -> bool:
    shorter, longer = sorted((set(name.casefold().split()) for name in (one, other)), key=len)
    return shorter <= longer
