"""Record what was done, with the advice that was shown for it."""

import getpass
import math
from dataclasses import asdict, dataclass, fields, replace
from datetime import date, datetime, time, timedelta
from itertools import takewhile
from sqlite3 import Connection
from typing import Any

import msgspec
import pandas as pd

from damcbr.app import clock as wall_clock
from damcbr.app.dam_state import DamState
from damcbr.app.intake.doubts import Doubt
from damcbr.app.shift.advice import DayAdvice, advise
from damcbr.app.shift.move_checks import draft_of
from damcbr.dam.advice.advice import Advice, OutlookDay, Precedent, ScheduleStep
from damcbr.dam.advice.similar_hours import SimilarHour
from damcbr.dam.history.history import DAY, MINUTE, hours_of
from damcbr.dam.operations.freshness import DAYS_UNTIL_OLD
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.project import log as wording
from damcbr.present.shift import moves as lines
from damcbr.present.shift.advice import Words
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.present.text.tables import plain
from damcbr.store import log
from damcbr.store.log import Entry, EntryKind
from damcbr.store.moves import details_of, moves_in

_LONGEST_SHIFT = timedelta(hours=12)
_NOTES_BEHIND_THE_LINES = (Code.NO_DANGER_LEVEL, Code.NO_FORECAST)  # they decide how the room left is worded


@dataclass(frozen=True)
class Recorded:
    summary: str  # as in the log
    notices: tuple[Notice, ...] = ()


def usual_operator(dam: DamState) -> str:
    """Whoever made the last entry or took over with it, or else the computer's user."""
    return next(filter(None, map(_on_shift_after, reversed(dam.log))), "") or login_name()


def name_to_sign_with(dam: DamState) -> str:
    """As `usual_operator`, but empty once that operator's shift is over, so that nobody signs for another."""
    return operator_on_shift(dam) if any(map(_on_shift_after, dam.log)) else login_name()


def operator_on_shift(dam: DamState) -> str:
    """Whoever has made an entry or taken over within the length of a shift; empty if nobody has."""
    start = wall_clock.now().astimezone() - _LONGEST_SHIFT
    recent = takewhile(lambda entry: datetime.fromisoformat(entry.time).astimezone() > start, reversed(dam.log))
    return next(filter(None, map(_on_shift_after, recent)), "")


def _on_shift_after(entry: Entry) -> str:
    """Nobody signs the rise or the end of an alarm."""
    return entry.subject if entry.kind is EntryKind.HAND_OVER and entry.subject else entry.operator


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # an account with no name
        return "unknown"


def needs_reason(advice: DayAdvice, release: StatedRelease) -> bool:
    return release.differs_from(advice.amounts)


def about_old_advice(advice: DayAdvice, day: date) -> list[Notice]:
    """Whether its level was old on the day of a move, or else is old now."""
    read = advice.dam.record.days.level.loc[: pd.Timestamp(advice.date)].last_valid_index()
    if read is not None and (age := (day - read.date()).days) >= DAYS_UNTIL_OLD:
        return [Notice(Code.ADVICE_WAS_OLD, day=read.date(), days=age)]
    return [notice for notice in advice.facts.notices if notice.code in (Code.OLD_READINGS, Code.FUTURE_READINGS)]


def record_move(
    dam: DamState,
    day: date,
    clock: time | None,
    release: StatedRelease,
    operator: str,
    reason: str = "",
    *,
    ordered_by: str = "",
    advice: DayAdvice | None = None,
    corrects: Move | None = None,
    despite_doubts: bool = False,
    despite_questions: bool = True,
) -> Recorded:
    """Keep a move with the advice as it was shown. A correction keeps the advice of the move that it `corrects`.

    If readings have come since the move began, the advice is worked out as it stood then.
    A move that breaks a rule is what happened, so by default it is recorded, and its summary names the rule.
    """
    project, draft = dam.stored(), draft_of(dam, day, clock, release, corrects)
    if asked := [*(() if despite_doubts else draft.doubts), *(() if despite_questions else draft.questions)]:
        raise Doubt(" ".join(texts_of(asked, dam.units)))
    if corrects and corrects.day == day:
        advice = advice_shown(dam, corrects)
    else:
        advice = _advice_before(dam, draft.move) or advice
    advice = advice or advise(dam, None if day >= dam.present.record.last_day else day)
    move, reason, old = (
        replace(draft.move, ordered_by=ordered_by.strip()),
        reason.strip(),
        about_old_advice(advice, day),
    )
    summary = wording.move_summary(move, advice.status, advice.words, old, corrects, dam.units)
    entry = Entry(EntryKind.DECISION, operator.strip(), summary, day, None, move.gates, advice.gates, reason)
    then = advice.dam.record if advice.as_at else dam.record
    shown = {
        "advice": shown_with(dam, corrects.entry)["advice"] if corrects and corrects.day == day else advice.as_json(),
        "readings": plain(then.days.iloc[then.position(advice.date)].to_dict()),
        "settings": asdict(dam.settings),
    }
    with project.changing() as db:
        _refuse_clash(db, dam, move, corrects)
        log.append(db, replace(entry, details=details_of(move, corrects)), shown)
    lacks_reason = [Notice(Code.NO_REASON)] if needs_reason(advice, release) and not reason else []
    return Recorded(summary, (*draft.questions, *draft.remarks, *old, *lacks_reason))


