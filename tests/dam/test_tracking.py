"""The filter that follows the storage and the inflow."""

import numpy as np

from damcbr.dam.history.tracking import Steps, track

METRE, FLOW, HOURS = 10_000.0, 5000.0, 20


def after_a_surge(reported):
    """The pool gains 5,000 m³/s in each of the last two hours, and only the last report shows any more inflow."""
    ones = np.ones(HOURS)
    stored, reports = np.append(np.zeros(HOURS - 2), [5000.0, 10_000.0]), np.append(FLOW * ones[1:], reported)
    return track(Steps(ones, stored, METRE * ones, FLOW * ones, 0 * ones, reports, np.nan * ones, ones == 0))


def test_two_levels_that_bear_each_other_out_show_the_inflow_and_a_higher_report_never_lowers_it():
    tracks = [after_a_surge(reported) for reported in np.linspace(FLOW, 2 * FLOW, 26)]
    inflows = np.array([each.inflow[-1] for each in tracks])
    assert all(each.is_doubtful[-2] and not each.is_doubtful[-1] for each in tracks)
    assert (inflows >= 0.95 * np.maximum.accumulate(inflows)).all() and inflows.min() > 1.6 * FLOW
