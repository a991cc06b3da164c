"""The best that could have been done: the optimiser's passes, with one future that is known."""

import numpy as np

from damcbr.dam.control.problem import Limits
from damcbr.dam.control.room import releases_of, room_under, volume_at


def least_peak(
    limits: Limits, level: float, inflow: np.ndarray, edges: np.ndarray, keep_under: float, end_level: float | None
) -> np.ndarray:
    """The release of each interval, in m³/s, with the least peak that stays under a level and ends at another or above.

    It releases as little as that peak allows. Where the limits cannot hold the level, it comes as near as they let it.
    """
    start, nothing = np.array([level]), np.zeros(1)
    room = room_under(limits, start, np.array([keep_under]), nothing, edges)
    if end_level is not None:
        least = np.interp(end_level, limits.levels, limits.least[0])
        gained = np.cumsum((inflow - least) * np.diff(edges, prepend=0))
        refilling = volume_at(limits, np.array([end_level])) - volume_at(limits, start) - (gained[-1] - gained)
        room = room._replace(floor=np.minimum(np.maximum(room.floor, refilling), room.ceiling))
    return releases_of(room, inflow[None], np.array([np.inf]), nothing, 1.0, np.zeros((1, len(inflow))))[0]
