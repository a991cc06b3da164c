"""What all changes to the open project share."""

from collections.abc import Callable
from datetime import date
from typing import Any

from PySide6.QtWidgets import QWidget

from damcbr.app.dam import Dam
from damcbr.app.project import settings
from damcbr.gui.dialogs.form import FormDialog
from damcbr.gui.dialogs.settings import SettingsDialog
from damcbr.gui.flows.files import FileFlows
from damcbr.gui.session import Session
from damcbr.present.text.language import _


class SavingFlows:
    def __init__(self, parent: QWidget, session: Session, files: FileFlows) -> None:
        self._parent, self._session, self._with_project = parent, session, files.with_project

    def edit_settings(self, first: str = "name", over: QWidget | None = None) -> None:
        def ask() -> None:
            opened = self._session.dam
            dialog = SettingsDialog(over or self._parent, self._session, first)

            def submit() -> None:
                values = dialog.values()
                self._save(dialog, lambda _: settings.change_settings(opened, *values), _("The settings are saved."))

            dialog.ask(submit)

        self._with_project(ask)

    def _save(self, dialog: FormDialog, work: Callable[[Dam], Any], message: str, day: date | None = None) -> None:
        self._session.change(work, message, dialog.accept, dialog.fail, day)
