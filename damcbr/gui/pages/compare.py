"""Compare: models, indexes and protocols, on the open dam or on any table."""

from collections.abc import Callable

from damcbr.app import comparisons
from damcbr.evaluation.comparison import Comparison
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.compare_form import CompareForm
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import choice, column, label, row, say
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.comparison_charts import TIMELINE, charts_of
from damcbr.present.comparison_tables import tables_of
from damcbr.present.sentences import texts_of
from damcbr.present.tables import Table


class ComparePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.result: Comparison | None = None
        self._tables: dict[str, Table] = {}
        self._focus = 0
        self.form = CompareForm(session, self._compare)
        self.which_table = choice("Which table", changed=self._show_table)
        self.which_chart = choice("Which figure", changed=self._show_chart)
        for box in (self.which_table, self.which_chart):
            box.setMinimumWidth(290)
        self.table = TableView(
            session, "Comparison", empty_text="The scores will be listed here.", heading=self.which_table
        )
        self.table.selection_changed.connect(self._focus_on_selection)
        self.chart = FigureView(session, "Choose what to compare on the left, then press Compare.", self.which_chart)
        self.chart.mark_clicked.connect(session.go_to_day)
        self.notes = label(role="muted")
        self.setLayout(row(self.form, (column((self.chart, 3), (self.table, 2), self.notes), 1), spacing=12))
        session.dam_changed.connect(self._drop_if_about_the_dam)
        self._show(None)

    def _drop_if_about_the_dam(self) -> None:
        if self.session.is_catching_up:  # a logger's next file must not end a long comparison
            return
        if self.form.table_path is None or (self.result and self.result.problem.dates is not None):
            self.session.jobs.drop(self)
            self._show(None)

    def _compare(self) -> None:
        dam, study, path = self.session.dam, self.form.study(), self.form.table_path
        target, regression = self.form.target.currentText(), self.form.regression.isChecked()

        def work(progress: Callable[[float], None]) -> tuple[Comparison, dict[str, Table]]:
            if path is None:
                result = comparisons.compare_dam(dam, study, progress)
            else:
                result = comparisons.compare_table(path, target, regression, study, progress)
            return result, tables_of(result)

        self._show(None)
        say(self.notes, "Comparing…")
        self.session.jobs.run(self, work, self._show, self._fail, "Comparing")

    def _fail(self, error: BaseException) -> None:
        say(self.notes, "Cancelled." if isinstance(error, Cancelled) else f"⚠ {error}", "alarm")

    def _show(self, found: tuple[Comparison, dict[str, Table]] | None) -> None:
        self.result, self._tables = found or (None, {})
        self._focus = 0
        charts = charts_of(self.result, self.result.runs[0]) if self.result else {}
        for box, titles in ((self.which_table, self._tables), (self.which_chart, charts)):
            box.clear()
            box.addItems(list(titles))
            box.setVisible(bool(titles))
        self._show_table()
        self._show_chart()

    def _show_table(self) -> None:
        self.table.show_table(self._tables.get(self.which_table.currentText()))

    def _show_chart(self) -> None:
        result, title = self.result, self.which_chart.currentText()
        self.chart.show_chart(charts_of(result, result.runs[self._focus])[title] if result else None)
        hint = "Click a miss to open that day." if title == TIMELINE else "Select a row to put it in focus."
        say(self.notes, " ".join([*texts_of(result.notices), hint]) if result else "")

    def _focus_on_selection(self) -> None:
        if (selected := self.table.selected()) is not None and selected.name != self._focus:
            self._focus = selected.name
            self._show_chart()
