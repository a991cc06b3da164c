"""Simulated floods, which stand in where a record is short or has seen nothing as large."""

from functools import cache

import numpy as np

from damcbr.dam.inflow.catchment import Catchment
from damcbr.dam.inflow.moments import COMMON_RAIN
from damcbr.dam.inflow.windows import gamma_volume

_STORM_EVERY, _STORM_HOURS = 150, 18  # hours; the mean and the median
_BASE_FLOW = 0.28  # of the mean runoff
_SEASON = 2400  # hours of each catchment
_RESPONSE_HOURS = np.tile([4.0, 6, 9, 13, 19, 28], 3)


@cache
def simulated_catchment() -> Catchment:
    """An hourly record that passes through quick and slow catchments in turn. Its mean inflow is about 1."""
    chance = np.random.default_rng(0)
    count = _SEASON * len(_RESPONSE_HOURS)
    rain = _storms(chance, count)
    held = _routed(rain, 48) * 48
    runoff = rain * (0.15 + 0.6 * held / (held + 60)) * _wander(chance, count, 24, 0.4)
    quick = np.concatenate(
        [
            0.6 * _routed(part, hours) + 0.4 * _routed(part, 3 * hours)
            for part, hours in zip(np.split(runoff, len(_RESPONSE_HOURS)), _RESPONSE_HOURS, strict=True)
        ]
    )
    inflow = (quick + 0.4 * _routed(runoff, 150)) / runoff.mean() + _BASE_FLOW
    inflow *= _wander(chance, count, 3, 0.05) / inflow.mean()
    return Catchment(np.arange(count, dtype=float), inflow, rain, np.full(count, np.nan))


def _storms(chance: np.random.Generator, count: int) -> np.ndarray:
    """Hourly rain in mm: storms of random length and strength, each of random bursts."""
    hours, rain = np.arange(count), np.zeros(count)
    for start in chance.integers(count, size=count // _STORM_EVERY):
        storm = hours[start : start + 2 + int(_STORM_HOURS * chance.lognormal(sigma=0.7))]
        rain[storm] += chance.lognormal(sigma=0.8) * np.sin(np.pi * (np.arange(len(storm)) + 0.5) / len(storm))
    rain *= _wander(chance, count, 3, 0.8)
    return rain * COMMON_RAIN / rain.mean()


def _wander(chance: np.random.Generator, count: int, hours: int, spread: float) -> np.ndarray:
    """A random factor for each hour, which is drawn anew every so many hours."""
    knots = np.arange(0, count + hours, hours)
    return np.exp(np.interp(np.arange(count), knots, chance.normal(0, spread, len(knots))))


def _routed(water: np.ndarray, delay: float) -> np.ndarray:
    hydrograph = np.diff(gamma_volume(np.arange(-1, 4 * delay), delay), 2)
    return np.convolve(water, hydrograph)[: len(water)]
