"""Practising on a past flood in the real window."""

from PySide6.QtCore import Qt

from benchmarks.driving import pick, settle
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from tests.app.test_hourly_replay import AREA, table


def test_a_flood_is_played_by_keyboard_to_its_end_and_nothing_is_written(start, qtbot, tmp_path):
    table(360).to_csv(file := tmp_path / "hours.csv", index=False)
    imports.carry_out(imports.preview(path := tmp_path / "hours.damcbr", [file]), "day shift")
    # The danger level is far off, as the log would keep the dam's real alarm.
    settings.change_settings(open_dam(path), {"pool_area": AREA, "danger_level": 60}, "day shift")
    window = start(path)
    whatif = window.workspace.page("What-if")
    whatif.setCurrentWidget(page := whatif.practice)
    settle(window)
    before = path.read_bytes()

    def typed(text, key=Qt.Key.Key_Return):
        qtbot.keyClicks(window.focusWidget(), text)
        qtbot.keyClick(window.focusWidget(), key)
        settle(window)

    assert page.flood.currentText() == "From 19 Mar 2024" and page.banner.text().startswith("PRACTICE")
    page.flood.setFocus()
    typed("", Qt.Key.Key_Tab)
    typed("", Qt.Key.Key_Space)
    assert window.focusWidget() is page.amount and page.amount.text() == "19.3"
    typed("35")
    typed("")
    assert page.practice.run.each("outflow").tolist() == [35, 35] and "19 Mar 2024, 12:00" in page.card.caption.text()
    typed("lots")
    assert page.problem.isVisible() and len(page.practice.run.steps) == 2
    page.refresh()  # as after a new reading
    page.amount.setText("60")
    pick(window, page.span, "for 24 hours")
    while page.practice:
        typed("")
    assert page.result.story.end == window.workspace.session.dam.record.last_day and page.courses.image is not None
    assert page.table.table.rows()[1][:2] == ["Peak outflow (m³/s)", "60"] and page.banner.isVisible()
    assert path.read_bytes() == before
