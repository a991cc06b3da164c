"""The hand-over, in the real window."""

from datetime import date

from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrintDialog, QPrinter

from benchmarks.driving import choose, dialog, fill, give_file, press, settle
from damcbr.app.project import projects
from damcbr.store.log import EntryKind


def hand_overs(project):
    log = projects.open_dam(project).log
    return [(entry.operator, entry.subject, entry.reason) for entry in log if entry.kind is EntryKind.HAND_OVER]


def text_in(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_preview_save_print_and_log_once(start, project, tmp_path, monkeypatch):
    monkeypatch.setenv("CUPS_SERVER", str(tmp_path / "no-printers"))  # keeps the computer's printers out of it
    window = start(project)
    press(window, window.workspace.page("Today").report)
    form, note = dialog(window), "\n".join(f"<i>line {number}" for number in range(90))
    sheets = len(form.preview.sheets)
    assert form.width() <= 1366 and form.height() <= 700
    fill(window, form.outgoing, "night shift")
    fill(window, form.incoming, "day shift")
    form.note.setPlainText(note)
    settle(window)
    assert len(form.preview.sheets) > sheets > 0 and hand_overs(project) == []

    press(window, form.save_button)
    give_file(window, tmp_path / "shift.pdf")
    assert "<i>line 89" in text_in(tmp_path / "shift.pdf") and "logged" in form.status.text()

    press(window, form.print_button)
    asking = dialog(window)
    asking.printer().setOutputFormat(QPrinter.OutputFormat.PdfFormat)
    asking.printer().setOutputFileName(str(tmp_path / "paper.pdf"))
    asking.done(QPrintDialog.DialogCode.Accepted)
    settle(window)
    assert len(PdfReader(tmp_path / "paper.pdf").pages) == len(form.preview.sheets)

    press(window, form.confirm)
    assert dialog(window) is None and hand_overs(project) == [("night shift", "day shift", note)]
    choose(window, "Hand-over…")
    assert dialog(window).note.toPlainText() == note


def test_what_is_wrong_is_said_and_nothing_typed_is_lost(start, project, tmp_path, qtbot):
    window = start(project)
    choose(window, "Hand-over…")
    form = dialog(window)
    press(window, form.confirm)
    assert "who takes over" in form.problem.text()
    fill(window, form.incoming, "day shift")
    fill(window, form.since, "last night")
    assert "not a day and time" in form.problem.text()
    fill(window, form.since, "2020-12-30 19:00")
    press(window, form.save_button)
    give_file(window, tmp_path / "shift.damcbr")
    assert "project's name" in form.problem.text() and hand_overs(project) == []
    qtbot.keyClick(form.incoming, Qt.Key.Key_Return)
    settle(window)
    assert [incoming for _, incoming, _ in hand_overs(project)] == ["day shift"]


def test_a_move_recorded_meanwhile_gets_into_the_report(start, project, tmp_path):
    window = start(project)
    choose(window, "Hand-over…")
    projects.open_dam(project).record_move("2020-12-31", time="14:00", gates=5, reason="Ordered by the chief engineer")
    window.workspace.session.reload_if_changed()
    settle(window)
    press(window, dialog(window).save_button)
    give_file(window, tmp_path / "shift.pdf")
    assert "Gates open now 5 gates" in text_in(tmp_path / "shift.pdf")


def test_a_past_day_is_marked_and_never_logged(start, project, tmp_path):
    window = start(project)
    window.workspace.session.set_day(date(2020, 11, 2))
    choose(window, "Hand-over…")
    form = dialog(window)
    fill(window, form.outgoing, "night shift")
    fill(window, form.incoming, "day shift")
    press(window, form.save_button)
    give_file(window, tmp_path / "past.pdf")
    press(window, form.confirm)
    assert "PAST DAY: 2 Nov 2020" in text_in(tmp_path / "past.pdf") and hand_overs(project) == []
