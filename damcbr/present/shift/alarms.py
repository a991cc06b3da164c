"""The course of an alarm in words."""

from datetime import date, time

from damcbr.dam.advice.situation import Situation
from damcbr.dam.operations.alarms import AlarmEvent, AlarmTurn, Grounds
from damcbr.present.project.dams import reasons
from damcbr.present.shift import room, worries
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import Units
from damcbr.present.text.language import N_, _, in_english

_LINES = {
    AlarmTurn.RAISED: N_("{when}: the alarm was raised."),
    AlarmTurn.WORSE: N_("{when}: the alarm got worse."),
    AlarmTurn.EASED: N_("{when}: the level is back under the danger level."),
    AlarmTurn.SEEN: N_("{when}: {operator} saw the alarm."),
    AlarmTurn.ENDED: N_("{when}: the alarm ended."),
}


def alarm_line(event: AlarmEvent, on: date | None = None, units: Units | None = None) -> str:
    """An event of the alarm in a line. With `units`, it gives the room that was left."""
    parts = [_(_LINES[event.turn]).format(when=when_text(event.at, on), operator=event.operator)]
    if units and event.grounds.over is not None:
        parts.append(room.danger_room_text(-event.grounds.over, units))
    return " ".join([*parts, *_silence(event.grounds)])


def causes_text(grounds: Grounds, situation: Situation, *, with_water: bool = True) -> str:
    """That the readings have stopped, and how the water stands, in the words of Today."""
    parts, advice, units = [*_silence(grounds), situation.problem], situation.advice, Units.of(situation.settings)
    if with_water and advice and advice.alarm:
        parts += [room.room_line(advice, units), worries.cause_line(advice, units)]
    return " ".join(filter(None, parts))


@in_english()
def alarm_summary(event: AlarmEvent, situation: Situation) -> str:
    """An event of the alarm with its causes, for the log."""
    line = alarm_line(event, units=Units.of(situation.settings))
    return " ".join([line, *(reasons(situation) if event.grounds.causes else ())])


def _silence(grounds: Grounds) -> list[str]:
    if (read := grounds.silent_since) is None:
        return []
    when = when_text(read.date() if read.time() == time.min else read)
    return [_("No level has come since {when}. Read the gauge.").format(when=when)]
