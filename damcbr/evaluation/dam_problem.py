"""A dam's days as a problem. The rows are the days whose level, gates and yesterday's gates are known."""

import numpy as np

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.cases import windows_of
from damcbr.dam.advice.columns import columns_of
from damcbr.dam.advice.models.base import Fit
from damcbr.dam.advice.retrieve import CaseBase, fitted_on
from damcbr.dam.record import Record
from damcbr.errors import InputError
from damcbr.evaluation.problem import Predictions, Problem, Tick, Workload

_WARM_UP_DAYS = 365
_FEWEST_DAYS = 10


class DamProblem(Problem):
    baseline_name = "same as yesterday"

    def __init__(self, name: str, record: Record) -> None:
        windows = windows_of(record)
        self._at = np.flatnonzero(windows[["level", "gates", "gates_before"]].notna().all(axis=1))
        if len(self._at) < _FEWEST_DAYS:
            raise InputError(
                f"{name}: a comparison needs at least {_FEWEST_DAYS} days with a level and gates that follow a day "
                f"with gates, but there are {len(self._at)}. Import more days."
            )
        self.name, self._record, self.dates = name, record, windows.index[self._at]
        self.actual = windows.gates.to_numpy()[self._at].astype(int)
        self._yesterday = self.yesterday = windows.gates_before.to_numpy()[self._at].astype(int)
        settings = record.settings
        ruled = [*settings.settings_in_use, *(gates for _, gates in settings.at_least), record.days.gates.max()]
        self._classes = int(max(ruled)) + 1
        self.labels, self.events = tuple(map(str, range(self._classes))), np.arange(self._classes) > 0
        self.warm_up = min(int(np.searchsorted(self._at, _WARM_UP_DAYS)), len(self._at) // 2)
        self._fits: dict[str, dict[int, Fit]] = {}
        self._split_fits: dict[tuple[str, bytes], Fit] = {}

    def walk_forward(self, model: str, index: str, k: int | None, tick: Tick) -> Predictions:
        rows = np.arange(self.warm_up, len(self._at))
        judgement = self._adviser(model, index).judge(self._at[rows], k=k, progress=tick)
        return self._predictions(
            rows, judgement.revision.gates, judgement.vote.shares, judgement.vote.neighbours.reused
        )

    def predict(self, model: str, index: str, k: int | None, test: np.ndarray | None) -> Predictions:
        """The bare vote: the guards need "the days before", which these protocols do not have."""
        adviser = self._adviser(model, index)
        rows = np.arange(len(self._at)) if test is None else test
        is_target = np.isin(adviser.case_rows, self._at[rows])
        cases = adviser.cases if test is None else adviser.cases[~is_target]
        key = model, b"" if test is None else test.tobytes()
        base = CaseBase(columns_of(cases), len(cases), adviser.model, index, self._split_fits.get(key))
        self._split_fits[key] = base.fit
        targets = adviser.windows.iloc[self._at[rows]]
        own = cases.index.get_indexer(targets.index) if test is None else None
        neighbours = base.retrieve(columns_of(targets), np.full(len(rows), len(cases)), k, own)
        vote = adviser.tally.count(np.full(len(rows), len(adviser.windows)), columns_of(targets), neighbours)
        return self._predictions(rows, vote.release, vote.shares, neighbours.reused)

    def baseline(self, test: np.ndarray | None) -> Predictions:
        rows = np.arange(len(self._at)) if test is None else test
        return self._predictions(rows, np.full(len(rows), np.nan), np.zeros((len(rows), 1)), np.zeros(len(rows), bool))

    def baseline_walking(self) -> Predictions:
        return self.baseline(np.arange(self.warm_up, len(self._at)))

    def workload(self, model: str, index: str, k: int | None) -> Workload:
        adviser = self._adviser(model, index)
        base = adviser.case_base(int(fitted_on(np.array([len(adviser.cases)]))[0]))
        rows = base.vectors[:, base.usual]
        whole = ~np.isnan(rows).any(axis=1)
        return Workload(base.new_index, rows[whole], base.keys[whole], None, adviser.model.metric, k or base.fit.k)

    def _adviser(self, model: str, index: str) -> Adviser:
        adviser = Adviser(self._record, model, index)
        adviser.fits = self._fits.setdefault(model, {})
        return adviser

    def _predictions(self, rows: np.ndarray, gates: np.ndarray, shares: np.ndarray, reused: np.ndarray) -> Predictions:
        """A day with no advice counts as "same as yesterday"."""
        yesterday, lacking = self._yesterday[rows], np.isnan(gates)
        gates = np.minimum(gates, self._classes - 1)  # a floor may ask for more than the record ever shows
        shares = np.pad(shares, ((0, 0), (0, self._classes - shares.shape[1])))
        unvoted = lacking | (shares.sum(axis=1) == 0)
        predicted = np.where(lacking, yesterday, gates).astype(int)
        shares[unvoted] = np.eye(self._classes)[predicted[unvoted]]
        return Predictions(rows, predicted, shares, reused)
