"""The observations that typed lifts come to."""

import math
from collections.abc import Mapping, Sequence

from damcbr.dam.operations.lifts import check_lift, with_lifts
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.settings import DamSettings
from damcbr.quantities import GATE_OPENING, GATES, Quantity
from damcbr.series.lifts import number_of
from damcbr.store.history import Given
from damcbr.telemetry.columns.series_names import gate_key
from damcbr.telemetry.observations import SeriesKey


def values_of_lifts(
    settings: DamSettings, lifts: Sequence[float], beside: Mapping[str, float], held: Sequence[Given]
) -> dict[SeriesKey, float]:
    """Each gate's lift in m and the gates that are open, in the series that the day's `held` values already use.

    `beside` are the values typed with them, by quantity, which they must not contradict. A gate left out is shut.
    """
    stated = StatedRelease.of(*(beside.get(each.name, math.nan) for each in (GATES, GATE_OPENING)))
    by_number = dict(enumerate(with_lifts(settings, stated, lifts).openings or (), 1))
    keys = {given.key for given in held}
    numbered = {key: number for key in keys if (number := number_of(key))}
    shut = {*range(1, (settings.gate_count or 0) + 1), *numbered.values()}
    by_number = dict.fromkeys(sorted(shut), 0.0) | by_number

    def keys_of(quantity: Quantity, number: int) -> list[SeriesKey]:
        own = [key for key in sorted(numbered) if key.quantity == quantity.name and numbered[key] == number]
        return own or [gate_key(quantity, number)]

    values = {key: lift for number, lift in by_number.items() for key in keys_of(GATE_OPENING, number)}
    counts_each_gate = any(key.quantity == GATES.name for key in numbered)
    if counts_each_gate:
        values |= {key: float(lift > 0) for number, lift in by_number.items() for key in keys_of(GATES, number)}
    if SeriesKey(GATES.name) in keys or not counts_each_gate:
        values[SeriesKey(GATES.name)] = sum(lift > 0 for lift in by_number.values())
    if SeriesKey(GATE_OPENING.name) in keys:
        values[SeriesKey(GATE_OPENING.name)] = sum(by_number.values())
    return values


def following_a_lift(settings: DamSettings, old: Given, lift: float, held: Sequence[Given]) -> dict[SeriesKey, float]:
    """The gates and the summed opening, in m, that change when one lift is corrected. Empty for any other value."""
    number = number_of(old.key)
    if old.key.quantity != GATE_OPENING.name or number is None or math.isnan(lift):
        return {}
    check_lift(settings, number, lift)
    then = {given.key: given.value for given in held if given.time == old.time}
    values = {key: float(lift > 0) for key in then if key.quantity == GATES.name and number_of(key) == number}
    if old.key in then:
        changes = {GATES: int(lift > 0) - int(then[old.key] > 0), GATE_OPENING: lift - then[old.key]}
        for quantity, change in changes.items():
            if (whole := SeriesKey(quantity.name)) in then:
                values[whole] = max(then[whole] + change, 0)
    return values
