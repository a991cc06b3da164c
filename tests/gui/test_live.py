"""The window keeps up with the clock, other programs, a logger's folder and the other dams."""

import shutil
from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from benchmarks.driving import choose, dialog, fill, give_file, pick, press, settle, tick
from damcbr import open_dam
from damcbr.app.intake import readings
from damcbr.app.project import settings

NEW_YEAR = date(2021, 1, 1)


@pytest.fixture
def alerts(monkeypatch):
    """Only a desktop can flash a task bar, so the requests for that are counted."""
    asked = []
    monkeypatch.setattr(QApplication, "alert", asked.append)
    return asked


@pytest.fixture
def logger(dam_file, tmp_path):
    """Appends a day to a file in the folder `logger.folder`, with the level so much above the record's last."""
    header, *_, last = dam_file.read_text().splitlines()
    _, level, *others = last.split(",")

    def write(day, rise, name="log.csv"):
        file = write.folder / name
        earlier = file.read_text() if file.exists() else f"{header}\n"
        file.write_text(earlier + ",".join([str(day), f"{float(level) + rise:.2f}", *others]) + "\n")
        return round(float(level) + rise, 2)

    write.folder = tmp_path / "logger"
    write.folder.mkdir()
    return write


def watch(window, folder):
    choose(window, "Watch a folder…")
    give_file(window, folder)


def rows(page):
    return [[page.grid.item(row, column).text() for column in range(2)] for row in range(page.grid.rowCount())]


def test_midnight_makes_the_readings_old(start, project, set_clock):
    set_clock.wait(days=1, hours=14, minutes=59)
    window = start(project)
    header, today = window.workspace.header, window.workspace.page("Today")
    assert header.age.text() == "Last level: yesterday" and today.banner.text() == ""
    set_clock.wait(minutes=1)
    tick(window)
    assert header.age.text() == "△ Last level: 2 days ago" and "2 days" in today.banner.text()


def test_a_commands_change_appears_by_itself_and_what_is_typed_stays(start, project, damcbr, qtbot):
    window = start(project)
    window.workspace.edit_flows.type_reading(NEW_YEAR)
    fill(window, dialog(window).fields["rain"], "12.5")
    damcbr("settings", project, "name=Upper weir")
    qtbot.waitUntil(lambda: window.workspace.header.name.text() == "Upper weir", timeout=60_000)
    press(window, dialog(window).confirm)
    assert window.workspace.session.advice.rain == 12.5 and open_dam(project).name == "Upper weir"


def test_a_change_from_outside_leaves_a_past_day_and_a_changed_reading_as_they_are(start, project):
    window = start(project)
    session, whatif = window.workspace.session, window.workspace.page("What-if")
    session.set_day(date(2020, 6, 1))
    whatif.setCurrentWidget(whatif.change_day)
    settle(window)
    (slider := whatif.change_day.dials["level"].slider).setValue(slider.maximum())
    readings.type_reading(open_dam(project), NEW_YEAR, None, {"rain": 3}, "other desk")
    tick(window)
    assert (session.dam.record.last_day, session.day) == (NEW_YEAR, date(2020, 6, 1))
    assert slider.value() == slider.maximum()


def test_a_lost_project_is_reported_once(start, project):
    window = start(project)
    project.unlink()
    tick(window, 3)
    assert len(start.faults) == 1 and "moved or deleted" in window.workspace.message.text()


def test_a_watched_folder_feeds_today_and_the_watch_survives_a_restart(start, project, logger):
    window = start(project)
    watch(window, logger.folder)
    level = logger(NEW_YEAR, 0.01)
    tick(window, 2)
    assert window.workspace.session.advice.level == level
    window.close()
    level = logger(date(2021, 1, 2), 0.02)
    tick(window := start(), 2)
    assert window.workspace.session.advice.level == level and str(logger.folder) in window.workspace.where.text()
    choose(window, "Stop watching the folder")
    logger(date(2021, 1, 3), 0.03)
    tick(window, 2)
    assert window.workspace.session.advice.level == level


def test_a_file_with_a_question_waits_in_view_until_it_is_answered_or_skipped(start, project, logger, alerts):
    typed = logger(NEW_YEAR, 0.01) + 0.02
    readings.type_reading(open_dam(project), NEW_YEAR, None, {"level": typed}, "night shift")
    window = start(project)
    bar = window.workspace.watch_bar
    watch(window, logger.folder)
    tick(window, 3)
    assert bar.isVisible() and "log.csv waits" in bar.text.text() and len(alerts) == 1
    press(window, bar.answer)
    pick(window, dialog(window).whose, "Keep what was typed")
    press(window, dialog(window).confirm)
    tick(window)
    assert not bar.isVisible() and window.workspace.session.advice.level == typed
    logger(date(2021, 1, 2), 160, "other dam.csv")
    tick(window, 2)
    press(window, bar.skip)
    tick(window)
    assert not bar.isVisible() and window.workspace.session.day == NEW_YEAR


