"""What to compare on: the open dam, several dams, or a table."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from damcbr.app.dam import Dam
from damcbr.app.studies import comparisons
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import choice, column, label, narrow, panel
from damcbr.gui.widgets.files import ANY, PROJECTS, READINGS, ask_to_open
from damcbr.present.text.formats import some_of

_OPEN_DAM, _OTHER_DAMS, _MORE_DAMS, _TABLE = "The open dam", "Several dams…", "Add more dams…", "A table…"
_DAMS = READINGS.replace("Readings (", "Projects and readings (*.damcbr ")


class DataChoice(QWidget):
    changed = Signal()
    kind_changed = Signal()  # between days, hours and a table

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._paths: list[Path] = []
        self.is_table = False
        self.source = narrow(choice("What to compare on", changed=self._choose))
        self.target, self.regression = narrow(choice("The column to predict")), QCheckBox("It is a number")
        self._for_tables = panel(column(label("Column to predict"), self.target, self.regression, spacing=3))
        self.with_open_dam, self._names = QCheckBox("And the open dam"), label(role="muted")
        self._for_dams = panel(column(self._names, self.with_open_dam, spacing=3))
        self.without_danger = QCheckBox("Without the danger level")
        self.hourly = QCheckBox("Hourly cases", toolTip="Score the inflow that the most similar hours foresee")
        self.hourly.toggled.connect(self.kind_changed)
        self.hourly.toggled.connect(self.without_danger.setDisabled)  # no release is scored
        boxes = self.hourly, self.without_danger
        self.setLayout(column(self.source, self._for_tables, self._for_dams, *boxes, spacing=4))
        self.target.currentTextChanged.connect(self.changed)
        for box in (self.regression, self.with_open_dam, *boxes):
            box.toggled.connect(self.changed)
        self._use([])

    @property
    def chosen(self) -> tuple[object, ...]:
        """Equal for the same choice, also after the open dam has had new readings."""
        paths = [source.path if isinstance(source, Dam) else source for source in self.sources()]
        return *paths, self.target_column, self.is_table and self.regression.isChecked(), self.is_hourly, self.settings

    @property
    def is_hourly(self) -> bool:
        return self.hourly.isChecked() and not self.is_table

    @property
    def settings(self) -> dict[str, str]:
        """For this comparison only."""
        return {"danger_level": ""} if self.without_danger.isChecked() and not self.is_table else {}

    @property
    def target_column(self) -> str | None:
        return self.target.currentText() if self.is_table else None

    def sources(self) -> list[Dam | Path]:
        dam = self._session.dam
        if self.is_table or (self._paths and not self.with_open_dam.isChecked()):
            return [*self._paths]
        return [dam, *(path for path in self._paths if path != dam.path.resolve())]

    def open_table(self, path: Path) -> None:
        self._session.jobs.run(
            self,
            lambda _: comparisons.table_columns(path),
            lambda columns: self._use([path], columns),
            label=f"Reading {path.name}",
        )

    def add_dams(self, paths: list[Path]) -> None:
        kept = [] if self.is_table else self._paths
        if not kept:
            self.with_open_dam.setChecked(not self._session.dam.simulated)
        self._use(list(dict.fromkeys([*kept, *(path.resolve() for path in paths)])))

    def _choose(self) -> None:
        chosen = self.source.currentData()
        self.source.setCurrentIndex(1 if self._paths else 0)  # it stays so if no file is chosen
        if chosen == _OPEN_DAM:
            self._use([])
        elif chosen == _TABLE:
            ask_to_open(self, "Choose a table", [READINGS, ANY], lambda paths: self.open_table(paths[0]))
        elif chosen is not None:
            ask_to_open(self, "Choose the dams", [_DAMS, PROJECTS, ANY], self.add_dams, many=True)

    def _use(self, paths: list[Path], columns: list[str] | None = None) -> None:
        """With `columns`, the one path is a table."""
        was_table, self._paths, self.is_table = self.is_table, paths, columns is not None
        has_dams = bool(paths) and not self.is_table
        self.source.clear()
        for text in (_OPEN_DAM, _MORE_DAMS if has_dams else _OTHER_DAMS, _TABLE):
            self.source.addItem(text, text)
        if paths:
            self.source.insertItem(1, paths[0].name if len(paths) == 1 else f"{len(paths)} dams")
            self.source.setCurrentIndex(1)
        self._names.setText(some_of([path.stem[:24] for path in paths], 8))
        self.target.clear()
        self.target.addItems(columns or [])
        self.target.setCurrentIndex(self.target.count() - 1)
        self._for_tables.setVisible(self.is_table)
        self._for_dams.setVisible(has_dams)
        self.hourly.setVisible(not self.is_table)
        self.without_danger.setVisible(not self.is_table)
        if self.is_table != was_table:
            self.kind_changed.emit()
        self.changed.emit()
