"""What to compare."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QSpinBox, QWidget

from damcbr.app import comparisons
from damcbr.cbr import INDEX_NAMES
from damcbr.dam.advice.models import MODEL_NAMES
from damcbr.evaluation import PROTOCOLS
from damcbr.evaluation.study import Study
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, choice, column, label, narrow, panel, scrolling
from damcbr.gui.widgets.files import ANY, READINGS, ask_to_open

_OPEN_DAM, _OTHER_TABLE = "The open dam", "A table…"


class _Ticks(QGridLayout):
    def __init__(self, names: Iterable[str], changed: Callable[[], None]) -> None:
        super().__init__(verticalSpacing=3)
        self.boxes = {name: QCheckBox(name, checked=True) for name in names}
        for place, box in enumerate(self.boxes.values()):
            self.addWidget(box, place // 2, place % 2)
            box.clicked.connect(changed)

    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked() and box.isEnabled())

    def tick(self, names: tuple[str, ...], allowed: tuple[str, ...] | None = None) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in names)
            box.setEnabled(allowed is None or name in allowed)


class CompareForm(QWidget):
    def __init__(self, session: Session, compare: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self.table_path: Path | None = None
        self.source = narrow(choice("What to compare on", [_OPEN_DAM, _OTHER_TABLE], self._choose_source))
        self.target, self.regression = narrow(choice("The column to predict")), QCheckBox("It is a number")
        self._for_tables = panel(column(label("Column to predict"), self.target, self.regression, spacing=3))
        self.models, self.indexes, self.protocols = (
            _Ticks(names, self._offer) for names in (MODEL_NAMES, INDEX_NAMES, PROTOCOLS)
        )
        usual, numbers = Study(), QFormLayout(verticalSpacing=4)
        self.k = QSpinBox(maximum=500, specialValueText="model's own")
        self.folds = QSpinBox(minimum=2, maximum=100, value=usual.folds)
        self.train_share = QSpinBox(minimum=5, maximum=95, value=round(usual.train_share * 100), suffix="%")
        self.seed = QSpinBox(maximum=10**6, value=usual.seed)
        for name, box in (
            ("Precedents, k", self.k),
            ("Folds", self.folds),
            ("Training share", self.train_share),
            ("Seed", self.seed),
        ):
            numbers.addRow(name, box)
            box.setAccessibleName(name)
        self.curves = QCheckBox("Vary k, split and size (slower)", checked=True)
        self.run = button("Compare", compare, "primary")
        parts = column(
            label("Data", "heading"),
            self.source,
            self._for_tables,
            label("Models", "heading"),
            self.models,
            label("Indexes", "heading"),
            self.indexes,
            label("Protocols", "heading"),
            self.protocols,
            numbers,
            self.curves,
            STRETCH,
        )
        self.setLayout(column((scrolling(parts, "What to compare"), 1), self.run))
        self.setFixedWidth(240)
        self._use(None, [])

    def study(self) -> Study:
        return Study(
            self.models.ticked(),
            self.indexes.ticked(),
            self.protocols.ticked(),
            self.k.value() or None,
            self.folds.value(),
            self.train_share.value() / 100,
            self.seed.value(),
            self.curves.isChecked(),
        )

    def open_table(self, path: Path) -> None:
        self._session.jobs.run(
            self,
            lambda _: comparisons.table_columns(path),
            lambda columns: self._use(path, columns),
            label=f"Reading {path.name}",
        )

    def _choose_source(self) -> None:
        if self.source.currentIndex() == 0:
            self._use(None, [])
        elif self.source.currentIndex() == self.source.count() - 1:
            self.source.setCurrentIndex(self.source.count() - 2)
            ask_to_open(self, "Choose a table", [READINGS, ANY], lambda paths: self.open_table(paths[0]))

    def _use(self, path: Path | None, columns: list[str]) -> None:
        self.table_path = path
        self.source.clear()
        self.source.addItems([_OPEN_DAM, *([path.name] if path else []), _OTHER_TABLE])
        self.source.setCurrentIndex(1 if path else 0)
        self.target.clear()
        self.target.addItems(columns)
        self.target.setCurrentIndex(len(columns) - 1)
        self._for_tables.setVisible(path is not None)
        usual = comparisons.usual_for_a_table() if path else comparisons.USUAL_FOR_A_DAM
        self.models.tick(usual.models)
        self.indexes.tick(usual.indexes, usual.indexes)
        self.protocols.tick(usual.protocols)
        self._offer()

    def _offer(self) -> None:
        self.run.setEnabled(all(ticks.ticked() for ticks in (self.models, self.indexes, self.protocols)))
