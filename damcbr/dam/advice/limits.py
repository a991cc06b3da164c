"""The outlets and the dam's rules as hard limits in m³/s, and a chosen flow as a number of gates."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.advice.outlook import OUTLOOK_DAYS
from damcbr.dam.arrays import otherwise, widened
from damcbr.dam.control.problem import Ahead, Limits, Waits
from damcbr.dam.history.history import DAY
from damcbr.dam.history.physics import Physics
from damcbr.dam.reservoir.lifting import working_order
from damcbr.dam.reservoir.outlets import Release
from damcbr.dam.rules import GATE_RULES, Bound, allowed_range, gates_by_level, overruled, ramps, usable_counts
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code

_FURTHER_GATES = 8  # times the most that were ever open: those that are weighed where the count is unknown
_CLEARLY_MORE = 1.05
_RAMPS = (Code.RULE_FALL, Code.RULE_RISE)


@dataclass(frozen=True, eq=False)
class OutletWorks:
    """One dam's outlet works at some moments. `release` is what its outlets are set to, at each row's `level`."""

    physics: Physics
    settings: DamSettings
    release: Release
    level: np.ndarray
    most_ever: np.ndarray  # gates open at once, so far

    @property
    def in_service(self) -> np.ndarray:
        """For each row, the gates that can be opened; infinite where their number has not been entered."""
        return np.full(len(self.level), self.settings.gates_in_service if self.settings.gate_count else np.inf)

    @property
    def nameable(self) -> np.ndarray:
        """For each row, the most gates that an advice may name."""
        known = np.fmax(np.fmax(self.most_ever, self.release.gates), max(self.settings.settings_in_use, default=1))
        return self.in_service if self.settings.gate_count else known

    def through(self, gates: np.ndarray) -> np.ndarray:
        """Each row's outflow with so many gates open. Those that are open now pass just what they do."""
        outflow = self.physics.outlets.through(self.release, self.level[:, None], gates.reshape(len(self.level), -1))
        outflow = np.where(
            gates.reshape(outflow.shape) == self.release.gates[:, None], self.release.outflow[:, None], outflow
        )
        return outflow.reshape(gates.shape)

    def narrowest(self, level: np.ndarray, gates: np.ndarray) -> np.ndarray:
        """The least outflow that keeps a rule for so many gates, broadcast as (row, …).

        Such a rule counts gates, so it must not hold them at a flood's lifts: one step will do, or else the usual lift.
        """
        outlets, release, step = self.physics.outlets, self.release, self.settings.opening_step
        if step and outlets.by_opening:
            return release.other[:, None] + outlets.rated(level, gates, gates * step)
        as_usual = replace(release, share=np.full(len(release.share), np.nan))
        return np.fmin(outlets.through(release, level, gates), outlets.through(as_usual, level, gates))

    def least_of(self, bound: Bound) -> np.ndarray:
        """For each row, the least outflow that keeps a floor in gates; NaN where it sets none."""
        gates = np.minimum(bound.release, self.in_service)
        least = self.through(gates)
        if bound.rule.code in GATE_RULES:
            least = np.fmin(least, self.narrowest(self.level[:, None], gates[:, None])[:, 0])
        return np.where(gates > 0, least, np.nan)

    def widest(self, gates: np.ndarray) -> np.ndarray:
        """The most that each row's outlets can pass with so many gates open. They can pass what they now do."""
        outlets = self.physics.outlets
        if not outlets.has_gates:
            return np.full(len(gates), outlets.capacity)
        most = outlets.widest(self.release, self.level[:, None], gates[:, None])[:, 0]
        return np.fmax(
            most, np.where(gates >= self.release.gates, np.minimum(self.release.outflow, outlets.capacity), 0)
        )

    def widest_curve(self) -> np.ndarray:
        """The most that the outlets can pass at each of the physics' levels, as (row, level)."""
        outlets, levels = self.physics.outlets, self.physics.levels
        if not outlets.has_gates:
            return np.full((len(self.level), len(levels)), outlets.capacity)
        most, rated = (
            outlets.widest(self.release, at, self.in_service[:, None]) for at in (levels, self.level[:, None])
        )
        # They can pass what they now do, even beyond their rating, but less as the head falls.
        here = self.widest(self.in_service)[:, None]
        beyond = np.subtract(here, rated, out=np.zeros(here.shape), where=here > rated)
        return np.where(levels > outlets.crest, np.fmax(most, np.minimum(most + beyond, here)), most)

    def limits(
        self,
        bounds: list[Bound],
        lowest: np.ndarray,
        hours: np.ndarray,
        waits: Waits = (),
        in_whole_gates: bool = False,
    ) -> Limits:
        """Every hard limit, for moments in hours since 1970 at which these bounds hold on the release."""
        physics, settings, count = self.physics, self.settings, len(hours)
        least, most = allowed_range([each for each in bounds if each.rule.code in _RAMPS], count)
        ahead = Ahead(
            hours=hours,
            procedure=settings.procedure,
            rise=settings.largest_rise or np.inf,
            fall=settings.largest_fall or np.inf,
            drawdown=(settings.largest_drawdown or np.inf) / DAY,
            first_least=least,
            first_most=most,
            other=self.release.other if physics.outlets.has_gates else 0.0,
            by_day=self._most_by_day(bounds),
            waits=waits,
        )
        storages = physics.balanced_pool().storage(physics.levels)
        choices = self.choices(bounds) if in_whole_gates else None
        return Limits(physics.levels, storages, *self._curves(), lowest, *self.range_now(bounds), choices, ahead)

    def limits_of_plan(self, now: np.ndarray, lowest: float, hours: float, step: float) -> Limits:
        """For a study's plan in steps of so many hours, which follows the outflow of `now`."""
        return self.limits(list(ramps(self.settings, now, now, now, step)), np.array([lowest]), np.array([hours]))

    def range_now(self, bounds: list[Bound]) -> tuple[np.ndarray, np.ndarray]:
        """Each row's least and most outflow. A floor wins over a ceiling, as far as the outlets allow."""
        count = len(self.level)
        most_gates = allowed_range([each for each in bounds if each.in_gates], count)[1]
        least_now, most_now = allowed_range([each for each in bounds if not each.in_gates], count)
        if self.physics.outlets.has_gates:
            turbines = np.minimum(self.through(np.zeros(count)), most_now)
            floors = (self.least_of(each) for each in bounds if each.in_gates and each.is_floor)
            least_now = np.fmax.reduce([least_now, turbines, *floors])
        least_now = np.minimum(least_now, self.widest(self.in_service))
        return least_now, np.minimum(most_now, self.widest(np.minimum(most_gates, self.in_service)))

    def choices(self, bounds: list[Bound]) -> np.ndarray:
        """The outflows in whole gates, as (row, choice) in rising order. With all shut, a ceiling cuts the turbines."""
        counts, most = self.counts(), allowed_range([each for each in bounds if not each.in_gates], len(self.level))[1]
        flows = np.maximum.accumulate(self.through(counts), axis=1)
        return np.where(counts > 0, flows, np.minimum(flows, most[:, None]))

    def lifts_now(self) -> np.ndarray:
        """At the first moment, the lift of each gate that the dam is known to have; NaN where it was not read."""
        count = self.settings.gate_count or max([int(np.nan_to_num(self.nameable[0])), *self.settings.gate_order])
        return widened(self.release.lifts[:1], max(count, self.release.lifts.shape[1]))[0]

    def order(self, lifts: np.ndarray) -> np.ndarray:
        """The places of the gates that work, in the order in which they are raised from these lifts."""
        return working_order(len(lifts), self.settings.gate_order, self.settings.failed_gates, lifts)

    def set_to(self, gates: float, outflow: float, lifts: np.ndarray | None = None) -> Release:
        """The release of one moment that passes this outflow through so many gates.

        Unless their `lifts` are given, the open gates stay so, further ones open in the dam's order, and all are level.
        """
        now, outlets, level = self.release, self.physics.outlets, self.level[0]
        if lifts is None:
            lifts = self.lifts_now()
            has_failed = (lifts[np.array(self.settings.failed_gates, int) - 1] > 0).any()
            if gates == now.gates[0] and (outflow == now.outflow[0] or np.isnan(outflow)) and not has_failed:
                return now
            order = self.order(lifts)
            lift = self.lift_for(int(gates), outflow) if outlets.has_gates and gates <= len(order) else np.nan
            lifts = np.full(len(lifts), 0 * lift)
            if np.isfinite(lift):
                lifts[order[: int(gates)]] = lift
        return outlets.set_to(now, level, gates, outflow, lifts)

    def lift_for(self, gates: int, outflow: float) -> float:
        """The lift in m at which so many level gates pass this outflow, at one moment. NaN if that is unknown."""
        now, outlets, level = self.release, self.physics.outlets, self.level[0]
        return outlets.lift_for(level, max(outflow - now.other[0], 0) / outlets.as_seen(now, level, outflow), gates)

    def counts(self) -> np.ndarray:
        """The numbers of gates that each row can choose from, as (row, choice) in rising order."""
        usable = usable_counts(self.settings)
        if self.settings.gate_count:
            counts = np.append(usable, self.settings.gates_in_service) + np.zeros((len(self.level), 1))
        else:
            further = np.arange(usable[-1] + 1, _FURTHER_GATES * self.nameable.max() + 1)
            counts = np.minimum(np.append(usable, further), _FURTHER_GATES * self.nameable[:, None])
            counts = counts[:, : int((np.diff(counts) > 0).sum(axis=1).max()) + 1]
        return np.sort(np.column_stack([counts, otherwise(self.release.gates, 0.0).clip(max=self.in_service)]), axis=1)

    def gates_for(self, outflow: np.ndarray, bounds: list[Bound]) -> np.ndarray:
        """The gates through which each row passes this outflow. None shuts for more flow, and none opens for less."""
        release, now = self.release, otherwise(self.release.gates, 0.0)
        counts = self.counts()
        passes = self.through(counts) * np.where(self.physics.outlets.are_whole(release), 1, _CLEARLY_MORE)[:, None]
        is_enough = (passes >= outflow[:, None] * (1 - 1e-9)) & ((counts > 0) | (outflow <= release.other)[:, None])
        gates = np.where(is_enough, counts, np.inf).min(axis=1)
        gates = np.where(np.isnan(passes[:, -1]), np.where(outflow > release.other, np.maximum(now, 1), 0), gates)
        gates = np.select(
            [outflow > release.outflow, outflow < release.outflow, outflow == release.outflow],
            [np.maximum(gates, now), np.fmin(gates, release.gates), otherwise(release.gates, gates)],
            gates,
        )
        gates, rules = np.minimum(gates, self.nameable), [each for each in bounds if each.in_gates]
        fewest, most = allowed_range(rules, len(gates))
        can_pass = self.widest(np.minimum(most, self.in_service)) >= outflow
        within_rules = overruled(gates, rules, self.settings)[0]
        return np.where((gates <= most) | can_pass, within_rules, np.maximum(gates, np.minimum(fewest, gates)))

    def _most_by_day(self, bounds: list[Bound]) -> np.ndarray:
        """The most that the largest step in gates lets out on each coming day, as (row, day)."""
        settings, count = self.settings, len(self.level)
        today = allowed_range([each for each in bounds if each.rule.code is Code.RULE_STEP_UP], count)[1]
        if not (settings.largest_step and self.physics.outlets.has_gates):
            return np.full((count, 1), np.inf)
        gates = today[:, None] + settings.largest_step * np.arange(OUTLOOK_DAYS)
        top = np.fmax(self.level, settings.danger_level or np.nan)
        return np.fmax(self.physics.outlets.widest(self.release, top[:, None], gates), self.widest(today)[:, None])

    def _curves(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most release at each level, as (row, level)."""
        outlets, levels, count = self.physics.outlets, self.physics.levels, len(self.level)
        least, most = np.zeros((count, len(levels))), np.full((count, len(levels)), outlets.capacity)
        if outlets.has_gates:
            by_level = allowed_range(gates_by_level(self.settings, levels, levels), len(levels))
            fewest, most_gates = np.minimum(by_level, self.in_service[0])
            least = otherwise(self.narrowest(levels, fewest[None]), self.release.other[:, None])
            most = np.maximum(outlets.widest(self.release, levels, most_gates[None]), least)
        has_water = levels > round(self.physics.bottom.values["level"], 6)
        return np.where(has_water, least, 0.0), np.where(has_water, most, 0.0)
