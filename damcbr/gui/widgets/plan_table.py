"""A column of releases to type or paste into, beside the time of each."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

_Hint = QAbstractItemDelegate.EndEditHint


class PlanTable(QTableWidget):
    """Only the last column is typed in. Enter goes down a row, and Tab leaves the table."""

    def __init__(self, name: str, titles: Sequence[str]) -> None:
        super().__init__(0, len(titles))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(titles))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setResizeContentsPrecision(0)  # by the rows in view
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.editTriggers() | self.EditTrigger.SelectedClicked)

    def texts(self) -> list[str]:
        """Those of the last column."""
        return [self._typed(place).text().strip() for place in range(self.rowCount())]

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """The row that is being typed in stays so."""
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for place, texts in enumerate(rows):
                for side, text in enumerate(texts):
                    (self.item(place, side) or self._added(place, side)).setText(text)

    def write(self, first: int, texts: Sequence[str]) -> None:
        """Into the last column from this row down, with no signal."""
        with QSignalBlocker(self):
            for place, text in zip(range(first, self.rowCount()), texts, strict=False):
                self._typed(place).setText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._write_at_cursor(QApplication.clipboard().text().rstrip().splitlines())
        elif event.matches(QKeySequence.StandardKey.Delete):
            self._write_at_cursor([""])
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        super().closeEditor(editor, hint)
        if hint == _Hint.SubmitModelCache:
            self.setCurrentCell(min(self.currentRow() + 1, self.rowCount() - 1), self.columnCount() - 1)

    def _write_at_cursor(self, texts: Sequence[str]) -> None:
        self.write(place := max(self.currentRow(), 0), texts)
        self.cellChanged.emit(place, self.columnCount() - 1)

    def _typed(self, place: int) -> QTableWidgetItem:
        item = self.item(place, self.columnCount() - 1)
        assert item
        return item

    def _added(self, place: int, side: int) -> QTableWidgetItem:
        self.setItem(place, side, item := QTableWidgetItem())
        item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if side < self.columnCount() - 1:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        return item
