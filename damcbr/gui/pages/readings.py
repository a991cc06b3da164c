"""Readings: the hydrograph, each reading or day, the forecasts, and what the checks found."""

from datetime import date, datetime

from damcbr.app.dam import Dam
from damcbr.app.intake.readings import listed_readings, timed_readings
from damcbr.app.output import charts
from damcbr.app.shift.advice import is_read_by_the_hour
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, choice, column, label, notice, row, say
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.intake.readings import checks_table, forecasts_table, readings_table, stations_table, timed_table
from damcbr.present.plots.drawing import Chart
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import some_of
from damcbr.present.text.language import N_, _
from damcbr.present.text.sentences import texts_of
from damcbr.present.text.tables import Table

_NO_READINGS = N_("There are none. Import a file, or add them.")
_LISTS = {
    N_("Days"): lambda dam: readings_table(listed_readings(dam), dam.units, dam.name),
    N_("Stations and gates"): lambda dam: stations_table(dam.readings, dam.units, dam.name),
    N_("Forecasts"): lambda dam: forecasts_table(dam.record.readings.forecasts, dam.units, dam.name),
    N_("Each reading"): lambda dam: timed_table(timed_readings(dam), dam.units, dam.name),
}
_DAYS, _TIMED = 0, 3  # places in that list


class ReadingsPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.dam_changed)
        self.chart, self.notes = FigureView(session, _("There are no readings. Import a file, or add one.")), notice()
        self.which = choice(_("What to list"), map(_, _LISTS), self.refresh)
        self.correct = button(
            _("Correct…"), lambda: flows.type_reading(self._moment()), "quiet", _("Correct the selected day")
        )
        self.history = button(
            _("History…"), lambda: flows.show_history(self._day()), "quiet", _("Each value of the day")
        )
        self.days = TableView(
            session, _("Days"), self.correct, self.history, empty_text=_(_NO_READINGS), heading=self.which
        )
        self.days.activated.connect(lambda: session.go_to_day(self._moment()))
        self.overrule = button(_("Keep the value…"), lambda: flows.switch_check(self.checks.selected().name), "quiet")
        self.checks, self.verdict = TableView(session, _("Checks"), self.overrule), label(role="muted")
        for table in (self.days, self.checks):
            table.selection_changed.connect(self._offer)
        checks = column(self.verdict, (self.checks, 1))
        self.setLayout(column(self.notes, (self.chart, 3), (row((self.days, 3), (checks, 2)), 2)))
        self._choose_list()
        session.switched.connect(self._choose_list)
        self._offer()

    def clear(self) -> None:
        self.session.jobs.drop(self.days)
        self.days.show_table(None)
        self._show((None, None, ""))

    def refresh(self) -> None:
        if not self.session.is_open:
            return
        dam = self.session.dam
        say(self.notes, " ".join(texts_of(dam.notices, dam.units)))
        if dam.is_empty:
            self.clear()
            return
        chosen = self.which.currentIndex()
        self.session.jobs.run(self, lambda _: (_chart(dam, chosen), *_checks(dam)), self._show)
        self.session.jobs.run(self.days, lambda _: list(_LISTS.values())[chosen](dam), self.days.show_table)

    def _choose_list(self) -> None:
        last = self.session.has_readings and self.session.last_reading
        is_hourly = last and is_read_by_the_hour(self.session.dam.record.history, last)
        self.which.setCurrentIndex(_TIMED if is_hourly else _DAYS)

    def _show(self, parts: tuple[Chart | None, Table | None, str]) -> None:
        self.session.jobs.drop(self)
        self.chart.show_chart(parts[0])
        self.checks.show_table(parts[1])
        say(self.verdict, parts[2])

    def _day(self) -> date:
        """A forecast belongs to the day on which it was issued."""
        return date.fromisoformat(str(self.days.selected().iloc[0])[:10])

    def _moment(self) -> date:
        """With its time, where each reading is listed."""
        is_timed = self.which.currentIndex() == _TIMED
        return datetime.fromisoformat(self.days.selected().iloc[0]) if is_timed else self._day()

    def _offer(self) -> None:
        for tool in (self.correct, self.history):
            tool.setEnabled(self.days.selected() is not None)
        self.correct.setVisible(self.which.currentIndex() in (_DAYS, _TIMED))  # the rest is corrected in the history
        check = self.checks.selected()
        is_overruled = check is not None and check.name >= len(self.session.dam.record.readings.findings)
        self.overrule.setEnabled(check is not None)
        self.overrule.setText(_("Check it again…") if is_overruled else _("Keep the value…"))


def _chart(dam: Dam, chosen: int) -> Chart:
    return charts.hours_chart(dam, timed_readings(dam)) if chosen == _TIMED else charts.record_chart(dam)


def _checks(dam: Dam) -> tuple[Table, str]:
    table = checks_table(dam.record.readings.findings, dam.record.readings.overruled, dam.units)
    rows = timed_readings(dam)
    slips = rows.index[rows.is_slip & dam.record.history.is_timed]
    if len(slips):
        line = _(
            "Levels that do not fit the flows: {times}. They are not used, and can be corrected under Each reading."
        )
        return table, line.format(times=some_of([when_text(each) for each in slips[::-1]], 2))
    return table, _("No value was set aside or doubted.") if table.values.empty else ""
