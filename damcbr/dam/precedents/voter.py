"""The vote of one dam, model and index. One day is a batch of one, so its vote equals the backtest's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from damcbr.cbr import DEFAULT_INDEX, INDEX_NAMES
from damcbr.dam.precedents.cases import windows_of
from damcbr.dam.precedents.columns import Columns, columns_of, rows_of
from damcbr.dam.precedents.models import DEFAULT_MODEL, make_model
from damcbr.dam.precedents.models.base import FittedModel
from damcbr.dam.precedents.retrieve import DailyCaseBase, Neighbours, fitted_on, next_fit
from damcbr.dam.precedents.reuse import Tally, Vote
from damcbr.dam.precedents.watch import Threshold, calibrate
from damcbr.dam.record import Record
from damcbr.dam.reservoir.hydraulics import FlowTiming
from damcbr.errors import InputError

Progress = Callable[[float], None]
_LATEST_READINGS = 14


@dataclass(frozen=True, eq=False)
class Ballot:
    """The vote on some days, one row a day."""

    at: np.ndarray  # their rows in the record
    days: Columns  # what was voted on
    vote: Vote
    cases: np.ndarray  # how many each could draw on
    watch_from: np.ndarray  # the share for more that raises the watch; NaN where there is no watch


class Voter:
    def __init__(self, record: Record, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> None:
        if index not in INDEX_NAMES:
            raise InputError(f"There is no index {index!r}. Choose from {', '.join(INDEX_NAMES)}.")
        self.record, self.model_name, self.index_name = record, model, index
        self.by_flow = record.by_flow
        self.model = make_model(model, record.settings, self.by_flow)
        # A day of timed flows is summed up from its own hours, so it holds its own release.
        is_daily = self.by_flow and record.history.is_timed.mean() <= 0.5
        self.flows_are_means = is_daily and record.water.physics().timing.flows == FlowTiming.MEAN
        self.windows = self.model.with_history(windows_of(record, self.flows_are_means))
        self.case_rows = np.flatnonzero(self.model.is_case(self.windows))
        self.days = days = columns_of(self.windows)
        self._cases = rows_of(days, self.case_rows)
        self.tally = Tally(self.model, days["gates"])
        self.fits: dict[int, FittedModel] = {}  # by the number of cases learned from; the same for every index
        self._latest: DailyCaseBase | None = None
        self._thresholds: dict[int, Threshold | None] = {0: None}

    @cached_property
    def cases(self) -> pd.DataFrame:
        return self.windows.iloc[self.case_rows]

    @cached_property
    def supplied(self) -> Columns:
        """For each of the model's readings, on how many of the latest days with a level before each day it was read."""
        has_level = ~np.isnan(self.days["level"])
        before = np.cumsum(has_level) - has_level
        counts = {name: np.append(0, np.cumsum(~np.isnan(self.days[name][has_level]))) for name in self.model.readings}
        return {name: each[before] - each[np.maximum(before - _LATEST_READINGS, 0)] for name, each in counts.items()}

    def learn_from(self, earlier: "Voter") -> None:
        """Take over the fits that another voter made from the same earlier days."""
        count = min(len(self.days["level"]), len(earlier.days["level"])) - 2  # its last days may have been unfinished
        if count > 0 and np.array_equal(self.windows.iloc[:count], earlier.windows.iloc[:count], equal_nan=True):
            shared = int(self.cases_before(np.array(count)))
            self.fits |= {cases: fit for cases, fit in earlier.fits.items() if cases <= shared}
            self._thresholds |= {cases: each for cases, each in earlier._thresholds.items() if cases <= shared}

    def cases_before(self, at: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.case_rows, at)

    def known_counts(self, at: int) -> list[int]:
        return np.flatnonzero(self.tally.known(np.array([at]))).tolist()

    def case_base(self, learn_from: int) -> DailyCaseBase:
        """The cases that come before the next fit, under the fit on the first `learn_from`."""
        if (base := self._latest) is None or base.learn_from != learn_from:
            cases = rows_of(self._cases, slice(next_fit(learn_from) - 1))
            self._latest = base = DailyCaseBase(
                cases, learn_from, self.model, self.index_name, self.fits.get(learn_from)
            )
            self.fits[learn_from] = base.fit
        return base

    def watch_threshold(self, learn_from: int) -> Threshold | None:
        if learn_from not in self._thresholds:
            self._thresholds[learn_from] = calibrate(self.case_base(learn_from), self.tally, self.case_rows)
        return self._thresholds[learn_from]

    def ballot(self, at: np.ndarray, days: Columns, k: int | None = None, progress: Progress | None = None) -> Ballot:
        """The vote on these `days`, each from the cases before its row `at` in the record."""
        before = self.cases_before(at)
        schedule, parts, watch_from = fitted_on(before), [], np.full(len(at), np.nan)
        points = np.unique(schedule[schedule > 0]).tolist()
        for done, point in enumerate(points):
            if progress:
                progress(done / len(points))
            rows = np.flatnonzero(schedule == point)
            parts.append((rows, self.case_base(point).retrieve(rows_of(days, rows), before[rows], k)))
            if threshold := self.watch_threshold(point):
                watch_from[rows] = threshold.share
        return Ballot(at, days, self.tally.count(at, days, Neighbours.joined(len(at), parts)), before, watch_from)
