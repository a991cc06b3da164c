"""The window's language: which one, and the words of Qt's own dialogs and menus."""

from PySide6.QtCore import QLocale, QTranslator

from damcbr.gui.preferences import Preferences
from damcbr.present.text.language import ENGLISH, LANGUAGES, N_, _

# Qt comes with neither Malay nor Vietnamese.
_QT_WORDS = {
    N_("&Open"),
    N_("&Save"),
    N_("&Choose"),
    N_("&Print"),
    N_("&Yes"),
    N_("&No"),
    N_("Open"),
    N_("Save"),
    N_("Cancel"),
    N_("Close"),
    N_("Print"),
    N_("&Look in:"),
    N_("File &name:"),
    N_("Files of &type:"),
    N_("Directory:"),
    N_("Computer"),
    N_("Name"),
    N_("Size"),
    N_("Type"),
    N_("Date Modified"),
    N_("%1 already exists.\nDo you want to replace it?"),
    N_("&Undo"),
    N_("&Redo"),
    N_("Cu&t"),
    N_("&Copy"),
    N_("&Paste"),
    N_("Delete"),
    N_("Select All"),
}


class QtWords(QTranslator):
    def isEmpty(self) -> bool:
        return False

    def translate(self, context: str, text: str, disambiguation: str | None = None, count: int = -1) -> str:
        is_key_name = context == "QShortcut"
        return _(text) if text in _QT_WORDS and not is_key_name else text


def preferred_language(preferences: Preferences) -> str:
    """The one that was chosen; before any was, the system's."""
    wanted = [preferences.get("language"), *(name.partition("-")[0] for name in QLocale.system().uiLanguages())]
    return next((code for code in wanted if code in LANGUAGES), ENGLISH)
