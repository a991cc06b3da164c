"""The dam's own rules, and the floor for a level that rises above the danger level or the record."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.settings import DamSettings
from damcbr.dam.units import Units, gates_text


@dataclass(frozen=True, eq=False)
class Bound:
    """For each day, the fewest or the most gates that one rule allows; NaN where it does not apply."""

    is_floor: bool
    gates: np.ndarray
    reason: str

    def text(self, row: int) -> str:
        return f"at {'least' if self.is_floor else 'most'} {gates_text(self.gates[row])} {self.reason}"


def dam_rules(settings: DamSettings, level: np.ndarray, last_level: np.ndarray, open_now: np.ndarray) -> list[Bound]:
    """Where the level is unknown, the last known one still asks for gates, but no longer holds them back."""
    units, bounds, assumed = Units.of(settings), [], np.where(np.isnan(level), last_level, level)
    for start, gates in settings.at_least:
        bounds.append(Bound(True, np.where(assumed >= start, gates, np.nan), f"from {units.level(start)}"))
    for end, gates in settings.at_most:
        reason = f"for the river below, up to {units.level(end)}"
        bounds.append(Bound(False, np.where(level <= end, gates, np.nan), reason))
    if step := settings.largest_step:
        reason = f"as the largest step in a day is {step}"
        bounds += [Bound(True, open_now - step, reason), Bound(False, open_now + step, reason)]
    if settings.gate_count:
        reason = f"as {settings.out_of_service} of {settings.gate_count} are out of service"
        reason = reason if settings.out_of_service else "as the dam has no more"
        bounds.append(Bound(False, np.full(len(level), float(settings.gates_in_service)), reason))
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
