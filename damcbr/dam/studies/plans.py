"""Plans of release, and whether a dam can carry them out."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.history.physics import Physics
from damcbr.dam.record import Record
from damcbr.dam.rules import allowed_range, dam_rules, overruled
from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.checks import checked
from damcbr.errors import InputError, setting
from damcbr.quantities import GATE_OPENING, GATES, OUTFLOW, Quantity
from damcbr.series.gauges import far_more_gates


class Plan(Enum):
    FOLLOW = auto()
    HOLD = auto()
    OWN = auto()
    LEAST = auto()
    HAPPENED = auto()
    HINDSIGHT = auto()


class ReleaseKind(StrEnum):
    GATES = "gates"
    OPENING = "opening"
    OUTFLOW = "outflow"

    @property
    def quantity(self) -> Quantity:
        return {"gates": GATES, "opening": GATE_OPENING, "outflow": OUTFLOW}[self]


@dataclass(frozen=True, eq=False)
class Schedule:
    """The release during each day of a plan."""

    kind: ReleaseKind
    values: np.ndarray

    @classmethod
    def given(cls, plans: Mapping[ReleaseKind, ArrayLike | None]) -> "Schedule | None":
        """The one that a user gave, if any."""
        for kind, values in checked(**{kind.value: values for kind, values in plans.items()}).items():
            schedule = cls(ReleaseKind(kind), values)
            if (values > (most := schedule.kind.quantity.limits[1])).any():
                raise InputError(f"The plan's {kind}, {values.max():g}, is impossible. Give from 0 to {most:g}.")
            return schedule
        return None

    @property
    def keyword(self) -> dict[str, np.ndarray]:
        """As the water model takes it."""
        return {self.kind.value: self.values}

    def in_terms_of(self, kind: ReleaseKind) -> np.ndarray:
        return self.values if kind is self.kind else np.full(len(self.values), np.nan)


def usable_kinds(physics: Physics) -> list[ReleaseKind]:
    """Those whose effect on the level is known."""
    known = {
        ReleaseKind.GATES: physics.outlets.by_gates is not None,
        ReleaseKind.OPENING: physics.outlets.by_opening is not None,
        ReleaseKind.OUTFLOW: True,
    }
    return [kind for kind in ReleaseKind if physics.balanced and known[kind]]


def usual_kind(physics: Physics, open_now: float) -> ReleaseKind:
    """For the plans that damcbr makes itself."""
    return ReleaseKind.GATES if physics.gates_effect_known and np.isfinite(open_now) else ReleaseKind.OUTFLOW


def can_follow_advice(physics: Physics, open_now: float) -> bool:
    """Whether the effect is known of what the dam is advised in: its gates, or with none its outflow."""
    return physics.balanced if np.isnan(open_now) else physics.gates_effect_known


def whole_gates(counts: ArrayLike) -> tuple[int, ...]:
    for count in (numbers := np.asarray(counts, float)):
        if not count.is_integer():
            raise InputError(f"{count:g} is not a gate setting. Give whole numbers of gates.")
    return tuple(map(int, numbers))


def check_gate_count(record: Record, gates: np.ndarray) -> None:
    count, wanted, seen = record.settings.gate_count, gates.max(), record.days.gates.max()
    if count is not None and wanted > count:
        raise InputError(f"The plan opens {wanted:g} gates, but the dam has {count}. Give from 0 to {count}.")
    if count is None and far_more_gates(wanted, seen):
        raise InputError(
            f"The plan opens {wanted:g} gates, but the most on record is {seen:g}. If the dam has so many, enter its "
            f"{setting('gate_count')}."
        )


def nearest_allowed(settings: DamSettings, gates: np.ndarray, level: np.ndarray, open_now: np.ndarray) -> np.ndarray:
    """The setting in use that the dam's rules make of each of these, on a morning with this level."""
    return overruled(gates, dam_rules(settings, level, level, open_now, open_now), settings)[0]


def first_broken_rule(settings: DamSettings, gates: np.ndarray, mornings: np.ndarray, open_now: float) -> int | None:
    """The first day of a plan that the dam's rules do not allow, given the level on each morning."""
    before = np.append(open_now, gates[:-1])
    fewest, most = allowed_range(dam_rules(settings, mornings, mornings, before, before), len(gates))
    return next(iter(np.flatnonzero((gates < fewest) | (gates > most)).tolist()), None)
