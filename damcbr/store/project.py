"""The project file: opening it safely, and one transaction for every change."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import msgspec

from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.store import backups, checksums, days, files, format_1, ledger, migration
from damcbr.store.damage import Damaged
from damcbr.store.documents import to_json
from damcbr.store.files import CURES, SUFFIX, error_code
from damcbr.store.keeper import Keeper
from damcbr.store.schema import FORMAT_VERSION, STATEMENTS
from damcbr.store.sources import legible


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


@dataclass(frozen=True)
class Project:
    """Holds no connection, so any thread may use it, and a deleted or replaced file is noticed at once."""

    path: Path
    keeps_backups: bool = True
    notices: list[Notice] = field(default_factory=list, compare=False)  # about the backup of its last change

    def exists(self) -> bool:
        """False for the empty file that a killed first import leaves. One that has backups was emptied or deleted."""
        files.roll_back(self.path)
        return files.has_content(self.path) or bool(backups.listed(self.path))

    def stamp(self) -> tuple[int, int] | None:
        """Differs after any change, even if the file's time and size do not. None if the file is out of reach."""
        try:
            found = self.path.stat()
        except OSError:
            return None
        # Not SQLite's change counter: closing the file after reading it would drop the locks of this program's threads.
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError), files.connected(self.path, "ro", wait=False) as db:
            return found.st_mtime_ns, hash((found.st_size, *checksums.totals(db).values()))
        return found.st_mtime_ns, found.st_size

    def if_older_copy(self, db: sqlite3.Connection) -> list[Notice]:
        """A notice if the backups hold log entries that the project lacks."""
        identity = backups.identity_of(db)
        if count := ledger.entries_lacking(backups.ledger_in(backups.folder_of(self.path), identity), db):
            return [Notice(Code.OLDER_COPY, count=count)]
        return []

    @contextmanager
    def reading(self, *, checked: bool = False) -> Iterator[sqlite3.Connection]:
        """A project of an earlier release is brought up to date first: in memory, if it cannot be written to.

        If `checked`, all of the file is searched for damage.
        """
        with self._transaction("BEGIN") as db:
            is_current = self._version(db) == FORMAT_VERSION and days.are_up_to_date(db)
            if checked or not is_current:
                self._check(db)
            if is_current:
                yield db
                return
        with suppress(InputError), self.changing():
            pass
        with self._transaction("BEGIN") as db:
            if self._version(db) == FORMAT_VERSION:
                yield db
                return
            with files.in_memory(_migrated(db.serialize())) as copy:
                yield copy

    @contextmanager
    def changing(self, new: DamSettings | None = None, *, simulated: bool = False) -> Iterator[sqlite3.Connection]:
        """All of the change is kept, or none. With `new` settings, the project is made if it does not exist."""
        if backups.is_backup(self.path):
            raise InputError(
                _("{path}: a backup is never changed. Copy it to another folder, and open it there.").format(
                    path=self.path
                )
            )
        if self.exists():
            new = None
        with self._transaction("BEGIN IMMEDIATE", create=new is not None) as db:
            if new is not None and not files.has_content(self.path):  # another program may just have made it
                for statement in STATEMENTS:
                    db.execute(statement)
                db.execute("INSERT INTO dam VALUES (1, ?, ?)", (to_json(new), simulated))
                checksums.start(db)
            if self._version(db) < FORMAT_VERSION:
                self._check(db)
                self._migrate(db)
            keeper = Keeper(self.path, db) if self.keeps_backups else None
            checksums.follow_changes(db)
            if not days.are_up_to_date(db):
                days.work_out_all(db)
            yield db
            if keeper and not keeper.finds_whole(db):  # so damage never reaches a copy
                raise Damaged(self.path)
        if keeper:
            self._back_up(keeper)

    def _back_up(self, keeper: Keeper) -> None:
        """The change stands whatever happens here. The lock lets one program at a time at the backups."""
        try:
            with files.connected(self.path) as db:
                db.execute("BEGIN IMMEDIATE")
                self.notices[:] = keeper.back_up(db, up_to_date)
        except (OSError, sqlite3.DatabaseError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            self.notices[:] = [Notice(Code.NO_BACKUP, place=str(backups.folder_of(self.path)), cause=cause)]

    def _migrate(self, db: sqlite3.Connection) -> None:
        """A copy stays beside the project, for the release that made it. One with other content is never replaced."""
        old, version = db.serialize(), self._version(db)
        db.execute(f"PRAGMA user_version = {version}")  # fails now if the file is read-only
        places = files.places_beside(self.path, f"format-{version}")
        copy = next(place for place in places if not place.exists() or place.read_bytes() == old)
        try:
            files.write_whole(copy, old)
        except OSError as error:
            raise InputError(
                _(
                    "{path}: nothing was changed, because a copy of its old format cannot be kept as {copy} "
                    "({strerror}). Free some space, or copy the project to a folder that you can write to."
                ).format(path=self.path, copy=copy, strerror=error.strerror)
            ) from error
        migration.migrate(db)

    @contextmanager
    def _transaction(self, begin: str, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        if not create and not self.path.is_file():
            if backups.listed(self.path):
                raise Damaged(self.path)
            raise InputError(
                _("{path}: there is no such project. It may have been moved or deleted.").format(path=self.path)
            )
        try:
            with files.connected(self.path, "rwc" if create else "rw") as db:
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute(begin)
                yield db
                db.execute("COMMIT")  # closing without it rolls back
        except InputError:
            raise
        except Exception as error:
            if cure := CURES.get(error_code(error)):
                raise InputError(
                    _("{path}: nothing was changed, because {cure}").format(path=self.path, cure=_(cure))
                ) from error
            # Unchecked, damage can surface as any error.
            if isinstance(error, format_1.Illegible) or self._is_damaged():
                raise Damaged(self.path, may_be_foreign=error_code(error) == sqlite3.SQLITE_NOTADB) from error
            if isinstance(error, UnicodeEncodeError):
                raise InputError(
                    _("{path}: nothing was changed, because {object} is not valid text.").format(
                        path=self.path, object=legible(error.object)
                    )
                ) from error
            if isinstance(error, msgspec.ValidationError):
                raise InputError(
                    _(
                        "{path}: it holds a value that this damcbr does not know ({error}). Update damcbr to open it."
                    ).format(path=self.path, error=error)
                ) from error
            raise

    def _is_damaged(self) -> bool:
        with suppress(sqlite3.DatabaseError), files.connected(self.path) as db:
            db.execute("BEGIN")
            return files.has_content(self.path) and not files.is_whole(db)
        return False

    def _check(self, db: sqlite3.Connection) -> None:
        if not files.is_whole(db):
            raise Damaged(self.path)

    def _version(self, db: sqlite3.Connection) -> int:
        if (version := files.format_of(db)) is None:
            raise Damaged(self.path, may_be_foreign=True)
        if version > FORMAT_VERSION:
            raise InputError(
                _(
                    "{path}: a newer damcbr made it (format {version}; this one reads up to {format_version}). Update "
                    "damcbr to open it."
                ).format(path=self.path, version=version, format_version=FORMAT_VERSION)
            )
        return version


def up_to_date(content: bytes) -> bytes:
    """A whole project of any format, in today's."""
    with files.in_memory(content) as db:
        return content if files.format_of(db) == FORMAT_VERSION else _migrated(content)


@lru_cache(maxsize=1)
def _migrated(content: bytes) -> bytes:
    with files.in_memory(content) as db:
        db.execute("BEGIN")
        migration.migrate(db)
        db.execute("COMMIT")
        return db.serialize()
