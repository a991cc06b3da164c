"""Guards each combo box, spin box and slider of the application against a passing wheel and the other decimal mark."""

from typing import Any

from PySide6.QtCore import QEvent, QLocale, QObject, Qt
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QProxyStyle,
    QSlider,
    QSpinBox,
    QWidget,
)


class GuardingStyle(QProxyStyle):
    """A style meets each widget before it is shown. A filter on the application would run Python for every event."""

    def polish(self, target: Any) -> Any:
        if isinstance(target, QComboBox | QAbstractSpinBox | QSlider) and not target.property("guarded"):
            target.setProperty("guarded", True)
            _WheelGuard(target)
            if isinstance(target, QSpinBox | QDoubleSpinBox):
                _EitherMark(target)
        return super().polish(target)


class _WheelGuard(QObject):
    """Without the focus, a box leaves the wheel to the page."""

    def __init__(self, box: QWidget) -> None:
        super().__init__(box)
        if box.focusPolicy() == Qt.FocusPolicy.WheelFocus:
            box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.installEventFilter(self)

    def eventFilter(self, box: Any, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel or box.hasFocus():
            return False
        event.ignore()
        return True


class _EitherMark(QValidator):
    """Typed or pasted, a comma is a decimal mark, as in every other field, whatever the computer's language."""

    def __init__(self, box: QSpinBox | QDoubleSpinBox) -> None:
        super().__init__(box)
        box.setLocale(QLocale.c())
        if edit := box.findChild(QLineEdit):
            edit.setValidator(self)

    def validate(self, text: str, cursor: int) -> Any:
        box: Any = self.parent()
        number = text.removeprefix(box.prefix()).removesuffix(box.suffix())
        if text != box.specialValueText():
            text = text.replace(number, number.replace(",", "."), 1)
        verdict = box.validate(text, cursor)
        # Were the mark dropped from a whole number, 1,5 would become 15. It stays, and the text is not taken.
        if verdict[0] == QValidator.State.Invalid and {",", "."} & set(number):
            return QValidator.State.Intermediate, text, cursor
        return verdict

    def fixup(self, text: str) -> str:
        return text
