"""A past flood as it was, on the record's own step and with whatever gaps its readings have. It needs no physics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from damcbr.dam.advice.adviser import Adviser, Verdicts
from damcbr.dam.advice.survey import Question, Survey
from damcbr.dam.arrays import latest, otherwise, runs, where_known
from damcbr.dam.history.history import DAY, SECOND, History, hours_of, moment_at
from damcbr.dam.history.state import WAVE, Seen
from damcbr.dam.history.timing import between_readings
from damcbr.dam.operations.downstream import WarningGiven, warnings_in_force
from damcbr.dam.record import Record
from damcbr.dam.studies.plans import Plan
from damcbr.errors import InputError
from damcbr.notices import Code, Notice

_LONGEST_BRIDGED = 36.0  # hours between two levels; a daily record that skips a day has a gap


@dataclass(frozen=True, eq=False)
class PlanCourse:
    """What a plan brought or would have brought, with a value for each step. NaN is unknown."""

    plan: Plan
    level: np.ndarray  # at the step's end
    outflow: np.ndarray  # the step's mean, like the next two
    gates: np.ndarray
    opening: np.ndarray
    notices: tuple[Notice, ...] = ()
    alarm: np.ndarray | None = None  # at each reading from the first, if the plan took advice
    days_caught: int = 0  # on which the level got to the danger level, and the outflow was raised to stop it there


class FloodStory:
    """A step runs from one reading to the next, so flows have one value less than `rows`. NaN is unknown."""

    def __init__(self, adviser: Adviser, start: date, end: date, warnings: Sequence[WarningGiven] = ()) -> None:
        """A date stands for all of its readings, and a time for the last reading up to it."""
        self.adviser, self.record, self._warnings = adviser, adviser.record, warnings
        self.first, self.last = _rows_of(self.record, start, end)
        self._balance = balance = self.record.water.in_hindsight
        self._steps = steps = slice(self.first + 1, self.last + 1)
        self.rows: History = self.record.history[self.first : self.last + 1]
        self.physics, self.span = balance.physics, balance.history.span[steps]
        self.start, self.end = (moment_at(hours // DAY * DAY).date() for hours in self.rows.hours[[0, -1]])
        self.starts_at_a_time = isinstance(start, datetime) and bool(self.rows.is_timed[0])
        self.levels = balance.level_in_hindsight[self.first : self.last + 1]
        self.start_level = float(self.levels[0])
        self.inflow = balance.inflow_in_hindsight[steps]  # by the balance, and else the record's
        if self.physics.has_outflow or not self.physics.balanced:
            self.inflow = otherwise(np.where(self._is_bridged, self.inflow, np.nan), balance.reported[steps])
        else:
            self.inflow = np.where(self._is_bridged, self.inflow, np.nan)
        in_force = balance.releases.in_force
        gates, opening = (balance.releases.mean_of(each)[steps].round(9) for each in (in_force.gates, in_force.opening))
        self.happened = PlanCourse(Plan.HAPPENED, self.levels[1:], self._outflow(), gates, opening)

    @property
    def is_timed(self) -> bool:
        """Whether any of its steps is shorter than a day."""
        return bool(self.rows.is_timed.any() and (self.span < DAY / 2).any())

    @cached_property
    def elapsed(self) -> np.ndarray:
        """The hours from the first reading to each."""
        return np.append(0, np.cumsum(self.span))

    @cached_property
    def times(self) -> list[datetime]:
        """The time of each reading. One with no time stands at its day's start."""
        return [moment_at(hours) for hours in self.rows.hours]

    @cached_property
    def step_days(self) -> np.ndarray:
        """For each step, its day counted from the first. A step that ends at midnight belongs to the day before."""
        ends = self.rows.hours[1:] - np.where(self.rows.is_timed[1:], SECOND / 2, 0)
        return (ends // DAY - self.rows.hours[0] // DAY).astype(int).clip(min=0)

    @property
    def read_inflow(self) -> np.ndarray:
        """The inflow to quote. Over an hour the balance magnifies the gauge's noise, so the dam's own figure stands."""
        return otherwise(self._balance.history.inflow[self._steps], self.inflow) if self.is_timed else self.inflow

    def outflow_to_quote(self, course: PlanCourse) -> np.ndarray:
        """Each step's outflow in m³/s. A mean between timed readings would cut the peak that the dam reported."""
        if course.plan is not Plan.HAPPENED or not self.is_timed:
            return course.outflow
        return otherwise(self._balance.history.outflow[self._steps], course.outflow)

    @property
    def read_outflow(self) -> np.ndarray:
        """At each reading, the outflow as it was read, or else the mean since the reading before."""
        read = self.rows.outflow if self.physics.has_outflow else self.rows.spill
        return otherwise(read, np.append(np.nan, self.happened.outflow))

    @property
    def downstream(self) -> np.ndarray | None:
        """At each reading, the level of the gauge below in m, or else its flow in m³/s; None with no gauge."""
        gauges = self.rows.downstream_level, self.rows.downstream_flow
        return next((gauge for gauge in gauges if np.isfinite(gauge).any()), None)

    @cached_property
    def advice(self) -> Verdicts:
        """The advice at each reading, for the real level and from earlier readings and warnings only."""
        rows = np.arange(self.first, self.last + 1)
        if self.is_timed and self.record.settings.longest_lead:
            return self.adviser.verdicts_on(self._surveys_with_warnings(), len(rows))
        return self.adviser.verdicts(rows, self.question)

    def _surveys_with_warnings(self) -> Iterator[Survey]:
        """One for each reading, as a rise waits for what the valley had been told by then."""
        for place, moment in enumerate(self.times):
            given = (each for each in self._warnings if each.given <= moment)
            question = replace(
                self.question, valley=warnings_in_force(moment, given, self.record.settings.warning_list)
            )
            (survey,) = self.adviser.surveys(np.array([self.first + place]), question)
            yield replace(survey, places=np.array([place]))

    @property
    def question(self) -> Question:
        """A day's row holds that day's decision, so it is asked about before that."""
        return Question(Seen.READING if self.is_timed else Seen.MORNING)

    @cached_property
    def morning_advice(self) -> Verdicts:
        """The advice on each day, before its decision, as in the backtest."""
        if not self.is_timed and len(self.rows) == len(self.dates):
            return self.advice
        return self.adviser.verdicts(
            self.record.last_rows(self.record.position(self.start) + np.arange(len(self.dates)))
        )

    @property
    def dates(self) -> list[date]:
        return [self.start + timedelta(day) for day in range((self.end - self.start).days + 1)]

    @property
    def days(self) -> pd.DataFrame:
        """The record's days, as they were read."""
        return self.record.days[pd.Timestamp(self.start) : pd.Timestamp(self.end)]

    @property
    def ends_rising(self) -> bool:
        """Whether the level rose in the last step, and by the hour by more than a wave in the last six."""
        lately = self.levels[-1] - np.interp(self.elapsed[-1] - DAY / 4, self.elapsed, self.levels)
        return bool(self.levels[-1] > self.levels[-2] and not (self.is_timed and lately <= WAVE))

    @property
    def slips(self) -> tuple[Notice, ...]:
        """The first level of each day that is left out as mistyped."""
        rows = np.flatnonzero(np.isfinite(self.rows.level) & np.isnan(self.levels))
        firsts = rows[np.unique(self.rows.hours[rows] // DAY, return_index=True)[1]]
        return tuple(
            Notice(Code.LEVEL_IS_A_SLIP, level=float(self.rows.level[row]), day=self.day(row)) for row in firsts
        )

    @property
    def is_whole(self) -> np.ndarray:
        """For each step, whether its levels and, where the water can be balanced, its release are known."""
        return self._is_bridged & (np.isfinite(self.happened.outflow) | (not self.physics.balanced))

    @property
    def first_gap(self) -> date | None:
        """The first day whose level or release is unknown."""
        if np.isnan(self.start_level):
            return self.start
        return None if self.is_whole.all() else self.day(int(self.is_whole.argmin()) + 1)

    def unbroken_spans(self) -> list[tuple[date, date]]:
        """The first and the last reading of each stretch that a replay can cross."""
        believed = np.flatnonzero(np.isfinite(self.levels))
        spans = [believed[(first <= believed) & (believed <= last)] for first, last in runs(self.is_whole)]
        return [(self.moment(rows[0]), self.moment(rows[-1])) for rows in spans if len(rows) > 1]

    def moment(self, row: int) -> date:
        """The time of one of its readings, or the day alone if it has none."""
        return self.times[row] if self.rows.is_timed[row] else self.day(row)

    def day(self, row: int) -> date:
        return moment_at(self.rows.hours[row] // DAY * DAY).date()

    def mean_by_day(self, values: np.ndarray) -> np.ndarray:
        """For each of its dates, the mean over time of a value that each step has."""
        is_known, count = np.isfinite(values), len(self.dates)
        days, span = self.step_days[is_known], self.span[is_known]
        hours = np.bincount(days, minlength=count, weights=span)
        means = np.bincount(days, minlength=count, weights=values[is_known] * (span / hours[days]))
        return np.where(hours > 0, means, np.nan)

    def last_by_day(self, values: np.ndarray) -> np.ndarray:
        """For each of its dates, the last known of a value that each reading has."""
        by_day, is_known = np.full(len(self.dates), np.nan), np.isfinite(values)
        days = (self.rows.hours // DAY - self.rows.hours[0] // DAY).astype(int)[is_known]
        is_last = np.diff(days, append=len(by_day)) > 0
        by_day[days[is_last]] = values[is_known][is_last]
        return by_day

    @cached_property
    def _is_bridged(self) -> np.ndarray:
        """For each step, whether levels were read near enough on both sides of it."""
        read = where_known(self._balance.elapsed, self.record.history.level)
        before, after = latest(read)[self.first : self.last], latest(read[::-1])[::-1][self._steps]
        return after - before <= _LONGEST_BRIDGED

    def _outflow(self) -> np.ndarray:
        if self.physics.balanced:
            return self._balance.outflow[self._steps]
        read = self.rows.outflow if self.physics.has_outflow else self.rows.spill
        return between_readings(read, self.physics.timing.delay)[1:]


def _rows_of(record: Record, start: date, end: date) -> tuple[int, int]:
    history = record.history
    for moment in (start, end):
        record.position(moment.date() if isinstance(moment, datetime) else moment)
    if isinstance(start, datetime):
        first = max(int(history.row_at(hours_of(start) + SECOND / 2)), 0)
    else:
        first = int(np.searchsorted(history.hours, hours_of(start)))
    last = int(history.row_at(hours_of(end) + (SECOND / 2 if isinstance(end, datetime) else DAY - SECOND / 100)))
    if last <= first:
        raise InputError("A flood must end after it starts. Choose other days.")
    return first, last
