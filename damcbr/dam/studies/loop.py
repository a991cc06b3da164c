"""The one loop of what-if, replay and practice: advise, release, let the water come, and take the reading."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.advice.outlook import routed
from damcbr.dam.advice.status import NO_PRECEDENT, status_of
from damcbr.dam.advice.survey import Question, Survey
from damcbr.dam.arrays import otherwise
from damcbr.dam.control.between_readings import standing_order
from damcbr.dam.history.history import DAY, History, hours_of, moment_at
from damcbr.dam.history.physics import Physics
from damcbr.dam.history.state import Seen
from damcbr.dam.operations.downstream import Warned, WarningsInForce
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.reservoir.river import Joining
from damcbr.dam.studies.lived_readings import lived_reading
from damcbr.notices import Code, Notice


class LivedStep(NamedTuple):
    """What one step brought. Flows are in m³/s, and NaN is unknown."""

    hours: float  # since 1970, at its start
    level: float  # m, at its end
    outflow: float  # its mean
    gates: float  # that passed it
    opening: float  # m, their lifts added up
    wanted: float  # the outflow that was set at its start
    alarm: bool  # at its start
    status: str | None  # of the advice; None if that named no release


@dataclass(frozen=True, eq=False)
class Run:
    """A flood that is lived step by step, up to the last row of the adviser's record.

    `coming` has a row for each reading after the start, with the rain, inflow and upstream release that it will show.
    The adviser sees a row only once its step has been lived.
    """

    adviser: Adviser
    physics: Physics  # what the pool really obeys
    level: float  # m, now
    coming: History
    inflow: np.ndarray  # the mean that really comes in each step
    joining: Joining | None = None  # the flow that joins below the dam; with it, the gauge there is read too
    rule_curve: np.ndarray | None = None  # m, for each of the coming rows, where it comes with the readings
    steps: tuple[LivedStep, ...] = ()
    warned: tuple[Warned, ...] = ()  # the valley is warned whenever the advice asks for that

    @property
    def is_over(self) -> bool:
        return len(self.steps) == len(self.coming)

    def each(self, name: str) -> np.ndarray:
        """This value of each step so far."""
        return np.array([getattr(step, name) for step in self.steps])

    def notices(self) -> Iterator[Notice]:
        """Of the days on which the advice had no precedent, or named no release."""
        for code, status in ((Code.UNGUIDED_DAYS, NO_PRECEDENT), (Code.NO_ADVICE_DAYS, None)):
            if days := {step.hours // DAY for step in self.steps if step.status == status}:
                yield Notice(code, count=len(days), first=moment_at(min(days) * DAY).date())

    def question(self, asked: Question | None = None) -> Question:
        """At the last reading, with the warnings so far. By default, a kept forecast counts from its issue."""
        history = self.adviser.record.history
        # A day's row holds that day's decision, so it is asked about before that.
        asked = asked or Question(Seen.NOW if history.is_timed[-1] else Seen.MORNING)
        return replace(asked, valley=WarningsInForce(float(history.hours[-1]), self.warned))

    def judgement(self, asked: Question | None = None) -> Judgement:
        return self.adviser.judge_one(-1, self.question(asked))

    def works(self, judgement: Judgement) -> OutletWorks:
        """The outlets as they are set, with what they really pass at the real level."""
        return replace(judgement.ruling.works, physics=self.physics, level=np.array([self.level]))

    def after(self, judgement: Judgement, *, keeps_standing_order: bool = True) -> "Run":
        """The run one reading later, under the release of this judgement."""
        record, place, ruling = self.adviser.record, len(self.steps), judgement.ruling
        row, inflow = self.coming[place : place + 1], self.inflow[place]
        span = History.joined(record.history[-1:], row).span[1]
        works = self.works(judgement)
        gates, wanted = _advised(judgement, works)
        level, outflow = _released(works, wanted, inflow, span)
        if keeps_standing_order and level > self.level and (order := _order(judgement, level)):
            level, outflow = _under_order(works, order, wanted, level, inflow, span)
            if self.physics.outlets.has_gates:
                gates = max(gates, works.gates_for(np.array([outflow]), ruling.bounds)[0])
        release = works.set_to(gates, outflow, ruling.lifts_for(gates, outflow))
        if self.joining:
            row = _with_gauge(row, judgement.survey, self.joining[np.array([place])], outflow)
        status = status_of(judgement.concerns)[0] if _names_a_release(judgement) else None
        alarm = bool(judgement.survey.alarm.raised[0])
        step = LivedStep(record.history.hours[-1], level, outflow, gates, release.opening[0], wanted, alarm, status)
        curve = np.nan if self.rule_curve is None else self.rule_curve[place]
        reading = lived_reading(record, self.physics, row, level, release, curve)
        adviser = self.adviser.on(record.with_observations(reading))
        warned = self.warned
        if (rise := ruling.announcement) and not rise.is_given:
            warned += (Warned(rise.outflow, hours_of(rise.time)),)
        return replace(self, adviser=adviser, level=level, steps=(*self.steps, step), warned=warned)


def follow(
    run: Run,
    progress: Progress | None = None,
    *,
    question: Callable[[int], Question] | None = None,
    keeps_standing_order: bool = True,
    policy: Callable[[Judgement], Judgement] | None = None,
) -> Run:
    """The run at its end, under the advice.

    `question` gives what is asked after so many steps. A `policy` puts its own release in place of the advice's.
    """
    while not run.is_over:
        if progress:
            progress(len(run.steps) / len(run.coming))
        judgement = run.judgement(question(len(run.steps)) if question else None)
        run = run.after(policy(judgement) if policy else judgement, keeps_standing_order=keeps_standing_order)
    return run


def _names_a_release(judgement: Judgement) -> bool:
    return bool(np.isfinite([judgement.ruling.gates[0], judgement.ruling.outflow[0]]).any())


def _advised(judgement: Judgement, works: OutletWorks) -> tuple[float, float]:
    """The gates and the outflow to set. Where the advice names neither, the last release goes on."""
    ruling, now = judgement.ruling, works.release
    gates, outflow = otherwise(ruling.gates, now.gates), ruling.outflow
    if works.physics.outlets.has_gates:
        outflow = otherwise(outflow, works.through(gates))
    return float(gates[0]), float(otherwise(otherwise(outflow, now.outflow), 0.0)[0])


def _released(works: OutletWorks, outflow: float, inflow: float, hours: float) -> tuple[float, float]:
    """The level after so many hours, and the mean outflow: as wanted, within the outlets and the pool's bottom."""
    curve = np.minimum(works.widest_curve(), outflow)[:, None]
    after = routed(works.physics, works.level, np.full((1, 1, 1), inflow), np.array([hours]), curve)
    released = after.outflows.item()
    return after.levels.item(), outflow if abs(released - outflow) < 1e-6 else released


