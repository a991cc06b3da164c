"""Moves and warnings, a line each."""

import math
from collections.abc import Sequence
from datetime import date, datetime

from damcbr.dam.operations.downstream import WarningGiven, nearest_to_flow
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.river import Rise
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.operations.timed import LatestLevel
from damcbr.present.text.formats import Units, clock_text, day_of_year_text, day_text, gates_text
from damcbr.present.text.language import _


def amounts_text(release: StatedRelease, units: Units) -> str:
    parts = [
        release.gates is not None and gates_text(release.gates),
        _opening_text(release, units),
        release.outflow is not None and units.flow(release.outflow),
    ]
    return ", ".join(part for part in parts if part) or (_("unknown") if release.is_blank else _("all gates shut"))


def _opening_text(release: StatedRelease, units: Units) -> str:
    if not release.opening:
        return ""
    if release.openings:
        return _("lifts of {lifts}").format(lifts=units.lifts(release.openings))
    return _("{opening} of opening").format(opening=units.opening(release.opening))


def when_text(moment: date, on: date | None = None) -> str:
    """A day with its time, if it has one. Beside the day that is `on` show, what is the same goes unsaid."""
    if not isinstance(moment, datetime):
        return day_text(moment)
    clock = clock_text(moment.time())
    if moment.date() == on:
        return clock
    day = day_of_year_text(moment.month, moment.day) if on and on.year == moment.year else day_text(moment.date())
    return _("{day}, {time}").format(day=day, time=clock)


def move_line(move: Move, units: Units, on: date | None = None) -> str:
    line = _("{when}: {release}, recorded by {operator}.")
    if move.reason:
        line = _("{when}: {release}, recorded by {operator}. Reason: {reason}")
    when, release = when_text(move.moment, on), amounts_text(move, units)
    if move.ordered_by:
        release = _("{release}, ordered by {name}").format(release=release, name=move.ordered_by)
    return line.format(when=when, release=release, operator=move.operator, reason=move.reason)


def rise_line(rise: Rise, units: Units, on: date | None = None) -> str:
    line = _("{when}: the readings show a rise from {before} to {release}.")
    if rise.reached > rise.began:
        line = _("{when}: the readings show a rise from {before}, which reached {release} at {reached}.")
    return line.format(
        when=when_text(rise.began, on),
        before=amounts_text(nearest_to_flow(rise.before, rise), units),
        release=amounts_text(nearest_to_flow(rise, rise.before), units),
        reached=when_text(rise.reached, rise.began.date()),
    )


def last_move_line(moves: Sequence[Move], units: Units, on: date, gates_now: int | None = None) -> str:
    """The last move, with the gates that are open if a reading has since shown others."""
    line = _("Last of {count} moves, {move}") if len(moves) > 1 else _("Last move, {move}")
    line = line.format(count=len(moves), move=move_line(moves[-1], units, on))
    if gates_now is None or moves[-1].gates in (None, gates_now):
        return line
    return " ".join([_("The readings now show {gates} open.").format(gates=gates_text(gates_now)), line])


def warning_line(warning: WarningGiven, units: Units, on: date | None = None) -> str:
    return _("{when}: {operator} warned {names} of {release} from {start}.").format(
        when=when_text(warning.given, on),
        operator=warning.operator,
        names=", ".join(contact.name for contact in warning.told),
        release=amounts_text(warning, units),
        start=when_text(warning.starts, on),
    )


def latest_level_line(latest: LatestLevel, units: Units) -> str:
    return _("The latest level is {level}, of {when}.").format(
        level=units.level(latest.level), when=when_text(latest.moment)
    )


def clash_text(move: Move, units: Units) -> str:
    return _(
        "A move is already recorded for {when}: {release}. Give a new move another time, or correct that one."
    ).format(when=when_text(move.moment), release=amounts_text(move, units))


def decision_line(moves: Sequence[Move], gates: float, units: Units) -> str:
    """A day's moves, or else the gates that its readings show."""
    if moves:
        return " ".join(move_line(move, units, move.day) for move in moves)
    if math.isnan(gates):
        return _("No move is recorded for this day.")
    return _("No move is recorded for this day. The readings show {gates} open.").format(gates=gates_text(gates))
