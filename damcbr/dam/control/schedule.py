"""What following the advice would do, with its later corrections."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.control.between_readings import read_again, standing_order
from damcbr.dam.control.goals import SETTLING_HOURS, TAPER, Goals
from damcbr.dam.control.optimiser import optimise
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import level_at, releases_of, room_under, volume_at

ASKED_AGAIN = (1, 2, 4, 7, 12, 24, 48)  # hours from now
FORESEEN_HOURS = 24.0  # or three steps; a later move is too unsure to be called likely
CLEAR_MOVE = 0.2  # as a share of the release


class _LikelyRelease(NamedTuple):
    lead: int  # the interval in which this outflow is advised
    outflow: float  # m³/s


@dataclass(frozen=True, eq=False)
class Schedule:
    levels: np.ndarray  # (member, lead), in m, at each edge
    outflows: np.ndarray  # (member, lead), in m³/s
    next_move: tuple[float, float] | None  # in how many hours, and to what outflow
    read_again: float  # in how many hours
    standing_order: tuple[float, float] | None  # at what level to go to what outflow


def schedule_of(
    limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float,
    put_off: float = 0.0,
) -> Schedule:  # fmt: skip
    """The schedule of a batch of one row that starts with this outflow, in m³/s. A larger one may be `put_off`."""
    futures, hours = inflow[0], np.diff(edges, prepend=0)
    outflows = planned_outflows(limits, goals, inflow, edges, step, outflow, put_off)
    levels = level_at(limits, volume_at(limits, goals.level) + np.cumsum((futures - outflows) * hours, axis=1))
    return Schedule(
        levels,
        outflows,
        _next_move(np.median(outflows, axis=0), edges, max(FORESEEN_HOURS, 3 * step[0])),
        read_again(limits, goals, futures[:, 0] - outflow, float(step[0])),
        standing_order(limits, goals, inflow, edges, step, outflow),
    )


def planned_outflows(
    limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float,
    put_off: float,
) -> np.ndarray:  # fmt: skip
    """The schedule's outflows alone, as (member, lead), in m³/s."""
    futures = inflow[0]
    outflows = np.full(futures.shape, float(outflow))
    if len(edges) == 1:
        return outflows
    level = level_at(limits, volume_at(limits, goals.level) + (futures[:, 0] - outflow) * edges[0])
    each = goals.holding(outflow)[np.zeros(len(futures), dtype=int)]
    later = replace(limits, ahead=limits.ahead.after(outflow, edges))
    room = room_under(later, level, each.danger, each.ordinary, edges[1:] - edges[0])
    curve = otherwise(volume_at(limits, each.curve) - volume_at(limits, level), np.inf)
    returning, begun = np.maximum(each.returning, outflow), max(outflow, put_off)

    def planned(move: _LikelyRelease) -> np.ndarray:
        kept = _kept(goals, futures, begun, move)
        return releases_of(room, futures[:, 1:], curve, returning, SETTLING_HOURS, kept[:, 1:])

    outflows[:, 1:] = planned(_LikelyRelease(0, begun))
    is_held = np.logical_and.accumulate(np.median(outflows, axis=0) * (1 - CLEAR_MOVE) <= begun)
    if move := _likely_move(limits, goals, futures, edges, step, begun, is_held):
        outflows[:, 1:] = planned(move)
    return outflows


def _kept(goals: Goals, futures: np.ndarray, begun: float, move: _LikelyRelease) -> np.ndarray:
    """What the later advice would release in each future even if hindsight would not, as (member, lead), in m³/s."""
    leads, middle = np.arange(futures.shape[1]), np.median(futures, axis=0)
    usual = np.minimum(goals.usual, TAPER * futures) if goals.after_flood[0] else goals.usual
    likely = np.where(leads < move.lead, begun, move.outflow)
    # A future that is drier than the middle one keeps less of the likely release.
    share = np.divide(futures, middle, out=np.ones(futures.shape), where=middle > 0).clip(0, 1)
    until_move = np.where(leads <= move.lead, likely * share, 0.0)
    # No release is lowered while a larger inflow is still to come.
    to_come = np.maximum.accumulate(futures[:, ::-1], axis=1)[:, ::-1]
    in_flood = np.where(to_come > begun, np.clip(likely, begun, to_come), 0.0)
    return np.maximum(usual, np.maximum(until_move, in_flood))


def _likely_move(
    limits: Limits, goals: Goals, futures: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float,
    is_held: np.ndarray,
) -> _LikelyRelease | None:  # fmt: skip
    """If the middle future comes, the first clear rise that will be advised, or else the last hold of this outflow.

    Hindsight rises late and falls early, as it hedges against nothing. So until it rises, the optimiser is asked
    again, with futures that are as wide about the middle as they are now.
    """
    middle, hours = np.median(futures, axis=0), np.diff(edges, prepend=0)
    leads = np.flatnonzero(np.isin(edges[:-1], ASKED_AGAIN) & is_held[:-1])
    if not (len(leads) and middle.max() > goals.harmless[0] and np.isfinite(goals.danger[0])):
        return None
    centres, count = edges - hours / 2, len(leads)
    middle_then = np.interp(edges[leads, None] + centres, centres, middle)
    growth = np.divide(middle_then, middle, out=np.ones(middle_then.shape), where=(middle > 0) & (middle_then > 0))
    stored = volume_at(limits, goals.level) + np.cumsum((middle - outflow) * hours)
    then = replace(
        goals.holding(outflow)[np.zeros(count, int)],
        level=level_at(limits, stored[leads]),
        brought=np.maximum(goals.brought, np.maximum.accumulate(middle)[leads]),
    )
    unbound = replace(limits, least_now=np.zeros(count), most_now=np.full(count, np.inf), choices=None)
    advised = optimise(unbound, then, futures * growth[:, None], edges, np.repeat(step, count)).outflow
    move = None
    for lead, release in zip(leads.tolist(), advised.tolist(), strict=True):
        if release * (1 - CLEAR_MOVE) > outflow:
            return _LikelyRelease(lead + 1, release)
        if release < outflow and middle[lead] < outflow:
            break
        move = _LikelyRelease(lead, outflow)
    return move


def _is_clear(later: np.ndarray, outflow: float) -> np.ndarray:
    """Whether each later outflow is a clear move from this one. Half as much of a rise is, as it needs a warning."""
    return (later < (1 - CLEAR_MOVE) * outflow) | (later > (1 + CLEAR_MOVE / 2) * outflow)


def _next_move(outflows: np.ndarray, edges: np.ndarray, within: float) -> tuple[float, float] | None:
    """The hours until the first large step on the way to a clear move within so many, and the outflow after it."""
    moves = np.flatnonzero(_is_clear(outflows[1:], outflows[0]) & (edges[:-1] <= within))
    if not len(moves):
        return None
    steps = np.abs(np.diff(outflows[: moves[0] + 2]))
    before = (steps >= steps.max() / 2).argmax()
    return float(edges[before]), float(outflows[before + 1])
