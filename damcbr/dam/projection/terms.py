"""The terms through which today's reading and the rain to come act on the inflow.

No term falls as today's level, rain or inflow rises, or any day's rain to come. With weights that are not negative,
that is what makes every member monotone.
"""

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.projection.state import SOIL_SPAN, TOPSOIL_SPAN, State

_SOAKED_SOIL, _SOAKED_TOPSOIL = 300.0, 150.0  # mm held; wetter ground sheds no greater share of the rain
_STORM = 20.0  # mm in the topsoil, at which a flow counts as half storm
_HIGH_FLOW = 4  # times the usual inflow; a higher flow shows no wetter catchment
_FADING = 0.75  # of a day's runoff, from one day to the next


def flow_terms(state: State, recorded: np.ndarray, by_balance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As (term, row): those of water coming in, which are never negative, and those of a net loss.

    Each is today's inflow, or a part of it, times something that may make it last.
    """
    gain, loss, usual = np.maximum(recorded, 0), np.minimum(recorded, 0), state.usual_inflow
    smooth = 1 / (1 + state.roughness / (np.abs(state.base_inflow) + usual / 10))
    gains = [
        gain,
        np.maximum(by_balance, 0),
        np.minimum(gain, np.maximum(state.base_inflow, 0)),
        np.minimum(gain, usual),
        np.sqrt(gain * usual),
        gain * smooth,
        gain / (1 + state.topsoil / _STORM),
        gain * state.headroom,
    ]
    losses = [
        loss,
        np.minimum(by_balance, 0),
        np.maximum(loss, -usual),
        loss * smooth,
        loss * state.headroom,
        loss * (state.gates == 0),
    ]
    return np.array(gains), np.array(losses)


def runoff_terms(state: State, inflow: np.ndarray, rain_to_come: np.ndarray, gates: np.ndarray | None) -> np.ndarray:
    """Each day's rain in mm, times what may make it run off. From (lead, row, member) to (term, day, row, member).

    Day 0 is today. `gates`, as (day, row), are given where their release is not added back to the inflow.
    """
    today = otherwise(state.rain, state.usual_rain)[:, None]
    rain = np.concatenate([np.broadcast_to(today, (1, *rain_to_come.shape[1:])), rain_to_come])
    soaking = rain * np.minimum(_held(rain, state.soil, SOIL_SPAN) / _SOAKED_SOIL, 1)
    flowing = np.sqrt(np.clip(inflow / state.usual_inflow, 0, _HIGH_FLOW))[:, None]
    if gates is not None:
        shut, shut_before = (gates[: len(rain)] == 0)[..., None], (state.gates == 0)[:, None]
        return np.array([rain, soaking, rain * state.headroom[:, None], rain * shut_before, rain * flowing * shut])
    storming = rain * np.minimum(_held(rain, state.topsoil, TOPSOIL_SPAN) / _SOAKED_TOPSOIL, 1)
    waves = np.array([np.sin(state.season), np.cos(state.season)])[..., None]
    by_season = (soaking * share for share in (*(1 + waves) / 2, *(1 - waves) / 2))
    return np.array([rain, rain * flowing, soaking * flowing, storming * flowing, *by_season])


def release_terms(state: State, gates: np.ndarray, outflow: np.ndarray) -> np.ndarray:
    """From (day, row) to (term, day, row). Their weights have either sign, since gates open when water arrives."""
    spilling = np.minimum(gates, 1)
    return np.array([gates, spilling, spilling * state.room, np.sqrt(np.maximum(outflow, 0))])


def ages(lead: int, cumulative: bool) -> np.ndarray:
    """How the days up to a lead are grouped, as (group, day): its own day, the day before, and the earlier ones."""
    age = np.arange(lead + 1, -1, -1)
    if cumulative:
        return np.array([age == 0, age == 1, (age > 1) & (age <= lead), age > lead], float)
    return np.array([age == 0, age == 1, (age > 1) * _FADING ** (age - 2.0)], float)


def _held(rain: np.ndarray, start: np.ndarray, span: int) -> np.ndarray:
    """The rain that the ground holds after each day."""
    soil, held = np.empty(rain.shape), start[:, None]
    for day, fallen in enumerate(rain):
        soil[day] = held = (1 - 2 / (span + 1)) * held + fallen
    return soil
