"""Reuse: from what the cases say to the shares, the release that is chosen, and the count of the precedents."""

from dataclasses import dataclass

import numpy as np

from damcbr.cbr.votes import equal_weights, majority, shares_of
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.precedents.models.base import Model
from damcbr.dam.precedents.retrieve import Neighbours

_ROUNDING = 1e-9  # of a share
_UPWARDS = 0.25  # of two settings that are equally near a vote, the higher gets it


@dataclass(frozen=True, eq=False)
class Vote:
    """One row a day. Releases are in gates, or in m³/s at a dam with none."""

    neighbours: Neighbours  # their votes are known settings
    release: np.ndarray  # NaN with no precedent
    shares: np.ndarray  # column n is the share for n gates; no columns at a dam with none
    counts: np.ndarray  # as `shares`: how many of the listed precedents vote for n gates
    counted: np.ndarray  # what they point to: the gates with the most votes, or the middle outflow
    support: np.ndarray  # the share for the chosen release
    for_more: np.ndarray  # the share for more than is held; NaN with no precedent, or if what is held is unknown

    @property
    def cast_shares(self) -> np.ndarray:
        """The shares, with NaN on the rows that have no vote."""
        return np.where(np.isnan(self.release)[:, None], np.nan, self.shares)


class Tally:
    """Counts votes. Those for gates go to the nearest that the dam can set, as far as the earlier days show."""

    def __init__(self, model: Model, gates: np.ndarray) -> None:
        self._model = model
        if in_use := model.settings.settings_in_use:
            counts, rows = np.array([0, *in_use]), np.zeros(len(in_use) + 1, int)
        else:
            used = np.flatnonzero(~np.isnan(gates))
            counts, first_use = np.unique(gates[used].astype(int), return_index=True)
            rows = used[first_use] + 1
        self._first_known = np.full(counts.max(initial=0) + 1, np.iinfo(int).max)
        self._first_known[counts] = rows
        self._counts, self._stages = np.arange(len(self._first_known)), np.unique(self._first_known)
        # For each stage of knowledge and each vote, the nearest known setting.
        gaps = np.abs(self._counts[:, None] + _UPWARDS - self._counts)
        settings = self.known(self._stages) if in_use else _with_those_between(self.known(self._stages))
        self._nearest = np.where(settings[:, None, :], gaps, np.inf).argmin(axis=2)

    def known(self, at: np.ndarray) -> np.ndarray:
        """(rows, gate counts): the settings known on these rows of the record."""
        return self._first_known <= at[:, None]

    def count(self, at: np.ndarray, targets: Columns, neighbours: Neighbours) -> Vote:
        neighbours.votes = votes = self.settled(at, targets, neighbours.votes)
        releases, weights = self.settled(at, targets, neighbours.releases), neighbours.shares
        is_listed, margin = neighbours.cases >= 0, targets["margin"]
        if self._model.by_flow:
            shares, counts = np.empty((len(at), 0)), np.empty((len(at), 0), int)
            chosen = weighted_median(releases, weights)
            counted = weighted_median(votes, equal_weights(neighbours.cases))
        else:
            width = max(len(self._counts), votes.max(initial=0) + 1, releases.max(initial=0) + 1)
            shares, counts = shares_of(releases, weights, width), shares_of(votes, is_listed, width).astype(int)
            chosen = majority(releases, shares) if self._model.by_majority else weighted_median(releases, weights)
            counted = counts.argmax(axis=1)
        support = (weights * (np.abs(releases - chosen[:, None]) <= margin[:, None])).sum(axis=1)
        release, for_more = np.where(is_listed[:, 0], chosen, np.nan), share_for_more(targets, releases, weights)
        return Vote(neighbours, release, shares, counts, counted, support, for_more)

    def settled(self, at: np.ndarray, targets: Columns, votes: np.ndarray) -> np.ndarray:
        if self._model.by_flow:
            return votes
        stage = (np.searchsorted(self._stages, at, side="right") - 1).clip(min=0)
        nearest = self._nearest[stage[:, None], np.rint(votes).clip(0, self._counts[-1]).astype(int)]
        if self._model.settings.settings_in_use:
            return nearest
        held = targets["held"][:, None]  # it may be a setting that was first used today
        is_nearer = np.abs(votes + _UPWARDS - held) < np.abs(votes + _UPWARDS - nearest)
        return np.where(is_nearer, held, nearest).astype(int)


def _with_those_between(used: np.ndarray) -> np.ndarray:
    """The settings of (row, gate count), and those between them. Gates that are worked in pairs stay so."""
    counts = np.arange(used.shape[1])
    step = np.gcd.reduce(used * counts, axis=1, keepdims=True).clip(min=1)
    is_between = np.logical_or.accumulate(used, axis=1) & (counts < (used * counts).max(axis=1, keepdims=True))
    return used | (is_between & (counts % step == 0))


def share_for_more(targets: Columns, votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    same = targets["held"] + targets["margin"]
    shares = (weights * (votes > same[:, None])).sum(axis=1).round(9)  # equal shares must compare as equal
    return np.where(np.isnan(same) | ~weights.any(axis=1), np.nan, shares)


def weighted_median(votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's median vote, which has the least expected error. An even split goes to the higher."""
    rows, order = np.arange(len(votes)), votes.argsort(axis=1)
    middle = (weights[rows[:, None], order].cumsum(axis=1) > 0.5 + _ROUNDING).argmax(axis=1)
    return votes[rows, order[rows, middle]]
