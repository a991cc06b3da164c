"""Keeps looking at each project's watched folder, whichever dam is open."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from damcbr.app.intake import watched_folders
from damcbr.app.intake.watched_folders import FolderScan, Waiting
from damcbr.gui.preferences import Preferences
from damcbr.gui.session import Session
from damcbr.present.text.formats import some_of
from damcbr.present.text.language import _


class FolderWatch(QObject):
    changed = Signal()
    question_raised = Signal()

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session)
        self._session, self._preferences = session, preferences
        self.folders = preferences.watched_folders  # by project
        self.looks: dict[Path, FolderScan] = {}
        self._faulty: set[Path] = set()  # tried once a minute, so that a fault does not flood the error log
        session.ticked.connect(self.check)
        session.minute_passed.connect(lambda: self._faulty.clear())

    def set_folder(self, project: Path, folder: Path | None) -> None:
        """None ends the watch."""
        folders = self._preferences.watched_folders | {project: folder}
        self.folders = self._preferences.watched_folders = {each: of for each, of in folders.items() if of}
        self.looks.pop(project, None)
        self._session.jobs.drop(("watch", project))
        self.changed.emit()
        self.check()

    def set_aside(self, project: Path, waiting: Waiting) -> None:
        self._session.jobs.write(lambda: watched_folders.set_aside(project, waiting), lambda _: self.check())

    def unfinished(self, project: Path) -> list[str]:
        """The files that the logger may still be writing."""
        return [each.file.name for each in self.looks.get(project, FolderScan()).waiting if not each.question]

    def check(self) -> None:
        for project, folder in self.folders.items():
            if project in self._faulty:
                continue
            work = partial(watched_folders.look, project, folder, self.looks.get(project, FolderScan()))
            self._session.jobs.run_behind(
                ("watch", project), work, partial(self._update, project), partial(self._fail, project)
            )

    def _fail(self, project: Path, error: BaseException) -> None:
        self._faulty.add(project)
        self._update(project, replace(self.looks.get(project, FolderScan()), imported=(), problem=str(error)))

    def _update(self, project: Path, look: FolderScan) -> None:
        earlier, self.looks[project] = self.looks.get(project, FolderScan()), look
        if look.imported and project == self._session.project_path:
            names = some_of(list(look.imported), 3)
            self._session.told.emit(_("Imported from the watched folder: {files}").format(files=names))
            self._session.reload_if_changed(anew=True)
        asked, asked_before = ({waiting.file for waiting in each.questions} for each in (look, earlier))
        if asked - asked_before or (look.problem and not earlier.problem):
            self.question_raised.emit()
        if (look.waiting, look.problem) != (earlier.waiting, earlier.problem):
            self.changed.emit()
