"""Saying that a project is damaged, and what can be done."""

from datetime import UTC, datetime
from pathlib import Path

from damcbr.errors import InputError, as_field, option_style
from damcbr.store import backups
from damcbr.store.backups import Backup


class Damaged(InputError):
    """A project that is damaged, or gone from beside its backups. `backup` is the newest whole one, if there is any."""

    def __init__(self, path: Path, *, may_be_foreign: bool = False) -> None:
        self.path, self.backup = path, backups.to_restore(path)
        cause = "it is damaged, or it is not a damcbr project" if may_be_foreign else "it is damaged"
        aim = "go back to it and keep the damaged file"
        if not path.exists():
            cause, aim = "it was moved or deleted, and its backups still hold the name", "bring it back"
        self.diagnosis = f"{path}: {cause}. Nothing was changed."
        if self.backup is None:
            cure = f"There is no whole backup in {backups.folder_of(path)}. {other_ways_back(path)}"
        else:
            self.diagnosis += f" The newest whole backup is {self.backup.path}, made {when_made(self.backup)}."
            in_window = option_style.get() is as_field
            how = "open the project again" if in_window else f'run: damcbr restore "{path}"'
            cure = f"To {aim}, {how}" + "." * in_window
        super().__init__(f"{self.diagnosis} {cure}")


def other_ways_back(path: Path) -> str:
    """What to do with no backup under its name. A file with nothing left in it cannot show which are its own."""
    if names := backups.names_left(path):
        return f"If it was called {' or '.join(names)} before, give it that name again, and restore it."
    return "Open a copy of your own, or a new project."


def when_made(backup: Backup) -> str:
    """Such as "2025-11-10 08:00, 3 hours ago"."""
    minutes = max(0, int((datetime.now(UTC) - backup.made).total_seconds() // 60))
    count, unit = minutes, "minute"
    if minutes >= 48 * 60:
        count, unit = minutes // (24 * 60), "day"
    elif minutes >= 120:
        count, unit = minutes // 60, "hour"
    return f"{backup.made.astimezone():%Y-%m-%d %H:%M}, {count} {unit}{'s' * (count != 1)} ago"
