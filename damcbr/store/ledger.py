"""A second copy of the log, the settings and the scenarios, which follows each change at the cost of that change alone.

It also lists the readings of each source, so that a restore can name those that no backup holds.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from damcbr.quantities import QUANTITIES
from damcbr.store import checksums, files, observations, sources
from damcbr.telemetry.observations import moment_of

REWRITTEN = ("dam", "scenarios")  # these are small, and their rows change
_GROWING = ("log", "sources")
# What tells one entry or source from another, in every format.
_MARKS = {"log": "SELECT id, time, kind, summary FROM log", "sources": "SELECT id, time, name FROM sources"}

Upgrade = Callable[[bytes], bytes]  # a whole project of any format, into today's


class Lost(NamedTuple):
    """The values of one quantity that a file or a typist gave after the backup was made."""

    source: str
    quantity: str
    values: int
    span: tuple[date, date] | None  # the first and the last time; None for a forecast


class Rebuilt(NamedTuple):
    content: bytes
    lost: list[Lost] | None  # None if no ledger says what happened after the backup


def is_in_step(path: Path, db: Connection) -> bool:
    """Whether the ledger is of the project just as it now is. It reads only the checksums."""
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError), files.connected(path) as ledger:
        return not _differing(ledger, db)
    return False


def write(path: Path, db: Connection) -> None:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as ledger:
        for table in (*REWRITTEN, *_GROWING):
            columns = ["id INTEGER PRIMARY KEY" if name == "id" else f'"{name}"' for name in _columns(db, table)]
            ledger.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        ledger.execute("CREATE TABLE spans (source, quantity, count, first, last)")
        checksums.start(ledger)
        _catch_up(ledger, db)
        files.write_whole(path, ledger.serialize())


def extend(path: Path, db: Connection) -> None:
    """Add the project's last change to a ledger that was in step before it. A damaged ledger is written anew."""
    try:
        with files.connected(path) as ledger:
            _catch_up(ledger, db)
    except sqlite3.DatabaseError:
        write(path, db)


def entries_lacking(path: Path, db: Connection) -> int:
    """The number of log entries that the ledger has and the project has not."""
    if is_in_step(path, db):
        return 0
    with _whole(path) as ledger:
        return _lacking(db, ledger, "log") if ledger else 0


def holds_all_of(db: Connection, other: Connection) -> bool:
    """Whether `db` has every log entry and every source that the other has."""
    return not any(_lacking(db, other, table) for table in _MARKS)


def rebuilt(path: Path, backup: bytes, upgrade: Upgrade) -> Rebuilt:
    """The project as a backup and the ledger give it. A ledger that does not continue the backup is not used."""
    with _whole(path) as ledger, files.in_memory(backup) as old:
        if ledger is None or not holds_all_of(ledger, old):
            return Rebuilt(upgrade(backup), None)
        checksums.follow_changes(old)
        _copy(ledger, old, "log", after=_last_id(old, "log"))  # first, as an upgrade may add an entry
        with files.in_memory(upgrade(old.serialize())) as db:
            checksums.follow_changes(db)
            for table in REWRITTEN:
                _copy(ledger, db, table)
            undone = {number for (number,) in ledger.execute("SELECT id FROM sources WHERE undone")}
            for source in sources.sources(db).values():
                if source.id in undone and not source.undone:
                    sources.undo(db, source)
            return Rebuilt(db.serialize(), list(_given_after(ledger, _last_id(db, "sources"))))


def _given_after(ledger: Connection, source: int) -> Iterator[Lost]:
    query = """SELECT name, quantity, sum(count), min(first), max(last) FROM spans JOIN sources ON source = id
               WHERE id > ? AND NOT undone GROUP BY name, quantity ORDER BY min(id), quantity"""
    for name, quantity, count, first, last in ledger.execute(query, (source,)):
        span = None if QUANTITIES[quantity].forecast_of else (moment_of(first), moment_of(last))
        yield Lost(name, quantity, count, span)


@contextmanager
def _whole(path: Path) -> Iterator[Connection | None]:
    """A copy in memory, or None if the ledger is missing or damaged."""
    content = None
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError), files.connected(path) as ledger:
        ledger.execute("BEGIN")
        if ledger.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",) and checksums.hold(ledger):
            content = ledger.serialize()
    if content is None:
        yield None
        return
    with files.in_memory(content) as copy:
        yield copy


def _catch_up(ledger: Connection, db: Connection) -> None:
    """The ledger sums the rows that it is given, so a damaged row shows as a checksum that differs, and is refused."""
    ledger.execute("BEGIN IMMEDIATE")
    checksums.follow_changes(ledger)
    ledger.executemany("INSERT INTO spans VALUES (?, ?, ?, ?, ?)", observations.spans(db, _last_id(ledger, "sources")))
    for table in _GROWING:
        _copy(db, ledger, table, after=_last_id(ledger, table))
    for table in _differing(ledger, db):
        _copy(db, ledger, table)
    if _differing(ledger, db):
        raise sqlite3.DatabaseError("the project is damaged")
    ledger.execute("COMMIT")


def _differing(ledger: Connection, db: Connection) -> list[str]:
    own, of_project = checksums.totals(ledger), checksums.totals(db)
    return [table for table in (*REWRITTEN, *_GROWING) if own.get(table) != of_project.get(table)]


def _copy(source: Connection, target: Connection, table: str, after: int | None = None) -> None:
    """Add the rows after this id, or with none replace them all."""
    names = _columns(source, table)
    if after is None:
        target.execute(f"DELETE FROM {table}")
    rows = source.execute(f"SELECT * FROM {table} WHERE rowid > ?", (after or 0,))
    columns, places = ", ".join(f'"{name}"' for name in names), ", ".join("?" for _ in names)
    target.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})", rows)


def _columns(db: Connection, table: str) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def _last_id(db: Connection, table: str) -> int:
    return db.execute(f"SELECT max(id) FROM {table}").fetchone()[0] or 0


def _lacking(db: Connection, other: Connection, table: str) -> int:
    return len(set(other.execute(_MARKS[table])) - set(db.execute(_MARKS[table])))
