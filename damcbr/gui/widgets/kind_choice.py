"""What a plan is given in: gates, opening or outflow."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from damcbr.dam.studies.plans import ReleaseKind
from damcbr.present.text.language import N_, _

_NAMES = {ReleaseKind.GATES: N_("gates"), ReleaseKind.OPENING: N_("opening (m)"), ReleaseKind.OUTFLOW: "m³/s"}


class KindChoice(QComboBox):
    def __init__(self) -> None:
        super().__init__(accessibleName=_("What your plan is given in"))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._kinds: list[ReleaseKind] = []

    @property
    def kind(self) -> ReleaseKind | None:
        return self._kinds[self.currentIndex()] if self._kinds else None

    def offer(self, kinds: Sequence[ReleaseKind], chosen: ReleaseKind | None = None) -> None:
        """The choice stays, if it can."""
        chosen, self._kinds = chosen or self.kind, list(kinds)
        self.clear()
        self.addItems([_(_NAMES[kind]) for kind in kinds])
        self.setCurrentIndex(self._kinds.index(chosen) if chosen in self._kinds else 0)
        self.setEnabled(bool(kinds))
