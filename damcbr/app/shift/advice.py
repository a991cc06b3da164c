"""Advise on a day, or on every day."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from damcbr.app import clock
from damcbr.app.dam_state import DamState
from damcbr.app.output.results import Result
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice import explain
from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.ruling import DecidedBy
from damcbr.dam.advice.status import CAUTION, OK
from damcbr.dam.advice.survey import Question
from damcbr.dam.history.forecasts import MAX_DAYS, Forecast, is_by_time
from damcbr.dam.history.history import DAY, MINUTE, SECOND, History, hours_of, moment_at
from damcbr.dam.history.state import Seen
from damcbr.dam.operations.downstream import WarningsInForce, warnings_in_force
from damcbr.dam.operations.freshness import DAYS_UNTIL_OLD
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.errors import InputError, option
from damcbr.evaluation.study import checked_k
from damcbr.notices import Code, Notice
from damcbr.present.shift import advice as wording
from damcbr.present.shift import advice_tables
from damcbr.present.shift.advice import Words
from damcbr.present.shift.answer import has_no_count
from damcbr.present.shift.moves import when_text
from damcbr.present.shift.worries import warnings_beside_text
from damcbr.present.text.formats import rounded_flow
from damcbr.present.text.language import _, in_english, is_english
from damcbr.present.text.sentences import notices_json, texts_of
from damcbr.present.text.tables import Table
from damcbr.telemetry.typed import as_day_or_moment, as_number, as_numbers

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

_CHANGEABLE = ("level", "rise", "rain", "inflow", "gates_before")
_NEAR_MIDNIGHT = 3.0  # hours
_SEVERAL_READINGS = 4  # in 24 hours
_FACTS = tuple(field.name for field in fields(Advice))


class DayAdvice(Result):
    """One moment's advice with its words, and an attribute for each key of its JSON. Unknown readings are NaN."""

    def __init__(self, dam: DamState, facts: Advice, words: Words | None = None, as_at: datetime | None = None) -> None:
        self.as_at = as_at  # the past time that was asked for
        self.dam, self.facts, self._shown = dam, facts, words or Words.of(facts, dam.units)
        self.headline, self.subline, self.reminder = self._shown.headline, self._shown.subline, self._shown.reminder
        self.reason = self._shown.reason
        self.words = self._shown  # for the log and JSON, so always in English
        if not words and not is_english():
            with in_english():
                self.words = Words.of(facts, dam.units)

    def __getattr__(self, name: str) -> Any:
        if name not in _FACTS:
            raise AttributeError(f"The advice has no attribute {name!r}")
        return getattr(self.facts, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_FACTS})

    @property
    def amounts(self) -> StatedRelease:
        """What to set: the lifts, the gates, or at a dam with none the outflow, as it is shown."""
        facts = self.facts
        if facts.openings and not facts.whole_gates and (facts.gates or facts.openings_now):
            return StatedRelease(openings=facts.openings)
        if facts.outflow is not None and (facts.gates is None or has_no_count(facts)):
            return StatedRelease(outflow=rounded_flow(facts.outflow))
        is_relifted = facts.wider or (facts.gates and not facts.whole_gates and facts.outflow != facts.outflow_now)
        is_relifted = is_relifted and facts.decided_by is not DecidedBy.VOTE
        if is_relifted and self.facts.gate_opening is not None:
            return StatedRelease(gates=self.facts.gates, opening=round(self.facts.gate_opening, 1))
        if is_relifted and self.facts.outflow is not None:
            return StatedRelease(gates=self.facts.gates, outflow=rounded_flow(self.facts.outflow))
        return StatedRelease(gates=self.facts.gates)

    @property
    def warnings(self) -> list[str]:
        return list(self._shown.warnings)

    @property
    def further_warnings(self) -> list[str]:
        return texts_of(warnings_beside_text(self.facts), self.dam.units)

    @property
    def notices(self) -> list[dict[str, str]]:
        return notices_json(self.facts.notices, self.dam.units)

    @property
    def precedents(self) -> pd.DataFrame:
        return advice_tables.precedent_frame(self.facts)

    @property
    def similar_hours(self) -> pd.DataFrame:
        """The earlier hours that the futures follow in a flood on a timed record, with their next 24 hours' peaks."""
        return advice_tables.similar_hours_frame(self.facts)

    @property
    def outlook(self) -> pd.DataFrame:
        """For each of the next days: the level with the advice and with the release held, and the flows."""
        return advice_tables.outlook_frame(self.facts)

    @property
    def schedule(self) -> pd.DataFrame:
        """For each interval to come, by the time of its end: the flows and the level if the advice is followed."""
        return advice_tables.schedule_frame(self.facts)

    @property
    def standing_order(self) -> dict[str, float] | None:
        """The `outflow` to set if the pool gets to `level` before the next reading."""
        return asdict(self.facts.standing_order) if self.facts.standing_order else None

    @property
    def next_move(self) -> dict[str, Any] | None:
        """The `time` and the `outflow` of the change that is likely to follow."""
        return asdict(self.facts.next_move) if self.facts.next_move else None

    @property
    def announcement(self) -> dict[str, Any] | None:
        """The rise to warn the valley of: the `time` from which it may begin, `outflow`, `gates` and `is_given`."""
        return asdict(self.facts.announcement) if self.facts.announcement else None

    @property
    def choices(self) -> pd.DataFrame:
        """For each release that could be made: its support, and the chance of danger if it is kept for three days."""
        return advice_tables.choice_frame(self.facts)

    def as_json(self) -> dict[str, Any]:
        return wording.advice_json(self.facts, self.words, self.dam.units)

    def as_text(self) -> str:
        return "\n".join([*self._lines(), *advice_tables.table_lines(self.facts, self.dam.units)])

    def chart(self, hours: float | None = None) -> "Chart":
        """The chart over so many hours, at a dam that is read by the hour; and else by the day."""
        from damcbr.app.output.outlook_charts import daily_chart, hourly_chart  # loads matplotlib

        return hourly_chart(self._then, self.facts, hours) if self.is_hourly else daily_chart(self._then, self.facts)

    @property
    def moment(self) -> date:
        """The time of the reading, or its day if it has no time or the advice is for the day's morning."""
        return self.facts.time if self.facts.time and (self.facts.for_now or self.as_at) else self.facts.date

    @property
    def is_hourly(self) -> bool:
        return isinstance(self.moment, datetime) and is_read_by_the_hour(self._then.record.history, self.moment)

    def water_line(self, now: datetime | None = None) -> str:
        facts, history, read = self.facts, self._then.record.history, np.nan
        if facts.time:
            read = float(history.inflow[history.row_at(hours_of(facts.time) + 1 / 120)])
        return wording.water_line(facts, self.dam.units, self._released, now if facts.for_now else None, read)

    def peak_line(self) -> str | None:
        """The line that gives the day's peaks; None where the chart shows the hours."""
        record = self._then.record
        day = record.days.iloc[record.position(self.facts.date)]
        return None if self.is_hourly else wording.peak_line(day, self.dam.units)

    @property
    def _then(self) -> DamState:
        return self.dam.present if self.facts.for_now else self.dam

    @property
    def _released(self) -> datetime | None:
        """When the release was last read or recorded, if that has a time."""
        if not isinstance(self.moment, datetime):
            return None
        record = self._then.record
        history = record.history
        read = np.flatnonzero(np.isfinite([history.outflow, history.spill, history.gates]).any(axis=0))[-1:]
        moments = [moment_at(history.hours[row]) for row in read if history.is_timed[row]]
        moments += [move.moment for move in record.moves[-1:] if isinstance(move.moment, datetime)]
        is_outdated = moments and len(read) and hours_of(max(moments)) < history.hours[read[0]] - MINUTE
        return None if is_outdated else max(moments, default=None)

    def _lines(self) -> list[str]:
        lines = wording.advice_lines(self.facts, self._shown, self.dam.units, self.water_line())
        return [f"{self.dam.name}, {when_text(self.moment)}", *lines, *filter(None, [self.peak_line()])]

    def _outline(self) -> tuple[list[str], list[Table]]:
        return self._lines(), list(advice_tables.advice_tables(self.facts, self.dam.units).values())


