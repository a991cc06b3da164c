"""Replay a flood: morning by morning, and under other releases."""

from datetime import timedelta
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFormLayout, QSlider

from damcbr.app import charts, floods, replays
from damcbr.app.floods import Morning
from damcbr.app.replays import FloodReplay
from damcbr.dam.scenarios.floods import Flood
from damcbr.errors import InputError
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.page import Page
from damcbr.gui.pages.release_form import ReleaseForm
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, column, label, panel, row, say, scrolling
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.table_view import TableView
from damcbr.gui.widgets.warning_list import WarningList
from damcbr.present.formats import day_text
from damcbr.present.scenarios import flood_table

_MS_A_DAY = 1500


class ReplayPage(Page):
    follows_live = False

    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.dam_changed)
        self._floods: list[Flood] = []
        self._policies: FloodReplay | None = None
        self._morning: Morning | None = None
        self.replay: FloodReplay | None = None  # the policies, and the user's own release
        self.form, self.warnings = ReleaseForm(flows), WarningList()
        self.form.edited.connect(self._try_own)
        self.floods = TableView(session, "Floods", empty_text="The record shows no rising level and no open gate.")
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
        self.texts, story = (
            {name: label() for name in ("Known", "Advised", "Done", "Followed", "Warned")},
            QFormLayout(),
        )
        for name, text in self.texts.items():
            story.addRow(label(name, "heading", wrap=False), text)
        card = panel(column(scrolling(story, "That morning")), 10, name="card")
        card.setFixedHeight(128)
        self.chart = FigureView(session, "Choose a flood on the left.")
        left = panel(column((self.floods, 2), (self.form, 4)), width=345)
        right = column(self._controls, card, self.warnings, (self.chart, 1), spacing=6)
        self.setLayout(row(left, (right, 1), spacing=12))

    def clear(self) -> None:
        self.session.jobs.drop(self)
        self.floods.show_table(None)

    def refresh(self) -> None:
        dam = self.session.dam
        self.clear()
        if not dam.is_empty:
            self.session.jobs.run(self, lambda _: floods.floods_of(dam), self._list)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _list(self, found: list[Flood]) -> None:
        self._floods = found
        self.floods.show_table(flood_table(found, self.session.dam.units))
        self.floods.grid.selectRow(0)

    def _flood(self) -> Flood | None:
        selected = self.floods.selected()
        return None if selected is None else self._floods[selected.name]

    def _choose(self) -> None:
        dam, flood = self.session.dam, self._flood()
        self._set_playing(False)
        self._morning = None
        self.session.jobs.drop(self.form)
        self._show_policies(None)
        if flood:
            work = partial(replays.with_policies, dam, flood)
            self.session.jobs.run(self.form, work, self._show_policies, self._refuse, "Replaying the flood")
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
            for text in (self.day, *self.texts.values()):
                text.clear()
            return
        day = flood.start + timedelta(self.slider.value())
        self.session.jobs.run(self.slider, lambda _: floods.morning(dam, day), self._show)

    def _show_policies(self, policies: FloodReplay | None) -> None:
        self._policies = policies
        self.form.show_flood(policies.flood if policies else None)
        self._try_own()

    def _refuse(self, error: BaseException) -> None:
        self.warnings.show_error(error)
        self.form.show_flood(None, lacks_physics=not self.session.dam.record.water.physics().balanced)

    def _try_own(self) -> None:
        self.replay = policies = self._policies
        try:
            if policies and (plan := self.form.plan()):
                self.replay = policies.with_own(*plan)
        except InputError as error:
            self.warnings.show_error(error)
        else:
            self.warnings.show_texts(self.replay.warnings if self.replay else [])
        self._draw()

    def _draw(self) -> None:
        """Without a replay, the flood as it was."""
        flood, morning = self._flood(), self._morning
        if self.replay:
            self.chart.show_chart(self.replay.chart(morning.advice.date if morning else None))
        elif flood and morning:
            self.chart.show_chart(charts.flood_chart(self.session.dam, flood, morning.advice.facts))
        else:
            self.chart.show_chart(None)

    def _show(self, morning: Morning) -> None:
        self._morning = morning
        self.day.setText(day_text(morning.advice.date))
        for name, text in self.texts.items():
            say(
                text,
                getattr(morning, name.lower()),
                "alarm" if name == "Advised" and morning.advice.own_procedure else "",
            )
        self._draw()
