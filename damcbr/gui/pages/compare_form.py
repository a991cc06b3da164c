"""What to compare."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QSpinBox, QWidget

from damcbr.app.studies import comparisons
from damcbr.cbr import INDEX_NAMES
from damcbr.dam.precedents.models import MODEL_NAMES
from damcbr.errors import NEEDS_SKLEARN
from damcbr.evaluation import PEERS, PROTOCOLS, Sweep
from damcbr.evaluation.peers import peers_installed
from damcbr.evaluation.study import Study, experiment_of, sweeps_of
from damcbr.gui.pages.compare_data import DataChoice
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, choice, column, label, narrow, panel, scrolling

_FIRST_COLUMN = 122
_EXPERIMENTS = {None: "Your own", "hashing": "The hashing paper's", "dhs": "The D-HS paper's"}
_USUAL_SWEEPS = (Sweep.PARTITION, Sweep.K, Sweep.SIZE)
_SWEEPS_OF_A_TABLE = (*_USUAL_SWEEPS, Sweep.INTERVALS)
_SWEEPS_OF_HOURS = (*_SWEEPS_OF_A_TABLE, Sweep.BUCKET_LIMITS)


class _Ticks(QGridLayout):
    def __init__(self, names: Iterable[str], changed: Callable[[], None]) -> None:
        super().__init__(verticalSpacing=3)
        self.boxes = {name: QCheckBox(str(name)) for name in names}
        self._own: dict[str, bool] = {}  # as the user left each box
        for place, box in enumerate(self.boxes.values()):
            self.addWidget(box, place // 2, place % 2)
            box.clicked.connect(self._remember)
            box.clicked.connect(changed)
        self.setColumnMinimumWidth(0, _FIRST_COLUMN)
        self.setColumnStretch(1, 1)

    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked() and box.isEnabled())

    def tick(self, usual: tuple[str, ...], allowed: tuple[str, ...] | None = None) -> None:
        """The user's own ticks come before the usual ones."""
        for name, box in self.boxes.items():
            box.setEnabled(is_allowed := allowed is None or name in allowed)
            box.setChecked(is_allowed and self._own.get(name, name in usual))

    def fix(self, names: Iterable[str]) -> None:
        """Tick just these, and let none be changed until the next `tick`."""
        for name, box in self.boxes.items():
            box.setEnabled(False)
            box.setChecked(name in names)

    def _remember(self) -> None:
        self._own |= {name: box.isChecked() for name, box in self.boxes.items() if box.isEnabled()}


class CompareForm(QWidget):
    def __init__(self, session: Session, compare: Callable[[], None]) -> None:
        super().__init__()
        self.data = DataChoice(session)
        self.data.kind_changed.connect(self._offer_experiments)
        self.experiment = narrow(choice("Whose experiment", changed=self._tick_the_usual))
        self.models, self.peers, self.indexes, self.protocols, self.sweeps = (
            _Ticks(names, self._offer) for names in (MODEL_NAMES, PEERS, INDEX_NAMES, PROTOCOLS, Sweep)
        )
        self.peers.tick((), PEERS if peers_installed() else ())
        no_peers = label(f"The peers need {NEEDS_SKLEARN}", "muted")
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
        self.curves, sweeps = QCheckBox("Vary these (slower)", checked=True), panel(self.sweeps)
        self.curves.toggled.connect(sweeps.setEnabled)
        self.run = button("Compare", compare, "primary")
        parts = column(
            label("Data", "heading"),
            self.data,
            label("Experiment", "heading"),
            self.experiment,
            label("Models and peers", "heading"),
            self.models,
            self.peers,
            *([] if peers_installed() else [no_peers]),
            label("Indexes", "heading"),
            self.indexes,
            label("Protocols", "heading"),
            self.protocols,
            self.curves,
            sweeps,
            numbers,
            STRETCH,
            spacing=5,
        )
        self.setLayout(column((scrolling(parts, "What to compare"), 1), self.run))
        self.setFixedWidth(250)
        self._offer_experiments()

    def study(self) -> Study:
        return Study(
            self.models.ticked(),
            self.indexes.ticked(),
            self.protocols.ticked(),
            self.k.value() or None,
            self.folds.value(),
            self.train_share.value() / 100,
            self.seed.value(),
            self.peers.ticked(),
            sweeps_of(self.sweeps.ticked()),
            paper=self.experiment.currentData(),
            hourly=self.data.is_hourly,
        )

    def _offer_experiments(self) -> None:
        chosen = self.experiment.currentData()
        self.experiment.clear()
        for paper, text in _EXPERIMENTS.items():
            if paper != "hashing" or not self.data.is_table:
                self.experiment.addItem(text, paper)
        self.experiment.setCurrentIndex(max(self.experiment.findData(chosen), 0))
        self._tick_the_usual()

    def _tick_the_usual(self) -> None:
        paper = self.experiment.currentData()
        for box in (self.k, self.folds, self.curves):
            box.setEnabled(paper is None)
        if paper:
            self._fix(experiment_of(paper))
            return
        usual = (
            comparisons.usual_for_a_table() if self.data.is_table else comparisons.usual_for_a_dam(self.data.is_hourly)
        )
        sweeps_of_a_dam = _SWEEPS_OF_HOURS if self.data.is_hourly else None
        self.sweeps.tick(_USUAL_SWEEPS, _SWEEPS_OF_A_TABLE if self.data.is_table else sweeps_of_a_dam)
        self.models.tick(usual.models)
        self.indexes.tick(usual.indexes, usual.indexes)
        self.protocols.tick(usual.protocols)
        self._offer()

    def _fix(self, study: Study) -> None:
        self.models.fix(study.models)
        self.indexes.fix(study.indexes)
        self.protocols.fix(study.protocols)
        self.sweeps.fix(study.sweeps)
        self.k.setValue(0)
        self.folds.setValue(study.folds)
        self._offer()

    def _offer(self) -> None:
        is_whole = all(ticks.ticked() for ticks in (self.models, self.indexes, self.protocols))
        self.run.setEnabled(is_whole or self.experiment.currentData() is not None)
