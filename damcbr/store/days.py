"""The days that a project's observations come to, kept so that opening it need not read them all."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from damcbr import quantities, series
from damcbr.series.daily import COLUMNS, Days, day_numbers, days_of, table_of
from damcbr.series.totals import Steps, running_totals, steps_after, steps_of
from damcbr.store import observations
from damcbr.store.documents import from_json, to_json
from damcbr.store.observations import DAYS_A_BLOCK, Blocks, around
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import NOTHING, day_number

_MEASURED = {quantity.name for quantity in quantities.MEASURED}
_FORECASTS = {quantity.name for quantity in quantities.FORECASTS.values()}


def current(db: Connection) -> Days:
    if not are_up_to_date(db):
        return days_of(observations.in_force(db))
    blocks = db.execute("SELECT day_rows, forecast_rows, findings FROM days ORDER BY block").fetchall()
    rows = np.frombuffer(b"".join(block[0] for block in blocks), "<f8").reshape(-1, 1 + len(COLUMNS))
    findings = [finding for *_, text in blocks if text != "[]" for finding in from_json(text, list[Finding])]
    forecasts = partial(observations.unbundled, [block[1] for block in blocks])
    return Days(table_of(rows[:, 0], rows[:, 1:].T.copy().T), tuple(findings), forecasts)


def are_up_to_date(db: Connection) -> bool:
    return db.execute("SELECT digest FROM method").fetchone() == (_method(),)


def steps(db: Connection) -> Steps:
    if not are_up_to_date(db):
        return steps_of(observations.in_force(db))
    named = observations.keys(db)
    rows = db.execute("SELECT id, rises, falls, stands, creeps, dry FROM series")
    counts = {named[number]: np.array(counts) for number, *counts in rows}
    return {key: counts[key] for key in steps_of(dict.fromkeys(counts, NOTHING))}


@contextmanager
def kept_up(db: Connection, blocks: Blocks) -> Iterator[None]:
    """For a change to the observations of these blocks. Only they and their neighbours are worked out anew."""
    if not are_up_to_date(db):
        yield
        work_out_all(db)
        return
    counted, before = steps(db), observations.in_force(db, around(blocks, 2), _MEASURED)
    yield
    after = observations.in_force(db, around(blocks, 2), _MEASURED)
    recounted = steps_after(counted, before, after)
    if (running_totals(counted) ^ running_totals(recounted)) & counted.keys():
        work_out_all(db)
        return
    _save_steps(db, recounted)
    forecasts = observations.in_force(db, around(blocks), _FORECASTS)
    _save(db, days_of(after | forecasts, running_totals(recounted)), around(blocks))


def work_out_all(db: Connection) -> None:
    everything = observations.in_force(db)
    counted = steps_of(everything)
    db.execute("DELETE FROM days")
    db.execute("UPDATE series SET rises = 0, falls = 0, stands = 0, creeps = 0, dry = 0")
    db.execute("INSERT OR REPLACE INTO method VALUES (1, ?)", (_method(),))
    _save_steps(db, counted)
    _save(db, days_of(everything, running_totals(counted)), observations.blocks_of(everything))


@cache
def _method() -> str:
    """Differs after any change to the code that sums up the days."""
    files = [Path(quantities.__file__), *sorted(Path(series.__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _save_steps(db: Connection, counted: Steps) -> None:
    update = """UPDATE series SET rises = ?, falls = ?, stands = ?, creeps = ?, dry = ?
                WHERE quantity = ? AND name = ? AND form = ?"""
    db.executemany(update, ((*counts.tolist(), *key) for key, counts in counted.items()))


def _save(db: Connection, days: Days, blocks: Blocks) -> None:
    numbers = day_numbers(days.table)
    rows = np.column_stack([numbers, days.table.to_numpy()]).astype("<f8", order="C")
    forecasts, findings = observations.bundled(days.forecast_series()), defaultdict(list)
    for finding in days.findings:
        findings[day_number(finding.day) // DAYS_A_BLOCK].append(finding)
    for block in blocks:
        edges = block * DAYS_A_BLOCK, (block + 1) * DAYS_A_BLOCK
        of_days = rows[slice(*numbers.searchsorted(edges))]
        if len(of_days) or block in forecasts:
            row = block, of_days.tobytes(), forecasts.get(block, b""), to_json(findings[block])
            db.execute("INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?)", row)
        else:
            db.execute("DELETE FROM days WHERE block = ?", (block,))
