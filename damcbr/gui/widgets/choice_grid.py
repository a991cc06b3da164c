"""Each release that could be made, with the similar days that point to it and its chance of danger."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from damcbr.dam.advice.advice import Advice
from damcbr.gui.widgets.basics import label
from damcbr.present.shift.advice_tables import choice_table, has_choices, is_advised, is_open_now
from damcbr.present.shift.answer import is_in_flow
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _

_MOST_ROWS, _MOST_FLOWS = 7, 3


class ChoiceGrid(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName=_("Choices"))
        self.rows: list[list[str]] = []
        self._grid = QGridLayout(self, horizontalSpacing=14, verticalSpacing=3)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._cells: dict[tuple[int, int], QLabel] = {}

    def show_advice(self, advice: Advice | None, units: Units) -> None:
        self.rows, advised = [], None
        if advice and has_choices(advice, units):
            header, *body = choice_table(advice, units).rows()
            places = _worth_showing(advice)
            self.rows = [header, *(body[place] for place in places)]
            advised = next((row for row, at in enumerate(places, 1) if is_advised(advice, advice.choices[at])), None)
        for cell in self._cells.values():
            cell.hide()
        for row, texts in enumerate(self.rows):
            for column, text in enumerate(texts):
                cell = self._cell(row, column)
                font = cell.font()
                font.setBold(row == advised)
                cell.setFont(font)
                cell.setText(text)
                cell.show()
        self.setAccessibleDescription("; ".join(", ".join(texts) for texts in self.rows))
        self.setVisible(bool(self.rows))

    def _cell(self, row: int, column: int) -> QLabel:
        if (row, column) not in self._cells:
            self._cells[row, column] = cell = label(role="choice" if row else "muted", wrap=not row)
            cell.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
            self._grid.addWidget(cell, row, column)
        return self._cells[row, column]


def _worth_showing(advice: Advice) -> list[int]:
    """The places of the advice, of what is open, and of the choices nearest to the advice."""
    choices = advice.choices
    advised = next((at for at, choice in enumerate(choices) if is_advised(advice, choice)), 0)
    places = [at for at, choice in enumerate(choices) if choice.outflow is not None or not is_in_flow(advice)]
    by_worth = sorted(places, key=lambda at: (not is_open_now(advice, choices[at]), abs(at - advised)))
    return sorted(by_worth[: _MOST_FLOWS if is_in_flow(advice) else _MOST_ROWS])
