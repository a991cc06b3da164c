"""The advice in words and JSON: the same in the terminal, the window and the report."""

import math
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import pandas as pd

from damcbr.dam.advice.advice import Advice, Watch
from damcbr.dam.advice.status import CAUTION, NO_PRECEDENT, OK
from damcbr.dam.advice.variation import TurningPoint
from damcbr.dam.history.history import DAY
from damcbr.notices import Code
from damcbr.present.shift import answer, plan, room, worries
from damcbr.present.shift.advice_tables import follows_vote, worded
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import Units, gates_text, minutes_text, name_text, stage_text
from damcbr.present.text.language import N_, _, in_english
from damcbr.present.text.sentences import notices_json, texts_of
from damcbr.present.text.tables import plain
from damcbr.quantities import LEVEL, QUANTITIES, SAME

STATUS_WORDS = {OK: N_("✓ Well supported"), CAUTION: N_("△ Caution"), NO_PRECEDENT: N_("⚠ No precedent")}
_AGE_COUNTED = timedelta(days=1)
_CLEARLY_OTHER = 0.25  # as a share of a flow
_REMINDERS = (
    Code.WARN_DOWNSTREAM,
    Code.WARNING_FIRST,
    Code.WARNING_CANNOT_WAIT,
    Code.WARN_NOW,
    Code.WARNED,
    Code.WARN_BY,
)


@dataclass(frozen=True)
class Words:
    """What is said of one advice. The log keeps them, so that an entry always reads as it was shown."""

    headline: str
    subline: str
    reminder: str | None
    warnings: tuple[str, ...]
    reason: str | None = None  # an earlier release stored none

    @classmethod
    def of(cls, advice: Advice, units: Units) -> "Words":
        reminders = texts_of(notice for notice in advice.notices if notice.code in _REMINDERS)
        headline, subline = answer.headline(advice, units), answer.subline(advice, units)
        warnings = tuple(texts_of(worries.all_warnings(advice), units))
        return cls(headline, subline, " ".join(reminders) or None, warnings, plan.reason_line(advice, units))


@in_english()
def advice_json(advice: Advice, words: Words, units: Units) -> dict[str, Any]:
    facts = asdict(replace(advice, notices=(), precedents=tuple(map(worded, advice.precedents))))
    if all(math.isnan(step.downstream) for step in advice.schedule):
        for step in facts["schedule"]:
            del step["downstream"]
    return plain(facts | asdict(words) | {"notices": notices_json(advice.notices, units)})


def level_line(advice: Advice, units: Units) -> str:
    level = _("Level {level}") if advice.doubted_level is None else _("Last good level {level}")
    level = level.format(level=units.level(advice.level))
    stage = advice.stage and _("{stage} stage").format(stage=stage_text(advice.stage))
    return "   ".join(filter(None, [level, rise_lines(advice, units)[0], stage]))


def rise_lines(advice: Advice, units: Units) -> list[str]:
    """The rise that the time left goes by, and then the day's if that is another."""
    in_a_day = _("{rise} in a day").format(rise=units.rise(advice.rise))
    if units.rise(advice.rise) == units.rise(0):
        in_a_day = _("the same as a day ago")
    if advice.time is None or advice.present_rise is None or math.isclose(advice.present_rise, advice.rise):
        return [units.rise(advice.rise) if math.isnan(advice.rise) else in_a_day]
    now = units.rise(advice.present_rise / DAY)
    if now != units.rise(0):
        now = _("{rise} an hour").format(rise=now)
    return [now] if math.isnan(advice.rise) else [now, in_a_day]


def water_line(
    advice: Advice, units: Units, released: datetime | None = None, now: datetime | None = None, read: float = math.nan
) -> str:
    """The latest inflow and outflow, and the rain. The outflow dates from `released`; with `now`, ages are given.

    `read` is the inflow that came with a timed reading.
    """
    parts = []
    if inflow := _inflow_text(advice, advice.inflow if advice.time is None else read, units):
        parts.append(_dated(inflow, advice.time, advice, now))
    if advice.outflow_now is not None:
        parts.append(_dated(_("Outflow {flow}").format(flow=units.flow(advice.outflow_now)), released, advice, now))
    if advice.time is None and not (parts and math.isnan(advice.rain) and math.isnan(advice.rain_before)):
        rain = _("Rain {rain}; the day before, {before}")
        parts.append(rain.format(rain=units.rain(advice.rain), before=units.rain(advice.rain_before)))
    elif not math.isnan(advice.rain):
        parts.append(_("Rain {rain} in 24 h").format(rain=units.rain(advice.rain)))
    return "   ".join(parts)


