"""Advise on a day, or on every day."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from damcbr.app import clock
from damcbr.app.forecast_now import newest_forecast
from damcbr.app.missing_physics import for_this_dam
from damcbr.app.now import with_recorded
from damcbr.app.output.results import Result
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice import explain
from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.operations.amounts import Amounts
from damcbr.dam.operations.freshness import DAYS_UNTIL_OLD
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.dam.projection import MAX_DAYS, Forecast
from damcbr.errors import InputError, option
from damcbr.evaluation.study import checked_k
from damcbr.notices import Code, Notice
from damcbr.present.shift import advice as wording
from damcbr.present.shift import advice_tables
from damcbr.present.shift.advice import Words
from damcbr.present.text.formats import day_text, rounded_flow
from damcbr.present.text.language import in_english, is_english
from damcbr.present.text.sentences import notices_json
from damcbr.present.text.tables import Table
from damcbr.quantities import INFLOW, RAIN, SAME
from damcbr.telemetry.typed import as_date, as_number, as_numbers

if TYPE_CHECKING:
    from damcbr.app.dam import Dam
    from damcbr.present.plots.drawing import Chart

_CHANGEABLE = ("level", "rise", "rain", "inflow", "gates_before")
_FACTS = tuple(field.name for field in fields(Advice))


class DayAdvice(Result):
    """Has an attribute for each key of its JSON. Unknown readings are NaN."""

    def __init__(self, dam: "Dam", facts: Advice, words: Words | None = None) -> None:
        self.dam, self.facts, self._shown = dam, facts, words or Words.of(facts, dam.units)
        self.headline, self.subline, self.reminder = self._shown.headline, self._shown.subline, self._shown.reminder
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
    def amounts(self) -> Amounts:
        """What to set: the gates, or at a dam with none the outflow, as it is shown."""
        if self.facts.gates is None and self.facts.outflow is not None:
            return Amounts(outflow=rounded_flow(self.facts.outflow))
        if self.facts.wider and self.facts.gate_opening is not None:
            return Amounts(gates=self.facts.gates, opening=round(self.facts.gate_opening, 1))
        if self.facts.wider and self.facts.outflow is not None:
            return Amounts(gates=self.facts.gates, outflow=rounded_flow(self.facts.outflow))
        return Amounts(gates=self.facts.gates)

    @property
    def warnings(self) -> list[str]:
        return list(self._shown.warnings)

    @property
    def notices(self) -> list[dict[str, str]]:
        return notices_json(self.facts.notices, self.dam.units)

    @property
    def precedents(self) -> pd.DataFrame:
        return advice_tables.precedent_frame(self.facts)

    @property
    def outlook(self) -> pd.DataFrame:
        """For each of the next days: the level with the advice and with the release held, and the flows."""
        return advice_tables.outlook_frame(self.facts)

    @property
    def choices(self) -> pd.DataFrame:
        """For each release that could be made: its share of the vote, and the chance of danger within three days."""
        return advice_tables.choice_frame(self.facts)

    def as_json(self) -> dict[str, Any]:
        return wording.advice_json(self.facts, self.words, self.dam.units)

    def as_text(self) -> str:
        return "\n".join([*self._lines(), *advice_tables.table_lines(self.facts, self.dam.units)])

    def chart(self) -> "Chart":
        from damcbr.app.output.charts import recent_chart  # loads matplotlib

        return recent_chart(self.dam, self.facts)

    def peak_line(self) -> str | None:
        return wording.peak_line(self._day, self.dam.units)

    @property
    def inflow_is_mean(self) -> bool:
        return wording.inflow_is_mean(self._day)

    @property
    def _day(self) -> pd.Series:
        return self.dam.record.days.iloc[self.dam.record.position(self.facts.date)]

    def _lines(self) -> list[str]:
        title = f"{self.dam.name}, {day_text(self.facts.date)}"
        return [
            title,
            *wording.advice_lines(self.facts, self._shown, self.dam.units, is_mean=self.inflow_is_mean),
            *filter(
                None, [wording.present_rise_line(self.dam.latest_level, self.facts, self.dam.units), self.peak_line()]
            ),
        ]

    def _outline(self) -> tuple[list[str], list[Table]]:
        return self._lines(), list(advice_tables.advice_tables(self.facts, self.dam.units).values())


def advise(
    dam: "Dam", day: Any, model: str, index: str, changes: Mapping[str, float] | None, forecast: Forecast | None
) -> DayAdvice:
    """With a day, as on its morning, before its decision. With none, for now."""
    if changes := {name: as_number(value, f"The {name}") for name, value in (changes or {}).items()}:
        for name in changes.keys() - set(_CHANGEABLE):
            raise InputError(f'"{name}" cannot be changed. Choose from {", ".join(_CHANGEABLE)}.')
    adviser = dam.adviser(model, index)
    if day is None:
        pressing = about_age(dam)
        facts = _advice_for_now(dam, adviser, changes or {}, forecast, old_readings=bool(pressing))
    else:
        facts = explain.advise(adviser, as_date(day), changes, forecast=forecast)
        pressing = _about_later_gates(dam, facts)
    if (model, index) != (DEFAULT_MODEL, DEFAULT_INDEX):
        pressing.append(Notice(Code.UNUSUAL_METHOD, model=model, index=index))
    return DayAdvice(dam, replace(facts, notices=(*pressing, *for_this_dam(dam, facts.notices), *dam.notices)))


def backtest(dam: "Dam", model: str, index: str, k: int | None = None) -> pd.DataFrame:
    days = dam.record.days
    at = days.index.get_indexer(dam.record.readings.days.index)
    judgement = dam.adviser(model, index).judge(at, k=checked_k(k))
    vote, revision = judgement.vote, judgement.revision
    shares = np.where(np.isnan(vote.release)[:, None], np.nan, vote.shares.round(12))
    counts = {"actual": days.gates.to_numpy()[at], "recommended": revision.gates}
    table: dict[str, Any] = {name: pd.array(gates, "Int64") for name, gates in counts.items()}
    table |= {f"p_{gates}": column for gates, column in enumerate(shares.T)}
    table |= {"status": revision.status, "alarm": revision.alarm.raised, "watch": revision.watch}
    table["outflow"], _ = judgement.holding.flows(at, days.level.to_numpy()[at], revision.release)
    return pd.DataFrame(table, days.index[at])


def _advice_for_now(
    dam: "Dam", adviser: Adviser, changes: Mapping[str, float], forecast: Forecast | None, *, old_readings: bool
) -> Advice:
    now = replace(dam.now, old_readings=old_readings)
    if changes.keys() & {"level", "rise", "inflow"}:
        now = replace(now, rise=np.nan, present=replace(now.present, inflow=np.nan))
    if abs(now.day_rise - adviser.windows.rise.iloc[-1]) > SAME:
        changes = {"rise": now.day_rise, **changes}
    facts = explain.advise(adviser, dam.record.last_day, changes, now=now, forecast=forecast or newest_forecast(dam))
    return with_recorded(facts, dam.open_now)


def typed_forecast(rain: Any, inflow: Any) -> Forecast | None:
    """For each day after the advice's. It stands in for the kept forecasts."""
    given = {"rain": (rain, "forecast", RAIN), "inflow": (inflow, "inflow_forecast", INFLOW)}
    amounts = {}
    for kind, (values, name, quantity) in given.items():
        if values is None or not (numbers := as_numbers(values, f"The {kind} forecast")):
            continue
        if len(numbers) > MAX_DAYS:
            raise InputError(f"{option(name)} has {len(numbers)} days. Give 1 to {MAX_DAYS}.")
        for day, number in enumerate(numbers, 1):
            if number < 0 or number > quantity.limits[1]:
                raise InputError(
                    f"The {kind} on day {day} of the forecast is {number:g}. "
                    f"Give 0 to {quantity.limits[1]:,g} {quantity.unit}."
                )
        amounts[kind] = numbers
    return Forecast(amounts.get("rain"), amounts.get("inflow")) if amounts else None


def about_age(dam: "Dam") -> list[Notice]:
    latest = dam.record.days.level.last_valid_index()
    if dam.simulated or latest is None:
        return []
    if (age := (clock.now().date() - latest.date()).days) >= DAYS_UNTIL_OLD:
        return [Notice(Code.OLD_READINGS, days=age)]
    return [Notice(Code.FUTURE_READINGS)] if age <= -DAYS_UNTIL_OLD else []


def _about_later_gates(dam: "Dam", advice: Advice) -> list[Notice]:
    """In a flood, a morning's advice must not be taken as a call to close gates that were opened since."""
    gates = dam.record.days.gates.iloc[dam.record.position(advice.date)]
    is_behind = advice.own_procedure and advice.gates is not None and gates > advice.gates and not advice.rise <= 0
    return [Notice(Code.ALREADY_OPEN, gates=gates)] if is_behind else []
