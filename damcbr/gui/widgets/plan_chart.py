"""The chart of a what-if, on which a plan can be dragged. matplotlib is too slow to follow the pointer, so Qt does."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen

from damcbr.dam.history.history import DAY, hours_of
from damcbr.dam.studies.plan_outlook import PlanOutlook
from damcbr.dam.studies.plans import Plan, ReleaseKind
from damcbr.gui.session import Session
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.present.plots.drawing import Chart, Frame
from damcbr.present.plots.scenario import plan_style
from damcbr.present.text.formats import rounded_flow

_PLOTS = {ReleaseKind.OUTFLOW: "flow", ReleaseKind.GATES: "gates"}


class PlanChart(FigureView):
    dragged = Signal(object, float, float, float)  # the kind; from and to, in hours since 1970; the release
    dropped = Signal()

    def __init__(self, session: Session, empty_text: str) -> None:
        self.frames: dict[str, Frame] = {}
        self.kinds: Collection[ReleaseKind] = ()  # that can be dragged
        self._held: tuple[ReleaseKind, float] | None = None  # with the hours at which the pointer last was
        self._traced: PlanOutlook | None = None
        super().__init__(session, empty_text)
        for part in (self, self.area):
            part.setMouseTracking(True)
        self.drawn.connect(self._locate)

    @property
    def is_dragging(self) -> bool:
        return self._held is not None

    def show_same_span(self, chart: Chart) -> None:
        """Another chart, with the hours that were zoomed to."""
        span = self.frames["level"].span if self.frames and self._reset.isVisible() else None
        self.show_chart(chart)
        if span:
            self._move(lambda drawing: drawing.show_span(*span))

    def trace(self, outcome: PlanOutlook) -> None:
        """Lays its level and release over the picture, until that is drawn anew."""
        self._traced = outcome
        self.update()

    def place_of(self, plot: str, hours: float, value: float) -> QPointF:
        """Where a value stands at so many hours since 1970."""
        return self._on_screen(self.frames[plot].point_of(np.array([[hours / DAY, value]])))[0]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (kind := self._kind_at(place)):
            self._held = kind, self._read(kind, place)[0]
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if self._held and self.frames:
            kind, since = self._held
            hours, value = self._read(kind, place)
            self._held = kind, hours
            self.dragged.emit(kind, since, hours, value)
        else:
            super().mouseMoveEvent(event)
            self.setCursor(Qt.CursorShape.SizeVerCursor if self._kind_at(place) else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if held:
            self.dropped.emit()
        else:
            super().mouseReleaseEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (outcome := self._traced) is None or self.image is None:
            return
        days = (hours_of(outcome.start) + np.append(0, outcome.outlook.edges)) / DAY
        lines = {"level": (days, self._session.dam.units.shown_level(outcome.levels))}
        for plot, steps in (("flow", outcome.outlook.outflow), ("gates", outcome.gates)):
            lines[plot] = days.repeat(2)[1:-1], steps.repeat(2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(plan_style(self._session.appearance.theme, Plan.OWN)["color"]), 3))
            for plot, line in lines.items():
                if (frame := self.frames.get(plot)) and np.isfinite(line).all():
                    painter.setClipRect(QRectF(*self._on_screen(frame.corners)).normalized())
                    painter.drawPolyline(self._on_screen(frame.point_of(np.transpose(line))))

    def _on_screen(self, points: np.ndarray) -> list[QPointF]:
        area = self.area.geometry()
        return [QPointF(area.x() + across * area.width(), area.y() + down * area.height()) for across, down in points]

    def _kind_at(self, place: QPoint) -> ReleaseKind | None:
        frames = ((kind, self.frames.get(plot)) for kind, plot in _PLOTS.items() if kind in self.kinds)
        return next((kind for kind, frame in frames if frame and frame.holds(self._point(place))), None)

    def _read(self, kind: ReleaseKind, place: QPoint) -> tuple[float, float]:
        """The hours since 1970 and the release under the pointer, to no more figures than a hand can mean."""
        day, value = self.frames[_PLOTS[kind]].value_at(self._point(place))
        value = max(value, 0.0)
        if kind is ReleaseKind.GATES:
            return DAY * day, min(round(value), self._session.dam.settings.gate_count or np.inf)
        return DAY * day, rounded_flow(float(f"{value:.2g}"))

    def _locate(self) -> None:
        """Each drawing, zoomed or resized, has its plots in other places."""

        def keep(frames: dict[str, Frame]) -> None:
            if not self._held or _PLOTS[self._held[0]] in frames:
                self.frames = frames

        if not self.is_dragging:
            self._traced = None
        if sheet := self._sheet:
            self._session.jobs.run((self, "frames"), lambda _: sheet.drawing().frames(), keep)
