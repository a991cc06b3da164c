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
_UNDER = 1e-3  # m; a plan that holds a level has the rules of the band under it

_CONDITIONS = ("first_day", "last_day", "level_from", "level_to", "inflow_from", "trend")
ARTICLE = np.dtype([(name, float) for name in ("row", *_CONDITIONS, "least", "least_share", "most", "most_share")])


class Book(NamedTuple):
    """The dam's procedure. An amount or an inflow that a row does not give is NaN."""

    articles: np.ndarray  # of ARTICLE: the rows of each band of level, one band after another
    starts: np.ndarray  # (band): the level at which it begins
    firsts: np.ndarray  # (band + 1): the place of its first article


class Room(NamedTuple):
    """What a batch of moments has to work with. Storage is counted from the storage now."""

    storages: np.ndarray  # (row, level)
    least: np.ndarray  # (row, level)
    most: np.ndarray  # (row, level)
    usual: np.ndarray  # (row): released with no flood in view, even from under the floor
    floor: np.ndarray  # (row, lead)
    ceiling: np.ndarray  # (row, lead)
    edges: np.ndarray  # (lead), in hours
    levels: np.ndarray  # (level), in m
    other: np.ndarray  # (row): the part of the least release that a rule's ceiling may cut, such as the turbines'
    reach: np.ndarray  # (row, lead): the most to which the release can have been raised by then
    first_least: np.ndarray  # (row): the least to which it can be lowered in the first interval
    days: np.ndarray  # (row, lead), as in the book
    book: Book
    rise: float  # the largest, in an hour; infinite if there is none, as are the next two
    fall: float
    drawdown: float  # in m


@inlined
def _demands(book: Book, day: float, level: float, inflow: float, is_rising: bool) -> tuple[float, float, float, float]:
    """The procedure's least and most release, and the row that sets each. A later row cannot undo an earlier one."""
    least, most, least_row, most_row = 0.0, np.inf, -1.0, -1.0
    band = _place(book.starts, len(book.starts), level)
    for place in range(book.firsts[band], book.firsts[band + 1]):
        article = book.articles[place]
        has_begun, has_not_ended = day >= article.first_day, day <= article.last_day
        if not (has_begun or has_not_ended if article.first_day > article.last_day else has_begun and has_not_ended):
            continue
        if article.trend == (-1 if is_rising else 1) or (article.inflow_from > 0 and not inflow >= article.inflow_from):
            continue
        floor = article.least if article.least >= 0 else article.least_share * inflow
        if floor > least and most > least:
            least, least_row = min(floor, most), article.row if floor <= most else most_row
        ceiling = article.most if article.most >= 0 else article.most_share * inflow
        if ceiling < most and most > least:
            most, most_row = max(ceiling, least), article.row if ceiling >= least else least_row
    return least, most, least_row, most_row


@kernel
def fill_demands(book: Book, moments: np.ndarray, demands: np.ndarray) -> None:
    """Fill in the procedure's demands for rows of day, level, inflow, and whether the flood rises."""
    for row in range(len(moments)):
        found = _demands(book, moments[row, 0], moments[row, 1], moments[row, 2], moments[row, 3] > 0)
        for column in range(4):
            demands[row, column] = found[column]


