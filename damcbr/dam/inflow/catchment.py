"""What came in, on the record's own time axis."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import Rows


@dataclass(frozen=True, eq=False)
class Catchment(Rows):
    """A row for each reading of the level. Amounts are of the time since the row before, and NaN is unknown."""

    hours: np.ndarray  # since 1970 by the dam's clock, strictly rising, at any spacing
    inflow: np.ndarray  # m³/s, the mean; it may be negative
    rain: np.ndarray  # mm
    upstream: np.ndarray  # m³/s, the mean release of a dam above
