"""Bring a project of any earlier format to the present one."""

from sqlite3 import Connection

from damcbr.store import checksums, days, format_1, format_2
from damcbr.store.schema import FORMAT_VERSION

_STEPS = {1: format_1.migrate, 2: format_2.migrate}


def migrate(db: Connection) -> None:
    """Within the caller's transaction, on a file that has been checked for damage."""
    db.execute("DROP TABLE IF EXISTS checksums")
    for step in range(db.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION):
        _STEPS[step](db)
    days.work_out_all(db)
    checksums.start(db)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
