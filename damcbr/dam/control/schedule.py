"""What following the advice would do, with its later corrections, and what to do until the next reading."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.control.goals import RETURN_HOURS, TAPER, Goals
from damcbr.dam.control.optimiser import Goal, optimise
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import level_at, releases_of, room_under, volume_at, volume_by

HIGH = 0.9  # of the futures bring less than a high one
WATCHED_HOURS = 3.0  # a standing order covers at least this long, as a reading can be late
EARLY_SHARE = 2 / 3  # of that time, in which a high future takes the pool to the order's mark
MARK_SHARE = 0.5  # of the room under the danger level; the mark lies no higher
SOON_SHARE = 1 / 3  # of that time; the order must hold a pool that gets to the mark so soon
ASKED_AGAIN = (1, 2, 4, 7, 12, 24, 48)  # hours from now
FORESEEN_HOURS = 24.0  # or three steps; a later move is too unsure to be called likely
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
        room = room_under(later, level, each.danger, each.ordinary, edges[1:] - edges[0])
        curve = otherwise(volume_at(limits, each.curve) - volume_at(limits, level), np.inf)
        free = np.maximum(each.free, outflow)
        begun = max(outflow, put_off)

        def planned(rise: np.ndarray) -> np.ndarray:
            kept = _kept(goals, futures, begun, rise)
            return releases_of(room, futures[:, 1:], curve, free, RETURN_HOURS, kept[:, 1:])

        outflows[:, 1:] = planned(np.zeros(len(edges)))
        is_held = np.logical_and.accumulate(np.median(outflows, axis=0) * (1 - CLEAR_MOVE) <= begun)
        if (rise := _likely_rise(limits, goals, futures, edges, step, begun, is_held)).any():
            outflows[:, 1:] = planned(rise)
    levels = level_at(limits, now + np.cumsum((futures - outflows) * hours, axis=1))
    return Schedule(
        levels,
        outflows,
        _next_move(np.median(outflows, axis=0), edges, max(FORESEEN_HOURS, 3 * step[0])),
        _read_again(limits, goals, futures[:, 0] - outflow, float(step[0])),
        standing_order(limits, goals, inflow, edges, step, outflow),
    )


def _kept(goals: Goals, futures: np.ndarray, begun: float, rise: np.ndarray) -> np.ndarray:
    """What the later advice would release in each future even if hindsight would not, as (member, lead), in m³/s.

    That is the usual release, and until a larger inflow crests the release that has `begun` or its likely rise.
    """
    usual = np.minimum(goals.usual, TAPER * futures) if goals.after_flood[0] else goals.usual
    crests = futures.max(axis=1, keepdims=True)
    is_before_crest = (np.arange(len(rise)) <= futures.argmax(axis=1, keepdims=True)) & (crests > begun)
    return np.maximum(usual, np.where(is_before_crest, np.clip(rise, begun, crests), 0.0))


def _likely_rise(
    limits: Limits, goals: Goals, futures: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float,
    is_held: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """For each interval, the first clearly larger release that will be advised if the middle future comes, or 0.

    Hindsight rises late, as it hedges against nothing. So while it holds this outflow, the optimiser is asked again,
    with futures that are as wide about the middle as they are now.
    """
    middle, hours = np.median(futures, axis=0), np.diff(edges, prepend=0)
    leads = np.flatnonzero(np.isin(edges, ASKED_AGAIN) & is_held)
    if not (len(leads) and middle.max() > max(outflow, goals.harmless[0]) and np.isfinite(goals.danger[0])):
        return np.zeros(len(edges))
    centres, count = edges - hours / 2, len(leads)
    middle_then = np.interp(edges[leads, None] + centres, centres, middle)
    growth = np.divide(middle_then, middle, out=np.ones(middle_then.shape), where=(middle > 0) & (middle_then > 0))
    stored = volume_at(limits, goals.level) + np.cumsum((middle - outflow) * hours)
    then = replace(
        _holding(goals, outflow)[np.zeros(count, int)],
        level=level_at(limits, stored[leads]),
        brought=np.maximum(goals.brought, np.maximum.accumulate(middle)[leads]),
    )
    unbound = replace(limits, least_now=np.zeros(count), most_now=np.full(count, np.inf), choices=None)
    advised = optimise(unbound, then, futures * growth[:, None], edges, np.repeat(step, count)).outflow
    is_rise = advised * (1 - CLEAR_MOVE) > outflow
    first = is_rise.argmax()
    return np.where(is_rise[first] & (np.arange(len(edges)) > leads[first]), advised[first], 0.0)


def standing_order(
    limits: Limits, goals: Goals, inflow: np.ndarray, edges: np.ndarray, step: np.ndarray, outflow: float
) -> tuple[float, float] | None:
    """A mark, in m, and the larger release to go to there, in m³/s; or None if the danger level needs none.

    A high future gets to the mark well before the next reading. The release is for the futures that get there.
    """
    watched, room = np.maximum(step, WATCHED_HOURS), _room_to_mark(limits, goals)
    if not room > 0:
        return None
    coming = volume_by(inflow, edges, watched)[0] / watched
    surprise = goals.harmless[0] * watched[0] / WATCHED_HOURS  # plausible even where no future has it
    surplus = max(float(np.quantile(coming, HIGH)) - outflow, surprise)
    to_mark = min(room / watched[0], EARLY_SHARE * surplus)
    if not to_mark > 0:
        return None
    reaching = coming >= min(outflow + to_mark, coming.max())
    # A pool that gets there may have shown that even these were too low.
    shortfall = np.maximum(outflow + to_mark / SOON_SHARE - coming[reaching], 0)
    futures = inflow[:, reaching] + np.outer(shortfall, np.append(0, edges[:-1]) < watched)
    mark = level_at(limits, volume_at(limits, goals.level) + to_mark * watched)
    limits = replace(limits, ahead=replace(limits.ahead, waits=()))  # by then the danger level cannot wait
    there = replace(_holding(goals, outflow), level=mark)
    order = optimise(limits, there, futures, edges, (1 - SOON_SHARE) * watched)
    is_needed = order.goal[0] in (Goal.DANGER, Goal.MOST) and order.outflow[0] > outflow
    return (float(mark[0]), float(order.outflow[0])) if is_needed else None


def _holding(goals: Goals, outflow: float) -> Goals:
    """The goals once this outflow has been set."""
    return replace(goals, held=np.array([outflow]), released=np.maximum(goals.released, outflow))


def _room_to_mark(limits: Limits, goals: Goals) -> float:
    """The most that the pool may gain before the next reading, in hours of 1 m³/s. It is NaN with no danger level."""
    return MARK_SHARE * float((volume_at(limits, goals.danger) - volume_at(limits, goals.level))[0])


def _next_move(outflows: np.ndarray, edges: np.ndarray, within: float) -> tuple[float, float] | None:
    """The hours until the first clear change of these outflows, if it is within so many, and the outflow then."""
    is_move = np.abs(outflows[1:] - outflows[0]) > CLEAR_MOVE * np.maximum(outflows[1:], outflows[0])
    moves = np.flatnonzero(is_move & (edges[:-1] <= within))
    return (float(edges[moves[0]]), float(outflows[moves[0] + 1])) if len(moves) else None


def _read_again(limits: Limits, goals: Goals, stored: np.ndarray, step: float) -> float:
    """The usual step, or the hours in which a high future, which stores these m³/s, gets to the mark."""
    room, rate = max(_room_to_mark(limits, goals), 0), float(np.quantile(stored, 1 - goals.accepted_risk[0]))
    return min(step, max(room / rate, SOONEST_READING)) if rate > 0 and rate * step > room else step
