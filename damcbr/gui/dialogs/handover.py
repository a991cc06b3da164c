"""Who hands over to whom, beside the report as it will be printed."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFormLayout, QPlainTextEdit, QWidget

from damcbr.app.shift import decisions, handovers
from damcbr.app.shift.advice import DayAdvice
from damcbr.app.shift.handovers import HandOver
from damcbr.gui.dialogs.form import FormDialog
from damcbr.gui.widgets.basics import STRETCH, button, column, field, label, notice, panel, row, say
from damcbr.gui.widgets.paper import PaperView
from damcbr.present.text.language import _
from damcbr.present.text.sentences import text_of

_PAUSE_MS = 400
_FORM_WIDTH = 340
_HEIGHT = 660


class HandOverDialog(FormDialog):
    edited = Signal()  # once the typing pauses

    def __init__(
        self, parent: QWidget, advice: DayAdvice, save: Callable[[], None], print_: Callable[[], None]
    ) -> None:
        not_logged = handovers.reason_not_to_log(advice)
        title = _("Hand over the shift") if advice.for_now else _("Report of a past day")
        super().__init__(parent, title, _("Close") if not_logged else _("Log the hand-over"))
        self._advice, self.can_log = advice, not_logged is None
        self.outgoing = field(_("Handed over by"), text=decisions.usual_operator(advice.dam) if self.can_log else "")
        self.incoming = field(_("Taken over by"))
        self.since = field(_("The shift began"), "2025-11-10 07:00", f"{handovers.usual_start(advice):%Y-%m-%d %H:%M}")
        self.note = QPlainTextEdit(accessibleName=_("Note for the next shift"), tabChangesFocus=True)
        if earlier := handovers.just_logged(advice):
            self.outgoing.setText(earlier.operator)
            self.incoming.setText(earlier.subject)
            self.note.setPlainText(earlier.reason)
        self.preview, self.status, self.fonts = PaperView(), notice(), notice()
        self.print_button, self.save_button = button(_("&Print…"), print_), button(_("&Save as PDF…"), save)
        form, pause = QFormLayout(), QTimer(self, objectName="pause", singleShot=True, interval=_PAUSE_MS)
        for edit in (self.outgoing, self.incoming, self.since):
            form.addRow(edit.accessibleName(), edit)
        for typed in (self.outgoing, self.incoming, self.since, self.note):
            typed.textChanged.connect(lambda *_: pause.start())
        pause.timeout.connect(self.edited)
        logging = _("With both names given, printing or saving also logs the hand-over.")
        left = column(
            form,
            label(self.note.accessibleName()),
            (self.note, 1),
            label(text_of(not_logged) if not_logged else logging, "muted"),
            row(self.print_button, self.save_button, STRETCH),
            self.fonts,
            self.status,
        )
        self.arrange((row(panel(left, width=_FORM_WIDTH), (self.preview, 1), spacing=12), 1))
        self.resize(self.minimumSizeHint().width(), _HEIGHT)
        (self.incoming if self.can_log else self.print_button).setFocus()

    def values(self) -> HandOver:
        typed = self.outgoing.text(), self.incoming.text(), self.note.toPlainText()
        return handovers.hand_over(self._advice, self.since.text().strip() or None, *typed)

    def follow(self, advice: DayAdvice) -> bool:
        """Takes newer advice, if the report is for now and the advice too."""
        is_newer = self._advice.for_now and advice.for_now and advice.dam.path == self._advice.dam.path
        if is_newer:
            self._advice = advice
        return is_newer

    def wait(self) -> None:
        """Until `tell` or `fail`, it cannot be closed."""
        self._set_saving(True)

    def tell(self, text: str) -> None:
        self._set_saving(False)
        say(self.status, text)

    def _set_saving(self, saving: bool) -> None:
        super()._set_saving(saving)
        say(self.status, _("Working…") if saving else "")
        for each in (self.print_button, self.save_button):
            each.setEnabled(not saving)
