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
        return [Path(text) for text in self.get("recent", [])]

    @property
    def last_project(self) -> Path | None:
        return Path(text) if (text := self.get("project")) else None

    def remember(self, path: Path, *, is_project: bool) -> None:
        recent = dict.fromkeys([path.absolute(), *self.recent])
        self.set("recent", [str(earlier) for earlier in recent][:_MOST_RECENT])
        if is_project:
            self.set("project", str(path.absolute()))
