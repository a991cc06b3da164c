"""The expected cost of a release, goal by goal. Each is a mean of hinges, in m³/s of the flood's peak outflow.

No goal pulls less, or resists more, when the level or an inflow is higher. So the best release never falls with them.
"""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.control import goals as weights
from damcbr.dam.control.goals import Goals
from damcbr.dam.control.passes import Room
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import needs_of, volume_at, volume_by

# The horizons until which the level is held. The last one takes in the rest of the futures.
HOURS_AFTER_READING = np.array([0.0, 1, 2, 4, 8, 16, 32, 64, 128])
_TO_THE_END = np.append(HOURS_AFTER_READING[:-1], np.inf)


@dataclass(frozen=True, eq=False)
class Hinges:
    """Each 1 m³/s of release beyond a flow costs that flow's weight. Both are (row, hinge)."""

    flows: np.ndarray
    weights: np.ndarray

    @classmethod
    def mean(cls, flows: np.ndarray, weight: float | np.ndarray) -> "Hinges":
        """The hinges of one goal, with a flow for each member."""
        return cls(flows, np.full(flows.shape, weight / flows.shape[1]))

    @classmethod
    def joined(cls, parts: list["Hinges"]) -> "Hinges":
        return cls(
            np.concatenate([part.flows for part in parts], 1), np.concatenate([part.weights for part in parts], 1)
        )


class Costs:
    """What too little and too much of a release cost, by the name of the goal."""

    def __init__(self, goals: Goals, too_little: dict[str, Hinges], too_much: dict[str, Hinges]) -> None:
        self.too_little, self.too_much = too_little, too_much
        self.any_move = weights.ANY_MOVE * np.maximum(goals.held, goals.harmless)
        self._held, self._usual = goals.held[:, None], np.where(goals.after_flood, goals.ordinary, goals.usual)[:, None]
        self._under, self._over = Hinges.joined([*too_little.values()]), Hinges.joined([*too_much.values()])

    def of(self, releases: np.ndarray) -> np.ndarray:
        """The cost of each of (row, release). To hold, to follow the vote, or to end a flood release is no move."""
        costs = np.where((releases != self._held) & (releases != self._usual), self.any_move[:, None], 0.0)
        short = np.maximum(self._under.flows[:, None] - releases[..., None], 0) * self._under.weights[:, None]
        beyond = np.maximum(releases[..., None] - self._over.flows[:, None], 0) * self._over.weights[:, None]
        return costs + short.sum(axis=2) + beyond.sum(axis=2)

    def best(self) -> np.ndarray:
        """The least release at which the hinges cost least, which is a weighted quantile of their flows."""
        hinges = Hinges.joined([self._under, self._over])
        rows, order = np.arange(len(hinges.flows)), np.argsort(hinges.flows, axis=1)
        passed = hinges.weights[rows[:, None], order].cumsum(axis=1)
        # Where two releases cost the same, rounding must not choose.
        turn = (passed < (1 - 1e-9) * self._under.weights.sum(axis=1, keepdims=True)).sum(axis=1)
        return hinges.flows[rows, order[rows, turn]]


def costs_of(limits: Limits, goals: Goals, room: Room, inflow: np.ndarray, step: np.ndarray, most: np.ndarray) -> Costs:
    """The costs of a release that is held for the step and corrected later. No goal asks for more than `most`."""
    edges = room.edges
    needs, peaks = needs_of(room, inflow, step[:, None] + _TO_THE_END)
    natural = natural_peaks(goals, inflow)
    needs[:, 0] = np.maximum(needs[:, 0], with_reserve(limits, goals, room, inflow, step))
    steady = {
        "vote": Hinges.mean(goals.usual[:, None], weights.VOTE),
        "move": Hinges.mean(goals.held[:, None], weights.MOVE),
    }
    too_little = {
        "danger": _danger(goals, needs, step, most),
        "curve": Hinges.mean(
            np.minimum(_to_curve(limits, goals, inflow, edges, step), most[:, None]), weights.OFF_CURVE
        ),
    }
    lost_water = weights.LOST_WATER * step[:, None]
    too_much = {
        "new peak": _new_peak(goals, inflow),
        "harm": _harm(goals, peaks, natural),
        "worse": Hinges.mean(np.maximum(natural, np.maximum(goals.harmless, goals.usual)[:, None]), weights.WORSE),
        "lost water": Hinges.mean(np.maximum(_spare(limits, goals, inflow, edges), needs[:, -1]), lost_water),
    }
    return Costs(goals, too_little | steady, too_much | steady)


