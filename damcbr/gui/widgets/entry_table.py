"""A few columns to type into, with always an empty row at the end."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from damcbr.errors import InputError
from damcbr.present.text.language import _

_Hint = QAbstractItemDelegate.EndEditHint


class _Pasting(QStyledItemDelegate):
    """A cell is always being edited, so it is its editor that gets the keys."""

    def __init__(self, parent: QWidget, paste: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._paste = paste

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_key and event.matches(QKeySequence.StandardKey.Paste):  # type: ignore[attr-defined]
            text = QApplication.clipboard().text()
            if "\n" in text.strip():
                self._paste(text)
                return True
        return super().eventFilter(editor, event)


class EntryTable(QTableWidget):
    def __init__(
        self, titles: Sequence[str], rows: Sequence[Sequence[str]], paste: Callable[[str], None] | None = None
    ) -> None:
        """`paste` gets pasted text of several lines."""
        super().__init__(1, len(titles))
        self._titles = titles
        self.setAccessibleName(", ".join(titles))
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.AllEditTriggers)
        self.setHorizontalHeaderLabels(list(titles))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setVisible(paste is not None)  # a long table's refusals name its rows
        if paste:
            self.setItemDelegate(_Pasting(self, paste))
        self.fill(rows)
        self.cellChanged.connect(self._keep_an_empty_row)

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(0)
        self.setRowCount(len(rows) + 1)
        for place, texts in enumerate(rows):
            for side, text in enumerate(texts):
                self.setItem(place, side, QTableWidgetItem(text))

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """Tab leaves the table from its empty row, and Shift+Tab from its first cell."""
        forwards = hint == _Hint.EditNextItem and self.currentRow() == self.rowCount() - 1
        backwards = hint == _Hint.EditPreviousItem and self.currentRow() == self.currentColumn() == 0
        super().closeEditor(editor, _Hint.NoHint if forwards or backwards else hint)
        if forwards or backwards:
            self.focusNextPrevChild(forwards)

    def _keep_an_empty_row(self, place: int, side: int) -> None:
        if (item := self.item(place, side)) and item.text().strip():
            self.setRowCount(max(self.rowCount(), place + 2))

    def text(self) -> str:
        return repr(self._filled())

    def rows(self) -> list[list[str]]:
        for texts in self._filled():
            if not all(texts):
                given, missing = " ".join(texts).strip(), self._titles[texts.index("")]
                raise InputError(
                    _('"{given}" has no "{missing}". Fill in the row, or clear it.').format(
                        given=given, missing=missing
                    )
                )
        return self._filled()

    def cells(self) -> list[list[str]]:
        """The texts of every row, filled or not."""
        items = ([self.item(place, side) for side in range(self.columnCount())] for place in range(self.rowCount()))
        return [[item.text().strip() if item else "" for item in cells] for cells in items]

    def _filled(self) -> list[list[str]]:
        return [texts for texts in self.cells() if any(texts)]
