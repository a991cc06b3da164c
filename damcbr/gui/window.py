"""The frame. It paints at once; the numerical libraries load behind it, and then the workspace moves in."""

import gc
import logging
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QPaintEvent
from PySide6.QtWidgets import QMainWindow

from damcbr.bundled import RESOURCES
from damcbr.errors import InputError
from damcbr.gui.appearance import Appearance
from damcbr.gui.jobs import Jobs
from damcbr.gui.preferences import Preferences
from damcbr.gui.widgets.activity import Activity
from damcbr.gui.widgets.basics import label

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
        self.statusBar().addPermanentWidget(Activity(self.jobs))
        if not self.restoreGeometry(self.preferences.get("geometry", QByteArray())):
            self.resize(self.screen().availableSize().boundedTo(QSize(1366, 768)))

    def report(self, error: BaseException) -> None:
        """Bad input is explained. Anything else is also logged, and the window lives on."""
        message = str(error)
        if not isinstance(error, InputError):
            logging.getLogger("damcbr").error("Unexpected error", exc_info=error)
            where = f" The details are in {self._error_log}." if self._error_log else ""
            message = f"Something went wrong in damcbr ({type(error).__name__}: {error}).{where}"
        if self.workspace:
            self.workspace.tell(message, "alarm")
        else:
            self._starting.setText(message)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, lambda: self.jobs.run("load", lambda _: _load_libraries(), self._move_in))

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
        if self.workspace:
            self.workspace.session.close()
        super().closeEvent(event)

    def _move_in(self, _: None) -> None:
        from damcbr.gui.menus import add_menus
        from damcbr.gui.workspace import Workspace

        self.workspace = Workspace(self.jobs, self.appearance, self.preferences)
        self.setCentralWidget(self.workspace)
        self.workspace.page("Today").chart.drawn.connect(gc.freeze, Qt.ConnectionType.SingleShotConnection)
        add_menus(self, self.workspace)
        self.workspace.file_flows.start(self._source or self.preferences.last_project, self._settings)


def _load_libraries() -> None:
    # Imports make lasting objects, as do the first search and chart. Unless they are frozen, every full garbage
    # collection walks them all, and holds up the window.
    gc.disable()
    try:
        import_module("damcbr.gui.menus")
        import_module("damcbr.cbr.exact")
    finally:
        gc.freeze()
        gc.enable()


def _files(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
