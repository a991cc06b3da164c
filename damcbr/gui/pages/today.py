"""Today: the advice, the last 30 days, and the similar days."""

import textwrap

from damcbr.app import advising, charting, wording
from damcbr.app.choices import DEFAULT_INDEX, DEFAULT_MODEL
from damcbr.app.terms import Advice
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.advice_card import AdviceCard
from damcbr.gui.widgets.basics import STRETCH, button, column, label, notice, row, say
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView


class TodayPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.advice_changed)
        self.old, self.method, self.decision = notice(), notice(), label()
        self.record = button("Record decision…", flows.record_decision, "primary")
        self.report = button("Shift report…", flows.save_report)
        self.card = AdviceCard(self.decision, row(self.record, self.report, STRETCH))
        self.card.setFixedWidth(490)
        self.level, self.water = label(role="title"), label(role="lead")
        self.chart = FigureView(session)
        self.precedents = TableView(session, "Similar days", empty_text="No earlier day can be compared with this one.")
        self.precedents.activated.connect(lambda: session.set_day(self.precedents.selected()["Date"].date()))
        top = row(self.card, (column(self.level, self.water, (self.chart, 1), spacing=4), 1), spacing=12)
        self.setLayout(column(self.old, self.method, (top, 15), (self.precedents, 8)))
        self.clear()

    def clear(self) -> None:
        self.card.show_message("Working…", "The first start prepares the search, which takes some seconds.")
        for text in (self.old, self.method, self.decision, self.level, self.water):
            say(text, "")
        self.chart.show_chart(None)
        self.precedents.show_table(None)
        self._allow(False)

    def refresh(self) -> None:
        session = self.session
        if session.advice:
            self._show(session.advice)
        elif error := session.advice_error:
            self.clear()
            self.card.show_message(
                "No advice", "Cancelled. Choose a day to try again." if isinstance(error, Cancelled) else str(error)
            )
        else:
            self._allow(False)

    def _allow(self, current: bool) -> None:
        """While the advice on show is for other inputs, it is greyed and cannot be acted on."""
        for part in (self.record, self.report, self.card.headline, self.card.subline, self.level, self.water):
            part.setEnabled(current)

    def _show(self, advice: Advice) -> None:
        dam = self.session.dam
        say(self.old, "\n".join(f"⚠ {text}" for text in advising.notices(dam, advice)), "caution")
        unusual = (advice.model, advice.index) != (DEFAULT_MODEL, DEFAULT_INDEX)
        method = (
            f"△ This is not the usual method ({advice.model}, {advice.index}). It is for study: see the Method menu."
        )
        say(self.method, method if unusual else "", "caution")
        self.card.show_advice(advice)
        say(self.decision, textwrap.shorten(wording.decision_line(dam, advice.date), 140, placeholder=" … (see Log)"))
        say(
            self.level,
            wording.level_line(advice, dam.units),
            {"Danger": "alarm", "Warning": "caution"}.get(advice.stage or "", ""),
        )
        say(
            self.water,
            "   ".join(filter(None, [wording.water_line(advice, dam.units), wording.peak_line(dam, advice.date)])),
        )
        self.precedents.show_table(wording.precedent_table(advice, dam.units))
        self.chart.show_chart(charting.recent_chart(dam, advice))
        self._allow(True)
