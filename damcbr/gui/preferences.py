"""What the window remembers between runs. Where nothing can be written, it just forgets."""

from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from PySide6.QtCore import QSettings

_MOST_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        self._stored = QSettings(
            str(user_config_path("damcbr", appauthor=False) / "window.ini"), QSettings.Format.IniFormat
        )

    def get(self, name: str, default: Any = "") -> Any:
        return self._stored.value(name, default, type(default))

    def set(self, name: str, value: Any) -> None:
        self._stored.setValue(name, value)
        self._stored.sync()

    @property
    def recent(self) -> list[Path]:
        return self._paths("recent")

    @property
    def dams(self) -> list[Path]:
        """The projects on the Dams page."""
        return self._paths("dams")

    @dams.setter
    def dams(self, paths: list[Path]) -> None:
        self.set("dams", list(map(str, paths)))

    @property
    def asked_for_danger_level(self) -> list[Path]:
        return self._paths("asked_for_danger_level")

    @asked_for_danger_level.setter
    def asked_for_danger_level(self, paths: list[Path]) -> None:
        self.set("asked_for_danger_level", list(map(str, paths)))

    @property
    def watched_folders(self) -> dict[Path, Path]:
        """By project. They are kept here and not in the project, as a folder belongs to one computer."""
        paths = self._paths("watched_folders")
        return dict(zip(paths[::2], paths[1::2], strict=False))

    @watched_folders.setter
    def watched_folders(self, folders: dict[Path, Path]) -> None:
        self.set("watched_folders", [str(path) for pair in folders.items() for path in pair])

    @property
    def last_project(self) -> Path | None:
        return Path(text) if (text := self.get("project")) else None

    def remember(self, path: Path, *, is_project: bool) -> None:
        recent = dict.fromkeys([path.absolute(), *self.recent])
        self.set("recent", [str(earlier) for earlier in recent][:_MOST_RECENT])
        if is_project:
            self.set("project", str(path.absolute()))

    def _paths(self, name: str) -> list[Path]:
        self._stored.sync()  # another window may have added to them
        return [Path(text) for text in self.get(name, []) if text]
