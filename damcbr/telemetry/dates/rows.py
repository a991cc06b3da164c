"""The rows that count: those of the chosen dam that have a date, in the order of time."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.telemetry.dates.columns import at_ends_of_ranges, joined_dates
from damcbr.telemetry.dates.eras import era_of_years
from damcbr.telemetry.dates.slips import strays, swapped_back, with_closing_midnights, without_drift
from damcbr.telemetry.dates.stamps import NO_DAY, Stamps, read_stamps, stamps_of
from damcbr.telemetry.dates.zone_names import name_in
from damcbr.telemetry.dates.zones import ClockSpan, offset_in_header, on_one_clock, with_named_offsets
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.limits import MAX_YEARS
from damcbr.telemetry.observations import date_of, run_starts
from damcbr.telemetry.options import Ambiguity, DateOrder
from damcbr.telemetry.words import fold, mentions, without

_THAI = re.compile("[\u0e00-\u0e7f]")
_MOST_UNREADABLE = 0.2
_MOST_WORDS = 200


@dataclass(frozen=True, eq=False)
class DatedRows:
    places: np.ndarray  # in the grid
    day: np.ndarray
    seconds: np.ndarray
    is_timed: bool | np.ndarray  # a time of day is written
    order: DateOrder | None
    notices: tuple[Notice, ...]
    are_all: bool = False  # the grid's rows, in its order
    clocks: tuple[ClockSpan, ...] = ()  # of the times that state their offset from UTC, as they now stand
    has_bare_dates: bool = False  # though others have a time, the first row has none

    def where(self, is_wanted: np.ndarray) -> "DatedRows":
        at = np.flatnonzero(is_wanted)
        return replace(self, places=self.places[at], day=self.day[at], seconds=self.seconds[at], are_all=False)

    def with_a_time(self) -> bool | np.ndarray:
        """Which rows have a time of day. A logger's rows may follow daily ones, which are a run of days with none."""
        if not self.has_bare_dates or not len(self.day):
            return self.is_timed
        starts = run_starts(self.day)
        is_bare = np.maximum.reduceat(self.seconds, starts) == 0
        is_daily = is_bare & (np.append(is_bare[1:], False) | np.append(False, is_bare[:-1]))
        return ~np.repeat(is_daily, np.diff(starts, append=len(self.day)))

    def of(self, column: pd.Series) -> pd.Series:
        """Their cells in a whole column of the grid."""
        return column if self.are_all else pd.Series(column.array.take(self.places), copy=False)


def rows_of_dam(names: pd.Series, heading: ColumnHeading, wanted: str | None) -> tuple[str | None, np.ndarray]:
    """The dam's name as the file writes it, and which rows are its own."""
    is_named = names.notna().to_numpy()
    if 2 * np.count_nonzero(is_named[:-1] & ~is_named[1:]) > np.count_nonzero(is_named):
        names = names.ffill()  # as from merged cells, each name stands only on its first row
    codes, written = pd.factorize(names)
    keys = [fold(name) or name for name in written]
    dams = {
        key: name.strip() for key, name in reversed([*zip(keys, written, strict=True)]) if key != fold(heading.name)
    }
    if not dams:
        return wanted, np.ones(len(codes), bool)
    choices = tuple(sorted(dams.values()))
    if wanted is None and len(dams) > 1:
        raise Ambiguity("dam", choices, _("The file holds several dams. Which one is meant?"))
    matches = [key for key in dams if wanted is None or key == (fold(wanted) or wanted)]
    matches = matches or [key for key in dams if without(key, "dam") == without(wanted or "", "dam")]
    if len(matches) != 1:
        raise Ambiguity(
            "dam", choices, _('The file holds no dam named "{wanted}". Which one is meant?').format(wanted=wanted)
        )
    # The code of a blank is -1: such a row belongs to the dam only if there is no other.
    return dams[matches[0]], np.array([key == matches[0] for key in keys] + [len(dams) == 1])[codes]


