"""The advice under the dam's procedure, its ramps and the steps of its gates."""

import numpy as np
import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import imports
from damcbr.app.project.settings import change_settings
from damcbr.app.shift.move_checks import draft_of
from damcbr.dam.control.procedure import demands_of
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.notices import Code
from damcbr.store.documents import from_json
from damcbr.store.moves import MoveDetails, details_of
from tests.dam.advising import codes, said, told
from tests.hours import HOUR, RISING, SETTINGS, dam_of, readings, real, until

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NO_GATES = {"danger_level": 152, "pool_area": 18, "flow_timing": "mean"}
CALM = RISING - 300 * HOUR


@pytest.fixture(scope="module")
def rising():
    return dam_of(until())


@pytest.fixture(scope="module", params=["gates", "no gates", "gates, no danger level", "no gates, no danger level"])
def any_dam(request, rising):
    rows = until()[["time", "water_level", "rainfall", "inflow", "outflow"]]
    dam = open_dam(rows, **NO_GATES) if "no gates" in request.param else rising
    return dam.with_settings(danger_level=None) if "no danger" in request.param else dam


def under(dam, *rows, **settings):
    return dam.with_settings(procedure=list(rows), **settings).advise()


def test_a_floor_and_a_ceiling_bind_at_any_dam_and_are_named_by_their_note(any_dam):
    advice = under(any_dam, {"level_from": 149, "at_least": "120%", "note": "Article {9} <b>"})
    assert advice.outflow == pytest.approx(1.2 * advice.inflow_now) and advice.decided_by == "rule"
    assert said(advice, "row 1 (Article {9} <b>)")
    calm = any_dam.with_settings(procedure=[{"at_most": 3, "note": "Works below"}]).advise(CALM)
    assert calm.outflow == 3 and not calm.gates and said(calm, "Works below")


def test_a_limit_that_never_binds_changes_nothing(any_dam):
    rows = {"at_most": 1e6}, {"from": "01-01", "to": "06-30", "at_most": 0}, {"trend": "falling", "at_least": 0}
    free, bound = any_dam.advise(), under(any_dam, *rows, largest_rise=1e6, largest_fall=1e6, largest_drawdown=1e3)
    assert (bound.outflow, bound.openings, bound.status) == (free.outflow, free.openings, free.status)
    pd.testing.assert_frame_equal(bound.schedule, free.schedule)


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ({"from": "11-01", "to": "02-01"}, True),
        ({"from": "11-08", "to": "11-06"}, False),
        ({"to": "11-07"}, True),
        ({"level_from": 140, "level_to": 145}, False),
        ({"inflow_from": 1500, "trend": "rising"}, True),
        ({"inflow_from": 2500}, False),
        ({"trend": "falling"}, False),
    ],
)
def test_a_row_holds_in_its_season_band_and_trend(rising, condition, holds):
    assert (under(rising, condition | {"at_least": 2100}).outflow == 2100) == holds


def test_an_earlier_row_wins(rising):
    floor, ceiling = {"at_least": 2100, "note": "floor"}, {"at_most": 800, "note": "ceiling"}
    assert (under(rising, floor, ceiling).outflow, under(rising, ceiling, floor).outflow) == (2100, 800)


def test_limits_that_lose_the_level_are_kept_and_it_is_said_first(rising):
    advice = under(rising, {"at_most": 800, "note": "Article 4"})
    first = next(notice for notice in advice.facts.notices if notice.code is not Code.OLD_READINGS)
    assert advice.outflow == 800 and advice.schedule.outflow.max() <= 800 + 1e-6 and said(advice, "Article 4")
    assert first.code is Code.LIMITS_LOSE_LEVEL and first.values["needed"] > 800
    assert str(advice).splitlines()[1].startswith("The dam's limits cannot hold") and "For reference: " in str(advice)
    assert first.values["when"] == advice.schedule.time[advice.schedule.level > 152].iloc[0]


