"""The columns that together say when a row was read, and their cells joined into one date."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.telemetry.cells import looks_like_date
from damcbr.telemetry.dates.stamps import share_of_dates
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.options import Ambiguity
from damcbr.telemetry.words import is_word, mentions, without

_TIME = re.compile(r"\d{1,6}(?:[:.h]\d\d){0,2}(?:\.\d+)?\D{0,8}(?:[-+–~] ?\d\d?:?\d\d)?", re.IGNORECASE)
_PLAIN_ISO = re.compile(r"(1[7-9]|2[0-2])\d\d-\d\d-\d\d([ T]([01]\d|2[0-3])(:\d\d){1,2})?")
_PART_OF_A_DAY = re.compile(r"(0(\.\d+)?|1)?")
_RANGE = re.compile(r"(?<![\d:])(\d\d?:\d\d) ?[-–~] ?(\d\d?:\d\d)\s*$")
_END = ("ending", "until")
_ENOUGH = 12  # cells that show what a column holds


def date_columns(headings: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    named = [heading for heading in headings if mentions(heading.name, "date", "time", "day")]
    dates = [heading for heading in named if holds_dates(heading)]
    surer = [heading for heading in dates if not _is_bare_time(heading)]
    dates = surer if surer or _year_month_day(headings) or any(map(_shows_dates, headings)) else dates
    observed = _of_the_reading(dates, headings)
    if not observed and (parts := _year_month_day(headings)):
        return parts + _time_columns([heading for heading in headings if heading not in parts])
    dates = interval_ends(observed or [each for each in headings if each not in dates and _shows_dates(each)] or dates)
    if not dates:
        if titled := [heading for heading in named if mentions(heading.name, "date") and heading.sample]:
            return titled[:1]  # reading it names the cell that is no date
        if not any(character.isdigit() for heading in headings for cell in heading.sample for character in cell):
            raise InputError(_("The file holds no dates and no numbers. Choose a file of daily or hourly readings."))
        names = tuple(heading.name for heading in headings)
        raise Ambiguity("date", names, _("No column of dates was found. Which one holds the date?"))
    fullest = max(dates, key=lambda heading: len(heading.sample[0]))
    plainest = min(dates, key=lambda heading: len(heading.sample[0]))
    if _has_another_time(plainest, fullest, headings):
        return [plainest, *time_beside(plainest, [each for each in headings if each is not fullest])]
    if not all(_begins_with(fullest, heading) for heading in dates):
        names = tuple(heading.name for heading in dates)
        raise Ambiguity("date", names, _("Several columns hold dates. Which one says when the reading was taken?"))
    return [fullest, *time_beside(fullest, headings)]


def interval_ends(dates: list[ColumnHeading]) -> list[ColumnHeading]:
    """These columns, or only the end where they are the start and the end of each interval."""
    ends = [each for each in dates if mentions(each.name, *_END) and ":" in each.sample[0]]
    return ends if len(dates) == 2 and len(ends) == 1 else dates


def _of_the_reading(dates: list[ColumnHeading], headings: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    """The dates that do not say when the row was fetched, by their header or by standing still while others run."""
    said = [
        each for each in headings if mentions(each.name, "time_of_reading") and (each in dates or _shows_dates(each))
    ]
    dates = [each for each in said or dates if not mentions(each.name, "retrieved")]
    running = [each for each in dates if len(set(each.sample[:_ENOUGH])) > 1]
    stamped_once = [each for each in dates if running and each not in running and ":" in each.sample[0]]
    return [each for each in dates if each not in stamped_once]


def _has_another_time(date: ColumnHeading, stamp: ColumnHeading, headings: Sequence[ColumnHeading]) -> bool:
    """Whether a date has its own column of times, beside a full stamp that says otherwise: that of the download."""
    others = [each for each in headings if each is not stamp]
    if date is stamp or ":" in date.sample[0] or not (times := time_beside(date, others)):
        return False
    return any(":" in time and time[:5] not in full for time, full in zip(times[0].sample, stamp.sample, strict=False))


def time_beside(date: ColumnHeading, headings: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    """The columns that give the time of day, unless the date column does."""
    if any(":" in cell and not re.search(r"\b0?0:00(:00)?$", cell) for cell in date.sample[: 4 * _ENOUGH]):
        return []
    return _time_columns([heading for heading in headings if heading is not date])


def plain_iso_column(headings: Sequence[ColumnHeading]) -> list[int]:
    """The position of a lone column of plain ISO dates, which pandas parses without making a string of each."""
    sample = headings[0].sample if len(headings) == 1 else ()
    return [headings[0].position] if sample and all(map(_PLAIN_ISO.fullmatch, sample)) else []


def joined_dates(headings: Sequence[ColumnHeading], table: Mapping[int, pd.Series]) -> list[str]:
    """One text for each row, with the date before the time in whatever order the columns were given."""
    if len(headings) == 1:
        return table[headings[0].position].to_numpy(object, na_value="").tolist()
    parts = _year_month_day(headings) or [max(headings, key=holds_dates)]
    times = [heading for heading in headings if heading not in parts]
    if len(parts) == 1 and len(headings) >= 3 and not holds_dates(parts[0]):
        parts, times = list(headings[:3]), list(headings[3:])

    def text(heading: ColumnHeading) -> np.ndarray:
        cells = table[heading.position]
        # A date, year or month is often written only where it changes.
        if times or heading is not parts[-1]:
            cells = cells.ffill() if heading in parts else cells
        if any(cell.endswith(".0") for cell in heading.sample[:_ENOUGH]):
            cells = cells.str.removesuffix(".0")
        written = cells.to_numpy(object, na_value="")
        return _as_clock(written, heading) if [heading] == times else written

    form = "-".join(["{}"] * len(parts)) + " " + ":".join(["{}"] * len(times))
    cells = [form.format(*row) for row in zip(*map(text, (*parts, *times)), strict=True)]
    # A totals row has neither a day nor a time, and must not inherit the date above it.
    for row in np.flatnonzero(np.all([table[heading.position].isna() for heading in (parts[-1], *times)], axis=0)):
        cells[row] = ""
    return cells


def at_ends_of_ranges(cells: list[str]) -> list[str]:
    """The cells with 02:00 for 01:00-02:00. An offset from UTC looks the same, but stays as it is from row to row."""
    ranges = [found for cell in cells[:_ENOUGH] if (found := _RANGE.search(cell))]
    if len({found[2] for found in ranges}) < 3:  # summer time makes two
        return cells
    return [_RANGE.sub(lambda found: "24:00" if found[2] in ("0:00", "00:00") else found[2], cell) for cell in cells]


def _as_clock(cells: np.ndarray, heading: ColumnHeading) -> np.ndarray:
    """Times that are plain numbers have lost their leading zeros: only the whole column shows whether 30 is 00:30."""
    if not any(cell.replace(".", "").isdigit() for cell in heading.sample[:_ENOUGH]):
        return cells
    codes, texts = pd.factorize(cells)
    if all(_PART_OF_A_DAY.fullmatch(text) for text in texts) and any(len(text) not in (0, 1, 4) for text in texts):
        clocks = ["{:02}:{:02}".format(*divmod(round(float(text) * 1440), 60)) if text else "" for text in texts]
    else:
        digits = max((len(text) for text in texts if text.isdigit()), default=0)
        digits = 6 if "hhmmss" in heading.name.lower() else digits + digits % 2
        clocks = [text.zfill(digits) if text.isdigit() else text for text in texts]
    return np.array(clocks, object)[codes]


def _is_bare_time(heading: ColumnHeading) -> bool:
    """Such as 30000 for 03:00:00, which a spreadsheet would count as a day in 1982."""
    is_named = mentions(heading.name, "time") and not mentions(heading.name, "date", "day")
    return is_named and all(cell.isdigit() and len(cell) <= 6 for cell in heading.sample[:_ENOUGH])


def holds_dates(heading: ColumnHeading) -> bool:
    return share_of_dates(heading.sample[:_ENOUGH]) >= 0.5


def _shows_dates(heading: ColumnHeading) -> bool:
    """With no header to vouch for them, bare numbers are not taken for dates."""
    return any(map(looks_like_date, heading.sample[:3])) and holds_dates(heading)


def _begins_with(fuller: ColumnHeading, other: ColumnHeading) -> bool:
    return all(cell.startswith(start) for cell, start in zip(fuller.sample, other.sample, strict=False))


def _bare(heading: ColumnHeading) -> str:
    """The header without what it says in brackets, such as an era or a zone."""
    return re.sub(r"[(（].*[)）]", "", heading.name)


def _year_month_day(headings: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    def column(*kinds: str) -> list[ColumnHeading]:
        return [heading for kind in kinds for heading in headings if is_word(_bare(heading), kind)][:1]

    parts = column("year") + column("month") + column("day", "date")
    return parts if len(parts) == 3 else []


def _time_columns(headings: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    def holds_times(heading: ColumnHeading) -> bool:
        cells = heading.sample[:_ENOUGH]
        is_named = is_word(_bare(heading), "time")
        is_named |= mentions(heading.name, "time") and not without(heading.name, "time", "value", "clock")
        is_named |= mentions(heading.name, *_END) and not without(_bare(heading), "time", *_END)
        is_clock = mentions(heading.name, "time") and any(":" in cell for cell in cells)
        return (is_named or is_clock) and 2 * sum(bool(_TIME.fullmatch(cell)) for cell in cells) > len(cells)

    hours = [heading for heading in headings if not mentions(heading.name, "retrieved") and holds_times(heading)]
    hours = [heading for heading in hours if mentions(heading.name, *_END)] or hours
    hours = sorted(
        hours, key=lambda each: (not mentions(each.name, "time_of_reading"), not is_word(each.name, "time"))
    )[:1]
    minutes = [heading for heading in headings if is_word(heading.name, "minute")][:1]
    return hours + minutes if hours and ":" not in hours[0].sample[0] else hours
