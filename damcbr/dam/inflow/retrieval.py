"""Which precedents become the members."""

from dataclasses import fields

import numpy as np

from damcbr.dam.inflow.cases import RUNOFF_SPREAD, CaseBase, Precedents
from damcbr.dam.inflow.futures import MEMBERS
from damcbr.dam.inflow.predictors import Predictors

RING = 150  # neighbours, from which the members are drawn
_ENOUGH = RING / 3  # the weight of own cases that needs no simulated ones beside it
_REACH = 1.0  # a case that lies further away is no precedent
_SPELL_HOURS, _MOST_OF_A_SPELL = 48, 6  # the weight of the cases that crest in one spell, so that no one flood rules


class Library:
    """A dam's own cases, if it has any, and the simulated ones that make up their number."""

    def __init__(self, own: CaseBase | None, simulated: CaseBase) -> None:
        self._own, self._simulated = own, simulated
        self.peak = own.peak if own else 0.0  # m³/s
        self.runoff_spread = own.runoff_spread if own else RUNOFF_SPREAD
        parts = [cases.precedents for cases in (simulated, own) if cases]
        self._precedents = Precedents(
            *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Precedents))
        )

    def precedents(self, predictors: Predictors) -> Precedents:
        """The members' precedents as (row, member), from the mildest to the most severe.

        Each neighbour gives members by its weight, which fades to nothing at the ring's rim. So the members change
        little when one neighbour takes another's place.
        """
        distances, cases = self._simulated.nearest(predictors, RING)
        weights = _fading(distances, distances[:, -1:])
        weights *= _ENOUGH / weights.sum(axis=1, keepdims=True)
        if self._own:
            distances, own = self._own.nearest(predictors, RING)
            own, past = np.maximum(own, 0), self._own.precedents
            own_weights = _fading(distances, np.minimum(distances[:, -1:], _REACH))
            own_weights = _shared(own_weights, ((past.crests[own] - past.hours[0]) / _SPELL_HOURS + 1e-6).astype(int))
            lacking = np.maximum(1 - own_weights.sum(axis=1, keepdims=True) / _ENOUGH, 0)
            weights = np.hstack([weights * lacking, own_weights])
            cases = np.hstack([cases, own + len(self._simulated.precedents.hours)])
        order = np.argsort(self._precedents.severity[cases], axis=1, kind="stable")
        shares = np.cumsum(np.take_along_axis(weights, order, axis=1), axis=1)
        draws = np.diff(np.floor(shares / shares[:, -1:] * MEMBERS + 0.5), prepend=0).astype(int)
        drawn = np.repeat(np.take_along_axis(cases, order, axis=1).ravel(), draws.ravel())
        return self._precedents[drawn.reshape(-1, MEMBERS)]


def _fading(distances: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """Weights from 1 at no distance to 0 just beyond the rim, which is at 0 where all cases are alike."""
    return np.maximum(1 - (distances / (rim + 1e-3)) ** 4, 0)


def _shared(weights: np.ndarray, spells: np.ndarray) -> np.ndarray:
    """The weights (row, case), lowered where the cases of one spell would give too many members."""
    groups = spells * len(spells) + np.arange(len(spells))[:, None]
    totals = np.bincount(groups.ravel(), weights.ravel())[groups]
    return weights / np.maximum(totals / _MOST_OF_A_SPELL, 1)