def test_a_safety_floor_overrules_a_ceiling_in_view(rising):
    advice = under(rising, {"at_most": 300, "note": "Article 4"})
    assert advice.outflow == advice.outflow_now and Code.RULES_CONFLICT in codes(advice) and said(advice, "Article 4")
    assert "at most" not in advice.reason


def test_a_conflict_names_every_ceiling_that_the_floor_overrules(rising):
    advice = under(rising, {"at_least": 2100, "note": "Article 9"}, largest_rise=100, at_most="151:2")
    (conflict,) = (notice for notice in advice.facts.notices if notice.code is Code.RULES_CONFLICT)
    named = {rule.code for rule in conflict.values["rules"]}
    assert advice.outflow == 2100 and named == {Code.RULE_PROCEDURE_LEAST, Code.RULE_RISE, Code.RULE_AT_MOST}


@pytest.mark.parametrize("step", [None, 0.25])
def test_a_rule_for_so_many_gates_does_not_hold_them_at_a_floods_lifts(step):
    rows = until(CALM).copy()
    rows.loc[rows.index[-1], [f"gate_{gate}_lift" for gate in range(1, 6)]] = 4.0
    rows.loc[rows.index[-1], ["gates", "gate_opening", "spill", "outflow"]] = np.nan
    advice = under(dam_of(rows), {"at_most": 1000}, at_least="144.5:5", opening_step=step)
    assert advice.gates == 5 and advice.outflow <= 1000 < advice.outflow_now
    assert Code.RULES_CONFLICT not in codes(advice)


def test_a_record_of_flows_alone_gets_lifts_and_keeps_to_its_gates_once_they_are_read():
    rows = until().tail(400)[["time", "water_level", "inflow", "outflow"]]
    unread = dam_of(rows, failed_gates=[1, 2, 3, 4])
    assert said(unread.advise(), "gate width, failed gates") and Code.FAILED_GATES not in codes(unread.advise())
    lifts = {f"gate_{gate}_lift": [*[np.nan] * 399, 8.0 * (gate == 5)] for gate in range(1, 6)}
    advice = dam_of(rows.assign(**lifts), failed_gates=[1, 2, 3, 4]).advise()
    assert advice.openings == (0, 0, 0, 0, 8) and Code.GATES_NOT_READ not in codes(advice)
    turbines = advice.outflow - advice.spill
    assert advice.schedule.outflow.max() <= turbines + unread.discharge(advice.schedule.level_high.max(), [8])


def test_a_record_cannot_teach_a_gate_more_than_any_weir_passes(rising):
    narrow = rising.with_settings(gate_width=1, gate_coefficient=None)
    assert narrow.discharge(149, [2]) == pytest.approx(3 * (9**1.5 - 7**1.5))


@pytest.mark.parametrize("limit", [{"largest_rise": 40}, {"procedure": [{"level_from": 149, "at_most": 450}]}])
def test_a_limit_that_will_bind_later_is_planned_for_now(limit):
    raised = []
    for hours in (18, 12, 6):
        dam = dam_of(until(RISING - hours * HOUR))
        coming = pd.Series(readings().set_index("time").inflow[RISING - (hours - 1) * HOUR :])
        free, bound = (each.advise(inflow_forecast=coming) for each in (dam, dam.with_settings(**limit)))
        at_the_limit = bound.outflow == pytest.approx(bound.outflow_now + 40)
        assert bound.level < 149 and (bound.outflow >= free.outflow or at_the_limit)
        raised.append(bound.outflow > free.outflow or at_the_limit)
    assert sum(raised) >= 2


def test_the_schedule_keeps_the_ramps_and_the_drawdown(rising):
    advice = rising.with_settings(largest_rise=120, largest_fall=80, largest_drawdown=0.5).advise()
    schedule = advice.schedule
    hours = schedule.time.diff().fillna(HOUR) / HOUR
    change = np.diff(schedule.outflow, prepend=advice.outflow_now) / hours
    assert advice.outflow == pytest.approx(advice.outflow_now + 120) and said(advice, "largest rise")
    assert change.max() <= 120 + 1e-6 and change.min() >= -80 - 1e-6


