"""Where a release cannot be worked out, a dam with no gates is asked only for what it lacks."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.sentences import text_of

if TYPE_CHECKING:
    from damcbr.app.dam_state import DamState

_REQUESTS = (Code.GATES_EFFECT_UNKNOWN, Code.POOL_UNKNOWN, Code.REPLAY_NEEDS_POOL)


def request_of(dam: "DamState") -> Notice:
    """For a dam with no gates."""
    return Notice(Code.FEW_OUTFLOWS if dam.record.water.physics().pool else Code.POOL_UNKNOWN)


def for_this_dam(dam: "DamState", notices: Iterable[Notice]) -> tuple[Notice, ...]:
    if not dam.by_flow:
        return tuple(notices)
    fitted = []
    for notice in notices:
        if notice.code is Code.INFLOW_FORECAST_UNUSED:
            fitted += [Notice(Code.INFLOW_FORECAST_IDLE), request_of(dam)]
        else:
            fitted.append(request_of(dam) if notice.code in _REQUESTS else notice)
    return tuple(dict.fromkeys(fitted))


def refuse_unbalanced(dam: "DamState", row: int = -1) -> None:
    """Before a plan or an inflow is worked out on this row."""
    if dam.by_flow and not dam.record.water.physics(row).balanced:
        raise InputError(text_of(request_of(dam)))
