"""What may flow in: an ensemble of equally likely members."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

MEMBERS = 200  # a release rests on the wettest few, so with fewer it would jump when one precedent changes
LOW, MIDDLE, HIGH = 0.1, 0.5, 0.9  # the shares that give the band and its middle
SCORES = np.array([NormalDist().inv_cdf((member + 0.5) / MEMBERS) for member in range(MEMBERS)])  # mild to severe


@dataclass(frozen=True, eq=False)
class Futures:
    edges: np.ndarray  # (lead): the end of each interval, in hours from now
    inflow: np.ndarray  # (row, member, lead): m³/s, the mean of the interval
    rain: np.ndarray  # (row, member, lead): mm in the interval
    precedents: np.ndarray  # (row, member): the precedent's time in hours since 1970; NaN for a simulated one


def quantile(members: np.ndarray, share: float | tuple[float, ...]) -> np.ndarray:
    """The value that this share of the members stay under. The members are on the last axis but one."""
    return np.quantile(members, share, axis=-2, method="hazen")
