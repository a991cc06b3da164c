"""Which of an advice's notices a page gives: one for each cause, and none that the room or the reason has said."""

from collections.abc import Iterable

from damcbr.dam.advice.advice import Advice
from damcbr.notices import Code, Notice, Severity
from damcbr.present.shift.advice_tables import follows_vote
from damcbr.present.shift.answer import is_increase
from damcbr.present.shift.plan import SAID_BY_THE_REASON, deciding_notice
from damcbr.present.shift.room import is_in_room_line
from damcbr.present.text.formats import Units
from damcbr.present.text.sentences import text_of

# The signs of one cause, the most telling first.
_SAME_CAUSE = (
    (
        Code.ABOVE_DANGER,
        Code.DOUBTED_RISE,
        Code.LAST_RISING,
        Code.RISE_TO_DANGER,
        Code.RISE_TO_RECORD,
        Code.DANGER_LIKELY,
        Code.RECORD_LIKELY,
    ),
    (Code.RECORD_HIGH, Code.RECORD_INFLOW, Code.RECORD_RAIN, Code.RECORD_RISE, Code.STILL_HIGH, Code.FILLING),
    (Code.SIMULATED_FUTURES, Code.NO_CASES, Code.NO_OPENING, Code.FAR_OFF, Code.WIDEST, Code.SHORT, Code.WIDENED),
    (Code.WATCH, Code.SPLIT, Code.UNSETTLED),
    (Code.DAYS_DISAGREE, Code.SPLIT, Code.UNSETTLED),
    (Code.OVER_RIVER_LIMIT, Code.OVER_SAFE_FLOW),
)
_OF_THE_VOTE = (Code.NO_CASES, Code.NO_OPENING, Code.FAR_OFF, Code.SHORT, Code.WIDENED, Code.WATCH, *_SAME_CAUSE[4])
_NOT_A_CAUSE = (Code.ALARM, Code.RULES_CONFLICT, Code.SHORT_OF_NEED, Code.LEVEL_UNKNOWN)


def one_for_each_cause(notices: Iterable[Notice]) -> list[Notice]:
    notices = list(notices)
    given = {notice.code for notice in notices}
    repeats = {code for signs in _SAME_CAUSE for code in [sign for sign in signs if sign in given][1:]}
    return [notice for notice in notices if notice.code not in repeats]


def all_warnings(advice: Advice) -> list[Notice]:
    """The advice's warnings, one for each cause."""
    return [notice for notice in _news(advice) if notice.severity > Severity.NOTE]


def warnings_beside_text(advice: Advice) -> list[Notice]:
    """The alarm, and what neither the room nor the reason has said."""
    left = [*unsaid(advice), Notice(Code.ALARM)]
    return [notice for notice in all_warnings(advice) if notice in left and _is_a_worry(advice, notice)]


def cause_line(advice: Advice, units: Units) -> str | None:
    """The first cause of the alarm, unless the room line says it."""
    return next((text_of(cause, units) for cause in _causes(advice)[:1] if cause in unsaid(advice)), None)


def lost_level_line(advice: Advice, units: Units) -> str | None:
    """That the dam's limits cannot hold the danger level, which is said before all else."""
    return next((text_of(each, units) for each in advice.notices if each.code is Code.LIMITS_LOSE_LEVEL), None)


def unsaid(advice: Advice) -> list[Notice]:
    """The notices that the alarm, the room and the reason leave to be said."""
    return [
        notice
        for notice in _news(advice)
        if notice != deciding_notice(advice)
        and notice.code not in (Code.ALARM, *SAID_BY_THE_REASON)
        and not is_in_room_line(advice, notice.code)
    ]


def other_notices(advice: Advice) -> tuple[list[Notice], list[Notice]]:
    """The worries, gravest first, and the lesser notes, without what the cause of the alarm has said."""
    causes = _causes(advice)
    rest = [notice for notice in unsaid(advice) if notice not in causes[:1]]
    worries = [notice for notice in rest if notice not in causes and _is_a_worry(advice, notice)]
    return worries, [notice for notice in rest if notice not in worries]


def _news(advice: Advice) -> list[Notice]:
    """A watch for a larger release is no news beside the alarm and the advice to make one."""
    is_overtaken = advice.alarm and is_increase(advice)
    return [each for each in one_for_each_cause(advice.notices) if not (is_overtaken and each.code is Code.WATCH)]


def _is_a_worry(advice: Advice, notice: Notice) -> bool:
    if notice.code is Code.OVERTOPS:  # the far edge of a wide band is none
        return False
    return notice.severity > Severity.NOTE and (follows_vote(advice) or notice.code not in _OF_THE_VOTE)


def _causes(advice: Advice) -> list[Notice]:
    grave = [notice for notice in one_for_each_cause(advice.notices) if notice.severity is Severity.ALARM]
    return [notice for notice in grave if notice.code not in _NOT_A_CAUSE] if advice.alarm else []