def _order(judgement: Judgement, reached: float) -> tuple[float, float] | None:
    """The standing order's level and outflow, if the pool gets to that level."""
    ruling = judgement.ruling
    order = standing_order(*ruling.problem, float(ruling.outflow[0])) if ruling.problem else None
    return order if order and reached > order[0] else None


def _under_order(
    works: OutletWorks, order: tuple[float, float], first: float, reached: float, inflow: float, hours: float
) -> tuple[float, float]:
    """As `_released`, where the `first` outflow would have `reached` a level beyond the order's."""
    (mark, raised), start, pool = order, works.level[0], works.physics.balanced_pool()
    share = max(float(pool.room(start, mark) / pool.room(start, reached)), 0.0)
    level, before = _released(works, first, inflow, share * hours) if share else (start, first)
    level, after = _released(replace(works, level=np.array([level])), raised, inflow, (1 - share) * hours)
    return level, share * before + (1 - share) * after


def _with_gauge(row: History, survey: Survey, joining: Joining, outflow: float) -> History:
    """The row after the survey's, with what the gauge below reads after this outflow."""
    valley, before = survey.period.river_record, int(survey.state.row[0])
    share = joining.reach.planned_share(valley, before, row.hours - valley.hours[before], np.array([outflow]))
    if joining.reach.is_level:
        return replace(row, downstream_level=joining.values + share)
    return replace(row, downstream_flow=joining.values + share)
