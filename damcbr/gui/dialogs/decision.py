"""Record the gates that were set."""

from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from damcbr.app import deciding, wording
from damcbr.app.opening import Dam
from damcbr.app.terms import MAX_GATES, Advice, day_text, reminder_for
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in, required
from damcbr.gui.widgets.basics import field, label, notice, say

_NOT_GIVEN = -1


class DecisionDialog(FormDialog):
    def __init__(self, parent: QWidget, dam: Dam, advice: Advice) -> None:
        super().__init__(parent, f"Record the decision for {day_text(advice.date)}", "Record")
        self._advice = advice
        self.gates = QSpinBox(maximum=dam.settings.gate_count or MAX_GATES, accessibleName="Gates set")
        if advice.gates is None:  # no number is offered, least of all 0
            self.gates.setMinimum(_NOT_GIVEN)
            self.gates.setSpecialValueText("type a number")
        self.gates.setValue(_NOT_GIVEN if advice.gates is None else advice.gates)
        self.reason, self.operator = field("Reason"), operator_field(deciding.usual_operator(dam))
        self.reminder, earlier, form = notice(), label(role="muted"), QFormLayout()
        for name, widget in (("Gates set", self.gates), ("Reason", self.reason), ("Your name", self.operator)):
            form.addRow(name, widget)
        self.arrange(label(advice.headline, "title"), label(advice.subline), earlier, form, self.reminder)
        correction = f"{wording.decision_line(dam, advice.date)} A new entry corrects it; the old one stays in the log."
        say(earlier, correction if advice.date in dam.decisions else "")
        self.gates.valueChanged.connect(self._follow_gates)
        self._follow_gates()
        self.gates.setFocus()
        self.gates.selectAll()

    def values(self) -> tuple[int, str, str]:
        """Gates, operator, reason."""
        if self.gates.value() == _NOT_GIVEN:
            raise InputError("Give the number of gates that were set.")
        if deciding.needs_reason(self._advice, self.gates.value()):
            required(self.reason, "Give a reason, as this differs from the advice.")
        return self.gates.value(), operator_in(self.operator), self.reason.text()

    def _follow_gates(self) -> None:
        differs = deciding.needs_reason(self._advice, self.gates.value())
        self.reason.setPlaceholderText("needed: this differs from the advice" if differs else "optional")
        say(self.reminder, reminder_for(self.gates.value(), self._advice.gates_last_known), "caution")
