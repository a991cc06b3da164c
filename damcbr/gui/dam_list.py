"""The user's projects and how each stands. It is kept current whatever page is in front, so no alarm goes unseen."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from damcbr.app.project import dams
from damcbr.dam.advice.situation import Situation
from damcbr.gui.preferences import Preferences
from damcbr.gui.session import Session


class DamList(QObject):
    changed = Signal()
    checked = Signal(object)  # a dam's situation, whether or not it has changed

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session)
        self._session, self._preferences = session, preferences
        self.paths = preferences.dams
        self.situations: dict[Path, Situation] = {}  # of those that have been read, and of the open project
        session.switched.connect(self._add_open_project)
        session.ticked.connect(self._check_at_leisure)

    def add(self, *paths: Path) -> None:
        self._keep([*self._preferences.dams, *(path.resolve() for path in paths)])

    def remove(self, path: Path) -> None:
        self._keep([other for other in self._preferences.dams if other != path])

    def name_of(self, path: Path) -> str:
        return self.situations[path].name if path in self.situations else path.stem

    def check(self) -> None:
        for path in self._followed():
            self._check(path)

    def _followed(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, [self._session.project_path, *self.paths])))

    def _keep(self, paths: list[Path]) -> None:
        self.paths = self._preferences.dams = list(dict.fromkeys(paths))
        self.situations = {path: each for path, each in self.situations.items() if path in self._followed()}
        self.changed.emit()

    def _add_open_project(self) -> None:
        self.add(*filter(None, [self._session.project_path]))

    def _check_at_leisure(self) -> None:
        """The advice that the operator is waiting for comes first."""
        session = self._session
        if (session.advice or session.advice_error) and not session.jobs.is_writing:
            self.check()

    def _check(self, path: Path) -> None:
        earlier, opened = self.situations.get(path), self._session.dam if path == self._session.project_path else None
        self._session.jobs.run_behind(
            ("situation", path),
            lambda: dams.situation_of(path, earlier, opened),
            self._update,
            partial(self._fail, path),
        )

    def _fail(self, path: Path, error: BaseException) -> None:
        self._update(dams.refused(path, path.stem, f"{path}: {type(error).__name__}: {error}"))

    def _update(self, situation: Situation) -> None:
        path, earlier = situation.path, self.situations.get(situation.path)
        if path in self._followed():
            self.situations[path] = situation
            self.checked.emit(situation)
            if situation is not earlier:
                self.changed.emit()
