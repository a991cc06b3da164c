"""A dam's days as a problem. The rows are the days whose level, gates and yesterday's gates are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from damcbr.cbr import BucketLimits
from damcbr.cbr.votes import shares_of
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.voting import vote_on
from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.cases import windows_of
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.dam.precedents.models.base import FittedModel
from damcbr.dam.precedents.retrieve import DailyCaseBase, fitted_on
from damcbr.dam.precedents.reuse import weighted_median
from damcbr.dam.precedents.voter import Voter
from damcbr.dam.record import Record
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError
from damcbr.evaluation import peers
from damcbr.evaluation.problem import Predictions, Problem, Workload
from damcbr.evaluation.progress import Tick
from damcbr.evaluation.scoring import DAYS_A_BLOCK
from damcbr.evaluation.study import Method, Value, scaled_limits

_WARM_UP_DAYS = 365
_FEWEST_DAYS = 10
_SOLUTION = ["gates", "release"]  # the columns of the windows that no method may see for its own day


class DamProblem(Problem):
    baseline_name = "same as yesterday"
    block_rows = DAYS_A_BLOCK

    def __init__(self, name: str, record: Record) -> None:
        if record.by_flow:
            raise InputError(
                f"{name}: it has outflows but no gates, and a comparison scores the advice on gates. "
                "Compare on its hourly cases if it has any, or test its advice in m³/s with the backtest."
            )
        windows = windows_of(record)
        self._at = np.flatnonzero(windows[["level", "gates", "gates_before"]].notna().all(axis=1))
        if len(self._at) < _FEWEST_DAYS:
            raise InputError(
                f"{name}: a comparison needs at least {_FEWEST_DAYS} days with a level and gates that follow a day "
                f"with gates, but there are {len(self._at)}. Import more days."
            )
        self.name, self.record, self.dates = name, record, windows.index[self._at]
        self.actual = windows.gates.to_numpy()[self._at].astype(int)
        self._yesterday = self.yesterday = windows.gates_before.to_numpy()[self._at].astype(int)
        settings = record.settings
        self.danger_level = settings.danger_level
        self.has_rules = any(
            [settings.at_least, settings.at_most, settings.largest_step, settings.gates_out, settings.has_flow_rules]
        )
        ruled = [*settings.settings_in_use, *(gates for _, gates in settings.at_least), record.days.gates.max()]
        self._classes = int(max(ruled)) + 1
        self.labels, self.events = tuple(map(str, range(self._classes))), np.arange(self._classes) > 0
        self.warm_up = min(int(np.searchsorted(self._at, _WARM_UP_DAYS)), len(self._at) // 2)
        self._walked: dict[Method, Predictions] = {}
        self._advisers: dict[Method, _TrialAdviser] = {}
        self._split_fits: dict[tuple[str, int | None, bytes], FittedModel] = {}

    def walk_together(self, methods: Sequence[Method], tick: Tick) -> None:
        """No method changes a survey, and a long record's would not all fit in memory. So each serves all at once.

        Methods that vote alike on a day get the same advice, so the optimiser is asked only for a new vote.
        """
        rows = self.walked_rows
        parts: dict[Method, list[Predictions]] = {method: [] for method in methods}
        done = 0
        for survey in self._adviser(methods[0]).surveys(self.record.last_rows(self._at[rows])):
            advised: dict[tuple[int, float], float] = {}  # the gates, by the day's place and its vote
            for method, made in parts.items():
                tick(done / (len(rows) * len(parts)))
                adviser = self._adviser(method)
                voted = vote_on(adviser.voter, survey, method.k)
                votes = list(enumerate(otherwise(voted.release, -1.0).tolist()))
                if not advised.keys() >= set(votes):
                    advised.update(zip(votes, adviser.ruling_on(survey, voted).gates.tolist(), strict=True))
                gates, vote = np.array([advised[each] for each in votes]), voted.ballot.vote
                shares = np.nan_to_num(vote.cast_shares)
                made.append(self._predictions(rows[survey.places], gates, shares, vote.neighbours.reused))
                done += len(survey.places)
        self._walked |= {method: Predictions.joined(made) for method, made in parts.items()}

    def walk_forward(self, method: Method, tick: Tick) -> Predictions:
        if method not in self._walked:
            self.walk_together([method], tick)
        return self._walked[method]

    def predict(self, method: Method, test: np.ndarray | None) -> Predictions:
        """The bare vote: the guards need "the days before", which these protocols do not have."""
        adviser = self._adviser(method).voter
        rows = np.arange(len(self._at)) if test is None else test
        is_target = np.isin(adviser.case_rows, self._at[rows])
        cases = adviser.cases if test is None else adviser.cases[~is_target]
        key = method.model, method.rain_lags, b"" if test is None else test.tobytes()
        base = DailyCaseBase(
            columns_of(cases), len(cases), adviser.model, adviser.index_name, self._split_fits.get(key)
        )
        self._split_fits[key] = base.fit
        targets = adviser.windows.iloc[self._at[rows]]
        own = cases.index.get_indexer(targets.index) if test is None else None
        neighbours = base.retrieve(columns_of(targets), np.full(len(rows), len(cases)), method.k, own)
        vote = adviser.tally.count(np.full(len(rows), len(adviser.windows)), columns_of(targets), neighbours)
        return self._predictions(rows, vote.release, vote.shares, neighbours.reused)

    def ask_peer(self, peer: str, train: np.ndarray, test: np.ndarray, seed: int) -> Predictions:
        """It learns the change of gates, and answers with the median, which has the least expected error."""
        inputs, moves = self._peer_inputs, self.actual - self._yesterday
        known, chances = peers.class_shares(peer, inputs[train], moves[train], inputs[test], seed, few_events=True)
        votes = (self._yesterday[test, None] + known).clip(0, self._classes - 1)
        shares = shares_of(votes, chances, self._classes)
        return self._predictions(test, weighted_median(votes, chances), shares, np.zeros(len(test), bool))

    def baseline(self, test: np.ndarray | None) -> Predictions:
        rows = np.arange(len(self._at)) if test is None else test
        return self._predictions(rows, np.full(len(rows), np.nan), np.zeros((len(rows), 1)), np.zeros(len(rows), bool))

    def baseline_walking(self) -> Predictions:
        return self.baseline(self.walked_rows)

    def workload(self, method: Method) -> Workload:
        adviser = self._adviser(method).voter
        base = adviser.case_base(int(fitted_on(np.array([len(adviser.cases)]))[0]))
        rows = base.vectors[:, base.usual]
        whole = ~np.isnan(rows).any(axis=1)
        k = method.k or base.fit.k
        return Workload(base.new_index, rows[whole], base.keys[whole], None, adviser.model.metric, k)

    def uses_rain_lags(self, model: str) -> bool:
        return "rain_1" in self._adviser(Method(model)).voter.model.readings

    def forget(self) -> None:
        self._advisers.clear()
        self._walked.clear()
        self._split_fits.clear()

    @cached_property
    def _peer_inputs(self) -> np.ndarray:
        """All that the default model knows of a day, its distance from the levels that it recalls, and the season."""
        days = self._adviser(Method(DEFAULT_MODEL)).voter.windows.iloc[self._at].drop(columns=_SOLUTION)
        season = 2 * np.pi * days.index.day_of_year.to_numpy() / 365.25
        more = [days.level - days.opening_level, days.level - days.rule_curve, days.held - days.earlier_gates]
        return np.column_stack([days.to_numpy(float), *more, np.sin(season), np.cos(season)])

    def _adviser(self, method: Method) -> Adviser:
        """One for all indexes and each k, which change nothing that it has learned."""
        key = replace(method, index=None, k=None)
        if key not in self._advisers:
            self._advisers[key] = _TrialAdviser(self._under(method), method.model)
        cast(_TrialVoter, self._advisers[key].voter).use(method.index)
        return self._advisers[key]

    def _under(self, method: Method) -> Record:
        own = self.record.settings
        settings = replace(
            own, rain_lags=method.rain_lags or own.rain_lags, intervals=method.intervals or own.intervals
        )
        if method.bucket_limits is not None:
            settings = _ScaledLimits(**vars(settings), scale=method.bucket_limits)
        return self.record if settings == own else self.record.with_settings(settings)

    def _predictions(self, rows: np.ndarray, gates: np.ndarray, shares: np.ndarray, reused: np.ndarray) -> Predictions:
        """A day with no advice counts as "same as yesterday"."""
        yesterday, lacking = self._yesterday[rows], np.isnan(gates)
        gates = np.minimum(gates, self._classes - 1)  # a floor may ask for more than the record ever shows
        shares = np.pad(shares, ((0, 0), (0, self._classes - shares.shape[1])))
        unvoted = lacking | (shares.sum(axis=1) == 0)
        predicted = np.where(lacking, yesterday, gates).astype(int)
        shares[unvoted] = np.eye(self._classes)[predicted[unvoted]]
        return Predictions(rows, predicted, shares, reused)


class _TrialVoter(Voter):
    """Gives the gates and shares of the backtest. It skips the watch, which changes neither."""

    def use(self, index: str | None) -> None:
        if index not in (None, self.index_name):
            self.index_name, self._latest = str(index), None

    def watch_threshold(self, learn_from: int) -> None:
        return None


class _TrialAdviser(Adviser):
    voter_kind = _TrialVoter


@dataclass(frozen=True)
class _ScaledLimits(DamSettings):
    """The dam's own limits are learned anew at each fit, so a multiple of them cannot be given as numbers."""

    scale: Value = 1.0

    def bucket_limits(self, own: BucketLimits) -> BucketLimits:
        return scaled_limits(super().bucket_limits(own), self.scale)
