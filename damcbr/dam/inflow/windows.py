"""The windows of time around a moment, and how water passes from one to another."""

from functools import cached_property, lru_cache

import numpy as np

from damcbr.dam.inflow.leads import with_now

RECENT = 12  # windows of one step each, which end at the moment
_EARLIER = (18, 24, 36, 48, 72, 96, 144, 216, 336, 504, 720, 1008, 1440)  # hours before the moment
DELAYS = np.array([2.0, 5, 12, 30, 80])  # hours; the mean of each unit hydrograph
_DRYING = (48, 480)  # hours, of the topsoil and of the ground below


class Windows:
    """The past windows, oldest first, and then the leads. Each matrix is (from window, to window)."""

    def __init__(self, edges: np.ndarray) -> None:
        self.edges, self.step = edges, edges[0]
        recent = self.step * np.arange(1, RECENT + 1)
        back = np.concatenate([recent, [hours for hours in _EARLIER if hours > recent[-1]]])
        self.before, self.after = -with_now(back)[::-1], with_now(edges)
        self.past, self.leads = slice(len(back)), slice(len(back), None)
        self.widths = np.diff(self.after)
        self._bounds = np.concatenate([self.before, edges])

    def last(self, hours: float) -> np.ndarray:
        """The weights of the past windows in the mean of so many last hours."""
        covered = np.diff(np.maximum(self.before, -hours))
        return covered / covered.sum()

    @cached_property
    def delays(self) -> np.ndarray:
        """For each of the DELAYS, the mean flow in a window that a flow of 1 in another gives."""
        lags = self._bounds - self._bounds[:, None]
        passed = np.array([gamma_volume(lags, delay) for delay in DELAYS])
        return np.maximum(-np.diff(np.diff(passed, axis=1), axis=2), 0) / np.diff(self._bounds)

    @cached_property
    def soaking(self) -> np.ndarray:
        """For the topsoil and the ground, the mm held at the end of a window from 1 mm an hour in another."""
        ages = np.maximum(self._bounds[1:] - self._bounds[:, None], 0)
        return np.array([hours * np.diff(np.exp(-ages / hours), axis=0) for hours in _DRYING])


@lru_cache(maxsize=32)
def windows_for(edges: tuple[float, ...]) -> Windows:
    return Windows(np.array(edges))


def gamma_volume(hours: np.ndarray, delay: float) -> np.ndarray:
    """What has passed so many hours after a flow of 1 began, through a gamma unit hydrograph of shape 3."""
    scale = delay / 3
    x = np.maximum(hours, 0) / scale
    return scale * (x - 3 + np.exp(-x) * (3 + 2 * x + x**2 / 2))
