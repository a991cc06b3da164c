"""The projection walked forward through the record, and how well it did."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.dam.arrays import otherwise
from damcbr.dam.projection.forecasts import Forecast
from damcbr.dam.projection.period import Period
from damcbr.dam.projection.series import following, from_today, zero_where_not_kept
from damcbr.dam.projection.water import Water
from damcbr.dam.reservoir.hydraulics import Hydraulics

_LEADS = 3
_WARM_UP = pd.Timedelta(days=365)


@dataclass(frozen=True)
class LevelSkill:
    """Three days ahead, after the first year. A figure is None where it is undefined."""

    error_ratio: float | None  # mean error over that of "the level stays"
    coverage: float | None  # the share of outcomes inside the band
    days: int


def backtest_levels(
    days: pd.DataFrame, hydraulics: Hydraulics | None = None, progress: Callable[[float], None] | None = None
) -> pd.DataFrame:
    """The outlook of each date for 1 to 3 days later, given the rain and the releases that followed.

    A row needs the date's level, and the rain and releases up to its lead, unless the dam does not record them.
    """
    projected = np.full((3, len(days), _LEADS), np.nan)
    if len(days):
        water = Water(days, hydraulics, by_gates=True)
        rain = following(zero_where_not_kept(water.series.rain), _LEADS)
        gates = following(zero_where_not_kept(water.series.gates), _LEADS)
        measured = np.flatnonzero(np.isfinite(water.series.level))
        for period, places in water.periods(measured):
            rows = measured[places]
            projected[:, rows] = _given_what_followed(period, rows, rain[rows], gates[rows])
            if progress:
                progress((places[-1] + 1) / len(measured))
    row, lead = np.nonzero(np.isfinite(projected[0]))
    level, low, high = projected[:, row, lead]
    return pd.DataFrame(
        {"date": days.index[row], "lead": lead + 1, "level": level, "level_low": low, "level_high": high}
    )


def _given_what_followed(period: Period, rows: np.ndarray, rain: np.ndarray, gates: np.ndarray) -> np.ndarray:
    balance, own, storm = period.balance, rows - period.first, Forecast(otherwise(rain, 0.0), certain=True)
    decided = balance.releases.decided
    followed = np.array([from_today(values, _LEADS)[own].T for values in (decided.gates, decided.outflow)])
    ensemble = period.ensemble(rows, rows, balance.state[own], storm, _LEADS, decided=True, releases=followed)
    if period.physics.balanced:
        needed = following(balance.releases.since_last.outflow, _LEADS)[own]
        outlook = ensemble.route(outflow=needed)
    else:
        needed, outlook = gates, ensemble.route()
    return np.where(np.isnan((rain + needed).cumsum(axis=1)), np.nan, [outlook.level, outlook.low, outlook.high])


def score_levels(days: pd.DataFrame, backtest: pd.DataFrame) -> LevelSkill:
    if backtest.empty:
        return LevelSkill(None, None, 0)
    levels = pd.DataFrame({"today": days["level"], "outcome": days["level"].shift(-_LEADS)})
    scored = backtest[(backtest["lead"] == _LEADS) & (backtest["date"] >= days.index[0] + _WARM_UP)]
    scored = scored.join(levels, on="date").dropna()
    if scored.empty:
        return LevelSkill(None, None, 0)
    outcome = scored["outcome"]
    error, error_of_staying = (outcome - scored["level"]).abs().sum(), (outcome - scored["today"]).abs().sum()
    coverage = outcome.between(scored["level_low"], scored["level_high"]).mean()
    return LevelSkill(float(error / error_of_staying) if error_of_staying else None, float(coverage), len(scored))
