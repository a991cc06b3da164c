"""The hand-over report: the state of the dam and the operator's note first, then the shift, then what lies ahead."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING

from damcbr.dam.advice.advice import Advice
from damcbr.dam.operations.alarms import AlarmEvent
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.in_force import ReleaseInForce
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.river import Rise
from damcbr.dam.operations.timed import LatestLevel
from damcbr.notices import Code, Notice
from damcbr.present.output.document import (
    Banner,
    Block,
    Bullets,
    Document,
    Fact,
    Facts,
    Grid,
    Heading,
    Paragraph,
    Plot,
    Signatures,
)
from damcbr.present.shift import advice as wording
from damcbr.present.shift import answer, plan, room, worries
from damcbr.present.shift.advice_tables import outlook_table, schedule_table
from damcbr.present.shift.alarms import alarm_line
from damcbr.present.shift.moves import move_line, rise_line, warning_line, when_text
from damcbr.present.text.formats import Units, day_text, gates_text, stage_text
from damcbr.present.text.language import _, in_english
from damcbr.present.text.sentences import texts_of, warnings_of
from damcbr.telemetry.findings import Finding

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

_CHART_HEIGHT = 215  # points
_NOT_TODAYS = (Code.OLD_READINGS, Code.FUTURE_READINGS)


@dataclass(frozen=True)
class Shift:
    since: datetime
    outgoing: str
    incoming: str
    note: str
    advice: Advice  # for now, or as on a past day's morning
    latest_level: LatestLevel | None  # None for a past day
    release: ReleaseInForce  # after the last move
    release_day: date | None  # the last day with a release on record
    by_flow: bool
    moves: tuple[Move, ...]
    warnings: tuple[WarningGiven, ...]
    rises: tuple[Rise, ...]  # that the readings show, and that were not rightly warned of
    alarms: tuple[AlarmEvent, ...]
    findings: tuple[Finding, ...]
    doubted_levels: tuple[tuple[datetime, float], ...]  # timed ones that did not fit the flows, in m
    water: str  # the latest flows and rain, in words
    moment: date  # of the reading
    until: datetime | None = None  # the past time of the report; None for now and for a whole day


def handover_document(name: str, shift: Shift, units: Units, chart: "Chart", footer: str) -> Document:
    advice = shift.advice
    title = _("Hand-over: {dam}") if advice.for_now else _("Past day: {dam}")
    subtitle = _("Readings of {day}. The shift ran from {since}.")
    signers = [(_("Handed over by"), shift.outgoing), (_("Taken over by"), shift.incoming)]
    blocks: list[Block] = [
        *_state(shift, units),
        *_note(shift),
        *_happened(shift, units),
        *_outlook(shift, units, chart),
        *_to_watch(shift, units),
        *([Signatures(signers)] if advice.for_now or shift.outgoing or shift.incoming else []),
    ]
    subtitle = subtitle.format(day=when_text(shift.moment), since=when_text(shift.since))
    return Document(title.format(dam=name), subtitle, blocks, footer, _stamp(shift))


@in_english()
def handover_summary(shift: Shift, units: Units) -> str:
    """Who handed over to whom and how the dam stood, for the log."""
    names = _("{outgoing} hands over to {incoming}.").format(outgoing=shift.outgoing, incoming=shift.incoming)
    since = _("The shift ran from {since}.").format(since=when_text(shift.since))
    facts = (f"{fact.label}: {fact.value}." for fact in _facts(shift, units))
    return " ".join(filter(None, [names, since, _stamp(shift), *facts]))


def _stamp(shift: Shift) -> str:
    advice = shift.advice
    if not advice.for_now:
        return _("PAST DAY: {day}. This is not the state now.").format(day=when_text(shift.moment))
    if any(notice.code in _NOT_TODAYS for notice in advice.notices):
        return _("NOT TODAY'S READINGS: they are dated {day}.").format(day=day_text(advice.date))
    return ""


def _state(shift: Shift, units: Units) -> Iterator[Block]:
    advice = shift.advice
    yield Facts(_facts(shift, units))
    if pace := room.pace_line(advice):
        yield Paragraph(pace)
    if advice.alarm:
        alarm = texts_of([Notice(Code.ALARM)])[0] if advice.for_now else _("The alarm was raised then.")
        yield Banner(f"⚠ {alarm}", list(filter(None, [worries.cause_line(advice, units)])), tone="alarm")
    if shift.water:
        yield Paragraph(shift.water)


def _note(shift: Shift) -> Iterator[Block]:
    if shift.note:
        yield Heading(_("Note for the next shift"))
        yield Paragraph(shift.note)


def _facts(shift: Shift, units: Units) -> list[Fact]:
    return [_level(shift, units), _release(shift, units), _room(shift.advice, units)]


def _level(shift: Shift, units: Units) -> Fact:
    advice, latest = shift.advice, shift.latest_level
    read = latest and _("Read: {when}").format(when=when_text(latest.moment))
    if latest and latest.day < advice.date:
        return Fact(_("Last known level"), units.level(latest.level), _lines(read))
    stage = advice.stage and _("Stage: {stage}").format(stage=stage_text(advice.stage))
    return Fact(_("Level"), units.level(advice.level), _lines(read, *wording.rise_lines(advice, units), stage))


def _release(shift: Shift, units: Units) -> Fact:
    release, for_now = shift.release, shift.advice.for_now
    source = _source(shift)
    if shift.by_flow:
        label = _("Outflow now") if for_now else _("Outflow then") if shift.until else _("Outflow as the day ended")
        return Fact(label, _("unknown") if release.outflow is None else units.flow(release.outflow), source)
    label = (
        _("Gates open now") if for_now else _("Gates open then") if shift.until else _("Gates open as the day ended")
    )
    gates = _("unknown") if release.gates is None else gates_text(release.gates) if release.gates else _("all shut")
    opening = release.opening and _("Opening: {opening}").format(opening=units.opening(release.opening))
    if release.opening and release.openings:
        opening = _("Lifts: {lifts}").format(lifts=units.lifts(release.openings))
    outflow = release.outflow and _("Outflow: about {flow}").format(flow=units.flow(release.outflow))
    return Fact(label, gates, _lines(opening, outflow, source))


def _source(shift: Shift) -> str:
    """How fresh the release is."""
    if move := shift.release.move:
        return _("Last move: {when}").format(when=when_text(move.moment, shift.advice.date))
    if shift.release_day and shift.release_day < shift.advice.date:
        return _("Last recorded: {when}").format(when=day_text(shift.release_day))
    return ""


def _room(advice: Advice, units: Units) -> Fact:
    if advice.room is None:
        return Fact(_("Room left"), _("unknown"))
    left = units.level(advice.room) if advice.room > 0 else _("none")
    return Fact(_("Room left"), left, room.room_line(advice, units) or "", "alarm" if advice.alarm else "ink")


def _happened(shift: Shift, units: Units) -> Iterator[Block]:
    moves = [
        _with_faults(move_line(move, units), [*move.rules_broken, *move.warning_faults], units) for move in shift.moves
    ]
    warnings = [_with_faults(warning_line(warning, units), warning.faults, units) for warning in shift.warnings]
    doubts = texts_of((finding.notice for finding in shift.findings), units)
    doubts += [_doubted_level(when, level, units) for when, level in shift.doubted_levels]
    if shift.rises:
        yield Heading(_("Releases that were not rightly warned of"))
        yield Bullets([_with_faults(rise_line(rise, units), rise.faults, units) for rise in shift.rises])
    if shift.alarms:
        yield from (Heading(_("Alarms")), Bullets([alarm_line(event, units=units) for event in shift.alarms]))
    parts = [
        (_("Moves"), moves, _no_move(shift)),
        (_("Warnings downstream"), warnings, _("No warning downstream is on record for this shift.")),
        (_("Doubtful readings"), doubts, _("No reading was doubted.")),
    ]
    for title, lines, _nothing in parts:
        if lines:
            yield from (Heading(title), Bullets(lines))
    if nothing := " ".join(sentence for _title, lines, sentence in parts if not lines):
        yield Paragraph(nothing)


def _doubted_level(when: datetime, level: float, units: Units) -> str:
    line = _("{when}: the level of {level} did not fit the flows, and was set aside.")
    return line.format(when=when_text(when), level=units.level(level))


def _with_faults(line: str, faults: Iterable[Notice], units: Units) -> str:
    return _lines(line, *(f"⚠ {text}" for text in texts_of(faults, units)))


def _no_move(shift: Shift) -> str:
    before, gates = shift.advice.gates_before, shift.release.gates
    if gates is None or math.isnan(before) or before == gates or shift.release.move:
        return _("No move was recorded.")
    changed = _("No move was recorded, but the readings show {gates} open, after {before} the day before.")
    return changed.format(gates=gates_text(gates), before=gates_text(before))


def _outlook(shift: Shift, units: Units, chart: "Chart") -> Iterator[Block]:
    advice = shift.advice
    if advice.for_now:
        yield Heading(_("The advice and the outlook"))
        change = ". ".join(filter(None, [answer.release_line(advice, units), answer.subline(advice, units)]))
        words = wording.Words.of(advice, units)
        lines = [change, *answer.lift_lines(advice, units), words.reason, words.reminder]
        headline = _("Advice: {action}").format(action=words.headline)
        yield Banner(headline, list(filter(None, [*lines, " ".join(plan.plan_lines(advice, units))])))
    else:
        yield Heading(_("The outlook then") if shift.until else _("The outlook that morning, before the day's moves"))
        yield Paragraph(_past_advice(advice, units))
    yield Plot(chart, _CHART_HEIGHT)
    if advice.outlook:
        yield Grid.of((schedule_table if chart.readout else outlook_table)(advice, units))
        differs = any(day.level != day.held_level for day in advice.outlook)
        release = (
            _("The level is worked out with the advice followed.")
            if differs
            else _("The level is worked out with nothing changed.")
        )
        yield Paragraph(" ".join([release, _("Low to high holds about 8 outcomes in 10.")]), "muted")


def _past_advice(advice: Advice, units: Units) -> str:
    """The advice of a past time, never worded as an order that a reader might carry out."""
    if advice.gates is None and advice.outflow is None:
        return _("There was no advice.")
    release = units.flow(advice.outflow or 0) if answer.is_in_flow(advice) else gates_text(advice.gates or 0)
    return _("From the readings up to then, the advice works out at {release}.").format(release=release)


def _to_watch(shift: Shift, units: Units) -> Iterator[Block]:
    advice = shift.advice
    yield Heading(_("What to watch for") if advice.for_now else _("What there was to watch for"))
    notices = [notice for part in worries.other_notices(advice) for notice in part]
    warnings = warnings_of(notices, units)
    no_forecast = texts_of(notice for notice in advice.notices if notice.code is Code.NO_FORECAST)
    lines = [*warnings, *no_forecast]
    yield Bullets(lines) if lines else Paragraph(_("The readings and the outlook give no warning."))


def _lines(*lines: object) -> str:
    return "\n".join(str(line) for line in lines if line)
