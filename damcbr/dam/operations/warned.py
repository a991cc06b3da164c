"""Which warnings announced which move."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time, timedelta

from damcbr.dam.operations.downstream import HOLDS_FOR, WarningGiven, lateness, not_told
from damcbr.dam.operations.moves import Move
from damcbr.notices import Code, Notice

_ABOUT_THEN = timedelta(minutes=15)


def with_warnings(moves: Iterable[Move], warnings: Iterable[WarningGiven]) -> tuple[Move, ...]:
    """The moves, in order, with their warnings. One serves each step up to its release, until that is lowered."""
    waiting, reached, judged = list(warnings), set[WarningGiven](), []
    for move in moves:
        if move.is_increase and move.before:
            earliest, latest = move.began if move.time else datetime.combine(move.day, time.min), move.began
            spent = {warning for warning in reached if warning.goes_beyond(move.before)}
            waiting = [each for each in waiting if each not in spent and earliest <= each.starts + HOLDS_FOR]
            timely = [warning for warning in waiting if warning.is_for(earliest, latest)]
            own = tuple(warning for warning in timely if warning.covers(move) is not False)
            reached = {*reached, *(each for each in timely if not each.goes_beyond(move))}.intersection(waiting)
            move = replace(move, warnings=own, warning_faults=_faults(own, move) if own else _unwarned(timely, move))
        judged.append(move)
    return tuple(judged)


def _unwarned(too_small: list[WarningGiven], move: Move) -> tuple[Notice, ...]:
    told = max((warning.outflow or warning.equivalent.outflow or 0 for warning in too_small), default=0)
    if move.outflow and 0 < told < move.outflow:
        return (Notice(Code.MORE_THAN_TOLD, told=told, outflow=move.outflow),)
    return (Notice(Code.BEYOND_WARNING if too_small else Code.NOT_WARNED),)


def _faults(warnings: tuple[WarningGiven, ...], move: Move) -> tuple[Notice, ...]:
    made = move.began
    early = min(warning.starts for warning in warnings) - made
    faults = [*lateness(warnings, made)]
    if early > _ABOUT_THEN:
        faults.append(Notice(Code.EARLIER_THAN_TOLD, minutes=early // timedelta(minutes=1)))
    faults += not_told(warnings)
    if not any(warning.covers(move) for warning in warnings):
        faults.append(Notice(Code.WARNING_UNCLEAR))
    return tuple(faults)
