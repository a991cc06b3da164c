"""Readings, moves and warnings within a day: the real window, by keyboard."""

from datetime import date, datetime, time

from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.driving import choose, dialog, settle
from damcbr.app.project import settings
from damcbr.gui.widgets.moment_fields import MomentFields
from damcbr.notices import Code
from tests.desk import DAYS, HEAD, Desk
from tests.gui.keyboard import tab_to
from tests.results import gives, sentence


def test_a_reading_a_warning_two_moves_and_a_correction(start, keys, tmp_path):
    (desk := Desk(tmp_path)).bring(HEAD + DAYS + "2020-03-04 08:00,29.1,30,0\n")
    rules = {"danger_level": 30, "largest_step": 2, "gate_discharge": 30, "pool_area": 10}
    settings.change_settings(desk.dam, rules, "day shift")
    window = start(desk.path)
    today = window.workspace.page("Today")

    choose(window, "Add reading…")
    keys(window, "\b\b2020-03-04\t1400\t29.4\n")
    assert "0.60 m below the danger level" in today.room.text() and "about 12 hours" in today.room.text()
    assert "14:00" in today.card.caption.text()

    choose(window, "Record a move…")
    move = dialog(window)
    keys(window, "\b1500\t2")
    assert "No downstream warning" in move.remarks.text()
    tab_to(window, keys, move.warn)
    keys(window, " ")
    warning = dialog(window)
    tab_to(window, keys, warning.edit_list)
    keys(window, " ")
    dialog(window).tabs.fields["warning_list"].fill([("Ferry & mill", "555 0100", "2 h")])
    dialog(window).confirm.click()
    settle(window)
    tab_to(window, keys, *warning.boxes.values())
    keys(window, " \t\t2020-03-04\t1400")
    assert sentence(Code.WARNED_LATE, name="Ferry & mill", minutes=60, lead=120) in warning.faults.text()
    tab_to(window, keys, warning.copy)
    keys(window, " ")
    assert gives(QApplication.clipboard().text(), "From 15:00", "4 Mar 2020", "60 m³/s")
    keys(window, "\b\b\n")
    assert dialog(window) is move and "Too late for Ferry & mill" in move.remarks.text()
    tab_to(window, keys, move.reason)
    keys(window, "storm\n")

    choose(window, "Record a move…")
    keys(window, "\b1500\t2\t\t\tstill rising\n")
    assert "already recorded" in dialog(window).problem.text()  # a new move never replaces one
    keys(window, "\b\b\b\b1600\t5\n")
    assert sentence(Code.BREAKS_STEP, step=2) in dialog(window).questions.text() and len(desk.dam.moves) == 1
    keys(window, " \n")
    assert gives(today.decision.text(), "2 moves", "16:00", "5 gates")
    assert sentence(Code.BEYOND_WARNING) in today.unwarned.text()

    choose(window, "Correct a move…")
    keys(window, "4\n \n")
    window.close()

    window = start(desk.path)
    dam = window.workspace.session.dam
    assert [(each.time, each.gates) for each in dam.moves] == [(time(15), 2), (time(16), 4)]
    assert [given.told[0].name for given in dam.warnings_given] == ["Ferry & mill"]
    log = window.workspace.page("Log")
    settle(window)
    # The window logs its alarm when the advice arrives, which may be before or after any of these.
    kinds = [kind for kind in log.entries.table.values["Kind"] if not kind.startswith("alarm")]
    assert kinds[:4] == ["decision", "decision, replaced", "decision", "warning given"]


def test_a_dam_with_no_gates_records_its_outflow_and_withdraws_it(start, keys, tmp_path):
    (desk := Desk(tmp_path)).bring("date,level,outflow (m3/s)\n2020-03-01,29,10\n2020-03-02,29.1,12\n")
    window = start(desk.path)
    choose(window, "Record a move…")
    assert not dialog(window).release.gates.isVisible()
    keys(window, "25\tfor the turbines\n")
    assert window.workspace.session.advice.outflow_now == 25
    choose(window, "Warn downstream…")
    assert "about 25 m³/s" in dialog(window).message.toPlainText()
    dialog(window).reject()
    choose(window, "Correct a move…")
    tab_to(window, keys, dialog(window).withdraw)
    keys(window, " \n")
    assert window.workspace.session.advice.outflow_now == 12


def test_a_late_hour_typed_just_after_midnight_is_yesterdays(qtbot):
    qtbot.addWidget(parent := QWidget())
    fields = MomentFields(parent, datetime(2020, 3, 4, 0, 10), "")
    for text, day in (("2350", 3), ("0005", 4)):
        fields.time.selectAll()
        qtbot.keyClicks(fields.time, text)
        assert fields.day() == date(2020, 3, day)


def test_lifts_are_typed_in_the_unit_of_the_dam(start, keys, tmp_path):
    (desk := Desk(tmp_path)).bring(HEAD + DAYS + "2020-03-04 08:00,29.1,30,0\n")
    settings.change_settings(desk.dam, {"gate_count": 3, "gate_height": 3.048, "level_unit": "ft"}, "day shift")
    window = start(desk.path)

    choose(window, "Add reading…")
    keys(window, "\b\b2020-03-04\t1400\t95.5")
    tab_to(window, keys, dialog(window).lifts)
    keys(window, "5 0 5\n")
    assert desk.dam.readings.loc["2020-03-04", ["gates", "gate_opening_3"]].tolist() == [2, 1.524]

    choose(window, "Record a move…")
    move = dialog(window)
    keys(window, "\b\b1500\t1,5\n")
    assert "can be read in two ways" in move.problem.text()
    move.release.lifts.setFocus()
    move.release.lifts.selectAll()
    keys(window, "10 5 11\t\t\t\trising\n")
    assert "gate 3 is 11 ft" in move.problem.text() and "is 10 ft" in move.problem.text()
    move.release.lifts.setFocus()
    move.release.lifts.selectAll()
    keys(window, "10 5 0")
    assert (move.release.gates.text(), move.release.opening.text()) == ("2", "15")
    keys(window, "\n")
    assert desk.dam.moves[0].openings == (3.048, 1.524, 0)
    window.close()
