"""The outlook walked forward through the record, and how well it did."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.dam.advice.outlook import OUTLOOK_DAYS, futures_of, routed, unbalanced_outlook
from damcbr.dam.arrays import otherwise
from damcbr.dam.history.balance import Balance
from damcbr.dam.history.history import DAY, History
from damcbr.dam.history.state import Seen, estimate
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.integral import Integral
from damcbr.dam.inflow.leads import lead_edges, with_now
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.record import Record
from damcbr.dam.water import Period

_LEADS = 3  # days
_WARM_UP = pd.Timedelta(days=365)
_COVERED = 0.8  # the share of a day for which its rain or its outflow must be known


@dataclass(frozen=True)
class LevelSkill:
    """Three days ahead, after the first year. A figure is None where it is undefined."""

    error_ratio: float | None  # mean error over that of "the level stays"
    coverage: float | None  # the share of outcomes inside the band
    days: int


def backtest_levels(record: Record, progress: Progress | None = None) -> pd.DataFrame:
    """The outlook from each day's last reading for 1 to 3 days later, given the rain and the releases that followed.

    A row needs its level, and the rain and releases up to its lead, unless the dam does not record them.
    """
    history = record.history
    rows = np.unique(record.last_rows(np.arange(len(record.days))))
    rows = rows[np.isfinite(history.level[rows])]
    bands, rain = np.full((3, len(rows), _LEADS), np.nan), _as_it_fell(history)
    for period, places in record.water.periods(rows):
        for is_timed in np.unique(history.is_timed[rows[places]]):
            alike = places[history.is_timed[rows[places]] == is_timed]
            bands[:, alike] = _given_what_followed(record, period, rows[alike], rain)
        if progress:
            progress((places[-1] + 1) / len(rows))
    place, lead = np.nonzero(np.isfinite(bands[0]))
    days = record.days.index[(history.hours[rows[place]] // DAY - history.hours[0] // DAY).astype(int)]
    level, low, high = bands[:, place, lead]
    return pd.DataFrame({"date": days, "lead": lead + 1, "level": level, "level_low": low, "level_high": high})


def score_levels(days: pd.DataFrame, backtest: pd.DataFrame) -> LevelSkill:
    levels = pd.DataFrame({"today": days["level"], "outcome": days["level"].shift(-_LEADS)})
    scored = backtest[(backtest["lead"] == _LEADS) & (backtest["date"] >= days.index[0] + _WARM_UP)]
    scored = scored.join(levels, on="date").dropna()
    if scored.empty:
        return LevelSkill(None, None, 0)
    outcome = scored["outcome"]
    error, error_of_staying = (outcome - scored["level"]).abs().sum(), (outcome - scored["today"]).abs().sum()
    coverage = outcome.between(scored["level_low"], scored["level_high"]).mean()
    return LevelSkill(float(error / error_of_staying) if error_of_staying else None, float(coverage), len(scored))


def _as_it_fell(history: History) -> Forecasts:
    """The record's own rain, as a forecast that is certain."""
    ends = history.hours
    table = pd.DataFrame({"start": np.append(ends[0] - DAY, ends[:-1]), "end": ends, "value": history.rain})
    return Forecasts(table.assign(issued=-np.inf, quantity="rain", member=0), certain=True)


def _given_what_followed(record: Record, period: Period, rows: np.ndarray, rain: Forecasts) -> np.ndarray:
    """The middle, the low and the high level, as (3, row, day)."""
    history, moves, physics = record.history, record.water.moves, period.physics
    state = estimate(period.balance, rows - period.first, Seen.READING)
    edges, days = lead_edges(1 if state.is_timed[0] else DAY, OUTLOOK_DAYS * DAY), DAY * np.arange(1, _LEADS + 1)
    later = history[period.first : history.row_at(state.hours[-1] + edges[-1]) + 2]
    has_rain = np.isfinite(later.rain).any()
    is_known = np.isfinite(_means(later, later.rain, state.hours, days)) | ~has_rain
    if physics.balanced:
        released = Balance(later, moves[moves.hours >= later.hours[0]], physics).outflow
        outflows = otherwise(_means(later, released, state.hours, edges), 0.0)
        is_known &= np.isfinite(_means(later, released, state.hours, days))
        inflow = futures_of(period, state, edges, rain, state.hours).inflow
        outlook = routed(physics, state.reckoned_level, inflow, edges, outflows[..., None])
    else:
        gates = history.gates[history.row_at(state.hours[:, None] + DAY * np.arange(1, OUTLOOK_DAYS + 1))]
        outlook = unbalanced_outlook(period, state, edges, rain, state.hours, gates)
    outlook = outlook.by_day()
    bands = np.array([outlook.level, outlook.low, outlook.high])[..., :_LEADS]
    return np.where(np.logical_and.accumulate(is_known, axis=1), bands, np.nan)


def _means(history: History, values: np.ndarray, starts: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The mean of the rows' values in each interval after each start; NaN if too little of it is known."""
    total, covered = Integral(history.hours, values[1:]).sums(starts[:, None] + with_now(edges))
    return total / np.where(covered >= _COVERED * np.diff(with_now(edges)), covered, np.nan)
