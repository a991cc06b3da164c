"""Back a project up to a place of the user's choice, and restore a damaged one."""

from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, DatabaseError

from damcbr.app.dam import Dam
from damcbr.app.output.exports import replacing
from damcbr.errors import InputError
from damcbr.present.project.log import restored_summary
from damcbr.store import backups, checksums, files, ledger, log
from damcbr.store.damage import Damaged, other_ways_back
from damcbr.store.log import Entry, EntryKind
from damcbr.store.project import Project, up_to_date

# Between them, these rows name every change that a project has had.
_HISTORY = ("SELECT id, time, name, digest FROM sources", "SELECT * FROM log", "SELECT * FROM scenarios")


def back_up(dam: Dam, path: Path) -> None:
    """Copy the project. It replaces only an earlier copy that holds nothing more than the project does."""
    with replacing(path, dam.path) as draft:
        with dam.stored().reading(checked=True) as db:
            if files.has_content(path) and not _is_earlier_copy(path, db):
                raise InputError(
                    f"{path} was left as it is, because it holds something that this project does not. "
                    "Choose another name for the backup."
                )
            content = db.serialize()
        files.write_to_disk(draft, content)


def restore(project: Project, operator: str) -> str:
    """Rebuild a damaged, missing or outdated project from its backups. Returns what the log says of it."""
    path, label = project.path, "damaged"
    with suppress(Damaged), project.reading(checked=True) as db:
        if not project.if_older_copy(db):
            raise InputError(
                f"{path}: it is whole, so it was left as it is. Its backups are in {backups.folder_of(path)}."
            )
        label = "older"
    if (backup := backups.to_restore(path)) is None:
        raise InputError(f"{path}: there is no whole backup in {backups.folder_of(path)}. {other_ways_back(path)}")
    content, lost = ledger.rebuilt(backup.ledger, backup.path.read_bytes(), up_to_date)
    kept = next(place for place in files.places_beside(path, label) if not place.exists())
    summary = restored_summary(backup.made, lost, kept.name if path.exists() else None)
    with files.in_memory(content) as db:
        checksums.follow_changes(db)
        log.append(db, Entry(EntryKind.FROM_BACKUP, operator, summary))
        content = db.serialize()
    with replacing(path) as draft:
        files.write_to_disk(draft, content)
        # A journal that stayed behind would be played into the restored file.
        for ending in ("-journal", ""):
            with suppress(FileNotFoundError):
                Path(f"{path.resolve()}{ending}").rename(f"{kept}{ending}")
    with project.changing():  # which backs it up
        return summary


def _is_earlier_copy(path: Path, db: Connection) -> bool:
    with suppress(DatabaseError), files.connected(path, "ro") as copy:
        return files.is_whole(copy) and all(set(copy.execute(rows)) <= set(db.execute(rows)) for rows in _HISTORY)
    return False
