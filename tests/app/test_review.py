"""Reviewing one flood: its figures, its chart and its report."""

import json
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from pypdf import PdfReader

from damcbr import InputError, open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.app.studies.flood_choice import floods_to_review
from damcbr.dam.studies.inquiry import days_above
from damcbr.present.plots.theme import LIGHT
from damcbr.present.studies.labels import REPLAY_LABEL
from tests.rivers import DAY, GATES_ONLY, RIVER, SLOPING

END = str((pd.Timestamp(DAY) + pd.Timedelta(days=8)).date())
# A pool of 8.64 km² rises 1 m in a day for each 100 m³/s that it keeps.
BY_HAND = pd.DataFrame(
    {
        "date": pd.date_range(end="2020-01-13", periods=46),
        "water_level": [50] * 40 + [51, 54, 54, 52, 51, 51],
        "inflow": [20] * 40 + [120, 400, 200, 100, 50, 20],
        "outflow": [20] * 40 + [20, 100, 200, 300, 150, 20],
    }
)
POOL = {"pool_area": 8.64, "flow_timing": "mean", "alert_level": 51, "danger_level": 53}


@pytest.fixture(scope="module")
def river():
    return open_dam(RIVER, danger_level=RIVER.set_index("date").water_level[DAY:END].max() - 0.02)


@pytest.fixture(scope="module")
def review(river):
    return river.review(DAY, END, gates=[4] * 8)


def drawn(chart):
    """For each plot by the first word of its label, what it draws by name. The last is the log."""
    chart.draw(figure := Figure(), LIGHT)
    plots = {}
    for axes in figure.axes:
        lines = {line.get_label(): line.get_xydata() for line in axes.lines}
        steps = {patch.get_gid() or patch.get_label(): patch.get_data().values for patch in axes.patches}
        plots[(axes.get_ylabel() or "Log").split()[0]] = lines | steps | {"texts": [t.get_text() for t in axes.texts]}
    return plots


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_the_figures_of_a_flood_worked_by_hand():
    found = open_dam(BY_HAND, **POOL).review("2020-01-07", "2020-01-13", policies="hindsight")
    done, best = found.figures.loc["done"], found.figures.loc["hindsight"]
    expected = {"peak_level": 54, "peak_inflow": 400, "peak_outflow": 300, "peak_reduction": 0.25, "peak_delay": 2}
    expected |= {"volume_in": 890 * 0.0864, "volume_out": 790 * 0.0864, "water_kept": 8.64}
    expected |= {"days_above_alert": 4, "days_above_danger": 1 / 3 + 1 + 1 / 2}
    expected |= {"alarm_before_peak": 1, "alarm_before_danger": 2 / 3}
    assert done[list(expected)].to_dict() == pytest.approx(expected)
    assert (done.first_alarm, done.peak_level_on, done.peak_outflow_on) == tuple(date(2020, 1, d) for d in (8, 9, 11))
    assert np.isnan(done.days_above_warning)
    assert best.peak_outflow == pytest.approx((720 - 400) / 3) and best.peak_level == pytest.approx(54)
    rows = {name: cells for name, *cells in found.figures_table().rows()}
    assert (rows["Peak out was"][0], rows["Peak out came"][0]) == ("25% lower", "2 days later")
    assert rows["Above danger"][0] == "1.8 days" and rows["Alarm before danger"] == ["0.7 days", "–"]


def test_an_alarm_on_the_first_morning_may_have_come_earlier():
    found = open_dam(BY_HAND, **POOL).review("2020-01-08", "2020-01-13", policies=())
    assert ["Alarm before peak inflow", "≥ 1 day"] in found.figures_table().rows()
    later = open_dam(BY_HAND, **POOL).review("2020-01-09", "2020-01-13", policies=())
    assert ["Alarm before danger", "not known"] in later.figures_table().rows()


