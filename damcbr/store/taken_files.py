"""The files of a watched folder that the project has dealt with, so that none is imported twice."""

import os
from collections.abc import Mapping
from sqlite3 import Connection

from damcbr.store.sources import legible

Stamp = tuple[int, int]  # when a file was last changed, and its size


def stamps(db: Connection) -> dict[str, Stamp]:
    """By the file's name, as it was when it was imported or skipped."""
    return {os.fsdecode(name): (changed, size) for name, changed, size in db.execute("SELECT * FROM taken_files")}


def add(db: Connection, taken: Mapping[str, Stamp]) -> None:
    """A name that is not valid text is kept as its bytes."""
    rows = ((name if legible(name) == name else os.fsencode(name), *stamp) for name, stamp in taken.items())
    db.executemany("INSERT OR REPLACE INTO taken_files VALUES (?, ?, ?)", rows)
