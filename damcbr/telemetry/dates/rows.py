"""The rows that count: those of the chosen dam that have a date, in the order of time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.telemetry.dates.columns import joined_dates
from damcbr.telemetry.dates.stamps import NO_DAY, read_stamps, stamps_of
from damcbr.telemetry.files.layout import Heading
from damcbr.telemetry.limits import MAX_YEARS
from damcbr.telemetry.options import DateOrder, Question
from damcbr.telemetry.words import fold, without

_THAI = re.compile("[\u0e00-\u0e7f]")
_MOST_UNREADABLE = 0.2
_MOST_DAMS = 5_000


@dataclass(frozen=True, eq=False)
class Rows:
    places: np.ndarray  # in the grid
    day: np.ndarray
    seconds: np.ndarray
    is_timed: bool  # a time of day is written
    order: DateOrder | None
    notices: tuple[Notice, ...]


def rows_of_dam(names: pd.Series, heading: Heading, wanted: str | None) -> tuple[str | None, np.ndarray]:
    """The dam's name as the file writes it, and which rows are its own."""
    codes, written = pd.factorize(names)
    if len(written) > _MOST_DAMS:
        raise InputError(f'The column "{heading.name}" holds more than {_MOST_DAMS:,} names, so not those of dams.')
    keys = [fold(name) or name for name in written]
    dams = {
        key: name.strip() for key, name in reversed([*zip(keys, written, strict=True)]) if key != fold(heading.name)
    }
    if not dams:
        return wanted, np.ones(len(codes), bool)
    choices = tuple(sorted(dams.values()))
    if wanted is None and len(dams) > 1:
        raise Question("dam", choices, "The file holds several dams. Which one is meant?")
    matches = [key for key in dams if wanted is None or key == (fold(wanted) or wanted)]
    matches = matches or [key for key in dams if without(key, "dam") == without(wanted or "", "dam")]
    if len(matches) != 1:
        raise Question("dam", choices, f'The file holds no dam named "{wanted}". Which one is meant?')
    # The code of a blank is -1: such a row belongs to the dam only if there is no other.
    return dams[matches[0]], np.array([key == matches[0] for key in keys] + [len(dams) == 1])[codes]


def dated_rows(
    table: pd.DataFrame,
    headings: Sequence[Heading],
    lines: np.ndarray,
    order: DateOrder | None,
    *,
    are_repeated: bool = False,
) -> Rows:
    """`table` is indexed by each row's place in the grid. Dates that `are_repeated` need not run on from row to row."""
    cells: list[str] | np.ndarray
    if (column := table[headings[0].position]).dtype.kind == "M":
        cells = column.to_numpy()
        stamps = stamps_of(column.to_numpy())
    else:
        cells = joined_dates(headings, table)
        stamps = read_stamps(cells, order, is_thai=bool(_THAI.search(headings[0].name + cells[0])))

    def quoted(row: int) -> str:
        return re.sub(r"T00:00:00(\.0+)?$", "", str(cells[row]).strip())[:60]

    places = table.index.to_numpy()
    lines = lines[places]
    is_dated = stamps.day != NO_DAY
    unreadable = np.flatnonzero(~is_dated & stamps.has_digits)
    if not is_dated.any() or len(unreadable) > max(2, _MOST_UNREADABLE * len(cells)):
        row = unreadable[0] if len(unreadable) else 0
        how = f"{stamps.order} date" if stamps.order else "date with a day, month and year"
        raise InputError(
            f'"{quoted(row)}" on line {lines[row]}, in the column "{headings[0].name}", is not a {how}. '
            "Write dates like 2019-04-20, or choose another date column or order."
        )
    notices = []
    if len(unreadable):
        notices.append(Notice(Code.NOT_A_DATE, lines=tuple(lines[unreadable].tolist()), cell=quoted(unreadable[0])))
    if not is_dated.all() and (undated := ~is_dated & ~stamps.has_digits & table.notna().any(axis=1).to_numpy()).any():
        notices.append(Notice(Code.NO_DATE, lines=tuple(lines[undated].tolist())))
    kept = np.flatnonzero(is_dated)
    if not are_repeated and len(strays := _strays(stamps.day[kept])):
        stray = quoted(kept[strays[0]])
        notices.append(Notice(Code.STRAY_DATE, lines=tuple(lines[kept[strays]].tolist()), cell=stray))
        kept = np.delete(kept, strays)
    day, seconds = (stamps.day[kept], stamps.seconds[kept]) if len(kept) < len(cells) else (stamps.day, stamps.seconds)
    if day.max() - day.min() > MAX_YEARS * 365.25:
        first, last = kept[day.argmin()], kept[day.argmax()]
        raise InputError(
            f'The dates run from "{quoted(first)}" on line {lines[first]} to "{quoted(last)}" on line {lines[last]}, '
            f"past the limit of {MAX_YEARS} years. Correct the wrong one."
        )
    has_zones = bool(np.any(stamps.zone))
    moment = day * 10**6 + seconds - (np.asarray(stamps.zone)[kept] if has_zones else 0)
    if (moment[1:] < moment[:-1]).any():
        by_time = np.argsort(moment, kind="stable")
        kept, day, seconds, moment = kept[by_time], day[by_time], seconds[by_time], moment[by_time]
    if has_zones:
        seconds = _running_on(day, seconds, moment)
    has_time_column = len(headings) not in (1, 3)
    is_timed = bool(seconds.any()) or has_time_column or any(":" in cell for cell in headings[0].sample[:1])
    return Rows(places[kept], day, seconds, is_timed, stamps.order, tuple(notices))


def _running_on(day: np.ndarray, seconds: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """When the clocks go back, each reading of the repeated hour stands a millisecond after the one before."""
    moments_so_far = np.cumsum(np.diff(moment, prepend=moment[0]) > 0)
    clock = day * 10**9 + seconds * 1000
    return (np.maximum.accumulate(clock - moments_so_far) + moments_so_far - day * 10**9) / 1000


def _strays(day: np.ndarray) -> np.ndarray:
    """A mistyped year: one row far from its neighbours, which are just far enough apart to leave room for it."""
    far = np.abs(np.diff(day)) >= 360
    lone = np.flatnonzero(far[:-1] & far[1:]) + 1
    return lone[np.abs(day[lone + 1] - day[lone - 1]) <= 2]
