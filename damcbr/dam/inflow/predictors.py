"""The terms through which the present, and what is to come, act on the inflow. All are in m³/s.

No term falls as the inflow now or the rain to come rises, and no weight is negative. So neither lowers the inflow.
"""

from functools import cached_property

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.inflow.integral import each_row
from damcbr.dam.inflow.moments import Moments
from damcbr.dam.inflow.windows import RECENT, Windows

_LOW_FLOW = 0.1  # of the usual inflow; added to a flow before it enters a ratio
_HIGH_FLOW = 6  # times the usual inflow; a higher flow shows no wetter catchment
_DAMP, _DRENCHED = 50.0, 150.0  # mm in the soil
_DOWNPOUR = 4.0  # mm an hour
_WET_SPELL = 3  # times the usual rain
_RISE_WEIGHTS = np.array([2.0, 1.5, 0.7])  # in the distance between cases, from the shortest span to the longest
_RAIN_WEIGHT, _SIZE_WEIGHT = 0.8, 0.7


class Predictors:
    """What the moments say of the flow to come. `flow` is the inflow now, without the gauge's noise."""

    def __init__(self, moments: Moments, windows: Windows) -> None:
        self.moments, self.windows = moments, windows
        spans = [*(windows.step * np.array([3, 7, RECENT])), max(72, 20 * windows.step)]
        weights = np.column_stack([windows.last(hours) for hours in spans])
        means = each_row(moments.inflow, weights).T
        # What the last step lacks of no flow would lower the means alone, and so pass for a rise.
        lacking = weights[-1, :, None] * np.minimum(moments.inflow[:, -1] + moments.noise, 0)
        self._short, _, self._long, self._days = np.maximum(means - lacking, 0)
        self.flow = np.maximum(means[1] + self._beyond_noise(moments.inflow[:, -1] - means[1]), 0)
        self.floor = _LOW_FLOW * moments.usual_inflow
        self.least = np.minimum(means[2], 0)  # a pool that evaporates has a negative inflow
        self._soil = each_row(moments.rain, windows.soaking[windows.past])

    def of_flow(self) -> np.ndarray:
        """The inflow now, the parts of it that may last, and its rise and fall, as (term, row)."""
        flow, usual, inflow = self.flow, self.moments.usual_inflow, self.moments.inflow
        soil_before = self._soil[:, self.windows.past][:, -2]
        lasting = [np.minimum(flow, other) for other in (self._short, self._long, self._days, usual)]
        lasting += [np.sqrt(flow * usual), flow / (1 + soil_before / _DAMP)]
        # A sharp rise counts as far as the step before had begun it, so a lone spike is not carried further.
        begun = np.maximum(inflow[:, -2] - self._long, 0)
        rises = [np.minimum(self._beyond_noise(flow - self._short), begun), self._beyond_noise(flow - self._long)]
        return np.array([flow, self._days, self.least, *lasting, *np.maximum(rises, 0), *np.minimum(rises, 0)])

    def fallen_runoff(self) -> np.ndarray:
        """What the rain so far may shed, as (kind, row, past window)."""
        return self._runoff(self.moments.rain[:, None], self._soil[:, None, self.windows.past])[:, :, 0]

    def coming_runoff(self, rain: np.ndarray) -> np.ndarray:
        """What this rain (row, member, lead) in mm an hour may shed, as (kind, row, member, lead)."""
        leads = self.windows.leads
        return self._runoff(rain, self._soil[:, None, leads] + rain @ self.windows.soaking[leads, leads])

    def upstream_so_far(self) -> np.ndarray:
        """The release above, less that of now, as (row, past window)."""
        return otherwise(self.moments.upstream - self.moments.upstream[:, -1:], 0.0)

    def wetness(self, steps: int) -> np.ndarray:
        """The mean rain of so many last steps, in units of a wet spell's."""
        mean = each_row(self.moments.rain, self.windows.last(steps * self.windows.step))
        return mean / (_WET_SPELL * self.moments.usual_rain)

    @cached_property
    def shape(self) -> np.ndarray:
        """The attributes of a case that do not depend on its size: its rise over three spans, and its recent rain."""
        flows = np.column_stack([self.flow, self._short, self._long, self._days])
        logs = np.log(flows + (self.floor + 2 * self.moments.noise)[:, None])
        rain = np.log1p(np.column_stack([self.wetness(2), self.wetness(RECENT)]))
        return np.hstack([_RISE_WEIGHTS * (logs[:, :1] - logs[:, 1:]), _RAIN_WEIGHT * rain])

    def size(self) -> np.ndarray:
        """The attribute of a case that tells a flood from a freshet."""
        return _SIZE_WEIGHT * np.log(self.flow + self.floor)

    def _runoff(self, rain: np.ndarray, soil: np.ndarray) -> np.ndarray:
        """The rain as a flow, at the record's ratio of the two, times each sign that it will run off."""
        usual = self.moments.usual_inflow
        shed = rain * (usual / self.moments.usual_rain)[:, None, None]
        river = (np.maximum(self.flow, self._days) / usual)[:, None, None]
        # A storm wets its own catchment, however low the river was.
        flowing = shed * np.sqrt(np.clip((soil / _DRENCHED) ** 2, river, _HIGH_FLOW))
        damp = np.minimum(soil / _DAMP, 1)
        return np.array([flowing, flowing * damp, shed * damp * np.minimum(rain / _DOWNPOUR, 1)])

    def _beyond_noise(self, change: np.ndarray) -> np.ndarray:
        """Nothing of a change within the gauge's noise, and nearly all of one far beyond it."""
        noise = self.moments.noise
        beyond = np.abs(change) > noise
        return np.where(beyond, change - noise**2 / np.where(beyond, change, 1), 0)