@pytest.mark.parametrize("rate", [0.05, 0.3])
def test_the_largest_drawdown_never_makes_a_rising_pool_rise(rate):
    advice = dam_of(until(), danger_level=149.3, largest_drawdown=rate).advise()
    a_days_fall = rate * SETTINGS["pool_area"] / 0.0864
    assert advice.outflow == pytest.approx(advice.inflow_now + a_days_fall) and "drawdown" in advice.reason


def test_frequent_readings_do_not_speed_a_ramp_up():
    rows = until(minutes=10)
    advice = dam_of(rows, largest_rise=50).advise()
    assert advice.outflow == pytest.approx(max(rows.outflow.tail(6).min() + 50, advice.outflow_now))


def test_lifts_go_in_the_dams_order_and_step_and_a_failed_gate_stays_shut():
    dam = dam_of(until(CALM), opening_step=0.25, gate_order=[5, 1, 3], failed_gates=[1])
    turbines = dam.advise().outflow
    advice = under(dam, {"at_least": turbines + 1.5 * dam.discharge(dam.advise().level, [0.25])})
    assert advice.openings == (0, 0, 0.25, 0, 0.25) and said(advice, "have failed and stay shut: 1.")
    assert advice.spill == pytest.approx(dam.discharge(advice.level, advice.openings))


def test_the_others_make_up_for_a_failed_gate(rising):
    free, failed = rising.advise(), rising.with_settings(failed_gates=[3]).advise()
    assert failed.openings[2] == 0 and failed.outflow == pytest.approx(free.outflow, rel=0.05)
    assert rising.discharge(failed.level, failed.openings) == pytest.approx(failed.spill, rel=0.01)


@pytest.mark.parametrize("step", [None, 0.25])
def test_gates_that_pass_less_than_their_rating_are_still_raised_for_more(rising, step):
    advice = under(rising, {"at_least": 900, "at_most": 1000}, gate_coefficient=2.9, opening_step=step)
    assert advice.outflow > advice.outflow_now and advice.gate_opening > advice.gate_opening_now


def test_a_rule_that_cannot_be_checked_is_named():
    rows = until()[["time", "water_level", "rainfall"]].assign(gates=2)
    advice = open_dam(rows, largest_rise=100, largest_drawdown=1).advise()
    assert list(told(advice, Code.RULES_NEED_FLOWS)["settings"]) == ["largest_rise", "largest_drawdown"]


def test_a_move_that_breaks_a_limit_is_questioned_and_logged(tmp_path):
    until().tail(200).to_csv(file := tmp_path / "hours.csv", index=False)
    imports.carry_out(imports.preview(path := tmp_path / "dam.damcbr", [file]), "night shift")
    rules = {"procedure": [{"at_most": 1000, "note": "Article 4"}], "largest_rise": 100, "failed_gates": [1]}
    change_settings(open_dam(path), SETTINGS | rules, "night shift")
    dam = open_dam(path)
    assert dam.settings == dam_of(until(), name=dam.settings.name, **rules).settings
    advised, too_far = (
        draft_of(dam, RISING.date(), RISING.time(), StatedRelease(openings=lifts)).move
        for lifts in (dam.advise().openings, (4, 4, 4, 4, 4))
    )
    assert not advised.rules_broken
    broken = {Code.BREAKS_PROCEDURE_MOST, Code.BREAKS_RISE, Code.LIFTS_FAILED_GATE, Code.BREAKS_SERVICE}
    assert {notice.code for notice in too_far.rules_broken} == broken
    assert from_json(details_of(too_far), MoveDetails).rules_broken == too_far.rules_broken


