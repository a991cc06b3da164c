import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damcbr import open_dam
from damcbr.dam.projection import FlowTiming, Hydraulics, fit_projection
from damcbr.dam.regression import solve_signed
from damcbr.dam.reservoir.evidence import Origin
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR
from damcbr.dam.simulation import GATE_DISCHARGE, GATE_OPENING, POOL_AREA
from damcbr.errors import InputError
from damcbr.notices import Code
from tests.water import ENTERED, gates_only, projection, real, record_of, sloping_pool, with_means, with_spot_values


def physics(days, **entered):
    return record_of(days, Hydraulics(**entered)).water.physics()


@pytest.mark.parametrize(("record", "timing"), [("means", FlowTiming.MEAN), ("spot values", FlowTiming.SPOT)])
def test_the_record_gives_the_pool_the_spillway_and_the_timing(record, timing):
    learned = projection(record).start.physics
    assert (learned.timing.flows, learned.timing.gate_delay) == (timing, 1)
    assert (learned.pool.source, learned.outlets.by_gates.source) == (Origin.BALANCE, Origin.SPILL)
    np.testing.assert_allclose(learned.pool.area([28.5, 29.3, 35]), POOL_AREA, rtol=0.05)
    assert learned.outlets.by_gates.flow(29.3, 5) == pytest.approx(5 * GATE_DISCHARGE)
    assert learned.outlets.by_opening.flow(29.3, GATE_OPENING) == pytest.approx(GATE_DISCHARGE)
    assert len(learned.pool.evidence) > 100
    assert learned.pool.evidence.error < 0.1
    assert learned.notices == ()


@pytest.mark.parametrize(("hidden", "source"), [([], Origin.STORAGE), (["storage"], Origin.BALANCE)])
def test_a_sloping_pool_is_learned_despite_a_mistyped_level_and_goes_on_above_the_record(hidden, source):
    days = sloping_pool()
    low, high = days["level"].quantile([0.1, 0.9])
    top = days["level"].max()
    days.loc[days.index[300], "level"] += 90
    learned = physics(days.drop(columns=hidden))
    assert (learned.pool.source, learned.timing.flows) == (source, FlowTiming.MEAN)
    np.testing.assert_allclose(learned.pool.area([low, high]), 4 + 0.5 * (np.array([low, high]) - 100), rtol=0.08)
    assert learned.pool.area(top + 50) == pytest.approx(4 + 0.5 * (top - 100), rel=0.15)
    assert learned.pool.level(learned.pool.storage(top + 50)) == pytest.approx(top + 50)


def test_steps_in_the_spill_give_a_rough_pool_only_if_the_level_follows_them():
    days = with_means(4000)[["level", "rain", "gates", "spill"]]
    learned = physics(days)
    assert learned.pool.source == Origin.SPILL_STEPS
    assert learned.pool.area(29) == pytest.approx(POOL_AREA, rel=0.3)
    assert [notice.code for notice in learned.notices] == [Code.POOL_ROUGH]
    assert physics(days.assign(level=np.random.default_rng(0).normal(29, 0.2, len(days)))).pool is None


def test_a_learned_spillway_follows_the_root_of_the_head():
    days = with_spot_values()
    days["spill"] = 30 * days["gates"] * np.sqrt((days["level"] - 28.8).clip(lower=0))
    spillway = physics(days, crest_level=28.8).outlets.by_gates
    np.testing.assert_allclose(spillway.flow([28, 28.8, 29.8], 2), [0, 0, 60], rtol=0.01)
    assert physics(days).outlets.by_gates.flow(29.8, 2) == pytest.approx(60, rel=0.15)


def test_without_a_spill_column_the_gates_get_the_outflow_beyond_the_usual():
    assert physics(with_means().drop(columns="spill")).outlets.by_gates.flow(29.3, 1) == pytest.approx(
        GATE_DISCHARGE, rel=0.05
    )


def test_entered_tables_are_interpolated_and_continued():
    table = ((30, 1, 10), (32, 1, 30), (30, 4, 30), (32, 4, 90))
    entered = physics(gates_only(), storage_table=((30, 50), (28, 20), (31, 70)), spillway_table=table)
    np.testing.assert_allclose(entered.pool.storage([29, 30.5, 33]), [35, 60, 110])
    flows = entered.outlets.by_gates.flow([28, 31, 31, 31, 33], [4, 1, 2.5, 8, 1])
    np.testing.assert_allclose(flows, [0, 20, 40, 120, 40])
    assert entered.outlets.by_gates.crest == 29


@pytest.mark.parametrize(
    ("entered", "code"),
    [
        ({"pool_area": 3 * POOL_AREA}, Code.POOL_CONTRADICTED),
        ({"storage_table": ((27, 0), (30, 10))}, Code.POOL_CONTRADICTED),
        ({"gate_discharge": 100}, Code.SPILLWAY_CONTRADICTED),
        ({"crest_level": 29.5}, Code.CREST_CONTRADICTED),
        ({"outlet_capacity": 15}, Code.CAPACITY_CONTRADICTED),
        ({"flow_timing": "spot"}, Code.TIMING_CONTRADICTED),
    ],
)
def test_a_record_that_contradicts_an_entry_gets_a_notice(entered, code):
    assert code in [notice.code for notice in physics(with_means(), **entered).notices]
    assert fit_projection(with_means(), Hydraulics(**entered)).warnings([0], [0])


