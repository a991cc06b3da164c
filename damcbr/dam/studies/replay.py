"""A past flood under another release. That changes the observed storage by its volume, and by nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

import numpy as np

from damcbr.dam.advice import reach
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.arrays import otherwise
from damcbr.dam.control.hindsight import least_peak
from damcbr.dam.control.problem import Limits
from damcbr.dam.history.history import DAY
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR
from damcbr.dam.reservoir.outlets import Release
from damcbr.dam.reservoir.river import Joining, Reach
from damcbr.dam.reservoir.routing import route
from damcbr.dam.rules import allowed_range, gates_by_level
from damcbr.dam.studies.loop import Run, follow
from damcbr.dam.studies.plans import Plan, ReleaseKind, can_follow_advice, check_gate_count, first_broken_rule
from damcbr.dam.studies.rule_book import by_the_book
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.dam.water import river_record_of
from damcbr.errors import InputError
from damcbr.notices import Code, Notice

_MOST_DAYS_ADVISED = 366  # each reading is advised anew
_ROUNDING = 0.5  # m³/s; a real release that is typed again may be off by this
_REACHED = 0.01  # m


class PastFlood(FloodStory):
    """A flood with no gap, at a dam whose water can be balanced."""

    def __init__(self, adviser: Adviser, start: date, end: date) -> None:
        super().__init__(adviser, start, end)
        self._pool = self.physics.balanced_pool()
        if gap := self.first_gap or (self.end if np.isnan(self.levels[-1]) else None):
            is_level = not self._is_bridged.all() or np.isnan(self.levels[[0, -1]]).any()
            raise InputError(
                f"The {'level' if is_level else 'release'} on {gap} is unknown, so a replay cannot cross that day. "
                "Choose days without a gap, or enter the reading."
            )
        is_read = np.isfinite(self.levels)
        self._storages = np.interp(self.elapsed, self.elapsed[is_read], self._pool.storage(self.levels[is_read]))
        self._real_levels = otherwise(self.levels, self._pool.level(self._storages))

    @property
    def peak_level(self) -> float:
        return float(self._real_levels.max())

    @property
    def can_follow(self) -> bool:
        return can_follow_advice(self.physics)

    def own(self, kind: ReleaseKind, plan: np.ndarray) -> PlanCourse:
        """The course under a release of this kind for each step."""
        real, unknown = self.happened, np.full(len(plan), np.nan)
        if kind is ReleaseKind.OUTFLOW:
            # What was really released could be released, whatever limits have been entered.
            is_real = np.allclose(plan, real.outflow, rtol=0, atol=_ROUNDING)
            released = plan if is_real else self._above_bottom(np.minimum(plan, self.physics.outlets.capacity))
            return self._course(Plan.OWN, released, unknown, unknown, is_releasing=plan > 0)
        if kind is ReleaseKind.OPENING:
            return self._course(Plan.OWN, self._through(kind, plan), unknown, plan, is_releasing=plan > 0)
        check_gate_count(self.record, plan)
        released = self._through(kind, plan)
        course = self._course(Plan.OWN, released, plan, unknown, is_releasing=plan > 0)
        return replace(course, notices=(*course.notices, *self._about_gates(course)))

    def downstream_under(self, course: PlanCourse) -> np.ndarray | None:
        """The gauge below at each reading. It is unknown where the record does not show what another release does."""
        if (gauge := self.downstream) is None:
            return None
        has_departed = np.logical_or.accumulate(course.outflow != self.happened.outflow)
        changed = np.full(len(self.span), np.nan)
        if (joining := self._joining) and joining.reach.gain:
            changed = joining.values + self._dams_share(joining.reach, course.outflow)
        return np.append(gauge[0], np.where(has_departed, changed, gauge[1:]))

    @cached_property
    def _joining(self) -> Joining | None:
        river, gauge = self.record.water.period(self.last).fit.river, self.downstream
        if river is None or gauge is None or river.reach.is_level != np.isfinite(self.rows.downstream_level).any():
            return None
        return Joining(river.reach, gauge[1:] - self._dams_share(river.reach, self.happened.outflow))

    def _dams_share(self, reach: Reach, outflow: np.ndarray) -> np.ndarray:
        edges = self.rows.hours[1:] - self.rows.hours[0]
        return reach.planned_share(river_record_of(self._balance, reach.is_level), self.first, edges, outflow)

    def follow(self, progress: Progress | None = None, *, keeps_standing_order: bool = True) -> PlanCourse:
        """The course under the advice, which is asked at each reading with only what was known by then."""
        run = follow(self.run(), progress, keeps_standing_order=keeps_standing_order)
        course = self.course_of(Plan.FOLLOW, run, [*self._what_the_advice_lacks(), *run.notices()])
        return replace(course, alarm=run.each("alarm"))

    def by_procedure(self, progress: Progress | None = None) -> PlanCourse:
        """The course under the release that was in force at the start, changed only as far as the dam's rules ask."""
        policy = by_the_book(self.record.settings, float(self._release_before().outflow[0]))
        return self.course_of(Plan.PROCEDURE, follow(self.run(), progress, policy=policy))

    def run(self) -> Run:
        """The flood at its first reading, with an adviser that knows no later one."""
        if not self.can_follow:
            raise self.physics.unknown_effect("a gate")
        if self.elapsed[-1] > _MOST_DAYS_ADVISED * DAY:
            raise InputError(f"The advice is followed for at most {_MOST_DAYS_ADVISED} days. Choose a shorter time.")
        adviser = self.adviser.on(self.record.until(self.times[0], keeps_forecasts=True))
        unread = np.full(len(self.span), np.nan)  # what the gauge below read is not what it would have
        coming = replace(self.rows[1:], downstream_level=unread, downstream_flow=unread)
        return Run(adviser, self.physics, self.start_level, coming, self.inflow, self._joining)

    def course_of(self, plan: Plan, run: Run, notices: Sequence[Notice] = ()) -> PlanCourse:
        """The course of a run that has lived each of this flood's steps."""
        outflow, gates, opening, wanted = map(run.each, ("outflow", "gates", "opening", "wanted"))
        course = self._course(plan, outflow, gates, opening, notices, is_releasing=wanted > 0)
        return replace(course, days_caught=len({step.hours // DAY for step in run.steps if step.is_caught}))

    def hindsight(self, limit: float | None = None) -> PlanCourse:
        """The least peak outflow that stays under a level, by default the real peak, and ends with no less water."""
        limit, unknown = self.peak_level if limit is None else limit, np.full(len(self.span), np.nan)
        released = least_peak(self.limits(), self.start_level, self.inflow, self.elapsed[1:], limit, self.levels[-1])
        course = self._course(Plan.HINDSIGHT, released, unknown, unknown)
        if (excess := float(course.level.max() - limit)) > _REACHED / 2:
            return replace(course, notices=(Notice(Code.HINDSIGHT_FAILS, level=limit, excess=excess), *course.notices))
        return course

    def limits(self) -> Limits:
        """The dam's hard limits, for hindsight. The turbines may stop, and the outlets pass what they really did."""
        settings, levels = self.record.settings, self.physics.levels
        releases = self._balance.releases.after(np.arange(self.first, self.last + 1))
        row = [int(releases.other.argmax())]  # the turbines could have run so throughout
        works = OutletWorks(self.physics, settings, releases[np.array(row)], self._real_levels[row], np.zeros(1))
        lowest = settings.lowest_level
        lowest = max(min(self.physics.seen[0], self._real_levels.min()) if lowest is None else lowest, self._bottom)
        limits = works.limits_of_plan(self._release_before().outflow, lowest, self.rows.hours[0], self.span[0])
        passed = np.zeros(len(levels))  # what really left at a level can leave there and higher up
        np.maximum.at(passed, np.searchsorted(levels, self._real_levels[1:], side="right") - 1, self.happened.outflow)
        fewest, most_gates = allowed_range(gates_by_level(settings, levels, levels), len(levels))
        has_every_gate = (levels > self._bottom) & np.isinf(most_gates) & (not settings.gates_out)
        most = np.maximum(limits.most, np.where(has_every_gate, np.maximum.accumulate(passed), 0.0))
        least = np.where(fewest > 0, limits.least, 0.0)
        return replace(limits, least=least, most=np.minimum(most, self.physics.outlets.capacity))

    @property
    def _bottom(self) -> float:
        return round(self.physics.bottom.values["level"], 6)

    def _course(
        self,
        plan: Plan,
        released: np.ndarray,
        gates: np.ndarray,
        opening: np.ndarray,
        more: Sequence[Notice] = (),
        is_releasing: np.ndarray | bool = False,
    ) -> PlanCourse:
        kept = HM3_AN_HOUR * np.cumsum((self.happened.outflow - released) * self.span)
        level = np.where(kept == 0, self._real_levels[1:], self._pool.level(self._storages[1:] + kept))
        notices = list(more)
        if (is_releasing & (kept != 0) & (level <= self._bottom + _REACHED)).any():
            notices.append(self.physics.bottom)
        notices += self.physics.notices
        if kept.any():
            notices += self._beyond_the_record(level, released)
        return PlanCourse(plan, level, released, gates, opening, tuple(notices))

    def _above_bottom(self, wanted: np.ndarray) -> np.ndarray:
        """These releases, as far as the pool has the water for them."""
        released, stored = wanted.copy(), float(self._pool.room(self._bottom, self.start_level))
        for step, hours in enumerate(self.span):
            released[step] = min(wanted[step], max(stored / hours + self.inflow[step], 0.0))
            stored += (self.inflow[step] - released[step]) * hours
        return released

    def _through(self, kind: ReleaseKind, plan: np.ndarray) -> np.ndarray:
        """Each step's outflow. Gates that were really open pass what they really did, corrected for the level."""
        real, settings = self.happened.outflow, getattr(self.happened, kind)
        if np.array_equal(plan, settings):
            return real
        kept = np.minimum(np.divide(plan, settings, out=np.isfinite(settings) * 1.0, where=settings > 0), 1)
        curves, real_curves = self._curves(kind, plan), self._curves(kind, otherwise(settings, 0.0))
        storages, inflow = self._pool.storage(self.physics.levels), self.inflow[:, None, None]

        def mean_outflow(curves: np.ndarray, start: float, step: int) -> float:
            at = slice(step, step + 1)
            return route(storages, curves[at, None], np.array([start]), inflow[at], self.span[at])[1].item()

        released, gained = np.empty(len(plan)), 0.0
        for step, (start, hours) in enumerate(zip(self._storages, self.span, strict=False)):
            # The curves are smooth, and the real flow was not: what they miss of it stays with the gates that stay.
            missed = real[step] - mean_outflow(real_curves, start, step)
            outflow = mean_outflow(curves, start + gained, step) + kept[step] * missed
            is_real = not gained and plan[step] == settings[step]
            released[step] = real[step] if is_real else np.clip(outflow, 0, self.physics.outlets.capacity)
            gained += HM3_AN_HOUR * hours * (real[step] - released[step])
        return released

    def _curves(self, kind: ReleaseKind, plan: np.ndarray) -> np.ndarray:
        """What leaves at each of the physics' levels under this plan, as (step, level)."""
        outlets, levels, real = self.physics.outlets, self.physics.levels, self.happened
        by_gates = kind is ReleaseKind.GATES
        if (rating := outlets.by_gates if by_gates else outlets.by_opening) is None:
            cure = "gate_discharge" if by_gates else "opening_table"
            raise InputError(
                f"The record cannot show what a plan in {'gates' if by_gates else 'openings'} releases. "
                f"Enter {cure} in the dam's settings, or give the plan as an outflow."
            )

        def rated(level: np.ndarray, setting: np.ndarray) -> np.ndarray:
            gates = () if by_gates else (np.fmax(real.gates, 1)[:, None],)
            return rating.flow(level, setting[:, None], *gates)

        releases, settings = self._balance.releases, getattr(real, kind)
        other = np.minimum(otherwise(releases.mean_of(releases.in_force.other)[self._steps], 0.0), real.outflow)
        other, settings = np.where(settings == 0, real.outflow, other), otherwise(settings, 0.0)
        there, here = rated(levels, settings), rated(self._real_levels[:-1, None], settings)
        here = (here + rated(self._real_levels[1:, None], settings)) / 2
        growth = np.divide(there, here, out=np.ones(there.shape), where=here > 0)
        kept = np.minimum(np.divide(plan, settings, out=np.zeros(len(plan)), where=settings > 0), 1)
        further = (rated(levels, plan) - there).clip(min=0) * (outlets.usual_share if by_gates else 1.0)
        outflow = other[:, None] + (kept * (real.outflow - other))[:, None] * growth + further
        return np.where(levels > self._bottom, np.minimum(np.maximum.accumulate(outflow, axis=1), outlets.capacity), 0)

    def _beyond_the_record(self, level: np.ndarray, released: np.ndarray) -> Iterator[Notice]:
        step, (lowest, highest) = int(released.argmax()), self.physics.seen
        higher = float(np.append(self.start_level, level)[step : step + 2].max())
        yield from reach.release_beyond(self.record.history, higher, released[step], self.physics.outlets.capacity)
        if level.max() > highest + _REACHED:
            yield Notice(Code.OUTLOOK_ABOVE_RECORD, highest=highest)
        if level.min() < lowest - _REACHED:
            yield Notice(Code.OUTLOOK_BELOW_RECORD, lowest=lowest)

    def _about_gates(self, course: PlanCourse) -> Iterator[Notice]:
        outlets, starts = self.physics.outlets, np.append(self.start_level, course.level[:-1])
        is_further = course.gates > otherwise(self.happened.gates, 0.0)
        if is_further.any() and outlets.by_gates and not outlets.whole_gates:
            level = float(np.maximum(starts, course.level)[is_further].max())
            flow = float((outlets.usual_share * outlets.by_gates.flow(level, 1)).round())
            yield Notice(Code.GATE_FLOW_TAKEN, flow=flow, level=level)
        before = self._release_before()
        steps_a_day = max(round(DAY / np.median(self.span)), 1)
        broken = first_broken_rule(self.record.settings, course.gates, starts, before.gates[0], steps_a_day)
        if broken is not None:
            yield Notice(Code.PLAN_BREAKS_RULE, plan=Plan.OWN, day=self.day(broken))

    def _release_before(self) -> Release:
        releases, row = self._balance.releases, np.array([self.first])
        return releases.after(row) if self.rows.is_timed[0] else releases.before_decision(row)

    def _what_the_advice_lacks(self) -> Iterator[Notice]:
        if self.record.settings.danger_level is None:
            yield Notice(Code.FOLLOWED_WITHOUT_DANGER_LEVEL)
        elif not (then := self.record.water.physics(self.first)).balanced:
            yield Notice(Code.FOLLOWED_WITHOUT_RELEASES if then.pool else Code.FOLLOWED_WITHOUT_BALANCE)
        if np.isnan(self.record.water.kept(bool(self.rows.is_timed[0])).issued(self.rows.hours[:-1])).all():
            yield Notice(Code.FOLLOWED_WITHOUT_FORECAST)