def _inflow_text(advice: Advice, read: float, units: Units) -> str | None:
    """The inflow as it was read, and as it is estimated where that is clearly another."""
    estimate = advice.inflow_now
    if math.isnan(read):
        return None if estimate is None else _("Inflow about {flow}").format(flow=units.flow(estimate))
    if advice.time is None or estimate is None or math.isclose(read, estimate, rel_tol=_CLEARLY_OTHER, abs_tol=1):
        return _("Inflow {flow}").format(flow=units.flow(read))
    return _("Inflow {flow}, estimated at {estimate}").format(flow=units.flow(read), estimate=units.flow(estimate))


def _dated(reading: str, moment: datetime | None, advice: Advice, now: datetime | None) -> str:
    if moment is None:
        return reading
    if now and timedelta() <= now - moment < _AGE_COUNTED:
        if minutes := (now - moment) // timedelta(minutes=1):
            return _("{reading} ({age} ago)").format(reading=reading, age=minutes_text(minutes))
        return f"{reading} ({_('just now')})"
    return f"{reading} ({when_text(moment, advice.date)})"


def peak_line(day: pd.Series, units: Units) -> str | None:
    """For a day made of several readings, its highest level, gates and inflow."""
    level = None if math.isnan(day.peak_level) else units.level(day.peak_level)
    gates = None if math.isnan(day.peak_gates) else gates_text(day.peak_gates)
    inflow = (
        _("inflow {flow}").format(flow=units.flow(day.peak_inflow)) if day.peak_inflow > day.inflow + SAME else None
    )
    peaks = ", ".join(filter(None, [level, gates, inflow]))
    return _("Peak of the day: {peaks}").format(peaks=peaks) if peaks else None


def watch_line(watch: Watch) -> str:
    sentences = [] if watch.raised else [_("No watch.")]
    sentences.append(_("The chance of an increase is {share:.0%}; the watch starts above {threshold:.0%}."))
    if watch.hit_rate is None:
        sentences.append(_("It has had no increase to prove itself on."))
    else:
        sentences.append(
            _(
                "On the days that the model learned from, it would have caught {hit_rate:.0%} of {rises} increases, "
                "at up to 5% false alarms. On new days it may catch fewer."
            )
        )
    return " ".join(sentences).format(**vars(watch))


def shares_line(advice: Advice) -> str:
    return ", ".join(f"{gates_text(gates)} {share:.0%}" for gates, share in advice.shares.items() if share >= 0.005)


def vote_lines(advice: Advice) -> list[str]:
    line = _("The chance of each setting, by what the operators usually do: {shares}.")
    shares = [line.format(shares=shares_line(advice))] if advice.shares else []
    return [*shares, watch_line(advice.watch)] if advice.watch else shares


def advice_lines(advice: Advice, words: Words, units: Units, water: str = "") -> list[str]:
    lines = [
        worries.lost_level_line(advice, units),
        f"{words.headline}. {words.subline}",
        answer.release_line(advice, units),
        answer.now_line(advice, units),
        *answer.lift_lines(advice, units),
        words.reason,
        words.reminder,
        *plan.plan_lines(advice, units),
        room.room_line(advice, units),
        room.pace_line(advice),
        f"Status: {advice.status} (model {advice.model}, index {advice.index})",
        level_line(advice, units),
        *rise_lines(advice, units)[1:],
        water or water_line(advice, units),
        *(vote_lines(advice) if follows_vote(advice) or not advice.time else ()),
    ]
    return [line for line in lines if line]


def turn_line(name: str, turn: TurningPoint | None, units: Units, *, is_known: bool) -> str:
    """The smallest change of one reading that alters the advice."""
    reading = name_text(name)
    if not is_known:
        return _("The {reading} is unknown.").format(reading=reading)
    if turn is None:
        return _("No change of {reading} alone, within the slider's range, alters the advice.").format(reading=reading)
    if name == LEVEL.name:
        change = _("{amount} higher") if turn.change > 0 else _("{amount} lower")
    else:
        change = _("{amount} more") if turn.change > 0 else _("{amount} less")
    change = change.format(amount=units.amount(QUANTITIES[name], abs(turn.change)))
    if turn.gates is None and turn.outflow is None:
        line = _("With the {reading} {change}, the dam's own procedure comes first.")
        return line.format(reading=reading, change=change)
    release = units.flow(turn.outflow or 0) if turn.gates is None else gates_text(turn.gates)
    line = _("With the {reading} {change}, the advice becomes {release}.")
    return line.format(reading=reading, change=change, release=release)