def natural_peaks(goals: Goals, inflow: np.ndarray) -> np.ndarray:
    """The flood's peak inflow in each future, whether it has come or is to come, in m³/s."""
    return np.maximum(inflow.max(axis=2), goals.brought[:, None])


def large_flow(natural: np.ndarray) -> np.ndarray:
    """The release from which a peak counts as large, as (row, 1)."""
    return weights.LARGE_SHARE * natural.mean(axis=1, keepdims=True)


def _new_peak(goals: Goals, inflow: np.ndarray) -> Hinges:
    """To go back up to the flood's peak release is free only in the futures that bring so much again."""
    return Hinges.mean(inflow.max(axis=2).clip(goals.returning[:, None], goals.free[:, None]), 1.0)


def _harm(goals: Goals, least_peaks: np.ndarray, natural: np.ndarray) -> Hinges:
    """The cost of a large peak, of which half is already due at the safe flow.

    A safe flow adds nothing to it, nor makes a peak count twice, or the danger level would lose against them.
    """
    done, large = np.maximum(least_peaks, np.maximum(goals.free, goals.released)[:, None]), large_flow(natural)
    flows = large, np.fmin(large, goals.safe_flow[:, None])
    return Hinges.joined([Hinges.mean(np.maximum(done, flow), weights.HARM / 2) for flow in flows])


def with_reserve(limits: Limits, goals: Goals, room: Room, inflow: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The release that leaves some room at the next reading in each future, for a jump that none of them has.

    The release that is held is kept for a little more room, or the gauge's noise would lower and raise it by turns.
    """
    hours, space = step[:, None], room.ceiling[:, :1]
    coming, longer = volume_by(inflow, room.edges, step) / hours, hours + weights.RESERVE_HOURS
    margin = volume_at(limits, goals.level + weights.GAUGE_MARGIN) - volume_at(limits, goals.level)
    steady = np.clip(goals.held[:, None], coming - space / longer, coming - (space - margin[:, None]) / longer)
    # An inflow that has outrun the flood's largest release may rise as far again.
    growth = weights.RESERVE_HOURS * np.maximum(coming - goals.released[:, None], 0)
    return np.maximum(steady, coming - (space - growth) / hours)


def urgency(accepted_risk: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The weight of each horizon's need, as (row, horizon).

    A shortfall adds more to the later release the longer it stands, and the less time is left. A need counts again
    at each later horizon, so each has only the part of the weight that the next one lacks.
    """
    whole = (weights.CORRECTION_HOURS + step[:, None] - 1) / (weights.CORRECTION_HOURS + HOURS_AFTER_READING)
    shares = weights.DANGER * -np.diff(whole, append=0) + weights.OVERFLOW * (HOURS_AFTER_READING == 0)
    return shares / accepted_risk[:, None]


def _danger(goals: Goals, needs: np.ndarray, step: np.ndarray, most: np.ndarray) -> Hinges:
    """What each future needs now. A need under the free flow can wait, as far as that flow would make up for it."""
    members = needs.shape[2]
    slack = np.maximum(goals.free[:, None, None] - needs, 0)
    needed_now = needs - slack * (HOURS_AFTER_READING[:, None] / weights.CORRECTION_HOURS)
    shares = np.repeat(urgency(goals.accepted_risk, step) / members, members, axis=1)
    return Hinges(needed_now.reshape(shares.shape).clip(0, most[:, None]), shares)


def _to_curve(limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The release that leads each future back to the rule curve, as far as a harmless flow can."""
    hours = np.maximum(step, weights.SETTLING_HOURS)
    above = otherwise(volume_at(limits, goals.level) - volume_at(limits, goals.curve), -np.inf)
    return ((above[:, None] + volume_by(inflow, edges, hours)) / hours[:, None]).clip(0, goals.returning[:, None])


def _spare(limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The release up to which each future still fills the pool to its curve, or with none to its danger level."""
    full = volume_at(limits, np.fmin(goals.curve, goals.danger))
    above = otherwise(volume_at(limits, goals.level) - full, -np.inf)
    coming = volume_by(inflow, edges, np.full(len(inflow), weights.REFILL_HOURS))
    return np.maximum((above[:, None] + coming) / weights.REFILL_HOURS, goals.usual[:, None])
