"""Follow the advice: each morning is advised on a record of what would have been known by then."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.dam.advice.status import NO_PRECEDENT
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.projection import FlowTiming, Forecast, Physics
from damcbr.dam.record import Record
from damcbr.dam.studies.advised import Advised, advised_release
from damcbr.dam.studies.plans import ReleaseKind, Schedule
from damcbr.notices import Code, Notice
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, OUTFLOW, SPILL, STORAGE

_SETTINGS, _FLOWS = [GATES.name, GATES.peak, GATE_OPENING.name], [OUTFLOW.name, SPILL.name]


def until(record: Record, row: int) -> Record:
    """With nothing that came after this row's reading, nor a forecast issued after its day began."""
    day, readings = record.days.index[row], record.readings
    known = replace(
        readings,
        days=record.days.iloc[: row + 1],
        findings=tuple(finding for finding in readings.findings if finding.day <= day.date()),
        forecasts=readings.forecasts[readings.forecasts.issued <= day],
    )
    return replace(record, readings=known)


@dataclass(frozen=True, eq=False)
class Followed:
    schedule: Schedule
    notices: list[Notice]
    alarm: np.ndarray  # on each morning


@dataclass(frozen=True, eq=False)
class Mornings:
    """The mornings from the row `first` on. `record` has their rain and inflow; a plan gives the rest."""

    record: Record
    first: int
    physics: Physics
    route: Callable[[Schedule], tuple[np.ndarray, np.ndarray]]  # to each day's last level and mean outflow
    other_outflow: np.ndarray  # on each day
    now: Advised | None = None  # for the first day, if the plan starts after its morning
    forecast: Callable[[int], Forecast] | None = None  # by the days gone; else the record's own forecasts count

    def follow(self, held: Schedule, progress: Progress | None = None) -> Followed:
        """Where the advice names no release, the last one goes on; at first, the one `held`."""
        plan, unguided, silent = replace(held, values=held.values.copy()), [], []
        alarm = np.zeros(len(plan.values), bool)
        for ahead in range(len(plan.values)):
            if progress:
                progress(ahead / len(plan.values))
            day, forecast = self.record.day_at(self.first + ahead), self.forecast(ahead) if self.forecast else None
            advised = self.now if self.now and not ahead else advised_release(self.known(ahead, plan), forecast)
            alarm[ahead] = advised.alarm
            if np.isnan(release := getattr(advised, plan.kind)):
                silent.append(day)
                continue
            plan.values[ahead:] = release
            if advised.status == NO_PRECEDENT:
                unguided.append(day)
        lists = {Code.UNGUIDED_DAYS: unguided, Code.NO_ADVICE_DAYS: silent}
        notices = [Notice(code, count=len(days), first=days[0]) for code, days in lists.items() if days]
        return Followed(plan, notices, alarm)

    def known(self, ahead: int, plan: Schedule) -> Record:
        """The record on a morning, before its decision, had the plan been followed so far."""
        morning = until(self.record, self.first + ahead)
        days, recorded = morning.days.copy(), morning.days.iloc[: self.first + 1].notna().any()
        level, outflow = (values[:ahead] for values in self.route(plan))
        spill = (outflow - self.other_outflow[:ahead]).clip(min=0)
        is_spot = self.physics.timing.flows == FlowTiming.SPOT
        readings, decisions = days.index[self.first + 1 :], days.index[self.first : -1]

        def put(rows: pd.Index, name: str, values: np.ndarray) -> None:
            days.loc[rows, name] = values if recorded[name] else np.nan

        put(readings, LEVEL.name, level)
        put(readings, LEVEL.peak, level)
        put(readings, STORAGE.name, self._storage(level, days))
        for name in (GATES.name, GATES.peak):
            put(decisions, name, plan.in_terms_of(ReleaseKind.GATES)[:ahead])
        put(decisions, GATE_OPENING.name, self._opening(level, spill))
        for name, flow in zip(_FLOWS, (outflow, spill), strict=True):
            put(decisions if is_spot else readings, name, flow)
        days.loc[days.index[-1], _SETTINGS + _FLOWS * is_spot] = np.nan
        return replace(morning.with_days(days), like=self.record)

    def _storage(self, level: np.ndarray, days: pd.DataFrame) -> np.ndarray:
        """Counted from the first morning's, as the pool's curve need not start at the bottom."""
        pool, start = self.physics.balanced_pool(), days.iloc[self.first]
        return start.storage + pool.storage(level) - pool.storage(start.level)

    def _opening(self, level: np.ndarray, spill: np.ndarray) -> np.ndarray:
        if (spillway := self.physics.opening_spillway) is None:
            return np.full(len(level), np.nan)
        opening = np.array([spillway.setting(*pair) for pair in zip(level, spill, strict=True)], float)
        return np.where(np.isfinite(opening), opening, np.nan)
