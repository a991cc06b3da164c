"""A past flood under another release: a user's own, the advice's, or the best with hindsight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from damcbr.dam.precedents.voter import Progress
from damcbr.dam.projection import FlowTiming, Replay
from damcbr.dam.record import Record
from damcbr.dam.studies.doubts import trusting
from damcbr.dam.studies.following import Mornings
from damcbr.dam.studies.least_peak import least_peak
from damcbr.dam.studies.plans import (
    Plan,
    ReleaseKind,
    Schedule,
    can_follow_advice,
    check_gate_count,
    first_broken_rule,
    usual_kind,
    whole_gates,
)
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import SAME

_MOST_DAYS_ADVISED = 366  # each morning is advised anew


@dataclass(frozen=True, eq=False)
class Course:
    """What a plan would have brought, on each day after the first."""

    plan: Plan
    level: np.ndarray
    outflow: np.ndarray  # the mean since the day before, like the next two
    gates: np.ndarray
    opening: np.ndarray
    notices: tuple[Notice, ...] = ()
    alarm: np.ndarray | None = None  # on each morning from the first, if the plan took advice


class PastFlood:
    def __init__(self, record: Record, start: date, end: date) -> None:
        self.start, self.end = start, end
        self._record, self._first = record, record.position(start)
        trusted, self._doubts = trusting(record, start, end)
        self._replay = replay = Replay(trusted.water, self._first, record.position(end))
        self.physics, self.start_level = replay.physics, replay.start_level
        real = replay.run()
        self.happened = Course(Plan.HAPPENED, real.level, real.outflow, replay.observed.gates, replay.observed.opening)

    @property
    def inflow(self) -> np.ndarray:
        """By the balance; NaN where there is none."""
        return self._replay.inflow if self.physics.balanced else self.happened.outflow

    @property
    def peak_level(self) -> float:
        return max(self.start_level, float(self.happened.level.max()))

    @property
    def can_follow(self) -> bool:
        return can_follow_advice(self.physics, self._open_before)

    def own(self, schedule: Schedule) -> Course:
        if schedule.kind is not ReleaseKind.GATES:
            return self._course(Plan.OWN, schedule)
        gates = schedule.values
        whole_gates(gates[~np.isin(gates, self.happened.gates)])  # a real move between two readings gives a half
        if len(gates):
            check_gate_count(self._record, gates)
        return self._course(Plan.OWN, schedule)

    def follow(self, progress: Progress | None = None) -> Course:
        if not self.can_follow:
            raise self.physics.unknown_effect("a gate")
        days = len(self.happened.level)
        if days > _MOST_DAYS_ADVISED:
            raise InputError(f"The advice is followed for at most {_MOST_DAYS_ADVISED} days. Choose a shorter time.")

        def route(schedule: Schedule) -> tuple[np.ndarray, np.ndarray]:
            replayed = self._replay.run(**schedule.keyword)
            return replayed.level, replayed.outflow

        kind = usual_kind(self.physics, self._open_before)
        held = self._open_before if kind is ReleaseKind.GATES else self._last_before("outflow", self.happened.outflow)
        other_outflow = np.nan_to_num(self._replay.observed.other_outflow)
        later_trusted, _ = trusting(self._record, self.start + timedelta(1), self.end)
        mornings = Mornings(later_trusted, self._first, self.physics, route, other_outflow)
        followed = mornings.follow(Schedule(kind, np.full(days, held)), progress)
        course = self._course(Plan.FOLLOW, followed.schedule, [*self._what_the_advice_lacks(), *followed.notices])
        return replace(course, alarm=followed.alarm)

    def hindsight(self, limit: float | None = None) -> Course:
        """The least peak outflow that stays under a level, by default the real peak, and ends with no less water."""
        limit = self.peak_level if limit is None else limit
        schedule = Schedule(ReleaseKind.OUTFLOW, least_peak(*self.bounds(limit), self.physics.capacity))
        course = self._course(Plan.HINDSIGHT, schedule)
        excess = float(course.level.max() - limit)
        fails = [Notice(Code.HINDSIGHT_FAILS, level=limit, excess=excess)] if excess > SAME else []
        return replace(course, notices=(*fails, *course.notices))

    def bounds(self, limit: float) -> tuple[np.ndarray, np.ndarray]:
        """The least that must have gone by each day to stay under a level, and the most that may, in days of 1 m³/s."""
        pool, real = self.physics.balanced_pool(), self.happened
        gone = real.outflow.cumsum()
        fewest = gone - pool.room(real.level, limit)
        held = self.physics.water_held(self.start_level, real.level)
        return fewest, np.minimum(gone + held.clip(min=0), gone[-1])

    def _what_the_advice_lacks(self) -> Iterator[Notice]:
        if self._record.settings.danger_level is None:
            yield Notice(Code.FOLLOWED_WITHOUT_DANGER_LEVEL)
        kept = self._record.water.kept_forecast(self._first + np.arange(len(self.happened.level)), leads=1)
        if np.isnat(np.asarray(kept.issued)).all():
            yield Notice(Code.FOLLOWED_WITHOUT_FORECAST)

    @property
    def _open_before(self) -> float:
        return self._last_before("gates", np.round(self.happened.gates))

    def _last_before(self, name: str, otherwise: np.ndarray) -> float:
        """The release in force at the first reading, before that day's decision."""
        is_decision = name == "gates" or self.physics.timing.flows == FlowTiming.SPOT
        known = self._record.days[name].iloc[: self._first + 1 - is_decision].dropna()
        return float(known.iloc[-1] if len(known) else otherwise[0])

    def _course(self, plan: Plan, schedule: Schedule, more: Sequence[Notice] = ()) -> Course:
        replayed = self._replay.run(**schedule.keyword)
        gates, opening = (schedule.in_terms_of(kind) for kind in (ReleaseKind.GATES, ReleaseKind.OPENING))
        notices = [*more, *self._doubts, *replayed.notices]
        mornings = np.append(self.start_level, replayed.level[:-1])
        broken = first_broken_rule(self._record.settings, gates, mornings, self._open_before)
        if plan is Plan.OWN and broken is not None:
            notices.append(Notice(Code.PLAN_BREAKS_RULE, plan=plan, day=self._record.day_at(self._first + broken)))
        return Course(plan, replayed.level, replayed.outflow, gates, opening, tuple(notices))
