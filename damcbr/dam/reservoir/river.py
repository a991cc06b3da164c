"""The river below. Its gauge follows the release after a travel time, plus the flow that joins on the way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damcbr.dam.arrays import latest, otherwise
from damcbr.dam.inflow.integral import Integral, carried_on
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.regression import fit_robust

TRAVEL_TIMES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 24, 30, 36)  # hours; those that are tried
_LEADS = np.array([1.0, 2, 3, 4, 6, 9, 12, 18, 24, 48, 120])  # hours; between them the joining flow moves evenly
_LONGEST_WAY = 96.0  # hours, for which the first release on record is taken to have run
_SPREAD = 0.25  # a release arrives over the travel time, less or plus this share of it
_DEPTH_POWER = 0.6  # a wide river's depth goes with this power of its flow
_OWN_COURSE = 6.0  # hours ahead, at which the gauge's own course and the dam's expected inflow weigh the same
_TIDE = 24.84  # hours, after which the tides repeat
_CHANGE_HOURS = 3.0  # the travel time is learned from changes over so long
_LEAST_EXPLAINED = 0.05  # of the gauge's changes; a release that explains less shows no travel time
_MUCH_EXPLAINED = 0.5
_GAUGE_LASTS = 30.0  # hours; an older reading says nothing of the river now
_LEAP = 2.0  # times the range of the gauge
_FEWEST_ROWS, _TELLING_ROWS, _MOST_ROWS = 24, 500, 4000
_PRIOR_ROWS = 10  # "it stays" weighs as much as so many rows


@dataclass(frozen=True, eq=False)
class RiverRecord:
    """A stretch of the record. Flows are the means since the row before, in m³/s, and NaN is unknown."""

    hours: np.ndarray
    gauge: np.ndarray  # m or m³/s
    outflow: np.ndarray
    inflow: np.ndarray
    rain: np.ndarray  # mm since the row before

    @cached_property
    def read(self) -> np.ndarray:
        """The rows that have both the gauge and a release."""
        return np.flatnonzero(np.isfinite(self.gauge + latest(self.outflow)))

    @cached_property
    def released(self) -> Integral:
        return Integral(np.append(self.hours[0] - _LONGEST_WAY, self.hours), latest(self.outflow))

    def inflow_at(self, hours: np.ndarray) -> np.ndarray:
        return np.interp(hours, self.hours, otherwise(latest(self.inflow), 0.0))

    def rain_in(self, hours: float, until: np.ndarray) -> np.ndarray:
        fallen = np.nancumsum(self.rain)
        return np.interp(until, self.hours, fallen) - np.interp(until - hours, self.hours, fallen)


def without_leaps(gauge: np.ndarray) -> np.ndarray:
    """The gauge without each reading that leaps far beyond its range so far. A second leap in a row is believed."""
    rows = np.flatnonzero(np.isfinite(gauge))
    if len(rows) <= _FEWEST_ROWS:
        return gauge
    read = gauge[rows]
    first, second, third = read[:-3], read[1:-2], read[2:-1]
    usual = third.clip(np.minimum(first, second), np.maximum(first, second))  # their median, which no slip widens
    leaps = np.abs(read[3:] - third) > _LEAP * (np.maximum.accumulate(usual) - np.minimum.accumulate(usual))
    slips = 4 + np.flatnonzero(leaps[1:] & ~leaps[:-1])
    believed = gauge.copy()
    believed[rows[slips[slips >= _FEWEST_ROWS]]] = np.nan
    return believed


@dataclass(frozen=True)
class Reach:
    """How the release shows at the gauge, whose values are in m if it gives a level and else in m³/s."""

    is_level: bool
    travel: float  # hours
    gain: float = 1.0  # 0 where the record does not show what a release does to the level

    @property
    def window(self) -> np.ndarray:
        """The hours from a reading of the gauge between which the water that it shows left the dam."""
        return -np.array([(1 + _SPREAD) * self.travel + 1, (1 - _SPREAD) * self.travel])

    def share_of(self, flow: np.ndarray) -> np.ndarray:
        """What this flow from the dam adds to the gauge."""
        return self.gain * self.scaled(flow)

    def scaled(self, flow: np.ndarray) -> np.ndarray:
        return np.maximum(flow, 0) ** (_DEPTH_POWER if self.is_level else 1)

    def flow_for(self, share: np.ndarray) -> np.ndarray:
        """The flow from the dam that adds so much to the gauge, in m³/s; NaN if that is unknown."""
        return (np.maximum(share, 0) / (self.gain or np.nan)) ** (1 / _DEPTH_POWER if self.is_level else 1)

    def dams_share(self, released: Integral, hours: np.ndarray) -> np.ndarray:
        """What the release adds to the gauge at these times; NaN where it is unknown."""
        return self.share_of(released.means(hours[..., None] + self.window)[..., 0])

    def planned_share(self, record: RiverRecord, row: int, edges: np.ndarray, outflow: np.ndarray) -> np.ndarray:
        """What the release adds to the gauge at each edge, in hours from this row, if these mean outflows follow it."""
        ends = record.hours[row] + edges
        times = np.concatenate([[record.hours[0] - _LONGEST_WAY], record.hours[: row + 1], ends])
        released = Integral(times, np.append(latest(record.outflow)[: row + 1], outflow))
        return np.where(np.isnan(outflow), np.nan, self.dams_share(released, ends))

    def joining(self, record: RiverRecord) -> np.ndarray:
        """What the gauge does not owe to the dam, at each row that was read."""
        rows = record.read
        return record.gauge[rows] - otherwise(
            self.dams_share(record.released, record.hours[rows]), self.share_of(latest(record.outflow)[rows])
        )


@dataclass(frozen=True, eq=False)
class Joining:
    """What the gauge does not owe to the dam, at the end of each of some steps."""

    reach: Reach
    values: np.ndarray

    def __getitem__(self, steps: np.ndarray) -> "Joining":
        return Joining(self.reach, self.values[steps])


class River:
    """The travel time and the joining flow, as learned from `past`. An entered travel time is taken as it is."""

    def __init__(self, past: RiverRecord, *, is_level: bool, travel_hours: float | None = None) -> None:
        tried = TRAVEL_TIMES if travel_hours is None else (travel_hours,)
        rows = _after_large_moves(past)
        trials = [_tried(past, rows, Reach(is_level, hours)) for hours in tried]
        explained, reach = max(trials, key=lambda trial: trial[0])
        self.follows_dam = explained >= _LEAST_EXPLAINED
        self.reach = reach if self.follows_dam else Reach(is_level, travel_hours or 0.0, 0.0 if is_level else 1.0)
        self.owes_little = explained < _MUCH_EXPLAINED
        self._past = past

    @property
    def learned_hours(self) -> float | None:
        """The travel time, if the record shows it. Readings far apart cannot."""
        is_shown = self.follows_dam and np.median(np.diff(self._past.hours[self._past.read])) <= _CHANGE_HOURS
        return self.reach.travel if is_shown else None

    def outlook(
        self, recent: RiverRecord, row: int, edges: np.ndarray, outflow: np.ndarray, inflow: np.ndarray
    ) -> np.ndarray:
        """The gauge at each edge, in hours from this row, under the mean flows of the intervals that end there."""
        joining = self.joining(recent, np.array([row]), edges, inflow[None], edges)[0]
        return joining + self.reach.planned_share(recent, row, edges, outflow)

    def harmless_release(
        self,
        recent: RiverRecord,
        rows: np.ndarray,
        edges: np.ndarray,
        inflow: np.ndarray,
        step: np.ndarray,
        limit: float,
    ) -> np.ndarray:
        """The m³/s that each row can release for its step and keep the gauge under the limit; NaN if unknown."""
        last, first = -self.reach.window
        leads = np.linspace(first, last + step - 1, 5, axis=1)
        return self.reach.flow_for(limit - self.joining(recent, rows, edges, inflow, leads).max(axis=1))

    def joining(
        self, recent: RiverRecord, rows: np.ndarray, edges: np.ndarray, inflow: np.ndarray, leads: np.ndarray
    ) -> np.ndarray:
        """What the gauge will not owe to the dam so many hours after each row, as (row, lead); NaN if it is not read.

        `inflow` is (row, edge): the dam's own, as it is expected. The streams below rise and fall with it.
        """
        leads = np.broadcast_to(leads, (len(rows), leads.shape[-1]))
        if not len(recent.read):
            return np.full(leads.shape, np.nan)
        places = np.searchsorted(recent.read, rows, side="right") - 1
        read, joining = recent.hours[recent.read][places], self.reach.joining(recent)
        age = recent.hours[rows] - read
        flows = carried_on(np.column_stack([recent.inflow_at(recent.hours[rows]), inflow]))
        coming = np.array([np.interp(_LEADS - old, with_now(edges), its) for old, its in zip(age, flows, strict=True)])
        changes = (_terms(recent, self.reach, joining, read, coming) * self._weights[:, None]).sum(axis=0)
        ahead = joining[places, None] + np.array(
            [np.interp(*each) for each in zip(leads + age[:, None], *_from_now(changes), strict=True)]
        )
        if not self.reach.is_level:  # side streams do not run backwards, unless the record says so
            ahead = np.maximum(ahead, np.minimum(joining[places, None], 0))
        return np.where(((places >= 0) & (age <= _GAUGE_LASTS))[:, None], ahead, np.nan)

    @cached_property
    def _weights(self) -> np.ndarray:
        """The weights of the terms that foretell the change of the joining flow, as (term, lead)."""
        past, joining = self._past, self.reach.joining(self._past)
        if not len(past.read):
            return np.zeros((1, len(_LEADS)))
        read, places = past.hours[past.read], _sample(past)
        later = read[places, None] + _LEADS
        terms = _terms(past, self.reach, joining, read[places], past.inflow_at(later))
        changes = np.where(_is_read(read, later), np.interp(later, read, joining) - joining[places, None], np.nan)
        overlaps = np.maximum(_LEADS / np.median(np.diff(read[places], prepend=read[0] - 1)), 1)
        with_inflow, alone = (
            np.column_stack([_fitted(some[..., lead], changes[:, lead], rows) for lead, rows in enumerate(overlaps)])
            for some in (terms, np.concatenate([terms[:-1], 0 * terms[-1:]]))
        )
        # The inflow that really came tells more than a foreseen one can, so the gauge's own course counts first.
        return alone + (with_inflow - alone) * _LEADS / (_LEADS + _OWN_COURSE)


def _from_now(changes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's leads and changes, starting with none at 0 hours."""
    changes = np.column_stack([np.zeros(len(changes)), changes])
    return np.broadcast_to(with_now(_LEADS), changes.shape), changes


