"""The menus and their keys."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from damcbr.cbr import INDEX_NAMES
from damcbr.dam.precedents.models import MODEL_NAMES
from damcbr.gui.appearance import SCHEMES
from damcbr.gui.dialogs.language import LanguageDialog
from damcbr.gui.dialogs.reading_matter import show_help
from damcbr.gui.flows.handover import hand_over
from damcbr.gui.workspace import DAMS, PAGES, Workspace
from damcbr.present.text.language import LANGUAGES, _, current

_MESSAGE_MS = 8000


def add_menus(window: QMainWindow, workspace: Workspace, choose_language: Callable[[str], None]) -> None:
    session, files, edits, bar = workspace.session, workspace.file_flows, workspace.edit_flows, window.menuBar()
    menu = bar.addMenu(_("&File"))
    _add(menu, _("&Open…"), files.ask_to_open, "Ctrl+O")
    recent = menu.addMenu(_("Open &recent"))
    recent.aboutToShow.connect(partial(_list_recent, recent, workspace))
    _add(menu, _("Open the &sample"), session.open_sample)
    _add(menu, _("Open the dail&y sample"), partial(session.open_sample, hourly=False))
    _add(menu, _("&New project from files…"), partial(files.ask_to_import, new=True))
    menu.addSeparator()
    _add(menu, _("&Import…"), files.ask_to_import, "Ctrl+I")
    undo = _add(menu, _("&Undo the last import…"), edits.undo_import)
    menu.aboutToShow.connect(lambda: undo.setEnabled(session.is_open and session.dam.last_import is not None))
    _add(menu, _("&Watch a folder…"), workspace.ask_to_watch)
    stop = _add(menu, _("S&top watching the folder"), workspace.stop_watching)
    menu.aboutToShow.connect(lambda: stop.setEnabled(session.project_path in workspace.folder_watch.folders))
    menu.addSeparator()
    _add(menu, _("&Hand-over…"), partial(hand_over, workspace, session), "Ctrl+P")
    _add(menu, _("&Back up the project…"), files.back_up)
    _add(menu, _("&Export the readings…"), files.export_readings)
    _add(menu, _("Export every obser&vation…"), files.export_observations)
    _add(menu, _("Export the &log…"), files.export_log)
    menu.addSeparator()
    _add(menu, _("&Quit"), window.close, "Ctrl+Q")

    menu = bar.addMenu(_("&Dam"))
    _add(menu, _("&Add reading…"), edits.type_reading, "Ctrl+N")
    _add(menu, _("Add &forecast…"), edits.type_forecast, "Ctrl+F")
    _add(menu, _("&Record a move…"), edits.record_move, "Ctrl+D")
    _add(menu, _("&Correct a move…"), edits.correct_move, "Ctrl+Shift+D")
    _add(menu, _("&Warn downstream…"), edits.warn_downstream, "Ctrl+W")
    _add(menu, _("&Mark the alarm as seen"), workspace.alarm_bar.mark_seen, "F8")
    _add(menu, _("&Test the alarm's sound"), QApplication.beep)
    _add(menu, _("Set &up step by step"), workspace.lead_set_up)
    _add(menu, _("Dam &settings…"), edits.edit_settings, "Ctrl+,")

    menu = bar.addMenu(_("&View"))
    for number, name in enumerate([DAMS, *PAGES]):
        _add(menu, _(name), partial(workspace.page, name), f"Ctrl+{number}")
    menu.addSeparator()
    _add(menu, _("The day &before"), partial(workspace.header.step, -1), "Alt+Left")
    _add(menu, _("The day &after"), partial(workspace.header.step, 1), "Alt+Right")
    _add(menu, _("An hour &earlier"), partial(workspace.header.step_hours, -1), "Alt+Shift+Left")
    _add(menu, _("An hour la&ter"), partial(workspace.header.step_hours, 1), "Alt+Shift+Right")
    _add(menu, _("The &last day"), partial(session.set_day, date.max), "Alt+End")
    menu.addSeparator()
    schemes = {scheme: _(scheme) for scheme in SCHEMES}
    _add_choice(menu.addMenu(_("&Colours")), schemes, session.appearance.scheme, partial(_choose_scheme, workspace))
    languages = menu.addMenu(_("Lan&guage"))
    _add_choice(languages, LANGUAGES, current().code, partial(_ask_language, workspace, languages, choose_language))

    menu = bar.addMenu(_("&Method"))
    _add_choice(menu.addMenu(_("&Model")), MODEL_NAMES, session.model, lambda name: session.set_method(model=name))
    _add_choice(menu.addMenu(_("&Index")), INDEX_NAMES, session.index, lambda name: session.set_method(index=name))
    _add(bar.addMenu(_("&Help")), _("damcbr in plain &words"), partial(show_help, window), "F1")

    window.statusBar().addWidget(workspace.where, 1)
    session.told.connect(lambda text: window.statusBar().showMessage(text, _MESSAGE_MS))


def _add(menu: QMenu, text: str, do: Callable[[], Any], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(keys)
    action.triggered.connect(lambda: do())
    return action


def _add_choice(menu: QMenu, names: Iterable[str], chosen: str, choose: Callable[[str], None]) -> None:
    """A mapping gives each name its title."""
    group = QActionGroup(menu)
    for name in names:
        title = names[name] if isinstance(names, Mapping) else name
        action = group.addAction(_add(menu, title, partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == chosen)


def _ask_language(workspace: Workspace, menu: QMenu, choose: Callable[[str], None], code: str) -> None:
    if code == current().code or not workspace.may_hold_unsaved_work:
        choose(code)
        return
    dialog, as_it_was = LanguageDialog(workspace.window()), menu.actions()[list(LANGUAGES).index(current().code)]
    dialog.accepted.connect(lambda: choose(code))
    dialog.rejected.connect(lambda: as_it_was.setChecked(True))
    dialog.open()


def _list_recent(menu: QMenu, workspace: Workspace) -> None:
    menu.clear()
    for path in workspace.preferences.recent:
        _add(menu, str(path).replace("&", "&&"), partial(workspace.file_flows.open, path))
    if menu.isEmpty():
        menu.addAction(_("Nothing yet")).setEnabled(False)


def _choose_scheme(workspace: Workspace, scheme: str) -> None:
    workspace.session.appearance.choose(scheme)
    workspace.preferences.set("scheme", scheme)
