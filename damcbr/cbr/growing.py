"""Arrays that are appended to."""

import numpy as np


def grown(array: np.ndarray, needed: int) -> np.ndarray:
    """The same rows in an array of at least this length. It grows by a share, so that appending stays linear."""
    if needed <= len(array):
        return array
    larger = np.empty((needed + needed // 4, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
