"""Retrieve: find the precedents of many days at once."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from damcbr.cbr import BucketLimits, index_class, make_index
from damcbr.dam.precedents.cases import hash_keys, own_limits
from damcbr.dam.precedents.columns import Columns, alike_rows, rows_of
from damcbr.dam.precedents.models.base import Fit, Model

if TYPE_CHECKING:
    from damcbr.cbr.index import Index, Search

_GROWTH_BETWEEN_FITS = 1 / 6
_RANDOM_PAIRS = np.random.default_rng(0).random((2, 1000))
_HAIR = 1e-9


def fitted_on(cases: np.ndarray) -> np.ndarray:
    """The schedule: of so many earlier cases, how many the latest fit has learned from.

    The model is refitted whenever the case base has grown by a fixed share, so a day's advice is the same alone as
    in a backtest, and all fits together cost time in proportion to the record.
    """
    points = [0]
    while points[-1] < cases.max(initial=0):
        points.append(next_fit(points[-1]))
    return np.array(points)[np.searchsorted(points, cases, side="right") - 1]


def next_fit(cases: int) -> int:
    return cases + max(1, int(cases * _GROWTH_BETWEEN_FITS))


@dataclass(eq=False)
class Neighbours:
    """The precedents of some targets, one row a target, nearest first."""

    cases: np.ndarray  # positions among the cases; -1 is padding
    similarities: np.ndarray
    votes: np.ndarray
    weights: np.ndarray
    widened: np.ndarray
    reused: np.ndarray

    @classmethod
    def empty(cls, count: int, k: int) -> "Neighbours":
        flags = (np.zeros(count, bool) for _ in range(2))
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
    """Cases in indexes, under one fit of a model. Only the first `learn_from` cases shape the fit and the indexes."""

    def __init__(self, cases: Columns, learn_from: int, model: Model, index: str, fit: Fit | None = None) -> None:
        self.cases, self.learn_from, self._model, self._index_name = cases, learn_from, model, index
        self.fit = fit or model.fit(rows_of(cases, slice(learn_from)))
        self.vectors, self.kinds, self.keys = self.fit.vectors(cases), self.fit.kinds(cases), hash_keys(cases)
        self._known = ~np.isnan(self.vectors)
        # An attribute that few cases have would hide all the others.
        self.usual = self._known[:learn_from].mean(axis=0) >= 0.5
        self._shelves: dict[bytes, _Shelf | None] = {}

    def retrieve(
        self, targets: Columns, before: np.ndarray, k: int | None = None, own: np.ndarray | None = None
    ) -> Neighbours:
        """Ask, for each target, the cases below its limit, bar the one that is its `own`."""
        vectors, parts = self.fit.vectors(targets), []
        own = np.full(len(before), -1) if own is None else own
        for rows, used in alike_rows(~np.isnan(vectors) & self.usual):
            if shelf := self._shelf(used):
                asked = rows_of(targets, rows), vectors[rows][:, used], before[rows], own[rows]
                parts.append((rows, self._ask(shelf, *asked, k or self.fit.k)))
        return Neighbours.joined(len(before), parts)

    def likeness(self, target: Columns, cases: np.ndarray) -> tuple[list[str], np.ndarray]:
        """One target's attributes, and how much nearer than a random day each case is in each."""
        vector = self.fit.vectors(target)[0]
        used = self.usual & ~np.isnan(vector)
        shelf = self._shelf(used)
        savings = (shelf.typical_gaps if shelf else 0.0) - np.abs(self.vectors[cases] - vector)[:, used]
        return np.array(self.fit.attributes)[used].tolist(), savings

    def new_index(self, ranges: np.ndarray | None = None) -> "Index":
        kind = index_class(self._index_name)
        options: dict[str, Any] = {"metric": self._model.metric}
        if kind.needs_keys:
            options["limits"] = self.bucket_limits
        if kind.cuts_intervals:
            options |= {"intervals": self._model.settings.intervals, "ranges": ranges}
        return make_index(self._index_name, **options)

    @cached_property
    def bucket_limits(self) -> BucketLimits:
        return self._model.settings.bucket_limits(own_limits(self.keys[: self.learn_from]))

    def _shelf(self, used: np.ndarray) -> "_Shelf | None":
        if used.tobytes() not in self._shelves:
            members = np.flatnonzero(self._known[:, used].all(axis=1))
            is_learned = used.any() and len(members) and members[0] < self.learn_from
            self._shelves[used.tobytes()] = _Shelf(self, members, used) if is_learned else None
        return self._shelves[used.tobytes()]

    def _ask(
        self, shelf: "_Shelf", targets: Columns, vectors: np.ndarray, before: np.ndarray, own: np.ndarray, k: int
    ) -> Neighbours:
        """Each kind gives its nearest cases: as many of the k as its share is worth, and at least one."""
        shares = self.fit.shares_by_kind(targets, shelf.present(before, own), shelf.kinds)
        keys, found = hash_keys(targets), Neighbours.empty(len(before), k + len(shelf.kinds) - 1)
        distances, filled = np.full(found.cases.shape, np.inf), np.zeros(len(before), int)
        for column in np.flatnonzero(shares.any(axis=0)).tolist():
            rows = np.flatnonzero(shares[:, column])
            cases, search = shelf.search(self, column, vectors[rows], keys[rows], before[rows], own[rows], k)
            kept = (search.ids >= 0) & (np.arange(k) < k * shares[rows, column, None] - _HAIR)
            which, rank = np.nonzero(kept)
            closeness, cells = self.fit.closeness(search.distances[kept]), (rows[which], filled[rows[which]] + rank)
            found.weights[cells] = shares[rows[which], column] * closeness / np.bincount(which, closeness)[which]
            found.cases[cells], distances[cells] = cases[kept], search.distances[kept]
            filled[rows] += kept.sum(axis=1)
            # A rare kind seldom fills a bucket or has a known pattern, so the kind with most of the vote speaks.
            leads = shares[rows].argmax(axis=1) == column
            found.widened[rows[leads]], found.reused[rows[leads]] = search.widened[leads], search.reused[leads]
        order = np.arange(len(before))[:, None], distances.argsort(axis=1, kind="stable")[:, : max(filled.max(), 1)]
        found.cases, found.weights = found.cases[order], found.weights[order]
        typical = np.linalg.norm(shelf.typical_gaps, 1 if self._model.metric == "manhattan" else 2)
        found.similarities = similarity(distances[order], float(typical))
        found.votes = np.nan_to_num(self.fit.votes(targets, self.cases, found.cases))
        return found


