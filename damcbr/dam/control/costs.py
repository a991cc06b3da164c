"""The expected cost of a release, goal by goal. Each is a mean of hinges, in m³/s of the flood's peak outflow.

No goal pulls less, or resists more, when the level or an inflow is higher. So the best release never falls with them.
"""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.control import goals as weights
from damcbr.dam.control.goals import Goals
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import needs_of, room_under, volume_at, volume_by

HOURS_AFTER_READING = np.array([0.0, 1, 2, 4, 8, 16, 32, 64, np.inf])  # the horizons until which the level is held


@dataclass(frozen=True, eq=False)
class Hinges:
    """Each 1 m³/s of release beyond a flow costs that flow's weight. Both are (row, hinge)."""

    flows: np.ndarray
    weights: np.ndarray

    @classmethod
    def mean(cls, flows: np.ndarray, weight: float) -> "Hinges":
        """The hinges of one goal, with a flow for each member."""
        return cls(flows, np.full(flows.shape, weight / flows.shape[1]))

    @classmethod
    def joined(cls, *parts: "Hinges") -> "Hinges":
        return cls(np.hstack([part.flows for part in parts]), np.hstack([part.weights for part in parts]))


@dataclass(frozen=True, eq=False)
class Costs:
    """What too little and too much of a release cost."""

    too_little: Hinges
    too_much: Hinges
    held: np.ndarray
    usual: np.ndarray
    any_move: np.ndarray  # the cost of each release but those two
    danger: Hinges  # the parts of `too_little` that can be a reason
    curve: Hinges

    def of(self, releases: np.ndarray) -> np.ndarray:
        """The cost of each of (row, release)."""
        short = (self.too_little.flows[:, None] - releases[..., None]).clip(min=0) * self.too_little.weights[:, None]
        over = (releases[..., None] - self.too_much.flows[:, None]).clip(min=0) * self.too_much.weights[:, None]
        moved = (releases != self.held[:, None]) & (releases != self.usual[:, None])
        return short.sum(axis=2) + over.sum(axis=2) + np.where(moved, self.any_move[:, None], 0.0)

    def best(self) -> np.ndarray:
        """The least release at which the hinges cost least, which is a weighted quantile of their flows."""
        hinges = Hinges.joined(self.too_little, self.too_much)
        order = np.argsort(hinges.flows, axis=1, kind="stable")
        passed = np.take_along_axis(hinges.weights, order, axis=1).cumsum(axis=1)
        turn = (passed < self.too_little.weights.sum(axis=1, keepdims=True)).sum(axis=1)
        rows = np.arange(len(order))
        return hinges.flows[rows, order[rows, turn]]


def costs_of(
    limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray, most: np.ndarray
) -> Costs:
    """The costs of a release that is held for the step and corrected later. No goal asks for more than `most`."""
    room = room_under(limits, goals.level, goals.danger, goals.usual, edges)
    needs, peaks = needs_of(room, inflow, step[:, None] + HOURS_AFTER_READING)
    rows, _, members = needs.shape
    danger = Hinges(
        np.minimum(needs.reshape(rows, -1), most[:, None]),
        np.repeat(_urgency(goals.accepted_risk, step) / members, members, axis=1),
    )

    usual, now = goals.usual[:, None], volume_at(limits, goals.level)
    span = np.maximum(step, weights.RETURN_HOURS)
    above_curve = otherwise(now - volume_at(limits, goals.curve), -np.inf)
    to_curve = (above_curve[:, None] + volume_by(inflow, edges, span)) / span[:, None]
    curve = Hinges.mean(np.minimum(to_curve, np.minimum(goals.free, most)[:, None]).clip(min=0), weights.OFF_CURVE)

    above_full = otherwise(now - volume_at(limits, np.fmin(goals.curve, goals.danger)), -np.inf)
    gained = ((inflow - usual[..., None]) * np.diff(edges, prepend=0)).cumsum(axis=2).max(axis=2)
    spare = usual + (above_full[:, None] + gained).clip(min=0) / span[:, None]

    unavoidable = np.maximum(peaks, goals.free[:, None])
    natural = np.maximum(
        inflow.max(axis=2), np.maximum(goals.brought, np.maximum(goals.harmless, goals.usual))[:, None]
    )
    unsafe = np.maximum(unavoidable, otherwise(goals.safe_flow, np.inf)[:, None])
    steady = Hinges.mean(usual, weights.VOTE), Hinges.mean(goals.held[:, None], weights.MOVE)
    return Costs(
        too_little=Hinges.joined(danger, curve, *steady),
        too_much=Hinges.joined(
            Hinges.mean(unavoidable, 1.0),
            Hinges.mean(natural, weights.HARM),
            Hinges.mean(unsafe, weights.HARM),
            Hinges.mean(spare, weights.LOST_WATER),
            *steady,
        ),
        held=goals.held,
        usual=goals.usual,
        any_move=weights.ANY_MOVE * np.maximum(goals.held, goals.harmless),
        danger=danger,
        curve=curve,
    )


def _urgency(accepted_risk: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The weight of each horizon's need, as (row, horizon).

    What is not released until the correction must be made up in the time that is left, so it raises the peak by the
    ratio of the two. A need also counts at each later horizon, so each has only its part of that ratio.
    """
    first = (1 + weights.HARM) / accepted_risk[:, None]
    left = np.minimum(HOURS_AFTER_READING, 128)
    ratio = 1 / (1 / first + left / (step[:, None] + weights.DELAY_HOURS))
    return -np.diff(ratio, axis=1, append=0)
