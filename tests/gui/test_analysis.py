"""The analyst's and the reviewer's pages, in the real window."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt

from benchmarks.driving import choose, dialog, fill, fill_plan, give_file, pick, press, settle
from damcbr.app.project import projects
from damcbr.cbr import INDEX_NAMES
from damcbr.dam.simulation import simulate
from damcbr.present.plots.theme import LIGHT
from damcbr.present.studies.comparison_charts import TIMELINE
from damcbr.present.studies.labels import SCENARIO_LABEL
from tests.hours import until


def opened(window, name):
    page = window.workspace.page(name)
    settle(window)
    return page


def test_compare_shows_every_index_and_a_click_on_a_miss_opens_that_day(start, dam_file, tmp_path, qtbot):
    window = start(dam_file)
    page = opened(window, "Compare")
    page.form.curves.click()
    page.form.models.boxes["paper"].click()
    press(window, page.form.run)
    assert page.table.table.values["Index"].dropna().tolist() == list(INDEX_NAMES)
    page.table.grid.horizontalHeader().setSortIndicator(5, Qt.SortOrder.AscendingOrder)
    press(window, page.table.export_button)
    give_file(window, tmp_path / "table.csv")
    exported = pd.read_csv(tmp_path / "table.csv")
    assert exported["Accuracy"].is_monotonic_increasing and "--seed 0" in exported["Command"][0]
    pick(window, page.which_chart, TIMELINE)
    press(window, page.chart.save_button)
    give_file(window, tmp_path / "figure.svg")
    assert "--seed 0" in " ".join((tmp_path / "figure.svg").read_text().split())

    image = page.chart.image
    colours = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3]
    y, x = np.argwhere((colours == list(bytes.fromhex(LIGHT.series[5][1:]))).all(axis=2))[0]
    qtbot.mouseClick(page.chart, Qt.MouseButton.LeftButton, pos=page.chart.area.pos() + QPoint(int(x), int(y) + 2))
    settle(window)
    session = window.workspace.session
    assert not page.isVisible()
    assert session.advice.gates != session.dam.record.days.gates[str(session.day)]


def test_compare_can_leave_out_the_danger_level(start):
    window = start()
    page = opened(window, "Compare")
    unwanted = [box for name, box in page.form.indexes.boxes.items() if name != "exact"]
    for box in (page.form.curves, page.form.models.boxes["adaptive"], *unwanted, page.form.data.without_danger):
        box.click()
    press(window, page.form.run)
    assert page.view.danger_level is None and window.workspace.session.dam.settings.danger_level


def test_compare_sets_up_a_papers_experiment_and_saves_a_figure_without_its_caption(start, dam_file, tmp_path):
    window = start(dam_file)
    page = opened(window, "Compare")
    pick(window, page.form.experiment, "The D-HS paper's")
    press(window, page.form.run)
    ticked = [name for name, box in page.form.indexes.boxes.items() if box.isChecked()]
    assert page.table.table.values["Index"].dropna().tolist() == ticked == ["sequential", *INDEX_NAMES[5:]]
    assert "--paper dhs" in page.chart.chart.caption
    page.caption.click()
    press(window, page.chart.save_button)
    give_file(window, tmp_path / "figure.svg")
    assert "river" not in (tmp_path / "figure.svg").read_text()
    pick(window, page.form.experiment, "Your own")
    assert page.form.study().indexes == INDEX_NAMES and page.form.study().paper is None


def test_compare_on_a_table(start, tmp_path):
    pd.DataFrame({"x": np.arange(80), "kind": ["low"] * 40 + ["high"] * 40}).to_csv(tmp_path / "t.csv", index=False)
    window = start()
    page = opened(window, "Compare")
    pick(window, page.form.data.source, "A table…")
    give_file(window, tmp_path / "t.csv")
    press(window, page.form.run)
    assert page.table.table.values["Exact accuracy"][0] > 0.95
    assert page.table.table.values["Model"].iloc[-1] == "most common value"


def test_compare_on_several_dams_names_the_one_that_fails(start, dam_file, tmp_path):
    simulate(600, seed=5).to_csv(tmp_path / "lake.csv", index=False)
    simulate(5, seed=5).to_csv(tmp_path / "new.csv", index=False)
    window = start(dam_file)
    page = opened(window, "Compare")
    for choice, file in (("Several dams…", "lake.csv"), ("Add more dams…", "new.csv")):
        pick(window, page.form.data.source, choice)
        give_file(window, tmp_path / file)
    for box in (page.form.curves, page.form.models.boxes["adaptive"], page.form.peers.boxes["boosting"]):
        box.click()
    press(window, page.form.run)
    assert "new.csv is left out" in page.left_out.text() and page.which_dam.currentText() == "mean of 2 dams"
    assert page.table.table.values["Mean error"].tolist() == pytest.approx(page.result.mean.mae.tolist())
    pick(window, page.which_dam, "lake")
    pick(window, page.against, "boosting")
    shown = page.table.table.values.query("Figure == 'Mean error'")
    expected = page.result.differences("boosting").query("dam == 'lake' and figure == 'mae'")
    assert shown["Difference"].tolist() == expected.difference.tolist()
    assert page.chart.chart.title == "Paired differences" and "--against boosting" in page.chart.chart.caption
    for dam, opens_days in (("lake", False), ("river", True)):
        pick(window, page.which_dam, dam)
        pick(window, page.which_chart, TIMELINE)
        assert ("Click a miss" in page.notes.text()) == opens_days


def test_cases_filter_leave_out_and_limits(start, project):
    window = start(project)
    page, session = opened(window, "Cases"), window.workspace.session
    pick(window, page.which, "A gate was open")
    fill(window, page.search, "2020-1")
    listed = page.cases.table.values
    assert len(listed) and (listed["Gates"] > 0).all() and (listed["Date"] >= "2020-10").all()
    page.cases.grid.selectRow(0)
    press(window, page.leave_out)
    press(window, dialog(window).confirm)
    assert session.dam.record.left_out == {listed["Date"].iloc[0].date()}
    fill(window, page.rain_limits, "9, 3, 1")
    press(window, page.apply)
    assert "rising order" in page.problem.text()
    fill(window, page.rain_limits, "900, 901, 902")
    press(window, page.apply)
    assert set(page.cases.table.values["Rain bucket"]) <= {"Light", "unknown"}
    assert page.matrix.image is not None


def test_the_cases_of_a_dam_with_no_gates_show_its_outflow(start, tmp_path):
    until()[["time", "water_level", "rainfall", "inflow", "outflow"]].to_csv(tmp_path / "flows.csv", index=False)
    window = start(tmp_path / "flows.csv")
    page = opened(window, "Cases")
    pick(window, page.which, "The outflow was raised")
    listed = page.cases.table.values
    assert len(listed) and (listed["Outflow (m³/s)"] > listed["Outflow before (m³/s)"]).all()


def test_sliders_move_the_advice(start):
    window = start()
    whatif = opened(window, "What-if")
    whatif.setCurrentWidget(page := whatif.change_day)
    settle(window)
    today = window.workspace.session.advice
    assert page.advice.gates >= 4 and "the advice becomes" in page.turning.text()
    page.dials["level"].slider.setValue(2880)
    for name in ("rise", "water", "gates_before"):
        page.dials[name].box.setValue(0)
    settle(window)
    assert (page.advice.level, page.card.headline.text()) == (28.8, "Keep all gates shut")
    assert page.map.image is not None and window.workspace.session.advice is today


def test_replay_tells_logged_advice_from_recomputed(start):
    window = start()
    choose(window, "Record a move…")
    fill(window, dialog(window).release.gates, str(window.workspace.session.advice.gates))
    press(window, dialog(window).confirm)
    whatif = opened(window, "What-if")
    whatif.setCurrentWidget(page := whatif.replay)
    settle(window)
    assert "Recomputed" in page.morning.texts["Advised"].text()
    page.morning.slider.setValue(page.morning.slider.maximum())
    settle(window)
    assert page.morning.title.text() == "14 Nov 2005" and "From the log" in page.morning.texts["Advised"].text()


def test_storms_are_saved_compared_and_exported_and_change_nothing(start, tmp_path):
    window = start()
    page, session = opened(window, "What-if").storm, window.workspace.session
    before = session.dam.record.days
    fill(window, page.form.amounts, "20, -1")
    assert "negative" in page.warnings.text() and not page.save.isEnabled()
    for name, day in (("First", date(2004, 11, 1)), ("Second", date(2005, 11, 14))):
        session.set_day(day)
        for edit, text in ((page.form.amounts, "20, 10"), (page.form.keep_under, "29.9")):
            fill(window, edit, text)
        fill_plan(window, page.form.plan.table, 4, 4)
        assert page.plans.table.values["Plan"].tolist() == [
            "Hold today's release",
            "Your own plan",
            "Least release",
            "Follow the advice",
        ]
        press(window, page.save)
        fill(window, dialog(window).fields["Name"], name)
        press(window, dialog(window).confirm)
    page.tabs.setCurrentIndex(1)
    page.saved.selectAll()
    press(window, page.compare)
    assert list(page.trials.outcomes) == ["First (your own plan)", "Second (your own plan)"]
    press(window, page.as_csv)
    give_file(window, tmp_path / "days.csv")
    assert set(pd.read_csv(tmp_path / "days.csv")["Label"]) == {SCENARIO_LABEL}
    page.saved.clearSelection()
    page.saved.item(0).setSelected(True)
    press(window, page.open)
    assert session.day == date(2004, 11, 1)
    pick(window, page.form.take, page.form.take.itemText(2))
    page.form.scale.setValue(200)
    settle(window)
    assert page.trials.storms["Follow the advice"].inflow[0] == 2 * float(page.form.amounts.text().split(",")[0])
    assert "200% of the flood of" in page.trials.title
    press(window, page.save)
    fill(window, dialog(window).fields["Name"], "Doubled")
    press(window, dialog(window).confirm)
    stored = projects.open_dam(session.dam.path)
    assert stored.scenarios["Doubled"].source.scale == 2
    assert stored.record.days.equals(before) and stored.log == ()


def test_a_figure_zooms_and_resets(start, qtbot):
    window = start()
    chart = window.workspace.page("Today").chart
    whole = chart.image
    qtbot.mousePress(chart, Qt.MouseButton.LeftButton, pos=QPoint(200, 60))
    qtbot.mouseRelease(chart, Qt.MouseButton.LeftButton, pos=QPoint(400, 130))
    settle(window)
    assert chart.image != whole
    qtbot.keyClick(chart, Qt.Key.Key_0)
    settle(window)
    assert chart.image == whole


def test_other_data_keeps_the_ticks_and_the_results_say_whose_they_are(start, dam_file, tmp_path):
    pd.DataFrame({"x": range(20), "y": ["a", "b"] * 10}).to_csv(tmp_path / "t.csv", index=False)
    window = start(dam_file)
    page = opened(window, "Compare")
    page.form.curves.click()
    for name in set(INDEX_NAMES) - {"exact", "hash-rain"}:
        page.form.indexes.boxes[name].click()
    press(window, page.form.run)
    pick(window, page.form.data.source, "A table…")
    give_file(window, tmp_path / "t.csv")
    assert page.form.indexes.ticked() == ("exact",) and "⚠ These results are for river" in page.subject.text()
    pick(window, page.form.data.source, "The open dam")
    assert set(page.form.indexes.ticked()) == {"exact", "hash-rain"} and page.subject.text() == "Results for river"
