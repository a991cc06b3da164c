"""The terms through which the rain and gates to come act on the level.

Every term is at least 0 and never falls as any day's rain, or gates, grow. With weights that are not negative, that is
what makes the projection monotone. A lead's terms use no later day. Plans are (day, lead); terms are (term, day, lead).
"""

import numpy as np

from damcbr.dam.projection.hydraulics import gate_days
from damcbr.dam.projection.state import SOIL_SPAN, State

_HEAVY_RAIN = 10.0  # mm in a day
_SOAKING_RAIN = 30.0  # mm in all; more than this runs off readily
_SOAKED_SOIL = 300.0  # mm held; wetter ground sheds no greater share of the rain


def heavy_rain(rain: np.ndarray) -> np.ndarray:
    """The running total of what falls beyond a light day's rain, in millimetres."""
    return np.maximum(rain - _HEAVY_RAIN, 0).cumsum(axis=1)


def storm_size(rain: np.ndarray) -> np.ndarray:
    """The most rain in three days running so far, in millimetres."""
    day_before = _delayed(rain)
    return np.maximum.accumulate(rain + day_before + _delayed(day_before), axis=1)


def rain_terms(state: State, rain: np.ndarray) -> np.ndarray:
    """In millimetres."""
    total = _arrived(rain)
    heavy = _arrived(np.maximum(rain - _HEAVY_RAIN, 0))
    soaking = np.maximum(total + state.rain[:, None] - _SOAKING_RAIN, 0)
    soaked = np.minimum(_soil(state, rain) / _SOAKED_SOIL, 1)
    runoff, flood = _arrived(rain * soaked), _arrived(rain * soaked**2)
    weighted = (factor[:, None] * total for factor in state.rain_factors.T)
    return np.array([*_by_age(rain), heavy, soaking, runoff, flood, _delayed(runoff), _delayed(flood), *weighted])


def gate_terms(state: State, gates: np.ndarray) -> np.ndarray:
    """In gate-days."""
    beyond_first = _arrived(np.maximum(gates - 1, 0))
    days_open = _arrived(np.minimum(gates, 1))
    factors = state.gate_factors.T
    return np.array([*_by_age(gates), beyond_first, *(factor[:, None] * days_open for factor in factors)])


def released(state: State, gates: np.ndarray) -> np.ndarray:
    """The gate-days that have acted on the level by each lead."""
    gates_before = np.hstack([state.gates[:, None], gates[:, :-1]])
    return gate_days(gates, gates_before, state.gate_delay[:, None]).cumsum(axis=1)


def _soil(state: State, rain: np.ndarray) -> np.ndarray:
    """The rain that the ground holds on each day of the plan."""
    kept = (1 - 2 / (SOIL_SPAN + 1)) ** np.arange(1, rain.shape[1] + 1)
    return kept * (state.soil[:, None] + (rain / kept).cumsum(axis=1))


def _by_age(plan: np.ndarray) -> tuple[np.ndarray, ...]:
    """The lead's own day, the day before, and the sum of the days before that."""
    day_before = _delayed(plan)
    return plan, day_before, _delayed(day_before).cumsum(axis=1)


def _arrived(plan: np.ndarray) -> np.ndarray:
    """The running total, in which the last day counts half: its effect is still on the way."""
    return _delayed(plan).cumsum(axis=1) + plan / 2


def _delayed(plan: np.ndarray) -> np.ndarray:
    delayed = np.zeros_like(plan)
    delayed[:, 1:] = plan[:, :-1]
    return delayed