def test_a_flood_is_replayed_by_the_procedure_alone():
    dam, span = dam_of(readings().tail(400)), (RISING - 14 * HOUR, RISING + 6 * HOUR)
    with pytest.raises(InputError, match="no procedure to follow"):
        dam.replay(*span, policy="procedure")
    dam = dam.with_settings(procedure=[{"level_from": 149, "at_least": 900}], largest_rise=1000)
    steps = dam.replay(*span, policy="procedure").steps
    is_asked = steps.level.shift() >= 149
    assert 2 < is_asked.sum() < 18 and np.allclose(steps.outflow[is_asked], 900)
    assert np.allclose(steps.outflow[~is_asked][1:], until(span[0]).outflow.iloc[-1])
    with_gap = dam.with_settings(procedure=[{"level_from": 149, "level_to": 149.3, "at_least": 900}])
    in_gap = with_gap.replay(*span, policy="procedure").steps.query("level > 149.5").outflow
    assert len(in_gap) > 2 and in_gap.min() >= 900
    assert "Procedure" in str(dam.review(*span, policies=["procedure"]))
    coming = readings().set_index("time").inflow[span[0] + HOUR : span[1]]
    tried = dam.whatif(span[0], inflow=coming, policy="procedure").steps
    assert tried.outflow.iloc[0] == pytest.approx(steps.outflow.iloc[1]) and tried.outflow.max() == pytest.approx(900)


@pytest.mark.parametrize("study", ["hindsight", "keep under"])
def test_the_least_peak_keeps_the_hard_limits(study):
    dam, start = dam_of(readings().tail(400)), RISING - 24 * HOUR
    coming, before = readings().set_index("time").inflow[start + HOUR :].head(72), until(start).iloc[-1]

    def steps(**limits):
        bound = dam.with_settings(**limits)
        if study == "hindsight":
            return bound.replay(start, start + 72 * HOUR, policy="hindsight", keep_under=151).steps.tail(72)
        return bound.whatif(start, inflow=coming, keep_under=151).steps.tail(72)

    free, low = steps(), before.water_level - 0.1
    assert free.level.min() < low - 0.1 and steps(lowest_level=low).level.min() >= low - 0.01
    change = np.diff(steps(largest_rise=60, largest_fall=40).outflow, prepend=before.outflow)
    assert change.min() >= -40.01 and change.max() <= 60.01 < np.diff(free.outflow, prepend=before.outflow).max()
    ruled = steps(procedure=[{"level_to": 149, "at_most": 300}])
    assert ruled.outflow[ruled.level < 149].max() <= 300.01 < free.outflow[free.level < 149].max()
    for one_gate in (steps(failed_gates=[1, 2, 3, 4]), steps(at_most="160:1")):
        widest = [dam.discharge(level + 0.3, [SETTINGS["gate_height"]]) + 120 for level in one_gate.level]
        assert (one_gate.outflow <= widest).all() and one_gate.level.max() > free.level.max()


def random_rules(seed, level, flow, gates):
    rng = np.random.default_rng(seed)
    procedure = [
        {"level_from": level + rng.uniform(1, 3), "trend": "rising", "at_least": f"{rng.integers(20, 70)}%"},
        {"level_to": level + rng.uniform(0, 2), "at_most": flow * rng.uniform(0.3, 0.6)},
        {"inflow_from": flow * rng.uniform(0.3, 0.8), "at_least": flow * 0.1, "at_most": "95%"},
    ]
    ramps = {"largest_rise": flow * rng.uniform(0.06, 0.2), "largest_fall": flow * rng.uniform(0.06, 0.2)}
    rules = {"procedure": [procedure[row] for row in rng.permutation(3)], "largest_drawdown": rng.uniform(1, 3)} | ramps
    if gates:
        rules |= {"failed_gates": [rng.integers(gates) + 1], "gate_order": rng.permutation(gates) + 1}
        rules["opening_step"] = rng.choice([0.1, 0.25])
    return rules


