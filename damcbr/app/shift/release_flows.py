"""The flow that a move or a warning means."""

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from damcbr.app.dam_state import DamState
from damcbr.dam.advice.advice import or_none
from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.history.state import Seen, estimate
from damcbr.dam.operations.lifts import check_lifts
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.quantities import MAX_GATES
from damcbr.telemetry.typed import as_number, as_numbers

_ROUNDING = 1.05  # of a flow that is announced


def expected_outflow(dam: DamState, day: date, release: StatedRelease) -> float | None:
    """The outflow that was given, or else what the opening or the gates would pass on this day."""
    if release.outflow is not None or dam.latest_level is None:
        return release.outflow
    works = works_on(dam, day)
    outlets, level = works.physics.outlets, float(works.level[0])
    spill, now = np.nan, works.release.one(0)
    if release.openings is not None:
        spill = float(outlets.discharge(level, np.array(release.openings)))
    elif release.opening is not None and outlets.by_opening:
        spill = float(outlets.rated(level, release.gates or works.release.gates[0] or np.nan, release.opening))
    spill *= outlets.as_seen(works.release, level, now.other + spill)
    if release.opening == now.opening and release.gates in (None, now.gates):
        spill = float(now.spill)  # as it was seen, which the rating may miss
    if np.isfinite(spill):
        return min(float(works.release.other[0]) + spill, outlets.capacity)
    return None if release.gates is None or dam.by_flow else or_none(works.through(np.array([release.gates], float))[0])


def equivalent_of(dam: DamState, day: date, release: StatedRelease) -> StatedRelease:
    """A release's outflow on a day, the opening that passes as much, and the most gates that pass no more."""
    outflow = expected_outflow(dam, day, release)
    if outflow is None or dam.latest_level is None or dam.by_flow:
        return StatedRelease(outflow=outflow)
    works = works_on(dam, day)
    too_many = np.flatnonzero(works.through(np.arange(1.0, MAX_GATES + 1)[None])[0] > outflow * _ROUNDING)
    gates = int(too_many[0]) if len(too_many) else None
    open_gates = release.gates or gates or int(np.nan_to_num(works.release.gates[0])) or 1
    is_as_now = np.isclose(outflow, works.release.outflow[0])
    flow = works.release.outflow[0] if is_as_now else outflow
    opening = works.set_to(open_gates, flow).opening[0]
    return StatedRelease(gates=gates, opening=or_none(opening), outflow=outflow)


def comparable_to(dam: DamState, day: date, release: StatedRelease, other: StatedRelease) -> StatedRelease:
    """The release, with an estimate in the other's terms where one gives only an opening and one only an outflow."""
    if not release.gates or dam.latest_level is None:
        return release
    if release.opening is None and other.outflow is None and release.outflow and other.opening:
        lift = works_on(dam, day).lift_for(release.gates, release.outflow)
        return replace(release, opening=or_none(release.gates * lift))
    if release.outflow is None and other.opening is None and release.opening and other.outflow:
        return replace(release, outflow=expected_outflow(dam, day, release))
    return release


def discharge(dam: DamState, level: Any, openings: Any) -> float:
    """What gates with these lifts, in m, pass at this level, in m³/s."""
    check_lifts(dam.settings, lifts := as_numbers(openings, "The openings", commas_part=True))
    spill = dam.record.water.in_hindsight.physics.outlets.discharge(as_number(level, "The level"), np.array(lifts))
    if np.isnan(spill):
        raise InputError(
            "The record cannot show what a lift passes. Enter crest_level and gate_width, or opening_table, in the "
            "dam's settings."
        )
    return float(spill)


def works_on(dam: DamState, day: date) -> OutletWorks:
    """The outlets as they stand now or, on a past day, before its decision."""
    record = dam.present.record
    row = int(record.last_rows(np.array(record.position(min(day, record.last_day)))))
    period = record.water.period(row)
    state = estimate(
        period.balance, np.array([row - period.first]), Seen.NOW if day >= record.last_day else Seen.MORNING
    )
    return OutletWorks(period.physics, dam.settings, state.now, state.last_level, np.array([np.nan]))
