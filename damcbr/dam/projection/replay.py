"""A past flood under another release. That changes the observed storage by its volume, and by nothing else."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.arrays import otherwise
from damcbr.dam.projection import reach
from damcbr.dam.projection.bottom import stopped_at
from damcbr.dam.projection.hydraulics import HM3_A_DAY
from damcbr.dam.projection.plans import checked
from damcbr.dam.projection.releases import Releases
from damcbr.dam.projection.routing import through_spillway
from damcbr.dam.projection.water import Water
from damcbr.errors import InputError
from damcbr.notices import Notice

_ROUNDING = 0.5  # m³/s; a real release that is typed again may be off by this


@dataclass(frozen=True, eq=False)
class Replayed:
    """For each row after the first."""

    level: np.ndarray
    outflow: np.ndarray  # the mean since the row before
    notices: tuple[Notice, ...]


class Replay:
    """The rows from `first` to `last`, with the physics that the whole record shows.

    Each array has a value for each row after the first, and a flow or setting is the mean since the row before.
    """

    def __init__(self, water: Water, first: int, last: int) -> None:
        if not 0 <= first < last < len(water.series):
            raise InputError("A replay must end after it starts, and lie within the record. Choose other days.")
        self._water, self.physics = water, water.physics()
        self._dates, levels = water.dates[first : last + 1], water.series.level[first : last + 1]
        self._refuse_gap("level", levels)
        self.start_level, self.observed_level = float(levels[0]), levels[1:]
        self.observed = Releases.of(water.series[: last + 1], self.physics).since_last[first + 1 :]
        if self.physics.balanced:
            self._refuse_gap("release", np.append(0, self.observed.outflow))

    @property
    def inflow(self) -> np.ndarray:
        """By the balance, in m³/s."""
        storages = self.physics.balanced_pool().storage(np.append(self.start_level, self.observed_level))
        return np.diff(storages) / HM3_A_DAY + self.observed.outflow

    def run(
        self, *, gates: ArrayLike | None = None, opening: ArrayLike | None = None, outflow: ArrayLike | None = None
    ) -> Replayed:
        """Under one kind of plan. With none, the real releases."""
        plans = checked(gates=gates, opening=opening, outflow=outflow)
        real = Replayed(self.observed_level, self.observed.outflow if self.physics.balanced else self._unknown, ())
        if not plans:
            return real
        ((kind, plan),) = plans.items()
        if plan.shape != self.observed_level.shape:
            raise InputError(
                f"The plan has {plan.size} values, but the replay has {len(self.observed_level)} days after its first. "
                "Give one for each."
            )
        if kind != "outflow" and np.array_equal(plan, getattr(self.observed, kind)):
            return real
        if kind == "outflow" and np.allclose(plan, real.outflow, rtol=0, atol=_ROUNDING):
            # What was really released could be released, whatever limits have been entered.
            return Replayed(self._level(self._storages(plan)), plan, self.physics.notices)
        wanted = np.minimum(plan, self.physics.capacity) if kind == "outflow" else self._through_gates(kind, plan)
        pool, bottom, unstopped = self.physics.balanced_pool(), self.physics.bottom, self._storages(wanted)
        storages = stopped_at(bottom, pool, np.array(self.start_level), self.inflow, unstopped)
        released = (wanted - np.diff(storages - unstopped, prepend=0) / HM3_A_DAY).clip(min=0)
        level = self._level(storages)
        higher = np.maximum(level, np.append(self.start_level, level[:-1]))
        record = self._water.series
        notices = (
            *bottom.notices(self.start_level, level, plan + wanted > 0),
            *self.physics.notices,
            *(reach.gate_flow(self.physics, plan, higher, partial(self._spill_at, plan)) if kind == "gates" else ()),
            *reach.release_beyond(record, higher, released, self.physics.capacity),
            *reach.levels_beyond(record, level),
        )
        return Replayed(level, released, notices)

    def _storages(self, released: np.ndarray) -> np.ndarray:
        kept = HM3_A_DAY * (self.observed.outflow - released).cumsum()
        return self.physics.balanced_pool().storage(self.observed_level) + kept

    def _level(self, storages: np.ndarray) -> np.ndarray:
        """Exactly the real one, where the storage is."""
        pool = self.physics.balanced_pool()
        return np.where(storages == pool.storage(self.observed_level), self.observed_level, pool.level(storages))

    @property
    def _unknown(self) -> np.ndarray:
        return np.full(len(self.observed_level), np.nan)

    def _through_gates(self, kind: str, plan: np.ndarray) -> np.ndarray:
        """The gates that were really open pass what they really passed, corrected for the level."""
        pool, spillway, real = self.physics.balanced_pool(), self.physics.spillway_for(kind), self.observed
        other, real_settings = np.minimum(real.other_outflow, real.outflow), getattr(real, kind)
        net_inflow, most = self.inflow - other, np.maximum(self.physics.capacity - other, 0)

        def spill(start: np.ndarray, settings: np.ndarray, days: slice) -> np.ndarray:
            inflow = net_inflow[days, None, None]
            after = through_spillway(pool, spillway, start, inflow, settings[days, None], most[days])[:, 0, 0]
            return np.round(net_inflow[days] - (after - start) / HM3_A_DAY, 6)

        starts = pool.storage(np.append(self.start_level, self.observed_level[:-1]))
        misfit = real.outflow - other - spill(starts, otherwise(real_settings, 0.0), slice(None))
        at_crest = -np.inf if spillway.crest is None else pool.storage(spillway.crest)
        storage, released = starts[:1], np.empty(len(plan))
        for day, corrected in enumerate(misfit * _share_kept(plan, real_settings)):
            rated = spill(storage, plan, slice(day, day + 1))[0]
            over_crest = max((storage[0] - at_crest) / HM3_A_DAY + net_inflow[day], rated)
            released[day] = min(other[day] + max(min(rated + corrected, over_crest), 0), self.physics.capacity)
            storage = storage + HM3_A_DAY * (net_inflow[day] + other[day] - released[day])
        return released

    def _spill_at(self, gates: np.ndarray, level: float) -> np.ndarray:
        """What each day's gates would pass at this level, with no limit. Those really open pass what they did."""
        spillway, real = self.physics.spillway_for("gates"), self.observed
        real_level = (np.append(self.start_level, self.observed_level[:-1]) + self.observed_level) / 2
        misfit = (real.outflow - real.other_outflow).clip(min=0) - spillway.flow(real_level, otherwise(real.gates, 0.0))
        return spillway.flow(level, gates) + misfit * _share_kept(gates, real.gates)

    def _refuse_gap(self, name: str, values: np.ndarray) -> None:
        if (gap := np.isnan(values)).any():
            raise InputError(
                f"The {name} on {self._dates[gap.argmax()]:%Y-%m-%d} is unknown, so a replay cannot cross that day. "
                "Choose days without a gap, or enter the reading."
            )


def _share_kept(plan: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Of the real setting on each day; none where that is unknown."""
    return np.minimum(np.divide(plan, real, out=np.isfinite(real) * 1.0, where=real > 0), 1)
