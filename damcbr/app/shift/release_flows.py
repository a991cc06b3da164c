"""The flow that a move or a warning means."""

from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from damcbr.dam.advice.prospect import known
from damcbr.dam.operations.amounts import Amounts
from damcbr.dam.rating import Rating

if TYPE_CHECKING:
    from damcbr.app.dam_state import DamState

_ROUNDING = 1.05  # of a flow that is announced


def expected_outflow(dam: "DamState", day: date, release: Amounts) -> float | None:
    """The outflow that was given, or else what the opening or the gates would pass on this day."""
    if release.outflow is not None or dam.latest_level is None:
        return release.outflow
    return known(_rating_on(dam, day).outflow(Amounts(opening=release.opening) if dam.by_flow else release))


def equivalent_of(dam: "DamState", day: date, release: Amounts) -> Amounts:
    """Its outflow on this day, the opening that would pass as much, and the most gates that would pass no more."""
    outflow = expected_outflow(dam, day, release)
    if outflow is None or dam.latest_level is None or dam.by_flow:
        return Amounts(outflow=outflow)
    rating = _rating_on(dam, day)
    too_many = np.flatnonzero(rating.by_count[1:] > outflow * _ROUNDING)
    gates = int(too_many[0]) if len(too_many) else None
    return Amounts(gates=gates, opening=known(float(rating.opening(outflow))), outflow=outflow)


def _rating_on(dam: "DamState", day: date) -> Rating:
    record, is_now = dam.record, day >= dam.record.last_day
    row = record.position(min(day, record.last_day))
    water, held = (dam.now.water, dam.now.present.release) if is_now else (None, None)
    return Rating.of(water or record.water, row, record.days.level.ffill().iloc[row], decided=is_now, held=held)
