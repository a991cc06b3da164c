"""What the readings say, whatever the vote: the records that they break, and the causes for alarm."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damcbr.dam.advice.extremes import Highs
from damcbr.dam.arrays import otherwise
from damcbr.dam.history.state import RIPPLE, TOLERANCE, WAVE, State
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code

ALARM_DAYS = 3  # within which a chance of danger counts
LINGERS = 3.0  # hours for which the alarm stays after its cause has gone
HOVERS = 12.0  # or so many, for as long as the chance stays near to raising it
_NEAR = 0.1  # of the chance
_CLEARLY_MORE = 1.2
_A_YEAR = 365  # days
_DANGER_CHANCE, _RECORD_CHANCE = 0.2, 0.75  # from which holding the release raises the alarm


@dataclass(frozen=True, eq=False)
class Alarm:
    """The alarm at some moments. While the level rises, no cause ends as the level, rise, rain or inflow grows."""

    level: np.ndarray  # the danger level, or the record that stands in for it
    top: np.ndarray  # the highest believed level that counts
    pace: np.ndarray  # m a day
    causes: dict[Code, np.ndarray]
    lingers: np.ndarray  # it has no cause now, but had one a short while ago
    is_near: np.ndarray  # a little more of a chance would raise it
    danger_in_a_day: np.ndarray  # by the levels that are believed
    is_over: np.ndarray  # a believed level is above the danger level or the record
    last_rising: np.ndarray  # the level is unknown, and was last seen to rise
    filling: np.ndarray
    still_high: np.ndarray

    @cached_property
    def has_cause(self) -> np.ndarray:
        return np.any([*self.causes.values()], axis=0)

    @property
    def raised(self) -> np.ndarray:
        return self.has_cause | self.lingers


def alarm_level(settings: DamSettings, highs: Highs) -> np.ndarray:
    """The danger level. With none set the record stands in, or the alert level if that is higher."""
    stand_in = np.fmax(highs.level, _or_nan(settings.alert_level))
    return stand_in if settings.danger_level is None else np.full(len(stand_in), settings.danger_level)


def alarm_of(
    settings: DamSettings, state: State, highs: Highs, peak: np.ndarray, chance: np.ndarray, days_on_record: np.ndarray
) -> Alarm:
    """`peak` is a higher level of the same day that counts too, and `chance` is that of passing the alarm's level."""
    danger, alert, limit = _or_nan(settings.danger_level), _or_nan(settings.alert_level), alarm_level(settings, highs)
    level, is_unknown = state.level, np.isnan(state.level)
    # Readings by the hour are noisy, so they must pass a record clearly.
    margin, factor = np.where(state.is_timed, WAVE, TOLERANCE), np.where(state.is_timed, _CLEARLY_MORE, 1.0)
    top = np.fmax(level, peak)
    pace = np.fmax(state.pace, np.where(state.still_rise > RIPPLE, state.present_rise, np.nan))
    tomorrow = np.where(state.may_be_rising, level + pace, np.nan)

    # A gauge that fails in a flood does not end the flood.
    above_danger = np.where(is_unknown, np.fmax(top, state.last_level), top) >= danger
    last_rising = is_unknown & (state.pace > TOLERANCE)
    unseen_level = otherwise(state.reckoned_level, state.last_level) + state.pace
    # A pool that fills sets a new high every day until its record has been round the seasons.
    filling_until = np.where(np.isnan(alert) & (days_on_record < _A_YEAR), danger, alert)
    new_high, only_filling = top > highs.level + margin, top < filling_until
    record_high = new_high & ~only_filling
    danger_in_a_day = (tomorrow >= danger - TOLERANCE) | ((state.last_level >= danger) & state.may_be_rising)
    record_in_a_day = np.isnan(danger) & (tomorrow > highs.level + WAVE) & ~(tomorrow < alert)
    alarming = _RECORD_CHANCE if settings.danger_level is None else _DANGER_CHANCE
    is_likely = chance >= alarming
    stands_full = (np.abs(level - highs.level) <= margin) & ~state.may_be_rising  # as a pool may for weeks
    causes = {
        Code.ABOVE_DANGER: above_danger,
        Code.LAST_RISING: last_rising & (unseen_level > limit + TOLERANCE) & ~above_danger,
        Code.RISE_TO_DANGER: danger_in_a_day & ~above_danger,
        Code.DANGER_LIKELY: is_likely & ~np.isnan(danger) & ~above_danger,
        Code.RECORD_HIGH: record_high,
        Code.RISE_TO_RECORD: record_in_a_day & ~record_high,
        Code.RECORD_LIKELY: is_likely & np.isnan(danger) & ~stands_full,
        Code.RECORD_RISE: state.rise > np.maximum(highs.rise, 0) + margin,
        Code.RECORD_INFLOW: state.reported_inflow > factor * np.maximum(highs.inflow, 0) + TOLERANCE,
        Code.RECORD_RAIN: state.rain > highs.rain + TOLERANCE,
    }
    doubted = state.doubted_level
    leaps_to_danger = 2 * doubted - state.last_level >= danger  # if it is true, and rises as much again
    leaps_to_record = (doubted > highs.level + margin) & ~(doubted < filling_until)
    is_alarming = np.any([leaps_to_danger, leaps_to_record, *causes.values()], axis=0)
    return Alarm(
        level=limit,
        top=top,
        pace=pace,
        causes={Code.DOUBTED_RISE: state.may_be_higher & is_alarming, **causes},
        lingers=np.zeros(len(level), bool),
        is_near=state.is_timed & (chance >= alarming - _NEAR),
        danger_in_a_day=danger_in_a_day,
        is_over=(state.last_level >= danger) | (record_high & (level > highs.level)),
        last_rising=last_rising,
        filling=new_high & only_filling,
        still_high=~new_high & ~only_filling & (top > highs.level_before_lately + margin),
    )


def _or_nan(level: float | None) -> float:
    return np.nan if level is None else level
