"""A release in m³/s, carried out by gates that are only ever shut or fully open."""

import numpy as np

from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.advice.outlook import routed
from damcbr.dam.history.history import DAY
from damcbr.dam.rules import overruled, rounded_up
from damcbr.dam.studies.plans import ReleaseKind, ReleaseSchedule, outflows_of, rules_along

_NEAR_ENOUGH = 0.0005  # m


def in_whole_gates(works: OutletWorks, inflows: np.ndarray, aims: np.ndarray, hours: float) -> np.ndarray:
    """For each step of so many hours, the fewest gates that keep up with the levels aimed at, within the dam's rules.

    `inflows` is (2, step): the future that the aims are for, and the middle one, by whose level the rules go.
    """
    gates, ahead = _keeping_up(works, inflows, aims, hours, np.zeros(len(aims))), round(DAY / hours)
    if largest := works.settings.largest_step:  # then a gate that is wanted later must be opened in good time
        wanted = _keeping_up(works, inflows, aims, hours, gates, keeps_rules=False)
        for step in reversed(range(len(aims) - 1)):
            wanted[step] = max(wanted[step], wanted[step + 1 : step + 1 + ahead].max() - largest)
        gates = _keeping_up(works, inflows, aims, hours, rounded_up(wanted, works.settings))
    return gates


def _keeping_up(
    works: OutletWorks,
    inflows: np.ndarray,
    aims: np.ndarray,
    hours: float,
    fewest: np.ndarray,
    *,
    keeps_rules: bool = True,
) -> np.ndarray:
    counts, settings = np.unique(works.counts()[0].clip(max=works.nameable[0])), works.settings
    outflows = np.tile(outflows_of(works, ReleaseSchedule(ReleaseKind.GATES, counts))[:, None], (2, 1, 1))
    gates, levels = np.zeros(len(aims)), np.full((2, len(aims) + 1), works.level[0])
    for step, aim in enumerate(aims):
        level, coming = (each[:, step].repeat(len(counts)) for each in (levels, inflows))
        after = routed(works.physics, level, coming[:, None, None], np.array([hours]), outflows).levels.reshape(2, -1)
        gates[step] = max(counts[np.argmax(after[0] <= max(aim + _NEAR_ENOUGH, after[0].min()))], fewest[step])
        if keeps_rules:
            rules = rules_along(settings, gates, levels[1, :-1], works.release.gates[0], round(DAY / hours))
            gates[step] = overruled(gates, rules, settings)[0][step]
        levels[:, step + 1] = after[:, np.abs(counts - gates[step]).argmin()]
    return gates
