"""What all dialogs share. One stays open, with all that was typed, until its values have been saved."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from damcbr.errors import InputError
from damcbr.gui.widgets.basics import Part, column, field, label, notice, say
from damcbr.gui.widgets.tab_order import follow_layout
from damcbr.present.text.language import _


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent, windowTitle=title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.problem, self._saving = notice(), False
        self._submit: Callable[[], None] = self.accept
        self._buttons = QDialogButtonBox(self)  # or Enter would cancel, once Tab had passed the buttons
        self._buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        self.confirm = self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setProperty("role", "primary")
        self.confirm.setDefault(True)
        self._buttons.accepted.connect(self._try)
        self._buttons.rejected.connect(self.reject)

    def arrange(self, *parts: Part) -> None:
        self.setLayout(column(*parts, self.problem, self._buttons, spacing=10))
        self.setContentsMargins(16, 14, 16, 14)
        follow_layout(self)

    def ask(self, submit: Callable[[], None]) -> None:
        """`submit` reads the values and starts to save them; then comes `accept` or `fail`. It may raise InputError."""
        self._submit = submit
        self.open()

    def fail(self, error: BaseException) -> None:
        self._set_saving(False)
        say(self.problem, f"⚠ {error}", "alarm")
        self.fit()

    def fit(self) -> None:
        """Grow to show all that has appeared."""
        self.resize(self.size().expandedTo(self.sizeHint()))

    def reject(self) -> None:
        if not self._saving:
            super().reject()

    def _try(self) -> None:
        self._set_saving(True)
        try:
            self._submit()
        except Exception as error:
            self.fail(error)
            if not isinstance(error, InputError):
                raise

    def _set_saving(self, saving: bool) -> None:
        self._saving = saving
        self._buttons.setEnabled(not saving)


def required(edit: QLineEdit, message: str) -> str:
    if not edit.text().strip():
        edit.setFocus()
        raise InputError(message)
    return edit.text().strip()


def operator_field(name: str) -> QLineEdit:
    return field(_("Your name"), text=name)


def operator_in(edit: QLineEdit) -> str:
    return required(edit, _("Give your name, for the log."))


class ConfirmDialog(FormDialog):
    """A sentence to agree to, and some lines to fill in: {label in English: first text}."""

    def __init__(self, parent: QWidget, title: str, text: str, verb: str, lines: dict[str, str]) -> None:
        super().__init__(parent, title, verb)
        self.fields, form = {name: field(_(name), text=first) for name, first in lines.items()}, QFormLayout()
        for name, edit in self.fields.items():
            form.addRow(_(name), edit)
        self.arrange(label(text), form)
        for edit in list(self.fields.values())[:1]:
            edit.setFocus()
