"""The one loop of what-if, replay and the track record: advise, release, let the water come, and take the reading."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.limits import Works
from damcbr.dam.advice.outlook import routed
from damcbr.dam.advice.status import NO_PRECEDENT, status_of
from damcbr.dam.advice.survey import Question, Survey
from damcbr.dam.arrays import otherwise
from damcbr.dam.control.schedule import standing_order
from damcbr.dam.history.history import DAY, History, moment_at
from damcbr.dam.history.physics import Physics
from damcbr.dam.history.state import Seen
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.record import Record
from damcbr.dam.reservoir.river import Joining
from damcbr.dam.studies.lived_readings import lived_reading
from damcbr.notices import Code, Notice


@dataclass(frozen=True, eq=False)
class Lived:
    """What following the advice brought, with a value for each step. Flows are in m³/s, and NaN is unknown."""

    level: np.ndarray  # m, at the step's end
    outflow: np.ndarray  # the step's mean
    gates: np.ndarray  # that passed it
    opening: np.ndarray  # m, their lifts added up
    advised: np.ndarray  # the outflow that was advised at the step's start
    alarm: np.ndarray  # at the step's start
    notices: tuple[Notice, ...]
    record: Record  # with the readings that were lived


def follow(
    adviser: Adviser,
    physics: Physics,
    level: float,
    coming: History,
    inflow: np.ndarray,
    *,
    question: Callable[[int], Question] | None = None,
    joining: Joining | None = None,
    keeps_standing_order: bool = True,
    policy: Callable[[Judgement], Judgement] | None = None,
    progress: Progress | None = None,
) -> Lived:
    """Follow the advice from the last row of the adviser's record, at which the pool stands at `level`.

    `coming` has a row for each later reading, with the rain, inflow and upstream release that it will show. `inflow`
    is the mean that really comes in each step, and `physics` is what the pool really obeys. `question` gives what is
    asked after so many steps; by default, the kept forecasts count from when they were issued. With the flow that is
    `joining` below the dam, the gauge there is read too. A `policy` puts its own release in place of the advice's.
    """
    history, steps, statuses = adviser.record.history, [], []
    spans = History.joined(history[-1:], coming).span[1:]
    for step, span in enumerate(spans):
        if progress:
            progress(step / len(spans))
        record = adviser.record
        judgement = adviser.judge_one(-1, question(step) if question else usual_question(record))
        judgement = policy(judgement) if policy else judgement
        works = replace(judgement.ruling.works, physics=physics, level=np.array([level]))
        gates, advised = _advised(judgement, works)
        level, outflow = _released(works, advised, inflow[step], span)
        if keeps_standing_order and level > works.level[0] and (order := _order(judgement, level)):
            level, outflow = _under_order(works, order, advised, level, inflow[step], span)
            if physics.outlets.has_gates:
                gates = max(gates, works.gates_for(np.array([outflow]), judgement.ruling.bounds)[0])
        release = works.set_to(gates, outflow, judgement.ruling.lifts_for(gates, outflow))
        steps.append((level, outflow, gates, release.opening[0], advised, judgement.survey.alarm.raised[0]))
        statuses.append(status_of(judgement.concerns)[0] if _names_a_release(judgement) else None)
        row = coming[step : step + 1]
        if joining:
            row = _with_gauge(row, judgement.survey, joining[np.array([step])], outflow)
        reading = lived_reading(record, physics, row, level, release)
        adviser = adviser.on(record.with_observations(reading))
    levels, outflows, counts, openings, advice, alarm = np.array(steps, float).reshape(-1, 6).T
    notices = tuple(_notices(np.append(history.hours[-1], coming.hours[:-1]), statuses))
    return Lived(levels, outflows, counts, openings, advice, alarm > 0, notices, adviser.record)


def usual_question(record: Record) -> Question:
    """For now at a timed reading. A day's row holds that day's decision, so it is asked about before that."""
    return Question(Seen.NOW if record.history.is_timed[-1] else Seen.MORNING)


def _names_a_release(judgement: Judgement) -> bool:
    return bool(np.isfinite([judgement.ruling.gates[0], judgement.ruling.outflow[0]]).any())


def _advised(judgement: Judgement, works: Works) -> tuple[float, float]:
    """The gates and the outflow to set. Where the advice names neither, the last release goes on."""
    ruling, now = judgement.ruling, works.release
    gates, outflow = otherwise(ruling.gates, now.gates), ruling.outflow
    if works.physics.outlets.has_gates:
        outflow = otherwise(outflow, works.through(gates))
    return float(gates[0]), float(otherwise(otherwise(outflow, now.outflow), 0.0)[0])


def _released(works: Works, outflow: float, inflow: float, hours: float) -> tuple[float, float]:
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
    works: Works, order: tuple[float, float], first: float, reached: float, inflow: float, hours: float
) -> tuple[float, float]:
    """As `_released`, where the `first` outflow would have `reached` a level beyond the order's."""
    (mark, raised), start, pool = order, works.level[0], works.physics.balanced_pool()
    share = max(float(pool.room(start, mark) / pool.room(start, reached)), 0.0)
    level, before = _released(works, first, inflow, share * hours) if share else (start, first)
    level, after = _released(replace(works, level=np.array([level])), raised, inflow, (1 - share) * hours)
    return level, share * before + (1 - share) * after


def _with_gauge(row: History, survey: Survey, joining: Joining, outflow: float) -> History:
    """The row after the survey's, with what the gauge below reads after this outflow."""
    valley, before = survey.period.valley, int(survey.state.row[0])
    share = joining.reach.planned_share(valley, before, row.hours - valley.hours[before], np.array([outflow]))
    if joining.reach.is_level:
        return replace(row, downstream_level=joining.values + share)
    return replace(row, downstream_flow=joining.values + share)


def _notices(hours: np.ndarray, statuses: list[str | None]) -> Iterator[Notice]:
    for code, status in ((Code.UNGUIDED_DAYS, NO_PRECEDENT), (Code.NO_ADVICE_DAYS, None)):
        days = np.unique([moment // DAY for moment, its in zip(hours, statuses, strict=False) if its == status])
        if len(days):
            yield Notice(code, count=len(days), first=moment_at(days[0] * DAY).date())
