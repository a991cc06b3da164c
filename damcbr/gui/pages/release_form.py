"""Your own release on each day of a past flood, beside the real one. A day that is not typed over keeps its hours."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from damcbr.dam.studies.plans import ReleaseKind, usable_kinds
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import PlanCourse
from damcbr.errors import InputError
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.widgets.basics import STRETCH, button, column, panel, row
from damcbr.gui.widgets.kind_choice import KindChoice
from damcbr.gui.widgets.numbers import number, number_text
from damcbr.present.text.formats import day_text
from damcbr.present.text.language import N_, _

_TITLES = (N_("Day"), N_("Real"), N_("Yours"))
_YOURS = 2


class ReleaseForm(QWidget):
    edited = Signal()

    def __init__(self, flows: EditFlows) -> None:
        super().__init__()
        self._flood: PastFlood | None = None
        self._advice: PlanCourse | None = None
        self._real: np.ndarray = np.empty(0)  # for each step
        self._base = self._real  # for each step: the real release, or the advice's once that is copied
        self.kind = KindChoice()
        self.kind.activated.connect(self._restart)
        self.table = table = QTableWidget(0, len(_TITLES))
        table.setAccessibleName(_("Your own release on each day"))
        table.setHorizontalHeaderLabels(list(map(_, _TITLES)))
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 4)
        table.setTabKeyNavigation(False)
        table.setEditTriggers(table.editTriggers() | table.EditTrigger.SelectedClicked)
        table.cellChanged.connect(self.edited)
        self.reset = button(_("Reset"), self._restart, "quiet", _("Go back to the real release"))
        self.copy_advice = button(
            _("Copy the advice"), self._copy_advice, "quiet", _("Start from what the advice released")
        )
        self.enter_physics = button(_("Enter the physics…"), lambda: flows.edit_settings("pool_area"))
        self._top = panel(row(self.kind, STRETCH, self.copy_advice, self.reset))
        self.setLayout(column(self._top, (table, 1), self.enter_physics, spacing=4))
        self.show_flood(None)

    def show_flood(
        self, flood: PastFlood | None, advice: PlanCourse | None = None, lacks_physics: bool = False
    ) -> None:
        """What was typed stays while the days and the real release are the same."""
        typed, base, before = self._texts(), self._base, self._shown()
        self._flood, self._advice = flood, advice
        real = {kind: getattr(flood.happened, kind) for kind in usable_kinds(flood.physics)} if flood else {}
        known = [kind for kind, amounts in real.items() if np.isfinite(amounts).all()]
        # Gates that were all open throughout say nothing of the release, so what did change comes first.
        self.kind.offer(sorted(known, key=lambda kind: len(set(real[kind])) == 1))
        self._top.setEnabled(flood is not None)
        self.enter_physics.setVisible(lacks_physics)
        self._fill()
        if self._shown() == before:
            self._base = base
            self._type(typed)

    def plan(self) -> dict[ReleaseKind, pd.Series] | None:
        """None until a day has been changed. A day that has not keeps its own steps, and not its rounded text."""
        flood, texts, values = self._flood, self._texts(), self._base.copy()
        if flood is None or self.kind.kind is None:
            return None
        days = zip(np.unique(flood.step_days), texts, self._by_day(self._base), strict=True)
        for day, text, untouched in days:
            if text != untouched:
                if (value := number(text, name := day_text(flood.dates[day]))) is None:
                    raise InputError(
                        _("Your release on {day} is blank. Give a number, or 0 for none.").format(day=name)
                    )
                values[flood.step_days == day] = value
        return None if np.array_equal(values, self._real) else {self.kind.kind: pd.Series(values, flood.times[1:])}

    def _by_day(self, steps: np.ndarray) -> list[str]:
        if self._flood is None or not len(steps):
            return []
        return [
            number_text(round(mean, 1)) for mean in self._flood.mean_by_day(steps)[np.unique(self._flood.step_days)]
        ]

    def _shown(self) -> tuple[object, ...]:
        return self._flood and self._flood.start, self.kind.kind, len(self._real), *self._by_day(self._real)

    def _texts(self) -> list[str]:
        places = range(self.table.rowCount())
        return [item.text() if (item := self.table.item(place, _YOURS)) else "" for place in places]

    def _type(self, texts: list[str]) -> None:
        with QSignalBlocker(self.table):
            for place, text in enumerate(texts):
                if item := self.table.item(place, _YOURS):
                    item.setText(text)

    def _advised(self) -> np.ndarray:
        """In the kind that is chosen; NaN if the advice has no such amounts."""
        return getattr(self._advice, self.kind.kind) if self._advice and self.kind.kind else np.array([np.nan])

    def _copy_advice(self) -> None:
        self._base = self._advised()
        self._type(self._by_day(self._base))
        self.edited.emit()

    def _restart(self) -> None:
        self._fill()
        self.edited.emit()

    def _fill(self) -> None:
        flood, kind = self._flood, self.kind.kind
        self._base = self._real = getattr(flood.happened, kind) if flood and kind else np.empty(0)
        texts = self._by_day(self._real)
        self.copy_advice.setEnabled(bool(np.isfinite(self._advised()).all()))
        with QSignalBlocker(self.table):
            self.table.setRowCount(0)
            self.table.setRowCount(len(texts))
            days = [flood.dates[day] for day in np.unique(flood.step_days)] if flood and texts else []
            for place, (day, real) in enumerate(zip(days, texts, strict=True)):
                for side, text in enumerate((day_text(day), real, real)):
                    self.table.setItem(place, side, item := QTableWidgetItem(text))
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                    if side != _YOURS:
                        item.setFlags(Qt.ItemFlag.NoItemFlags)
