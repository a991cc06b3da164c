"""Any table as a problem. Text columns are nominal; numeric ones are scaled to the range of the training rows."""

from functools import partial

import numpy as np
import pandas as pd

from damcbr.cbr import DEFAULT_INDEX, index_class, make_index
from damcbr.cbr.votes import equal_weights, majority, shares_of
from damcbr.dam.precedents.retrieve import fitted_on
from damcbr.errors import InputError, option
from damcbr.evaluation import peers
from damcbr.evaluation.problem import Predictions, Problem, Workload
from damcbr.evaluation.progress import Tick
from damcbr.evaluation.study import Method

MOST_CLASSES = 200
_LARGEST_NUMBER = 1e30
_RELEVANCE_BINS = 10
# For each model: its metric, k, and whether it weights attributes by relevance and votes by distance.
_MODELS = {"paper": ("euclidean", 5, False), "adaptive": ("manhattan", 10, True)}


class TableProblem(Problem):
    def __init__(self, name: str, table: pd.DataFrame, target: str, regression: bool) -> None:
        named = [column for column in table if column == target]
        named = named or [column for column in table if str(column).casefold() == target.strip().casefold()]
        if len(named) != 1:
            raise InputError(
                f'{name}: there is no column "{target}". Give {option("target")} one of: {", ".join(table.columns)}.'
            )
        known = table[table[named[0]].notna()]
        self.name, self.skipped, answers = name, len(table) - len(known), known[named[0]]
        attributes = known.drop(columns=named).dropna(axis=1, how="all")
        if len(attributes) < 2 or attributes.empty:
            raise InputError(f'{name}: a comparison needs two rows with a "{target}", and one other column.')
        self.nominal = np.array([not pd.api.types.is_numeric_dtype(kind) for kind in attributes.dtypes])
        # A missing text is a value of its own.
        columns = zip(attributes.items(), self.nominal, strict=True)
        self._values = np.column_stack(
            [pd.factorize(c)[0] + 1.0 if text else c.astype(float) for (_, c), text in columns]
        )
        if (np.abs(known.select_dtypes("number")) > _LARGEST_NUMBER).any(axis=None):
            raise InputError(f"{name}: it holds a number beyond ±{_LARGEST_NUMBER:g}. Write ? for a missing value.")
        self.warm_up = max(1, len(known) // 10)
        self.baseline_name = "mean" if regression else "most common value"
        self._read_answers(answers, regression)

    def _read_answers(self, answers: pd.Series, regression: bool) -> None:
        is_numeric = pd.api.types.is_numeric_dtype(answers)
        if regression:
            if not is_numeric:
                raise InputError(
                    f'{self.name}: "{answers.name}" holds text, not numbers. Leave out {option("regression")}.'
                )
            self.actual, self.labels, self.events = answers.to_numpy(float), None, None
            return
        self.actual, values = pd.factorize(answers, sort=True)
        if len(values) > MOST_CLASSES:
            raise InputError(
                f'{self.name}: "{answers.name}" has {len(values):,} different values, and at most {MOST_CLASSES} '
                f"classes can be compared. If it is a number, give {option('regression')}."
            )
        self.labels = tuple(f"{value:g}" if is_numeric else str(value) for value in values)
        self.events = np.array([False, True]) if len(values) == 2 else None

    def walk_forward(self, method: Method, tick: Tick) -> Predictions:
        rows, parts = self.walked_rows, []
        schedule = fitted_on(rows)
        for point in np.unique(schedule):
            tick(point / len(self.actual))
            test = rows[schedule == point]
            work = self._workload(method, np.arange(point), test[-1] + 1)
            built = work.new_index().fit(work.rows[:point], self.nominal).add(work.rows[point:])
            search = built.search(work.rows[test], work.k, before=test)
            parts.append(self._vote(method, test, search.ids, search.distances, search.reused))
        return Predictions.joined(parts)

    def predict(self, method: Method, test: np.ndarray | None) -> Predictions:
        train, rows = self.split(test)
        work = self._workload(method, train, len(self.actual))
        built = work.new_index().fit(work.rows[train], self.nominal)
        search = built.search(work.rows[rows], work.k, without=rows if test is None else None)
        ids = np.where(search.ids < 0, -1, train[search.ids])
        return self._vote(method, rows, ids, search.distances, search.reused)

    def ask_peer(self, peer: str, train: np.ndarray, test: np.ndarray, seed: int) -> Predictions:
        given, reused = (self._values[train], self.actual[train], self._values[test], seed), np.zeros(len(test), bool)
        if self.labels is None:
            return Predictions(test, peers.numbers(peer, *given), None, reused)
        known, chances = peers.class_shares(peer, *given)
        shares = chances @ np.eye(len(self.labels))[known]
        return Predictions(test, shares.argmax(axis=1), shares, reused)

    def baseline(self, test: np.ndarray | None) -> Predictions:
        tallies = self._tallies()
        if test is None:
            return self._plain(np.arange(len(tallies)), tallies.sum(axis=0) - tallies, len(tallies) - 1)
        return self._plain(
            test, np.tile(np.delete(tallies, test, axis=0).sum(axis=0), (len(test), 1)), len(tallies) - len(test)
        )

    def baseline_walking(self) -> Predictions:
        rows = self.walked_rows
        return self._plain(rows, self._tallies().cumsum(axis=0)[rows - 1], rows[:, None])

    def workload(self, method: Method) -> Workload:
        return self._workload(method, np.arange(len(self.actual)), len(self.actual))

    def _tallies(self) -> np.ndarray:
        """Each row's answer in a form whose mean is the baseline: the number, or a 1 in its class's column."""
        return self.actual[:, None] if self.labels is None else np.eye(len(self.labels))[self.actual]

    def _plain(self, rows: np.ndarray, sums: np.ndarray, counts: np.ndarray | int) -> Predictions:
        means, reused = sums / counts, np.zeros(len(rows), bool)
        if self.labels is None:
            return Predictions(rows, means[:, 0], None, reused)
        predicted = means.argmax(axis=1)
        return Predictions(rows, predicted, np.eye(len(self.labels))[predicted], reused)

    def _workload(self, method: Method, train: np.ndarray, count: int) -> Workload:
        """The first `count` rows, scaled by the training rows alone. A missing number is their mean."""
        metric, own_k, weighted = _MODELS[method.model]
        seen = pd.DataFrame(self._values[train])
        lows, spans = seen.min().fillna(0).to_numpy(), (seen.max() - seen.min()).to_numpy()
        values = self._values[:count]
        values = np.where(np.isnan(values), seen.mean().fillna(0).to_numpy(), values)
        rows = (values - lows) / np.where(spans > 0, spans, 1)
        if weighted:
            rows *= self._weights(rows[train], train)
        rows = np.where(self.nominal, values, rows)
        index = method.index or DEFAULT_INDEX
        options = {"intervals": method.intervals} if method.intervals and index_class(index).cuts_intervals else {}
        new_index = partial(make_index, index, metric=metric, **options)
        return Workload(new_index, rows, None, self.nominal, metric, method.k or own_k)

    def _weights(self, scaled: np.ndarray, train: np.ndarray) -> np.ndarray:
        """Each attribute in standard deviations, times its correlation ratio with the answer over the best one."""
        answers = self._tallies()[train]
        answers = pd.DataFrame(answers - answers.mean(axis=0))
        relevance = np.zeros(scaled.shape[1])
        for column in np.flatnonzero(~self.nominal):
            groups = answers.groupby((scaled[:, column] * _RELEVANCE_BINS).astype(int))
            relevance[column] = np.sqrt(((groups.sum() ** 2).sum(axis=1) / groups.size()).sum())
        spread = scaled.std(axis=0)
        return (relevance / relevance.max() if relevance.any() else 1) / np.where(spread > 0, spread, 1)

    def _vote(
        self, method: Method, rows: np.ndarray, ids: np.ndarray, distances: np.ndarray, reused: np.ndarray
    ) -> Predictions:
        weights, votes = equal_weights(ids), self.actual[ids]
        if _MODELS[method.model][2]:
            weights = weights / (distances + 1e-9) ** 2
            weights /= weights.sum(axis=1, keepdims=True)
        if self.labels is None:
            return Predictions(rows, (votes * weights).sum(axis=1), None, reused)
        shares = shares_of(votes, weights, len(self.labels))
        return Predictions(rows, majority(votes, shares), shares, reused)
