"""When each row of a forecast was issued, and which time it is for."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.columns.values import distinct_texts
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.words import keys_mentioned, mentions

_SECONDS = {"min": 60, "h": 3600, "d": 86_400}
# As in "T+6", "f006", "Day 2" or "0-6 h", which stands for its end.
_NUMBER = re.compile(r"([a-z]{0,4}) ?\+? ?(?:\d+ ?[-–] ?)?(-?\d{1,6}(?:[.,]\d+)?) ?(\D*)", re.IGNORECASE)
_LONGEST = 10 * 365 * 86_400


def seconds_of(rows: DatedRows) -> np.ndarray:
    """Each row's time in seconds since 1970, to the minute."""
    return rows.day.astype(np.int64) * 86_400 + (rows.seconds // 60).astype(np.int64) * 60


def by_lead(rows: DatedRows, date: ColumnHeading, lead: ColumnHeading, cells: pd.Series) -> tuple[DatedRows, DatedRows]:
    """The rows at the times that they are for, and at their issues, from a table with one date and a lead."""
    codes, texts = distinct_texts(rows.of(cells))
    parsed = [_lead_in(text, lead) for text in texts]
    if (codes < 0).any():
        raise InputError(f'A row has a date, but nothing in the column "{lead.name}". Give its lead time.')
    leads = np.array([seconds for seconds, _ in parsed], np.int64)[codes]
    is_by_day = all(unit == "d" and seconds % _SECONDS["d"] == 0 for seconds, unit in parsed)
    given = seconds_of(rows)
    # The date is the issue, unless it moves on with the lead.
    is_issue = mentions(date.name, "issued") or len(np.unique(given)) <= len(np.unique(given - leads))
    issued, valid = (given, given + leads) if is_issue else (given - leads, given)
    if is_by_day:
        valid = valid - valid % _SECONDS["d"]
    return _at(rows, valid, is_timed=not is_by_day), _at(rows, issued, is_timed=True)


def _at(rows: DatedRows, seconds: np.ndarray, *, is_timed: bool) -> DatedRows:
    order = np.argsort(seconds, kind="stable")
    day, seconds = np.divmod(seconds[order], _SECONDS["d"])
    return replace(rows, places=rows.places[order], day=day, seconds=seconds, is_timed=is_timed, are_all=False)


def _lead_in(text: str, heading: ColumnHeading) -> tuple[int, str]:
    """A lead in seconds, and the unit that it is written in."""
    if not text.startswith("P") and (number := _NUMBER.fullmatch(text.strip())):  # but PT6H is a duration
        units = keys_mentioned(number[3] or f"{number[1]} {heading.name} {heading.below}", "lead_units")
        if len(units) != 1:
            raise InputError(
                f'The column "{heading.name}" does not say whether its leads are hours or days. '
                'Name it "lead (h)" or "lead (days)".'
            )
        seconds, unit = float(number[2].replace(",", ".")) * _SECONDS[units[0]], units[0]
    else:
        seconds, unit = pd.to_timedelta(text, errors="coerce").total_seconds(), ""
    if not abs(seconds) < _LONGEST:
        raise InputError(f'"{text[:60]}" in the column "{heading.name}" is not a lead time. Write a number, such as 6.')
    return round(seconds / 60) * 60, unit
