"""The case-based cycle for one dam, model and index. One day's advice is a batch of one, so it equals the backtest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.cbr import DEFAULT_INDEX, INDEX_NAMES
from damcbr.cbr.votes import shares_of
from damcbr.dam.advice.cases import windows_of
from damcbr.dam.advice.models import DEFAULT_MODEL, make_model
from damcbr.dam.advice.models.base import Fit
from damcbr.dam.advice.retrieve import CaseBase, Neighbours, fitted_on
from damcbr.dam.advice.revise import Reviser, Revision
from damcbr.dam.record import Record
from damcbr.errors import InputError

Progress = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Judgement:
    """The advice for a batch of days, one row a day."""

    targets: pd.DataFrame
    neighbours: Neighbours  # its votes are known settings
    shares: np.ndarray  # column n is the share for n gates
    voted: np.ndarray
    revision: Revision

    @property
    def share_for_more(self) -> np.ndarray:
        """The share for more gates than yesterday; NaN where those are unknown."""
        before = self.targets.gates_before.to_numpy()
        more = (self.shares * (np.arange(self.shares.shape[1]) > before[:, None])).sum(axis=1)
        return np.where(np.isnan(before), np.nan, more)


class Adviser:
    def __init__(self, record: Record, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> None:
        if index not in INDEX_NAMES:
            raise InputError(f"There is no index {index!r}. Choose from {', '.join(INDEX_NAMES)}.")
        self.record, self.model_name, self.index_name = record, model, index
        self.model = make_model(model, record.settings)
        self.windows = self.model.with_history(windows_of(record))
        self.case_rows = np.flatnonzero(self.model.is_case(self.windows))
        self.cases = self.windows.iloc[self.case_rows]
        self.reviser = Reviser(record, self.windows)
        self.fits: dict[int, Fit] = {}  # by the number of cases learned from; the same for every index
        self._latest: CaseBase | None = None
        self._first_known = self._days_counts_became_known()

    def cases_before(self, at: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.case_rows, at)

    def case_base(self, learn_from: int, size: int | None = None) -> CaseBase:
        """The cases under the fit on the first `learn_from`: `size` of them, or all that come before the next fit."""
        if size is not None:
            base = CaseBase(self.cases.iloc[:size], learn_from, self.model, self.index_name, self.fits.get(learn_from))
            self.fits[learn_from] = base.fit
            return base
        if (latest := self._latest) is None or latest.learn_from != learn_from:
            until = np.searchsorted(fitted_on(np.arange(len(self.cases) + 1)), learn_from, side="right") - 1
            self._latest = latest = self.case_base(learn_from, int(until))
        return latest

    def judge(
        self,
        at: np.ndarray,
        targets: pd.DataFrame | None = None,
        k: int | None = None,
        progress: Progress | None = None,
    ) -> Judgement:
        """Advise on these rows of the record, or on other `targets` in their place, from earlier days only."""
        targets = self.windows.iloc[at] if targets is None else targets
        before = self.cases_before(at)
        schedule, parts = fitted_on(before), []
        points = np.unique(schedule[schedule > 0])
        for done, point in enumerate(points):
            if progress:
                progress(done / len(points))
            rows = np.flatnonzero(schedule == point)
            parts.append((rows, self.case_base(int(point)).retrieve(targets.iloc[rows], before[rows], k)))
        return self.conclude(at, targets, Neighbours.joined(len(at), parts))

    def tally(self, at: np.ndarray, targets: pd.DataFrame, neighbours: Neighbours) -> tuple[np.ndarray, np.ndarray]:
        """Move the neighbours' votes to the settings known at these rows; return the shares and the chosen settings."""
        settings = np.arange(len(self._first_known))
        stages = np.unique(self._first_known)
        known = self._first_known <= stages[:, None]
        # For each stage of knowledge and each vote, the nearest known setting; of two, the higher.
        gaps = np.where(known[:, None, :], np.abs(settings[:, None] + 0.25 - settings), np.inf)
        stage = (np.searchsorted(stages, at, side="right") - 1).clip(min=0)
        neighbours.votes = gaps.argmin(axis=2)[
            stage[:, None], np.rint(neighbours.votes).clip(0, settings[-1]).astype(int)
        ]
        shares = shares_of(neighbours.votes, neighbours.weights, len(settings))
        return shares, self.model.choose(targets, neighbours.votes, shares).astype(int)

    def conclude(self, at: np.ndarray, targets: pd.DataFrame, neighbours: Neighbours) -> Judgement:
        shares, voted = self.tally(at, targets, neighbours)
        widest = ((self._first_known <= at[:, None]) * np.arange(len(self._first_known))).max(axis=1)
        revision = self.reviser.revise(targets, at, neighbours, voted, shares, self.cases_before(at), widest)
        return Judgement(targets, neighbours, shares, voted, revision)

    def known_counts(self, at: int) -> list[int]:
        return np.flatnonzero(self._first_known <= at).tolist()

    def _days_counts_became_known(self) -> np.ndarray:
        """For each number of gates, the first row that may be advised it: the day after its first use."""
        if in_use := self.record.settings.settings_in_use:
            settings, rows = np.array([0, *in_use]), np.zeros(len(in_use) + 1, int)
        else:
            gates = self.windows.gates.to_numpy()
            used = np.flatnonzero(~np.isnan(gates))
            settings, first_use = np.unique(gates[used].astype(int), return_index=True)
            rows = used[first_use] + 1
        first_known = np.full(settings.max(initial=0) + 1, np.iinfo(int).max)
        first_known[settings] = rows
        return first_known
