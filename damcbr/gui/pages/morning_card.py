"""A flood morning by morning: what was known, advised and done, and what followed."""

from datetime import date, timedelta

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from damcbr.app.studies import mornings
from damcbr.app.studies.mornings import Morning
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, column, label, row, say, scrolling
from damcbr.present.text.formats import day_text
from damcbr.present.text.language import N_, _

_MS_A_DAY = 1500
_PARTS = (N_("Known"), N_("Advised"), N_("Done"), N_("Followed"), N_("Cautions"))


class MorningCard(QWidget):
    moved = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._first: date | None = None
        self.title = label(role="heading", wrap=False)
        self.title.setMinimumWidth(92)
        self.slider = QSlider(Qt.Orientation.Horizontal, pageStep=1, accessibleName=_("Day of the flood"))
        self.slider.valueChanged.connect(self._load)
        self._player = QTimer(self, interval=_MS_A_DAY)
        self._player.timeout.connect(lambda: self._step(1))
        self.play = button(_("Play"), lambda: self._set_playing(not self._player.isActive()), "quiet")
        self.earlier = button(" ‹ ", lambda: self._step(-1), "step", _("The morning before"))
        self.later = button(" › ", lambda: self._step(1), "step", _("The next morning"))
        self.texts = {name: label() for name in _PARTS}
        story = QGridLayout()
        for place, (name, text) in enumerate(self.texts.items()):
            story.addWidget(label(_(name), "heading", wrap=False), place, 0, Qt.AlignmentFlag.AlignTop)
            story.addWidget(text, place, 1)
        story.setColumnStretch(1, 1)
        story.setRowStretch(len(self.texts), 1)
        controls = row(self.title, self.earlier, (self.slider, 1), self.later, self.play, spacing=4)
        self.setLayout(column(controls, (scrolling(story, _("That morning")), 1), spacing=4))

    @property
    def day(self) -> date | None:
        return self._first and self._first + timedelta(self.slider.value())

    def show_days(self, first: date, last: date) -> None:
        """The morning stays, if it is one of them."""
        day, self._first = self.day, first
        self._set_playing(False)
        self.setEnabled(True)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum((last - first).days)
            self.slider.setValue((day - first).days if day and first <= day <= last else 0)
        self._load()

    def clear(self) -> None:
        self._first = None
        self._session.jobs.drop(self)
        self._set_playing(False)
        self.setEnabled(False)
        for text in (self.title, *self.texts.values()):
            text.clear()

    def go_to(self, day: date) -> None:
        if self._first:
            self.slider.setValue((day - self._first).days)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _step(self, days: int) -> None:
        self.slider.setValue(self.slider.value() + days)
        if self.slider.value() == self.slider.maximum():
            self._set_playing(False)

    def _set_playing(self, playing: bool) -> None:
        self.play.setText(_("Pause") if playing else _("Play"))
        if not playing:
            self._player.stop()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._player.start()

    def _load(self) -> None:
        dam = self._session.dam
        if day := self.day:
            self._session.jobs.run(self, lambda _progress: mornings.morning(dam, day), self._show)
            self.moved.emit()

    def _show(self, morning: Morning) -> None:
        self.title.setText(day_text(morning.advice.date))
        for name, text in self.texts.items():
            is_grave = name == "Advised" and morning.advice.own_procedure
            say(text, getattr(morning, name.lower()), "alarm" if is_grave else "")
