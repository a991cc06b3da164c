"""The operator's work, in the real window."""

from datetime import date

import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QLabel, QTableWidgetItem, QToolButton

from benchmarks.driving import choose, dialog, drop, fill, give_file, pick, press, settle
from damcbr.app.project import projects
from damcbr.gui.widgets.table_view import TableView
from tests.results import day_counts, gives


def test_open_a_file_change_the_day_and_the_index_and_read_the_advice(start, dam_file):
    window = start()
    today, header = window.workspace.page("Today"), window.workspace.header
    assert header.name.text() == "Sample dam (simulated)" and "Open 6 gates" in today.card.headline.text()
    choose(window, "Open…")
    give_file(window, dam_file)
    assert "Old readings" in today.banner.text()
    header.date.setDate(QDate(2020, 11, 3))
    press(window, header.earlier)
    choose(window, "dhs")
    choose(window, "paper")
    expected = projects.open_dam(dam_file).advise(date(2020, 11, 2), model="paper", index="dhs")
    assert today.card.headline.text().endswith(expected.headline)
    assert list(today.precedents.table.values["Date"].dt.date) == list(expected.precedents.date.dt.date)
    assert "usual method" in today.banner.text() and "Old" not in today.banner.text()
    assert today.chart.image is not None


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (bytes(range(256)) * 9, "text"), (b"Dear all, the gates are fine.\n", "no rows")],
)
def test_a_wrong_file_names_the_cause_and_leaves_the_window_as_it_was(start, dam_file, tmp_path, content, cause):
    window = start(dam_file)
    advice, path = window.workspace.session.advice, tmp_path / "wrong.csv"
    path.write_bytes(content)
    choose(window, "Open…")
    give_file(window, path)
    assert cause in window.workspace.message.text()
    drop(window, path)
    assert cause in dialog(window).problem.text() and not dialog(window).confirm.isEnabled()
    assert window.workspace.session.advice is advice


def test_a_whole_morning_is_there_after_a_restart(start, dam_file, tmp_path, own_home):
    window, name, reason = start(), "<b>Upper</b> $1$", "=forecast; 'heavy' <i>"
    drop(window, dam_file)  # on the sample, so it starts a new project
    assert dialog(window).roles.boxes["water_level"].currentText() == "Water level"
    press(window, dialog(window).confirm)

    choose(window, "Dam settings…")
    form = dialog(window)
    for field, text in {"name": name, "gate_count": "6", "alert_level": "29,1", "danger_level": "28"}.items():
        fill(window, form.tabs.fields[field], text)
    for table, texts in (("at_least", ("29.3", "4")), ("rule_curve", ("1 March", "28.9"))):
        for side, text in enumerate(texts):
            form.tabs.fields[table].setItem(0, side, QTableWidgetItem(text))
    press(window, form.confirm)
    assert "must rise" in form.problem.text()
    fill(window, form.tabs.fields["danger_level"], "29.9")
    press(window, form.confirm)

    (tmp_path / "today.csv").write_text("Date;Level (m);Rain (mm)\n2021-01-01;29,2;40\n")
    drop(window, tmp_path / "today.csv")
    assert day_counts(dialog(window).summary.text()) == {"new": 1}
    press(window, dialog(window).confirm)

    press(window, window.workspace.add_button)
    form = dialog(window)
    fill(window, form.date, "2021-01-02")
    fill(window, form.fields["level"], "293.2")
    fill(window, form.fields["rain"], "35")
    press(window, form.confirm)
    assert "looks wrong" in form.problem.text() and form.sure.isVisible()
    fill(window, form.fields["level"], "29.32")
    press(window, form.confirm)

    today = window.workspace.page("Today")
    assert gives(today.level.text(), "29.32 m", "▲ 0.12 m", "day", "Alert")
    shown = window.workspace.session.advice
    assert shown.gates == 4 and "downstream" in today.card.reminder.text()
    press(window, today.record)
    form = dialog(window)
    fill(window, form.release.gates, "6")
    fill(window, form.operator, "night shift")
    press(window, form.confirm)
    assert "Give a reason" in form.problem.text()
    fill(window, form.reason, reason)
    press(window, form.confirm)
    press(window, today.report)
    press(window, dialog(window).save_button)
    give_file(window, tmp_path / "shift.pdf")
    dialog(window).reject()
    assert name in PdfReader(tmp_path / "shift.pdf").pages[0].extract_text()
    for item, file in (
        ("Back up the project…", "copy.damcbr"),
        ("Export the readings…", "days.csv"),
        ("Export the log…", "log.csv"),
    ):
        choose(window, item)
        give_file(window, tmp_path / file)
    assert (tmp_path / "days.csv").read_text().endswith("2021-01-02,29.32,35.0,6,,,,,,,\n")
    assert pd.read_csv(tmp_path / "log.csv").query("kind == 'decision'").reason.iloc[-1] == f"'{reason}"
    window.close()

    window = start()
    session, today = window.workspace.session, window.workspace.page("Today")
    assert (session.dam.path, session.day) == (own_home / "river.damcbr", date(2021, 1, 2))
    assert (session.dam.settings.at_least, session.dam.settings.rule_curve) == (((29.3, 4),), ((3, 1, 28.9),))
    assert window.workspace.header.name.text() == name
    assert "6 gates, recorded by night shift" in today.decision.text() and reason in today.decision.text()
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in window.workspace.findChildren(QLabel))
    log = window.workspace.page("Log")
    settle(window)
    kinds = log.entries.table.values["Kind"].tolist()
    assert [kind for kind in kinds if not kind.startswith("alarm")] == ["decision", "reading typed", "settings changed"]
    log.entries.grid.selectRow(kinds.index("decision"))
    settle(window)
    assert str(shown.precedents.date[0].date()) in log.details.toPlainText()
    backed_up = projects.open_dam(tmp_path / "copy.damcbr").log
    assert len(backed_up) >= 3 and backed_up == session.dam.log[: len(backed_up)]
    assert all(entry.kind.startswith("alarm") for entry in session.dam.log[len(backed_up) :])


