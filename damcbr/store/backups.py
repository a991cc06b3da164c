"""The backups that are kept without being asked, in a folder beside the project."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from damcbr.store.files import SUFFIX, connected, is_whole, write_whole

_FOLDER_SUFFIX = ".backups"
_NAME = re.compile(rf"(\d+)_(\d{{4}}-\d\d-\d\dT\d{{6}}Z)_([0-9a-f]{{8}}){re.escape(SUFFIX)}")
# A smaller project is backed up after each change. A larger one waits an hour for each such part, to bound the cost.
_BYTES_AN_HOUR = 2_000_000
_CHANGES_KEPT, _DAYS_KEPT, _MONTHS_KEPT = 3, 5, 3


class Backup(NamedTuple):
    number: int  # gives the order, as a clock can be wrong
    made: datetime
    origin: str  # tells it from the backups of an earlier project that had the same name
    path: Path


def folder_of(project: Path) -> Path:
    return project.with_name(project.name + _FOLDER_SUFFIX)


def is_backup(path: Path) -> bool:
    return path.resolve().parent.suffix == _FOLDER_SUFFIX and bool(_NAME.fullmatch(path.name))


def origin_of(db: sqlite3.Connection) -> str:
    """From the project's first source, which never changes."""
    first = db.execute("SELECT time, digest FROM sources ORDER BY id LIMIT 1").fetchone()
    return f"{crc32(ascii(first).encode()):08x}"


def listed(project: Path) -> list[Backup]:
    """Newest first. Other files in the folder are never touched."""
    found = []
    with suppress(OSError):
        for path in folder_of(project).iterdir():
            if name := _NAME.fullmatch(path.name):
                with suppress(ValueError):
                    found.append(Backup(int(name[1]), datetime.fromisoformat(name[2]), name[3], path))
    return sorted(found, reverse=True)


def is_due(project: Path) -> bool:
    wait, earlier = timedelta(hours=project.stat().st_size // _BYTES_AN_HOUR), listed(project)
    return not earlier or abs(datetime.now(UTC) - earlier[0].made) >= wait


def add(project: Path, content: bytes, origin: str) -> None:
    """`content` must have been checked. Older backups go only once this one is written."""
    number = max((backup.number for backup in listed(project)), default=0) + 1
    folder_of(project).mkdir(exist_ok=True)
    write_whole(folder_of(project) / f"{number:06}_{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}_{origin}{SUFFIX}", content)
    own = [backup for backup in listed(project) if backup.origin == origin]
    kept = {
        *own[:_CHANGES_KEPT],
        *_last_of_each(own, lambda made: made.date())[:_DAYS_KEPT],
        *_last_of_each(own, lambda made: (made.year, made.month))[:_MONTHS_KEPT],
    }
    for backup in set(own) - kept:
        with suppress(OSError):  # such as one that is open: it goes next time
            backup.path.unlink()


def newest_whole(project: Path) -> Backup | None:
    """Of this project, or of the last one that was backed up here if the damage hides which it is."""
    found, origin = listed(project), None
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError), connected(project, "ro") as db:
        origin = origin_of(db)
    own = [each for each in found if each.origin == origin] or [
        each for each in found if each.origin == found[0].origin
    ]
    for backup in own:
        with suppress(sqlite3.DatabaseError), connected(backup.path, "ro") as db:
            if is_whole(db):
                return backup
    return None


def _last_of_each(backups: list[Backup], period: Callable[[datetime], object]) -> list[Backup]:
    last = {period(backup.made): backup for backup in reversed(backups)}
    return sorted(last.values(), reverse=True)
