"""Choose the project from which a dam takes the release of the dam above it."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QWidget

from damcbr.gui.dialogs.form import FormDialog, operator_field
from damcbr.gui.widgets.basics import choice, label
from damcbr.present.text.language import _


class DamAboveDialog(FormDialog):
    def __init__(self, parent: QWidget, name: str, others: Mapping[Path, str], now: Path | None, operator: str) -> None:
        super().__init__(parent, _("The dam above"), _("Save"))
        names: dict[Path | None, str] = {None: _("None")}
        if now:
            names[now] = now.stem
        names.update(others.items())
        self._paths, self.above = list(names), choice(_("The dam above"), names.values())
        self.above.setCurrentIndex(self._paths.index(now))
        self.operator, form = operator_field(operator), QFormLayout()
        form.addRow(_("The dam above"), self.above)
        form.addRow(_("Your name, for the log"), self.operator)
        about = _(
            "{dam} takes the release of the dam above from that project's readings, and its planned release from its "
            "schedule. Both count after their travel time."
        )
        self.arrange(label(about.format(dam=name)), form)

    @property
    def chosen(self) -> Path | None:
        return self._paths[self.above.currentIndex()]