def test_the_preview_asks_reassigns_remembers_and_undoes(start, project, tmp_path):
    window, path = start(project), tmp_path / "odd.csv"
    path.write_text("date,level,B\n02/01/2021,29.1,7\n")
    drop(window, path)
    form = dialog(window)
    assert [box.currentText() for box in form.roles.boxes.values()] == ["Date or time", "Water level", "not used"]
    pick(window, form.answer, "day-first")
    pick(window, form.roles.boxes["B"], "Rain")
    press(window, form.confirm)
    path.write_text("date,level,B\n03/01/2021,29.12,9\n")
    drop(window, path)
    press(window, dialog(window).confirm)
    session = window.workspace.session
    assert (session.day, session.advice.rain, session.advice.rain_before) == (date(2021, 1, 3), 9, 7)
    choose(window, "Undo the last import…")
    press(window, dialog(window).confirm)
    assert session.day == date(2021, 1, 2)


def test_levels_that_do_not_fit_need_confirmation_and_a_check_can_be_overruled(start, project, tmp_path):
    window = start(project)
    (tmp_path / "other.csv").write_text("date,level,rain\n2021-01-01,292,0\n")
    drop(window, tmp_path / "other.csv")
    form = dialog(window)
    assert not form.confirm.isEnabled()
    form.same_dam.click()
    press(window, form.confirm)
    page = window.workspace.page("Readings")
    settle(window)
    page.checks.grid.selectRow(0)
    press(window, page.overrule)
    press(window, dialog(window).confirm)
    assert page.days.table.values["Level (m)"].iloc[0] == 292
    page.days.grid.selectRow(0)
    press(window, page.history)
    assert dialog(window).windowTitle() == "History of 1 Jan 2021"


def test_recording_on_a_viewed_file_makes_a_project_first(start, dam_file):
    window, before = start(dam_file), dam_file.read_bytes()
    choose(window, "Record a move…")
    press(window, dialog(window).confirm)
    press(window, dialog(window).confirm)
    assert list(window.workspace.session.dam.decisions) == [date(2020, 12, 31)]
    assert dam_file.read_bytes() == before


@pytest.mark.parametrize("typed", ["8", "-1", "2.5", ""])
def test_a_wrong_number_of_gates_is_refused_and_never_changed_into_another(start, qtbot, typed):
    window = start()
    choose(window, "Record a move…")
    form = dialog(window)
    fill(window, form.reason, "trial")
    form.release.gates.clear()
    qtbot.keyClicks(form.release.gates, typed)
    press(window, form.confirm)
    assert form.problem.isVisible() and window.workspace.session.dam.log == ()


def test_far_more_gates_than_ever_are_recorded_only_once_confirmed(start, project):
    window = start(project)
    choose(window, "Record a move…")
    form = dialog(window)
    fill(window, form.reason, "trial")
    fill(window, form.release.gates, "44")
    press(window, form.confirm)
    assert "most on record" in form.questions.text() and not window.workspace.session.dam.decisions
    press(window, form.sure)
    press(window, form.confirm)
    assert [entry.gates for entry in window.workspace.session.dam.decisions.values()] == [44]


def test_settings_follow_the_unit_and_question_a_far_stage(start, project, qtbot):
    window = start(project)
    choose(window, "Dam settings…")
    form = dialog(window)
    fill(window, form.tabs.fields["alert_level"], "29.2608")
    pick(window, form.level_unit, "ft")
    assert form.tabs.fields["alert_level"].text() == "96"
    fill(window, form.tabs.fields["danger_level"], "970")
    press(window, form.confirm)
    assert "far from the levels on record" in form.problem.text()
    fill(window, form.tabs.fields["danger_level"], "97")
    form.tabs.setCurrentIndex(1)
    rules = form.tabs.fields["at_least"]
    rules.setFocus()
    rules.setCurrentCell(0, 0)
    for text in ("96.5", "4", ""):
        qtbot.keyClicks(form.focusWidget(), text)
        qtbot.keyClick(form.focusWidget(), Qt.Key.Key_Tab)
        settle(window)
    assert not rules.isAncestorOf(form.focusWidget())
    press(window, form.confirm)
    dam = window.workspace.session.dam
    assert dam.settings.danger_level == pytest.approx(29.5656)
    assert "at least: none → 4 gates from 96.50 ft" in dam.log[-1].summary


