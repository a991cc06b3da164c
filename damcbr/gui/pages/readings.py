"""Readings: the hydrograph, every day's values, and what the checks found."""

from datetime import date

from damcbr.app import browsing, charting
from damcbr.app.charting import Chart
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, column, notice, row, say
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.tables import Table

_NO_READINGS = "There are no readings. Import a file, or add a reading."


class ReadingsPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.dam_changed)
        self.chart, self.notes = FigureView(session, _NO_READINGS), notice()
        self.correct = button("Correct…", lambda: flows.type_reading(self._day()), "quiet", "Correct the selected day")
        self.history = button("History…", lambda: flows.show_history(self._day()), "quiet", "The day's earlier values")
        self.days = TableView(session, "Days", self.correct, self.history, empty_text=_NO_READINGS)
        self.days.activated.connect(lambda: session.go_to_day(self._day()))
        self.overrule = button("Keep the value…", lambda: flows.switch_check(self.checks.selected().name), "quiet")
        self.checks = TableView(session, "Checks", self.overrule, empty_text="No value was set aside or doubted.")
        for table in (self.days, self.checks):
            table.selection_changed.connect(self._offer)
        self.setLayout(column(self.notes, (self.chart, 5), (row((self.days, 1), (self.checks, 1)), 4)))
        self._offer()

    def clear(self) -> None:
        self._show((None, None, None))

    def refresh(self) -> None:
        dam = self.session.dam
        say(self.notes, " ".join(dam.notes[:3]))
        if dam.is_empty:
            self.clear()
            return
        self.session.jobs.run(
            self,
            lambda _: (charting.record_chart(dam), browsing.readings_table(dam), browsing.findings_table(dam)),
            self._show,
        )

    def _show(self, parts: tuple[Chart | None, Table | None, Table | None]) -> None:
        self.session.jobs.drop(self)
        self.chart.show_chart(parts[0])
        self.days.show_table(parts[1])
        self.checks.show_table(parts[2])

    def _day(self) -> date:
        return self.days.selected()["Date"].date()

    def _offer(self) -> None:
        for tool in (self.correct, self.history):
            tool.setEnabled(self.days.selected() is not None)
        check = self.checks.selected()
        self.overrule.setEnabled(check is not None)
        self.overrule.setText(
            "Check it again…" if check is not None and check["Verdict"] == browsing.KEPT else "Keep the value…"
        )
