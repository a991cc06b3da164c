"""Back a project up to a place of the user's choice, and restore a damaged one."""

from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, DatabaseError

from damcbr.app.dam import Dam
from damcbr.app.output.exports import replacing
from damcbr.errors import InputError
from damcbr.present.project.log import restored_summary
from damcbr.store import backups, files, log
from damcbr.store.damage import Damaged
from damcbr.store.log import Entry, EntryKind
from damcbr.store.project import Project

# Between them, these rows name every change that a project has had.
_HISTORY = ("SELECT id, time, name, digest FROM sources", "SELECT * FROM log", "SELECT * FROM scenarios")


def back_up(dam: Dam, path: Path) -> None:
    """It replaces only a copy of this project that holds nothing more than the project does."""
    with replacing(path, dam.path) as draft:
        with dam.stored().reading(checked=True) as db:
            if files.has_content(path) and not _is_earlier_copy(path, db):
                raise InputError(
                    f"{path} was left as it is, because it holds something that this project does not. "
                    "Choose another name for the backup."
                )
            content = db.serialize()
        files.write_whole(draft, content)


def restore(project: Project, operator: str) -> str:
    """Put the newest whole backup in the place of a damaged or missing project. Returns what the log says of it."""
    path = project.path
    if path.exists():
        with suppress(Damaged), project.reading(checked=True):
            raise InputError(
                f"{path}: it is whole, so it was left as it is. Its backups are in {backups.folder_of(path)}."
            )
    if (backup := backups.newest_whole(path)) is None:
        raise InputError(f"{path}: there is no whole backup in {backups.folder_of(path)}.")
    kept = next(place for place in files.places_beside(path, "damaged") if not place.exists())
    with replacing(path) as draft:
        files.write_whole(draft, backup.path.read_bytes())
        # A journal that stayed behind would be played into the restored file.
        for ending in ("-journal", ""):
            with suppress(FileNotFoundError):
                Path(f"{path.resolve()}{ending}").rename(f"{kept}{ending}")
    summary = restored_summary(backup.made, kept.name if kept.exists() else None)
    with project.changing() as db:
        log.append(db, Entry(EntryKind.FROM_BACKUP, operator, summary))
    return summary


def _is_earlier_copy(path: Path, db: Connection) -> bool:
    with suppress(DatabaseError), files.connected(path, "ro") as copy:
        return files.is_whole(copy) and all(set(copy.execute(rows)) <= set(db.execute(rows)) for rows in _HISTORY)
    return False
