"""Changes to the open project."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from damcbr.app import browsing, configuring, correcting, deciding, importing, reporting, reviewing
from damcbr.app.opening import Dam
from damcbr.app.reviewing import Scenario
from damcbr.app.terms import DamSettings, day_text
from damcbr.gui.dialogs.decision import DecisionDialog
from damcbr.gui.dialogs.form import ConfirmDialog, FormDialog, operator_in, required
from damcbr.gui.dialogs.reading import ReadingDialog
from damcbr.gui.dialogs.reading_matter import show_in_dialog
from damcbr.gui.dialogs.settings import SettingsDialog
from damcbr.gui.flows.files import FileFlows
from damcbr.gui.session import Session
from damcbr.gui.widgets.files import PDF, ask_to_save
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.tables import Table


class EditFlows:
    def __init__(self, parent: QWidget, session: Session, files: FileFlows) -> None:
        self._parent, self._session, self._with_project = parent, session, files.with_project

    def record_decision(self) -> None:
        def ask() -> None:
            if (advice := self._session.advice) is None:
                if self._session.advice_error is None:  # it is on its way
                    self._session.advice_changed.connect(ask, Qt.ConnectionType.SingleShotConnection)
                return
            dialog = DecisionDialog(self._parent, self._session.dam, advice)

            def submit() -> None:
                values = dialog.values()
                self._save(
                    dialog, lambda dam: deciding.record_decision(dam, advice, *values), "The decision is recorded."
                )

            dialog.ask(submit)

        self._with_project(ask)

    def type_reading(self, day: date | None = None) -> None:
        def ask() -> None:
            dam = self._session.dam
            dialog = ReadingDialog(self._parent, dam, day or correcting.day_to_add(dam))

            def submit() -> None:
                values, sure = dialog.values(), dialog.sure.isChecked()
                self._save(
                    dialog,
                    lambda dam: correcting.type_reading(dam, *values, despite_doubts=sure),
                    "The reading is saved.",
                    values[0],
                )

            dialog.ask(submit)

        self._with_project(ask)

    def edit_settings(self) -> None:
        def ask() -> None:
            opened = self._session.dam
            dialog = SettingsDialog(self._parent, opened)

            def submit() -> None:
                values = dialog.values()
                self._save(dialog, lambda _: configuring.change_settings(opened, *values), "The settings are saved.")

            dialog.ask(submit)

        self._with_project(ask)

    def apply_settings(self, new: DamSettings) -> None:
        """With no dialog. For a file that is only being viewed, they last until it is closed."""
        session = self._session
        if session.dam.project:
            session.change(
                lambda dam: configuring.change_settings(dam, new, deciding.usual_operator(dam)),
                "The settings are saved.",
            )
        else:
            session.show(session.dam.with_settings(new))

    def switch_check(self, place: int) -> None:
        """`place` is a row label of the findings table."""
        dam = self._session.dam
        findings = dam.record.readings.findings
        if place < len(findings):
            found = findings[place]
            self._logged(
                "Keep the value",
                f"{found}. Use it all the same?",
                lambda dam, *who_why: correcting.overrule(dam, found, *who_why),
            )
        else:
            day, name = sorted(dam.overruled)[place - len(findings)]
            text = f"Let the checks judge the {name} of {day_text(day)} again?"
            self._logged(
                "Check it again", text, lambda dam, *who_why: correcting.restore_check(dam, day, name, *who_why)
            )

    def switch_day(self, day: date) -> None:
        leave = day not in self._session.dam.record.left_out
        text = (
            f"Stop using {day_text(day)} as a precedent? Its readings stay."
            if leave
            else f"Use {day_text(day)} as a precedent again?"
        )
        self._logged(
            "Leave out" if leave else "Take back",
            text,
            lambda dam, *who_why: correcting.leave_out(dam, day, leave, *who_why),
        )

    def undo_import(self) -> None:
        text = f"Undo the import of {self._session.dam.last_import}? Its values stay in the history."
        self._logged("Undo the import", text, importing.undo_last_import)

    def save_scenario(self, scenario: Scenario) -> None:
        def ask() -> None:
            dialog = ConfirmDialog(
                self._parent, "Save the scenario", "It is kept in the project.", "Save", {"Name": ""}
            )

            def submit() -> None:
                name = required(dialog.fields["Name"], "Give the scenario a name.")
                self._save(dialog, lambda dam: reviewing.save_scenario(dam, name, scenario), "The scenario is saved.")

            dialog.ask(submit)

        self._with_project(ask)

    def delete_scenario(self, name: str) -> None:
        dialog = ConfirmDialog(self._parent, "Delete the scenario", f'Delete "{name}"?', "Delete", {})
        dialog.ask(
            lambda: self._save(dialog, lambda dam: reviewing.delete_scenario(dam, name), "The scenario is deleted.")
        )

    def show_history(self, day: date) -> None:
        def show(history: Table) -> None:
            view = TableView(self._session, "Values, oldest first")
            view.show_table(history)
            show_in_dialog(self._parent, f"History of {day_text(day)}", view, 760, 300)

        self._with_project(
            lambda: self._session.jobs.run("history", lambda _: browsing.history_table(self._session.dam, day), show)
        )

    def save_report(self) -> None:
        session = self._session
        if not session.has_readings:
            return
        dam, day, method = session.dam, session.day, (session.model, session.index)

        def save(path: Path) -> None:
            session.save(lambda: reporting.save_shift_report(dam, day, path, *method), path)

        ask_to_save(self._parent, "Save the shift report", f"shift report {day}", [PDF], save)

    def _logged(self, verb: str, text: str, work: Callable[[Dam, str, str], Any]) -> None:
        """Ask who and why, then do `work(dam, operator, reason)`."""

        def ask() -> None:
            dialog = ConfirmDialog(
                self._parent, verb, text, verb, {"Reason": "", "Your name": deciding.usual_operator(self._session.dam)}
            )

            def submit() -> None:
                operator, reason = operator_in(dialog.fields["Your name"]), dialog.fields["Reason"].text()
                self._save(dialog, lambda dam: work(dam, operator, reason), "Done, and logged.")

            dialog.ask(submit)

        self._with_project(ask)

    def _save(self, dialog: FormDialog, work: Callable[[Dam], Any], message: str, day: date | None = None) -> None:
        self._session.change(work, message, dialog.accept, dialog.fail, day)
