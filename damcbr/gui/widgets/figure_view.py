"""A chart that zooms and saves. matplotlib draws it in a worker; the GUI thread only shows the pixels."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QHideEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QRubberBand, QWidget

from damcbr.app.output.charts import save_chart
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, column, label, row
from damcbr.gui.widgets.files import ask_to_save
from damcbr.present.plots.drawing import FORMATS, Chart, Drawing, Point
from damcbr.present.text.language import _

_ZOOM_STEP = 1.4
_SHORTEST_DRAG = 8
_PAUSE_MS = 30
_Key = Qt.Key
_PANS = {_Key.Key_Left: (-0.2, 0), _Key.Key_Right: (0.2, 0), _Key.Key_Up: (0, 0.2), _Key.Key_Down: (0, -0.2)}
_ZOOMS = {_Key.Key_Plus: _ZOOM_STEP, _Key.Key_Equal: _ZOOM_STEP, _Key.Key_Minus: 1 / _ZOOM_STEP}


class _Sheet:
    """A chart with the zooms that are waiting for the worker, so that none is lost when a drawing is dropped."""

    def __init__(self, make: Callable[[], Drawing]) -> None:
        self._make = make
        self._drawing: Drawing | None = None
        self.moves: deque[Callable[[Drawing], None]] = deque()

    def drawing(self) -> Drawing:
        self._drawing = self._drawing or self._make()
        while self.moves:
            self.moves.popleft()(self._drawing)
        return self._drawing

    def image(self, width: int, height: int, scale: float) -> QImage:
        pixels = self.drawing().pixels(width, height, scale)
        return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()


class FigureView(QFrame):
    drawn = Signal()
    mark_clicked = Signal(object)

    def __init__(self, session: Session, empty_text: str = "", heading: QWidget | None = None) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName=_("Chart"))
        self._session, self._empty_text = session, empty_text
        self.chart: Chart | None = None
        self.image: QImage | None = None
        self._sheet: _Sheet | None = None
        self._pressed: QPoint | None = None
        self._title, self._band = label(role="heading", wrap=False), QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._title.setMinimumWidth(1)
        self._reset = button(_("Reset zoom"), self._restart, "quiet")
        self.save_button = button(_("Save…"), self._ask_to_save, "quiet", _("Save the chart as PNG, SVG or PDF"))
        self.area = QWidget(minimumHeight=120, minimumWidth=200, toolTip=_("Drag a box or turn the wheel to zoom"))
        self.setLayout(
            column(row(heading or self._title, STRETCH, self._reset, self.save_button), (self.area, 1), spacing=0)
        )
        self.setContentsMargins(8, 5, 6, 4)
        self._resized = QTimer(self, objectName="pause", singleShot=True)
        self._resized.timeout.connect(self._render)
        session.appearance.changed.connect(self._restart)
        self.show_chart(None)

    def show_chart(self, chart: Chart | None, *, at_once: bool = False) -> None:
        """It is drawn after a pause, in case another follows, unless it is wanted `at_once`."""
        self.chart = chart
        self._title.setText(chart.title if chart else "")
        self.setAccessibleName(_("Chart: {title}").format(title=chart.title) if chart else _("Chart"))
        self.save_button.setEnabled(chart is not None)
        self._restart()
        if at_once:
            self._resized.start(0)  # once the page is laid out

    def zoom(self, factor: float, around: Point | None = None) -> None:
        self._move(lambda drawing: drawing.zoom_by(factor, around))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            if self.image is not None:
                painter.drawImage(self.area.geometry(), self.image)
            else:
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.area.geometry(), flags, _("Drawing…") if self.chart else self._empty_text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start(_PAUSE_MS)

    def showEvent(self, event: QShowEvent) -> None:
        self._resized.start(_PAUSE_MS)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._reset.isHidden():  # a figure has thousands of parts, and each garbage collection would walk them all
            self._sheet = self._new_sheet()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            self._band.setGeometry(QRect(self._pressed, event.position().toPoint()).normalized())
            self._band.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, released, sheet = self._pressed, event.position().toPoint(), self._sheet
        self._pressed = None
        self._band.hide()
        if pressed is None or sheet is None:
            return
        start, end = self._point(pressed), self._point(released)
        if (released - pressed).manhattanLength() >= _SHORTEST_DRAG:
            self._move(lambda drawing: drawing.zoom_to(start, end))
        else:
            self._session.jobs.run((self, "click"), lambda _: sheet.drawing().mark_at(end), self._clicked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._restart()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_ZOOM_STEP ** (event.angleDelta().y() / 120), self._point(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = _Key(event.key())
        if key in _ZOOMS:
            self.zoom(_ZOOMS[key])
        elif key in _PANS:
            self._move(lambda drawing: drawing.pan(*_PANS[key]))
        elif key == _Key.Key_0:
            self._restart()
        else:
            super().keyPressEvent(event)

    def _point(self, place: QPoint) -> Point:
        area = self.area.geometry()
        return (place.x() - area.x()) / area.width(), (place.y() - area.y()) / area.height()

    def _clicked(self, mark: Any) -> None:
        if mark is not None:
            self.mark_clicked.emit(mark)

    def _move(self, move: Callable[[Drawing], None]) -> None:
        if self._sheet:
            self._sheet.moves.append(move)
            self._reset.show()
            self._render()

    def _new_sheet(self) -> _Sheet | None:
        chart, theme = self.chart, self._session.appearance.theme
        return _Sheet(lambda: Drawing(chart, theme)) if chart else None

    def _restart(self) -> None:
        self._sheet = self._new_sheet()
        self._reset.hide()
        self._resized.start(_PAUSE_MS)
        self._session.jobs.drop(self)
        if self.chart is None:
            self._show_image(None)

    def _render(self) -> None:
        if (sheet := self._sheet) and self.isVisible():
            size = self.area.width(), self.area.height(), self.devicePixelRatioF()
            self._session.jobs.run(self, lambda _: sheet.image(*size), self._show_image)

    def _show_image(self, image: QImage | None) -> None:
        self.image = image
        self.update()
        if image is not None:
            self.drawn.emit()

    def _ask_to_save(self) -> None:
        def save(path: Path) -> None:
            self._session.save(lambda: save_chart(chart, path), path)

        if (shown := self.chart) is not None:
            chart: Chart = shown
            kinds = [f"{name.upper()} (*.{name})" for name in FORMATS]
            ask_to_save(self, _("Save the chart"), chart.title, kinds, save)
