"""The case-based cycle for one dam, model and index. One day's advice is a batch of one, so it equals the backtest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from damcbr.cbr import DEFAULT_INDEX, INDEX_NAMES
from damcbr.dam.advice.alarm import alarm_level
from damcbr.dam.advice.cases import releases_by_flow, windows_of, with_held
from damcbr.dam.advice.columns import columns_of, rows_of
from damcbr.dam.advice.holding import Holding
from damcbr.dam.advice.inputs import Now, WaterNeeds
from damcbr.dam.advice.models import DEFAULT_MODEL, make_model
from damcbr.dam.advice.models.base import Fit
from damcbr.dam.advice.retrieve import CaseBase, Neighbours, fitted_on, next_fit
from damcbr.dam.advice.reuse import Tally, Vote
from damcbr.dam.advice.revise import Reviser, Revision
from damcbr.dam.advice.watch import Threshold, calibrate
from damcbr.dam.projection import FlowTiming, Forecast
from damcbr.dam.projection.series import otherwise
from damcbr.dam.record import Record
from damcbr.errors import InputError

Progress = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Judgement:
    """The advice for a batch of days, one row a day."""

    targets: pd.DataFrame
    vote: Vote
    revision: Revision
    holding: Holding
    worth_now: np.ndarray  # the release now, with gates counted by what they pass


class Adviser:
    def __init__(self, record: Record, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> None:
        if index not in INDEX_NAMES:
            raise InputError(f"There is no index {index!r}. Choose from {', '.join(INDEX_NAMES)}.")
        self.record, self.model_name, self.index_name = record, model, index
        self.by_flow = releases_by_flow(record)
        self.model = make_model(model, record.settings, self.by_flow)
        flows_are_means = self.by_flow and record.water.physics().timing.flows == FlowTiming.MEAN
        self.windows = self.model.with_history(windows_of(record, flows_are_means))
        self.case_rows = np.flatnonzero(self.model.is_case(self.windows))
        self._days = days = columns_of(self.windows)
        self._cases = rows_of(days, self.case_rows)
        self.tally = Tally(self.model, days["gates"])
        self.reviser = Reviser(record, days, self.model, self.tally)
        self.fits: dict[int, Fit] = {}  # by the number of cases learned from; the same for every index
        self._latest: CaseBase | None = None
        self._thresholds: dict[int, Threshold | None] = {0: None}

    @cached_property
    def cases(self) -> pd.DataFrame:
        return self.windows.iloc[self.case_rows]

    def cases_before(self, at: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.case_rows, at)

    def known_counts(self, at: int) -> list[int]:
        return np.flatnonzero(self.tally.known(np.array([at]))).tolist()

    def case_base(self, learn_from: int) -> CaseBase:
        """The cases that come before the next fit, under the fit on the first `learn_from`."""
        if (base := self._latest) is None or base.learn_from != learn_from:
            cases = rows_of(self._cases, slice(next_fit(learn_from) - 1))
            self._latest = base = CaseBase(cases, learn_from, self.model, self.index_name, self.fits.get(learn_from))
            self.fits[learn_from] = base.fit
        return base

    def watch_threshold(self, learn_from: int) -> Threshold | None:
        if learn_from not in self._thresholds:
            self._thresholds[learn_from] = calibrate(self.case_base(learn_from), self.tally, self.case_rows)
        return self._thresholds[learn_from]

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
        days, before = columns_of(targets), self.cases_before(at)
        schedule, parts, watch_from = fitted_on(before), [], np.full(len(at), np.nan)
        points = np.unique(schedule[schedule > 0]).tolist()
        for done, point in enumerate(points):
            if progress:
                progress(done / len(points))
            rows = np.flatnonzero(schedule == point)
            parts.append((rows, self.case_base(point).retrieve(rows_of(days, rows), before[rows], k)))
            if threshold := self.watch_threshold(point):
                watch_from[rows] = threshold.share
        vote = self.tally.count(at, days, Neighbours.joined(len(at), parts))
        now, settings = now or Now(), self.record.settings
        holding = Holding(now.water or self.record.water, settings, self._days, self.by_flow, forecast, now)
        worth_now = otherwise(np.broadcast_to(now.release, len(at)), days["held"])
        if not np.isnan(now.outflow) and worth_now[0] > 0:
            as_set = holding.rating(at[0], days["level"][0]).gates(now.outflow)
            worth_now = otherwise(np.full(len(at), as_set), worth_now)
        if water is None:
            water = holding.needs(at, days, worth_now, alarm_level(settings, self.reviser.extremes, at))
        revision = self.reviser.revise(at, days, vote, before, watch_from, now, water)
        return Judgement(targets, vote, revision, holding, worth_now)
