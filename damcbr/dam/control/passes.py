"""The compiled passes over a future. Flows are in m³/s, and storage in hours of 1 m³/s.

They rest on the guide: the most that the pool may hold at each edge, if a release of no more than a cap is to keep it
under its ceiling from then on. The limits of an interval are those of the storage at its end, which is stable however
small the pool is. All is in one file, because a kernel on disk is renewed only when its own file changes.
"""

from typing import NamedTuple

import numpy as np

from damcbr.dam.kernels import inlined, kernel

_CLOSE = 1e-5  # as a share of a cap: near enough to the least
_ROUNDING = 1e-10  # as a share of a flow
_MOST_ROUNDS = 60


class Room(NamedTuple):
    """What a batch of moments has to work with. Storage is counted from the storage now."""

    storages: np.ndarray  # (row, level)
    least: np.ndarray  # (row, level)
    most: np.ndarray  # (row, level)
    usual: np.ndarray  # (row): released with no flood in view, even from under the floor
    floor: np.ndarray  # (row, lead)
    ceiling: np.ndarray  # (row, lead)
    edges: np.ndarray  # (lead), in hours


@inlined
def _limits(room: Room, row: int, lead: int, storage: float) -> tuple[float, float]:
    """The least and the most release of an interval that ends with this storage. Every hard limit belongs here."""
    low, high = 0, room.storages.shape[1] - 1
    while high - low > 1:
        middle = (low + high) // 2
        if room.storages[row, middle] <= storage:
            low = middle
        else:
            high = middle
    share = (storage - room.storages[row, low]) / (room.storages[row, high] - room.storages[row, low])
    least = _between(room.least[row, low], room.least[row, high], share)
    return least, max(least, _between(room.most[row, low], room.most[row, high], share))


@inlined
def _between(first: float, second: float, share: float) -> float:
    if first == second or not share > 0:
        return first
    return second if share >= 1 else first * (1 - share) + second * share


@inlined
def _least_anywhere(room: Room, row: int) -> float:
    return _limits(room, row, 0, min(0.0, room.floor[row, 0]))[0]


@inlined
def _start(room: Room, lead: int) -> float:
    return room.edges[lead - 1] if lead else 0.0


@inlined
def _fill_floor(room: Room, row: int, inflow: np.ndarray, floor: np.ndarray) -> None:
    """The least storage at each edge: the room's floor, or less where the usual release leaves less."""
    storage = 0.0
    for lead in range(len(inflow)):
        release = max(room.usual[row], _limits(room, row, lead, storage)[0])
        storage = min(
            room.floor[row, lead], storage + (inflow[lead] - release) * (room.edges[lead] - _start(room, lead))
        )
        floor[lead] = storage


@inlined
def _fill_guide(
    room: Room, row: int, inflow: np.ndarray, horizon: float, cap: float, floor: np.ndarray, guide: np.ndarray
) -> float:
    """Work back from the horizon, and return Newton's step: how much higher the cap must be at least, in m³/s."""
    storage, capped_hours, rise = np.inf, 0.0, 0.0
    for lead in range(len(inflow) - 1, -1, -1):
        hours = min(horizon, room.edges[lead]) - _start(room, lead)
        if hours <= 0:
            continue
        if storage >= room.ceiling[row, lead]:
            storage, capped_hours = room.ceiling[row, lead], 0.0
        elif storage < floor[lead]:
            rise = max(rise, (floor[lead] - storage) / capped_hours)
        guide[lead] = storage
        least, most = _limits(room, row, lead, max(storage, min(0.0, room.floor[row, lead])))
        storage += (max(least, min(cap, most)) - inflow[lead]) * hours
        if cap < most:
            capped_hours += hours
    return max(rise, -storage / capped_hours) if storage < 0 else rise


@inlined
def _least_cap(
    room: Room, row: int, inflow: np.ndarray, horizon: float, cap: float, floor: np.ndarray, guide: np.ndarray
) -> float:
    """The least cap, from this one up, that holds the ceiling until the horizon. It is infinite if none does."""
    too_low = cap
    for _ in range(_MOST_ROUNDS):
        rise = _fill_guide(room, row, inflow, horizon, cap, floor, guide)
        if rise <= _ROUNDING * cap:
            break
        too_low, cap = cap, cap + rise
    # Newton's step is too long where a higher pool widens the outlets. Then a little less holds too.
    trial = cap * (1 - _CLOSE)
    while too_low < trial < cap:
        if _fill_guide(room, row, inflow, horizon, trial, floor, guide) > 0:
            too_low = trial
        else:
            cap = trial
        trial = min((too_low + cap) / 2, cap * (1 - _CLOSE))
    return cap


@kernel
def fill_needs(
    room: Room, inflow: np.ndarray, horizons: np.ndarray, needs: np.ndarray, peaks: np.ndarray, scratch: np.ndarray
) -> None:
    """Fill in each future's steady release from now that holds the ceiling until each horizon, and its least peak.

    There is no need where the least release holds it. The peak is higher where the floor cuts a drawdown short.
    """
    floor, guide = scratch[0], scratch[1]
    for row in range(inflow.shape[0]):
        for member in range(inflow.shape[1]):
            future = inflow[row, member]
            cap = least = _least_anywhere(room, row)
            for lead in range(len(floor)):
                floor[lead] = -np.inf
            for index in range(horizons.shape[1]):
                cap = _least_cap(room, row, future, horizons[row, index], cap, floor, guide)
                needs[row, index, member] = cap if cap > least else 0.0
            _fill_floor(room, row, future, floor)
            peaks[row, member] = _least_cap(room, row, future, np.inf, cap, floor, guide)


@inlined
def _within_limits(room: Room, row: int, lead: int, unreleased: float, hours: float, wanted: float) -> float:
    """The release nearest to the wanted one that the limits allow at the storage which it leaves."""
    least, most = _limits(room, row, lead, unreleased - wanted * hours)
    allowed = min(max(wanted, least), most)
    low, high = min(wanted, allowed), max(wanted, allowed)
    for _ in range(_MOST_ROUNDS):
        if high - low <= _ROUNDING * high:
            break
        middle = (low + high) / 2
        least, most = _limits(room, row, lead, unreleased - middle * hours)
        if min(max(wanted, least), most) > middle:
            low = middle
        else:
            high = middle
    return low if allowed < wanted else high


@kernel
def fill_releases(
    room: Room, inflow: np.ndarray, curve: np.ndarray, free: np.ndarray, return_hours: float, releases: np.ndarray,
    scratch: np.ndarray,
) -> None:  # fmt: skip
    """Fill in the releases of each row's one future: as little as its least peak allows, and as late.

    Water above the curve goes too, at no more than the free flow or the peak so far.
    """
    floor, guide = scratch[0], scratch[1]
    for row in range(inflow.shape[0]):
        future, storage, peak = inflow[row], 0.0, free[row]
        _fill_floor(room, row, future, floor)
        cap = _least_cap(room, row, future, np.inf, _least_anywhere(room, row), floor, guide)
        _fill_guide(room, row, future, np.inf, cap, floor, guide)
        for lead in range(len(future)):
            hours = room.edges[lead] - _start(room, lead)
            unreleased = storage + future[lead] * hours
            to_guide = (unreleased - guide[lead]) / hours
            to_curve = min(peak, future[lead] + (storage - curve[row]) / max(hours, return_hours))
            wanted = max(room.usual[row], min(max(to_guide, to_curve), (unreleased - room.floor[row, lead]) / hours))
            release = _within_limits(room, row, lead, unreleased, hours, wanted)
            releases[row, lead] = release
            storage, peak = unreleased - release * hours, max(peak, release)
