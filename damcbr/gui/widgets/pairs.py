"""Two columns to type into, with always an empty row at the end."""

from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from damcbr.errors import InputError

_Hint = QAbstractItemDelegate.EndEditHint


class Pairs(QTableWidget):
    def __init__(self, titles: tuple[str, str], rows: list[tuple[str, str]]) -> None:
        super().__init__(len(rows) + 1, 2)
        self._titles = titles
        self.setAccessibleName(", ".join(titles))
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.AllEditTriggers)
        self.setHorizontalHeaderLabels(list(titles))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        for place, texts in enumerate(rows):
            for side, text in enumerate(texts):
                self.setItem(place, side, QTableWidgetItem(text))
        self.cellChanged.connect(self._keep_an_empty_row)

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
                raise InputError(
                    f'"{"".join(texts)}" has no "{self._titles[texts.index("")]}". Fill in both, or clear both.'
                )
        return self._filled()

    def _filled(self) -> list[list[str]]:
        items = ([self.item(place, side) for side in (0, 1)] for place in range(self.rowCount()))
        rows = ([item.text().strip() if item else "" for item in pair] for pair in items)
        return [texts for texts in rows if any(texts)]
