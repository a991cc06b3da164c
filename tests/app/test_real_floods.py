"""What-ifs, replays and lists of floods keep to the water and the limits of real dams."""

from datetime import date

import pandas as pd
import pytest
from pypdf import PdfReader

from damcbr import InputError, open_dam
from damcbr.app.output import reports
from damcbr.app.studies import scenarios, storms
from damcbr.app.studies.floods import floods_of


@pytest.fixture
def dam(reference_data):
    return lambda name, **settings: open_dam(reference_data / f"{name}.csv", **settings)


def text_of(pdf):
    return " ".join(word for page in PdfReader(pdf).pages for word in page.extract_text().split())


def said(result, code):
    return next((notice["text"] for notice in result.notices if notice["code"] == code), "")


@pytest.mark.parametrize("name", ["flows/ponmudi", "flows/folsom", "dams/tuyen_quang"])
def test_the_largest_inflows_are_listed_with_their_rise_and_fall(dam, name):
    found = dam(name)
    floods, inflow = floods_of(found), found.record.days.inflow
    for day in inflow.nlargest(12).index.date:
        assert any((day - flood.start).days >= 5 and (flood.end - day).days >= 8 for flood in floods)
    for flood in floods:
        assert not inflow[pd.Timestamp(flood.end)] > inflow[pd.Timestamp(flood.peak)]


def test_only_the_real_release_passes_the_capacity(dam):
    limited, days = dam("dams/tuyen_quang", outlet_capacity=4000), ("2024-09-07", "2024-09-11")
    wide = limited.replay(*days, gates=[8] * 4).days
    assert wide.outflow.max() == pytest.approx(4000)
    assert limited.replay(*days, outflow=wide.observed_outflow[1:]).days.level.equals(wide.observed_level)


@pytest.mark.parametrize("plan", [{"gates": [8] * 9}, {"outflow": [900] * 9}])
def test_a_spill_stops_at_the_crest(dam, plan):
    replay = dam("dams/ambuklao", crest_level=748).replay("2025-11-06", "2025-11-15", **plan)
    assert replay.days.level.min() == pytest.approx(748) and "748.00 m" in said(replay, "spill-stops-at-crest")


def test_no_more_is_released_than_the_pool_holds(dam):
    lake = dam("flows/mendocino")
    drained = lake.whatif(rain=[0] * 3, outflow=[900] * 3)
    assert drained.days.outflow.sum() * 0.0864 == pytest.approx(lake.record.days.storage.iloc[-1], rel=0.03)
    assert said(drained, "pool-empty")


def test_an_unknown_bottom_is_named(dam):
    small = dam("dams/kallarkutty", pool_area=0.6, gate_discharge=80)
    replay = small.replay("2026-07-27", "2026-07-30", gates=[3] * 3)
    assert replay.days.level.min() == pytest.approx(440.1) and "440.10 m" in said(replay, "bottom-assumed")


def test_the_flow_of_a_gate_is_named_only_where_it_varies(dam):
    varied = dam("dams/ambuklao")
    tried = varied.whatif("2025-11-09", inflow=[666, 871, 248], gates=[8] * 3)
    for result in (tried, varied.replay("2025-11-09", "2025-11-12", gates=[8] * 3)):
        assert f"{result.days.outflow.mean() / 8:.0f} m³/s" in said(result, "gate-flow-taken")
        assert "from 33 m³/s" in said(result, "gate-opening-varies")
    assert not said(dam("dams/tuyen_quang").replay("2024-09-07", "2024-09-09", gates=[8, 8]), "gate-flow-taken")


@pytest.mark.parametrize("limit", [{"crest_level": 748}, {"outlet_capacity": 100}], ids=["crest", "capacity"])
def test_the_flow_of_a_gate_is_not_what_a_limit_leaves_of_it(dam, limit):
    limited = dam("dams/ambuklao", **limit)
    tried = limited.whatif("2025-11-08", inflow=[10] * 4, gates=[8] * 4)
    for result in (tried, limited.replay("2025-11-06", "2025-11-10", gates=[8] * 4)):
        flow = float(said(result, "gate-flow-taken").split()[-2])
        assert result.days.outflow.mean() / 8 < 33 < flow < 122  # the range of a gate's flows on record


