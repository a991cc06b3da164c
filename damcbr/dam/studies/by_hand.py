"""A release that a user sets in place of the advice's."""

from dataclasses import replace

import numpy as np

from damcbr.dam.advice.adviser import Judgement
from damcbr.dam.studies.loop import Run
from damcbr.dam.studies.plans import ReleaseKind


def by_hand(run: Run, judgement: Judgement, kind: ReleaseKind, amount: float) -> Judgement:
    """The judgement of the run's last reading with so many gates or m³/s, whatever the dam's rules say."""
    given, unknown = np.array([amount], float), np.array([np.nan])
    if kind is ReleaseKind.GATES:
        gates, outflow = given, unknown
    elif run.physics.outlets.has_gates:
        gates, outflow = run.works(judgement).gates_for(given, []), given
    else:
        gates, outflow = unknown, given
    ruling = replace(judgement.ruling, gates=gates, outflow=outflow, bounds=[], problem=None, lifts={})
    return replace(judgement, ruling=ruling)
