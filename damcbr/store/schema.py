"""The project file's format."""

APPLICATION_ID = int.from_bytes(b"dcbr")
FORMAT_VERSION = 1

STATEMENTS = (
    "CREATE TABLE dam (id INTEGER PRIMARY KEY CHECK (id = 1), settings TEXT NOT NULL, simulated INTEGER NOT NULL)",
    # A file that was imported, or values that were typed.
    """CREATE TABLE sources (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, name TEXT NOT NULL, typed INTEGER NOT NULL, digest TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0)""",
    # What each source changed. NULL: it gave no value. Infinity: it made the value unknown again.
    """CREATE TABLE readings (
        source INTEGER NOT NULL REFERENCES sources, day INTEGER NOT NULL, -- days since 1970-01-01
        level REAL, rain REAL, gates REAL, inflow REAL, rule_curve REAL, peak_level REAL, peak_gates REAL,
        part_day REAL, first_hour REAL, last_hour REAL, stations REAL, PRIMARY KEY (source, day)) WITHOUT ROWID""",
    """CREATE TABLE findings (
        source INTEGER NOT NULL REFERENCES sources, day TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL,
        reason TEXT NOT NULL, verdict TEXT NOT NULL)""",
    # How a file with these headers was read last time, and the import that chose so.
    "CREATE TABLE layouts (headers TEXT PRIMARY KEY, options TEXT NOT NULL, source INTEGER REFERENCES sources)",
    """CREATE TABLE log (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, day TEXT, field TEXT, gates INTEGER,
        advised INTEGER, operator TEXT NOT NULL, reason TEXT NOT NULL, summary TEXT NOT NULL, version TEXT NOT NULL,
        shown TEXT NOT NULL)""",
    "CREATE TRIGGER log_is_not_changed BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END",
    "CREATE TRIGGER log_is_not_cut BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END",
    "CREATE TABLE scenarios (name TEXT PRIMARY KEY, time TEXT NOT NULL, scenario TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
