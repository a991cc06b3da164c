"""Replay a flood, morning by morning."""

from datetime import timedelta

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFormLayout, QSlider

from damcbr.app import charts, replays
from damcbr.app.replays import Morning
from damcbr.dam.scenarios.floods import Flood
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, column, label, panel, row, say, scrolling
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.formats import day_text
from damcbr.present.scenarios import flood_table

_MS_A_DAY = 1500


class ReplayPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.dam_changed)
        self._floods: list[Flood] = []
        self.floods = TableView(session, "Floods", empty_text="The record shows no rising level and no open gate.")
        self.floods.setFixedWidth(365)
        self.floods.selection_changed.connect(self._choose)
        self.day = label(role="title", wrap=False)
        self.day.setMinimumWidth(135)
        self.slider = QSlider(Qt.Orientation.Horizontal, pageStep=1, accessibleName="Day of the flood")
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.slider.valueChanged.connect(self._load)
        self._player = QTimer(self, interval=_MS_A_DAY)
        self._player.timeout.connect(lambda: self._step(1))
        self.play = button("Play", lambda: self._set_playing(not self._player.isActive()))
        self.earlier = button(" ‹ ", lambda: self._step(-1), "step", "The morning before")
        self.later = button(" › ", lambda: self._step(1), "step", "The next morning")
        self._controls = panel(row(self.day, self.earlier, (self.slider, 1), self.later, self.play))
        self.texts, story = {name: label() for name in ("Known", "Advised", "Done", "Followed")}, QFormLayout()
        for name, text in self.texts.items():
            story.addRow(label(name, "heading", wrap=False), text)
        card = panel(column(scrolling(story, "That morning")), 10, name="card")
        card.setFixedHeight(150)
        self.chart = FigureView(session, "Choose a flood on the left.")
        self.setLayout(row(self.floods, (column(self._controls, card, (self.chart, 1)), 1), spacing=12))

    def clear(self) -> None:
        self.session.jobs.drop(self)
        self.floods.show_table(None)

    def refresh(self) -> None:
        dam = self.session.dam
        self.clear()
        if not dam.is_empty:
            self.session.jobs.run(self, lambda _: replays.floods_of(dam), self._list)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _list(self, floods: list[Flood]) -> None:
        self._floods = floods
        self.floods.show_table(flood_table(floods, self.session.dam.units))
        self.floods.grid.selectRow(0)

    def _flood(self) -> Flood | None:
        selected = self.floods.selected()
        return None if selected is None else self._floods[selected.name]

    def _choose(self) -> None:
        flood = self._flood()
        self._set_playing(False)
        self._controls.setEnabled(flood is not None)
        self.slider.setValue(0)
        self.slider.setMaximum((flood.end - flood.start).days if flood else 0)
        self._load()

    def _step(self, days: int) -> None:
        self.slider.setValue(self.slider.value() + days)
        if self.slider.value() == self.slider.maximum():
            self._set_playing(False)

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        if not playing:
            self._player.stop()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._player.start()

    def _load(self) -> None:
        dam, flood = self.session.dam, self._flood()
        if flood is None:
            self.session.jobs.drop(self.slider)
            self.chart.show_chart(None)
            for text in (self.day, *self.texts.values()):
                text.clear()
            return
        day = flood.start + timedelta(self.slider.value())
        self.session.jobs.run(
            self.slider, lambda _: replays.morning(dam, day), lambda morning: self._show(flood, morning)
        )

    def _show(self, flood: Flood, morning: Morning) -> None:
        self.day.setText(day_text(morning.advice.date))
        for name, text in self.texts.items():
            say(
                text,
                getattr(morning, name.lower()),
                "alarm" if name == "Advised" and morning.advice.own_procedure else "",
            )
        self.chart.show_chart(charts.flood_chart(self.session.dam, flood, morning.advice.facts))
