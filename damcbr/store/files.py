"""What projects and their copies share as files: connecting, checking, and writing one whole."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from damcbr.errors import N_
from damcbr.store import checksums, format_1
from damcbr.store.schema import APPLICATION_ID, FORMAT_VERSION

SUFFIX = ".damcbr"
DRAFT = ".damcbr-draft-"
_SECONDS_A_DRAFT_MAY_TAKE = 3600
_SECONDS_TO_WAIT_FOR_A_LOCK = 10
# The faults that say nothing about what a file holds.
CURES = {
    sqlite3.SQLITE_BUSY: N_("another program is writing to it. Try again in a moment."),
    sqlite3.SQLITE_FULL: N_("the disk is full. Free some space and try again."),
    sqlite3.SQLITE_READONLY: N_("it or its folder is read-only. Copy it to a folder that you can write to."),
    sqlite3.SQLITE_CANTOPEN: N_("it cannot be opened. Check that its folder exists and that you may write there."),
    sqlite3.SQLITE_IOERR: N_("the disk reported an error. Check the drive and its free space."),
}


def error_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def has_content(path: Path) -> bool:
    """On a FAT drive under macOS, SQLite makes a new file one byte long."""
    return path.exists() and path.stat().st_size > 1


@contextmanager
def connected(path: Path, mode: str = "rw", *, wait: bool = True) -> Iterator[sqlite3.Connection]:
    # An empty authority keeps a Windows network path (//server/share) inside the URI's path.
    address = path.absolute().as_uri().removeprefix("file:")
    address = address if address.startswith("///") else f"//{address}"
    uri, timeout = f"file:{address}?mode={mode}", _SECONDS_TO_WAIT_FOR_A_LOCK if wait else 0
    with closing(sqlite3.connect(uri, timeout=timeout, isolation_level=None, uri=True)) as db:
        db.execute("PRAGMA temp_store = MEMORY")
        yield db


def roll_back(path: Path) -> None:
    """Undo the half of a change that a killed program left. SQLite does so from the journal, at the first read."""
    if Path(f"{path.resolve()}-journal").exists():
        with suppress(sqlite3.DatabaseError), connected(path) as db:
            format_of(db)


@contextmanager
def in_memory(content: bytes) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.deserialize(content)
        yield db


def format_of(db: sqlite3.Connection) -> int | None:
    """None if the file does not say that it is a project."""
    is_marked = db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    return db.execute("PRAGMA user_version").fetchone()[0] if is_marked else None


def is_whole(db: sqlite3.Connection) -> bool:
    """Reads all of the file. Raises only for a fault in CURES."""
    try:
        if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            return False
        if format_of(db) == 1:
            return not checksums.are_kept(db) and format_1.is_legible(db)
        return format_of(db) in range(2, FORMAT_VERSION + 1) and checksums.hold(db)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if error_code(error) in CURES:
            raise
        return False


def places_beside(path: Path, label: str) -> Iterator[Path]:
    """NAME.label.damcbr, NAME.label-2.damcbr, and so on."""
    return (path.with_name(f"{path.stem}.{label}{f'-{n}' * (n > 1)}{SUFFIX}") for n in count(1))


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A hidden file to write to, which then replaces `path`. Drafts that a killed program left there are removed."""
    for left in path.parent.glob(f"{DRAFT}*"):
        with suppress(OSError):
            is_for_this = left.name.removeprefix(DRAFT).partition("-")[2] == path.name
            if is_for_this or time.time() - left.stat().st_mtime > _SECONDS_A_DRAFT_MAY_TAKE:
                left.unlink()
    draft = path.with_name(f"{DRAFT}{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_to_disk(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_whole(path: Path, content: bytes) -> None:
    """After a crash the file has all of the content, or is as it was."""
    with drafted(path) as draft:
        write_to_disk(draft, content)
