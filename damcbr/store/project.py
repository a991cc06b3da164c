"""The project file: opening it safely, and one transaction for every change."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path

from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError
from damcbr.store import days, format_1
from damcbr.store.documents import to_json
from damcbr.store.schema import APPLICATION_ID, FORMAT_VERSION, STATEMENTS

SUFFIX = ".damcbr"
_SECONDS_TO_WAIT_FOR_A_LOCK = 10
_CURES = {
    sqlite3.SQLITE_BUSY: "another program is writing to it. Try again in a moment.",
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again.",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only. Copy it to a folder that you can write to.",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check that its folder exists and that you may write there.",
    sqlite3.SQLITE_NOTADB: "it is not a damcbr project. Choose a file that damcbr made.",
    sqlite3.SQLITE_CORRUPT: "it is damaged. Open a backup instead.",
    sqlite3.SQLITE_IOERR: "the disk reported an error. Check the drive and its free space.",
}


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


@dataclass(frozen=True)
class Project:
    """Holds no connection, so any thread may use it, and a deleted or replaced file is noticed at once."""

    path: Path

    def exists(self) -> bool:
        """False also for the empty file that an interrupted first import leaves."""
        return self.path.exists() and self.path.stat().st_size > 0

    def stamp(self) -> tuple[int, int] | None:
        """Differs after any change to the file."""
        return ((found := self.path.stat()).st_mtime_ns, found.st_size) if self.path.exists() else None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A project of an earlier release is brought up to date first: in memory, if it cannot be written to."""
        with self._transaction("BEGIN") as db:
            if self._version(db) == FORMAT_VERSION and days.are_up_to_date(db):
                yield db
                return
        with suppress(InputError), self.changing():
            pass
        with self._transaction("BEGIN") as db:
            if self._version(db) == FORMAT_VERSION:
                yield db
                return
            with _in_memory(_migrated(db.serialize())) as copy:
                yield copy

    @contextmanager
    def changing(self, new: DamSettings | None = None, *, simulated: bool = False) -> Iterator[sqlite3.Connection]:
        """All of the change is kept, or none. With `new` settings, the project is made if it does not exist."""
        with self._transaction("BEGIN IMMEDIATE", create=new is not None) as db:
            if new is not None and not self.exists():
                for statement in STATEMENTS:
                    db.execute(statement)
                db.execute("INSERT INTO dam VALUES (1, ?, ?)", (to_json(new), simulated))
            if (version := self._version(db)) < FORMAT_VERSION:
                old = db.serialize()
                db.execute(f"PRAGMA user_version = {version}")  # fails now if the file is read-only
                self._keep_a_copy(old, version)
                format_1.migrate(db)
            if not days.are_up_to_date(db):
                days.work_out_all(db)
            yield db

    def copy_to(self, path: Path) -> None:
        with self.reading() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)

    def _keep_a_copy(self, content: bytes, version: int) -> None:
        """Beside the project, for the release that made it. An earlier copy with other content is never replaced."""
        names = (f"{self.path.stem}.format-{version}{f'-{n}' * (n > 1)}{SUFFIX}" for n in count(1))
        places = map(self.path.with_name, names)
        copy = next(place for place in places if not place.exists() or place.read_bytes() == content)
        draft = copy.with_name(f".{copy.name}.part")
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(copy)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise InputError(
                f"{self.path}: nothing was changed, because a copy of its old format cannot be kept as {copy} "
                f"({error.strerror}). Free some space, or copy the project to a folder that you can write to."
            ) from error

    @contextmanager
    def _transaction(self, begin: str, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        if not create and not self.path.is_file():
            raise InputError(f"{self.path}: there is no such project. It may have been moved or deleted.")
        try:
            with closing(self._connect("rwc" if create else "rw")) as db:
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute(begin)
                yield db
                db.execute("COMMIT")  # closing without it rolls back
        except sqlite3.DatabaseError as error:
            if (cure := _CURES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)) is None:
                raise
            raise InputError(f"{self.path}: nothing was changed, because {cure}") from error

    def _connect(self, mode: str) -> sqlite3.Connection:
        # An empty authority keeps a Windows network path (//server/share) inside the URI's path.
        address = self.path.absolute().as_uri().removeprefix("file:")
        address = address if address.startswith("///") else f"//{address}"
        return sqlite3.connect(
            f"file:{address}?mode={mode}", timeout=_SECONDS_TO_WAIT_FOR_A_LOCK, isolation_level=None, uri=True
        )

    def _version(self, db: sqlite3.Connection) -> int:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError(f"{self.path}: {_CURES[sqlite3.SQLITE_NOTADB]}")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise InputError(
                f"{self.path}: a newer damcbr made it (format {version}; this one reads up to {FORMAT_VERSION}). "
                "Update damcbr to open it."
            )
        return version


@contextmanager
def _in_memory(content: bytes) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.deserialize(content)
        yield db


@lru_cache(maxsize=1)
def _migrated(content: bytes) -> bytes:
    with _in_memory(content) as db:
        db.execute("BEGIN")
        format_1.migrate(db)
        db.execute("COMMIT")
        return db.serialize()
