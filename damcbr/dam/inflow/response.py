"""The expected inflow at each lead: a regression on the flow, the rain and the release above."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from damcbr.dam.inflow.integral import each_row
from damcbr.dam.inflow.moments import Sequels
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.windows import DELAYS, Windows
from damcbr.dam.regression import solve_signed

_PRIOR_DAYS = 5.0  # of usual inflow, which weigh as much as each weight's prior
_TRUST_IN_TRAVEL = 0.03  # of that, for the release above, whose travel time is only a guess
_ROUNDS = 4
# Errors up to this share of the flow are squared. With the rain known, that fits a storm's mean runoff; its median
# would understate the next flood. With none, storms are errors to one side, and only the median suits any record.
_SQUARED, _SQUARED_WITHOUT_RAIN = 1.0, 0.03


class _Routes(NamedTuple):
    """The weights, passed through the delays. The last two axes of each are (window, lead)."""

    fallen: np.ndarray
    coming: np.ndarray
    released: np.ndarray
    to_be_released: np.ndarray


@dataclass(frozen=True, eq=False)
class Response:
    """The weights of the terms, none of them negative."""

    windows: Windows
    flow: np.ndarray  # (term, lead)
    fallen: np.ndarray  # (kind of runoff, delay, lead), of the rain so far
    coming: np.ndarray  # (kind of runoff, delay, lead), of the rain to come
    upstream: np.ndarray  # (delay, lead), of the changes in the release above

    @classmethod
    def nothing(cls, predictors: Predictors) -> Self:
        """The response that expects no inflow, which is the prior of the simulated floods."""
        leads = len(predictors.windows.edges)
        runoff = np.zeros((len(predictors.fallen_runoff()), len(DELAYS), leads))
        return cls(predictors.windows, np.zeros((len(predictors.of_flow()), leads)), runoff, runoff, runoff[0])

    def passing_on(self, hours: float) -> Self:
        """This response, with each change of the release above arriving whole after about so many hours."""
        shares = np.array([np.interp(hours, DELAYS, only) for only in np.eye(len(DELAYS))])
        return replace(self, upstream=np.broadcast_to(shares[:, None], self.upstream.shape))

    def inflow(self, predictors: Predictors, rain: np.ndarray, upstream: np.ndarray) -> np.ndarray:
        """The inflow in m³/s with this rain and this change of the release above. All are (row, member, lead)."""
        routes = self._routes
        sure = each_row(predictors.of_flow().T, self.flow) + each_row(predictors.upstream_so_far(), routes.released)
        sure += sum(map(each_row, predictors.fallen_runoff(), routes.fallen))
        coming = sum(map(np.matmul, predictors.coming_runoff(rain), routes.coming)) + upstream @ routes.to_be_released
        return np.maximum(sure[:, None] + coming, predictors.least[:, None, None])

    def refitted(self, predictors: Predictors, sequels: Sequels, days: np.ndarray) -> Self:
        """The response that these cases show, with this one as the prior. `days` (case, lead) is what each is worth."""
        windows, usual = self.windows, predictors.moments.usual_inflow
        flow, released = predictors.of_flow(), predictors.upstream_so_far().T
        fallen = predictors.fallen_runoff().transpose(0, 2, 1)
        coming = predictors.coming_runoff(sequels.rain[:, None])[:, :, 0].transpose(0, 2, 1)
        size, squared = predictors.flow + usual, _SQUARED if sequels.rain.any() else _SQUARED_WITHOUT_RAIN
        worths = np.where(np.isnan(sequels.inflow), 0, days).T / (_PRIOR_DAYS * usual.mean())

        parts = self.flow, self.fallen, self.coming, self.upstream
        flat = [part.reshape(-1, part.shape[-1]) for part in parts]
        weights, trust = np.concatenate(flat), np.repeat([1, 1, 1, _TRUST_IN_TRAVEL], [len(part) for part in flat])
        for lead, (outcome, worth) in enumerate(zip(np.nan_to_num(sequels.inflow.T), worths, strict=True)):
            from_past, from_leads = windows.from_past[..., lead], windows.from_leads[..., lead]
            above = windows.still_to_arrive[..., lead] @ released + from_leads @ sequels.upstream.T
            terms = np.concatenate([flow, *(from_past @ fallen), *(from_leads @ coming), above])
            seen = np.abs(terms).max(axis=1) > usual.mean() / 100  # the other weights stay at their prior
            weights[seen, lead] = _fitted(terms[seen], outcome, worth, size, weights[seen, lead], trust[seen], squared)
        fitted = np.split(weights, np.cumsum([len(part) for part in flat])[:-1])
        return type(self)(windows, *(new.reshape(old.shape) for new, old in zip(fitted, parts, strict=True)))

    @cached_property
    def _routes(self) -> _Routes:
        def routed(delays: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return np.einsum("dwl,...dl->...wl", delays, weights)

        return _Routes(
            fallen=routed(self.windows.from_past, self.fallen),
            coming=routed(self.windows.from_leads, self.coming),
            released=routed(self.windows.still_to_arrive, self.upstream),
            to_be_released=routed(self.windows.from_leads, self.upstream),
        )


def _fitted(
    terms: np.ndarray, outcome: np.ndarray, worth: np.ndarray, size: np.ndarray, prior: np.ndarray,
    trust: np.ndarray, squared: float,
) -> np.ndarray:  # fmt: skip
    """Huber's fit near the prior, with no weight negative. `terms` is (term, case), and `worth` is in priors.

    An error counts less where more flow is expected. To go by the flow that came would shrink every flood.
    """
    weights, errors, all_terms = prior, size, np.ones(len(terms), bool)
    for _ in range(_ROUNDS):
        weighted = terms * (worth / np.maximum(squared * (size + np.abs(weights @ terms)), errors))
        gram, moment = weighted @ terms.T + np.diag(trust), weighted @ outcome + trust * prior
        weights = solve_signed(gram, moment, all_terms, all_terms)
        errors = np.abs(outcome - weights @ terms)
    return weights
