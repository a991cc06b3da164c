"""A move is one change of the release. A day may have many."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from datetime import time as Clock
from itertools import groupby

import numpy as np

from damcbr.dam.operations.downstream import WarningGiven, filled, nearest_to_flow
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.rules import Bound, dam_rules
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice

_ROUGH = 0.02  # as a share; a flow is typed or estimated no better
_BREACHES = {
    Code.RULE_AT_LEAST: Code.BREAKS_FLOOR,
    Code.RULE_AT_MOST: Code.BREAKS_CEILING,
    Code.RULE_STEP_DOWN: Code.BREAKS_STEP,
    Code.RULE_STEP_UP: Code.BREAKS_STEP,
    Code.RULE_OUT_OF_SERVICE: Code.BREAKS_SERVICE,
    Code.RULE_PROCEDURE_LEAST: Code.BREAKS_PROCEDURE_LEAST,
    Code.RULE_PROCEDURE_MOST: Code.BREAKS_PROCEDURE_MOST,
    Code.RULE_RISE: Code.BREAKS_RISE,
    Code.RULE_FALL: Code.BREAKS_FALL,
    Code.RULE_DRAWDOWN: Code.BREAKS_DRAWDOWN,
}


@dataclass(frozen=True, kw_only=True)
class Move(StatedRelease):
    day: date
    time: Clock | None  # by the dam's clock
    operator: str = ""
    reason: str = ""
    ordered_by: str = ""
    recorded: datetime | None = None
    made_by: Clock | None = None  # with no time: when it was recorded, if that was on its own day
    first_read: datetime | None = None  # the first reading that showed it, if that came by its own time
    before: StatedRelease | None = None  # the release that it changed; None in a project of format 1
    by_flow: bool = False  # the dam had no gates on record, and was advised in m³/s
    rules_broken: tuple[Notice, ...] = ()
    warnings: tuple[WarningGiven, ...] = ()  # those that announced it
    warning_faults: tuple[Notice, ...] = ()
    entry: int = 0  # its latest row in the log
    first_entry: int = 0  # the row with the advice that was shown for it

    @property
    def moment(self) -> date:
        """The day alone, for a move with no time."""
        return self.day if self.time is None else datetime.combine(self.day, self.time)

    @property
    def latest_moment(self) -> datetime:
        """The time by which the move had been made."""
        return datetime.combine(self.day, self.time or self.made_by or Clock.max)

    @property
    def began(self) -> datetime:
        """When the valley first felt the move."""
        return self.first_read or self.latest_moment

    @property
    def is_increase(self) -> bool:
        """Whether the valley gets more. The first gate to open always counts, as it wets a dry channel."""
        if self.before is None:
            return False
        is_first_gate = self.before.gates == 0 and bool(self.gates)
        return is_first_gate or self.may_be_more_than(nearest_to_flow(self.before, self))

    @property
    def faults(self) -> tuple[Notice, ...]:
        return *self.rules_broken, *self.warning_faults

    def corrected_by(self, given: StatedRelease) -> tuple[StatedRelease, StatedRelease]:
        """The move's amounts with these put right, and the old ones that no longer fit.

        An opening belongs to its gates, and the lifts and an outflow to both. Kept beside others, they would misstate
        the release.
        """
        other_gates, other_opening = _differ(self.gates, given.gates), _differ(self.opening, given.opening)
        other_lifts = other_gates or other_opening
        other_outflow = other_lifts and not self.by_flow
        lost = StatedRelease(
            opening=self.opening if self.opening and other_gates and given.opening is None else None,
            outflow=self.outflow if other_outflow and given.outflow is None else None,
            openings=self.openings if other_lifts and given.openings is None else None,
        )
        kept = StatedRelease(
            gates=self.gates,
            opening=None if other_gates else self.opening,
            outflow=None if other_outflow else self.outflow,
            openings=None if other_lifts else self.openings,
        )
        return filled(given, kept), lost

    def precedes(self, day: date, clock: Clock | None) -> bool:
        """Whether it is known to have been made before a reading. In the same minute, the reading comes first."""
        if self.day != day or clock is None:
            return self.day < day
        return self.latest_moment < datetime.combine(day, clock.replace(second=0, microsecond=0))


def _differ(old: float | None, new: float | None) -> bool:
    return old is not None and new is not None and old != new


def in_order(moves: Iterable[Move]) -> list[Move]:
    """The moves by day and time. One with no time follows those of its day that were recorded before it."""
    placed, as_recorded = [], sorted(moves, key=lambda move: (move.day, move.first_entry))
    for day, of_day in groupby(as_recorded, key=lambda move: move.day):
        latest = Clock.min
        for move in of_day:
            latest = max(latest, move.time or latest)
            placed.append(((day, move.time or latest), move))
    return [move for _, move in sorted(placed, key=lambda pair: pair[0])]


def split_at(moves: Iterable[Move], day: date, clock: Clock | None) -> tuple[list[Move], list[Move]]:
    """The moves made before a reading, and those made since."""
    moves = list(moves)
    count = next((place + 1 for place in reversed(range(len(moves))) if moves[place].precedes(day, clock)), 0)
    return moves[:count], moves[count:]


def flow_rules_broken(rules: Iterable[Bound], outflow: float) -> Iterator[Notice]:
    """The bounds in m³/s on one moment's release that this outflow breaks."""
    for bound in rules:
        limit = float(bound.release[0])
        if outflow < limit * (1 - _ROUGH) if bound.is_floor else outflow > limit * (1 + _ROUGH):
            yield Notice(_BREACHES[bound.rule.code], limit=limit, **bound.rule.values)


def failed_gates_lifted(settings: DamSettings, lifts: Iterable[float]) -> Iterator[Notice]:
    for gate, lift in enumerate(lifts, 1):
        if lift and gate in settings.failed_gates:
            yield Notice(Code.LIFTS_FAILED_GATE, gate=gate)


def rules_broken(
    settings: DamSettings, gates: int | None, outflow: float | None, level: float, at_reading: float, before: float
) -> Iterator[Notice]:
    """The rules that a move breaks. `at_reading` and `before` are the gates at the reading and until the move."""
    if gates is not None:
        levels = np.array([level])
        for bound in dam_rules(settings, levels, levels, np.array([at_reading]), np.array([before])):
            limit = bound.release[0]
            if bound.rule.code in _BREACHES and (gates < limit if bound.is_floor else gates > limit):
                yield Notice(_BREACHES[bound.rule.code], limit=int(limit), **bound.rule.values)
        if gates and settings.settings_in_use and gates not in settings.settings_in_use:
            yield Notice(Code.BREAKS_IN_USE, gates=gates)
    if settings.safe_flow and outflow is not None and outflow > settings.safe_flow:
        yield Notice(Code.BREAKS_SAFE_FLOW, outflow=outflow, safe=settings.safe_flow)
