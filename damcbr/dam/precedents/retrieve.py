"""Retrieve: find the precedents of many days at once."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from damcbr.cbr import BucketLimits, index_class, make_index
from damcbr.cbr.votes import equal_weights
from damcbr.dam.precedents.cases import hash_keys, own_limits
from damcbr.dam.precedents.columns import Columns, alike_rows, rows_of
from damcbr.dam.precedents.models.base import AdaptingFit, FittedModel, Model

if TYPE_CHECKING:
    from damcbr.cbr.index import Index

_GROWTH_BETWEEN_FITS = 1 / 6
_MOST_CASES = 10**9
_RANDOM_PAIRS = np.random.default_rng(0).random((2, 1000))


def fitted_on(cases: np.ndarray) -> np.ndarray:
    """The schedule: of so many earlier cases, how many the latest fit has learned from.

    The model is refitted whenever the case base has grown by a fixed share, so a day's advice is the same alone as
    in a backtest, and all fits together cost time in proportion to the record.
    """
    points = _fit_points()
    return points[np.searchsorted(points, cases, side="right") - 1]


@cache
def _fit_points() -> np.ndarray:
    points = [0]
    while points[-1] < _MOST_CASES:
        points.append(next_fit(points[-1]))
    return np.array(points)


def next_fit(cases: int) -> int:
    return cases + max(1, int(cases * _GROWTH_BETWEEN_FITS))


@dataclass(eq=False)
class Neighbours:
    """What the cases say to some targets, one row a target."""

    cases: np.ndarray  # the precedents, nearest first, as positions among the cases; -1 is padding
    similarities: np.ndarray
    votes: np.ndarray  # the release that each precedent means today
    releases: np.ndarray  # those that have a share of the vote, which may repeat
    shares: np.ndarray  # of each of the `releases`
    widened: np.ndarray
    reused: np.ndarray

    @classmethod
    def empty(cls, count: int, k: int, releases: int) -> "Neighbours":
        listed = np.full((count, k), -1), *np.zeros((2, count, k))
        return cls(*listed, *np.zeros((2, count, releases)), *np.zeros((2, count), bool))

    @classmethod
    def joined(cls, count: int, parts: list[tuple[np.ndarray, "Neighbours"]]) -> "Neighbours":
        """One set from several, each given with the rows that it fills."""
        k = max((part.cases.shape[1] for _, part in parts), default=1)
        whole = cls.empty(count, k, max((part.shares.shape[1] for _, part in parts), default=1))
        for rows, part in parts:
            for field in fields(cls):
                values = getattr(part, field.name)
                getattr(whole, field.name)[(rows, *map(slice, values.shape[1:]))] = values
        return whole


class DailyCaseBase:
    """Cases in indexes, under one fit of a model. Only the first `learn_from` cases shape the fit and the indexes."""

    def __init__(
        self, cases: Columns, learn_from: int, model: Model, index: str, fit: FittedModel | None = None
    ) -> None:
        self.cases, self.learn_from, self._model, self._index_name = cases, learn_from, model, index
        self.fit = fit or model.fit(rows_of(cases, slice(learn_from)))
        self.vectors, self.keys = self.fit.vectors(cases), hash_keys(cases)
        self._known = ~np.isnan(self.vectors)
        # An attribute that few cases have would hide all the others.
        self.usual = self._known[:learn_from].mean(axis=0) >= 0.5
        self._shelves: dict[bytes, _Shelf | None] = {}

    def retrieve(
        self, targets: Columns, before: np.ndarray, k: int | None = None, own: np.ndarray | None = None
    ) -> Neighbours:
        """Ask, for each target, the cases below its limit, bar the one that is its `own`."""
        vectors, parts = self.fit.vectors(targets), []
        for rows, used in alike_rows(~np.isnan(vectors) & self.usual):
            if shelf := self._shelf(used):
                asked = rows_of(targets, rows), vectors[rows][:, used], before[rows], None if own is None else own[rows]
                parts.append((rows, self._ask(shelf, *asked, k or self.fit.k)))
        return Neighbours.joined(len(before), parts)

    def shares(self, targets: Columns, before: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The releases and their shares as `retrieve` gives them, without the precedents where those are not needed."""
        if self._ring:
            return self._ring.chances(targets, before, self.fit.k, None)
        found = self.retrieve(targets, before)
        return found.releases, found.shares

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

    @cached_property
    def _ring(self) -> "_Ring | None":
        return _Ring(self, self.fit) if isinstance(self.fit, AdaptingFit) else None

    def _shelf(self, used: np.ndarray) -> "_Shelf | None":
        if used.tobytes() not in self._shelves:
            members = np.flatnonzero(self._known[:, used].all(axis=1))
            is_learned = used.any() and len(members) and members[0] < self.learn_from
            self._shelves[used.tobytes()] = _Shelf(self, members, used) if is_learned else None
        return self._shelves[used.tobytes()]

    def _ask(
        self, shelf: "_Shelf", targets: Columns, vectors: np.ndarray, before: np.ndarray, own: np.ndarray | None, k: int
    ) -> Neighbours:
        members = shelf.members
        without = None if own is None else np.where(np.isin(own, members), np.searchsorted(members, own), -1)
        search = shelf.index.search(
            vectors, min(k, len(members)), np.searchsorted(members, before), keys=hash_keys(targets), without=without
        )
        cases = np.where(search.ids < 0, -1, members[search.ids])
        typical = np.linalg.norm(shelf.typical_gaps, 1 if self._model.metric == "manhattan" else 2)
        votes = np.nan_to_num(self.fit.votes(targets, self.cases, cases))
        releases, shares = self._ring.chances(targets, before, k, own) if self._ring else (votes, equal_weights(cases))
        shares[cases[:, 0] < 0] = 0
        similarities = similarity(search.distances, float(typical))
        return Neighbours(cases, similarities, votes, releases, shares, search.widened, search.reused)


class _Shelf:
    """The cases that have some attributes, in an index of those."""

    def __init__(self, base: DailyCaseBase, members: np.ndarray, used: np.ndarray) -> None:
        self.members, vectors = members, base.vectors[members][:, used]
        learned = vectors[members < base.learn_from]
        first, second = (_RANDOM_PAIRS * len(learned)).astype(int)
        self.typical_gaps = np.abs(learned[first] - learned[second]).mean(axis=0)
        self.index = base.new_index(_ranges(learned)).fit(vectors, keys=base.keys[members])


class _Ring:
    """All cases as they stood on their eves, in an index, with what each has to say to the fit's chances."""

    def __init__(self, base: DailyCaseBase, fit: AdaptingFit) -> None:
        vectors, keys = fit.ring(base.cases)
        self._fit, self._residuals = fit, fit.residuals(base.cases)
        self._index = base.new_index(_ranges(vectors[: base.learn_from])).fit(vectors, keys=keys)

    def chances(
        self, targets: Columns, before: np.ndarray, k: int, own: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        vectors, keys = self._fit.ring(targets)
        ring = self._index.search(vectors, k * self._fit.ring_size, before, keys=keys, without=own).ids
        releases, chances = self._fit.chances(targets, self._residuals, ring)
        return np.nan_to_num(releases), chances


def _ranges(vectors: np.ndarray) -> np.ndarray:
    return np.array([vectors.min(axis=0), vectors.max(axis=0)])


def similarity(distances: np.ndarray, typical: float) -> np.ndarray:
    """100% at no distance, and 50% at the typical distance between two days picked at random."""
    return 1 / (1 + distances / max(typical, 1e-9))
