"""Plans of release, and whether a dam can carry them out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.history.physics import Physics
from damcbr.dam.inflow.integral import Integral
from damcbr.dam.inflow.leads import with_now
from damcbr.dam.record import Record
from damcbr.dam.rules import Bound, allowed_range, dam_rules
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
    PROCEDURE = auto()


class ReleaseKind(StrEnum):
    GATES = "gates"
    OPENING = "opening"
    OUTFLOW = "outflow"

    @property
    def quantity(self) -> Quantity:
        return {"gates": GATES, "opening": GATE_OPENING, "outflow": OUTFLOW}[self]


@dataclass(frozen=True, eq=False)
class ReleaseSchedule:
    """The release during each step of a plan."""

    kind: ReleaseKind
    values: np.ndarray

    @classmethod
    def given(cls, plans: Mapping[ReleaseKind, ArrayLike | None]) -> "ReleaseSchedule | None":
        """The one that a user gave, if any."""
        for kind, values in checked(**{kind.value: values for kind, values in plans.items()}).items():
            schedule = cls(ReleaseKind(kind), values)
            if (values > (most := schedule.kind.quantity.limits[1])).any():
                raise InputError(f"The plan's {kind}, {values.max():g}, is impossible. Give from 0 to {most:g}.")
            return schedule
        return None

    def on_steps(self, edges: np.ndarray, hours: float) -> "ReleaseSchedule":
        """The plan on steps with these ends, if each value now covers so many hours. The last one goes on."""
        bounds, values = with_now(edges), self.values
        if self.kind is ReleaseKind.OUTFLOW and hours < edges[0]:
            times = np.append(hours * np.arange(len(values)), hours * len(values) + edges[-1])
            return replace(self, values=Integral(times, values).means(bounds))
        middles = (bounds[:-1] + edges) / 2
        return replace(self, values=values[np.minimum(middles // hours, len(values) - 1).astype(int)])

    def in_terms_of(self, kind: ReleaseKind) -> np.ndarray:
        return self.values if kind is self.kind else np.full(len(self.values), np.nan)


def usable_kinds(physics: Physics) -> list[ReleaseKind]:
    """The kinds of release whose effect on the level is known."""
    known = {
        ReleaseKind.GATES: physics.outlets.by_gates is not None,
        ReleaseKind.OPENING: physics.outlets.by_opening is not None,
        ReleaseKind.OUTFLOW: True,
    }
    return [kind for kind in ReleaseKind if physics.balanced and known[kind]]


def can_follow_advice(physics: Physics) -> bool:
    """Whether the effect is known of what the dam is advised in."""
    return physics.balanced and (physics.has_outflow or not physics.outlets.has_gates or physics.gates_effect_known)


def outflows_of(works: OutletWorks, schedule: ReleaseSchedule) -> np.ndarray:
    """What leaves at each of the physics' levels, as (step, level), if the outlets of one moment follow a plan."""
    physics, now, values = works.physics, works.release, schedule.values[:, None]
    if schedule.kind not in usable_kinds(physics):
        if physics.balanced and schedule.kind is ReleaseKind.OPENING:
            raise InputError(
                f"The record cannot show what an opening releases. Enter {setting('opening_table')}, or "
                f"{setting('crest_level')} and {setting('gate_width')}, or give the plan as an outflow."
            )
        raise physics.unknown_effect("a gate" if schedule.kind is ReleaseKind.GATES else "a release")
    outlets, levels = physics.outlets, physics.levels
    if schedule.kind is ReleaseKind.OUTFLOW:
        return np.minimum(values, works.widest_curve())
    if schedule.kind is ReleaseKind.GATES:
        outflows = outlets.through(now, levels[None], values)
    else:
        gates = works.in_service if works.settings.gate_count else np.fmax(now.gates, 1)
        if outlets.height and works.settings.gate_count and values.max() > (most := outlets.height * gates[0]):
            raise InputError(f"The plan's opening is {values.max():g} m, but the gates' lifts add up to {most:g} m.")
        outflows = np.minimum(now.other + outlets.rated(levels, gates, values), outlets.capacity)
    return np.where(values == getattr(now, schedule.kind), outlets.held(now, works.level, levels), outflows)


def whole_gates(counts: ArrayLike) -> tuple[int, ...]:
    for count in (numbers := np.asarray(counts, float)):
        if not count.is_integer():
            raise InputError(f"{count:g} is not a gate setting. Give whole numbers of gates.")
    return tuple(map(int, numbers))


def check_gate_count(record: Record, gates: np.ndarray) -> None:
    count, wanted, seen = record.settings.gate_count, gates.max(), np.fmax.reduce(record.history.gates)
    if count is not None and wanted > count:
        raise InputError(f"The plan opens {wanted:g} gates, but the dam has {count}. Give from 0 to {count}.")
    if count is None and far_more_gates(wanted, seen):
        raise InputError(
            f"The plan opens {wanted:g} gates, but the most on record is {seen:g}. If the dam has so many, enter its "
            f"{setting('gate_count')}."
        )


def first_broken_rule(
    settings: DamSettings, gates: np.ndarray, levels: np.ndarray, open_now: float, steps_a_day: int = 1
) -> int | None:
    """The first step of a plan that the dam's rules do not allow, given the level at each step's start."""
    fewest, most = allowed_range(rules_along(settings, gates, levels, open_now, steps_a_day), len(gates))
    return next(iter(np.flatnonzero((gates < fewest) | (gates > most)).tolist()), None)


def rules_along(
    settings: DamSettings, gates: np.ndarray, levels: np.ndarray, open_now: float, steps_a_day: int
) -> list[Bound]:
    """The dam's rules at each step of a plan. The largest step counts over any 24 hours."""
    lately = sliding_window_view(np.append(np.full(steps_a_day, open_now), gates[:-1]), steps_a_day)
    return dam_rules(settings, levels, levels, lately.min(axis=1), lately.max(axis=1))