def advise(
    dam: DamState,
    day: Any = None,
    model: str = DEFAULT_MODEL,
    index: str = DEFAULT_INDEX,
    changes: Mapping[str, float] | None = None,
    forecast: Forecast | None = None,
) -> DayAdvice:
    """The advice on a day's morning, before its decision; or as it stood at a time; or with neither, for now."""
    altered = {name: np.array(as_number(value, f"The {name}")) for name, value in (changes or {}).items()}
    for name in altered.keys() - set(_CHANGEABLE):
        raise InputError(f'"{name}" cannot be changed. Choose from {", ".join(_CHANGEABLE)}.')
    when = None if day is None else day_or_moment(dam, day)
    if when is None or isinstance(when, datetime):
        then = dam.present if when is None else as_at(dam, when)
        # For now, a forecast counts even if it was issued after the latest reading.
        asked = hours_of(when) if when else _newest_issue(then)
        question = Question(Seen.NOW, forecast, altered, asked, _valley(then, when))
        facts = explain.advise(then.adviser(model, index), -1, question)
        pressing = about_age(dam) if when is None else _too_old(then, when.date())
        facts = replace(
            facts, for_now=when is None, status=CAUTION if pressing and facts.status == OK else facts.status
        )
    else:
        then, row = dam, dam.record.last_rows(np.array(dam.record.position(when)))
        facts = explain.advise(dam.adviser(model, index), int(row), Question(Seen.MORNING, forecast, altered))
        pressing = _about_later_gates(dam, facts)
    if (model, index) != (DEFAULT_MODEL, DEFAULT_INDEX):
        pressing.append(Notice(Code.UNUSUAL_METHOD, model=model, index=index))
    of_reading = (each for each in dam.notices if each.code is not Code.PART_DAYS)  # it says so of its own day
    facts = replace(facts, notices=(*pressing, *facts.notices, *of_reading))
    return DayAdvice(dam if when is None else then, facts, as_at=when if isinstance(when, datetime) else None)


