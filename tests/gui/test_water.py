"""The physics, forecasts and replays, in the real window."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from benchmarks.driving import dialog, fill, fill_plan, give_file, pick, press, settle
from damcbr.app.studies import scenarios
from damcbr.dam.control.procedure_table import Article
from damcbr.dam.history.history import hours_of
from damcbr.gui.dialogs.procedure_chart import ProcedureChartDialog


def opened(window, name):
    page = window.workspace.page(name)
    settle(window)
    return page


def test_unknown_physics_is_asked_for_and_then_allows_plans(start, project):
    window = start(project)
    whatif = opened(window, "What-if")
    whatif.setCurrentWidget(whatif.replay)
    settle(window)
    assert "pool_area" in whatif.replay.warnings.text() and whatif.replay.form.enter_physics.isVisible()
    assert whatif.replay.chart.image is not None
    whatif.setCurrentWidget(page := whatif.storm)
    settle(window)
    assert list(page.trials.outcomes) == ["Hold today's release"] and not page.form.plan.isEnabled()
    press(window, page.form.enter_physics)
    for name, text in (("pool_area", "13,3"), ("gate_discharge", "10")):
        assert dialog(window).tabs.fields[name].isVisible()
        fill(window, dialog(window).tabs.fields[name], text)
    press(window, dialog(window).confirm)
    pick(window, page.form.plan.kind, "m³/s")
    fill_plan(window, page.form.plan.table, 5, 10, 15, 20, 25)
    assert page.trials.outcomes["Your own plan"].outlook.outflow == pytest.approx([5, 10, 15, 20, 25])


def test_a_table_is_pasted_or_imported_and_refused_with_its_row(start, project, tmp_path, qtbot):
    window = start(project)
    page = opened(window, "Physics")
    assert page.texts["Pool"].text().startswith("Not known")
    press(window, page.enter["storage_table"])
    settings = dialog(window)
    curve = settings.tabs.fields["storage_table"]
    QApplication.clipboard().setText("28\t10\n29\t23\n30\t20\n")
    curve.table.setCurrentCell(0, 0)
    qtbot.keyClick(
        curve.table.indexWidget(curve.table.currentIndex()), Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier
    )
    press(window, settings.confirm)
    assert "row 3" in settings.problem.text()
    (path := tmp_path / "pool.csv").write_text("Level (m),Storage (ML)\n28,10000\n30,36600\n")
    press(window, curve.import_button)
    give_file(window, path)
    press(window, settings.confirm)
    assert window.workspace.session.dam.settings.storage_table == ((28, 10), (30, 36.6))
    assert "13.3 km²" in page.texts["Pool"].text() and page.chart.image is not None


def test_a_procedure_is_pasted_charted_and_refused_with_its_cell(start, project):
    window = start(project)
    press(window, opened(window, "Physics").enter["pool_area"])
    settings = dialog(window)
    pick(window, settings.level_unit, "ft")
    settings.tabs.show_setting("procedure")
    rules = settings.tabs.fields["procedure"]
    for text in ("level_from\tat_least\tnote\n100\t80%\tArticle 9", "level_from\tat_least\n100\tlots"):
        QApplication.clipboard().setText(text)
        press(window, next(each for each in rules.findChildren(QPushButton) if each.text() == "Paste"))
    assert "Row 1, column at_least" in rules.problem.text()
    press(window, rules.chart_button)
    shown = settings.findChild(ProcedureChartDialog)
    assert shown.chart.image is not None
    shown.accept()
    settings.tabs.fields["largest_rise"].setText("50")
    press(window, settings.confirm)
    saved = window.workspace.session.dam.settings
    assert (saved.procedure, saved.largest_rise) == ((Article(level_from=30.48, at_least="80%", note="Article 9"),), 50)


def test_a_storm_and_a_plan_are_typed_by_the_hour(start):
    window = start(hourly=True)
    page = opened(window, "What-if").storm
    assert page.form.take.itemText(1).startswith("Rain forecast")
    page.form.amounts.setText("5, 10, 0, 0")
    pick(window, page.form.step, "each hour")
    pick(window, page.form.plan.kind, "m³/s")
    pick(window, page.form.plan.step, "each 3 hours")
    fill_plan(window, page.form.plan.table, 800, 900)
    assert page.trials.outcomes["Your own plan"].outlook.outflow == pytest.approx([800, 800, 800, 900])


def test_a_plan_is_dragged_on_the_chart_and_then_typed_over(start, qtbot):
    window = start(hourly=True)
    page = opened(window, "What-if").storm
    fill(window, page.form.amounts, "30")
    chart, table, held = page.chart, page.form.plan.table, page.trials.outcomes["Hold today's release"]
    first, last = (chart.place_of("flow", hours_of(held.start) + hours, 1500).toPoint() for hours in (7, 17))
    qtbot.mousePress(chart, Qt.MouseButton.LeftButton, pos=first)
    qtbot.mouseMove(chart, last)
    dragged = page.trials.outcomes["Your own plan"]  # with no wait
    blank, amount, same, rest = table.texts()
    assert blank == rest == "" and amount == same and float(amount) == pytest.approx(1500, abs=100)
    assert dragged.outlook.outflow == pytest.approx([held.outlook.outflow[0]] * 6 + [float(amount)] * 18, rel=0.02)
    qtbot.mouseRelease(chart, Qt.MouseButton.LeftButton, pos=last)
    settle(window)
    afresh = scenarios.quick_trials(window.workspace.session.dam, page.form.scenario())
    assert afresh.outcomes["Your own plan"].levels == pytest.approx(dragged.levels)
    fill_plan(window, table, "much")
    assert "much" in page.warnings.text() and not page.save.isEnabled()
    QApplication.clipboard().setText("400\n500\n")
    table.setCurrentCell(0, 1)
    qtbot.keyClick(table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert page.trials.outcomes["Your own plan"].outlook.outflow[::6] == pytest.approx([400, 500, *[float(amount)] * 2])
    press(window, page.form.plan.reset)
    assert "Your own plan" not in page.trials.outcomes


def test_the_samples_forecast_can_be_taken_and_scaled(start):
    window = start()
    page = opened(window, "What-if").storm
    pick(window, page.form.take, "Rain forecast of 14 Nov")
    (scenario,) = set(page.trials.storms.values())
    assert scenario.is_forecast and scenario.issued == window.workspace.session.day
    before = page.trials.outcomes["Hold today's release"].outlook.level[-1]
    page.form.scale.setValue(500)
    settle(window)
    assert page.trials.outcomes["Hold today's release"].outlook.level[-1] > before
    assert "Follow the advice" in page.trials.outcomes


def test_the_projection_is_tested_again_only_for_other_past_days_or_settings(start, project):
    window = start(project)
    session, skill = window.workspace.session, opened(window, "What-if").storm.skill
    first, dam = skill.text(), session.dam

    def is_tested_again(changed):
        session.show(changed)
        is_running = window.jobs.is_running(skill)
        settle(window)
        return is_running

    def with_level(day, **more):
        return dam.with_readings(pd.DataFrame([{"date": day, "water_level": dam.record.days.level.iloc[-1], **more}]))

    assert "past days here" in first
    assert not is_tested_again(with_level("2020-12-31 15:00")) and skill.text() == first
    assert is_tested_again(later := with_level("2021-01-01", rainfall=0, gates=0)) and skill.text() != first
    assert is_tested_again(later.with_settings(pool_area=13.3))
