"""The hours that each value of a storm or a plan covers."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from damcbr.dam.history.history import DAY
from damcbr.present.text.language import _


class StepChoice(QComboBox):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    @property
    def hours(self) -> float:
        return self.currentData() or DAY

    def offer(self, steps: Sequence[float], chosen: float) -> None:
        self.clear()
        for hours in sorted({*steps, chosen}, reverse=True):
            name = {DAY: _("each day"), 1: _("each hour")}.get(hours, _("each {count} hours"))
            self.addItem(name.format(count=f"{hours:g}"), float(hours))
        self.setCurrentIndex(self.findData(float(chosen)))
        self.setVisible(self.count() > 1)
