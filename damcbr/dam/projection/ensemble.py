"""The inflows that may follow some readings, and the levels that they would bring under a plan."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.arrays import otherwise
from damcbr.dam.projection.bottom import stopped_at
from damcbr.dam.projection.hydraulics import HM3_A_DAY
from damcbr.dam.projection.physics import Physics
from damcbr.dam.projection.releases import Release
from damcbr.dam.projection.routing import through_spillway
from damcbr.errors import InputError

BAND = (0.1, 0.9)
FIRST_HOURS = np.array([0.5, 2, 4, 8, 14]) / 24  # in days


@dataclass(frozen=True, eq=False)
class Outlook:
    """Members are equally likely, and their arrays are (…, member, day). The other results are (…, day)."""

    levels: np.ndarray  # m, at the end of each day
    inflows: np.ndarray  # m³/s, the day's mean; NaN where the water cannot be balanced
    outflows: np.ndarray
    crests: np.ndarray | float = -np.inf  # (…, member): the level that it rises to within the first day, where known

    @property
    def level(self) -> np.ndarray:
        return quantile(self.levels, 0.5)

    @property
    def low(self) -> np.ndarray:
        """Four outcomes in five lie between `low` and `high`."""
        return quantile(self.levels, BAND[0])

    @property
    def high(self) -> np.ndarray:
        return quantile(self.levels, BAND[1])

    @property
    def inflow(self) -> np.ndarray:
        return quantile(self.inflows, 0.5)

    @property
    def inflow_low(self) -> np.ndarray:
        return quantile(self.inflows, BAND[0])

    @property
    def inflow_high(self) -> np.ndarray:
        return quantile(self.inflows, BAND[1])

    @property
    def outflow(self) -> np.ndarray:
        return quantile(self.outflows, 0.5)

    def chance_of_passing(self, level: np.ndarray | float) -> np.ndarray:
        """The share of the members that have been above this level, as (…), by the end of each day."""
        level = np.asarray(level)[..., None]
        above = self.levels > level[..., None]
        above[..., 0] |= self.crests > level
        return np.logical_or.accumulate(above, axis=-1).mean(axis=-2)

    def days_until(self, level: float, chance: float = 0.5) -> np.ndarray:
        """The first day, counted from 1, by which passing the level has this chance; NaN if there is none."""
        reached = self.chance_of_passing(level) >= chance
        return np.where(reached.any(axis=-1), reached.argmax(axis=-1) + 1, np.nan)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """For a batch of rows that share their physics."""

    places: np.ndarray  # of these rows among those that were asked for
    physics: Physics
    level: np.ndarray  # (row), m
    inflow_now: np.ndarray  # (row), m³/s: the record's, else the balance's
    present_inflow: np.ndarray  # (row), m³/s: that of the last hours; NaN with one reading a day
    release: Release  # what holding goes on with
    precedents: np.ndarray  # (row, member): each member's row in the record, or -1 where the record is too short
    rain: np.ndarray  # (row, member, lead), mm
    gain: np.ndarray  # (row, member, lead): the inflow; without a balance, the rise in m with the gates held

    def __getitem__(self, rows: np.ndarray) -> "Ensemble":
        by_row = (each.name for each in fields(self) if each.name != "physics")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    @property
    def inflow(self) -> np.ndarray:
        """The mean of each day in m³/s, as (row, member, lead); NaN where the water cannot be balanced."""
        return self.gain if self.physics.balanced else np.full(self.gain.shape, np.nan)

    @property
    def first_hours(self) -> np.ndarray | None:
        """The water that has come by each of FIRST_HOURS, as (row, member, hour); None with no present inflow.

        The inflow goes evenly from the present one to whatever gives the member's mean for the day.
        """
        if np.isnan(self.present_inflow).any():
            return None
        present = self.present_inflow[:, None, None]
        return present * FIRST_HOURS + (self.gain[..., :1] - present) * FIRST_HOURS**2

    def room(self, level: ArrayLike) -> np.ndarray:
        """For each row, the storage left under this level, in days of 1 m³/s."""
        return self.physics.balanced_pool().room(self.level, level)

    def outflow_through(self, gates: ArrayLike) -> np.ndarray:
        """The whole outflow at each row's level with these gates open, which broadcast against (…, row)."""
        self.physics.spillway_for("gates")
        return self.release.through(self.physics, self.level, np.asarray(gates, float))[0]

    def route(
        self, *, gates: ArrayLike | None = None, opening: ArrayLike | None = None, outflow: ArrayLike | None = None
    ) -> Outlook:
        """Under one kind of plan, which broadcasts against (…, row, lead). With no plan, the release is held."""
        plans = {"gates": gates, "opening": opening, "outflow": outflow}
        plans = {kind: plan for kind, plan in plans.items() if plan is not None}
        if len(plans) > 1:
            raise InputError(f"The plan gives both {' and '.join(plans)}. Give one of them.")
        if not plans:
            return self._hold()
        ((kind, values),) = plans.items()
        plan = np.asarray(values, float)
        plan = np.broadcast_to(plan, np.broadcast_shapes(plan.shape, self.gain[:, 0].shape))
        if self._can_route(kind):
            return self._outlook(self._storages(kind, plan))
        if kind != "outflow" and (plan == otherwise(getattr(self.release, kind), 0.0)[:, None]).all():
            held, shape = self._hold(), (*plan.shape[:-1], *self.gain.shape[1:])
            return Outlook(*(np.broadcast_to(part, shape) for part in (held.levels, held.inflows, held.outflows)))
        if kind != "outflow":
            self.physics.spillway_for(kind)
        raise self.physics.unknown_effect("a release")

    def _can_route(self, kind: str) -> bool:
        spillways = {"gates": self.physics.spillway, "opening": self.physics.opening_spillway}
        return self.physics.balanced and (kind == "outflow" or spillways[kind] is not None)

    def _hold(self) -> Outlook:
        if not self.physics.balanced:
            return Outlook(self.level[:, None, None] + self.gain.cumsum(axis=-1), self.inflow, self.inflow)
        days = np.ones(self.gain.shape[-1])
        storages = self._storages("outflow", otherwise(self.release.outflow, 0.0)[:, None] * days)
        for kind in ("opening", "gates"):
            setting = getattr(self.release, kind)
            if self._can_route(kind) and (held := np.isfinite(setting)).any():
                storages[held] = self._storages(kind, otherwise(setting, 0.0)[:, None] * days)[held]
        return self._outlook(storages)

    def _storages(self, kind: str, plan: np.ndarray) -> np.ndarray:
        pool, capacity = self.physics.balanced_pool(), self.physics.capacity
        start = pool.storage(self.level)
        if kind == "outflow":
            net_inflow = self.gain - np.minimum(plan, capacity)[..., None, :]
            return start[:, None, None] + HM3_A_DAY * net_inflow.cumsum(axis=-1)
        other = np.minimum(self.release.other_outflow, capacity)
        settings = self.release.usual_gates(plan) if kind == "gates" else plan
        spillway = self.physics.spillway_for(kind)
        return through_spillway(pool, spillway, start, self.gain - other[:, None, None], settings, capacity - other)

    def _outlook(self, storages: np.ndarray) -> Outlook:
        pool = self.physics.balanced_pool()
        storages = stopped_at(self.physics.bottom, pool, self.level[:, None, None], self.gain, storages)
        gained = np.diff(storages - pool.storage(self.level)[:, None, None], axis=-1, prepend=0)
        outflows = np.maximum(self.gain - gained / HM3_A_DAY, 0)
        outlook = Outlook(pool.level(storages), np.broadcast_to(self.gain, storages.shape), outflows)
        if (volumes := self.first_hours) is None:
            return outlook
        # A level that is low enough tomorrow may still pass the danger level tonight.
        stored = HM3_A_DAY * (volumes - outflows[..., :1] * FIRST_HOURS).max(axis=-1)
        crests = pool.level(pool.storage(self.level)[:, None] + stored)
        return replace(outlook, crests=np.where(stored > 0, crests, -np.inf))


def quantile(members: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """The value that a further member stays under with this chance, which may differ by day."""
    ordered, count, days = np.sort(members, axis=-2), members.shape[-2], np.arange(members.shape[-1])
    place = np.clip(share * (count + 1) - 1, 0, count - 1)
    below = np.minimum(place.astype(int), count - 2)
    part = place - below
    return (1 - part) * ordered[..., below, days] + part * ordered[..., below + 1, days]