@inlined
def _place(rising: np.ndarray, count: int, value: float) -> int:
    """The last of the first `count` places that is not above the value, or else the first."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        if rising[middle] <= value:
            low = middle
        else:
            high = middle
    return low


@inlined
def _at_storage(room: Room, row: int, storage: float) -> tuple[float, float, float, float]:
    """The least and the most of the curves, the level, and the storage in a metre there."""
    low = _place(room.storages[row], room.storages.shape[1] - 1, storage)
    between, height = room.storages[row, low + 1] - room.storages[row, low], room.levels[low + 1] - room.levels[low]
    share = (storage - room.storages[row, low]) / between
    least = _between(room.least[row, low], room.least[row, low + 1], share)
    most = max(least, _between(room.most[row, low], room.most[row, low + 1], share))
    return least, most, room.levels[low] + share * height, between / height


@inlined
def _limits(
    room: Room, row: int, inflow: np.ndarray, lead: int, storage: float, slowest: float, fastest: float
) -> tuple[float, float, float]:
    """The least and the most release of an interval that ends with this storage. Every hard limit belongs here.

    The third is the least with the rules that come and go, on which no plan may count to hold the level.
    """
    least, widest, level, a_metre = _at_storage(room, row, storage)
    coming, asked = max(inflow[lead], 0.0), slowest
    most = min(widest, room.reach[row, lead], fastest, coming + room.drawdown * a_metre)
    if len(room.book.articles):
        is_rising = inflow[min(lead + 1, len(inflow) - 1)] > inflow[max(lead - 1, 0)]
        floor, ceiling, _, _ = _demands(room.book, room.days[row, lead], level - _UNDER, coming, is_rising)
        asked, most = max(asked, floor), min(most, ceiling)
    if least <= room.other[row]:
        least = min(least, most)
    asked = max(least, min(asked, widest))
    return least, max(asked, most), asked


@inlined
def _between(first: float, second: float, share: float) -> float:
    if first == second or not share > 0:
        return first
    return second if share >= 1 else first * (1 - share) + second * share


@inlined
def _least_anywhere(room: Room, row: int) -> float:
    return _at_storage(room, row, min(0.0, room.floor[row, 0]))[0]


@inlined
def _start(room: Room, lead: int) -> float:
    return room.edges[lead - 1] if lead else 0.0


@inlined
def _fill_floor(room: Room, row: int, inflow: np.ndarray, floor: np.ndarray) -> None:
    """The least storage at each edge: the room's floor, or less where the usual release leaves less."""
    storage = 0.0
    for lead in range(len(inflow)):
        release = max(room.usual[row], _at_storage(room, row, storage)[0])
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
        least, most, _ = _limits(room, row, inflow, lead, max(storage, min(0.0, room.floor[row, lead])), 0.0, np.inf)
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
def _within_limits(
    room: Room, row: int, inflow: np.ndarray, lead: int, unreleased: float, wanted: float, ramp: tuple[float, float]
) -> float:
    """The release nearest to the wanted one that the limits allow at the storage which it leaves."""
    hours = room.edges[lead] - _start(room, lead)
    _, most, least = _limits(room, row, inflow, lead, unreleased - wanted * hours, ramp[0], ramp[1])
    allowed = min(max(wanted, least), most)
    low, high = min(wanted, allowed), max(wanted, allowed)
    for _ in range(_MOST_ROUNDS):
        if high - low <= _ROUNDING * high:
            break
        middle = (low + high) / 2
        _, most, least = _limits(room, row, inflow, lead, unreleased - middle * hours, ramp[0], ramp[1])
        if min(max(wanted, least), most) > middle:
            low = middle
        else:
            high = middle
    return low if allowed < wanted else high


@kernel
def fill_releases(
    room: Room, inflow: np.ndarray, curve: np.ndarray, harmless: np.ndarray, return_hours: float, kept: np.ndarray,
    releases: np.ndarray, scratch: np.ndarray,
) -> None:  # fmt: skip
    """Fill in the releases of each row's one future: as little as its least peak allows, and as late.

    Water above the curve goes too, at no more than a harmless flow or the peak so far. What is `kept` in each interval
    goes in any case, down to the floor. Under a largest rise, a first round finds the releases that are needed, and
    the second starts each rise in time.
    """
    floor, guide = scratch[0], scratch[1]
    for row in range(inflow.shape[0]):
        future, in_time = inflow[row], floor
        _fill_floor(room, row, future, floor)
        cap = _least_cap(room, row, future, np.inf, _least_anywhere(room, row), floor, guide)
        _fill_guide(room, row, future, np.inf, cap, floor, guide)
        for lead in range(len(future)):
            in_time[lead] = 0.0
        for rounds_left in range(1 if room.rise < np.inf else 0, -1, -1):
            storage, peak, ramp = 0.0, harmless[row], (room.first_least[row], np.inf)
            for lead in range(len(future)):
                hours = room.edges[lead] - _start(room, lead)
                unreleased = storage + future[lead] * hours
                to_guide = max((unreleased - guide[lead]) / hours, in_time[lead])
                to_curve = min(peak, future[lead] + (storage - curve[row]) / max(hours, return_hours))
                to_floor = (unreleased - room.floor[row, lead]) / hours
                wanted = max(room.usual[row], min(max(to_guide, to_curve, kept[row, lead]), to_floor))
                release = releases[row, lead] = _within_limits(room, row, future, lead, unreleased, wanted, ramp)
                storage, peak, gap = unreleased - release * hours, max(peak, release), _to_next(room, lead)
                ramp = release - room.fall * gap, np.inf if rounds_left else release + room.rise * gap
            for lead in range(len(future) - 2, -1, -1):
                in_time[lead] = max(in_time[lead + 1], releases[row, lead + 1]) - room.rise * _to_next(room, lead)


@inlined
def _to_next(room: Room, lead: int) -> float:
    """The hours from the middle of this interval to the middle of the next."""
    return (room.edges[min(lead + 1, len(room.edges) - 1)] - _start(room, lead)) / 2
