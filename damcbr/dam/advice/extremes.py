"""For each day, the extremes of the days before it."""

import numpy as np
import pandas as pd

from damcbr.dam.record import Record

DAYS_OF_A_FLOOD = 14  # for so long, a new record is the flood at hand, and not yet experience
_SPIKE_STEPS, _SPIKE_METRES = 10, 1.0


class Extremes:
    """A doubtful reading sets no record. Nor does a lone spike, once the next reading has contradicted it."""

    def __init__(self, record: Record) -> None:
        days = record.days
        self.trusted = level = days.level.mask(record.doubtful("level"))
        steady = level.mask(_spikes(level))
        self.last_level, self.last_gates = (day_before(values.ffill().to_numpy()) for values in (level, days.gates))

        def extreme(pick: np.ufunc, judged: pd.Series, latest: pd.Series) -> np.ndarray:
            """The latest reading counts as it is: it has no next one to be judged by yet."""
            known = level.notna().to_numpy()
            values = np.full(len(level), np.nan)
            values[known] = pick(day_before(pick.accumulate(judged.to_numpy()[known])), latest.to_numpy()[known])
            return day_before(pd.Series(values).ffill().to_numpy())

        self.highest, self.lowest = extreme(np.fmax, steady, level), extreme(np.fmin, steady, level)
        self.fastest = extreme(np.fmax, steady.diff(), level.diff())
        self.highest_before_lately = pd.Series(self.highest).shift(DAYS_OF_A_FLOOD).to_numpy()
        self.wettest = day_before(np.fmax.accumulate(days.rain.mask(record.doubtful("rain")).to_numpy()))
        self.most_gates = day_before(day_before(np.fmax.accumulate(days.gates.to_numpy())))  # before yesterday


def day_before(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[np.nan], values])[:-1]


def _spikes(level: pd.Series) -> pd.Series:
    """Readings far above both their neighbours, or far below both, for this dam."""
    known = level.dropna()
    neighbours = known.shift(), known.shift(-1)
    beyond = np.fmax(known - np.fmax(*neighbours), np.fmin(*neighbours) - known)
    usual_step = known.diff().abs().clip(upper=_SPIKE_METRES).expanding().mean()
    return (beyond > np.fmax(_SPIKE_STEPS * usual_step, _SPIKE_METRES)).reindex(level.index, fill_value=False)
