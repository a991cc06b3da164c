"""The room and the time that are left, the cause of the alarm, and what else to worry about."""

import math
from datetime import datetime, timedelta

from damcbr.dam.advice.advice import Advice
from damcbr.notices import Code, Notice, Severity
from damcbr.present.shift.advice_tables import belies_the_hours_left, follows_vote, outlook_may_lag
from damcbr.present.shift.moves import when_text
from damcbr.present.shift.plan import SAID_BY_THE_REASON, deciding_notice
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _, ngettext
from damcbr.present.text.sentences import text_of

_LONGEST_COUNTED = 14 * 24  # hours; no rise lasts longer
_IN_THE_ROOM_LINE = (Code.ABOVE_DANGER, Code.RISE_TO_DANGER, Code.RISE_TO_RECORD, Code.RECORD_HIGH)
_OF_THE_VOTE = (
    Code.NO_OPENING,
    Code.NO_CASES,
    Code.FAR_OFF,
    Code.SPLIT,
    Code.DAYS_DISAGREE,
    Code.SHORT,
    Code.WIDENED,
    Code.WATCH,
    Code.WATCH_OUTFLOW,
    Code.UNSETTLED,
)
_NOT_A_CAUSE = (Code.ALARM, Code.RULES_CONFLICT, Code.SHORT_OF_NEED, Code.LEVEL_UNKNOWN)


def room_line(advice: Advice, units: Units) -> str | None:
    """How far the level is from the danger level or the record, and when it gets there."""
    if advice.room is None:
        return None
    is_record = _has(advice, Code.NO_DANGER_LEVEL)
    if is_record and round(advice.room, 3) == 0:
        return _("The level is at the highest on record.")
    if not is_record:
        where = _("{room} below the danger level.") if advice.room > 0 else _("{room} above the danger level.")
    elif advice.room > 0:
        where = _("{room} below the highest level on record.")
    else:
        where = _("{room} above the record as it stood a day ago.")
    return " ".join(filter(None, [where.format(room=units.level(abs(advice.room))), _time_left(advice)]))


def pace_line(advice: Advice) -> str | None:
    """Why an outlook that stays lower than the present rise may be wrong."""
    if not _outlook_is_lower(advice):
        return None
    if outlook_may_lag(advice):
        return _("The rise is quickening, so the outlook may be too low.")
    return _("There is no forecast, and more rain would keep it rising.") if _has(advice, Code.NO_FORECAST) else None


def cause_line(advice: Advice, units: Units) -> str | None:
    """The first cause of the alarm, unless the room line says it."""
    return next((text_of(cause, units) for cause in _causes(advice)[:1] if not _is_in_room_line(advice, cause)), None)


def other_notices(advice: Advice) -> tuple[list[Notice], list[Notice]]:
    """Of what the room, the cause and the reason leave unsaid: the worries, gravest first, and the lesser notes."""
    causes = _causes(advice)
    unsaid = [
        notice
        for notice in advice.notices
        if notice not in (*causes[:1], deciding_notice(advice))
        and notice.code not in (Code.ALARM, *SAID_BY_THE_REASON)
        and not _is_in_room_line(advice, notice)
    ]
    lesser = {cause.code for cause in causes} | set(() if follows_vote(advice) else _OF_THE_VOTE)
    worries = [notice for notice in unsaid if notice.severity > Severity.NOTE and notice.code not in lesser]
    return worries, [notice for notice in unsaid if notice not in worries]


def _causes(advice: Advice) -> list[Notice]:
    grave = [notice for notice in advice.notices if notice.severity is Severity.ALARM]
    return [notice for notice in grave if notice.code not in _NOT_A_CAUSE] if advice.alarm else []


def _is_in_room_line(advice: Advice, notice: Notice) -> bool:
    if advice.room is None or notice.code not in _IN_THE_ROOM_LINE:
        return False
    if notice.code is Code.RECORD_HIGH:
        return _has(advice, Code.NO_DANGER_LEVEL) and advice.room < 0
    return notice.code is not Code.ABOVE_DANGER or advice.room <= 0  # else it is a doubted level that is above


def _time_left(advice: Advice) -> str | None:
    """One statement, from the outlook or from the present rise, whichever gets there first."""
    if (advice.room or 0) <= 0:
        rise = advice.rise if advice.present_rise is None else advice.present_rise
        return None if math.isnan(rise) else _("It is rising.") if rise > 0 else _("It is not rising.")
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
    start = advice.time or datetime.combine(advice.date, datetime.min.time())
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
