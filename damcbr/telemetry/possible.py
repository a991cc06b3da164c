"""Values that cannot be true at any dam."""

import numpy as np

from damcbr.telemetry.limits import HIGHEST_LEVEL, LOWEST_LEVEL, MAX_GATES, MAX_RAIN

_AMAZON = 300_000  # m³/s in flood


def impossible(field: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """For each reason, a mask of the values that it rules out. No value is ruled out twice."""
    if field == "rain":
        return {"rain cannot be negative": values < 0, "more than the world record for a day": values > MAX_RAIN}
    if field in ("gates", "peak_gates"):
        too_many = values > MAX_GATES
        no_count = ((values < 0) | (values > np.floor(values))) & ~too_many
        return {"not a count of gates": no_count, f"more than the limit of {MAX_GATES} gates": too_many}
    if field == "inflow":
        return {"more than any river carries": np.abs(values) > _AMAZON}
    return {"no pool on earth lies at this level": (values < LOWEST_LEVEL) | (values > HIGHEST_LEVEL)}
