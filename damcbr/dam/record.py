"""One dam as the advice sees it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from damcbr.dam.history.building import moves_as_rows
from damcbr.dam.history.forecasts import kept_forecasts
from damcbr.dam.history.history import DAY, SECOND, History, hours_of, moment_at
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.timed import TimedReadings
from damcbr.dam.precedents.retain import with_moves
from damcbr.dam.settings import DamSettings
from damcbr.dam.shared_past import SharedPast, first_issue_unlike, first_move_unlike
from damcbr.dam.water import Water
from damcbr.errors import InputError, _
from damcbr.series.daily import NO_FORECASTS
from damcbr.series.merging import first_day_unlike, nonempty, overlaid
from damcbr.series.quality import Readings, Vouched, checked
from damcbr.series.totals import Steps, running_totals, steps_of
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import HOUR, Observations, day_number

_FEWEST_GATE_DAYS = 30
_FIRST_ROWS = 10_000  # they mostly settle whether a dam has gates


@dataclass(frozen=True, eq=False)
class Record:
    """The days are summed up only when they are asked for, as a new hour's advice seldom needs them."""

    summed_up: Readings | None  # None leaves it to the observations
    settings: DamSettings = field(default_factory=DamSettings)
    left_out: frozenset[date] = frozenset()  # days that are no precedent, such as a gate test
    observations: Observations = field(default_factory=dict)  # the measured ones, from which the days come
    moves: tuple[Move, ...] = ()  # in the order in which they were made
    vouched: Vouched = field(default_factory=dict)
    refused: tuple[Finding, ...] = ()
    planned_above: Callable[[], pd.DataFrame] | None = None  # the schedule of a dam above, as rows of `Forecasts`
    steps: Steps | None = None  # of the observations, where a project has kept count
    issued: pd.DataFrame = field(default_factory=lambda: NO_FORECASTS)  # the forecasts, where nothing is summed up
    _past: SharedPast = field(default=SharedPast(), init=False)  # a copy with other values must not inherit it

    @cached_property
    def as_read(self) -> Readings:
        """The checked days, before the moves are laid over them."""
        readings = self.summed_up
        if readings is None:
            days = self._past.days_of(self.observations, running_totals(self._steps))
            readings = replace(checked(days, self.vouched, self.refused), forecasts=self.issued)
        return readings.with_gate_count(self.settings.gate_count)

    @cached_property
    def readings(self) -> Readings:
        return with_moves(self.as_read, self.moves, self.timed)

    @property
    def timed(self) -> TimedReadings:
        return TimedReadings(self.observations)

    @property
    def forecasts(self) -> pd.DataFrame:
        return self.summed_up.forecasts if self.summed_up else self.issued

    @cached_property
    def history(self) -> History:
        return self._past.history_of(lambda: self.as_read, self.observations, running_totals(self._steps), self.vouched)

    @cached_property
    def days(self) -> pd.DataFrame:
        """The readings with a row for every calendar day, so that "the row before" is always yesterday."""
        days = self.readings.days
        days = days.reindex(pd.date_range(self.first_day, self.last_day, name="date", unit=days.index.unit))
        if self.settings.rule_curve:
            days["rule_curve"] = self.settings.curve_on(days.index)
        return days

    @cached_property
    def by_flow(self) -> bool:
        """Whether it has flows and no gates. A stray count among its flows changes that only for described gates."""
        history = self.history
        if history[:_FIRST_ROWS].days_with("gates") >= _FEWEST_GATE_DAYS:
            return False
        if self.settings.describes_gates and np.isfinite(history.gates + history.outflow).any():
            return False  # that row shows what the turbines pass, so lifts can be worked out
        gate_days = history.days_with("gates")
        gate_days += len({move.day for move in self.moves if move.gates is not None and not move.by_flow})
        if not gate_days:
            return bool(np.isfinite(history.outflow).any())
        return gate_days < _FEWEST_GATE_DAYS and gate_days < history.days_with("outflow") / 10

    @cached_property
    def water(self) -> Water:
        """The water model, which all share so that it is fitted once."""
        self._refuse_empty()
        hydraulics, moves = self.settings.hydraulics(), moves_as_rows(self.moves)
        water = Water(self.history, hydraulics, has_gates=not self.by_flow, moves=moves, kept=self._kept)
        water.fits = self._past.fits_for(water)
        return water

    @cached_property
    def _steps(self) -> Steps:
        return self.steps or self._past.steps or steps_of(self.observations)

    @cached_property
    def _kept(self) -> Callable[[bool], Forecasts]:
        return self._past.kept or cache(partial(kept_forecasts, self.forecasts, self.planned_above))

    @cached_property
    def first_day(self) -> date:
        self._refuse_empty()
        return moment_at(self.history.hours[0] // DAY * DAY).date()

    @property
    def last_day(self) -> date:
        self._refuse_empty()
        return moment_at(self.history.hours[-1] // DAY * DAY).date()

    def position(self, day: date) -> int:
        """The day's row among the `days`."""
        if not self.first_day <= day <= self.last_day:
            refusal = _("There are no readings for {day}. Choose a day from {first} to {last}.")
            raise InputError(refusal.format(day=day, first=self.first_day, last=self.last_day))
        return (day - self.first_day).days

    def last_rows(self, positions: np.ndarray) -> np.ndarray:
        """The history's last row on each of these days."""
        return np.searchsorted(self.history.hours, hours_of(self.first_day) + DAY * (positions + 1)) - 1

    def day_at(self, position: int) -> date:
        return self.first_day + timedelta(int(position) % len(self.days))

    def marks(self, dates: "frozenset[date] | list[date]") -> np.ndarray:
        """For each row, whether its day is one of these."""
        return self.days.index.isin(pd.DatetimeIndex(sorted(dates)))

    def doubtful(self, name: str) -> np.ndarray:
        findings = self.readings.findings
        return self.marks([found.day for found in findings if found.field == name and found.is_kept])

    def until(self, moment: datetime, *, keeps_moves: bool = False, keeps_forecasts: bool = False) -> "Record":
        """The record as it stood at this moment: with no later reading, move or forecast."""
        last = round((hours_of(moment) + SECOND / 2) * HOUR)
        observations = nonempty(
            {key: each[: np.searchsorted(each.times, last, side="right")] for key, each in self.observations.items()}
        )
        forecasts = self.forecasts if keeps_forecasts else self.forecasts[self.forecasts.issued <= moment]
        moves = tuple(move for move in self.moves if keeps_moves or move.latest_moment <= moment)
        if self.observations:
            refused = tuple(found for found in self.refused if found.day <= moment.date())
            return self._of(observations, forecasts, moves, refused).following(self, day_number(moment.date()))
        findings = tuple(found for found in self.as_read.findings if found.day <= moment.date())
        readings = Readings(self.as_read.days.loc[:moment], findings, self.as_read.overruled, forecasts)
        return replace(self, summed_up=readings, moves=moves).following(self)

    def with_observations(self, later: Observations, refused: tuple[Finding, ...] = ()) -> "Record":
        """The record with more readings, and with what was refused in reading them."""
        observations = self.observations | overlaid(
            {key: self.observations.get(key, later[key]) for key in later}, later
        )
        return self._of(observations, self.forecasts, self.moves, self.refused + refused).following(
            self, first_day_unlike({}, later)
        )

    def with_settings(self, settings: DamSettings) -> "Record":
        return replace(self, settings=settings).following(self, np.inf)

    def following(self, other: "Record", same_before: float | None = None) -> "Record":
        """This record, which need not work out again what the other has from the same earlier readings.

        The number of the day before which their observations are the same is found, unless it is given.
        """
        if same_before is None:
            can_compare = self.observations and self.vouched == other.vouched
            same_before = first_day_unlike(other.observations, self.observations) if can_compare else -np.inf
        past = other._worked_out().after_change(other.observations, self.observations, same_before)
        fits_end = min(first_move_unlike(self.moves, other.moves), first_issue_unlike(self.forecasts, other.forecasts))
        is_told_alike = self.forecasts is other.forecasts and self.planned_above is other.planned_above
        vars(self).update(_past=replace(past, fits_end=fits_end, kept=other._kept if is_told_alike else None))
        return self

    def portable(self) -> "Record":
        """The record with nothing learned and nothing left to fetch, for another process."""
        planned = None if self.planned_above is None else self.planned_above()
        return replace(self, summed_up=self.as_read, planned_above=self.planned_above and (lambda: planned))

    def _worked_out(self) -> SharedPast:
        """What this record has worked out or has taken over. It does no long work for another's sake."""
        past, has_days = self._past, self.summed_up or "as_read" in vars(self)
        has_history = "history" in vars(self) or past.history is not None or past.water is not None
        return SharedPast(
            self._steps,
            self.as_read.unchecked if has_days else past.days,
            self.history if has_history else None,
            self.water if "water" in vars(self) or (past.water and len(self.history)) else None,
            days_end=np.inf if has_days else past.days_end,
        )

    def _of(
        self, observations: Observations, issued: pd.DataFrame, moves: tuple[Move, ...], refused: tuple[Finding, ...]
    ) -> "Record":
        return replace(
            self, summed_up=None, observations=observations, moves=moves, refused=refused, steps=None, issued=issued
        )

    def _refuse_empty(self) -> None:
        if not len(self.history):
            raise InputError(_("There are no readings yet. Import a file or add a reading."))


def water_column(days: pd.DataFrame) -> str:
    """The column that shows the water coming in: rain, or inflow where only that is recorded."""
    return "inflow" if days.rain.isna().all() and days.inflow.notna().any() else "rain"