def test_an_alarm_that_had_ended_gave_no_warning_of_the_peak():
    flows = {"inflow": [20] * 38 + [220, 20, 20, 20, 20, 420, 20, 20], "outflow": [20] * 39 + [220] + [20] * 6}
    twice = BY_HAND.assign(water_level=[50] * 38 + [52, 50, 50, 50, 50, 54, 54, 54], **flows)
    done = open_dam(twice, **POOL).review("2020-01-04", "2020-01-13", policies=()).figures.loc["done"]
    assert (done.first_alarm, done.alarm_before_peak_since) == (date(2020, 1, 6), date(2020, 1, 11))
    assert done.alarm_before_peak == 0


def test_a_reading_above_the_daily_mean_is_named():
    rise = (BY_HAND.inflow - BY_HAND.outflow).rolling(2, min_periods=1).mean() / 100
    spot = open_dam(BY_HAND.assign(water_level=50 + rise.cumsum()), **POOL | {"flow_timing": "spot"})
    spot = spot.review("2020-01-07", "2020-01-13", policies=())
    assert spot.figures.peak_outflow["done"] == 250 and "outflow 300 m³/s on 11 Jan" in spot.readings_line()


def test_an_alarm_that_came_after_the_danger_level_is_late():
    sudden = BY_HAND.iloc[:41].assign(water_level=[50] * 40 + [54], inflow=[20] * 40 + [420])
    found = open_dam(sudden, **POOL).review("2020-01-05", "2020-01-08", policies=())
    assert found.figures.alarm_before_danger["done"] == pytest.approx(-0.25)
    assert ["Alarm before danger", "0.2 days late"] in found.figures_table().rows()


@pytest.mark.parametrize(
    ("levels", "days"), [([1, 1, 1], 0), ([2, 2], 1), ([0, 2, 0], 1), ([2, np.nan, 2, 3], 1), ([2], 0)]
)
def test_the_time_above_a_level(levels, days):
    assert days_above(np.array(levels, float), np.arange(len(levels)), 1) == days


def test_each_mornings_advice_is_that_of_the_backtest(river, review):
    mornings, backtest = review.mornings, river.backtest()[DAY:END]
    assert mornings.advised_gates.tolist() == backtest.recommended.tolist()
    assert (
        mornings[["status", "alarm", "watch"]].values.tolist() == backtest[["status", "alarm", "watch"]].values.tolist()
    )
    assert review.figures.first_alarm["done"] == backtest.alarm.idxmax().date()


def test_the_chart_draws_the_record_the_advice_and_each_release(river, review):
    plots, real, mornings = drawn(review.chart()), river.readings[DAY:END], review.mornings
    assert plots["Level"]["What happened"].tolist() == np.c_[date2num(real.index), real.water_level].tolist()
    assert plots["Gates"]["What happened"][:, 1].tolist() == real.gates.tolist()
    assert plots["Rain"]["Rain"] == pytest.approx(real.rainfall.to_numpy())
    assert plots["Flow"]["Outflow"] == pytest.approx(real.outflow[1:].to_numpy())
    assert plots["Flow"]["Inflow"] == pytest.approx(real.inflow[1:].to_numpy(), abs=2)
    assert "Danger" in plots["Level"]["texts"]
    for name, gid, plan in (
        ("Follow the advice", "FOLLOW", {"policy": "advice"}),
        ("Hindsight", "HINDSIGHT", {"policy": "hindsight"}),
        ("Your own plan", "OWN", {"gates": [4] * 8}),
    ):
        days = river.replay(DAY, END, **plan).days
        assert plots["Level"][name][:, 1].tolist() == days.level.tolist()
        assert plots["Flow"][gid].tolist() == days.outflow[1:].tolist()
    assert plots["Gates"]["OWN"].tolist() == [4] * 8
    assert plots["Log"]["texts"] == [f"{gates:g}" for gates in mornings.advised_gates]
    assert plots["Log"]["Alarm"][:, 0].tolist() == date2num(mornings.index[mornings.alarm]).tolist()


