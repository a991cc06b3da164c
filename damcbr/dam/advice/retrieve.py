"""Retrieve and reuse: find the precedents of many days at once, and let them vote."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from damcbr.cbr import index_class, make_index
from damcbr.dam.advice.cases import hash_keys, own_limits
from damcbr.dam.advice.models.base import Fit, Model

if TYPE_CHECKING:
    from damcbr.cbr.index import Index

_GROWTH_BETWEEN_FITS = 1 / 6
_PAIRS_FOR_TYPICAL_GAP = 2000


def fitted_on(cases: np.ndarray) -> np.ndarray:
    """The schedule: of so many earlier cases, how many the latest fit has learned from.

    The model is refitted whenever the case base has grown by a fixed share, so a day's advice is the same alone as
    in a backtest, and all fits together cost time in proportion to the record.
    """
    points = [0]
    while points[-1] < cases.max(initial=0):
        points.append(points[-1] + max(1, int(points[-1] * _GROWTH_BETWEEN_FITS)))
    return np.array(points)[np.searchsorted(points, cases, side="right") - 1]


@dataclass(eq=False)
class Neighbours:
    """The precedents of some targets, one row a target, nearest first."""

    cases: np.ndarray  # positions among the cases; -1 is padding
    similarities: np.ndarray
    votes: np.ndarray
    weights: np.ndarray
    incomplete: np.ndarray  # an attribute that the cases have was missing
    widened: np.ndarray
    reused: np.ndarray

    @classmethod
    def empty(cls, count: int, k: int) -> "Neighbours":
        flags = (np.zeros(count, bool) for _ in range(3))
        return cls(np.full((count, k), -1), *(np.zeros((count, k)) for _ in range(3)), *flags)

    @classmethod
    def joined(cls, count: int, parts: list[tuple[np.ndarray, "Neighbours"]]) -> "Neighbours":
        """One set from several, each given with the rows that it fills."""
        whole = cls.empty(count, max((part.cases.shape[1] for _, part in parts), default=1))
        for rows, part in parts:
            for field in fields(cls):
                values = getattr(part, field.name)
                getattr(whole, field.name)[(rows, *map(slice, values.shape[1:]))] = values
        return whole


class CaseBase:
    """Cases in an index, under one fit of a model. Only the first `learn_from` cases shape the fit and the index."""

    def __init__(self, cases: pd.DataFrame, learn_from: int, model: Model, index: str, fit: Fit | None = None) -> None:
        self.cases, self.learn_from, self._model, self._index_name = cases, learn_from, model, index
        self.fit = fit or model.fit(cases.iloc[:learn_from])
        self.vectors = self.fit.vectors(cases)
        self.keys = hash_keys(cases)
        self._known = ~np.isnan(self.vectors)
        # An attribute that few cases have would hide all the others.
        self.usual = self._known[:learn_from].mean(axis=0) >= 0.5
        self._indexes: dict[bytes, tuple[Index, np.ndarray, np.ndarray] | None] = {}

    def retrieve(
        self, targets: pd.DataFrame, before: np.ndarray, k: int | None = None, own: np.ndarray | None = None
    ) -> Neighbours:
        """Ask, for each target, the cases below its limit, bar the one that is its `own`."""
        k = k or self.fit.k
        vectors, keys = self.fit.vectors(targets), hash_keys(targets)
        neighbours, distances = Neighbours.empty(len(targets), k), np.full((len(targets), k), np.inf)
        for rows, used in self._by_known_attributes(vectors):
            neighbours.incomplete[rows] = (used != self.usual).any()
            if (indexed := self.indexed(used)) is None:
                continue
            index, members, typical_gaps = indexed
            without = None if own is None else pd.Index(members).get_indexer(own[rows])
            limits = np.searchsorted(members, before[rows])
            search = index.search(vectors[rows][:, used], k, limits, keys=keys[rows], without=without)
            neighbours.cases[rows] = np.where(search.ids < 0, -1, members[search.ids])
            typical = np.linalg.norm(typical_gaps, 1 if self._model.metric == "manhattan" else 2)
            neighbours.similarities[rows] = similarity(search.distances, float(typical))
            distances[rows], neighbours.widened[rows], neighbours.reused[rows] = (
                search.distances,
                search.widened,
                search.reused,
            )
        neighbours.votes, neighbours.weights = self.fit.ballots(targets, self.cases, neighbours.cases, distances)
        return neighbours

    def likeness(self, target: pd.DataFrame, cases: np.ndarray) -> tuple[list[str], np.ndarray, list[str]]:
        """One target's attributes, how much nearer than a random day each case is in each, and those that it lacks."""
        vector, names = self.fit.vectors(target)[0], np.array(self.fit.attributes)
        used = self.usual & ~np.isnan(vector)
        telling, indexed = ~np.isin(names, self.fit.derived), self.indexed(used)
        savings = (indexed[2] if indexed else 0.0) - np.abs(self.vectors[cases] - vector)[:, used]
        return names[used & telling].tolist(), savings[:, telling[used]], names[self.usual & ~used & telling].tolist()

    def indexed(self, used: np.ndarray) -> "tuple[Index, np.ndarray, np.ndarray] | None":
        """An index of the cases that have these attributes, their positions, and each attribute's typical gap."""
        if used.tobytes() not in self._indexes:
            members = np.flatnonzero(self._known[:, used].all(axis=1))
            learned = int(np.searchsorted(members, self.learn_from))
            self._indexes[used.tobytes()] = self._build(members, learned, used) if learned and used.any() else None
        return self._indexes[used.tobytes()]

    def _build(self, members: np.ndarray, learned: int, used: np.ndarray) -> "tuple[Index, np.ndarray, np.ndarray]":
        rows, keys = self.vectors[members][:, used], self.keys[members]
        index = self.new_index().fit(rows[:learned], keys=keys[:learned]).add(rows[learned:], keys=keys[learned:])
        first, second = np.random.default_rng(0).integers(learned, size=(2, _PAIRS_FOR_TYPICAL_GAP))
        return index, members, np.abs(rows[first] - rows[second]).mean(axis=0)

    def new_index(self) -> "Index":
        kind, settings = index_class(self._index_name), self._model.settings
        options: dict[str, Any] = {"metric": self._model.metric}
        if kind.needs_keys:
            options["limits"] = settings.bucket_limits(own_limits(self.keys[: self.learn_from]))
        if kind.cuts_intervals:
            options["intervals"] = settings.intervals
        return make_index(self._index_name, **options)

    def _by_known_attributes(self, vectors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        known = ~np.isnan(vectors) & self.usual
        waiting = np.arange(len(known))
        while len(waiting):
            same = (known[waiting] == known[waiting[0]]).all(axis=1)
            yield waiting[same], known[waiting[0]]
            waiting = waiting[~same]


def similarity(distances: np.ndarray, typical: float) -> np.ndarray:
    """100% at no distance, and 50% at the typical distance between two days picked at random."""
    return 1 / (1 + distances / max(typical, 1e-9))
