"""Plays a storm forward from what was known on its first day, under a plan."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.precedents.voter import Progress
from damcbr.dam.outlook import Outlook
from damcbr.dam.record import Record
from damcbr.dam.rules import usable_counts
from damcbr.dam.studies.plans import (
    Plan,
    ReleaseKind,
    Schedule,
    can_follow_advice,
    check_gate_count,
    first_broken_rule,
    usual_kind,
)
from damcbr.dam.studies.scenario import Outcome, Scenario
from damcbr.notices import Code, Notice


class Storm:
    """Every plan starts now: from the day's latest reading, and the gates that it leaves open."""

    def __init__(self, record: Record, scenario: Scenario) -> None:
        self.scenario, self._record, self._row = scenario, record, record.position(scenario.day)
        trusted, self._doubts = trusting(record, scenario.day, scenario.day)
        self._projection = Projection(trusted.water, self._row)
        self.physics = self._projection.physics
        if scenario.inflow:
            self.physics.balanced_pool()  # else a forecast of inflow would be passed over in silence
        self._ensemble = self._projection.ensemble(len(scenario.amounts), scenario.forecast())
        self._open_now = float(self._ensemble.release.gates[0])

    @property
    def can_follow(self) -> bool:
        return can_follow_advice(self.physics, self._open_now)

    def hold(self) -> Outcome:
        """The gates stay as they are; at a dam with none, the outflow."""
        by_flow = np.isnan(self._open_now) and self.physics.balanced
        return self._outcome(Plan.HOLD, self._held(ReleaseKind.OUTFLOW if by_flow else ReleaseKind.GATES))

    def own(self, schedule: Schedule) -> Outcome:
        if schedule.kind is ReleaseKind.GATES:
            check_gate_count(self._record, schedule.values)
        return self._outcome(Plan.OWN, schedule)

    @property
    def past(self) -> Record:
        """All that is known when the storm starts."""
        return self._record if self.scenario.day == self._record.last_day else until(self._record, self._row)

    def follow(self, now: Any, progress: Progress | None = None) -> Outcome:
        """After the advice for `now`. It sees a forecast coming; a storm that is taken as given comes unannounced."""
        scenario = self.scenario

        def route(schedule: Schedule) -> tuple[np.ndarray, np.ndarray]:
            outlook = self._routed(schedule.keyword)
            return outlook.level, outlook.outflow

        other_outflow = self._ensemble.release.other_outflow.repeat(len(scenario.amounts))
        forecast = scenario.forecast if scenario.is_forecast else None
        mornings = Mornings(self._with_storm(self.past), self._row, self.physics, route, other_outflow, now, forecast)
        followed = mornings.follow(self._held(usual_kind(self.physics, self._open_now)), progress)
        return self._outcome(Plan.FOLLOW, followed.schedule, followed.notices)

    def least(self, limit: float, progress: Progress | None = None) -> Outcome:
        kind = usual_kind(self.physics, self._open_now)
        if kind is ReleaseKind.GATES:
            values = fewest_gates(self._ensemble, limit, self._record.settings, self._gate_counts(), progress)
        else:
            values = least_outflow(self._ensemble, limit)
        outlook, notices = self._routed({kind.value: values}), []
        if (excess := float(outlook.high.max()) - limit) > 0:
            notices.append(Notice(Code.NO_PLAN, level=limit, excess=excess))
        if any(self.scenario.rain[-2:]) or outlook.inflow[-1] > outlook.outflow[-1]:
            notices.append(Notice(Code.PLAN_ENDS_WET, last=self.scenario.dates[-1]))
        return self._outcome(Plan.LEAST, Schedule(kind, values), notices)

    def _held(self, kind: ReleaseKind) -> Schedule:
        held = getattr(self._ensemble.release, kind).repeat(len(self.scenario.amounts))
        return Schedule(kind, np.nan_to_num(held) if kind is ReleaseKind.OUTFLOW else held)

    def _gate_counts(self) -> np.ndarray:
        """Where the dam's number of gates has not been entered, no more than have been open so far."""
        settings, seen = self._record.settings, self._record.days.gates.iloc[: self._row + 1].max()
        counts = usable_counts(settings).astype(float)
        return counts if settings.gate_count or settings.settings_in_use else counts[counts <= seen]

    def _routed(self, release: dict[str, np.ndarray]) -> Outlook:
        routed = self._ensemble.route(**release)
        return Outlook(routed.levels[0], routed.inflows[0], routed.outflows[0])

    def _outcome(self, plan: Plan, schedule: Schedule, more: Sequence[Notice] = ()) -> Outcome:
        scenario, release = self.scenario, {} if plan is Plan.HOLD else schedule.keyword
        water: dict[str, Any] = {scenario.quantity.name: scenario.amounts}
        if scenario.is_forecast:
            water = {"forecast": scenario.forecast(), "days": len(scenario.amounts)}
        outlook, doubts = self._routed(release), self._projection.notices(**water, **release)
        notices = (*more, *scenario.gaps(), *self._doubts, *doubts, *self._concerns(plan, schedule, outlook))
        return Outcome(plan, scenario, schedule, outlook, notices, not doubts, self.physics.has_outflow)

    def _concerns(self, plan: Plan, schedule: Schedule, outlook: Outlook) -> Iterator[Notice]:
        past = self._projection.water.series.level[: self._row + 1]
        lowest, highest = np.nanmin(past), np.nanmax(past)
        if (outlook.high - outlook.low).max() > max(highest - lowest, 1):
            yield Notice(Code.BAND_TOO_WIDE)
        elif outlook.level.max() <= highest < outlook.high.max():
            yield Notice(Code.BAND_ABOVE_RECORD)
        if plan is Plan.HOLD and np.isnan(self._open_now) and not self.physics.has_outflow:
            yield Notice(Code.GATES_UNKNOWN)
        mornings = np.append(past[-1], outlook.level[:-1])
        if plan is not Plan.HOLD and schedule.kind is ReleaseKind.GATES and (spillway := self.physics.spillway):
            usual, higher = self._ensemble.release.usual_gates(schedule.values)[0], np.fmax(mornings, outlook.level)
            yield from reach.gate_flow(self.physics, schedule.values, higher, lambda level: spillway.flow(level, usual))
        if plan in (Plan.HOLD, Plan.OWN) and schedule.kind is ReleaseKind.GATES:
            broken = first_broken_rule(self._record.settings, schedule.values, mornings, self._open_now)
            if broken is not None:
                yield Notice(Code.PLAN_BREAKS_RULE, plan=plan, day=self.scenario.day + timedelta(broken))

    def _with_storm(self, record: Record) -> Record:
        """With the storm's days added: their middle rain and inflow, as far as the dam records those."""
        past = record.days
        later = pd.DatetimeIndex(self.scenario.dates, name="date").as_unit(past.index.unit)
        days = past.reindex(past.index.append(later))
        days.loc[later, "rule_curve"] = past.rule_curve.iloc[-1]
        for name in {"inflow", self.scenario.quantity.name}:
            if past[name].notna().any():
                days.loc[later, name] = np.median(getattr(self._ensemble, name)[0], axis=0)
        return record.with_days(days)