def test_a_dam_in_feet_with_no_gates_is_drawn_in_feet_and_advised_in_flows():
    found = open_dam(SLOPING, level_unit="ft").review(DAY, END, policies=())
    plots = drawn(found.chart())
    assert "Gates" not in plots
    assert plots["Level"]["What happened"][:, 1] == pytest.approx(found.mornings.level.to_numpy() / 0.3048)
    assert list(map(float, plots["Log"]["texts"])) == pytest.approx(found.mornings.advised_outflow.tolist(), abs=0.5)


def test_the_advice_is_unmoved_by_what_came_later(river):
    """Later rain and gates are changed. The levels stay, as they hold the inflow that is replayed."""
    cut, changed = pd.Timestamp(DAY) + pd.Timedelta(days=3), RIVER.copy()
    changed.loc[changed.date > cut, changed.filter(like="rain").columns] = 300.0
    changed.loc[changed.date > END, "gates"] = 0
    first, second = (
        dam.replay(DAY, END, policy="advice").days.gates
        for dam in (river, open_dam(changed, danger_level=river.settings.danger_level))
    )
    assert first[:5].equals(second[:5]) and not first.equals(second)


def test_the_advice_heeds_a_forecast_only_from_the_morning_it_was_issued(river, review):
    issued = pd.Timestamp(DAY) + pd.Timedelta(days=5)
    days = pd.date_range(issued, periods=5)
    storm = {"issued": issued, "start": days[1:-1], "end": days[2:], "by_day": True, "member": ""}
    storm |= {"quantity": "rain", "value": 200.0}
    record = replace(river.record, summed_up=replace(river.record.as_read, forecasts=pd.DataFrame(storm)))
    warned, unwarned = replace(river, record=record).replay(DAY, END, policy="advice"), review.replays["advice"].gates
    assert warned.days.gates[:6].equals(unwarned[:6]) and warned.days.gates.iloc[6] > unwarned.iloc[6]
    assert "No forecast" in " ".join(review.warnings) and "No forecast" not in " ".join(warned.warnings)


def test_moves_and_warnings_are_drawn_listed_and_reported(tmp_path):
    RIVER.to_csv(file := tmp_path / "river.csv", index=False)
    imports.carry_out(imports.preview(path := tmp_path / "river.damcbr", [file]), "day shift")
    settings.change_settings(
        open_dam(path), {"gate_count": 8, "warning_list": [("Town hall", "radio", 60)]}, "day shift"
    )
    warning = open_dam(path).downstream_warning(DAY, "10:00", gates=4, told="Town hall", told_at=f"{DAY} 08:00")
    open_dam(path).record_warning(warning)
    for day, time, gates in ((DAY, "10:00", 4), (DAY, "15:30", 6), (RIVER.date[20], "09:00", 0)):
        open_dam(path).record_move(day, time, gates=gates, reason="#storm *ahead*", ordered_by="duty engineer")
    found = open_dam(path).review(DAY, END, policies=())
    log = drawn(found.chart())["Log"]
    for name, time in (("Warning", "08:00"), ("Move", "10:00"), ("Fault", "15:30")):
        assert log[name][:, 0] == pytest.approx([date2num(datetime.fromisoformat(f"{DAY} {time}"))], abs=1e-6)
    assert found.event_table().values.Kind.tolist() == ["Warning", "Move", "Move"]
    plain = json.loads(json.dumps(found.as_json(), allow_nan=False))
    assert [bool(move["faults"]) for move in plain["moves"]] == [False, True]
    assert plain["warnings_given"][0]["told"] == ["Town hall"]
    found.save(tmp_path / "flood.pdf")
    text, shown = "".join("".join(pages(tmp_path / "flood.pdf")).split()), open_dam(path).advise(DAY).headline
    for words in ("#storm *ahead*", "warned Town hall", "Ordered by duty engineer", "08:00. It was in time", shown):
        assert "".join(words.split()) in text
    assert plain["moves"][0]["advice"].startswith(shown)


