"""The backups that are kept without being asked, in a folder beside the project."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from damcbr.store import checksums
from damcbr.store.files import DRAFT, SUFFIX, connected, is_whole, write_whole

_FOLDER_SUFFIX = ".backups"
_NAME = re.compile(rf"(\d+)_(\d{{4}}-\d\d-\d\dT\d{{6}}Z)_([0-9a-f]{{8}}){re.escape(SUFFIX)}")
# A smaller project is backed up after each change. A larger one waits an hour for each such part, to bound the cost.
_BYTES_AN_HOUR = 2_000_000
_CHANGES_KEPT, _DAYS_KEPT, _MONTHS_KEPT = 3, 5, 3


class Backup(NamedTuple):
    number: int  # gives the order, as a clock can be wrong
    made: datetime
    identity: str  # of its project
    path: Path

    @property
    def ledger(self) -> Path:
        return ledger_in(self.path.parent, self.identity)


def folder_of(project: Path) -> Path:
    return project.with_name(project.name + _FOLDER_SUFFIX)


def is_backup(path: Path) -> bool:
    return path.resolve().parent.suffix == _FOLDER_SUFFIX and bool(_NAME.fullmatch(path.name))


def identity_of(db: sqlite3.Connection) -> str:
    """What a project is known by under any name: when its first source was taken in, and a digest of what it gave."""
    return f"{crc32(ascii(_first_source(db)).encode()):08x}"


def ledger_in(folder: Path, identity: str) -> Path:
    return folder / f"ledger_{identity}.sqlite"


def listed(project: Path) -> list[Backup]:
    """The backups under this name, newest first. Other files in the folder are never touched."""
    found = []
    with suppress(OSError):
        for path in folder_of(project).iterdir():
            if name := _NAME.fullmatch(path.name):
                with suppress(ValueError):
                    found.append(Backup(int(name[1]), datetime.fromisoformat(name[2]), name[3], path))
    return sorted(found, reverse=True)


def of_project(project: Path, identity: str) -> list[Backup]:
    """Its own backups, newest first: those under its name, or else those under the name that it had before."""
    for found in _by_name(project):
        if own := [backup for backup in found if backup.identity == identity]:
            return own
    return []


def is_due(project: Path, newest: Backup, *, has_new_readings: bool) -> bool:
    """The ledger keeps all but the readings, so only they make a large project worth copying."""
    if not (hours := project.stat().st_size // _BYTES_AN_HOUR):
        return True
    return has_new_readings and abs(datetime.now(UTC) - newest.made) >= timedelta(hours=hours)


def take_over(project: Path, own: list[Backup]) -> None:
    """Move a renamed project's backups to the folder of its new name."""
    former = own[0].path.parent
    for path in (own[0].ledger, *(backup.path for backup in own)):
        with suppress(FileNotFoundError):
            path.replace(folder_of(project) / path.name)
    with suppress(OSError):  # it holds other files
        former.rmdir()


def add(project: Path, content: bytes, identity: str) -> None:
    """`content` must have been checked, and the project locked. Older backups go only once this one is written."""
    folder, number = folder_of(project), max((backup.number for backup in listed(project)), default=0) + 1
    for draft in (*folder.glob(f"{DRAFT}*"), *folder.glob(f".*{SUFFIX}.part")):  # the second as 0.2 named them
        with suppress(OSError):
            draft.unlink()
    write_whole(folder / f"{number:06}_{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}_{identity}{SUFFIX}", content)
    own = [backup for backup in listed(project) if backup.identity == identity]
    kept = {
        *own[:_CHANGES_KEPT],
        *_last_of_each(own, lambda made: made.date())[:_DAYS_KEPT],
        *_last_of_each(own, lambda made: (made.year, made.month))[:_MONTHS_KEPT],
    }
    for backup in set(own) - kept:
        with suppress(OSError):  # such as one that is open: it goes next time
            backup.path.unlink()


def newest_whole(own: Iterable[Backup]) -> Backup | None:
    for backup in own:
        with suppress(sqlite3.DatabaseError), connected(backup.path, "ro") as db:
            if is_whole(db):
                return backup
    return None


def to_restore(project: Path) -> Backup | None:
    """The newest whole backup of a file that may be damaged or missing.

    If nothing in the file says which project it is, it is taken for the last that was backed up under its name.
    """
    if identity := _identity_in(project) or _identity_in_wreck(project):
        return newest_whole(of_project(project, identity))
    found = listed(project)
    return newest_whole(backup for backup in found if backup.identity == found[0].identity)


def names_left(project: Path) -> list[str]:
    """The names beside it that have backups but no project. One may be its own from before it was renamed."""
    others = (folder.with_suffix("") for folder in sorted(project.parent.glob(f"*{_FOLDER_SUFFIX}")))
    return [other.name for other in others if other != project and not other.exists()]


def _by_name(project: Path) -> Iterator[list[Backup]]:
    """The backups under the project's name, and then for each other name those whose project has left that name."""
    yield listed(project)
    for folder in sorted(project.parent.glob(f"*{_FOLDER_SUFFIX}")):
        if not (other := folder.with_suffix("")).exists():
            yield listed(other)
        elif other != project and (identity := _identity_in(other)):
            yield [backup for backup in listed(other) if backup.identity != identity]


def _first_source(db: sqlite3.Connection) -> tuple[str, str] | None:
    return db.execute("SELECT time, digest FROM sources ORDER BY id LIMIT 1").fetchone()


def _identity_in(project: Path) -> str | None:
    """None if damage may have changed it."""
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError), connected(project, "ro") as db:
        return identity_of(db) if checksums.hold_for(db, "sources") else None
    return None


def _identity_in_wreck(project: Path) -> str | None:
    """The identity whose first source can still be seen among the bytes of a file that SQLite cannot read."""
    with suppress(OSError):
        content = project.read_bytes()
        for backup in chain.from_iterable(_by_name(project)):
            with suppress(sqlite3.DatabaseError, UnicodeDecodeError), connected(backup.path, "ro") as db:
                if (first := _first_source(db)) and all(str(part).encode() in content for part in first):
                    return backup.identity
    return None


def _last_of_each(backups: list[Backup], period: Callable[[datetime], object]) -> list[Backup]:
    last = {period(backup.made): backup for backup in reversed(backups)}
    return sorted(last.values(), reverse=True)