def day_or_moment(dam: DamState, value: Any) -> date:
    """A datetime at 00:00 is how pandas writes a bare day, unless the dam was being read by the hour just then."""
    when, history = as_day_or_moment(value), dam.record.history
    is_midnight = isinstance(value, datetime) and not isinstance(when, datetime)
    if is_midnight and (history.is_timed & (np.abs(history.hours - hours_of(when)) <= _NEAR_MIDNIGHT)).any():
        return datetime.combine(when, time.min)
    return when


def hours_read(dam: DamState, day: date) -> list[datetime]:
    """The times of the readings on a bare day that was read by the hour, and else none."""
    if isinstance(day, datetime):
        return []
    history = dam.record.history
    first, end = history.row_at(hours_of(day) - SECOND + np.array([0, DAY])) + 1
    hours = history.hours[first:end][history.is_timed[first:end]]
    return list(map(moment_at, hours)) if len(hours) >= _SEVERAL_READINGS else []


def is_read_by_the_hour(history: History, moment: datetime) -> bool:
    """Whether the 24 hours up to this moment have several timed readings."""
    first, last = history.row_at(hours_of(moment) + MINUTE / 2 - np.array([DAY, 0]))
    return bool(history.is_timed[first + 1 : last + 1].sum() >= _SEVERAL_READINGS)


def as_at(dam: DamState, moment: datetime) -> DamState:
    """The dam as it stood at a moment of its record."""
    check_within_record(dam, moment)
    return dam.with_record(dam.record.until(moment))


def check_within_record(dam: DamState, moment: datetime) -> None:
    """The record lasts until the next reading is due."""
    history = dam.record.history
    first, last = dam.record.first_day, history.hours[-1]
    ends = last + min(history[-2:].span[-1], DAY) if history.is_timed[-1] else last + DAY - MINUTE
    if not history.hours[0] - SECOND <= hours_of(moment) <= ends:
        start = f"{moment_at(history.hours[0]):%Y-%m-%d %H:%M}" if history.is_timed[0] else first
        end = f"{moment_at(last):%Y-%m-%d %H:%M}" if history.is_timed[-1] else dam.record.last_day
        refusal = _("There are no readings for {when}. Choose a time from {first} to {last}.")
        raise InputError(refusal.format(when=f"{moment:%Y-%m-%d %H:%M}", first=start, last=end))


