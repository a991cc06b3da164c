"""Long columns that gain a few values at a time, without being copied each time."""

from threading import Lock

import numpy as np

_SPARE = 4096  # values
_claiming = Lock()


class _Buffer(np.ndarray):
    used: int


def appended(values: np.ndarray, more: np.ndarray) -> np.ndarray:
    """The values and then more, along the first axis. Nobody may write to the result, as it can share their memory.

    Only the first to add to a column gets the room behind it. Any other gets a copy.
    """
    buffer, count = values.base, len(values) + len(more)
    with _claiming:
        if not (isinstance(buffer, _Buffer) and buffer.used == len(values) and count <= len(buffer)):
            buffer = _Buffer((count + _SPARE, *values.shape[1:]), values.dtype)
            buffer[: len(values)] = values
        buffer.used = count
    buffer[len(values) : count] = more
    return np.ndarray((count, *values.shape[1:]), values.dtype, buffer)  # unlike a slice of it, its base is the buffer
