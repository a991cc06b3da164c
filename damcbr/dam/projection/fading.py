"""The fading mean, compiled: every fit of the water takes a dozen."""

import numpy as np

from damcbr.cbr.kernels.compiling import kernel


@kernel
def fade(values: np.ndarray, kept: float) -> None:
    """Replace the values by their means. Each day keeps this share of the weight of the days before it."""
    mean, weight = np.nan, 0.0
    for day in range(len(values)):
        weight *= kept
        if np.isfinite(values[day]):
            weight += 1
            mean = values[day] if weight == 1 else mean + (values[day] - mean) / weight
        values[day] = mean
