"""A release as the gates can make it, within the dam's rules: in whole gates, or with each lift in its steps."""

from dataclasses import replace

import numpy as np

from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.arrays import otherwise
from damcbr.dam.reservoir.lifting import ladder
from damcbr.dam.reservoir.outlets import MISRATED
from damcbr.dam.rules import Bound, allowed_range, usable_counts

_ROUNDING = 1e-9  # as a share of a flow
_SAME_FLOW = 0.005  # as a share; lifts that are kept and pass this nearly the flow on record are said to pass that


def within_rules(
    works: OutletWorks, gates: np.ndarray, outflow: np.ndarray, bounds: list[Bound]
) -> tuple[np.ndarray, ...]:
    """The gates and the outflow nearest to these that the bounds allow. A floor wins over a ceiling."""
    least, most = works.range_now(bounds)
    outflow = np.maximum(np.minimum(otherwise(outflow, 0.0), most), least)
    outlets = works.physics.outlets
    if not outlets.has_gates:
        return gates, outflow
    choices = works.choices(bounds)
    whole = np.array([each[_nearest(each, *row)] for each, *row in zip(choices, outflow, least, most, strict=True)])
    outflow = np.where(outlets.are_whole(works.release) & outlets.can_plan_gates, whole, outflow)
    return works.gates_for(outflow, bounds), outflow


def in_steps(works: OutletWorks, gates: float, outflow: float, bounds: list[Bound]) -> tuple[np.ndarray, float] | None:
    """For one moment, the lifts in the dam's steps that come nearest to this outflow, and the outflow with them.

    It is None where the flow of a lift is unknown, and where lifts that were not read are to stay as they are.
    """
    outlets, settings, now, level = works.physics.outlets, works.settings, works.release, float(works.level[0])
    if outlets.by_opening is None or settings.opening_step is None or np.isnan(gates + outflow + level):
        return None
    fewest, most_gates = (float(each[0]) for each in allowed_range([each for each in bounds if each.in_gates], 1))
    usable = usable_counts(settings)
    allowed = np.append(usable[(usable >= fewest) & (usable <= min(most_gates, works.nameable[0]))], gates)
    lifts, is_as_now = _lifts_now(works)
    if not is_as_now and np.isnan(now.opening[0]) and (gates, outflow) == (now.gates[0], now.outflow[0]):
        return None
    order = works.order(lifts)[: int(max(allowed.max(), (lifts > 0).sum()))]
    settings_of_lifts, here = ladder(lifts, order, settings.opening_step, outlets.highest_lift(level, lifts))
    least, most = (float(each[0]) for each in works.range_now(bounds))
    other, held = min(float(now.other[0]), max(outflow, least)), float(now.outflow[0])
    spills = outlets.as_seen(now, level, outflow) * outlets.discharge(level, settings_of_lifts)
    flows = np.minimum(other + spills, outlets.capacity)

    is_allowed = np.isin((settings_of_lifts > 0).sum(axis=1), allowed)
    is_the_way = np.ones(len(flows), bool)
    if is_as_now and other == now.other[0]:
        off = abs(flows[here] - held)
        if not _SAME_FLOW * held < off < MISRATED * held or flows[here] < least == held:
            flows[here] = otherwise(np.array(held), flows[here])
        # Whatever the rating says, no gate is lowered for more flow or raised for less.
        way = np.sign(np.arange(len(flows)) - here)
        is_the_way = (way == 0) | ((way == np.sign(outflow - held)) & (way == np.sign(flows - held)))
    is_preferred = is_allowed & is_the_way & _is_within(flows, least, most)
    places = np.flatnonzero(is_preferred if is_preferred.any() else is_allowed if is_allowed.any() else flows >= 0)
    places = places[np.argsort(np.abs(places - here), kind="stable")]
    place = places[_nearest(flows[places], outflow, least, most)]
    return settings_of_lifts[place], float(flows[place])


def of_rows(works: OutletWorks, bounds: list[Bound], rows: np.ndarray) -> tuple[OutletWorks, list[Bound]]:
    """The works and the bounds of some of the moments."""
    part = replace(works, release=works.release[rows], level=works.level[rows], most_ever=works.most_ever[rows])
    return part, [replace(each, release=each.release[rows]) for each in bounds]


def _lifts_now(works: OutletWorks) -> tuple[np.ndarray, bool]:
    """Each gate's lift, and whether that is how they stand. Unknown lifts start from shut, as a failed gate does."""
    now, lifts = works.release, works.lifts_now()
    if np.isnan(lifts[: now.lifts.shape[1] or 1]).any():
        lifts, count = np.zeros(len(lifts)), int(np.nan_to_num(now.gates[0]))
        if count and np.isfinite(now.opening[0]):
            lifts[works.order(lifts)[:count]] = now.opening[0] / count
    lifts = otherwise(lifts, 0.0)
    lifts[np.array(works.settings.failed_gates, int) - 1] = 0
    return lifts, bool((lifts > 0).sum() == now.gates[0])


def _is_within(flows: np.ndarray, least: float, most: float) -> np.ndarray:
    return (flows >= least * (1 - _ROUNDING)) & (flows <= max(least, most) * (1 + _ROUNDING))


def _nearest(flows: np.ndarray, wanted: float, least: float, most: float) -> int:
    """The place of the nearest flow within the limits; with none, of the lowest that is enough, or the highest."""
    if (is_within := _is_within(flows, least, most)).any():
        return int(np.where(is_within, np.abs(flows - wanted), np.inf).argmin())
    return int(np.where(flows >= least, flows, np.inf).argmin() if (flows >= least).any() else flows.argmax())
