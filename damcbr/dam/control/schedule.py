"""What following the advice would do, with its later corrections, and what to do until the next reading."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.control.goals import RETURN_HOURS, Goals
from damcbr.dam.control.optimiser import optimise
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import level_at, releases_of, room_under, volume_at, volume_by

MARK_SHARE = 2 / 3  # of the way from the level to the danger level
WATCHED_HOURS = 3.0  # a standing order covers at least this long, as a reading can be late
SURPRISE = 10.0  # times the harmless flow: an inflow that is plausible even where no future has it
OVERSHOOT = 3.0  # the order is for a rise of at least this many times the way to the mark
CLEAR_MOVE = 0.2  # as a share of the release
SOONEST_READING = 0.25  # hours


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
    now = volume_at(limits, goals.level)
    outflows = np.full(futures.shape, float(outflow))
    if len(edges) > 1:
        level = level_at(limits, now + (futures[:, 0] - outflow) * hours[0])
        each = goals[np.zeros(len(futures), dtype=int)]
        later = replace(limits, ahead=limits.ahead.after(outflow, edges))
        room = room_under(later, level, each.danger, each.usual, edges[1:] - edges[0])
        curve = otherwise(volume_at(limits, each.curve) - volume_at(limits, level), np.inf)
        free = np.maximum(each.free, outflow)
        outflows[:, 1:] = releases_of(room, futures[:, 1:], curve, free, RETURN_HOURS, begun=max(outflow, put_off))
    levels = level_at(limits, now + np.cumsum((futures - outflows) * hours, axis=1))
    return Schedule(
        levels,
        outflows,
        _next_move(np.median(outflows, axis=0), edges),
        _read_again(limits, goals, futures[:, 0] - outflow, float(step[0])),
        standing_order(limits, goals, inflow, edges, step, outflow),
    )


def standing_order(
    limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float
) -> tuple[float, float] | None:
    """A mark, in m, and the release to go to there, in m³/s, or None if no plausible inflow gets there in time."""
    mark, room = _mark(limits, goals)
    if not room > 0:
        return None
    watched = np.maximum(step, WATCHED_HOURS)
    to_mark, coming = outflow + room / watched[0], volume_by(inflow, edges, watched)[0] / watched[0]
    if max(2 * np.quantile(coming, 1 - goals.accepted_risk[0]), SURPRISE * goals.harmless[0]) < to_mark:
        return None
    # A pool that gets there has shown which futures were too low, and it may have shown that all were.
    reaching = coming >= min(to_mark, coming.max())
    shortfall = np.maximum(outflow + OVERSHOOT * room / watched[0] - coming[reaching], 0)
    futures = inflow[:, reaching] + np.outer(shortfall, np.append(0, edges[:-1]) < watched[0])
    there = replace(goals, level=mark, held=np.array([outflow]), released=np.maximum(goals.released, outflow))
    limits = replace(limits, ahead=replace(limits.ahead, waits=()))  # by then the danger level cannot wait
    release = float(optimise(limits, there, futures, edges, watched).outflow[0])
    return (float(mark[0]), release) if release > outflow else None


def _mark(limits: Limits, goals: Goals) -> tuple[np.ndarray, float]:
    """The level at which to act before the next reading, and the room under it. They are NaN with no danger level."""
    mark = goals.level + MARK_SHARE * (goals.danger - goals.level)
    return mark, float((volume_at(limits, mark) - volume_at(limits, goals.level))[0])


def _next_move(outflows: np.ndarray, edges: np.ndarray) -> tuple[float, float] | None:
    moves = np.flatnonzero(np.abs(outflows - outflows[0]) > CLEAR_MOVE * np.maximum(outflows, outflows[0]))
    return (float(edges[moves[0] - 1]), float(outflows[moves[0]])) if len(moves) else None


def _read_again(limits: Limits, goals: Goals, stored: np.ndarray, step: float) -> float:
    """The usual step, or the hours in which a high future, which stores these m³/s, gets to the mark."""
    room, rate = max(_mark(limits, goals)[1], 0), float(np.quantile(stored, 1 - goals.accepted_risk[0]))
    return min(step, max(room / rate, SOONEST_READING)) if rate > 0 and rate * step > room else step