class _Shelf:
    """The cases that have some attributes, with an index for each kind, built when it is first asked."""

    def __init__(self, base: CaseBase, members: np.ndarray, used: np.ndarray) -> None:
        self._vectors, kinds = base.vectors[:, used], base.kinds[members]
        self.kinds = np.flatnonzero(np.bincount(kinds))
        self._members = [members[kinds == kind] for kind in self.kinds]
        learned = self._vectors[members[members < base.learn_from]]
        first, second = (_RANDOM_PAIRS * len(learned)).astype(int)
        self.typical_gaps = np.abs(learned[first] - learned[second]).mean(axis=0)
        self._ranges = np.array([learned.min(axis=0), learned.max(axis=0)])
        self._indexes: dict[int, Index] = {}

    def present(self, before: np.ndarray, own: np.ndarray) -> np.ndarray:
        """(targets, kinds): whether there is a case below the target's limit, bar its own."""
        first, second = np.array([[*members[:2], np.inf][:2] for members in self._members]).T
        return np.where(first == own[:, None], second, first) < before[:, None]

    def search(
        self,
        base: CaseBase,
        column: int,
        vectors: np.ndarray,
        keys: np.ndarray,
        before: np.ndarray,
        own: np.ndarray,
        k: int,
    ) -> "tuple[np.ndarray, Search]":
        """Among the kind in this column. The ids are given as positions among all cases too."""
        members = self._members[column]
        if column not in self._indexes:
            index = base.new_index(self._ranges)
            self._indexes[column] = index.fit(self._vectors[members], keys=base.keys[members])
        without = np.where(np.isin(own, members), np.searchsorted(members, own), -1) if own.max() >= 0 else None
        search = self._indexes[column].search(vectors, k, np.searchsorted(members, before), keys=keys, without=without)
        return members[search.ids], search


def similarity(distances: np.ndarray, typical: float) -> np.ndarray:
    """100% at no distance, and 50% at the typical distance between two days picked at random."""
    return 1 / (1 + distances / max(typical, 1e-9))
