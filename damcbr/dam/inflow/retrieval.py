"""Which precedents become the members."""

from dataclasses import fields

import numpy as np

from damcbr.dam.inflow.cases import CaseBase, Precedents
from damcbr.dam.inflow.futures import MEMBERS
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.tune import P


class Library:
    """A dam's own cases, if it has any, and the simulated ones that make up their number."""

    def __init__(self, own: CaseBase | None, simulated: CaseBase) -> None:
        self._own, self._simulated = own, simulated
        parts = [cases.precedents for cases in (simulated, own) if cases]
        self._precedents = Precedents(
            *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Precedents))
        )

    def precedents(self, predictors: Predictors) -> Precedents:
        """The members' precedents as (row, member), from the mildest to the most severe.

        They are drawn at even steps of severity from a wider ring of neighbours, whose weights fade to nothing at its
        rim. So the members change little when one neighbour takes another's place.
        """
        distances, cases = self._simulated.nearest(predictors, P["k"])
        weights = _fading(distances, distances[:, -1:])
        weights *= P["enough"] / weights.sum(axis=1, keepdims=True)
        if self._own:
            distances, own = self._own.nearest(predictors, P["k"])
            own_weights = _fading(distances, np.minimum(distances[:, -1:], P["reach"]))
            lacking = np.maximum(1 - own_weights.sum(axis=1, keepdims=True) / P["enough"], 0)
            weights = np.hstack([weights * lacking, own_weights])
            cases = np.hstack([cases, np.maximum(own, 0) + len(self._simulated.precedents.hours)])
        order = np.argsort(self._precedents.severity[cases], axis=1, kind="stable")
        shares = np.cumsum(np.take_along_axis(weights, order, axis=1), axis=1)
        draws = np.diff(np.floor(shares / shares[:, -1:] * MEMBERS + 0.5), prepend=0).astype(int)
        drawn = np.repeat(np.take_along_axis(cases, order, axis=1).ravel(), draws.ravel())
        return self._precedents[drawn.reshape(-1, MEMBERS)]


def _fading(distances: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """Weights from 1 at no distance to 0 at the rim. Where all cases are alike, the rim is at 0 and each weighs 1."""
    return np.maximum(1 - (distances / (rim + 1e-3)) ** 4, 0)
