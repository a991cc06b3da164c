"""Replays, reviews and lists of floods keep to the water and the limits of real dams."""

from datetime import date

import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.dam.studies.floods import find_floods
from tests.results import said, text_of
from tests.rivers import RIVER


@pytest.mark.parametrize("name", ["flows/ponmudi", "flows/folsom", "dams/tuyen_quang"])
def test_the_largest_inflows_are_listed_with_their_rise_and_fall(real_dam, name):
    found = real_dam(name)
    floods, inflow = find_floods(found.record), found.record.days.inflow
    for day in inflow.nlargest(12).index.date:
        assert any((day - flood.start).days >= 5 and (flood.end - day).days >= 8 for flood in floods)
    for flood in floods:
        assert not inflow[pd.Timestamp(flood.end)] > inflow[pd.Timestamp(flood.peak)]


def test_only_the_real_release_passes_the_capacity(real_dam):
    limited, days = real_dam("dams/tuyen_quang", outlet_capacity=4000), ("2024-09-07", "2024-09-11")
    wide = limited.replay(*days, gates=[8] * 4).days
    assert wide.outflow.max() == pytest.approx(4000)
    assert limited.replay(*days, outflow=wide.observed_outflow[1:]).days.level.equals(wide.observed_level)


@pytest.mark.parametrize("plan", [{"gates": [8] * 9}, {"outflow": [900] * 9}])
def test_a_spill_stops_at_the_crest(real_dam, plan):
    replay = real_dam("dams/ambuklao", crest_level=748).replay("2025-11-06", "2025-11-15", **plan)
    assert replay.days.level.min() == pytest.approx(748) and "748.00 m" in said(replay, "spill-stops-at-crest")


def test_an_unknown_bottom_is_named(real_dam):
    small = real_dam("dams/kallarkutty", pool_area=0.6, gate_discharge=80)
    replay = small.replay("2026-07-27", "2026-07-30", gates=[3] * 3)
    assert replay.days.level.min() == pytest.approx(440.1, abs=0.3)  # the turbines go on
    assert "440.10 m" in said(replay, "bottom-assumed") and replay.days.outflow.iloc[-1] == 0


def test_what_happened_is_of_the_whole_flood_though_a_gap_cuts_the_replay(real_dam, tmp_path):
    days = real_dam("flows/idukki").readings["2021-06":"2021-10-25"]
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


def test_a_later_refill_does_not_flatter_the_alarm(real_dam):
    found = real_dam("dams/ambuklao", danger_level=752).review("2025-09-23", policies=())
    assert found.figures.peak_level_on["done"] == date(2025, 9, 28)
    assert found.mornings.inflow.idxmax().day == 23
    assert found.mornings.alarm[:"2025-09-28"].all() and found.mornings.index[0].day == 18
    assert ["Alarm before peak inflow", "≥ 5 days"] in found.figures_table().rows()


def test_a_mistyped_level_is_no_peak_but_that_of_a_one_day_flood_is(real_dam):
    days = real_dam("dams/tuyen_quang").readings["2024":"2024"].copy()
    days.loc["2024-09-15", "water_level"] += 10
    mistyped = open_dam(days)
    around = mistyped.review("2024-09-05", "2024-09-20", policies="hindsight")
    assert around.figures.peak_level.max() == pytest.approx(
        days.water_level.drop("2024-09-15")["2024-09-05":"2024-09-20"].max()
    )
    assert f"{days.water_level.max():.2f} m" in said(around, "level-is-a-slip")
    assert max(flood.highest_level for flood in find_floods(mistyped.record)) < 121
    assert real_dam("dams/ambuklao").review("2025-11-11", policies=()).figures.peak_level["done"] == 751.95


def test_a_report_is_not_saved_under_another_kind_of_name(real_dam, tmp_path):
    with pytest.raises(InputError, match=r"End the name in \.pdf"):
        real_dam("dams/ambuklao").review("2025-11-10", policies=()).save(tmp_path / "flood.txt")
    assert not (tmp_path / "flood.txt").exists()


def test_the_flow_of_a_gate_is_named_only_where_it_varies(real_dam):
    varied = real_dam("dams/ambuklao").replay("2025-11-06", "2025-11-08", gates=[8] * 2)
    assert float(said(varied, "gate-flow-taken").split()[-2]) == pytest.approx(varied.days.outflow.mean() / 8, rel=0.2)
    assert not said(open_dam(RIVER).replay(*RIVER.date[900:903:2], gates=[6, 6]), "gate-flow-taken")


@pytest.mark.parametrize("limit", [{"crest_level": 748}, {"outlet_capacity": 100}], ids=["crest", "capacity"])
def test_the_flow_of_a_gate_is_not_what_a_limit_leaves_of_it(real_dam, limit):
    replay = real_dam("dams/ambuklao", **limit).replay("2025-11-06", "2025-11-10", gates=[8] * 4)
    flow = float(said(replay, "gate-flow-taken").split()[-2])
    assert replay.days.outflow.mean() / 8 < 33 < flow < 122  # the range of a gate's flows on record


