"""One dam as the advice sees it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from damcbr.dam.history.building import continued, cut_short, history_of, moves_as_rows
from damcbr.dam.history.forecasts import kept_forecasts
from damcbr.dam.history.history import DAY, SECOND, History, hours_of, moment_at
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.timed import TimedReadings
from damcbr.dam.precedents.retain import with_moves
from damcbr.dam.settings import DamSettings
from damcbr.dam.water import Water
from damcbr.errors import InputError, _
from damcbr.series.calendar import REACH
from damcbr.series.daily import days_anew_from, days_of, since
from damcbr.series.merging import added_after, nonempty, overlaid
from damcbr.series.quality import Readings, Vouched, checked
from damcbr.series.totals import Steps, running_totals, steps_after
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import HOUR, Observations, day_number

_FEWEST_GATE_DAYS = 30


@dataclass(frozen=True, eq=False)
class Record:
    """The days are summed up only when they are asked for, as a new hour's advice seldom needs them."""

    summed_up: Readings | Callable[[], Readings]
    settings: DamSettings = field(default_factory=DamSettings)
    left_out: frozenset[date] = frozenset()  # days that are no precedent, such as a gate test
    observations: Observations = field(default_factory=dict)  # the measured ones, from which the days come
    moves: tuple[Move, ...] = ()  # in the order in which they were made
    vouched: Vouched = field(default_factory=dict)
    refused: tuple[Finding, ...] = ()
    planned_above: Callable[[], pd.DataFrame] | None = None  # the schedule of a dam above, as rows of `Forecasts`
    steps: Steps | None = None  # of the observations, where a project has kept count

    @cached_property
    def as_read(self) -> Readings:
        """The checked days, before the moves are laid over them."""
        readings = self.summed_up if isinstance(self.summed_up, Readings) else self.summed_up()
        return readings.with_gate_count(self.settings.gate_count)

    @cached_property
    def readings(self) -> Readings:
        return with_moves(self.as_read, self.moves, self.timed)

    @property
    def timed(self) -> TimedReadings:
        return TimedReadings(self.observations)

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        return self.as_read.forecasts

    @cached_property
    def history(self) -> History:
        return history_of(self.as_read, self.observations)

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
        if self.settings.describes_gates and np.isfinite(history.gates + history.outflow).any():
            return False  # that row shows what the turbines pass, so lifts can be worked out
        gate_days, flow_days = (
            history.span[np.isfinite(values)].clip(max=DAY).sum() / DAY for values in (history.gates, history.outflow)
        )
        gate_days += len({move.day for move in self.moves if move.gates is not None and not move.by_flow})
        return bool(gate_days < min(_FEWEST_GATE_DAYS, flow_days / 10))

    @cached_property
    def water(self) -> Water:
        """The water model, which all share so that it is fitted once."""
        self._refuse_empty()
        hydraulics, moves = self.settings.hydraulics(), moves_as_rows(self.moves)
        return Water(self.history, hydraulics, has_gates=not self.by_flow, moves=moves, kept=self._kept)

    @cached_property
    def _kept(self) -> Callable[[bool], Forecasts]:
        return cache(partial(kept_forecasts, self.forecasts, self.planned_above))

    @property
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
        return self.days.index[position].date()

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
            record = self._of(observations, forecasts, moves, moment.date())
            if shared := self._lend_past(record, day_number(moment.date()) - REACH):
                return record.learning_from(self, shared)
        else:
            findings = tuple(found for found in self.as_read.findings if found.day <= moment.date())
            days = self.as_read.days.loc[:moment]
            record = replace(self, summed_up=Readings(days, findings, self.as_read.overruled, forecasts), moves=moves)
        return record.learning_from(self)

    def with_observations(self, later: Observations, moves: tuple[Move, ...] = ()) -> "Record":
        """The record with more readings, and any moves that were made after its own."""
        observations = self.observations | overlaid(
            {key: self.observations.get(key, later[key]) for key in later}, later
        )
        record = self._of(observations, self.forecasts, self.moves + moves, date.max)
        vars(record).update(_kept=self._kept)
        if (history := continued(self.history, observations, later)) is None:
            return record.learning_from(self)
        vars(record).update(history=history)
        return record.learning_from(self, int(np.searchsorted(history.hours, hours_of(self.last_day))))

    def following(self, other: "Record") -> "Record":
        """This record, read afresh. If it only adds later readings to the other, it builds on that one's history."""
        if "history" in vars(other) and "history" not in vars(self) and self.vouched == other.vouched:
            later = added_after(other.observations, self.observations)
            if later == {} and self.as_read.days.equals(other.as_read.days):
                vars(self).update(history=other.history)
            elif later and (history := continued(other.history, self.observations, later)) is not None:
                vars(self).update(history=history)
        return self.learning_from(other)

    def with_settings(self, settings: DamSettings) -> "Record":
        record = replace(self, settings=settings)
        vars(record).update(
            {name: vars(self)[name] for name in ("history", "forecasts", "_kept") if name in vars(self)}
        )
        return record.learning_from(self)

    def portable(self) -> "Record":
        """The record with nothing learned and nothing left to fetch, for another process."""
        planned = None if self.planned_above is None else self.planned_above()
        return replace(self, summed_up=self.as_read, planned_above=self.planned_above and (lambda: planned))

    def learning_from(self, other: "Record", same: int = 0) -> "Record":
        """This record, which need not learn again what the other has learned from the same earlier rows.

        The first `same` rows are known to be so.
        """
        if "water" not in vars(other) or not len(self.history):
            return self
        own, its = self.water, other.water
        if (own.hydraulics, own.has_gates) == (its.hydraulics, its.has_gates):
            shared = same + self.history[same:].rows_shared_with(other.history[same:])
            same_until = min(
                _parting(own.moves.hours, self.moves, its.moves.hours, other.moves), self._issue_unlike(other)
            )
            own.fits = {
                start: fit
                for start, fit in its.fits.items()
                if start < shared and self.history.hours[start] <= same_until
            }
        return self

    def _lend_past(self, earlier: "Record", first: int) -> int:
        """Spare an earlier state of this record the work on the days before the `first`. Returns the rows shared."""
        if self.steps is None or (days := self.as_read.unchecked) is None:
            return 0
        before, after = (since(each.observations, first - REACH) for each in (self, earlier))
        if (totals := running_totals(self.steps)) != running_totals(steps_after(self.steps, before, after)):
            return 0
        readings = checked(days_anew_from(first, days, earlier.observations, totals), self.vouched, earlier.refused)
        readings = replace(readings, forecasts=earlier.forecasts).with_gate_count(self.settings.gate_count)
        vars(earlier).update(as_read=readings)
        if (history := cut_short(self.history, first, readings, earlier.observations, totals)) is None:
            return 0
        vars(earlier).update(history=history)
        return len(history)

    def _issue_unlike(self, other: "Record") -> float:
        """The hours since 1970 at which the first forecast was issued that only one of the two has."""
        shorter, longer = sorted((self.forecasts, other.forecasts), key=len)
        if shorter is not longer and not shorter.equals(longer.iloc[: len(shorter)]):
            return -np.inf
        return hours_of(longer.issued.iloc[len(shorter)]) if len(longer) > len(shorter) else np.inf

    def _of(self, observations: Observations, forecasts: pd.DataFrame, moves: tuple[Move, ...], last: date) -> "Record":
        refused = tuple(found for found in self.refused if found.day <= last)
        summed_up = partial(_summed_up, observations, self.vouched, refused, forecasts)
        record = replace(self, summed_up=summed_up, observations=observations, moves=moves, refused=refused, steps=None)
        vars(record).update(forecasts=forecasts)
        return record

    def _refuse_empty(self) -> None:
        if not len(self.history):
            raise InputError(_("There are no readings yet. Import a file or add a reading."))


def _summed_up(
    observations: Observations, vouched: Vouched, refused: tuple[Finding, ...], forecasts: pd.DataFrame
) -> Readings:
    return replace(checked(days_of(observations), vouched, refused), forecasts=forecasts)


def _parting(hours: np.ndarray, moves: tuple[Move, ...], other_hours: np.ndarray, others: tuple[Move, ...]) -> float:
    """The hours since 1970 of the first move that differs between two runs of them."""
    same = next((at for at, pair in enumerate(zip(moves, others, strict=False)) if pair[0] != pair[1]), None)
    same = min(len(moves), len(others)) if same is None else same
    return float(np.concatenate([hours[same:], other_hours[same:]]).min(initial=np.inf))


def water_column(days: pd.DataFrame) -> str:
    """The column that shows the water coming in: rain, or inflow where only that is recorded."""
    return "inflow" if days.rain.isna().all() and days.inflow.notna().any() else "rain"
