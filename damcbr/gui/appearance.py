"""Light and dark."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from damcbr.bundled import RESOURCES
from damcbr.gui.widgets.boxes import GuardingStyle
from damcbr.present.plots.theme import DARK, LIGHT
from damcbr.present.text.language import N_

SCHEMES = (N_("Follow the system"), N_("Light"), N_("Dark"))
_Role = QPalette.ColorRole


class Appearance(QObject):
    changing = Signal()
    changed = Signal()

    def __init__(self, window: QWidget, scheme: str) -> None:
        super().__init__(window)
        self._window = window
        if not isinstance(QApplication.style(), GuardingStyle):
            QApplication.setStyle(GuardingStyle("Fusion"))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self.choose(scheme)

    def choose(self, scheme: str) -> None:
        self.scheme = scheme if scheme in SCHEMES else SCHEMES[0]
        self._apply()

    def _apply(self) -> None:
        system = "Dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "Light"
        self.theme = theme = DARK if (system if self.scheme == SCHEMES[0] else self.scheme) == "Dark" else LIGHT
        palette = QPalette(QColor(theme.surface), QColor(theme.window))
        for colour, roles in (
            (theme.ink, (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.HighlightedText, _Role.ToolTipText)),
            (theme.field, (_Role.Base, _Role.ToolTipBase)),
            (theme.muted, (_Role.PlaceholderText,)),
            (theme.selection, (_Role.Highlight,)),
            (theme.accent, (_Role.Accent, _Role.Link)),
            (theme.line, (_Role.Mid,)),
        ):
            for role in roles:
                palette.setColor(role, QColor(colour))
        for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.muted))
        QApplication.setPalette(palette)
        if self._window.isVisible():  # restyling every widget takes as long again: let the event loop turn first
            QTimer.singleShot(1, self, self._restyle)
        else:
            self._restyle()

    def _restyle(self) -> None:
        self.changing.emit()
        self._window.setStyleSheet(
            Template((RESOURCES / "style.qss").read_text("utf-8")).substitute(asdict(self.theme))
        )
        self.changed.emit()
