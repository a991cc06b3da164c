"""Which warnings announced which move."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time, timedelta

from damcbr.dam.downstream import HOLDS_FOR, WarningGiven, lateness, not_told
from damcbr.dam.moves import Move
from damcbr.notices import Code, Notice

_ABOUT_THEN = timedelta(minutes=15)


def with_warnings(moves: Iterable[Move], warnings: Iterable[WarningGiven]) -> tuple[Move, ...]:
    """For moves in order. A warning serves each step up to the release that it names, and is then spent."""
    waiting, judged = list(warnings), []
    for move in moves:
        if move.is_increase:
            earliest, latest = datetime.combine(move.day, move.time or time.min), move.latest_moment
            waiting = [warning for warning in waiting if earliest <= warning.starts + HOLDS_FOR]
            own = tuple(warning for warning in waiting if warning.announces(move, earliest, latest))
            waiting = [warning for warning in waiting if warning not in own or warning.is_more_than(move)]
            move = replace(move, warnings=own, warning_faults=_faults(own, latest))
        judged.append(move)
    return tuple(judged)


def _faults(warnings: tuple[WarningGiven, ...], made: datetime) -> tuple[Notice, ...]:
    if not warnings:
        return (Notice(Code.NOT_WARNED),)
    early = min(warning.starts for warning in warnings) - made
    surprise = [Notice(Code.EARLIER_THAN_TOLD, minutes=early // timedelta(minutes=1))] * (early > _ABOUT_THEN)
    return (*lateness(warnings, made), *surprise, *not_told(warnings))
