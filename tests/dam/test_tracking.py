"""The filter that follows the storage and the inflow."""

import numpy as np
import pytest

from damcbr.dam.history.tracking import Steps, track

METRE, FLOW, HOURS = 10_000.0, 5000.0, 20


def with_reports(stored, reports, metre=METRE):
    """By the hour, under a steady release of FLOW."""
    ones = np.ones(len(stored))
    return track(Steps(ones, stored, metre * ones, FLOW * ones, 0 * ones, reports, np.nan * ones, ones == 0))


def after_a_surge(reported):
    """The pool gains 5,000 m³/s in each of the last two hours, and only the last report shows any more inflow."""
    stored = np.append(np.zeros(HOURS - 2), [5000.0, 10_000.0])
    return with_reports(stored, np.append(np.full(HOURS - 1, FLOW), reported))


def test_two_levels_that_bear_each_other_out_show_the_inflow_and_a_higher_report_never_lowers_it():
    tracks = [after_a_surge(reported) for reported in np.linspace(FLOW, 2 * FLOW, 26)]
    inflows = np.array([each.inflow[-1] for each in tracks])
    assert all(each.is_doubtful[-2] and not each.is_doubtful[-1] for each in tracks)
    assert (inflows >= 0.95 * np.maximum.accumulate(inflows)).all() and inflows.min() > 1.6 * FLOW


def tracked(inflow, noise, seed=0):
    """By the level alone, at a pool that a steady FLOW would raise by 0.1 m an hour."""
    ones, metre = np.ones(len(inflow)), 10 * FLOW
    level = np.cumsum(inflow - FLOW) / metre + np.random.default_rng(seed).normal(0, noise, len(inflow))
    return track(
        Steps(ones, metre * level.round(2), metre * ones, FLOW * ones, 0 * ones, np.nan * ones, ones, ones == 0)
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_steady_inflow_averages_out_the_noise_of_the_gauge(seed):
    assert tracked(np.full(400, FLOW), 0.03, seed).inflow[100:].std() < 0.04 * FLOW


@pytest.mark.parametrize("noise", [0, 0.03])
@pytest.mark.parametrize("growth", [1.3, 1.8])
def test_a_flood_that_ends_a_steady_spell_is_followed_within_four_hours(growth, noise):
    inflow = FLOW * np.append(np.ones(200), growth ** np.arange(1, 8))
    assert (tracked(inflow, noise).inflow[-4:] > 0.8 * inflow[-4:]).all()


def misread(metres, reported):
    """A steady pool whose last level is so much too high, with the last report of the inflow."""
    stored = np.append(np.zeros(HOURS - 1), metres * METRE)
    return with_reports(stored, np.append(np.full(HOURS - 1, FLOW), reported))


@pytest.mark.parametrize("metres", [0.1, 0.2, 0.25, 0.5, 1])
def test_one_high_level_makes_no_flood_against_a_steady_report(metres):
    assert misread(metres, FLOW).inflow[-1] < 1.15 * FLOW


def test_a_report_that_falls_fast_still_rules_out_a_surge():
    assert misread(0.8, 0.6 * FLOW).is_doubtful[-1]


@pytest.mark.parametrize("growth", [1.1, 1.3])
def test_a_frozen_report_does_not_hide_a_flood(growth):
    inflow = FLOW * np.append(np.ones(50), growth ** np.arange(1, 9))
    found = with_reports(np.cumsum(inflow - FLOW), np.full(len(inflow), FLOW), 5 * METRE)
    assert (found.inflow > 0.7 * inflow).all()
