"""What following the advice would do, with its later corrections, and what to do until the next reading."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.control.goals import RETURN_HOURS, Goals
from damcbr.dam.control.optimiser import optimise
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import level_at, releases_of, room_under, volume_at

MARK_SHARE = 0.5  # of the way from the level to the danger level
WATCHED_HOURS = 3.0  # a standing order covers at least this long, as a reading can be late
CLEAR_MOVE = 0.1  # as a share of the release


@dataclass(frozen=True, eq=False)
class Schedule:
    levels: np.ndarray  # (member, lead), in m, at each edge
    outflows: np.ndarray  # (member, lead), in m³/s
    next_move: tuple[float, float] | None  # in how many hours, and to what outflow
    read_again: float  # in how many hours
    standing_order: tuple[float, float] | None  # at what level to go to what outflow


def schedule_of(
    limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float
) -> Schedule:
    """The schedule of a batch of one row that starts with this outflow, in m³/s."""
    futures, hours = inflow[0], np.diff(edges, prepend=0)
    now = volume_at(limits, goals.level)
    outflows = np.full(futures.shape, float(outflow))
    if len(edges) > 1:
        level = level_at(limits, now + (futures[:, 0] - outflow) * hours[0])
        each = goals[np.zeros(len(futures), dtype=int)]
        room = room_under(limits, level, each.danger, each.usual, edges[1:] - edges[0])
        curve = otherwise(volume_at(limits, each.curve) - volume_at(limits, level), np.inf)
        outflows[:, 1:] = releases_of(room, futures[:, 1:], curve, np.maximum(each.free, outflow), RETURN_HOURS)
    levels = level_at(limits, now + np.cumsum((futures - outflows) * hours, axis=1))
    middle = np.median(outflows, axis=0)
    moves = np.flatnonzero(np.abs(middle - outflow) > CLEAR_MOVE * np.maximum(middle, outflow))
    next_move = (float(edges[moves[0] - 1]), float(middle[moves[0]])) if len(moves) else None
    order = standing_order(limits, goals, inflow, edges, step, outflow)
    return Schedule(levels, outflows, next_move, float(step[0]), order)


def standing_order(
    limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float
) -> tuple[float, float] | None:
    """A mark, in m, and the release to go to there, in m³/s, or None if no future comes near it in time."""
    if not goals.level[0] < goals.danger[0]:
        return None
    mark = goals.level + MARK_SHARE * (goals.danger - goals.level)
    hours = np.diff(np.minimum(edges, max(step[0], WATCHED_HOURS)), prepend=0)
    rise = np.cumsum((inflow[0] - outflow) * hours, axis=1).max(axis=1)
    reaching = rise >= volume_at(limits, mark) - volume_at(limits, goals.level)
    if not reaching.any():
        return None
    there = replace(goals, level=mark, held=np.array([outflow]), released=np.maximum(goals.released, outflow))
    release = float(optimise(limits, there, inflow[:, reaching], edges, step).outflow[0])
    return (float(mark[0]), release) if release > outflow else None
