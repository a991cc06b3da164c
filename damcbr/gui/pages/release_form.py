"""Your own release on each day of a past flood, beside the real one."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from damcbr.dam.scenarios.plans import ReleaseKind, usable_kinds
from damcbr.dam.scenarios.replay import PastFlood
from damcbr.errors import InputError
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.widgets.basics import STRETCH, button, column, label, panel, row
from damcbr.gui.widgets.kind_choice import KindChoice
from damcbr.gui.widgets.numbers import number
from damcbr.present.formats import day_text

_TITLES = ("24 hours up to", "Real", "Yours")
_YOURS = 2


class ReleaseForm(QWidget):
    edited = Signal()

    def __init__(self, flows: EditFlows) -> None:
        super().__init__()
        self._flood: PastFlood | None = None
        self._real: np.ndarray = np.empty(0)
        self.kind = KindChoice()
        self.kind.activated.connect(self._restart)
        self.table = table = QTableWidget(0, len(_TITLES))
        table.setAccessibleName("Your own release on each day")
        table.setHorizontalHeaderLabels(list(_TITLES))
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 7)
        table.setTabKeyNavigation(False)
        table.setEditTriggers(table.editTriggers() | table.EditTrigger.SelectedClicked)
        table.cellChanged.connect(self.edited)
        self.reset = button("Reset", self._restart, "quiet", "Go back to the real release")
        self.enter_physics = button("Enter the physics…", lambda: flows.edit_settings("pool_area"))
        self._top = panel(row(label("Your own release, in", "heading", wrap=False), self.kind, STRETCH, self.reset))
        self.setLayout(column(self._top, (table, 1), self.enter_physics, spacing=4))
        self.show_flood(None)

    def show_flood(self, flood: PastFlood | None, lacks_physics: bool = False) -> None:
        self._flood = flood
        kinds = usable_kinds(flood.physics) if flood else []
        self.kind.offer([kind for kind in kinds if flood and np.isfinite(getattr(flood.happened, kind)).all()])
        self._top.setEnabled(flood is not None)
        self.enter_physics.setVisible(lacks_physics)
        self._fill()

    def plan(self) -> tuple[ReleaseKind, list[float]] | None:
        """None until a day has been changed. A day that has not is the real one, and not its rounded text."""
        texts = [item.text() if (item := self.table.item(place, _YOURS)) else "" for place in range(len(self._real))]
        if self.kind.kind is None or texts == list(map(_text, self._real)):
            return None
        values = []
        for place, (text, real) in enumerate(zip(texts, self._real, strict=True), 1):
            if (value := real if text == _text(real) else number(text, f"Day {place}")) is None:
                raise InputError(f"Day {place} of your release is blank. Give a number, or 0 for none.")
            values.append(value)
        return self.kind.kind, values

    def _restart(self) -> None:
        self._fill()
        self.edited.emit()

    def _fill(self) -> None:
        flood, kind = self._flood, self.kind.kind
        self._real = getattr(flood.happened, kind) if flood and kind else np.empty(0)
        with QSignalBlocker(self.table):
            self.table.setRowCount(0)
            self.table.setRowCount(len(self._real))
            days = pd.date_range(flood.start, flood.end)[1:] if flood else ()
            for place, (day, real) in enumerate(zip(days, self._real, strict=True)):
                for side, text in enumerate((day_text(day), _text(real), _text(real))):
                    self.table.setItem(place, side, item := QTableWidgetItem(text))
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                    if side != _YOURS:
                        item.setFlags(Qt.ItemFlag.NoItemFlags)


def _text(value: float) -> str:
    return f"{round(value, 1):g}"
