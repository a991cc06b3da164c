"""A dam's outlets, with or without gates, and the release through them. Levels are in m and flows in m³/s."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.arrays import Rows, otherwise, where_known
from damcbr.dam.reservoir.evidence import Evidence
from damcbr.dam.reservoir.ratings import GateFormula, Law, Rating
from damcbr.quantities import MAX_LIFT

_ALIKE = 1.5  # times; gates whose flows differ by no more are taken to be raised alike
_FEWEST_TO_SHOW_A_HABIT = 3
MISRATED = 0.05  # as a share; beyond it, the record knows better than the rating what the lifts now pass
_FARTHEST_OFF = 2.0  # times; a mean flow can be further from the rating only because the gates were moved within it
_LIFTS = np.append(0, np.geomspace(0.01, 50, 400))  # m; those that are tried for a flow


@dataclass(frozen=True, eq=False)
class Release(Rows):
    """What the outlets are set to and what they pass, for some moments. NaN is unknown."""

    gates: np.ndarray  # how many are open
    opening: np.ndarray  # m, their lifts added up
    lifts: np.ndarray  # (row, gate), m
    outflow: np.ndarray  # in all
    spill: np.ndarray  # through the gates
    share: np.ndarray  # the spill over what the rating by gates gives for so many

    @property
    def other(self) -> np.ndarray:
        """The flow of the turbines and other outlets, which goes on whatever the gates do."""
        return otherwise(self.outflow - otherwise(self.spill, 0.0), 0.0).clip(min=0)


@dataclass(frozen=True, eq=False)
class Outlets:
    """What a dam can release; with no gates, any outflow. Levels and settings broadcast against (row, …)."""

    has_gates: bool
    by_gates: Rating | None = None  # if it was entered, of gates that are fully open
    by_opening: Rating | None = None
    capacity: float = np.inf  # of all outlets together
    height: float | None = None  # a gate's largest lift
    whole_gates: bool = False  # they are always worked shut or fully open

    @property
    def can_plan_gates(self) -> bool:
        return self.has_gates and self.by_gates is not None

    @property
    def usual_share(self) -> float:
        """What an open gate usually passes, as a share of its rating."""
        return 1.0 if self.whole_gates or self.by_gates is None else self.by_gates.evidence.ratio or 1.0

    def rated(self, level: ArrayLike, gates: ArrayLike, opening: ArrayLike = np.nan) -> np.ndarray:
        """The spill by the ratings alone: by the lifts where those are known, and else by the number of gates."""
        gates, opening = np.asarray(gates, float), np.asarray(opening, float)
        spill = np.where((gates == 0) | (opening == 0), 0.0, np.nan) + np.zeros(np.shape(level))
        if self.by_opening:
            spill = otherwise(spill, self.by_opening.flow(level, opening, otherwise(gates, 1.0)))
        if self.by_gates:
            spill = otherwise(spill, self.by_gates.flow(level, gates))
        return spill

    def discharge(self, level: float, lifts: np.ndarray) -> np.ndarray:
        """The spill through gates with these lifts, as (…, gate); NaN if the flow of a lift is unknown."""
        if isinstance(self.by_opening, GateFormula):
            return self.by_opening.flow(level, lifts).sum(axis=-1)
        return self.rated(level, np.nan, lifts.sum(axis=-1))

    def held(self, release: Release, level: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """The outflow at other `levels`, as (row, level), if the lifts that are there at `level` are kept."""
        if not self.has_gates:
            return otherwise(release.outflow, 0.0)[:, None] + np.zeros(len(levels))
        gates, opening = release.gates[:, None], release.opening.copy()
        # Gates that are raised part of the way gain less from a rising pool than the rating of open gates says.
        if (unread := np.isnan(opening) & (release.spill > 0) & (release.gates > 0) & ~self.are_whole(release)).any():
            part = release[unread]
            opening[unread] = part.gates * self._lifts_for(level[unread], part.spill, part.gates)
        opening = opening[:, None]
        there, here = self.rated(levels, gates, opening), self.rated(level[:, None], gates, opening)
        spill = otherwise(release.spill, 0.0)[:, None]
        growth = np.divide(there, here, out=np.ones(there.shape), where=here > 0)
        return self._in_all(release, np.where(here == 0, np.fmax(there, spill), spill * growth))

    def through(self, release: Release, level: np.ndarray, gates: np.ndarray) -> np.ndarray:
        """The outflow with so many gates open, raised as far as those that are open now, or else as is usual."""
        open_now, spill_now = release.gates[:, None], release.spill[:, None]
        if self.by_gates is None:
            spill = where_known(gates * spill_now / np.where(open_now > 0, open_now, np.nan), level)
        else:
            share = np.where(self.are_whole(release), 1.0, otherwise(release.share, self.usual_share))
            share = np.where(gates == open_now, otherwise(release.share, share)[:, None], share[:, None])
            spill = share * self.by_gates.flow(level, gates)
        return self._in_all(release, np.where(gates == 0, 0.0, spill))

    def widest(self, release: Release, level: np.ndarray, gates: np.ndarray) -> np.ndarray:
        """The outflow with so many gates fully open; infinite where nothing known limits it."""
        by_opening, spill = self.by_opening, np.full(np.broadcast_shapes(level.shape, gates.shape), np.inf)
        count = np.where(np.isfinite(gates), gates, 0)
        if self.by_gates and self.by_gates.source.is_entered:
            spill = self.by_gates.flow(level, count)
        elif by_opening and (self.height or (isinstance(by_opening, GateFormula) and by_opening.law is Law.WEIR)):
            spill = by_opening.flow(level, count * (self.height or _LIFTS[-1]), count)
        elif self.by_gates and self.whole_gates:
            spill = self.by_gates.flow(level, count) * np.fmax(release.share, 1)[:, None]
        spill = np.where(np.isfinite(gates), spill, np.inf)
        return self._in_all(release, np.where((gates == 0) | (level <= self.crest), 0.0, spill))

    def are_whole(self, release: Release) -> np.ndarray:
        """For each row, whether only whole gates can be set. Gates that now stand at an unusual lift show otherwise."""
        usual = self.by_gates.evidence.ratio or 1.0 if self.by_gates else 1.0
        is_unusual = (release.share > usual * _ALIKE) | (release.share < usual / _ALIKE)
        return self.whole_gates & ~is_unusual

    def lift_for(self, level: float, spill: float, gates: int) -> float:
        """The lift in m at which so many gates pass this spill, or come nearest; NaN if the record cannot tell."""
        return float(self._lifts_for(np.array([level]), np.array([spill]), np.array([gates]))[0]) if gates else 0.0

    def _lifts_for(self, level: np.ndarray, spill: np.ndarray, gates: np.ndarray) -> np.ndarray:
        if self.by_opening is None:
            return np.full(len(level), np.nan)
        lifts, rows = np.minimum(_LIFTS, self.height or np.inf), np.arange(len(level))
        flows = self.by_opening.flow(level[:, None], lifts * gates[:, None], gates[:, None])
        spill = np.minimum(spill, flows[:, -1])
        above = (flows < spill[:, None]).sum(axis=1).clip(min=1)
        low, high = flows[rows, above - 1], flows[rows, above]
        share = (spill - low) / np.where(high > low, high - low, np.nan)
        return lifts[above - 1] + share * (lifts[above] - lifts[above - 1])

    def as_seen(self, now: Release, level: float, outflow: float) -> float:
        """What lifts pass on the way to this outflow, as a share of their rating, by what the present ones pass.

        A rating that was entered is believed, unless it would lower the gates for more flow or raise them for less.
        A learned one can be far out, so the share is NaN where open gates stand at an unknown lift.
        """
        if self.by_opening is None or not now.spill[0] > 0:
            return 1.0
        if not now.opening[0] > 0:
            return 1.0 if self.by_opening.source.is_entered else np.nan
        seen, rated, wanted = (
            now.spill[0],
            float(self.rated(level, now.gates[0], now.opening[0])),
            outflow - now.other[0],
        )
        if not rated > 0 or abs(seen - rated) < MISRATED * seen:
            return 1.0
        is_believed = self.by_opening.source.is_entered and not min(seen, rated) < wanted < max(seen, rated)
        return 1.0 if is_believed else float(np.clip(seen / rated, 1 / _FARTHEST_OFF, _FARTHEST_OFF))

    def highest_lift(self, level: float, lifts: np.ndarray) -> float:
        """How far a gate can usefully be raised, in m: by its height, or until it is clear of the water."""
        if self.height:
            return self.height
        crest = self.by_opening.crest if self.by_opening else None
        return max(MAX_LIFT if crest is None else np.ceil(level - crest), lifts.max())

    def set_to(self, now: Release, level: float, gates: float, outflow: float, lifts: np.ndarray) -> Release:
        """The release of one moment that passes this outflow through so many gates, with these lifts if known."""
        spill, full = np.nan, np.nan
        if self.has_gates and np.isfinite(gates):
            spill, full = max(outflow - now.other[0], 0) if gates else 0.0, float(self.rated(level, gates)) or np.nan
        opening = lifts.sum() if len(lifts) else np.nan
        if np.isnan(opening) and np.isfinite(spill):
            opening = gates * self.lift_for(level, spill / self.as_seen(now, level, outflow), int(gates))
        return Release(*(np.array([value], float) for value in (gates, opening, lifts, outflow, spill, spill / full)))

    @property
    def crest(self) -> float:
        """The entered level up to which the gates pass nothing, or minus infinity."""
        ratings = (each for each in (self.by_gates, self.by_opening) if each and each.source.is_entered)
        return next((each.crest for each in ratings if each.crest is not None), -np.inf)

    def _in_all(self, release: Release, spill: np.ndarray) -> np.ndarray:
        return np.minimum(release.other[:, None] + spill, self.capacity)


def are_worked_whole(by_gates: Rating | None, by_opening: Rating | None, *, is_timed: bool) -> bool:
    """Whether the gates are always shut or fully open.

    A few hours of even lifts show no habit, so a timed record must show the very flow that was entered for a gate.
    """
    if by_gates is None:
        return False
    if len(points := by_gates.evidence) < _FEWEST_TO_SHOW_A_HABIT:
        return not is_timed and by_opening is None
    is_as_entered = by_gates.source.is_entered and not points.contradicts and (points.ratio or 1.0) > 1 / _ALIKE
    if is_timed and not is_as_entered:
        return False
    return _are_alike(points)


def _are_alike(points: Evidence) -> bool:
    flowing = points.fitted > 0
    if not flowing.any():
        return True
    low, high = np.quantile(points.observed[flowing] / points.fitted[flowing], [0.1, 0.9])
    return bool(high < _ALIKE * low)
