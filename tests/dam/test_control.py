"""The optimiser alone, on a pool of 10 km² with made-up futures."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from benchmarks.optimiser import extra_cost, simulated_problem
from damcbr.dam.control.between_readings import MARK_SHARE, WATCHED_HOURS
from damcbr.dam.control.goals import goals_at, harmless_flow
from damcbr.dam.control.hindsight import least_peak
from damcbr.dam.control.optimiser import Goal, optimise
from damcbr.dam.control.problem import Course, Limits
from damcbr.dam.control.schedule import schedule_of

EDGES = np.cumsum([1.0] * 24 + [3.0] * 8 + [12.0] * 6)
HOURS = np.diff(EDGES, prepend=0)
LEVELS = np.array([0.0, 95, 100, 105, 110, 300])
LOWEST, CURVE, DANGER = 97.0, 100.0, 110.0
ORDINARY, HARMLESS = 50.0, 120.0
A_METRE = 10 / 0.0036  # in hours of 1 m³/s
SPILLWAY = np.array([60.0, 60, 300, 900, 2500, 9000])  # the most that it passes at each of the levels
SEEDS = range(12)


def limits_of(rows=1, least=0.0, most=np.inf, scale=1.0, **changes):
    least, most = (np.tile(np.broadcast_to(curve, LEVELS.shape), (rows, 1)) * scale for curve in (least, most))
    limits = Limits(
        LEVELS, 10 * scale * LEVELS, least, most, np.full(rows, LOWEST), np.zeros(rows), np.full(rows, np.inf)
    )
    return replace(limits, **{name: np.array([value] * rows, float) for name, value in changes.items()})


def course_of(outflows=(), inflow=ORDINARY):
    """Forty days of the ordinary release, and then these hours."""
    outflow = np.append(np.full(960, ORDINARY), outflows)
    return Course(
        np.arange(len(outflow), dtype=float), np.full(len(outflow), CURVE), np.full(len(outflow), inflow), outflow
    )


def goals_of(level, course=None, limits=None, *, voted=None, curve=CURVE, **settings):
    course, level = course or course_of(), np.atleast_1d(np.asarray(level, float))
    held = np.full(len(level), course.outflow[-1])
    return goals_at(
        course,
        np.full(len(level), len(course.hours) - 1),
        limits or limits_of(len(level)),
        level=level,
        held=held,
        voted=held if voted is None else np.full(len(level), voted),
        curve=np.full(len(level), curve),
        **{"harmless": HARMLESS, "danger": DANGER, "safe_flow": np.nan, "accepted_risk": 0.1} | settings,
    )


def floods(seed, members=20, size=2000.0):
    """One row of futures that differ in size, time and length."""
    random = np.random.default_rng(seed)
    peaks = size * random.lognormal(0, 0.4, (members, 1))
    times, widths = random.uniform(0, 30) + random.uniform(0, 10, (members, 1)), random.uniform(8, 20, (members, 1))
    return (ORDINARY + peaks * np.exp(-(((EDGES - times) / widths) ** 2)))[None]


def steady(flow=ORDINARY):
    return np.full((1, 5, len(EDGES)), flow)


def decide(goals, inflow, limits=None, step=1.0):
    rows = len(goals.level)
    inflow = np.broadcast_to(inflow, (rows, *inflow.shape[1:]))
    return optimise(limits or limits_of(rows), goals, inflow, EDGES, np.full(rows, step))


def schedule(goals, inflow, limits=None, step=1.0):
    outflow = decide(goals, inflow, limits, step).outflow[0]
    return schedule_of(limits or limits_of(), goals, inflow, EDGES, np.array([step]), outflow)


def follow(level, inflows, futures_at, noise=0.0, outflows=(), **settings):
    """The levels and releases of a closed loop, by the hour."""
    random, released, levels = np.random.default_rng(0), list(outflows), []
    for hour, inflow in enumerate(inflows):
        course = course_of(released)
        course.inflow[len(course.inflow) - hour :] = inflows[:hour]
        goals = goals_of(level + random.uniform(-noise, noise), course, **settings)
        released.append(decide(goals, futures_at(hour)).outflow[0])
        level += (inflow - released[-1]) / A_METRE
        levels.append(level)
    return np.array(levels), np.array(released[len(outflows) :])


@pytest.mark.parametrize("settings", [{}, {"danger": np.nan}, {"danger": np.nan, "curve": np.nan}, {"safe_flow": 100}])
@pytest.mark.parametrize("voted", [0.0, 49.5, 55.0, 400.0])
def test_on_a_calm_day_the_vote_alone_decides(voted, settings):
    decision = decide(goals_of(96.0, voted=voted, **settings), steady(10.0))
    assert (decision.outflow[0], decision.goal[0]) == (voted, Goal.VOTE)


def test_with_no_danger_level_no_water_is_released_to_hold_one():
    assert decide(goals_of(109.0, danger=np.nan, curve=np.nan), floods(0)).outflow[0] == ORDINARY
    assert decide(goals_of(109.0, danger=np.nan), floods(0)).outflow[0] == HARMLESS


def test_with_nothing_known_the_release_is_still_a_number():
    unknown = Course(np.zeros(1), np.array([CURVE]), np.array([np.nan]), np.array([np.nan]))
    assert harmless_flow(unknown) == harmless_flow(unknown[:0]) == 0
    assert decide(goals_of(CURVE, unknown, harmless=0.0), steady(0.0)).outflow[0] == 0
    assert decide(goals_of(108.0, unknown, harmless=0.0), floods(0)).outflow[0] > 500


def test_the_pool_returns_to_its_curve_at_a_harmless_flow_and_stays():
    assert decide(goals_of(102.0), steady()).goal[0] is Goal.RULE_CURVE
    levels, released = follow(102.0, np.full(200, ORDINARY), lambda _: steady())
    assert released.max() == HARMLESS
    assert released[-1] == ORDINARY
    assert levels[-1] == pytest.approx(CURVE, abs=0.1)


def test_a_release_is_kept_to_regain_the_curve_but_not_raised_to_the_floods_earlier_peak():
    ebbing = course_of([3000.0] * 10 + [400.0] * 10)
    ebbing.inflow[-20:-10] = 4000
    assert decide(goals_of(105.0, ebbing), steady(200.0)).outflow[0] == 400
    assert schedule(goals_of(105.0, ebbing), steady(200.0)).outflows.max() == 400


@pytest.mark.parametrize(("second_waves", "is_raised"), [(5, False), (20, True)])
def test_an_earlier_peak_is_not_released_again_for_an_unlikely_second_wave(second_waves, is_raised):
    ebbed, inflow = course_of([3000.0] * 10 + [400.0] * 30), np.full((1, 40, len(EDGES)), 400.0)
    ebbed.inflow[-40:-30] = 4000
    inflow[:, :second_waves, (EDGES > 2) & (EDGES <= 36)] = 4000
    assert (decide(goals_of(108.0, ebbed), inflow).outflow[0] > 400) == is_raised


def test_no_gate_moves_for_a_slight_cut():
    passing = course_of([2020.0] * 10, inflow=2000.0)
    inflow = np.concatenate([steady(2000.0)] * 10 + [steady(2500.0)], axis=1)
    assert decide(goals_of(108.0, passing), inflow).outflow[0] == 2020


def test_a_flood_release_ends_although_the_vote_would_carry_it_on():
    decision = decide(goals_of(99.5, course_of([900.0] * 30)), steady())
    assert (decision.outflow[0], decision.goal[0]) == (ORDINARY, Goal.AFTER_FLOOD)


def test_with_no_curve_a_flood_release_falls_with_the_inflow_and_drains_no_pool():
    inflows = np.maximum(3000 * 0.9 ** np.arange(60), 300)
    levels, released = follow(108.0, inflows, lambda hour: steady(inflows[hour]), outflows=[3000] * 9, curve=np.nan)
    assert levels.min() > 107 and levels.max() < DANGER
    cuts = 1 - released[1:] / released[:-1]
    assert (cuts[cuts != 0] > 0.05).all() and released[-1] < 300


def test_a_raised_release_that_no_flood_explains_is_left_to_the_vote():
    decision = decide(goals_of(98.0, course_of([100.0] * 30), curve=np.nan), steady())
    assert (decision.outflow[0], decision.goal[0]) == (100, Goal.VOTE)


@pytest.mark.parametrize(("step", "most"), [(1.0, np.inf), (24.0, np.inf), (1.0, SPILLWAY)])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_release_never_falls_as_the_level_rises(seed, step, most):
    levels = np.linspace(95, 112, 120)
    goals = replace(goals_of(np.full(len(levels), 103.0), course_of([300.0 * (seed % 4)] * 5)), level=levels)
    released = decide(goals, floods(seed), limits_of(len(levels), most=most), step).outflow
    assert released[-1] > released[0]
    assert (np.diff(released) >= -1e-4 * released[1:]).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_release_never_falls_as_any_inflow_rises(seed):
    random, inflow = np.random.default_rng(seed), floods(seed, size=800)
    rises = random.exponential(3000, (100, *inflow.shape[1:])) * (random.random((100, *inflow.shape[1:])) < 0.02)
    goals = goals_of(np.full(100, random.uniform(98, 110)), course_of([300.0 * (seed % 4)] * 5))
    released = decide(goals, inflow + rises.cumsum(axis=0)).outflow
    assert released[-1] > released[0]
    assert (np.diff(released) >= -1e-6).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_with_one_sure_future_the_schedule_is_hindsights(seed):
    inflow = floods(seed, members=1, size=4000)
    best = least_peak(limits_of(), 104.0, inflow[0, 0], EDGES, DANGER, None)
    planned = schedule(goals_of(104.0, course_of([0.0] * 960), curve=np.nan, harmless=0.0), inflow)
    assert planned.outflows.max() == pytest.approx(best.max())
    assert planned.outflows[0] @ HOURS == pytest.approx(best @ HOURS)
    assert planned.levels.max() == pytest.approx(DANGER)


@pytest.mark.parametrize("seed", SEEDS)
def test_scaling_all_flows_and_volumes_scales_the_advice(seed):
    def advice(scale):
        course, limits = course_of([400.0] * 5), limits_of(least=10, most=[20, 20, 900, 1500, 2000, 9000], scale=scale)
        course = replace(course, inflow=scale * course.inflow, outflow=scale * course.outflow)
        goals = goals_of(99.0 + seed, course, limits, harmless=scale * HARMLESS, safe_flow=scale * 700)
        return schedule(goals, scale * floods(seed), limits).outflows

    assert advice(0.003) == pytest.approx(0.003 * advice(1.0), rel=1e-6)


@pytest.mark.parametrize(("level", "inflow"), [(CURVE, ORDINARY), (CURVE, 90.0), (108.0, 600.0), (109.9, 600.0)])
def test_a_steady_inflow_and_a_noisy_gauge_move_no_gate(level, inflow):
    futures = inflow * np.exp(np.linspace(-1, 1, 21)[None, :, None] * np.sqrt(EDGES) / 30)
    levels, released = follow(level, np.full(150, inflow), lambda _: futures, noise=0.03, outflows=[inflow] * 3)
    assert np.count_nonzero(np.diff(released[24:])) <= 3
    assert levels.max() < DANGER


def test_at_the_lowest_level_a_noisy_gauge_seldom_moves_a_gate():
    futures = 100 + np.linspace(0, 3000, 21)[None, :, None] * (EDGES > 5)
    levels, released = follow(LOWEST, np.full(100, 100.0), lambda _: futures, noise=0.03, outflows=[100.0] * 3)
    assert np.diff(released).clip(min=0).sum() < 0.5 * 100 and levels.min() > LOWEST - 0.03


@pytest.mark.parametrize("seed", SEEDS)
def test_under_the_danger_level_it_never_passes_both_the_harmless_flow_and_the_largest_inflow(seed):
    inflow, levels = floods(seed, size=10 * 2**seed), np.linspace(96, DANGER, 30)
    released = decide(goals_of(levels, course_of([5000.0] * 3)), inflow).outflow
    assert released.max() <= max(HARMLESS, inflow.max())


@pytest.mark.parametrize("seed", SEEDS)
def test_asking_again_does_not_raise_the_release(seed):
    levels, inflow = np.linspace(98, 111, 40), floods(seed)
    first = decide(goals_of(levels), inflow).outflow
    for level, outflow in zip(levels[::4], first[::4], strict=True):
        assert decide(goals_of(level, course_of([outflow])), inflow).outflow[0] <= outflow * (1 + 1e-9)


def test_a_row_gets_the_same_release_in_any_batch():
    levels, steps = np.linspace(98, 111, 12), np.tile([0.5, 1, 24], 4)
    inflow, goals = np.concatenate([floods(seed) for seed in SEEDS]), goals_of(levels)
    together = optimise(limits_of(12), goals, inflow, EDGES, steps).outflow
    alone = [decide(goals[row : row + 1], inflow[row : row + 1], step=steps[row]).outflow[0] for row in range(12)]
    assert together.tolist() == alone


def test_a_lower_accepted_risk_releases_more_and_a_safe_flow_less():
    def release(level, **settings):
        return decide(goals_of(level, **settings), floods(3)).outflow[0]

    assert release(109.8, accepted_risk=0.01) > release(109.8, accepted_risk=0.5)
    assert 400 <= release(104.0, safe_flow=400.0) <= release(104.0)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("released", [[], [1600.0] * 3], ids=["first rise", "after a peak"])
def test_a_safe_flow_takes_nothing_from_a_large_release_that_the_danger_level_needs(seed, released):
    inflow, course = floods(seed) + 1500, course_of(released, inflow=1500.0)
    free, limited = (decide(goals_of(109.5, course, safe_flow=safe), inflow).outflow[0] for safe in (np.nan, 200.0))
    assert free > 1600 and limited >= 0.97 * free


def test_no_release_for_a_coming_flood_draws_the_pool_under_its_lowest_level():
    late = (ORDINARY + 5000 * np.exp(-(((EDGES - 40) / 8) ** 2)))[None, None]
    planned = schedule(goals_of(LOWEST + 0.01), late)
    assert planned.levels.min() == pytest.approx(LOWEST)
    assert planned.levels.max() == pytest.approx(DANGER)


def test_hard_limits_decide_and_the_release_that_would_hold_is_named():
    goals, inflow = goals_of(108.0), floods(0, members=1)
    capped = decide(goals, inflow, limits_of(most=200, most_now=200))
    assert (capped.outflow[0], capped.goal[0]) == (200, Goal.MOST)
    assert capped.needed[0] == pytest.approx(
        least_peak(limits_of(), 108.0, inflow[0, 0], EDGES, DANGER, None).max(), 0.02
    )
    assert np.isnan(decide(goals, inflow).needed[0])
    raised = decide(goals_of(CURVE), steady(), limits_of(least_now=80, most_now=70))
    assert (raised.outflow[0], raised.goal[0]) == (80, Goal.LEAST)


def test_a_least_release_is_not_taken_for_the_danger_levels_need():
    decision = decide(goals_of(96.0, voted=20.0), steady(), limits_of(least=40, least_now=40))
    assert (decision.outflow[0], decision.goal[0]) == (40, Goal.LEAST)


def test_whole_gates_are_chosen_within_the_limits():
    gates = [ORDINARY, 450, 850, 1250, 1650]
    goals, inflow = goals_of(106.0), floods(0)
    free = decide(goals, inflow).outflow[0]
    whole = decide(goals, inflow, limits_of(choices=gates)).outflow[0]
    assert whole in gates
    assert abs(whole - free) < 400
    assert decide(goals, inflow, limits_of(choices=gates, most_now=500)).outflow[0] == 450
    assert decide(goals_of(CURVE), steady(), limits_of(choices=gates, least_now=500)).outflow[0] == 850


def test_the_schedule_conserves_water_holds_the_level_and_ends_on_the_curve():
    inflow = floods(1)
    planned = schedule(goals_of(101.0), inflow)
    assert planned.levels == pytest.approx(101 + np.cumsum((inflow[0] - planned.outflows) * HOURS, axis=1) / A_METRE)
    assert planned.levels.max() <= DANGER + 1e-6
    assert np.median(planned.levels[:, -1]) == pytest.approx(CURVE, abs=0.1)
    assert planned.levels[:, -1].min() > CURVE - 0.1


def test_the_schedule_keeps_to_outlets_that_depend_on_the_level():
    most = np.array([60, 60, 60, 600, 1200, 9000])
    planned = schedule(goals_of(101.0), floods(1), limits_of(most=most, most_now=160))
    assert (planned.outflows[:, 1:] <= np.interp(planned.levels[:, 1:], LEVELS, most) + 1e-3).all()


def test_the_schedule_does_not_go_back_to_a_release_that_the_advice_has_cut():
    planned = schedule(goals_of(104.0, course_of([900.0] * 24)), steady(), step=24.0)
    assert planned.outflows[:, 1:].max() <= planned.outflows[0, 0] < 900


def test_a_calm_day_has_no_next_move_and_no_standing_order():
    planned = schedule(goals_of(CURVE), steady())
    assert (planned.next_move, planned.read_again, planned.standing_order) == (None, 1, None)


def test_a_standing_order_holds_a_flood_that_few_futures_foresaw():
    inflow = np.concatenate([steady()] * 6, axis=1)
    inflow[0, 0] = 600
    planned = schedule(goals_of(108.0, curve=np.nan), inflow, step=24.0)
    mark, outflow = planned.standing_order
    hours_to_mark = (mark - 108) * A_METRE / (600 - planned.outflows[0, 0])
    assert 108 < mark < DANGER
    assert mark + (600 - outflow) * (24 - hours_to_mark) / A_METRE <= DANGER


def test_a_small_pool_has_a_standing_order_for_a_flood_that_no_future_foresaw():
    mark, outflow = schedule(goals_of(109.0, curve=np.nan), steady(), step=24.0).standing_order
    surprise = 3 * ORDINARY
    hours_to_mark = (mark - 109) * A_METRE / (surprise - ORDINARY)
    assert hours_to_mark < 24
    assert mark + (surprise - outflow) * (24 - hours_to_mark) / A_METRE <= DANGER


@pytest.mark.parametrize("seed", SEEDS)
def test_a_standing_order_is_for_an_inflow_that_is_plausible(seed):
    inflow = floods(seed, size=4000)
    planned = schedule(goals_of(103.0), inflow)
    if planned.standing_order:
        mark, outflow = planned.standing_order
        assert (mark - 103) * A_METRE <= WATCHED_HOURS * max(inflow[..., :3].max(), HARMLESS)
        assert planned.outflows[0, 0] < outflow <= 2 * inflow.max()


def test_a_standing_order_on_a_dry_day_asks_for_no_more_than_its_mark_proves():
    planned = schedule(goals_of(106.0, curve=np.nan), steady(), step=24.0)
    mark, outflow = planned.standing_order
    assert outflow <= 1.001 * (planned.outflows[0, 0] + (mark - 106) * A_METRE / 24)


def test_a_large_pool_needs_no_standing_order_once_the_flood_is_going():
    assert schedule(goals_of(106.0, course_of([2000.0] * 30)), steady(1000.0)).standing_order is None


@pytest.mark.parametrize("curve", [CURVE, np.nan])
@pytest.mark.parametrize("days", [1, 10])
def test_the_schedule_does_not_carry_a_flood_release_on_under_the_lowest_level(curve, days):
    planned = schedule(goals_of(104.0, course_of([5000.0] * 24 * days), curve=curve), steady(200.0))
    assert planned.levels.min() >= LOWEST - 1e-6


def test_the_next_move_is_the_rise_that_following_the_advice_brings():
    def futures_at(hour):
        middle = ORDINARY + 2500 * np.exp(-(((EDGES + hour - 40) / 14) ** 2))
        return middle * np.exp(np.linspace(-1, 1, 21)[None, :, None] * np.sqrt(EDGES) / 8)

    came = np.array([futures_at(hour)[0, 10, 0] for hour in range(25)])
    released = follow(104.0, came, futures_at)[1]
    hours, outflow = schedule(goals_of(104.0), futures_at(0)).next_move
    assert outflow > released[0]
    assert outflow == pytest.approx(released[int(hours)], rel=0.3)


def test_a_pool_that_may_fill_is_read_again_sooner():
    assert schedule(goals_of(CURVE), steady(), step=24.0).read_again == 24
    capped = schedule(goals_of(108.0), steady(ORDINARY + A_METRE / 5), limits_of(most_now=ORDINARY), step=24.0)
    assert capped.read_again == pytest.approx(10 * MARK_SHARE)


def by_highs(inflow, hours, level, least, most, end_level):
    """The least peak, and then the least volume at that peak. The variables are the releases and the peak."""
    count, natural = len(inflow), level * A_METRE + np.cumsum(inflow * hours)
    totals = np.c_[np.tril(np.ones((count, count))) * hours, np.zeros(count)]
    # A dry spell may take the pool under its lowest level, but no release may.
    unreleased = natural - least * np.cumsum(hours)
    ends = np.append(np.full(count - 1, -np.inf), end_level * A_METRE)
    floor = np.maximum(unreleased + np.minimum.accumulate(np.minimum(0, LOWEST * A_METRE - unreleased)), ends)
    rules = {
        "A_ub": np.r_[-totals, totals, np.c_[np.eye(count), -np.ones(count)]],
        "b_ub": np.r_[DANGER * A_METRE - natural, natural - floor, np.zeros(count)],
    }
    peak = linprog(np.append(np.zeros(count), 1), bounds=[(least, most)] * count + [(0, None)], **rules).fun
    return peak, linprog(totals[-1], bounds=[(least, most)] * count + [(0, peak + 1e-7)], **rules).fun


@pytest.mark.parametrize("seed", range(20))
def test_hindsight_equals_highs(seed):
    random = np.random.default_rng(seed)
    hours = random.choice([0.5, 1, 3, 6], 80)
    edges, (level, end_level), least = np.cumsum(hours), random.uniform(98, 106, 2), random.choice([0, 30])
    waves = random.uniform(500, 4000, (3, 1)) * np.exp(-(((edges - random.uniform(0, 200, (3, 1))) / 12) ** 2))
    inflow = waves.sum(axis=0) + random.normal(60, 100, 80)
    released = least_peak(limits_of(least=least, most=9000), level, inflow, edges, DANGER, end_level)
    assert (released.max(), released @ hours) == pytest.approx(by_highs(inflow, hours, level, least, 9000, end_level))
    assert level + np.cumsum((inflow - released) * hours).max() / A_METRE <= DANGER + 1e-6


@pytest.mark.parametrize("seed", SEEDS)
def test_hindsight_has_the_least_peak_through_a_spillway_that_widens_with_the_level(seed):
    def highest(inflow, cap):
        level = top = 101.0
        for coming, hours in zip(inflow, HOURS, strict=True):
            unreleased = level + coming * hours / A_METRE
            through_spillway = np.interp(unreleased, LEVELS + SPILLWAY * hours / A_METRE, LEVELS)
            level = max(through_spillway, unreleased - cap * hours / A_METRE, LOWEST)
            top = max(top, level)
        return top

    inflow = floods(seed, members=1, size=1800)[0, 0].clip(max=2400)
    peak = least_peak(limits_of(most=SPILLWAY), 101.0, inflow, EDGES, DANGER, None).max()
    assert highest(inflow, peak) <= DANGER + 1e-6
    assert highest(inflow, 0.999 * peak) > DANGER


def test_hindsight_over_years_comes_as_near_as_the_outlets_let_it():
    edges = np.arange(1.0, 20_001)
    inflow = 100 + 3000 * np.exp(-(((edges - 15_000) / 20) ** 2))
    released = least_peak(limits_of(most=500), CURVE, inflow, edges, DANGER, None)
    levels = CURVE + np.cumsum(inflow - released) / A_METRE
    assert released.max() == pytest.approx(500)
    assert levels.max() == pytest.approx(LOWEST + (inflow - 500).clip(min=0).sum() / A_METRE)


def test_a_dam_that_seldom_spills_has_a_harmless_flow_too():
    outflow = np.append(np.zeros(1000), [100.0, 300, 2000])
    assert harmless_flow(Course(24.0 * np.arange(1003), outflow, outflow, outflow)) == 300


def test_one_flood_in_a_short_record_does_not_set_the_harmless_flow():
    outflow = np.append(np.full(600, 80.0), np.full(120, 3000.0))
    assert harmless_flow(Course(np.arange(720.0), outflow, outflow, outflow)) == 80


def test_no_cut_is_foreseen_while_more_comes_in_than_goes_out():
    inflow = (ORDINARY + 3000 * np.exp(-((EDGES / 20) ** 2))) * np.linspace(0.8, 1.25, 21)[None, :, None]
    planned = schedule(goals_of(107.0, course_of([2400.0] * 3), curve=np.nan), inflow)
    first, middle = planned.outflows[0, 0], np.median(planned.outflows, axis=0)
    assert (middle[inflow[0, 10] > first] >= first).all()


def test_the_harmless_flow_goes_by_time_and_not_by_rows():
    hours = np.append(np.arange(0.0, 24_000, 24), 24_000 + np.arange(200) / 6)
    outflow = np.append(np.full(1000, 80.0), np.full(200, 3000.0))
    assert harmless_flow(Course(hours, outflow, outflow, outflow)) == 80


@pytest.mark.parametrize(("level", "held"), [(98.0, 50.0), (103.0, 400.0), (108.0, 2000.0), (109.8, 600.0)])
def test_the_release_costs_no_more_than_the_linear_programmes(level, held):
    assert extra_cost(simulated_problem(0, level, held, members=10)) < 0.002
