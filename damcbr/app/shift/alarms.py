"""Follow a dam's alarm, and keep its course in the log."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from damcbr.app.shift.move_checks import IN_USE
from damcbr.dam.advice.situation import Situation
from damcbr.dam.operations.alarms import AlarmEvent, Grounds, next_turn, standing
from damcbr.notices import Code
from damcbr.present.shift.alarms import alarm_summary
from damcbr.store import log
from damcbr.store.alarms import alarms_in, entry_of
from damcbr.store.project import Project


def next_event(
    situation: Situation, events: Sequence[AlarmEvent], now: datetime, *, has_woken: bool = False
) -> AlarmEvent | None:
    """What has become of the alarm since these events, if anything. A project that cannot be read ends no alarm."""
    if situation.problem:
        return None
    causes = dict.fromkeys(notice.code.value for notice in situation.alarms)
    if situation.advice and situation.advice.alarm and not causes:
        causes = {Code.ALARM_LINGERS.value: None}
    over = None if math.isnan(situation.room) else round(-situation.room, 3)
    grounds = Grounds(tuple(causes), over, _silent_since(situation, standing(events), now, has_woken))
    turn = next_turn(events, grounds)
    return AlarmEvent(turn, now.replace(microsecond=0), grounds) if turn else None


def record(path: Path, events: Sequence[tuple[AlarmEvent, Situation]]) -> tuple[AlarmEvent, ...]:
    """Log each event with the situation that it met, and return all that the log then has.

    One that another window has logged first is left out.
    """
    with Project(path).changing() as db:
        logged = alarms_in(log.entries(db))
        for event, situation in events:
            if event.operator or next_turn(logged, event.grounds) is not None:
                log.append(db, entry_of(event, alarm_summary(event, situation)))
                logged += (event,)
    return logged


def _silent_since(
    situation: Situation, course: Sequence[AlarmEvent], now: datetime, has_woken: bool
) -> datetime | None:
    """The last level, if the next is missed in a flood or after sleep. Only a new level ends that."""
    if (freshness := situation.freshness) is None:
        return None
    read = freshness.moment
    if any(event.grounds.silent_since == read for event in course):
        return read
    is_missed = situation.misses_flood_reading(now) or (has_woken and freshness.is_overdue(now))
    return read if is_missed and timedelta(0) < now - read <= IN_USE else None
