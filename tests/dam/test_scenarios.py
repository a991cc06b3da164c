from dataclasses import replace
from datetime import timedelta
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from damcbr.app.project.projects import SAMPLE_SETTINGS
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.explain import advise
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.studies.floods import find_floods
from damcbr.dam.studies.least_peak import least_peak
from damcbr.dam.studies.plans import ReleaseKind, Schedule
from damcbr.dam.studies.scenario import Scenario
from damcbr.dam.studies.storm import Storm
from damcbr.notices import Code
from damcbr.present.shift.advice import Words
from damcbr.present.text.formats import Units
from tests.records import record_of, simulated

RECORD = simulated(1500, settings=SAMPLE_SETTINGS)
WET_DAY = RECORD.days.iloc[1000:].query("29.15 < level < 29.25 and gates == 2 and rain > 10").index[0].date()
RAIN = (40.0, 50.0, 10.0, 0.0)


def headline(advice):
    """With the alarm's call for the dam's own procedure, under which a number that the water bears out still leads."""
    return Words.of(advice, Units()).headline, advice.own_procedure


def codes(outcome):
    return {notice.code for notice in outcome.notices}


@pytest.mark.parametrize("rules", [{}, {"largest_step": 2}, {"at_most": ((29.3, 2),)}, {"out_of_service": 2}])
def test_the_least_opening_is_the_best_of_all_plans(rules):
    record = replace(RECORD, settings=replace(SAMPLE_SETTINGS, **rules))
    storm = Storm(record, Scenario(WET_DAY, RAIN))
    plans = product(range(0, record.settings.gates_in_service + 1, 2), repeat=len(RAIN))
    tried = [storm.own(Schedule(ReleaseKind.GATES, np.array(plan, float))) for plan in plans]
    allowed = [(o.outlook.high.max(), o.schedule.values.sum()) for o in tried if Code.PLAN_BREAKS_RULE not in codes(o)]
    lowest = min(top for top, _ in allowed)
    for limit in lowest + np.array([0.001, 0.05, 0.15, 0.3, 2]):
        least = storm.least(limit)
        assert least.schedule.values.sum() == min(total for top, total in allowed if top <= limit)
        assert least.outlook.high.max() <= limit and Code.NO_PLAN not in codes(least)
    best = storm.least(lowest - 0.2)
    assert (best.notices[0].code, best.notices[0].values["excess"]) == (Code.NO_PLAN, pytest.approx(0.2))


@pytest.mark.parametrize("seed", range(40))
def test_the_least_peak_is_that_of_a_linear_programme(seed):
    random = np.random.default_rng(seed)
    days = random.integers(1, 30)
    possible = (random.exponential(50, days) * (random.random(days) < 0.6)).cumsum()
    fewest, most = possible - random.exponential(60, days), possible + random.exponential(60, days)
    so_far, peak = np.c_[np.tri(days), np.zeros(days)], np.c_[np.eye(days), -np.ones(days)]
    limits = np.vstack([so_far, -so_far, peak]), np.concatenate([most, -fewest, np.zeros(days)])
    release = least_peak(fewest, most)
    assert release.max() == pytest.approx(linprog(np.eye(days + 1)[-1], *limits, method="highs").fun, abs=1e-6)
    assert (fewest - 1e-6 <= release.cumsum()).all() and (release.cumsum() <= most + 1e-6).all()


def test_the_least_peak_comes_as_near_as_the_capacity_lets_it():
    assert least_peak(np.array([0, 50, 55, 55]), np.full(4, np.inf), capacity=20).tolist() == [20, 20, 15, 0]


@pytest.mark.parametrize(("name", "step"), [("level", 0.01), ("rain", 1.0)])
def test_the_smallest_change_alters_the_advice_and_no_smaller_one_does(name, step):
    adviser = Adviser(RECORD)
    day = next(day for day in (WET_DAY - timedelta(n) for n in range(9)) if not advise(adviser, day).own_procedure)
    varied = VariedDay(adviser, day, {})
    turn, now = varied.turn(name, step), headline(advise(adviser, day))

    def advice(change):
        return advise(adviser, day, {name: max(0, varied.values[name] + change)})

    turned = advice(turn.change)
    assert headline(turned) != now
    assert turned.own_procedure if turn.gates is None else turned.gates == turn.gates
    steps = round(abs(turn.change) / step)
    assert {headline(advice(n * step)) for n in range(1 - steps, steps)} == {now}


def test_the_decision_map_is_the_advice_at_each_point():
    adviser = Adviser(RECORD)
    found = VariedDay(adviser, WET_DAY, {"gates_before": 0}).decision_map()
    for row, column in ((0, 0), (20, 5), (35, 20), (47, 47)):
        advice = advise(adviser, WET_DAY, {"gates_before": 0, "level": found.levels[row], "rain": found.waters[column]})
        assert (found.release[row, column], found.unprecedented[row, column]) == (
            advice.gates,
            advice.status == "no-precedent",
        )
    assert found.past.index.max().date() < WET_DAY


def test_the_record_level_is_among_the_floods_and_a_still_pool_has_none():
    floods = find_floods(RECORD)
    assert max(flood.highest_level for flood in floods) == RECORD.days.level.max()
    assert all(later.start > earlier.end for later, earlier in zip(floods, floods[1:], strict=False))  # noqa: RUF007
    assert find_floods(record_of(level=[5] * 50, rain=[1] * 50, gates=[0] * 50)) == []
