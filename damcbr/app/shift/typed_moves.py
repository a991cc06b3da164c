"""Moves and warnings as the library and the commands give them: in any type, and with parts left out."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from damcbr.app import clock as wall_clock
from damcbr.app.dam_state import DamState
from damcbr.app.shift import decisions, downstream
from damcbr.app.shift.advice import advise
from damcbr.app.shift.move_checks import check_gates, move_at
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.lifts import with_lifts
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError, option
from damcbr.notices import Code, Notice
from damcbr.telemetry.typed import as_date, as_number, as_numbers, as_time, from_iso

_HALF_A_DAY = timedelta(hours=12)


def as_amounts(dam: DamState, gates: Any, opening: Any, outflow: Any, openings: Any = None) -> StatedRelease:
    given = {"gates": gates, "opening": opening, "outflow": outflow}
    count, metres, flow = (None if value is None else as_number(value, f"The {name}") for name, value in given.items())
    if count is not None:
        check_gates(dam, count)
    release = StatedRelease(gates=None if count is None else int(count), opening=metres, outflow=flow)
    if openings is None:
        return release
    return with_lifts(dam.settings, release, as_numbers(openings, "The lifts", commas_part=True))


def day_and_time(day: Any, clock: Any) -> tuple[date, time | None]:
    """The time may be given apart, or with the day."""
    own, apart = _time_in(day), as_time(clock)
    if isinstance(day, str) and own and apart and own != apart:
        raise InputError(f"Two times were given: {own:%H:%M} with the day, and {apart:%H:%M}. Give one.")
    return as_date(day), own if clock is None else apart


def record_move(
    dam: DamState,
    day: Any,
    clock: Any,
    release: StatedRelease,
    reason: str,
    operator: str,
    despite_doubts: bool,
    ordered_by: str = "",
) -> decisions.Recorded:
    """A correction gives only what was wrong."""
    day, clock = day_and_time(day, clock)
    corrects, operator = move_at(dam, day, clock), operator or decisions.login_name()
    remarks = []
    if corrects and (ordered_by.strip() or not release.is_blank):
        ordered_by = ordered_by.strip() or corrects.ordered_by
        release, lost = corrects.corrected_by(release)
        if not lost.is_blank:
            remarks.append(Notice(Code.AMOUNTS_NOT_KEPT, amounts=lost))
        if corrects.reason and not reason.strip():
            reason = corrects.reason
            remarks.append(Notice(Code.REASON_KEPT, reason=reason))
    done = decisions.record_move(
        dam,
        day,
        clock,
        release,
        operator,
        reason,
        ordered_by=ordered_by,
        corrects=corrects,
        despite_doubts=despite_doubts,
    )
    return replace(done, notices=(*remarks, *done.notices))


def warning(
    dam: DamState, day: Any, clock: Any, release: StatedRelease, told: Iterable[str], told_at: Any
) -> WarningGiven:
    now = downstream.present_moment(dam) if dam.simulated else wall_clock.now().replace(second=0, microsecond=0)
    day, clock = (None, as_time(clock)) if day is None else day_and_time(day, clock)
    if day is not None and clock is None:
        raise InputError(f"Give {option('time')} too: the message says when the release starts.")
    starts = downstream.earliest_start(dam, now)
    if release.is_blank:
        release, starts = downstream.to_announce(dam, advise(dam), now)
    if clock is not None:
        starts = _nearest(clock, now) if day is None else datetime.combine(day, clock)
    if told_at is None:
        given = now
    elif isinstance(told_at, date) or re.match(r"\s*\d{4}-", str(told_at)):
        if (told_clock := _time_in(told_at)) is None:
            raise InputError(f"{option('told_at')} needs a time of day, such as 13:00 or 2025-11-10 13:00.")
        given = datetime.combine(as_date(told_at), told_clock)
    else:
        given = _nearest(as_time(told_at) or now.time(), starts)
    return downstream.warning_of(dam, told, release, starts, given)


def _time_in(moment: Any) -> time | None:
    """The time of a moment that was given in place of a day. Midnight is how pandas writes a bare day."""
    if isinstance(moment, str):
        as_date(moment)  # refuses what is no date
        return as_time(from_iso(moment)) if ":" in moment else None
    return as_time(moment) if isinstance(moment, datetime) and moment.time() != time.min else None


def _nearest(clock: time, moment: datetime) -> datetime:
    """The moment with this time of day that lies within half a day of the other."""
    on_its_day = datetime.combine(moment.date(), clock)
    return on_its_day - timedelta(days=(on_its_day - moment + _HALF_A_DAY).days)
