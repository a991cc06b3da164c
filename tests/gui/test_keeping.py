"""The window loses nothing, and changes nothing by accident."""

import locale
from datetime import date

import pytest
from PySide6.QtCore import QLocale, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QSlider,
    QSpinBox,
)

from benchmarks.driving import choose, dialog, fill, give_file, press, settle
from damcbr import open_dam
from damcbr.app.output import exports
from damcbr.app.project import projects, settings
from damcbr.gui.widgets.basics import column
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.text.formats import day_text
from damcbr.store.backups import folder_of


def in_a_dialog(window, qtbot, box):
    form = QDialog(window)
    form.setLayout(column(first := QLineEdit(), box))
    form.show()
    form.activateWindow()
    first.setFocus()
    qtbot.waitUntil(first.hasFocus)


def turn_the_wheel(box):
    place, keys = QPointF(5, 5), Qt.KeyboardModifier.NoModifier
    turn = QWheelEvent(place, place, QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, keys, Qt.NoScrollPhase, False)
    QApplication.sendEvent(box, turn)


def test_the_wheel_changes_only_a_box_that_has_the_focus(start, project, qtbot):
    window, choice = start(project), QComboBox()
    choice.addItems(["a", "b"])
    for box in (choice, QSpinBox(value=5), QDoubleSpinBox(value=5), QSlider(value=5)):
        in_a_dialog(window, qtbot, box)
        value = box.currentIndex if box is choice else box.value
        before = value()
        turn_the_wheel(box)
        assert value() == before and box.focusPolicy() != Qt.FocusPolicy.WheelFocus
        box.setFocus()
        turn_the_wheel(box)
        assert value() != before
    day = window.workspace.session.day
    turn_the_wheel(window.workspace.header.date)
    assert window.workspace.session.day == day


def test_a_spin_box_takes_either_decimal_mark_in_any_language(start, project, qtbot):
    window = start(project)
    for language in ("en_US", "de_DE"):
        for text in ("29,42", "29.42"):
            level = QDoubleSpinBox(maximum=1e6, suffix=" m", locale=QLocale(language), keyboardTracking=False)
            count = QSpinBox(maximum=10**6, value=7, locale=QLocale(language), keyboardTracking=False)
            for box, right in ((level, 29.42), (count, 7)):
                in_a_dialog(window, qtbot, box)
                for enter in (QTest.keyClicks, lambda box, text: box.findChild(QLineEdit).insert(text)):
                    box.setValue(7)
                    box.selectAll()
                    enter(box, text)
                    QTest.keyClick(box, Qt.Key.Key_Return)
                    assert box.value() == right


def test_months_do_not_follow_the_computers_language(start, project, request):
    settings.change_settings(projects.open_dam(project), {"rule_curve": "03-15:28.9,10-01:29.2"}, "day shift")
    window, usual = start(project), locale.setlocale(locale.LC_TIME)
    try:
        locale.setlocale(locale.LC_TIME, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("the German locale is not installed")
    request.addfinalizer(lambda: locale.setlocale(locale.LC_TIME, usual))
    choose(window, "Dam settings…")
    curve = dialog(window).tabs.fields["rule_curve"]
    assert [day for day, _ in curve.rows()] == ["15 Mar", "1 Oct"]
    curve.item(0, 0).setText("5 May")
    press(window, dialog(window).confirm)
    assert window.workspace.session.dam.log[-1].summary.endswith("→ 5 May 28.90 m, 1 Oct 29.20 m")
    assert day_text(date(2020, 12, 1)) == "1 Dec 2020"
    figure = window.workspace.session.advice.plot()
    figure.draw_without_rendering()
    assert any("Dec" in label.get_text() for axes in figure.axes for label in axes.get_xticklabels())


def test_typing_over_a_value_asks_and_a_failed_backup_is_told(start, project):
    window = start(project)
    folder_of(project).rename(project.with_name("moved"))
    folder_of(project).touch()
    window.workspace.edit_flows.type_reading(date(2020, 12, 31))
    fill(window, (form := dialog(window)).fields["rain"], "12.5")
    press(window, form.confirm)
    assert "would become 12.5 mm" in form.problem.text() and window.workspace.session.dam.log == ()
    press(window, form.replace)
    press(window, form.confirm)
    assert window.workspace.session.dam.record.days.rain.iloc[-1] == 12.5
    assert str(folder_of(project)) in window.workspace.message.text()


def test_a_file_of_readings_survives_a_yes_to_replace(start, project, tmp_path):
    window = start(project)
    (path := tmp_path / "mine.csv").write_text(mine := "date,water_level,rainfall,gates\n1990-01-01,29,0,0\n")
    choose(window, "Export the readings…")
    dialog(window).setOption(QFileDialog.Option.DontConfirmOverwrite)  # as if it had been answered
    give_file(window, path)
    assert path.read_text() == mine and "left as it is" in window.workspace.message.text()


def test_each_table_of_results_replaces_an_earlier_one_with_other_rows(start, tmp_path):
    window, saved = start(), set()
    for name in ("Today", "Cases", "What-if"):
        page = window.workspace.page(name)
        for tab in range(page.count() if name == "What-if" else 1):
            if tab:
                page.setCurrentIndex(tab)
            settle(window)
        for view in page.findChildren(TableView):
            if len(table := view.table.for_export()):
                saved.add(title := view.grid.accessibleName())
                exports.save_table(table, path := tmp_path / f"{title}.csv")
                exports.save_table(table[:0], path)
                assert len(path.read_bytes().splitlines()) == 1
    assert saved >= {"Similar days", "Cases", "Floods"}


def test_a_damaged_project_is_restored(start, project):
    project.write_bytes(bytes(512) + project.read_bytes()[512:])
    window = start(project)
    assert "minutes ago" in window.workspace.message.text()
    press(window, dialog(window).confirm)
    dam = window.workspace.session.dam
    assert dam.path == project and dam.record.last_day == date(2020, 12, 31)
    assert "river.damaged.damcbr" in window.workspace.message.text()


def test_an_older_copy_in_the_projects_place_gets_its_later_moves_back(start, project):
    older = project.read_bytes()
    open_dam(project).record_move("2020-12-31", gates=2, despite_doubts=True)
    project.write_bytes(older)
    window = start(project)
    press(window, dialog(window).confirm)
    assert [move.gates for move in window.workspace.session.dam.moves] == [2]
    assert "no reading was lost" in window.workspace.message.text()


def test_a_declined_offer_to_restore_does_not_keep_coming_back(start, project):
    window = start(project)
    project.write_bytes(project.read_bytes()[:-4096])
    window.workspace.session.reload_if_changed()
    settle(window)
    dialog(window).reject()
    window.workspace.session.reload_if_changed()
    settle(window)
    assert dialog(window) is None and "is damaged" in window.workspace.message.text()
