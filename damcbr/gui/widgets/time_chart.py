"""A chart by the hour: its span can be chosen, and the pointer or the arrow keys read its values."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup

from damcbr.app.output.outlook_charts import USUAL_HOURS
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, label, panel, row
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.present.plots.drawing import Chart
from damcbr.present.text.language import N_, _

_SPANS = {24: N_("24 h"), 72: N_("3 days"), 240: N_("10 days")}
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class TimeChart(FigureView):
    span_chosen = Signal()

    def __init__(self, session: Session, empty_text: str = "", spans: Mapping[int, str] = _SPANS) -> None:
        self.spans = {hours: button(_(name), self._tell_span, "quiet") for hours, name in spans.items()}
        self.readout = label(wrap=False)
        self.readout.setMinimumWidth(1)
        self._places = np.empty(0)
        self._at: int | None = None
        super().__init__(session, empty_text, heading=panel(row(*self.spans.values(), self.readout, spacing=4)))
        self._group = QButtonGroup(self)
        for hours, span in self.spans.items():
            span.setCheckable(True)
            span.setChecked(hours == USUAL_HOURS)
            self._group.addButton(span, hours)
        for part in (self, self.area):
            part.setMouseTracking(True)
        self.drawn.connect(self._locate)

    @property
    def hours(self) -> int:
        return self._group.checkedId()

    def show_chart(self, chart: Chart | None, *, at_once: bool = False) -> None:
        super().show_chart(chart, at_once=at_once)
        for span in self.spans.values():
            span.setVisible(bool(chart and chart.readout))
        self._places = np.empty(0)
        self._read(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._at is not None and np.isfinite(self._places[self._at]):
            area = self.area.geometry()
            across = area.x() + round(self._places[self._at] * area.width())
            with QPainter(self) as painter:
                painter.setPen(self.palette().text().color())
                painter.drawLine(across, area.top(), across, area.bottom())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if np.isfinite(self._places).any():
            self._read(int(np.nanargmin(np.abs(self._places - self._point(event.position().toPoint())[0]))))

    def leaveEvent(self, event: QEvent) -> None:
        self._read(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right read the next time, from the middle on. With Shift, they pan."""
        step, in_view = _STEPS.get(Qt.Key(event.key())), np.flatnonzero(np.isfinite(self._places))
        if not step or event.modifiers() & Qt.KeyboardModifier.ShiftModifier or not len(in_view):
            super().keyPressEvent(event)
        elif self._at is None:
            middle = (self._places[in_view[0]] + self._places[in_view[-1]]) / 2
            self._read(int(np.nanargmin(np.abs(self._places - middle))))
        else:
            self._read(int(np.clip(self._at + step, in_view[0], in_view[-1])))

    def _tell_span(self) -> None:
        self.span_chosen.emit()

    def _locate(self) -> None:
        """Each drawing, zoomed or resized, has its times in other places."""

        def keep(places: np.ndarray) -> None:
            if self.chart is chart:
                self._places = places
                self.update()

        if (chart := self.chart) and chart.readout and (sheet := self._sheet):
            times = list(chart.readout)
            self._session.jobs.run((self, "places"), lambda _: sheet.drawing().places_of(times), keep)

    def _read(self, at: int | None) -> None:
        self._at, text = at, self.chart.title if self.chart else ""
        if self.chart and at is not None:
            text = list(self.chart.readout.values())[at]
        self.readout.setText(text)
        self.setAccessibleDescription(text)
        self.update()
