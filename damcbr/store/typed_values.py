"""What the log keeps of the values that were typed."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from damcbr.dam.advice.advice import or_none
from damcbr.quantities import QUANTITIES
from damcbr.telemetry.observations import SeriesKey

TypedChange = tuple[SeriesKey, int, float, float]  # a series and a time, with the old value and the new one
_MOST_LISTED = 20


@dataclass(frozen=True)
class TypedValues:
    """Each change, with None for an unknown value. A long forecast is only counted, as the history holds it."""

    changes: tuple[tuple[SeriesKey, int, float | None, float | None], ...] = ()
    counts: dict[str, int] = field(default_factory=dict)  # by quantity

    @classmethod
    def of(cls, changes: Sequence[TypedChange]) -> "TypedValues":
        if len(changes) > _MOST_LISTED and QUANTITIES[changes[0][0].quantity].forecast_of:
            return cls(counts=dict(Counter(key.quantity for key, _time, _old, new in changes if not math.isnan(new))))
        return cls(tuple((key, int(time), or_none(old), or_none(new)) for key, time, old, new in changes))
