"""The dam's physics, each part entered or learned from the record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import earlier, known, latest, otherwise
from damcbr.dam.history.history import History
from damcbr.dam.history.pool_fit import fit_pool
from damcbr.dam.history.timing import Timing, between_readings, judge_timing
from damcbr.dam.reservoir.evidence import Origin
from damcbr.dam.reservoir.hydraulics import FlowTiming, Hydraulics
from damcbr.dam.reservoir.outlets import Outlets, are_worked_whole
from damcbr.dam.reservoir.pool import Pool
from damcbr.dam.reservoir.rating_fit import Spills, fit_ratings
from damcbr.dam.reservoir.ratings import LIP
from damcbr.errors import InputError
from damcbr.notices import Code, Notice

_FEWEST_FLOWS = 3
_LATELY = 120  # readings
_FEWEST_UNDER_CREST = 3
_SPARE_CAPACITY = 1.05
_UNKNOWN_DEPTH = 10.0  # m; deep enough that a short record does not hinder a drawdown
_MARGIN, _POINTS = 15.0, 96  # the curves are drawn up at so many levels, up to so many m beyond the record
_EVAPORATION = 0.01 / 24  # m an hour, at most


@dataclass(frozen=True, eq=False)
class Physics:
    """A part is None where neither the settings nor the record can tell it."""

    pool: Pool | None
    outlets: Outlets
    timing: Timing
    seen: tuple[float, float]  # the lowest and the highest level on record
    bottom: Notice  # the `level` at which a release stops, and why there
    has_outflow: bool  # if not, the inflow is net of turbines and irrigation, and an outflow is the spill alone
    balanced: bool  # the pool and the releases are known, so another release can be worked out
    contradictions: tuple[Notice, ...]

    @property
    def gates_effect_known(self) -> bool:
        return self.balanced and self.outlets.can_plan_gates

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What an operator should know before trusting a level that this physics gives."""
        if not self.balanced:
            return (*self.contradictions, self.request)
        if self.pool and self.pool.source == Origin.SPILL_STEPS:
            return (*self.contradictions, Notice(Code.POOL_ROUGH, area=float(self.pool.area(0))))
        return self.contradictions

    @property
    def request(self) -> Notice:
        """The notice that asks for what a plan still lacks."""
        if not self.outlets.has_gates:
            return Notice(Code.FEW_OUTFLOWS if self.pool else Code.POOL_UNKNOWN)
        if self.pool:
            return Notice(Code.GATE_FLOW_UNKNOWN)
        return Notice(Code.POOL_AREA_UNKNOWN if self.outlets.by_gates else Code.GATES_EFFECT_UNKNOWN)

    @cached_property
    def levels(self) -> np.ndarray:
        """The rising levels, in m, between which the pool's and the outlets' curves may be drawn straight."""
        ratings = (each for each in (self.outlets.by_gates, self.outlets.by_opening) if each)
        bottom, (lowest, highest) = self.bottom.values["level"], self.seen
        even = np.linspace(lowest - _MARGIN / 3, highest + _MARGIN, _POINTS)
        corners = [self.balanced_pool().levels, [bottom, bottom + LIP], *(each.bends for each in ratings)]
        return np.unique(np.concatenate([even, *corners]).round(6))

    def least_inflow(self, level: np.ndarray) -> np.ndarray:
        """The most that the pool can lose unseen at these levels, as a negative inflow in m³/s."""
        if not self.has_outflow:
            return np.full(level.shape, -np.inf)
        return self.balanced_pool().room(level, level - _EVAPORATION)

    def balanced_pool(self) -> Pool:
        if not self.balanced or self.pool is None:
            raise self.unknown_effect("a release")
        return self.pool

    def unknown_effect(self, cause: str) -> InputError:
        lacking = []
        if self.outlets.has_gates and self.outlets.by_gates is None:
            lacking.append("gate_discharge (m³/s through one open gate)")
        if self.pool is None:
            lacking.append("pool_area (km²)")
        cure = (
            f"Enter {' and '.join(lacking)} in the dam's settings"
            if lacking
            else "It has too few outflows: give the outflow with each reading"
        )
        return InputError(
            f"The record cannot show what {cause} does to the level, so only holding the release can be worked out. "
            f"{cure}."
        )


