"""The lifts, the gates, the opening and the outflow of a release, to type."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from damcbr.app.dam import Dam
from damcbr.app.shift.move_checks import takes_lifts
from damcbr.dam.operations.lifts import with_lifts
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.gui.widgets.basics import field
from damcbr.gui.widgets.numbers import lifts_in, number_in, number_text, numbers_text, whole_in
from damcbr.present.text.language import _
from damcbr.quantities import GATE_OPENING


class AmountFields(QObject):
    """Not spin boxes, which would swallow a key that they dislike and record another number."""

    changed = Signal()

    def __init__(self, parent: QWidget, form: QFormLayout, dam: Dam) -> None:
        super().__init__(parent)
        self._form, self._dam, self._unit_size = form, dam, dam.units.size(GATE_OPENING)
        self.lifts = field(dam.units.title(GATE_OPENING, _("Lifts")), _("gate 1 first, such as 2 2 0 1.5"))
        self.gates = field(_("Gates open"), _("how many in all"))
        self.opening = field(dam.units.title(GATE_OPENING, _("Opening")), _("optional: summed over the gates"))
        self.outflow = field(_("Outflow (m³/s)"), _("in all") if dam.by_flow else _("optional"))
        self.edits = self.lifts, self.gates, self.opening, self.outflow
        for edit in self.edits:
            form.addRow(edit.accessibleName(), edit)
            edit.textChanged.connect(self.changed)
        self.lifts.textEdited.connect(self._follow_lifts)

    @property
    def first(self) -> QLineEdit:
        if self.lifts.text() or self._dam.settings.gate_width:
            return self.lifts
        return self.outflow if self._dam.by_flow or self.outflow.text() else self.gates

    def set(self, release: StatedRelease) -> None:
        """A dam with no gates is asked for its outflow alone."""
        self.lifts.setText(numbers_text(lift / self._unit_size for lift in release.openings or ()))
        self.gates.setText(number_text(release.gates))
        self.opening.setText(number_text(release.opening and release.opening / self._unit_size))
        self.outflow.setText(number_text(release.outflow))
        self._form.setRowVisible(self.lifts, takes_lifts(self._dam) or bool(release.openings))
        for edit in (self.gates, self.opening):
            self._form.setRowVisible(edit, not self._dam.by_flow or bool(edit.text()))

    def show_expected(self, outflow: float | None) -> None:
        if not self._dam.by_flow:
            hint = _("optional") if outflow is None else _("optional: about {flow} is expected")
            self.outflow.setPlaceholderText(hint.format(flow=self._dam.units.flow(outflow or 0)))

    def amounts(self) -> StatedRelease:
        """The release as it is typed, in m and m³/s."""
        opening = number_in(self.opening)
        release = StatedRelease(
            gates=whole_in(self.gates), opening=opening and opening * self._unit_size, outflow=number_in(self.outflow)
        )
        lifts = [lift * self._unit_size for lift in lifts_in(self.lifts)]
        return with_lifts(self._dam.settings, release, lifts) if lifts else release

    def _follow_lifts(self) -> None:
        """Show what the lifts come to. An outflow that was only offered belonged to other lifts."""
        try:
            shown = StatedRelease(openings=lifts_in(self.lifts) or None)
        except InputError:  # still being typed
            shown = StatedRelease()
        self.gates.setText(number_text(shown.gates))
        self.opening.setText(number_text(shown.opening))
        if not self.outflow.isModified():
            self.outflow.clear()