def dated_rows(
    table: Mapping[int, pd.Series],
    headings: Sequence[ColumnHeading],
    lines: np.ndarray,
    order: DateOrder | None,
    *,
    are_repeated: bool = False,
    timed: bool = False,
    time_zone: str | None = None,
    notes: str = "",
    zones: pd.Series | None = None,
) -> DatedRows:
    """`table` is indexed by each row's place in the grid. Dates that `are_repeated` need not run on from row to row.

    Days that are all stamped 00:00 have no time of day, unless the rows are known to be `timed`. Times that
    state their offset from UTC are turned into the `time_zone`. `notes` are the file's other lines about its times,
    and `zones` is a column that names the zone of each.
    """
    cells: list[str] | np.ndarray
    header = " ".join(f"{each.name} {each.below}" for each in headings)
    if (column := table[headings[0].position]).dtype.kind == "M":
        cells = column.to_numpy()
        stamps = stamps_of(column.to_numpy())
    else:
        cells = at_ends_of_ranges(joined_dates(headings, table))
        era = era_of_years(header, notes, cells)
        stamps = read_stamps(cells, order, is_thai=bool(_THAI.search(headings[0].name + cells[0])), era=era)

    def quoted(row: int) -> str:
        return re.sub(r"T00:00:00(\.0+)?$", "", str(cells[row]).strip())[:60]

    is_whole = len(column) == len(lines)
    places = np.arange(len(lines)) if is_whole else column.index.to_numpy()
    lines = lines if is_whole else lines[places]
    is_dated = stamps.day != NO_DAY
    notices, kept, day, seconds = [], places if is_whole else np.arange(len(places)), stamps.day, stamps.seconds
    if not is_dated.all():
        has_cells = np.any([cells.notna() for cells in table.values()], axis=0)
        notices += _undated(stamps, has_cells, lines, quoted, headings[0])
        kept, day, seconds = kept[is_dated], day[is_dated], seconds[is_dated]
    if (mended := swapped_back(day)) is not None:
        swapped = np.flatnonzero(mended != day)
        first, at = date_of(mended[swapped[0]]), kept[swapped]
        notices.append(Notice(Code.SWAPPED_DATES, lines=tuple(lines[at].tolist()), cell=quoted(at[0]), day=first))
        day = mended
    if not are_repeated and len(astray := strays(day)):
        notices.append(Notice(Code.STRAY_DATE, lines=tuple(lines[kept[astray]].tolist()), cell=quoted(kept[astray[0]])))
        kept, day, seconds = (np.delete(values, astray) for values in (kept, day, seconds))
    if day.max() - day.min() > MAX_YEARS * 365.25:
        early, late = kept[day.argmin()], kept[day.argmax()]
        raise InputError(
            _(
                'The dates run from "{early}" on line {line} to "{late}" on line {late_line}, past the limit of '
                "{max_years} years. Correct the wrong one."
            ).format(
                early=quoted(early), line=lines[early], late=quoted(late), late_line=lines[late], max_years=MAX_YEARS
            )
        )
    day, seconds = without_drift(day, seconds)
    seconds = with_closing_midnights(day, seconds)
    has_clock = len(headings) not in (1, 3) or any(":" in cell for cell in headings[0].sample[:1])
    are_all, offsets = is_whole and len(kept) == len(places), None
    if timed or _have_times(day, seconds, has_clock):
        offsets = _offsets(stamps, kept, zones, header, notes, time_zone)
    clocks: tuple[ClockSpan, ...] = ()
    if offsets is not None:
        day, seconds, moment, clocks = on_one_clock(day, seconds, offsets, time_zone)
    else:
        moment = day * 10**6 + seconds
    if (moment[1:] < moment[:-1]).any():
        by_time, are_all = np.argsort(moment, kind="stable"), False
        kept, day, seconds, moment = kept[by_time], day[by_time], seconds[by_time], moment[by_time]
    if len(clocks) > 1:
        seconds = _running_on(day, seconds, moment)
    is_timed = timed or _have_times(day, seconds, has_clock)
    if is_timed and (
        mentions(header, "ending", "until") or any(mentions(line, "hour_ending") for line in notes.splitlines())
    ):
        is_midnight = seconds == 0
        day, seconds = day - is_midnight, np.where(is_midnight, 86_400, seconds)
    has_bare_dates = is_timed and not timed and not has_clock
    kept = kept if is_whole else places[kept]
    return DatedRows(kept, day, seconds, is_timed, stamps.order, tuple(notices), are_all, clocks, has_bare_dates)


