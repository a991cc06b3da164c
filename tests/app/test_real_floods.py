"""What-ifs, replays and lists of floods keep to the water and the limits of real dams."""

from datetime import date

import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app import storms
from damcbr.app.floods import floods_of


@pytest.fixture
def dam(reference_data):
    return lambda name, **settings: open_dam(reference_data / f"{name}.csv", **settings)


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
