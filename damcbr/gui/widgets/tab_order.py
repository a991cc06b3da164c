"""Tab goes through the controls in the order in which they are laid out, not that in which they were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QStackedWidget, QTabWidget, QWidget


def follow_layout(root: QWidget) -> None:
    for first, second in pairwise(_controls(root)):
        QWidget.setTabOrder(first, second)


def _controls(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
    if isinstance(widget, QTabWidget | QStackedWidget):
        inside = [widget.widget(place) for place in range(widget.count())]
    elif isinstance(widget, QScrollArea):
        inside = [widget.widget()]
    else:
        inside = list(_laid_out(widget.layout()))
    for child in filter(None, inside):
        yield from _controls(child)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count())) if layout is not None else ()):
        if (widget := item.widget()) is not None:
            yield widget
        else:
            yield from _laid_out(item.layout())
