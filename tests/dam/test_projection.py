import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damcbr.dam.advice.reach import top_of_dam
from damcbr.dam.projection import Forecast, Hydraulics, fit_projection
from damcbr.dam.simulation import GATE_DISCHARGE, GATE_OPENING, POOL_AREA
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.text.sentences import text_of
from tests.water import ENTERED, FLOWS, METRE, RECORDS, WITH_GATES_EFFECT, gates_only, projection, real, with_means

ROUNDING = 1e-6

any_dam = st.sampled_from(list(RECORDS)).map(projection)
known_dam = st.sampled_from(WITH_GATES_EFFECT).map(projection)
rains = st.lists(st.just(0.0) | st.floats(0, 400), min_size=14, max_size=14).map(np.array)
plans = st.lists(st.just(0) | st.integers(0, 8), min_size=14, max_size=14).map(np.array)
one_day = st.integers(0, 13).map(lambda day: np.arange(14) == day)


@settings(max_examples=25)
@given(any_dam, rains, plans, one_day, st.floats(0, 300))
def test_more_rain_never_lowers_a_level(dam, rain, gates, day, more):
    gates = gates if dam.start.physics.gates_effect_known else None
    assert (dam.project(rain + more * day, gates).levels >= dam.project(rain, gates).levels - ROUNDING).all()


@settings(max_examples=25)
@given(known_dam, rains, plans, one_day, st.integers(1, 6), st.sampled_from(["gates", "outflow"]))
def test_more_release_never_raises_a_level_and_shut_gates_never_lower_one(dam, rain, plan, day, more, kind):
    shut, planned, wider = (dam.project(rain, **{kind: each}).levels for each in (0 * plan, plan, plan + more * day))
    assert (wider <= planned + ROUNDING).all()
    assert (planned <= shut + ROUNDING).all()


@settings(max_examples=25)
@given(known_dam, rains, plans)
def test_water_is_conserved(dam, rain, gates):
    outlook, pool = dam.project(rain, gates), dam.start.physics.pool
    gained = pool.storage(outlook.levels) - pool.storage(dam.start.level)
    stored = 0.0864 * (outlook.inflows - outlook.outflows).cumsum(axis=-1)
    below_top = outlook.levels < top_of_dam(None, dam.start.past.level)  # higher water is shown as overtopping
    np.testing.assert_allclose(gained[below_top], stored[below_top], atol=1e-5)
    assert (gained <= stored + 1e-5).all()


@settings(max_examples=25)
@given(any_dam, rains, st.integers(1, 14))
def test_a_shorter_plan_gives_the_start_of_the_outlook(dam, rain, length):
    np.testing.assert_allclose(dam.project(rain[:length]).levels, dam.project(rain).levels[:, :length], atol=ROUNDING)


@pytest.mark.parametrize("record", RECORDS)
def test_every_record_gets_a_level_inside_a_band(record):
    for outlook in (projection(record).project([0, 80, 120] + [5] * 11), projection(record).project(days=14)):
        assert np.isfinite(outlook.levels).all()
        assert (outlook.low <= outlook.level).all()
        assert (outlook.level <= outlook.high).all()
    assert all(isinstance(warning, str) for warning in projection(record).warnings([500]))


@pytest.mark.parametrize("record", ["means", "spot values", "entered"])
def test_a_plan_starts_now_and_any_number_of_gates_releases_its_discharge(record):
    shut, opened = (projection(record).project([10] * 3, plan).level for plan in ([0, 0, 0], [5, 0, 1]))
    np.testing.assert_allclose((shut - opened) * METRE, GATE_DISCHARGE * np.array([5, 5, 6]), rtol=0.05)


def test_gates_openings_and_flows_are_the_same_plan():
    dam, gates = projection("means"), np.array([4, 2, 0])
    by_gates = dam.project([40] * 3, gates)
    np.testing.assert_allclose(dam.project([40] * 3, opening=GATE_OPENING * gates).levels, by_gates.levels)
    np.testing.assert_allclose(dam.project([40] * 3, outflow=by_gates.outflow).levels, by_gates.levels)


def test_a_given_inflow_is_routed_as_it_is():
    outlook = fit_projection(gates_only(), ENTERED).project(inflow=[METRE, -METRE / 2], gates=[0, 0])
    np.testing.assert_allclose([outlook.low, outlook.high], [gates_only()["level"].iloc[-1] + np.array([1, 0.5])] * 2)
    assert outlook.chance_of_passing(outlook.level[0] - 0.1).tolist() == [1, 1]
    assert outlook.hours_until(outlook.level[0] - 0.1) == 24
    assert np.isnan(outlook.hours_until(40))


@settings(max_examples=25)
@given(st.floats(-1, 0.5), st.sampled_from([0.05, POOL_AREA]), plans)
def test_nothing_flows_below_the_crest(height, area, gates):
    days = gates_only().tail(1)
    crest = days["level"].iloc[-1] + height
    outlook = fit_projection(days, Hydraulics(10, area, crest_level=crest)).project(inflow=[0] * 14, gates=gates)
    assert outlook.levels.min() >= min(crest, days["level"].iloc[-1]) - ROUNDING
    assert height < 0 or outlook.outflows.max() < ROUNDING


def test_the_outlets_pass_no_more_than_their_capacity():
    dam = fit_projection(with_means(), Hydraulics(outlet_capacity=70))
    for plan in ({"gates": [20]}, {"outflow": [500]}):
        np.testing.assert_allclose(dam.project([0], **plan).outflows, 70)
        assert text_of(Notice(Code.RELEASE_AT_CAPACITY, capacity=70)) in dam.warnings([0], **plan)