def withdraw_move(dam: DamState, move: Move, operator: str, reason: str = "") -> Recorded:
    """Take back a move that was recorded but never made."""
    summary = wording.withdrawal_summary(move, dam.units)
    entry = Entry(EntryKind.WITHDRAWN, operator.strip(), summary, move.day, reason=reason.strip())
    with dam.stored().changing() as db:
        _refuse_clash(db, dam, move, move)
        log.append(db, replace(entry, details=details_of(move, move)))
    return Recorded(summary)


def decision_line(dam: DamState, day: date) -> str:
    gates = dam.record.days.gates.iloc[dam.record.position(day)]
    return lines.decision_line([move for move in dam.moves if move.day == day], gates, dam.units)


def logged_advice(dam: DamState, day: date) -> DayAdvice | None:
    """The advice that was shown for the day's first move, unless that was an earlier day's, for want of a reading."""
    advice = next((advice_shown(dam, move) for move in dam.moves if move.day == day), None)
    return advice if advice and advice.date == day else None


def _advice_before(dam: DamState, move: Move) -> DayAdvice | None:
    """The advice when the move began. None unless a timed reading followed, which may show the move."""
    if move.time is None:
        return None
    moment = move.first_read - timedelta(minutes=1) if move.first_read else move.latest_moment
    history, hours = dam.present.record.history, hours_of(moment) + MINUTE / 2
    row = int(history.row_at(hours))
    if not 0 <= row < len(history) - 1 or not history.is_timed[row + 1]:
        return None
    # A day's row with no time holds that day's decision, which the advice must not start from.
    is_undecided = history.is_timed[row] or history.hours[row] // DAY < hours // DAY
    return advise(dam, moment) if is_undecided else None


def advice_shown(dam: DamState, move: Move) -> DayAdvice:
    """The advice as it was shown when the move was recorded."""
    return DayAdvice(dam, *as_shown(shown_with(dam, move.entry)["advice"]))


def _refuse_clash(db: Connection, dam: DamState, move: Move, corrects: Move | None) -> None:
    """Refuse a move that clashes with the log as it now is, for another desk may have written to it."""
    logged = dam.moves if log.ends_with(db, dam.log) else moves_in(log.entries(db))
    if corrects and corrects.entry not in {other.entry for other in logged}:
        raise InputError(_("That move has just been corrected by someone else. Look at it again."))
    for other in logged:
        if other.moment == move.moment and not (corrects and other.entry == corrects.entry):
            raise InputError(lines.clash_text(other, dam.units))


def shown_with(dam: DamState, entry_id: int) -> dict[str, Any]:
    with dam.stored().reading() as db:
        return log.shown_with(db, entry_id)


def as_shown(stored: dict[str, Any]) -> tuple[Advice, Words]:
    """A logged advice in its own words, whatever they would be today."""
    words = msgspec.convert(stored, Words)
    parts = {"notices": (), "precedents": [_with_nan(Precedent, precedent) for precedent in stored["precedents"]]}
    parts["outlook"] = [_with_nan(OutlookDay, day) for day in stored.get("outlook", ())]
    parts["schedule"] = [_with_nan(ScheduleStep, step) for step in stored.get("schedule", ())]
    parts["similar_hours"] = [_with_nan(SimilarHour, hour) for hour in stored.get("similar_hours", ())]
    advice = msgspec.convert(_with_nan(Advice, stored) | parts, Advice, str_keys=True)
    codes = {notice["code"] for notice in stored.get("notices", ())}
    notes = (Notice(code) for code in _NOTES_BEHIND_THE_LINES if code in codes)
    return replace(advice, notices=(*(Notice(Code.AS_SHOWN, text=text) for text in words.warnings), *notes)), words


def _with_nan(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    """JSON has null for an unknown reading."""
    return stored | {
        each.name: math.nan for each in fields(kind) if each.type is float and stored.get(each.name) is None
    }
