"""What was open at a reading and what is open since, from the readings and the moves together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta

import numpy as np
import pandas as pd

from damcbr.dam.history.releases import BEYOND_TURBINES
from damcbr.dam.operations.moves import Move, split_at
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.operations.timed import TimedReadings
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, OUTFLOW

_MORE_THAN_YESTERDAY = 1.25
_QUANTITIES = {"gates": GATES, "opening": GATE_OPENING, "outflow": OUTFLOW}


@dataclass(frozen=True, kw_only=True)
class ReleaseInForce(StatedRelease):
    """The release in force, as read or recorded, and never estimated."""

    move: Move | None = None  # the one that set it, unless a reading has since shown otherwise

    def after(self, move: Move, turbines: float) -> "ReleaseInForce":
        """A move that gives no gates leaves their number as it was. An old opening or outflow is out of date.

        `turbines` is the most m³/s that has passed with all gates shut. A move to more opens an unknown number.
        """
        if move.by_flow and move.outflow is None:
            return replace(self, gates=move.gates, opening=move.opening, openings=move.openings, move=move)
        gates = self.gates if move.gates is None else move.gates
        if gates == 0 and move.gates is None and (move.opening or (move.outflow or 0) > BEYOND_TURBINES * turbines):
            gates = None
        if gates == self.gates and move.opening is None and move.outflow is None:  # the gates were kept as they are
            return replace(self, outflow=self.outflow if self.move else None, move=move)
        return ReleaseInForce(
            gates=gates, opening=move.opening, outflow=move.outflow, openings=move.openings, move=move
        )


@dataclass(frozen=True)
class Timeline:
    at_reading: ReleaseInForce
    now: ReleaseInForce
    is_fresh: bool  # the gates at the reading were read or set on its own day


def timeline(
    days: pd.DataFrame,
    as_read: pd.DataFrame,
    timed: TimedReadings,
    moves: Sequence[Move],
    day: date,
    until: time = time.max,
    *,
    turbines: float,
    flows_are_means: bool = False,
    holds_result: bool = False,
) -> Timeline:
    """The release at a day's last level up to this time, and since. Only `days` have the moves laid over them.

    With `holds_result`, what the day's row gives with no time is the result of its moves, and not what they changed.
    """
    level_read = timed.last(LEVEL, day, until)
    before, since = split_at(moves, day, level_read and level_read[0])
    state = _last_known(days.loc[: pd.Timestamp(day - timedelta(1))])
    if before and before[-1].day == day - timedelta(1) and before[-1].gates in (None, state.gates):
        state = state.after(before[-1], turbines)
    own_moves = [move for move in before if move.day == day]
    for move in own_moves:
        state = state.after(move, turbines)

    row, is_fresh = as_read.reindex([pd.Timestamp(day)]).iloc[0], any(move.gates is not None for move in own_moves)
    # What is read after a move since the level shows that move, so the vote must not count from it.
    until_moved = min(until, since[0].latest_moment.time()) if since and since[0].day == day else until
    believed = {name: quantity for name, quantity in _QUANTITIES.items() if not np.isnan(row[quantity.name])}
    for name, quantity in believed.items():
        clock, value = timed.last(quantity, day, until_moved) or (None, timed.untimed(quantity, day))
        is_mean = quantity is OUTFLOW and not own_moves and timed.last(quantity, day) == (clock, value)
        is_mean = is_mean and _is_turbines(timed, row, day, value)
        if is_mean or timed.last(quantity, day) is None:
            value = row[quantity.name]
        if np.isnan(value) or (clock is None and holds_result):
            continue
        if state.move is None or _outdates(state.move, day, clock, flows_are_means and quantity is OUTFLOW):
            state, is_fresh = _as_read(state, name, value), is_fresh or quantity is GATES

    now = state
    for move in since:
        now = now.after(move, turbines)
    for name, quantity in believed.items() if since else ():
        if (read := timed.last(quantity, day, until)) and since[-1].precedes(day, read[0]):
            now = _as_read(now, name, read[1])
    return Timeline(state, now, is_fresh)


def _is_turbines(timed: TimedReadings, row: pd.Series, day: date, outflow: float) -> bool:
    """They follow the demand from hour to hour, so their day's mean says more than their last reading."""
    has_spilled = row[GATES.name] > 0 or row[GATES.peak] > 0
    return not has_spilled and not outflow > _MORE_THAN_YESTERDAY * timed.highest(OUTFLOW, day - timedelta(1))


def _last_known(days: pd.DataFrame) -> ReleaseInForce:
    """An opening or an outflow is taken only from the row that gives the gates."""
    stamp = days.gates.last_valid_index() or days.outflow.last_valid_index()
    state = ReleaseInForce()
    for name, quantity in _QUANTITIES.items() if stamp else ():
        if not np.isnan(value := days.loc[stamp, quantity.name]):
            state = _as_read(state, name, value)
    return state


def _outdates(move: Move, day: date, clock: time | None, is_mean: bool) -> bool:
    """Whether a reading says more than the move. A mean of the last 24 hours hides a move that was made in them."""
    return move.precedes(day, clock) and not (is_mean and clock is None and move.time and move.outflow is not None)


def _as_read(state: ReleaseInForce, name: str, value: float) -> ReleaseInForce:
    if name == "gates":
        return state if value == state.gates else ReleaseInForce(gates=int(value))
    if name == "opening":
        return state if value == state.opening else replace(state, opening=float(value), openings=None)
    return replace(state, outflow=float(value))
