"""A slider with a box, for one reading."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from damcbr.gui.widgets.basics import label, row
from damcbr.present.text.formats import UNKNOWN
from damcbr.present.text.language import _

_MOST = 1e6  # the box goes far beyond the slider


class Dial(QWidget):
    """`changed` is None until the user moves it."""

    moved = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.changed: float | None = None
        self._size = self._step = 1.0
        self._name = label(name, wrap=False)
        self._name.setFixedWidth(115)
        self.slider = QSlider(Qt.Orientation.Horizontal, accessibleName=name)
        self.box = QDoubleSpinBox(accessibleName=name, keyboardTracking=False)
        self.box.setFixedWidth(115)
        self.slider.valueChanged.connect(lambda steps: self.box.setValue(steps * self._step))
        self.box.valueChanged.connect(self._on_change)
        self.setLayout(row(self._name, (self.slider, 1), self.box))

    def start(self, name: str, value: float, span: tuple[float, float], unit: str, size: float, decimals: int) -> None:
        """`size` is the unit's size in the terms of `value` and `span`."""
        self.changed, self._size, self._step = None, size, 10.0**-decimals
        self._name.setText(name)
        with QSignalBlocker(self.box), QSignalBlocker(self.slider):
            for part in (self.box, self.slider):
                part.setAccessibleName(name)
            self.box.setDecimals(decimals)
            self.box.setSingleStep(self._step)
            self.box.setRange(0 if span[0] == 0 else -_MOST, span[1] if not unit else _MOST)
            self.box.setSuffix(f" {unit}" if unit else "")
            self.slider.setRange(*(round(end / size / self._step) for end in span))
            self.slider.setPageStep(max(1, (self.slider.maximum() - self.slider.minimum()) // 20))
            self.box.setValue((span[0] if math.isnan(value) else value) / size)
            self.slider.setValue(round(self.box.value() / self._step))
        if math.isnan(value):
            self._name.setText(f"{name} ({_(UNKNOWN)})" if len(name) < 8 else f"{name}?")

    def _on_change(self, shown: float) -> None:
        self.changed = shown * self._size
        self._name.setText(self.box.accessibleName())
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(shown / self._step))
        self.moved.emit()
