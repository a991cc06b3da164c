from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from damcbr.cbr import INDEX_NAMES
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.explain import advise
from damcbr.dam.advice.survey import Question
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice, Severity
from damcbr.present.shift.answer import OWN_PROCEDURE
from damcbr.present.text.sentences import text_of
from damcbr.telemetry.findings import Finding
from tests.dam.advising import NAN, USUAL_RISE, codes, every_model, habitual, last, passes_record, said, told
from tests.records import record_of, simulated, with_days

WATCH = text_of(Notice(Code.WATCH))


def gates_of(count):
    return Notice(Code.SO_MANY_GATES, amount=count)


@every_model
@pytest.mark.parametrize("index", INDEX_NAMES)
def test_a_day_alone_equals_the_backtest_and_knows_no_future(model, index):
    record = simulated(500)
    whole = Adviser(record, model, index).verdicts(np.arange(len(record.history)))
    for at in (0, 1, 7, 150, 333, len(record.history) - 1):
        past = record.readings.days.iloc[: at + 1].copy()
        past.loc[past.index[-1], "gates"] = 9  # the day's own gates are the answer, never an input
        advice = last(with_days(record, past), model, index)
        np.testing.assert_equal(NAN if advice.gates is None else advice.gates, whole.gates[at])
        assert (advice.status, advice.alarm) == (whole.status[at], whole.alarm[at])
        assert (Code.WATCH in codes(advice)) == whole.watch[at]
        assert advice.shares == pytest.approx({gates: whole.shares[at, gates] for gates in advice.shares}, abs=1e-9)
        assert all(precedent.date < advice.date for precedent in advice.facts.precedents)


@every_model
def test_the_count_is_of_the_listed_precedents(model):
    record = simulated()
    adviser = Adviser(record, model)
    for at in range(300, len(record.history), 37):
        advice = advise(adviser, at, Question())
        votes, counted = [precedent.vote for precedent in advice.precedents], {}
        for choice in advice.choices:
            counted[choice.gates] = counted.get(choice.gates, 0) + (choice.similar_days or 0)
        assert counted == {gates: votes.count(gates) for gates in {*counted, *votes}}
        assert advice.status != "ok" or counted[advice.gates] == max(counted.values())
        if model == "paper":
            assert advice.shares == pytest.approx({gates: votes.count(gates) / 5 for gates in advice.shares})
        similarities = [precedent.similarity for precedent in advice.precedents]
        assert similarities == sorted(similarities, reverse=True)
        assert sum(advice.shares.values()) == pytest.approx(1 if advice.precedents else 0)


@every_model
def test_a_quiet_day_is_ok_and_an_increase_has_the_watch_and_its_reminder(model):
    quiet = last(habitual([(10, 0, NAN)]), model)
    assert (quiet.gates, quiet.status, quiet.warnings, quiet.decided_by) == (0, "ok", [], "vote")
    advice = last(habitual(USUAL_RISE), model)
    assert (advice.gates, advice.status, advice.warnings, advice.headline) == (2, "caution", [WATCH], "Open 2 gates")
    assert advice.precedents.similarity[0] == pytest.approx(1, abs=0.01)
    assert "downstream" in advice.reminder
    assert advice.watch.raised
    assert advice.watch.hit_rate == 116 / 118  # all but the first use of each setting


@every_model
@pytest.mark.parametrize(
    ("then", "cause"),
    [
        ([(10.5, 20, 2), (10.9, 30, 4), (10.95, 5, NAN)], Code.RECORD_HIGH),
        ([(10.1, 5, 0), (10.8, 5, NAN)], Code.RECORD_RISE),
        ([(10.1, 31, NAN)], Code.RECORD_RAIN),
        ([(10, 0, 2), (9.9, 0, NAN)], Code.RECORD_LOW),
    ],
)
def test_beyond_the_record_there_is_no_precedent(model, then, cause):
    advice = last(habitual(then), model)
    assert (advice.status, advice.own_procedure) == ("no-precedent", True)
    assert advice.headline == (f"Open {advice.gates} gates" if advice.gates > advice.gates_now else OWN_PROCEDURE)
    assert cause in codes(advice)


