"""How old the latest level is, and whether the next one is overdue."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median_low

from damcbr.dam.history.history import start_of

DAYS_UNTIL_OLD = 2
_FEWEST_FOR_A_RHYTHM = 6  # readings; a few typed ones promise no more
_MISSED_UNTIL_OVERDUE = 3
_LEAST_PATIENCE = timedelta(hours=2)  # a logger that reads every minute may still send only once an hour


@dataclass(frozen=True)
class Freshness:
    latest: date  # a datetime, if the level has a time of day
    interval: timedelta | None = None  # between readings, where they come several times a day

    @classmethod
    def of(cls, day: date, times: Sequence[datetime]) -> "Freshness":
        """The freshness, from the last day with a level and the rising times of its levels and the day before's."""
        if not times or times[-1].date() != day:
            return cls(day)
        intervals = [later - earlier for earlier, later in pairwise(times)]
        return cls(times[-1], median_low(intervals) if len(times) >= _FEWEST_FOR_A_RHYTHM else None)

    @property
    def moment(self) -> datetime:
        """The start of its day, for a level with no time."""
        return start_of(self.latest)

    def days_old(self, now: datetime) -> int:
        return now.toordinal() - self.latest.toordinal()

    def age(self, now: datetime) -> timedelta | None:
        """The time since the last level; None where only its day is known."""
        return now - self.latest if isinstance(self.latest, datetime) else None

    def is_overdue(self, now: datetime) -> bool:
        if self.days_old(now) >= DAYS_UNTIL_OLD:
            return True
        if self.interval is None or (age := self.age(now)) is None:
            return False
        return age > max(_MISSED_UNTIL_OVERDUE * self.interval, _LEAST_PATIENCE)

    def is_doubtful(self, now: datetime) -> bool:
        """Overdue, or so far ahead that a date must be wrong."""
        return self.is_overdue(now) or self.days_old(now) <= -DAYS_UNTIL_OLD
