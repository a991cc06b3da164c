"""Changes to the open project."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from damcbr.app.dam import Dam
from damcbr.app.intake import forecasts, imports, readings
from damcbr.app.project import settings
from damcbr.app.shift import decisions
from damcbr.app.studies import scenarios
from damcbr.dam.studies.scenario import Scenario
from damcbr.gui.dialogs.forecast import ForecastDialog
from damcbr.gui.dialogs.form import ConfirmDialog, operator_in, required
from damcbr.gui.dialogs.reading import CorrectionDialog, ReadingDialog
from damcbr.gui.dialogs.reading_matter import show_in_dialog
from damcbr.gui.flows.moves import MoveFlows
from damcbr.gui.widgets.basics import button
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.intake.readings import history_table
from damcbr.present.text.formats import day_text, name_text
from damcbr.present.text.language import N_, _
from damcbr.present.text.sentences import text_of
from damcbr.store.history import Given, Standing
from damcbr.telemetry.typed import as_date


class EditFlows(MoveFlows):
    def type_reading(self, day: date | None = None) -> None:
        """A new reading, now; or a correction to one at a time, or to a day as a whole."""

        def ask() -> None:
            when = day or readings.moment_to_add(self._session.dam)
            clock = when.time() if isinstance(when, datetime) else None
            dialog = ReadingDialog(self._parent, self._session.dam, as_date(when), clock)

            def submit() -> None:
                values, sure, replace = dialog.values(), dialog.sure.isChecked(), dialog.replace.isChecked()
                lifts = dialog.lifts_typed()
                self._save(
                    dialog,
                    lambda dam: readings.type_reading(dam, *values, lifts=lifts, despite_doubts=sure, replace=replace),
                    _("The reading is saved."),
                    values[0],
                )

            dialog.ask(submit)

        self._with_project(ask)

    def type_forecast(self) -> None:
        def ask() -> None:
            dam = self._session.dam
            dialog = ForecastDialog(self._parent, dam, forecasts.moment_of_issue(dam))

            def submit() -> None:
                values, replace = dialog.values(), dialog.replace.isChecked()
                self._save(
                    dialog,
                    lambda dam: forecasts.type_forecast(dam, *values, replace=replace),
                    _("The forecast is saved."),
                )

            dialog.ask(submit)

        self._with_project(ask)

    def correct(self, given: Given) -> None:
        dialog = CorrectionDialog(self._parent, self._session.dam, given)

        def submit() -> None:
            values, sure, replace = dialog.values(), dialog.sure.isChecked(), dialog.replace.isChecked()
            self._save(
                dialog,
                lambda dam: readings.correct(dam, given, *values, despite_doubts=sure, replace=replace),
                _("It is saved."),
            )

        dialog.ask(submit)

    def apply_settings(self, new: dict[str, Any]) -> None:
        """With no dialog. For a file that is only being viewed, they last until it is closed."""
        session = self._session
        changed = session.dam.with_settings(**new)  # refuses at once what cannot be
        if session.dam.project:
            session.change(
                lambda dam: settings.change_settings(dam, new, decisions.usual_operator(dam)),
                _("The settings are saved."),
            )
        else:
            session.show(changed)

    def switch_check(self, place: int) -> None:
        """`place` is a row label of the findings table."""
        dam = self._session.dam
        findings = dam.record.readings.findings
        if place < len(findings):
            found = findings[place]
            self._logged(
                _("Keep the value"),
                _("{finding}. Use it all the same?").format(finding=text_of(found.notice, dam.units)),
                lambda dam, *who_why: readings.overrule(dam, found, *who_why),
            )
        else:
            day, name = sorted(dam.record.readings.overruled)[place - len(findings)]
            text = _("Let the checks judge the {reading} of {day} again?").format(
                reading=name_text(name), day=day_text(day)
            )
            self._logged(
                _("Check it again"), text, lambda dam, *who_why: readings.restore_check(dam, day, name, *who_why)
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
            lambda dam, *who_why: readings.leave_out(dam, day, leave, *who_why),
        )

    def undo_import(self) -> None:
        text = _("Undo the import of {file}? Its values stay in the history.").format(
            file=self._session.dam.last_import
        )
        self._logged(_("Undo the import"), text, imports.undo_last_import)

    def save_scenario(self, scenario: Scenario) -> None:
        def ask() -> None:
            dialog = ConfirmDialog(
                self._parent, _("Save the scenario"), _("It is kept in the project."), _("Save"), {_("Name"): ""}
            )

            def submit() -> None:
                name = required(dialog.fields[_("Name")], _("Give the scenario a name."))
                self._save(
                    dialog, lambda dam: scenarios.save_scenario(dam, name, scenario), _("The scenario is saved.")
                )

            dialog.ask(submit)

        self._with_project(ask)

    def delete_scenario(self, name: str) -> None:
        dialog = ConfirmDialog(
            self._parent, _("Delete the scenario"), _('Delete "{name}"?').format(name=name), _("Delete"), {}
        )
        dialog.ask(
            lambda: self._save(dialog, lambda dam: scenarios.delete_scenario(dam, name), _("The scenario is deleted."))
        )

    def show_history(self, day: date) -> None:
        def show(history: list[Given]) -> None:
            def correct() -> None:
                given = history[view.selected().name]
                shown.close()
                self.correct(given)

            def offer() -> None:
                selected = view.selected()
                tool.setEnabled(selected is not None and history[selected.name].standing is Standing.IN_FORCE)

            tool = button(_("Correct…"), correct, "quiet", _("Correct or clear the selected value"))
            view = TableView(self._session, _("Every value of the day"), tool)
            view.selection_changed.connect(offer)
            view.show_table(history_table(history, self._session.dam.units))
            shown = show_in_dialog(self._parent, _("History of {day}").format(day=day_text(day)), view, 860, 380)

        self._with_project(
            lambda: self._session.jobs.run("history", lambda _: readings.history_of(self._session.dam, day), show)
        )

    def _logged(self, verb: str, text: str, work: Callable[[Dam, str, str], Any]) -> None:
        """Ask who and why, then do `work(dam, operator, reason)`."""

        def ask() -> None:
            dialog = ConfirmDialog(
                self._parent,
                verb,
                text,
                verb,
                {N_("Reason"): "", N_("Your name"): decisions.usual_operator(self._session.dam)},
            )

            def submit() -> None:
                operator, reason = operator_in(dialog.fields["Your name"]), dialog.fields["Reason"].text()
                self._save(dialog, lambda dam: work(dam, operator, reason), _("Done, and logged."))

            dialog.ask(submit)

        self._with_project(ask)
