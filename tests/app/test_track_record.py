"""Every flood on record, under what was done, the advice and hindsight."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader
from scipy.optimize import linprog

from benchmarks.hindsight import programme
from damcbr import open_dam
from damcbr.dam.studies import track_record
from damcbr.dam.studies.floods import find_floods
from damcbr.dam.studies.policies import overlay
from damcbr.dam.studies.story import FloodStory
from damcbr.notices import Code
from damcbr.present.plots.theme import LIGHT
from damcbr.present.studies.labels import FLOODS_LABEL
from tests.app.test_hourly_replay import brimming
from tests.results import said, sentence
from tests.rivers import GATES_ONLY, RIVER

YEAR = RIVER[-400:]


@pytest.fixture(scope="module")
def dam():
    """Its second flood has no level on the days around its peak."""
    peak = pd.Timestamp(find_floods(open_dam(YEAR).record)[1].peak)
    is_lost = (YEAR.date - peak).dt.days.isin([-2, 1])
    return open_dam(YEAR.assign(water_level=YEAR.water_level.mask(is_lost)))


@pytest.fixture(scope="module")
def record(dam):
    return dam.floods()


def test_floods_that_are_shared_among_processes_come_out_the_same(dam, record, monkeypatch):
    monkeypatch.setattr(track_record, "CORES", 2)
    monkeypatch.setattr(track_record, "_WORTH_SHARING", 0)
    shares = []
    assert dam.floods(shares.append).as_json() == record.as_json()
    assert shares == [done / len(record.rows) for done in range(len(record.rows))]


def test_each_row_holds_the_figures_of_that_floods_replays(dam, record):
    floods = record.floods
    assert floods.index.date.tolist() == [flood.peak for flood in find_floods(dam.record)]
    row, area = floods[floods.reason.isna()].iloc[0], 13.3
    for policy in ("advice", "hindsight"):
        days = dam.replay(row.start, row.end, policy=policy).days
        for plan, level, outflow in (
            (policy, days.level, days.outflow),
            ("done", days.observed_level, days.observed_outflow),
        ):
            assert (row[f"peak_level_{plan}"], row[f"peak_outflow_{plan}"]) == (level.max(), outflow.max())
            assert row[f"water_kept_{plan}"] == pytest.approx(area * (level.iloc[-1] - level.iloc[0]), rel=0.1)


def test_a_flood_that_cannot_be_replayed_is_named_and_the_others_go_on(record):
    floods = record.floods
    ((day, lost),) = floods[floods.reason.notna()].iterrows()
    assert (
        "too few days around its peak" in lost.reason and np.isnan(lost.peak_level_advice) and lost.peak_level_done > 0
    )
    assert any(f"{day.day} {day:%b %Y}: {lost.reason}" in warning for warning in record.warnings)
    replayed, summary = floods.drop(day), record.summary
    assert summary.floods.tolist() == [len(replayed)] * 3
    share = replayed.peak_outflow_hindsight.sum() / replayed.peak_outflow_done.sum()
    assert summary.peak_outflow_share["hindsight"] == pytest.approx(share) and share < 1
    assert summary.more_water_kept["advice"] == pytest.approx(
        (replayed.water_kept_advice - replayed.water_kept_done).mean()
    )


def test_with_no_danger_level_it_first_says_what_the_advice_is(record):
    assert record.warnings[0] == sentence(Code.FOLLOWED_WITHOUT_DANGER_LEVEL)
    assert record.summary.above_danger.isna().all()


def test_a_flood_that_the_advice_takes_above_the_danger_level_is_named():
    """The rule keeps the gates shut, whatever comes."""
    record = open_dam(YEAR, danger_level=YEAR.water_level.max(), gate_count=6, out_of_service=6).floods()
    failed = record.floods.query(f"peak_level_advice > {YEAR.water_level.max()}")
    assert len(failed) == record.summary.above_danger["advice"] > record.summary.above_danger["done"] == 0
    assert record.summary.caught["advice"] == 0
    assert sum("above the danger level" in warning for warning in record.warnings) == len(failed)


def test_the_floods_that_only_opening_at_the_danger_level_held_are_counted_beside_those_above_it():
    record = brimming().floods()
    held = record.floods.query(f"abs(peak_level_advice - {brimming().settings.danger_level}) < 1e-6")
    assert len(held) == record.summary.caught["advice"] == (record.floods.days_caught > 0).sum() > 0
    assert record.summary.above_danger["advice"] == record.summary.caught["done"] == 0
    assert f"{len(held)} of {len(record.floods)}" in said(record, "floods-caught-at-danger")
    assert record.summary_table().values["Held only by opening at danger"].sum() == len(held)


def test_without_physics_the_real_peaks_stand_and_the_reason_is_given_once():
    record = open_dam(GATES_ONLY).floods()
    assert record.floods.peak_level_done.notna().all() and record.floods.reason.str.contains("pool_area").all()
    assert len(record.warnings) == 1 and record.summary.empty


def test_the_chart_draws_the_rows_oldest_first(record):
    record.chart().draw(figure := Figure(), LIGHT)
    for axes, name in zip(figure.axes, ("peak_level", "peak_outflow", "water_kept"), strict=True):
        lines = {line.get_label(): line.get_ydata() for line in axes.lines}
        for label, plan in (("What happened", "done"), ("Follow the advice", "advice"), ("Hindsight", "hindsight")):
            np.testing.assert_array_equal(lines[label], record.floods[f"{name}_{plan}"][::-1])


def test_it_saves_as_a_table_and_as_a_report_and_both_say_scenario(record, tmp_path):
    for name in ("floods.csv", "floods.csv", "floods.pdf"):
        record.save(tmp_path / name)
    saved = pd.read_csv(tmp_path / "floods.csv")
    assert saved.peak_level_advice.tolist() == pytest.approx(record.floods.peak_level_advice.tolist(), nan_ok=True)
    assert set(saved.Label) == {FLOODS_LABEL}
    texts = [page.extract_text() for page in PdfReader(tmp_path / "floods.pdf").pages]
    assert all(FLOODS_LABEL in text for text in texts) and all(day in "".join(texts) for day in saved.flood)
    assert len(json.loads(json.dumps(record.as_json(), allow_nan=False))["floods"]) == len(saved)


def test_it_reports_progress_morning_by_morning_and_can_be_cancelled(dam):
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dam.floods(progress)
    assert shares == sorted(shares) and len(set(shares)) > 3 and shares[-1] < 0.2


@pytest.mark.parametrize(
    ("file", "settings", "floods"),
    [
        ("dams/magat.csv", {}, 7),
        ("dams/tuyen_quang.csv", {}, 7),
        ("flows/mendocino.csv", {"outlet_capacity": 200}, 7),
        ("hourly/ban_ve.csv", {}, 1),
    ],
)
def test_hindsight_equals_highs_on_every_real_flood(reference_data, file, settings, floods):
    dam, solved = open_dam(reference_data / file, **settings), 0
    for flood in find_floods(dam.record):
        if past := overlay(FloodStory(dam.adviser(), flood.start, flood.end), flood.peak, ()).flood:
            assert past.hindsight().outflow.max() == pytest.approx(linprog(**programme(past)).fun, abs=1e-4)
            solved += 1
    assert solved >= floods
