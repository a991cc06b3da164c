"""What readings within the day add to the last row of a record."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.projection.releases import Release


@dataclass(frozen=True, eq=False)
class Present:
    inflow: float = np.nan  # m³/s, by the last hours; it stands in for the day's where it is more
    share_of_day: float = 1.0  # that has gone by since yesterday's last level
    release: Release | None = None  # at the latest reading, where a move or a timed reading gives its flow