@every_model
@pytest.mark.parametrize(("open_now", "fewest"), [(0, 4), (6, 6)])
def test_rising_above_the_record_never_advises_fewer_than_are_open_or_were_usual_at_the_top(model, open_now, fewest):
    assert last(habitual([(10.9, 0, open_now), (10.91, 0, NAN)]), model).gates >= fewest


def test_the_floor_holds_after_a_gap():
    assert last(habitual([(10.8, 0, 6), (NAN, NAN, NAN), (11, 0, NAN)]), "paper").gates == 6


def test_above_the_danger_level_the_dams_procedure_comes_first():
    rising = last(habitual(USUAL_RISE, danger_level=10.4))
    assert (rising.own_procedure, rising.headline, rising.voted) == (True, "Open 4 gates", 2)
    falling = habitual([(10.5, 20, 2), (10.9, 30, 4), (10.5, 0, NAN)], danger_level=10.4)
    assert (last(falling).own_procedure, last(falling).decided_by) == (True, "water")


def test_a_record_below_the_alert_level_is_just_filling():
    advice = last(habitual([(10.9, 0, 0), (10.91, 0, NAN)], alert_level=12), "paper")
    assert (advice.status, advice.gates) == ("caution", advice.voted)
    assert Code.FILLING in codes(advice)


def test_a_doubtful_reading_sets_no_record():
    then = [(12, 0, 0), (11, 0, NAN)]
    doubt = Finding(date(2021, 2, 24), "level", "12", Notice(Code.UNUSUAL_JUMP), True)
    assert {Code.RECORD_HIGH, Code.FILLING}.isdisjoint(codes(last(habitual(then))))
    assert passes_record(last(habitual(then, [doubt])), 10.9)


@every_model
@pytest.mark.parametrize("gates", [0, NAN])
def test_with_no_opening_on_record_only_a_rule_gives_a_number(model, gates):
    record = record_of(level=np.linspace(5, 6, 50), rain=[1] * 50, gates=[gates] * 50)
    assert (last(record, model).gates, last(record, model).status) == (None, "no-precedent")
    ruled = last(replace(record, settings=DamSettings(at_least=((5.5, 2),))), model)
    assert ruled.gates == 2
    assert told(ruled, Code.SET_BY_RULE)["rule"] == Notice(Code.RULE_AT_LEAST, release=gates_of(2), level=5.5)


@every_model
def test_with_no_opening_on_record_a_calm_day_keeps_the_gates_shut(model):
    advice = last(record_of(level=np.tile([6, 5.8, 5.6, 5.4, 5.6], 10)[:-1], rain=[1] * 49, gates=[0] * 49), model)
    assert (advice.gates, advice.alarm, advice.own_procedure) == (0, False, False)


@pytest.mark.parametrize(
    ("rules", "gates", "named"),
    [
        ({"at_least": ((10.3, 4),)}, 4, [(Code.RULE_AT_LEAST, 4)]),
        ({"at_least": ((10.3, 3),), "settings_in_use": (0, 2, 4)}, 4, [(Code.RULE_AT_LEAST, 3)]),
        ({"at_most": ((10.6, 1),)}, 1, [(Code.RULE_AT_MOST, 1)]),
        ({"largest_step": 1}, 1, [(Code.RULE_STEP_UP, 1)]),
        ({"gate_count": 4, "out_of_service": 3}, 1, [(Code.RULE_OUT_OF_SERVICE, 1)]),
        ({"at_least": ((10.3, 4),), "at_most": ((10.6, 1),)}, 4, [(Code.RULE_AT_LEAST, 4), (Code.RULE_AT_MOST, 1)]),
        (
            {"at_least": ((10.3, 4),), "gate_count": 4, "out_of_service": 1},
            3,
            [(Code.RULE_AT_LEAST, 4), (Code.RULE_OUT_OF_SERVICE, 3)],
        ),
    ],
)
def test_rules_overrule_the_vote_in_view(rules, gates, named):
    advice = last(habitual(USUAL_RISE, **rules))
    assert (advice.gates, advice.voted, advice.status) == (gates, 2, "caution")
    conflict = told(advice, Code.RULES_CONFLICT)
    given = conflict["rules"] if conflict else [told(advice, Code.SET_BY_RULE)["rule"]]
    assert [(rule.code, rule.values["release"]) for rule in given] == [(code, gates_of(count)) for code, count in named]
    assert advice.own_procedure == (len(named) > 1)


