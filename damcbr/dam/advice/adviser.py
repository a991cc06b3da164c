"""The case-based cycle for one dam, model and index. One day's advice is a batch of one, so it equals the backtest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice.alarm import alarm_level
from damcbr.dam.advice.holding import Holding
from damcbr.dam.advice.inputs import Now, WaterNeeds
from damcbr.dam.advice.revise import Reviser, Revision
from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.cases import with_held
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.dam.precedents.reuse import Vote
from damcbr.dam.precedents.voter import Ballot, Voter
from damcbr.dam.projection import Forecast
from damcbr.dam.record import Record

Progress = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Judgement:
    """The advice for a batch of days, one row a day."""

    targets: pd.DataFrame
    ballot: Ballot
    vote: Vote
    revision: Revision
    holding: Holding
    worth_now: np.ndarray  # the release now, with gates counted by what they pass


class Adviser(Voter):
    def __init__(self, record: Record, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> None:
        super().__init__(record, model, index)
        self.reviser = Reviser(record, self.days, self.model, self.tally)

    def judge(
        self,
        at: np.ndarray,
        targets: pd.DataFrame | None = None,
        k: int | None = None,
        progress: Progress | None = None,
        *,
        now: Now | None = None,
        forecast: Forecast | None = None,
        water: WaterNeeds | None = None,
    ) -> Judgement:
        """Advise on these rows of the record, or on other `targets` in their place, from earlier days only.

        With no `forecast` the kept ones count. `water` stands in for what the water balance would say.
        """
        targets = self.windows.iloc[at] if targets is None else targets
        if now is not None:
            targets = with_held(targets, now.at_reading)
        ballot = self.ballot(at, days := columns_of(targets), k, progress)
        vote = ballot.vote
        now, settings = now or Now(), self.record.settings
        holding = Holding(now.water or self.record.water, settings, self.days, self.by_flow, forecast, now)
        worth_now = otherwise(np.broadcast_to(now.release, len(at)), days["held"])
        if not np.isnan(now.outflow) and worth_now[0] > 0:
            as_set = holding.rating(at[0], days["level"][0]).gates(now.outflow)
            worth_now = otherwise(np.full(len(at), as_set), worth_now)
        if water is None:
            water = holding.needs(at, days, worth_now, alarm_level(settings, self.reviser.extremes, at))
        revision = self.reviser.revise(at, days, vote, ballot.cases, ballot.watch_from, now, water)
        return Judgement(targets, ballot, vote, revision, holding, worth_now)
