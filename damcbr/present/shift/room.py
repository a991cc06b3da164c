"""The room and the time that are left."""

import math
from datetime import datetime, timedelta

from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.alarm import ALARM_DAYS
from damcbr.dam.history.history import start_of
from damcbr.dam.history.state import WAVE
from damcbr.notices import Code
from damcbr.present.shift.advice_tables import belies_the_hours_left, outlook_may_lag
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _, ngettext

_LONGEST_COUNTED = 14 * 24  # hours; no rise lasts longer


def room_line(advice: Advice, units: Units) -> str | None:
    """How far the level is from the danger level or the record, when it gets there, and how far above its curve."""
    return " ".join(filter(None, [_room_left(advice, units), _above_curve(advice, units)])) or None


def _above_curve(advice: Advice, units: Units) -> str | None:
    """It is left out under an alarm or a doubt, which is then the one thing to worry about."""
    height = math.nan if advice.rule_curve is None else advice.level - advice.rule_curve
    if advice.alarm or advice.may_be_higher or not height > WAVE:
        return None
    line = _("{height} above the rule curve.").format(height=units.level(height))
    return line if advice.goal else " ".join([line, _("This advice does not lead the pool back to it.")])


def _room_left(advice: Advice, units: Units) -> str | None:
    if advice.room is None:
        return None
    if advice.may_be_higher and advice.room > 0:
        return _room_in_doubt(advice, units)
    is_record = _has(advice, Code.NO_DANGER_LEVEL)
    if is_record and round(advice.room, 3) == 0:
        return _("The level is at the highest on record.")
    if not is_record:
        where = danger_room_text(advice.room, units)
    elif advice.room > 0:
        where = _("{room} below the highest level on record.").format(room=units.level(advice.room))
    else:
        where = _("{room} above the record as it stood a day ago.").format(room=units.level(-advice.room))
    return " ".join(filter(None, [where, _time_left(advice)]))


def _room_in_doubt(advice: Advice, units: Units) -> str:
    """The room by either level. A real flood's rise can be doubted too, so no time left is given."""
    doubted, limit = advice.doubted_level or 0, advice.alarm_level or 0
    line = _("If the doubted level of {level} is right, no room is left.")
    if doubted < limit:
        line = _("If the doubted level of {level} is right, only {room} is left.")
    if_right = line.format(level=units.level(doubted), room=units.level(limit - doubted))
    return " ".join([if_right, _("If it is not, {room} is left.").format(room=units.level(advice.room or 0))])


def danger_room_text(room: float, units: Units) -> str:
    """The room in words, for so many m under the danger level."""
    if units.level(abs(room)) == units.level(0):
        return _("At the danger level.")
    where = _("{room} below the danger level.") if room > 0 else _("{room} above the danger level.")
    return where.format(room=units.level(abs(room)))


def pace_line(advice: Advice) -> str | None:
    """Why an outlook that stays lower than the present rise may be wrong."""
    if advice.may_be_higher or not _outlook_is_lower(advice):
        return None
    if outlook_may_lag(advice):
        return _("The rise is quickening, so the outlook may be too low.")
    return _("There is no forecast, and more rain would keep it rising.") if _has(advice, Code.NO_FORECAST) else None


def is_in_room_line(advice: Advice, cause: Code) -> bool:
    """Whether the room and the time left say as much as this cause of the alarm."""
    if advice.room is None:
        return False
    match cause:
        case Code.ABOVE_DANGER:  # else it is a peak that is above
            return advice.room <= 0
        case Code.DOUBTED_RISE:
            return advice.room > 0
        case Code.RECORD_HIGH:
            return _has(advice, Code.NO_DANGER_LEVEL) and advice.room < 0
        case Code.RISE_TO_DANGER | Code.RISE_TO_RECORD:  # a second time left would seem to disagree with the first
            return (advice.hours_left or math.inf) <= 24 * ALARM_DAYS
        case Code.DANGER_LIKELY | Code.RECORD_LIKELY:
            return advice.room > 0 and any(step.held_level > advice.level + advice.room for step in advice.schedule)
    return False


def _time_left(advice: Advice) -> str | None:
    """One statement, from the outlook or from the present rise, whichever gets there first."""
    if advice.may_be_higher:
        return None
    if (advice.room or 0) <= 0:
        rise = advice.rise if advice.present_rise is None else advice.present_rise
        if math.isnan(rise):
            return None
        return _("It is rising.") if rise > 0 else _("It is falling.") if rise < 0 else _("It is not rising.")
    if passed := _likely_passed(advice):
        when = when_text(passed if advice.time else passed.date(), advice.date)
        return _("If nothing changes, it is likely reached by {when}.").format(when=when)
    if (hours := advice.hours_left) is None or hours > _LONGEST_COUNTED:
        return None
    if belies_the_hours_left(advice) and not outlook_may_lag(advice):
        return _("The level is rising towards it, but is expected to stop short.")
    if not _outlook_is_lower(advice) or outlook_may_lag(advice):
        return _("At this rise it is reached {when}.").format(when=_in_so_long(hours))
    return _("At this rise it is reached {when}, but the rise is expected to ease.").format(when=_in_so_long(hours))


def _in_so_long(hours: float) -> str:
    if hours < 1:
        return _("within the hour")
    if (count := round(hours)) < 48:
        return ngettext("in about {count} hour", "in about {count} hours", count).format(count=count)
    return _("in about {count} days").format(count=round(hours / 24))


def _likely_passed(advice: Advice) -> datetime | None:
    """When the middle of the outlook is first above the alarm's level, if the present rise is not there sooner."""
    passed = next((step.time for step in advice.schedule if step.held_level > (advice.alarm_level or 0)), None)
    start = start_of(advice.time or advice.date)
    if passed and advice.hours_left is not None and timedelta(hours=advice.hours_left) <= passed - start:
        return None
    return passed


def _outlook_is_lower(advice: Advice) -> bool:
    """Whether the middle of the outlook stays under the alarm's level, and behind the present rise drawn on."""
    hours, room = advice.hours_left, advice.room or 0
    if not advice.outlook or room <= 0 or not hours or hours > _LONGEST_COUNTED:
        return False
    if any(step.held_level > advice.level + room for step in advice.schedule):
        return False
    days = min(math.ceil(hours / 24), len(advice.outlook))
    return advice.outlook[days - 1].held_level < advice.level + min(room, room * 24 / hours * days)


def _has(advice: Advice, code: Code) -> bool:
    return any(notice.code is code for notice in advice.notices)
