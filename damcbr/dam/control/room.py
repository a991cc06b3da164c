"""The room in the pool, and the releases that it calls for. Volumes are in hours of 1 m³/s."""

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.control.passes import Room, fill_needs, fill_releases
from damcbr.dam.control.problem import Ahead, Limits
from damcbr.dam.control.procedure import book_of, day_of_year
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR

RECOVERY_HOURS = 24.0  # a pool that is above its ceiling gets this long to come down, so that it makes no flood


def volume_at(limits: Limits, level: np.ndarray) -> np.ndarray:
    """The storage at each level."""
    return np.interp(level, limits.levels, limits.storages) / HM3_AN_HOUR


def level_at(limits: Limits, volume: np.ndarray) -> np.ndarray:
    """The level of each storage, in m."""
    return np.interp(volume * HM3_AN_HOUR, limits.storages, limits.levels)


def volume_by(inflow: np.ndarray, edges: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """What each future has brought after its row's hours, as (row, member). The last inflow goes on."""
    bounds = np.minimum(hours[:, None], np.concatenate([[0.0], edges[:-1], [np.inf]]))
    return (inflow * (bounds[:, None, 1:] - bounds[:, None, :-1])).sum(axis=2)


def room_under(limits: Limits, level: np.ndarray, top: np.ndarray, usual: np.ndarray, edges: np.ndarray) -> Room:
    """The room between each row's lowest level and its top, which is NaN if there is none."""
    now = volume_at(limits, level)
    space = otherwise(volume_at(limits, top) - now, np.inf)[:, None]
    ceiling = np.maximum(space, space.clip(max=0) * np.minimum(1, edges / RECOVERY_HOURS))
    floor = np.minimum(otherwise(volume_at(limits, limits.lowest) - now, -np.inf)[:, None], ceiling)
    storages = limits.storages / HM3_AN_HOUR - now[:, None]
    least, most = (curve + np.zeros_like(storages) for curve in (limits.least, limits.most))
    arrays = map(_plain, (storages, least, most, usual, floor, ceiling, edges, limits.levels))
    return Room._make((*arrays, *_ahead(limits.ahead, len(now), edges)))


def without_ceilings(room: Room) -> Room:
    """The same room, if any release could be made at once."""
    most, reach = np.full_like(room.most, np.inf), np.full_like(room.reach, np.inf)
    return room._replace(most=most, reach=reach, book=book_of(()), drawdown=np.inf)


def _ahead(ahead: Ahead, count: int, edges: np.ndarray) -> tuple:
    """The room's fields from `other` on."""
    starts, rows = np.append(0.0, edges[:-1]), np.zeros(count)
    raised = np.append(0.0, ahead.rise * (starts + edges - edges[0])[1:] / 2)
    day = np.minimum((starts + ahead.elapsed) // 24, ahead.by_day.shape[1] - 1).astype(int)
    reach = np.minimum((rows + ahead.first_most)[:, None] + raised, ahead.by_day[:, day])
    for until, most in ahead.waits:
        left = until - (rows + ahead.hours)[:, None]
        has_run = (starts + edges) / 2 > left + 1e-6
        reach = np.minimum(reach, most + np.where(has_run, ahead.rise, 0.0) * (edges - left))
    days = day_of_year((rows + ahead.hours)[:, None] + starts) if ahead.procedure else reach
    arrays = map(_plain, (rows + ahead.other, reach, rows + ahead.first_least, days))
    return *arrays, book_of(ahead.procedure), float(ahead.rise), float(ahead.fall), float(ahead.drawdown)


def needs_of(room: Room, inflow: np.ndarray, horizons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steady release that holds until each horizon, as (row, horizon, member), and each future's least peak.

    Both are in m³/s, and infinite where the limits cannot hold the ceiling.
    """
    rows, members, leads = inflow.shape
    needs, peaks = np.empty((rows, horizons.shape[1], members)), np.empty((rows, members))
    fill_needs(room, _plain(inflow), _plain(horizons), needs, peaks, np.empty((2, leads)))
    return needs, peaks


def releases_of(
    room: Room, inflow: np.ndarray, curve: np.ndarray, harmless: np.ndarray, hours: float, kept: np.ndarray
) -> np.ndarray:
    """The releases for each row's one future, in m³/s. The pool returns to the curve's storage over these hours."""
    releases, scratch = np.empty(inflow.shape), np.empty((2, inflow.shape[1]))
    fill_releases(room, _plain(inflow), _plain(curve), _plain(harmless), hours, _plain(kept), releases, scratch)
    return releases


def _plain(values: np.ndarray) -> np.ndarray:
    # numba compiles anew for each layout and type, and for an array that is read-only.
    return np.array(values, dtype=float, order="C")
