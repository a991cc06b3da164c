"""Warnings above a chart. Beyond a few lines they scroll, so that the chart keeps its room."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from damcbr.gui.widgets.basics import notice, say
from damcbr.present.text.language import _


class WarningList(QScrollArea):
    def __init__(self, most_lines: float = 4.6) -> None:
        """The part of a line shows that more follows."""
        super().__init__(widgetResizable=True, accessibleName=_("Warnings"))
        self._label, self._most_lines = notice(), most_lines
        self.setWidget(self._label)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def show_texts(self, texts: Sequence[str]) -> None:
        self._say("\n".join(f"△ {text}" for text in texts), "caution")

    def show_error(self, error: BaseException) -> None:
        self._say(str(error), "alarm")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _say(self, text: str, tone: str) -> None:
        say(self._label, text, tone)
        self.setVisible(bool(text))
        self._fit()

    def _fit(self) -> None:
        most = round((self._most_lines + 0.5) * self.fontMetrics().lineSpacing())
        self.setFixedHeight(max(0, min(self._label.heightForWidth(self.width()), most)))
