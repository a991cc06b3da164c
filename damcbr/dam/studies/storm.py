"""Plays a storm forward from a start, under a plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from damcbr.dam.advice import reach
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.outlook import OUTLOOK_DAYS, Outlook, futures_of, routed, unbalanced_outlook
from damcbr.dam.advice.river_below import gauge_outlook
from damcbr.dam.advice.survey import Question
from damcbr.dam.arrays import otherwise
from damcbr.dam.control.hindsight import least_peak
from damcbr.dam.history.forecasts import Forecast
from damcbr.dam.history.history import DAY, History, moment_at
from damcbr.dam.history.rule_curve import curve_at
from damcbr.dam.history.state import Seen
from damcbr.dam.inflow.futures import HIGH, MEMBERS, MIDDLE, quantile
from damcbr.dam.inflow.leads import lead_edges, with_now
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.reservoir.river import Joining
from damcbr.dam.studies.failure import GateFailure
from damcbr.dam.studies.loop import Run, follow
from damcbr.dam.studies.plan_outlook import PlanOutlook
from damcbr.dam.studies.plans import Plan, ReleaseKind, ReleaseSchedule, can_follow_advice, outflows_of
from damcbr.dam.studies.rule_book import by_the_book
from damcbr.dam.studies.start import Start
from damcbr.dam.studies.storm_doubts import about_plan, doubts_of
from damcbr.dam.studies.whole_gates import in_whole_gates
from damcbr.errors import InputError
from damcbr.notices import Code, Notice

_MARGIN = 0.001  # m; the band's top lies between two members, so it does not follow the storage exactly


class Storm:
    """The futures that the advice would have under this forecast, on the record's own steps.

    With no forecast, the kept ones count. `gaps` is what is known to be missing from the storm. A gate may stick shut
    after so many hours.
    """

    def __init__(
        self,
        start: Start,
        hours: float,
        forecast: Forecast | None,
        gaps: Sequence[Notice] = (),
        gate_fails_after: float | None = None,
    ) -> None:
        if np.isnan(start.level):
            raise InputError(
                f"The level on {start.until:%Y-%m-%d} is unknown, so it cannot be projected. Choose a day with a level."
            )
        self.start, self.physics, self.edges = start, start.physics, start.edges(hours)
        self._forecast, self._gaps, self._works = forecast, tuple(gaps), start.works()
        self._end, self._failure = start.hours + hours, GateFailure.of(self._works, self.edges, gate_fails_after)
        self._forecasts = forecast.after(start.hours) if forecast else start.record.water.kept(start.is_timed)
        self._told = {
            quantity: self._forecasts.expected(quantity, np.array([start.hours]), start.asked, self.edges, MEMBERS)[0]
            for quantity in ("rain", "inflow")
        }
        if forecast and forecast.inflow is not None and not self.physics.balanced:
            raise self.physics.unknown_effect("an inflow")
        if self.physics.balanced:
            self._inflow, self._rain, self._precedents = self._futures()

    @property
    def can_follow(self) -> bool:
        return can_follow_advice(self.physics)

    def hold(self) -> PlanOutlook:
        """The lifts stay as they are; at a dam with no gates, the outflow. A gate that fails is an open one."""
        now, has_failed = self.start.state.now, self._failure.has_failed
        if has_failed.any():
            schedule = ReleaseSchedule(ReleaseKind.GATES, np.maximum(otherwise(now.gates, 0.0) - has_failed, 0))
            return self._outcome(Plan.HOLD, schedule, self._under(schedule))
        kind = ReleaseKind.OUTFLOW if np.isnan(now.gates[0]) and self.physics.balanced else ReleaseKind.GATES
        return self._outcome(Plan.HOLD, ReleaseSchedule(kind, getattr(now, kind).repeat(len(self.edges))), self._held())

    def own(self, schedule: ReleaseSchedule) -> PlanOutlook:
        """The outcome under a release for each step."""
        if schedule.kind is ReleaseKind.GATES:
            schedule = self._failure.within(schedule)
            if (schedule.values == self._works.release.gates).all():
                return self._outcome(Plan.OWN, schedule, self._held())
        return self._outcome(Plan.OWN, schedule, self._under(schedule))

    def follow(self, adviser: Adviser, progress: Progress | None = None, plan: Plan = Plan.FOLLOW) -> PlanOutlook:
        """The advice, or the procedure alone, at each reading of the middle future.

        The advice sees a forecast coming, but not a storm that is given.
        """
        start, past, policy = self.start, self.start.past, None
        if plan is Plan.PROCEDURE:
            policy = by_the_book(start.record.settings, float(start.state.now.outflow[0]))
        if (record := start.record).history.hours[-1] > past.hours[-1]:
            adviser = adviser.on(record.until(start.until))
        inflow, rain = (self._path(members, MIDDLE) for members in (self._inflow, self._rain))
        curve = curve_at(past, np.full(len(self.edges), len(past) - 1), start.record.settings)
        shown = {"inflow": inflow, "rain": rain * start.step, "rule_curve": curve}
        coming = History.of(
            past.hours[-1] + self.edges,
            is_timed=np.full(len(self.edges), start.is_timed),
            **{name: values for name, values in shown.items() if np.isfinite(getattr(past, name)).any()},
        )
        joining, failure = None, self._failure
        if river := start.period.fit.river:
            ahead = river.joining(start.period.river_record, start.state.basis, self.edges, inflow[None], self.edges)
            joining = Joining(river.reach, ahead[0])
        how: dict[str, Any] = {"question": self._question, "policy": policy}
        sound = coming[: int((~failure.has_failed).sum())]
        run = follow(Run(adviser, self.physics, start.level, sound, inflow, joining), progress, **how)
        if failure.has_failed.any():
            record, voter = run.adviser.record.with_settings(failure.works.settings), adviser.voter
            run = replace(run, adviser=Adviser(record, voter.model_name, voter.index_name), coming=coming)
            run = follow(run, progress, **how)
        gates, outflow = run.each("gates"), run.each("outflow")
        released = ReleaseSchedule(ReleaseKind.OUTFLOW, outflow)
        schedule = ReleaseSchedule(ReleaseKind.GATES, gates) if self._are_whole else released
        notices = [] if policy else list(run.notices())
        return replace(self._outcome(plan, schedule, self._under(released), notices), gates=gates)

    def _question(self, step: int) -> Question:
        """What the advice is asked at the start of this step."""
        start, forecast = self.start, self._forecast
        is_foreseen = forecast and not forecast.certain and start.state.hours[0] + step * start.step < self._end - 0.01
        seen = Seen.MORNING if step and not start.is_timed else Seen.NOW
        return Question(seen, forecast if is_foreseen else None, asked=start.asked[0])

    def least(self, limit: float) -> PlanOutlook:
        """The release with the least peak that keeps the top of the band under a level, or comes nearest to that."""
        self.physics.balanced_pool()  # refuses a dam whose balance is unknown
        start, lowest = self.start, self.start.record.settings.lowest_level
        works = self._failure.works  # it does not count on a gate that is going to fail
        lowest = self.physics.seen[0] if lowest is None else lowest
        limits = works.limits_of_plan(works.release.outflow, lowest, start.hours, start.step)
        inflow = self._path(self._inflow, HIGH)
        schedule = ReleaseSchedule(
            ReleaseKind.OUTFLOW, least_peak(limits, start.level, inflow, self.edges, limit - _MARGIN, None)
        )
        outlook = self._under(schedule)
        if self._are_whole:
            inflows = np.array([inflow, self._path(self._inflow, MIDDLE)])
            schedule = ReleaseSchedule(ReleaseKind.GATES, in_whole_gates(works, inflows, outlook.high, start.step))
            outlook = self._under(schedule)
        notices = []
        if (excess := float(outlook.high.max()) - limit) > 0:
            notices.append(Notice(Code.NO_PLAN, level=limit, excess=excess))
        if (self._told["rain"][:, -2 * start.steps_a_day :] > 0).any() or outlook.inflow[-1] > outlook.outflow[-1]:
            notices.append(Notice(Code.PLAN_ENDS_WET, last=moment_at(start.hours + self.edges[-1]).date()))
        outcome = replace(
            self._outcome(Plan.LEAST, schedule, outlook, notices), keep_under=limit, shortfall=max(excess, 0)
        )
        if self.physics.gates_effect_known and not self._are_whole:
            works = replace(start.works(outcome.levels[:-1]), settings=works.settings)
            return replace(outcome, gates=works.gates_for(schedule.values, []))
        return outcome

    @property
    def _are_whole(self) -> bool:
        outlets = self.physics.outlets
        return outlets.can_plan_gates and bool(outlets.are_whole(self._works.release)[0])

    def _futures(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The inflow in m³/s and the rain in mm an hour, as (member, step), and each member's precedent."""
        start = self.start
        leads = lead_edges(1 if start.is_timed else DAY, max(OUTLOOK_DAYS * DAY, self.edges[-1]))
        futures = futures_of(start.period, start.state, leads, self._forecasts, start.asked)
        bounds, steps = with_now(leads)[:, None], with_now(self.edges)
        shares = np.diff(steps.clip(bounds[:-1], bounds[1:])) / start.step  # of each step that lies in each lead
        inflow, rain = futures.inflow[0] @ shares, futures.rain[0] / np.diff(with_now(leads)) @ shares
        if self._forecasts.certain:  # the later leads are longer than a step, and would blunt a peak that is given
            inflow, rain = otherwise(self._told["inflow"], inflow), otherwise(self._told["rain"] / start.step, rain)
        return inflow, rain, futures.precedents[0]

    def _path(self, members: np.ndarray, share: float) -> np.ndarray:
        """The one future that has brought, by each step, what this share of the members stay under."""
        return np.diff(quantile(members.cumsum(axis=1), share), prepend=0)

    def _held(self) -> Outlook:
        start, physics = self.start, self.physics
        if physics.balanced:
            return self._routed(physics.outlets.held(start.state.now, self._works.level, physics.levels))
        return unbalanced_outlook(start.period, start.state, self.edges, self._forecasts, start.asked)[0]

    def _under(self, schedule: ReleaseSchedule) -> Outlook:
        return self._routed(self._failure.limited(outflows_of(self._works, schedule)))

    def _routed(self, outflows: np.ndarray) -> Outlook:
        return routed(self.physics, self._works.level, self._inflow[None], self.edges, outflows[None])[0]

    def _outcome(
        self, plan: Plan, schedule: ReleaseSchedule, outlook: Outlook, more: Sequence[Notice] = ()
    ) -> PlanOutlook:
        start, rain = self.start, self._told["rain"].mean(axis=0)
        top = reach.top_of_dam(start.record.settings.danger_level, start.past.level)
        outcome = PlanOutlook(
            plan=plan,
            start=moment_at(start.hours),
            is_timed=start.is_timed,
            first_level=start.level,
            rain=rain,
            schedule=schedule,
            gates=schedule.in_terms_of(ReleaseKind.GATES),
            outlook=outlook.up_to(top),
            has_outflow=self.physics.has_outflow,
            downstream=gauge_outlook(start.period, int(start.state.basis[0]), outlook),
        )
        precedents = self._precedents if self.physics.balanced else None
        doubts = [Notice(Code.OVERTOPS, level=top)] if outlook.high.max() > top else []
        doubts += doubts_of(start, outcome, self._forecasts, precedents)
        return replace(outcome, notices=(*more, *self._gaps, *doubts, *about_plan(start, outcome)), trusted=not doubts)
