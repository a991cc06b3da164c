"""The projection walked forward through the record, and how well it did."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from damcbr.dam.projection.fitting import fit_model, refit_days
from damcbr.dam.projection.history import History
from damcbr.dam.projection.hydraulics import Hydraulics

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
    """What `fit_projection` gives on each date for 1 to 3 days later, given the rain and gates that followed.

    A row needs the date's level, and the rain and gates up to its lead, unless the dam does not record them.
    """
    projected = np.full((3, len(days), _LEADS), np.nan)
    if len(days):
        history = History(days, hydraulics, _LEADS)
        for start, stop in pairwise([*refit_days(len(days)), len(days)]):
            rows = np.arange(start, stop)
            rain, gates = history.rain_after[rows], history.gates_after[rows]
            levels = fit_model(history, start).levels(history.state[rows], rain, gates)
            projected[:, rows] = np.where(np.isnan((rain + gates).cumsum(axis=1)), np.nan, levels)
            if progress:
                progress(stop / len(days))
    row, lead = np.nonzero(np.isfinite(projected[0]))
    level, low, high = projected[:, row, lead]
    return pd.DataFrame(
        {"date": days.index[row], "lead": lead + 1, "level": level, "level_low": low, "level_high": high}
    )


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
