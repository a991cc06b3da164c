"""The advice in words, tables and JSON: the same in the terminal, the window and the report."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from damcbr.dam.advice.advice import Advice, Choice, OutlookDay, Precedent, Watch
from damcbr.dam.advice.revise import CAUTION, NO_PRECEDENT, OK, Step
from damcbr.dam.advice.variation import Turn
from damcbr.dam.record import water_column
from damcbr.notices import Code
from damcbr.present.formats import Units, gates_text, name_text
from damcbr.present.sentences import notices_json, texts_of, warnings_of
from damcbr.present.tables import Table, plain
from damcbr.quantities import INFLOW, LEVEL, OUTFLOW, QUANTITIES, RAIN

OWN_PROCEDURE = "Follow the dam's own procedure"
STATUS_WORDS = {OK: "✓ Well supported", CAUTION: "△ Caution", NO_PRECEDENT: "⚠ No precedent"}
_PRECEDENTS_PRINTED = 10
_SIMILAR_DAYS = "Similar days"
_STEPS = {
    Step.VOTE: "the similar days",
    Step.WATER: "the water balance",
    Step.FLOOR: "a safety floor",
    Step.RULE: "the dam's rules",
}
_REMINDERS = (Code.WARN_DOWNSTREAM, Code.WARN_DOWNSTREAM_OUTFLOW)


@dataclass(frozen=True)
class Words:
    """What is said of one advice. The log keeps them, so that an entry always reads as it was shown."""

    headline: str
    subline: str
    reminder: str | None
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, advice: Advice, units: Units) -> "Words":
        reminders = texts_of(notice for notice in advice.notices if notice.code in _REMINDERS)
        headline, subline = (OWN_PROCEDURE if advice.own_procedure else _action(advice, units)), _subline(advice, units)
        return cls(headline, subline, next(iter(reminders), None), tuple(warnings_of(advice.notices, units)))


def advice_json(advice: Advice, words: Words, units: Units) -> dict[str, Any]:
    facts = asdict(replace(advice, notices=(), precedents=tuple(map(_worded, advice.precedents))))
    return plain(facts | asdict(words) | {"notices": notices_json(advice.notices, units)})


def precedent_frame(advice: Advice) -> pd.DataFrame:
    rows = [vars(_worded(precedent)) for precedent in advice.precedents]
    found = pd.DataFrame(rows, columns=list(Precedent.__annotations__))
    return found.assign(date=pd.to_datetime(found.date))


def outlook_frame(advice: Advice) -> pd.DataFrame:
    days = pd.DataFrame(map(vars, advice.outlook), columns=list(OutlookDay.__annotations__))
    return days.assign(date=pd.to_datetime(days.date))


def choice_frame(advice: Advice) -> pd.DataFrame:
    choices = pd.DataFrame(map(vars, advice.choices), columns=list(Choice.__annotations__), dtype=float)
    return choices.astype({"gates": "Int64"})


def release_line(advice: Advice, units: Units) -> str | None:
    """What the advised gates mean, and what is open now."""
    if advice.gates is None:
        return None
    advised = _release_parts(advice.gates, advice.gate_opening, advice.outflow, units)
    if len(advised) == 1:
        return None
    if advice.gates_now in (None, advice.gates):
        return ", ".join(advised)
    now = _release_parts(advice.gates_now or 0, advice.gate_opening_now, advice.outflow_now, units)
    return f"{', '.join(advised)}. Now: {', '.join(now)}"


def step_line(advice: Advice) -> str | None:
    return f"Decided by {_STEPS[advice.decided_by]}." if advice.decided_by else None


def danger_title(advice: Advice, units: Units) -> str:
    return f"Chance of passing {units.level(advice.alarm_level or 0)} in 3 days"


def choice_table(advice: Advice, units: Units) -> Table:
    found = choice_frame(advice)
    is_advised = found.outflow == advice.outflow if advice.gates is None else found.gates == advice.gates
    columns = {
        "Gates": (found.gates.astype(float), "{:.0f}"),
        units.title(OUTFLOW): units.column(OUTFLOW, found.outflow),
        "Similar days": (found.share, "{:.0%}"),
        danger_title(advice, units): (found.chance_of_danger, "{:.0%}"),
    }
    known = {title: column for title, column in columns.items() if pd.notna(column[0]).any()}
    return Table.of(known | {"": ["◀ advice" if chosen else "" for chosen in is_advised.fillna(False)]})


def outlook_table(advice: Advice, units: Units) -> Table:
    days = outlook_frame(advice)
    columns = {
        units.title(RAIN, "Forecast"): units.column(RAIN, days.rain),
        units.title(INFLOW): units.column(INFLOW, days.inflow),
        units.title(LEVEL): units.column(LEVEL, days.level),
        "Low": units.column(LEVEL, days.level_low),
        "High": units.column(LEVEL, days.level_high),
    }
    if (days.level != days.held_level).any():
        columns["If nothing changes"] = units.column(LEVEL, days.held_level)
    return Table.of({"Date": days.date} | {title: each for title, each in columns.items() if pd.notna(each[0]).any()})


def advice_tables(advice: Advice, units: Units) -> dict[str, Table]:
    """By title, those that have any rows."""
    tables = {
        "Choices": (advice.choices, choice_table),
        "Outlook": (advice.outlook, outlook_table),
        _SIMILAR_DAYS: (advice.precedents, precedent_table),
    }
    return {title: table(advice, units) for title, (rows, table) in tables.items() if rows}


def level_line(advice: Advice, units: Units) -> str:
    parts = [f"Level {units.level(advice.level)}", units.rise(advice.rise), advice.stage and f"{advice.stage} stage"]
    return "   ".join(filter(None, parts))


def water_line(advice: Advice, units: Units) -> str:
    rain = f"Rain {units.rain(advice.rain)}; the day before, {units.rain(advice.rain_before)}"
    if math.isnan(advice.inflow):
        return rain
    inflow = f"Inflow {units.flow(advice.inflow)}"
    return inflow if math.isnan(advice.rain) and math.isnan(advice.rain_before) else f"{rain}   {inflow}"


def peak_line(day: pd.Series, units: Units) -> str | None:
    """For a day made of several readings, its highest level and gates."""
    level = None if math.isnan(day.peak_level) else units.level(day.peak_level)
    gates = None if math.isnan(day.peak_gates) else gates_text(day.peak_gates)
    return f"Peak of the day: {', '.join(filter(None, [level, gates]))}" if level or gates else None


def watch_line(watch: Watch) -> str:
    start = "" if watch.raised else "No watch. "
    shares = f"{start}{watch.share:.0%} of the vote is for more; the watch starts above {watch.threshold:.0%}."
    if watch.hit_rate is None:
        return f"{shares} It has had no increase to prove itself on."
    caught = f"{watch.hit_rate:.0%} of {watch.rises} earlier increases"
    return f"{shares} It would have caught {caught}, at up to 5% false alarms."


def precedent_table(advice: Advice, units: Units) -> Table:
    found = precedent_frame(advice)
    water = QUANTITIES[water_column(found)]
    precedents = list(map(_worded, advice.precedents))
    if advice.voted_outflow is None:
        done = [f"{p.gates}" if math.isnan(p.gates_before) else f"{p.gates_before:.0f} → {p.gates}" for p in precedents]
        release = {"Gates": done, "Means today": (found.vote, "{:.0f}")}
        next_release = {"Next gates": (found.next_gates, "{:.0f}")}
    else:
        done = [f"{p.outflow_before:,.1f} → {p.outflow:,.1f}" for p in precedents]
        release = {units.title(OUTFLOW): done, "Means today": units.column(OUTFLOW, found.vote)}
        next_release = {}
    why = ["; ".join(filter(None, [", ".join(p.alike_in), p.differs_in and f"not {p.differs_in}"])) for p in precedents]
    return Table.of(
        {
            "Date": found.date,
            "Alike": (found.similarity, "{:.0%}"),
            units.title(LEVEL): units.column(LEVEL, found.level),
            units.title(LEVEL, "Change"): (units.shown_level(found.rise), "{:+z.2f}"),
            units.title(water): units.column(water, found[water.name]),
            **release,
            "Weight": (found.weight, "{:.1%}"),
            units.title(LEVEL, "Next day"): (units.shown_level(found.next_rise), "{:+z.2f}"),
            **next_release,
            "Alike in": why,
        }
    )


def shares_line(advice: Advice) -> str:
    return ", ".join(f"{gates_text(gates)} {share:.0%}" for gates, share in advice.shares.items() if share >= 0.005)


def rest_line(advice: Advice, shown: int) -> str | None:
    """What the precedents after the first `shown` add up to."""
    rest = advice.precedents[shown:]
    return f"{len(rest)} more similar days carry {sum(p.weight for p in rest):.0%} of the vote." if rest else None


def advice_lines(advice: Advice, words: Words, units: Units) -> list[str]:
    lines = [
        f"{words.headline}. {words.subline}",
        release_line(advice, units),
        step_line(advice),
        words.reminder,
        f"Status: {advice.status} (model {advice.model}, index {advice.index})",
        level_line(advice, units),
        water_line(advice, units),
        f"Vote: {shares_line(advice)}" if advice.shares else None,
        watch_line(advice.watch) if advice.watch else None,
    ]
    return [line for line in lines if line]


def table_lines(advice: Advice, units: Units) -> list[str]:
    lines = [
        f"\n{title}\n{table.as_text(_PRECEDENTS_PRINTED if title == _SIMILAR_DAYS else None)}"
        for title, table in advice_tables(advice, units).items()
    ]
    rest = rest_line(advice, _PRECEDENTS_PRINTED)
    return [*lines, *([f"{rest} The JSON lists them all."] if rest else [])]


def turn_line(name: str, turn: Turn | None, units: Units, *, is_known: bool) -> str:
    """The smallest change of one reading that alters the advice."""
    if not is_known:
        return f"The {name} is unknown."
    if turn is None:
        return f"No change of {name} alone, within the slider's range, alters the advice."
    up, down = ("higher", "lower") if name == LEVEL.name else ("more", "less")
    result = "the dam's own procedure comes first"
    if turn.gates is not None:
        result = f"the advice becomes {gates_text(turn.gates)}"
    elif turn.outflow is not None:
        result = f"the advice becomes {units.flow(turn.outflow)}"
    amount = units.amount(QUANTITIES[name], abs(turn.change))
    return f"With the {name} {amount} {up if turn.change > 0 else down}, {result}."


def _release_parts(gates: int, opening: float | None, outflow: float | None, units: Units) -> list[str]:
    parts = [gates_text(gates), opening and f"{opening:.1f} m of opening", outflow and f"about {units.flow(outflow)}"]
    return [part for part in parts if part]


def _worded(precedent: Precedent) -> Precedent:
    differs_in = precedent.differs_in and name_text(precedent.differs_in)
    return replace(precedent, alike_in=tuple(map(name_text, precedent.alike_in)), differs_in=differs_in)


def _action(advice: Advice, units: Units) -> str:
    if advice.gates is None and advice.outflow is not None:
        verb = "Keep releasing" if advice.outflow == advice.outflow_now else "Release"
        return f"{verb} {units.flow(advice.outflow)}"
    if advice.gates is None:
        return "No advice"
    open_now = _open_now(advice)
    if advice.gates == 0:
        return "Close all gates" if open_now > 0 else "Keep all gates shut"
    if advice.gates == open_now:
        return f"Keep {gates_text(advice.gates)} open"
    if advice.gates < open_now:
        return f"Reduce to {gates_text(advice.gates)}"
    return f"Open {gates_text(advice.gates)}"


def _subline(advice: Advice, units: Units) -> str:
    if advice.gates is None and advice.outflow is None:
        return "The record gives no number of gates"
    change = _change_of_gates(advice) if advice.gates is not None else _change_of_outflow(advice, units)
    if advice.own_procedure:
        return f"For reference: {_action(advice, units).lower()} ({change})"
    return change[0].upper() + change[1:]


def _change_of_gates(advice: Advice) -> str:
    step = (advice.gates or 0) - _open_now(advice)
    since = "yesterday" if _open_now(advice) == advice.gates_before else "last recorded"
    if math.isnan(step):
        return "yesterday's gates are unknown"
    return f"{abs(step):.0f} {'more' if step > 0 else 'fewer'} than {since}" if step else f"the same as {since}"


def _change_of_outflow(advice: Advice, units: Units) -> str:
    if advice.outflow_now is None:
        return "the outflow so far is unknown"
    step = (advice.outflow or 0) - advice.outflow_now
    return f"{'up' if step > 0 else 'down'} from {units.flow(advice.outflow_now)}" if step else "the same as now"


def _open_now(advice: Advice) -> float:
    return advice.gates_before if advice.gates_now is None else advice.gates_now
