"""When a flood release may end, at a dam with no gates.

A vote in m³/s counts from the outflow held, so it would go on with a flood release and empty the pool. The record does
not say why an outflow was raised. It is taken for a flood release if the danger level can explain it.
"""

import numpy as np

from damcbr.dam.advice.columns import Columns
from damcbr.dam.advice.least_release import OUTLOOK_DAYS, FreeOutflow
from damcbr.dam.projection import Water

_ORDINARY_DAYS = 14  # the least outflow in so many days is the one to go back to
_EXPLAINED, _EXPLAINED_BY_FORECAST = (0.25, 1.5), (0.05, 5.0)  # a risk, and a multiple of the release for that risk
_DAYS_TO_DOUBLE_THE_ROOM = 3


def after_a_flood_release(
    water: Water, windows: Columns, at: np.ndarray, held: np.ndarray, danger: float, *, by_forecast: bool
) -> np.ndarray:
    """The ordinary outflow where the one held is a flood release; else NaN.

    It rests on earlier days alone, so that more water today never lowers the advice. With `by_forecast`, their advice
    may have rested on forecasts that were not kept, and so have asked for far more than the record explains.
    """
    risk, times = _EXPLAINED_BY_FORECAST if by_forecast else _EXPLAINED
    rows, again = np.unique(at, return_inverse=True)
    lately = np.maximum(rows[:, None] + np.arange(1 - _ORDINARY_DAYS, 1), 0)
    outflows = windows["held"][lately]
    least_so_far = np.fmin.accumulate(outflows, axis=1)
    explained = np.zeros(len(rows))
    for yesterday in water.ensembles(lately[:, -2], OUTLOOK_DAYS):
        if not yesterday.physics.balanced:
            continue
        places = yesterday.places
        explained[places] = times * FreeOutflow(yesterday, danger).holding(np.full(OUTLOOK_DAYS, risk), np.inf)
        if by_forecast:
            room = yesterday.physics.balanced_pool().room(windows["level"][lately[places, :-1]], danger)
            raised = (outflows - least_so_far)[places, 1:]
            explained[places[(_DAYS_TO_DOUBLE_THE_ROOM * raised > room.clip(min=0)).any(axis=1)]] = np.inf
    return np.where((at > 0) & (held <= explained[again]), least_so_far[again, -1], np.nan)