def test_an_alarm_at_a_dam_that_is_not_open_draws_attention_once(start, project, logger, alerts, tmp_path):
    other = shutil.copy(project, tmp_path / "other.damcbr")
    window = start(project)
    workspace = window.workspace
    watch(window, logger.folder)
    workspace.show_dam(other)
    tick(window)
    assert alerts == [] and not workspace.alarm_bar.isVisible()
    logger(NEW_YEAR, 2)
    tick(window, 5)
    assert alerts == [window] and "Alarm at river" in workspace.alarm_bar.text.text()
    assert window.windowTitle().startswith("⚠ New alarm") and workspace.session.dam.path == other
    window.activateWindow()
    press(window, workspace.alarm_bar.open)
    assert workspace.session.advice.alarm and workspace.alarm_bar.isVisible()
    fill(window, workspace.alarm_bar.operator, "night shift")
    press(window, workspace.alarm_bar.seen)
    assert not workspace.alarm_bar.isVisible()
    assert window.windowTitle() == "river – damcbr"


def test_dams_are_added_ranked_kept_current_opened_and_removed(start, project, set_clock, tmp_path, qtbot):
    lower, lost = (shutil.copy(project, tmp_path / f"{name}.damcbr") for name in ("lower", "lost"))
    window = start(project)
    page = window.workspace.page("Dams")
    for path in (lower, lost):
        press(window, page.add)
        give_file(window, path)
    page.grid.selectRow(page.paths.index(lower))
    lost.write_bytes(lost.read_bytes()[:9000])
    settings.change_settings(dam := open_dam(lower), {"danger_level": dam.advise().level - 0.1}, "other desk")
    tick(window)
    assert rows(page) == [["lower", "⚠ Alarm: danger level"], ["lost", "△ Cannot be read"], ["river", "No alarm"]]
    assert page.selected == lower and "above the danger level" in page.details.text()
    page.grid.selectRow(1)
    assert "damaged" in page.details.text()
    press(window, page.remove)
    window.close()
    window = start()
    page = window.workspace.page("Dams")
    settle(window)
    assert page.paths == [lower, project] and lost.exists()
    page.grid.selectRow(0)
    qtbot.keyClick(page.grid, Qt.Key.Key_Return)
    settle(window)
    assert window.workspace.session.dam.path == lower and not page.isVisible()


def test_a_new_dam_is_led_through_its_settings_until_they_are_given_or_declined(start, project, tmp_path):
    other = shutil.copy(project, tmp_path / "other.damcbr")
    settings.change_settings(open_dam(other), {"level_unit": "ft"}, "day shift")
    window = start(project)
    press(window, window.workspace.set_up_bar.not_now)
    window.close()
    window = start(project)
    bar = window.workspace.set_up_bar
    assert not bar.isVisible()
    window.workspace.show_dam(other)
    settle(window)
    for mistake, said in (("", "Type a number"), ("high", "Danger level:"), ("10", "press Save again")):
        fill(window, bar.value, mistake)
        press(window, bar.save)
        assert said in bar.text.text() and open_dam(other).settings.danger_level is None
    fill(window, bar.value, "100")
    press(window, bar.save)
    assert open_dam(other).settings.danger_level == pytest.approx(30.48) and "Step 2 of" in bar.text.text()
    fill(window, bar.value, "8")
    press(window, bar.save)
    while bar.asked != "warning_list":
        press(window, bar.skip)
    press(window, bar.enter)
    dialog(window).tabs.fields["warning_list"].fill([("Ferry", "radio", "2 h")])
    press(window, dialog(window).confirm)
    assert bar.asked == "procedure" and open_dam(other).settings.gate_count == 8
    press(window, bar.skip)
    assert not bar.isVisible()
    choose(window, "Set up step by step")
    assert bar.isVisible() and bar.asked == "pool_area"
    choose(window, "Open the sample")
    assert not bar.isVisible() and window.workspace.dam_list.paths == [project, other]


def test_a_dam_is_given_the_dam_above_it_on_the_dams_page(start, project, tmp_path):
    upper = shutil.copy(project, tmp_path / "upper.damcbr")
    settings.change_settings(open_dam(upper), {"name": "Upper"}, "day shift")
    window = start(project)
    window.workspace.dam_list.add(upper)
    page = window.workspace.page("Dams")
    settle(window)
    page.grid.selectRow(page.paths.index(project))
    press(window, page.above)
    pick(window, dialog(window).above, "Upper")
    press(window, dialog(window).confirm)
    assert window.workspace.session.dam.settings.dam_above == "upper.damcbr"
    upper.unlink()
    tick(window, 2)
    assert "its project cannot be read" in page.details.text() and window.workspace.session.advice
