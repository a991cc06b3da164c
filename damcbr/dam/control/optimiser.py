"""The release to set now: the one with the least expected cost over all futures, within the hard limits."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from damcbr.dam.arrays import Rows, otherwise
from damcbr.dam.control.costs import Costs, Hinges, costs_of, natural_peaks
from damcbr.dam.control.goals import ANY_MOVE, GAUGE_MARGIN, SETTLING_HOURS, Goals
from damcbr.dam.control.passes import Room
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import needs_of, room_under, volume_at, volume_by, without_ceilings


class Goal(StrEnum):
    """What decided a release."""

    DANGER = "danger"
    RULE_CURVE = "rule_curve"
    AFTER_FLOOD = "after_flood"  # a flood release ends, to keep the water
    STEADY = "steady"  # no move is worth making
    VOTE = "vote"
    RIVER = "river"  # the gauge below leaves room for no more
    LEAST = "least"  # a hard limit
    MOST = "most"


@dataclass(frozen=True, eq=False)
class Decision(Rows):
    outflow: np.ndarray  # m³/s
    goal: np.ndarray  # of Goal
    needed: np.ndarray  # the m³/s that would hold the danger level in the middle future where the limits cannot, or NaN


def optimise(limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray) -> Decision:
    """The best release for each row, to be held for its step in hours.

    `inflow` is (row, member, lead), in m³/s, and each lead's interval ends at its edge, in hours from now.
    """
    useful = most_useful(limits, goals, inflow, edges, step)
    room = room_under(limits, goals.level, goals.danger, goals.usual, edges)
    costs = costs_of(limits, goals, room, inflow, step, useful)
    best = costs.best()
    is_slight_cut = ((1 - ANY_MOVE) * goals.held < best) & (best < goals.held)
    best = np.where(is_slight_cut, goals.held, best)
    candidates = np.minimum(np.column_stack([goals.usual, goals.held, best]), useful[:, None])
    wanted = _cheapest(costs, candidates)
    least, most = limits.least_now, np.maximum(limits.least_now, limits.most_now)
    if limits.choices is None:
        allowed = candidates.clip(least[:, None], most[:, None])
        outflow = wanted if (allowed == candidates).all() else _cheapest(costs, allowed)
        wanted = np.where((least < outflow) & (outflow < most), outflow, wanted)  # no limit decided that one
    else:
        outflow = _cheapest(costs, _allowed(limits.choices, least, most))
    goal = _reason(costs, goals, wanted)
    goal[wanted < least] = Goal.LEAST
    goal[wanted > most] = Goal.MOST
    return Decision(outflow, goal, _needed(room, inflow))


def most_useful(limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The most that any goal may ask for, in m³/s: it makes no flood of its own, and keeps the lowest level."""
    now = volume_at(limits, goals.level)
    natural = np.maximum(goals.harmless, natural_peaks(goals, inflow).max(axis=1))
    above_danger = otherwise(now - volume_at(limits, goals.danger), 0.0).clip(min=0)
    above_lowest = otherwise(now - volume_at(limits, limits.lowest), np.inf)
    margin = np.fmin(GAUGE_MARGIN, (goals.danger - limits.lowest).clip(min=0) / 2)
    above_margin = otherwise(now - volume_at(limits, limits.lowest + margin), np.inf)
    coming, settling = _middle(volume_by(inflow, edges, step)) / step, np.maximum(step, SETTLING_HOURS)
    kept = np.minimum(goals.held, coming + above_lowest / np.where(above_lowest > 0, step, settling))
    to_lowest = np.maximum(kept, coming + above_margin / settling)
    if limits.ahead.fall < np.inf:  # the pool goes on falling while the release is lowered
        beyond_inflow = np.sqrt(2 * limits.ahead.fall * above_lowest.clip(min=0))
        to_lowest = np.minimum(to_lowest, _middle(inflow).max(axis=1) + beyond_inflow)
    return np.maximum(goals.usual, np.minimum(natural + above_danger / step, to_lowest))


def _cheapest(costs: Costs, releases: np.ndarray) -> np.ndarray:
    return releases[np.arange(len(releases)), costs.of(releases).argmin(axis=1)]


def _allowed(choices: np.ndarray, least: np.ndarray, most: np.ndarray) -> np.ndarray:
    """The choices, with each that is outside the limits replaced by the nearest inside. The least comes first."""
    highest = np.where(choices <= most[:, None], choices, choices[:, :1]).max(axis=1)
    lowest = np.where(choices >= least[:, None], choices, choices[:, -1:]).min(axis=1)
    return choices.clip(lowest[:, None], np.maximum(lowest, highest)[:, None])


def _reason(costs: Costs, goals: Goals, wanted: np.ndarray) -> np.ndarray:
    def pull(hinges: Hinges) -> np.ndarray:
        return np.where(hinges.flows >= wanted[:, None], hinges.weights, 0.0).sum(axis=1)

    danger, curve = pull(costs.too_little["danger"]), pull(costs.too_little["curve"])
    goal = np.empty(len(wanted), dtype=object)
    goal[:] = Goal.STEADY
    goal[(wanted != goals.held) & (danger >= curve)] = Goal.DANGER
    goal[(wanted != goals.held) & (danger < curve)] = Goal.RULE_CURVE
    goal[wanted == goals.usual] = Goal.VOTE
    goal[(wanted == goals.usual) & goals.after_flood] = Goal.AFTER_FLOOD
    return goal


def _needed(room: Room, inflow: np.ndarray) -> np.ndarray:
    middle, no_horizons = _middle(inflow)[:, None], np.empty((len(inflow), 0))
    is_lost = np.isinf(needs_of(room, middle, no_horizons)[1])
    unlimited = needs_of(without_ceilings(room), middle, no_horizons)[1] if is_lost.any() else np.nan
    return np.where(is_lost, unlimited, np.nan)[:, 0]


def _middle(members: np.ndarray) -> np.ndarray:
    return np.sort(members, axis=1)[:, members.shape[1] // 2]
