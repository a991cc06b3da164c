"""Hindsight beside the same linear programme in SciPy's HiGHS.

    python -m benchmarks.hindsight [DAM.csv...]

Both start from the same bounds, and the programme's sparse matrix is built before the clock starts. Each dam gives its
floods and its longest unbroken stretch of up to a year. With no file, the dam is simulated.
"""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from damcbr import open_dam
from damcbr.dam.simulation import simulate
from damcbr.dam.studies.floods import find_floods
from damcbr.dam.studies.least_peak import least_peak
from damcbr.dam.studies.policies import overlay
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory

TIMES_AS_FAST = 10
YEAR = timedelta(365)


def programme(fewest, most):
    """Its variables are the total released by each day, and the peak."""
    days = len(fewest)
    daily = sparse.eye(days) - sparse.eye(days, k=-1)
    return {
        "c": np.append(np.zeros(days), 1),
        "A_ub": sparse.bmat([[daily, -np.ones((days, 1))], [-daily, None]], format="csr"),
        "b_ub": np.zeros(2 * days),
        "bounds": np.c_[np.append(np.minimum(fewest, most), 0), np.append(most, np.inf)],
        "method": "highs",
    }


def spans(record):
    laid = (overlay(FloodStory(record, each.start, each.end), each.peak, ()) for each in find_floods(record))
    yield "floods", [each.flood for each in laid if each.flood]
    whole = FloodStory(record, record.first_day, record.last_day)
    if whole.physics.balanced:
        start, end = max(whole.unbroken_spans(), key=lambda span: span[1] - span[0])
        end = min(end, start + YEAR)
        yield f"{(end - start).days} days", [PastFlood(record, start, end)]


def measure(floods):
    bounds = [flood.bounds(flood.peak_level) for flood in floods]
    programmes = [programme(*each) for each in bounds]

    def ours():
        return np.array([least_peak(*each).max() for each in bounds])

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
    for name, source in ({path.stem: path for path in paths} or {"simulated": simulate(3650, flows=True)}).items():
        for span, floods in spans(open_dam(source).record):
            if floods:
                line(name, span, len(floods), *measure(floods))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
