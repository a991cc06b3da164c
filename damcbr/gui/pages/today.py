"""Today: the advice, the last 30 days, and the similar days."""

import textwrap

from damcbr.app import decisions
from damcbr.app.advice import DayAdvice
from damcbr.dam.settings import Stage
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.advice_card import AdviceCard
from damcbr.gui.widgets.basics import STRETCH, button, column, label, notice, row, say
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.notices import Code
from damcbr.present import advice as wording
from damcbr.present.sentences import texts_of

_IN_THE_BANNER = (Code.OLD_READINGS, Code.FUTURE_READINGS, Code.ALREADY_OPEN, Code.UNUSUAL_METHOD)
_STAGE_TONES = {Stage.DANGER: "alarm", Stage.WARNING: "caution"}


class TodayPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.advice_changed)
        self.banner, self.decision = notice(), label()
        self.record = button("Record decision…", flows.record_decision, "primary")
        self.report = button("Shift report…", flows.save_report)
        self.card = AdviceCard(self.decision, row(self.record, self.report, STRETCH))
        self.card.setFixedWidth(490)
        self.level, self.water = label(role="title"), label(role="lead")
        self.chart = FigureView(session)
        self.precedents = TableView(session, "Similar days", empty_text="No earlier day can be compared with this one.")
        self.precedents.activated.connect(lambda: session.set_day(self.precedents.selected()["Date"].date()))
        top = row(self.card, (column(self.level, self.water, (self.chart, 1), spacing=4), 1), spacing=12)
        self.setLayout(column(self.banner, (top, 15), (self.precedents, 8)))
        self.clear()

    def clear(self) -> None:
        self.card.show_message("Working…", "The first start prepares the search, which takes some seconds.")
        for text in (self.banner, self.decision, self.level, self.water):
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

    def _show(self, advice: DayAdvice) -> None:
        dam, facts = self.session.dam, advice.facts
        pressing = texts_of((notice for notice in facts.notices if notice.code in _IN_THE_BANNER), dam.units)
        say(self.banner, "\n".join(f"⚠ {text}" for text in pressing), "caution")
        self.card.show_advice(advice, but=pressing)
        say(self.decision, textwrap.shorten(decisions.decision_line(dam, advice.date), 140, placeholder=" … (see Log)"))
        say(self.level, wording.level_line(facts, dam.units), _STAGE_TONES.get(advice.stage, ""))
        say(self.water, "   ".join(filter(None, [wording.water_line(facts, dam.units), advice.peak_line()])))
        self.precedents.show_table(wording.precedent_table(facts, dam.units))
        self.chart.show_chart(advice.chart())
        self._allow(True)
