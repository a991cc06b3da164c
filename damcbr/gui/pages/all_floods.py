"""Every flood on record under what was done, the advice and hindsight."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from damcbr.app.studies.track_records import TrackRecord
from damcbr.gui.flows.flood_reports import ask_to_save_report
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, column, label, row
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.files import CSV, PDF
from damcbr.gui.widgets.table_view import TableView
from damcbr.gui.widgets.warning_list import WarningList
from damcbr.present.text.language import _


class AllFloodsPage(Page):
    follows_live = False  # each new reading would start the work again
    flood_chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.dam_changed)
        self.record: TrackRecord | None = None
        self.state, self.warnings = label(role="heading", wrap=False), WarningList()
        self.again = button(_("Replay them"), self.refresh)
        self.report = button(_("Report…"), self._ask_to_report, name=_("Save all this as a PDF"))
        self.open = button(_("Review this flood"), self._open, "quiet")
        self.summary, self.floods = (
            TableView(session, _("Over the floods replayed")),
            TableView(session, _("Floods"), self.open),
        )
        self.summary.fold_titles()
        self.floods.fold_titles()
        self.floods.activated.connect(self._open)
        self.floods.selection_changed.connect(lambda: self.open.setEnabled(self.floods.selected() is not None))
        self.chart = FigureView(session)
        self.views = QTabWidget(documentMode=True, accessibleName=_("Each flood"))
        self.views.addTab(self.floods, _("Table"))
        self.views.addTab(self.chart, _("Chart"))
        top = row(self.state, self.again, STRETCH, self.report)
        self.setLayout(column(top, self.summary, self.warnings, (self.views, 1), spacing=6))
        self._show(None)

    def clear(self) -> None:
        self.session.jobs.drop(self)
        self._show(None)

    def refresh(self) -> None:
        self.clear()
        if not self.session.dam.is_empty:
            self.state.setText(_("Replaying every flood on record…"))
            self.session.jobs.run(self, self.session.dam.floods, self._show, self._stopped, _("Replaying every flood"))

    def _show(self, record: TrackRecord | None) -> None:
        self.record = record
        self.state.setText(_(record.scenario) if record else "")
        self.again.hide()
        self.report.setEnabled(record is not None)
        self.summary.show_table(record.summary_table() if record else None)
        self.summary.fit_height()
        self.summary.setVisible(not self.summary.table.values.empty)
        self.floods.heading.setText(record.columns_line() if record else _("Floods"))
        self.floods.show_table(record.flood_table() if record else None)
        self.warnings.show_texts(record.warnings if record else [])
        self.chart.show_chart(record.chart() if record else None)

    def _stopped(self, error: BaseException) -> None:
        self.state.setText(_("The floods were not replayed."))
        self.again.show()
        if not isinstance(error, Cancelled):
            self.warnings.show_error(error)

    def _open(self) -> None:
        if self.record and (selected := self.floods.selected()) is not None:
            self.flood_chosen.emit(next(row.flood for row in self.record.rows if row.flood.peak == selected.iloc[0]))

    def _ask_to_report(self) -> None:
        if self.record:
            ask_to_save_report(self, self.session, self.record, "all floods", [PDF, CSV])
