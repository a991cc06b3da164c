"""The expected inflow at each lead: a regression on the flow, the rain and the release above."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from damcbr.dam.inflow.integral import each_row
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.tune import P
from damcbr.dam.inflow.windows import DELAYS, Windows
from damcbr.dam.regression import fit_robust


@dataclass(frozen=True, eq=False)
class Response:
    """The weights of the terms. The last axis of each is the lead."""

    windows: Windows
    flow: np.ndarray  # (term, lead)
    fallen: np.ndarray  # (kind of runoff, delay, lead), of the rain so far
    coming: np.ndarray  # (kind of runoff, delay, lead), of the rain to come
    upstream: np.ndarray  # (delay, lead), of the changes in the release above

    @classmethod
    def naught(cls, predictors: Predictors) -> Self:
        """The response that expects nothing, from which the first fit starts."""
        delays = (len(DELAYS), len(predictors.windows.edges))
        runoff = np.zeros((len(predictors.fallen_runoff()), *delays))
        return cls(
            predictors.windows, np.zeros((len(predictors.of_flow()), delays[1])), runoff, runoff, np.zeros(delays)
        )

    def inflow(self, predictors: Predictors, rain: np.ndarray, upstream: np.ndarray) -> np.ndarray:
        """The inflow in m³/s with this rain and this change of the release above. All are (row, member, lead)."""
        from_past, from_leads, arriving = _routes(self.windows)
        sure = each_row(predictors.of_flow().T, self.flow)
        sure += each_row(predictors.upstream_so_far(), _mixed(arriving, self.upstream))
        for runoff, weights in zip(predictors.fallen_runoff(), self.fallen, strict=True):
            sure += each_row(runoff, _mixed(from_past, weights))
        inflow = sure[:, None] + upstream @ _mixed(from_leads, self.upstream)
        for runoff, weights in zip(predictors.coming_runoff(rain), self.coming, strict=True):
            inflow += runoff @ _mixed(from_leads, weights)
        return np.maximum(inflow, predictors.least[:, None, None])

    def refitted(
        self, predictors: Predictors, rain: np.ndarray, upstream: np.ndarray, inflow: np.ndarray, emphasis: np.ndarray
    ) -> Self:
        """The response that these cases show, with this one as the prior. The arrays are (case, lead)."""
        from_past, from_leads, arriving = _routes(self.windows)
        flow, fallen = predictors.of_flow(), predictors.fallen_runoff()
        coming, so_far = predictors.coming_runoff(rain[:, None])[:, :, 0], predictors.upstream_so_far()
        parts = self.flow, self.fallen, self.coming, self.upstream
        flat = [part.reshape(-1, part.shape[-1]) for part in parts]
        weights, usual = np.concatenate(flat), predictors.moments.usual_inflow
        size = predictors.flow + usual
        for lead, outcome in enumerate(inflow.T):
            terms = np.concatenate(
                [
                    flow,
                    *(from_past[..., lead] @ runoff.T for runoff in fallen),
                    *(from_leads[..., lead] @ runoff.T for runoff in coming),
                    arriving[..., lead] @ so_far.T + from_leads[..., lead] @ upstream.T,
                ]
            )
            used = terms.any(axis=1)
            weight = np.where(np.isnan(outcome), 0, emphasis[:, lead] * (size / usual) ** -P["emph"])
            outcome = np.nan_to_num(outcome)
            penalty = np.full(used.sum(), P["pen"] * usual.mean())
            expected = (np.abs(outcome) + size) / 4
            weights[used, lead] = fit_robust(
                terms[used], outcome, expected, penalty, used[used], weight, weights[used, lead]
            )
        fitted = np.split(weights, np.cumsum([len(part) for part in flat])[:-1])
        return type(self)(self.windows, *(new.reshape(old.shape) for new, old in zip(fitted, parts, strict=True)))


def _routes(windows: Windows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each delay, what reaches the leads from the past and from the leads, and the former less what arrives now."""
    from_past = windows.delays[:, windows.past, windows.leads]
    arrived = windows.delays[:, windows.past, windows.past][..., -1:]
    return from_past, windows.delays[:, windows.leads, windows.leads], from_past - arrived


def _mixed(routes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The delays' routes (delay, window, lead) as one, by their weights (delay, lead)."""
    return np.einsum("dwl,dl->wl", routes, weights)
