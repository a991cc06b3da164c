"""Change a day's readings, and watch the advice, the similar days and the decision map follow."""

from dataclasses import replace
from datetime import date, datetime

from PySide6.QtCore import QTimer

from damcbr.app.output import charts
from damcbr.app.shift.advice import DayAdvice
from damcbr.app.studies import variations
from damcbr.dam.advice.variation import VariedDay
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.advice_card import AdviceCard
from damcbr.gui.widgets.basics import button, column, label, notice, panel, row, say
from damcbr.gui.widgets.dial import Dial
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.plots.drawing import Chart
from damcbr.present.shift.advice_tables import precedent_table
from damcbr.present.shift.moves import when_text
from damcbr.present.studies.labels import SCENARIO_LABEL
from damcbr.present.text.formats import name_text
from damcbr.present.text.language import _
from damcbr.present.text.tables import Table
from damcbr.quantities import GATES, LEVEL, QUANTITIES

_PAUSE_MS = 200  # the map waits for the slider to rest


class ChangeDayPage(Page):
    follows_live = False

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.view_changed)
        self.dials = {name: Dial(name) for name in ("level", "rise", "water", "gates_before")}
        for dial in self.dials.values():
            dial.moved.connect(self._advise)
        self._water = "rain"
        self._when: date | None = None  # None is now
        self.advice: DayAdvice | None = None
        self.banner, self.turning, self.card = notice(), label(), AdviceCard()
        self.map, self.precedents = FigureView(session), TableView(session, _("Similar days"))
        self.pause = QTimer(self, objectName="pause", singleShot=True, interval=_PAUSE_MS)
        self.pause.timeout.connect(self._explore)
        self._left = panel(column(*self.dials.values(), (self.card, 1), self.turning, spacing=5), width=490)
        top = row((self.banner, 1), button(_("Back to the real readings"), self.refresh))
        self.setLayout(column(top, (row(self._left, (column((self.map, 2), (self.precedents, 1)), 1), spacing=12), 1)))

    def clear(self) -> None:
        self.pause.stop()
        for key in (self, self.card, self.pause):
            self.session.jobs.drop(key)
        self._left.setEnabled(False)
        self.card.show_message(_("Working…") if self.session.has_readings else _("No readings"))
        self.turning.clear()
        self.map.show_chart(None)
        self.precedents.show_table(None)

    def refresh(self) -> None:
        dam = self.session.dam
        self.clear()
        if not dam.is_empty:
            self._when = when = variations.moment_to_vary(dam, self.session.advised_day)
            start = _("The last readings of {day}, as you change them, from the release of the day before.")
            if self._is_timed:
                start = _("The readings of {day}, as you change them. The rise and the rain are those of 24 hours.")
            day = when_text(when or self.session.last_reading or self.session.day)
            say(self.banner, f"{_(SCENARIO_LABEL)}. {start.format(day=day)}")
            self.session.jobs.run(self, lambda _progress: variations.varied_day(dam, when, {}), self._start)

    @property
    def _is_timed(self) -> bool:
        return self._when is None or isinstance(self._when, datetime)

    def _start(self, varied: VariedDay) -> None:
        units, self._water = self.session.dam.units, varied.water
        for dial, reading, quantity in (
            ("level", "level", LEVEL),
            ("rise", "rise", LEVEL),
            ("water", varied.water, QUANTITIES[varied.water]),
            ("gates_before", "gates_before", GATES),
        ):
            unit = units.unit(quantity), units.size(quantity), units.decimals(quantity)
            name = name_text(GATES.name if quantity is GATES and self._is_timed else reading)
            self.dials[dial].start(name.capitalize(), varied.values[reading], varied.span(reading), *unit)
        self._left.setEnabled(True)
        self._advise()

    def _changes(self) -> dict[str, float]:
        moved = {name: dial.changed for name, dial in self.dials.items() if dial.changed is not None}
        return {self._water if name == "water" else name: value for name, value in moved.items()}

    def _advise(self) -> None:
        dam, when, changes = self.session.dam, self._when, self._changes()

        def work(_progress: object) -> tuple[DayAdvice, Table]:
            advice = dam.advise(when, changes=changes)
            return advice, replace(precedent_table(advice.facts, dam.units), labels={"Label": SCENARIO_LABEL})

        self.session.jobs.drop(self.pause)
        self.turning.setEnabled(False)
        self.pause.start()
        self.session.jobs.run(self.card, work, self._show)

    def _show(self, found: tuple[DayAdvice, Table]) -> None:
        self.advice = found[0]
        self.card.show_advice(found[0])
        self.precedents.show_table(found[1])

    def _explore(self) -> None:
        dam, day, when, changes = self.session.dam, self.session.day, self._when, self._changes()

        def work(_progress: object) -> tuple[str, Chart]:
            varied = variations.varied_day(dam, when, changes)
            return variations.turning_text(dam, varied), charts.map_chart(dam, day, varied)

        self.session.jobs.run(self.pause, work, self._show_surroundings)

    def _show_surroundings(self, found: tuple[str, Chart]) -> None:
        self.turning.setText(found[0])
        self.turning.setEnabled(True)
        self.map.show_chart(found[1])
