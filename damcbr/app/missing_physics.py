"""Where a release cannot be worked out, a dam is asked only for what it lacks.

Its physics cannot tell whether it has gates, as in the first two weeks that is learned from no day at all.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.text.sentences import text_of

if TYPE_CHECKING:
    from damcbr.app.dam_state import DamState

_FOR_GATES = (Code.GATES_EFFECT_UNKNOWN, Code.GATE_FLOW_UNKNOWN, Code.POOL_AREA_UNKNOWN, Code.POOL_UNKNOWN)


def request_of(dam: "DamState") -> Notice:
    physics = dam.record.water.physics()
    if dam.by_flow:
        return Notice(Code.FEW_OUTFLOWS if physics.pool else Code.POOL_UNKNOWN)
    return physics.request


def for_this_dam(dam: "DamState", notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(dict.fromkeys(fitted for notice in notices for fitted in _fitted(dam, notice)))


def _fitted(dam: "DamState", notice: Notice) -> list[Notice]:
    if notice.code in _FOR_GATES and dam.by_flow:
        return [request_of(dam)]
    if notice.code in (Code.INFLOW_FORECAST_UNUSED, Code.REPLAY_NEEDS_POOL) and _lacks_less(dam):
        return [*[Notice(Code.INFLOW_FORECAST_IDLE)] * (notice.code is Code.INFLOW_FORECAST_UNUSED), request_of(dam)]
    return [notice]


def _lacks_less(dam: "DamState") -> bool:
    """Than both the pool's area and a gate's discharge."""
    physics = dam.record.water.physics()
    return dam.by_flow or not (physics.balanced or physics.request.code is Code.GATES_EFFECT_UNKNOWN)


def refuse_unbalanced(dam: "DamState", row: int = -1) -> None:
    """Before a plan or an inflow is worked out on this row."""
    if dam.by_flow and not dam.record.water.physics(row).balanced:
        raise InputError(text_of(request_of(dam)))
