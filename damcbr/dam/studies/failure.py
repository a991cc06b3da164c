"""A gate that sticks shut during a what-if."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.studies.plans import ReleaseKind, ReleaseSchedule
from damcbr.errors import InputError, setting


@dataclass(frozen=True, eq=False)
class GateFailure:
    has_failed: np.ndarray  # for each step
    works: OutletWorks  # what is left by the end

    @classmethod
    def of(cls, works: OutletWorks, edges: np.ndarray, hours: float | None) -> "GateFailure":
        """One more gate is out of service from the step that holds this hour; with no hour, none is."""
        if hours is None:
            return cls(np.zeros(len(edges), bool), works)
        settings = works.settings
        if not works.physics.gates_effect_known:
            raise works.physics.unknown_effect("a gate")
        if not settings.gate_count or not settings.gates_in_service:
            raise InputError(f"A gate can fail only at a dam that has one in service. Enter {setting('gate_count')}.")
        if not 0 <= hours < edges[-1]:
            raise InputError(f"The gate fails after {hours:g} hours. Give 0 or more, and under {edges[-1]:g}.")
        fewer = replace(settings, out_of_service=settings.gates_out + 1)
        return cls(edges > hours, replace(works, settings=fewer))

    def within(self, schedule: ReleaseSchedule) -> ReleaseSchedule:
        """The plan with no more gates than are left."""
        if schedule.kind is not ReleaseKind.GATES:
            return schedule
        return replace(
            schedule, values=np.minimum(schedule.values, np.where(self.has_failed, self.works.in_service, np.inf))
        )

    def limited(self, outflows: np.ndarray) -> np.ndarray:
        """These outflows, as (step, level), with no more than the gates that are left can pass."""
        return np.where(self.has_failed[:, None], np.minimum(outflows, self.works.widest_curve()), outflows)
