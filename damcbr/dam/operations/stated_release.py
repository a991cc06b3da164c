"""A release as an operator states it."""

import math
from dataclasses import dataclass

_SAME_FLOW, _SAME_OPENING = 0.05, 0.02  # as shares; both are read off roughly


@dataclass(frozen=True, kw_only=True)
class StatedRelease:
    """A release as it was given, with None for what was not. `gates` and `opening` follow from any `openings`."""

    gates: int | None = None
    opening: float | None = None  # m, summed over the gates
    outflow: float | None = None  # m³/s in all
    openings: tuple[float, ...] | None = None  # each gate's lift in m, gate 1 first

    def __post_init__(self) -> None:
        if self.openings is not None:
            lifts = tuple(map(float, self.openings))
            object.__setattr__(self, "openings", lifts)
            object.__setattr__(self, "gates", sum(lift > 0 for lift in lifts))
            object.__setattr__(self, "opening", round(sum(lifts), 9))

    @staticmethod
    def of(gates: float = math.nan, opening: float = math.nan, outflow: float = math.nan) -> "StatedRelease":
        """The release from numbers in which NaN is unknown."""
        lift, flow = (None if math.isnan(each) else float(each) for each in (opening, outflow))
        return StatedRelease(gates=None if math.isnan(gates) else round(gates), opening=lift, outflow=flow)

    @property
    def amounts(self) -> "StatedRelease":
        """The amounts alone, without whatever else a subclass holds."""
        return StatedRelease(gates=self.gates, opening=self.opening, outflow=self.outflow, openings=self.openings)

    @property
    def is_blank(self) -> bool:
        return self.amounts == StatedRelease()

    def is_more_than(self, other: "StatedRelease") -> bool | None:
        """Whether any amount that both give is larger. None if they give none in common."""
        triples = (
            (self.gates, other.gates, 0),
            (self.opening, other.opening, _SAME_OPENING),
            (self.outflow, other.outflow, _SAME_FLOW),
        )
        larger = [own > its * (1 + slack) for own, its, slack in triples if own is not None and its is not None]
        return any(larger) if larger else None

    def differs_from(self, other: "StatedRelease") -> bool:
        return bool(self.is_more_than(other) or other.is_more_than(self))

    def may_be_more_than(self, other: "StatedRelease") -> bool:
        is_more = self.is_more_than(other)
        return any((self.gates, self.opening, self.outflow)) if is_more is None else is_more
