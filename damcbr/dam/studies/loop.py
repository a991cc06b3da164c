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
from damcbr.quantities import SAME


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
    is_caught: bool  # the level got to the danger level, and the outflow was raised to stop it there


@dataclass(frozen=True, eq=False)
class Run:
    """A flood that is lived step by step, up to the last row of the adviser's record.

    `coming` has a row for each reading after the start, with the rain, inflow and the like that it will show.
    The adviser sees a row only once its step has been lived.
    """

    adviser: Adviser
    physics: Physics  # what the pool really obeys
    level: float  # m, now
    coming: History
    inflow: np.ndarray  # the mean that really comes in each step
    joining: Joining | None = None  # the flow that joins below the dam; with it, the gauge there is read too
    steps: tuple[LivedStep, ...] = ()
    warned: tuple[Warned, ...] = ()  # the valley is warned whenever the advice asks for that

    @property
    def is_over(self) -> bool:
        return len(self.steps) == len(self.coming)

    def each(self, name: str) -> np.ndarray:
        """This value of each step so far."""
        return np.array([getattr(step, name) for step in self.steps])

    def notices(self) -> Iterator[Notice]:
        """The notices of the days on which the advice had no precedent, named no release, or did not suffice."""
        flagged = {
            Code.UNGUIDED_DAYS: [step for step in self.steps if step.status == NO_PRECEDENT],
            Code.NO_ADVICE_DAYS: [step for step in self.steps if step.status is None],
            Code.CAUGHT_AT_DANGER: [step for step in self.steps if step.is_caught],
        }
        for code, steps in flagged.items():
            if days := {step.hours // DAY for step in steps}:
                yield Notice(code, count=len(days), first=moment_at(min(days) * DAY).date())

    def question(self, asked: Question | None = None) -> Question:
        """What is asked at the last reading. By default, a kept forecast counts from its issue."""
        history = self.adviser.record.history
        # A day's row holds that day's decision, so it is asked about before that.
        asked = asked or Question(Seen.NOW if history.is_timed[-1] else Seen.MORNING)
        return replace(asked, valley=WarningsInForce(float(history.hours[-1]), self.warned))

    def judgement(self, asked: Question | None = None) -> Judgement:
        return self.adviser.judge_one(-1, self.question(asked))

    def works(self, judgement: Judgement) -> OutletWorks:
        """The outlets as they are set, with what they really pass at the real level."""
        works = judgement.ruling.works
        most_ever = np.fmax(
            works.most_ever, np.fmax.reduce(self.coming.gates)
        )  # the dam has those that it opened later
        return replace(works, physics=self.physics, level=np.array([self.level]), most_ever=most_ever)

    def after(self, judgement: Judgement, *, keeps_standing_order: bool = True) -> "Run":
        """The run one reading later, under the release of this judgement."""
        record, place, ruling = self.adviser.record, len(self.steps), judgement.ruling
        row, inflow = self.coming[place : place + 1], self.inflow[place]
        span = History.joined(record.history[-1:], row).span[1]
        works = self.works(judgement)
        gates, wanted = _advised(judgement, works)
        danger = record.settings.danger_level
        orders = _orders(judgement, danger, inflow) if keeps_standing_order else iter(())
        level, outflow = _under_orders(works, orders, wanted, inflow, span)
        if outflow > wanted and self.physics.outlets.has_gates:
            gates = max(gates, works.gates_for(np.array([outflow]), ruling.bounds)[0])
        release = works.set_to(gates, outflow, ruling.lifts_for(gates, outflow))
        if self.joining:
            row = _with_gauge(row, judgement.survey, self.joining[np.array([place])], outflow)
        status = status_of(judgement.concerns)[0] if _names_a_release(judgement) else None
        alarm = bool(judgement.survey.alarm.raised[0])
        is_caught = keeps_standing_order and danger is not None and level >= danger - SAME and outflow > wanted
        start, opening = record.history.hours[-1], release.opening[0]
        step = LivedStep(start, level, outflow, gates, opening, wanted, alarm, status, is_caught)
        reading = lived_reading(record, self.physics, row, level, release)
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
        ordered = keeps_standing_order and not policy
        run = run.after(policy(judgement) if policy else judgement, keeps_standing_order=ordered)
    return run


def _names_a_release(judgement: Judgement) -> bool:
    return bool(np.isfinite([judgement.ruling.gates[0], judgement.ruling.outflow[0]]).any())


def _advised(judgement: Judgement, works: OutletWorks) -> tuple[float, float]:
    """The gates and the outflow to set. Where the advice names neither, the last release goes on."""
    ruling, now = judgement.ruling, works.release
    gates, outflow = otherwise(ruling.gates, now.gates), ruling.outflow
    if works.physics.outlets.has_gates:
        outflow = otherwise(outflow, works.through(gates))
        # An advice that knows no gate's flow, or not its limit, may name too few.
        is_counted = ruling.works.physics.outlets.can_plan_gates and works.widest(gates)[0] >= outflow[0]
        if outflow[0] > now.outflow[0] and not ruling.lifts and not is_counted:
            gates = np.fmax(gates, works.gates_for(outflow, ruling.bounds))
    return float(gates[0]), float(otherwise(otherwise(outflow, now.outflow), 0.0)[0])


def _released(works: OutletWorks, outflow: float, inflow: float, hours: float) -> tuple[float, float]:
    """The level after so many hours, and the mean outflow: as wanted, within the outlets and the pool's bottom."""
    curve = np.minimum(works.widest_curve(), outflow)[:, None]
    after = routed(works.physics, works.level, np.full((1, 1, 1), inflow), np.array([hours]), curve)
    released = after.outflows.item()
    return after.levels.item(), outflow if abs(released - outflow) < 1e-6 else released


def _orders(judgement: Judgement, danger: float | None, inflow: float) -> Iterator[tuple[float, float]]:
    """Each level at which the outflow is to be raised between two readings, and that outflow."""
    ruling = judgement.ruling
    if ruling.problem and (order := standing_order(*ruling.problem, float(ruling.outflow[0]))):
        yield order
    if danger is not None:
        yield danger, inflow  # the operator opens until the rise stops


def _under_orders(
    works: OutletWorks, orders: Iterator[tuple[float, float]], wanted: float, inflow: float, hours: float
) -> tuple[float, float]:
    """As `_released`, where the outflow is raised at each order's level that the pool gets to."""
    pool, volume, left = works.physics.balanced_pool(), 0.0, hours
    reached, outflow = _released(works, wanted, inflow, hours)
    for mark, raised in orders if reached > works.level[0] else ():
        start = works.level[0]
        if reached <= max(mark, start) or raised <= wanted:
            continue
        if mark > start:
            until = left * float(pool.room(start, mark) / pool.room(start, reached))
            level, before = _released(works, wanted, inflow, until)
            works, volume, left = replace(works, level=np.array([level])), volume + before * until, left - until
        wanted = raised
        reached, outflow = _released(works, wanted, inflow, left)
    return reached, outflow if left == hours else (volume + outflow * left) / hours


def _with_gauge(row: History, survey: Survey, joining: Joining, outflow: float) -> History:
    """The row after the survey's, with what the gauge below reads after this outflow."""
    valley, before = survey.period.river_record, int(survey.state.row[0])
    share = joining.reach.planned_share(valley, before, row.hours - valley.hours[before], np.array([outflow]))
    if joining.reach.is_level:
        return replace(row, downstream_level=joining.values + share)
    return replace(row, downstream_flow=joining.values + share)
