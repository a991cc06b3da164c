"""The windows of time around a moment, and how water passes from one to another."""

from functools import lru_cache

import numpy as np

from damcbr.dam.inflow.leads import with_now

RECENT = 12  # windows of one step each, which end at the moment
_EARLIER = (18, 24, 36, 48, 72, 96, 144, 216, 336, 504, 720, 1008, 1440)  # hours before the moment
DELAYS = np.array([2.0, 5, 12, 30, 80])  # hours; the mean of each unit hydrograph
_DRYING = 72  # hours, of the soil


class Windows:
    """The past windows, oldest first, and then the leads. `before` and `after` are their bounds in hours from now."""

    def __init__(self, edges: np.ndarray) -> None:
        self.edges, self.step = edges, edges[0]
        recent = self.step * np.arange(1, RECENT + 1)
        back = np.concatenate([recent, [hours for hours in _EARLIER if hours > recent[-1]]])
        self.before, self.after = -with_now(back)[::-1], with_now(edges)
        self.past, self.leads = slice(len(back)), slice(len(back), None)
        self.widths = np.diff(self.after)

        bounds = np.concatenate([self.before, edges])
        lags = np.maximum(bounds - bounds[:, None], 0)
        # As (delay, from window, to window): the mean flow in one window that a flow of 1 in another gives.
        passed = np.array([gamma_volume(lags, delay) for delay in DELAYS])
        flows = np.maximum(-np.diff(np.diff(passed, axis=1), axis=2), 0) / np.diff(bounds)
        self.from_past, self.from_leads = flows[:, self.past, self.leads], flows[:, self.leads, self.leads]
        self.still_to_arrive = self.from_past - flows[:, self.past, self.past][..., -1:]  # beyond what arrives now
        # As (from window, to window): the mm in the soil at the end of one window from 1 mm an hour in another.
        self.soaking = _DRYING * np.diff(np.exp(-lags[:, 1:] / _DRYING), axis=0)

    def last(self, hours: float) -> np.ndarray:
        """The weights of the past windows in the mean of so many last hours."""
        bounds = np.maximum(self.before, -hours)
        return (bounds[:-1] - bounds[1:]) / bounds[0]


@lru_cache(maxsize=16)
def windows_for(edges: tuple[float, ...]) -> Windows:
    """The one Windows of these lead edges, which can so be a key for what is learned."""
    return Windows(np.array(edges))


def gamma_volume(hours: np.ndarray, delay: float) -> np.ndarray:
    """What has passed so many hours after a flow of 1 began, through a gamma unit hydrograph of shape 3."""
    scale = delay / 3
    x = np.maximum(hours, 0) / scale
    return scale * (x - 3 + np.exp(-x) * (3 + 2 * x + x**2 / 2))
