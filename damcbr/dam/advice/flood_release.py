"""When a flood release may end. The vote counts from the release held, so it would go on and empty the pool."""

import numpy as np

from damcbr.dam.advice.least_release import OUTLOOK_DAYS, FreeOutflow
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.projection import Water

_ORDINARY_DAYS = 14  # the least outflow in so many days is the one to go back to
_EXPLAINED, _EXPLAINED_BY_FORECAST = (0.25, 1.5), (0.05, 5.0)  # a risk, and a multiple of the release for that risk
_DAYS_TO_DOUBLE_THE_ROOM = 2
_DEEPEST_CUT = 3  # times, in a day


def most_gates_at(windows: Columns, at: np.ndarray, level: np.ndarray) -> np.ndarray:
    """The most gates that were ever open at this level or below, before the last two weeks; NaN if that is no limit."""
    counts = np.unique(windows["gates"][windows["gates"] > 0])
    levels_when_open = np.where(windows["gates"] >= counts[:, None], windows["level"], np.nan)
    lowest = np.fmin.accumulate(levels_when_open, axis=1)[:, np.maximum(at - _ORDINARY_DAYS, 0)]
    most = np.where(lowest <= level, counts[:, None], 0).max(axis=0, initial=0)
    return np.where((lowest > level).any(axis=0) & (at > 0), most, np.nan)


def ordinary_gates(
    water: Water, windows: Columns, at: np.ndarray, held: np.ndarray, danger: float, risks: np.ndarray
) -> np.ndarray:
    """The fewest gates of the last two weeks, where one gate fewer than those held was too few yesterday; else NaN."""
    is_needed = np.zeros(len(at), bool)
    (places,) = np.nonzero((held > 0) & (at > 0))
    pairs, again = np.unique(np.c_[at[places] - 1, held[places]].astype(int), axis=0, return_inverse=True)
    rows, gates = pairs.T
    too_few = np.zeros(len(rows), bool)
    for yesterday in water.ensembles(rows, OUTLOOK_DAYS, level=windows["level"][rows]):
        if yesterday.physics.gates_effect_known:
            chances = yesterday.route(gates=gates[yesterday.places, None] - 1).chance_of_passing(danger)
            too_few[yesterday.places] = (chances > risks).any(axis=-1)
    is_needed[places] = too_few[again.ravel()]
    return np.where(is_needed, np.fmin.reduce(windows["held"][_lately(at)], axis=1), np.nan)


def ordinary_outflow(
    water: Water, windows: Columns, at: np.ndarray, held: np.ndarray, danger: float, *, by_forecast: bool
) -> np.ndarray:
    """The ordinary outflow where the one held is a flood release; else NaN.

    The record does not say why an outflow was raised. It is taken for a flood release if the danger level explains it.
    That rests on earlier days alone, so that more water today never lowers the advice. With `by_forecast`, their
    advice may have rested on forecasts that were not kept, and so have asked for far more.
    """
    risk, times = _EXPLAINED_BY_FORECAST if by_forecast else _EXPLAINED
    rows, again = np.unique(at, return_inverse=True)
    lately = _lately(rows)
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
    ordinary = np.fmax(least_so_far[again, -1], held / _DEEPEST_CUT)
    return np.where((at > 0) & (held <= explained[again]), ordinary, np.nan)


def _lately(rows: np.ndarray) -> np.ndarray:
    return np.maximum(rows[:, None] + np.arange(1 - _ORDINARY_DAYS, 1), 0)