def _terms(record: RiverRecord, reach: Reach, joining: np.ndarray, now: np.ndarray, coming: np.ndarray) -> np.ndarray:
    """What foretells the joining flow's change after these readings, as (term, reading, lead). The inflow is last."""

    def at(hours: np.ndarray) -> np.ndarray:
        return np.interp(hours, record.hours[record.read], joining)

    now = now[:, None]
    tide_before, inflow = now - _TIDE * np.ceil(_LEADS / _TIDE), reach.scaled(record.inflow_at(now))
    terms = [
        *(at(now) - at(now - hours) for hours in (1, 3, 12, _TIDE)),
        at(tide_before + _LEADS) - at(tide_before),
        *(record.rain_in(hours, now) for hours in (2, 6, 24)),
        reach.scaled(coming) - inflow,
    ]
    return np.array(np.broadcast_arrays(*terms))


def _after_large_moves(past: RiverRecord) -> np.ndarray:
    """The rows that follow the largest changes of the release. On other days, tides and noise hide its effect."""
    rows = past.read
    if len(rows) <= _TELLING_ROWS:
        return rows
    lately = past.released.means(past.hours[rows, None] + np.arange(-TRAVEL_TIMES[-1], 1, 6))
    return rows[np.argsort(-otherwise(np.ptp(lately, axis=1), 0.0), kind="stable")[:_TELLING_ROWS]]


