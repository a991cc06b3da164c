"""The order in which gates are raised, and the settings that steps of a lift can reach. Gates count from 0 here."""

from collections.abc import Iterator, Sequence

import numpy as np

_ROUNDING = 1e-6  # as a share of a step


def working_order(count: int, order: Sequence[int], failed: Sequence[int], lifts: np.ndarray) -> np.ndarray:
    """The gates that work, the open ones first: in the dam's order, which counts from 1, and then from the middle."""
    from_middle = np.argsort(np.abs(np.arange(count) - (count - 1) / 2), kind="stable") + 1
    gates = np.array([gate for gate in dict.fromkeys([*order, *from_middle]) if gate not in failed], int) - 1
    return gates[np.argsort(~(lifts[gates] > 0), kind="stable")]


def ladder(lifts: np.ndarray, gates: np.ndarray, step: float, height: float) -> tuple[np.ndarray, int]:
    """Each setting from all shut to all open as (setting, gate) in m, and the place of these `lifts` among them.

    From one to the next, one of the `gates` moves by a step: the lowest goes up, or the highest comes down. So the
    flow stays even, and no gate is moved back and forth.
    """
    lower, higher = list(_lowered(lifts, gates[::-1], step)), list(_raised(lifts, gates, step, height))
    return np.array([*reversed(lower), lifts, *higher]).round(6), len(lower)


def _raised(lifts: np.ndarray, gates: np.ndarray, step: float, height: float) -> Iterator[np.ndarray]:
    while len(gates) and lifts[gate := gates[lifts[gates].round(6).argmin()]] < height - _ROUNDING:
        lifts = lifts.copy()
        lifts[gate] = min(step * (np.floor(lifts[gate] / step + _ROUNDING) + 1), height)
        yield lifts


def _lowered(lifts: np.ndarray, gates: np.ndarray, step: float) -> Iterator[np.ndarray]:
    while len(gates) and lifts[gate := gates[lifts[gates].round(6).argmax()]] > 0:
        lifts = lifts.copy()
        lifts[gate] = step * max(np.ceil(lifts[gate] / step - _ROUNDING) - 1, 0)
        yield lifts
