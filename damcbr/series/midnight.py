"""One midnight is written in several ways. A reading that a project holds in one of them is not new in another."""

import numpy as np

from damcbr.telemetry.observations import DAY, NOTHING, Observations, TimeSeries


def at_held_midnights(incoming: Observations, held: Observations) -> Observations:
    """The incoming observations, with those of midnight at the time at which the project has them."""
    return {
        key: _aligned(series, held.get(key, NOTHING).times) if key.is_reading else series
        for key, series in incoming.items()
    }


def _aligned(series: TimeSeries, held: np.ndarray) -> TimeSeries:
    if not len(held):
        return series
    times, clock = series.times.copy(), series.times % DAY
    alone_on_its_day = np.diff(np.searchsorted(held, [times, times + DAY]), axis=0)[0] == 1
    # 24:00 is the next day's 00:00, and a date alone corrects a day whose only reading was stamped 00:00.
    for is_written_so, shift in ((clock == DAY - 1, 2), (clock == 1, -2), ((clock == 0) & alone_on_its_day, 1)):
        if not len(rows := np.flatnonzero(is_written_so)):
            continue
        own, twins = series.times[rows], series.times[rows] + shift
        times[rows[np.isin(twins, held) & ~np.isin(own, held) & ~np.isin(twins, series.times)]] += shift
    return TimeSeries(times, series.values)
