"""What-ifs keep to the water and the limits of real dams."""

import pytest

from damcbr import open_dam
from damcbr.app.studies import scenarios, storms
from tests.results import gives, said, text_of


def test_no_more_is_released_than_the_pool_holds(real_dam):
    lake = real_dam("flows/mendocino")
    drained = lake.whatif(rain=[0] * 3, outflow=[900] * 3)
    assert drained.days.outflow.sum() * 0.0864 == pytest.approx(lake.record.days.storage.iloc[-1], rel=0.03)
    assert said(drained, "pool-empty")


def test_the_flow_of_a_gate_is_named_only_where_it_varies(real_dam):
    varied = real_dam("dams/ambuklao", pool_area=5)
    tried = varied.whatif("2025-11-09", inflow=[666, 871, 248], gates=[8] * 3)
    assert f"{tried.days.outflow.mean() / 8:.0f} m³/s" in said(tried, "gate-flow-taken")


@pytest.mark.parametrize("limit", [{"crest_level": 748}, {"outlet_capacity": 100}], ids=["crest", "capacity"])
def test_the_flow_of_a_gate_is_not_what_a_limit_leaves_of_it(real_dam, limit):
    limited = real_dam("dams/ambuklao", pool_area=5, **limit)
    tried = limited.whatif("2025-11-08", inflow=[10] * 4, gates=[8] * 4)
    flow = float(said(tried, "gate-flow-taken").split()[-2])
    assert tried.days.outflow.mean() / 8 < 33 < flow < 122  # the range of a gate's flows on record


def flood_as_storm(dam, name):
    return next(storm for each, storm in storms.offer(dam, dam.record.last_day).storms.items() if name in each)


def test_a_past_flood_keeps_its_water_across_a_short_gap_and_its_report_names_it(real_dam, tmp_path):
    idukki = real_dam("flows/idukki")
    storm, days = flood_as_storm(idukki, "17 Oct 2021"), idukki.readings["2021-10-11":"2021-10-25"]
    came = days.storage.iloc[-1] - days.storage.iloc[0] + 0.0864 * days.outflow.interpolate()[1:].sum()
    assert len(storm.inflow) == 14 and 0.0864 * sum(storm.inflow) == pytest.approx(came, rel=0.02)
    tried = scenarios.quick_trials(idukki, storm)
    assert "2021-10-18" in said(tried, "storm-inflow-bridged")
    tried.save_report("", tmp_path / "storm.pdf")
    text = text_of(tmp_path / "storm.pdf")
    assert "as in the flood of 17 Oct 2021" in text and f"{storm.inflow[6]:.1f} 18 Oct 2021 (estimated)" in text


def test_a_past_flood_that_a_long_gap_cuts_says_so(real_dam):
    days = real_dam("flows/idukki").readings
    holed = open_dam(days.drop(days["2021-10-18":"2021-10-22"].index))
    name, storm = next(
        each for each in storms.offer(holed, holed.record.last_day).storms.items() if "17 Oct 2021" in each[0]
    )
    assert name.endswith("cut short)")
    assert gives(said(scenarios.quick_trials(holed, storm), "storm-cut-short"), "12 Oct 2021", "17 Oct 2021")


def test_a_past_flood_brings_its_real_inflow(real_dam):
    idukki = real_dam("flows/idukki")
    peak = idukki.readings.inflow["2021-10-12":"2021-10-25"].max()
    assert max(flood_as_storm(idukki, "17 Oct 2021").inflow) == pytest.approx(peak, rel=0.1)


def test_shut_gates_pass_the_real_flood_where_the_physics_is_unknown(real_dam):
    bare = real_dam("dams/kallarkutty")
    real = bare.readings["2023-07-04":"2023-07-08"]
    assert bare.whatif("2023-07-03", rain=real.rainfall, gates=[0] * 5).days.level.max() > real.water_level.max()


def test_holding_says_what_it_was_learned_from_until_the_physics_is_known(real_dam):
    bare = real_dam("dams/kallarkutty")
    assert said(bare.whatif(rain=[100]), "held-on-mild-days")
    assert not said(bare.with_settings(pool_area=0.6, gate_discharge=80).whatif(rain=[100]), "held-on-mild-days")