def follow(dam, inflows, area):
    """The dam and its advice at each hour, if each advice is followed."""
    for time, inflow in inflows.items():
        advice = dam.advise()
        level = advice.level + (inflow - advice.outflow) * 0.0036 / area
        row = {"time": time, "water_level": level, "inflow": inflow, "outflow": advice.outflow}
        row |= {f"gate_{gate}_lift": lift for gate, lift in enumerate(advice.openings or (), 1)}
        yield dam, advice
        dam = dam.with_readings(pd.DataFrame([row]))


def check_each_step(steps, area):
    kept = 0
    for dam, advice in steps:
        settings, outflow = dam.settings, advice.outflow
        if settings.opening_step:
            lifts = np.array(advice.openings)
            assert lifts[settings.failed_gates[0] - 1] == 0
            assert np.allclose(lifts / settings.opening_step, (lifts / settings.opening_step).round())
            assert dam.discharge(advice.level, lifts) == pytest.approx(advice.spill, abs=0.03 * outflow)
        conflicts = (notice for notice in advice.facts.notices if notice.code is Code.RULES_CONFLICT)
        named = {rule.code for notice in conflicts for rule in notice.values["rules"]}
        kept += not named
        hours = pd.Timestamp(advice.time).timestamp() / 3600
        either = demands_of(settings.procedure, hours, advice.level, max(advice.inflow_now, 0), [True, False])
        excesses = {
            Code.RULE_PROCEDURE_LEAST: either.least.min() - outflow,
            Code.RULE_PROCEDURE_MOST: outflow - either.most.max(),
            Code.RULE_FALL: advice.outflow_now - outflow - settings.largest_fall,
            Code.RULE_RISE: outflow - advice.outflow_now - settings.largest_rise,
            Code.RULE_DRAWDOWN: (outflow - max(advice.inflow_now, 0)) * 0.0864 / area - settings.largest_drawdown,
        }
        assert {rule for rule, excess in excesses.items() if excess > 1e-6} <= named
    return kept


@pytest.mark.parametrize("seed", range(3))
def test_no_step_of_a_flood_breaks_a_limit_unseen_and_the_lifts_pass_the_flow(seed):
    start = RISING - 20 * HOUR
    dam = dam_of(until(start).tail(400), **random_rules(seed, 147, 2000, 5))
    inflows = readings().set_index("time").inflow[start + HOUR :].head(48)
    assert check_each_step(follow(dam, inflows, SETTINGS["pool_area"]), SETTINGS["pool_area"]) >= 36


@pytest.mark.parametrize(
    ("name", "area", "gates", "crest", "seed"),
    [("ban_ve", 43, 6, 180, 0), ("song_ba_ha", 50, 12, 89, 1), ("dakdrinh", 9, 4, 395, 2), ("dakdrinh", 9, 0, 0, 3)],
)
def test_no_step_of_a_real_flood_breaks_a_limit_unseen(reference_data, name, area, gates, crest, seed):
    rows = real(reference_data, name).set_index("time")[["water_level", "inflow", "outflow"]]
    rows = rows.resample("h").mean().interpolate()
    start = rows.inflow.idxmax() - 15 * HOUR
    level, past = rows.water_level[start], rows[:start].copy()
    settings = random_rules(seed, level, rows.inflow.max(), gates)
    if gates:  # they are made up, and start with what the turbines leave
        settings |= {"gate_count": gates, "crest_level": crest, "gate_width": 15, "gate_height": 15}
        works = np.arange(1, gates + 1) != settings["failed_gates"][0]
        lift = 0.8 * past.outflow[start] / (45 * (level - crest) ** 0.5 * works.sum()) // 0.5 * 0.5
        past.loc[start, [f"gate_{gate + 1}_lift" for gate in range(gates)]] = lift * works
    dam = open_dam(past.reset_index(), danger_level=level + 6, pool_area=area, flow_timing="mean", **settings)
    assert check_each_step(follow(dam, rows.inflow[start + HOUR :].head(30), area), area) >= 15
