"""Hindsight beside the same linear programme in SciPy's HiGHS.

    python -m benchmarks.hindsight [DAM.csv...]

The programme is written from the pool's storage, and its sparse matrix is built before the clock starts. It knows no
limit of the outlets. Each dam gives its floods and its longest unbroken stretch of up to a year. With no file, the dam
is simulated.
"""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from damcbr import open_dam
from damcbr.dam.control.hindsight import least_peak
from damcbr.dam.history.history import hours_of
from damcbr.dam.simulation import simulate
from damcbr.dam.studies.floods import find_floods
from damcbr.dam.studies.policies import overlay
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory

TIMES_AS_FAST = 10
YEAR = timedelta(365)


def programme(flood):
    """Its variables are the total released by each reading, in hours of 1 m³/s, and the peak."""
    steps, pool, start = len(flood.span), flood.physics.pool, flood.start_level
    came = np.cumsum(flood.inflow * flood.span)
    fewest = came - pool.room(start, flood.peak_level)
    most = np.maximum(came - pool.room(start, flood.limits().lowest[0]), 0)
    most[-1] = came[-1] - pool.room(start, flood.levels[-1])
    flows = sparse.diags(1 / flood.span) @ (sparse.eye(steps) - sparse.eye(steps, k=-1))
    return {
        "c": np.append(np.zeros(steps), 1),
        "A_ub": sparse.bmat([[flows, -np.ones((steps, 1))], [-flows, None]], format="csr"),
        "b_ub": np.zeros(2 * steps),
        "bounds": np.c_[np.append(np.minimum(fewest, most), 0), np.append(most, np.inf)],
        "method": "highs",
    }


def spans(adviser):
    record = adviser.record
    laid = (overlay(FloodStory(adviser, each.start, each.end), each.peak, ()) for each in find_floods(record))
    yield "floods", [each.flood for each in laid if each.flood]
    whole = FloodStory(adviser, record.first_day, record.last_day)
    if whole.physics.balanced:
        start, end = max(whole.unbroken_spans(), key=lambda span: hours_of(span[1]) - hours_of(span[0]))
        flood = PastFlood(adviser, start, min(end, start + YEAR, key=hours_of))
        yield f"{len(flood.span)} steps", [flood]


def measure(floods):
    problems = [
        (flood.limits(), flood.start_level, flood.inflow, flood.elapsed[1:], flood.peak_level, flood.levels[-1])
        for flood in floods
    ]
    programmes = [programme(flood) for flood in floods]

    def ours():
        return np.array([least_peak(*each).max() for each in problems])

    def highs():
        return np.array([linprog(**each).fun for each in programmes])

    own, theirs, whole = side_by_side(ours, highs, lambda: [flood.hindsight() for flood in floods])
    times = (duration(each / len(floods)) for each in (own, theirs, whole))
    return (
        f"{np.abs(ours() - highs()).max():.0e}",
        *times,
        f"{theirs / own:.0f}",
        verdict(theirs >= TIMES_AS_FAST * own),
    )


def main(paths):
    print(machine())
    header = "Largest difference (m³/s)", "damcbr", "HiGHS", "damcbr with the replay and its warnings", "Times as fast"
    table("Hindsight, for one span", "Dam", "Span", "Count", *header, f"At least {TIMES_AS_FAST}")
    for name, source in (
        {path.stem: path for path in paths} or {"simulated": simulate(3650, seed=0, flows=True)}
    ).items():
        for span, floods in spans(open_dam(source).adviser()):
            if floods:
                line(name, span, len(floods), *measure(floods))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
