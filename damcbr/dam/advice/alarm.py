"""What the day's readings say, whatever the vote: the records that they break, and the causes for alarm."""

import numpy as np

from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.advice.inputs import Numbers, WaterNeeds
from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code

HAIR = 1e-9  # differences of levels carry rounding noise
_DAYS_OF_A_RISE = 4  # the longest that a rise is taken to go on unseen


class Alarm:
    """For some targets. While the level rises, no alarm ends as the level, rise, rain or inflow grows."""

    def __init__(
        self,
        settings: DamSettings,
        extremes: Extremes,
        at: np.ndarray,
        days: Columns,
        water: WaterNeeds,
        present_rise: Numbers = np.nan,
        rise_doubt: float = 0,
    ) -> None:
        level, highest, last_level = days["level"], extremes.highest[at], extremes.last_level[at]
        danger, alert = _or_nan(settings.danger_level), _or_nan(settings.alert_level)
        self.level = alarm_level(settings, extremes, at)
        self.top, self.inflow = np.fmax(level, days["peak_level"]), np.fmax(days["inflow"], days["peak_inflow"])
        daily = otherwise(days["rise"], (level - last_level) / extremes.days_since_level[at])
        # In m a day. A faster rise within the day raises the alarm, but a lull does not end it.
        self.present_rise = otherwise(np.broadcast_to(present_rise, len(at)), daily)
        self.pace = np.fmax(daily, self.present_rise)
        sure_pace = np.fmax(daily, self.present_rise - rise_doubt)  # a ripple may raise the alarm, but opens no gate
        self.quickens = (level + sure_pace >= danger - HAIR) & (level + daily < danger - HAIR)
        self.rising = ~(self.pace <= HAIR)  # unless it is known not to be
        # A gauge that fails in a flood does not end the flood.
        above_danger = np.where(np.isnan(level), np.fmax(self.top, last_level), self.top) >= danger
        self.last_rising = np.isnan(level) & (extremes.last_pace[at] > HAIR)
        unseen_rise = extremes.last_pace[at] * np.minimum(extremes.days_since_level[at] + 1, _DAYS_OF_A_RISE)
        new_high, only_filling = self.top > highest + HAIR, self.top < alert
        tomorrow = np.where(self.rising, level + self.pace, np.nan)
        self.danger_in_a_day = (tomorrow >= danger - HAIR) | (above_danger & self.rising)
        self.surely_in_a_day = self.danger_in_a_day & ~(np.fmax(level + sure_pace, self.top) < danger - HAIR)
        record_in_a_day = np.isnan(danger) & (tomorrow > highest + HAIR) & ~(tomorrow < alert)
        is_likely = np.broadcast_to(water.chance_of_danger, len(at)) >= water.real_chance
        stands_full = (np.abs(level - highest) <= HAIR) & ~self.rising  # as a pool may for weeks
        self.causes = {
            Code.ABOVE_DANGER: above_danger,
            Code.LAST_RISING: self.last_rising & (last_level + unseen_rise > self.level + HAIR) & ~above_danger,
            Code.RISE_TO_DANGER: self.danger_in_a_day & ~above_danger,
            Code.DANGER_LIKELY: is_likely & ~np.isnan(danger) & ~above_danger,
            Code.RECORD_HIGH: new_high & ~only_filling,
            Code.RISE_TO_RECORD: record_in_a_day & ~(new_high & ~only_filling),
            Code.RECORD_LIKELY: is_likely & np.isnan(danger) & ~stands_full,
            Code.RECORD_RISE: days["rise"] > np.maximum(extremes.fastest[at], 0) + HAIR,
            Code.RECORD_INFLOW: self.inflow > np.maximum(extremes.most_inflow[at], 0) + HAIR,
            Code.RECORD_RAIN: days["rain"] > extremes.wettest[at] + HAIR,
        }
        self.raised = np.any([*self.causes.values()], axis=0)
        self.filling = new_high & only_filling
        self.still_high = ~new_high & ~only_filling & (self.top > extremes.highest_before_lately[at] + HAIR)


def alarm_level(settings: DamSettings, extremes: Extremes, at: np.ndarray) -> np.ndarray:
    """The danger level. With none set the record stands in, or the alert level if that is higher."""
    stand_in = np.fmax(extremes.highest[at], _or_nan(settings.alert_level))
    return stand_in if settings.danger_level is None else np.full(len(at), settings.danger_level)


def _or_nan(level: float | None) -> float:
    return np.nan if level is None else level
