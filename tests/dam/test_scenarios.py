from dataclasses import replace
from datetime import timedelta
from itertools import product

import numpy as np
import pytest

from damcbr.app.project.projects import SAMPLE_SETTINGS
from damcbr.dam.advice import explain
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.survey import Question
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.history.forecasts import Forecast
from damcbr.dam.studies.floods import find_floods
from damcbr.dam.studies.plans import ReleaseKind, ReleaseSchedule
from damcbr.dam.studies.start import Start
from damcbr.dam.studies.storm import Storm
from damcbr.notices import Code
from damcbr.present.shift.advice import Words
from damcbr.present.text.formats import Units
from tests.records import record_of, simulated

RECORD = simulated(1500, settings=SAMPLE_SETTINGS)
WET_DAY = RECORD.days.iloc[1000:].query("29.15 < level < 29.25 and gates == 2 and rain > 10").index[0].date()
RAIN = (40.0, 50.0, 10.0, 0.0)


def advise(adviser, day, changes=None):
    changes = {name: np.array(value) for name, value in (changes or {}).items()}
    return explain.advise(adviser, adviser.record.position(day), Question(changes=changes))


def headline(advice):
    """With the alarm's call for the dam's own procedure, under which a number that the water bears out still leads."""
    return Words.of(advice, Units()).headline, advice.own_procedure


def codes(outcome):
    return {notice.code for notice in outcome.notices}


@pytest.mark.parametrize("rules", [{}, {"largest_step": 2}, {"out_of_service": 2}])
def test_the_least_release_in_whole_gates_opens_no_wider_than_any_plan_that_holds(rules):
    record = replace(RECORD, settings=replace(SAMPLE_SETTINGS, **rules))
    storm = Storm(Start.at(record, WET_DAY), 24 * len(RAIN), Forecast(RAIN, certain=True))
    plans = product(range(0, record.settings.gates_in_service + 1, 2), repeat=len(RAIN))
    tried = [storm.own(ReleaseSchedule(ReleaseKind.GATES, np.array(plan, float))) for plan in plans]
    allowed = [(o.outlook.high.max(), o.schedule.values.max()) for o in tried if Code.PLAN_BREAKS_RULE not in codes(o)]
    lowest = min(top for top, _ in allowed)
    for limit in lowest + np.array([0.002, 0.05, 0.15, 0.3, 2]):
        least = storm.least(limit)
        assert least.schedule.values.max() == min(widest for top, widest in allowed if top <= limit)
        assert least.outlook.high.max() <= limit and Code.NO_PLAN not in codes(least)
    best = storm.least(lowest - 0.2)
    assert (best.notices[0].code, best.notices[0].values["excess"]) == (Code.NO_PLAN, pytest.approx(0.2))


def test_the_least_release_keeps_a_rule_and_says_what_that_costs():
    record = replace(RECORD, settings=replace(SAMPLE_SETTINGS, at_most=((29.3, 2),)))
    storm = Storm(Start.at(record, WET_DAY), 24 * len(RAIN), Forecast(RAIN, certain=True))
    least = storm.least(29.5)
    assert Code.PLAN_BREAKS_RULE not in codes(storm.own(least.schedule))
    assert Code.NO_PLAN in codes(least) and least.shortfall == pytest.approx(least.outlook.high.max() - 29.5)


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
