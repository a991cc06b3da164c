"""What the timed readings show in the river, whether or not a move was recorded for it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from damcbr.dam.arrays import latest, otherwise
from damcbr.dam.history.history import MINUTE, History, hours_of, moment_at
from damcbr.dam.operations.downstream import HOLDS_FOR, WarningGiven, nearest_to_flow
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.operations.warned import with_warnings
from damcbr.notices import Code, Notice

# Gates that are held pass more as the pool rises, so it takes a clear step, unless a warning has named a flow.
_CLEARLY_MORE, _MORE_THAN_NAMED = 1.25, 1.1
_ONE_RUN = timedelta(hours=6)  # between two steps


@dataclass(frozen=True, kw_only=True)
class ReadRelease(StatedRelease):
    moment: datetime
    size: float  # the outflow, or where none is read the opening, or else the gates
    spill: float  # NaN where it is not read
    spills: bool  # and is not only the turbines, which follow the demand


@dataclass(frozen=True, kw_only=True)
class Rise(StatedRelease):
    """An increase that the readings show. Its amounts are the highest that it reached."""

    before: ReadRelease
    top: ReadRelease
    last_lower: datetime  # the reading before it
    began: datetime  # the first reading that shows it
    warnings: tuple[WarningGiven, ...] = ()
    faults: tuple[Notice, ...] = ()

    @property
    def reached(self) -> datetime:
        return self.top.moment

    def is_about(self, release: StatedRelease) -> bool:
        """Whether the two are the same release, as near as they can be told apart."""
        own, its = nearest_to_flow(self, release), nearest_to_flow(release, self)
        return not own.is_blank and not own.differs_from(its)

    def may_come_of(self, move: Move) -> bool:
        """A mean flow shows all of a move only one reading later."""
        return self.last_lower - (self.began - self.last_lower) <= move.began <= self.reached


def read_releases(history: History, first: datetime, last: datetime, usual_flow: float) -> list[ReadRelease]:
    """The release at each timed reading of a span. With no word of the gates, a flow above the usual one spills."""
    start, stop = history.row_at(np.array([hours_of(first), hours_of(last) + MINUTE / 2])) + 1
    rows = history[start:stop]
    flow = rows.outflow if np.isfinite(rows.outflow).any() else rows.spill
    sizes = next((each for each in (flow, rows.gate_opening) if np.isfinite(each).any()), rows.gates)
    spilled = latest(otherwise(rows.gates, otherwise(rows.gate_opening, rows.spill)))
    spills = np.where(np.isnan(spilled), flow > usual_flow, spilled > 0)
    return [
        ReadRelease(
            moment=moment_at(rows.hours[row]),
            size=float(sizes[row]),
            spill=float(rows.spill[row]),
            spills=bool(spills[row]),
            **vars(StatedRelease.of(rows.gates[row], rows.gate_opening[row], flow[row])),
        )
        for row in np.flatnonzero(rows.is_timed & np.isfinite(sizes))
    ]


def rises_in(readings: Sequence[ReadRelease], warnings: Sequence[WarningGiven]) -> list[Rise]:
    """Each step up, with what was wrong with its warning. One that none covered lasts while the flow creeps on up."""
    steps = _judged(list(_steps(readings, warnings)), warnings)
    ends = [*(step.began for step in steps[1:]), datetime.max]
    rises = [step if step.warnings else _crested(step, readings, end) for step, end in zip(steps, ends, strict=False)]
    rises = _judged(rises, warnings)
    return [*rises[:1], *(_after(earlier, rise, readings) for earlier, rise in pairwise(rises))]


def faulty(rises: Iterable[Rise], moves: Sequence[Move]) -> list[Rise]:
    """The rises with a fault that no recorded move shows. A run of steps with the same fault is one rise."""
    found: list[Rise] = []
    last = None
    for rise in rises:
        shown = {fault.code for move in moves if rise.may_come_of(move) for fault in move.warning_faults}
        if _codes(rise) <= shown:
            last = None
        elif last and _goes_on(last, rise):
            faults = last.faults if rise.warnings else rise.faults
            last = found[-1] = replace(last, top=rise.top, faults=faults, **vars(rise.amounts))
        else:
            found.append(last := rise)
    return found


def flowing_since(release: StatedRelease, states: Sequence[tuple[datetime, StatedRelease]]) -> datetime | None:
    """Since when so much or more has been released without a break. None if the last of the states has less."""
    since = None
    for moment, state in reversed(states):
        is_less = release.is_more_than(nearest_to_flow(state, release))
        if is_less:
            break
        if is_less is not None:
            since = moment
    return since


def has_kept_to(release: StatedRelease, states: Sequence[tuple[datetime, StatedRelease]], start: datetime) -> bool:
    """Whether none of the states shows another release since this start. A reading at the start may precede a move."""
    if not states or states[-1][0] <= start:
        return True
    since = (state for moment, state in dict(states).items() if moment >= start)
    return not any(release.differs_from(nearest_to_flow(state, release)) for state in since)


def _steps(readings: Sequence[ReadRelease], warnings: Sequence[WarningGiven]) -> Iterator[Rise]:
    """The steps up, each counted from the lowest release since the step before, or since a warning began to hold."""
    base, is_named = None, False
    for previous, read in pairwise(readings):
        was_named, is_named = is_named, any(warning.is_for(read.moment, read.moment) for warning in warnings)
        if base is None or (is_named and not was_named):
            base = previous
        if is_step := _is_step(base, read, _MORE_THAN_NAMED if is_named else _CLEARLY_MORE):
            yield Rise(before=base, top=read, last_lower=previous.moment, began=read.moment, **vars(read.amounts))
        if is_step or read.size < base.size or not read.spills:
            base = read


def _is_step(base: ReadRelease, read: ReadRelease, factor: float) -> bool:
    if read.outflow is None and read.opening is None:
        return read.size > base.size
    is_first_gate = base.gates == 0 and bool(read.gates)
    is_the_turbines = not read.spills or read.spill <= base.spill * _MORE_THAN_NAMED
    return is_first_gate or (read.size > factor * base.size and not is_the_turbines)


def _crested(rise: Rise, readings: Sequence[ReadRelease], end: datetime) -> Rise:
    """The rise with the highest release that followed it within some hours, and before this end."""
    following = (read for read in readings if rise.began <= read.moment < min(end, rise.began + HOLDS_FOR))
    top = max(following, key=lambda read: read.size)
    return replace(rise, top=top, **vars(top.amounts))


def _after(earlier: Rise, rise: Rise, readings: Sequence[ReadRelease]) -> Rise:
    """The rise from the lowest release since the earlier one crested, so that no part of a climb is told twice."""
    if rise.before.moment >= earlier.reached:
        return rise
    lowest = min((read for read in readings if earlier.reached <= read.moment < rise.began), key=lambda read: read.size)
    return replace(rise, before=lowest) if lowest.size < rise.top.size else rise


def _judged(rises: list[Rise], warnings: Sequence[WarningGiven]) -> list[Rise]:
    """The rises with their warnings, as if each had been recorded as a move."""
    moves = (
        Move(day=rise.began.date(), time=rise.began.time(), before=rise.before.amounts, **vars(rise.amounts))
        for rise in rises
    )
    return [
        replace(rise, warnings=move.warnings, faults=move.warning_faults)
        for rise, move in zip(rises, with_warnings(moves, warnings), strict=True)
    ]


def _codes(rise: Rise) -> set[Code]:
    return {fault.code for fault in rise.faults}


def _goes_on(earlier: Rise, later: Rise) -> bool:
    was_lowered = earlier.top.size >= _CLEARLY_MORE * later.before.size
    is_soon = later.began - earlier.reached <= _ONE_RUN
    return is_soon and not was_lowered and (_codes(earlier), earlier.warnings) == (_codes(later), later.warnings)