def test_a_report_is_a_scenario_on_every_page_only_if_it_is_one(river, review, tmp_path):
    review.save(scenario := tmp_path / "scenario.pdf")
    river.review(DAY, END, policies=()).save(real := tmp_path / "real.pdf")
    assert all(REPLAY_LABEL in page for page in pages(scenario)) and review.chart().title.startswith("Scenario")
    assert not any("Scenario" in page or "Hindsight" in page for page in pages(real))
    text = " ".join(pages(scenario))
    assert all(" ".join(row) in text for row in review.figures_table().rows())
    assert all("".join(warning.split()) in "".join(text.split()) for warning in review.warnings)
    review.save(scenario)
    with pytest.raises(InputError, match="left as it is"):
        review.save(real)


def test_without_physics_what_happened_is_still_reviewed():
    found = open_dam(GATES_ONLY).review(DAY, END)
    assert found.figures.index.tolist() == ["done"] and not found.scenario and "pool_area" in found.warnings[0]
    assert found.figures.peak_level["done"] == GATES_ONLY.set_index("date").water_level[DAY:END].max()
    assert np.isnan(found.figures.peak_outflow["done"]) and "Flow" not in drawn(found.chart())
    with pytest.raises(InputError, match="pool_area"):
        open_dam(GATES_ONLY).review(DAY, END, gates=[0] * 8)


def test_a_gap_is_named_and_the_other_releases_stand_beside_the_same_days():
    holed = open_dam(BY_HAND.assign(water_level=BY_HAND.water_level.mask(BY_HAND.date == "2020-01-08")), **POOL)
    found = holed.review("2020-01-01", "2020-01-13", policies="hindsight")
    assert [notice["code"] for notice in found.notices][:2] == ["replay-cut-short", "peak-left-out"]
    assert found.figures.peak_level.to_dict() == {"done": 54, "done_part": 50, "hindsight": 50}
    assert found.figures_table().rows()[1] == ["Dates", "1–13 Jan", "1–7 Jan", "1–7 Jan"]
    assert found.figures.water_kept["done"] == pytest.approx(8.64) and len(found.mornings) == 13
    whole = holed.review("2020-01-01", "2020-01-13", policies=())
    assert whole.figures.peak_level["done"] == 54 and "gap on 8 Jan 2020" in whole.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"start": DAY, "end": DAY}, "end after it starts"),
        ({"end": END}, "not its first"),
        ({"start": "2050-01-01"}, "no readings"),
        ({"policies": ["luck"]}, "advice, procedure or hindsight"),
        ({"policies": "advice", "keep_under": 29}, "goes only with"),
        ({"start": DAY, "end": END, "policies": (), "gates": [1]}, "8 days after its first"),
    ],
)
def test_a_bad_review_is_refused(river, arguments, cause):
    with pytest.raises(InputError, match=cause):
        river.review(**arguments)


def test_a_peak_that_left_early_or_higher_is_not_called_delayed_or_reduced():
    early = BY_HAND.assign(water_level=[50] * 40 + [46, 49, 49, 49, 49, 49], inflow=[20] * 40 + [100, 400] + [20] * 4)
    found = open_dam(early.assign(outflow=[20] * 40 + [500, 100] + [20] * 4), **POOL)
    found = found.review("2020-01-07", "2020-01-13", policies=())
    rows = dict(found.figures_table().rows())
    assert (rows["Peak out came"], rows["Peak out was"]) == ("1 day earlier", "25% higher")
    assert found.figures.peak_delay["done"] == -1


@pytest.mark.parametrize("last", ["2025-11-10", "2025-11-14"])
def test_the_review_opens_on_the_flood_under_way(reference_data, last):
    days = pd.read_csv(reference_data / "dams/magat.csv")
    dam = open_dam(days[days.date <= last], danger_level=193)
    found, (first, second, *_) = dam.review(policies=()), floods_to_review(dam)
    assert (found.start, found.end) == (first.start, first.end)
    assert second.end < first.start < date(2025, 11, 10) and str(first.end) == last
