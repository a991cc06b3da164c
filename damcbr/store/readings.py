"""The readings of a project. Nothing is overwritten: a day's value is the one from the latest source that gave it."""

import hashlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import date
from sqlite3 import Connection

import numpy as np
import pandas as pd

from damcbr.store.project import now
from damcbr.telemetry import FIELDS, Finding
from damcbr.telemetry.export import SAME
from damcbr.telemetry.parts import joined
from damcbr.telemetry.readings import ORIGIN

UNKNOWN_AGAIN = np.inf
_COLUMNS = ", ".join(FIELDS)
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Source:
    id: int
    time: str
    name: str
    typed: bool
    digest: str
    undone: bool


@dataclass(frozen=True, eq=False)
class Difference:
    """What incoming readings would do to the project's."""

    values: pd.DataFrame  # only those that are new or changed
    new_days: int
    same_days: int
    added_to_days: int  # known days that get a value which they lacked
    outdated_days: int  # they differ, but the project has since been given other values
    changes: pd.DataFrame  # date, field, old, new


def sources(db: Connection) -> list[Source]:
    return [Source(*row) for row in db.execute("SELECT id, time, name, typed, digest, undone FROM sources ORDER BY id")]


def current(db: Connection, *, typed_too: bool = True) -> pd.DataFrame:
    query = f"""SELECT day, {_COLUMNS} FROM readings JOIN sources ON source = id
                WHERE NOT undone AND typed <= ? ORDER BY source, day"""
    rows = np.array(db.execute(query, (typed_too,)).fetchall(), dtype=float).reshape(-1, 1 + len(FIELDS))
    dates = pd.DatetimeIndex(rows[:, 0].astype(np.int64).astype("datetime64[D]"), name="date")
    days = pd.DataFrame(rows[:, 1:], dates, list(FIELDS)).groupby("date").last()
    cleared = np.isinf(days)
    days = days.mask(cleared)
    return days[days.notna().any(axis=1) | ~cleared.any(axis=1)]  # a day typed by mistake goes when it is cleared


def history(db: Connection, day: date) -> pd.DataFrame:
    """Every value that a day has had, oldest first."""
    query = f"""SELECT time, name, undone, {_COLUMNS} FROM readings JOIN sources ON source = id
                WHERE day = ? ORDER BY source"""
    rows = db.execute(query, ((day - _EPOCH).days,)).fetchall()
    return pd.DataFrame(rows, columns=["time", "source", "undone", *FIELDS]).astype(dict.fromkeys(FIELDS, float))


def findings(db: Connection) -> list[Finding]:
    """What the reader set aside, unless a later source has given that value."""
    given = " ".join(f"WHEN '{field}' THEN later.{field}" for field in FIELDS)
    query = f"""SELECT DISTINCT found.day, field, value, reason, verdict FROM findings AS found
                JOIN sources ON found.source = sources.id WHERE NOT undone AND NOT EXISTS (
                    SELECT 1 FROM sources AS next CROSS JOIN readings AS later
                    WHERE next.id > found.source AND NOT next.undone AND later.source = next.id
                    AND later.day = CAST(julianday(found.day) - julianday('1970-01-01') AS INTEGER)
                    AND CASE field {given} END IS NOT NULL)"""
    return [Finding(date.fromisoformat(day), *rest) for day, *rest in db.execute(query)]


def digest_of(days: pd.DataFrame) -> str:
    return hashlib.sha256(
        days.index.as_unit("s").asi8.tobytes() + days.round(6).fillna(np.inf).to_numpy().tobytes()
    ).hexdigest()


def difference(db: Connection | None, held: pd.DataFrame, incoming: pd.DataFrame) -> Difference:
    """Against `held`, the project's current readings.

    A value that a file gave before is not news, so a file that is sent again never undoes a typed correction.
    """
    from_files, seen = held, False
    if db is not None:
        known = [source for source in sources(db) if not source.undone]
        seen = digest_of(incoming) in {source.digest for source in known}
        if any(source.typed for source in known):
            from_files = current(db, typed_too=False)
    is_new_day = ~incoming.index.isin(held.index)
    held, from_files = held.reindex(incoming.index), from_files.reindex(incoming.index)
    incoming = incoming if seen else joined(from_files, incoming)
    differs = (incoming.notna() & ~((incoming - held).abs() <= SAME)).assign(**dict.fromkeys(ORIGIN, False))
    news = differs & ~((incoming - from_files).abs() <= SAME) & (not seen)
    news[list(ORIGIN)] = (
        incoming[list(ORIGIN)].notna().mul(news.any(axis=1) | (incoming.last_hour > from_files.last_hour), axis=0)
    )
    values = incoming.where(news)
    changed = (news & held.notna()).drop(columns=["part_day", *ORIGIN])
    rows, columns = np.nonzero(changed.to_numpy())
    changes = pd.DataFrame(
        {
            "date": incoming.index[rows],
            "field": changed.columns[columns],
            "old": held[changed.columns].to_numpy()[rows, columns],
            "new": incoming[changed.columns].to_numpy()[rows, columns],
        }
    )
    has_news, has_change = news.any(axis=1).to_numpy(), changed.any(axis=1).to_numpy()
    kept = values[has_news | is_new_day]
    added_to = int((has_news & ~has_change & ~is_new_day).sum())
    outdated = int((differs.any(axis=1) & ~has_news & ~is_new_day).sum())
    return Difference(kept, int(is_new_day.sum()), len(incoming) - len(kept) - outdated, added_to, outdated, changes)


def add(db: Connection, name: str, values: pd.DataFrame, found: Iterable[Finding] = (), digest: str = "") -> int | None:
    """Store a source's values. One with no digest was typed. Returns its id."""
    row = (now(), name, not digest, digest)
    source = db.execute("INSERT INTO sources (time, name, typed, digest) VALUES (?, ?, ?, ?)", row).lastrowid
    days = values.index.to_numpy().astype("datetime64[D]").astype(np.int64).tolist()
    numbers = values.reindex(columns=list(FIELDS)).to_numpy(float).tolist()  # SQLite stores NaN as NULL
    db.executemany(
        f"INSERT INTO readings (source, day, {_COLUMNS}) VALUES (?, ?{', ?' * len(FIELDS)})",
        ((source, day, *row) for day, row in zip(days, numbers, strict=True)),
    )
    db.executemany(
        "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)",
        ((source, finding.day.isoformat(), *astuple(finding)[1:]) for finding in found),
    )
    return source


def last_import(db: Connection) -> Source | None:
    """The one that can be undone. Later files store only what they change, so imports are undone newest first."""
    return next((source for source in reversed(sources(db)) if not source.typed and not source.undone), None)


def undo(db: Connection, source: Source) -> None:
    db.execute("UPDATE sources SET undone = 1 WHERE id = ?", (source.id,))
    db.execute("DELETE FROM layouts WHERE source = ?", (source.id,))  # its choices may be what was wrong
