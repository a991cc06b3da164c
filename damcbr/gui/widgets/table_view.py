"""A table that sorts and exports."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView, QWidget

from damcbr.app.output.exports import save_table
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, column, label, row
from damcbr.gui.widgets.files import CSV, ask_to_save
from damcbr.present.text.language import _
from damcbr.present.text.tables import Table

_ROWS_MEASURED = 20
_WIDEST_COLUMN = 330
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.TextAlignmentRole.value
_LEFT, _RIGHT = (
    (side | Qt.AlignmentFlag.AlignVCenter).value for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_Index = QModelIndex | QPersistentModelIndex


def _folded(title: str) -> str:
    """The title in two lines that are as even as its spaces allow."""
    spaces = [place for place, letter in enumerate(title) if letter == " "]
    fold = min(spaces, key=lambda place: abs(2 * place - len(title)), default=None)
    return title if fold is None else f"{title[:fold]}\n{title[fold + 1 :]}"


class _Model(QAbstractTableModel):
    """Formats a row when it is first shown, so a century costs no more than a week."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folds_titles = False
        self.show(Table.of({}))

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self.names = table, list(table.values.columns)
        self.titles = list(map(_folded, self.names)) if self.folds_titles else self.names
        self._columns = [table.values[name].array for name in self.names]
        self._sides = [_RIGHT if name in table.formats else _LEFT for name in self.names]
        self._count = len(table.values)
        self._texts: dict[int, list[str]] = {}
        self.endResetModel()

    def texts(self, place: int) -> list[str]:
        if place not in self._texts:
            cells = zip(self.names, self._columns, strict=True)
            self._texts[place] = [self.table.text(name, values[place]) for name, values in cells]
        return self._texts[place]

    def rowCount(self, parent: _Index | None = None) -> int:
        return self._count

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.names)

    def data(self, index: _Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.texts(index.row())[index.column()]
        return self._sides[index.column()] if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.names):
            return None
        return self.titles[section] if role == _DISPLAY else self._sides[section] if role == _ALIGNMENT else None


class TableView(QFrame):
    selection_changed = Signal()
    activated = Signal()

    def __init__(
        self, session: Session, title: str, *tools: QWidget, empty_text: str = "", heading: QWidget | None = None
    ) -> None:
        super().__init__()
        self._session, self._title, self._empty_text = session, title, empty_text
        self._model, self._unsorted = _Model(self), Table.of({})
        self.grid = grid = QTableView(showGrid=False, wordWrap=False, tabKeyNavigation=False, accessibleName=title)
        grid.setModel(self._model)
        grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        grid.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        grid.verticalHeader().hide()
        grid.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        grid.verticalHeader().setDefaultSectionSize(grid.fontMetrics().height() + 7)
        header = grid.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        grid.selectionModel().selectionChanged.connect(self.selection_changed)
        grid.activated.connect(self.activated)
        self.heading, self._empty = label(title, "heading", wrap=False), label(empty_text, "muted")
        hint = _("Export {table} as CSV").format(table=title.lower())
        self.export_button = button(_("Export…"), self._ask_to_export, "quiet", hint)
        top = row(heading or self.heading, STRETCH, *tools, self.export_button, spacing=6)
        self.setLayout(column(top, self._empty, (grid, 1), spacing=2))
        self.setContentsMargins(8, 5, 6, 4)

    @property
    def table(self) -> Table:
        """In the order shown."""
        return self._model.table

    def selected(self) -> Any:
        """The selected row's values, whose `name` is its label; or None."""
        places = self.grid.selectionModel().selection().indexes()
        return self.table.values.iloc[places[0].row()] if places else None

    def show_table(self, table: Table | None, *, awaited: bool = False) -> None:
        """Keeps the sorting and widths while the columns stay the same."""
        self._unsorted = table or Table.of({})
        header, names = self.grid.horizontalHeader(), list(self._unsorted.values.columns)
        fresh = names != self._model.names or not self._model.rowCount()
        if names != self._model.names:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._sort()
        self._empty.setVisible(bool(self._empty_text) and self._unsorted.values.empty and not awaited)
        self.export_button.setEnabled(not self._unsorted.values.empty)
        if fresh:
            self._fit_columns()

    def fold_titles(self) -> None:
        """Give each title two lines from now on, for a table that would otherwise be wider than a small screen."""
        self._model.folds_titles = True

    def fit_height(self, count: int = 0) -> None:
        """To so many rows, or else those that it now has, for a short table."""
        header, rows = self.grid.horizontalHeader(), self.grid.verticalHeader()
        height = rows.defaultSectionSize()
        self.grid.setFixedHeight((header.sizeHint().height() or height + 4) + (count * height or rows.length()) + 2)
        self.setMaximumHeight(self.minimumSizeHint().height())

    def _sort(self) -> None:
        header, table = self.grid.horizontalHeader(), self._unsorted
        if 0 <= (section := header.sortIndicatorSection()) < table.values.shape[1]:
            table = table.sorted_by(section, header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder)
        self._model.show(table)
        self.selection_changed.emit()

    def _fit_columns(self) -> None:
        count, names, width = self._model.rowCount(), self._model.names, self.grid.fontMetrics().horizontalAdvance
        sample = [self._model.texts(place) for place in range(0, count, count // _ROWS_MEASURED + 1)]
        self.grid.horizontalHeader().setStretchLastSection(bool(names) and names[-1] not in self.table.formats)
        for section, texts in enumerate(zip(self._model.titles, *sample, strict=True)):
            widest = max(map(width, "\n".join(texts).split("\n")))
            self.grid.setColumnWidth(section, min(widest + 24, _WIDEST_COLUMN))

    def _ask_to_export(self) -> None:
        table, source = self.table, self._session.dam.path

        def export(path: Path) -> None:
            self._session.save(lambda: save_table(table.for_export(), path, source), path)

        ask_to_save(self, _("Export the table"), self._title, [CSV], export)
