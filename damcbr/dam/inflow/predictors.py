"""The terms through which the present, and what is to come, act on the inflow. All are in m³/s.

No term falls as the inflow now or any rain rises, and no weight is negative, so neither lowers the expected inflow.
"""

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.inflow.integral import each_row
from damcbr.dam.inflow.moments import Moments
from damcbr.dam.inflow.tune import P
from damcbr.dam.inflow.windows import RECENT, Windows

_SOAKED = (100.0, 300.0)  # mm in the topsoil and in the ground; wetter soil sheds no greater share of the rain
_HIGH_FLOW = 4  # times the usual inflow; a higher flow shows no wetter catchment


class Predictors:
    def __init__(self, moments: Moments, windows: Windows) -> None:
        self.moments, self.windows = moments, windows
        spans = [*(windows.step * np.array([3, 6, RECENT])), max(72, 20 * windows.step), np.inf]
        self._means = each_row(moments.inflow, np.array([windows.last(hours) for hours in spans]).T).T
        self._noise = P["noise"] * _zigzag(moments.inflow[:, -RECENT:-1])
        self._now = self._means[1] + _beyond(moments.inflow[:, -1] - self._means[1], self._noise)
        self.flow = np.maximum(self._now, 0)
        self.floor = P["floor"] * moments.usual_inflow
        self.least = np.minimum(self._means[2], 0)  # a pool that evaporates has a negative inflow
        self._held = [each_row(moments.rain, soaking[windows.past]) for soaking in windows.soaking]

    def of_flow(self) -> np.ndarray:
        """The inflow now, the parts of it that may last, and its rise, as (term, row)."""
        flow, usual = self.flow, self.moments.usual_inflow
        short, middle, long, days, _ = np.maximum(self._means, 0)
        rises = [_beyond(flow - mean, self._noise) for mean in (short, long)]
        return np.array(
            [
                flow,
                middle,
                np.minimum(flow, long),
                np.minimum(flow, days),
                days,
                np.minimum(flow, usual),
                np.sqrt(flow * days),
                np.sqrt(flow * usual),
                *np.maximum(rises, 0),
                *np.minimum(rises, 0),
                self.least,
            ]
        )

    def fallen_runoff(self) -> np.ndarray:
        """What the rain so far may shed, as (kind, row, past window)."""
        held = [held[:, None, self.windows.past] for held in self._held]
        return self._runoff(self.moments.rain[:, None], *held)[:, :, 0]

    def coming_runoff(self, rain: np.ndarray) -> np.ndarray:
        """What this rain (row, member, lead) in mm an hour may shed, as (kind, row, member, lead)."""
        leads = self.windows.leads
        pairs = zip(self._held, self.windows.soaking, strict=True)
        return self._runoff(rain, *(held[:, None, leads] + rain @ soaking[leads, leads] for held, soaking in pairs))

    def _runoff(self, rain: np.ndarray, topsoil: np.ndarray, ground: np.ndarray) -> np.ndarray:
        usual = self.moments.usual_inflow
        shed = rain * (usual / self.moments.usual_rain)[:, None, None]
        flowing = np.sqrt(np.minimum(self.flow / usual, _HIGH_FLOW))[:, None, None]
        storming, soaked = np.minimum(topsoil / _SOAKED[0], 1), np.minimum(ground / _SOAKED[1], 1)
        return np.array([shed * flowing, shed * storming * flowing, shed * storming * soaked])

    def upstream_so_far(self) -> np.ndarray:
        """The release above, less that of now, as (row, past window)."""
        return otherwise(self.moments.upstream - self.moments.upstream[:, -1:], 0.0)

    def shape(self) -> np.ndarray:
        """The attributes of a case that do not depend on its size: the rise over three spans, and the recent rain."""
        short, _, long, days, _ = np.maximum(self._means, 0)
        now, short, long, days = np.log(np.array([self.flow, short, long, days]) + self.floor + 3 * self._noise)
        rain = [np.log1p(self.recent_rain(steps * self.windows.step)) for steps in (2, RECENT)]
        return np.column_stack(
            [
                P["wr1"] * (now - short),
                P["wr2"] * (now - long),
                P["wr3"] * (now - days),
                P["wrain"] * rain[0],
                P["wrain"] * rain[1],
            ]
        )

    def size(self) -> np.ndarray:
        """The attribute of a case that tells a flood from a freshet."""
        return P["wsize"] * np.log(self.flow + self.floor)

    def recent_rain(self, hours: float) -> np.ndarray:
        """The mean rain of the last hours, in units of a wet spell's."""
        return each_row(self.moments.rain, self.windows.last(hours)) / (3 * self.moments.usual_rain)


def _zigzag(flows: np.ndarray) -> np.ndarray:
    """The mean size of the moves that were at once reversed, which is what a noisy gauge makes."""
    moves = np.diff(flows)
    first, second = moves[:, :-1], moves[:, 1:]
    reversed_ = np.where(first * second < 0, np.minimum(np.abs(first), np.abs(second)), 0)
    return each_row(reversed_, np.full(first.shape[1], 1 / first.shape[1]))


def _beyond(change: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The part of a change that noise does not explain."""
    return change - np.clip(change, -noise, noise)
