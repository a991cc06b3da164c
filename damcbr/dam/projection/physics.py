"""The dam's physics, each part entered or learned from the record."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import earlier, known, latest, otherwise
from damcbr.dam.projection.bottom import Bottom
from damcbr.dam.projection.evidence import Source
from damcbr.dam.projection.hydraulics import FlowTiming, Hydraulics
from damcbr.dam.projection.pool import Pool, fit_pool
from damcbr.dam.projection.series import Series, between_readings
from damcbr.dam.projection.spillway import Spillway, fit_spillway
from damcbr.dam.projection.timing import Timing, judge_timing
from damcbr.errors import InputError
from damcbr.notices import Code, Notice

FEWEST_FLOWS = 7
_LATELY = 120  # days with a level
_FEWEST_UNDER_CREST = 3
_SPARE_CAPACITY = 1.05


@dataclass(frozen=True, eq=False)
class Physics:
    """A part is None where neither the settings nor the record can tell it."""

    pool: Pool | None
    spillway: Spillway | None  # against the number of gates
    opening_spillway: Spillway | None  # against their summed opening
    timing: Timing
    capacity: float  # m³/s; infinite unless entered
    bottom: Bottom
    has_outflow: bool  # if not, the inflow is net of turbines and irrigation, and an outflow is the spill alone
    balanced: bool  # the pool and the releases are known, so another release can be worked out
    contradictions: tuple[Notice, ...]

    @property
    def gates_effect_known(self) -> bool:
        return self.balanced and self.spillway is not None

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What an operator should know before trusting a level that this physics gives."""
        if not self.balanced:
            return (*self.contradictions, self.request)
        if self.pool and self.pool.source == Source.SPILL_STEPS:
            return (*self.contradictions, Notice(Code.POOL_ROUGH, area=float(self.pool.area(0))))
        return self.contradictions

    @property
    def request(self) -> Notice:
        """Asks for what a plan in gates still lacks."""
        if self.pool is None:
            return Notice(Code.GATES_EFFECT_UNKNOWN if self.spillway is None else Code.POOL_AREA_UNKNOWN)
        return Notice(Code.GATE_FLOW_UNKNOWN)

    def unknown_effect(self, cause: str) -> InputError:
        parts = {"gate_discharge (m³/s through one open gate)": self.spillway, "pool_area (km²)": self.pool}
        lacking = " and ".join(name for name, part in parts.items() if part is None)
        return InputError(
            f"The record cannot show what {cause} does to the level, so only holding the gates can be worked out. "
            f"Enter {lacking} in the dam's settings."
        )

    def water_held(self, start: float, level: np.ndarray) -> np.ndarray:
        """The most that a plan from `start` could let go at these levels, in days of 1 m³/s."""
        return self.balanced_pool().room(self.bottom.level(start), level)

    def balanced_pool(self) -> Pool:
        if not self.balanced or self.pool is None:
            raise self.unknown_effect("a release")
        return self.pool

    def spillway_for(self, plan: str) -> Spillway:
        """For a plan in "gates" or in "opening"."""
        spillway = self.spillway if plan == "gates" else self.opening_spillway
        if spillway is None and plan == "opening" and self.gates_effect_known:
            raise InputError("The flow through an opening is not known. Give the plan in gates, or an opening table.")
        if spillway is None or not self.balanced:
            raise self.unknown_effect("a gate")
        return spillway


def fit_physics(past: Series, hydraulics: Hydraulics) -> Physics:
    timing = judge_timing(past, hydraulics.flow_timing)
    spill = recorded_spill(past, timing)
    pool = fit_pool(past, hydraulics, timing, spill)

    gates, opening = settings_beside_flows(past, timing)
    level = past.level if timing.flows == FlowTiming.SPOT else between_readings(past.level, 0.5)
    crest = hydraulics.crest_level
    spillway = fit_spillway(level, gates, spill, hydraulics.spillway_table, hydraulics.gate_discharge, crest)
    by_opening = fit_spillway(level, opening, spill, hydraulics.opening_table, None, crest)

    has_outflow = _is_kept(past.outflow, past.level)
    has_releases = has_outflow or _is_kept(spill, past.level) or spillway is not None or by_opening is not None
    contradictions = (
        *_contradicted_curves(pool, spillway, by_opening),
        *_contradicted_limits(level, spill, otherwise(past.outflow, spill), hydraulics),
        *([Notice(Code.TIMING_CONTRADICTED)] if timing.judged not in (None, timing.flows) else []),
    )
    capacity = hydraulics.outlet_capacity or np.inf
    balanced = pool is not None and has_releases
    bottom = Bottom.of(pool, past.level, None if has_outflow else crest)
    return Physics(pool, spillway, by_opening, timing, capacity, bottom, has_outflow, balanced, contradictions)


def settings_beside_flows(series: Series, timing: Timing) -> tuple[np.ndarray, np.ndarray]:
    """The gates and the opening that each row's spill went through."""
    if timing.flows == FlowTiming.SPOT:
        return series.gates, series.gate_opening
    return earlier(series.gates), earlier(series.gate_opening)


def recorded_spill(series: Series, timing: Timing) -> np.ndarray:
    """The spill column; else the outflow beyond what it was when the gates were last shut."""
    setting = otherwise(*settings_beside_flows(series, timing))
    with_gates_shut = latest(np.where(setting == 0, series.outflow, np.nan))
    beyond = np.where(np.isnan(setting), np.nan, np.maximum(series.outflow - with_gates_shut, 0))
    return otherwise(series.spill, beyond)


def _is_kept(flow: np.ndarray, level: np.ndarray) -> bool:
    """Whether the dam records this flow as a rule. One that is typed now and then cannot close the balance."""
    lately = flow[np.isfinite(level)][-_LATELY:]
    return len(known(lately)) >= max(len(lately) / 3, FEWEST_FLOWS)


def _contradicted_curves(pool: Pool | None, *spillways: Spillway | None) -> Iterator[Notice]:
    entered = (Source.TABLE, Source.VALUE)
    if pool and pool.source in entered and pool.evidence.contradicts:
        yield Notice(Code.POOL_CONTRADICTED, ratio=pool.evidence.ratio)
    for spillway in spillways:
        if spillway and spillway.source in entered and spillway.evidence.contradicts:
            yield Notice(Code.SPILLWAY_CONTRADICTED, ratio=spillway.evidence.ratio)


def _contradicted_limits(
    level: np.ndarray, spill: np.ndarray, outflow: np.ndarray, hydraulics: Hydraulics
) -> Iterator[Notice]:
    if (crest := hydraulics.crest_level) is not None:
        under = int(((level < crest) & (spill > 0)).sum())
        if under >= _FEWEST_UNDER_CREST:
            yield Notice(Code.CREST_CONTRADICTED, crest=crest, days=under)
    if (capacity := hydraulics.outlet_capacity) and (outflow > _SPARE_CAPACITY * capacity).any():
        yield Notice(Code.CAPACITY_CONTRADICTED, capacity=capacity, largest=float(np.nanmax(outflow)))