def test_what_happened_is_of_the_whole_flood_though_a_gap_cuts_the_replay(dam, tmp_path):
    days = dam("flows/idukki").readings["2021-06":"2021-10-25"]
    idukki = open_dam(days, danger_level=732.4)
    idukki.review("2021-10-17").save(tmp_path / "flood.pdf")
    boxes, figures = text_of(tmp_path / "flood.pdf").split("The figures")
    assert "730.99 m" in boxes and "220 m³/s" in boxes and "730.11" not in boxes
    assert "12–25 Oct 12–17 Oct 12–17 Oct" in figures and "730.99 730.11" in figures
    record = idukki.floods()
    row = record.floods.loc["2021-10-17"]
    assert (row.peak_level_done, row.peak_level_done_part, row.part_end.day, row.end.day) == (730.99, 730.11, 17, 25)
    lines = [line[1:3] for line in record.flood_table().rows() if line[0] == "2021-10-17"]
    assert lines == [["12–25 Oct", "730.99"], ["12–17 Oct", "730.11"]]


def test_a_later_refill_does_not_flatter_the_alarm(dam):
    found = dam("dams/ambuklao", danger_level=752).review("2025-09-23", policies=())
    assert found.figures.peak_level_on["done"] == date(2025, 9, 28)
    assert ["Alarm before peak inflow", "same day"] in found.figures_table().rows()


def test_a_mistyped_level_is_no_peak_but_that_of_a_one_day_flood_is(dam):
    small = dam("dams/kallarkutty")
    assert small.floods().floods.peak_level_done.max() == 456.6
    around = small.review("2026-06-27", "2026-07-03", policies=())
    assert around.figures.peak_level["done"] == 452.85 and "457.05 m" in said(around, "level-is-a-slip")
    days = small.readings.copy()
    days.loc["2026-06-29", "gates"] = 3
    assert open_dam(days).review("2026-06-29", policies=()).figures.peak_level["done"] == 457.05
    assert dam("dams/ambuklao").review("2025-11-11", policies=()).figures.peak_level["done"] == 751.95


def flood_as_storm(dam, name):
    return next(storm for each, storm in storms.offer(dam, dam.record.last_day).storms.items() if name in each)


def test_a_past_flood_keeps_its_water_across_a_short_gap_and_its_report_names_it(dam, tmp_path):
    idukki = dam("flows/idukki")
    storm, days = flood_as_storm(idukki, "17 Oct 2021"), idukki.readings["2021-10-11":"2021-10-25"]
    came = days.storage.iloc[-1] - days.storage.iloc[0] + 0.0864 * days.outflow.interpolate()[1:].sum()
    assert len(storm.inflow) == 14 and 0.0864 * sum(storm.inflow) == pytest.approx(came, rel=0.02)
    tried = scenarios.first_review(idukki, storm)
    assert "2021-10-18" in said(tried, "storm-inflow-bridged")
    reports.save_scenario_report(tried, "", tmp_path / "storm.pdf")
    text = text_of(tmp_path / "storm.pdf")
    assert "as in the flood of 17 Oct 2021" in text and f"{storm.inflow[6]:.1f} 18 Oct 2021 (estimated)" in text


def test_a_past_flood_that_a_long_gap_cuts_says_so(dam):
    days = dam("flows/idukki").readings
    holed = open_dam(days.drop(days["2021-10-18":"2021-10-22"].index))
    storm = flood_as_storm(holed, "17 Oct 2021 (up to 896 m³/s, cut short)")
    assert "12 Oct 2021 to 17 Oct 2021" in said(scenarios.first_review(holed, storm), "storm-cut-short")


def test_a_past_flood_brings_its_real_inflow(dam):
    offered = storms.offer(dam("dams/ambuklao"), date(2025, 11, 5)).storms
    assert max(offered["Flood of 11 Nov 2025 (up to 871 m³/s)"].inflow) == pytest.approx(871, abs=1)


def test_earlier_storms_are_held_against_the_outlook(dam):
    magat = dam("dams/magat")
    assert "4 Oct 2025" in said(magat.whatif("2025-11-07", rain=[22, 0, 71, 28.1, 0]), "storm-brought-more")
    assert "only 1, the last on 28 Oct 2024" in said(magat.whatif("2025-11-07", rain=[0, 0, 0, 190]), "few-such-storms")
    assert not said(magat.whatif("2025-11-07", rain=[2, 0]), "storm-brought-more")


def test_holding_says_what_it_was_learned_from_until_the_physics_is_known(dam):
    bare = dam("dams/kallarkutty")
    assert said(bare.whatif(rain=[100]), "held-on-mild-days")
    assert not said(bare.with_settings(pool_area=0.6, gate_discharge=80).whatif(rain=[100]), "held-on-mild-days")


def test_a_report_is_not_saved_under_another_kind_of_name(dam, tmp_path):
    with pytest.raises(InputError, match=r"End the name in \.pdf"):
        dam("dams/ambuklao").review("2025-11-10", policies=()).save(tmp_path / "flood.csv")
    assert not (tmp_path / "flood.csv").exists()
