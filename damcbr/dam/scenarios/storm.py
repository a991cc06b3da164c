"""Plays a storm forward from what was known on its first day, under a gate plan."""

from dataclasses import replace

import numpy as np
import pandas as pd

from damcbr.dam.advice.adviser import Adviser, Progress
from damcbr.dam.advice.cases import variations, windows_of
from damcbr.dam.advice.columns import columns_of
from damcbr.dam.advice.inputs import WaterNeeds
from damcbr.dam.advice.revise import NO_PRECEDENT
from damcbr.dam.projection import Hydraulics, fit_projection
from damcbr.dam.record import Record
from damcbr.dam.rules import allowed_range, usable_counts
from damcbr.dam.scenarios.scenario import Outcome, Plan, Scenario
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError, setting
from damcbr.notices import Code, Notice


def hydraulics_of(settings: DamSettings) -> Hydraulics | None:
    if settings.gate_discharge is None or settings.pool_area is None:
        return None
    return Hydraulics(settings.gate_discharge, settings.pool_area)


class Storm:
    """Scenario days are never cases and set no records: every one is advised as the day after the real record."""

    def __init__(self, record: Record, scenario: Scenario) -> None:
        self.scenario, self._settings = scenario, record.settings
        self._past = record.days.iloc[: record.position(scenario.day) + 1]
        self._projection = fit_projection(self._past, hydraulics_of(record.settings))
        self._rain, self._tomorrow = np.array(scenario.rain, float), len(self._past)
        findings = tuple(finding for finding in record.readings.findings if finding.day <= scenario.day)
        self._record = replace(record, readings=replace(record.readings, findings=findings))
        self._adviser = Adviser(self._record.with_days(self._with_more_days(1)))
        self._open_now = float(self._past.gates.ffill().iloc[-1])

    def hold(self) -> Outcome:
        return self._outcome(Plan.HOLD, np.full(len(self._rain), self._open_now))

    def own(self) -> Outcome:
        known = self._known_counts()
        if unknown := [gates for gates in self.scenario.gates if gates not in known]:
            raise InputError(
                f"{unknown[0]} is not a known setting of this dam. Choose from "
                f"{', '.join(map(str, known))}, or give the dam's settings in use."
            )
        return self._outcome(Plan.OWN, np.array(self.scenario.gates, float))

    def follow(self, progress: Progress | None = None) -> Outcome:
        """Each morning's level is that with yesterday's gates still open; the advice for it is then followed."""
        gates, days, unguided = np.full(len(self._rain), self._open_now), self._with_more_days(len(self._rain)), []
        columns = days.columns.get_indexer(["level", "rain", "gates"])
        for ahead, day in enumerate(self.scenario.dates):
            if progress:
                progress(ahead / len(gates))
            level = self._projection.project(self._rain, np.nan_to_num(gates)).level
            days.iloc[self._tomorrow :, columns] = np.column_stack([level, self._rain, gates])
            windows = windows_of(self._record.with_days(days.iloc[: self._tomorrow + ahead + 1]))
            target = self._adviser.model.with_history(windows).iloc[-1:]
            revision = self._adviser.judge(np.array([self._tomorrow]), target).revision
            if not np.isnan(revision.gates[0]):
                gates[ahead:] = revision.gates[0]
            if revision.status[0] == NO_PRECEDENT:
                unguided.append(day)
        notices = [Notice(Code.UNGUIDED_DAYS, count=len(unguided), first=day) for day in unguided[:1]]
        return self._outcome(Plan.FOLLOW, gates, notices)

    def least(self, progress: Progress | None = None) -> Outcome | None:
        """The fewest gate-days, within the rules, that keep the whole band under the scenario's level.

        Dynamic programming: with a gate's discharge known, plans with the same gate-days so far and the same last
        setting have released the same water, so one of them stands for all.
        """
        if hydraulics_of(self._settings) is None or self.scenario.keep_under is None:
            raise InputError(f"To find the least opening, set {setting('gate_discharge')} and {setting('pool_area')}.")
        choices = np.array([gates for gates in self._known_counts() if gates <= self._settings.gates_in_service], float)
        plans = np.empty((1, 0))
        for days in range(1, len(self._rain) + 1):
            if progress:
                progress(days / len(self._rain))
            plans = np.column_stack([plans.repeat(len(choices), axis=0), np.tile(choices, len(plans))])
            outlook = self._projection.project(self._rain[:days], plans)
            fine = (outlook.high[:, -1] <= self.scenario.keep_under) & self._keeps_rules(plans, outlook.level)[:, -1]
            if not fine.any():
                return None
            order = np.flatnonzero(fine)[np.lexsort((plans[fine].max(axis=1), outlook.level[fine, -1].round(6)))]
            _, first = np.unique(
                np.column_stack([plans[order].sum(axis=1), plans[order, -1]]), axis=0, return_index=True
            )
            plans = plans[order[first]]
        best = plans[np.lexsort((plans.max(axis=1), plans.sum(axis=1)))[0]]
        notices = [Notice(Code.PLAN_ENDS_WET, last=self.scenario.dates[-1])] if self._rain[-2:].any() else []
        return self._outcome(Plan.LEAST, best, notices)

    def _known_counts(self) -> list[int]:
        if self._settings.settings_in_use or self._settings.gate_count:
            return usable_counts(self._settings).tolist()
        return sorted({0, *self._adviser.known_counts(self._tomorrow)})

    def _keeps_rules(self, plans: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """For each plan and day, whether its gates are within the rules at the projected level."""
        before = np.insert(plans, 0, self._open_now, axis=1)[:, :-1].ravel()
        rises = np.diff(levels, axis=1, prepend=self._past.level.iloc[-1]).ravel()
        changes = {"level": levels.ravel(), "rise": rises, "gates_before": before}
        days = columns_of(variations(self._adviser.windows, self._tomorrow, changes))
        # The plan's own levels show whether it needed a step more.
        bounds = self._adviser.reviser.bounds(
            np.full(plans.size, self._tomorrow), days, WaterNeeds(step_is_needless=True)
        )
        fewest, most = allowed_range(bounds, plans.size)
        return ~((plans.ravel() < fewest) | (plans.ravel() > most)).reshape(plans.shape)

    def _outcome(self, plan: Plan, gates: np.ndarray, more: list[Notice] | None = None) -> Outcome:
        counted = np.nan_to_num(gates)
        outlook, doubts = self._projection.project(self._rain, counted), self._projection.warnings(self._rain, counted)
        notices = [*(Notice(Code.AS_SHOWN, text=doubt) for doubt in doubts), *(more or [])]
        if (outlook.high - outlook.low).max() > max(self._past.level.max() - self._past.level.min(), 1):
            notices.append(Notice(Code.BAND_TOO_WIDE))
        elif outlook.level.max() <= self._past.level.max() < outlook.high.max():
            notices.append(Notice(Code.BAND_ABOVE_RECORD))
        if np.isnan(gates).any():
            notices.append(Notice(Code.GATES_UNKNOWN))
        broken = np.flatnonzero(~self._keeps_rules(gates[None], outlook.level[None])[0])
        if len(broken) and plan is not Plan.FOLLOW:
            notices.append(Notice(Code.PLAN_BREAKS_RULE, plan=plan, day=self.scenario.dates[broken[0]]))
        return Outcome(plan, self.scenario, gates, outlook.level, outlook.low, outlook.high, tuple(notices), not doubts)

    def _with_more_days(self, count: int) -> pd.DataFrame:
        index = self._past.index
        days = self._past.reindex(pd.date_range(index[0], periods=len(index) + count, name="date", unit=index.unit))
        days.loc[days.index[len(index) :], "rule_curve"] = self._past.rule_curve.iloc[-1]
        return days