def test_rules_that_do_not_apply_change_nothing():
    assert last(habitual(USUAL_RISE, at_least=((10.6, 4),), at_most=((10.4, 0),))).warnings == [WATCH]


def test_each_caution_names_its_cause():
    def cause(code, record, **method):
        values = told(last(record, **method), code)
        assert code.severity > Severity.NOTE and values is not None
        return values

    assert "rain" in cause(Code.MISSING, habitual([*USUAL_RISE[:3], (10.5, NAN, NAN)]))["attributes"]
    cause(Code.LEVEL_UNKNOWN, habitual([*USUAL_RISE[:3], (NAN, 20, NAN)]))
    cause(Code.WIDEST, habitual([*USUAL_RISE[:3], (10.5, 20, 2), (10.9, 30, NAN)]))
    assert cause(Code.SHORT, simulated(200))["cases"] < 200
    doubted = Finding(date(2021, 2, 27), "rain", "20", Notice(Code.EXTREME_RAIN), True)
    assert cause(Code.FLAGGED, habitual(USUAL_RISE, [doubted]))["finding"] == doubted.notice
    rare = habitual([(10, 28, 0), (10.1, 29, 0), (10.2, 0, NAN)], rain_limits=(11, 28, 62))
    cause(Code.WIDENED, rare, index="hash-rain")
    partial = habitual(USUAL_RISE)
    assert cause(Code.PART_DAY, with_days(partial, partial.days.assign(part_rain=1.0)))["quantities"] == ("rain",)


def test_a_day_left_out_is_no_precedent():
    record = simulated()
    nearest = last(record).facts.precedents[0].date
    assert nearest not in [p.date for p in last(replace(record, left_out=frozenset([nearest]))).facts.precedents]


@every_model
@pytest.mark.parametrize("index", INDEX_NAMES)
@pytest.mark.parametrize(
    "columns",
    [
        {"level": [5]},
        {"level": [5, 5.1, 5.2], "rain": [0, 3, 9], "gates": [0, 1, NAN]},
        {"level": [7] * 40, "rain": [0] * 40, "gates": [1] * 40},
        {"level": np.linspace(-430, -428, 40), "gates": [0, 2] * 20},
        {
            "level": [3, 3.1] * 10 + [NAN] * 900 + [3.05],
            "rain": [1] * 20 + [NAN] * 901,
            "gates": [0, 1] * 10 + [NAN] * 901,
        },
    ],
    ids=["one day", "three days", "constant", "below zero", "long gap"],
)
def test_odd_records_get_honest_advice(model, index, columns):
    advice = last(record_of(**columns), model, index)
    assert advice.status != "ok"
    assert advice.gates in (None, *columns.get("gates", ()))


def test_a_gauge_that_fails_in_a_flood_does_not_end_the_flood():
    advice = last(
        habitual([(10.5, 20, 0), (NAN, 20, NAN)], danger_level=10.4, at_least=((10.4, 6),), at_most=((11, 0),))
    )
    assert (advice.own_procedure, advice.headline) == (True, "Open 6 gates")
    assert told(advice, Code.ABOVE_DANGER)["level"] == 10.5 and Code.RULES_CONFLICT not in codes(advice)


@pytest.mark.parametrize("at", [0, 200])
def test_a_spike_that_the_next_reading_contradicts_is_no_record(at):
    record = habitual([(10.9, 0, 6), (10.95, 0, NAN)])
    days = record.days.copy()
    days.loc[days.index[at], "level"] = 19
    advice = last(with_days(record, days), "paper")
    assert advice.gates == 6 and passes_record(advice, 10.9)


def test_the_second_day_of_a_record_flood_is_not_routine():
    advice = last(habitual([(10.9, 30, 4), (11.2, 30, 4), (11.2, 0, NAN)]))
    assert advice.headline == OWN_PROCEDURE and Code.STILL_HIGH in codes(advice)
    assert said(advice, "such levels only in the last 14 days")  # and not that this one is the highest


def test_a_mistyped_number_of_gates_is_not_followed_blindly():
    advice = last(habitual([(10, 0, 22), (10.1, 5, NAN)]))
    assert advice.headline == OWN_PROCEDURE and Code.ODD_GATES in codes(advice)
