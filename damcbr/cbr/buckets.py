"""Which hash bucket a key falls in (Mohsin et al., Tables I and II)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

RAIN_BUCKETS = ("Light", "Moderate", "Heavy", "Very heavy")
CHANGE_BUCKETS = ("Alert", "Warning", "Danger")


@dataclass(frozen=True)
class BucketLimits:
    """The edges between buckets of mean rain (mm) and of ΔWL. The defaults are the paper's."""

    rain: tuple[float, ...] = (11.0, 32.0, 62.0)
    change: tuple[float, ...] = (0.0034, 0.0061)

    def __post_init__(self) -> None:
        for name, edges, buckets in (("rain", self.rain, RAIN_BUCKETS), ("ΔWL", self.change, CHANGE_BUCKETS)):
            if len(edges) != len(buckets) - 1 or not all(low <= high for low, high in pairwise(edges)):
                raise ValueError(f"the {name} limits must be {len(buckets) - 1} numbers in rising order, not {edges}")


def bucket_starts(edges: tuple[float, ...]) -> np.ndarray:
    """The lowest key of each bucket after the first, which alone includes its upper edge. NaN starts one more."""
    return np.maximum([*edges, np.nan], np.nextafter(edges[0], np.inf))


def bucket_of(keys: np.ndarray, edges: tuple[float, ...]) -> np.ndarray:
    """An unknown key (NaN) gives -1."""
    return np.where(np.isnan(keys), -1, bucket_starts(edges).searchsorted(keys, "right"))
