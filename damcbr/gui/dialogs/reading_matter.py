"""Dialogs that only show something."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from damcbr.gui.widgets.basics import column
from damcbr.present.text.help import help_text
from damcbr.present.text.language import _
from damcbr.version import __version__


def show_in_dialog(parent: QWidget, title: str, content: QWidget, width: int, height: int) -> QDialog:
    dialog, close = QDialog(parent, windowTitle=title), QDialogButtonBox()
    close.addButton(_("Close"), QDialogButtonBox.ButtonRole.RejectRole)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    close.rejected.connect(dialog.reject)
    dialog.setLayout(column((content, 1), close))
    dialog.setContentsMargins(12, 12, 12, 12)
    dialog.resize(width, height)
    dialog.show()
    return dialog


def show_help(parent: QWidget) -> QDialog:
    text = QTextBrowser(accessibleName=_("Help"), openLinks=False)
    text.document().setDocumentMargin(16)
    text.setMarkdown(help_text())
    return show_in_dialog(parent, _("Help for damcbr {version}").format(version=__version__), text, 780, 640)
