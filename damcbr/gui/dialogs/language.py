"""A change of language builds every page anew, so it asks first where work would be lost."""

from PySide6.QtWidgets import QWidget

from damcbr.gui.dialogs.form import ConfirmDialog
from damcbr.present.text.language import _


class LanguageDialog(ConfirmDialog):
    def __init__(self, parent: QWidget) -> None:
        text = _(
            "Changing the language clears the What-if and Compare pages. A scenario or a comparison that you have not "
            "saved will be lost."
        )
        super().__init__(parent, _("Change the language"), text, _("Change the language"), {})