def _have_times(day: np.ndarray, seconds: np.ndarray, has_clock: bool) -> bool:
    return bool(seconds.any() or (has_clock and day.min() == day.max()))


def _offsets(
    stamps: Stamps, kept: np.ndarray, zones: pd.Series | None, header: str, notes: str, time_zone: str | None
) -> np.ndarray | None:
    """Each row's seconds ahead of UTC, by its cell, the header or a line such as "Times in UTC"; or None."""
    of_zone = [line for line in notes.splitlines() if mentions(line, "time_zone") and not mentions(line, "retrieved")]
    stated = offset_in_header("\n".join([header, *of_zone]))
    names = stamps.zone_name if zones is None else zones.map(name_in, na_action="ignore").to_numpy(object, na_value="")
    named = name_in(" ".join([*(word for line in of_zone for word in line.split()[-1:]), header]))
    if stamps.zone is None and names is None and stated is None and not named:
        return None
    offsets = np.full(len(kept), np.nan) if stamps.zone is None else stamps.zone[kept]
    # A header's offset settles a name, unless the rows are on different clocks.
    if stamps.zone is None and stated is not None and (names is None or (stated and len(set(names[kept])) == 1)):
        return np.full(len(kept), float(stated))
    if names is None and stamps.zone is not None:
        return offsets
    return with_named_offsets(offsets, np.array(named) if names is None else names[kept], time_zone)


def _undated(
    stamps: Stamps, has_cells: np.ndarray, lines: np.ndarray, quoted: Callable[[int], str], heading: ColumnHeading
) -> list[Notice]:
    """What to say of the rows with no date. Too many of them are a fault of the column."""
    is_undated = stamps.day == NO_DAY
    is_unreadable = is_undated & stamps.has_digits
    for row in np.flatnonzero(is_undated & ~is_unreadable)[-_MOST_WORDS:]:
        is_unreadable[row] = mentions(quoted(row), "today")
    unreadable = np.flatnonzero(is_unreadable)
    if is_undated.all() or len(unreadable) > max(2, _MOST_UNREADABLE * len(lines)):
        row = unreadable[0] if len(unreadable) else 0
        how = _("{order} date").format(order=stamps.order) if stamps.order else _("date with a day, month and year")
        raise InputError(
            _(
                '"{cell}" on line {line}, in the column "{name}", is not a {how}. Write dates like 2019-04-20, or '
                "choose another date column or order."
            ).format(cell=quoted(row), line=lines[row], name=heading.name, how=how)
        )
    notices = []
    if len(unreadable):
        notices.append(Notice(Code.NOT_A_DATE, lines=tuple(lines[unreadable].tolist()), cell=quoted(unreadable[0])))
    if (is_blank := is_undated & ~is_unreadable & has_cells).any():
        notices.append(Notice(Code.NO_DATE, lines=tuple(lines[is_blank].tolist())))
    return notices


def _running_on(day: np.ndarray, seconds: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """When the clocks go back, each reading of the repeated hour stands a millisecond after the one before."""
    moments_so_far = np.cumsum(np.diff(moment, prepend=moment[0]) > 0)
    clock = day * 10**9 + seconds * 1000
    return (np.maximum.accumulate(clock - moments_so_far) + moments_so_far - day * 10**9) / 1000
