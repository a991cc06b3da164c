"""The project file's format. `checksums` adds a table of its own.

The file is an SQLite database whose `user_version` is the format. Each change, an upgrade included, is one transaction
on its own connection. It uses a rollback journal and `synchronous=EXTRA`, because WAL leaves side files and fails on
network drives.

Times are milliseconds by the dam's clock. A value with no time of day stands at midnight, one of 00:00 a millisecond
later, and one of 24:00 a millisecond earlier. Values are stored as given, and the quality checks run at each opening.
The time and digest of the first source are the project's identity, so a migration must keep them. A setting that only
a later release knows is kept, and a log entry of an unknown kind is shown but has no effect.

To change the format, raise the version, add a step to `migration`, and add a file of the outgoing version beside
tests/store/version_1.damcbr. Each of those must keep opening.
"""

APPLICATION_ID = int.from_bytes(b"dcbr")
FORMAT_VERSION = 3

# The tables that hold the observations, and all that is worked out from them.
OF_OBSERVATIONS = (
    # A station, a gate or the whole dam. The counts show whether a rain gauge reports a running total.
    """CREATE TABLE series (
        id INTEGER PRIMARY KEY, quantity TEXT NOT NULL, name TEXT NOT NULL, form INTEGER NOT NULL,
        rises INTEGER NOT NULL DEFAULT 0, falls INTEGER NOT NULL DEFAULT 0, stands INTEGER NOT NULL DEFAULT 0,
        UNIQUE (quantity, name, form))""",
    # What one source gave for one series in one block of days. It was declined if a typed value was kept instead.
    """CREATE TABLE observations (
        block INTEGER NOT NULL, source INTEGER NOT NULL REFERENCES sources, series INTEGER NOT NULL REFERENCES series,
        declined INTEGER NOT NULL, packed BLOB NOT NULL, UNIQUE (block, source, series, declined))""",
    # Cells that the reader could not use, and the later sources that gave a value in their place.
    """CREATE TABLE refused (
        id INTEGER PRIMARY KEY, source INTEGER NOT NULL REFERENCES sources, day INTEGER NOT NULL,
        finding TEXT NOT NULL)""",
    "CREATE INDEX refused_by_day ON refused (day)",
    """CREATE TABLE replacements (
        refused INTEGER NOT NULL REFERENCES refused, source INTEGER NOT NULL REFERENCES sources,
        PRIMARY KEY (refused, source)) WITHOUT ROWID""",
    # The files of a watched folder that were imported or skipped, as they then were.
    "CREATE TABLE taken_files (name TEXT PRIMARY KEY, changed INTEGER NOT NULL, size INTEGER NOT NULL)",
    # Each block's days, kept only to save time. They are worked out anew when the method is another.
    """CREATE TABLE days (
        block INTEGER PRIMARY KEY, day_rows BLOB NOT NULL, forecast_rows BLOB NOT NULL, findings TEXT NOT NULL)""",
    "CREATE TABLE method (id INTEGER PRIMARY KEY CHECK (id = 1), digest TEXT NOT NULL)",
)

# JSON, for a move or a downstream warning. Unlike `shown`, it is read whenever the project is opened.
LOG_DETAILS = "ALTER TABLE log ADD COLUMN details TEXT NOT NULL DEFAULT ''"

NEW_IN_FORMAT_3 = (
    # The offset from UTC of a source's times, where its file stated one, and their span in UTC. All is in seconds.
    """CREATE TABLE clocks (
        source INTEGER NOT NULL REFERENCES sources, ahead INTEGER NOT NULL, first INTEGER NOT NULL,
        last INTEGER NOT NULL)""",
    "ALTER TABLE series ADD COLUMN creeps INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE series ADD COLUMN dry INTEGER NOT NULL DEFAULT 0",
)

STATEMENTS = (
    "CREATE TABLE dam (id INTEGER PRIMARY KEY CHECK (id = 1), settings TEXT NOT NULL, simulated INTEGER NOT NULL)",
    # A file that was imported, or values that were typed.
    """CREATE TABLE sources (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, name TEXT NOT NULL, typed INTEGER NOT NULL, digest TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0)""",
    *OF_OBSERVATIONS,
    *NEW_IN_FORMAT_3,
    # How a file with these headers was read last time, and the import that chose so.
    "CREATE TABLE layouts (headers TEXT PRIMARY KEY, options TEXT NOT NULL, source INTEGER REFERENCES sources)",
    """CREATE TABLE log (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, day TEXT, field TEXT, gates INTEGER,
        advised INTEGER, operator TEXT NOT NULL, reason TEXT NOT NULL, summary TEXT NOT NULL, version TEXT NOT NULL,
        shown TEXT NOT NULL)""",
    LOG_DETAILS,
    "CREATE TRIGGER log_is_not_changed BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END",
    "CREATE TRIGGER log_is_not_cut BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END",
    "CREATE TABLE scenarios (name TEXT PRIMARY KEY, time TEXT NOT NULL, scenario TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
