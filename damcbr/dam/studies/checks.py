"""Checks on the storms and plans that users give."""

import numpy as np
from numpy.typing import ArrayLike

from damcbr.errors import InputError

_NAMES = {"gates": "gate setting", "opening": "gate opening"}


def checked(**given: ArrayLike | None) -> dict[str, np.ndarray]:
    """The lists that are given, as arrays by day. Only an inflow may be negative."""
    arrays = {}
    for kind, values in given.items():
        if values is None:
            continue
        name = _NAMES.get(kind, kind)
        try:
            arrays[kind] = array = np.atleast_1d(np.asarray(values, dtype=float))
        except (TypeError, ValueError):
            raise InputError(f"The {name} of the plan is not a list of numbers. Give a number for each day.") from None
        if array.ndim > 1:
            raise InputError(f"The {name} of the plan is a table. Give one number for each day.")
        if not (valid := np.isfinite(array) & ((array >= 0) | (kind == "inflow"))).all():
            place = valid.argmin()
            cure = "Give a number." if kind == "inflow" else "Give 0 or more."
            raise InputError(f"The {name} on day {place + 1} of the plan is {array[place]:g}. {cure}")
    if len(releases := [kind for kind in arrays if kind not in ("rain", "inflow")]) > 1:
        raise InputError(f"The plan gives both {' and '.join(releases)}. Give one of them.")
    lengths = [(kind, len(array)) for kind, array in arrays.items()]
    for kind, days in lengths[1:]:
        if days != lengths[0][1]:
            raise InputError(
                f"The plan has {lengths[0][1]} days of {lengths[0][0]} but {days} of {kind}. Give both for each day."
            )
    return arrays
