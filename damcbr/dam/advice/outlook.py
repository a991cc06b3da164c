"""The futures that follow a state, and the levels that they would bring under a release."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.history.history import DAY, MOMENT
from damcbr.dam.history.physics import Physics
from damcbr.dam.history.state import State
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.futures import HIGH, LOW, MEMBERS, MIDDLE, SCORES, Futures, quantile
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.reservoir.routing import route
from damcbr.dam.water import Period, catchment_of

OUTLOOK_DAYS = 5
_UNSEEN = 0.003 / DAY  # m an hour; the standard error of what evaporates, seeps or is lost in the gauge's noise


@dataclass(frozen=True, eq=False)
class Outlook:
    """Members are equally likely, and their arrays are (…, member, lead). The other results are (…, lead)."""

    edges: np.ndarray  # the end of each lead's interval, in hours from now
    levels: np.ndarray  # m, at each edge
    inflows: np.ndarray  # m³/s, the interval's mean; NaN where the water cannot be balanced
    outflows: np.ndarray

    def __getitem__(self, rows: int | np.ndarray) -> "Outlook":
        return Outlook(self.edges, self.levels[rows], self.inflows[rows], self.outflows[rows])

    @property
    def level(self) -> np.ndarray:
        return self._level_band[1]

    @property
    def low(self) -> np.ndarray:
        """Four outcomes in five lie between `low` and `high`."""
        return self._level_band[0]

    @property
    def high(self) -> np.ndarray:
        return self._level_band[2]

    @property
    def inflow(self) -> np.ndarray:
        return self._inflow_band[1]

    @property
    def inflow_low(self) -> np.ndarray:
        return self._inflow_band[0]

    @property
    def inflow_high(self) -> np.ndarray:
        return self._inflow_band[2]

    @property
    def outflow(self) -> np.ndarray:
        return quantile(self.outflows, MIDDLE)

    @cached_property
    def _level_band(self) -> np.ndarray:
        return quantile(self.levels, (LOW, MIDDLE, HIGH))

    @cached_property
    def _inflow_band(self) -> np.ndarray:
        return quantile(self.inflows, (LOW, MIDDLE, HIGH))

    def chance_of_passing(self, level: np.ndarray | float) -> np.ndarray:
        """The share of the members that have been above this level, as (…), by each edge."""
        above = self.levels > np.asarray(level)[..., None, None]
        return np.logical_or.accumulate(above, axis=-1).mean(axis=-2)

    def hours_until(self, level: float, chance: float = 0.5) -> np.ndarray:
        """The first edge by which passing the level has this chance; NaN if there is none."""
        reached = self.chance_of_passing(level) >= chance
        return np.where(reached.any(axis=-1), self.edges[reached.argmax(axis=-1)], np.nan)

    def by_day(self) -> "Outlook":
        """The level at the end of each 24 hours, and their mean flows."""
        ends = np.flatnonzero(np.abs(self.edges - (self.edges / DAY).round() * DAY) < MOMENT)
        hours = np.diff(with_now(self.edges))
        inflows, outflows = (
            np.diff(np.cumsum(flows * hours, axis=-1)[..., ends], prepend=0) / DAY
            for flows in (self.inflows, self.outflows)
        )
        return Outlook(self.edges[ends], self.levels[..., ends], inflows, outflows)

    def up_to(self, top: float) -> "Outlook":
        """The same with no level above this one, at which the dam would overtop."""
        return replace(self, levels=np.minimum(self.levels, top)) if (self.levels > top).any() else self


def futures_of(period: Period, state: State, edges: np.ndarray, forecasts: Forecasts, asked: np.ndarray) -> Futures:
    """The inflows that may follow each row, by the forecasts known at the times `asked`. It needs a balance."""
    balance, base = period.balance, period.fit.base_release
    inflow = np.where(state.inflow == balance.inflow[state.basis], np.nan, state.inflow + base)
    rain = np.where(state.rain == balance.rain[state.basis], np.nan, state.rain)
    futures = period.fit.inflows.members(
        catchment_of(balance, base), state.basis, edges, forecasts, asked, inflow=inflow, rain=rain
    )
    if forecasts.certain and "inflow" in forecasts:
        return futures
    futures = replace(futures, inflow=futures.inflow - base)
    level = otherwise(state.last_level, period.physics.seen[0])[:, None, None]
    unseen = (
        np.fmax(period.physics.balanced_pool().room(level, level + _UNSEEN), period.fit.unrecorded) * SCORES[:, None]
    )
    return replace(
        futures, inflow=np.maximum(otherwise(futures.inflow, 0.0) + unseen, period.physics.least_inflow(level))
    )


def routed(physics: Physics, level: np.ndarray, inflow: np.ndarray, edges: np.ndarray, outflows: np.ndarray) -> Outlook:
    """The outlook from each row's level. `outflows` is (row, lead, level): what leaves at each of `physics.levels`.

    Either of its first two axes may have one value for all. Nothing is released from under the pool's bottom.
    """
    pool, levels = physics.balanced_pool(), physics.levels
    outflows = np.where(levels <= round(physics.bottom.values["level"], 6), 0.0, outflows)
    storages, released = route(pool.storage(levels), outflows, pool.storage(level), inflow, np.diff(with_now(edges)))
    return Outlook(edges, pool.level(storages), inflow, released)


def held_outlook(period: Period, state: State, futures: Futures) -> Outlook:
    """The outlook if the lifts that are there now are kept, or at a dam with no gates the outflow."""
    physics = period.physics
    outflows = physics.outlets.held(state.now, state.reckoned_level, physics.levels)
    return routed(physics, state.reckoned_level, futures.inflow, futures.edges, outflows[:, None])


def unbalanced_outlook(
    period: Period,
    state: State,
    edges: np.ndarray,
    forecasts: Forecasts,
    asked: np.ndarray,
    gates: np.ndarray | None = None,
) -> Outlook:
    """The outlook of a dam whose balance is unknown, if it holds its release.

    A backtest gives the `gates` that were really open, as (row, day).
    """
    model, days = period.fit.rises, DAY * np.arange(1, np.ceil(edges[-1] / DAY) + 1)
    told = forecasts.expected("rain", period.balance.history.hours[state.basis], asked, days, MEMBERS)
    rain = model.rain(told, certain=forecasts.certain)
    gates = state.now.gates[:, None] if gates is None else gates
    levels = state.reckoned_level[:, None, None] + model.rises(state.sure_pace, state.rain, rain, gates, edges)
    return Outlook(edges, levels, np.full(levels.shape, np.nan), np.full(levels.shape, np.nan))
