"""What guards the pool until the next reading: when to look again, and a standing order."""

from dataclasses import replace

import numpy as np

from damcbr.dam.control.goals import Goals
from damcbr.dam.control.optimiser import Goal, optimise
from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import level_at, volume_at, volume_by
from damcbr.dam.inflow.futures import HIGH

WATCHED_HOURS = 4.0  # a standing order covers at least this long, as a reading can be late
MARK_SHARE = 2 / 3  # the order's mark lies so far on the way to the danger level, or to where a high future gets
_SOON_SHARE = 1 - MARK_SHARE  # of the watched time; the order must hold a pool that gets to the mark so soon
SOONEST_READING = 0.25  # hours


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
    to_mark = min(room / watched[0], MARK_SHARE * surplus)
    if not to_mark > 0:
        return None
    reaching = coming >= min(outflow + to_mark, coming.max())
    # A pool that gets there may have shown that even these were too low.
    shown = outflow + to_mark / _SOON_SHARE
    shortfall = np.maximum(shown - coming[reaching], 0)
    futures = inflow[:, reaching] + np.outer(shortfall, np.append(0, edges[:-1]) < watched)
    mark = level_at(limits, volume_at(limits, goals.level) + to_mark * watched)
    limits = replace(limits, ahead=replace(limits.ahead, waits=()))  # by then the danger level cannot wait
    # The order is followed with no new reading, so it asks for no flood that neither a future nor the mark shows.
    foreseen = max(inflow.max(), outflow + to_mark)
    most = max(min(shown, foreseen), np.median(coming[reaching]), goals.brought[0], goals.harmless[0])
    limits = replace(limits, most_now=np.minimum(limits.most_now, most))
    there = replace(goals.holding(outflow), level=mark)
    order = optimise(limits, there, futures, edges, (1 - _SOON_SHARE) * watched)
    is_needed = order.goal[0] in (Goal.DANGER, Goal.MOST) and order.outflow[0] > outflow
    return (float(mark[0]), float(order.outflow[0])) if is_needed else None


def _room_to_mark(limits: Limits, goals: Goals) -> float:
    """The most that the pool may gain before the next reading, in hours of 1 m³/s. It is NaN with no danger level."""
    return MARK_SHARE * float((volume_at(limits, goals.danger) - volume_at(limits, goals.level))[0])


def read_again(limits: Limits, goals: Goals, stored: np.ndarray, step: float) -> float:
    """The usual step, or the hours in which a high future, which stores these m³/s, gets to the highest mark."""
    room, rate = max(_room_to_mark(limits, goals), 0), float(np.quantile(stored, 1 - goals.accepted_risk[0]))
    return min(step, max(room / rate, SOONEST_READING)) if rate > 0 and rate * step > room else step
