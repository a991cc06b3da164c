from datetime import date

import pytest
from PySide6.QtWidgets import QLineEdit, QListWidget, QMenu, QTextBrowser, QWidget

from benchmarks.driving import choose, dialog, fill, press, settle
from damcbr.errors import InputError
from damcbr.gui.dialogs.reading_matter import show_help
from damcbr.gui.widgets.numbers import number, number_text, numbers_in, numbers_text
from damcbr.present.text import language
from damcbr.present.text.formats import Units
from tests.app.test_hourly_replay import brimming


@pytest.mark.parametrize("code", language.LANGUAGES)
def test_no_number_that_is_shown_is_read_back_as_another(qtbot, code):
    values = (0.125, 1.4, 1.125, 29.42, 29.425, 193.125, 1400, 12_345, 1400.5)
    with language.speaking(code):
        assert [number(number_text(value), "It") for value in values] == list(values)
        assert numbers_in(QLineEdit(numbers_text(values, 7))) == values
        assert number("29,42", "It") == number("29.42", "It") == 29.42
        shown = Units().flow(1400).split()[0]
        if code == "en":
            with pytest.raises(InputError, match=r"Type 1400 or 1\.4\."):
                number(shown, "It")
        else:
            assert number(shown, "It") == 1400
            assert numbers_in(QLineEdit(f"{shown}; 900")) == (1400, 900)


def test_a_change_of_language_keeps_the_work_and_is_remembered(start):
    window = start()
    session = window.workspace.session
    session.set_day(day := date.fromordinal(session.day.toordinal() - 3))
    window.workspace.page("Readings")
    settle(window)
    menus = len(window.menuBar().findChildren(QMenu))
    choose(window, "Tiếng Việt")
    session = window.workspace.session
    assert (session.day, session.is_sample, len(window.menuBar().findChildren(QMenu))) == (day, True, menus)
    assert window.workspace.findChild(QListWidget, "pages").currentItem().text() == "Số liệu"
    assert "mô hình AI" in window.translation_note.text()

    choose(window, "Ngày cuối")
    choose(window, "Ghi thao tác…")
    move = dialog(window)
    for edit, text in ((move.release.gates, "2"), (move.release.outflow, "1.400"), (move.reason, "lũ về")):
        fill(window, edit, text)
    move.sure.setChecked(True)
    press(window, move.confirm)
    assert session.dam.moves[-1].outflow == 1400
    assert session.dam.log[-1].summary.startswith("Set 2 gates, 1,400 m³/s")
    for name in ("Log", "Dams", "Today"):
        window.workspace.page(name)
        settle(window)
    assert "2 cửa xả, 1.400 m³/s" in window.workspace.page("Today").decision.text()

    choose(window, "Mở…")
    assert dialog(window).labelText(dialog(window).DialogLabel.FileName) == "&Tên tệp:"
    dialog(window).reject()
    window.close()
    language.choose("en")
    assert start().menuBar().actions()[0].text() == "&Tệp"


def test_a_change_of_language_asks_before_it_clears_a_scenario(start):
    window = start()
    amounts = window.workspace.page("What-if").storm.form.amounts
    settle(window)
    fill(window, amounts, "77, 7")
    choose(window, "Tiếng Việt")
    dialog(window).reject()
    settle(window)
    assert language.is_english() and amounts.text() == "77, 7"
    choose(window, "Tiếng Việt")
    press(window, dialog(window).confirm)
    assert language.current().code == "vi"


@pytest.mark.parametrize("name", ["English", "Bahasa Melayu", "Tiếng Việt"])
def test_all_floods_fit_a_small_screen_with_those_that_the_advice_did_not_hold(start, name):
    choose(window := start(), name)
    window.workspace.session.show(brimming())
    whatif = window.workspace.page("What-if")
    whatif.setCurrentWidget(page := whatif.all_floods)
    settle(window)
    assert page.record.summary.caught["advice"] and window.width() <= 1366
    for view in (page.summary, page.floods):
        assert view.grid.horizontalScrollBar().maximum() == view.grid.verticalScrollBar().maximum() == 0


@pytest.mark.parametrize(("code", "heading"), [("ms", "Setiap syif"), ("vi", "Mỗi ca trực")])
def test_the_help_for_a_shift_is_translated(qtbot, code, heading):
    qtbot.addWidget(parent := QWidget())
    with language.speaking(code):
        text = show_help(parent).findChild(QTextBrowser).toPlainText()
    for_shift, _, for_study = text.partition("\nCases\n")
    assert heading in for_shift and "F8" in for_shift and " the " not in for_shift and "Walk-forward" in for_study
