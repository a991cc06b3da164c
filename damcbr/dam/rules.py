"""The dam's own rules, and the floor for a level that rises above the danger level or the record."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice


@dataclass(frozen=True, eq=False)
class Bound:
    """For each day, the fewest or the most gates that one rule allows; NaN where it does not apply."""

    is_floor: bool
    gates: np.ndarray
    rule: Notice  # lacks only the gates

    def notice(self, row: int) -> Notice:
        return Notice(self.rule.code, gates=float(self.gates[row]), **self.rule.values)


def dam_rules(settings: DamSettings, level: np.ndarray, last_level: np.ndarray, open_now: np.ndarray) -> list[Bound]:
    """Where the level is unknown, the last known one still asks for gates, but no longer holds them back."""
    bounds, assumed = [], np.where(np.isnan(level), last_level, level)
    for start, gates in settings.at_least:
        bounds.append(Bound(True, np.where(assumed >= start, gates, np.nan), Notice(Code.RULE_AT_LEAST, level=start)))
    for end, gates in settings.at_most:
        bounds.append(Bound(False, np.where(level <= end, gates, np.nan), Notice(Code.RULE_AT_MOST, level=end)))
    if step := settings.largest_step:
        bounds.append(Bound(True, open_now - step, Notice(Code.RULE_STEP_DOWN, step=step)))
        bounds.append(Bound(False, open_now + step, Notice(Code.RULE_STEP_UP, step=step)))
    if settings.gate_count:
        rule = Notice(Code.RULE_GATE_COUNT)
        if settings.out_of_service:
            rule = Notice(Code.RULE_OUT_OF_SERVICE, out=settings.out_of_service, count=settings.gate_count)
        bounds.append(Bound(False, np.full(len(level), float(settings.gates_in_service)), rule))
    return bounds


def allowed_range(bounds: list[Bound], count: int) -> tuple[np.ndarray, np.ndarray]:
    fewest, most = np.zeros(count), np.full(count, np.inf)
    for bound in bounds:
        if bound.is_floor:
            fewest = np.fmax(fewest, bound.gates)
        else:
            most = np.fmin(most, bound.gates)
    return fewest, most


def usable_counts(settings: DamSettings) -> np.ndarray:
    usable = np.unique([0, *(settings.settings_in_use or range(settings.gates_in_service + 1))])
    return usable[usable <= settings.gates_in_service]


def overruled(voted: np.ndarray, bounds: list[Bound], settings: DamSettings) -> tuple[np.ndarray, np.ndarray]:
    """The allowed setting nearest to the vote, and where the rules conflict.

    In a conflict the floor wins, as far as gates are in service, because overtopping is the greater harm. With no
    vote (NaN) there is advice only where a floor asks for gates.
    """
    fewest, most = allowed_range(bounds, len(voted))
    in_service = settings.gates_in_service
    usable = usable_counts(settings)
    # A floor above every setting in use is met with a count that is not in use, if the gates are there.
    above = usable[np.searchsorted(usable, fewest).clip(max=len(usable) - 1)]
    lowest = np.minimum(np.maximum(above, fewest), in_service)
    highest = usable[(np.searchsorted(usable, most, side="right") - 1).clip(min=0)]
    gates = np.maximum(np.minimum(np.nan_to_num(voted), highest), lowest)
    conflict = (gates > most) | (gates < fewest)
    return np.where(np.isnan(voted) & (fewest <= 0), np.nan, gates), conflict
