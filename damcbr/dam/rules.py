"""The dam's own rules, and how they and the floors overrule the advice."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice

GATE_RULES = (
    *(Code.RULE_AT_LEAST, Code.RULE_AT_MOST, Code.RULE_STEP_DOWN, Code.RULE_STEP_UP),
    *(Code.RULE_GATE_COUNT, Code.RULE_OUT_OF_SERVICE),
)


@dataclass(frozen=True, eq=False)
class Bound:
    """For each moment, the least or the most release that one rule allows; NaN where it does not apply."""

    is_floor: bool
    release: np.ndarray
    rule: Notice  # lacks only the release
    in_gates: bool = True  # else in m³/s


def gates_by_level(settings: DamSettings, level: np.ndarray, last_level: np.ndarray) -> list[Bound]:
    """Where the level is unknown, the last known one still asks for gates, but no longer holds them back."""
    bounds, assumed = [], np.where(np.isnan(level), last_level, level)
    for start, gates in settings.at_least:
        bounds.append(Bound(True, np.where(assumed >= start, gates, np.nan), Notice(Code.RULE_AT_LEAST, level=start)))
    for end, gates in settings.at_most:
        bounds.append(Bound(False, np.where(level <= end, gates, np.nan), Notice(Code.RULE_AT_MOST, level=end)))
    return bounds


def dam_rules(
    settings: DamSettings, level: np.ndarray, last_level: np.ndarray, fewest: np.ndarray, most: np.ndarray
) -> list[Bound]:
    """In gates. A step up counts from the `fewest` gates of the last 24 hours, and a step down from the `most`."""
    bounds = gates_by_level(settings, level, last_level)
    if step := settings.largest_step:
        bounds.append(Bound(True, most - step, Notice(Code.RULE_STEP_DOWN, step=step)))
        bounds.append(Bound(False, np.maximum(fewest + step, most), Notice(Code.RULE_STEP_UP, step=step)))
    if settings.gate_count:
        rule = Notice(Code.RULE_GATE_COUNT)
        if settings.gates_out:
            rule = Notice(Code.RULE_OUT_OF_SERVICE, out=settings.gates_out, count=settings.gate_count)
        bounds.append(Bound(False, np.full(len(level), float(settings.gates_in_service)), rule))
    return bounds


def ramps(
    settings: DamSettings, now: np.ndarray, lowest: np.ndarray, highest: np.ndarray, hours: np.ndarray | float
) -> Iterator[Bound]:
    """In m³/s, for a release that comes so many hours after these. To hold the one of `now` is always allowed."""
    if fall := settings.largest_fall:
        yield Bound(True, np.minimum(highest - fall * hours, now), Notice(Code.RULE_FALL, rate=fall), in_gates=False)
    if rise := settings.largest_rise:
        yield Bound(False, np.maximum(lowest + rise * hours, now), Notice(Code.RULE_RISE, rate=rise), in_gates=False)


def allowed_range(bounds: list[Bound], count: int) -> tuple[np.ndarray, np.ndarray]:
    least, most = np.zeros(count), np.full(count, np.inf)
    for bound in bounds:
        if bound.is_floor:
            least = np.fmax(least, bound.release)
        else:
            most = np.fmin(most, bound.release)
    return least, most


def usable_counts(settings: DamSettings) -> np.ndarray:
    usable = np.unique([0, *(settings.settings_in_use or range(settings.gates_in_service + 1))])
    return usable[usable <= settings.gates_in_service]


def rounded_up(gates: np.ndarray, settings: DamSettings) -> np.ndarray:
    """The gates rounded up to a setting in use. A need above them all is met with a count that is not in use."""
    usable = usable_counts(settings)
    return np.maximum(usable[np.searchsorted(usable, gates).clip(max=len(usable) - 1)], np.ceil(gates))


def overruled(wanted: np.ndarray, bounds: list[Bound], settings: DamSettings) -> tuple[np.ndarray, np.ndarray]:
    """The allowed number of gates nearest to the one wanted, and where the rules conflict.

    In a conflict the floor wins, as far as gates are in service, because overtopping is the greater harm. Where
    nothing is wanted (NaN) there is advice only if a floor asks for gates.
    """
    fewest, most = allowed_range(bounds, len(wanted))
    usable, gates = usable_counts(settings), np.nan_to_num(wanted)
    highest = usable[(np.searchsorted(usable, most, side="right") - 1).clip(min=0)]
    highest = np.where(most > usable[-1], most, highest)
    gates = np.minimum(np.maximum(np.minimum(gates, highest), rounded_up(fewest, settings)), settings.gates_in_service)
    conflict = (gates > most) | (gates < fewest)
    return np.where(np.isnan(wanted) & (fewest <= 0), np.nan, gates), conflict