def _tried(past: RiverRecord, rows: np.ndarray, reach: Reach) -> tuple[float, Reach]:
    """The share of the gauge's changes that the release explains in this reach, and the reach with its gain."""
    if len(rows) < _FEWEST_ROWS:
        return 0.0, reach
    read, gauge = past.hours[past.read], past.gauge[past.read]
    now, before = past.hours[rows], past.hours[rows] - _CHANGE_HOURS
    change = np.where(_is_read(read, before), past.gauge[rows] - np.interp(before, read, gauge), np.nan)
    released = reach.dams_share(past.released, now) - reach.dams_share(past.released, before)
    # Rain raises the side streams and the release together, which must not pass for the release's doing.
    weather = np.array([reach.scaled(past.inflow_at(now)) - reach.scaled(past.inflow_at(before))])
    terms = np.vstack([otherwise(released, 0.0), weather])
    weights = _fitted(terms, change)
    with_release = np.nansum(np.abs(change - weights @ terms))
    without = np.nansum(np.abs(change - _fitted(weather, change) @ weather))
    if not (weights[0] > 0 and without > 0):
        return 0.0, reach
    return 1 - with_release / without, Reach(reach.is_level, reach.travel, weights[0] if reach.is_level else 1.0)


def _fitted(terms: np.ndarray, target: np.ndarray, overlap: float = 1.0) -> np.ndarray:
    """The weight of each of (term, row), or with too few rows 0. So many rows `overlap`, and count as one."""
    terms, target = terms[:, np.isfinite(target)], target[np.isfinite(target)]
    if len(target) < _FEWEST_ROWS or not target.any():
        return np.zeros(len(terms))
    size, sizes = np.abs(target).mean(), np.abs(terms).mean(axis=1)
    scale = size / np.where(sizes > 1e-9, sizes, np.inf)
    expected, penalty = np.abs(target) + size, np.full(len(terms), _PRIOR_ROWS * overlap * size)
    return scale * fit_robust(terms * scale[:, None], target, expected, penalty, np.zeros(len(terms), bool))


def _sample(past: RiverRecord) -> np.ndarray:
    """Evenly spread places among the rows that were read."""
    return np.unique(np.linspace(0, len(past.read) - 1, _MOST_ROWS).round().astype(int))


def _is_read(read: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """Whether each of these times lies between two readings with no gap."""
    gaps = np.diff(read, prepend=-np.inf, append=np.inf)
    return gaps[np.searchsorted(read, hours)] <= _GAUGE_LASTS
