"""How things stand at some moments, before anything is decided: the state, its futures and the alarm."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from damcbr.dam.advice.alarm import ALARM_DAYS, HOVERS, LINGERS, Alarm, alarm_level, alarm_of
from damcbr.dam.advice.extremes import Extremes, Highs
from damcbr.dam.advice.outlook import OUTLOOK_DAYS, Outlook, futures_of, held_outlook, unbalanced_outlook
from damcbr.dam.history.forecasts import Forecast
from damcbr.dam.history.history import DAY, MOMENT, History
from damcbr.dam.history.rule_curve import curve_at
from damcbr.dam.history.state import Seen, State, changed, estimate
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.futures import Futures
from damcbr.dam.inflow.leads import lead_edges
from damcbr.dam.operations.downstream import WarningsInForce
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.record import Record
from damcbr.dam.water import Period

_LOOKS_BACK = np.arange(0, HOVERS, 0.5)  # hours; the readings at which an alarm may lately have had a cause
_BATCH = 256  # rows


@dataclass(frozen=True, eq=False)
class Question:
    """What is asked, apart from when."""

    seen: Seen = Seen.MORNING
    forecast: Forecast | None = None  # of one moment; else the kept ones count
    changes: Mapping[str, np.ndarray] = field(default_factory=dict)  # other readings, for each row or for all
    asked: float = -np.inf  # hours since 1970; a kept forecast counts if it was issued by then, or by the reading
    valley: WarningsInForce | None = None  # of one moment; without it, no rise waits for a warning


@dataclass(frozen=True, eq=False)
class Survey:
    """How things stand at some rows that share their physics and their step."""

    places: np.ndarray  # of these rows among those that were asked for
    question: Question
    period: Period
    state: State
    day: np.ndarray  # each one's row among the record's days
    forecasts: Forecasts
    asked: np.ndarray
    futures: Futures | None  # None where the balance is unknown
    held: Outlook  # if nothing changes
    chance: np.ndarray  # that this passes the alarm's level within three days
    highs: Highs
    alarm: Alarm
    curve: np.ndarray  # m: the rule curve, or NaN

    @property
    def stated_chance(self) -> np.ndarray:
        """The chance, or NaN while a higher level is in doubt. If that is true, the chance is far too low."""
        return np.where(self.state.may_be_higher, np.nan, self.chance)


@dataclass(frozen=True, eq=False)
class Surveyor:
    record: Record
    extremes: Extremes
    days: Columns

    def surveys(self, rows: np.ndarray, question: Question) -> Iterator[Survey]:
        """The surveys of these rows of the history, each with an alarm that stays for a while after its cause."""
        for survey in self._bare(rows, question):
            if not survey.alarm.has_cause.all():
                survey = replace(
                    survey, alarm=replace(survey.alarm, lingers=self._lingers(survey, rows[survey.places]))
                )
            yield survey

    def _lingers(self, survey: Survey, own: np.ndarray) -> np.ndarray:
        """Where the alarm has no cause, but had one a short while ago, or has been near to one ever since."""
        history, question, alarm = self.record.history, survey.question, survey.alarm
        lately = _rows_before(history, own, np.where(alarm.is_near, HOVERS, LINGERS))
        had_cause, was_near = np.zeros((2, len(history) + 1), bool)  # the last stands for a row that does not count
        unknown = np.unique(lately[~alarm.has_cause[:, None] & (lately >= 0)])
        if question.seen is not Seen.NOW and not question.changes:
            had_cause[own], was_near[own], unknown = alarm.has_cause, alarm.is_near, np.setdiff1d(unknown, own)
        then = Question(Seen.READING if question.seen is Seen.NOW else question.seen, question.forecast)
        for earlier in self._bare(unknown, then, survey.forecasts if question.forecast else None):
            rows = unknown[earlier.places]
            had_cause[rows], was_near[rows] = earlier.alarm.has_cause, earlier.alarm.is_near
        counts = np.logical_and.accumulate((had_cause | was_near)[lately], axis=1)
        counts |= history.hours[own, None] - history.hours[lately] <= LINGERS + MOMENT
        counts[:, 0] = True
        return ~alarm.has_cause & (had_cause[lately] & counts).any(axis=1)

    def _bare(self, rows: np.ndarray, question: Question, given: Forecasts | None = None) -> Iterator[Survey]:
        is_timed = self.record.history.is_timed[rows]
        for period, of_period in self.record.water.periods(rows):
            for kind in (False, True):
                alike = of_period[is_timed[of_period] == kind]
                for first in range(0, len(alike), _BATCH):
                    yield self._survey(period, rows, alike[first : first + _BATCH], question, given)

    def _survey(
        self, period: Period, rows: np.ndarray, places: np.ndarray, question: Question, given: Forecasts | None
    ) -> Survey:
        record, balance = self.record, period.balance
        as_read = state = estimate(balance, rows[places] - period.first, question.seen)
        if question.changes:
            changes = {name: np.broadcast_to(values, rows.shape)[places] for name, values in question.changes.items()}
            state = changed(state, balance, changes)
        is_timed, day = bool(state.is_timed[0]), (state.hours // DAY - record.history.hours[0] // DAY).astype(int)
        if question.forecast and given is None:
            given = question.forecast.after(float(balance.history.hours[state.basis[0]]))
            if question.forecast.rain is None and question.forecast.inflow is None and "upstream" in given:
                given = given.beside(record.water.kept(is_timed))  # a planned release says nothing of the weather
        forecasts, asked = given or record.water.kept(is_timed), np.maximum(state.hours, question.asked)
        edges = lead_edges(1 if is_timed else DAY, OUTLOOK_DAYS * DAY)
        if period.physics.balanced:
            futures = futures_of(period, state, edges, forecasts, asked)
            held = held_outlook(period, state, futures)
        else:
            futures, held = None, unbalanced_outlook(period, state, edges, forecasts, asked)

        highs = self.extremes.before(period, state, day)
        limit = alarm_level(record.settings, highs)
        chance = np.where(np.isnan(limit + state.level), np.nan, chance_within_days(held, limit))
        peak = np.full(len(places), np.nan)
        if question.seen is Seen.MORNING or not is_timed:
            of_day = np.where(np.isnan(state.doubted_level), self.days["peak_level"][day], np.nan)
            peak = state.top if is_timed else of_day + state.level - as_read.level
        alarm = alarm_of(record.settings, state, highs, peak, chance, day)
        curve = curve_at(balance.history, state.row, record.settings)
        return Survey(
            places, question, period, state, day, forecasts, asked, futures, held, chance, highs, alarm, curve
        )


def chance_within_days(outlook: Outlook, level: np.ndarray | float) -> np.ndarray:
    """The chance of passing this level within the alarm's days."""
    return outlook.chance_of_passing(level)[..., np.searchsorted(outlook.edges, ALARM_DAYS * DAY)]


def _rows_before(history: History, rows: np.ndarray, span: np.ndarray) -> np.ndarray:
    """For each row, the reading before it and the last of each half hour within its span, latest first; else -1."""
    hours = history.hours[rows, None]
    lately = history.row_at((np.ceil(2 * hours - 1e-3) - 1) / 2 - _LOOKS_BACK + 1e-3)
    lately = np.where(history.hours[lately] >= hours - span[:, None] - 1e-3, lately, -1)
    return np.column_stack([rows - 1, lately])
