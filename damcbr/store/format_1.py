"""From format 1, which kept one row a day and the mean of the stations, to format 2."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from sqlite3 import Connection, Row

import numpy as np

from damcbr.notices import Code, Notice
from damcbr.quantities import GATES, INFLOW, LEVEL, RAIN, RULE_CURVE
from damcbr.store import observations, refused
from damcbr.store.schema import LOG_DETAILS, OF_OBSERVATIONS
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import DAY, LISTED, Form, Observations, SeriesKey, TimeSeries

_HOUR = DAY // 24


class Illegible(Exception):
    """The file passes SQLite's checks, but holds values that damcbr never wrote."""


def is_legible(db: Connection) -> bool:
    """Format 1 has no checksums, but a lost sector inside a long value shows where that is JSON."""
    documents = """SELECT settings FROM dam UNION ALL SELECT shown FROM log
                   UNION ALL SELECT options FROM layouts UNION ALL SELECT scenario FROM scenarios"""
    try:
        for (text,) in db.execute(documents):
            json.loads(text)
    except (ValueError, TypeError):
        return False
    return True


def migrate(db: Connection) -> None:
    """Within the caller's transaction. Settings, layouts, the log and scenarios stay as they are."""
    for statement in (*OF_OBSERVATIONS, LOG_DETAILS):
        db.execute(statement)
    try:
        _move_readings(db)
    except (ValueError, TypeError, OverflowError) as error:
        raise Illegible from error
    db.execute("DROP TABLE readings")
    db.execute("DROP TABLE findings")


def _move_readings(db: Connection) -> None:
    findings = defaultdict(list)
    for source, day, name, value, reason, verdict in db.execute("SELECT * FROM findings"):
        as_shown = Notice(Code.AS_SHOWN, text=reason)
        findings[source].append(Finding(date.fromisoformat(day), name, value, as_shown, verdict == "doubtful"))
    cursor = db.cursor()
    cursor.row_factory = Row
    rows = cursor.execute("SELECT readings.*, typed FROM readings JOIN sources ON source = id ORDER BY source, day")
    times_used: dict[tuple[SeriesKey, int], set[int]] = defaultdict(set)
    for source, of_source in groupby(rows.fetchall(), key=lambda row: row["source"]):
        given = _observations(of_source, times_used)
        observations.add(db, source, given)
        refused.replace(db, source, given, is_typed=True)  # any value for a day answered that day's findings
        refused.add(db, source, findings[source])


def _observations(rows: Iterator[Row], times_used: dict[tuple[SeriesKey, int], set[int]]) -> Observations:
    """A day's value replaced the one before it whatever their times, so it takes back those at all other times."""
    given: dict[SeriesKey, dict[int, float]] = defaultdict(dict)
    for row in rows:
        for key, value, clock in _values(row):
            used = times_used[key, row["day"]]
            time = max(used) if row["typed"] and used else row["day"] * DAY + clock
            given[key] |= dict.fromkeys(used, math.nan) | {time: math.nan if math.isinf(value) else value}
            used.add(time)
    return {
        key: TimeSeries(np.array(sorted(values), np.int64), np.array([values[time] for time in sorted(values)]))
        for key, values in given.items()
    }


def _values(row: Row) -> Iterator[tuple[SeriesKey, float, int]]:
    """Each value of a row, with its series and its time of day."""
    clock = min(max(round((row["last_hour"] or 0) * _HOUR), 0), DAY - 1)
    for quantity in (LEVEL, RAIN, GATES, INFLOW, RULE_CURVE):
        if (value := row[quantity.name]) is not None:
            yield SeriesKey(quantity.name), value, 0 if quantity is INFLOW and not row["part_day"] else clock
    for quantity in (LEVEL, GATES):
        if (value := row[quantity.peak]) is not None:
            yield SeriesKey(quantity.name, form=Form.PEAK), value, 0
    if row["part_day"] is not None:
        for quantity in (LEVEL, RAIN):
            yield SeriesKey(quantity.name, form=Form.PART), 1.0 if row["part_day"] else math.inf, clock
    if not row["typed"]:
        yield LISTED, 1.0, 0
