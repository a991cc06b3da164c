"""What is wrong with a value."""

from collections.abc import Callable, Iterable
from datetime import date

import msgspec
import numpy as np

from damcbr.notices import Code, Notice
from damcbr.telemetry.observations import DAY, SeriesKey, date_of, run_starts

_MOST_QUOTED = 10


class Finding(msgspec.Struct, frozen=True, gc=False):  # a project may hold tens of thousands
    """A value that was set aside (it is blank among the days) or is doubtful (it is kept)."""

    day: date
    field: str  # a column of the days
    value: str  # as it was written
    reason: Notice
    is_kept: bool = False
    series: str = ""
    clock: int = 0  # milliseconds into the day
    count: int = 1

    @property
    def cause(self) -> Notice:
        return Notice(Code.SO_MANY_TIMES, reason=self.reason, count=self.count) if self.count > 1 else self.reason

    @property
    def notice(self) -> Notice:
        code = Code.DOUBTFUL if self.is_kept else Code.SET_ASIDE
        return Notice(code, day=self.day, reading=self.series or self.field, value=self.value, reason=self.cause)


def set_aside(
    key: SeriesKey, times: np.ndarray, reason: Notice, quote: Callable[[int], str], most: int | None = None
) -> list[Finding]:
    """One finding a day: an hourly sensor that is down all day makes one, not 24. `quote` takes a place in `times`."""
    starts = run_starts(times // DAY)
    counts = np.diff(starts, append=len(times))
    found = []
    for start, count in zip(starts[:most].tolist(), counts.tolist(), strict=False):
        day, clock = divmod(int(times[start]), DAY)
        value = quoted(map(quote, range(start, start + min(count, _MOST_QUOTED))))
        found.append(Finding(date_of(day), key.quantity, value, reason, False, key.name, clock, count))
    return found


def given_twice(key: SeriesKey, time: int, values: Iterable[str]) -> Finding:
    day, clock = divmod(int(time), DAY)
    return Finding(date_of(day), key.quantity, quoted(values), Notice(Code.GIVEN_TWICE), False, key.name, clock)


def quoted(values: Iterable[str]) -> str:
    return " / ".join(filter(None, dict.fromkeys(values)))


def by_day(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.day))
