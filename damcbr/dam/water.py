"""The water walked forward through a record. It is learned afresh on a fixed schedule, from earlier rows only."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import is_unknown, known, otherwise
from damcbr.dam.control.goals import harmless_flow
from damcbr.dam.control.problem import Course
from damcbr.dam.history.balance import Balance, without_slips
from damcbr.dam.history.history import DAY, NO_ROWS, History
from damcbr.dam.history.physics import Physics, fit_physics
from damcbr.dam.history.thinning import by_the_hour
from damcbr.dam.inflow.catchment import Catchment
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.integral import Integral
from damcbr.dam.inflow.model import InflowModel
from damcbr.dam.inflow.rises import RiseModel, Rises
from damcbr.dam.reservoir.hydraulics import Hydraulics
from damcbr.dam.reservoir.river import River, RiverRecord, without_leaps

_MEMORY = 4400 * DAY  # about twelve years are learned from
_WARM_UP = 60 * DAY
_FEWEST_ROWS, _GROWTH = 3, 1 / 6  # between two fits
_LONGEST_PERIOD, _LONGEST_TIMED_PERIOD = 365 * DAY, 120 * DAY
_FITS_KEPT = 3
_SOON = 100  # rows
_DRY = 0.05  # of the days
_FULL = 0.9  # the share of the time for which a pool is not full


@dataclass(frozen=True, eq=False)
class Fit:
    """All that is learned from the rows before a period."""

    past: History
    moves: History
    physics: Physics
    kept: Forecasts
    entered: Hydraulics

    @cached_property
    def balance(self) -> Balance:
        return Balance(self.past, self.moves, self.physics)

    @cached_property
    def inflows(self) -> InflowModel:
        return InflowModel(catchment_of(self.balance, self.base_release), self.kept, self.entered.upstream_hours)

    @cached_property
    def river(self) -> River | None:
        """The river below, by its gauge's level or else by its flow; None with no gauge."""
        is_level = bool(np.isfinite(self.past.downstream_level).any())
        if not is_level and np.isnan(self.past.downstream_flow).all():
            return None
        return River(river_record_of(self.balance, is_level), is_level=is_level, travel_hours=self.entered.travel_hours)

    @cached_property
    def rises(self) -> RiseModel:
        """The model of a dam whose balance is unknown."""
        balance, hours = self.balance, self.past.hours
        rows = np.flatnonzero(np.isfinite(balance.level))
        rows = rows[np.diff(hours[rows] // (DAY / 4), prepend=-np.inf) > 0]
        later = self.past.row_at(hours[rows] + DAY)
        is_whole = (hours[later] - hours[rows] > 0.8 * DAY) & np.isfinite(balance.level[later])
        rows, later = rows[is_whole], later[is_whole]
        gates, next_gates = balance.releases.after(rows).gates, balance.releases.after(later).gates
        rise, next_rise = balance.rise(rows, DAY), balance.rise(later, DAY)
        level = balance.level[later]
        filled = level > (np.quantile(level, _FULL) if len(level) else 0)
        return RiseModel(Rises(rise, balance.rain[rows], balance.rain[later], next_rise, gates, next_gates, filled))

    @cached_property
    def unrecorded(self) -> float:
        """The usual daily change of the net inflow in m³/s, where it includes turbines that are not recorded."""
        changes = known(np.abs(np.diff(self._net_inflows)))
        return float(np.median(changes)) if len(changes) else 0.0

    @cached_property
    def base_release(self) -> float:
        """The m³/s that such turbines take, as the dry days show. The river is the net inflow and this together."""
        inflows = known(self._net_inflows)
        return max(-float(np.quantile(inflows, _DRY)), 0.0) if len(inflows) else 0.0

    @cached_property
    def _net_inflows(self) -> np.ndarray:
        """Each day's, at a dam that records no outflow."""
        hours = self.past.hours
        if self.physics.has_outflow or len(hours) < 2:
            return np.empty(0)
        return Integral(hours, self.balance.inflow[1:]).means(np.arange(hours[0], hours[-1], DAY))

    @cached_property
    def harmless(self) -> float:
        """A flow that this dam often releases, in m³/s."""
        return harmless_flow(course_of(self.balance))


@dataclass(frozen=True, eq=False)
class Period:
    """The rows on which one fit is in force. Its balance starts some weeks earlier, at the record's row `first`."""

    fit: Fit
    first: int
    balance: Balance

    @property
    def physics(self) -> Physics:
        return self.fit.physics

    @cached_property
    def river_record(self) -> RiverRecord:
        """What the fit's river is asked about."""
        return river_record_of(self.balance, bool(self.fit.river and self.fit.river.reach.is_level))


class Water:
    """Rows are those of the history. A row's result is the same in any batch, and whatever rows come after it.

    `kept` gives the dam's forecasts for a timed or an untimed reading.
    """

    def __init__(
        self,
        history: History,
        hydraulics: Hydraulics,
        *,
        has_gates: bool,
        moves: History = NO_ROWS,
        kept: Callable[[bool], Forecasts] = lambda is_timed: Forecasts(),
    ) -> None:
        self.history, self.hydraulics, self.has_gates, self.kept = history, hydraulics, has_gates, kept
        self.moves = moves
        self.fits: dict[int, Fit] = {}  # by the row on which each comes into force
        self.starts = _refit_rows(history)
        self._latest: dict[int, Period] = {}

    def period(self, row: int = -1) -> Period:
        number = bisect_right(self.starts, row % len(self.history)) - 1
        if (period := self._latest.get(number)) is None:
            start, stop = [*self.starts, len(self.history)][number : number + 2]
            fit, first = self._fit(start), self._first_within(start, _WARM_UP)
            moves = self.moves[self.moves.hours.searchsorted(self.history.hours[first] - _WARM_UP) :]
            period = Period(fit, first, Balance(self.history[first:stop], moves, fit.physics))
            self._latest = {number: period}
        return period

    def periods(self, rows: np.ndarray) -> Iterator[tuple[Period, np.ndarray]]:
        """Each period that holds some of these rows, and their places among them."""
        numbers = np.searchsorted(self.starts, rows, side="right") - 1
        for number in sorted(set(numbers.tolist())):
            yield self.period(self.starts[number]), np.flatnonzero(numbers == number)

    def physics(self, row: int = -1) -> Physics:
        """The physics in force on this row."""
        return self._fit(self.starts[bisect_right(self.starts, row % len(self.history)) - 1]).physics

    @cached_property
    def in_hindsight(self) -> Balance:
        """The whole record, under the physics that all of it shows."""
        return Balance(self.history, self.moves, self._physics(self.history, len(self.history) - 1), in_hindsight=True)

    def _fit(self, start: int) -> Fit:
        if (fit := self.fits.get(start)) is None:
            past = self.history[self._first_within(start, _MEMORY) : start]
            moves = self.moves[self.moves.hours < past.hours.max(initial=-np.inf)]
            kept = self.kept(bool(self.history.is_timed[start]))
            physics = self._physics(past, start)
            past = by_the_hour(past, flows_are_means=physics.timing.delay == 0)
            fit = Fit(past, moves, physics, kept, self.hydraulics)
            self.fits = dict([*self.fits.items(), (start, fit)][-_FITS_KEPT:])
        return fit

    def _physics(self, past: History, row: int) -> Physics:
        first_level = float(self.history.level[np.isfinite(self.history.level).argmax()])
        is_timed = bool(past.is_timed.mean() > 0.5 if len(past) else self.history.is_timed[row])
        believed = without_slips(past)
        return fit_physics(
            believed, self.hydraulics, np.nan_to_num(first_level), has_gates=self.has_gates, is_timed=is_timed
        )

    def _first_within(self, row: int, hours: float) -> int:
        return int(np.searchsorted(self.history.hours, self.history.hours[row] - hours))


def catchment_of(balance: Balance, base_release: float = 0.0) -> Catchment:
    history = balance.history
    return Catchment(history.hours, balance.inflow + base_release, history.rain, history.upstream_outflow)


def river_record_of(balance: Balance, is_level: bool) -> RiverRecord:
    history = balance.history
    gauge = history.downstream_level if is_level else history.downstream_flow
    return RiverRecord(history.hours, without_leaps(gauge), balance.outflow, balance.inflow, history.rain)


def course_of(balance: Balance) -> Course:
    return Course(balance.history.hours, balance.level, otherwise(balance.inflow, balance.reported), balance.outflow)


def _refit_rows(history: History) -> list[int]:
    """Often at first, and less often as one more row matters less. It starts again when the record gains a kind."""
    kinds = [history.level, history.rain, history.gates, history.inflow, history.outflow, history.spill]
    kinds += history.gate_opening, history.downstream_level, history.downstream_flow
    firsts = [_first_known(values) for values in kinds] + [history.is_timed.argmax()]
    restarts = sorted({0, *(int(first) + _FEWEST_ROWS for first in firsts if first > _FEWEST_ROWS)})
    rows, hours, count = [], history.hours, len(history)
    for restart, end in zip(restarts, [*restarts[1:], count], strict=True):
        row = restart
        while row < min(end, count):
            rows.append(row)
            due = hours.item(row) + (_LONGEST_TIMED_PERIOD if history.is_timed[row] else _LONGEST_PERIOD)
            row = min(row + max(int((row - restart) * _GROWTH), _FEWEST_ROWS), int(hours.searchsorted(due)))
    return rows


def _first_known(values: np.ndarray) -> int:
    """The row of the first known value, or 0 if there is none. Most columns need no search beyond their start."""
    if is_unknown(values):
        return 0
    return int(np.isfinite(values[:_SOON] if np.isfinite(values[:_SOON]).any() else values).argmax())
