"""Hand a shift over: its report, and its entry in the log."""

import os
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from damcbr.app import clock
from damcbr.app.dam_state import DamState
from damcbr.app.output import reports
from damcbr.app.output.output_kinds import Picture
from damcbr.app.shift.advice import DayAdvice, advise, day_or_moment, hours_read
from damcbr.app.shift.downstream import present_moment
from damcbr.app.shift.move_checks import is_live
from damcbr.app.shift.river import unwarned_rises
from damcbr.dam.history.history import hours_of, moment_at, start_of
from damcbr.dam.operations.in_force import ReleaseInForce
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.output.document import Document
from damcbr.present.shift.handover import Shift, handover_document, handover_summary
from damcbr.present.shift.moves import when_text
from damcbr.present.text.language import _
from damcbr.store import log
from damcbr.store.log import Entry, EntryKind
from damcbr.telemetry.typed import as_moment

# A report that is made again so soon after a hand-over is of the shift that has just ended.
_SHORTEST_SHIFT = timedelta(hours=1)
_USUAL_SPAN, _RUNS_OVER = timedelta(hours=24), timedelta(hours=2)  # no shift is longer


@dataclass(frozen=True, eq=False, repr=False)
class HandOver:
    advice: DayAdvice
    shift: Shift

    @cached_property
    def document(self) -> Document:
        dam = self.advice.dam
        return handover_document(dam.name, self.shift, dam.units, self.advice.chart(), reports.footer())

    @property
    def notices(self) -> list[Notice]:
        """The notices about the report itself."""
        return reports.notices_about(self.document)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write the PDF. This does not log the hand-over."""
        reports.save_report(self.document, Path(path), Picture.SHIFT_REPORT, self.advice.dam.path)

    def record(self) -> None:
        """Put the hand-over in the project's log. The very same one is not logged twice in a row."""
        dam, shift = self.advice.dam, self.shift
        project = dam.stored()
        if not shift.advice.for_now:
            raise InputError(_("A past day cannot be handed over. Leave out the date to hand over the shift now."))
        if not (shift.outgoing and shift.incoming):
            raise InputError(_("Give the names of who hands over and who takes over, for the log."))
        summary = handover_summary(shift, dam.units)
        entry = Entry(
            EntryKind.HAND_OVER, shift.outgoing, summary, shift.advice.date, shift.incoming, reason=shift.note
        )
        with project.changing() as db:
            latest = [(each.summary, each.reason) for each in log.entries(db, entry.day)[-1:]]
            if latest != [(entry.summary, entry.reason)]:
                log.append(db, entry)

    def __repr__(self) -> str:
        return f"{self.document.title}. {self.document.subtitle}"


def advice_to_report(dam: DamState, day: Any) -> DayAdvice:
    """The last day is not over, so its report is for now, with the moves made since its readings."""
    when = None if day is None else day_or_moment(dam, day)
    if when is None or when == dam.present.record.last_day:
        return advise(dam)
    return advise(dam, max(hours_read(dam, when), default=day))


def hand_over(advice: DayAdvice, since: Any = None, outgoing: str = "", incoming: str = "", note: str = "") -> HandOver:
    dam = advice.dam
    start, end = usual_start(advice) if since is None else as_moment(since), _end(advice)
    if start > end:
        raise InputError(
            _("The shift cannot have begun after {end}. Give an earlier start.").format(end=when_text(end))
        )
    # What was recorded late, after the last report was made, would otherwise be in none.
    follows_a_report = advice.for_now and start in map(_logged_at, _hand_overs(advice))
    moves = [
        move
        for move in dam.moves
        if (start <= move.latest_moment and (advice.for_now or move.day <= advice.date))
        or (follows_a_report and move.recorded and start <= move.recorded)
    ]
    warnings = [
        warning
        for warning in dam.warnings_given
        if (start <= max(warning.given, warning.starts) and (advice.for_now or warning.given <= end))
        or any(warning in move.warnings for move in moves)
    ]
    first_day = min(start.date(), advice.date)
    shift = Shift(
        since=start,
        outgoing=outgoing.strip(),
        incoming=incoming.strip(),
        note=note.strip(),
        advice=advice.facts,
        latest_level=dam.latest_level if advice.for_now else None,
        release=release_in_force(advice),
        release_day=_release_day(advice),
        by_flow=dam.by_flow,
        moves=tuple(moves),
        warnings=tuple(warnings),
        alarms=tuple(event for event in dam.alarm_events if start <= event.at <= end),
        rises=tuple(unwarned_rises(dam, start, end)),
        findings=tuple(each for each in dam.record.readings.findings if first_day <= each.day <= advice.date),
        doubted_levels=_doubted_levels(dam, start, end),
        water=advice.water_line(),
        moment=advice.moment,
        until=advice.as_at,
    )
    return HandOver(advice, shift)


