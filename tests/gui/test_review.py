"""Reviewing floods in the real window."""

from datetime import date

import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QDate

from benchmarks.driving import fill, give_file, press, settle
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.dam.studies.floods import find_floods
from tests.rivers import RIVER


@pytest.fixture
def window(start, tmp_path):
    RIVER[-400:].to_csv(file := tmp_path / "year.csv", index=False)
    imports.carry_out(imports.preview(path := tmp_path / "year.damcbr", [file]), "day shift")
    return start(path)


def tab(window, name):
    whatif = window.workspace.page("What-if")
    whatif.setCurrentWidget(page := getattr(whatif, name))
    settle(window)
    return page


def plans(page):
    return page.figures.table.rows()[0][1:]


def test_the_chart_and_the_figures_follow_the_release_that_is_typed(window):
    page = tab(window, "replay")
    assert plans(page) == ["Done", "Advice", "Hindsight"]
    before = page.chart.image
    page.form.table.item(0, 2).setText("-1")
    assert "0 or more" in page.warnings.text() and not page.scenario.isEnabled()
    page.form.table.item(0, 2).setText("5")
    settle(window)
    days = page.review.replays["own"][1:]
    assert days.gates.iloc[0] == 5 and (days.level < days.observed_level).all() and page.chart.image != before
    assert page.figures.table.values["Yours"][0] == f"{page.review.replays['own'].level.max():.2f}"
    page.refresh()  # as after a new reading
    settle(window)
    assert page.review.replays["own"].gates.iloc[1] == 5
    press(window, page.form.copy_advice)
    own, advised = (page.review.replays[plan] for plan in ("own", "advice"))
    assert own.gates.equals(advised.gates) and own.level.tolist() == pytest.approx(advised.level.tolist(), abs=0.02)
    press(window, page.form.reset)
    assert plans(page) == ["Done", "Advice", "Hindsight"]


def test_the_review_opens_on_the_flood_of_the_day_that_is_shown(window):
    session = window.workspace.session
    session.set_day((flood := find_floods(session.dam.record)[-1]).peak)
    assert tab(window, "replay").choice.days == (flood.start, flood.end)


def test_a_release_that_is_refused_brings_back_no_unticked_policy(window):
    page = tab(window, "replay")
    for box in page.choice.policies.values():
        box.setChecked(False)
    page.form.table.item(0, 2).setText("-1")
    assert "0 or more" in page.warnings.text() and plans(page) == ["Done"]


def test_the_report_is_of_what_happened_and_the_scenario_of_what_is_shown(window, tmp_path):
    page = tab(window, "replay")
    level = round(page.review.figures.peak_level["done"] + 0.05, 2)
    fill(window, page.choice.keep_under, f"{level}".replace(".", ","))
    assert page.review.figures.peak_level["hindsight"] == pytest.approx(level)
    for name, tool in (("scenario.pdf", page.scenario), ("real.pdf", page.report)):
        press(window, tool)
        give_file(window, tmp_path / name)
        text = " ".join(each.extract_text() for each in PdfReader(tmp_path / name).pages)
        assert ("Scenario" in text, "signature" in text) == (tool is page.scenario, tool is page.report)
    press(window, page.readings)
    give_file(window, tmp_path / "readings.csv")
    assert pd.read_csv(tmp_path / "readings.csv").level.tolist() == page.review.story.levels.tolist()
    last = page.choice.last.date().addDays(-3)
    page.choice.last.setDate(last)
    settle(window)
    assert page.review.story.end == last.toPython() and page.choice.flood.currentIndex() == -1
    page.choice.last.setDate(QDate(1900, 1, 1))
    settle(window)
    assert "end after it starts" in page.warnings.text() and page.chart.chart is None and not page.report.isEnabled()


def test_all_floods_can_be_cancelled_and_lead_to_each_review(window):
    page = tab(window, "all_floods")
    page.refresh()
    (job,) = window.jobs.labelled
    window.jobs.cancel(job)
    settle(window)
    assert page.record is None and page.floods.table.values.empty and not page.report.isEnabled()
    press(window, page.again)
    assert "No danger level" in page.warnings.text()
    page.floods.grid.sortByColumn(0, page.floods.grid.horizontalHeader().sortIndicatorOrder())
    page.floods.grid.selectRow(0)
    row = page.floods.selected()
    press(window, page.open)
    review = window.workspace.page("What-if").currentWidget().review
    assert row["Flood"] == page.record.floods.index.min().date()
    assert review.figures.peak_level["advice"] == row["Advice (m)"]


def test_a_typhoon_that_comes_while_the_window_is_open(start, tmp_path, reference_data):
    days, path = pd.read_csv(reference_data / "dams/magat.csv"), tmp_path / "magat.damcbr"

    def bring(last):
        days[days.date <= last].to_csv(file := tmp_path / "magat.csv", index=False)
        imports.carry_out(imports.preview(path, [file]), "day shift")

    bring("2025-10-30")
    settings.change_settings(open_dam(path), {"danger_level": 193}, "day shift")
    window = start(path)
    assert tab(window, "replay").review.end < date(2025, 11, 1)
    window.workspace.page("Today")
    bring("2025-11-10")
    window.workspace.session.reload_if_changed()
    settle(window)
    assert "keep it rising" in window.workspace.page("Today").pace.text()
    review = tab(window, "replay").review
    assert review.end == date(2025, 11, 10) and "yet to come" in review.warnings[0]


def test_your_release_is_offered_as_a_flow_where_the_count_of_gates_never_changed(start, window, tmp_path):
    assert tab(window, "replay").form.kind.currentText() == "gates"
    RIVER[-400:].assign(gates=6).to_csv(file := tmp_path / "all open.csv", index=False)
    imports.carry_out(imports.preview(path := tmp_path / "all open.damcbr", [file]), "day shift")
    kinds = tab(start(path), "replay").form.kind
    assert kinds.currentText() != "gates" == kinds.itemText(kinds.count() - 1)
