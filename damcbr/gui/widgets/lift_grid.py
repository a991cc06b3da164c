"""Each gate's lift, as it is and as it is to be set."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from damcbr.gui.widgets.basics import label
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _, own_digits
from damcbr.quantities import GATE_OPENING

_GATES_ACROSS = 8  # more go on further rows


class LiftGrid(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName=_("Each gate's lift"))
        self.rows: list[list[str]] = []
        self._grid = QGridLayout(self, horizontalSpacing=14, verticalSpacing=1)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(_GATES_ACROSS + 1, 1)

    def show_lifts(self, lifts: Mapping[str, Sequence[float]], units: Units) -> None:
        """Rows of lifts in m, by their titles. The last row stands out."""
        while item := self._grid.takeAt(0):
            if cell := item.widget():
                cell.hide()
                cell.deleteLater()
        count, size, self.rows = max(map(len, lifts.values()), default=0), units.size(GATE_OPENING), []
        for first in range(0, count, _GATES_ACROSS):
            gates = range(first, min(first + _GATES_ACROSS, count))
            self._add([_("Gate"), *(str(gate + 1) for gate in gates)], "muted")
            for place, (title, values) in enumerate(lifts.items(), 1):
                texts = [own_digits(f"{lift / size:.2f}") for lift in values[first : gates.stop]]
                self._add([units.title(GATE_OPENING, title), *texts], "heading" if place == len(lifts) else "")
        self.setAccessibleDescription("; ".join(", ".join(texts) for texts in self.rows))
        self.setVisible(bool(self.rows))

    def _add(self, texts: list[str], role: str) -> None:
        for column, text in enumerate(texts):
            side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
            self._grid.addWidget(label(text, role, wrap=False), len(self.rows), column, side)
        self.rows.append(texts)