@pytest.mark.parametrize("record", ["means", "spot values", "gates only"])
def test_a_datum_changes_nothing(record):
    days = RECORDS[record][0]()
    raised = fit_projection(days.assign(level=days["level"] - 700)).project([60, 0, 20])
    np.testing.assert_allclose(raised.levels + 700, projection(record).project([60, 0, 20]).levels, atol=1e-4)


def test_the_size_of_the_dam_changes_nothing():
    days = with_means()
    larger = fit_projection(days.assign(**days[FLOWS] * 35.3)).project([60, 0, 20], [2, 4, 0])
    np.testing.assert_allclose(larger.levels, projection("means").project([60, 0, 20], [2, 4, 0]).levels, atol=0.01)


def test_a_pool_loses_no_more_than_could_evaporate():
    days = with_means().assign(rain=0.0, inflow=-40.0, outflow=0.0, spill=0.0, gates=0, gate_opening=0)[-60:]
    days["level"] = 29 - 40 / METRE * np.arange(60)
    outlook = fit_projection(days, ENTERED).project([0] * 3)
    assert outlook.levels.min() == pytest.approx(days["level"].iloc[-1] - 3 * 0.01)


def test_with_no_forecast_the_rain_is_unknown_and_a_forecast_is_wider_than_a_storm():
    dam = projection("means", 1021)  # in the monsoon
    assert dam.project(days=5).high[-1] > dam.project([0] * 5).high[-1] + 0.05
    storm, forecast = dam.project([60] * 3), dam.project(forecast=Forecast([60] * 3), days=3)
    assert (forecast.high - forecast.low > 1.2 * (storm.high - storm.low)).all()


def test_a_forecast_flood_recedes_after_its_last_day():
    inflow = projection("means").project(forecast=Forecast(inflow=[500]), days=3).inflow
    assert 550 > inflow[0] > 250
    assert inflow[0] > inflow[1] > inflow[2] > 20


def test_where_the_gates_effect_is_unknown_only_holding_is_worked_out():
    dam, held = projection("gates only"), gates_only()["gates"].iloc[-1]
    np.testing.assert_array_equal(dam.project([50, 0], [held] * 2).levels, dam.project([50, 0]).levels)
    for plan in ({"gates": [held + 2]}, {"outflow": [5]}, {"opening": [1]}, {"inflow": [5]}):
        with pytest.raises(InputError, match=r"gate_discharge.*pool_area"):
            dam.project([50], **plan)


def test_an_ordinary_plan_on_a_good_record_has_no_warning():
    assert projection("means").warnings([10, 20], [0, 0]) == ()


@pytest.mark.parametrize(
    ("record", "plan", "code"),
    [
        ("means", {"rain": [900]}, Code.STORM_BEYOND_RECORD),
        ("means", {"forecast": Forecast([60] * 5)}, Code.STORM_BEYOND_RECORD),
        ("means", {"gates": [8]}, Code.GATES_BEYOND_RECORD),
        ("means", {"outflow": [300]}, Code.RELEASE_BEYOND_RECORD),
        ("means", {"rain": [300] * 5}, Code.OUTLOOK_ABOVE_RECORD),
        ("means", {"gates": [6] * 14}, Code.OUTLOOK_BELOW_RECORD),
        ("no rain", {"rain": [20]}, Code.NO_RAIN_RECORD),
        ("entered", {"inflow": [20]}, Code.OTHER_OUTFLOW_UNKNOWN),
        ("a month", {}, Code.SIMULATED_FUTURES),
        ("gates only", {}, Code.GATES_EFFECT_UNKNOWN),
    ],
)
def test_notices_name_what_the_record_cannot_vouch_for(record, plan, code):
    assert code in [notice.code for notice in projection(record).notices(**plan)]


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"rain": [1, -2]}, "rain on day 2"),
        ({"gates": [np.nan]}, "gate setting on day 1"),
        ({"outflow": [3, -1]}, "outflow on day 2"),
        ({"rain": ["heavy"]}, "not a list of numbers"),
        ({"rain": [1, 2], "gates": [0]}, "2 days of rain but 1 of gates"),
        ({"gates": [1], "outflow": [1]}, "both gates and outflow"),
        ({"rain": []}, "1 to 14"),
        ({"rain": [0] * 15}, "1 to 14"),
    ],
)
def test_a_bad_plan_is_refused(plan, words):
    with pytest.raises(InputError, match=words):
        projection("means").project(**plan)


def test_a_negative_forecast_no_days_and_an_unknown_last_level_are_refused():
    with pytest.raises(InputError, match="rain on day 2 of the forecast"):
        Forecast([5, -1])
    with pytest.raises(InputError, match="no readings"):
        fit_projection(gates_only().head(0))
    with pytest.raises(InputError, match="1997-01-05 is unknown"):
        fit_projection(gates_only().head(5).assign(level=[29, 29, 29, 29, np.nan]))


def test_the_band_of_shut_gates_passes_the_peak_of_a_real_typhoon(reference_data):
    days = real(reference_data, "dams/magat")
    storm = days["2025-11-08":"2025-11-12"]
    dam = fit_projection(days[:"2025-11-07"])
    assert dam.project(storm["rain"], [0] * 5).high.max() > storm["level"].max()