def backtest(dam: DamState, model: str, index: str, k: int | None = None) -> pd.DataFrame:
    days = dam.record.days
    at = np.flatnonzero(days.index.isin(dam.record.readings.days.index))
    verdicts = dam.adviser(model, index).verdicts(dam.record.last_rows(at), k=checked_k(k))
    counts = {"actual": days.gates.to_numpy()[at], "recommended": verdicts.gates}
    table: dict[str, Any] = {name: pd.array(gates, "Int64") for name, gates in counts.items()}
    table |= {f"p_{gates}": column for gates, column in enumerate(verdicts.shares.round(12).T)}
    table |= {"status": verdicts.status, "alarm": verdicts.alarm, "watch": verdicts.watch, "outflow": verdicts.outflow}
    return pd.DataFrame(table, days.index[at])


def typed_forecast(rain: Any, inflow: Any, upstream: Any = None) -> Forecast | None:
    """A forecast that is given with the question, by day or by time. It stands in for the kept ones."""
    amounts = {}
    for kind, values in {"rain": rain, "inflow": inflow, "upstream": upstream}.items():
        name = "forecast" if kind == "rain" else f"{kind}_forecast"
        if is_by_time(values) or isinstance(values, pd.DataFrame):
            amounts[kind] = values
        elif values is not None and (numbers := as_numbers(values, f"The {kind} forecast")):
            if len(numbers) > MAX_DAYS:
                raise InputError(f"{option(name)} has {len(numbers)} days. Give 1 to {MAX_DAYS}.")
            amounts[kind] = numbers
    return Forecast(amounts.get("rain"), amounts.get("inflow"), upstream=amounts.get("upstream")) if amounts else None


def check_upstream(dam: DamState, forecast: Forecast | None) -> None:
    """A planned release counts by how it differs from the present one, which must be on record."""
    if forecast and forecast.upstream is not None and np.isnan(dam.record.history.upstream_outflow).all():
        raise InputError(
            f"{option('upstream_forecast')} needs the present release of the dam above. Import it as upstream_outflow."
        )


def about_age(dam: DamState) -> list[Notice]:
    """Whether the latest level is old, and whether any readings are dated after now."""
    if dam.simulated or dam.is_empty:
        return []
    if dam.present is not dam or dam.record.first_day > clock.now().date():
        return [Notice(Code.FUTURE_READINGS), *_too_old(dam, clock.now().date())]
    return _too_old(dam, clock.now().date())


def _too_old(dam: DamState, today: date) -> list[Notice]:
    if dam.latest_level and (age := (today - dam.latest_level.day).days) >= DAYS_UNTIL_OLD:
        return [Notice(Code.OLD_READINGS, days=age)]
    return []


def _valley(dam: DamState, moment: datetime | None) -> WarningsInForce:
    """The warnings up to a past moment, or all. A lead runs by the clock while the dam is being read."""
    given = [each for each in dam.warnings_given if moment is None or each.given <= moment]
    read, now = moment_at(dam.record.history.hours[-1]), clock.now().replace(second=0, microsecond=0)
    is_being_read = not dam.simulated and read < now < read + timedelta(days=1)
    return warnings_in_force(moment or (now if is_being_read else read), given, dam.settings.warning_list)


def _newest_issue(dam: DamState) -> float:
    """The hours since 1970 of the last forecast that was issued while the latest reading was of any use."""
    history = dam.record.history
    return dam.record.water.kept(bool(history.is_timed[-1])).newest_issue(history.hours[-1])


def _about_later_gates(dam: DamState, advice: Advice) -> list[Notice]:
    """In a flood, a morning's advice must not be taken as a call to close gates that were opened since."""
    gates = dam.record.days.gates.iloc[dam.record.position(advice.date)]
    is_behind = advice.own_procedure and advice.gates is not None and gates > advice.gates and not advice.rise <= 0
    return [Notice(Code.ALREADY_OPEN, gates=gates)] if is_behind else []
