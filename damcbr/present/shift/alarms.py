"""The course of an alarm in words."""

from datetime import date, time

from damcbr.dam.advice.situation import Situation
from damcbr.dam.operations.alarms import AlarmEvent, Grounds, Turn
from damcbr.present.project.dams import reasons
from damcbr.present.shift.moves import when_text
from damcbr.present.text.language import N_, _, in_english

_LINES = {
    Turn.RAISED: N_("{when}: the alarm was raised."),
    Turn.WORSE: N_("{when}: the alarm got worse."),
    Turn.EASED: N_("{when}: the level is back under the danger level."),
    Turn.SEEN: N_("{when}: {operator} saw the alarm."),
    Turn.ENDED: N_("{when}: the alarm ended."),
}


def alarm_line(event: AlarmEvent, on: date | None = None) -> str:
    line = _(_LINES[event.turn]).format(when=when_text(event.at, on), operator=event.operator)
    return " ".join([line, *_silence(event.grounds)])


def causes_text(grounds: Grounds, situation: Situation) -> str:
    """That the readings have stopped, and the gravest cause in the water."""
    return " ".join([*_silence(grounds), *reasons(situation)[:1]])


@in_english()
def alarm_summary(event: AlarmEvent, situation: Situation) -> str:
    """For the log."""
    return " ".join([alarm_line(event), *(reasons(situation) if event.grounds.causes else ())])


def _silence(grounds: Grounds) -> list[str]:
    if (read := grounds.silent_since) is None:
        return []
    when = when_text(read.date() if read.time() == time.min else read)
    return [_("No level has come since {when}. Read the gauge.").format(when=when)]
