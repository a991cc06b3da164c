"""What the outlets were set to at each moment, and what left the pool between the readings."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import change, earlier, latest, otherwise
from damcbr.dam.history.history import DAY, History, day_of
from damcbr.dam.history.physics import Physics, flows_follow_gates
from damcbr.dam.reservoir.outlets import Release

_BEFORE_DECISION = 1e-5  # hours by which a reading with no time comes before its day's decision
BEYOND_TURBINES = 1.25  # times the most that has passed with all gates shut
_LONGEST_CARRIED = 30.0  # hours for which a release that was not read again still counts in the balance


class Releases:
    """The readings and the recorded moves, as one run of events.

    A row with no time gives two: what was in force at its reading, and then that day's decision.
    """

    def __init__(self, history: History, level: np.ndarray, moves: History, physics: Physics) -> None:
        """`level` is the last believed one at each row."""
        self._history, self._physics = history, physics
        self._events, self._is_move, self._own = _events(history, moves, physics)
        self.hours = self._events.hours
        self._reading = self._own  # each event's row
        if len(self.hours) > len(history):
            self._reading = history.row_at(self.hours + 1.5 * _BEFORE_DECISION).clip(min=0)
        self.in_force = self._carried(level[self._reading])

    def after(self, rows: np.ndarray) -> Release:
        """The release that each of these readings shows or leaves in force."""
        return self.in_force[self._own[rows]]

    @cached_property
    def outflows(self) -> np.ndarray:
        """The outflow in m³/s that each reading shows or leaves in force."""
        return self.in_force.outflow[self._own]

    def before_decision(self, rows: np.ndarray) -> Release:
        """The release that was in force before anything was decided on each row's day."""
        return self.at(self._history.hours[rows] // DAY * DAY - _BEFORE_DECISION / 2)

    def at(self, hours: np.ndarray) -> Release:
        """The release in force at each of these moments; unknown before the first."""
        events = np.searchsorted(self.hours, hours, side="right") - 1
        release = self.in_force[events.clip(min=0)]
        for values in vars(release).values():
            values[events < 0] = np.nan
        return release

    def range_of(self, amount: str, first: np.ndarray, hours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most of an amount of the release, from each `first` event up to each of these moments."""
        bounds = np.column_stack([first, np.searchsorted(self.hours, hours, side="right")]).ravel()
        values = np.append(getattr(self.in_force, amount), np.nan)
        return np.fmin.reduceat(values, bounds)[::2], np.fmax.reduceat(values, bounds)[::2]

    def mean_outflow(self) -> np.ndarray:
        """For each row, the mean outflow since the row before in m³/s: as measured, or else by what was set."""
        history, timing = self._history, self._physics.timing
        outflow = self.mean_of(self.in_force.outflow)
        if not self._physics.has_outflow and not self._physics.outlets.has_gates:
            return otherwise(outflow, 0.0)
        if timing.delay == 0:
            measured = history.outflow if self._physics.has_outflow else history.spill
            outflow = otherwise(measured, outflow)
        return outflow

    def is_stale(self) -> np.ndarray:
        """For each row, whether its outflow is only carried on from so long ago that nothing is learned from it."""
        if not self._physics.has_outflow and not self._physics.outlets.has_gates:
            return np.zeros(len(self._history), bool)
        stated = np.isfinite(self._events.outflow) | np.isfinite(self._events.spill) | np.isfinite(self._events.gates)
        last_stated = latest(np.where(stated, self.hours, np.nan))[self._own]
        return ~(self._history.hours - last_stated <= _LONGEST_CARRIED) & ~(self.in_force.gates[self._own] >= 0)

    def mean_of(self, values: np.ndarray) -> np.ndarray:
        """For each row, the mean since the row before of a value that each event sets.

        A move counts from its time, or from the reading of its day if that has none.
        """
        history, events, timing, reading = self._history, self._events, self._physics.timing, self._reading
        is_untimed = ~history.is_timed[reading] & (day_of(events.hours) == day_of(history.hours[reading]))
        hours = change(np.where(is_untimed, history.hours[reading], events.hours))
        # Between two readings, a change came at some time that the record's timing tells.
        delay = np.where(events.is_timed, timing.delay, timing.gate_delay)
        delay = np.where(self._is_move | (earlier(self._is_move) == 1), 1.0, delay)
        after = np.where(events.is_timed | self._is_move, values, np.append(values[1:], np.nan))
        after[self._own] = values[self._own]  # only the event before a day's decision looks ahead, to that decision
        before = earlier(values)
        means = np.where(delay == 1, before, np.where(delay == 0, after, (before + after) / 2))
        rows = np.bincount(self._own + 1, minlength=len(values) + 1)[:-1].cumsum()  # the row that each leads up to
        counts = (hours > 0) & (rows < len(history))
        total, length = (np.bincount(rows[counts], part[counts], len(history)) for part in (means * hours, hours))
        return total / np.where(length > 0, length, np.nan)

    def _carried(self, level: np.ndarray) -> Release:
        events, outlets = self._events, self._physics.outlets
        outflow = events.outflow
        if self._physics.timing.delay == 0:  # a mean hides the outflow that a move within it has set
            outflow = np.where(earlier(self._is_move & events.is_timed & np.isfinite(outflow)) == 1, np.nan, outflow)
            outflow = np.where(self._is_move, events.outflow, outflow)
        gates = self._gates()
        has_moved = np.abs(change(gates)) > 0
        opening = _until(has_moved | (self._is_move & np.isfinite(outflow)), events.gate_opening)
        opening = np.where((gates == 0) & np.isfinite(latest(events.gate_opening)), 0.0, opening)
        is_relifted = np.isfinite(opening) & ~(change(opening) == 0)
        lifts = np.array([_until(np.isnan(opening) | is_relifted, lift) for lift in events.lifts.T])
        lifts = lifts.T.reshape(events.lifts.shape)
        if not outlets.has_gates:
            outflow = latest(outflow if self._physics.has_outflow else otherwise(outflow, events.spill))
            return Release(gates, opening, lifts, outflow, np.full(len(gates), np.nan), np.full(len(gates), np.nan))

        read_spill = np.where(gates == 0, 0.0, np.where(np.isnan(outflow), self._unhidden(events.spill), events.spill))
        other = latest((outflow - read_spill).clip(min=0))
        rated = outlets.rated(level, gates, opening)
        other = otherwise(other, latest((outflow - otherwise(rated, 0.0)).clip(min=0)))
        read_spill = otherwise(read_spill, (outflow - other).clip(min=0))
        # Gates pass what they were last seen to pass, and gates that join them as much, until a lift is changed.
        by_lift = np.isfinite(opening) & (outlets.by_opening is not None)
        rated = rated if outlets.by_gates else np.where(by_lift, rated, gates)
        is_reset = is_relifted | (gates == 0) | (has_moved & outlets.whole_gates) | (np.abs(change(by_lift * 1.0)) > 0)
        ratio = _until(is_reset, read_spill / np.where(rated > 0, rated, np.nan))
        usual = np.where(by_lift, 1.0, outlets.usual_share if outlets.by_gates else np.nan)
        spill = otherwise(read_spill, otherwise(ratio, usual) * rated)
        if not self._physics.has_outflow:
            other = otherwise(other, 0.0)
        outflow = otherwise(outflow, np.where(np.isnan(gates), latest(outflow), spill + otherwise(other, 0.0)))
        full = outlets.by_gates.flow(level, gates) if outlets.by_gates else np.zeros(len(gates))
        return Release(
            gates, opening, lifts, outflow, np.minimum(spill, outflow), spill / np.where(full > 0, full, np.nan)
        )

    def _gates(self) -> np.ndarray:
        """The open gates after each event. A move to more than shut gates ever passed opens an unknown number."""
        events = self._events
        stated = otherwise(events.gates, np.where(events.gate_opening == 0, 0.0, np.nan))
        gates = latest(stated)
        if not (is_uncounted := self._is_move & np.isnan(stated) & (gates == 0)).any():
            return gates
        turbines = np.fmax.accumulate(np.where(stated == 0, events.outflow, np.nan))
        opens = (events.gate_opening > 0) | (events.outflow > BEYOND_TURBINES * otherwise(turbines, 0.0))
        return _until(is_uncounted & opens, stated)

    def _unhidden(self, spill: np.ndarray) -> np.ndarray:
        """The spills, without those whose row's outflow a move has put out of date."""
        return np.where(np.isfinite(self._events.outflow), np.nan, spill)


def _events(history: History, moves: History, physics: Physics) -> tuple[History, np.ndarray, np.ndarray]:
    """The events in order, which of them are moves, and each row's own event."""
    if not len(moves) and history.is_timed.all():
        return history, np.zeros(len(history), bool), np.arange(len(history))
    is_own, untimed = flows_follow_gates(history, physics.timing), ~history.is_timed
    flows = {name: getattr(history, name) for name in ("outflow", "spill")}
    at_reading = {name: np.where(is_own, np.nan, flow)[untimed] for name, flow in flows.items()}
    decided = replace(history, **{name: np.where(is_own, flow, np.nan) for name, flow in flows.items()})
    events = History.joined(decided, History.of(history.hours[untimed] - _BEFORE_DECISION, **at_reading), moves)
    order = np.argsort(events.hours, kind="stable")
    return events[order], order >= len(events) - len(moves), np.flatnonzero(order < len(history))


def _until(ends: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The last known value at each event, unless one that `ends` it has come since."""
    carried = latest(np.where(ends & np.isnan(values), np.inf, values))
    return np.where(np.isinf(carried), np.nan, carried)
