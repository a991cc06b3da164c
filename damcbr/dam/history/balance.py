"""A stretch of the record under one physics: the levels that can be believed, and the water that came and went."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import earlier, latest, otherwise
from damcbr.dam.history.false_flows import without_false_flows
from damcbr.dam.history.history import DAY, MOMENT, History
from damcbr.dam.history.physics import Physics
from damcbr.dam.history.releases import Releases
from damcbr.dam.history.tracking import Steps, slips, spikes, track
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR, FlowTiming

PRESENT = 2.0  # hours, over which the present rise is measured


class Balance:
    """Each array has a value for each row, which no later row changes unless its name says so. Flows are in m³/s."""

    def __init__(self, history: History, moves: History, physics: Physics, *, in_hindsight: bool = False) -> None:
        self.outflow_as_read = history.outflow
        if physics.balanced and physics.has_outflow:
            history = without_false_flows(history, moves, physics.balanced_pool(), in_hindsight=in_hindsight)
        self.history, self.physics = history, physics
        self.releases = Releases(history, latest(history.level), moves, physics)
        self._released = self.releases.mean_outflow()  # since the row before; the last known one goes on
        self.outflow = np.where(self.releases.is_stale(), np.nan, self._released)
        self.reported = otherwise(physics.timing.mean_inflow(history.inflow), history.inflow)
        self.rain = day_rain(history)
        self._steps = self._steps_in_volumes() if physics.balanced else steps_in_metres(history, self.rain)
        self.track = track(self._steps)
        self.is_doubtful = self.track.is_doubtful
        self.level = np.where(self.is_doubtful, np.nan, history.level)  # as it could be believed when it was read
        if self.is_doubtful.any():
            self.releases = Releases(history, latest(self.level), moves, physics)

    @cached_property
    def inflow(self) -> np.ndarray:
        """The best estimate of the mean since the row before; where the balance is unknown, the reported one."""
        if not self.physics.balanced:
            return self.reported
        is_shown = np.isfinite(self.reported) | np.isfinite(self.level + self.outflow + earlier(latest(self.level)))
        return np.where(is_shown & ~self.is_doubtful, self.track.inflow, np.nan)

    @cached_property
    def ripple(self) -> np.ndarray:
        """The m of each level that are taken for the gauge's noise, to the centimetre."""
        return self.track.ripple.round(2)

    @cached_property
    def level_in_hindsight(self) -> np.ndarray:
        """The levels, without those that were doubtful and that the next reading did not bear out."""
        level = np.where(slips(self.history.level, self.is_doubtful), np.nan, self.history.level)
        if self.physics.balanced and self.physics.has_outflow:  # else gates may have drawn a real peak down unseen
            level[spikes(level, self.is_doubtful)] = np.nan
        return level

    @cached_property
    def inflow_in_hindsight(self) -> np.ndarray:
        """The mean since the row before that makes the real releases give the real levels; NaN with no balance.

        What came between two levels is spread evenly over the rows between them.
        """
        rows = np.flatnonzero(np.isfinite(self.level_in_hindsight))
        if not self.physics.balanced or not len(rows):
            return np.full(len(self.history), np.nan)
        stored = self.physics.balanced_pool().storage(self.level_in_hindsight[rows]) / HM3_AN_HOUR
        stored = np.interp(self.elapsed, self.elapsed[rows], stored, left=np.nan, right=np.nan)
        return np.diff(stored, prepend=np.nan) / self.history.span + self.outflow

    @cached_property
    def elapsed(self) -> np.ndarray:
        """The hours that the rows' spans add up to."""
        return np.cumsum(self.history.span)

    @cached_property
    def highs(self) -> np.ndarray:
        """The highest level, day's rise, reported inflow and day's rain before each row, and after the last."""
        inflow = np.where(self.is_doubtful, np.nan, self.history.inflow)
        values = np.array([self.level, self.rise(np.arange(len(self.history)), DAY), inflow, self.rain])
        return np.fmax.accumulate(np.hstack([np.full((len(values), 1), np.nan), values]), axis=1)

    def rise(self, rows: np.ndarray, hours: float = PRESENT, *, with_ripple: bool = True) -> np.ndarray:
        """The rise in m a day over so many hours before the last believed level at each row.

        Between two levels the pool is taken to move evenly, and before the first to stand still.
        """
        read = np.flatnonzero(np.isfinite(self.level))
        if not len(read):
            return np.full(len(rows), np.nan)
        last = read[(np.searchsorted(read, rows, side="right") - 1).clip(min=0)]
        since = np.maximum(self.elapsed[last] - hours, self.elapsed[read[0]])
        level = self.level if with_ripple else self.level - self.ripple
        change = level[last] - np.interp(since, self.elapsed[read], level[read])
        return np.where((last <= rows) & (last > read[0]), DAY * change / hours, np.nan).round(9)

    def before_decision(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tracked inflow, and whether the level is doubtful, had these rows not shown their own day's release."""
        steps = self._steps
        if self.physics.balanced and self.physics.timing.flows == FlowTiming.SPOT:
            held = otherwise(self.releases.before_decision(rows).outflow, steps.outflow[rows])
            unseen = replace(steps[rows], outflow=np.where(self.history.is_timed[rows], steps.outflow[rows], held))
            count = rows.max() + 1
            order = np.argsort(np.append(np.arange(count), rows - 0.5))  # each is tried just before its own row
            tried = track(_joined(steps[:count], unseen)[order], order >= count)[order.argsort()[count:]]
            return tried.inflow, tried.is_doubtful
        return self.track.inflow[rows], self.is_doubtful[rows]

    def _steps_in_volumes(self) -> Steps:
        history, pool = self.history, self.physics.balanced_pool()
        stored = pool.storage(history.level) / HM3_AN_HOUR
        metre = pool.area(latest(history.level)) / HM3_AN_HOUR
        # By the hour, the latest spot value shows a rise sooner than its mean with the one before.
        reported = np.where(history.is_timed, history.inflow, self.reported)
        reported = reported if self.physics.has_outflow else np.full(len(history), np.nan)
        # Between two such values, the release may have changed at once, or only at the end.
        leeway = np.where(history.is_timed, otherwise(np.abs(history.outflow - self._released), 0.0), 0.0)
        return Steps(history.span, stored, metre, self._released, leeway, reported, self.rain, history.is_vouched)


def steps_in_metres(history: History, rain: np.ndarray) -> Steps:
    """The steps of a pool whose balance is unknown."""
    ones = np.ones(len(history))
    return Steps(history.span, history.level, ones, 0 * ones, 0 * ones, np.nan * ones, rain, history.is_vouched)


def without_slips(history: History) -> History:
    """The history with its mistyped levels blank, as far as the levels alone can show them."""
    is_doubtful = track(steps_in_metres(history, day_rain(history))).is_doubtful
    return replace(history, level=np.where(slips(history.level, is_doubtful), np.nan, history.level))


def first_of_last_day(history: History, rows: np.ndarray) -> np.ndarray:
    """For each of these rows, the first that belongs to its last 24 hours."""
    return np.searchsorted(history.hours, history.hours[rows] - DAY + MOMENT)


def day_rain(history: History) -> np.ndarray:
    """For each row, the mm of its last 24 hours; NaN if no rain was reported in them."""
    first = first_of_last_day(history, np.arange(len(history)))
    fallen, reports = (np.append(0, np.nancumsum(each)) for each in (history.rain, np.isfinite(history.rain)))
    return np.where(reports[1:] > reports[first], (fallen[1:] - fallen[first]).round(6), np.nan)


def day_peak(history: History, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The highest of these values in each row's last 24 hours."""
    bounds = np.column_stack([first_of_last_day(history, rows), rows + 1]).ravel()
    return np.fmax.reduceat(np.append(values, np.nan), bounds)[::2]


def _joined(first: Steps, second: Steps) -> Steps:
    return Steps(*map(np.concatenate, zip(vars(first).values(), vars(second).values(), strict=True)))