def test_the_report_of_an_hourly_flood_agrees_with_the_file(real_dam, reference_data, tmp_path):
    found = real_dam("hourly/ban_ve", danger_level=200).review(policies=())
    done, rows = found.figures.loc["done"], pd.read_csv(reference_data / "hourly/ban_ve.csv", parse_dates=["time"])
    assert (done.peak_level, round(done.peak_inflow), round(done.peak_outflow)) == (200.45, 12624, 4309)
    assert done.peak_level_at == rows.time[rows.water_level.idxmax()] and done.peak_level_on == date(2025, 7, 23)
    assert not said(found, "level-is-a-slip") and not said(found, "flagged")
    found.save(tmp_path / "flood.pdf")
    text = text_of(tmp_path / "flood.pdf")
    for words in ("200.45 m", "12,624 m³/s", "4,309 m³/s", "66% lower", "Above danger 16 h", "2025-07-23 15:45 200.45"):
        assert words in text
    found.save(tmp_path / "flood.csv")
    saved = pd.read_csv(tmp_path / "flood.csv", parse_dates=["time"]).set_index("time")
    real = rows.set_index("time").loc[saved.index[0] : saved.index[-1]]
    assert saved[["level", "inflow", "outflow"]].values.tolist() == real.iloc[:, :3].values.tolist()


def test_the_peak_of_spot_readings_is_the_one_in_the_file(reference_data):
    dam = open_dam(reference_data / "hourly/huong_dien.csv.gz")
    done = dam.review("2025-11-01", "2025-11-05", policies=()).figures.loc["done"]
    assert (done.peak_inflow, done.peak_outflow, done.peak_outflow_at.hour) == (7865, 5292, 12)


def test_gates_that_were_only_slightly_open_pass_what_they_did(real_dam):
    entered = real_dam("hourly/ban_ve", gate_count=6, gate_discharge=1000, pool_area=43)
    steps = entered.replay("2025-07-29 00:45", "2025-07-29 12:45", gates=[3]).steps[1:]
    assert (steps.observed_gates == 6).all() and (steps.outflow / steps.observed_outflow).between(0.5, 0.7).all()


def test_the_real_releases_give_the_real_levels_across_odd_minutes_and_missing_rows(real_dam, reference_data):
    rows = pd.read_csv(reference_data / "hourly/ban_ve.csv", parse_dates=["time"])
    holed = open_dam(rows[~rows.time.between("2025-07-22 10:00", "2025-07-22 15:00")])
    real = holed.replay("2025-07-21", "2025-07-25", policy="hindsight").steps.set_index("time")
    assert real.index.diff().nunique() > 3
    for plan in ({"outflow": real.observed_outflow}, {"gates": real.observed_gates[1:]}):
        assert holed.replay("2025-07-21", "2025-07-25", **plan).steps.level.tolist() == real.observed_level.tolist()
    assert real.observed_level.tolist() == rows.set_index("time").water_level[real.index].tolist()


def test_no_opening_is_advised_by_a_learned_rating_after_a_move_to_an_unknown_one(reference_data, damcbr, tmp_path):
    pd.read_csv(reference_data / "dams" / "magat.csv").query("date <= '2025-11-10'").to_csv(
        tmp_path / "m.csv", index=False
    )
    damcbr("import", "m.damcbr", "m.csv")
    dam = open_dam(tmp_path / "m.damcbr", danger_level=193)
    before = dam.advise()
    assert before.outflow > before.outflow_now and before.gate_opening > before.gate_opening_now
    damcbr("record", "m.damcbr", "--date", "2025-11-10 10:00", "--outflow", 1600)
    after = open_dam(tmp_path / "m.damcbr", danger_level=193).advise()
    assert after.outflow > 1600 and after.gate_opening is None


def test_a_replay_opens_the_gates_that_were_advised_though_later_readings_rate_them_lower(real_dam):
    dam = real_dam("dams/magat", danger_level=193)
    advised = dam.advise("2024-11-12")
    first = dam.replay("2024-11-12", "2024-11-15", policy="advice").days.iloc[1]
    assert (first.gates, first.outflow) == (advised.gates, advised.outflow) and advised.gates == 1


def test_a_mistyped_fall_beyond_the_outflow_closes_no_gate_in_a_typhoon(reference_data):
    days = pd.read_csv(reference_data / "dams/magat.csv").query("date <= '2025-11-11'").copy()
    days.loc[days.index[-1], "water_level"] -= 10
    advice = open_dam(days, danger_level=193).advise()
    assert advice.doubted_level == days.water_level.iloc[-1] and advice.gates >= days.gates.iloc[-1]
    assert advice.rain == days.rainfall.iloc[-1]
    (yesterday,) = (each for each in advice.facts.precedents if each.date == date(2025, 11, 10))
    assert pd.isna(yesterday.next_rise)