def test_a_mistyped_date_is_refused_and_never_changed_into_another(start):
    window = start()
    choose(window, "Add reading…")
    form = dialog(window)
    fill(window, form.date, "2005-11-31")
    fill(window, form.fields["rain"], "4")
    press(window, form.confirm)
    assert "not a date" in form.problem.text() and window.workspace.session.dam.log == ()


def test_the_preview_shows_remembered_choices_and_can_forget_them(start, project, tmp_path):
    window, path = start(project), tmp_path / "rain.csv"
    for day, unit in ((1, "in"), (2, None)):
        path.write_text(f"date,rain\n2021-01-0{day},2\n")
        drop(window, path)
        form = dialog(window)
        if unit:
            pick(window, form.choices["rain_unit"], unit)
        else:
            assert form.choices["rain_unit"].currentText() == "in"
            press(window, form.forget)
        press(window, form.confirm)
    assert window.workspace.session.dam.record.days.rain.tolist()[-2:] == [50.8, 2]


def test_a_file_that_differs_from_a_typed_value_shows_both_and_waits_for_an_answer(start, project, tmp_path):
    window = start(project)
    choose(window, "Add reading…")
    form = dialog(window)
    press(window, form.more)
    for edit, text in (
        (form.date, "2021-01-01"),
        (form.time, "8"),
        (form.fields["level"], "29.1"),
        (form.fields["outflow"], "40"),
    ):
        fill(window, edit, text)
    press(window, form.confirm)
    (tmp_path / "later.csv").write_text("date,level\n2021-01-01 08:00,29.15\n")
    drop(window, tmp_path / "later.csv")
    form = dialog(window)
    assert gives(form.clashes.text(), "typed", "29.10 m", "file", "29.15 m") and not form.confirm.isEnabled()
    pick(window, form.whose, "Keep what was typed")
    press(window, form.confirm)
    assert window.workspace.session.dam.readings.loc["2021-01-01", ["water_level", "outflow"]].tolist() == [29.1, 40]


def test_a_forecast_is_typed_by_the_hour_and_pasted_with_members(start):
    window = start()
    choose(window, "Add forecast…")
    form = dialog(window)
    pick(window, form.step, "6 h")
    assert form.first.time.text() == "12:00"
    form.fields["rain_forecast"].setPlainText("12,5\n30")
    form.fields["inflow_forecast"].setPlainText("2005-11-14 09:00\t100\t140\n2005-11-14 10:00\t120\t180\n")
    press(window, form.confirm)
    kept = window.workspace.session.dam.record.readings.forecasts.tail(6)
    assert kept.value.tolist() == [12.5, 30, 100, 120, 140, 180]
    assert kept.end.dt.hour.tolist() == [12, 18, 9, 10, 9, 10]


def test_a_forecast_is_typed_listed_and_corrected(start):
    window = start()
    choose(window, "Add forecast…")
    form = dialog(window)
    form.fields["rain_forecast"].setPlainText("12,5")
    press(window, form.confirm)
    assert "may mark decimals" in form.problem.text()
    form.fields["rain_forecast"].setPlainText("12,5; 300")
    press(window, form.confirm)
    page = window.workspace.page("Readings")
    pick(window, page.which, "Forecasts")
    page.days.grid.selectRow(0)
    press(window, page.history)
    view = dialog(window).findChild(TableView)
    view.grid.selectRow(view.table.values["Value"].tolist().index("300 mm"))
    press(window, next(tool for tool in view.findChildren(QToolButton) if tool.text() == "Correct…"))
    fill(window, dialog(window).value, "30")
    dialog(window).replace.setChecked(True)
    press(window, dialog(window).confirm)
    assert page.days.table.rows(2)[1:] == [
        ["2005-11-14 08:00", "2005-11-15", "12.5"],
        ["2005-11-14 08:00", "2005-11-16", "30.0"],
    ]


def test_no_column_is_called_unused_while_the_preview_asks_which_is_meant(start, project, tmp_path):
    window, path = start(project), tmp_path / "two.csv"
    path.write_text("date,level 1,level 2\n2021-01-02,29.1,29.3\n")
    drop(window, path)
    form = dialog(window)
    assert form.answer.isVisible() and {box.currentIndex() for box in form.roles.boxes.values()} == {-1}
    pick(window, form.answer, "level 2")
    assert [box.currentText() for box in form.roles.boxes.values()] == ["Date or time", "not used", "Water level"]
