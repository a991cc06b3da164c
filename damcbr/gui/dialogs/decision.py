"""Record the gates that were set."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from damcbr.app import decisions
from damcbr.app.advice import DayAdvice
from damcbr.app.dam import Dam
from damcbr.app.doubts import Doubt
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in, required
from damcbr.gui.widgets.basics import field, label, notice, say
from damcbr.gui.widgets.numbers import number_text, whole_in
from damcbr.present.formats import day_text
from damcbr.present.sentences import texts_of


class DecisionDialog(FormDialog):
    def __init__(self, parent: QWidget, dam: Dam, advice: DayAdvice) -> None:
        super().__init__(parent, f"Record the decision for {day_text(advice.date)}", "Record")
        self._advice = advice
        # Not a spin box, which would swallow a key that it dislikes and record another number. Where the advice is only
        # for reference, no number is offered.
        self.gates = field("Gates set", "how many are open", "" if advice.own_procedure else number_text(advice.gates))
        self.reason, self.operator = field("Reason"), operator_field(decisions.usual_operator(dam))
        self.reminder, earlier, form = notice(), label(role="muted"), QFormLayout()
        for edit in (self.gates, self.reason, self.operator):
            form.addRow(edit.accessibleName(), edit)
        self.sure = QCheckBox("The number is right: record it")
        self.arrange(label(advice.headline, "title"), label(advice.subline), earlier, form, self.reminder, self.sure)
        correction = f"{decisions.decision_line(dam, advice.date)} A new entry corrects it; both stay in the log."
        say(earlier, correction if advice.date in dam.decisions else "")
        self.gates.textChanged.connect(self._follow_gates)
        self._follow_gates()
        self.gates.setFocus()
        self.gates.selectAll()

    def values(self) -> tuple[int, str, str]:
        """Gates, operator, reason."""
        if (gates := whole_in(self.gates)) is None:
            raise InputError("Give the number of gates that were set.")
        if decisions.needs_reason(self._advice, gates):
            required(self.reason, "Give a reason, as this differs from the advice.")
        return gates, operator_in(self.operator), self.reason.text()

    def fail(self, error: BaseException) -> None:
        self.sure.setVisible(isinstance(error, Doubt))
        super().fail(error)

    def _follow_gates(self) -> None:
        self.sure.setChecked(False)  # what was confirmed was another number
        self.sure.hide()
        gates = int(text) if (text := self.gates.text().strip()).isdecimal() else None
        differs = gates is not None and decisions.needs_reason(self._advice, gates)
        self.reason.setPlaceholderText("needed: this differs from the advice" if differs else "optional")
        say(self.reminder, " ".join(texts_of(decisions.reminders(self._advice, gates))), "caution")
