"""The terms through which today's reading and the rain to come act on the inflow.

No term falls as today's level, rain or inflow rises, or any day's rain to come. With weights that are not negative,
that is what makes every member monotone.
"""

import numpy as np

from damcbr.dam.projection.series import otherwise
from damcbr.dam.projection.state import SOIL_SPAN, State

_HEAVY_RAIN = 10.0  # mm in a day
_SOAKED_SOIL = 300.0  # mm held; wetter ground sheds no greater share of the rain
_KEPT_IN_SOIL = 1 - 2 / (SOIL_SPAN + 1)
_FADING = 0.75  # of a day's runoff, from one day to the next


def flow_terms(state: State, recorded: np.ndarray, by_balance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As (term, row): those of water coming in, which are never negative, and those of a net loss."""
    flow, usual = np.maximum(recorded, 0), state.usual_inflow
    steady = np.minimum(flow, np.maximum(state.base_inflow, 0))
    calm = 1 / (1 + state.unrest[:, 1] / (np.abs(state.base_inflow) + usual / 10))
    gains = [flow, steady, np.sqrt(flow * usual), np.maximum(by_balance, 0), flow * calm, flow * state.headroom]
    loss = np.minimum(recorded, 0)
    return np.array(gains), np.array([loss, np.minimum(by_balance, 0), loss * calm])


def runoff_terms(state: State, inflow: np.ndarray, rain_to_come: np.ndarray) -> np.ndarray:
    """Each day's rain in mm, times what may make it run off. From (lead, row, member) to (term, day, row, member).

    Day 0 is today.
    """
    today = otherwise(state.rain, state.usual_rain)[:, None]
    rain = np.concatenate([np.broadcast_to(today, (1, *rain_to_come.shape[1:])), rain_to_come])
    soil, held = np.empty(rain.shape), state.soil[:, None]
    for day, fallen in enumerate(rain):
        soil[day] = held = _KEPT_IN_SOIL * held + fallen
    soaked = np.minimum(soil / _SOAKED_SOIL, 1)
    flowing = np.sqrt(np.clip(inflow / state.usual_inflow, 0, 4))[:, None]
    heavy = np.maximum(rain - _HEAVY_RAIN, 0)
    return np.array([rain, heavy, rain * soaked, heavy * soaked**2, rain * flowing, rain * state.headroom[:, None]])


def ages(lead: int, cumulative: bool) -> np.ndarray:
    """How the days up to a lead are grouped, as (group, day): its own day, the day before, and the earlier ones."""
    age = np.arange(lead + 1, -1, -1)
    if cumulative:
        return np.array([age == 0, age == 1, (age > 1) & (age <= lead), age > lead], float)
    return np.array([age == 0, age == 1, (age > 1) * _FADING ** (age - 2.0)], float)
