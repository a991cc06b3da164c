"""What Revise may be told beyond the record. Each value is one for all targets, or an array with one for each.

A release is in gates, or in m³/s at a dam with none. NaN is "nothing to say".
"""

from dataclasses import dataclass, field
from enum import IntEnum, auto

import numpy as np

from damcbr.dam.projection import Water
from damcbr.dam.projection.present import Present

Numbers = np.ndarray | float


@dataclass(frozen=True, eq=False)
class Now:
    """For advice on this moment, which may know more than that on the morning of a past day."""

    at_reading: Numbers = np.nan  # the release at the latest reading, if it is newer than what the window holds
    release: Numbers = np.nan  # the release now, after any move recorded since
    old_readings: np.ndarray | bool = False
    water: Water | None = None  # of a record that ends with the latest reading, without the moves since
    rise: Numbers = np.nan  # m a day, by the readings of the last hours
    day_rise: float = np.nan  # m in the last 24 hours; yesterday's last level may be an hour old, or 40
    rise_doubt: float = 0  # m a day of `rise` that may be the gauge's
    outflow: float = np.nan  # m³/s, where a move since the reading gave an outflow or an opening
    present: Present = field(default_factory=Present)


class Limit(IntEnum):
    """What the water's release has met."""

    NONE = auto()
    FLOOD_PEAK = auto()
    SAFE_FLOW = auto()
    SAFE_FLOW_PASSED = auto()  # which would not hold the level
    EFFECT_UNKNOWN = auto()  # so it is one step more


@dataclass(frozen=True, eq=False)
class WaterNeeds:
    """What the water balance says. For the advice never to fall as the water rises, none of these may."""

    least: Numbers = np.nan  # the least release that holds the danger level; unheeded unless one is set
    chance_of_danger: Numbers = np.nan  # that holding the release passes `Alarm.level` within three days
    step_is_needless: np.ndarray | bool = False
    real_chance: float = 0.2  # from which that chance raises the alarm
    capacity: Numbers = np.nan  # the most that the outlets can pass
    enough: Numbers = np.nan  # the most that the vote may go on with, after a flood release
    limit: np.ndarray | Limit = Limit.NONE

    @property
    def is_weighed(self) -> np.ndarray:
        """Where the water balance worked out what the danger level needs."""
        return np.isfinite(self.least) & (self.limit != Limit.EFFECT_UNKNOWN)
