from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from damcbr.app.projects import SAMPLE_SETTINGS
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.explain import advise
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.scenarios.floods import find_floods
from damcbr.dam.scenarios.scenario import Scenario
from damcbr.dam.scenarios.storm import Storm
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.present.advice import Words
from damcbr.present.formats import Units
from damcbr.present.scenarios import outcome_days
from tests.records import record_of, simulated

RECORD = simulated(1500, settings=SAMPLE_SETTINGS)
WET_DAY = RECORD.days.iloc[1000:].query("29.15 < level < 29.25 and gates == 2 and rain > 10").index[0].date()
RAIN = (40.0, 50.0, 10.0, 0.0)


def headline(advice):
    return Words.of(advice, Units()).headline


def codes(outcome):
    return {notice.code for notice in outcome.notices}


def test_a_storm_knows_nothing_after_its_first_day():
    cut = RECORD.with_days(RECORD.days.loc[: str(WET_DAY)])
    whole, alone = (Storm(record, Scenario(WET_DAY, RAIN)).follow() for record in (RECORD, cut))
    assert (outcome_days(whole), whole.notices) == (outcome_days(alone), alone.notices)


def test_following_the_advice_opens_more_in_a_storm_and_lowers_the_peak():
    storm = Storm(RECORD, Scenario(WET_DAY, (80, 90, 40, 0)))
    follow, hold = storm.follow(), storm.hold()
    assert hold.gates.tolist() == [2] * 4
    assert follow.gates.max() == 6
    assert follow.level.max() < hold.level.max()
    assert (follow.low <= follow.level).all() and (follow.level <= follow.high).all()


@pytest.mark.parametrize("rules", [{}, {"largest_step": 2}, {"at_most": ((29.3, 2),)}, {"out_of_service": 2}])
@pytest.mark.parametrize("limit", [29.2, 29.5, 29.6, 29.7, 30.5])
def test_the_least_opening_is_the_best_of_all_plans(rules, limit):
    record = replace(RECORD, settings=replace(SAMPLE_SETTINGS, **rules))
    storm, totals = Storm(record, Scenario(WET_DAY, RAIN, keep_under=limit)), []
    for plan in product(range(0, record.settings.gates_in_service + 1, 2), repeat=len(RAIN)):
        storm.scenario = replace(storm.scenario, gates=plan)
        outcome = storm.own()
        if outcome.high.max() <= limit and Code.PLAN_BREAKS_RULE not in codes(outcome):
            totals.append(sum(plan))
    least = storm.least()
    assert (least and least.gates.sum()) == min(totals, default=None)


def test_a_storm_beyond_the_record_says_so():
    outcome = Storm(RECORD, Scenario(WET_DAY, (900.0, 900.0))).follow()
    assert not outcome.trusted
    assert Code.UNGUIDED_DAYS in codes(outcome)


def test_unknown_gates_stay_unknown():
    record = record_of(level=np.linspace(5, 6, 60), rain=[2] * 60)
    assert outcome_days(Storm(record, Scenario(record.last_day, (5.0,))).follow())[0]["gates"] is None


@pytest.mark.parametrize(
    ("rain", "gates", "message"),
    [
        ((-1,), (), "negative"),
        ((np.nan,), (), "impossible"),
        ((1,) * 15, (), "1 to 14"),
        ((1, 2), (2,), "differ in length"),
        ((1,), (3,), "not a known setting"),
    ],
)
def test_a_bad_scenario_is_refused(rain, gates, message):
    with pytest.raises(InputError, match=message):
        Storm(RECORD, Scenario(WET_DAY, rain, gates)).own()


@pytest.mark.parametrize(("name", "step"), [("level", 0.01), ("rain", 1.0)])
def test_the_smallest_change_alters_the_advice_and_no_smaller_one_does(name, step):
    adviser = Adviser(RECORD)
    varied = VariedDay(adviser, WET_DAY, {})
    turn, now = varied.turn(name, step), headline(advise(adviser, WET_DAY))

    def advice(change):
        return advise(adviser, WET_DAY, {name: max(0, varied.values[name] + change)})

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
        assert (found.gates[row, column], found.unprecedented[row, column]) == (
            advice.gates,
            advice.status == "no-precedent",
        )
    assert found.past.index.max().date() < WET_DAY


def test_the_record_level_is_among_the_floods_and_a_still_pool_has_none():
    floods = find_floods(RECORD)
    assert max(flood.highest_level for flood in floods) == RECORD.days.level.max()
    assert all(later.start > earlier.end for later, earlier in zip(floods, floods[1:], strict=False))  # noqa: RUF007
    assert find_floods(record_of(level=[5] * 50, rain=[1] * 50, gates=[0] * 50)) == []
