"""The course of an alarm: it rises, is seen, gets worse or eases, and ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from damcbr.notices import Code

WORSE_BY = 0.25  # m
_OVER = Code.ABOVE_DANGER
_NEARING = {Code.RISE_TO_DANGER, Code.RISE_TO_RECORD}
_LIKELY = {Code.DANGER_LIKELY, Code.RECORD_LIKELY}
# After each of these causes, the others are no news.
_LESSER: dict[str, set[Code]] = {
    _OVER: {*_NEARING, *_LIKELY},
    Code.RECORD_HIGH: {Code.RISE_TO_RECORD, Code.RECORD_LIKELY, Code.STILL_HIGH},
    **dict.fromkeys(_NEARING, _NEARING | _LIKELY),
}


class AlarmTurn(StrEnum):
    """What can become of an alarm. Each is also the kind of its entry in the log."""

    RAISED = "alarm raised"
    WORSE = "alarm got worse"
    EASED = "alarm eased"
    SEEN = "alarm seen"
    ENDED = "alarm ended"


@dataclass(frozen=True)
class Grounds:
    """What there is to sound the alarm for."""

    causes: tuple[str, ...] = ()  # the codes of the advice's notices
    over: float | None = None  # m above the danger level; negative below it
    silent_since: datetime | None = None  # the last level, where the next has not come; a day's start if it has no time


@dataclass(frozen=True)
class AlarmEvent:
    turn: AlarmTurn
    at: datetime
    grounds: Grounds = Grounds()
    operator: str = ""  # who saw it

    @property
    def day(self) -> date:
        return self.at.date()


def standing(events: Sequence[AlarmEvent]) -> Sequence[AlarmEvent]:
    """The events of the alarm that has not ended."""
    return _after_last(events, AlarmTurn.ENDED)


def is_unseen(events: Sequence[AlarmEvent]) -> bool:
    """Whether an alarm stands that nobody has seen since it rose or got worse."""
    return any(
        event.turn in (AlarmTurn.RAISED, AlarmTurn.WORSE) for event in _after_last(standing(events), AlarmTurn.SEEN)
    )


def next_turn(events: Sequence[AlarmEvent], now: Grounds) -> AlarmTurn | None:
    """What these grounds make of the alarm. None if they are no news."""
    course = standing(events)
    if not now.causes and not now.silent_since:
        return AlarmTurn.ENDED if course else None
    if not course:
        return AlarmTurn.RAISED
    eased = max((place for place, event in enumerate(course) if event.turn is AlarmTurn.EASED), default=0)
    heard = [event.grounds for event in course[eased:]]
    causes = {cause for grounds in heard for cause in grounds.causes}
    known = causes.union([Code.ALARM_LINGERS], *(_LESSER.get(cause, ()) for cause in causes))
    if set(now.causes) - known or now.silent_since not in {None, *(grounds.silent_since for grounds in heard)}:
        return AlarmTurn.WORSE
    if now.over is None:
        return None
    highest = max((grounds.over for grounds in heard if grounds.over is not None), default=now.over)
    if _OVER not in causes:  # each time that half of the room has gone
        return AlarmTurn.WORSE if now.over >= max(highest / 2, highest + WORSE_BY) else None
    if now.over >= max(highest, 0) + WORSE_BY:
        return AlarmTurn.WORSE
    # So that a second crest sounds, but not a level that hovers at the danger level.
    return AlarmTurn.EASED if now.over <= -WORSE_BY and _OVER not in now.causes else None


def _after_last(events: Sequence[AlarmEvent], turn: AlarmTurn) -> Sequence[AlarmEvent]:
    return events[max((place + 1 for place, event in enumerate(events) if event.turn is turn), default=0) :]
