"""The advice in words and JSON: the same in the terminal, the window and the report."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from damcbr.dam.advice.advice import Advice, Watch
from damcbr.dam.advice.revise import CAUTION, NO_PRECEDENT, OK
from damcbr.dam.advice.variation import Turn
from damcbr.notices import Code
from damcbr.present import answer
from damcbr.present.advice_tables import worded
from damcbr.present.formats import Units, gates_text
from damcbr.present.sentences import notices_json, texts_of, warnings_of
from damcbr.present.tables import plain
from damcbr.quantities import LEVEL, QUANTITIES

STATUS_WORDS = {OK: "✓ Well supported", CAUTION: "△ Caution", NO_PRECEDENT: "⚠ No precedent"}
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
        headline, subline = answer.headline(advice, units), answer.subline(advice, units)
        return cls(headline, subline, next(iter(reminders), None), tuple(warnings_of(advice.notices, units)))


def advice_json(advice: Advice, words: Words, units: Units) -> dict[str, Any]:
    facts = asdict(replace(advice, notices=(), precedents=tuple(map(worded, advice.precedents))))
    return plain(facts | asdict(words) | {"notices": notices_json(advice.notices, units)})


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


def shares_line(advice: Advice) -> str:
    return ", ".join(f"{gates_text(gates)} {share:.0%}" for gates, share in advice.shares.items() if share >= 0.005)


def vote_lines(advice: Advice) -> list[str]:
    shares = [f"Vote: {shares_line(advice)}."] if advice.shares else []
    if advice.model == "adaptive" and advice.precedents:
        shares.append("A day weighs by how alike it is, and by how likely the whole record makes its move today.")
    return [*shares, watch_line(advice.watch)] if advice.watch else shares


def advice_lines(advice: Advice, words: Words, units: Units) -> list[str]:
    lines = [
        f"{words.headline}. {words.subline}",
        answer.release_line(advice, units),
        answer.now_line(advice, units),
        answer.room_line(advice, units),
        answer.step_line(advice),
        words.reminder,
        f"Status: {advice.status} (model {advice.model}, index {advice.index})",
        level_line(advice, units),
        water_line(advice, units),
        *vote_lines(advice),
    ]
    return [line for line in lines if line]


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
