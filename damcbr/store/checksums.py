"""A checksum for each table. SQLite's own checks find broken pages, but not a changed value or a missing row.

It is the sum of the rows' CRCs, so a change adjusts it without reading the other rows, and never hides earlier damage.
"""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any
from zlib import crc32

from msgspec.msgpack import encode

_SCHEMA = "SELECT name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'"
_TABLES = f"{_SCHEMA} AND type = 'table' AND name != 'checksums'"


def are_kept(db: Connection) -> bool:
    return "checksums" in dict(db.execute(_SCHEMA))


def start(db: Connection) -> None:
    """For a new or newly migrated project, once its tables are there."""
    db.execute("CREATE TABLE checksums (name TEXT PRIMARY KEY, total INTEGER NOT NULL) WITHOUT ROWID")
    db.executemany("INSERT INTO checksums VALUES (?, ?)", _worked_out(db).items())


def follow_changes(db: Connection) -> None:
    """Keep them true through all that this connection writes. Any other program's change counts as damage."""
    db.create_function("crc", -1, lambda *row: _total([row]), deterministic=True)
    db.execute("PRAGMA recursive_triggers = ON")  # else the row that a REPLACE removes fires no trigger
    for table, _ in db.execute(_TABLES).fetchall():
        columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        new, old = (", ".join(f"{row}.{_quoted(column)}" for column in columns) for row in ("new", "old"))
        steps = {"INSERT": f"+ crc({new})", "DELETE": f"- crc({old})", "UPDATE": f"+ crc({new}) - crc({old})"}
        for event, step in steps.items():
            name, as_text = _quoted(f"{event} {table}"), _quoted(table, "'")
            db.execute(
                f"CREATE TEMP TRIGGER {name} AFTER {event} ON {_quoted(table)} "
                f"BEGIN UPDATE checksums SET total = total {step} WHERE name = {as_text}; END"
            )


def totals(db: Connection) -> dict[str, int]:
    """The checksums as they are stored, by table."""
    return dict(db.execute("SELECT name, total FROM checksums"))


def hold(db: Connection) -> bool:
    return totals(db) == _worked_out(db)


def hold_for(db: Connection, table: str) -> bool:
    return totals(db).get(table) == _total(db.execute(f"SELECT * FROM {_quoted(table)}"))


def _worked_out(db: Connection) -> dict[str, int]:
    tables = [table for table, _ in db.execute(_TABLES)]
    sums = {table: _total(db.execute(f"SELECT * FROM {_quoted(table)}")) for table in tables}
    return sums | {"sqlite_master": _total(db.execute(_SCHEMA))}


def _total(rows: Iterable[tuple[Any, ...]]) -> int:
    return sum(map(crc32, map(encode, rows)))


def _quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark
