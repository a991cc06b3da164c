"""The intervals in which the futures are given."""

import numpy as np

LONGEST_HORIZON = 336  # hours
_STEPS = (1, 2, 3, 6, 12, 24)  # hours; each divides a day
_WIDTHS = ((12, 1), (24, 3), (48, 6), (72, 8), (LONGEST_HORIZON, 12))  # up to this lead, intervals of this width


def lead_edges(step: float, horizon: float = 120) -> np.ndarray:
    """The ends of the lead intervals in hours from now, for a record with this step, up to the horizon's whole day."""
    if not 0 < horizon <= LONGEST_HORIZON:
        raise ValueError(f"the horizon must be above 0 and at most {LONGEST_HORIZON} hours, not {horizon}")
    finest = min(_STEPS, key=lambda usual: abs(usual - step))
    edges = [0]
    while edges[-1] < horizon or edges[-1] % 24:
        width = next(width for reach, width in _WIDTHS if edges[-1] < reach)
        edges.append(edges[-1] + max(width, finest))
    return np.array(edges[1:], float)


def with_now(edges: np.ndarray) -> np.ndarray:
    """The bounds of the lead intervals, which start at 0."""
    return np.concatenate([[0.0], edges])
