"""Labels, buttons and layouts. A label made here shows any text as plain text."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def say(target: QLabel, text: str | None, tone: str = "") -> None:
    """Show the text in this tone, or hide the label if there is none."""
    target.setText(text or "")
    target.setVisible(bool(text))
    set_tone(target, tone)


def notice() -> QLabel:
    made = label(role="notice")
    made.hide()
    return made


def set_tone(widget: QWidget, tone: str) -> None:
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def button(text: str, action: Callable[[], Any], role: str = "", name: str = "") -> QPushButton | QToolButton:
    made = QToolButton() if role in ("quiet", "step") else QPushButton(autoDefault=False)
    made.setText(text)
    made.setProperty("role", role)
    made.setAccessibleName(name or text.replace("&", ""))
    made.setToolTip(name)
    made.clicked.connect(lambda: action())
    return made


def choice(name: str, items: Iterable[str] = (), changed: Callable[[], Any] | None = None) -> QComboBox:
    made = QComboBox(accessibleName=name, maxVisibleItems=20)
    made.addItems(list(items))
    if changed:
        made.activated.connect(lambda _: changed())
    return made


def narrow(box: QComboBox) -> QComboBox:
    """Long items, such as a file's headers, do not widen it."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(10)
    return box


def field(name: str, hint: str = "", text: str = "") -> QLineEdit:
    return QLineEdit(text, accessibleName=name, placeholderText=hint)


def row(*parts: Part, spacing: int = 8) -> QBoxLayout:
    """A part is a widget or layout, the same with a stretch factor, or STRETCH."""
    return _filled(QHBoxLayout(), parts, spacing)


def column(*parts: Part, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing)


def panel(layout: QLayout, margin: int = 0, width: int | None = None, name: str = "") -> QWidget:
    made = QWidget(objectName=name)
    layout.setContentsMargins(margin, margin, margin, margin)
    made.setLayout(layout)
    if width:
        made.setFixedWidth(width)
    return made


def scrolling(layout: QLayout, name: str) -> QScrollArea:
    area = QScrollArea(widgetResizable=True, accessibleName=name)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(panel(layout))
    return area


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