def _doubted_levels(dam: DamState, start: datetime, end: datetime) -> tuple[tuple[datetime, float], ...]:
    balance = dam.record.water.period().balance
    history = balance.history
    is_in_shift = history.is_timed & (history.hours >= hours_of(start)) & (history.hours <= hours_of(end))
    rows = np.flatnonzero(is_in_shift & np.isfinite(history.level) & np.isnan(balance.level_in_hindsight))
    return tuple((moment_at(history.hours[row]), float(history.level[row])) for row in rows)


def reason_not_to_log(advice: DayAdvice) -> Notice | None:
    if advice.dam.project is None:
        return Notice(Code.HAND_OVER_NEEDS_PROJECT)
    return None if advice.for_now else Notice(Code.HAND_OVER_IS_PAST)


def usual_start(advice: DayAdvice) -> datetime:
    """The last hand-over, if that was about a day ago or less, and else a day ago. For a past day, its start."""
    if advice.as_at:
        return advice.as_at - _USUAL_SPAN
    if not advice.for_now:
        return start_of(advice.date)
    recent = just_logged(advice)
    handed_over = _logged_at(recent) if recent else clock.now()
    earlier = [_logged_at(entry) for entry in _hand_overs(advice) if not _is_recent(entry)]
    if earlier and handed_over - max(earlier) <= _USUAL_SPAN + _RUNS_OVER:
        return max(earlier)
    dam = advice.dam
    end = present_moment(dam)
    if is_live(dam):
        end = min(end, handed_over)
    elif dam.moves:
        end = max(end, dam.moves[-1].latest_moment)
    return (end - _USUAL_SPAN).replace(minute=0, second=0, microsecond=0)


def just_logged(advice: DayAdvice) -> Entry | None:
    """The hand-over of the shift that has just ended, whose report may be wanted again."""
    recent = [entry for entry in _hand_overs(advice) if _is_recent(entry)]
    return recent[-1] if recent and advice.for_now else None


def _hand_overs(advice: DayAdvice) -> list[Entry]:
    return [entry for entry in advice.dam.log if entry.kind is EntryKind.HAND_OVER]


def _is_recent(entry: Entry) -> bool:
    return _logged_at(entry) >= clock.now() - _SHORTEST_SHIFT


def _end(advice: DayAdvice) -> datetime:
    if advice.as_at:
        return advice.as_at
    day_ends = datetime.combine(advice.date, time.max)
    return max(day_ends, clock.now()) if advice.for_now else day_ends


def _logged_at(entry: Entry) -> datetime:
    return as_moment(entry.time).replace(second=0)


def release_in_force(advice: DayAdvice) -> ReleaseInForce:
    dam = advice.dam
    if advice.for_now or advice.as_at:
        return ReleaseInForce(
            gates=advice.gates_now,
            opening=advice.gate_opening_now,
            outflow=advice.outflow_now,
            openings=advice.openings_now or dam.open_now.openings,
            move=dam.open_now.move,
        )
    row = dam.record.days.loc[pd.Timestamp(advice.date)]
    read = ReleaseInForce(**vars(StatedRelease.of(row.gates, row.gate_opening, row.outflow)))
    moves = [move for move in dam.moves if move.day == advice.date]
    return read.after(moves[-1], dam.turbines) if moves and moves[-1].gates in (None, read.gates) else read


def _release_day(advice: DayAdvice) -> date | None:
    days = advice.dam.record.days.loc[: pd.Timestamp(advice.date)]
    stamp = (days.outflow if advice.dam.by_flow else days.gates).last_valid_index()
    return stamp and stamp.date()
