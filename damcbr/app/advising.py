"""Advise on a day, or on every day."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from damcbr.app.choices import DEFAULT_INDEX, DEFAULT_MODEL
from damcbr.app.opening import Dam
from damcbr.dam.advice import explain
from damcbr.dam.advice.advice import Advice
from damcbr.dam.units import gates_text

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


def notices(dam: Dam, advice: Advice) -> list[str]:
    """What the advice itself cannot know: today's date, and the gates of its own day."""
    return [text for text in (_age_notice(dam, advice.date), _already_open_notice(dam, advice)) if text]


def _age_notice(dam: Dam, day: date) -> str | None:
    """A warning on the last day, unless the latest level is today's or yesterday's."""
    latest = dam.record.days.level.last_valid_index()
    if dam.simulated or day != dam.record.last_day or latest is None:
        return None
    age = (date.today() - latest.date()).days
    if age <= -_DAYS_UNTIL_OLD:
        return "The latest readings are dated in the future. This is not advice for today."
    return (
        f"Old readings: the latest level is {age:,} days old. This is not advice for today."
        if age >= _DAYS_UNTIL_OLD
        else None
    )


def _already_open_notice(dam: Dam, advice: Advice) -> str | None:
    """The advice never sees the day's own gates. In a flood, it must not be taken as a call to close some."""
    gates = dam.record.days.gates.iloc[dam.record.position(advice.date)]
    if advice.own_procedure and advice.gates is not None and gates > advice.gates and not advice.rise <= 0:
        return f"{gates_text(gates)} open already. The advice starts from yesterday's, and is no reason to close any."
    return None


def backtest(dam: Dam, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> pd.DataFrame:
    """What `advise` gives for each day with readings."""
    days = dam.record.days
    at = days.index.get_indexer(dam.record.readings.days.index)
    judgement = dam.adviser(model, index).judge(at)
    shares = np.where(judgement.neighbours.cases[:, :1] < 0, np.nan, judgement.shares.round(12))
    table = {"date": days.index[at], "actual": days.gates.to_numpy()[at], "recommended": judgement.revision.gates}
    table |= {f"p_{gates}": column for gates, column in enumerate(shares.T)}
    return pd.DataFrame(table).astype({"actual": "Int64", "recommended": "Int64"})
