"""Advise on a day, or on every day."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from damcbr.app.choices import DEFAULT_INDEX, DEFAULT_MODEL
from damcbr.app.opening import Dam
from damcbr.dam import explain
from damcbr.dam.advice import Advice
from damcbr.dam.adviser import Progress

_DAYS_UNTIL_OLD = 2


def advise(
    dam: Dam,
    day: date | None = None,
    model: str = DEFAULT_MODEL,
    index: str = DEFAULT_INDEX,
    changes: Mapping[str, float] | None = None,
) -> Advice:
    """For the last day by default. `changes` asks what the advice would be with other readings."""
    return explain.advise(dam.adviser(model, index), day or dam.record.last_day, changes)


def age_notice(dam: Dam, day: date) -> str | None:
    """A warning if this is the last day with readings, and it is not today or yesterday."""
    age = (date.today() - day).days
    if dam.simulated or day != dam.record.last_day or age < _DAYS_UNTIL_OLD:
        return None
    return f"Old readings: the latest are {age:,} days old. This is not advice for today."


def backtest(
    dam: Dam, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX, progress: Progress | None = None
) -> pd.DataFrame:
    """What `advise` gives for each day with readings."""
    days = dam.record.days
    at = days.index.get_indexer(dam.record.readings.days.index)
    judgement = dam.adviser(model, index).judge(at, progress=progress)
    shares = np.where(judgement.poll.cases[:, :1] < 0, np.nan, judgement.shares.round(12))
    table = {"date": days.index[at], "actual": days.gates.to_numpy()[at], "recommended": judgement.revision.gates}
    table |= {f"p_{gates}": column for gates, column in enumerate(shares.T)}
    return pd.DataFrame(table).astype({"actual": "Int64", "recommended": "Int64"})
