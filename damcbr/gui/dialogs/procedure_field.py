"""The dam's procedure to type, paste or import, with its levels in the dam's display unit."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QHeaderView, QWidget

from damcbr.dam.control.procedure import faults_of
from damcbr.dam.control.procedure_table import Article, as_procedure
from damcbr.errors import InputError
from damcbr.gui.widgets.basics import STRETCH, button, column, label, notice, row, say
from damcbr.gui.widgets.entry_table import EntryTable
from damcbr.gui.widgets.files import ANY, TABLES, ask_to_open
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.quantities import LEVEL

Procedure = tuple[Article, ...]


class ProcedureField(QWidget):
    def __init__(self, procedure: Procedure, units: Units, show_chart: Callable[[Procedure], None]) -> None:
        super().__init__()
        self._units, self._show_chart = units, show_chart
        titles = [_("From (MM-DD)"), _("To (MM-DD)"), units.title(LEVEL, _("From level"))]
        titles += [units.title(LEVEL, _("Under level")), _("From inflow"), _("Trend"), _("At least"), _("At most")]
        self.table = EntryTable([*titles, _("Note")], [], self._paste)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.problem = notice()
        about = _(
            "The least or most release, in m³/s or as a share of the inflow such as 80%. The trend is rising or "
            "falling. A blank cell sets no condition, and an earlier row wins."
        )
        self.chart_button = button(_("Chart…"), self._chart, name=_("Chart the procedure"))
        tools = row(
            button(_("Paste"), lambda: self._paste(QApplication.clipboard().text()), name=_("Paste the procedure")),
            button(_("Import…"), self._ask, name=_("Import the procedure")),
            button(_("Clear"), lambda: self._take(tuple), name=_("Clear the procedure")),
            STRETCH,
            self.chart_button,
        )
        self.setLayout(column(label(about), (self.table, 1), self.problem, tools))
        self._take(lambda: _with_levels_times(procedure, 1 / units.size(LEVEL)))

    def text(self) -> str:
        return self.table.text()

    def rows(self) -> Procedure:
        """With levels in m. Raises InputError with a bad cell's row and column."""
        return _with_levels_times(as_procedure(self.table.cells()), self._units.size(LEVEL))

    def load(self, path: Path) -> None:
        self._take(lambda: as_procedure(path))

    def _ask(self) -> None:
        ask_to_open(self, _("Import a table"), [TABLES, ANY], lambda paths: self.load(paths[0]))

    def _chart(self) -> None:
        try:
            self._show_chart(self.rows())
        except InputError as error:
            say(self.problem, f"⚠ {error}", "alarm")

    def _paste(self, text: str) -> None:
        self._take(lambda: as_procedure(text + "\n"))

    def _take(self, read: Callable[[], Procedure]) -> None:
        try:
            procedure = read()
        except InputError as error:
            say(self.problem, f"⚠ {error}", "alarm")
            return
        self.table.fill([[_cell_text(cell) for cell in article] for article in procedure])
        say(self.problem, " ".join(texts_of(faults_of(procedure)[:2])))


def _cell_text(cell: float | str | None) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else cell or ""


def _with_levels_times(procedure: Procedure, factor: float) -> Procedure:
    def scaled(level: float | None) -> float | None:
        return level and round(level * factor, 6)

    return tuple(row._replace(level_from=scaled(row.level_from), level_to=scaled(row.level_to)) for row in procedure)