def fit_physics(past: History, entered: Hydraulics, first_level: float, *, has_gates: bool, is_timed: bool) -> Physics:
    """The physics that a record shows, whose slips are blank. While it has no level, `first_level` stands in."""
    timing = judge_timing(past, entered.flow_timing)
    spills = _spills(past, timing)
    pool = fit_pool(past, entered, timing, spills.spill)
    levels = known(past.level) if np.isfinite(past.level).any() else np.array([first_level])
    by_gates, by_opening = fit_ratings(spills, entered, float(np.ptp(np.quantile(levels, [0.01, 0.99]))))
    whole = are_worked_whole(by_gates, by_opening, is_timed=is_timed) and not (entered.opening_step and by_opening)
    outlets = Outlets(has_gates, by_gates, by_opening, entered.outlet_capacity or np.inf, entered.gate_height, whole)

    has_outflow = _is_kept(past.outflow, past.level)
    has_releases = has_outflow or _is_kept(spills.spill, past.level) or (has_gates and bool(by_gates or by_opening))
    bottom = _bottom(pool, float(levels.min()), None if has_outflow else entered.crest_level)
    seen = float(levels.min()), float(levels.max())
    physics = Physics(pool, outlets, timing, seen, bottom, has_outflow, pool is not None and has_releases, ())
    return replace(physics, contradictions=tuple(_contradictions(physics, past, spills, entered)))


def flows_follow_gates(history: History, timing: Timing) -> np.ndarray:
    """For each row, whether its flows went through its own gates, and not through those of the row before."""
    return history.is_timed | (timing.flows == FlowTiming.SPOT)


def _spills(past: History, timing: Timing) -> Spills:
    """Each row's spill. Where none is recorded, it is the outflow beyond that when the gates were last shut."""
    is_own = flows_follow_gates(past, timing)
    gates, opening = (np.where(is_own, values, earlier(values)) for values in (past.gates, past.gate_opening))
    setting = otherwise(gates, opening)
    beyond = np.maximum(past.outflow - latest(np.where(setting == 0, past.outflow, np.nan)), 0)
    spill = otherwise(past.spill, np.where(np.isnan(setting), np.nan, beyond))
    return Spills(np.where(is_own, past.level, between_readings(past.level, 0.5)), gates, opening, spill)


def _is_kept(flow: np.ndarray, level: np.ndarray) -> bool:
    """Whether the dam records this flow as a rule. One that is typed now and then cannot close the balance."""
    lately = flow[np.isfinite(level)][-_LATELY:]
    return len(known(lately)) >= max(len(lately) / 3, _FEWEST_FLOWS)


def _bottom(pool: Pool | None, lowest: float, crest: float | None) -> Notice:
    """`crest` is given where every release is a spill."""
    if crest is not None:
        return Notice(Code.SPILL_STOPS_AT_CREST, level=crest)
    if pool and pool.absolute:  # a table may leave out the dead storage, into which the level has been
        return Notice(Code.POOL_EMPTY, level=min(float(pool.level(0)), lowest))
    return Notice(Code.BOTTOM_ASSUMED, level=lowest - _UNKNOWN_DEPTH)


def _contradictions(physics: Physics, past: History, spills: Spills, entered: Hydraulics) -> Iterator[Notice]:
    pool, outlets = physics.pool, physics.outlets
    if pool and pool.source.is_entered and pool.evidence.contradicts:
        yield Notice(Code.POOL_CONTRADICTED, ratio=pool.evidence.ratio)
    for rating in (outlets.by_gates, outlets.by_opening):
        if rating and rating.source.is_entered and rating.evidence.contradicts:
            are_part_open = rating is outlets.by_gates and not outlets.whole_gates and outlets.usual_share < 1
            if not are_part_open:
                yield Notice(Code.SPILLWAY_CONTRADICTED, ratio=rating.evidence.ratio)
    if (crest := entered.crest_level) is not None:
        under = len(np.unique(past.hours[(spills.level < crest) & (spills.spill > 0)] // 24))
        if under >= _FEWEST_UNDER_CREST:
            yield Notice(Code.CREST_CONTRADICTED, crest=crest, days=under)
    outflow = otherwise(past.outflow, spills.spill)
    if (outflow > _SPARE_CAPACITY * outlets.capacity).any():
        yield Notice(Code.CAPACITY_CONTRADICTED, capacity=outlets.capacity, largest=float(np.nanmax(outflow)))
    if physics.timing.judged not in (None, physics.timing.flows):
        yield Notice(Code.TIMING_CONTRADICTED)
