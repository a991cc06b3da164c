"""Where observations came from. Nothing is overwritten: a value is the one from the latest source that gave it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection

from damcbr.quantities import QUANTITIES, Summary
from damcbr.store import days, observations, refused
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import DAY, Observations


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def legible(text: str) -> str:
    """The text with an escape for each byte that is no character, as a name from an old disk may have."""
    return text.encode(errors="backslashreplace").decode()


@dataclass(frozen=True)
class Source:
    id: int
    time: str
    name: str  # as it was shown: the files, or who typed
    typed: bool
    digest: str
    undone: bool


_SELECT = "SELECT id, time, name, typed, digest, undone FROM sources"


def sources(db: Connection) -> dict[int, Source]:
    return {row[0]: Source(*row) for row in db.execute(_SELECT)}


def last_import(db: Connection) -> Source | None:
    """The one that can be undone. Later files store only what they change, so imports are undone newest first."""
    row = db.execute(f"{_SELECT} WHERE NOT typed AND NOT undone ORDER BY id DESC LIMIT 1").fetchone()
    return row and Source(*row)


def revision(db: Connection) -> tuple[int, int]:
    """Differs after any change to the observations."""
    return db.execute("SELECT count(*), coalesce(sum(undone), 0) FROM sources").fetchone()


def digest_of(given: Observations) -> str:
    """The same as in format 2, which had no time for a level of 00:00, so that a file from then is still known."""
    digest = hashlib.sha256()
    for key in sorted(given):
        times = given[key].times
        if QUANTITIES[key.quantity].summary is Summary.LAST:
            times = times - (times % DAY == 1)
        for part in (f"{key.quantity} {key.name} {key.form:d}".encode(), times, given[key].values.round(6)):
            digest.update(part if isinstance(part, bytes) else part.tobytes())
    return digest.hexdigest()


def is_known(db: Connection, digest: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sources WHERE digest = ? AND NOT undone", (digest,)).fetchone())


def is_rewritten(db: Connection, digest: str, name: str) -> bool:
    """Whether the file of this name has held something else since it last held this."""
    query = "SELECT digest FROM sources WHERE name = ? AND NOT undone ORDER BY id"
    digests = [each for (each,) in db.execute(query, (legible(name),))]
    return digest in digests and digests[-1] != digest


def add(
    db: Connection,
    name: str,
    given: Observations,
    *,
    digest: str = "",
    declined: Observations | None = None,
    findings: Iterable[Finding] = (),
) -> int:
    """Store a source's observations, and return its id. One with no digest was typed."""
    row = (now(), legible(name), not digest, digest)
    source = db.execute("INSERT INTO sources (time, name, typed, digest) VALUES (?, ?, ?, ?)", row).lastrowid or 0
    with days.kept_up(db, observations.blocks_of(given)):
        observations.add(db, source, given)
    observations.add(db, source, declined or {}, declined=True)
    refused.replace(db, source, given, is_typed=not digest)
    refused.add(db, source, findings)
    return source


def undo(db: Connection, source: Source) -> None:
    with days.kept_up(db, observations.blocks_from(db, source.id)):
        db.execute("UPDATE sources SET undone = 1 WHERE id = ?", (source.id,))
    db.execute("DELETE FROM layouts WHERE source = ?", (source.id,))  # its choices may be what was wrong