def test_what_was_entered_wins_and_the_truth_is_not_contradicted():
    entered = physics(with_means(), pool_area=40, gate_discharge=100, flow_timing="spot")
    assert (entered.pool.area(29), entered.outlets.by_gates.flow(29, 1)) == (40, 100)
    assert entered.timing.flows == FlowTiming.SPOT
    assert record_of(with_means(), ENTERED).water.physics().notices == ()


def test_an_outflow_that_is_typed_now_and_then_is_not_taken_for_a_record_of_flows():
    dam = fit_projection(gates_only().assign(outflow=with_means()["outflow"].iloc[700::50]), ENTERED)
    without = fit_projection(gates_only(), ENTERED).project([30] * 3, [2] * 3)
    assert not dam.start.physics.has_outflow
    level = dam.project([30] * 3, [2] * 3).level
    assert (without.low < level).all() and (level < without.high).all()


def test_flows_that_began_lately_are_used_within_weeks():
    days = gates_only().join(with_means()[["inflow", "outflow", "spill"]].tail(90))
    assert physics(days).pool.area(29) == pytest.approx(POOL_AREA, rel=0.1)


@pytest.mark.parametrize(
    ("entered", "words"),
    [
        ({"pool_area": 0}, "pool area is 0"),
        ({"outlet_capacity": np.nan}, "outlet capacity"),
        ({"crest_level": np.inf}, "crest level"),
        ({"flow_timing": "daily"}, "mean or spot"),
        ({"storage_table": ((1, 5),)}, "at least two"),
        ({"storage_table": ((1, 5), (2, 9), (3, 8))}, "row 3 of the storage table"),
        ({"storage_table": ((1, 5), (2, "x"))}, "Row 2 of the storage table needs 2 numbers"),
        ({"spillway_table": ((1, 5), (2, 4))}, "row 2 of the spillway table"),
        ({"spillway_table": ((1, 1, 5), (2, 1, 7), (1, 2, 4))}, "row 3 of the spillway table"),
        ({"spillway_table": ((1, 0, 5),)}, "gates shut"),
        ({"spillway_table": ((1, 0), (2, 0))}, "Nothing flows"),
        ({"opening_table": ((1, 0.5, -2),)}, "row 1 of the opening table"),
    ],
)
def test_impossible_physics_is_refused(entered, words):
    with pytest.raises(InputError, match=words):
        Hydraulics(**entered)


@given(st.integers(0, 10_000))
def test_the_signed_solver_meets_the_conditions_for_an_optimum(seed):
    random = np.random.default_rng(seed)
    terms, signed = random.normal(size=(12, 40)), np.arange(12) >= 4
    gram, moment = terms @ terms.T + np.eye(12), terms @ random.normal(size=40)
    coefficients = solve_signed(gram, moment, signed, np.ones(12, dtype=bool))
    pull = moment - gram @ coefficients
    assert (coefficients[signed] >= 0).all()
    assert (pull < 1e-9).all()
    np.testing.assert_allclose(pull[coefficients != 0], 0, atol=1e-9)


def test_real_flows_are_told_apart_as_means_and_spot_values(reference_data):
    timings = {"flows/idukki": "mean", "flows/mendocino": "mean", "dams/magat": "spot", "dams/tuyen_quang": "spot"}
    assert {name: physics(real(reference_data, name)).timing.flows for name in timings} == timings


@pytest.mark.parametrize("crest", [None, 5, 20, 27])
def test_far_above_the_crest_the_gates_pass_their_whole_discharge(crest):
    hydraulics = Hydraulics(gate_discharge=10, pool_area=13.3, crest_level=crest)
    outlook = fit_projection(gates_only(), hydraulics).project(inflow=[40, 40], gates=[4, 4])
    assert outlook.outflow == pytest.approx([40, 40])


@pytest.mark.parametrize("minutes", [10, 60])
def test_an_overstated_flood_near_a_held_level_does_not_widen_the_top_of_the_pool(minutes):
    hours = np.arange(0, 240, minutes / 60)
    level = np.interp(hours, [0, 60, 90, 100, 130, 200, 240], [102, 102.4, 102, 104.6, 105, 104.9, 102.5])
    outflow = 400 + 5000 * np.exp(-(((hours - 110) / 18) ** 2))
    inflow = outflow + 47 * np.diff(level, prepend=level[0]) / HM3_AN_HOUR / (minutes / 60)
    times = pd.Timestamp("2025-11-04") + pd.to_timedelta(np.round(60 * hours), "min")
    rows = pd.DataFrame({"time": times, "water_level": level.round(2), "inflow": 1.04 * inflow, "outflow": outflow})
    pool = open_dam(rows).record.water.in_hindsight.physics.pool
    assert pool.source == Origin.BALANCE
    assert pool.storage(106) - pool.storage(105) == pytest.approx(47, rel=0.2)
