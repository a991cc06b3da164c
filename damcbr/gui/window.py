"""The frame. It paints at once; the numerical libraries load behind it, and then the workspace moves in."""

import gc
import logging
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from damcbr.bundled import RESOURCES
from damcbr.errors import InputError
from damcbr.gui.appearance import Appearance
from damcbr.gui.jobs import Jobs
from damcbr.gui.preferences import Preferences
from damcbr.gui.translation import QtWords, preferred_language
from damcbr.gui.widgets.activity import Activity
from damcbr.gui.widgets.basics import label, say
from damcbr.present.text import language
from damcbr.present.text.language import _

if TYPE_CHECKING:
    from damcbr.gui.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(
        self, source: Path | None = None, error_log: Path | None = None, settings: dict[str, str] | None = None
    ) -> None:
        super().__init__()
        self._source, self._error_log, self._painted = source, error_log, False
        self._settings = settings or {}  # for this run only
        self.workspace: Workspace | None = None
        self.preferences, self.jobs = Preferences(), Jobs(self)
        self.appearance = Appearance(self, self.preferences.get("scheme"))
        self.jobs.failed.connect(self.report)
        self.setWindowTitle("damcbr")
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        self._starting = label("Starting damcbr…", "title")
        self._starting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setCentralWidget(self._starting)
        self._language, self._qt_words = preferred_language(self.preferences), QtWords(self)
        self.translation_note = label(role="muted", wrap=False)
        self.translation_note.hide()
        self.statusBar().addPermanentWidget(Activity(self.jobs))
        self.statusBar().addPermanentWidget(self.translation_note)
        if not self.restoreGeometry(self.preferences.get("geometry", QByteArray())):
            self.resize(self.screen().availableSize().boundedTo(QSize(1366, 768)))

    def report(self, error: BaseException) -> None:
        """Bad input is explained. Anything else is also logged, and the window lives on."""
        message = str(error)
        if not isinstance(error, InputError):
            logging.getLogger("damcbr").error("Unexpected error", exc_info=error)
            message = _("Something went wrong in damcbr ({fault}).").format(fault=f"{type(error).__name__}: {error}")
            if self._error_log:
                message += " " + _("The details are in {file}.").format(file=self._error_log)
        if self.workspace:
            self.workspace.tell(message, "alarm")
        else:
            self._starting.setText(message)

    def choose_language(self, code: str) -> None:
        """The pages are built anew around the same dam and day, once all that is being saved has been."""
        self._language = code
        self.preferences.set("language", code)
        self.jobs.write(lambda: language.loaded(code), self._rebuild)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._load)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.workspace and _files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.workspace and (files := _files(event.mimeData())):
            event.acceptProposedAction()
            self.workspace.file_flows.take(files)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.set("geometry", self.saveGeometry())
        self.hide()
        self.jobs.close()
        QApplication.removeTranslator(self._qt_words)
        if self.workspace:
            self.workspace.session.close()
        super().closeEvent(event)

    def _load(self) -> None:
        self.jobs.run("load", lambda _: _load_libraries(self._language), self._move_in)

    def _move_in(self, _loaded: None) -> None:
        workspace = self._build()
        workspace.page("Today").chart.drawn.connect(gc.freeze, Qt.ConnectionType.SingleShotConnection)
        self._open_first(workspace)

    def _rebuild(self, _loaded: object) -> None:
        if self.jobs.is_writing:
            self.choose_language(self._language)
        elif (old := self.workspace) and self._language != language.current().code:
            self.jobs.drop_all()
            self.takeCentralWidget()
            self.statusBar().removeWidget(old.where)
            self.menuBar().clear()
            menus = [menu for menu in self.menuBar().findChildren(QMenu) if menu.title()]  # not Qt's own overflow
            for part in (old, old.where, *menus):
                part.deleteLater()
            workspace = self._build((old.session.model, old.session.index))
            workspace.take_over(old)
            if not workspace.session.is_open:
                self._open_first(workspace)

    def _build(self, method: tuple[str, ...] = ()) -> "Workspace":
        from damcbr.gui.menus import add_menus
        from damcbr.gui.workspace import Workspace

        language.choose(self._language)
        QApplication.removeTranslator(self._qt_words)
        if not language.is_english():
            QApplication.installTranslator(self._qt_words)
        say(self.translation_note, language.translation_note())
        self.workspace = Workspace(self.jobs, self.appearance, self.preferences)
        self.workspace.session.set_method(*method)
        self.setCentralWidget(self.workspace)
        add_menus(self, self.workspace, self.choose_language)
        return self.workspace

    def _open_first(self, workspace: "Workspace") -> None:
        source, hourly = self._source or self.preferences.last_project, self.preferences.get("hourly_sample", True)
        workspace.file_flows.start(source, self._settings, hourly_sample=hourly)


def _load_libraries(code: str) -> None:
    # Imports make lasting objects, as do the first search and chart. Unless they are frozen, every full garbage
    # collection walks them all, and holds up the window.
    gc.disable()
    gc.set_threshold(*gc.get_threshold()[:2], 1)  # old charts are cycles, and a heap of them takes long to free
    try:
        import_module("damcbr.gui.menus")
        import_module("damcbr.cbr.exact")
        language.loaded(code)
    finally:
        gc.freeze()
        gc.enable()


def _files(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
