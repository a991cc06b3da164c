"""The window lives through odd dams, interruptions and faults."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QSlider,
    QWidget,
)

from benchmarks.driving import choose, dialog, fill, press, settle
from damcbr.app.project import projects
from damcbr.gui.launch import missing_libraries
from damcbr.gui.widgets.activity import Activity
from damcbr.gui.workspace import PAGES


def every_page(window):
    for name in PAGES:
        page = window.workspace.page(name)
        for tab in range(3 if name == "What-if" else 1):
            if name == "What-if":
                page.setCurrentIndex(tab)
            settle(window)
            yield page


@pytest.mark.parametrize(
    "rows",
    [
        ["2020-01-01,5,,"],
        ["2020-01-01,5,0,0", "2020-01-02,5.1,3,1", "2020-01-03,5.2,9,"],
        [f"2020-01-{day:02},-12,0,0" for day in range(1, 29)],
        ["1990-01-01,5,0,0", "1990-01-02,5.1,3,1", "2020-01-03,,9,"],
    ],
    ids=["one day", "three days", "constant below zero, never opened", "long gap, no level"],
)
def test_every_page_copes_with_an_odd_dam(start, tmp_path, rows):
    (tmp_path / "ꦮꦢꦸꦏ꧀ é.csv").write_text("\n".join(["date,level,rain,gates", *rows]))
    window = start(tmp_path / "ꦮꦢꦸꦏ꧀ é.csv")
    assert len(list(every_page(window))) == 9
    page = window.workspace.page("Compare")
    page.form.curves.click()
    press(window, page.form.run)
    assert page.result or "needs at least" in page.notes.text()
    assert window.workspace.session.advice.status != "ok"
    assert window.workspace.message.text() == ""


def test_an_emptied_project_says_what_to_do_next(start, project):
    window = start(project)
    list(every_page(window))
    choose(window, "Undo the last import…")
    press(window, dialog(window).confirm)
    list(every_page(window))
    assert "Import a file" in window.workspace.page("Today").card.subline.text()
    choose(window, "Add reading…")
    fill(window, dialog(window).fields["level"], "29")
    press(window, dialog(window).confirm)
    assert window.workspace.session.advice.level == 29


def test_pages_fit_a_small_screen_and_every_control_is_named_and_reachable(start):
    window = start()
    kinds = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider
    for page in every_page(window):
        assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700
        for control in page.findChildren(QWidget):
            if (
                isinstance(control, kinds)
                and control.isVisible()
                and not isinstance(control.parent(), QAbstractItemView | QAbstractSpinBox)
            ):
                assert control.accessibleName() or control.text()
                assert control.focusPolicy() & Qt.FocusPolicy.TabFocus


def test_a_project_deleted_while_open_keeps_what_was_typed(start, project):
    window = start(project)
    choose(window, "Record a move…")
    fill(window, (move := dialog(window)).reason, "kept")
    project.unlink()
    press(window, move.confirm)
    assert "moved or deleted" in move.problem.text() and move.reason.text() == "kept"
    window.close()
    window = start()
    assert window.workspace.session.dam.simulated and "moved or deleted" in window.workspace.message.text()


def test_another_copys_decision_appears(start, project):
    window, dam = start(project), projects.open_dam(project)
    dam.record_move(dam.record.last_day, gates=6, operator="other desk")
    window.workspace.session.reload_if_changed()
    settle(window)
    assert "other desk" in window.workspace.page("Today").decision.text()


@pytest.mark.parametrize("interruption", ["cancel", "switch", "close"])
def test_work_can_be_interrupted(start, dam_file, qtbot, interruption):
    window = start()
    page, activity = window.workspace.page("Compare"), window.findChild(Activity)
    page.form.run.click()
    qtbot.waitUntil(activity.cancel.isVisible)
    {"cancel": activity.cancel.click, "switch": lambda: window.workspace.session.open(dam_file), "close": window.close}[
        interruption
    ]()
    settle(window)
    assert page.result is None


def test_a_result_for_inputs_that_have_changed_is_dropped(start):
    window = start()
    session, seen = window.workspace.session, []
    session.advice_changed.connect(lambda: session.advice and seen.append(session.advice.date))
    for _ in range(5):
        window.workspace.header.step(-1)
    assert not window.workspace.page("Today").record.isEnabled()
    settle(window)
    assert seen == [session.day]


def test_an_unexpected_error_is_shown_and_logged_and_the_window_lives_on(start, caplog):
    window = start()
    window.jobs.run("faulty", lambda _: 1 / 0, print)
    settle(window)
    assert "ZeroDivisionError" in window.workspace.message.text() and "ZeroDivisionError" in caplog.text
    start.faults.clear()
    press(window, window.workspace.header.earlier)
    assert window.workspace.session.advice.date.day == 13


def test_the_colours_and_recent_files_are_remembered(start, dam_file):
    window = start(dam_file)
    choose(window, "Dark")
    window.close()
    window = start()
    assert window.preferences.recent == [dam_file]
    assert window.workspace.page("Today").chart.image.pixelColor(1, 1).lightness() < 60


def test_a_missing_library_is_named_with_the_line_that_installs_it():
    message = str(
        missing_libraries("libxcb-cursor.so.0: cannot open shared object file\n\tlibxcb-icccm.so.4 => not found")
    )
    assert "libxcb-cursor.so.0, libxcb-icccm.so.4" in message and "apt-get install" in message


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_the_installed_program_starts_on_a_real_display_and_quits(dam_file):
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        command = [Path(sysconfig.get_path("scripts"), "damcbr"), "gui", dam_file]
        program = subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)
        try:
            found = subprocess.check_output(
                ["xdotool", "search", "--sync", "--name", "^river"], env=env, text=True, timeout=120
            )
            subprocess.run(
                ["xdotool", "windowfocus", "--sync", found.split()[0], "sleep", "0.5", "key", "ctrl+q"],
                env=env,
                timeout=30,
            )
            errors = program.communicate(timeout=120)[1]
            assert program.returncode == 0 and "Traceback" not in errors
        finally:
            program.kill()
            screen.terminate()
