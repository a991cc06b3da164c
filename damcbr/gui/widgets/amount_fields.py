"""The gates, the opening and the outflow of a release, to type."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from damcbr.app.dam import Dam
from damcbr.dam.operations.amounts import Amounts
from damcbr.gui.widgets.basics import field
from damcbr.gui.widgets.numbers import number_in, number_text, whole_in
from damcbr.present.text.language import _


class AmountFields(QObject):
    """Not spin boxes, which would swallow a key that they dislike and record another number."""

    changed = Signal()

    def __init__(self, parent: QWidget, form: QFormLayout, dam: Dam) -> None:
        super().__init__(parent)
        self._form, self._dam = form, dam
        self.gates = field(_("Gates open"), _("how many in all"))
        self.opening = field(_("Opening (m)"), _("optional: summed over the gates"))
        self.outflow = field(_("Outflow (m³/s)"), _("in all") if dam.by_flow else _("optional"))
        for edit in (self.gates, self.opening, self.outflow):
            form.addRow(edit.accessibleName(), edit)
            edit.textChanged.connect(self.changed)

    @property
    def first(self) -> QLineEdit:
        return self.outflow if self._dam.by_flow else self.gates

    def set(self, release: Amounts) -> None:
        """A dam with no gates is asked for its outflow alone."""
        for edit, value in ((self.gates, release.gates), (self.opening, release.opening)):
            edit.setText(number_text(value))
            self._form.setRowVisible(edit, value is not None or not self._dam.by_flow)
        self.outflow.setText(number_text(release.outflow))

    def show_expected(self, outflow: float | None) -> None:
        if not self._dam.by_flow:
            hint = _("optional") if outflow is None else _("optional: about {flow} is expected")
            self.outflow.setPlaceholderText(hint.format(flow=self._dam.units.flow(outflow or 0)))

    def amounts(self) -> Amounts:
        return Amounts(gates=whole_in(self.gates), opening=number_in(self.opening), outflow=number_in(self.outflow))
