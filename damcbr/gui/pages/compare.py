"""Compare: models, indexes and protocols, on the open dam, on several dams or on any table."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtGui import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox

from damcbr.app.studies import comparisons
from damcbr.app.studies.comparison_results import Comparisons
from damcbr.evaluation import BASELINE
from damcbr.evaluation.comparison import Comparison
from damcbr.evaluation.dam_problem import DamProblem
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.compare_form import CompareForm
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import choice, column, label, narrow, panel, row, say
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.studies.comparison_charts import TIMELINE, charts_of
from damcbr.present.studies.comparison_tables import DIFFERENCES, tables_of
from damcbr.present.studies.comparison_words import notice_texts
from damcbr.present.text.formats import some_of
from damcbr.present.text.tables import Table

_MOST_NAMES = 5
_MOST_NOTES = 4  # the tooltip has them all


class ComparePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.result: Comparisons | None = None
        self.view: Comparison | None = None  # one dam, or the mean
        self._tables: dict[str, Table] = {}
        self._focus = 0
        self._is_of_open_dam = False  # what is shown, or is being worked out
        self._compared: tuple[object, ...] = ()  # the choice of data behind it
        self.form, self.subject = CompareForm(session, self._compare), label()
        self.form.data.changed.connect(self._name_subject)
        self.which_table = choice("Which table", changed=self._show_table)
        self.which_chart = choice("Which figure", changed=self._show_chart)
        self.which_dam = narrow(choice("Which dam, or their mean", changed=self._choose_view))
        self.against = choice("The method that paired differences are taken from", changed=self._choose_against)
        for box, width in (
            (self.which_table, 260),
            (self.which_chart, 290),
            (self.which_dam, 190),
            (self.against, 200),
        ):
            box.setMinimumWidth(width)
        self._against = panel(row(label("Differences from", wrap=False), self.against))
        self.table = TableView(
            session, "Comparison", self._against, empty_text="The scores will be listed here.", heading=self.which_table
        )
        self.table.selection_changed.connect(self._focus_on_selection)
        self.caption = QCheckBox("Caption", checked=True, toolTip="Save the figure with its data's name and command")
        self.caption.toggled.connect(self._show_chart)
        choices = panel(row(self.which_chart, self.which_dam, self.caption))
        self.chart = FigureView(session, "Choose what to compare on the left, then press Compare.", choices)
        self.chart.mark_clicked.connect(self._open_day)
        self.left_out, self.notes = label(), label(role="muted")
        results = column(self.subject, (self.chart, 2), (self.table, 1), self.left_out, self.notes, spacing=6)
        self.setLayout(row(self.form, (results, 1), spacing=12))
        session.dam_changed.connect(self._drop_if_about_the_dam)
        self._show(None)

    def _drop_if_about_the_dam(self) -> None:
        # A logger's next file must not end a long comparison.
        if self._is_of_open_dam and not self.session.is_catching_up:
            self.session.jobs.drop(self)
            self._show(None)
        self._name_subject()

    def _name_subject(self) -> None:
        """The results outlast a change of the data, as they may have taken minutes."""
        if self.result is None:
            say(self.subject, "")
            return
        names = some_of([each.name for each in self.result.each], _MOST_NAMES)
        if self.form.data.chosen == self._compared:
            say(self.subject, f"Results for {names}")
        else:
            say(self.subject, f"⚠ These results are for {names}. Press Compare for the data now chosen.", "caution")

    def _compare(self) -> None:
        data, study = self.form.data, self.form.study()
        sources, target, regression = data.sources(), data.target_column, data.regression.isChecked()
        settings = data.settings

        def work(progress: Callable[[float], None]) -> Comparisons:
            is_number = regression and target is not None
            return comparisons.compare_sources(sources, study, progress, target, is_number, settings=settings)

        self._show(None)
        self._is_of_open_dam, self._compared = self.session.dam in sources, data.chosen
        say(self.notes, "Comparing…")
        self.session.jobs.run(self, work, self._show, self._fail, "Comparing")

    def _fail(self, error: BaseException) -> None:
        say(self.notes, "Cancelled." if isinstance(error, Cancelled) else f"⚠ {error}", "alarm")

    def _show(self, result: Comparisons | None) -> None:
        self.result, self._focus = result, 0
        _offer(self.which_dam, [view.name for view in result.views] if result else [], keep=False)
        self.which_dam.setVisible(self.which_dam.count() > 1)
        self.against.clear()
        for text, name in _references(result.overall).items() if result else ():
            self.against.addItem(text, name)
        say(self.left_out, "\n".join(f"⚠ {text}" for text in result.about_left_out) if result else "", "caution")
        self._name_subject()
        self._choose_view()

    def _choose_against(self) -> None:
        for box in (self.which_table, self.which_chart):
            box.setCurrentText(DIFFERENCES)
        self._choose_view()

    def _choose_view(self) -> None:
        if self.result is None:
            self.session.jobs.drop((self, "tables"))
            self._show_view(None, {})
            return
        view = self.result.views[self.which_dam.currentIndex()].against(self.against.currentData())
        self.session.jobs.run((self, "tables"), lambda _: tables_of(view), partial(self._show_view, view))

    def _show_view(self, view: Comparison | None, tables: dict[str, Table]) -> None:
        self.view, self._tables = view, tables
        _offer(self.which_table, list(tables))
        _offer(self.which_chart, list(charts_of(view, view.runs[0])) if view else [])
        self._against.setVisible(view is not None)
        self.caption.setVisible(view is not None)
        self._show_table()
        self._show_chart()

    def _show_table(self) -> None:
        self.table.show_table(self._tables.get(self.which_table.currentText()))

    def _show_chart(self) -> None:
        view, title = self.view, self.which_chart.currentText()
        self.chart.show_chart(
            charts_of(view, view.runs[self._focus])[title].captioned(self.caption.isChecked()) if view else None
        )
        notes = [*notice_texts([view], warnings=True), *notice_texts([view], warnings=False)] if view else []
        more = [f"({len(notes) - _MOST_NOTES} more under the pointer.)"] * (len(notes) > _MOST_NOTES)
        opens_days = title == TIMELINE and self._shows_the_open_dam()
        hint = "Click a miss to open that day." if opens_days else "Select a row to put it in focus."
        say(self.notes, " ".join([*notes[:_MOST_NOTES], *more, hint]) if view else "")
        self.notes.setToolTip(Qt.convertFromPlainText("\n".join(notes)) if more else "")

    def _focus_on_selection(self) -> None:
        if (selected := self.table.selected()) is not None and selected.name != self._focus:
            self._focus = selected.name
            self._show_chart()

    def _shows_the_open_dam(self) -> bool:
        problem = self.view and self.view.problem
        return isinstance(problem, DamProblem) and problem.record is self.session.dam.record

    def _open_day(self, day: date) -> None:
        if self._shows_the_open_dam():
            self.session.go_to_day(day)


def _offer(box: QComboBox, titles: list[str], *, keep: bool = True) -> None:
    """With `keep`, the choice stays if it is still on offer."""
    chosen = box.currentText()
    box.clear()
    box.addItems(titles)
    box.setCurrentIndex(titles.index(chosen) if keep and chosen in titles else 0)
    box.setVisible(bool(titles))


def _references(result: Comparison) -> dict[str, str]:
    """By the text shown, each name that a study takes for `against`."""
    study = result.study
    names = {result.problem.baseline_name: BASELINE} | {peer: peer for peer in study.peers}
    names |= {run.name: f"{run.model}/{run.index}" for run in result.runs if run.index}
    if len(study.models) > 1 and len(study.indexes) > 1:
        names |= {f"{model}, same index": model for model in study.models}
        names |= {f"{index}, same model": index for index in study.indexes}
    return names
