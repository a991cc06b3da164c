"""From format 2, which stored a level or gates read at 00:00 just as it did those with no time of day, to format 3.

Rain and flows of 00:00 always stood a millisecond later. Such a value gets its time back only on evidence.
"""

from collections import defaultdict
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from damcbr.quantities import LEVEL, QUANTITIES, Summary
from damcbr.series.merging import latest
from damcbr.store import log, observations
from damcbr.store.log import Entry, EntryKind
from damcbr.store.observations import Layer
from damcbr.store.schema import NEW_IN_FORMAT_3
from damcbr.telemetry.observations import DAY, HOUR, SeriesKey, TimeSeries, date_of

_SLOWEST_BEAT = 3 * HOUR
_NONE = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class _Evidence:
    """What one source shows. Each array holds midnights."""

    timed: np.ndarray  # it gave rain or a flow for 00:00
    untimed: np.ndarray  # it gave rain or a flow for the whole day
    is_one_row: bool


def migrate(db: Connection) -> None:
    """Within the caller's transaction."""
    for statement in NEW_IN_FORMAT_3:
        db.execute(statement)
    _time_midnights(db)


def _time_midnights(db: Connection) -> None:
    found = {
        key: _by_source(layers)
        for key, layers in observations.layers(db).items()
        if key.is_reading and not QUANTITIES[key.quantity].forecast_of
    }
    evidence, unclear = _evidence_of_sources(found), [_NONE]
    for key, layers in found.items():
        clocked = np.unique(np.concatenate([_clocked(layer.series.times) for layer in layers]))
        if QUANTITIES[key.quantity].summary is Summary.LAST:
            mended, left = _with_times(layers, clocked, evidence)
            unclear += [left] if key.quantity == LEVEL.name else []
        else:
            mended = _without_times(layers, clocked)
        for layer, series in zip(layers, mended, strict=True):
            if not np.array_equal(series.times, layer.series.times):
                observations.rewrite(db, key, layer._replace(series=series))
    days = np.unique(np.concatenate(unclear)) // DAY
    is_said = any(entry.kind is EntryKind.UPGRADED for entry in log.entries(db))  # as in a backup that is restored
    if len(days) and not is_said:
        summary = (
            "The old format did not say whether a level was read at 00:00 or had no time of day. It is kept with no "
            f"time on {len(days)} of the days from {date_of(days[0])} to {date_of(days[-1])}. "
            "If one was read at 00:00, type it again with that time."
        )
        log.append(db, Entry(EntryKind.UPGRADED, "damcbr", summary))


def _by_source(layers: list[Layer]) -> list[Layer]:
    """One layer for each source, in their order, in place of one for each block."""
    parts = defaultdict(list)
    for layer in layers:
        parts[layer[:-1]].append(layer.series)
    return [Layer(*source, latest(series)[0]) for source, series in sorted(parts.items())]


def _evidence_of_sources(found: dict[SeriesKey, list[Layer]]) -> dict[int, _Evidence]:
    sums: dict[int, list[np.ndarray]] = defaultdict(lambda: [_NONE])
    ends: dict[int, list[int]] = defaultdict(list)
    for key, layers in found.items():
        for layer in layers:
            ends[layer.source] += layer.series.times[[0, -1]].tolist()
            if QUANTITIES[key.quantity].summary is not Summary.LAST:
                sums[layer.source].append(layer.series.known().times)
    evidence = {}
    for source, extremes in ends.items():
        times = np.concatenate(sums[source])
        is_one_row = max(extremes) - min(extremes) <= 1
        evidence[source] = _Evidence(times[times % DAY == 1] - 1, times[times % DAY == 0], is_one_row)
    return evidence


def _with_times(
    layers: list[Layer], clocked: np.ndarray, evidence: dict[int, _Evidence]
) -> tuple[list[TimeSeries], np.ndarray]:
    """Each layer with its readings of 00:00 timed, and the midnights of which that stays unclear."""
    mended, timed, untimed, unclear = [], _NONE, _NONE, _NONE
    for layer in layers:
        series, shown = layer.series, evidence[layer.source]
        rows = np.flatnonzero(series.times % DAY == 0)
        midnights = series.times[rows]
        is_among_times, is_whole_day = _near(midnights, clocked), np.isin(midnights, shown.untimed)
        is_timed = _near(midnights, _clocked(series.times))
        if shown.is_one_row:  # what was new in a daily file that stamps its dates 00:00 is one row too
            is_timed |= np.isin(midnights, shown.timed) & (is_among_times | layer.is_typed)
            is_timed |= _keeps_the_beat(midnights, clocked)
        is_timed &= ~is_whole_day
        # A correction stays with the reading that it corrects.
        is_timed |= np.isin(midnights, timed) & (np.isnan(series.values[rows]) | layer.is_typed)
        times = series.times.copy()
        times[rows[is_timed]] += 1
        # A value for the whole day that the reading replaced stays replaced.
        replaced = np.intersect1d(midnights[is_timed], untimed)
        taken_back = TimeSeries(replaced, np.full(len(replaced), np.nan))
        mended.append(latest([taken_back, TimeSeries(times, series.values)])[0])
        if len(rows) and not layer.is_undone and not layer.is_declined:
            timed = np.union1d(np.setdiff1d(timed, midnights), midnights[is_timed])
            untimed = np.union1d(untimed, midnights[~is_timed])
            is_unclear = ~is_timed & ~is_whole_day & is_among_times & ~np.isnan(series.values[rows])
            unclear = np.union1d(np.setdiff1d(unclear, midnights), midnights[is_unclear])
    return mended, unclear


def _without_times(layers: list[Layer], clocked: np.ndarray) -> list[TimeSeries]:
    """Each layer with the rain or flows of a daily file that stamped its dates 00:00 as the whole day's."""
    filed = np.concatenate([_NONE, *(layer.series.times for layer in layers if not layer.is_typed)])
    midnights = np.unique(filed[filed % DAY == 1]) - 1
    is_taken = np.isin(midnights, np.concatenate([layer.series.times for layer in layers]))
    daily = midnights[~_near(midnights, clocked) & ~is_taken] + 1
    return [TimeSeries(each.series.times - np.isin(each.series.times, daily), each.series.values) for each in layers]


def _clocked(times: np.ndarray) -> np.ndarray:
    """Those with a time of day other than 00:00."""
    return times[times % DAY > 1]


def _near(midnights: np.ndarray, clocked: np.ndarray) -> np.ndarray:
    """Whether one of these times lies in the day before or after each midnight."""
    return np.searchsorted(clocked, midnights - DAY) < np.searchsorted(clocked, midnights + DAY)


def _keeps_the_beat(midnights: np.ndarray, clocked: np.ndarray) -> np.ndarray:
    """Whether each is just when a logger's next reading was due."""
    if len(clocked) < 2:
        return np.zeros(len(midnights), bool)
    last = (np.searchsorted(clocked, midnights) - 1).clip(1)
    gap = midnights - clocked[last]
    return (gap == clocked[last] - clocked[last - 1]) & (gap <= _SLOWEST_BEAT)
